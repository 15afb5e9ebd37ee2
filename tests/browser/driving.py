"""A real server and a real browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
FAILURES = '[data-testid="stException"], .st-key-page-failure'
LAUNCH = "import sys; from districtlens.server.launch import launch; launch(port=int(sys.argv[1]), open_browser=False)"  # noqa: E501

expect.set_options(timeout=60_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)


class Server:
    """The app on a free loopback port. `command` is given the port as its last argument."""

    def __init__(self, home, command=(sys.executable, "-c", LAUNCH), cwd=ROOT, **environment):
        self.home, self.command, self.cwd = Path(home), command, cwd
        self.environment = {"DISTRICTLENS_HOME": str(home), **environment}
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home.with_name(f"{self.home.name}.log")

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.port)],
                cwd=self.cwd,
                env={**os.environ, **self.environment},
                stdout=log,
                stderr=log,
            )
        wait_until(self._listening, "the server")
        return self

    def _listening(self):
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        """Kill the server and its worker, as a power cut would."""
        server = psutil.Process(self.process.pid)
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.stop()


@contextmanager
def chromium():
    # The shell is the same engine without the windows around it, which are costly to open.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


def watched(browser, **options):
    """A browser's context in whose tabs `settle` works."""
    context = browser.new_context(**options)
    context.set_default_timeout(60_000)
    context.add_init_script(path=Path(__file__).with_name("watcher.js"))
    return context


@contextmanager
def visiting(browser, url, size=(1366, 768)):
    """A new visitor on the Start page. Any outside request or failed page fails the block."""
    viewport = {"width": size[0], "height": size[1]}
    context = watched(browser, base_url=url, viewport=viewport, ignore_https_errors=True)
    outside = []

    def watch_request(request):
        address = urlsplit(request.url)
        if address.scheme in ("http", "https") and address.netloc != urlsplit(url).netloc:
            outside.append(request.url)

    def watch_console(message):
        if "Content Security Policy" in message.text:
            outside.append(message.text)

    context.on("request", watch_request)
    context.on("console", watch_console)
    try:
        page = context.new_page()
        visit(page, "/")
        yield page
        for tab in context.pages:
            assert not tab.locator(FAILURES).count(), "a page failed: see the server's log"
        assert not outside, f"outside requests: {outside}"
    finally:
        context.close()


def settle(page, seconds=120):
    """Wait until the script has been at rest for a moment, and check that it did not fail.

    Returns that moment's length in seconds.
    """
    # Each wait has a name of its own, so a page that loads anew meanwhile just starts it again.
    wait, is_over = str(time.monotonic_ns()), "wait => secondsRested(wait)"
    rested = page.wait_for_function(is_over, arg=wait, timeout=seconds * 1000, polling=25)
    assert not page.locator(FAILURES).count(), "the page failed: see the server's log"
    return float(str(rested))


def visit(page, address):
    """Load an address afresh, as a typed link or a bookmark would."""
    page.goto(address)
    settle(page)


def nav_link(page, title):
    return page.get_by_test_id("stSidebarNavLink").filter(has_text=title)


def go_to(page, title):
    """Change page through the navigation."""
    nav_link(page, title).click()
    expect(page).to_have_title(f"{title} · District Lens")
    settle(page)


def press(scope, label):
    """Click the button with this label, on a page or within a locator, and wait for the result."""
    named = scope.get_by_role("button").filter(has=_page(scope).get_by_text(label, exact=True))
    named.locator("visible=true").first.click()
    settle(_page(scope))


def upload(scope, *files):
    """Hand files to the first uploader in scope, and wait until they have arrived."""
    scope.locator('input[type="file"]').first.set_input_files(list(files))
    settle(_page(scope))
    expect(_page(scope).get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
    settle(_page(scope))


def _page(scope):
    return getattr(scope, "page", scope)


def drawn_map(scope):
    """The first interactive map in scope, once its shapes are on the screen."""
    drawn = scope.locator('[class*="st-key-map-"] iframe').first.content_frame.locator(".drawn")
    drawn.wait_for()
    return drawn


def map_server(home, study_file):
    script = str(Path(__file__).with_name("map_app.py"))
    command = (sys.executable, "-m", "streamlit", "run", script, "--server.headless=true")
    return Server(home, (*command, "--server.port"), MAP_STUDY=str(study_file))
