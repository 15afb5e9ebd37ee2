"""Data: the units, the columns that were recognised, and what had to be repaired."""

from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from districtlens.errors import counted
from districtlens.pages.data import columns, extras
from districtlens.pages.data.check import as_sampled, show_check
from districtlens.pages.data.source import choose_source
from districtlens.pages.shared.drafts import units_of
from districtlens.pages.shared.fetching import wait_for_files
from districtlens.pages.shared.readings import show_reading
from districtlens.pages.shared.session import current_study
from districtlens.pages.shared.terms import explain_terms
from districtlens.pages.shared.text import header, plain, problems

folder = current_study()
wait_for_files(folder)
study = folder.study
if study.units.path is None:
    header("Data", "Start with the precincts or blocks that districts are built from.")
    choose_source(folder, study)
    st.stop()

top, units = st.container(), None
with problems():
    units = units_of(folder, study)
if units is None:
    with top:
        header("Data")
    extras.show_projection(folder, study)
    if study.tables:
        extras.show_tables(folder, study)
    extras.show_restart(folder, study)
    st.stop()

with top:
    header(
        "Data",
        f"**{plain(PurePosixPath(study.units.path).name)}** holds "
        f"{counted(len(units.geography.ids), 'unit')}. Check that these totals are what you "
        "expect, and tick the groups and elections to test plans on.",
    )
    show_reading(folder, units.reading, "units", partial(extras.reread_units, folder))
people, groups, elections = st.columns([3, 4, 4], border=True)
with people:
    ready = columns.show_basics(folder, study, units)
with groups:
    ready &= columns.show_groups(folder, study, units)
with elections:
    ready &= columns.show_elections(folder, study, units)
explain_terms(study, *(group.name for group in study.groups))

with st.container(horizontal=True, vertical_alignment="center"):
    if st.button(
        "Confirm and go to Plans",
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
        disabled=not ready,
    ):
        st.switch_page("pages/plans/page.py")
    if ready and not (study.groups or study.elections):
        st.caption("With no group and no election, plans can be compared only on their shapes.")

# Drawn after the folded sections, so that they need not wait for the map.
check = st.container()
with st.expander(
    "Add populations or votes from another file",
    expanded=study.units.population is None or bool(study.tables),
    icon=":material/table:",
):
    extras.show_tables(folder, study, units)
with st.expander("Merge units into larger ones", icon=":material/cell_merge:"):
    extras.show_merging(folder, study, units)
with st.expander("The units file: projection and rows", icon=":material/description:"):
    extras.show_file(folder, study, units)

if ready:
    with check, problems():
        inputs = as_sampled(folder, study)
        show_check(folder, study, inputs)
        for credit in inputs.credits:
            st.caption(plain(credit))
