"""summary.json: a run's results for programs to read."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.explanations import Explanation, explanations
from districtlens.analysis.results import Results
from districtlens.analysis.seat_effect import SeatEffect, seat_effect
from districtlens.analysis.standing import Standing
from districtlens.analysis.verdict import PValue, Verdict
from districtlens.errors import InputError
from districtlens.reporting import wording
from districtlens.runs.folder import Progress, RunFolder
from districtlens.runs.own_files import require_vacant
from districtlens.runs.pool import Pool
from districtlens.runs.runner import draw_run
from districtlens.runs.side_runs import folder_of, lacking
from districtlens.sampling.setup import Setup
from districtlens.storage import FORMAT_VERSION, fingerprint, write_text

SUMMARY_VERSION = 4  # raise it when a key is added or a sentence reworded: replays compare both


def execute(
    run: RunFolder, setup: Setup, pool: Pool, watch: Callable[[Progress], None] = lambda _: None
) -> Results:
    """Draw a prepared run to its end, and write its summary."""
    if setup.study.side:  # its figures go into the main run's summary
        return draw_run(run, setup, pool, watch, lambda _: None)
    return draw_run(run, setup, pool, watch, partial(write_summary, run))


def execute_side_runs(
    run: RunFolder,
    results: Results,
    source: Path,
    pool: Pool,
    watch: Callable[[Progress], None] = lambda _: None,
) -> None:
    """Draw those that a finished run lacks, and write its summary again after each."""
    tried: set[Path] = set()
    while outcome := next((o for o in lacking(results) if o.path not in tried), None):
        tried.add(outcome.path)
        if outcome.setup:
            execute_side(folder_of(outcome, run), outcome.setup, source, pool, watch)
            write_summary(run, results)


def execute_side(
    run: RunFolder, setup: Setup, source: Path, pool: Pool, watch: Callable[[Progress], None]
) -> None:
    require_vacant(run)
    run.prepare(setup, source, copy_inputs=True)
    with suppress(InputError):  # recorded in its folder, and shown in place of its verdict
        execute(run, setup, pool, watch)


def write_summary(run: RunFolder, results: Results) -> None:
    text = json.dumps(summarise(results), indent=1, ensure_ascii=False, allow_nan=False)
    write_text(run.summary_file, text + "\n")


def summarise(results: Results) -> dict[str, Any]:
    sample = results.unfiltered.sample
    return {
        "format_version": FORMAT_VERSION,
        "summary_version": SUMMARY_VERSION,
        "run": {
            "steps": sample.steps * sample.chains,
            "kept": sample.kept,
            **_stability(results.unfiltered),
            "chains": sample.chains,
            "plans_digest": fingerprint(sample.tallies.signature),
            "ideal_population": results.setup.ideal,
            "matched_strengths": results.matched,
        },
        "filtered": _stability(results.ensemble) if results.setup.study.filters else None,
        "plans": {name: _plan(results, name) for name in results.entries},
    }


def _stability(ensemble: Ensemble) -> dict[str, Any]:
    stability = ensemble.stability
    return {
        "analysed": ensemble.size,
        "distinct": stability.distinct,
        "stable": stability.stable,
        "max_rhat": stability.max_rhat,
        "min_ess": stability.min_ess,
        "problems": stability.problems,
    }


def _plan(results: Results, name: str) -> dict[str, Any]:
    results = results.for_plan(name)
    verdict = results.verdict(name)
    keys = results.ensemble.measures if results.ensemble.sample.damage else results.measures
    return {
        **_p_value(verdict.overall),
        "verdict": verdict.call,
        **_seats(seat_effect(results, name)),
        "sentence": wording.headline(results, name),
        "districts_in_pieces": results.entries[name].in_pieces,
        "cautions": wording.cautions(results, name),
        "families": _families(verdict),
        "ensemble": _fitted(results, name),
        "explanations": {
            each.reason: _explanation(each)
            for each in explanations(results, name)
            if each.outcome.ended
        },
        "measures": {key: _standing(results.standing(name, key)) for key in keys},
    }


def _fitted(results: Results, name: str) -> dict[str, Any] | None:
    """None for a plan that is judged against the main run."""
    if results is results.main or (side := results.setup.study.side) is None:
        return None
    main = results.main
    return {
        "like": side.like,
        "folder": main.outcome(main.fits[name]).place,
        **_drawn(results),
        **_stability(results.ensemble),
    }


def _drawn(results: Results) -> dict[str, Any]:
    sample = results.unfiltered.sample
    return {"kept": sample.kept, "plans_digest": fingerprint(sample.tallies.signature)}


def _explanation(found: Explanation) -> dict[str, Any]:
    verdict, again = found.verdict or Verdict(), found.outcome.results
    return {
        **_p_value(verdict.overall),
        "verdict": found.verdict and found.verdict.call,
        **_seats(found.effect),
        "answer": found.answer,
        "matched": again and found.matched,
        "matches": [
            {"of": each.target.of, "name": each.target.name, "plan": each.target.figure}
            | {"before": each.before, "reached": each.reached}
            for each in found.matches
        ],
        "families": _families(verdict),
        "problem": found.outcome.problem or verdict.reason or None,
        "folder": found.outcome.place,
        **(_drawn(again) if again else {}),
    }


def _seats(found: SeatEffect | None) -> dict[str, Any]:
    return {
        "seat_effect": found and found.effect,
        "seat_effect_neutral_range": found and [found.low, found.high],
    }


def _families(verdict: Verdict) -> dict[str, Any]:
    return {family: _p_value(p) for family, p in verdict.families.items()}


def _p_value(p: PValue | None) -> dict[str, Any]:
    if p is None:
        return dict.fromkeys(("p_value", "outlier", "p_interval", "p_at_floor"))
    return {
        "p_value": p.p,
        "outlier": p.outlier,
        "p_interval": [p.low, p.high],
        "p_at_floor": p.at_floor,
        "verdict": p.call,
    }


def _standing(standing: Standing) -> dict[str, float | None]:
    values = {key: getattr(standing, key) for key in ("value", "below", "equal", "above", "median")}
    return {key: None if np.isnan(value) else value for key, value in values.items()}
