"""A run under way: its place in line, its progress, and a boxplot that grows."""

from typing import NoReturn

import numpy as np
import streamlit as st

from engine.analysis.results import entries_for, scorer_for
from engine.figures.ranks import rank_chart
from engine.hosting import settings
from engine.hosting.studies import StudyFolder
from engine.runs import jobs
from engine.runs.folder import RunFolder
from engine.runs.queue import Queue
from engine.runs.status import Status
from engine.sampling.setup import Setup
from pages.widgets.charts import show_chart
from pages.widgets.session import workspace
from pages.widgets.text import problems


def status_of(run: RunFolder) -> Status:
    return Status.of(settings.home(), run)


def start(folder: StudyFolder, setup: Setup, run: RunFolder) -> NoReturn:
    """Start, resume or extend: the worker reuses whatever the folder holds."""
    jobs.submit(settings.home(), folder, setup, run, workspace().key)
    st.rerun()


def stop(folder: StudyFolder, run: RunFolder) -> None:
    with problems():
        folder.require_writable()
        Queue(settings.home()).cancel(run.path)


def show_progress(folder: StudyFolder, run: RunFolder, setup: Setup) -> None:
    scorer = scorer_for(setup)
    family = next(iter(scorer.families.values()), None)
    review = next(iter(entries_for(setup, scorer).values()))

    @st.fragment(run_every=0.6)
    def watch() -> None:
        status = status_of(run)
        if not status.active:
            st.rerun()
        with st.container(border=True, key="progress"):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.progress(
                    status.fraction, status.sentence(open_ended=not setup.study.sampler.steps)
                )
                st.button(
                    "Stop",
                    icon=":material/stop:",
                    on_click=stop,
                    args=(folder, run),
                    disabled=not folder.writable,
                )
            st.caption("The run goes on if you refresh, leave this page or close the tab.")
            boxes = np.array(status.progress.preview, float)
            if (
                family
                and len(boxes) == family.districts
                and status.progress.preview_of == family.name
            ):
                title = f"Provisional: {family.share_name} by rank, in the latest plans"
                show_chart(
                    rank_chart(family, {"Neutral plans": boxes}, [(0, review)], title), "live"
                )

    watch()
