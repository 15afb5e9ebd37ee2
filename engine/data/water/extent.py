"""Where the water is: in units of its own, and in the parts of others that lie off the coast."""

import re
from typing import Any

import numpy as np
import pandas as pd
import shapely

from districtlens.arrays import Floats, Mask
from districtlens.data import elsewhere, id_matching
from districtlens.data.census_outlines import read_outlines
from districtlens.data.columns import Columns
from districtlens.data.geography.geography import Geography

OPEN_WIDTH = 1609.0  # metres; narrower water is a river, which bridges cross
SHORE_ERROR = 200.0  # metres; so near a drawn shore, a point may be on land
FEW_PEOPLE = 10  # the Census places a handful of people on water
# Ground in no voting district, and the blocks of group 0, which the Census keeps for water.
_CENSUS_WATER = r"\d{5}Z{6}|\d{11}0\d{3}"


def marked_as_water(geography: Geography, columns: Columns | None, people: Floats) -> Mask:
    """By their land area or their Census ids. Where the file has neither, the empty units."""
    ids = id_matching.bare(pd.Series(geography.ids, dtype="str"))
    names = columns.names if columns else []
    land, water = (
        next((name for name in names if re.fullmatch(rf"(?i)a(rea)?_?{kind}\d*", name)), None)
        for kind in ("land", "water")
    )
    if columns and land and water:
        wet = columns.numbers(water) > 9 * columns.numbers(land)
    elif elsewhere.state_of(ids):
        wet = np.array(ids.str.fullmatch(_CENSUS_WATER), bool)
    else:
        wet = people == 0
    return np.asarray(wet & (people < FEW_PEOPLE))


def sea_around(geography: Geography, people: Floats) -> Any:
    """The sea, its bays and the Great Lakes. Empty for units outside the United States."""
    from geopandas import GeoSeries

    crs, (west, south, east, north) = geography.shapes.crs, geography.shapes.total_bounds
    margin = 2 * OPEN_WIDTH
    frame = shapely.box(west - margin, south - margin, east + margin, north + margin)
    around = GeoSeries([frame.buffer(margin).segmentize(1e4)], crs=crs).to_crs(4326).total_bounds
    states = read_outlines("state", bbox=tuple(around)).geometry.set_crs(4326)
    coast = GeoSeries([states.clip(tuple(around)).union_all()], crs=4326)
    near = coast.simplify(0.001).segmentize(0.05).to_crs(crs)
    land = shapely.union_all(near.make_valid().to_numpy())
    ashore = shapely.contains_xy(land, np.asarray(geography.centres))
    return frame.difference(land) if people[ashore].sum() > people.sum() / 2 else shapely.Polygon()


def open_part(water: Any) -> Any:
    """The water that is wider than a river, stopping just short of its shores."""
    deep = water.simplify(SHORE_ERROR / 4).buffer(-OPEN_WIDTH / 2, quad_segs=4)
    wide = deep.buffer(OPEN_WIDTH / 2 - SHORE_ERROR, quad_segs=4)
    shapely.prepare(wide)
    return wide
