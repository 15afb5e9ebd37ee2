"""The shell around every page: navigation, routes and the visitor's workspace."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from xstatic.pkg import leaflet

from engine.hosting.example import prepared_example
from engine.hosting.gate import Gate
from engine.hosting.private_link import open_workspace, private_path
from engine.hosting.settings import ASSETS, home
from engine.inputs.readers import stand_by
from engine.runs.queue import ensure_worker
from pages.widgets.media import name_downloads_by_whole_content
from pages.widgets.session import follow_address
from pages.widgets.sidebar import show_open_study
from pages.widgets.text import explain, show_problem

# Each page's script under pages/, and its icon.
SECTIONS = {
    "": {"start": "home"},
    "Set up": {"data": "database", "plans": "draw", "run": "play_circle"},
    "Results": {
        "findings": "insights",
        "maps": "map",
        "checks": "fact_check",
        "compare": "compare_arrows",
    },
    "Learn": {"classroom": "school", "methods": "menu_book"},
}


def shell() -> None:
    pages = {
        section: [
            st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
            for name, icon in icons.items()
        ]
        for section, icons in SECTIONS.items()
    }
    # The icon comes first, or the browser fetches each page's own from Google.
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=230)
    page = st.navigation(pages, expanded=True)
    st.set_page_config(f"{page.title} · District Lens")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=icon)
    st.html(ASSETS / "app.css")
    follow_address()
    show_open_study()
    page.run()


def show_failure(error: Exception) -> bool:
    """Visitors never see a traceback; the server's log has it."""
    if message := explain(error):
        show_problem(message)
        return True
    logging.getLogger("districtlens").error("A page failed: %r", error)
    st.container(key="page-failure").error(
        "Something went wrong on this page. Your saved work is safe. Reload to try again; if it "
        "happens again, the server's log has the details.",
        icon=":material/error:",
    )
    return True


def get_ready() -> None:
    """The slow preparations, done while the first visitor reads the Start page."""
    stand_by(always=True)
    prepared_example()
    for module in ("engine.runs.exports", "engine.runs.jobs", "engine.figures.map_folium"):
        import_module(module)
    import_module("engine.runs.warm_up").rehearse()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    name_downloads_by_whole_content()
    ensure_worker(home())
    Thread(target=get_ready, daemon=True).start()
    yield


app = st.App(
    shell,
    lifespan=lifespan,
    middleware=[Middleware(Gate, lambda: st.get_option("server.allowedHosts"))],
    routes=[
        Route(private_path("{token}"), open_workspace, methods=["GET", "POST"]),
        Mount("/leaflet", StaticFiles(directory=leaflet.BASE_DIR)),
    ],
    on_script_error=show_failure,
)
