"""Cells as people and spreadsheets write them, turned into text and numbers."""

import re
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from districtlens.arrays import Array, Floats, Mask
from districtlens.errors import InputError, listing

BLANKS = (
    *("", "na", "n/a", "nan", "null", "none", "<null>", "<na>", "-", "–", "—", ".", "inf", "-inf"),
    *("#n/a", "#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!"),
)
UNCALCULATED = "#UNCALCULATED"  # stands for a formula that was saved without its value
SPACES = " \t\r\n\u00a0\u202f\u2009\u200b\ufeff"
_PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
_GROUPED = r"[+-]?[1-9][0-9]{{0,2}}({mark}[0-9]{{3}})+"


class UnclearDecimal(InputError):
    file = ""  # set by whoever knows it


def text(cells: Any) -> Any:
    """A Series as text: blanks are empty, the number 1.0 is "1", and look-alikes are alike."""
    if cells.dtype.kind in "iu":
        return cells.astype("str").fillna("")
    words = cells.astype("str").fillna("")
    if not words.str.contains(r"[^0-9A-DF-Za-df-z_-]|[eE]\+").any():
        return words
    if not words.str.isascii().all():
        words = words.str.normalize("NFKC").str.replace("[‘’]", "'", regex=True)
    words = words.str.replace(r"\s+", " ", regex=True).str.strip(SPACES)
    if (exponent := words.str.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+[0-9]{1,2}")).any():
        words = words.mask(exponent, words[exponent].map(_in_full))
    if (whole := words.str.fullmatch(r"-?[0-9]+\.0+")).any():
        words = words.mask(whole, words.str.replace(r"\.0+$", "", regex=True))
    return words


def _in_full(number: str) -> str:
    """1.20E+01 as 12.0, but 1.2E+13 as it is: its other digits are lost."""
    exact = Decimal(number)
    return f"{exact:f}" if len(exact.as_tuple().digits) > exact.adjusted() else number


def blank(words: Any) -> Mask:
    return np.array(words.str.lower().isin(BLANKS), bool)


def numeric(words: Any) -> Mask:
    """Which cells look like numbers, in any country's spelling."""
    return np.array(words.str.fullmatch(r"[+-]?[0-9.,' ]*[0-9][0-9.,]*([eE]\+[0-9]+)?%?"), bool)


def natural_order(label: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key that puts "2" before "10" and "1A" before "1B"."""
    parts = re.split(r"0*([0-9]+)", label.casefold())
    return [(len(part) if i % 2 else 0, part) for i, part in enumerate(parts)], label


def numbers(cells: Any, what: str, rows: Array, decimal: str | None = None) -> Floats:
    """A Series as numbers, NaN where blank. `rows` names each row in messages.

    `decimal` is the decimal mark, or "?" for a file from where a comma may well be one.
    """
    if pd.api.types.is_numeric_dtype(cells):
        values: Floats = cells.to_numpy(np.float64, na_value=np.nan)
        return np.where(np.isfinite(values), values, np.nan)
    written = cells.astype("str").fillna("").str.strip(SPACES)
    if written.str.fullmatch("[0-9]{1,15}").all():
        return np.array(written.astype("int64[pyarrow]"), np.float64)
    filled = ~blank(written)
    words = written[filled].str.replace("−", "-").str.removeprefix("'")
    words = words.str.replace("[ '’\u00a0\u202f\u2009]([0-9]{3})", r"\1", regex=True)
    if words.str.endswith("%").any():
        raise InputError(f"{what} holds percentages. Choose a column of counts.")
    mark = decimal if decimal in (".", ",") else _decimal_mark(words, what, decimal == "?")
    thousands = "," if mark == "." else "."
    grouped = _GROUPED.format(mark=re.escape(thousands)) + f"({re.escape(mark)}[0-9]*)?"
    misplaced = words.str.contains(thousands, regex=False) & ~words.str.fullmatch(grouped)
    words = words.str.replace(thousands, "").str.replace(mark, ".")
    bad = np.flatnonzero(filled)[np.array(misplaced | ~words.str.fullmatch(_PLAIN), bool)]
    if len(bad):
        examples = [f'"{written.iloc[row][:30]}" for {rows[row]}' for row in bad[:3]]
        raise InputError(
            f"{what} should hold numbers, but has {listing(examples)}. Correct the file, or "
            "choose another column."
        )
    values = np.full(len(cells), np.nan)
    values[filled] = words.astype("float64")
    return np.where(np.isfinite(values), values, np.nan)


def _decimal_mark(words: Any, what: str, comma_country: bool) -> str:
    """Tell 1,400 (fourteen hundred) from 1,400 (one point four) by the rest of the column."""
    unclear = {}
    for mark, other in (".,", ",."):
        marked = words[words.str.contains(mark, regex=False)]
        last = marked[~marked.str.contains(f"{re.escape(mark)}.*{re.escape(other)}")]
        grouped = last.str.fullmatch(_GROUPED.format(mark=re.escape(mark)))
        if not grouped.all():
            return mark
        if (last.str.count(re.escape(mark)) > 1).any():
            return other
        if len(last):
            unclear[mark] = last.iloc[0]
    if not unclear or (list(unclear) == [","] and not comma_country):
        return "."
    if len(unclear) == 1 and words.str.fullmatch(r"[0-9]{4,}").any():
        return next(iter(unclear))
    example = next(iter(unclear.values()))
    raise UnclearDecimal(
        f'{what} has numbers such as "{example}", where the mark could separate thousands or '
        'decimals. Say which is the decimal mark (decimal = "." or "," in a study file), or '
        "save the numbers without thousands separators."
    )
