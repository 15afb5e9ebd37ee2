"""Cooled ReCom: each plan is drawn afresh, and cooled until it has the figures that the rules ask.

A long chain that keeps counties whole stays in one way of grouping them. Independent draws cannot.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from districtlens.arrays import Array, Floats, Ints
from districtlens.sampling.annealer import Annealer, earlier_start, hot_sweeps
from districtlens.sampling.kernels.bounds import (
    AIM_LEAST,
    AIM_MOST,
    CORES,
    CUT_EDGES,
    DISTRICTS,
    KIND,
    MOST,
    PAIRED,
    SPLITS,
)
from districtlens.sampling.kernels.ledger import Problem, new_ledger
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.methods.tree_split import RulesNotMetError
from districtlens.sampling.sampler import Map, Options, Pace, Recipe, Sampler, blank_plans, number

SHORTEST, USUAL, LONGEST_FOR_AN_AIM, GROWTH = 12, 40, 135, 1.5  # sweeps
# The nominal seconds that one plan may cost: to come nearer an aim, and to obey a rule at all.
FOR_AN_AIM, FOR_A_RULE = 0.08, 0.4
MOST_ATTEMPTS = 400
TRIAL_PLANS, TRIAL_STREAM = 12, 1_000_001
# Near enough to an aim, by kind: this many, or this share of it.
NEAR = {
    CUT_EDGES: (1, 0.02),
    SPLITS: (1, 0.03),
    DISTRICTS: (0.25, 0),
    CORES: (0.01, 0),
    PAIRED: (1, 0),
}


class CooledOptions(Options):
    sweeps: int | None = number(
        None,
        "Sweeps of cooling for each plan",
        "A sweep is one proposal for each district. Blank lets trial runs choose.",
        (1, 100_000, 10),
    )


def sweeps_of(recipe: Recipe) -> int:
    return CooledOptions.of(recipe.settings).sweeps or int(recipe.tuning.get("sweeps", USUAL))


def _aimed(recipe: Recipe) -> Problem:
    """A plan that is no more compact than the others sets no aim for their cut edges."""
    bounds = recipe.problem.bounds.copy()
    if not recipe.tuning.get("compactness"):
        loose = (bounds[:, KIND] == CUT_EDGES) & np.isinf(bounds[:, AIM_LEAST])
        bounds[loose, AIM_MOST] = bounds[loose, MOST]
    return recipe.problem._replace(bounds=bounds)


def _annealer(recipe: Recipe) -> Annealer:
    return Annealer(_aimed(recipe), bool(recipe.tuning.get("flips", True)))


def advance(recipe: Recipe, state: Array, stops: Ints, rng: Array) -> tuple[Array, Array]:
    plans, annealer = blank_plans(recipe, stops), _annealer(recipe)
    for plan in plans:
        plan[:] = annealer.draw(sweeps_of(recipe), MOST_ATTEMPTS, rng)
    return plans, state


def _cost(recipe: Recipe, sweeps: float) -> float:
    units, districts = recipe.size
    sweep = 2.6e-7 if recipe.tuning.get("flips", True) else 1.9e-7
    return 1e-3 + units * (3e-8 * districts + sweep * sweeps)


def _affordable(recipe: Recipe, seconds: float) -> int:
    sweep = _cost(recipe, 1) - _cost(recipe, 0)
    return min(int((seconds - _cost(recipe, 0)) / sweep), 600)


def _pace(recipe: Recipe) -> Pace:
    cost = _cost(recipe, sweeps_of(recipe)) / recipe.tuning.get("yield", 1)
    return Pace(1, 0, cost, budget=18, least_budget=320, segment_scale=2)


def _unaimed_plans(recipe: Recipe, rng: Array) -> Array:
    """What the regions' strengths do by themselves."""
    annealer, free = Annealer(recipe.problem), np.zeros((6, len(recipe.problem.bounds)))
    return np.array([annealer.cool(annealer.hot(0, rng), free, rng).plan for _ in range(4)])


@dataclass(frozen=True, eq=False)
class _Trial:
    """Some attempts at one length."""

    tuning: dict[str, float]
    usual: Floats  # per rule: the mean figure, of those that obey if any do
    nearest: Array  # the plan nearest to obeying

    @property
    def works(self) -> bool:
        return self.tuning["yield"] >= 0.5


def _attempt(recipe: Recipe, number: int) -> tuple[float, Floats, Array]:
    """Its distance from the rules, its figures and its plan."""
    annealer, sweeps = _annealer(recipe), sweeps_of(recipe)
    ledger = annealer.attempt(sweeps, generator(recipe.settings.seed, TRIAL_STREAM, sweeps, number))
    return annealer.distance(ledger), annealer.figures(ledger), ledger.plan


