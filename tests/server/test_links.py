"""Private links, the number of workspaces, and who is served a download."""

import pytest
from starlette.requests import Request

from districtlens.errors import InputError
from districtlens.pages.shared import streamlit_internals
from districtlens.pages.shared.text import explain
from districtlens.server import downloads, sharing, workspace_tokens
from districtlens.server.gate import COOKIE
from districtlens.server.tokens import key_of, new_token
from districtlens.server.workspaces import Workspace, owner_token
from tests.small_study import store


def test_a_replaced_link_keeps_the_folder_and_its_shared_links(home):
    tokens = [owner_token()]
    workspace = Workspace.of(tokens[0])
    assert workspace.path == home / "workspaces" / key_of(tokens[0])  # as format 1 has it
    shared = sharing.share(folder := store(workspace))
    for _ in range(2):
        intruders, new = (
            workspace_tokens.propose(workspace.path),
            workspace_tokens.propose(workspace.path),
        )
        assert workspace_tokens.is_current(tokens[-1]) and not workspace_tokens.is_current(new)
        for token in (new, new, intruders, *tokens):
            workspace_tokens.adopt(token)
        assert not any(map(workspace_tokens.is_current, [intruders, *tokens]))
        assert (
            workspace_tokens.is_current(new)
            and Workspace.of(new) == workspace
            and owner_token() == new
        )
        tokens.append(new)
    assert sharing.open_shared(shared).path == folder.path


def test_only_workspaces_with_work_in_them_use_up_the_limit(monkeypatch):
    monkeypatch.setenv("DISTRICTLENS_WORKSPACES", "2")
    owner = Workspace.of(owner_token())
    for _ in range(5):
        Workspace.of(new_token()).create()
    first, second = (Workspace.of(new_token()) for _ in range(2))
    store(first)
    store(second)
    with pytest.raises(InputError, match="no room for another visitor"):
        store(Workspace.of(new_token()))
    assert owner.path.is_dir()
    monkeypatch.setenv("DISTRICTLENS_WORKSPACES", "1")
    for welcome in (owner, first, second):
        store(welcome)


def test_access_is_checked_before_a_download_is_made_and_again_after(workspace):
    reader, folder = new_token(), store(workspace)

    def offer(make=lambda: b"data"):
        shared = sharing.share(folder)
        return downloads.post(downloads.Offer(Workspace.of(reader), shared, make, explain))

    def fetch(address, token=reader):
        cookie, wanted = f"{COOKIE}={token}".encode(), {"token": address}
        scope = {"type": "http", "headers": [(b"cookie", cookie)], "path_params": wanted}
        response = downloads.serve_download(Request(scope))
        return response.body.decode() if response.status_code != 404 else None

    address = offer()
    assert [fetch(address, new_token()), fetch(address), fetch(address)] == [None, "data", None]
    assert fetch(offer(lambda: 1 / 0)) == downloads.FAULT
    assert fetch(offer(lambda: sharing.revoke(folder) or b"data")) is None
    address = offer()
    sharing.revoke(folder)
    assert fetch(address) is None


def test_the_server_does_not_start_on_a_streamlit_that_has_moved_its_routes(monkeypatch):
    monkeypatch.setattr(streamlit_internals.starlette_routes, "BASE_ROUTE_MEDIA", "files")
    with pytest.raises(RuntimeError, match="cannot keep visitors apart"):
        streamlit_internals.check()
