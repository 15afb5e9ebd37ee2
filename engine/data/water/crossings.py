"""Which units are neighbours when open water parts them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from districtlens.arrays import Array, Floats, Ints, Mask
from districtlens.data.cache import CacheEntry, entry, remember
from districtlens.data.columns import Columns
from districtlens.data.connecting import named_pairs
from districtlens.data.geography.borders import segments
from districtlens.data.geography.geography import Geography
from districtlens.data.geography.graph import Graph
from districtlens.data.geography.links import link_pieces, with_links, without_links
from districtlens.data.inputs import COUNTIES, Inputs, Water
from districtlens.data.water import extent
from districtlens.storage import file_hash

NO_PAIRS = np.empty((0, 2), np.int64)


@dataclass(frozen=True, eq=False)
class Survey:
    """What the shapes say, before the user's edits."""

    afloat: Mask  # the units of open water
    crossings: Ints  # pairs of other units with only open water between them
    rivers: Ints  # pairs that face each other over a narrow arm of a unit of open water


def part_by_water(inputs: Inputs, columns: Columns | None, cache: Path) -> Water:
    geography, people, edits = inputs.geography, inputs.population, inputs.study.links
    counties = inputs.regions.get(COUNTIES)
    county = counties.of_unit if counties else np.full(len(people), -1)
    marked = extent.marked_as_water(geography, columns, people)
    code = [file_hash(Path(path)) for path in (__file__, extent.__file__)]
    stored = remember(
        entry(cache, "water", *code, geography.key, marked, people),
        lambda: CacheEntry(vars(_survey(geography, marked, people))),
    )
    survey = Survey(**stored.arrays)
    added, dropped = named_pairs(edits.add, geography), named_pairs(edits.drop, geography)
    graph = with_links(without_links(geography.graph, survey.crossings), survey.rivers)
    graph = with_links(without_links(graph, dropped), added)
    dry, land = ~survey.afloat, np.flatnonzero(~survey.afloat)
    by_land, ferries = graph.subgraph(dry), NO_PAIRS
    if by_land.components().any():
        barred = (np.cumsum(dry) - 1)[dropped[dry[dropped].all(axis=1)]]
        centres = None if geography.centres is None else geography.centres[dry]
        shapes = None if centres is None else geography.shapes[dry]
        ferries = land[link_pieces(by_land, centres, shapes, county[dry], barred=barred)]
    shore = _shores(geography.graph, survey.afloat, county)
    moorings = np.column_stack([np.arange(len(shore)), shore])
    ashore = without_links(graph, graph.edges[~dry[graph.edges].all(axis=1)].astype(np.int64))
    kept = added[dry[added].all(axis=1)]
    return Water(
        with_links(ashore, np.vstack([ferries, moorings])),
        shore,
        cut=_without(survey.crossings, np.vstack([kept, ferries])),
        kept=kept,
        ferries=ferries,
    )


def _survey(geography: Geography, marked: Mask, people: Floats) -> Survey:
    if geography.centres is None:
        return Survey(marked, NO_PAIRS, NO_PAIRS)
    shapes = geography.shapes.to_numpy()
    sea = extent.sea_around(geography, people) if geography.located else shapely.Polygon()
    empty = np.flatnonzero((people == 0) & shapely.contains_xy(sea, geography.centres))
    offshore = shapely.area(shapely.intersection(shapes[empty], sea)) / shapely.area(shapes[empty])
    wet = marked | np.isin(np.arange(len(shapes)), empty[offshore > 0.9])
    water = shapely.union_all([sea, *shapes[wet]])
    wide = extent.open_part(water) if geography.located else water  # with no scale, all is open
    near = shapely.intersects(wide, shapes)
    afloat = wet & near
    if not near.any():
        return Survey(afloat, NO_PAIRS, NO_PAIRS)
    near[geography.graph.edges[afloat[geography.graph.edges].any(axis=1)]] = True
    pairs, ends = _borders(shapes, np.flatnonzero(near & ~shapely.is_empty(shapes)))
    middles, wet_sides = ends.mean(axis=1), afloat[pairs].sum(axis=1)
    points = (middles, ends[:, 0], ends[:, 1])
    at_sea = np.all([shapely.contains_xy(wide, each) for each in points], axis=0)
    sunk = _without(pairs[at_sea & (wet_sides == 0)], pairs[~at_sea])
    on_shore = wet_sides == 1
    banks = pairs[on_shore][~afloat[pairs[on_shore]]]
    facing, narrow = _facing(banks, middles[on_shore], shapely.union_all(shapes[afloat]), wide)
    rivers = _without(facing[narrow], geography.graph.edges)
    across = _without(facing[~narrow], np.vstack([geography.graph.edges, rivers]))
    return Survey(afloat, _without(np.vstack([sunk, across]), NO_PAIRS), rivers)


def _borders(shapes: Array, units: Ints) -> tuple[Ints, Floats]:
    """Each straight piece of border among those units: the pair that share it, and its ends."""
    found = segments(shapes[units])
    shared = np.flatnonzero(found.same_as_next)
    pairs = units[np.column_stack([found.unit[shared], found.unit[shared + 1]])]
    return np.sort(pairs, axis=1), found.ends[shared]


def _facing(banks: Ints, points: Floats, water: Any, wide: Any) -> tuple[Ints, Mask]:
    """The units of shore points that look at each other over the water, and if it is narrow."""
    from scipy.spatial import Delaunay

    if len(points) < 4:
        return NO_PAIRS, np.empty(0, bool)
    # Joggling lets it take points that lie on one line.
    corners = Delaunay(points, qhull_options="QJ").simplices
    sides = np.stack([corners, np.roll(corners, 1, axis=1)], axis=-1).reshape(-1, 2)
    sides = sides[np.not_equal(*banks[sides].T)]
    sides = sides[shapely.contains_xy(water, points[sides].mean(axis=1))]
    start, end = points[sides.T]
    short = np.hypot(*(end - start).T) <= extent.OPEN_WIDTH
    return np.sort(banks[sides], axis=1), short & ~shapely.contains_xy(wide, (start + end) / 2)


def _shores(graph: Graph, afloat: Mask, county: Ints) -> Ints:
    """The land unit that each unit goes with: by its longest border, in its county if possible."""
    shore = np.where(afloat, -1, np.arange(graph.units))
    ends = graph.edges.astype(np.int64)[np.argsort(-graph.lengths, kind="stable")]
    ends = np.stack([ends, ends[:, ::-1]], axis=1).reshape(-1, 2)
    ends = ends[afloat[ends[:, 0]]]
    for unit, beside in (ends[np.equal(*county[ends].T)].T, ends.T):
        while (reached := (shore[unit] < 0) & (shore[beside] >= 0)).any():
            adrift, first = np.unique(unit[reached], return_index=True)
            shore[adrift] = shore[beside[reached][first]]
    return shore


def _without(pairs: Ints, others: Ints) -> Ints:
    """The distinct pairs that are not among the others. All have the smaller unit first."""
    these, those = (pd.MultiIndex.from_arrays(each.astype(np.int64).T) for each in (pairs, others))
    return np.unique(pairs[~these.isin(those)].astype(np.int64), axis=0)
