"""Reading and writing the study file."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomli_w

from districtlens.errors import InputError
from districtlens.storage import FORMAT_VERSION, write_text
from districtlens.study.refused import plain_errors
from districtlens.study.study import Study


def check_format_version(version: object, what: str, newest: int = FORMAT_VERSION) -> None:
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{what} was saved by a newer District Lens (format {version}; this one reads up to "
            f"{newest}). Upgrade District Lens to open it."
        )


def parse_study(data: bytes, name: str) -> Study:
    try:
        text = data.decode("utf-8-sig")
        _refuse_windows_paths(text, name)
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'"{name}" is not a study file: {error}. Correct it and save it as UTF-8 text.'
        ) from None
    check_format_version(values.get("format_version"), f'"{name}"')
    with plain_errors():
        study = Study.model_validate(values)
    # Windows' separator means the same on every system.
    return map_paths(study, lambda path: path.replace("\\", "/")) if "\\" in text else study


def _refuse_windows_paths(text: str, name: str) -> None:
    """Between double quotes a backslash is an escape, so "data\\new" has a line break in it."""
    for number, line in enumerate(text.splitlines(), 1):
        for path in re.findall(r'^[^#]*?\bpath\s*=\s*"([^"]*)"', line):
            if "\\" in re.sub(r"\\(\\|u[0-9A-Fa-f]{4})", "", path):
                mended = re.sub(r"\\+", "/", path)
                raise InputError(
                    f'Line {number} of "{name}" has a Windows path, whose backslashes mean '
                    f'something else between double quotes. Write it as "{mended}".'
                )


def read_study(path: Path) -> Study:
    try:
        return parse_study(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f'Cannot open "{path}": {error.strerror}. Check the path.') from None


def study_text(study: Study) -> str:
    return tomli_w.dumps(study.model_dump(mode="json", exclude_none=True))


def write_study(study: Study, path: Path) -> None:
    write_text(path, study_text(study))


def map_paths(study: Study, change: Callable[[str], str]) -> Study:
    """The study with every file path rewritten. Every file is named by a key called `path`."""

    def visit(value: Any) -> Any:
        if isinstance(value, list):
            return [visit(item) for item in value]
        if isinstance(value, dict):
            return {
                key: change(item) if key == "path" else item if key == "votes" else visit(item)
                for key, item in value.items()
            }
        return value

    return Study.model_validate(visit(study.model_dump(mode="json", exclude_none=True)))


def with_files_renamed(study: Study, change: Callable[[str], str]) -> Study:
    """As `map_paths`, for a change that may reach the files' own names."""
    tables = [table.moved_to(change(table.path)) for table in study.tables]
    return map_paths(study, change).replace(tables=tables)


def study_paths(study: Study) -> list[str]:
    """Every file that the study names, once each."""
    paths: dict[str, str] = {}
    map_paths(study, lambda path: paths.setdefault(path, path))
    return list(paths)
