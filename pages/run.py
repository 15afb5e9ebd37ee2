"""Run: the rules for the neutral plans, and the run that draws them."""

import streamlit as st

from engine.analysis.account import rule_sentences
from engine.figures import maps
from engine.figures.map_svg import svg_map
from engine.runs import jobs
from engine.sampling.setup import Setup
from pages.widgets.inputs import require_inputs
from pages.widgets.map import show_svg
from pages.widgets.progress import show_progress, status_of
from pages.widgets.results import current_setup
from pages.widgets.run_control import run_buttons, stored_runs
from pages.widgets.run_more import more_settings
from pages.widgets.run_rules import main_rules
from pages.widgets.session import current_study
from pages.widgets.text import bullets, do_first, header, problems


def describe(setup: Setup) -> None:
    sampler, geography, scope = setup.study.sampler, setup.inputs.geography, setup.scope
    length = f"for {sampler.steps or sampler.max_steps:,} steps each"
    if not sampler.steps:
        length = f"until the results settle, or at most {length}"
    method = f"{sampler.chains} chains of {setup.sampler.title} run {length}."
    with st.container(border=True):
        if geography.centres is not None:
            layers = maps.districts(geography, scope.widen(scope.assignment), scope.labels)
            with st.container(key="run-map"):
                show_svg(
                    svg_map(geography, layers, width=480, legend=False), "The districts to redraw"
                )
        sentences = [
            *rule_sentences(setup),
            *([] if setup.imported else [method]),
        ]
        st.markdown(bullets(sentences))


header(
    "Run", "Draw thousands of neutral plans to compare yours with. The defaults suit most studies."
)
folder, inputs = current_study(), require_inputs()
if not inputs.plans:
    do_first("This study has no plan to judge yet.", "pages/plans.py", "Add a plan")

under_way = st.container()
left, right = st.columns(2, gap="large")
run = None
with left:
    main_rules(folder, inputs)
    with problems():
        setup = current_setup()
        run = jobs.run_of(folder, setup)
        with right:
            describe(setup)
        if setup.sampler.caveat:
            st.warning(setup.sampler.caveat, icon=":material/warning:")
        if status_of(run).active:
            with under_way:
                show_progress(folder, run, setup)
        else:
            run_buttons(folder, setup, run)

with st.expander(
    "More settings", icon=":material/tune:", key="more-settings", on_change="rerun"
) as more:
    if more.open:
        more_settings(folder, inputs)

if jobs.runs_in(folder):
    with st.expander("Stored runs of this study", icon=":material/history:"):
        stored_runs(folder, run)
