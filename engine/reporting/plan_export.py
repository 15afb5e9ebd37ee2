"""Any one plan as a file that other programs import, and that reads back as the same plan."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import shapely
from geopandas import GeoDataFrame

from districtlens.arrays import Array, Ints
from districtlens.data.describe import deviations
from districtlens.data.files.spreadsheets import csv_bytes
from districtlens.data.inputs import Inputs, Plan
from districtlens.data.plans.on_blocks import outline
from districtlens.errors import InputError
from districtlens.reporting.export_kinds import PLAN_FORMATS

SHAPEFILE_NAME = 10  # the most letters in a field's name


def obstacle(inputs: Inputs, plan: Plan, ending: str) -> str:
    """Why the plan cannot be saved in that form. Blank if it can."""
    geography, blocks = inputs.geography, inputs.blocks
    if ending == ".txt" and blocks is None and not _are_blocks(geography.ids):
        return (
            "A block equivalency file needs census blocks. Add them on the Plans page ([blocks] "
            "in a study file), or save a list of units."
        )
    if ending in (".csv", ".txt"):
        return ""
    if geography.centres is None or not geography.located:
        return (
            "District shapes need longitudes and latitudes, and these units do not say where on "
            "Earth they are. Use shapes with their .prj file, or save the plan as a list."
        )
    if plan.blocks and plan.portions and not (blocks and blocks.read_shapes):
        return (
            "The plan splits units, so drawing its districts needs the blocks' shapes. Add them "
            "(blocks.shapes in a study file), or save the plan as a list."
        )
    return ""


def possible_formats(inputs: Inputs, plan: Plan) -> dict[str, str]:
    return {end: name for end, name in PLAN_FORMATS.items() if not obstacle(inputs, plan, end)}


def plan_bytes(inputs: Inputs, plan: Plan, ending: str, search: str | None = None) -> bytes:
    """`search` is the goal of the search that made it. Importers leave a list no room for that."""
    if reason := obstacle(inputs, plan, ending):
        raise InputError(reason)
    if ending in (".csv", ".txt"):
        return _listed(inputs, plan, by_block=ending == ".txt")
    table = _with_totals(inputs, plan)
    search = search or next((p.search for p in inputs.study.plans if p.name == plan.name), None)
    if search:
        table["made_by"] = f"A District Lens search for the {search}"[:250]
    if ending == ".geojson":
        return str(table.to_json(drop_id=True)).encode()
    with TemporaryDirectory() as folder:
        if ending == ".gpkg":
            table.to_file(file := Path(folder, "districts.gpkg"))
            return file.read_bytes()
        return _zipped_shapefile(table, Path(folder))


def _are_blocks(ids: Array) -> bool:
    return all(re.fullmatch("[0-9]{15}", each) for each in ids)


def _listed(inputs: Inputs, plan: Plan, by_block: bool) -> bytes:
    """Other programs know no pieces of units, so a plan of pieces is listed by its blocks."""
    key, ids, district = "GEOID" if by_block else "id", inputs.geography.ids, plan.assignment
    if (blocks := inputs.blocks) and (by_block or blocks.cut or (plan.blocks and plan.portions)):
        on_blocks: Ints = plan.blocks.district if plan.blocks else district[blocks.unit]
        real = (blocks.ids != "") & (on_blocks >= 0)
        key, ids, district = "GEOID", blocks.ids[real], on_blocks[real]
    labels = np.array([*plan.labels, ""], object)[district]
    return csv_bytes(pd.DataFrame({key: ids.astype(object), "District": labels}))


def _shapes(inputs: Inputs, plan: Plan) -> Any:
    """The districts at full detail, in longitude and latitude."""
    geography, assignment = outline(inputs, plan)
    shapes, present = np.asarray(geography.shapes.values), np.unique(assignment[assignment >= 0])
    merged = [shapely.coverage_union_all(shapes[assignment == district]) for district in present]
    names = {"district": [plan.labels[district] for district in present]}
    table = GeoDataFrame(names, geometry=merged, crs=geography.shapes.crs).to_crs(4326)
    return table.set_geometry(table.orient_polygons())


def _with_totals(inputs: Inputs, plan: Plan) -> Any:
    """The totals are those of the shapes: of whole units, unless the plan has its own blocks."""
    table = _shapes(inputs, plan)
    drawn = plan if plan.blocks else Plan("", plan.labels, plan.assignment)
    totals = inputs.totals(drawn)
    columns = {"population": totals[:, 0], "deviation": deviations(totals[:, 0], plan.seats)}
    if plan.seats.max() > 1:
        columns["seats"] = plan.seats
    names = [
        *(f"{group.source.name} {part}" for group in inputs.groups for part in ("count", "base")),
        *(
            f"{party} {each.source.name}"
            for each in inputs.elections
            for party in each.source.votes
        ),
    ]
    columns |= dict(zip(names, totals.T[1:], strict=True))
    return table.join(pd.DataFrame(columns, index=plan.labels).round(8), on="district")


def _zipped_shapefile(table: Any, folder: Path) -> bytes:
    short: dict[str, str] = {}
    for number, name in enumerate(table.columns):
        brief = re.sub("[^A-Za-z0-9]", "_", name)
        if len(brief) > SHAPEFILE_NAME or brief.lower() in map(str.lower, short.values()):
            brief = f"{brief[: SHAPEFILE_NAME - 1 - len(str(number))]}_{number}"
        short[name] = brief
    table.rename(columns=short).to_file(folder / "districts.shp", encoding="utf-8")
    key = [f"- {brief}: {name}\n" for name, brief in short.items() if name != "geometry"]
    (folder / "fields.md").write_text("".join(key), "utf-8")
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for file in sorted(folder.iterdir()):
            archive.write(file, file.name)
    return packed.getvalue()
