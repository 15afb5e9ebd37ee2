"""The colours and names that charts and maps give to unusual districts."""

import numpy as np

from districtlens.analysis.results import Results
from districtlens.measures.families import ElectionFamily, Family
from districtlens.reporting import wording
from districtlens.reporting.figures import palette
from districtlens.reporting.figures.ranks import subject

LEVELS = {
    -2: "Lower than 99% of plans",
    -1: "Lower than 95%",
    0: "Typical",
    1: "Higher than 95%",
    2: "Higher than 99%",
}
SHADES = np.array([0, 0.2, 0.36, 0.5, 0.64, 0.8, 1])  # the ends are for packed and cracked


def ends(family: Family) -> tuple[str, str]:
    """The colours for less and for more."""
    if isinstance(family, ElectionFamily):
        first, second = palette.party_colours(*family.parties)
        return second, first
    return palette.PURPLE, palette.ORANGE


def rank_classes(results: Results, plan: str, family: Family) -> palette.Colouring:
    """A colour for each rank of the plan."""
    readings, names, levels = wording.rank_readings(results, plan), dict(LEVELS), []
    for measure in family.ranks:
        standing, reading = results.standing(plan, measure.key), readings.get(measure.key, "")
        side = 1 if standing.is_high else -1
        level = side * (bool(reading) + (standing.tail <= 0.01))
        if reading.endswith(("packed", "cracked")):
            level = 3 * side
            names[level] = wording.capital(reading)
        levels.append(level if standing.defined else None)
    shown, (less, more) = sorted(names), ends(family)
    return palette.categories(
        np.array([-1 if level is None else shown.index(level) for level in levels]),
        [names[level] for level in shown],
        f"{subject(family)}, against districts of the same rank",
        palette.blend((less, palette.TYPICAL, more), SHADES[np.add(shown, 3)]),
    )
