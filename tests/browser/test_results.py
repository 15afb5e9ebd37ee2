"""The journeys from a run's settings to its findings, in a real browser."""

import json
import re
import zipfile

import pandas as pd
import pytest

from districtlens.server import sharing
from tests.browser import steps
from tests.browser.driving import drawn_map, expect, go_to, press, settle, upload, visit
from tests.real_states import REGION
from tests.toy_state import precincts, toy_study

A_RUN = 300_000  # milliseconds, kernels compiling included


def open_toy(page, workspace, study=None):
    with workspace.building() as folder:
        path = folder.add_file("toy.geojson", precincts())
        study = study or toy_study()
        folder.save(study.replace(units=study.units.replace(path=path)))
    visit(page, f"/run?study={folder.id}")
    return folder


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label).or_(page.get_by_role("spinbutton", name=label))
    box.fill(text)
    box.press("Enter")
    settle(page)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def click(page, label):
    """For a button that starts a run, after which the page does not come to rest."""
    page.get_by_role("button").filter(has_text=label).first.click()


def verdict(page):
    return page.locator('[class*="st-key-verdict-"]')


def see_findings(page):
    page.get_by_text("See the findings").click(timeout=A_RUN)
    expect(verdict(page)).to_be_visible()
    settle(page)


def run_to_findings(page):
    click(page, "Start the run")
    see_findings(page)


def charts(page):
    """Each chart's title, traces and shapes, as the browser holds them."""
    # In one look, since a chart of a run under way is redrawn from time to time.
    return page.wait_for_function(
        """() => {
            const plots = [...document.querySelectorAll(".js-plotly-plot")];
            const drawn = plots.length && plots.every(plot => plot.querySelector(".gtitle"));
            return drawn && plots.map(plot => ({
                title: plot.querySelector(".gtitle").textContent,
                shapes: plot.layout.shapes,
                traces: plot._fullData.map(trace => Object.fromEntries(
                    ["type", "name", "y", "lowerfence", "upperfence"].map(key =>
                        [key, typeof trace[key] == "object" ? Array.from(trace[key]) : trace[key]]
                ))),
            }));
        }"""
    ).json_value()


def saved(page, button, path):
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path)
    return path


def table(page, name, tmp_path):
    return pd.read_csv(
        saved(page, page.locator(f".st-key-download-{name} button:visible"), tmp_path / "t.csv")
    )


@pytest.mark.slow
def test_virginia_from_upload_to_findings(page, data, tmp_path):
    steps.upload_units(page, data / "virginia/va_precincts.zip")
    steps.confirm_columns(page)
    steps.add_plan_from_column(page, "HOD2011")
    steps.go_to_run(page)
    enter(page, "Districts to redraw", " ".join(map(str, REGION)))
    enter(page, "Population tolerance", "2")
    page.get_by_text("Ignore them").click()
    expect(page.get_by_text("Counties are ignored.")).to_be_visible()
    expect(page.get_by_text("divides 807 units into 33")).to_be_visible()
    click(page, "Start the run")
    expect(page.locator(".st-key-progress")).to_be_visible()
    page.reload()
    see_findings(page)

    expect(verdict(page)).to_contain_text("It is an extreme outlier")
    (chart,) = charts(page)
    boxes, dots = chart["traces"]
    assert chart["title"].startswith("BVAP share in each district")
    assert [(shape["y0"], shape["y1"]) for shape in chart["shapes"]] == [(0.37, 0.55)]
    assert all(dots["y"][rank - 1] > boxes["upperfence"][rank - 1] for rank in range(7, 13))
    assert all(dots["y"][rank - 1] < boxes["lowerfence"][rank - 1] for rank in range(14, 27))
    outliers = table(page, "outliers", tmp_path)
    ranks = outliers.Measure.str.extract(r"BVAP: .*rank (\d+)")[0].astype(float)
    assert set(outliers.Reading[ranks.between(6, 12)]) == {"Packed"}
    # Those near the band are cracked, unless an election calls the same district packed.
    district = outliers.Measure.str.extract(r"district (\d+)")[0]
    in_elections = ranks.isna() & district.notna()
    for row in outliers.index[ranks.between(14, 16)]:
        readings = outliers.Reading[in_elections & (district == district[row])]
        assert outliers.Reading[row] == "Cracked" or readings.str.startswith("Better").any()
    assert (outliers.Reading[ranks.between(14, 16)] == "Cracked").sum() >= 2
    assert list(outliers.Reading[ranks.between(21, 26)]) == ["Lower than usual"] * 6
    tab(page, "Histograms")
    assert "Districts from 37% to 55%" in charts(page)[0]["title"]
    go_to(page, "Maps")
    expect(drawn_map(page)).to_be_visible()


