"""Chen and Rodden's method: merge neighbours into districts, then even out their populations."""

from typing import Literal

import numpy as np

from districtlens.arrays import Array
from districtlens.data.inputs import Inputs
from districtlens.data.scope import Scope
from districtlens.sampling import needs
from districtlens.sampling.kernels import balancing, clusters
from districtlens.sampling.kernels.ledger import Ledger
from districtlens.sampling.kernels.parts import Parts
from districtlens.sampling.methods.assembly import first_plan, independent
from districtlens.sampling.sampler import UNKNOWN_LAW, Options, Pace, Recipe, Sampler, choice
from districtlens.study.sampler_settings import SamplerSettings

RULES = {
    "nearest": (clusters.NEAREST, balancing.NEAREST),
    "random": (clusters.RANDOM, balancing.RANDOM),
}


class MergeOptions(Options):
    choice: Literal["nearest", "random"] = choice(
        "nearest", "Units to merge and move", {"nearest": "The nearest", "random": "At random"}
    )


def attempt(recipe: Recipe, parts: Parts, rng: Array) -> Ledger | None:
    problem, (merge, balance) = recipe.problem, RULES[MergeOptions.of(recipe.settings).choice]
    apart, centres = np.arange(len(problem.population)), recipe.data.get("centres")
    plan = clusters.merged_plan(problem, parts, apart, centres, merge, rng)
    return None if plan is None else balancing.balanced(problem, plan, centres, balance, rng)


def _pace(recipe: Recipe) -> Pace:
    each = 1e-7 if MergeOptions.of(recipe.settings).choice == "nearest" else 1e-6
    return Pace(1, 0, 3e-4 + each * recipe.size[0] ** 1.5)


def _needs(settings: SamplerSettings, inputs: Inputs, scope: Scope) -> dict[str, Array]:
    if MergeOptions.of(settings).choice == "random":
        return {}
    return {"centres": needs.centres(inputs, scope, "Choosing the nearest", "a random choice")}


SAMPLER = Sampler(
    name="merge-and-balance",
    title="Merge and balance",
    advice="Independent plans merged from neighbouring units. Use it to follow Chen and Rodden.",
    start=first_plan(attempt),
    advance=independent(attempt),
    pace=_pace,
    options=MergeOptions,
    needs=_needs,
    caveat=lambda _: UNKNOWN_LAW,
)
