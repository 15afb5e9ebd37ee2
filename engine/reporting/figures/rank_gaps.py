"""Each rank's distance from the neutral plans' median, which stays readable at 200 districts."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from districtlens.analysis.results import Results
from districtlens.reporting.figures import palette
from districtlens.reporting.figures.ranks import rank_axis, subject, telling_labels
from districtlens.reporting.figures.style import marked, styled, text
from districtlens.reporting.figures.unusual import rank_classes

CAPTION = (
    "Each dot is one of the plan's seats, set against the typical share at its rank. The bands "
    "show how far neutral plans stray. The districts furthest beyond them are labelled."
)


def rank_gaps(results: Results, name: str, plan: str) -> Any:
    results = results.for_plan(plan)
    family, entry, boxes = results.families[name], results.entries[plan], results.boxes(name)
    order = entry.by_rank(name)
    ranks, shares, usual = np.arange(1, len(order) + 1), entry.shares(name)[order], boxes[:, 2]
    low, q1, _, q3, high = 100 * (boxes - usual[:, None]).T
    figure, flat = go.Figure(), {"width": 0}
    band = {
        "x": np.add.outer(ranks, [-0.5, 0.5]).ravel(),
        "mode": "lines",
        "line": flat,
        "hoverinfo": "skip",
    }
    for title, bottom, top, colour in (
        ("98% of neutral plans", low, high, "#e3e9ec"),
        ("Middle half", q1, q3, "#bcc9cf"),
    ):
        figure.add_scatter(y=bottom.repeat(2), showlegend=False, **band)
        figure.add_scatter(y=top.repeat(2), fill="tonexty", fillcolor=colour, name=title, **band)
    gaps, classes = 100 * (shares - usual), rank_classes(results, plan, family)
    districts = np.array([text(entry.labels[district]) for district in order])
    labels = np.where(telling_labels(shares, boxes), districts, "")
    for colour, title in classes.legend.entries:
        if (own := classes.colours == colour).any():
            figure.add_scatter(
                x=ranks[own],
                y=gaps[own],
                name=text(title),
                mode="markers+text",
                text=labels[own],
                textposition=np.where(gaps[own] > 0, "top center", "bottom center").tolist(),
                textfont={"size": 11, "color": palette.INK},
                cliponaxis=False,
                marker={
                    "color": colour,
                    "size": 10 if len(ranks) <= 60 else 7,
                    "line": {"color": palette.MUTED, "width": 0.7},
                },
                customdata=list(zip(districts[own], shares[own], usual[own], strict=True)),
                hovertemplate="District %{customdata[0]}, rank %{x}: %{customdata[1]:.1%}, where "
                "%{customdata[2]:.1%} is typical",
            )
    figure.add_hline(0, line={"color": palette.MUTED, "width": 1}, layer="below")
    title = f"{subject(family)}, against the typical at each rank"
    styled(figure, title, rank_axis(family), "Points above or below typical", 480)
    figure.update_xaxes(range=[0.3, len(ranks) + 0.7], dtick=1 if len(ranks) <= 20 else None)
    legend = {"traceorder": "normal", "yref": "container", "y": 0}  # too long to go on top
    figure.update_yaxes(tickformat="+~g").update_layout(showlegend=True, legend=legend, margin_t=44)
    return marked(figure, results.ensemble.provisional)