@pytest.mark.long
def test_north_carolina_with_an_election_and_a_plan_added_afterwards(page, data, tmp_path):
    steps.upload_units(page, data / "north-carolina/nc_precincts.zip")
    for other in ("BVAP", "Senate 2016", "Governor 2016"):  # leaving the reference's one election
        page.get_by_test_id("stCheckbox").filter(has_text=other).first.locator("label").click()
        settle(page)
    steps.confirm_columns(page)
    steps.add_plan_from_column(page, "CD2016")
    steps.go_to_run(page)
    page.get_by_text("Ignore them").click()
    expect(page.get_by_text("Counties are ignored.")).to_be_visible()
    run_to_findings(page)
    expect(verdict(page)).to_contain_text("gives Republicans about 2.")
    expect(verdict(page)).to_contain_text("Republicans win 10; in 90% of neutral plans")
    expect(page.get_by_text("The plan splits 13 counties")).to_be_visible()
    go_to(page, "Plans")
    steps.add_plan_files(page, data / "north-carolina/congress_judge.json")
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Findings").click()
    expect(verdict(page)).to_be_visible(timeout=A_RUN)
    tab(page, "All plans")
    enacted, judges = table(page, "plans", tmp_path)["p-value"]
    # The judges' plan lies near 0.1, so a short run may put it on either side of 0.05.
    assert enacted < 0.01 < judges


def test_a_long_run_survives_a_refresh_and_can_be_stopped_and_resumed(page, workspace):
    open_toy(page, workspace, toy_study(steps=10**8, thin=500, burn_in=0))
    click(page, "Start the run")
    expect(page.get_by_text(re.compile("neutral plans so far. About .* left"))).to_be_visible(
        timeout=A_RUN
    )
    assert charts(page)[0]["title"].startswith("Provisional")
    page.reload()
    expect(page.get_by_text(re.compile(r"\d{3} neutral plans so far"))).to_be_visible()
    click(page, "Stop")
    expect(page.get_by_text("Nothing is lost.")).to_be_visible()
    go_to(page, "Findings")
    expect(page.get_by_text("This run stopped before it had finished.")).to_be_visible()
    assert charts(page)[0]["traces"][0]["type"] == "box"
    go_to(page, "Run")
    click(page, "Resume")
    expect(page.get_by_text("neutral plans so far")).to_be_visible()
    click(page, "Stop")
    page.get_by_text("Stored runs of this study").click()
    press(page, "Delete")
    expect(page.get_by_text("Start the run")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("Nothing is lost.")).to_be_visible()


def test_revoking_a_link_ends_a_readers_live_view_of_a_run(page, workspace, new_visitor):
    folder = open_toy(page, workspace, toy_study(steps=500_000_000, thin=10_000))
    click(page, "Start the run")
    expect(page.locator(".st-key-progress")).to_be_visible()
    reader = new_visitor()
    reader.goto(f"/findings?study={sharing.share(folder)}")
    expect(reader.get_by_text("Provisional: BVAP share by rank")).to_be_visible(timeout=A_RUN)
    sharing.revoke(folder)
    expect(reader.get_by_text("This study is not available")).to_be_visible()
    expect(reader.locator(".st-key-progress")).to_have_count(0)
    click(page, "Stop")
    expect(page.locator(".st-key-progress")).to_have_count(0)


