"""Reading text and Excel tables as people save them, and writing CSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from districtlens.arrays import Ints
from districtlens.data.files import limits
from districtlens.data.files.archives import Member, open_zip
from districtlens.data.files.cells import SPACES, UNCALCULATED, blank, numeric
from districtlens.data.files.layer import Layer
from districtlens.errors import InputError, listing

_SAMPLE_ROWS = 200
_FOOTNOTE = r"(?i)#|(grand |sub)?total|source|note|export|generated"
_FORMULA = r"'*[=+\-@\t\r]"
_HEADER_WORD = r"(?i)(geo|block|unit|vtd)?[ _]?id[0-9]*|name|district|precinct|county|unit|vtd"


def csv_bytes(frame: Any) -> bytes:
    """A DataFrame as CSV, without its index. Text that looks like a formula gains an apostrophe."""

    def defused(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(_FORMULA, cell) else cell

    safe = frame.rename(columns=defused)
    for position, kind in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(position, safe.iloc[:, position].map(defused))
    written: str = safe.to_csv(index=False, lineterminator="\n")
    # Excel reads anything beyond ASCII as UTF-8 only after a byte-order mark.
    return written.encode("ascii" if written.isascii() else "utf-8-sig")


def read_text(member: Member) -> Layer:
    data = member.read()
    limits.check_table(member.name, max(data.count(b"\n"), data.count(b"\r")) - _SAMPLE_ROWS)
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in (content := str(decoded)):
        raise InputError(f'"{member.name}" is not a text table. Save it as CSV (UTF-8).')
    content = re.sub(r"(?i)\A\"?sep=.\"?(?=\s*[\r\n])", "", content.lstrip("\ufeff")).rstrip("\x1a")
    try:
        separator = _separator(content)
        fields = np.fromiter(map(len, _rows(content, separator)), np.int64)
        width = int(fields.max(initial=1))
        limits.check_table(member.name, content.count("\n") - _SAMPLE_ROWS, width)
        grid = pd.read_csv(
            io.StringIO(content, newline=None),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )
    except (csv.Error, ValueError) as error:
        cause = str(error).split("error: ")[-1].strip()
        raise InputError(
            f'"{member.name}" is not a regular table ({cause}). Look for a stray separator or '
            "quotation mark there, or save it again as CSV."
        ) from None
    table = _tidy(grid, member.name, None if separator == " " else np.resize(fields, len(grid)))
    return Layer(member.name, table, semicolons=separator == ";")


def _rows(content: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(content, newline=None)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(content: str) -> str:
    """The separator that splits the first rows most evenly."""
    best = (0.0, ",")
    for separator in "\t|;, ":
        rows = _rows(content[: limits.MEGABYTE], separator)
        widths = [len(row) for row in islice(filter(None, rows), _SAMPLE_ROWS)]
        usual = Counter(width for width in widths if width > 1).most_common(1)
        if usual and not (separator == " " and best[0]):
            evenness = (usual[0][1] + sum(width > 1 for width in widths)) / len(widths)
            if evenness > best[0] * 1.2:
                best = (evenness, separator)
    return best[1]


def read_workbook(member: Member) -> list[Layer]:
    import openpyxl

    open_zip(member, [])
    values, formulas = (
        openpyxl.load_workbook(io.BytesIO(member.read()), read_only=True, data_only=data_only)
        for data_only in (True, False)
    )
    layers = []
    for sheet in (sheet for sheet in formulas.worksheets if sheet.sheet_state == "visible"):
        rows = _sheet_rows(member.name, sheet, values[sheet.title])
        if sum(sum(map(bool, row.values())) > 1 for row in islice(rows.values(), 50)) > 1:
            width = max(map(max, rows.values()))
            limits.check_table(member.name, len(rows) - _SAMPLE_ROWS, width)
            cells = [[row.get(column + 1, "") for column in range(width)] for row in rows.values()]
            grid = pd.DataFrame(cells, index=[number - 1 for number in rows], dtype="str")
            name = f"{member.name}/{sheet.title}"
            try:
                layers.append(Layer(name, _tidy(grid, name)))
            except InputError as error:
                layers.append(Layer(name, grid, fault=error))
    return layers


def _sheet_rows(name: str, formulas: Any, values: Any) -> dict[int, dict[int, str]]:
    """A sheet's text, by the numbers of its rows and columns."""

    def cells(sheet: Any) -> Iterator[Any]:
        sheet.reset_dimensions()
        return (cell for row in sheet.iter_rows() for cell in row if hasattr(cell, "row"))

    rows: dict[int, dict[int, str]] = {}
    computed = set()
    for cell in (cell for cell in cells(formulas) if cell.value is not None):
        limits.check_table(name, len(rows) - _SAMPLE_ROWS, cell.column)
        rows.setdefault(cell.row, {})[cell.column] = _cell_text(cell.value)
        if cell.data_type == "f":
            computed.add((cell.row, cell.column))
    results = [c for c in cells(values) if (c.row, c.column) in computed] if computed else []
    # Programs that cannot calculate leave a formula's value out, or write 0 for every one.
    never_run = len(results) > 1 and all(cell.value == 0 for cell in results)
    for cell in results:
        lacking = never_run or (cell.value is None and cell.data_type == "n")
        rows[cell.row][cell.column] = UNCALCULATED if lacking else _cell_text(cell.value)
    return rows


