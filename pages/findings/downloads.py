"""Everything that can be taken away from a run."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from districtlens.data.inputs import Plan
from districtlens.pages.shared import browser
from districtlens.pages.shared.charts import file_stem
from districtlens.pages.shared.results import Shown
from districtlens.pages.shared.text import plain
from districtlens.reporting.export_kinds import EXPORTS
from districtlens.reporting.plan_export import possible_formats


def download(
    shown: Shown,
    what: str,
    ending: str,
    label: str,
    key: str = "",
    sample: int | None = None,
    plan: str | None = None,
    **looks: Any,
) -> None:
    """The file is made on the click."""
    subject = f"{shown.results.setup.study.name} {plan or ''}"
    which = f"-row-{sample}" if sample else "-most-typical" * (what == "plan")
    browser.download(
        label,
        partial(_exported, shown, what, ending, sample, plan),
        f"{file_stem(subject)}-{what}{which}{ending}",
        key=f"save-{what}{ending}{key}",
        **looks,
    )


def _exported(shown: Shown, what: str, ending: str, sample: int | None, plan: str | None) -> bytes:
    with TemporaryDirectory(dir=shown.run.path) as folder:
        path = Path(folder, what + ending)
        shown.findings.export(what, path, sample=sample, plan=plan)
        return path.read_bytes()


def downloads(shown: Shown, plan: str) -> None:
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch", vertical_alignment="distribute"):
        st.markdown(
            f"**The report** explains the finding on “{plain(plan)}” to a reader who is new to all "
            "this. It is one file: open it in a browser, and print it for a PDF."
        )
        download(shown, "report", ".html", "Download the report", plan=plan, type="primary")
    with right, st.container(border=True, height="stretch", vertical_alignment="distribute"):
        st.markdown(
            "**The replay bundle** holds the study and **all its data and plan files**. Anyone can "
            "open it in District Lens, draw the same plans and check your numbers."
        )
        download(shown, "bundle", ".zip", "Download the replay bundle")
    for what in (what for what in EXPORTS if what not in ("report", "bundle", "plan")):
        with st.container(horizontal=True, vertical_alignment="center"):
            title, whose = what.replace("-", " "), plan if what == "district-table" else None
            st.markdown(f"**{title.capitalize()}.** {EXPORTS[what].holds}", width="stretch")
            for ending, label in EXPORTS[what].formats.items():
                if ending != ".ben" or find_spec("binary_ensemble"):
                    download(shown, what, ending, label, plan=whose, width=120)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**One plan**, by its row in the scores", width="stretch")
        kept = shown.results.unfiltered.sample.kept
        row = st.number_input(
            "Row",
            1,
            kept,
            None,
            placeholder="Most typical",
            label_visibility="collapsed",
            width=220,
        )
        setup = shown.results.setup
        whole_units = Plan("", setup.scope.labels, setup.scope.plan.assignment)
        for ending, label in possible_formats(setup.inputs, whole_units).items():
            download(shown, "plan", ending, label, sample=row)
    st.caption(
        "These hold every kept plan, whatever the filters. Save a chart with the camera in its "
        "corner."
    )
