"""The study's own plans, scored by the code that scores the neutral ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from districtlens.analysis.rebalancing import Balanced, nearest_balanced
from districtlens.arrays import Floats, Ints
from districtlens.data.describe import district_pieces
from districtlens.data.inputs import TotalsPlan
from districtlens.data.plans.assigning import people_moved
from districtlens.data.scope import Scope, same_sizes
from districtlens.errors import InputError, counted
from districtlens.measures.families import Scores
from districtlens.measures.partisan import TIE
from districtlens.measures.scorer import Scorer
from districtlens.measures.tally import Tallies
from districtlens.sampling.rules import Rule

SAME_TOTAL = 0.001  # a plan's totals and the units' may differ by this share of them
UNCONTESTED = "that election was not fully contested."


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    labels: tuple[str, ...]
    scorer: Scorer
    totals: Floats  # (1, districts, columns): from blocks, or else with split units shared out
    scores: Scores  # one value each
    families: tuple[str, ...]  # those that it has figures for
    scope: Scope | None = None  # None for a plan known only by its totals
    rounded_scores: Scores | None = None  # with split units kept whole, if its totals are estimates
    people_moved: float = 0.0
    disagreement: str = ""  # why its totals cannot be judged against the units'
    unjudged: dict[str, str] = field(default_factory=dict)  # families, each with the reason

    def shares(self, family: str) -> Floats:
        shares: Floats = self.scorer.families[family].shares(self.totals)[0]
        return shares

    def by_rank(self, family: str) -> list[int]:
        """Its districts, from the highest share down. Each comes once for each of its seats."""
        order = np.argsort(-self.shares(family), kind="stable")
        return [int(district) for district in np.repeat(order, self.scorer.scope.seats[order])]

    def ranks(self, family: str) -> Ints:
        """Each district's first place in `by_rank`."""
        return np.unique(self.by_rank(family), return_index=True)[1]

    @property
    def from_blocks(self) -> bool:
        return self.scope is not None and self.scope.plan.blocks is not None

    @cached_property
    def in_pieces(self) -> list[str]:
        """The labels of its districts that are not connected, on its blocks or on whole units."""
        if self.scope is None:
            return []
        if self.from_blocks:
            pieces = district_pieces(self.scope.plan, self.scorer.inputs)[0][self.scope.districts]
        else:
            plan, graph = self.scope.as_drawn, self.scope.borders or self.scope.graph
            first_units = np.unique(graph.components(plan), return_index=True)[1]
            pieces = np.bincount(plan[first_units])
        return [self.labels[each] for each in np.flatnonzero(pieces > 1)]

    def balanced(self, tolerance: float) -> Balanced | None:
        return nearest_balanced(self.scorer, self.scope, tolerance) if self.scope else None

    @cached_property
    def slow_scores(self) -> Scores:
        return self.scorer.score_slowly(self.scope.assignment[None]) if self.scope else {}


def plan_entry(redrawn: Scorer, scope: Scope) -> Entry:
    same_units = scope.graph is redrawn.scope.graph
    scorer = redrawn if same_units else replace(redrawn, scope=scope)
    tallies = scorer.tallier.tally(scope.assignment[None])
    scores, families = scorer.score(tallies), tuple(scorer.families)
    entry = Entry(scope.plan.name, scope.labels, scorer, tallies.totals, scores, families, scope)
    portions, people = scope.plan.portions, scorer.inputs.population
    if portions or scope.plan.blocks or scope.plan.known_totals is not None:
        own = scorer.own_tallies(scope, tallies)
        entry = replace(entry, totals=own.totals, scores=scorer.score(own))
    if portions and not scope.plan.blocks:
        moved = people_moved(scope.plan.assignment, portions, people * scope.inside)
        entry = replace(entry, rounded_scores=scores, people_moved=moved)
    return entry


def totals_entry(scorer: Scorer, plan: TotalsPlan) -> Entry:
    columns = np.full((len(plan.labels), scorer.unit_columns.shape[1]), np.nan)
    names = ["people", *[""] * (columns.shape[1] - 1)]
    if plan.population is not None:
        columns[:, 0] = plan.population
    for name, pair in plan.totals.items():
        column = scorer.families[name].column
        columns[:, column : column + 2] = np.column_stack(pair)
        names[column : column + 2] = scorer.families[name].total_names
    chosen = _districts_in_scope(scorer.scope, plan)
    chosen = [chosen[i] for i in same_sizes(plan.name, plan.seats[chosen], scorer.scope)]
    totals = columns[chosen][None]
    scores = scorer.score(Tallies(totals, {}, np.zeros(1)))
    absent = [family for name, family in scorer.families.items() if name not in plan.totals]
    scores |= {key: np.full(1, np.nan) for family in absent for key in family.score(totals)}
    checks = [(totals[0], scorer.scope.inside, 10 * SAME_TOTAL, " in the area redrawn")]
    if len(chosen) == len(plan.labels):
        checks = [(columns, scorer.scope.inside, SAME_TOTAL, "")]
    elif len(plan.labels) == len(scorer.scope.plan.labels):
        checks.insert(0, (columns, scorer.scope.plan.assignment >= 0, SAME_TOTAL, ""))
    disagreements = (
        f"its districts{where} add up to {theirs:,.0f} {name} and the units to {ours:,.0f}"
        for rows, inside, slack, where in checks
        for name, theirs, ours in zip(
            names, rows.sum(axis=0), scorer.unit_columns[inside].sum(axis=0), strict=True
        )
        if abs(theirs - ours) > slack * ours
    )
    labels, families = tuple(plan.labels[i] for i in chosen), tuple(plan.totals)
    return Entry(
        plan.name, labels, scorer, totals, scores, families, disagreement=next(disagreements, "")
    )


def _districts_in_scope(scope: Scope, plan: TotalsPlan) -> list[int]:
    if len(plan.labels) == len(scope.districts):
        return list(range(len(plan.labels)))
    wanted = {label.lstrip("0") for label in scope.labels}
    chosen = [i for i, label in enumerate(plan.labels) if label.lstrip("0") in wanted]
    if len(chosen) != len(scope.districts) or scope.inside.all():
        raise InputError(
            f'"{plan.name}" has totals for {counted(len(plan.labels), "district")}, but '
            f"{len(scope.districts)} are redrawn. They need separate ensembles, or the same labels."
        )
    return chosen


def on_contests(entry: Entry) -> Entry:
    """An election that was not fully contested is plotted, but decides no verdict."""
    elections = entry.scorer.inputs.elections
    left_out = (election.source.name for election in elections if not election.judged)
    unjudged = {name: UNCONTESTED for name in left_out if name in entry.families}
    return replace(entry, unjudged=entry.unjudged | unjudged)


def under_rules(entry: Entry, rules: Sequence[Rule]) -> Entry:
    """A plan that breaks a rule would stand out for that alone, on the measures that it binds."""
    unjudged = dict(entry.unjudged)
    for rule in rules:
        if rule.family in entry.families:
            over = entry.shares(rule.family) > rule.share + TIE
            if rule.performance:
                over = rule.performance.performs(entry.totals)[0]
            found = int(entry.scorer.scope.seats[over].sum())
            if not rule.allows(found):
                unjudged[rule.family] = (
                    f"it has {rule.count(found)} and the rules give every neutral plan "
                    f"{rule.demand}, so it would stand out for that alone. Ease that rule."
                )
    return replace(entry, unjudged=unjudged)
