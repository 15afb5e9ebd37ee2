"""Reading a plan in any of its forms: a column, a list of units or blocks, polygons, or totals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from districtlens.arrays import Floats, Ints
from districtlens.data import id_matching, namings
from districtlens.data.block_shapes import shape_rows
from districtlens.data.blocks import (
    Blocks,
    block_column,
    check_listed,
    is_block_list,
    listed_blocks,
    load_blocks,
)
from districtlens.data.elsewhere import Elsewhere
from districtlens.data.files.layer import SeveralLayers
from districtlens.data.geography.geography import Geography
from districtlens.data.inputs import TotalsPlan
from districtlens.data.plans import district_column
from districtlens.data.plans.assigning import Claims, largest
from districtlens.data.plans.polygons import claims_by_area, pieces, polygon_labels
from districtlens.data.plans.selecting import selected
from districtlens.data.plans.totals import read_totals, totals_column
from districtlens.data.readings import Reading
from districtlens.data.sheets import Sheet
from districtlens.data.units import Units
from districtlens.errors import InputError
from districtlens.study.sources import PlanSource
from districtlens.study.study import Study


@dataclass(frozen=True, eq=False)
class PlanReader:
    study: Study
    units: Units
    geography: Geography  # the same units, linked
    people: Floats

    @cached_property
    def blocks(self) -> Blocks | None:
        return load_blocks(self.study.blocks, self.units) if self.study.blocks else None

    @property
    def block_readings(self) -> tuple[Reading, ...]:
        """Blocks are read only once a plan needs them."""
        return self.blocks.readings if "blocks" in vars(self) and self.blocks else ()

    def read(self, source: PlanSource, lenient: bool) -> Claims | TotalsPlan:
        if source.path is None:
            label = self.units.columns.text(source.column or "")
            return _whole(np.arange(len(label)), label)
        try:
            found = self._from_file(source, lenient)
        except SeveralLayers as several:
            found = self._from_file(self._only_plan(source, several), lenient)
        # A plan stored by the first edition keeps the figures that its runs have reported.
        if isinstance(found, Claims) and source.reader == 1:
            return replace(found, by_block=False)
        return found

    def _from_file(self, source: PlanSource, lenient: bool) -> Claims | TotalsPlan:
        sheet = self._sheet(source)
        if "unit" in sheet.stored.arrays:
            return self._from_polygons(source, sheet, lenient)
        sheet = selected(source, sheet)
        if district := totals_column(source, sheet, self.study):
            return read_totals(source, sheet, district, self.study)
        return self._from_list(source, sheet)

    def _sheet(self, source: PlanSource, base: Sheet | None = None) -> Sheet:
        return self.units.files.read(source.path or "", source, "over", base or self.units.sheet)

    def _only_plan(self, source: PlanSource, several: SeveralLayers) -> PlanSource:
        """Pass over a file's notes and summaries. A faulty plan is still a plan to choose from."""
        plans, totals = [], []
        for layer in several.choices:
            part = source.replace(layer=layer, id=None, column=None, select=None)
            try:
                if totals_column(part, self._sheet(part), self.study) and not self._drawn(part):
                    totals.append(layer)
                    continue
                self._from_file(part, lenient=True)
            except (id_matching.Unmatched, Elsewhere):
                continue
            except InputError:
                pass
            plans.append(layer)
        choices = plans or totals or several.choices
        if len(choices) > 1:
            raise SeveralLayers(several.file, choices)
        return source.replace(layer=choices[0])

    def _drawn(self, source: PlanSource) -> bool:
        return "unit" in self._sheet(source).stored.arrays

    def _from_list(self, source: PlanSource, sheet: Sheet) -> Claims:
        if len(sheet.names) < 2 and not sheet.stored.facts.get("has_shapes"):
            raise id_matching.Unmatched(
                f'"{sheet.file}" has only one column. A plan needs two, each unit\'s id and its '
                "district, with a comma, semicolon, tab or bar between them."
            )
        of_blocks = block_column(sheet, source.id)
        larger = of_blocks is not None and not is_block_list(self.units.sheet.table)
        match = None if larger else self.units.match(sheet, source.id)
        if match is not None and 2 * match.found >= min(len(sheet.table), len(self.people)):
            return self._from_units(source, match)
        if of_blocks is not None and larger:
            return self._from_blocks(source, sheet, of_blocks)
        if (claims := self._from_larger_areas(source, sheet)) is not None:
            return claims
        if self.blocks is not None and not sheet.stored.facts.get("has_shapes"):
            listed = id_matching.best_match(
                sheet, {"block": self.blocks.ids}, id_matching.id_columns(sheet, source.id)
            )
            if listed is not None and 2 * listed.found >= len(sheet.table):
                return self._from_blocks(source, sheet, listed.column)
        if sheet.stored.facts.get("has_shapes"):
            raise InputError(
                f'"{sheet.file}" holds district shapes, but the units are a graph with no shapes '
                "to lay them on. Use a list of unit ids and districts."
            )
        raise self.units.no_match(sheet, source.id)

    def _from_units(self, source: PlanSource, match: id_matching.Match) -> Claims:
        id_matching.refuse_guesswork(match)
        claims = _listed(source, match, "units", len(self.people), self.people)
        return replace(claims, notes=(*claims.notes, *self.units.notes_on(match)))

    def _from_blocks(self, source: PlanSource, sheet: Sheet, column: str) -> Claims:
        blocks = listed_blocks(sheet, column, self.units, self.blocks)
        match = id_matching.best_match(sheet, {"block": blocks.ids}, [column], chosen=True)
        if match is None or match.strangers():
            id_matching.refuse_rounded_ids(sheet, column)
        if match is None:
            self.units.refuse_other_state(sheet, column)
            raise id_matching.no_match(sheet, blocks.ids, column)
        notes = check_listed(match, blocks)
        listed = _listed(source, match, "blocks", len(blocks.ids), blocks.people)
        claims = blocks.claims(listed.unit, listed.label, listed.weight)
        return replace(claims, notes=(*listed.notes, *notes), reading=listed.reading)

    def _from_larger_areas(self, source: PlanSource, sheet: Sheet) -> Claims | None:
        """A list of counties, tracts or precincts, where each unit's id or column names its own."""
        columns, ids = self.units.columns, self.units.census_ids
        for column in id_matching.id_columns(sheet, source.id)[:2]:
            listed = sheet.text(column)
            areas = [columns.text(column)] if columns.has(column) else []
            if self.units.state is not None:
                areas += [ids.str[:size] for size in (12, 11, 5) if size < ids.str.len().min()]
            for area in areas:
                code, names = area.factorize()
                found = id_matching.positions(listed, pd.Series(names))
                if (found >= 0).mean() > 0.99 and column not in namings.districts(sheet.names):
                    match = id_matching.Match(sheet, column, column, found)
                    people = np.bincount(code, self.people).astype(np.float64)
                    claims = _listed(source, match, "larger areas", len(names), people)
                    label = claims.label.set_axis(claims.unit).reindex(code).fillna("")
                    whole = _whole(np.arange(len(code)), label)
                    return replace(whole, notes=claims.notes, reading=claims.reading)
        return None

    def _from_polygons(self, source: PlanSource, sheet: Sheet, lenient: bool) -> Claims:
        # A file with a shape for every unit is a list of units, and its ids are surer.
        if 2 * len(sheet.table) > len(self.people) > 20:
            match = self.units.match(sheet, source.id)
            if (
                match
                and match.key != id_matching.ROW_NUMBER
                and match.found > 0.9 * len(sheet.table)
            ):
                return self._from_units(source, match)
        column, label, notes = polygon_labels(source, sheet, self.geography, self.people)
        partial = source.partial or (lenient and source.unassigned == "refuse")
        claims = self._over_blocks(source, label, partial)
        claims = claims or claims_by_area(sheet, label, self.geography, self.people, partial)
        return replace(claims, notes=notes, reading=sheet.reading("district shapes", column=column))

    def _over_blocks(self, source: PlanSource, label: Any, partial: bool) -> Claims | None:
        """Each block goes whole to the district that covers most of it."""
        blocks = self.blocks
        if blocks is None or blocks.shapes is None or blocks.people is None:
            return None
        under, row_of_block = shape_rows(blocks.shapes, self.units, blocks.ids)
        shape, polygon, share = pieces(self._sheet(source, under))
        if source.reader == 1:  # it knew no shapes but the blocks' own file, and shared blocks out
            if self.study.blocks is None or blocks.shapes.path != self.study.blocks.path:
                return None
            block, share = np.argsort(row_of_block)[shape], share / np.bincount(shape, share)[shape]
            return blocks.claims(block, label.iloc[polygon], share)
        code, names = label.factorize()
        district = np.append(largest(shape, code[polygon], share, len(under.table)), -1)
        if partial:
            district[np.bincount(shape, share, len(district)) < 0.5] = -1
        block = np.flatnonzero(district[row_of_block] >= 0)
        named = pd.Series(names[district[row_of_block[block]]])
        return blocks.claims(block, named, np.ones(len(block)))


def _whole(unit: Ints, label: Any) -> Claims:
    return Claims(unit, label, np.ones(len(unit)))


def _listed(
    source: PlanSource, match: id_matching.Match, what: str, count: int, people: Floats | None
) -> Claims:
    """The units, blocks or areas that a list names, and the district of each."""
    sheet = match.sheet
    by_row = None if people is None else np.where(match.unit >= 0, people[match.unit], 0)
    column, doubts = district_column.in_list(source, sheet, match.column, by_row)
    if column is None:
        raise InputError(f'"{sheet.file}" has ids but no column of districts. Add one.')
    label, notes = district_column.labels(source, sheet, column)
    row = id_matching.one_row_each(match, label.to_frame(), count, "different districts")
    claims = _whole(np.flatnonzero(row >= 0), label.iloc[row[row >= 0]])
    reading = sheet.reading(f"a list of {what}", id=match.column, column=column)
    return replace(claims, notes=(*doubts, *notes), reading=reading)
