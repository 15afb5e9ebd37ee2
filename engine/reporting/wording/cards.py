"""The card: the verdict in about 80 words, however many districts, elections and groups."""

from typing import NamedTuple

from districtlens.analysis.likeness import differences
from districtlens.analysis.ranking import SAME
from districtlens.analysis.results import Results
from districtlens.analysis.seat_effect import seat_effect
from districtlens.analysis.verdict import EXTREME, OUTLIER, PValue, Verdict
from districtlens.errors import counted, listing
from districtlens.measures.families import GroupFamily
from districtlens.reporting.wording.claims import HALF_A_SEAT, Claim, group_claim, party_claim
from districtlens.reporting.wording.explaining import explanation_sentence
from districtlens.reporting.wording.values import capital

CALLS = {
    "extreme outlier": "an extreme outlier",
    "outlier": "an outlier",
    "borderline": "a borderline case",
    "not an outlier": "not an outlier",
}


class Finding(NamedTuple):
    """About the parties, or about a group."""

    title: str
    call: str  # the strongest among its families; blank without a verdict
    scope: str  # in how many of the elections, if not all
    sentence: str

    @property
    def label(self) -> str:
        return f"{self.call}{self.scope}" or "no verdict"

    def __str__(self) -> str:
        return f"{self.title} ({self.label}): {self.sentence}"


class Card(NamedTuple):
    lead: str  # size and direction
    odds: str  # the call, how far it holds, and any caution
    findings: list[Finding]
    family: str = ""  # the election or group that shows the lead best

    @property
    def headline(self) -> str:
        return f"{self.lead} {self.odds}".strip()

    def __str__(self) -> str:
        return "\n".join([self.headline, *(f"  {finding}" for finding in self.findings)])


class _Part(NamedTuple):
    title: str
    p_values: dict[str, PValue]
    claim: Claim
    sized: bool  # whether the claim is of a clear difference in seats or districts

    @property
    def stands_out(self) -> bool:
        return any(p.outlier or p.call == "borderline" for p in self.p_values.values())


def headline(results: Results, plan: str) -> str:
    return card(results, plan).headline


def card(results: Results, plan: str) -> Card:
    results = results.for_plan(plan)
    verdict, name, parts = results.verdict(plan), f"“{plan}”", _parts(results, plan)
    if verdict.overall is None:
        yet = " yet" if verdict.withheld in ("not stable", "awaits its ensemble") else ""
        findings = [_finding(part, part.claim.brief) for part in parts]
        return Card(f"No verdict on {name}{yet}: {verdict.reason}", "", findings)
    lead = max(parts, key=lambda part: (part.stands_out, part.stands_out and part.sized))
    overall, only = verdict.overall, ""
    if overall.call == "not an outlier":
        lead = parts[0]  # one odd figure among many is no headline
    elif slight := [part.claim.only for part in parts if part.claim.only and _alone(verdict, part)]:
        lead, only = parts[0], f", but mainly in {slight[0]}"
    among = "" if results is results.main else "Against plans fitted to its shape and splits, "
    odds = [capital(f"{among}it is {CALLS[overall.call]}{only}: {_odds(overall)} ({overall}).")]
    odds += filter(None, [explanation_sentence(results, plan)])
    unlike = ["not like for like"] if differences(results, plan) else []
    if pieces := results.entries[plan].in_pieces:
        unlike.insert(0, f"{counted(len(pieces), 'district')} in pieces")
    if unlike:
        odds.append(f"Caution: {'; '.join(unlike)}.")
    telling = min(lead.p_values, key=lambda name: lead.p_values[name].p, default="")
    findings = [_finding(p, p.claim.support if p is lead else p.claim.brief) for p in parts]
    return Card(f"{name} {lead.claim.predicate}.", " ".join(odds), findings, telling)


def _alone(verdict: Verdict, part: _Part) -> bool:
    """Whether no other election or group is clearly an outlier."""
    others = (p for name, p in verdict.families.items() if name not in part.p_values)
    return all(p.call in ("not an outlier", "borderline") for p in others)


def _parts(results: Results, plan: str) -> list[_Part]:
    """The parties, and the group in which the plan stands out most."""
    verdict, parts = results.verdict(plan), []
    families = [results.families[name] for name in results.entries[plan].families]
    groups = [family for family in families if isinstance(family, GroupFamily)]
    elections = [family.name for family in families if family not in groups]
    if effect := seat_effect(results, plan):
        claim, size = party_claim(results, plan, effect), effect.effect
        sized = abs(size) >= HALF_A_SEAT and not effect.low - SAME <= size <= effect.high + SAME
        parts.append(_Part("Parties", _p_values(verdict, *elections), claim, sized))
    elif elections:
        why = "has seats that cannot be compared"
        claim = Claim(why, f"It {why}.", "An election is uncontested, or a district has no votes.")
        parts.append(_Part("Parties", _p_values(verdict, *elections), claim, False))
    if groups:
        ps = {name: max(p.p, EXTREME) for name, p in verdict.families.items()}
        first, *rest = sorted(groups, key=lambda group: ps.get(group.name, 1))
        claim = group_claim(results, plan, first)
        if also := [g.name for g in rest if ps.get(g.name, 1) < OUTLIER]:
            more = f" Also an outlier in {listing(also, 3)}."
            claim = claim._replace(brief=claim.brief + more, support=claim.support + more)
        parts.append(_Part(first.name, _p_values(verdict, first.name), claim, not claim.only))
    return parts


def _p_values(verdict: Verdict, *names: str) -> dict[str, PValue]:
    return {name: verdict.families[name] for name in names if name in verdict.families}


def _finding(part: _Part, sentence: str) -> Finding:
    calls: list[str] = [p.call for p in part.p_values.values()]
    call = next((each for each in CALLS if each in calls), "")
    if call == "extreme outlier" and "outlier" in calls:
        call = "outlier"
    count = calls.count(call) + calls.count("extreme outlier") * (call == "outlier")
    scope = f" in {count} of {len(calls)} elections" if count < len(calls) else ""
    return Finding(part.title, call, scope, sentence)


def _odds(p: PValue) -> str:
    if p.p >= 0.995:
        return f"{'all' if p.p == 1 else 'nearly all'} neutral plans are as unusual"
    if p.p >= 0.1:
        return f"about {p.p:.0%} of neutral plans are as unusual"
    if p.at_floor:
        step = 10 ** (len(str(int(1 / p.p))) - 2)
        return f"at most 1 in {int(1 / p.p) // step * step:,.0f} neutral plans is as unusual"
    return f"about 1 in {float(f'{1 / p.p:.2g}'):,.0f} neutral plans is as unusual"
