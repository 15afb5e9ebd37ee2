"""The one error that users see, and help with wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user can fix. The message is plain text: cause, culprits, next step."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Join names for a sentence: "a, b and c", or "a, b and 7 more"."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """A number with its noun: "1 unit", "2,465 units"."""
    return f"{count:,g} {noun}" if count == 1 else f"{count:,.10g} {plural or noun + 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them when none is near."""
    by_folded = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"The choices are {listing(by_folded.values(), 15) or 'none'}."
