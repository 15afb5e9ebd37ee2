"""Every sampler, by the name that study files use."""

from typing import NoReturn

from engine.sampling import flip, recom, tree_split
from engine.sampling.shape import Pace, Recipe, Sampler

UNKNOWN_LAW = (
    "This method has no known distribution, so its plans may lean in ways that nobody has measured."
)
MIXES_BADLY = (
    "Flip moves one unit at a time and mixes badly: its plans stay near their start and grow "
    "tendrils. Prefer ReCom for any finding."
)


def _recom_pace(recipe: Recipe) -> Pace:
    districts = recipe.problem.districts
    thin = max(5, 3 * districts // 2)
    return Pace(thin, 40 * thin, 2e-6 + 3e-7 * len(recipe.problem.population) / districts)


def _flip_pace(recipe: Recipe) -> Pace:
    thin = 2 * len(recipe.problem.population) + 1
    return Pace(thin, 40 * thin, 5e-7)


def _tree_split_pace(recipe: Recipe) -> Pace:
    return Pace(1, 0, 1e-3 + 1e-7 * len(recipe.problem.population) * recipe.problem.districts)


def _never_drawn(*_: object) -> NoReturn:
    raise AssertionError("imported plans are read, not drawn")


SAMPLERS = {
    "recom": Sampler(
        "ReCom",
        "The default. Compact plans and quick mixing, with counties kept as the plan keeps them.",
        tree_split.start,
        recom.advance,
        _recom_pace,
        options=("pairs", "tree"),
        favours_regions=True,
    ),
    "flip": Sampler(
        "Flip",
        "The classic one-unit walk. Use it to see why ReCom replaced it.",
        tree_split.start,
        flip.advance,
        _flip_pace,
        caveat=MIXES_BADLY,
    ),
    "tree-split": Sampler(
        "Tree split",
        "Independent plans cut from spanning trees. It starts every chain.",
        tree_split.start,
        tree_split.advance,
        _tree_split_pace,
        options=("tree",),
        favours_regions=True,
        caveat=UNKNOWN_LAW,
    ),
    "imported": Sampler(
        "Imported ensemble",
        "Plans drawn elsewhere, such as by GerryChain: one JSONL or BEN file for each chain.",
        _never_drawn,
        _never_drawn,
        lambda _: Pace(1, 0, 1e-4),
        options=("files",),
        caveat="These plans were drawn elsewhere, under rules that District Lens cannot see.",
    ),
}
