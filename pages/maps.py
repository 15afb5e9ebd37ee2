"""Maps: where the plan stands out, and what neutral plans look like."""

from functools import partial

import streamlit as st

from districtlens.analysis.unit_view import UnitView
from districtlens.measures.families import Family
from districtlens.pages.shared.browser import download
from districtlens.pages.shared.charts import show_chart
from districtlens.pages.shared.map import NO_SHAPES, show_map, show_svg
from districtlens.pages.shared.results import choose_family, choose_plan, require_results
from districtlens.pages.shared.side_runs import shown_for
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import do_first, header, plain, problems
from districtlens.reporting import wording
from districtlens.reporting.exports import plan_file
from districtlens.reporting.figures import maps, result_maps
from districtlens.reporting.figures.distributions import histogram
from districtlens.reporting.figures.style import marked

GALLERY = 6


def by_percentile() -> None:
    caption = "Each district is compared with those of the same rank in the neutral plans."
    st.caption(caption)
    layers = result_maps.percentile_layers(results, plan, require_family())
    show_map(geography, layers, key="percentile")
    legend = (label for layer in layers for _, label in layer.legend.entries)
    explain_terms(results.setup.study, caption, name, *legend)


def the_plan() -> None:
    coloured = family if st.toggle("Colour by share", bool(family)) else None
    mark = maps.notice(results.ensemble.provisional)
    show_map(geography, result_maps.share_layers(entry, coloured), mark, key="plan")


def by_precinct() -> None:
    view = results.unit_view(plan, require_family().name)
    left, right = st.columns([3, 2])
    with left:
        show_map(geography, result_maps.unit_view_layers(view), key="units", on_click=choose_unit)
    with right:
        typed = st.text_input(
            "Click a unit on the map, or type its id", key="unit-id", icon=":material/search:"
        )
        if not typed.strip():
            st.caption(
                "A voter is affected by the district that they are put in. This map compares each "
                "unit's district under the plan with the districts that it falls in across neutral "
                "plans."
            )
            return
        with problems():
            show_unit(view, view.find(typed))


def choose_unit(unit: int) -> None:
    st.session_state["unit-id"] = str(geography.ids[unit])


def show_unit(view: UnitView, unit: int) -> None:
    standing = view.standing(unit)
    number = standing.measure.number
    st.markdown(
        plain(
            f"Unit {geography.ids[unit]} is in district {view.district(unit)}, where the "
            f"{view.family.share_name} is {number(standing.value)}: "
            f"{wording.how_far(results, standing)}. "
            f"In a typical neutral plan its district has {number(standing.median)}."
        )
    )
    mark = (list(results.entries).index(plan), plan, standing.value)
    figure = histogram(standing.measure, None, {"Neutral plans": view.across_plans(unit)}, [mark])
    show_chart(marked(figure, view.ensemble.provisional))


def district_lines() -> None:
    st.caption(
        "Dark borders are where neutral plans often put a line. Compare the plan's own lines with "
        "them."
    )
    own = result_maps.plan_layers(entry, filled=False) if st.toggle("Show the plan's lines") else []
    show_map(geography, result_maps.line_layers(results), own, key="lines")


def gallery() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Show others", icon=":material/shuffle:"):
            st.session_state["gallery"] = st.session_state.get("gallery", 0) + 1
        coloured = family if st.toggle("Colour by share", disabled=not family) else None
    rows = results.ensemble.gallery(GALLERY, st.session_state.get("gallery", 0))
    columns = st.columns(3)
    for position, (row, neutral) in enumerate(zip(rows, results.ensemble.plans(rows), strict=True)):
        sample = results.ensemble.sample
        where = f"chain {sample.chain[row] + 1}, step {sample.step[row]:,}"
        if sample.independent:
            where = f"draw {sample.chain[row] + 1}-{sample.step[row]}"
        with columns[position % 3], st.container(border=True, gap="xsmall"):
            st.markdown(
                f"**The most typical** :gray[{where}]"
                if position == 0
                else f":gray[{where.capitalize()}]"
            )
            show_svg(
                result_maps.neutral_plan_svg(results, row, neutral, coloured), "A neutral plan"
            )
            with st.container(horizontal=True):
                for ending in (".csv", ".geojson") if geography.located else (".csv",):
                    download(
                        {".csv": "CSV", ".geojson": "GeoJSON"}[ending],
                        partial(plan_file, results.setup, neutral, ending),
                        f"neutral-plan-{sample.chain[row] + 1}-{sample.step[row]}{ending}",
                        key=f"neutral-{position}{ending}",
                        type="tertiary",
                    )


def require_family() -> Family:
    return family or do_first(
        "This map needs an election or a group.", "pages/data/page.py", "Add one"
    )


top = st.container(horizontal=True, vertical_alignment="bottom")
with top, st.container():
    header("Maps")
shown = require_results()
results = shown.results
geography = results.setup.inputs.geography
if geography.centres is None:
    do_first(NO_SHAPES, "pages/findings/page.py", "See the findings")
with top:
    plan, name = choose_plan(results, mapped=True), choose_family(results)
results = shown_for(shown, plan).results
entry, family = results.entries[plan], results.families.get(name or "")

views = {
    "Unusual districts": by_percentile,
    "The plan": the_plan,
    "A precinct's view": by_precinct,
    "Usual district lines": district_lines,
    "Neutral plans": gallery,
}
default = None if family else "The plan"
for tab, show in zip(
    st.tabs(list(views), key="view", on_change="rerun", default=default),
    views.values(),
    strict=True,
):
    if tab.open:
        with tab, st.spinner("Drawing…"):
            show()