def _cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        # A fourth decimal keeps a true 1.234 from looking like a thousands separator.
        return f"{cell:.0f}" if cell.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", str(cell))
    return "" if cell is None else str(cell)


def _tidy(grid: Any, name: str, fields: Ints | None = None) -> Any:
    """Drop titles, empty rows and empty columns from a grid of text, and find its header.

    `fields` says how many fields each line of a text file had.
    """
    grid = grid.apply(_unwrapped)
    filled = (grid != "").to_numpy(bool)
    grid = grid.iloc[filled.any(axis=1)]
    if grid.empty:
        raise InputError(f'"{name}" is empty. Check that the right file was saved.')
    top, has_header = _first_row(grid.iloc[:_SAMPLE_ROWS])
    grid = grid.iloc[top:]
    _refuse_shifted_rows(grid, name, has_header, None if fields is None else fields[grid.index])
    grid = grid.loc[:, (grid != "").any()]
    header = list(grid.iloc[0]) if has_header else [""] * grid.shape[1]
    if has_header:
        grid = grid[(grid != header).any(axis=1)]
    if grid.empty:
        raise InputError(f'"{name}" has a header but no rows. Check that all of it was saved.')
    limits.check_table(name, *grid.shape)
    return grid.set_axis(distinct_names(header), axis=1).reset_index(drop=True)


def _refuse_shifted_rows(grid: Any, name: str, has_header: bool, fields: Ints | None) -> None:
    """A field too many or too few moves the rest of its row under the wrong headings."""
    filled = (grid != "").to_numpy(bool)
    reach = filled.shape[1] - filled[:, ::-1].argmax(axis=1)
    columns = int(reach[0] if has_header else np.bincount(reach).argmax())
    extra, short = np.zeros((2, len(grid)), bool)
    if columns < grid.shape[1] and filled[1:, columns].sum() <= max(len(grid) / 10, 1):
        # Once a spreadsheet has squared the table off, only the overhanging number shows it.
        extra = numeric(grid.iloc[:, columns]) & filled[:, columns - 1] & has_header
    if fields is not None:
        usual = np.bincount(fields).argmax()
        allowed = fields[0] if has_header else usual
        extra |= (fields > allowed) & (reach > columns)
        if not filled[fields == usual, columns - 1].all():
            extra |= (fields > max(usual, allowed)) & (reach == columns)
        elif columns <= usual:  # so a short row is not one whose blank end was left off
            short = (fields < columns) & (2 * fields > columns)
    odd = np.flatnonzero(extra | short)
    odd = odd[~np.array(grid.iloc[odd, 0].str.match(_FOOTNOTE), bool)]
    if len(odd):
        example = ", ".join(grid.iloc[odd[0], : reach[odd[0]]])[:80]
        raise InputError(
            f'{"Rows" if len(odd) > 1 else "Row"} {listing(grid.index[odd] + 1)} of "{name}" '
            f"{'have' if len(odd) > 1 else 'has'} {'more' if extra[odd[0]] else 'fewer'} fields "
            f"than the table's {columns} columns ({example}), so values would be read under the "
            "wrong headings. Look there for a missing field, or for a comma in a number or a name "
            "that is not in quotation marks."
        )


def _unwrapped(cells: Any) -> Any:
    """Undo the two ways of making a spreadsheet keep text: '=1 and ="01"."""
    words = cells.fillna("").str.strip(SPACES)
    if not words.str.startswith(("'", "=")).any():
        return words
    words = words.str.replace(r'^="(.*)"$', r"\1", regex=True)
    return words.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def _first_row(sample: Any) -> tuple[int, bool]:
    """Where the table starts, below any title, and whether that row names the columns."""
    cells = pd.Series(sample.to_numpy().ravel(), dtype="str")
    filled, is_number = (mask.reshape(sample.shape) for mask in (~blank(cells), numeric(cells)))
    is_name = np.array(cells.str.fullmatch(_HEADER_WORD), bool).reshape(sample.shape)
    usual = np.median(filled.sum(axis=1))
    wide = (filled.sum(axis=1) > usual / 2) & (filled.sum(axis=1) >= min(2, int(usual)))
    of_numbers = 2 * is_number[wide].sum(axis=0) >= np.maximum(filled[wide].sum(axis=0), 1)
    only_words = ~is_number.any(axis=1) & (filled.sum(axis=1) >= usual) & is_name.any(axis=1)
    if only_words[:10].any():
        return int(only_words.argmax()), True
    top = int(wide.argmax())
    if not wide[0] and is_number[0, of_numbers].any():
        top = 0  # not a title, but a row with blanks
    fits = of_numbers.any() and (is_number | ~filled)[top, of_numbers].all()
    return top, bool(is_name[top].any() or not fits)


def distinct_names(header: list[str]) -> list[str]:
    """Column names with none blank. Repeats are all numbered, so that none is picked unawares."""
    names = [" ".join(name.split()) or f"Column {i + 1}" for i, name in enumerate(header)]
    uses = Counter(names)
    return [f"{n} (column {i + 1})" if uses[n] > 1 else n for i, n in enumerate(names)]
