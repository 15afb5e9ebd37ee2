"""Precincts that a file of shapes stores more than once, whose counts must count once."""

import re

import numpy as np
import pandas as pd

from districtlens.arrays import Ints, Mask
from districtlens.data import id_matching, namings
from districtlens.data.sheets import Sheet
from districtlens.errors import InputError, listing

_NAMES_IT = re.compile(r"(?i)geoid|vtd|prec|name|(^|_)(id|code|pct|ward)_?[0-9]*$")
_OF_THE_SHAPE = re.compile(r"(?i)id|.*(area|aland|awater|shape_|perim|leng|intpt).*")


def originals(sheet: Sheet) -> Ints:
    """For each row, the first row that is the same precinct with the same counts.

    That is a copy of its shape, or another part of it under the same name.
    """
    naming = _naming_columns(sheet)
    apart = [*naming, *id_matching.counters(sheet.names)]
    values = [n for n in sheet.names if n not in apart and not _OF_THE_SHAPE.fullmatch(n)]
    rows = np.arange(len(sheet.table))
    if not values:
        return rows
    counts = pd.util.hash_pandas_object(sheet.table[values], index=False).to_numpy()
    first = _first_alike(sheet.stored.arrays["outline"], counts)
    if not naming:
        return first
    name = sheet.text(" + ".join(naming))
    named = np.array(sheet.text(naming[0]) != "")
    return first[np.where(named, _first_alike(name.to_numpy(), counts), rows)]


def copies(sheet: Sheet) -> Mask:
    """The rows that are an earlier one over again: in shape, names and counts."""
    counters = [
        *id_matching.counters(sheet.names),
        *sheet.table.select_dtypes("number").filter(["id"]),
    ]
    rows = sheet.table.drop(columns=counters).assign(_outline=sheet.stored.arrays["outline"])
    return np.array(rows.duplicated(), bool)


def refuse_rival_rows(sheet: Sheet, first: Ints) -> None:
    """One name and one shape with two sets of counts may be a correction, or two kinds of vote."""
    if naming := _naming_columns(sheet):
        kept = np.flatnonzero((first == np.arange(len(first))) & (sheet.stored.arrays["area"] > 0))
        words = [n for n in sheet.names if n in naming or _is_words(sheet, n)]
        rows = sheet.table[words].assign(_outline=sheet.stored.arrays["outline"]).iloc[kept]
        if len(rivals := kept[rows.duplicated()]):
            raise InputError(
                f'"{sheet.file}" has {listing(sheet.text(naming[0]).iloc[rivals].unique())} more '
                "than once, with the same shape and different counts. Keep one row for each, "
                "adding them up if both count."
            )


def _is_words(sheet: Sheet, name: str) -> bool:
    return sheet.table[name].dtype == "str" and bool(
        sheet.text(name).str.contains("[A-Za-z]{2}").any()
    )


def _naming_columns(sheet: Sheet) -> list[str]:
    """The columns that tell most rows apart by name. A feature's "id" may be a mere counter."""
    return [
        name
        for name in sheet.names
        if _NAMES_IT.search(name)
        and name not in (*namings.counties(sheet.names), *id_matching.counters(sheet.names))
        and not (name.lower() == "id" and sheet.table[name].is_unique)
        and 2 * sheet.table[name].nunique() > len(sheet.table) - 1
    ]


def _first_alike(*keys: object) -> Ints:
    table = pd.DataFrame(dict(enumerate(keys)))
    first: Ints = table.index.to_series().groupby(list(keys)).transform("min").to_numpy()
    return first
