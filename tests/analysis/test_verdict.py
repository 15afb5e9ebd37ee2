from dataclasses import replace

import numpy as np
import pytest

from districtlens.analysis.entries import totals_entry
from districtlens.analysis.likeness import differences
from districtlens.analysis.results import Results
from districtlens.analysis.sensitivity import VariantRow, sensitivity_table
from districtlens.analysis.unit_view import line_frequency
from districtlens.analysis.verdict import PValue, binomial_interval, judge, p_text
from districtlens.data.inputs import Plan, Portions, TotalsPlan
from districtlens.errors import InputError
from districtlens.reporting import wording
from districtlens.runs.folder import RunFolder
from districtlens.runs.opening import open_results
from tests.analysis.calibration import across_runs, independent_plans, p_values_of, planted
from tests.toy_state import summary, toy_study


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def results(toy, out):
    return toy.run(toy_study(min_steps=20_000), out)


@pytest.fixture(scope="module")
def gerrymander(results):
    return planted(results, "President", for_first=False, seed=1)


def with_plan(toy, out, assignment, portions=None, study=None):
    plan = Plan("Mine", tuple("uvwxyz"), assignment.astype(np.int64), portions)
    return open_results(RunFolder(out), toy.setup(study or toy_study(), plan))


def test_about_one_neutral_plan_in_twenty_is_called_an_outlier(results):
    p = p_values_of(results, independent_plans(results, 400, seed=99))
    assert 0.02 < (p < 0.05).mean() < 0.085  # 5% within three standard errors
    assert 0.42 < (p < 0.5).mean() < 0.58


def test_planted_gerrymanders_are_caught_and_their_side_is_named(toy, out, results, gerrymander):
    for_democrats = planted(results, "President", for_first=True, seed=1)
    for plan, side in ((gerrymander, "Republicans"), (for_democrats, "Democrats")):
        judged = with_plan(toy, out, plan)
        assert judged.verdict("Mine").overall.outlier
        assert f"It favours {side}." in wording.family_finding(judged, "Mine", "President")


def test_the_most_typical_plan_is_not_an_outlier(results):
    typical = results.ensemble.plans(np.array([results.ensemble.most_typical]))
    assert p_values_of(results, typical) > 0.9


def test_the_order_of_the_parties_changes_no_finding(toy, out, gerrymander):
    study = toy_study()
    swapped = [
        election.replace(votes=dict(reversed(election.votes.items())))
        for election in study.elections
    ]
    one, other = (
        with_plan(toy, out, gerrymander, study=s) for s in (study, study.replace(elections=swapped))
    )
    assert one.verdict("Mine") == other.verdict("Mine")
    assert wording.headline(one, "Mine") == wording.headline(other, "Mine")
    readings = [
        {(o.district, o.meaning) for o in wording.outliers(r, "Mine")} for r in (one, other)
    ]
    assert readings[0] == readings[1]


def test_no_p_value_is_below_what_the_sample_can_show(results):
    own = results.entries["Rows"].scores
    impossible = own | {key: np.array([9.0]) for key in own if "." in key}
    overall = judge(results.ensemble, replace(results.entries["Rows"], scores=impossible)).overall
    assert overall.at_floor and str(overall).startswith("p ≤")
    assert overall.low >= 1 / (results.ensemble.size + 1)
    assert overall.p >= 1 / (
        results.ensemble.stability.effective_size([m.key for m in results.ensemble.judged]) + 1
    )


def test_printed_figures_never_cross_a_threshold_or_reach_zero():
    assert [p_text(p) for p in (0.0496, 0.05, 0.00996, 0.234)] == [
        "0.0496",
        "0.05",
        "0.00996",
        "0.23",
    ]
    assert [wording.share_text(s) for s in (0.0002, 0.9998, 0.25)] == [
        "under 0.1%",
        "over 99.9%",
        "25%",
    ]
    assert PValue(0.04, 0.03, 0.06, False).call == "borderline"
    assert PValue(0.04, 0.03, 0.049, False).call == "outlier"


def test_the_sensitivity_table_says_what_holds_and_keeps_a_bound_a_bound(results):
    main = results.verdict("Rows").overall
    assert main.call == "not an outlier"
    found = [main, PValue(0.002, 0.002, 0.002, True), PValue(0.06, 0.04, 0.1, False), "not stable"]
    table = sensitivity_table(results, "Rows", [VariantRow("", each) for each in found])
    _, same, bound, close, unstable = (row["Overall"] for row in table)
    assert same == f"Holds ({main})"
    assert bound == "Changes: extreme outlier (p ≤ 0.002)"
    assert (close, unstable) == ("Unclear: borderline (p = 0.06)", "No verdict: not stable")


