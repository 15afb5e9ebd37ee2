"""Public files for a study: choosing an enacted plan, what it will download, and the progress."""

from functools import partial
from typing import Any

import streamlit as st

from districtlens.data.inputs import Inputs
from districtlens.data.sources import enacted
from districtlens.data.sources.chambers import BODIES, Chamber
from districtlens.data.sources.fetch import files_needed, is_incomplete, state_of
from districtlens.data.sources.states import State
from districtlens.measures.catalogue import ordinal
from districtlens.pages.shared.drafts import Change
from districtlens.pages.shared.session import panel, workspace
from districtlens.pages.shared.text import plain, problems, show_problem
from districtlens.server import quotes
from districtlens.server.fetch_jobs import SETTING_UP, FetchJob, Record
from districtlens.server.studies import StudyFolder
from districtlens.study.editing import with_plan, with_section, without_plan
from districtlens.study.sources import PlanSource
from districtlens.study.study import Study

TERMS = (
    "Plans and blocks come from the Census Bureau, and counts and votes from Dave's Redistricting "
    "(CC BY-SA 4.0; not to be sold)."
)

_years = st.cache_data(ttl=60, show_spinner="Asking the publishers…")(quotes.published_years)
cost_of = st.cache_data(ttl=15, show_spinner="Asking the publishers…")(quotes.cost)


def choose_enacted(state: State | None) -> tuple[Chamber, int, Change] | None:
    """Controls to set beside each other. Returns the choice, and the edit that adds its plans."""
    names = {body: Chamber(state, body).name if state else body.title() for body in BODIES}
    body = st.segmented_control("Chamber", BODIES, format_func=names.__getitem__, key="chamber")
    if state is None or body is None:
        return None
    chamber = Chamber(state, body)
    if chamber.obstacle:
        st.info(chamber.obstacle)
        return None
    if not (years := _years(chamber)):
        st.info("The Census Bureau's site does not have these plans just now. Try again later.")
        return None
    year = st.selectbox("Election", years, width=110)
    earlier = next((each for each in years if each < year), None)
    if earlier and not st.checkbox(
        f"Add {earlier}'s as the earlier plan",
        help="The findings then measure how much of its districts' cores the plan keeps.",
    ):
        earlier = None
    return chamber, year, partial(_with_enacted, chamber, year, earlier)


def _with_enacted(chamber: Chamber, year: int, earlier: int | None, study: Study) -> Study:
    def named(study: Study, year: int) -> str | None:
        wanted = (chamber.body, year)
        return next((p.name for p in study.plans if (p.enacted, p.year) == wanted), None)

    for each in filter(None, (year, earlier)):
        plan = PlanSource(name=f"{chamber.name} {each}", enacted=chamber.body, year=each)
        study = study if named(study, each) else with_plan(study, plan)
    return with_section(study, "measures", earlier_plan=named(study, earlier)) if earlier else study


def fetch(folder: StudyFolder, record: Record) -> None:
    FetchJob(folder).submit(workspace().key, record)


def fetch_button(folder: StudyFolder, label: str, record: Record, **looks: Any) -> None:
    if st.button(label, icon=":material/download:", disabled=not folder.writable, **looks):
        with problems():
            fetch(folder, record)
            st.rerun()


def offer_block_shapes(folder: StudyFolder, inputs: Inputs) -> None:
    """Where a plan came as shapes, or tighter rules have made the units too coarse."""
    study = inputs.study
    if study.units.state is None or study.units.reader == 1 or not folder.writable:
        return
    if any(note.kind == "coarse" for note in inputs.notes):
        st.info("These units are coarse for such districts. With block shapes they can be cut.")
    elif any(plan.portions and plan.portions.basis == "area" for plan in inputs.plans):
        st.info("A plan's split units are shared out by area. With block shapes it is exact.")
    else:
        return
    size = "Hundreds of MB for a large state. The size is shown first, and you can stop."
    fetch_button(folder, "Download the block shapes", Record(with_blocks=True), help=size)


def wait_for_files(folder: StudyFolder) -> None:
    """While a study lacks files that are on their way, the page shows only that."""
    job = FetchJob(folder)
    # In this order, a job that ends in between is seen as still going, never as stopped.
    is_active, record, study = job.place is not None, job.record, folder.study
    if not (is_active or record or is_incomplete(study)):
        return
    with st.container(border=True, key="fetching"):
        if is_active:
            _bar(job)
            st.caption("This goes on if you refresh, leave this page or close the tab.")
        else:
            _offer_again(job, record, study)
    st.stop()


@panel(every=0.4)
def _bar(job: FetchJob) -> None:
    place, record = job.place, job.record or Record(doing=SETTING_UP, fraction=1)
    if place is None:
        st.rerun()
    doing = f"Waiting for a turn: you are {ordinal(place)} in line" if place else record.doing
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(record.fraction, plain(f"{doing}…"))
        if st.button("Stop", icon=":material/stop:", disabled=not job.study.writable):
            with problems():
                job.stop()


def _offer_again(job: FetchJob, record: Record | None, study: Study) -> None:
    folder = job.study
    if record and record.problem:
        show_problem(record.problem)
    elif record:
        st.info("The download was stopped. What has arrived is kept.")
    else:
        with problems():
            state = state_of(study, folder.path, folder.cache)
            size = cost_of(files_needed(study, state), state)
            st.markdown(f"This study names an enacted plan of {state.name}. {size}")
            st.caption(TERMS)
    with st.container(horizontal=True), problems():
        label = "Try again" if record else "Download and run"
        if st.button(label, type="primary", disabled=not folder.writable):
            fetch(folder, record or Record(then_run=True))
            st.rerun()
        if st.button("Do without the download", disabled=not folder.writable):
            folder.edit(_without_pending)
            job.forget()
            st.rerun()


def _without_pending(study: Study) -> Study:
    for plan in filter(enacted.is_pending, study.plans):
        study = without_plan(study, plan.name)
    return study