def test_pages_opened_too_early_and_wrong_settings_say_what_to_do(page, workspace):
    folder = open_toy(page, workspace)
    for title in ("Findings", "Maps", "Checks", "Compare"):
        go_to(page, title)
        expect(page.get_by_text("No neutral plans have been drawn")).to_be_visible()
    go_to(page, "Run")
    enter(page, "Districts to redraw", "1-3, 17")
    expect(page.get_by_test_id("stAlert")).to_contain_text("has no district 17")
    page.reload()
    expect(page.get_by_role("textbox", name="Districts to redraw")).to_have_value("1, 2, 3, 17")
    enter(page, "Districts to redraw", "")
    enter(page, "Population tolerance", "0.001")
    click(page, "Start the run")
    page.get_by_role("button", name="Use a tolerance of").click(timeout=A_RUN)
    expect(page.get_by_text("Start the run")).to_be_visible()
    assert folder.study.rules.population_tolerance >= 0.001


def test_more_settings_are_saved_in_the_study(page, workspace):
    folder = open_toy(page, workspace)
    before = folder.study
    page.get_by_text("More settings").click()
    for name in ("More rules", "Towns and communities", "Group districts", "Measures", "Method"):
        tab(page, name)
    assert folder.study == before, "looking changes nothing"
    enter(page, "Seed", "7")
    tab(page, "More rules")
    enter(page, "Most cut edges", "70")
    tab(page, "Towns and communities")
    steps.choose(page, "Column", "ROWS")
    press(page, "Add this rule")
    tab(page, "Group districts")
    enter(page, "How many", "1")
    press(page, "Add this rule")
    rules = folder.study.rules
    assert (folder.study.sampler.seed, rules.max_cut_edges) == (7, 70)
    assert (rules.regions[0].column, rules.group_districts[0].districts) == ("ROWS", 1)
    expect(page.get_by_text("Every plan has at least 1 district over 50% BVAP.")).to_be_visible()


def test_the_evidence_maps_checks_and_downloads(page, workspace, tmp_path):
    open_toy(page, workspace, toy_study(min_steps=15_000))
    run_to_findings(page)
    image = saved(page, page.locator(".modebar-btn").first, tmp_path / "chart.png")
    assert image.read_bytes().startswith(b"\x89PNG")
    tab(page, "Seats and votes")
    before = charts(page)[1]["title"]
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".gtitle").last).not_to_have_text(before)
    tab(page, "Two measures")
    assert [trace["name"] for trace in charts(page)[0]["traces"]][1:] == ["Blocks", "Rows"]
    tab(page, "Filters")
    enter(page, "At most", "1")
    press(page, "Add this filter")
    expect(page.get_by_test_id("stAlert")).to_contain_text("None of the")
    enter(page, "At most", "48")
    press(page, "Add this filter")
    expect(page.get_by_text("Highest share is at most 48.0%").first).to_be_visible()
    press(page, "Remove")
    tab(page, "Downloads")
    bundle = saved(page, page.get_by_text("Download the replay bundle"), tmp_path / "bundle.zip")
    kept = json.loads(zipfile.ZipFile(bundle).read("summary.json"))["run"]["kept"]
    scores = saved(
        page, page.locator(".st-key-save-scores-csv button:visible"), tmp_path / "scores.csv"
    )
    assert len(pd.read_csv(scores)) == kept
    enter(page, "Row", "5")
    fifth = saved(
        page, page.locator(".st-key-save-plan-geojson button:visible"), tmp_path / "5.json"
    )
    assert len(json.loads(fifth.read_bytes())["features"]) == 6
    report = saved(page, page.get_by_text("Download the report"), tmp_path / "report.html")

    go_to(page, "Maps")
    for name in ("The plan", "Usual district lines", "A precinct's view"):
        tab(page, name)
        expect(drawn_map(page)).to_be_visible()
    drawn_map(page).click()
    expect(page.get_by_text(re.compile(r"Unit r\d+c\d+ is in district"))).to_be_visible()
    enter(page, "Click a unit", "r4c4")
    expect(page.get_by_text("Unit r4c4 is in district 2")).to_be_visible()
    tab(page, "Neutral plans")
    typical = pd.read_csv(
        saved(page, page.get_by_role("button", name="CSV").first, tmp_path / "p.csv")
    )
    assert (len(typical), typical.District.nunique()) == (144, 6)

    go_to(page, "Checks")
    expect(page.get_by_text("Stable: chains from different starts agree")).to_be_visible()
    expect(page.locator(".js-plotly-plot .gtitle")).to_have_count(3)
    tab(page, "Like for like?")
    assert "Counties split" in set(table(page, "like-for-like", tmp_path).Measure)
    tab(page, "Sensitivity")
    click(page, "Test the sensitivity")
    expect(page.get_by_text("Download as CSV")).to_be_visible(timeout=A_RUN)
    variants = table(page, "sensitivity", tmp_path)
    assert len(variants) == 4 and variants.Overall.str.contains(r"\(p ").all()
    go_to(page, "Methods")
    tab(page, "The verdict")
    expect(page.get_by_text("Why one striking number is not enough")).to_be_visible()

    reader = page.context.browser.new_page(offline=True)
    reader.goto(report.as_uri())
    expect(reader.locator(".chart .gtitle")).to_have_count(reader.locator(".chart").count())
    assert reader.pdf().startswith(b"%PDF")
    reader.close()


