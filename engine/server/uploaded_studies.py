"""Turning a replay bundle, or a study file and its data files, into a stored study."""

from pathlib import PureWindowsPath

from districtlens.data.files.names import safe_name
from districtlens.errors import InputError, counted, listing
from districtlens.server.studies import StudyFolder, Upload
from districtlens.server.workspaces import Workspace
from districtlens.study.file import parse_study, study_paths, with_files_renamed


def open_uploads(workspace: Workspace, uploads: list[Upload]) -> StudyFolder:
    study_files = [upload for upload in uploads if upload[0].lower().endswith(".toml")]
    if len(study_files) == 1:
        others = [upload for upload in uploads if upload is not study_files[0]]
        return _open_study_file(workspace, study_files[0], others)
    bundles = [data for name, data in uploads if name.lower().endswith(".zip")]
    if len(bundles) == 1 and not study_files:  # as beside a study file, strays are passed over
        return _replay(workspace, bundles[0])
    raise InputError(
        f"{listing(name for name, _ in uploads)}: expected one study file (.toml) with its data "
        "files, or one replay bundle (.zip). Remove any others from the list. To begin from "
        "shapes, choose “Upload your files”."
    )


def _replay(workspace: Workspace, bundle: bytes) -> StudyFolder:
    from districtlens.reporting.bundle import unpack_bundle

    with workspace.building() as folder:
        unpack_bundle(bundle, folder.path)
        workspace.run(folder)
    return folder


def _open_study_file(workspace: Workspace, file: Upload, others: list[Upload]) -> StudyFolder:
    study = parse_study(file[1], file[0])
    wanted = [_last_name(path) for path in study_paths(study)]
    given = [_last_name(name) for name, _ in others]
    if missing := [path for path in study_paths(study) if _last_name(path) not in given]:
        raise InputError(
            f'"{file[0]}" needs {counted(len(missing), "more file")}: '
            f"{listing(PureWindowsPath(path).name for path in missing)}. Add what is missing to "
            "the upload."
        )
    if twice := {name for name in wanted if wanted.count(name) > 1 or given.count(name) > 1}:
        raise InputError(
            f"More than one file is called {listing(sorted(twice))}, and an upload does not keep "
            "folders. Give each file its own name, in the study file too."
        )
    with workspace.building() as folder:
        stored = dict(zip(given, folder.add_files(others), strict=True))
        folder.save(with_files_renamed(study, lambda path: stored[_last_name(path)]))
    return folder


def _last_name(path: str) -> str:
    return safe_name(path).casefold()
