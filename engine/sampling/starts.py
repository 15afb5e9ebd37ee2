"""The first plan of a chain."""

from engine.arrays import Array
from engine.sampling import flood_fill, tree_split
from engine.sampling.assembly import assemble
from engine.sampling.parts import separate_parts
from engine.sampling.shape import Recipe
from engine.sampling.trees import new_forester


def start(recipe: Recipe, rng: Array) -> Array:
    if recipe.settings.start == "tree-split":
        return tree_split.start(recipe, rng)
    problem, parts = recipe.problem, separate_parts(recipe.problem)
    return tree_split.mended(
        problem,
        lambda: assemble(flood_fill.attempt, recipe, parts, rng, balanced_only=True),
        new_forester(problem, recipe.minimum_trees),
        rng,
    )
