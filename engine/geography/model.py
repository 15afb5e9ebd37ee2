"""The units of a jurisdiction, cleaned and connected."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.geography.graph import Graph


@dataclass(frozen=True, eq=False)
class Note:
    """Something that was repaired or that a reader should know, in a plain sentence."""

    kind: str
    text: str
    units: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class Geography:
    ids: Array  # text, in the input's order
    graph: Graph  # with islands linked and the user's edits made
    shapes: Any = None  # a GeoSeries forming a clean coverage, in metres; None for a bare graph
    area: Floats | None = None
    perimeter: Floats | None = None
    centres: Floats | None = None  # (units, 2)
    components: int = 1  # before any linking
    links: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))
    notes: tuple[Note, ...] = ()
