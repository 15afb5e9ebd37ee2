"""The finding under the other side's methods."""

import streamlit as st

from districtlens.analysis.second_opinion import second_opinions
from districtlens.pages.shared.charts import show_text_table
from districtlens.pages.shared.results import Shown
from districtlens.pages.shared.side_runs import run_button, watch
from districtlens.pages.shared.text import plain
from districtlens.reporting.account import forewarning
from districtlens.reporting.second_opinion import WHY, opinion_sentence


def show_second_opinion(shown: Shown, plan: str) -> None:
    results, top = shown.results, st.empty()
    st.markdown(WHY)
    if watch(shown, second_opinions(results, plan)):
        return
    outcomes = second_opinions(results, plan)  # one may have ended in the meantime
    if answer := opinion_sentence(results, plan):
        top.info(plain(answer), icon=":material/balance:")
    if len(table := shown.findings.second_opinion(plan)):
        show_text_table(table, "second opinion")
    districts = len(results.setup.scope.districts)
    for each in (each for each in outcomes if each.results is None):
        if each.setup is None and not len(table):
            st.warning(plain(each.problem), icon=":material/warning:")
        elif each.setup and (warning := forewarning(each.setup.sampler, districts)):
            st.warning(warning, icon=":material/warning:")
    run_button(shown, outcomes, plan, "Get a second opinion")
