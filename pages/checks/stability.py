"""Were enough plans drawn?"""

import streamlit as st

from districtlens.analysis.batches import Batches
from districtlens.analysis.convergence import MAX_RHAT, MIN_ESS
from districtlens.analysis.standing import boxes
from districtlens.pages.findings.tabs import choose_measure
from districtlens.pages.shared.charts import show_chart, show_table
from districtlens.pages.shared.results import Shown, choose_family
from districtlens.pages.shared.run_control import extend_button
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import bullets
from districtlens.reporting import wording
from districtlens.reporting.account import INDEPENDENT, recipe_sentences
from districtlens.reporting.diversity import SHARED_ANCESTORS, diversity_sentence, diversity_table
from districtlens.reporting.figures.ranks import rank_chart
from districtlens.reporting.figures.style import marked


def show_stability(shown: Shown, plan: str) -> None:
    results = shown.results
    ensemble, independent = results.ensemble, results.ensemble.sample.independent
    chain = "run" if ensemble.sample.batches else "chain"
    if ensemble.stability.stable:
        st.success(
            f"Stable: {ensemble.size:,} independent plans are enough for a verdict."
            if independent
            else f"Stable: {chain}s from different starts agree and hold enough independent plans.",
            icon=":material/check_circle:",
        )
    else:
        advice = bullets(wording.unsettled(results))
        st.warning(f"Not stable, so there is no verdict.\n{advice}", icon=":material/warning:")
    splits = {"as the run grew": ensemble.by_length()}
    if independent:
        _draws(shown)
    else:
        _chains(shown)
        splits = {f"each {chain} against the others": ensemble.by_chain()} | splits
    if name := choose_family(results):
        family = results.families[name]
        ranked = family.ranked(ensemble.scores)
        for title, parts in splits.items():
            split = {label: boxes(ranked[:, rows]) for label, rows in parts.items()}
            figure = rank_chart(family, split, title=f"{family.share_name} by rank: {title}")
            show_chart(marked(figure, ensemble.provisional))
        explain_terms(results.setup.study, name, "rank")
        with st.spinner("Judging the plan at each length…"):
            show_table(shown.findings.tables.by_length(plan), "results by run length")
    if not independent:
        with st.expander("R-hat and effective sample size of every measure"):
            show_table(shown.findings.tables.stability(), "stability")


def _draws(shown: Shown) -> None:
    setup, ensemble = shown.results.setup, shown.results.ensemble
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.metric(
            "Distinct plans",
            f"{ensemble.stability.distinct:,} of {ensemble.size:,}",
            help=f"A verdict takes at least {MIN_ESS} plans.",
        )
        extend_button(shown.folder, setup, shown.run)
    st.markdown(bullets([INDEPENDENT, *recipe_sentences(setup)]))


def _chains(shown: Shown) -> None:
    results = shown.results
    ensemble, stability = results.ensemble, results.ensemble.stability
    rhat, ess = stability.max_rhat, stability.min_ess
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.metric(
            "Disagreement (R-hat)",
            "–" if rhat is None else f"{rhat:.4g}" if rhat > 2 else f"{rhat:.4f}",
            help=f"On the worst measure. 1 is perfect; it must be {MAX_RHAT} or less.",
        )
        st.metric(
            "Effective sample size",
            "–" if ess is None else f"{int(ess):,}",
            help=f"How many independent plans these are worth, at worst. It must reach {MIN_ESS}.",
        )
        st.metric("Distinct plans", f"{stability.distinct:,} of {ensemble.size:,}")
        extend_button(shown.folder, results.setup, shown.run)

    if batches := ensemble.sample.batches:
        _diversity(shown, batches)
        return
    key = choose_measure(results, "Trace", ensemble.slowest, list(ensemble.measures))
    show_chart(shown.findings.charts.traces(key))
    st.caption("Chains that agree overlap, with no trend. The slowest measure is shown first.")


def _diversity(shown: Shown, batches: Batches) -> None:
    st.markdown(bullets([*recipe_sentences(shown.results.setup), SHARED_ANCESTORS]))
    st.subheader("Where diversity was lost", anchor=False)
    st.markdown(diversity_sentence(batches))
    show_table(diversity_table(batches), "diversity", most_rows=14)
    st.caption(
        "Averages over the batches. Uneven weights leave fewer particles with descendants. "
        "Distinct ancestors are counted for the kept plans, before any steps of Forest ReCom."
    )
