"""The evidence under the verdict, a tab at a time."""

import streamlit as st

from districtlens.analysis.results import Results
from districtlens.measures.families import ElectionFamily
from districtlens.pages.run.rules import share_of
from districtlens.pages.shared.charts import show_chart, show_table
from districtlens.pages.shared.results import Shown, choose_family
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import do_first, plain
from districtlens.reporting.figures import rank_gaps, ranks


def choose_measure(
    results: Results, label: str, default: str, keys: list[str] | None = None
) -> str:
    keys = keys or list(results.measures)
    return st.selectbox(
        label, keys, keys.index(default), lambda key: results.measures[key].full_title, width=420
    )


def _controls(results: Results, plan: str) -> tuple[str | None, list[str]]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        family = choose_family(results)
        others = [name for name in results.entries if name != plan]
        beside = (
            st.multiselect("Show beside it", others, placeholder="Other plans") if others else []
        )
    return family, [plan, *beside]


def by_rank(shown: Shown, plan: str) -> None:
    results, charts = shown.results, shown.findings.charts
    name, plans = _controls(results, plan)
    if name is None:
        do_first("Boxplots need an election or a group.", "pages/data/page.py", "Add one")
    own, many = name in results.entries[plan].families, len(results.boxes(name)) > ranks.MANY_RANKS
    if own and len(plans) == 1 and st.toggle("Show the difference from typical", many):
        figure = charts.rank_gaps(name, plan)
        caption = rank_gaps.CAPTION
    else:
        figure, caption = charts.ranks(name, plans), ranks.CAPTION
    show_chart(figure)
    st.caption(caption)
    explain_terms(results.setup.study, caption, name, *(trace.name for trace in figure.data))
    if own:
        with st.expander("The numbers behind this chart"):
            show_table(shown.findings.tables.ranks(name, plan), "shares by rank")


def histograms(shown: Shown, plan: str) -> None:
    results, charts = shown.results, shown.findings.charts
    name, plans = _controls(results, plan)
    keys = [measure.key for measure in results.families[name].measures[:2]] if name else []
    first, second = [*keys, "cut_edges", "max_deviation"][:2]
    left, right = st.columns(2)
    with left:
        show_chart(charts.histogram(choose_measure(results, "Measure", first), plans), "left")
    with right:
        key = choose_measure(results, "Another measure", second)
        show_chart(charts.histogram(key, plans), "right")
    if name in results.entries[plan].families:
        table = shown.findings.tables.measures(name, plan)
        show_table(table, "measures", most_rows=14)
        explain_terms(results.setup.study, *table.Measure)


def seats_and_votes(shown: Shown, plan: str) -> None:
    results, charts = shown.results, shown.findings.charts
    elections = {
        name: election
        for name, election in results.families.items()
        if isinstance(election, ElectionFamily)
    }
    if not elections:
        do_first("This study has no election yet.", "pages/data/page.py", "Add an election")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        election = elections[st.selectbox("Election", elections, width=260)]
        others = [name for name in results.entries if name != plan]
        plans = [
            plan,
            *(
                st.multiselect("Show beside it", others, placeholder="Other plans")
                if others
                else []
            ),
        ]
        toward = f"Uniform swing, in points towards {plain(election.parties[0])}"
        swing = share_of(st.slider(toward, -10.0, 10.0, 0.0, 0.5, format="%+g")) or 0.0
    left, right = st.columns([3, 2])
    with left:
        show_chart(charts.seats_votes(election.name, plans, swing))
    with right:
        show_chart(charts.seats(election.name, plans, swing))
    st.caption(
        "Every district swings by the same number of points. The verdict uses the votes as cast."
    )


def two_measures(shown: Shown, plan: str) -> None:
    results, charts = shown.results, shown.findings.charts
    judged = [measure.key for measure in results.ensemble.judged[:2]]
    with st.container(horizontal=True):
        x = choose_measure(results, "Across", "cut_edges")
        y = choose_measure(results, "Up", judged[-1] if judged else "max_deviation")
    show_chart(charts.scatter(x, y))
    explain_terms(results.setup.study, *(results.measures[key].full_title for key in (x, y)))


def all_plans(shown: Shown, plan: str) -> None:
    with st.spinner("Judging every plan…"):
        table = shown.findings.tables.plans()
    pinned = {"Plan": st.column_config.Column(pinned=True)}
    show_table(table, "plans", most_rows=20, column_config=pinned)
    explain_terms(shown.results.setup.study, *table.columns)
    st.caption(
        "The most unusual first; click a heading to sort. Plans that are alike in splits and "
        "compactness share their neutral plans. A p-value past what a run can measure is marked "
        "“at most”."
    )
    st.page_link("pages/plans/page.py", label="Add more plans", icon=":material/add:")
