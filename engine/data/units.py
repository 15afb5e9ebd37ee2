"""The units file with its tables: everything that can be read before any column is chosen."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from districtlens.data import elsewhere, id_matching, namings, repeats
from districtlens.data.cache import CacheEntry, unpack_shapes
from districtlens.data.columns import Columns, ColumnSource, spread_over
from districtlens.data.geography.geography import Geography, Note, note_on
from districtlens.data.geography.graph import Graph
from districtlens.data.readings import Reading
from districtlens.data.sheets import JOINED, Files, Sheet, find_name
from districtlens.data.sources.states import State
from districtlens.errors import InputError, counted, listing
from districtlens.study.sources import TableSource, UnitsSource
from districtlens.study.study import Study

COUNTY_FROM_ID = "county_from_id"
_ID_NAMES = (
    r"geoid_?20",
    r"geo_?id_?[0-9]*|unique_id|geocode|block_?id[0-9]*",
    r"vtd(_?id)?[0-9]*|(unit|precinct|join)_?id|gisjoin|code|fips",
    r"id|precinct|unit",
)
_REPAIRS = {
    "repaired": "Outlines that crossed themselves or were otherwise invalid were repaired",
    "reshaped": "Overlaps and hairline gaps were mended, so that neighbours share one border",
    "swallowed": "Shapes that lay wholly under others keep their people and join the unit there",
    "shapeless": "Rows with no shape keep their people and are placed with the row before them",
    "in parts": "Units drawn in separate parts count as one piece, next to whatever a part touches",
}


class NoShapes(InputError):
    """The units file is only a table."""


class NeedsSpreading(InputError):
    """A table has shapes of its own, and no ids to join on."""


@dataclass(frozen=True, eq=False)
class Units:
    files: Files
    sheet: Sheet
    id_name: str
    columns: Columns
    geography: Geography  # as drawn, before any linking

    @property
    def id_text(self) -> Any:
        return pd.Series(self.geography.ids, dtype="str")

    @cached_property
    def census_column(self) -> str | None:
        """The column of Census ids, whatever it is called."""
        if elsewhere.state_of(self.id_text):
            return self.id_name
        keys = id_matching.other_keys(self.sheet.table)
        return next((name for name, ids in keys.items() if elsewhere.state_of(ids, 11)), None)

    @cached_property
    def census_ids(self) -> Any:
        """The units' Census ids, or their own where they have none."""
        own = self.census_column in (None, self.id_name)
        return id_matching.bare(self.id_text if own else self.sheet.text(str(self.census_column)))

    @property
    def state(self) -> State | None:
        """The state that the ids name, if they are Census ids."""
        return elsewhere.state_of(self.census_ids)

    @property
    def reading(self) -> Reading:
        numbered = self.id_name == id_matching.ROW_NUMBER
        return self.sheet.reading("the units", id=None if numbered else self.id_name)

    def match(self, sheet: Sheet, chosen: str | None) -> id_matching.Match | None:
        keys, numbered = {self.id_name: self.id_text}, self.id_name == id_matching.ROW_NUMBER
        if chosen is None and not numbered:
            # A counter is trusted once the user has made it the units' id.
            chosen = find_name(self.id_name, id_matching.counters(sheet.names))
        columns = id_matching.id_columns(sheet, chosen)
        best = partial(id_matching.best_match, sheet, chosen=chosen is not None)
        match = best(keys, columns)
        whole = min(len(sheet.table), len(self.geography.ids))
        if match is None or match.found < whole or numbered:
            others = id_matching.other_keys(self.sheet.table)
            match = best(others | keys if numbered else keys | others, columns)
        if match is None or match.found < whole or match.key == id_matching.ROW_NUMBER:
            pairs = columns if chosen else id_matching.paired_columns(sheet)
            paired = best(self._paired_keys(), pairs) if pairs else None
            match = paired if paired and paired.found >= (match.found if match else 0) else match
        if match is None or match.strangers():
            id_matching.refuse_rounded_ids(sheet, chosen)
        return match

    def _paired_keys(self) -> dict[str, Any]:
        """Each way of naming a unit by its county and its number there."""
        keys = {pair: self.sheet.text(pair) for pair in id_matching.paired_columns(self.sheet)}
        ids = self.census_ids
        if elsewhere.state_of(ids, 6):
            counties = {name: self.sheet.text(name) for name in namings.counties(self.sheet.names)}
            counties |= {"county's code": ids.str[2:5], "state and county's code": ids.str[:5]}
            for name, county in counties.items():
                keys[f"{name} and the rest of the id"] = county + JOINED + ids.str[5:]
        return keys

    def refuse_other_state(self, sheet: Sheet, column: str) -> None:
        counties = [self.sheet.text(name) for name in namings.counties(self.sheet.names)]
        named = (elsewhere.state_of(codes, 5) for codes in (self.census_ids, *counties))
        ours = next(filter(None, named), None)
        elsewhere.refuse_other_state(sheet.file, sheet.text(column), ours, self.geography)

    def no_match(self, sheet: Sheet, chosen: str | None) -> InputError:
        for column in id_matching.id_columns(sheet, chosen)[:1]:
            self.refuse_other_state(sheet, column)
        return id_matching.no_match(sheet, self.geography.ids, chosen)

    def notes_on(self, match: id_matching.Match) -> tuple[Note, ...]:
        """How a file was matched, where that is not plain, and what was left over."""
        said = []
        if match.key != self.id_name or match.key == id_matching.ROW_NUMBER:
            said.append(f'Its "{match.column}" was matched to the units\' {match.key}.')
        if strangers := match.strangers():
            rows = counted(len(strangers), "id")
            said.append(f"Left out, as matching no unit: {rows} ({listing(strangers)}).")
        return (Note("matching", f'"{match.sheet.file}": {" ".join(said)}'),) if said else ()


