"""The units' columns, from their own file and from tables joined to it or spread over it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from districtlens.arrays import Array, Floats, Ints, Mask
from districtlens.data import namings, repeats
from districtlens.data.elsewhere import refuse_other_ground
from districtlens.data.geography.geography import Note
from districtlens.data.readings import Reading
from districtlens.data.sheets import Sheet, find_name
from districtlens.errors import InputError, counted, listing, suggestion

SLIVER = 0.01  # an overlap below this share is taken for two drawings of one border


@dataclass(frozen=True, eq=False)
class ColumnSource:
    sheet: Sheet
    row: Ints  # each unit's row of the sheet, or -1
    weights: Any = None  # units × rows, when counts are spread and not copied


class Columns:
    def __init__(self, ids: Array, own: Sheet, population: str | None = None):
        self.ids = ids
        self.own = own
        self.population = population
        self.notes: list[Note] = []
        self.readings: dict[str, Reading] = {}  # of the tables, by path
        self.copies: Mask = np.zeros(len(ids), bool)  # units that repeat another, and count nobody
        whole = ColumnSource(own, np.arange(len(ids)))
        self._sources = {name: (whole, name) for name in own.names}

    def people(self) -> Floats | None:
        """By the chosen column, or the likeliest until one is chosen. NaN where it is blank."""
        name = self.population or next(iter(namings.populations(self.names)), None)
        return self.numbers(name) if name and all(map(self.has, self.terms(name))) else None

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    def add(self, source: ColumnSource, prefix: str, skip: Collection[str] = ()) -> None:
        """Add a sheet's columns. A name that is taken gains the prefix before it."""
        taken = {name.casefold() for name in self._sources}
        renamed = []
        for column in (name for name in source.sheet.names if name not in skip):
            name = f"{prefix}:{column}" if column.casefold() in taken else column
            self._sources[name] = (source, column)
            renamed += [f'"{name}"'] if name != column else []
        if renamed:
            text = f"Columns whose names were taken are called {listing(renamed)}."
            self.notes.append(Note("renamed", text))

    def by_file(self) -> list[dict[str, str]]:
        """For each file: its own names for its columns, and their names here."""
        files: dict[ColumnSource, dict[str, str]] = {}
        for name, (source, column) in self._sources.items():
            files.setdefault(source, {})[column] = name
        return list(files.values())

    def has(self, name: str) -> bool:
        return find_name(name, self.names) is not None

    def _find(self, wanted: str) -> tuple[ColumnSource, str]:
        if (name := find_name(wanted, self.names)) is None:
            raise InputError(
                f'The units have no column "{wanted}". {suggestion(wanted, self.names)}'
            )
        return self._sources[name]

    def cells(self, name: str) -> Any:
        source, column = self._find(name)
        return source.sheet.table[column].reindex(source.row).reset_index(drop=True)

    def text(self, name: str) -> Any:
        source, column = self._find(name)
        source.sheet.require_values(column)
        return source.sheet.text(column).reindex(source.row).fillna("").reset_index(drop=True)

    def terms(self, name: str) -> list[str]:
        """The columns that a name stands for: itself, or those of a sum such as "A + B"."""
        return [name] if self.has(name) else [term.strip() for term in name.split(" + ")]

    def numbers(self, name: str, otherwise: float = np.nan) -> Floats:
        """A column's counts, with `otherwise` for those that are missing or negative."""
        total = np.zeros(len(self.ids))
        for term in self.terms(name):
            source, column = self._find(term)
            total += self._counts(source, column, otherwise)
        return total

    def _counts(self, source: ColumnSource, column: str, otherwise: float) -> Floats:
        if source.weights is None:
            joined = replace(source.sheet, table=source.sheet.table[[column]].reindex(source.row))
            values = joined.numbers(column, self.ids)
            return np.where(self.copies, 0, np.where(values >= 0, values, otherwise))
        rows = np.char.add("row ", np.arange(1, len(source.sheet.table) + 1).astype(str))
        values = source.sheet.numbers(column, rows)
        spread = source.weights @ np.where(values >= 0, values, otherwise)
        return np.where(source.row == -1, otherwise, spread)


def spread_over(
    sheet: Sheet, area: Floats | None, people: Floats | None
) -> tuple[ColumnSource, Note]:
    """Share each polygon's counts among the units under it, by their people, keeping its total."""
    if "unit" not in sheet.stored.arrays or area is None:
        raise InputError(
            f'"{sheet.file}" can be spread only if both it and the units have outlines. Join it '
            "on an id column instead."
        )
    unit, row, share, size = (sheet.stored.arrays[k] for k in ("unit", "row", "share", "area"))
    refuse_other_ground(sheet, area, people)
    first = repeats.originals(sheet)
    repeats.refuse_rival_rows(sheet, first)
    ground = share * np.maximum(area[unit], 1e-9)
    of_polygon = ground / size[row]
    # A polygon that only grazes the units belongs to the next county.
    inside = np.bincount(row, of_polygon, len(size)) > 5 * SLIVER
    real = inside[row] & ((share > SLIVER) | (of_polygon > 10 * SLIVER))
    real |= inside[row] & (np.bincount(row, real, len(size)) == 0)[row]
    unit, row, share, ground = unit[real], row[real], share[real], ground[real]
    # A precinct's parts share its counts, and a copy of a part adds nothing.
    once = ~pd.DataFrame({"of": first, "shape": sheet.stored.arrays["outline"]}).duplicated()
    unit, row, share, ground = (part[np.array(once)[row]] for part in (unit, row, share, ground))
    row, repeated = first[row], inside & (first != np.arange(len(first)))
    outside, inside = ~inside, np.isin(np.arange(len(size)), row)
    weight = ground if people is None else people[unit] * share
    nobody = np.bincount(row, weight, len(size)) == 0
    weight = np.where(nobody[row], ground, weight)
    weight = weight / np.bincount(row, weight)[row]
    # Off the end of the table, where a unit with no people and no polygon has nothing missing.
    main = np.full(len(area), -1) if people is None else np.where(people > 0, -1, len(size))
    order = np.argsort(share, kind="stable")
    main[unit[order]] = row[order]
    text = (
        f'The counts of {counted(inside.sum(), "shape")} in "{sheet.file}" were spread over the '
        f"units by {'area' if people is None else 'population'}, keeping their totals."
    )
    if empty := (nobody & inside).sum():
        text += f" Those of {counted(empty, 'shape')} where nobody lives were spread by area."
    if repeated.any():
        text += (
            " Counted once, as they repeat an earlier row's precinct and its counts: "
            f"{counted(repeated.sum(), 'row')} ({listing(np.flatnonzero(repeated) + 1)})."
        )
    if outside.any():
        text += f" Left out, as outside the units: {counted(outside.sum(), 'shape')}."
    if people is not None and (bare := people[main == -1].sum()):
        text += f" {bare:,.0f} people live under none of the shapes, so their counts are missing."
    weights = csr_array((weight, (unit, row)), shape=(len(area), len(size)))
    return ColumnSource(sheet, main, weights), Note("spread", text)
