"""Each visitor's private folder of studies. The server keeps only a hash of the visitor's token."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from threading import Lock
from typing import Self

from districtlens.errors import InputError
from districtlens.server import settings, sharing, workspace_tokens
from districtlens.server.queue import cancel_under
from districtlens.server.studies import StudyFolder, disk_used
from districtlens.server.tokens import new_token
from districtlens.server.trash import Removal, Trash
from districtlens.storage import patiently, remove
from districtlens.study.refused import plain_errors
from districtlens.study.sources import UnitsSource
from districtlens.study.study import Study
from districtlens.study.undoing import undone

BLANK = Study(units=UnitsSource())
TRANSIENT = (".partial", ".lock")

_admitting = Lock()


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def of(cls, token: str) -> Self:
        return cls(workspace_tokens.folder_of(token))

    @property
    def key(self) -> str:
        """Names the workspace without opening it."""
        return self.path.name

    def create(self) -> Self:
        with _admitting:
            if not self.path.is_dir():
                _require_vacancy(self.path)
                self.path.parent.mkdir(mode=0o700, exist_ok=True)
                self.path.mkdir(exist_ok=True)
        return self

    def find(self, study_id: str) -> StudyFolder | None:
        path = self.path / "studies" / study_id
        known = re.fullmatch(r"[0-9a-f]{12}", study_id) and path.is_dir()
        return StudyFolder(path) if known else None

    def reach(self, wanted: str) -> StudyFolder | None:
        """One of this workspace's studies by its id, or anyone's by its shared token."""
        return self.find(wanted) or sharing.open_shared(wanted)

    def studies(self) -> list[StudyFolder]:
        """The most recently changed first, without those that were begun and left blank."""
        found = filter(None, (self.find(path.name) for path in self.path.glob("studies/*")))
        return sorted(filterfalse(_is_blank, found), key=changed_at, reverse=True)

    @contextmanager
    def building(self) -> Iterator[StudyFolder]:
        """A new, empty study folder, which is removed again if filling it fails."""
        folder = StudyFolder(self.create().path / "studies" / secrets.token_hex(6))
        folder.path.mkdir(parents=True)
        try:
            folder.require_room()
            yield folder
            folder.require_room()
        except BaseException:
            cancel_under(settings.home(), folder.path)
            shutil.rmtree(folder.path, ignore_errors=True)
            raise

    def add(self, study: Study) -> StudyFolder:
        with self.building() as folder:
            folder.save(study)
        return folder

    def run(self, folder: StudyFolder) -> None:
        from districtlens.server.run_jobs import submit_run

        folder.require_room()
        submit_run(settings.home(), folder.path, self.key)

    def copy(self, source: StudyFolder, name: str) -> StudyFolder:
        """A study of this workspace with the source's files and runs, and no shared link."""
        study = source.study.replace(name=name)
        with self.building() as folder:
            folder.require_room(disk_used(source.path))
            for path in sorted(source.path.rglob("*")):
                if path.is_file() and path != source.file and path.suffix not in TRANSIENT:
                    target = folder.path / path.relative_to(source.path)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with suppress(FileNotFoundError):  # the worker may have just replaced it
                        shutil.copyfile(path, target)
            folder.save(study)  # last, so that a copy cut short is never taken for a whole one
        return folder

    def restore(self, entry: Path) -> None:
        """Put back something from the trash, keeping all that was done since."""
        trash = Trash(self.path)
        if (removal := trash.entries().get(entry)) is None:
            return
        try:
            if removal.edit:
                before, after = removal.edit
                with plain_errors(keyed=False):
                    folder = StudyFolder(self.path / "studies" / removal.study)
                    folder.edit(lambda now: undone(before, after, now))
            elif (place := self.path / str(removal.place)).exists():
                raise InputError("It has been made again since. Delete the newer one first.")
            else:
                patiently(lambda: (entry / "folder").rename(place))
        except InputError as error:
            raise InputError(f"Could not put back {removal.what}. {error}") from None
        trash.forget(entry)


def _require_vacancy(newcomer: Path) -> None:
    """The owner always has a place. A visitor who stored nothing gives one up at need."""
    owner = workspace_tokens.stored_owner_token()
    owners = workspace_tokens.folder_of(owner) if owner else None
    visitors = [path for path in newcomer.parent.glob("*/") if path != owners]
    if newcomer == owners or len(visitors) < settings.most_workspaces():
        return
    for path in visitors:
        for empty in (path / "studies", path):
            with suppress(OSError):
                empty.rmdir()
    if sum(path.is_dir() for path in visitors) >= settings.most_workspaces():
        raise InputError(
            "This server has no room for another visitor. If you have a private link to it, open "
            "that. Otherwise ask whoever runs it to remove old workspaces, or to raise "
            "DISTRICTLENS_WORKSPACES."
        )


def _is_blank(folder: StudyFolder) -> bool:
    try:
        study = folder.study
        return (
            not (study.units.path or study.units.state or study.plans) and study.name == BLANK.name
        )
    except InputError:
        return False


def changed_at(folder: StudyFolder) -> float:
    return (folder.file if folder.file.exists() else folder.path).stat().st_mtime


def discard(folder: StudyFolder, what: str) -> Path:
    """Move a study to the trash. Its shared link does not come back with it."""
    _retire(folder)
    return folder.trash.put(Removal(what=what, study=folder.id, place=f"studies/{folder.id}"))


def delete(folder: StudyFolder) -> None:
    """For good. This writes nothing, so it works on a full disk."""
    _retire(folder)
    remove(folder.path)
    folder.trash.empty(folder.id)


def _retire(folder: StudyFolder) -> None:
    folder.require_writable()
    sharing.revoke(folder)
    cancel_under(settings.home(), folder.path)


def owner_token() -> str:
    """The token of whoever runs the server. It is stored, so clearing cookies loses nothing."""
    if (token := workspace_tokens.stored_owner_token()) is None:
        workspace_tokens.store_owner_token(token := new_token())
    Workspace.of(token).create()
    return token
