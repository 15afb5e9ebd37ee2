"""The study's part of files that hold other plans too, so that handing it on hands on no more."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from districtlens.data.cache import CacheEntry
from districtlens.data.files.layer import Layer
from districtlens.data.files.reading import read_layer
from districtlens.data.files.writing import layer_file
from districtlens.data.inputs import Inputs, Plan, TotalsPlan
from districtlens.data.plans.selecting import selected
from districtlens.data.readings import Reading
from districtlens.data.sheets import Sheet, find_name
from districtlens.study.editing import withheld_columns
from districtlens.study.sources import PlanSource, TableSource, UnitsSource
from districtlens.study.study import Study

Source = TypeVar("Source", PlanSource, UnitsSource, TableSource)
Holder = TypeVar("Holder", UnitsSource, TableSource)


def with_extracts(study: Study, inputs: Inputs, folder: Path) -> tuple[Study, dict[str, bytes]]:
    """The study with extracts in place of such files, and the extracts by their paths."""
    extracts: dict[str, bytes] = {}

    def place(source: Source, layer: Layer) -> Source:
        ending, data = layer_file(layer)
        extracts[name := f"extract-{len(extracts)}/{Path(str(source.path)).stem}{ending}"] = data
        if isinstance(source, TableSource):
            source = source.moved_to(name)
        return source.replace(path=name, layer=None, crs=None)

    read: list[Plan | TotalsPlan] = [*inputs.plans, *inputs.totals_plans]
    readings, plans = {plan.name: plan.reading for plan in read}, []
    for plan in study.plans:
        reading = readings.get(plan.name)
        if plan.path and reading and (part := _own_part(plan, reading, folder)):
            plan = place(plan, part).replace(select=None)
        plans.append(plan)
    withheld = withheld_columns(study)

    def blanked(source: Holder) -> Holder:
        rest = _blanked(source, withheld, folder) if withheld else None
        return place(source, rest) if rest else source

    # A plain name belongs to the first file that has it, in the order in which they are read.
    units, in_turn = blanked(study.units), sorted(study.tables, key=lambda table: table.spread)
    tables = list(map({table: blanked(table) for table in in_turn}.get, study.tables))
    return study.replace(plans=plans, units=units, tables=tables, removed_columns=()), extracts


def _own_part(source: PlanSource, reading: Reading, folder: Path) -> Layer | None:
    """The layer, rows and columns that were read. None if the file holds no more."""
    if not (reading.beside or source.select or len(reading.names) > 2) or source.enacted:
        return None
    layer = read_layer(
        folder / str(source.path), reading.layer if reading.beside else source.layer, source.crs
    )
    table = layer.table
    if layer.shapes is None:
        table = selected(source, Sheet(reading.file, table, CacheEntry(), Path(), None)).table
    used = [part for name in reading.columns.values() if name for part in name.split(" + ")]
    if "id" in reading.columns and set(used) <= set(table):
        table = table[list(dict.fromkeys(used))]
    if table.shape == layer.table.shape and not reading.beside:
        return None
    return replace(layer, table=table, edges=None)


def _blanked(source: UnitsSource | TableSource, columns: set[str], folder: Path) -> Layer | None:
    """The layer with nothing in those columns, which it strikes off. None if it has none."""
    layer = read_layer(folder / str(source.path), source.layer, source.crs)
    prefix = f"{source.known_as}:" if isinstance(source, TableSource) else ""
    own = {name: find_name(name.removeprefix(prefix), list(layer.table)) for name in columns}
    columns -= {name for name in own if own[name]}
    blank = dict.fromkeys(filter(None, own.values()), "")
    return replace(layer, table=layer.table.assign(**blank)) if blank else None
