"""A plan that was taken out of a study does not travel in a file that it shared with another."""

import io
import zipfile
from pathlib import Path

import geopandas
import gerrychain
import pandas as pd
import pytest

import districtlens
from districtlens.data.files.reading import read_layer
from districtlens.study.editing import with_plan, without_plan
from districtlens.study.file import study_paths
from districtlens.study.sources import PlanSource
from tests.toy_state import toy_study


def write_plans(kind, units, path):
    kept = pd.DataFrame({"ID": units["ID"], "District": units["ROWS"]})
    secret = kept.assign(District="secret " + units["BLOCKS"].astype(str))
    if kind == "sheets":
        with pd.ExcelWriter(path / "plans.xlsx") as book:
            kept.to_excel(book, sheet_name="Kept", index=False)
            secret.to_excel(book, sheet_name="Draft", index=False)
        return {"path": str(path / "plans.xlsx"), "layer": "Kept"}
    if kind == "layers":
        for name, plan in (("Kept", kept), ("Draft", secret)):
            shapes = units[["geometry"]].assign(District=plan["District"]).dissolve("District")
            shapes.to_file(path / "plans.gpkg", layer=name)
        return {"path": str(path / "plans.gpkg"), "layer": "Kept"}
    both, choice = kept.assign(Draft=secret["District"]), {"column": "District"}
    if kind == "rows":
        both = pd.concat([kept.assign(Plan="Kept"), secret.assign(Plan="Draft")])
        choice = {"select": "Kept"}
    both.to_csv(path / "plans.csv", index=False)
    return {"path": str(path / "plans.csv"), **choice}


@pytest.mark.parametrize("kind", ["sheets", "layers", "rows", "columns"])
def test_a_bundle_holds_only_the_plan_that_was_read_and_replays(toy, tmp_path, kind):
    file = toy.folder / "toy.geojson"
    plan = {"name": "Mine", **write_plans(kind, geopandas.read_file(file), tmp_path)}
    study = toy_study(str(file), steps=300).replace(plans=[plan])
    districtlens.run(study, progress=False).export("bundle", tmp_path / "bundle.zip")
    with zipfile.ZipFile(tmp_path / "bundle.zip") as bundle:
        (name,) = [name for name in bundle.namelist() if "plans." in name]
        assert "secret" not in pd.read_parquet(io.BytesIO(bundle.read(name))).to_csv()
    districtlens.run(tmp_path / "bundle.zip", progress=False)  # raises if any figure differs


@pytest.mark.parametrize("kind", ["shapes", "graph", "table"])
def test_a_removed_plan_that_was_a_column_is_blank_in_the_bundle(toy, tmp_path, kind):
    units = geopandas.read_file(toy.folder / "toy.geojson")
    drafted = units.assign(DRAFT="secret " + units["BLOCKS"].astype(str))
    file, tables = tmp_path / "units.geojson", []
    (units if kind == "table" else drafted).to_file(file)
    if kind == "graph":
        gerrychain.Graph.from_geodataframe(drafted.to_crs(5070)).to_json(
            file := tmp_path / "units.json"
        )
    if kind == "table":
        drafted[["ID", "DRAFT"]].to_csv(tmp_path / "more.csv", sep=";", index=False)
        tables = [{"path": str(tmp_path / "more.csv")}]
    study = toy_study(str(file), steps=300).replace(tables=tables)
    # The last three were picked by mistake, and the study still counts them.
    for column in ("draft", "ROWS", "POP", "BVAP", "PD"):
        name = f"From {column}"
        study = without_plan(with_plan(study, PlanSource(name=name, column=column)), name)
    districtlens.run(study, progress=False).export("bundle", tmp_path / "bundle.zip")
    replayed = districtlens.run(tmp_path / "bundle.zip", progress=False)
    assert replayed.replayed
    for path in study_paths(replayed.study):
        assert "secret" not in read_layer(Path(path)).table.to_csv()


@pytest.mark.parametrize("name", ["more.csv", "new & old.csv"])
@pytest.mark.parametrize("removed", ["", "DRAFT", "{}:DRAFT"])
def test_columns_called_after_their_table_keep_their_names_and_values(toy, tmp_path, name, removed):
    units = geopandas.read_file(toy.folder / "toy.geojson")
    units.assign(DRAFT=units["BLOCKS"]).to_file(tmp_path / "units.geojson")
    more = units[["ID"]].assign(DRAFT=units["ROWS"], POP=units["POP"])
    more.to_csv(tmp_path / name, index=False)
    study = toy_study(str(tmp_path / "units.geojson"), steps=300)
    study = study.replace(
        units=study.units.replace(population=f"{name}:POP"), tables=[{"path": str(tmp_path / name)}]
    )
    for column in ("DRAFT", f"{name}:DRAFT"):
        study = with_plan(study, PlanSource(name=column, column=column))
    study = without_plan(study, removed.format(name))
    districtlens.run(study, progress=False).export("bundle", tmp_path / "bundle.zip")
    assert districtlens.run(tmp_path / "bundle.zip", progress=False).replayed
