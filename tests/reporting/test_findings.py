"""The card, the words for unusual districts, and what is handed over."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

import districtlens
from districtlens.data.county_names import county_names
from districtlens.data.inputs import COUNTIES, Plan, Region
from districtlens.reporting import wording
from districtlens.reporting.figures import palette, result_maps
from districtlens.reporting.figures.ranks import LABELS_ACROSS, telling_labels
from districtlens.reporting.wording.glossary import Glossary
from districtlens.reporting.wording.packing import group_packing, packing
from districtlens.runs.folder import RunFolder
from districtlens.runs.opening import open_results
from tests.analysis import planted as made_up
from tests.analysis.calibration import planted
from tests.toy_state import toy_study

HOMES = "Member,ID\nAda <b>,r0c0\nBo,r1c1\nCy,r11c11\n"


@pytest.fixture(scope="module")
def run(toy, tmp_path_factory):
    (toy.folder / "members.csv").write_text(HOMES)
    study = toy_study(method="recom", steps=8000, burn_in=100, thin=10)
    study = study.replace(
        incumbents={"path": "members.csv"},
        side_runs={"fit_each_plan": False, "explain_groups": False},
    )
    return districtlens.run(toy.file(study, "findings.toml"), tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def judged(toy, run):
    """With a gerrymander for each party, and the most typical plan."""
    results = run._results
    plans = {
        "For R": planted(results, "President", for_first=False, seed=1),
        "For D": planted(results, "President", for_first=True, seed=1),
        "Typical": results.ensemble.plans(np.array([results.ensemble.most_typical]))[0],
    }
    more = (Plan(name, tuple("uvwxyz"), plan.astype(np.int64)) for name, plan in plans.items())
    return open_results(RunFolder(run.folder), toy.setup(results.setup.inputs.study, *more))


def test_the_headline_gives_the_size_and_direction_that_the_scores_show(judged):
    keys = ("President.seats", "Governor.seats")
    for plan, party, sign in (("For R", "Republicans", -1), ("For D", "Democrats", 1)):
        own, neutral = judged.entries[plan].scores, judged.ensemble.scores
        effect = sign * np.mean([own[key][0] - neutral[key].mean() for key in keys])
        said = re.match(
            rf"“{plan}” gives {party} about ([\d.]+) more of 6 seats than neutral plans do\. It is",
            wording.headline(judged, plan),
        )
        assert float(said[1]) == pytest.approx(effect, abs=0.05)
    assert "about as many seats" in wording.headline(judged, "Typical")
    for plan in judged.entries:
        card = wording.card(judged, plan)
        assert [finding.title for finding in card.findings] == ["Parties", "BVAP"]
        assert len(str(card).split()) <= 80


@pytest.mark.parametrize(
    ("share", "usual", "for_a_group", "for_a_party"),
    [
        (0.24, 0.27, "", ""),
        (0.08, 0.03, "", ""),
        (0.25, 0.35, "cracked", ""),
        (0.42, 0.48, "", "cracked"),
        (0.498, 0.502, "cracked", "cracked"),
        (0.52, 0.30, "", ""),
        (0.53, 0.58, "", ""),
        (0.62, 0.30, "packed", ""),
        (0.75, 0.62, "packed", "packed"),
        (0.705, 0.70, "", ""),
    ],
)
def test_packed_and_cracked_need_a_line_that_matters(share, usual, for_a_group, for_a_party):
    assert group_packing(toy_study().groups[0], share, usual) == for_a_group
    assert packing(share, usual, 0.5, 0.5) == for_a_party


def test_no_district_is_both_and_the_map_names_them(judged):
    for plan in judged.entries:
        found = [each for each in wording.outliers(judged, plan) if each.district]
        packed, cracked = (
            {each.district for each in found if each.meaning.endswith(word)}
            for word in ("packed", "cracked")
        )
        assert not packed & cracked
        assert bool(packed | cracked) or not plan.startswith("For")
    (layer,) = result_maps.percentile_layers(judged, "For R", judged.families["President"])
    legend = {label: colour for colour, label in layer.legend.entries}
    assert "Democrats cracked" in legend and legend["Typical"] != palette.OUTSIDE


def test_of_200_districts_only_the_furthest_out_are_labelled():
    usual = np.linspace(0.8, 0.2, 200)
    boxes, shares = usual[:, None] + [-0.02, -0.01, 0, 0.01, 0.02], usual.copy()
    shares[50:150] += 0.03
    shares[77] += 0.05
    labelled = np.flatnonzero(telling_labels(shares, boxes))
    assert 77 in labelled and labelled.min() >= 50 and labelled.max() < 150
    assert np.diff(labelled).min() > 200 / LABELS_ACROSS


def test_a_term_is_explained_once():
    glossary = Glossary(toy_study())
    assert list(glossary.new_in("BVAP is packed at rank 3 (p ≤ 0.01)")) == [
        "BVAP", "Packed", "Rank", "p",
    ]  # fmt: skip
    assert list(glossary.new_in("Packed, with more cut edges")) == ["Cut edges"]


def test_what_is_handed_over_names_districts_counties_and_incumbents(run, tmp_path):
    for what, name in (("report", "r.html"), ("proposals", "p.html"), ("district-table", "t.csv")):
        run.export(what, tmp_path / name)
    report, sheet = ((tmp_path / name).read_text("utf-8") for name in ("r.html", "p.html"))
    first_page, rest = report.split("</section>", 1)
    assert run.verdict().sentence.split(". ")[0] in first_page
    assert "<b>BVAP</b>: Black" in first_page
    assert "Counties split: 8" in rest and "<b>county 0-1</b>: 1, 2" in rest
    assert "District 1: Ada &lt;b&gt; and Bo" in rest
    assert "<b>Blocks</b>" in sheet and "<b>Rows</b>" in sheet
    table = pd.read_csv(tmp_path / "t.csv")
    inputs = run._results.setup.inputs
    plan, group = inputs.plans[0].assignment, inputs.groups[0]
    assert list(table.Population) == list(np.bincount(plan, inputs.population))
    shares = np.bincount(plan, group.count) / np.bincount(plan, group.of)
    assert list(table["BVAP: share"]) == pytest.approx(shares, abs=1e-6)
    assert table.Incumbents[0] == "Ada <b>; Bo"


def test_census_codes_become_county_names(run):
    inputs = run._results.setup.inputs

    def named(*labels):
        regions = {COUNTIES: Region(labels, np.arange(len(inputs.population)) % 2)}
        return county_names(type(inputs)(inputs.study, inputs.geography, None, regions=regions))

    assert named("01001", "1003") == ("Autauga County", "Baldwin County")
    assert named("1", "3") == ("1", "3")


def test_a_stopped_run_is_marked_on_every_chart_and_map(run, tmp_path):
    folder = RunFolder(shutil.copytree(run.folder, tmp_path / "run"))
    progress = folder.path / "progress.json"
    progress.write_text(progress.read_text().replace('"finished"', '"stopped"'))
    for each, marks in ((run, 0), (districtlens.open_run(folder.path), 1)):
        charts = each.charts
        figures = [charts.ranks(), charts.rank_gaps(), charts.seats(), charts.seats_votes()]
        figures += [charts.histogram("cut_edges"), charts.scatter("cut_edges", "President.seats")]
        assert {figure.to_json().count("stopped early") for figure in figures} == {marks}
        each.export("report", tmp_path / f"{marks}.html")
        report = (tmp_path / f"{marks}.html").read_text("utf-8").split("<script>")[0]
        drawn = re.findall(r'data-figure="[^"]*"|<svg xmlns.*?</svg>.*?</svg>', report, re.S)
        assert len(drawn) > 15 and {text.count("stopped early") for text in drawn} == {marks}


def test_shares_far_below_any_line_are_no_headline(tmp_path, monkeypatch):
    monkeypatch.setattr(made_up, "GROUP", made_up.GROUP / 10)
    monkeypatch.setattr(made_up, "VOTE", np.random.default_rng(1).uniform(0.4, 0.6, made_up.UNITS))
    plan = made_up.pushed(made_up.cracking, made_up.BLOCKS, seed=1)
    results, _ = made_up.explained({"Plan": plan}, [], tmp_path)
    card = wording.card(results, "Plan")
    assert card.lead.startswith("“Plan” gives")
    assert "outlier, but mainly in Group shares under 37%" in card.odds
