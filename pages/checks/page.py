"""Checks: what a sceptical expert would ask about the finding."""

import streamlit as st

from districtlens.analysis.likeness import differences, not_modelled
from districtlens.pages.checks.local_test_panel import show_local_test
from districtlens.pages.checks.second_opinion_panel import show_second_opinion
from districtlens.pages.checks.sensitivity_panel import show_sensitivity
from districtlens.pages.checks.stability import show_stability
from districtlens.pages.shared.charts import show_table
from districtlens.pages.shared.results import Shown, choose_plan, require_results
from districtlens.pages.shared.side_runs import shown_for
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import bullets, header
from districtlens.reporting.account import column_sentences, rule_sentences


def like_for_like(shown: Shown, plan: str) -> None:
    results = shown.results
    if unlike := differences(results, plan):
        st.warning(
            f"The comparison is not like for like.\n{bullets(unlike)}", icon=":material/warning:"
        )
    else:
        st.success(
            "The plan resembles the neutral plans in population, shape and splits.",
            icon=":material/check_circle:",
        )
    with st.spinner("Measuring shapes…"):
        table = shown.findings.tables.like_for_like(plan)
    show_table(table, "like for like", most_rows=16)
    explain_terms(results.setup.study, "like for like", *table.Measure)
    if both := results.verdict(plan).both_ways:
        st.markdown(
            f"The plan splits units. With them shared out, {both[0]}; with them kept whole, "
            f"{both[1]}."
        )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Rules and data", anchor=False)
        st.markdown(
            bullets(
                [
                    *rule_sentences(results.setup, results.matched),
                    *column_sentences(results.setup.inputs),
                ]
            )
        )
    with right:
        st.subheader("Not modelled", anchor=False)
        st.markdown(bullets(not_modelled(results)))


def local_test(_: Shown, plan: str) -> None:
    show_local_test(main.folder, main.run, main.results, plan)


top = st.container(horizontal=True, vertical_alignment="bottom")
with top, st.container():
    header("Checks")
main = require_results()
with top:
    plan = choose_plan(main.results)
shown = shown_for(main, plan)

checks = {
    "Enough plans?": show_stability,
    "Like for like?": like_for_like,
    "Sensitivity": show_sensitivity,
    "Second opinion": show_second_opinion,
    "Local test": local_test,
}
for tab, show in zip(
    st.tabs(list(checks), key="check", on_change="rerun"), checks.values(), strict=True
):
    if tab.open:
        with tab:
            show(shown, plan)
