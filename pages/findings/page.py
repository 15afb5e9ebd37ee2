"""Findings: the verdict, what stands out, and the evidence."""

import streamlit as st

from districtlens.errors import InputError
from districtlens.pages.findings import tabs
from districtlens.pages.findings.downloads import download, downloads
from districtlens.pages.findings.explanations import show_explanations
from districtlens.pages.findings.filters import edit_filters
from districtlens.pages.findings.performing import performing_districts
from districtlens.pages.findings.verdict import show_verdict
from districtlens.pages.shared.charts import show_text_table
from districtlens.pages.shared.results import (
    Shown,
    choose_plan,
    current_setup,
    require_results,
    results_of,
)
from districtlens.pages.shared.run_control import extend_button
from districtlens.pages.shared.session import current_study
from districtlens.pages.shared.side_runs import shown_for
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import header, plain, show_problem
from districtlens.reporting.bundle import replay_of

TABS = {
    "Districts by rank": tabs.by_rank,
    "Histograms": tabs.histograms,
    "Seats and votes": tabs.seats_and_votes,
    "Performing districts": performing_districts,
    "Two measures": tabs.two_measures,
    "All plans": tabs.all_plans,
}

top = st.container(horizontal=True, vertical_alignment="bottom")
with top, st.container():
    header("Findings")
whole = shown = require_results(filtered=False)
folder, run = current_study(), whole.run
try:
    shown = Shown(folder, run, results_of(run, current_setup()))
except InputError as error:
    show_problem(f"{error} The filters are left off below.")
results = shown.results
with top:
    plan = choose_plan(results)
    download(shown, "report", ".html", "Report", key="-top", plan=plan)
own = shown_for(shown, plan)

if replay := replay_of(folder.path, run, results):
    if replay.differences:
        st.warning(plain(replay))
    else:
        st.success(plain(replay), icon=":material/verified:")

results = own.results
show_verdict(results, plan)
if results.verdict(plan).borderline or results.verdict(plan).call == "not stable":
    with st.container(horizontal=True, vertical_alignment="center"):
        extend_button(folder, results.setup, own.run)
        st.page_link("pages/checks/page.py", label="See the checks", icon=":material/fact_check:")
show_explanations(shown, plan)

if results.entries[plan].families:
    st.subheader("What stands out", anchor=False)
    outliers = own.findings.tables.outliers(plan)
    if outliers.empty:
        st.markdown("Nothing: on every measure, more than 5% of neutral plans are as far out.")
    else:
        st.caption(
            "The most extreme first. Neutral plans often have a few such rows too; the verdict "
            "allows for that."
            if results.verdict(plan).overall
            else "For reference only: with no verdict, these rows are no evidence against the plan."
        )
        show_text_table(outliers, "outliers", 5)
        seen = outliers if st.session_state.get("all-outliers") else outliers.head(5)
        explain_terms(results.setup.study, *seen.Measure, *seen.Reading)

*containers, filtering, saving = st.tabs(
    [*TABS, "Filters", "Downloads"], key="evidence", on_change="rerun"
)
for tab, show in zip(containers, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(own, plan)
if filtering.open:
    with filtering:
        edit_filters(folder, whole.results)
if saving.open:
    with saving:
        downloads(own, plan)
