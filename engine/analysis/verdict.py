"""The calibrated verdict: one p-value for each family, and one for all of them together."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import betaincinv

from districtlens.analysis.batches import batch_blocks
from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.entries import Entry
from districtlens.analysis.extremeness import (
    HALVINGS,
    RESAMPLES,
    chain_blocks,
    halved,
    p_values,
    resampled,
)
from districtlens.analysis.refusals import Withheld, far_out_of_balance, imbalance, refusals
from districtlens.arrays import Floats
from districtlens.measures.families import Scores
from districtlens.measures.tally import Tallies

OUTLIER, EXTREME = 0.05, 0.01
Call = Literal["extreme outlier", "outlier", "borderline", "not an outlier"]


@dataclass(frozen=True)
class PValue:
    p: float
    low: float  # an interval, aimed at 95%, for what another run of this length would give
    high: float
    at_floor: bool  # the ensemble is too small to tell how much smaller it is

    @property
    def outlier(self) -> bool:
        return self.p < OUTLIER

    @property
    def call(self) -> Call:
        if self.low < OUTLIER <= self.high:
            return "borderline"
        if self.p < EXTREME:
            return "extreme outlier"
        return "outlier" if self.outlier else "not an outlier"

    def agrees_with(self, other: "PValue") -> bool:
        """The same call, or calls that only the luck of the draw sets apart."""
        if self.call.removeprefix("extreme ") == other.call.removeprefix("extreme "):
            return True
        within = self.low <= other.p <= self.high and other.low <= self.p <= other.high
        return within and self.outlier == other.outlier

    def __str__(self) -> str:
        return f"p {'≤' if self.at_floor else '='} {p_text(self.p)}"


def p_text(p: float) -> str:
    """Two digits, or three where two would round across a threshold."""
    digits = 3 if float(f"{p:.2g}") in (OUTLIER, EXTREME) else 2
    return str(np.format_float_positional(p, digits, fractional=False, trim="-"))


def _rounded_up(p: float) -> float:
    """To two digits, so that "p ≤" stays true as printed."""
    scale = 10 ** (1 - math.floor(math.log10(p)))
    return float(math.ceil(p * scale) / scale)


@dataclass(frozen=True)
class Verdict:
    withheld: Withheld | None = None
    overall: PValue | None = None
    families: dict[str, PValue] = field(default_factory=dict)
    # Where the plan splits units: the overall p-value with them shared out, and kept whole.
    both_ways: tuple[PValue, PValue] | None = None
    # Where it is far out of balance: the p-value once balanced, and the share of people moved.
    balanced: tuple[PValue, float] | None = None
    unsettled: bool = False  # withheld because one reading is borderline and the other is not
    reason: str = ""  # why it is withheld, and what to do: whatever follows "No verdict on X:"

    @property
    def borderline(self) -> bool:
        """Whether a longer run may settle it."""
        return self.unsettled or self.call == "borderline"

    @property
    def call(self) -> str:
        return self.overall.call if self.overall else str(self.withheld)


def judge(ensemble: Ensemble, entry: Entry) -> Verdict:
    """Every fair reading of the plan must fall on the same side: shared out, whole and balanced."""
    far = far_out_of_balance(ensemble, entry)
    nearest = entry.balanced(ensemble.tolerance) if far else None
    if refusal := next(refusals(ensemble, entry, nearest), None):
        return Verdict(refusal[0], reason=refusal[1])
    judged = tuple(name for name in entry.families if name not in entry.unjudged)
    overall, families = calibrate(ensemble, entry.scores, judged)
    both_ways = balanced = None
    if entry.rounded_scores is not None:
        rounded, _ = calibrate(ensemble, entry.rounded_scores, judged)
        both_ways = (overall, rounded)
        if rounded.outlier != overall.outlier:
            reason = (
                f"it depends on split precincts. With them shared out, {overall}; with them kept "
                f"whole, {rounded}. Use smaller units, such as blocks."
            )
            return Verdict("depends on split precincts", both_ways=both_ways, reason=reason)
    if nearest:
        scores = entry.scorer.score(Tallies(nearest.totals[None], {}, np.zeros(1)))
        moved, _ = calibrate(ensemble, scores, judged)
        balanced = (moved, nearest.moved)
        if not moved.agrees_with(overall):
            why = (
                f"and the call depends on that. As it is: {overall.call}, {overall}. With "
                f"{nearest.moved:.1%} of the people moved to balance it: {moved.call}, {moved}"
            )
            calls = [overall.call, *[moved.call] * ensemble.sample.independent]
            reason = imbalance(ensemble, entry, why)
            return Verdict("out of balance", reason=reason, unsettled="borderline" in calls)
        if moved.call == "borderline":  # the weaker call stands
            ends = {"low": min(overall.low, moved.low), "high": max(overall.high, moved.high)}
            overall = PValue(overall.p, **ends, at_floor=overall.at_floor)
    return Verdict(None, overall, families, both_ways, balanced)


def calibrate(
    ensemble: Ensemble, plan: Scores, names: tuple[str, ...], resamples: int = RESAMPLES
) -> tuple[PValue, dict[str, PValue]]:
    families = [ensemble.scorer.families[name] for name in names]
    measures = [measure for family in families for measure in family.measures]
    neutral = ensemble.plain_scores
    pool = {key: np.append(neutral[key], plan[key]) for key in neutral if key in plan}
    pool = ensemble.scorer.with_distances(pool)
    ends = np.cumsum([len(family.measures) for family in families]).tolist()
    spans = list(dict.fromkeys([*zip([0, *ends], ends, strict=False), (0, len(measures))]))
    sample = ensemble.sample
    blocks, wider = (
        batch_blocks(sample.batch) if sample.batches else (chain_blocks(sample.chain), 1)
    )
    table = p_values(
        np.array([pool[measure.key] for measure in measures]),
        np.array([measure.upper_only for measure in measures]),
        spans,
        blocks,
        halved(blocks, min(resamples, HALVINGS))
        if sample.independent
        else resampled(blocks, resamples),
    )
    results = []
    for (first, last), column in zip(spans, table.T, strict=True):
        keys = [measure.key for measure in measures[first:last]]
        floor = 1 / (ensemble.stability.effective_size(keys) + 1)
        floor = _rounded_up(floor)
        ends = np.quantile(column, [0.025, 0.975]).tolist()
        if sample.batches:
            ends = [min(column[0] + wider * (end - column[0]), 1.0) for end in ends]
        elif sample.independent:
            ends = _interval_of_draws(column[0], column[1:], ensemble.size)
        p, low, high = np.maximum([column[0], *ends], floor).tolist()
        results.append(PValue(p, min(low, p), max(high, p), bool(column[0] <= floor)))
    return results[-1], dict(zip(names, results, strict=False))


def _interval_of_draws(p: float, of_halves: Floats, plans: int) -> list[float]:
    """The exact binomial interval, widened by how far random halves of the plans stray from p.

    It alone would take the order of extremeness as known. That order rests on tail counts of a few
    plans, which is where most of the difference between two runs comes from.
    """
    low, high = binomial_interval(round(p * (plans + 1)) - 1, plans)
    # A half strays from the whole as the whole does from all plans. Two runs differ by twice that
    # variance. Cube roots make the spread of a small count nearly normal (Wilson and Hilferty).
    strays = np.cbrt(of_halves) - np.cbrt(p)
    between_runs = np.sqrt(2 * np.mean(strays**2)) if len(strays) else 0
    ends = np.clip(np.cbrt(p) + 1.96 * between_runs * np.array([-1, 1]), 0, 1) ** 3
    return [min(low, ends[0]), max(high, ends[1])]


def binomial_interval(count: int, plans: int) -> list[float]:
    """Clopper and Pearson's exact 95% interval for the share of plans at least as extreme."""
    low = betaincinv(count, plans - count + 1, 0.025) if count else 0.0
    high = betaincinv(count + 1, plans - count, 0.975) if count < plans else 1.0
    return [float(low), float(high)]
