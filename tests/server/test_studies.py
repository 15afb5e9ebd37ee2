from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from districtlens.data.files.names import safe_name
from districtlens.data.load import load_inputs
from districtlens.errors import InputError
from districtlens.server import sharing
from districtlens.server.tokens import new_token
from districtlens.server.uploaded_studies import open_uploads
from districtlens.server.workspaces import BLANK, Workspace, delete, owner_token
from districtlens.study.file import study_text, write_study
from tests.small_study import precincts, small_study, store

OUTSIDE = [
    "../other/x.zip", "inputs/../../x.zip", "..\\x.zip", "/srv/x.zip", "\\x.zip", "C:x.zip",
    "C:\\x.zip", "\\\\host\\share\\x.zip", "zip://x.zip", "inputs/.. /x.zip",
]  # fmt: skip


@pytest.mark.parametrize("path", OUTSIDE)
def test_a_path_outside_the_folder_is_neither_saved_nor_read(workspace, path):
    folder = store(workspace)
    with pytest.raises(InputError, match="outside its own folder"):
        folder.save(small_study(path=path))
    write_study(small_study(path=path), folder.file)
    with pytest.raises(InputError, match="outside its own folder"):
        _ = folder.study


@given(st.text() | st.text("./\\: acon1", max_size=12))
def test_any_name_becomes_one_that_every_system_accepts(name):
    safe = safe_name(name)
    assert safe == PureWindowsPath(safe).name == safe.strip(". ") != ""
    assert not set(safe) & set('<>:"/\\|?*\0')
    assert safe.partition(".")[0].strip().lower() not in ("con", "nul")
    assert len(safe.encode()) <= 100


def test_an_upload_never_replaces_different_content(workspace):
    folder = store(workspace)
    uploads = [("plan.csv", b"a"), ("plan.csv", b"b"), ("PLAN.CSV", b"c"), ("../plan.csv", b"a")]
    paths = [folder.add_file(*upload) for upload in uploads]
    assert [(folder.path / path).read_bytes() for path in paths] == [b"a", b"b", b"c", b"a"]
    assert paths[0] == paths[3] == "inputs/plan.csv"
    assert len({path.casefold() for path in paths}) == 3


def test_shapefile_parts_stay_together_and_gain_no_stale_part(workspace):
    folder = store(workspace)
    stem = "précincts: " + "long" * 40
    folder.add_files([(f"{stem}.shp", b"shapes"), (f"{stem}.dbf", b"old"), (f"{stem}.prj", b"p")])
    for table in (b"new", b"old"):
        paths = folder.add_files([(f"{stem}.shp", b"shapes"), (f"{stem}.dbf", table)])
        shp = folder.path / paths[0]
        assert shp.with_suffix(".dbf").read_bytes() == table
        assert not shp.with_suffix(".prj").exists()


def test_a_full_workspace_refuses_more_and_keeps_what_it_has(workspace, monkeypatch):
    monkeypatch.setenv("DISTRICTLENS_WORKSPACE_MB", "1")
    folder = store(workspace)
    folder.add_file("first", bytes(600_000))
    with pytest.raises(InputError, match=r"0\.6 MB of the 1 MB allowed.*Delete a study"):
        folder.add_file("second", bytes(600_000))
    with pytest.raises(InputError, match="allowed"):
        workspace.copy(folder, "Copy")
    assert workspace.studies() == [folder]
    store(Workspace.of(new_token())).add_file("another visitor's", bytes(600_000))


def test_a_workspace_finds_only_its_own_studies(workspace):
    other = Workspace.of(new_token())
    theirs = store(other)
    store(workspace)
    assert other.find(theirs.id) == theirs
    assert workspace.find(theirs.id) is None
    assert workspace.find(f"../../{other.key}/studies/{theirs.id}") is None


def test_a_blank_study_opens_but_is_not_listed(workspace):
    blank = workspace.add(BLANK)
    assert workspace.find(blank.id) == blank
    assert workspace.studies() == []


def test_a_shared_study_can_be_read_and_copied_but_not_changed(workspace):
    original = store(workspace)
    token = sharing.share(original)
    shared = sharing.open_shared(token)
    assert shared.study == original.study
    for change in (
        lambda: shared.save(BLANK),
        lambda: shared.add_file("x", b""),
        lambda: shared.require_room(),
        lambda: sharing.share(shared),
        lambda: sharing.revoke(shared),
        lambda: delete(shared),
    ):
        with pytest.raises(InputError, match="shared with you to read"):
            change()
    copy = Workspace.of(new_token()).copy(shared, "Mine")
    assert (copy.path / copy.study.units.path).read_bytes() == precincts()
    assert sharing.share_token(copy) is None
    assert original.study.name == "Squares"


def test_revoking_or_deleting_ends_a_link_for_good(workspace):
    folder = store(workspace)
    first = sharing.share(folder)
    sharing.revoke(folder)
    second = sharing.share(folder)
    assert sharing.open_shared(first) is None
    assert sharing.open_shared(second).path == folder.path
    delete(folder)
    assert sharing.open_shared(second) is None
    with pytest.raises(InputError, match="deleted"):
        folder.save(BLANK)
    assert not folder.path.exists()


def test_the_owner_keeps_one_workspace():
    assert owner_token() == owner_token()


def test_a_study_file_finds_its_uploads_by_name(workspace):
    text = study_text(small_study(path="C:\\Maps\\Squares.GeoJSON")).encode()
    folder = open_uploads(workspace, [("squares.geojson", precincts()), ("my.toml", text)])
    assert (folder.path / folder.study.units.path).read_bytes() == precincts()


def test_a_study_file_without_its_data_names_what_is_missing(workspace):
    text = study_text(small_study(path="../data/squares.geojson")).encode()
    with pytest.raises(InputError, match=r"needs 1 more file: squares\.geojson"):
        open_uploads(workspace, [("my.toml", text)])
    assert workspace.studies() == []


def test_two_files_of_one_name_are_not_guessed_between(workspace):
    plans = [{"name": year, "path": f"{year}/plan.csv"} for year in ("2011", "2021")]
    text = study_text(small_study().replace(plans=plans)).encode()
    with pytest.raises(InputError, match=r"More than one file is called plan\.csv"):
        open_uploads(workspace, [("my.toml", text), ("squares.geojson", b""), ("plan.csv", b"")])


def test_a_table_that_is_stored_under_a_safer_name_keeps_its_columns_names(workspace):
    study, name = small_study(), "new & old.csv"
    study = study.replace(units=study.units.replace(population=f"{name}:POP"))
    rows = "ID,POP\n" + "".join(f"p{row}{column},7\n" for row in range(4) for column in range(4))
    text = study_text(study.replace(tables=[{"path": name}])).encode()
    files = [("squares.geojson", precincts()), (name, rows.encode()), ("my.toml", text)]
    folder = open_uploads(workspace, files)
    assert load_inputs(folder.study, folder.path, folder.cache).population.sum() == 16 * 7