def load_units(study: Study, folder: Path, cache: Path) -> Units:
    source, files = study.units, Files(folder, cache, lambda: units.state)
    if source.path is None:
        raise InputError(
            "The study has no units yet. Add a file of precincts or blocks, or pick a state "
            "(units.path or units.state in a study file)."
        )
    sheet = files.read(source.path, source)
    if "edges" not in sheet.stored.arrays:
        raise NoShapes(
            f'"{sheet.file}" is a table with no shapes, so it cannot tell which units are '
            "neighbours. Add the shapes first (a shapefile needs its .shp part), and then this "
            "file as a table or a plan."
        )
    id_name, ids = unit_ids(sheet, source.id)
    if elsewhere.state_of(ids) and COUNTY_FROM_ID not in sheet.names:
        counties = id_matching.bare(ids).str[:5]
        sheet = replace(sheet, table=sheet.table.assign(**{COUNTY_FROM_ID: counties}))
    geography = _geography(sheet, ids.to_numpy(str))
    columns = Columns(geography.ids, sheet, source.population)
    units: Units = Units(files, sheet, id_name, columns, geography)
    if "outline" in sheet.stored.arrays:
        _count_copies_once(units, source)
    for table in sorted(study.tables, key=lambda table: table.spread):
        if table.spread:
            _spread(units, table, source.population)
        else:
            join(units, table)
    return units


def unit_ids(sheet: Sheet, chosen: str | None) -> tuple[str, Any]:
    """The id column's name and its text. With none chosen or recognised, rows are numbered."""
    if chosen is None:
        for pattern in _ID_NAMES:
            for name in sheet.names:
                if re.fullmatch(pattern, name, re.IGNORECASE):
                    ids = sheet.text(name)
                    if ids.is_unique and (ids != "").all():
                        return name, ids
        return id_matching.ROW_NUMBER, pd.Series(np.arange(1, len(sheet.table) + 1)).astype("str")
    name = sheet.column(chosen)
    ids = sheet.text(name)
    if len(blank := np.flatnonzero(ids == "")):
        problem = f"is blank in {counted(len(blank), 'row')}: {listing(blank + 1)}"
    elif not ids.is_unique:
        problem = f"repeats {listing(ids[ids.duplicated()].unique())}"
    else:
        return name, ids
    raise InputError(
        f'The id column "{name}" of "{sheet.file}" {problem}. Choose a column that differs for '
        "every unit, or none."
    )


