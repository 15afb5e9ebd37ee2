"""Chen and Rodden's method: merge neighbours into districts, then even out their populations."""

import numpy as np

from engine.arrays import Array
from engine.sampling import balancing, merging
from engine.sampling.ledger import Ledger
from engine.sampling.parts import Parts
from engine.sampling.shape import Recipe

RULES = {
    "nearest": (merging.NEAREST, balancing.NEAREST),
    "random": (merging.RANDOM, balancing.RANDOM),
}


def attempt(recipe: Recipe, parts: Parts, rng: Array) -> Ledger | None:
    problem, (merge, balance) = recipe.problem, RULES[recipe.settings.choice]
    apart = np.arange(len(problem.population))
    plan = merging.merged_plan(problem, parts, apart, recipe.centres, merge, rng)
    return None if plan is None else balancing.balanced(problem, plan, recipe.centres, balance, rng)
