"""How often the verdict is wrong: on neutral plans, and on gerrymanders planted by optimisation."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from districtlens.analysis.entries import plan_entry
from districtlens.analysis.verdict import calibrate, judge
from districtlens.sampling.kernels.bounds import DISTRICTS
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.methods.tree_split import RulesNotMetError
from districtlens.sampling.rules import Rule


def independent_plans(results, count, seed):
    """From chains that share nothing with the ensemble's, far enough apart to be unrelated."""
    setup, plans = results.setup, []
    recipe, gap = setup.recipe(results.matched), 10 * setup.study.sampler.thin
    if setup.sampler.independent:
        return setup.sampler.advance(recipe, None, np.arange(count + 1), generator(seed, 10**7))[0]
    for chain in range(count // 20):
        rng, stops = generator(seed, chain), np.append(0, gap * np.arange(10, 30))
        plans.extend(setup.sampler.advance(recipe, setup.sampler.start(recipe, rng), stops, rng)[0])
    return np.array(plans)


def planted(results, family, for_first, seed, bursts=400):
    """A valid plan pushed by short bursts towards seats for one side of an election."""
    setup, scorer, rng = results.setup, results.ensemble.scorer, generator(seed)
    recipe, election = setup.recipe(results.matched), results.families[family]

    def expected_seats(plans):
        lead = (election.shares(scorer.tallier.tally(plans).totals) - 0.5) * (
            1 if for_first else -1
        )
        return (1 / (1 + np.exp(-lead / 0.02))).sum(axis=1)

    best = setup.sampler.start(recipe, rng)
    for _ in range(bursts):
        plans = np.vstack([best, setup.sampler.advance(recipe, best, np.arange(9), rng)[0]])
        best = plans[expected_seats(plans).argmax()]
    return best


def with_more_seats(results, family, more, winning, count, seed):
    """Plans under the ensemble's own rules, with so many seats more than is usual for one side.

    That side holds its seats with at least the `winning` share, and nothing else is steered.
    """
    setup, source = results.setup, results.setup.inputs.elections
    election = next(each for each in source if each.source.name == family)
    usual, plans = results.standing(results.under_review, f"{family}.seats").median, []
    votes = election.first + election.second
    for own, seats in (
        (election.first, usual + more),
        (election.second, len(setup.scope.districts) - usual + more),
    ):
        rules = (
            Rule(DISTRICTS, own - share * votes, seats, seats, setting="", noun="seats")
            for share in {0.5, winning}
        )
        recipe = setup.recipe(results.matched)
        problem = setup.problem_on(setup.scope, setup.tolerance, (*setup.rules, *rules))
        recipe = replace(recipe, problem=problem._replace(surcharge=recipe.problem.surcharge))
        recipe = replace(recipe, tuning={**recipe.tuning, "flips": 1.0, "sweeps": 60.0})
        stops, rng = np.arange(count // 2 + 1), generator(seed, len(plans))
        with suppress(RulesNotMetError):  # that side has too few votes for it
            plans.extend(setup.sampler.advance(recipe, None, stops, rng)[0])
    return np.array(plans)


def calls_on(results, plans):
    """Whether each is called an outlier, by all that a user's plan goes through."""
    scope, calls = results.setup.scope, []
    for plan in plans:
        whole = replace(scope.plan, assignment=scope.widen(scope.districts[plan]), portions=None)
        entry = plan_entry(results.ensemble.scorer, replace(scope, plan=whole))
        calls.append(judge(results.ensemble, entry).overall.outlier)
    return np.array(calls)


def p_values_of(results, plans):
    scorer = results.ensemble.scorer
    scores = scorer.score(scorer.tallier.tally(plans))
    each = ({key: values[[row]] for key, values in scores.items()} for row in range(len(plans)))
    return np.array(
        [calibrate(results.ensemble, one, tuple(results.families), 0)[0].p for one in each]
    )


def across_runs(ensemble, runs, size):
    """The long-run p of each spare plan that is near the line, with its p in each short run."""
    order, families = (
        np.random.default_rng(0).permutation(ensemble.size),
        tuple(ensemble.scorer.families),
    )
    whole = ensemble.take(np.sort(order[: runs * size]))
    short = [ensemble.take(np.sort(rows)) for rows in np.split(order[: runs * size], runs)]
    for row in order[runs * size :]:
        plan = {key: values[[row]] for key, values in ensemble.plain_scores.items()}
        if (long_run := calibrate(whole, plan, families, 0)[0].p) < 0.4:
            yield from ((long_run, calibrate(each, plan, families)[0]) for each in short)
