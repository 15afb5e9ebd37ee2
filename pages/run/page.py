"""Run: the rules for the neutral plans, and the run that draws them."""

import streamlit as st

from districtlens.data.scope import find_plan
from districtlens.pages.plans.seats import show_proposal
from districtlens.pages.run.failed_search import show_failed_search
from districtlens.pages.run.more import more_settings
from districtlens.pages.run.rules import main_rules
from districtlens.pages.shared.fetching import offer_block_shapes
from districtlens.pages.shared.inputs import require_inputs
from districtlens.pages.shared.map import show_svg
from districtlens.pages.shared.nesting import offer_nesting, show_fixed_plan
from districtlens.pages.shared.progress import show_progress, status_of
from districtlens.pages.shared.results import current_setup
from districtlens.pages.shared.run_control import run_buttons, stored_runs
from districtlens.pages.shared.session import current_study, optional_study
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import bullets, do_first, header, problems
from districtlens.reporting.account import forewarning, length_sentence, rule_sentences
from districtlens.reporting.figures import maps
from districtlens.reporting.figures.map_svg import svg_map
from districtlens.sampling.setup import Setup
from districtlens.server import run_jobs
from districtlens.server.studies import StudyFolder


def describe(setup: Setup) -> None:
    geography, scope = setup.inputs.geography, setup.scope
    with st.container(border=True):
        if geography.centres is not None:
            layers = maps.districts(geography, scope.widen(scope.assignment), scope.labels)
            with st.container(key="run-map"):
                show_svg(
                    svg_map(geography, layers, width=480, legend=False), "The districts to redraw"
                )
        sentences = [
            *rule_sentences(setup),
            *([] if setup.imported else [length_sentence(setup)]),
        ]
        st.markdown(bullets(sentences))
    explain_terms(setup.study, *sentences)


def show_to_reader(folder: StudyFolder) -> None:
    header("Run", "How the neutral plans are drawn. Make your own copy to try other rules.")
    with problems():
        setup = current_setup()
        run = run_jobs.run_of(folder, setup)
        if status_of(run).active:
            show_progress(folder, run, setup)
        describe(setup)


if (opened := optional_study()) and not opened.writable:
    show_to_reader(opened)
    st.stop()
header(
    "Run", "Draw thousands of neutral plans to compare yours with. The defaults suit most studies."
)
show_fixed_plan(folder := current_study())
inputs = require_inputs()
if not inputs.plans:
    do_first("This study has no plan to judge yet.", "pages/plans/page.py", "Add a plan")

under_way = st.container()
left, right = st.columns(2, gap="large")
run = None
with left:
    main_rules(folder, inputs)
    offer_nesting(folder, inputs)
    show_proposal(folder, inputs, find_plan(inputs, inputs.study.rules.baseline))
    offer_block_shapes(folder, inputs)
    with problems():
        setup = current_setup()
        run = run_jobs.run_of(folder, setup)
        with right:
            describe(setup)
        doubt = forewarning(setup.sampler, len(setup.scope.districts))
        if warning := f"{doubt} {setup.caveat}".strip():
            st.warning(warning, icon=":material/warning:")
        if status_of(run).active:
            with under_way:
                show_progress(folder, run, setup)
        else:
            run_buttons(folder, setup, run)
            if status_of(run).state == "failed" and run.nearest_file.exists():
                show_failed_search(folder, setup, run)

with st.expander(
    "More settings", icon=":material/tune:", key="more-settings", on_change="rerun"
) as more:
    if more.open:
        more_settings(folder, inputs)

if run_jobs.runs_in(folder):
    with st.expander("Stored runs of this study", icon=":material/history:"):
        stored_runs(folder, run)
