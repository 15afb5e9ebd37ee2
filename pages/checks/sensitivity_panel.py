"""Rerunning under other reasonable choices."""

import streamlit as st

from districtlens.pages.shared.charts import show_text_table
from districtlens.pages.shared.results import Shown
from districtlens.pages.shared.side_runs import run_button, watch
from districtlens.pages.shared.text import bullets
from districtlens.runs.variants import variant_rows, variant_runs


def show_sensitivity(shown: Shown, plan: str) -> None:
    results = shown.results
    variants = variant_runs(results, plan)
    st.markdown(
        "A sound finding survives other reasonable choices. This draws new ensembles, changing one "
        "thing each time. Any filters apply to them too."
    )
    if watch(shown, variants):
        return
    variants = variant_runs(results, plan)  # one may have ended in the meantime
    if variant_rows(results, plan):
        show_text_table(shown.findings.sensitivity(plan), "sensitivity")
    else:
        st.markdown(bullets(variant.side.title for variant in variants))
    run_button(shown, variants, plan, "Test the sensitivity")
