"""The one most telling thing that a plan does to the parties, and to each group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from districtlens.analysis.results import Results
from districtlens.analysis.seat_effect import SeatEffect
from districtlens.analysis.standing import Standing, stand
from districtlens.arrays import Floats
from districtlens.errors import counted
from districtlens.measures.catalogue import Measure, percent
from districtlens.measures.families import ElectionFamily, Family, GroupFamily, Scores
from districtlens.measures.partisan import TIE
from districtlens.reporting.wording.packing import NOTABLE, stands_out
from districtlens.reporting.wording.values import capital, supporters

HALF_A_SEAT, STRIKING = 0.5, 0.01
SAME_SEATS = "gives each party about as many seats as neutral plans do"


class Claim(NamedTuple):
    predicate: str  # to follow the plan's name
    brief: str  # the same in a sentence, under the heading of the parties or the group
    support: str  # a sentence to add there instead, where the predicate has been said
    only: str = ""  # where the plan stands out, if that is nowhere near a line that matters


def about(seats: float) -> str:
    """Whole seats, but for sizes that rounding would distort."""
    return f"{round(abs(seats), 1 if abs(seats) < 3 else None):g}"


def party_claim(results: Results, plan: str, effect: SeatEffect) -> Claim:
    total = len(results.families[effect.elections[0]].ranks)
    seats = np.array([effect.seats, *(effect.usual_seats + np.array([effect.low, effect.high]))])
    if effect.effect < 0:
        seats = total - seats[[0, 2, 1]]
    party = supporters(effect.parties[effect.effect < 0])
    own, low, high = (f"{round(each, 1):g}" for each in seats.tolist())
    averaged = " on average" * (len(effect.elections) > 1)
    span = low if low == high else f"{low} to {high}"
    support = f"{party} win {own}{averaged}; in 90% of neutral plans, {span}."
    if abs(effect.effect) >= HALF_A_SEAT:
        size = f"about {about(effect.effect)} more of {total} seats"
        more = f"about {about(effect.effect)} more than usual"
        brief = f"{party} win {own} seats, {more} (90% of plans: {span})."
        return Claim(f"gives {party} {size} than neutral plans do", brief, support)
    if instead := _instead_of_seats(results, plan, effect):
        return Claim(
            f"{SAME_SEATS}, but {instead}", f"The usual seat count, but {instead}.", support
        )
    return Claim(SAME_SEATS, support, support)


def _instead_of_seats(results: Results, plan: str, effect: SeatEffect) -> str:
    """Safer seats or fewer close ones; failing that, the district that is furthest out."""
    families = (results.families[name] for name in effect.elections)
    elections = [family for family in families if isinstance(family, ElectionFamily)]
    own = _safe_and_close(elections, results.entries[plan].scores)[:, 0]
    neutral = _safe_and_close(elections, results.for_plan(plan).ensemble.scores)
    whose = [f" for {supporters(party)}" for party in effect.parties]
    kinds = zip(("close", "safe", "safe"), ("", *whose), own, neutral, strict=True)
    gaps = [
        (round(float(value - others.mean()), 9), kind, side)
        for kind, side, value, others in kinds
        if stand(Measure("", "", "count"), value, others).tail <= NOTABLE
    ]
    gap, kind, side = max(gaps, key=lambda each: abs(each[0]), default=(0, "", ""))
    if abs(gap) >= HALF_A_SEAT:
        plural = "s" * (about(gap) != "1")
        return f"about {about(gap)} {'more' if gap > 0 else 'fewer'} {kind} seat{plural}{side}"
    if unusual := [each for each in elections if stands_out(results, plan, each.name)]:
        standing, district = _furthest_rank(results, plan, unusual)
        election = next(each for each in unusual if each.name == standing.measure.family)
        shares = np.array([standing.value, standing.median])
        share, usual = _percents(shares if shares[0] >= 0.5 else 1 - shares)
        winner = supporters(election.parties[standing.value < 0.5])
        return f"{winner} get {share} in district {district}, where {usual} is typical"
    return ""


def _safe_and_close(elections: Sequence[ElectionFamily], scores: Scores) -> Floats:
    """(3, plans): close seats, and the safe ones of the first election's parties, on average."""
    counts, first = [], elections[0].parties[0].casefold()
    for election in elections:
        lead = election.ranked(scores) - 0.5
        lead *= 1 if election.parties[0].casefold() == first else -1
        margin = election.competitive_margin + TIE
        counts.append(np.sum([np.abs(lead) <= margin, lead > margin, lead < -margin], axis=1))
    return np.asarray(np.mean(counts, axis=0))


