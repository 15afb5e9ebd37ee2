"""What explains it? The plan is judged again, against neutral plans that share a reason for it."""

from functools import partial

import streamlit as st

from districtlens.analysis.explanations import explanations, reasons
from districtlens.pages.shared.charts import show_chart, show_text_table
from districtlens.pages.shared.drafts import action
from districtlens.pages.shared.progress import status_of
from districtlens.pages.shared.results import Shown
from districtlens.pages.shared.side_runs import show_side_runs, submit
from districtlens.pages.shared.text import plain, problems
from districtlens.reporting.figures.explanations import explanations_chart
from districtlens.reporting.wording.explaining import HOW_IT_WORKS, overview
from districtlens.runs.folder import RunFolder
from districtlens.runs.side_runs import explaining, side_runs_of, to_run


def show_explanations(shown: Shown, plan: str) -> None:
    """`shown` is the main run. Any other side run that is under way is shown here too."""
    folder, results = shown.folder, shown.results
    found = explanations(results, plan)
    if any(each.outcome.ended for each in found):
        _answers(shown, plan)
    own = results.fits.get(plan)  # which is shown above
    show_side_runs(shown, [each for each in side_runs_of(results) if each.side is not own])
    asked = plan in results.setup.study.side_runs.explain
    if not asked and folder.writable and reasons(results.for_plan(plan), plan):
        with st.container(horizontal=True, vertical_alignment="center"):
            change = partial(explaining, plans=[plan])
            label = "Try the other explanations" if found else "What explains it?"
            action(folder, label, f"explain-{plan}", change, icon=":material/help:")
            st.caption(
                "Draws neutral plans that share each reason a map-maker might give, and judges the "
                "plan again. It takes a few minutes at most.",
                width="stretch",
            )
    unsettled = {each.outcome: to_run(each.outcome, plan) for each in found if each.outcome.results}
    longer = [(outcome, setup) for outcome, setup in unsettled.items() if setup]
    if longer and folder.writable and all(each.outcome.ended for each in found):
        busy = any(status_of(RunFolder(outcome.path)).active for outcome, _ in longer)
        if not busy and st.button(
            "Extend the explanations that are unclear", icon=":material/more_time:"
        ):
            with problems():
                submit(shown, longer)
                st.rerun()


def _answers(shown: Shown, plan: str) -> None:
    st.subheader("What explains it?", anchor=False, help=HOW_IT_WORKS)
    st.markdown(plain(overview(shown.results, plan)))
    show_text_table(shown.findings.explanations(plan), "explanations")
    if chart := explanations_chart(shown.results, plan):
        show_chart(chart, "explanations")
