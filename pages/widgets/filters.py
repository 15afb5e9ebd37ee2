"""Narrowing the ensemble to the plans that pass some test (winnowing)."""

from functools import partial

import streamlit as st

from engine.analysis.results import Results
from engine.analysis.wording import filter_sentence
from engine.hosting.studies import StudyFolder
from engine.study.model import Filter, Study
from pages.widgets.drafts import action, removable
from pages.widgets.findings_tabs import choose_measure
from pages.widgets.run_rules import share_of
from pages.widgets.session import panel


@panel()
def edit_filters(folder: StudyFolder, whole: Results) -> None:
    study, ensemble = folder.study, whole.unfiltered
    st.caption(
        "Keep only the neutral plans whose measure lies in a range, such as no district over 60% "
        "BVAP. The verdict, charts and maps then use those alone."
    )
    describe = partial(filter_sentence, ensemble)
    removable(folder, "unfilter", study.filters, describe, lambda rest: study.replace(filters=rest))
    keys = list(ensemble.measures)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        default = next((key for key in keys if key.endswith(".highest_share")), "cut_edges")
        key = choose_measure(whole, "Filter on", default, keys)
        unit = {"share": " (%)", "points": " (points)"}.get(ensemble.measures[key].form, "")
        typed = [
            st.number_input(
                f"{word}{unit}",
                value=None,
                format="%g",
                step=1.0,
                placeholder="Any",
                key=f"{word}-{key}",
            )
            for word in ("At least", "At most")
        ]
        low, high = map(share_of, typed) if unit else typed

        def with_filter() -> Study:
            filters = (*study.filters, Filter(measure=key, min=low, max=high))
            ensemble.passing(filters)  # refuses a filter that nothing passes
            return study.replace(filters=filters)

        action(folder, "Add this filter", "filter", with_filter)