def _furthest_rank(results: Results, plan: str, families: Sequence[Family]) -> tuple[Standing, str]:
    """Of the most unusual ranks, the one most points from typical, with its district."""
    entry, standings = results.entries[plan], results.standings(plan)
    ranks = [
        (standings[measure.key], entry.labels[district])
        for family in families
        for measure, district in zip(family.ranks, entry.by_rank(family.name), strict=True)
    ]
    return min(ranks, key=lambda each: (max(each[0].tail, STRIKING), -_gap(each[0])))


def _gap(standing: Standing) -> float:
    return abs(standing.value - standing.median) if standing.defined else 0


def _percents(shares: Floats) -> list[str]:
    digits = int(abs(shares[0] - shares[1]) < 0.03)
    return [f"{share:.{digits}%}" for share in shares]


def group_claim(results: Results, plan: str, group: GroupFamily) -> Claim:
    standings, name = results.standings(plan), group.name
    counts = [standings[m.key] for m in group.measures if m.form == "count"]
    counts = [each for each in counts if each.defined and (each.value or each.median)]
    notable = [each for each in counts if each.tail <= NOTABLE]
    if notable or (counts and not stands_out(results, plan, name)):
        best = max(notable or counts, key=_telling)
        which = best.measure.title.partition(" ")[2]
        noun = group.counted_as
        own = counted(best.value, noun) if best.value else f"no {noun}"
        usual = best.measure.number(best.median) if best.median else "none"
        neutral = results.for_plan(plan).ensemble.scores[best.measure.key]
        low, high = np.quantile(neutral, [0.05, 0.95], method="inverted_cdf")
        span = (f"{low:g}" if low else "no") if low == high else f"{low:g} to {high:g}"
        return Claim(
            f"has {own} {which} {name}, where neutral plans typically have {usual}",
            f"{capital(own)} {which}; typically {usual}.",
            f"90% of neutral plans have {span} such {noun}{'s' * int(high > 1)}.",
        )
    return _rank_claim(results, plan, group, reaches_a_line=bool(counts))


def _rank_claim(results: Results, plan: str, group: GroupFamily, reaches_a_line: bool) -> Claim:
    """Where no count tells: the district that is furthest out, or else the highest."""
    entry, name = results.entries[plan], group.name
    standing = results.standing(plan, group.ranks[0].key)
    district = entry.labels[entry.by_rank(name)[0]]
    if unusual := stands_out(results, plan, name):
        standing, district = _furthest_rank(results, plan, [group])
    if not standing.defined:
        why = f"cannot be compared: {standing.measure.undefined_when}"
        return Claim(why, f"It {why}.", "")
    share, usual = _percents(np.array([standing.value, standing.median]))
    low, high = _percents(np.array([standing.low, standing.high]))
    support = f"At that rank, 98% of neutral plans have {low} to {high}."
    lowest = min([*group.source.thresholds, group.source.band[0]])
    if not reaches_a_line:
        support = f"No district reaches {percent(lowest)}%, here or in a typical neutral plan."
    standings = [results.standing(plan, measure.key) for measure in group.ranks]
    striking = [standing, *(each for each in standings if each.tail <= STRIKING)]
    slight = unusual and all(max(each.value, each.median) < lowest for each in striking)
    which = f"district {district}" if unusual else f"district {district}, its highest"
    return Claim(
        f"has {share} {name} in {which}, where {usual} is typical",
        f"{share} in {which}; typically {usual}.",
        support,
        f"{name} shares under {percent(lowest)}%" * slight,
    )


def _telling(count: Standing) -> tuple[bool, bool, float]:
    """Majorities first. A band's count can hide moves in and out."""
    kind = count.measure.key.rpartition(".")[2]
    return kind == "over_50", kind != "in_band", _gap(count)
