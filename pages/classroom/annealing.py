"""Why annealed and tempered districts end near where they began."""

import numpy as np
import streamlit as st

from districtlens.lessons.grids import Result
from districtlens.lessons.temperatures import anneal, temper
from districtlens.pages.classroom.frame import (
    Column,
    Lesson,
    computed,
    dice,
    notice,
    pick,
    show_film,
)
from districtlens.pages.shared.charts import show_chart
from districtlens.reporting.figures import lesson_charts
from districtlens.reporting.figures.lesson_maps import Panel


def film(result: Result, title: str, states: list[str]) -> None:
    frames = [
        [
            Panel("<b>Where this plan began</b><br> ", start),
            Panel(f"<b>After {steps:,} flips</b><br>{state}", plan),
        ]
        for start, plan, steps, state in zip(
            result["starts"], result["plans"], result["steps"], states, strict=True
        )
    ]
    show_film(title, frames, 350)


def memory(result: Result) -> None:
    chart = lesson_charts.lines(
        "Units in the district where they began", "Flips", "Share of units", result["steps"],
        {"Overlap": result["overlap"]}, ".0%", (float(result["forgotten"]), "An unrelated plan"),
    )  # fmt: skip
    show_chart(chart, "memory")


def remembered(result: Result) -> str:
    return (
        f"At the end, {result['overlap'][-1]:.0%} of units are in the district where they began. "
        f"An unrelated plan would share about {result['forgotten']:.0%}."
    )


def annealing(rail: Column, stage: Column) -> None:
    with rail:
        hot = pick("Flips while hot", {"25,000": 25_000, "100,000": 10**5, "1 million": 10**6}, 1)
        seed = dice()
    with stage:
        result = computed(anneal, hot=hot, seed=seed)
        states = [f"Cooled to β = {beta:.1f}" if beta else "Hot: β = 0" for beta in result["beta"]]
        film(result, "Heat the plan, then cool it. Press Play", states)
        memory(result)
    with rail:
        notice(
            "While hot, any flip is accepted, and the plan seems to melt. Cooling then prefers "
            "flips that shorten the lines.",
            "The tendrils shrink back to their roots, because the ends of the lines hardly moved.",
            remembered(result),
        )


def tempering(rail: Column, stage: Column) -> None:
    with rail:
        hottest = pick("Range of temperatures", {"Wide": 0.1, "Middling": 0.5, "Narrow": 0.9})
        seed = dice()
    with stage:
        result = computed(temper, hottest=hottest, seed=seed)
        film(result, "The coldest of six plans", ["Coldest"] * len(result["plans"]))
        rungs = {f"Plan {number}": path + 1 for number, path in enumerate(result["rungs"], 1)}
        left, right = st.columns(2)
        with left:
            rounds = np.arange(result["rungs"].shape[1])
            chart = lesson_charts.lines("The ladder", "Round", "Rung (1 is coldest)", rounds, rungs)
            show_chart(chart.update_layout(showlegend=False), "ladder")
        with right:
            memory(result)
    with rail:
        notice(
            "Six plans walk at six temperatures, and may swap places when their scores are close.",
            "A wide ladder melts its top plans, but they seldom come down. A narrow one swaps "
            "freely, but nothing melts.",
            remembered(result),
        )


def show(rail: Column, stage: Column) -> None:
    with rail:
        st.markdown("Two remedies from physics let Flip run wild, then make it compact again.")
        remedy = pick("Remedy", {"Annealing": annealing, "Tempering": tempering})
    remedy(rail, stage)


LESSON = Lesson(
    "Annealing and tempering", "Does melting a plan make a new one?", "local_fire_department", show
)
