"""The tables that the pages and the report share. Cells are plain text or numbers."""

from typing import Any

import pandas as pd

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.likeness import like_for_like
from districtlens.analysis.results import Results
from districtlens.analysis.seat_effect import seat_effect
from districtlens.analysis.standing import Standing
from districtlens.analysis.verdict import PValue, Verdict, p_text
from districtlens.arrays import Floats
from districtlens.measures.families import ElectionFamily
from districtlens.reporting import wording


def _usual(standing: Standing) -> str:
    low, high = (standing.measure.number(x) for x in (standing.low, standing.high))
    return low if low == high else f"{low} to {high}"


def outlier_table(results: Results, plan: str) -> Any:
    rows = []
    for each in wording.outliers(results, plan):
        standing, measure = each.standing, each.standing.measure
        what = f"{measure.family}: district {each.district} (rank {measure.rank})"
        rows.append(
            (
                what if measure.rank else measure.full_title,
                wording.capital(each.meaning),
                wording.value_text(results, measure, standing.value, brief=True),
                wording.value_text(results, measure, standing.median, brief=True),
                wording.how_far(results, standing, brief=True),
            )
        )
    return pd.DataFrame(
        rows, columns=["Measure", "Reading", "This plan", "Typical", "Neutral plans"]
    )


def measure_table(results: Results, plan: str, family: str) -> Any:
    standings = [
        results.standing(plan, m.key) for m in results.families[family].measures if not m.rank
    ]
    rows = [
        (
            each.measure.title,
            wording.value_text(results, each.measure, each.value),
            wording.value_text(results, each.measure, each.median),
            wording.how_far(results, each),
        )
        for each in standings
    ]
    return pd.DataFrame(rows, columns=["Measure", "This plan", "Typical", "How far out"])


def rank_table(results: Results, plan: str, name: str) -> Any:
    entry, family = results.entries[plan], results.families[name]
    standings = [results.standing(plan, measure.key) for measure in family.ranks]
    rows = [
        (
            each.measure.rank,
            entry.labels[district],
            each.measure.number(each.value),
            each.measure.number(each.median),
            _usual(each),
            wording.how_far(results, each),
        )
        for each, district in zip(standings, entry.by_rank(name), strict=True)
    ]
    return pd.DataFrame(
        rows,
        columns=["Rank", "District", "This plan", "Typical", "98% of neutral plans", "How far out"],
    )


def likeness_table(results: Results, plan: str) -> Any:
    rows = [
        (
            each.standing.measure.title,
            wording.value_text(results, each.standing.measure, each.standing.value),
            each.standing.measure.number(each.standing.median),
            _usual(each.standing),
            "Differs much" if each.difference else "",
        )
        for each in like_for_like(results, plan)
    ]
    return pd.DataFrame(
        rows, columns=["Measure", "This plan", "Typical", "98% of neutral plans", "Note"]
    )


def screening_table(results: Results) -> Any:
    """One row per plan, the most unusual first, in numbers that sort."""
    rows = []
    for plan in results.entries:
        verdict, standings = results.verdict(plan), results.standings(plan)
        row: dict[str, object] = {
            "Plan": plan,
            "Verdict": verdict.call.capitalize(),
            **_p_cells("p-value", verdict.overall),
        }
        if effect := None if results.awaits(plan) else seat_effect(results, plan):
            row[f"Extra seats for {wording.supporters(effect.parties[0])}"] = round(
                effect.effect, 1
            )
        if results.main.fits:
            row["Neutral plans like"] = (
                None if results.awaits(plan) else results.for_plan(plan).setup.like
            )
        for name, family in results.families.items():
            row |= _p_cells(f"{name}: p-value", verdict.families.get(name))
            main = family.measures[0]
            row[main.full_title] = standings[main.key].value
            if isinstance(family, ElectionFamily):
                gap = standings[f"{name}.efficiency_gap"].value
                party = wording.supporters(family.parties[0])
                row[f"{name}: efficiency gap, points for {party}"] = round(100 * gap, 1)
        row["Worst deviation, %"] = round(100 * standings["max_deviation"].value, 2)
        row["Districts in pieces"] = len(results.entries[plan].in_pieces)
        keys = ["cut_edges", *(f"{aim.name}_split" for aim in results.setup.aims)]
        rows.append(row | {standings[key].measure.title: standings[key].value for key in keys})
    return pd.DataFrame(rows).sort_values("p-value", kind="stable", ignore_index=True)


def _p_cells(heading: str, p: PValue | None) -> dict[str, object]:
    """A number that sorts, after words that say whether it is only a bound."""
    words = p and ("at most" if p.at_floor else "about")
    return {f"{heading} is": words, heading: p and float(p_text(p.p))}


def stability_table(results: Results) -> Any:
    stability = results.ensemble.stability
    rows = [
        (results.measures[key].full_title, round(stability.rhat[key], 4), int(stability.ess[key]))
        for key in sorted(stability.ess, key=stability.ess.__getitem__)
    ]
    return pd.DataFrame(rows, columns=["Measure", "R-hat", "Effective sample size"])


def comparison_table(results: Results, plan: str, others: dict[str, Results]) -> Any:
    rows = {title: (each.ensemble, each.verdict(plan)) for title, each in others.items()}
    return _verdict_table(results, rows, "Ensemble")


def _verdict_table(
    results: Results, judged: dict[str, tuple[Ensemble, Verdict]], label: str
) -> Any:
    """The plan's verdict against each of several ensembles, and what each is like."""
    keys = [family.measures[0].key for family in results.families.values()]
    keys += ["cut_edges", *(f"{aim.name}_split" for aim in results.setup.aims)]
    rows = []
    for title, (ensemble, verdict) in judged.items():
        stability = ensemble.stability
        rows.append(
            {
                label: title,
                "Plans": ensemble.size,
                "R-hat": stability.max_rhat and round(stability.max_rhat, 3),
                "Effective size": stability.min_ess and int(stability.min_ess),
                "Verdict": f"{verdict.call.capitalize()}, {verdict.overall}"
                if verdict.overall
                else f"None: {verdict.call}",
            }
            | {
                f"{results.measures[key].full_title}, mean": _mean(ensemble.scores[key])
                for key in keys
            }
        )
    independent = all(ensemble.sample.independent for ensemble, _ in judged.values())
    return pd.DataFrame(rows).drop(columns=["R-hat", "Effective size"] * independent)


def _mean(values: Floats) -> float:
    return float(round(pd.Series(values).mean(), 2))


def length_table(results: Results, plan: str) -> Any:
    runs = results.shorter_runs.items()
    rows = {length: (each, results.verdict_against(each, plan)) for length, each in runs}
    independent = results.ensemble.sample.independent
    return _verdict_table(results, rows, "Run so far" if independent else "Length of each chain")
