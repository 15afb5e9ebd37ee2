from contextlib import ExitStack

import pytest

from districtlens.server.gate import COOKIE
from districtlens.server.queue import cancel_under
from districtlens.server.workspaces import Workspace
from tests.browser.driving import Server, chromium, visiting


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_visitor(browser, server):
    """Call it for another visitor, with cookies of their own, on the Start page."""
    logged = server.log.stat().st_size
    with ExitStack() as visitors:
        yield lambda **options: visitors.enter_context(visiting(browser, server.url, **options))
        cancel_under(server.home, server.home / "workspaces")  # or a failed test's run would go on
        log = server.log.read_bytes()[logged:].decode(errors="replace")
        assert "A page failed" not in log, log


@pytest.fixture
def page(new_visitor):
    return new_visitor()


@pytest.fixture
def workspace(page, server, monkeypatch):
    """The workspace of `page`, to put studies in directly: then visit /plans?study=ID."""
    monkeypatch.setenv("DISTRICTLENS_HOME", str(server.home))
    token = next(c["value"] for c in page.context.cookies() if c["name"] == COOKIE)
    return Workspace.of(token)
