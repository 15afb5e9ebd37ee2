"""A study's files, each read once and then served from the cache."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from districtlens.arrays import Array, Floats, Mask
from districtlens.data.cache import CacheEntry, entry, load, remember, remember_apart
from districtlens.data.files import cells, national
from districtlens.data.files.archives import Member, companions
from districtlens.data.files.limits import MEGABYTE
from districtlens.data.files.reading import TEXT, candidates, national_list, read_layer
from districtlens.data.files.spreadsheets import read_text
from districtlens.data.readings import Reading
from districtlens.data.sources.states import State
from districtlens.errors import InputError, suggestion
from districtlens.storage import file_hash
from districtlens.study.sources import FileOptions

JOINED = " / "  # between the parts of an id that is spread over several columns


def find_name(wanted: str, names: list[str]) -> str | None:
    """The name itself, or the only one that differs from it in letter case or spaces."""
    if wanted in names:
        return wanted
    alike = [name for name in names if name.casefold().split() == wanted.casefold().split()]
    return alike[0] if len(alike) == 1 else None


@dataclass(frozen=True, eq=False)
class Sheet:
    """One file's table, with whatever was worked out from its shapes."""

    file: str
    table: Any
    stored: CacheEntry
    entry: Path
    decimal: str | None

    @property
    def names(self) -> list[str]:
        return list(self.table.columns)

    def column(self, wanted: str) -> str:
        """The column's own spelling. "county + precinct" stands for two that make one id."""
        found = [find_name(part, self.names) for part in self.parts(wanted)]
        if None in found:
            raise InputError(
                f'"{self.file}" has no column "{wanted}". {suggestion(wanted, self.names)}'
            )
        return " + ".join(filter(None, found))

    def parts(self, column: str) -> list[str]:
        return [column] if find_name(column, self.names) else column.split(" + ")

    def text(self, column: str) -> Any:
        first, *rest = (cells.text(self.table[part]) for part in self.parts(column))
        return reduce(lambda whole, part: whole + JOINED + part, rest, first)

    def uncalculated(self, column: str) -> bool:
        return bool((self.table[self.parts(column)] == cells.UNCALCULATED).any(axis=None))

    def require_values(self, *columns: str) -> None:
        for column in filter(self.uncalculated, columns):
            raise InputError(
                f'The column "{column}" of "{self.file}" holds formulas that were saved without '
                "their values. Open the workbook in Excel or LibreOffice, recalculate it and save "
                "it again."
            )

    def reading(self, what: str, **columns: str | None) -> Reading:
        """The account of this sheet, read as `what` from those columns."""
        facts = self.stored.facts
        layer = facts["layer"] if facts["layer"] != self.file else None
        return Reading(self.file, what, layer, tuple(facts["beside"]), columns, tuple(self.names))

    def numbers(self, column: str, rows: Array) -> Floats:
        self.require_values(column)
        what = f'The column "{column}" of "{self.file}"'
        try:
            return cells.numbers(self.table[column], what, rows, self.decimal)
        except cells.UnclearDecimal as error:
            error.file = self.file
            raise

    def only(self, rows: Mask) -> Self:
        return replace(self, table=self.table[rows].reset_index(drop=True))

    def headerless(self) -> Self:
        """The sheet with what was taken for its header as its first row."""
        table = pd.concat([pd.DataFrame([self.names], columns=self.names), self.table])
        names = [f"Column {number + 1}" for number in range(len(self.names))]
        return replace(self, table=table.set_axis(names, axis=1).reset_index(drop=True))


@dataclass(frozen=True)
class Files:
    folder: Path
    cache: Path
    state: Callable[[], State | None] = lambda: None  # the units', asked only at need

    def read(
        self, path: str, options: FileOptions, job: str = "units", base: Sheet | None = None
    ) -> Sheet:
        """Read a file by one of `jobs`, all but the first of which lay it over `base`."""
        file = (self.folder / path).absolute()
        try:
            content = [(part.name, file_hash(part)) for part in companions(file)]
        except OSError as error:
            raise InputError(f'Cannot open "{path}": {error.strerror}. Check the file.') from None
        settings = {"layer": options.layer, "crs": options.crs and options.crs.upper()}
        kept = entry(self.cache.absolute(), job, content, settings, base and base.entry.name)
        stored = load(kept)
        if stored is None and base and (long := national_list(file, options.layer)):
            stored = remember(kept, lambda: _one_state(long, self.state()))
        elif stored is None and job in ("units", "over") and _is_small_text(file, options.layer):
            stored = remember(kept, lambda: _text_table(file, options.layer))
        elif stored is None:
            stored = remember_apart(kept, job, file, base=base and str(base.entry), **settings)
        table = stored.table.reindex(np.arange(stored.facts["rows"]))
        decimal = options.decimal or ("?" if stored.facts["semicolons"] else None)
        return Sheet(file.name, table, stored, kept, decimal)


def _is_small_text(file: Path, layer: str | None) -> bool:
    """Whether reading it here, without the delay of a child process, can do no harm."""
    found = candidates(file, layer)[0]
    return all(member.ending in TEXT and member.size < 32 * MEGABYTE for member in found)


def _one_state(member: Member, state: State | None) -> CacheEntry:
    rows = national.state_rows(member, state.fips) if state else b""
    if state and rows is None:
        raise InputError(
            f'"{member.name}" lists no blocks in {state.name}. Check that it is the right file, '
            "and that the state has this chamber."
        )
    read = read_text(replace(member, read=lambda: rows) if rows else member)
    return CacheEntry({}, read.facts, read.table)


def _text_table(file: Path, layer: str | None) -> CacheEntry:
    read = read_layer(file, layer)
    return CacheEntry({}, read.facts, read.table)
