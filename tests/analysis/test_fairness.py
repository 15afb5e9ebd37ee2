"""An unfair comparison gets no verdict."""

from dataclasses import replace

import numpy as np
import pytest

from districtlens.analysis.entries import totals_entry
from districtlens.analysis.rebalancing import nearest_balanced
from districtlens.analysis.results import Results, scorer_for
from districtlens.analysis.verdict import PValue, judge
from districtlens.data.inputs import Plan, TotalsPlan
from districtlens.data.seats import likely_seats
from districtlens.reporting import tables, wording
from districtlens.reporting.wording.cards import _odds
from districtlens.study.file import read_study
from tests.toy_state import SIDE, run_setup, toy_study

ROW, COLUMN = np.divmod(np.arange(SIDE**2), SIDE)
BLOCKS = ROW // 6 * 3 + COLUMN // 4


@pytest.fixture(scope="module")
def results(toy, tmp_path_factory):
    return toy.run(toy_study(min_steps=20_000), tmp_path_factory.mktemp("run"))


@pytest.fixture
def with_plan(toy, results):
    def judged(assignment):
        setup = toy.setup(toy_study(), Plan("Mine", tuple("uvwxyz"), assignment))
        return Results(setup, results.unfiltered, {})

    return judged


def test_a_filter_gives_no_verdict_on_the_plans_that_fail_it(results):
    limit = results.standing("Rows", "BVAP.highest_share").value + 0.001
    assert results.standing("Blocks", "BVAP.highest_share").value > limit
    study = results.setup.study.replace(filters=[{"measure": "BVAP.highest_share", "max": limit}])
    narrowed = Results(replace(results.setup, study=study), results.unfiltered, {})
    assert "fails the filter “BVAP: Highest share is at" in wording.headline(narrowed, "Blocks")
    assert set(tables.length_table(narrowed, "Blocks")["Verdict"]) == {"None: fails a filter"}
    assert narrowed.verdict("Rows").withheld != "fails a filter"


def test_balancing_moves_the_fewest_people_and_takes_those_at_the_line(toy):
    strips = np.searchsorted([3, 4, 6, 8, 10], ROW, side="right")  # of 3, 1, 2, 2, 2 and 2 rows
    setup = toy.setup(toy_study(), Plan("Mine", tuple("uvwxyz"), strips))
    scorer, people = scorer_for(setup), setup.inputs.population
    nearest = nearest_balanced(scorer, setup.scopes["Mine"], 0.05)
    assert np.abs(nearest.totals[:, 0] / setup.ideal - 1).max() <= 0.05 + 1e-9
    np.testing.assert_allclose(nearest.totals.sum(axis=0), scorer.unit_columns.sum(axis=0))
    excess = people[strips == 0].sum() - 1.05 * setup.ideal
    lack = 0.95 * setup.ideal - people[strips == 1].sum()
    assert nearest.moved * people.sum() == pytest.approx(max(excess, lack))
    rows = [scorer.unit_columns[row == ROW].sum(axis=0) for row in range(3)]
    kept = (nearest.totals[0, 0] - rows[0][0] - rows[1][0]) / rows[2][0]
    np.testing.assert_allclose(nearest.totals[0], rows[0] + rows[1] + kept * rows[2])


def test_a_plan_far_out_of_balance_is_judged_twice_or_not_at_all(results, with_plan):
    assert results.verdict("Blocks").balanced is None
    nudged = with_plan(np.where((COLUMN == 8) & (ROW > 7), 4, BLOCKS))
    verdict = nudged.verdict("Mine")
    assert verdict.overall and 0 < verdict.balanced[1] < 0.05
    assert "judged twice" in " ".join(wording.cautions(nudged, "Mine"))
    lopsided = with_plan(ROW // 6 * 3 + np.searchsorted([7, 9], COLUMN, side="right"))
    assert "balancing it would move" in wording.headline(lopsided, "Mine")

    # Figures that stand out only until the plan is balanced decide nothing.
    entry = nudged.entries["Mine"]
    extreme = entry.scores | {"BVAP.rank_1": np.array([0.99])}
    assert not verdict.balanced[0].outlier
    assert "call depends on that" in judge(results.ensemble, replace(entry, scores=extreme)).reason

    totals = lopsided.entries["Mine"].totals[0]
    plan = TotalsPlan("Totals", entry.labels, totals[:, 0], {"BVAP": tuple(totals.T[1:3])})
    assert judge(results.ensemble, totals_entry(entry.scorer, plan)).withheld == "out of balance"


def test_multi_member_districts_are_named(data, real_setup, tmp_path):
    study = read_study(data / "faults/multi_member/study.toml")
    study = study.replace(units=study.units.replace(path="faults/multi_member/units.geojson"))
    results = run_setup(real_setup(study), data, tmp_path)
    assert "4 seats were shared among multi-member districts" in wording.headline(results, "P")


def test_noise_is_not_taken_for_seats():
    rng = np.random.default_rng(0)
    seats = np.repeat([3, 2, 1], [40, 10, 15])
    assert np.array_equal(likely_seats(seats * rng.normal(1, 0.03, 65)), seats)
    assert all(likely_seats(rng.normal(1, 0.2, 60)) is None for _ in range(20))


def test_a_plan_in_pieces_is_said_to_be(with_plan):
    judged = with_plan(np.where((ROW == 0) & (COLUMN == 11), 0, BLOCKS))
    assert "1 district in pieces" in wording.headline(judged, "Mine")
    assert "1 district in pieces (u)" in " ".join(wording.cautions(judged, "Mine"))


def test_figures_that_could_be_misquoted_are_qualified(results):
    assert _odds(PValue(1, 1, 1, False)).startswith("all neutral plans")
    assert _odds(PValue(0.997, 0.99, 1, False)).startswith("nearly all")
    sample = replace(results.unfiltered.sample, kept=2 * results.unfiltered.size)
    longer = Results(results.setup, replace(results.unfiltered, sample=sample), {})
    assert f"from the {sample.kept:,} that the run kept" in wording.evidence(longer, "Blocks")
    entry = longer.entries["Rows"]
    extreme = {key: np.array([9.0]) for key in entry.scores if "." in key}
    longer.entries["Rows"] = replace(entry, scores=entry.scores | extreme)
    assert tables.screening_table(longer)["p-value is"].tolist() == ["at most", "about"]


@pytest.mark.parametrize(
    ("as_it_is", "balanced", "call"),
    [
        ((0.006, 0.001, 0.036), (0.01, 0.002, 0.054), "borderline"),
        ((0.01, 0.002, 0.054), (0.006, 0.001, 0.036), "borderline"),
        ((0.006, 0.001, 0.02), (0.03, 0.025, 0.04), "extreme outlier"),
        ((0.17, 0.08, 0.23), (0.07, 0.02, 0.1), "out of balance"),
        ((0.04, 0.02, 0.049), (0.06, 0.03, 0.1), "out of balance"),
    ],
)
def test_calls_that_differ_by_the_luck_of_the_draw_are_borderline(
    with_plan, monkeypatch, as_it_is, balanced, call
):
    nudged = with_plan(np.where((COLUMN == 8) & (ROW > 7), 4, BLOCKS))
    readings = iter([(PValue(*each, False), {}) for each in (as_it_is, balanced)])
    monkeypatch.setattr("districtlens.analysis.verdict.calibrate", lambda *_: next(readings))
    assert judge(nudged.ensemble, nudged.entries["Mine"]).call == call
