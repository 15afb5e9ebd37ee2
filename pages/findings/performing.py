"""Districts that perform for a group: the estimate, the user's say on it, and the count."""

from functools import partial

import streamlit as st

from districtlens.measures.performing import Contest, Performance, performance_of
from districtlens.pages.run.rules import percent_of, share_of
from districtlens.pages.shared.charts import show_chart
from districtlens.pages.shared.drafts import action, setting
from districtlens.pages.shared.results import Shown
from districtlens.pages.shared.session import current_study
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import bullets, do_first, plain
from districtlens.reporting.figures.preference import performing_chart
from districtlens.reporting.wording import performing as wording
from districtlens.study.performing import with_performing, with_preferred, without_performing

AS_ESTIMATED = "As the precincts suggest"


def performing_districts(shown: Shown, plan: str) -> None:
    results, inputs = shown.results, shown.results.setup.inputs
    groups = {group.source.name: group for group in inputs.groups}
    if not (groups and inputs.elections):
        do_first("This needs both a group and an election.", "pages/data/page.py", "Add them")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Group", groups, width=200)
        performance = performance_of(inputs, groups[name])
        contests = {each.election.source.name: each for each in performance.contests}
        contest = contests[st.selectbox("Election to plot", contests, width=240)]
        _choose_candidate(name, contest)
    finding = wording.performing_sentence(results, plan, performance)
    st.markdown(plain(finding))
    left, right = st.columns([3, 2])
    with left:
        show_chart(shown.findings.charts.preference(name, contest.election.source.name))
    if wording.performing_standing(results, plan, performance).defined:
        with right:
            show_chart(performing_chart(results, plan, performance))
    said = [wording.preference_sentence(name, each) for each in performance.contests]
    st.caption(bullets([*said, wording.ESTIMATE]))
    explain_terms(inputs.study, name)
    _settings(performance, in_use=groups[name].source.performing is not None)


def _choose_candidate(group: str, contest: Contest) -> None:
    source = contest.election.source
    parties = list(source.votes)
    st.selectbox(
        "The group's preferred candidate there",
        [AS_ESTIMATED, *parties],
        width=280,
        **setting(
            current_study(),
            f"preferred-{group}-{source.name}",
            parties[contest.preferred or 0] if contest.overruled else AS_ESTIMATED,
            lambda study, party: with_preferred(
                study, group, source.name, party if party in parties else None
            ),
        ),
    )


def _settings(performance: Performance, in_use: bool) -> None:
    folder, group = current_study(), performance.group
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Floor (%)",
            0.0,
            100.0,
            step=1.0,
            format="%g",
            width=160,
            **setting(
                folder,
                f"floor-{group}",
                percent_of(performance.floor),
                lambda study, floor: with_performing(study, group, floor=share_of(floor)),
            ),
        )
        st.multiselect(
            "Elections that count",
            [each.election.source.name for each in performance.contests],
            **setting(
                folder,
                f"contests-{group}",
                [each.election.source.name for each in performance.contests if each.chosen],
                lambda study, names: with_performing(study, group, elections=names),
            ),
        )
        if in_use:
            action(folder, "Stop measuring it", "perform", partial(without_performing, group=group))
        else:
            action(folder, "Add to the measures", "perform", partial(with_performing, group=group))
    st.caption(
        "As a measure, it is in the report, the exports and Filters. To require such districts of "
        "every neutral plan, add a rule under More settings on the Run page."
    )
