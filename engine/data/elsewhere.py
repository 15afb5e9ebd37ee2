"""Telling that a file is of another place than the units."""

from typing import Any

import numpy as np

from districtlens.arrays import Floats
from districtlens.data.geography.geography import Geography
from districtlens.data.id_matching import bare
from districtlens.data.sheets import Sheet
from districtlens.data.sources.states import BY_FIPS, State
from districtlens.errors import InputError


class Elsewhere(InputError):
    def __init__(self, file: str, evidence: str, advice: str = ""):
        super().__init__(
            f'"{file}" is for another place: {evidence}. Check that it is the right file{advice}.'
        )


def state_of(ids: Any, shortest: int = 7) -> State | None:
    """The state that the ids name, if they are Census ids."""
    ids = bare(ids)
    census = ids.str.fullmatch(f"[0-9]{{5}}.{{{shortest - 5},}}").all()
    return BY_FIPS.get(ids.iloc[0][:2]) if census and ids.str[:2].nunique() == 1 else None


def refuse_other_state(file: str, ids: Any, ours: State | None, geography: Geography) -> None:
    """`ids` are a file's, and none of the units'. `ours` is the state that the units name."""
    ids = bare(ids[ids != ""])
    lost_zero = ids.str.fullmatch("[0-9]{10}|[0-9]{14}")
    theirs = state_of(ids.mask(lost_zero, "0" + ids), 11) if len(ids) else None
    if theirs is None or theirs == ours:
        return
    if ours or not _may_lie_in(geography, theirs):
        where = f"in {ours.name}" if ours else "not"
        raise Elsewhere(file, f"its ids are in {theirs.name}, and the units are {where}")


def _may_lie_in(geography: Geography, state: State) -> bool:
    if geography.centres is None or not geography.located:
        return True
    from pyproj import Transformer

    to_degrees = Transformer.from_crs(geography.shapes.crs, 4326, always_xy=True)
    longitude, latitude = to_degrees.transform(*geography.centres.T)
    west, east, south, north = state.box
    westing = -longitude % 360
    inside = (east <= westing) & (westing <= west) & (south <= latitude) & (latitude <= north)
    return bool(inside.mean() > 0.95)


def refuse_other_ground(sheet: Sheet, area: Floats, people: Floats | None) -> None:
    """Refuse shapes that miss the units, or only graze them as the next state's do."""
    unit, share, size = (sheet.stored.arrays[name] for name in ("unit", "share", "area"))
    weight = area if people is None else people
    covered = weight @ np.bincount(unit, share, len(area)).clip(max=1) / weight.sum()
    if not len(unit) or (covered < 0.5 and share @ area[unit] < 0.05 * size.sum()):
        how = "only graze" if len(unit) else "do not overlap"
        advice = ", and that both files have the right projection"
        raise Elsewhere(sheet.file, f"its shapes {how} the units", advice)