def _count_copies_once(units: Units, source: UnitsSource) -> None:
    copies = repeats.copies(units.sheet) & ~units.sheet.stored.arrays["shapeless"]
    if copies.any():
        fate = "Their counts are left out, so that nobody is counted twice"
        if source.reader == 1:
            fate = "They count twice, as when this study was made. Add the units again to mend that"
        else:
            units.columns.copies = copies
        text = f"Some rows are copies of another. {fate}"
        units.columns.notes.append(note_on("copies", text, copies, units.geography.ids))


def _geography(sheet: Sheet, ids: Any) -> Geography:
    arrays, facts = sheet.stored.arrays, sheet.stored.facts
    graph = Graph(len(ids), arrays["edges"], arrays["lengths"])
    if "wkb" not in arrays:
        return Geography(ids, graph, located=False, key=sheet.entry.stem)
    notes = [
        note_on(kind, text, arrays[kind], ids)
        for kind, text in _REPAIRS.items()
        if arrays[kind].any()
    ]
    if facts["source_crs"] is None:
        text = "The file names no projection, so its coordinates are taken as they are, on a plane."
        notes.append(Note("projection", text))
    elif facts["assumed"]:
        text = "The file names no projection; its coordinates were read as latitude and longitude."
        notes.append(Note("projection", text))
    return stored_geography(sheet.stored, ids, graph, tuple(notes), sheet.entry.stem)


def stored_geography(
    stored: CacheEntry, ids: Any, graph: Graph, notes: tuple[Note, ...], key: str
) -> Geography:
    area, perimeter, centres = (stored.arrays[name] for name in ("area", "perimeter", "centres"))
    shapes, located = partial(_geoseries, stored), stored.facts["source_crs"] is not None
    return Geography(
        ids, graph, shapes, area, perimeter, centres, notes=notes, located=located, key=key
    )


def _geoseries(stored: CacheEntry) -> Any:
    from geopandas import GeoSeries

    return GeoSeries(unpack_shapes(stored), crs=stored.facts["crs"])


def join(units: Units, table: TableSource) -> Sheet:
    sheet = units.files.read(table.path, table, "over", units.sheet)
    match = units.match(sheet, table.id)
    ids = units.geography.ids
    if match is None or 2 * match.found < min(len(ids), len(sheet.table)):
        if "unit" in sheet.stored.arrays:
            raise NeedsSpreading(
                f'"{sheet.file}" has shapes of its own and no ids in common with the units. '
                "Spread its counts over the units (spread = true in a study file)."
            )
        raise units.no_match(sheet, table.id)
    id_matching.refuse_guesswork(match)
    keys = match.sheet.parts(match.column)
    values = match.sheet.table.drop(columns=keys)
    row = id_matching.one_row_each(match, values, len(ids), "different values")
    units.columns.add(ColumnSource(match.sheet, row), table.known_as, skip=keys)
    units.columns.readings[table.path] = match.sheet.reading("a table", id=match.column)
    units.columns.notes += units.notes_on(match)
    return sheet


def _spread(units: Units, table: TableSource, population: str | None) -> None:
    sheet = units.files.read(table.path, table, "over", units.sheet)
    columns, people = units.columns, None
    if population is not None and all(map(columns.has, columns.terms(population))):
        people = columns.numbers(population, otherwise=0)
    source, note = spread_over(sheet, units.geography.area, people)
    columns.add(source, table.known_as)
    columns.readings[table.path] = sheet.reading("counts to spread over the units")
    columns.notes.append(note)