def test_a_short_flip_run_has_no_verdict_and_is_compared_with_recom(page, workspace, tmp_path):
    open_toy(page, workspace)
    run_to_findings(page)
    tab(page, "Downloads")
    plans = saved(page, page.get_by_role("button", name="JSONL"), tmp_path / "made.jsonl")
    go_to(page, "Run")
    page.get_by_text("More settings").click()
    steps.choose(page, "Method", "For cross-checks: Imported ensemble")
    upload(page, plans)
    run_to_findings(page)
    expect(page.get_by_text("These plans were drawn elsewhere")).to_be_visible()
    go_to(page, "Run")
    page.get_by_text("More settings").click()
    steps.choose(page, "Method", "From the papers, for study: Flip")
    enter(page, "Steps per chain", "3000")
    run_to_findings(page)
    expect(verdict(page)).to_contain_text("the run is not stable")
    click(page, "Extend the run")
    expect(page.get_by_text("Compared with 1,900 neutral plans")).to_be_visible()
    go_to(page, "Compare")
    assert [trace["type"] for trace in charts(page)[0]["traces"]] == ["box"] * 3 + ["scatter"]
    compared = table(page, "ensembles", tmp_path)
    assert [title.split(",")[0] for title in compared.Ensemble] == [
        "A: Flip",
        "B: ReCom",
        "C: Imported ensemble",
    ]
    assert (
        compared["Cut edges, mean"][0]
        > compared["Cut edges, mean"][1]
        == compared["Cut edges, mean"][2]
    )


def test_users_names_stay_text_on_every_page(page, workspace):
    hostile = "![x](https://example.invalid/a.png) <a href='/x'>%{y}</a> **b** $c$"
    study = toy_study()
    study = study.replace(
        plans=[study.plans[0].replace(name=hostile), study.plans[1]],
        groups=[study.groups[0].replace(name=f"G {hostile}")],
        elections=[{"name": f"E {hostile}", "votes": {hostile: "PD", "<i>R</i>": "PR"}}],
    )
    open_toy(page, workspace, study)
    run_to_findings(page)
    expect(verdict(page)).to_contain_text(f"“{hostile}” gives <i>R</i>")
    assert hostile in charts(page)[0]["title"]
    main = page.get_by_test_id("stMain")
    go_to(page, "Checks")
    tab(page, "Sensitivity")
    click(page, "Test the sensitivity")
    expect(main.locator("th").last).to_be_visible(timeout=A_RUN)
    expect(main.locator("th").last).to_contain_text(f"E {hostile}", timeout=5000)
    for title in ("Findings", "Maps", "Checks"):
        go_to(page, title)
        for number in range(page.get_by_role("tab").count()):
            page.get_by_role("tab").nth(number).click()
            settle(page)
            assert not main.locator(
                'img[src*="invalid"], a[href$="/x"], .js-plotly-plot a, .katex'
            ).count()
