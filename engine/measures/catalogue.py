"""What each measure is called, and how to read it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Form = Literal["count", "share", "points", "number"]
NO_VOTES = "a district has no votes"
SWEEP = "one party wins every seat, or a district has no votes"


@dataclass(frozen=True)
class Measure:
    key: str  # its name in exports, summaries and filters
    title: str
    form: Form
    family: str = ""  # the election or group; blank for a measure of the map alone
    rank: int | None = None  # 1 is the highest share
    directional: bool = False  # more is better for the first party
    upper_only: bool = False  # a small value is unremarkable
    undefined_when: str = "the inputs lack what it needs"

    def of(self, family: str) -> "Measure":
        return replace(self, key=f"{family}.{self.key}", family=family)

    @property
    def full_title(self) -> str:
        return f"{self.family}: {self.title}" if self.family else self.title

    def number(self, value: float) -> str:
        if np.isnan(value):
            return "undefined"
        text = {
            "count": f"{round(value, 1):,.10g}",
            "share": f"{value:.1%}",
            "points": f"{100 * value:.1f} points",
            "number": f"{value:,.3f}" if abs(value) < 100 else f"{value:,.1f}",
        }[self.form]
        return text.replace("-", "−")


def _partisan(key: str, title: str, form: Form, undefined: str = NO_VOTES) -> Measure:
    return Measure(key, title, form, directional=True, undefined_when=undefined)


def _distance(key: str, title: str, undefined: str = NO_VOTES) -> Measure:
    return Measure(key, title, "number", upper_only=True, undefined_when=undefined)


PARTISAN = (
    _partisan("seats", "Seats", "count"),
    _partisan("efficiency_gap", "Efficiency gap", "points"),
    _partisan("simple_efficiency_gap", "Efficiency gap, simple form", "points"),
    _partisan("mean_median", "Mean–median difference", "points"),
    _partisan("partisan_bias", "Partisan bias", "points"),
    _partisan("approximate_bias", "Partisan bias, approximate swing", "points"),
    _partisan("declination", "Declination", "number", SWEEP),
    _partisan("disproportionality", "Seat share less vote share", "points"),
    Measure("competitive", "Competitive districts", "count", undefined_when=NO_VOTES),
    Measure(
        "dissimilarity", "Dissimilarity index", "number", undefined_when="a party has no votes"
    ),
    _distance("partisan_gini", "Partisan Gini"),
    _distance("gerrymandering_index", "Gerrymandering index"),
    _distance("representativeness_index", "Representativeness index", SWEEP),
)

NO_AREA = "a district has no area"
OF_THE_MAP = {
    measure.key: measure
    for measure in (
        Measure("max_deviation", "Worst population deviation", "share"),
        Measure("population_range", "Population range, largest to smallest", "share"),
        Measure("cut_edges", "Cut edges", "count"),
        Measure("boundary_units", "Units on a district line", "count"),
        Measure("polsby_popper", "Polsby–Popper, mean", "number", undefined_when=NO_AREA),
        Measure("min_polsby_popper", "Polsby–Popper, lowest", "number", undefined_when=NO_AREA),
        Measure("reock", "Reock, mean", "number", undefined_when=NO_AREA),
        Measure(
            "log_spanning_trees",
            "Spanning trees (log₁₀)",
            "number",
            undefined_when="a district is in pieces",
        ),
        Measure("core_retention", "People kept in their district's core", "share"),
        Measure("incumbents_paired", "Incumbents paired", "count"),
    )
}


def map_measure(key: str) -> Measure:
    if key in OF_THE_MAP:
        return OF_THE_MAP[key]
    region, _, kind = key.rpartition("_")
    region = region[:1].upper() + region[1:]
    if kind == "entropy":
        return Measure(key, f"{region}: splitting entropy (bits)", "number")
    return Measure(key, f"{region} split" if kind == "split" else f"{region}: pieces", "count")


def percent(share: float) -> str:
    """A threshold as its user typed it: 0.375 gives "37.5"."""
    return f"{round(100 * share, 8):g}"


def ordinal(number: int) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 11 <= number % 100 <= 13 else number % 10, "th")
    return f"{number}{ending}"
