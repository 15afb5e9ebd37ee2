"""Terms of art, explained under the words that first use them."""

from copy import deepcopy

import streamlit as st

from districtlens.pages.shared.text import plain
from districtlens.reporting.wording.glossary import Glossary
from districtlens.study.study import Study


def forget_terms() -> None:
    """As a page starts, nothing has been explained on it."""
    st.session_state.pop("glossary", None)


def explain_terms(study: Study, *texts: object, aside: bool = False) -> None:
    """`texts` are plain words that were just shown. Terms given `aside` may be given again."""
    glossary = st.session_state.setdefault("glossary", Glossary(study))
    if terms := (deepcopy(glossary) if aside else glossary).new_in(*texts):
        said = (f"**{plain(term)}**: {plain(meaning)}." for term, meaning in terms.items())
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
            st.caption(" ".join(said), width="stretch")
            st.page_link("pages/methods.py", label="Methods", icon=":material/menu_book:")
