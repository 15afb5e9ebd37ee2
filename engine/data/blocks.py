"""Census blocks under the units: which unit each one is in, and how many people it holds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from districtlens.arrays import Floats, Ints
from districtlens.data import id_matching, namings
from districtlens.data.columns import Columns
from districtlens.data.crosswalks import crosswalk_tables, units_by_code
from districtlens.data.elsewhere import Elsewhere, refuse_other_ground
from districtlens.data.files import cells
from districtlens.data.geography.geography import Geography, Note
from districtlens.data.geography.graph import Graph
from districtlens.data.plans.assigning import Claims, largest, weights_within
from districtlens.data.readings import Reading
from districtlens.data.sheets import Sheet
from districtlens.data.units import Units, join, unit_ids
from districtlens.errors import InputError, counted, listing
from districtlens.study.sources import BlockShapes, BlocksSource, TableSource

_BLOCK_ID = r"[0-9]{14,15}"
_NEARLY_ALL = 0.99


class NeedsBlocks(InputError):
    """A plan lists blocks, and nothing says which unit each block is in."""


@dataclass(frozen=True, eq=False)
class Blocks:
    ids: Any  # a Series of text
    unit: Ints  # -1 for a block in no unit
    people: Floats | None
    shapes: BlockShapes | None = None
    readings: tuple[Reading, ...] = ()  # of their own file, and then of its tables
    columns: Columns | None = None
    counted_in: str | None = None  # the column of `people`

    def claims(self, block: Ints, label: Any, share: Floats) -> Claims:
        """The units' claims, from rows that each give a share of a block to a district."""
        # What the rows leave of a block is in no district.
        rest = np.flatnonzero(np.bincount(block, minlength=len(self.unit)) == 0)
        block, share = np.concatenate([block, rest]), np.concatenate([share, np.ones(len(rest))])
        label = pd.concat([label, pd.Series([""] * len(rest), dtype="str")], ignore_index=True)
        inside = np.flatnonzero(self.unit[block] >= 0)
        if whole := len(block) == len(self.unit):
            inside = inside[np.argsort(block[inside])]
        block, label, share = block[inside], label.iloc[inside], share[inside]
        unit, weight = self.unit[block], share
        if self.people is None:
            return Claims(unit, label, weight, "number of blocks", by_block=whole)
        weight = weights_within(unit, share * self.people[block], share)
        return Claims(unit, label, weight, "block population", by_block=whole)


def load_blocks(source: BlocksSource, units: Units) -> Blocks:
    *others, sheet = crosswalk_tables(source, units)
    name, ids = unit_ids(sheet, source.id or block_column(sheet))
    ids = id_matching.bare(ids)
    columns = Columns(ids.to_numpy(str), sheet)
    nowhere = Geography(columns.ids, Graph.from_pairs(len(ids), []))
    alone = Units(units.files, sheet, name, columns, nowhere)
    sheets = [sheet, *(join(alone, table) for table in source.tables)]
    counted_in = source.population or next(iter(namings.populations(columns.names)), None)
    people = None if counted_in is None else columns.numbers(counted_in)
    if people is not None and np.isnan(people).any():
        raise InputError(
            f'The blocks\' column "{counted_in}" is blank or negative for '
            f"{counted(np.isnan(people).sum(), 'block')}: {listing(ids[np.isnan(people)])}. "
            "Check that the blocks and their populations are from the same census."
        )
    unit, placed_by = _units_of(source, [*others, sheet], name, ids, units)
    reading = sheet.reading("the blocks", id=name, unit=placed_by, population=counted_in)
    readings = (replace(reading, names=tuple(columns.names)), *columns.readings.values())
    readings += tuple(other.reading("the blocks' precincts") for other in others)
    files: list[BlocksSource | TableSource] = [source, *source.tables]
    outlined = (
        BlockShapes(path=file.path, id=file.id, layer=file.layer, crs=file.crs)
        for file, read in zip(files, sheets, strict=True)
        if read.stored.facts.get("has_shapes")
    )
    shapes = source.shapes or next(outlined, None)
    return Blocks(ids, unit, people, shapes, readings, columns, counted_in)


