"""Waits in a browser: python -m tests.benchmarks.clicks [example | cold | states | findings]"""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from districtlens.server.gate import COOKIE
from districtlens.server.workspaces import Workspace
from districtlens.study.file import map_paths
from tests.benchmarks.common import DATA, row, table
from tests.browser.driving import Server, chromium, nav_link, settle, visit, visiting
from tests.real_states import north_carolina, pennsylvania, virginia

VERDICT = '[class*="st-key-verdict-"] h3'
LONG = 900_000  # milliseconds
READING = 8  # seconds that a visitor spends on the first page


@contextmanager
def app(cold=False):
    with TemporaryDirectory() as folder:
        os.environ["DISTRICTLENS_HOME"] = home = str(Path(folder, "home"))
        caches = {"XDG_CACHE_HOME": str(Path(folder, "cache"))} if cold else {}
        with Server(home, **caches) as server, chromium() as browser:
            yield lambda: visiting(browser, server.url)


def timed(page, click, until=None):
    began = time.perf_counter()
    click()
    if until:
        page.locator(until).first.wait_for(timeout=LONG)
    rested = 0 if until else settle(page)
    return time.perf_counter() - began - rested


def try_example(visitor, pause):
    with visitor() as page:
        time.sleep(pause)
        return timed(page, page.get_by_text("Try the example").click, VERDICT)


def example():
    with app() as visitor:
        seconds = [try_example(visitor, READING) for _ in range(3)]
        row(
            "Example, click to verdict: three visitors in turn",
            ", ".join(f"{s:.1f}" for s in seconds),
        )


def cold():
    with app(cold=True) as visitor:
        row("The same on a new machine, clicked at once", f"{try_example(visitor, 0):.0f}")


def open_study(page, study):
    token = next(c["value"] for c in page.context.cookies() if c["name"] == COOKIE)
    with Workspace.of(token).create().building() as folder:
        folder.save(
            map_paths(study, lambda path: folder.add_file(path, (DATA / path).read_bytes()))
        )
    visit(page, f"/run?study={folder.id}")


def run_to_verdict(page):
    def run():
        page.get_by_text("Start the run").click()
        page.locator(".st-key-progress").wait_for()
        nav_link(page, "Findings").click()

    return timed(page, run, VERDICT)


def states():
    with app() as visitor, visitor() as page:
        time.sleep(READING)
        for state in (virginia, north_carolina, pennsylvania):
            for counties in ("ignore", "match"):
                open_study(page, study := state(counties=counties))
                row(
                    f"{study.name}, counties {counties}: click to verdict",
                    f"{run_to_verdict(page):.1f}",
                )


def findings():
    election = {"name": "President", "votes": {"Democratic": "PRES16D", "Republican": "PRES16R"}}
    sampler = {"steps": 2_010_000, "burn_in": 10_000, "thin": 400}
    study = virginia(redraw=None, counties="ignore").replace(elections=[election], sampler=sampler)
    with app() as visitor, visitor() as page:
        open_study(page, study)
        run_to_verdict(page)
        settle(page)
        print(page.locator(VERDICT).inner_text(), page.get_by_text("Compared with").inner_text())

        def choose(label, option):
            box = page.get_by_role("combobox", name=label).first
            box.click()
            box.fill(option)
            return page.get_by_role("option", name=option, exact=True).click

        def tab(name):
            return page.get_by_role("tab", name=name).click

        def add_filter():
            page.get_by_role("spinbutton", name="At most").fill("72")
            page.keyboard.press("Enter")
            settle(page)
            return page.get_by_text("Add this filter").click

        clicks = {
            "another election": lambda: choose("Group or election", "President"),
            "histograms": lambda: tab("Histograms"),
            "seats and votes": lambda: tab("Seats and votes"),
            "swing": lambda: lambda: page.get_by_role("slider").press("ArrowRight"),
            "two measures": lambda: tab("Two measures"),
            "another plan": lambda: choose("Plan", "Princeton"),
            "all plans": lambda: tab("All plans"),
            "filters": lambda: tab("Filters"),
            "adding a filter": add_filter,
        }
        for title, prepare in clicks.items():
            row(
                f"Findings, 20,000 plans of 100 districts: {title}", f"{timed(page, prepare()):.2f}"
            )
        for title in ("Maps", "Checks"):
            row(f"…opening {title}", f"{timed(page, nav_link(page, title).click):.2f}")


if __name__ == "__main__":
    table("Wait", "Seconds")
    parts = {"example": example, "cold": cold, "states": states, "findings": findings}
    for part in sys.argv[1:] or parts:
        parts[part]()
