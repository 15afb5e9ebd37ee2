"""Finding which column of a file holds unit ids, and which unit each row is."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from districtlens.arrays import Ints
from districtlens.data import namings
from districtlens.data.files import cells
from districtlens.data.sheets import JOINED, Sheet
from districtlens.errors import InputError, counted, listing

_ID_NAME = re.compile(r"(?i)id|code|fips|vtd|block|prec|pct|unit|name|key|join|county|node")
# GIS programs number each file's rows afresh, so two files' counters always seem to match.
_COUNTER = re.compile(r"(?i)(ogc_)?fid|object_?id(_[0-9]+)?|oid_?|index")
_ROUNDED = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+"
# The Census Bureau writes "1500000US" before an id, and Districtr "vtd:".
_PREFIX = r"(?i)^('|[0-9]{3}[0-9a-z]{2,4}us|(vtd|block|bg|blockgroup|tract|county|precinct):)"
_OF_ROWS = re.compile(r"(?i)(home[ _]?)?(unit|node|row)?[ _]?(id|number)?")
ROW_NUMBER = "row number"


class Unmatched(InputError):
    """A file's ids are not those of the units."""


@dataclass(frozen=True, eq=False)
class Match:
    sheet: Sheet
    column: str
    key: str  # the column of the units that it matches
    unit: Ints  # for each row, or -1

    @property
    def found(self) -> int:
        return int(np.count_nonzero(np.bincount(self.unit[self.unit >= 0])))

    def strangers(self) -> list[str]:
        """The ids in the file that are no unit's."""
        if (self.unit >= 0).all():
            return []
        ids = self.sheet.text(self.column)[self.unit < 0]
        return list(ids[ids != ""].unique())


def positions(wanted: Any, known: Any) -> Ints:
    """Where each id stands among the known ones, or -1. Both are Series of text.

    Letter case and leading zeros are overlooked wherever that leaves no doubt.
    """
    found = np.full(len(wanted), -1)
    for spelling in (_exactly, _loosely):
        open_rows = np.flatnonzero(found < 0)
        if len(open_rows):
            names = spelling(known)
            single = np.flatnonzero(~names.duplicated(keep=False) & (names != ""))
            at = pd.Index(names.iloc[single]).get_indexer(spelling(wanted.iloc[open_rows]))
            found[open_rows[at >= 0]] = single[at[at >= 0]]
    return found


def bare(ids: Any) -> Any:
    """Ids without the prefix that says what kind they are."""
    prefixed = ids.str.contains("[':]|[uU][sS]").any()  # far quicker than the whole pattern
    return ids.str.replace(_PREFIX, "", regex=True) if prefixed else ids


def _exactly(ids: Any) -> Any:
    return ids


def _loosely(ids: Any) -> Any:
    ids = bare(ids).str.lower()
    if ids.iloc[:1].str.contains(JOINED, regex=False).any():
        ids = ids.str.replace(f"( county| parish)?{JOINED}0*", JOINED, regex=True)
    if (grouped := ids.str.fullmatch(r"[0-9]{1,3}([, ][0-9]{3})+")).any():
        ids = ids.mask(grouped, ids.str.replace("[, ]", "", regex=True))
    return ids.str.lstrip("0").mask(ids.str.fullmatch("0+"), "0")


def id_columns(sheet: Sheet, chosen: str | None) -> list[str]:
    """The columns that could hold ids, the likeliest first."""
    if chosen is not None:
        return [sheet.column(chosen)]
    named = [name for name in sheet.names if _ID_NAME.search(name)]
    likely = dict.fromkeys([*named[:12], *sheet.names[:4]])
    return [name for name in likely if not _COUNTER.fullmatch(name)]


def counters(names: list[str]) -> list[str]:
    return [name for name in names if _COUNTER.fullmatch(name)]


def other_keys(table: Any) -> dict[str, Any]:
    """The columns of the units that a file might use in place of their ids."""

    def could_be(name: str) -> bool:
        column = table[name]
        long = column.dtype.kind in "iu" and column.min() >= 10**9
        return bool(_ID_NAME.search(name) or long or column.dtype == "str")

    names = sorted(filter(could_be, table.columns), key=lambda name: not _ID_NAME.search(name))
    return {
        name: cells.text(table[name])
        for name in names
        if table[name].is_unique and not _COUNTER.fullmatch(name)
    }


def paired_columns(sheet: Sheet) -> list[str]:
    """A county's column with a precinct's, for precincts that are numbered afresh in each."""
    counties = namings.counties(sheet.names)
    return [
        f"{county} + {name}"
        for county in counties
        for name in id_columns(sheet, None)[:6]
        if name not in (*counties, *namings.districts(sheet.names))
        and not sheet.table[name].is_unique
    ]


