"""Who is visiting, and which study this tab has open.

The workspace comes from a cookie. The study comes from the address (?study=...), so each tab has
its own, and it survives a refresh or a restart of the server.
"""

from collections.abc import Callable
from functools import wraps
from typing import NoReturn, ParamSpec

import streamlit as st

from districtlens.errors import InputError
from districtlens.pages.shared.text import do_first, show_problem
from districtlens.server.gate import COOKIE
from districtlens.server.studies import StudyFolder
from districtlens.server.tokens import is_token
from districtlens.server.workspaces import Workspace

START = "pages/start/page.py"
Given = ParamSpec("Given")


def workspace_token() -> str:
    token = st.context.cookies.get(COOKIE, "")
    if not is_token(token):
        show_problem(
            "District Lens keeps your studies private with one cookie, and your browser did not "
            "send it. Allow cookies for this site, then reload the page."
        )
        st.stop()
    return token


def workspace() -> Workspace:
    return Workspace.of(workspace_token())


def follow_address(names_study: bool) -> None:
    """Settle which study this tab has open. The shell calls this before any page runs.

    An address that is meant to be handed round, such as a lesson's, never names the study.
    """
    state = st.session_state
    state.pop("_shown", None)
    if switched := "_switch" in state:
        study_id, carried = state["_switch"]
        for key in set(state) - {"study"}:  # nothing typed for one study may reach another
            del state[key]
        state.update(carried, study=study_id, _open=study_id)
    elif "_open" not in state:
        latest = (folder.id for folder in workspace().studies())
        state["_open"] = st.query_params.get("study") or next(latest, "")
        if not names_study:
            st.query_params.pop("study", None)
    if not names_study:
        return
    if state["_open"] and "study" not in state and "study" not in st.query_params:
        state["study"] = st.query_params["study"] = state["_open"]
    elif state.get("study") == "" and not switched:  # coming from an address that names none
        state["study"] = st.query_params.get("study") or state["_open"]
    # Only a widget's query parameter survives a change of page. The style sheet hides it.
    wanted = st.sidebar.text_input("Open study", key="study", bind="query-params")
    if wanted and wanted != state["_open"]:
        # The browser's Back button led to another study, and the page still holds this one's input.
        st.html("<script>location.reload()</script>", unsafe_allow_javascript=True)
        st.stop()


def optional_study() -> StudyFolder | None:
    """The open study, looked up afresh so that a revoked link stops working at once."""
    wanted = st.session_state.get("_open", "")
    return workspace().reach(wanted)


def current_study() -> StudyFolder:
    """The open study, known to be readable. Otherwise the page says what to do, and stops."""
    folder = optional_study()
    if folder is None:
        message = "No study is open yet. Try the example, pick a state or upload your own files."
        if st.session_state.get("_open"):
            message = (
                "This study is not available. It may have been deleted, its shared link may have "
                "been revoked, or it may belong to another workspace."
            )
        do_first(message, START, "Go to Start")
    try:
        _ = folder.study
    except InputError as error:
        show_problem(str(error))
        do_first("Your other studies are not affected.", START, "Go to Start")
    st.session_state["_shown"] = st.session_state["_open"]
    return folder


def shown_study() -> str | None:
    """The id or shared token by which this page read a study, if it read one."""
    return st.session_state.get("_shown")


def panel(
    every: float | None = None,
) -> Callable[[Callable[Given, None]], Callable[Given, None]]:
    """A part of a study's page that redraws by itself, for as long as the visitor may see it."""

    def decorate(show: Callable[Given, None]) -> Callable[Given, None]:
        @wraps(show)
        def if_still_open(*arguments: Given.args, **named: Given.kwargs) -> None:
            if optional_study() is None:
                st.rerun()
            show(*arguments, **named)

        return st.fragment(if_still_open, run_every=every)

    return decorate


def can_edit() -> bool:
    folder = optional_study()
    return folder is not None and folder.writable


def open_study(folder: StudyFolder | None, page: str, **carried: object) -> NoReturn:
    """Go to a page with another study open, or none. Only `carried` stays in session state."""
    st.session_state["_switch"] = (folder.id if folder else "", carried)
    st.switch_page(page)