def test_a_short_flip_run_gives_no_verdict(toy, tmp_path):
    results = toy.run(toy_study(method="flip", steps=5000), tmp_path)
    assert "not stable" in wording.headline(results, "Blocks")
    stored = summary(tmp_path)
    assert not stored["run"]["stable"]
    assert stored["plans"]["Blocks"]["p_value"] is stored["plans"]["Blocks"]["outlier"] is None


def test_a_verdict_that_rests_on_split_units_is_withheld(toy, out, results, gerrymander):
    typical = results.ensemble.plans(np.array([results.ensemble.most_typical]))[0]
    units = np.arange(len(typical))
    same = with_plan(toy, out, typical, Portions(units, typical, np.ones(len(units)), "area"))
    assert same.verdict("Mine").call == "not an outlier"
    other = with_plan(toy, out, typical, Portions(units, gerrymander, np.ones(len(units)), "area"))
    assert other.verdict("Mine").overall is None
    assert "depends on split precincts" in wording.headline(other, "Mine")
    assert "rounding it to whole ones moves" in " ".join(differences(other, "Mine"))


def test_a_plan_of_totals_is_judged_only_where_they_add_up(results):
    own, scorer = results.entries["Rows"], results.ensemble.scorer
    count, of = (column[0] for column in scorer.families["BVAP"].pair(own.totals))

    def verdict(scale):
        plan = TotalsPlan("Totals", own.labels, None, {"BVAP": (scale * count, of)})
        return judge(results.ensemble, totals_entry(scorer, plan))

    assert verdict(1).overall == results.verdict("Rows").families["BVAP"]
    assert verdict(0.98).withheld == "totals disagree"


def test_filters_narrow_the_ensemble_and_stability_is_assessed_afresh(results):
    def filtered(**bounds):
        study = results.setup.study.replace(filters=[{"measure": "BVAP.highest_share", **bounds}])
        return Results(replace(results.setup, study=study), results.unfiltered, {})

    highest = results.ensemble.scores["BVAP.rank_1"]
    half = filtered(max=float(np.median(highest)))
    assert half.ensemble.size == (highest <= np.median(highest)).sum()
    assert half.verdict("Rows").overall is not None
    own = results.standing("Blocks", "BVAP.highest_share").value
    few = filtered(min=own - 0.0005, max=own + 0.0005)
    assert "left by the filters are not a stable sample" in wording.headline(few, "Blocks")
    with pytest.raises(InputError, match="None of the"):
        filtered(min=2)


def test_the_verdict_says_when_the_comparison_is_not_like_for_like(results):
    assert "not like for like" in wording.headline(results, "Rows")
    assert "splits 16 counties" in " ".join(differences(results, "Rows"))
    assert wording.RACE_BLIND in wording.cautions(results, "Blocks")


def test_a_precincts_view_and_the_frequency_of_lines(results):
    rows, plans = results.ensemble.spread
    group, view = results.setup.inputs.groups[0], results.unit_view("Blocks", "BVAP")
    unit = view.find(" R4C4 ")
    shares = [group.count[p == p[unit]].sum() / group.of[p == p[unit]].sum() for p in plans]
    np.testing.assert_allclose(view.across_plans(unit), shares)
    assert view.usual[unit] == pytest.approx(np.mean(shares))
    assert view.district(unit) == "2"
    cut_edges = results.ensemble.scores["cut_edges"][rows]
    assert line_frequency(results.ensemble).sum() == pytest.approx(cut_edges.mean())


def test_the_interval_of_independent_plans_allows_for_what_differs_between_runs(toy, tmp_path):
    results = toy.run(toy_study(method="cooled-recom", steps=1630, sweeps=4), tmp_path)
    found = list(across_runs(results.ensemble, 8, 800))
    binomial = [binomial_interval(round(each.p * 801) - 1, 800) for _, each in found]
    covered = np.mean([each.low <= long_run <= each.high for long_run, each in found])
    by_binomial = np.mean(
        [low <= p <= high for (p, _), (low, high) in zip(found, binomial, strict=True)]
    )
    assert len(found) > 200 and by_binomial < 0.7 and covered > 0.85
