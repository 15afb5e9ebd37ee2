"""Whole runs under rules that bind, and what is said when they cannot give a verdict."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from districtlens.analysis.sensitivity import variants
from districtlens.data.inputs import Plan
from districtlens.errors import InputError
from districtlens.reporting import wording
from districtlens.reporting.account import rule_sentences
from districtlens.runs.folder import RunFolder
from districtlens.runs.pool import StoppedError
from districtlens.sampling.setup import set_up
from tests.analysis.calibration import calls_on, independent_plans, p_values_of
from tests.sampling.studies import cut_counts, grid_inputs, valid_draws
from tests.toy_state import run_setup, summary, toy_study

ROW, COLUMN = np.divmod(np.arange(64), 8)
LOOSE = {"population_tolerance": 0.15}
MATCHED = toy_study(rules={"counties": "match", "compactness": "ignore"})
OVER_60 = {"group": "Group", "share": 0.6}


def run_grid(tmp_path, rules, sampler=(), **more):
    setup = set_up(grid_inputs(rules=LOOSE | rules, sampler=dict(sampler), **more))
    return run_setup(setup, tmp_path, tmp_path / "run")


@pytest.fixture(scope="module")
def matched(toy, tmp_path_factory):
    out = tmp_path_factory.mktemp("cooled")
    return toy.run(MATCHED, out), out


@pytest.mark.parametrize(
    ("rules", "sampler", "method"),
    [
        ({}, {}, "cooled-recom"),
        ({}, {"seed": 3, "chains": 8}, "cooled-recom"),
        ({"counties": "ignore", "max_cut_edges": 30}, {}, "cooled-recom"),
        ({"counties": "ignore", "compactness": "irregular"}, {}, "cooled-recom"),
        ({"counties": "ignore"}, {}, "recom"),
        ({"counties": 0.5}, {}, "recom"),
        *(({}, {key: 5000}, "recom") for key in ("steps", "thin", "burn_in", "max_steps")),
        ({}, {"pairs": "uniform"}, "recom"),
    ],
)
def test_the_automatic_method(rules, sampler, method):
    assert set_up(grid_inputs(rules=rules, sampler=sampler)).study.sampler.method == method


def test_independent_draws_count_in_full_and_their_interval_holds_the_exact_one(matched):
    results, out = matched
    run, plans = summary(out)["run"], results.ensemble.size
    assert run["stable"] and run["max_rhat"] is None and run["min_ess"] == plans >= 1000
    p = max((results.verdict(name).overall for name in results.entries), key=lambda each: each.p)
    exact = binomtest(round(p.p * (plans + 1)) - 1, plans).proportion_ci()
    assert p.low <= exact.low + 1e-9 and exact.high - 1e-9 <= p.high
    splits = results.standing("Blocks", "counties_split")
    assert abs(splits.value - splits.median) <= 1


def test_the_recipe_is_stated_and_sensitivity_doubles_it(matched):
    results, sweeps = matched[0], int(matched[0].setup.tuning["sweeps"])
    assert f"then {sweeps} sweeps" in " ".join(rule_sentences(results.setup))
    assert variants(results)[0].study.sampler.options["sweeps"] == 2 * sweeps


def test_stopping_and_the_number_of_cores_change_nothing(toy, matched, tmp_path):
    turns = iter(range(45))

    def allowance():
        if next(turns, None) is None:
            raise StoppedError
        return 7

    with pytest.raises(StoppedError):
        toy.run(MATCHED, tmp_path, allowance)
    toy.run(MATCHED, tmp_path, lambda: 1)
    assert summary(tmp_path) == summary(matched[1])


def test_about_one_neutral_plan_in_twenty_is_called_an_outlier(tmp_path):
    rules = {"group_districts": [{**OVER_60, "districts": 2}]}
    results = run_grid(tmp_path, rules, side=12, group=np.random.default_rng(0).random(144) ** 0.8)
    calls = calls_on(results, independent_plans(results, 400, seed=5))
    assert 0.015 < calls.mean() < 0.1  # four standard errors either way


def test_a_run_goes_on_while_any_plan_is_borderline(toy, matched, tmp_path):
    results = matched[0]
    plans = independent_plans(results, 300, seed=9)
    labels = results.entries["Blocks"].labels
    near = plans[np.abs(p_values_of(results, plans) - 0.05).argmin()]
    setup = toy.setup(MATCHED, Plan("Near the line", labels, near.astype(np.int64)))
    longer = run_setup(setup, toy.folder, tmp_path)
    assert not results.any_borderline
    assert longer.ensemble.size > results.ensemble.size


@pytest.mark.parametrize("method", ["cooled-recom", "recom", "flip", "tree-split"])
def test_rules_on_cores_and_incumbents_bind_every_sampler(method):
    homes = np.array([0, 17, 34, 49])

    def drawn(**rules):
        sections = {"sampler": {"method": method}, "measures": {"earlier_plan": "Plan"}}
        inputs = grid_inputs(rules={**LOOSE, "counties": "ignore", **rules}, **sections)
        plans = valid_draws(set_up(replace(inputs, incumbents=homes)), 30)
        kept = [pd.crosstab(ROW // 2, plan).max(axis=1).sum() / 64 for plan in plans]
        return min(kept), min(len(set(plan[homes])) for plan in plans)

    assert drawn()[0] < 0.75 and drawn()[1] < 4
    kept, apart = drawn(min_core_retention=0.75, max_incumbents_paired=0)
    assert kept >= 0.75 and apart == 4


def test_compactness_is_matched_only_where_the_plan_is_the_more_compact(tmp_path):
    row, column = np.divmod(np.arange(256), 16)
    squares, combs = row // 8 * 2 + column // 8, (row + column % 2 * 2) % 16 // 4

    def cut_edges(name, plan, **rules):
        rules |= {"counties": "ignore", "population_tolerance": 0.1}
        sampler = {"method": "cooled-recom", "steps": 10}
        results = run_grid(tmp_path / name, rules, sampler, side=16, assignment=plan)
        own = cut_counts(results.setup.scope.graph, plan[None])[0]
        return own, np.median(results.ensemble.scores["cut_edges"])

    free = cut_edges("free", squares, compactness="ignore")[1]
    own, usual = cut_edges("squares", squares)
    assert usual <= own + 2 < free - 5
    assert cut_edges("combs", combs)[1] == pytest.approx(free, rel=0.1)
    own, usual = cut_edges("irregular", combs, compactness="irregular")
    assert own > 2 * free and usual == pytest.approx(own, rel=0.03)


def test_a_plan_that_breaks_a_rule_is_not_judged_on_what_the_rule_binds(tmp_path):
    rules = {"group_districts": [{**OVER_60, "districts": 1}], "max_cut_edges": 23}
    results = run_grid(tmp_path, rules, assignment=COLUMN // 2)
    said = " ".join(wording.cautions(results, "Plan"))
    assert list(results.verdict("Plan").families) == ["Vote"]
    assert "not judged on Group: it has 0 districts over 60% Group" in said
    assert "has 24 cut edges, and the rules give every neutral plan at most 23" in said


def test_a_failed_search_proves_nothing_and_keeps_its_nearest_plan(tmp_path):
    with pytest.raises(InputError, match=r"does not prove.* 3 districts over 60% Group where"):
        run_grid(tmp_path, {"group_districts": [{**OVER_60, "districts": 4}]}, {"sweeps": 20})
    assert pd.read_csv(RunFolder(tmp_path / "run").nearest_file)["District"].nunique() == 4


def test_a_plan_that_obeys_the_rules_proves_them_and_can_start_a_chain(tmp_path):
    row, column = np.divmod(np.arange(1600), 40)
    combs = np.where(row % 2 == 0, column < 39, column < 1).astype(np.int64)
    rules = {"counties": "ignore", "min_core_retention": 1, "max_cut_edges": 2000}
    sections = {"side": 40, "assignment": combs, "measures": {"earlier_plan": "Plan"}}
    with pytest.raises(InputError, match="“Plan” obeys every rule, so they can be met"):
        run_grid(tmp_path / "a", rules, {"sweeps": 1}, **sections)
    results = run_grid(
        tmp_path / "b", rules, {"start": "plan", "steps": 600, "thin": 1}, **sections
    )
    assert "began at the baseline" in results.setup.caveat
    assert results.verdict("Plan").call == "only one plan"
    assert "yet" not in wording.headline(results, "Plan")


def test_districts_that_do_not_touch_are_not_blamed_on_the_tolerance(tmp_path):
    with pytest.raises(InputError, match="Districts 1 and 3 do not touch each other"):
        run_grid(tmp_path, {"redraw": [1, 3]})


@pytest.mark.parametrize(
    ("method", "advice", "useless"),
    [("recom", "Extend the run|Cooled", "se ReCom"), ("flip", "seldom settles", "Extend")],
)
def test_advice_on_an_unstable_run_fits_its_method(tmp_path, method, advice, useless):
    results = run_grid(tmp_path, {}, {"method": method, "steps": 60, "thin": 1})
    said = " ".join(wording.unsettled(results))
    assert re.search(advice, said) and useless not in said