def _units_of(
    source: BlocksSource, tables: list[Sheet], name: str, ids: Any, units: Units
) -> tuple[Ints, str | None]:
    """Each block's unit, and the column that says so if one does."""

    def too_few(unit: Ints) -> bool:
        return 2 * len(np.unique(unit[unit >= 0])) < len(units.geography.ids)

    placed_by, sheet = None, tables[-1]
    arrays = sheet.stored.arrays
    if source.unit is None and "unit" in arrays and units.geography.area is not None:
        ground = arrays["share"] * units.geography.area[arrays["unit"]]
        within = np.bincount(arrays["row"], ground, len(ids)) > 0.05 * arrays["area"]
        refuse_other_ground(sheet, units.geography.area, None)
        return np.where(within, largest(arrays["row"], arrays["unit"], ground, len(ids)), -1), None
    if source.unit is None and (coded := units_by_code(tables, ids, units)) is not None:
        unit = coded
    elif source.unit is None and (nested := nesting(ids, units)) is not None:
        unit = nested
    else:
        others = [source.unit] if source.unit else [n for n in sheet.names[:20] if n != name]
        matches = filter(None, (units.match(sheet, column) for column in others))
        best = max(matches, key=lambda match: match.found, default=None)
        unit = np.full(len(ids), -1) if best is None else best.unit[-len(ids) :]
        placed_by = best.column if best else None
    if too_few(unit) and source.unit is None:
        chosen = source.replace(layer=sheet.reading("").layer)
        points = units.files.read(source.path, chosen, "centres", units.sheet)
        unit, placed_by = points.stored.arrays.get("home", unit), None
    if too_few(unit):
        if name in sheet.names:
            units.refuse_other_state(sheet, name)
        raise InputError(
            f'"{sheet.file}" does not place blocks in most of these units '
            f"({listing(units.geography.ids[:3])}). Use the blocks' shapes, or a table with each "
            "block's id and its unit's id."
        )
    return unit, placed_by


def block_column(sheet: Sheet, chosen: str | None = None) -> str | None:
    """The column of 15-digit block ids, if there is one."""
    for column in id_matching.id_columns(sheet, chosen):
        if is_block_list(sheet.table[sheet.parts(column)[-1:]]):
            return column
    return None


def is_block_list(table: Any) -> bool:
    sample = table.iloc[:1000]
    long = (name for name in sample if sample[name].astype("str").str.len().max() >= 14)
    columns = (id_matching.bare(cells.text(sample[name])) for name in long)
    return any(ids.str.fullmatch(_BLOCK_ID).mean() > 0.9 for ids in columns)


def nesting(ids: Any, units: Units) -> Ints | None:
    """Each block's unit, where the units are counties, tracts or block groups."""
    known = units.census_ids
    if id_matching.counted_off(known):
        return None
    width = int(known.str.len().max())
    width += width in (4, 10)  # a leading zero lost
    for size in {width, 12} if width == 11 else {width} & {5, 12}:
        full = ids.str.zfill(15)
        unit = id_matching.positions(full.str[:size], known.str.zfill(size))
        # A precinct's id is as long as a tract's, and a few coincide.
        here = np.array(full.str[:5].isin(known.str.zfill(size).str[:5].unique()))
        if here.any() and (unit[here] >= 0).mean() >= _NEARLY_ALL:
            return unit
    return None


def listed_blocks(sheet: Sheet, column: str, units: Units, blocks: Blocks | None) -> Blocks:
    """The blocks that a plan's list refers to, or a message that asks for them."""
    if blocks is not None:
        return blocks
    ids = id_matching.bare(sheet.text(column))
    ids = ids[ids != ""].drop_duplicates().reset_index(drop=True)
    if (unit := nesting(ids, units)) is not None:
        return Blocks(ids, unit, None)
    units.refuse_other_state(sheet, column)
    counties = ids.str.zfill(15).str[:5]
    if units.state and not counties.isin(units.census_ids.str[:5].unique()).any():
        raise Elsewhere(sheet.file, "its blocks are in other counties than the units")
    raise NeedsBlocks(
        f'"{sheet.file}" lists census blocks, such as {ids.iloc[0]}, and the units are not '
        "blocks. Add the blocks' shapes, or a crosswalk that gives each block's precinct "
        "([blocks] in a study file)."
    )


def check_listed(match: id_matching.Match, blocks: Blocks) -> tuple[Note, ...]:
    """Refuse a list from another census, and report listed people who are in no unit."""
    file, strangers = match.sheet.file, match.strangers()
    counties = blocks.ids.str.zfill(15).str[:5].unique()
    local = id_matching.bare(pd.Series(strangers, dtype="str")).str.zfill(15).str[:5].isin(counties)
    missed = len(blocks.ids) - match.found
    if min(local.sum(), missed) > (1 - _NEARLY_ALL) * match.found:
        raise InputError(
            f'{counted(local.sum(), "block")} in "{file}" are unknown, such as {strangers[0]}. The '
            "plan is probably drawn on another census's blocks. Use its district shapes instead."
        )
    listed = match.unit[match.unit >= 0]
    stray = listed[blocks.unit[listed] < 0]
    if blocks.people is not None:
        stray = stray[blocks.people[stray] > 0]
    if not len(stray) + len(strangers):
        return ()
    text = f"Left out, as in none of the units: {counted(len(stray) + len(strangers), 'block')}."
    return (Note("unmatched", text),)
