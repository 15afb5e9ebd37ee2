"""The open study's set-up and results, for the pages that show them."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock

import streamlit as st
from cachetools import LRUCache, cached

from districtlens.analysis.results import Results
from districtlens.analysis.verdict import EXTREME
from districtlens.api.results import Run
from districtlens.data.inputs import Inputs
from districtlens.errors import InputError
from districtlens.pages.shared.inputs import UNITS_KEPT, cached_inputs, require_inputs, units_kept
from districtlens.pages.shared.progress import show_progress, start, status_of
from districtlens.pages.shared.session import can_edit, current_study
from districtlens.pages.shared.text import do_first, problems, show_problem
from districtlens.runs.comparing import open_beside
from districtlens.runs.folder import RunFolder, study_key
from districtlens.runs.opening import open_results
from districtlens.sampling.setup import Setup
from districtlens.server import run_jobs
from districtlens.server.studies import StudyFolder
from districtlens.study.editing import as_it_ran, with_run_settings
from districtlens.study.file import study_text
from districtlens.study.side_runs import SideRuns
from districtlens.study.study import Filter, Study

RUN = "pages/run/page.py"


@dataclass(frozen=True)
class Shown:
    folder: StudyFolder
    run: RunFolder
    results: Results

    @property
    def findings(self) -> Run:
        """The same tables, charts and files that a notebook gets."""
        return Run(self.run, self.results)


def current_setup() -> Setup:
    """Raises InputError where the rules cannot be met."""
    folder = current_study()
    if earlier := _earlier_setup(folder):
        return earlier
    inputs = require_inputs()
    if not inputs.plans:
        do_first("This study has no plan to judge yet.", "pages/plans/page.py", "Add a plan")
    return _set_up(folder, inputs)


def _earlier_setup(folder: StudyFolder) -> Setup | None:
    """Readers keep their findings while the owner tries settings that have none yet."""
    stored = [] if folder.writable else run_jobs.runs_in(folder)
    finished = [run for run in stored if run.progress.last_finished_at]

    def with_findings(change: Callable[[Study], Study]) -> Setup | None:
        with suppress(InputError):
            study = change(folder.study)
            setup = _set_up(folder, cached_inputs(folder, study)) if study.plans else None
            return setup if setup and run_jobs.run_of(folder, setup) in finished else None
        return None

    if not finished or with_findings(lambda study: study):
        return None
    earlier = (
        with_findings(partial(going_back, ran=run.study_from(folder.path)))
        for run in reversed(finished)
        for going_back in (with_run_settings, as_it_ran)  # the first keeps plans added since
    )
    return next(filter(None, earlier), None)


def _earlier_steps(run: RunFolder) -> int:
    """Likewise while the owner makes a finished run longer. Otherwise 0."""
    progress = run.progress
    return 0 if progress.state == "finished" or can_edit() else progress.steps_before


@cached(
    LRUCache(UNITS_KEPT, lambda setup: units_kept(max(len(setup.scope.inside), 5000))),
    key=lambda folder, inputs: (folder.path, study_text(inputs.study)),
    lock=Lock(),
)
def _set_up(folder: StudyFolder, inputs: Inputs) -> Setup:
    return run_jobs.setup_of(folder, inputs)


def require_results(filtered: bool = True) -> Shown:
    """The study's results. Otherwise the page shows progress or advice, and stops."""
    folder = current_study()
    try:
        setup = current_setup()
    except InputError as error:
        show_problem(str(error))
        do_first("The rules must be workable first.", RUN, "Go to Run")
    run = run_jobs.run_of(folder, setup)
    if _earlier_setup(folder) or _earlier_steps(run):
        st.info("The owner is trying other settings. These results are the last finished run's.")
    elif folder.writable or not run.progress.last_finished_at:
        _wait_for(folder, run, setup)
    with problems():
        return Shown(folder, run, results_of(run, setup, filtered))
    return do_first("The run has nothing to show.", RUN, "Go to Run")


def _wait_for(folder: StudyFolder, run: RunFolder, setup: Setup) -> None:
    if not run.exists:
        message = "No neutral plans have been drawn for this study yet."
        if run_jobs.runs_in(folder):
            message = "No neutral plans have been drawn under the study's present settings."
        do_first(message, RUN, "Go to Run")
    status = status_of(run)
    if status.state == "finished" and not run.is_current(setup) and folder.writable:
        with problems():  # a plan, group or election was added: score the same plans again
            start(folder, setup, run)
    if status.active:
        show_progress(folder, run, setup)
        st.stop()
    if status.state == "failed":
        show_problem(status.progress.problem)
    if status.state != "finished" and status.progress.steps:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(":material/pause_circle: This run stopped before it had finished.")
            st.page_link(RUN, label="Resume it on the Run page", icon=":material/arrow_forward:")


def _run_key(run: RunFolder, setup: Setup) -> Hashable:
    """The caches are shared by all visitors. The run's path keeps their entries apart."""
    progress = run.progress
    reached = _earlier_steps(run) or (progress.steps, progress.seconds)
    return run.path, reached, study_key(setup), setup.study.name


def results_of(run: RunFolder, setup: Setup, filtered: bool = True) -> Results:
    return _results(run, setup, setup.study.filters if filtered else (), setup.study.side_runs)


@cached(
    LRUCache(1.5e9, lambda results: results.unfiltered.bytes_needed),
    key=lambda run, setup, filters, side_runs: (_run_key(run, setup), filters, repr(side_runs)),
    lock=Lock(),
)
def _results(
    run: RunFolder, setup: Setup, filters: tuple[Filter, ...], side_runs: SideRuns
) -> Results:
    """Filters, and which plans to explain, change without the plans being scored again."""
    study = setup.study.replace(filters=filters, side_runs=side_runs)
    if filters or side_runs.explain:
        return _results(run, setup, (), side_runs.replace(explain=())).under(study)
    with st.spinner("Scoring the plans…", show_time=True):
        return open_results(run, replace(setup, study=study), _earlier_steps(run))


@cached(
    LRUCache(1e9, lambda results: results.unfiltered.bytes_needed),
    key=lambda run, results: (
        _run_key(run, results.setup),
        results.unfiltered.scorer.tallier.key,
        results.setup.study.filters,
    ),
    lock=Lock(),
)
def other_results(run: RunFolder, results: Results) -> Results:
    return open_beside(run, results)


def choose_plan(results: Results, mapped: bool = False) -> str:
    """The choice follows the visitor from page to page, and the address keeps it on a reload."""
    names = [name for name, entry in results.entries.items() if entry.scope or not mapped]
    if "chosen Plan" not in st.session_state:
        st.session_state["chosen Plan"] = st.query_params.get("plan")
    plan = _choose("Plan", names) or names[0]
    if plan == results.under_review:
        st.query_params.pop("plan", None)
    elif st.query_params.get("plan") != plan:
        st.query_params["plan"] = plan
    return plan


def choose_family(results: Results) -> str | None:
    """At first, the one in which the plan under review stands out most."""
    families = results.verdict(results.under_review).families
    first = min(families, key=lambda name: max(families[name].p, EXTREME), default=None)
    return _choose("Group or election", list(results.families), first)


def _choose(label: str, names: list[str], first: str | None = None) -> str | None:
    key = f"chosen {label}"
    if st.session_state.get(key) not in names:
        st.session_state[key] = first or next(iter(names), None)
    if len(names) < 2:
        return next(iter(names), None)
    return st.selectbox(label, names, key=key, persist_state="session", width=300)
