"""Explanations: python -m tests.benchmarks.explanations [planted | CHAMBER ...], such as "SC house"

`planted` gives how often each reason explains made-up plans whose reason is known. A chamber is
timed from its files: first the default run, and then every other explanation. Its earlier plan is
its own with a tenth of the people moved, and its incumbents live at random, one to a district.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from districtlens.data.inputs import Plan
from districtlens.data.load import load_inputs
from districtlens.reporting.explained import explanation_table
from districtlens.reporting.summary import execute, execute_side_runs
from districtlens.reporting.wording import headline
from districtlens.runs.folder import RunFolder
from districtlens.runs.pool import local_pool
from districtlens.runs.side_runs import explaining
from districtlens.sampling.setup import set_up
from districtlens.study.file import map_paths
from tests.analysis import planted
from tests.analysis.calibration import independent_plans
from tests.analysis.planted import drawn_under, majorities, nudged, pushed, seats_for
from tests.benchmarks.common import DATA, SCRATCH, row, setup_of, table, timed_run
from tests.chambers import chamber

PLANS, GERRYMANDERS = 200, 20


def _rates(case, plans, reasons, earlier=None):
    plans = planted.numbered(plans)
    _rates_in(case, planted.setup_of(plans, earlier, side_runs={"explain": list(plans)}), reasons)


def _rates_in(case, setup, reasons):
    with tempfile.TemporaryDirectory() as folder:
        results, found = planted.explained_in(setup, reasons, Path(folder))
        at_first = np.mean([results.verdict(plan).overall.outlier for plan in found])
    for reason in reasons:
        again = [each[reason].verdict.overall.outlier for each in found.values() if reason in each]
        row(case, len(again), f"{at_first:.0%}", reason, f"{np.mean(again):.1%}")


def planted_cases():
    table("Plans", "Count", "Outliers at first", "Reason", "Outliers then")
    rule, free = majorities(2), drawn_under({}, GERRYMANDERS, seed=1)
    cooled = drawn_under(rule, PLANS, seed=2)
    _rates("Cooled under a group rule", cooled, ["group_districts"])
    walked = planted.walked_under(rule, PLANS, 3, cooled[0])
    _rates("From a chain under that rule", walked, ["group_districts"])
    for side, start in ((-1, free[0]), (1, free[1])):
        earlier = pushed(seats_for(side), start, seed=4)
        plans = nudged(earlier, 20, PLANS // 2, seed=5)
        _rates("A gerrymander, with 8% moved at random", plans, ["cores"], earlier)
        plans = planted.walked_under({"min_core_retention": 0.85}, PLANS // 2, 6, earlier, earlier)
        _rates("A chain that keeps 85% of a gerrymander", plans, ["cores"], earlier)
    both, earlier = rule | {"min_core_retention": 0.7}, cooled[1]
    plans = [
        pushed(seats_for((-1) ** seed), earlier, seed, both, earlier)
        for seed in range(GERRYMANDERS)
    ]
    _rates("Most seats under both rules", plans, ["group_districts", "cores", "all"], earlier)
    plans = [pushed(planted.cracking, start, seed) for seed, start in enumerate(free)]
    _rates("The group cracked", plans, ["party"])
    _rates_in(
        "South Carolina's Senate, under a group rule", _nine_majorities(), ["group_districts"]
    )


def _nine_majorities():
    """A study with no such rule, of party-blind plans that were drawn under one."""
    rule = {"group": "BVAP", "districts": 9}
    ruled = timed_run(setup_of(chamber("SC", "senate", group_districts=[rule])), 2)[0]
    drawn = planted.numbered(independent_plans(ruled, PLANS, seed=2027))
    inputs, scope = setup_of(chamber("SC", "senate")).inputs, ruled.setup.scope
    plans = [
        Plan(name, scope.plan.labels, scope.widen(scope.districts[plan]))
        for name, plan in drawn.items()
    ]
    study = map_paths(inputs.study, lambda path: str(DATA / path))
    study = study.replace(
        plans=[*study.plans, *({"name": name, "column": "-"} for name in drawn)],
        side_runs={"fit_each_plan": False, "explain": list(drawn)},
    )
    return set_up(replace(inputs, study=study, plans=(*inputs.plans, *plans)), DATA)


def _with_continuity(inputs):
    plan, edges, rng = inputs.plans[0], inputs.geography.graph.edges, np.random.default_rng(1)
    earlier = plan.assignment.copy()
    while inputs.population[earlier != plan.assignment].sum() < 0.1 * inputs.population.sum():
        for pair in rng.choice(edges[np.not_equal(*earlier[edges.T])], 10):
            unit, across = rng.permutation(pair)
            earlier[unit] = earlier[across]
    homes = [
        rng.choice(np.flatnonzero(earlier == each)) for each in np.unique(earlier[earlier >= 0])
    ]
    study = inputs.study.replace(
        plans=[*inputs.study.plans, {"name": "Earlier", "column": "-"}],
        measures={"earlier_plan": "Earlier"},
        side_runs={"fit_each_plan": False},
    )
    plans = (plan, Plan("Earlier", plan.labels, earlier))
    return replace(inputs, study=study, plans=plans, incumbents=np.array(homes))


def timed(name):
    began = np.array([time.perf_counter(), time.process_time()])

    def report(what):
        seconds, cpu = np.array([time.perf_counter(), time.process_time()]) - began
        print(f"{name}, {what}: {seconds:.0f} s, {cpu:.0f} CPU s", flush=True)

    inputs = load_inputs(chamber(*name.split()), DATA, SCRATCH / "cache")
    setup = set_up(_with_continuity(inputs), DATA)
    with tempfile.TemporaryDirectory() as folder, local_pool(lambda: 2) as pool:
        run = RunFolder(Path(folder))
        run.prepare(setup, DATA, copy_inputs=False)
        results = execute(run, setup, pool)
        report("to the finding")
        execute_side_runs(run, results, DATA, pool)
        report("to the default explanation")
        print(headline(results, "Enacted"), flush=True)
        results = results.under(explaining(setup.study, ["Enacted"]))
        execute_side_runs(run, results, DATA, pool)
        report("to every explanation")
        found = explanation_table(results, "Enacted")
    table(*found.columns)
    for cells in found.values:
        row(*cells)


if __name__ == "__main__":
    for asked in sys.argv[1:] or ["planted", "LA congress", "SC house"]:
        planted_cases() if asked == "planted" else timed(asked)