def best_match(
    sheet: Sheet, keys: dict[str, Any], columns: list[str], chosen: bool = False
) -> Match | None:
    """The column and key that identify the most units, or None if none identifies any."""
    best = None
    for key, known in keys.items():
        for column in columns:
            match = Match(sheet, column, key, positions(sheet.text(column), known))
            if not chosen and match.found and _by_chance(match, known):
                continue
            if match.found > (best.found if best else 0):
                best = match
            if match.found == min(len(known), len(sheet.table)):
                return _with_first_row(match, known)
    return best and _with_first_row(best, keys[best.key])


def counted_off(ids: Any) -> bool:
    """Whether these are the numbers from 0 or 1 up, which say nothing of a place."""
    plain = ids.str.fullmatch("0|[1-9][0-9]{0,6}").all()
    return bool(plain and ids.astype(int).max() <= len(ids))


def _by_chance(match: Match, known: Any) -> bool:
    """Ids that are small numbers match any others: a column of districts, another state's ids."""
    if match.column.casefold() == match.key.casefold():
        return False
    serial = counted_off(known)
    if not serial and not known.str.fullmatch("[0-9]{1,4}").all():
        return False
    written = match.sheet.text(match.column)[match.unit >= 0]
    padding = written.str.len().max() - known.str.len().max()
    if padding > (0 if match.key == ROW_NUMBER else 3):
        return True
    if _OF_ROWS.fullmatch(match.column):
        return False
    of_districts = namings.districts([match.column]) or len(written) > 3 * match.found
    return bool(of_districts or (serial and 2 * match.found <= len(known)))


def _with_first_row(match: Match, known: Any) -> Match:
    """A header that is itself an id was really the first row."""
    if match.found == len(known) or match.column not in match.sheet.names:
        return match
    first = positions(pd.Series([match.column], dtype="str"), known)
    if first[0] < 0 or first[0] in match.unit:
        return match
    sheet = match.sheet.headerless()
    column = sheet.names[match.sheet.names.index(match.column)]
    return Match(sheet, column, match.key, np.concatenate([first, match.unit]))


def refuse_rounded_ids(sheet: Sheet, chosen: str | None) -> None:
    for column in id_columns(sheet, chosen)[:1] or sheet.names[:1]:
        ids = sheet.text(column)
        rounded = ids[ids.str.fullmatch(_ROUNDED)]
        if len(rounded) and sheet.table[sheet.parts(column)[-1]].dtype == "str":
            raise InputError(
                f'A spreadsheet has rounded {counted(len(rounded), "id")} in "{sheet.file}" to the '
                f'likes of "{rounded.iloc[0]}", and the lost digits cannot be recovered. Use the '
                "original file, or import its id column into the spreadsheet as text."
            )


def refuse_guesswork(match: Match) -> None:
    """Row numbers are off by one too easily to be trusted unless every one fits."""
    if match.key == ROW_NUMBER and (strangers := match.strangers()):
        raise Unmatched(
            f'The units have no id column, so they are numbered from 1, and "{match.sheet.file}" '
            f"has other ids: {listing(strangers)}. Give both files an id column in common."
        )


def no_match(sheet: Sheet, ids: Any, chosen: str | None) -> InputError:
    columns = id_columns(sheet, chosen)
    sheet.require_values(*columns[:1])
    theirs = listing(sheet.text(columns[0])[:3]) if columns else "none"
    return Unmatched(
        f'The ids in "{sheet.file}" ({theirs}) are not those of the units ({listing(ids[:3])}). '
        "It is probably for another place, another kind of unit or another census. Check that it "
        "is the right file."
    )


def one_row_each(match: Match, values: Any, units: int, differing: str) -> Ints:
    """Each unit's row, or -1. An id may repeat only where its `values` (a DataFrame) do too."""
    rows = np.flatnonzero(match.unit >= 0)
    repeated = rows[np.bincount(match.unit[rows])[match.unit[rows]] > 1]
    distinct = repeated[~values.iloc[repeated].assign(_unit=match.unit[repeated]).duplicated()]
    clashing = distinct[pd.Series(match.unit[distinct]).duplicated()]
    if len(clashing):
        ids = match.sheet.text(match.column).iloc[clashing].unique()
        raise InputError(
            f'"{match.sheet.file}" lists {counted(len(ids), "id")} more than once with '
            f"{differing}: {listing(ids)}. Keep one row for each."
        )
    row_of = np.full(units, -1)
    row_of[match.unit[rows]] = rows
    return row_of