def _try(recipe: Recipe, tuning: dict[str, float], map_: Map) -> _Trial:
    attempts = list(
        map_(_attempt, [replace(recipe, tuning=tuning)] * TRIAL_PLANS, range(TRIAL_PLANS))
    )
    obeying = [found for distance, found, _ in attempts if distance == 0]
    usual = np.mean(obeying or [found for _, found, _ in attempts], axis=0)
    bounds = recipe.problem.bounds
    more_compact = (bounds[:, KIND] == CUT_EDGES) & (
        bounds[:, AIM_MOST] < np.minimum(usual, bounds[:, MOST])
    )
    if more_compact.any() and not tuning["compactness"]:
        unaimed = {"unaimed_cut_edges": float(usual[more_compact][0])}
        return _try(recipe, tuning | unaimed | {"compactness": 1.0, "flips": 1.0}, map_)
    nearest = min(attempts, key=lambda attempt: attempt[0])[2]
    return _Trial(tuning | {"yield": len(obeying) / TRIAL_PLANS}, usual, nearest)


def _misses(bounds: Floats, usual: Floats) -> Floats:
    """How far each figure is from its aim, where 1 is near enough."""
    count, share = np.array([NEAR[int(kind)] for kind in bounds[:, KIND]]).reshape(-1, 2).T
    beyond = np.maximum(bounds[:, AIM_LEAST] - usual, usual - bounds[:, AIM_MOST]).clip(0)
    misses: Floats = beyond / np.maximum(count, share * usual)
    return misses


def _lengths(recipe: Recipe) -> tuple[list[int], int]:
    """The lengths to try, and the longest that is affordable for the sake of an aim alone."""
    if given := CooledOptions.of(recipe.settings).sweeps:
        return [given], given
    for_aim = min(max(_affordable(recipe, FOR_AN_AIM), USUAL), LONGEST_FOR_AN_AIM)
    for_rule = max(_affordable(recipe, FOR_A_RULE), 3 * USUAL)
    ladder = (round(SHORTEST * GROWTH**rung) for rung in range(11))
    others = [each for each in ladder if each <= for_rule and not 0.8 < each / for_aim < 1.25]
    return sorted([*others, for_aim]), for_aim


def tune(recipe: Recipe, map_: Map) -> dict[str, float]:
    """The shortest cooling that meets the aims, and whether compactness must be one of them."""
    bounds, (lengths, for_aim), trials = recipe.problem.bounds, _lengths(recipe), list[_Trial]()
    # Flips leave their mark on the lines, so they are used only where ReCom alone falls short.
    gentlest = _try(recipe, {"sweeps": float(lengths[0]), "flips": 0.0, "compactness": 0.0}, map_)
    if gentlest.works and (_misses(bounds, gentlest.usual) <= 1).all():
        return gentlest.tuning
    trial = gentlest
    for sweeps in lengths:
        trial = _try(recipe, trial.tuning | {"sweeps": float(sweeps), "flips": 1.0}, map_)
        trials.append(trial)
        if trial.works and ((misses := _misses(bounds, trial.usual)) <= 1).all():
            return trial.tuning
        if trial.works and sweeps >= for_aim:  # out of reach: length must at least buy something
            as_good = (
                each
                for each in trials
                if each.works and (_misses(bounds, each.usual) <= misses + 0.5).all()
            )
            return (
                trial.tuning | next(as_good).tuning | {"compactness": trial.tuning["compactness"]}
            )
    if not any(trial.tuning["yield"] for trial in trials):
        raise RulesNotMetError.near(recipe.problem, new_ledger(recipe.problem, trials[-1].nearest))
    # One success in a trial may be luck, so it counts for less.
    tunings = [trial.tuning for trial in trials if trial.tuning["yield"]]
    return max(
        tunings,
        key=lambda each: (each["yield"] - 0.8 / TRIAL_PLANS) / _cost(recipe, each["sweeps"]),
    )


def _describe(recipe: Recipe) -> list[str]:
    bounds, said = _aimed(recipe).bounds, []
    for kind, least, most, cap in bounds[:, [KIND, AIM_LEAST, AIM_MOST, MOST]]:
        if kind == CUT_EDGES and least > -math.inf:
            said.append(
                f"Plans are made as irregular as the plan, with about {most:,.0f} cut edges."
            )
        elif kind == CUT_EDGES and most < cap:
            said.append(
                "The plan is more compact than these would be, so they aim for its "
                f"{most:,.0f} cut edges."
            )
    if not recipe.tuning:
        return said
    sweeps = sweeps_of(recipe)
    flips = ", with flips while it misses one" if recipe.tuning["flips"] else ""
    start = f"a random start, {hot_sweeps(sweeps)} sweeps of plain ReCom"
    if earlier_start(recipe.problem) is not None:
        start = f"the earlier plan, balanced by random moves (or failing that, {start})"
    return [
        *said,
        f"Each plan is drawn afresh: {start}, "
        f"and then {sweeps} sweeps that hold it ever more firmly to these rules{flips}. A sweep is "
        "one proposal for each district. A plan that ends in breach of a rule is drawn again.",
    ]


SAMPLER = Sampler(
    name="cooled-recom",
    title="Cooled ReCom",
    advice="Draws each plan afresh, to match the plan's splits and any rule, in any chamber.",
    purpose="For findings",
    start=lambda *_: np.empty(0),
    advance=advance,
    pace=_pace,
    options=CooledOptions,
    favours_regions=True,
    matches_counties=True,
    unlike_districts=True,
    independent=True,
    aims=True,
    pilot=_unaimed_plans,
    tune=tune,
    describe=_describe,
)
