"""What was removed from a workspace. It can be put back for a week, unless its room is needed."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel, ValidationError

from districtlens.errors import InputError
from districtlens.storage import patiently, write_text
from districtlens.study.study import Study

DAYS_KEPT = 7
MOST_KEPT = 100


class Removal(BaseModel):
    """A folder that was taken from `place`, or an edit that took something out of a study."""

    what: str
    study: str  # its id
    place: str | None = None  # relative to the workspace
    edit: tuple[Study, Study] | None = None  # the study before and after


@dataclass(frozen=True)
class Trash:
    """Lies outside every study's folder, so that no link, copy or bundle carries what is in it."""

    workspace: Path

    def put(self, removal: Removal) -> Path:
        entry = self.workspace / "trash" / str(time.time_ns())
        write_text(entry / "removal.json", removal.model_dump_json())
        if removal.place:
            patiently(partial((self.workspace / removal.place).rename, entry / "folder"))
        return entry

    def entries(self) -> dict[Path, Removal]:
        """The newest first. Those that are too old are deleted."""
        found, oldest = {}, time.time() - DAYS_KEPT * 24 * 3600
        for number, entry in enumerate(sorted(self.workspace.glob("trash/*"), reverse=True)):
            with suppress(OSError, ValidationError, InputError):  # another tab may be restoring it
                if number >= MOST_KEPT or entry.stat().st_mtime < oldest:
                    self.forget(entry)
                else:
                    data = (entry / "removal.json").read_bytes()
                    found[entry] = Removal.model_validate_json(data)
        return found

    def forget(self, entry: Path) -> None:
        shutil.rmtree(entry, ignore_errors=True)

    def empty(self, study: str | None = None) -> None:
        """Delete for good everything, or all that came from one study."""
        for entry, removal in self.entries().items():
            if study in (None, removal.study):
                self.forget(entry)
