"""Plans that come as district shapes."""

from typing import Any

import numpy as np
import pandas as pd

from districtlens.arrays import Floats, Ints
from districtlens.data.columns import SLIVER
from districtlens.data.elsewhere import refuse_other_ground
from districtlens.data.geography.geography import Geography, Note, note_on
from districtlens.data.plans import district_column
from districtlens.data.plans.assigning import Claims
from districtlens.data.sheets import Sheet
from districtlens.errors import InputError, counted
from districtlens.study.sources import PlanSource


def pieces(sheet: Sheet) -> tuple[Ints, Ints, Floats]:
    """Each unit, polygon and share of the unit, without overlaps too thin to mean anything."""
    unit, row, share = (sheet.stored.arrays[name] for name in ("unit", "row", "share"))
    of_covered = share / np.bincount(unit, share)[unit]
    # Many small shapes in one unit, such as blocks in a precinct, are not slivers.
    real = of_covered * np.maximum(np.bincount(unit)[unit] / 4, 1) ** 2 > SLIVER
    return unit[real], row[real], share[real]


def polygon_labels(
    source: PlanSource, sheet: Sheet, geography: Geography, people: Floats
) -> tuple[str | None, Any, tuple[Note, ...]]:
    """The column of districts and each polygon's, once they are known to be a plan of the units."""
    assert geography.area is not None
    refuse_other_ground(sheet, geography.area, people)
    unit, row, share = pieces(sheet)
    held = np.bincount(row, people[unit] * share, len(sheet.table)).astype(np.float64)
    column, notes = district_column.of_shapes(source, sheet, held)
    if column is None:
        drawn = sheet.stored.arrays["area"] > 0
        text = (
            f"No column names the districts, so the {drawn.sum():,} shapes are numbered in order."
        )
        label, notes = pd.Series(np.cumsum(drawn)).astype("str"), (*notes, Note("labels", text))
    else:
        label = sheet.text(column)
    by_district = pd.Series(share).groupby([unit, label.iloc[row].to_numpy()]).sum().clip(upper=1)
    covered = by_district.groupby(level=0).sum()
    doubled = np.isin(np.arange(len(geography.ids)), covered.index[covered > 1.5])
    if doubled.sum() > 0.1 * len(covered):
        raise InputError(
            f'The districts in "{sheet.file}" overlap each other across '
            f"{counted(doubled.sum(), 'unit')}, as when a file holds several plans or only rough "
            "outlines. Export one plan on its own, at full detail."
        )
    if doubled.any():
        text = "Where districts overlap each other, a unit is shared between them"
        notes += (note_on("overlap", text, doubled, geography.ids),)
    return column, label, notes


def claims_by_area(
    sheet: Sheet, label: Any, geography: Geography, people: Floats, partial: bool
) -> Claims:
    """Ground that no polygon covers is taken for water, except at the edge of a partial plan."""
    unit, row, share = pieces(sheet)
    covered = np.bincount(unit, share, len(people))
    beyond = (covered < SLIVER) & (people > 0) & partial
    edge = beyond | (geography.graph.matrix() @ beyond > 0)
    rest = np.flatnonzero(edge & (covered < 1 - SLIVER))
    label = pd.concat([label.iloc[row], pd.Series([""] * len(rest), dtype="str")])
    return Claims(np.append(unit, rest), label, np.append(share, 1 - covered[rest]), "area")
