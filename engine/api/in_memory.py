"""A study of a GeoDataFrame or a graph. The units are saved as a file, which a run then copies."""

import atexit
import shutil
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from geopandas import GeoDataFrame

from districtlens.arrays import Ints
from districtlens.data.files.layer import Layer
from districtlens.data.files.writing import layer_file
from districtlens.errors import InputError, counted, listing
from districtlens.storage import atomic
from districtlens.study.study import Study


def study_from(
    units: Any,
    *,
    population: str,
    plans: Mapping[str, Any],
    id: str | None = None,
    county: str | None = None,
    **sections: Any,
) -> Study:
    """A study of a GeoDataFrame, or of a GerryChain or networkx graph, as it is now.

    Each named plan is a column's name, a GerryChain Partition, a dict or Series by node or index,
    or a list in the units' order. Other arguments are sections of a study file, such as `rules`.
    """
    table, edges = _read_units(units)
    sources = []
    for name, plan in plans.items():
        column = plan if isinstance(plan, str) else f"{name} (plan)"
        if not isinstance(plan, str):
            table[column] = _districts(name, plan, table.index)
        # Every part of a Partition is a district, 0 too.
        not_districts = () if hasattr(plan, "parts") else None
        sources.append({"name": name, "column": column, "not_districts": not_districts})
    path = (
        _save("units.parquet", _geoparquet(table))
        if edges is None
        else _save("units.json", _graph_json(table, edges))
    )
    source = {"path": str(path), "id": id, "population": population, "county": county}
    return Study(**{"units": source, "plans": sources, **sections})


def _read_units(units: Any) -> tuple[Any, Ints | None]:
    """A table of our own, with a row for each unit; and for a graph, the rows that adjoin."""
    if isinstance(units, GeoDataFrame) and units.active_geometry_name is not None:
        return units.copy(), None
    if isinstance(units, nx.Graph):
        nodes = names = list(units)
        fields = [units.nodes[node] for node in nodes]
    elif not isinstance(units, pd.DataFrame) and hasattr(units, "node_data"):
        nodes = list(units)
        names = list(map(units.original_nx_node_id_for_internal_node_id, nodes))
        fields = list(map(units.node_data, nodes))
    else:
        raise InputError(
            f"The units are a {type(units).__name__} with no shapes or neighbours. Give a "
            "GeoDataFrame, or a GerryChain or networkx graph. To name a file, use Study."
        )
    row = {node: position for position, node in enumerate(nodes)}
    table = pd.DataFrame(fields, pd.Index(names, tupleize_cols=False))
    edges = [(row[node], row[other]) for node in nodes for other in units.neighbors(node)]
    return table, np.array(edges, np.int64)


def _districts(name: str, plan: Any, units: Any) -> list[str | None]:
    """Each unit's district."""
    if hasattr(plan, "parts"):
        # GerryChain renumbers the nodes inside a Partition, and only its graph knows how.
        if not hasattr(plan, "graph"):
            raise InputError(f'For "{name}", give the Partition itself, and not its assignment.')
        original = plan.graph.original_nx_node_id_for_internal_node_id
        plan = {original(node): district for node, district in plan.assignment.items()}
    if isinstance(plan, Mapping | pd.Series):
        if not (units.is_unique and len(dict(plan.items())) == len(plan)):
            raise InputError(f'"{name}" cannot be matched on an index that repeats. Reset it.')
        plan = dict(plan.items())
        if strangers := [unit for unit in plan if unit not in units]:
            raise InputError(
                f'"{name}" assigns {counted(len(strangers), "unit")} that the units lack: '
                f"{listing(strangers)}. Key it by the graph's nodes or the table's index."
            )
        plan = [plan.get(unit) for unit in units]
    if len(plan) != len(units):
        raise InputError(
            f'"{name}" lists {counted(len(plan), "district")} for {counted(len(units), "unit")}. '
            "Give one for each unit, in their order."
        )
    return [None if pd.isna(district) else str(district) for district in plan]


def _geoparquet(table: Any) -> bytes:
    named = [name for name in table.index.names if name is not None and name not in table]
    table = table.reset_index(named) if named else table
    # Parquet takes one type a column; the reader turns text back into numbers.
    mixed = [name for name, kind in table.dtypes.items() if kind == "object"]
    table = table.astype(dict.fromkeys(mixed, "str")).rename(columns=str)
    table.to_parquet(file := BytesIO(), index=False)
    return file.getvalue()


def _graph_json(table: Any, edges: Ints) -> bytes:
    table = table.drop(columns="geometry", errors="ignore").rename(columns=str)
    if "id" not in table or not table["id"].is_unique:
        table["id"] = list(map(str, table.index))
    return layer_file(Layer("units", table, edges=edges))[1]


def _save(name: str, data: bytes) -> Path:
    path = _folder() / sha256(data).hexdigest()[:20] / name
    with atomic(path) as file:
        file.write(data)
    return path


@cache
def _folder() -> Path:
    """It lasts as long as the process, because copies of a study keep only the path."""
    folder = mkdtemp(prefix="districtlens-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
