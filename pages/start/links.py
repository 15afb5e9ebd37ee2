"""The links that let someone in: the workspace's private one, and a study's read-only one."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import streamlit as st

from districtlens.pages.shared.browser import call
from districtlens.pages.shared.session import workspace_token
from districtlens.pages.shared.text import problems
from districtlens.server import settings, sharing, workspace_tokens
from districtlens.server.private_link import private_path
from districtlens.server.studies import StudyFolder, disk_used, in_megabytes
from districtlens.server.workspaces import Workspace


def _site() -> str:
    """This server's public address, or else the one by which this browser knows it."""
    parts = urlsplit(st.context.url or "")
    return settings.public_url() or f"{parts.scheme}://{parts.netloc}"


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host.rpartition(".")[2] == "localhost"


def _limit_of_links() -> str | None:
    """Why a link made here would not open on another computer."""
    host = urlsplit(_site()).hostname or ""
    if settings.public_url() or not _is_loopback(host):
        return None
    if st.get_option("server.address") in ("0.0.0.0", "::"):
        return (
            "As it stands, a link works only on this computer. For others on your network, "
            f"replace `{host}` in it with this computer's name or address."
        )
    return (
        "A link works only on this computer, because District Lens runs here alone. To show "
        "someone else, send them the report or the replay bundle from the Findings page."
    )


def show_private_link(mine: Workspace) -> None:
    where = " on this computer" if _limit_of_links() else ""
    st.markdown(
        f"Only this browser can see your studies. This link opens them in another browser{where}, "
        "or after you clear your cookies. **Keep it like a password:** whoever has it can read, "
        "change and delete all of them."
    )
    st.code(_site() + private_path(workspace_token()), language=None, wrap_lines=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        used, allowed = disk_used(mine.path), settings.workspace_bytes()
        st.caption(f"Your studies use {in_megabytes(used)} of {in_megabytes(allowed)}.")
        replace = st.button("Replace this link", icon=":material/lock_reset:")
    if replace:
        st.session_state.pop("next-link", None)
        _replace(mine)


@st.dialog("Replace your private link")
def _replace(mine: Workspace) -> None:
    st.markdown(
        "The old link will stop working, and every other browser that used it will lose access at "
        "once. This browser keeps your studies, and the new link will be where the old one was. "
        "Read-only links stay until you revoke them."
    )
    if st.button("Replace it", type="primary"):
        with problems():
            if "next-link" not in st.session_state:  # a double click must not make two
                st.session_state["next-link"] = workspace_tokens.propose(mine.path)
            call("leaveFor", private_path(st.session_state["next-link"]))


@st.dialog("Share study", width="medium", on_dismiss="rerun")
def share(folder: StudyFolder) -> None:
    if limit := _limit_of_links():
        st.warning(limit, icon=":material/computer:")
    who = "Whoever opens the link" if limit else "Anyone who has the link and can reach this server"
    st.markdown(
        f"{who} can read this study, download its data and results, and make a copy of their own. "
        "They cannot change it or see your other studies."
    )
    with problems():
        if token := sharing.share_token(folder):
            page = "findings" if folder.has_runs else "plans"
            st.code(f"{_site()}/{page}?study={token}", language=None, wrap_lines=True)
            if st.button("Revoke link", icon=":material/link_off:"):
                sharing.revoke(folder)
                st.rerun(scope="fragment")
        elif st.button("Create read-only link", type="primary", icon=":material/link:"):
            sharing.share(folder)
            st.rerun(scope="fragment")
