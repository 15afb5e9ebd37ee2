"""Any upload, as one layer: choose the file inside it, and hand that to its format's reader."""

from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from districtlens.data.files import district_files, limits, national
from districtlens.data.files.archives import Member, members
from districtlens.data.files.layer import Layer, SeveralLayers
from districtlens.data.files.spreadsheets import distinct_names, read_text, read_workbook
from districtlens.errors import InputError, listing, suggestion

TEXT = (".csv", ".tsv", ".txt", ".tab", ".psv", ".dat", ".baf")
# An archive is read for the first of these kinds that it holds. The rest is paperwork or a copy.
_KINDS = (
    (".shp",),
    (".gpkg", ".parquet", ".geoparquet"),
    (".geojson", ".topojson"),
    (".kml",),
    (".json",),
    (".csv", ".tsv", ".xlsx", ".xlsm", ".dbf"),
    TEXT,
)
_PAPERWORK = ("readme", "read_me", "read me", "license", "licence", "metadata", "codebook")
_FORMATS = (
    "a shapefile, GeoJSON, TopoJSON, GeoPackage, GeoParquet, KML, GerryChain or Districtr JSON, "
    "CSV, Excel (.xlsx) or DBF"
)


def _usable(everything: list[Member]) -> list[Member]:
    shapefiles = {member.stem for member in everything if member.ending == ".shp"}
    return [
        member
        for member in everything
        if any(member.ending in kind for kind in _KINDS)
        and not (member.ending == ".dbf" and member.stem in shapefiles)
        and (len(everything) == 1 or not any(word in _title(member.name) for word in _PAPERWORK))
    ]


def candidates(path: Path, layer: str | None) -> tuple[list[Member], list[Member]]:
    """The files in an upload that may hold its data, and all of its files."""
    everything = members(path)
    usable = _usable(everything)
    if layer is not None:
        named = [m for m in usable if _is_called(m.name, layer) or layer.startswith(f"{m.name}/")]
        usable = named or usable
    else:
        usable = list(filter(national.is_census_list, usable)) or usable
    for kind in _KINDS:
        if found := [member for member in usable if member.ending in kind]:
            return found, everything
    held = listing(f'"{member.name}"' for member in everything) or "nothing"
    cause = f"holds {held}" if path.suffix.lower() == ".zip" else "is not in a format that we read"
    raise InputError(f'"{path.name}" {cause}. Save the data as {_FORMATS}.')


def _title(name: str) -> str:
    return PurePosixPath(name.lower()).name


def _is_called(name: str, layer: str) -> bool:
    return layer.lower() in (name.lower(), _title(name), PurePosixPath(name.lower()).stem)


def national_list(path: Path, layer: str | None) -> Member | None:
    """The upload's list of the whole country's blocks, if that is what it holds."""
    first, *others = candidates(path, layer)[0]
    return first if not others and first.ending in TEXT and national.is_national(first) else None


def read_layer(path: Path, layer: str | None = None, crs: str | None = None) -> Layer:
    found, everything = candidates(path, layer)
    if layer is None and len(found) > 1 and all(member.ending in TEXT for member in found):
        if listed := district_files.joined_lists(path.name, found):
            return listed
        raise SeveralLayers(path.name, [member.name for member in found])
    layers = [each for member in found for each in _read(member, everything) if len(each.table)]
    if not layers:
        raise InputError(
            f'"{path.name}" holds no shapes, graph, plan or table. Check that it is the right '
            f"file: {_FORMATS}."
        )
    names = [each.name for each in layers]
    if layer is not None:
        layers = [each for each in layers if _is_called(each.name, layer)]
        if not layers:
            raise InputError(f'"{path.name}" has no layer "{layer}". {suggestion(layer, names)}')
    layers = [each for each in layers if _has_polygons(each)] or layers
    if len(layers) > 1 and (whole := district_files.joined_shapes(path.name, layers)):
        layers, names = [whole], []
    if len(layers) > 1:
        raise SeveralLayers(path.name, [each.name for each in layers])
    limits.check_table(path.name, *layers[0].table.shape)
    names += [member.name for member in _usable(everything) if member not in found]
    (read,) = layers
    if read.fault:
        raise read.fault
    beside = tuple(name for name in names if name != read.name)
    return replace(read, table=_plain(read.table), crs=crs or read.crs, beside=beside)


def _has_polygons(layer: Layer) -> bool:
    shapes = () if layer.shapes is None else layer.shapes
    return any(shape is not None and "Polygon" in shape.geom_type for shape in shapes)


def _read(member: Member, beside: list[Member]) -> list[Layer]:
    if member.ending in TEXT:
        return [read_text(member)]
    # Loaded late: a plain table needs neither GEOS nor GDAL.
    from districtlens.data.files import gis_files, json_files, kml_files

    try:
        match member.ending:
            case ".shp" | ".dbf":
                return [gis_files.read_shapefile(member, beside)]
            case ".gpkg":
                return gis_files.read_geopackage(member)
            case ".parquet" | ".geoparquet":
                return [gis_files.read_parquet(member)]
            case ".kml":
                return kml_files.read_kml(member)
            case ".xlsx" | ".xlsm":
                return read_workbook(member)
        return json_files.read_json(member)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # Each library has its own ways of failing on a malformed file.
        raise InputError(
            f'"{member.name}" is damaged, or is not really a {member.ending} file. Download or '
            "export it again."
        ) from error


def _plain(table: Any) -> Any:
    """The table with distinct names, and nothing in it but numbers and text."""
    columns = (table.iloc[:, position] for position in range(table.shape[1]))
    kept = [cells if cells.dtype.kind in "iuf" else cells.astype("str") for cells in columns]
    names = distinct_names([str(name) for name in table.columns])
    return pd.DataFrame(dict(zip(names, kept, strict=True)), index=table.index)
