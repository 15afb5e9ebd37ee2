"""A made-up state, and plans of it whose reasons are known.

A group lives in one city and leans to the first party. So does another city where it does not live,
which is what lets race and party be told apart.
"""

from dataclasses import replace

import numpy as np

from districtlens.analysis.explanations import explanations
from districtlens.data.geography.geography import Geography
from districtlens.data.geography.graph import Graph
from districtlens.data.inputs import Election, Group, Inputs, Plan
from districtlens.reporting.summary import execute_side
from districtlens.runs.folder import RunFolder
from districtlens.runs.pool import local_pool
from districtlens.runs.runner import draw_run
from districtlens.runs.side_runs import folder_of
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.methods.starts import fault_of
from districtlens.sampling.pilot import run_pilots
from districtlens.sampling.setup import set_up
from districtlens.study.study import Study

SIDE, DISTRICTS = 16, 8
UNITS = SIDE * SIDE
ROW, COLUMN = np.divmod(np.arange(UNITS), SIDE)
GRAPH = Graph.grid(SIDE, SIDE)
BLOCKS = ROW // 4 * 2 + COLUMN // 8


def _around(row, column, spread):
    return np.exp(-((ROW - row) ** 2 + (COLUMN - column) ** 2) / spread)


_noise = np.random.default_rng(3).normal(0, 0.05, (2, UNITS))
GROUP = np.clip(0.08 + 0.8 * _around(4, 5, 19) + _noise[0], 0, 1)
VOTE = np.clip(0.31 + 0.5 * GROUP + 0.4 * _around(12, 11, 16) + _noise[1], 0.02, 0.98)


def setup_of(plans, earlier=None, rules=(), **sections):
    """`plans` are by name. The earlier plan comes last."""
    plans = plans | ({} if earlier is None else {"Earlier": earlier})
    study = Study(
        units={},
        plans=[{"name": name, "column": name} for name in plans],
        groups=[{"name": "Group", "count": "count", "of": "people"}],
        elections=[{"name": "Vote", "votes": {"Democratic": "d", "Republican": "r"}}],
        measures={"earlier_plan": None if earlier is None else "Earlier"},
        rules={"population_tolerance": 0.07, "compactness": "ignore", **dict(rules)},
        **{"sampler": {"method": "cooled-recom"}, **sections},
    )
    people, labels = np.full(UNITS, 100.0), tuple(map(str, range(1, DISTRICTS + 1)))
    return set_up(
        Inputs(
            study,
            Geography(np.arange(UNITS).astype(str), GRAPH),
            people,
            plans=tuple(Plan(name, labels, plan.astype(int)) for name, plan in plans.items()),
            groups=(Group(study.groups[0], people * GROUP, people),),
            elections=(Election(study.elections[0], people * VOTE, people * (1 - VOTE)),),
        )
    )


def explained(plans, reasons, folder, earlier=None):
    return explained_in(
        setup_of(plans, earlier, side_runs={"explain": list(plans)}), reasons, folder
    )


def explained_in(setup, reasons, folder):
    """The results, and each plan's explanations by reason. Only those reasons are drawn."""
    plans, run = setup.study.side_runs.explain, RunFolder(folder)
    run.prepare(setup, folder, copy_inputs=False)

    def wanted(plan):
        return {each.reason: each for each in explanations(results, plan) if each.reason in reasons}

    with local_pool(lambda: 2) as pool:
        results = draw_run(run, setup, pool, lambda _: None, lambda _: None)
        for outcome in {each.outcome for plan in plans for each in wanted(plan).values()}:
            execute_side(folder_of(outcome, run), outcome.setup, folder, pool, lambda _: None)
    return results, {plan: wanted(plan) for plan in plans}


def numbered(plans):
    return {f"Plan {number}": plan for number, plan in enumerate(plans)}


def shares(plans, values):
    return np.array([np.bincount(plan, values) / np.bincount(plan) for plan in plans])


def majorities(count):
    return {"group_districts": [{"group": "Group", "districts": count}]}


def drawn_under(rules, count, seed, earlier=None):
    """Blind to party: by cooling, under hard rules."""
    setup = setup_of({"Blocks": BLOCKS}, earlier, rules)
    matched, tuning = run_pilots(setup)
    recipe = replace(setup, tuning=tuning).recipe(matched)
    return setup.sampler.advance(recipe, None, np.arange(count + 1), generator(seed, 10**7))[0]


def _chain(start, rules, earlier):
    sampler = {"method": "recom", "start": "plan"}
    return setup_of({"Start": start}, earlier, rules, sampler=sampler)


def walked_under(rules, count, seed, start, earlier=None):
    """Blind to party: by a long ReCom chain under hard rules, with no cooling."""
    setup = _chain(start, rules, earlier)
    recipe, rng = setup.recipe({}), generator(seed)
    stops = 500 * np.arange(count + 1)
    return setup.sampler.advance(recipe, setup.sampler.start(recipe, rng), stops, rng)[0]


def nudged(earlier, units, count, seed):
    """Blind to party: the earlier plan with so many border units moved at random."""
    problem, rng = _chain(earlier, {}, None).unweighted.problem, np.random.default_rng(seed)
    return [_nudged(problem, earlier, units, rng) for _ in range(count)]


def _nudged(problem, earlier, units, rng):
    plan = earlier
    while (plan != earlier).sum() != units:
        cut = GRAPH.edges[np.not_equal(*plan[GRAPH.edges.T])]
        unit, across = rng.permutation(rng.choice(cut))
        trial = plan.copy()
        trial[unit] = plan[across]
        if not fault_of(problem, trial):
            plan = trial
    return plan


def pushed(merit, start, seed, rules=(), earlier=None, bursts=500):
    """Short bursts of ReCom towards the greatest merit, under hard rules."""
    setup = _chain(start, rules, earlier)
    recipe, rng = setup.recipe({}), generator(seed)
    best = setup.sampler.start(recipe, rng)
    for _ in range(bursts):
        plans = np.vstack([best, setup.sampler.advance(recipe, best, np.arange(9), rng)[0]])
        best = plans[merit(plans).argmax()]
    return best


def seats_for(sign):
    return lambda plans: (1 / (1 + np.exp(-sign * (shares(plans, VOTE) - 0.5) / 0.02))).sum(axis=1)


def cracking(plans):
    """Blind to party: the group's highest share in any district, as low as it can be."""
    return -shares(plans, GROUP).max(axis=1)
