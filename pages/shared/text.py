"""Words on a page: headers, guidance, errors, and users' text kept as text."""

import errno
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import streamlit as st

from districtlens.errors import InputError
from districtlens.study.refused import plain_errors

DISK_FULL = (
    "The server's disk is full, so that was not saved. Your earlier work is safe. Delete a study "
    "that you no longer need, or free some space, and try again."
)
# A page has controls where a study file has keys.
_FOR_STUDY_FILES = re.compile(r" \([^()]* in a study file\)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, emoji and arrows even in escaped text. An empty span breaks them up.
_STILL_LIVE = re.compile(
    r"(?<=\\[:@])(?=\S)|(?<=www)(?=\\\.)|(?<=\\[-<>~])(?=\\[-=>])", re.IGNORECASE
)


def plain(text: object) -> str:
    """Markdown that shows the text as it is, on one line."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _STILL_LIVE.sub(":gray[]", escaped)


def bullets(sentences: Iterable[object]) -> str:
    return "\n".join(f"- {plain(sentence)}" for sentence in sentences)


def header(title: str, lead: str = "") -> None:
    """The top of a page. Both parts are Markdown, so pass users' text through `plain`."""
    st.title(title, anchor=False)
    if lead:
        st.container(key="page-lead").markdown(lead)


def do_first(message: str, page: str, label: str) -> NoReturn:
    """Say what must be done before this page has anything to show, link there, and stop."""
    with st.container(border=True):
        st.markdown(message)
        st.page_link(page, label=label, icon=":material/arrow_forward:")
    st.stop()


def explain(error: BaseException) -> str | None:
    """The plain message for an error that the user can do something about."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DISK_FULL
    return None


def show_problem(message: str) -> None:
    message = _FOR_STUDY_FILES.sub("", message)
    st.error("\n\n".join(plain(line) for line in message.splitlines()), icon=":material/error:")


@contextmanager
def problems(stop: bool = False, show: Callable[[str], None] = show_problem) -> Iterator[None]:
    """Show bad input or a full disk as one message, in place of the rest of the block."""
    try:
        with plain_errors(keyed=False):
            yield
    except (InputError, OSError) as error:
        message = explain(error)
        if message is None:
            raise
        show(message)
        if stop:
            st.stop()
