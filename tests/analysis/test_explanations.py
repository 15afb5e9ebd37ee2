"""Planted cases, whose true reasons are known. The benchmark of the same name has finer rates."""

from dataclasses import replace

import numpy as np
import pytest

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.explanations import explanations
from districtlens.analysis.results import Results, scorer_for
from districtlens.analysis.seat_effect import seat_effect
from districtlens.reporting import wording
from districtlens.reporting.explained import explanation_table
from districtlens.sampling.setup import set_up
from tests.analysis import planted
from tests.analysis.planted import (
    GROUP,
    VOTE,
    drawn_under,
    explained,
    majorities,
    numbered,
    pushed,
    seats_for,
    shares,
)
from tests.toy_state import run_setup, summary


@pytest.fixture(scope="module")
def under_the_rule():
    return drawn_under(majorities(2), 40, seed=2)


def outliers(found, reason):
    return sum(each[reason].verdict.overall.outlier for each in found.values())


def test_party_blind_plans_under_a_group_rule_are_explained_by_it(monkeypatch, tmp_path):
    monkeypatch.setattr(planted, "GROUP", 0.92 * GROUP)  # so that two majorities are rare
    plans = numbered(drawn_under(majorities(2), 40, seed=2))
    results, found = explained(plans, ["group_districts"], tmp_path)
    assert sum(results.verdict(plan).overall.outlier for plan in found) >= 20
    assert outliers(found, "group_districts") <= 6  # 2 are expected, and 7 once in 300 times
    (outcome,) = {each["group_districts"].outcome for each in found.values()}
    assert list(outcome.results.verdict("Plan 0").families) == ["Vote"]
    assert found["Plan 0"]["group_districts"].matches[0].reached == 2


def test_party_blind_least_changes_to_a_gerrymander_are_explained_by_cores(tmp_path):
    earlier = pushed(seats_for(-1), planted.BLOCKS, seed=4)
    plans = numbered(planted.nudged(earlier, 20, 20, seed=5))
    results, found = explained(plans, ["cores"], tmp_path, earlier)
    assert all(results.verdict(plan).overall.outlier for plan in plans)
    assert outliers(found, "cores") <= 4
    before = np.mean([seat_effect(results, plan).effect for plan in plans])
    after = np.mean([each["cores"].effect.effect for each in found.values()])
    assert before < -1.5 and abs(after) < 0.5


def test_a_gerrymander_that_obeys_both_rules_survives_both(under_the_rule, tmp_path):
    earlier = under_the_rule[1]
    rules = majorities(2) | {"min_core_retention": 0.7}
    plan = pushed(seats_for(1), earlier, 1, rules, earlier, bursts=3000)
    _, found = explained({"Plan": plan}, ["group_districts", "cores", "all"], tmp_path, earlier)
    assert len(found["Plan"]) == 3
    for each in found["Plan"].values():
        assert each.answer == "survives" and each.matched and each.effect.effect > 1


def test_a_racial_gerrymander_survives_the_same_result_for_the_parties(tmp_path):
    plan = pushed(planted.cracking, planted.BLOCKS, seed=1)
    party = explained({"Plan": plan}, ["party"], tmp_path)[1]["Plan"]["party"]
    assert party.answer == "survives" and list(party.verdict.families) == ["Group"]
    assert party.matches[0].reached == (shares([plan], VOTE) > 0.5).sum()


@pytest.fixture(scope="module")
def by_default(under_the_rule, tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    setup = planted.setup_of({"Two": under_the_rule[0], "Blocks": planted.BLOCKS})
    return run_setup(setup, folder, folder / "run"), summary(folder / "run")["plans"]


def test_more_majority_districts_than_usual_are_explained_without_asking(by_default):
    results, plans = by_default
    assert (shares([planted.BLOCKS], GROUP) > 0.5).sum() < 2 and not plans["Blocks"]["explanations"]
    (found,) = explanations(results, "Two")
    assert list(plans["Two"]["explanations"]) == ["group_districts"]
    assert plans["Two"]["explanations"]["group_districts"]["p_value"] == found.verdict.overall.p
    assert plans["Two"]["sentence"] == wording.headline(results, "Two")
    for said in (results.verdict("Two").overall, found.verdict.overall, "2 majority-Group"):
        assert str(said) in plans["Two"]["sentence"]
    assert found.outcome.results.ensemble.size in (400, 1000)


def test_a_figure_out_of_reach_is_approached_and_said_to_be_missed(tmp_path):
    setup = planted.setup_of({"Blocks": planted.BLOCKS}, side_runs={"explain": ["Blocks"]})
    homes = np.array([0, 1])
    scattered = np.arange(planted.UNITS) % planted.DISTRICTS  # no connected plan is as irregular
    plan = replace(setup.inputs.plans[0], assignment=scattered)
    setup = set_up(replace(setup.inputs, plans=(plan,), incumbents=homes))
    results, found = planted.explained_in(setup, ["compactness", "incumbents"], tmp_path)
    found = found["Blocks"]
    (match,) = found["compactness"].matches
    assert match.before < match.reached < match.target.figure and found["incumbents"].matched
    assert "the match fell short" in explanation_table(results, "Blocks").Answer[1]


def test_the_seat_effect_is_the_plans_seats_less_the_mean_whichever_party_is_first(by_default):
    results, plans = by_default
    ensemble = results.ensemble
    neutral = (shares(ensemble.plans(np.arange(ensemble.size)), VOTE) > 0.5).sum(axis=1)
    expected = (shares([planted.BLOCKS], VOTE) > 0.5).sum() - neutral.mean()
    assert plans["Blocks"]["seat_effect"] == pytest.approx(expected)
    low, high = np.array(plans["Blocks"]["seat_effect_neutral_range"]) + neutral.mean()
    assert np.mean((neutral > low - 1e-9) & (neutral < high + 1e-9)) >= 0.9
    assert np.mean((neutral > low + 1e-9) & (neutral < high - 1e-9)) < 0.9

    inputs = results.setup.inputs
    first = inputs.elections[0]
    source = first.source.replace(name="Turned", votes={"Republican": "r", "Democratic": "d"})
    turned = replace(first, source=source, first=first.second, second=first.first)
    setup = set_up(replace(inputs, elections=(first, turned)))
    scorer = scorer_for(setup)
    tallies = scorer.tallier.tally(ensemble.plans(np.arange(ensemble.size)))
    both = Results(setup, Ensemble.of(scorer, replace(ensemble.sample, tallies=tallies)), {})
    assert seat_effect(both, "Blocks").effect == pytest.approx(expected)
