"""A setting that is refused, in words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from districtlens.errors import InputError

_BOUNDS = {"greater than or equal to": "at least", "less than or equal to": "at most"}


class RefusedSetting(InputError):
    """The message names the key. A page has none to name, and gives only the `reason`."""

    def __init__(self, where: str, reason: str) -> None:
        self.reason = reason if reason.endswith("?") else f"{reason}."
        super().__init__(f"In {where}: {self.reason}")


@contextmanager
def plain_errors(keyed: bool = True) -> Iterator[None]:
    try:
        try:
            yield
        except ValidationError as error:
            raise RefusedSetting(*_first_problem(error)) from None
    except RefusedSetting as refusal:
        if keyed:
            raise
        raise InputError(f"That cannot be used: {refusal.reason}") from None


def _first_problem(error: ValidationError) -> tuple[str, str]:
    # A setting with several allowed forms fails once for each, and the path gains the form's name.
    problems: dict[str, list[str]] = {}
    for problem in error.errors():
        path = [part for part in problem["loc"] if isinstance(part, int) or part.isidentifier()]
        where = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        reason = re.sub(r"^(Input|String|Tuple|Dictionary) ", "it ", reason)
        reason = re.sub("|".join(_BOUNDS), lambda found: _BOUNDS[found[0]], reason)
        reason = reason.replace("a valid tuple", "a list").replace(" after validation", "")
        if problem["type"] == "missing":
            reason = "this is required"
        elif not isinstance(problem["input"], dict):
            reason += f" (it is {str(problem['input'])[:60] or 'empty'})"
        problems.setdefault(where or "the study", []).append(reason)
    where, reasons = next(iter(problems.items()))
    return where, ", or ".join(reasons)
