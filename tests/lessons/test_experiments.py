"""Each lesson's experiment shows what the lesson says that it shows."""

import networkx as nx
import numpy as np
import pytest

from districtlens.errors import InputError
from districtlens.lessons import cutoffs, painting, temperatures, truth
from districtlens.lessons.electorates import four_starts
from districtlens.lessons.enumeration import all_plans, flip_counts, flip_pieces
from districtlens.lessons.false_alarms import neutral_trials
from districtlens.lessons.grids import Grid
from districtlens.lessons.one_step import STEPS, single_steps
from districtlens.lessons.shapes import flip_against_recom
from districtlens.lessons.toy_map import fictional_county
from districtlens.reporting.figures.lesson_maps import step_frames
from tests.sampling import exact


def go_on():
    pass


@pytest.mark.parametrize("tolerance", [0.2, 0.5])
def test_flips_between_listed_plans(tolerance):
    plans = all_plans(exact.problem(tolerance))
    listed = [exact.partition(plan) for plan in plans]
    network = nx.Graph({plan: set(exact.flips(plan)) & set(listed) for plan in listed})
    assert flip_counts(plans).tolist() == [network.degree(plan) for plan in listed]
    sizes = sorted(map(len, nx.connected_components(network)), reverse=True)
    assert np.bincount(flip_pieces(plans)).tolist() == sizes


@pytest.mark.parametrize("side", [6, 8])
def test_a_map_with_too_many_plans_is_refused(side):
    with pytest.raises(InputError, match="too many plans"):
        all_plans(Grid(side, 3, tolerance=2).recipe("recom").problem)


@pytest.mark.parametrize("electorate", painting.ELECTORATES)
def test_ten_voters_in_twenty_five_can_win_three_seats_or_none(electorate):
    result = painting.every_plan(go_on, electorate)
    assert len(result["plans"]) == 4006 and painting.circles(electorate).sum() == 10
    for most, seats in ((True, 3), (False, 0)):
        plan = painting.extreme_plan(result, most)
        assert not painting.faults(plan)
        assert painting.own_scores(plan, electorate)["seats"] == seats
        assert (np.bincount(plan, painting.circles(electorate)) > 2).sum() == seats


def test_a_painting_is_told_what_is_wrong_with_it():
    plan = np.arange(25) // 5
    assert painting.faults(np.where(plan == 0, -1, plan)) == ["5 voters still to paint."]
    plan[24] = 0
    sizes, pieces = painting.faults(plan)
    assert "1 has 6 and 5 has 4" in sizes and "District 1 is in pieces" in pieces


@pytest.mark.parametrize("districts", [2, 3, 4, 6])
def test_each_animated_step_cuts_one_edge_and_flips_one_unit(districts):
    result = single_steps(go_on, districts, 1)
    trees = [result[f"tree_{step}"] for step in range(STEPS)]
    last_phases = step_frames(result["recom"], trees, result["flip"])[3::4]
    assert [(len(left.cut), len(right.dots)) for left, right in last_phases] == [(1, 1)] * STEPS


def test_flip_loses_its_spanning_trees_unless_a_bound_pins_it_to_its_stripes():
    free, bound = (flip_against_recom(go_on, 100_000, most, 1) for most in (None, 1.2))
    assert free["flip_boundary"][-1] > 0.8 and free["recom_boundary"].max() < 0.2
    assert free["recom_trees"][-1] - free["flip_trees"][-1] > 3000
    assert bound["flip_cut"].max() <= 1080 / 19_800
    assert (bound["flip"][-1] == bound["flip"][0]).mean() > 0.85


def test_only_recom_forgets_its_four_starts():
    result = four_starts(go_on, 300_000, 1)
    assert result["flip_mean_median_checks"][0] > 1.5
    assert result["recom_mean_median_checks"][0] < 1.05
    assert result["flip_cut_edges"].mean() > 0.99 * result["bound"]


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_annealed_districts_melt_and_come_back(seed):
    result = temperatures.anneal(go_on, 100_000, seed)
    assert result["overlap"][-1] > max(result["overlap"].min(), result["forgotten"]) + 0.1


def test_a_narrow_ladder_swaps_more_and_neither_forgets():
    wide, narrow = (temperatures.temper(go_on, hottest, 1) for hottest in (0.1, 0.9))
    assert np.count_nonzero(np.diff(narrow["rungs"])) > 10 * np.count_nonzero(
        np.diff(wide["rungs"])
    )
    assert all(each["overlap"][-1] > each["forgotten"] + 0.1 for each in (wide, narrow))


def test_samplers_keep_their_word_until_the_plans_fall_into_pieces():
    toy, row = fictional_county()[0].model_dump(), list(truth.CONTESTANTS).index
    loose, tight = (truth.against_the_truth(go_on, toy, within, 1) for within in (0.2, 0.1))
    assert len(loose["pieces"]) == 1 and len(tight["pieces"]) > 10
    assert loose["from_aim"][:6].max() < 1.3 * loose["luck"]
    assert np.isnan(loose["from_aim"][6:]).all() and np.isfinite(loose["from_truth"]).all()
    assert loose["from_truth"][row("merge-and-balance")] > 3 * loose["luck"]
    assert tight["from_aim"][row("uniform-flip")] > 2 * tight["luck"]
    assert tight["from_aim"][row("cluster-flip")] < 1.3 * tight["luck"]


def test_clustering_alone_pushes_neutral_plans_past_a_cutoff():
    assert [cutoffs.state_gap(name) for name in cutoffs.STATES] == pytest.approx([-1 / 3, 1 / 6])
    result = cutoffs.clustered_voters(go_on, 1)
    assert result["shares"].mean(axis=(1, 2)) == pytest.approx(0.5)
    even, *_, clustered = result["efficiency_gap"]
    assert abs(even.mean()) < 0.02 and clustered.mean() < -0.08
    assert cutoffs.share_flagged(clustered, 0.08) > 2 * cutoffs.share_flagged(even, 0.08)


def test_calibration_brings_false_alarms_down_to_its_level():
    result = neutral_trials(go_on, 20, 1)
    assert (result["tails"] < 0.01).any(axis=1).mean() > 0.18
    assert 0.02 < (result["p"] < 0.05).mean() < 0.085
