"""Charts and tables on a page, each with a way to take it away."""

import re
from functools import partial
from typing import Any

import streamlit as st

from districtlens.data.files.spreadsheets import csv_bytes
from districtlens.pages.shared.browser import download
from districtlens.pages.shared.text import plain


def file_stem(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")[:60] or "district-lens"


def show_chart(figure: Any, key: str | None = None, **options: Any) -> None:
    """The camera in its corner saves it as an image."""
    title = figure.layout.title.text or "chart"
    config = {
        "displaylogo": False,
        "displayModeBar": True,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "png", "scale": 3, "filename": file_stem(title)},
    }
    st.plotly_chart(figure, theme=None, key=key, config=config, **options)


def show_table(table: Any, name: str, most_rows: int = 12, **options: Any) -> None:
    """`name` is ours, and names the file."""
    with st.container(gap=None):
        height = 35 * (min(len(table), most_rows) + 1) + 3 + 17 * (len(table) > most_rows)
        st.dataframe(table, hide_index=True, height=height, placeholder="–", **options)
        _download(table, name)


def show_text_table(table: Any, name: str, rows: int = 12) -> None:
    """The first rows of a table of text, wrapped to fit, and the rest on request."""
    everything = len(table) > rows and st.session_state.get(f"all-{name}")
    with st.container(gap="xsmall"):
        if everything:
            st.dataframe(table, hide_index=True)
        else:
            escaped = table.head(rows).map(plain).rename(columns=plain)  # headings are Markdown too
            st.table(escaped, border="horizontal", hide_index=True)
        with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
            if len(table) > rows:
                st.toggle(f"Show all {len(table)}", key=f"all-{name}")
            _download(table, name)


def _download(table: Any, name: str) -> None:
    stem = file_stem(name)
    make = partial(csv_bytes, table)
    download("Download as CSV", make, f"{stem}.csv", key=f"download-{stem}", type="tertiary")
