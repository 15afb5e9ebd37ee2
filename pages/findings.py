"""Findings: the verdict, what stands out, and the evidence."""

import streamlit as st

from engine.errors import InputError, listing
from engine.figures import tables
from engine.runs.bundle import replay_differences
from pages.widgets import findings_tabs
from pages.widgets.charts import show_text_table
from pages.widgets.downloads import download, downloads
from pages.widgets.filters import edit_filters
from pages.widgets.results import Shown, choose_plan, current_setup, require_results, results_of
from pages.widgets.run_control import extend_button
from pages.widgets.session import current_study
from pages.widgets.text import header, plain, show_problem
from pages.widgets.verdict import show_verdict

TABS = {
    "Districts by rank": findings_tabs.by_rank,
    "Histograms": findings_tabs.histograms,
    "Seats and votes": findings_tabs.seats_and_votes,
    "Two measures": findings_tabs.two_measures,
    "All plans": findings_tabs.all_plans,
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

replayed = replay_differences(folder.path, run)
if replayed:
    st.warning(plain(f"This run does not give its bundle's numbers: {listing(replayed)}."))
elif replayed is not None:
    st.success(
        "Replayed: this run gives the same plans and numbers as its bundle.",
        icon=":material/verified:",
    )

show_verdict(results, plan)
if results.verdict(plan).call in ("not stable", "borderline"):
    with st.container(horizontal=True, vertical_alignment="center"):
        extend_button(folder, results.setup, run)
        st.page_link("pages/checks.py", label="See the checks", icon=":material/fact_check:")

if results.entries[plan].families:
    st.subheader("What stands out", anchor=False)
    outliers = tables.outlier_table(results, plan)
    if outliers.empty:
        st.markdown("Nothing: on every measure, more than 5% of neutral plans are as far out.")
    else:
        st.caption(
            "The most extreme first. Neutral plans often have a few such rows too; the verdict "
            "allows for that."
        )
        show_text_table(outliers, "outliers", 5)

*tabs, filtering, saving = st.tabs(
    [*TABS, "Filters", "Downloads"], key="evidence", on_change="rerun"
)
for tab, show in zip(tabs, TABS.values(), strict=True):
    if tab.open:
        with tab:
            show(results, plan)
if filtering.open:
    with filtering:
        edit_filters(folder, whole.results)
if saving.open:
    with saving:
        downloads(shown, plan)
