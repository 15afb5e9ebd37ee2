"""Laying other polygons or points over the units."""

import numpy as np
import shapely

from districtlens.arrays import Array, Floats, Ints


def overlaps(units: Array, centres: Floats, polygons: Array) -> tuple[Ints, Ints, Floats]:
    """Each unit and polygon that overlap, with the share of the unit that the polygon covers.

    A unit with no area stands at its centre.
    """
    area = shapely.area(units)
    places = units.copy()
    places[area == 0] = shapely.points(centres[area == 0])
    shapely.prepare(polygons)
    polygon, unit = shapely.STRtree(places).query(polygons, predicate="intersects")
    share = np.ones(len(unit))
    # Most pairs only touch, which a unit's centre shows far sooner than its outline.
    covered = shapely.intersects_xy(polygons[polygon], *centres[unit].T)
    covered[covered] = shapely.covers(polygons[polygon[covered]], places[unit[covered]])
    cut = (area[unit] > 0) & ~covered
    share[cut] = 0
    cut[cut] = ~shapely.touches(polygons[polygon[cut]], places[unit[cut]])
    share[cut] = _common_area(places[unit[cut]], polygons[polygon[cut]]) / area[unit[cut]]
    real = share > 1e-9
    return unit[real], polygon[real], np.minimum(share[real], 1)


def _common_area(these: Array, those: Array) -> Floats:
    # Cropping each polygon to its unit's box first makes the intersection faster.
    boxes = shapely.bounds(these) + np.array([-1, -1, 1, 1])
    cropped = those.copy()
    for row in np.flatnonzero(shapely.get_num_coordinates(those) > 100):
        cropped[row] = shapely.clip_by_rect(those[row], *boxes[row])
    cropped = np.where(shapely.is_valid(cropped), cropped, those)
    area: Floats = shapely.area(shapely.intersection(these, cropped))
    return area


def locate(units: Array, points: Array, within: float = 500) -> Ints:
    """The unit at each point, or the nearest within so many metres; otherwise -1."""
    point, unit = shapely.STRtree(units).query_nearest(points, within, all_matches=False)
    found = np.full(len(points), -1)
    found[point] = unit
    return found
