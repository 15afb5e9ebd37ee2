import re

import pytest

from districtlens.study.file import write_study
from tests.browser.driving import drawn_map, expect, map_server, settle, visiting, watched
from tests.small_study import precincts, small_study

HOSTILE = "<img src=/x onerror=alert(1)> {{ 6*7 }} </script>"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("map")
    (folder / "squares.geojson").write_bytes(precincts())
    study = small_study().replace(plans=[{"name": HOSTILE, "column": "PLAN"}])
    write_study(study, folder / "study.toml")
    with map_server(folder / "home", folder / "study.toml") as server:
        yield server


def near_centre(drawn, right, down):
    box = drawn.bounding_box()
    return {"x": box["width"] / 2 + right, "y": box["height"] / 2 + down}


def test_a_map_shows_text_as_text_and_reports_clicks(browser, served):
    with visiting(browser, served.url) as page:
        page.get_by_text("Units").click()
        drawn = drawn_map(page)
        expect(drawn.locator(".legend b")).to_have_text(HOSTILE)
        drawn.hover(position=near_centre(drawn, 40, -70))
        expect(drawn.locator(".leaflet-tooltip tr")).to_have_text(["Unitp22", f"{HOSTILE}100.0"])
        for right, down, unit in ((40, -70, "p22"), (-130, 160, "p00")):
            drawn.click(position=near_centre(drawn, right, down))
            expect(page.get_by_text(f"Clicked: {unit}")).to_be_visible()


def test_the_street_map_is_fetched_only_once_asked_for(browser, served):
    with watched(browser) as context:
        tiles = []
        context.route(
            re.compile("^https:"), lambda route: (tiles.append(route.request.url), route.abort())
        )
        page = context.new_page()
        page.goto(served.url)
        page.get_by_text("Districts").click()
        expect(drawn_map(page).locator(".label")).to_have_count(2)
        assert not tiles
        page.get_by_text("Street map").click()
        settle(page)
        drawn = drawn_map(page)
        expect(drawn.get_by_text("OpenStreetMap")).to_be_visible()
        drawn.click(position=near_centre(drawn, -130, 160))
        expect(page.get_by_text("Clicked: p00")).to_be_visible()
        assert {url.split("/")[2] for url in tiles} == {"tile.openstreetmap.org"}
