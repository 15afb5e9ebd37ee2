"""A study's plans against its neutral plans. Everything is worked out once, on first use.

A plan that the main ensemble does not fit has another. Whatever takes a plan's name answers for
that plan's own ensemble; to read the ensemble itself, go through `for_plan` first.
"""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.entries import Entry, on_contests, plan_entry, totals_entry, under_rules
from districtlens.analysis.fitting import fitted_sides
from districtlens.analysis.sides import Side, SideOutcome
from districtlens.analysis.standing import Standing, boxes, stand
from districtlens.analysis.unit_view import UnitView
from districtlens.analysis.verdict import Verdict, judge
from districtlens.arrays import Floats
from districtlens.measures.catalogue import Measure
from districtlens.measures.scorer import Scorer
from districtlens.sampling.setup import Setup
from districtlens.study.study import Study

T = TypeVar("T")

STEERED = "these neutral plans were steered to resemble it there."
AWAITED = (
    "it differs much from “{}” in splits or compactness, so it needs neutral plans of its own, "
    "which are still to be drawn."
)


def scorer_for(setup: Setup) -> Scorer:
    return Scorer(setup.inputs, setup.scope, setup.ideal)


def entries_for(setup: Setup, scorer: Scorer) -> dict[str, Entry]:
    """In the study's order, so the plan under review is first."""
    entries = {name: plan_entry(scorer, scope) for name, scope in setup.scopes.items()}
    entries |= {plan.name: totals_entry(scorer, plan) for plan in setup.inputs.totals_plans}
    named = (plan.name for plan in setup.study.plans if plan.name in entries)
    ruled = {name: under_rules(on_contests(entries[name]), setup.rules) for name in named}
    steered = {rule.family: STEERED for rule in setup.rules if rule.family and not rule.binds}
    return {name: _not_judged_on(entry, steered) for name, entry in ruled.items()}


def _not_judged_on(entry: Entry, why: dict[str, str]) -> Entry:
    own = {name: why[name] for name in entry.families if name in why}
    return replace(entry, unjudged=entry.unjudged | own)


class Results:
    def __init__(
        self,
        setup: Setup,
        unfiltered: Ensemble,
        matched: dict[str, float],
        find_side: Callable[[Side], SideOutcome] | None = None,
    ) -> None:
        """Without `find_side` there are no side runs, and this ensemble judges every plan."""
        self.setup, self.unfiltered, self.matched = setup, unfiltered, matched
        self._main: Results | None = None
        self._find_side, self._remembered = find_side, dict[Hashable, Any]()
        self.ensemble = unfiltered.filtered(setup.study.filters)
        self.families = unfiltered.scorer.families
        self.entries = entries_for(setup, unfiltered.scorer)
        self._verdicts: WeakKeyDictionary[Ensemble, dict[str, Verdict]] = WeakKeyDictionary()
        self._standings: dict[str, dict[str, Standing]] = {}
        self._views: dict[tuple[str, str], UnitView] = {}
        self._boxes: dict[str, Floats] = {}

    @property
    def main(self) -> "Results":
        """For a fitted ensemble, the main run's results. Otherwise these."""
        return self._main or self

    def under(self, study: Study) -> "Results":
        """The same plans, with that study's filters and side runs."""
        mine = self.setup.study.replace(filters=study.filters, side_runs=study.side_runs)
        other = Results(
            replace(self.setup, study=mine), self.unfiltered, self.matched, self._find_side
        )
        other._verdicts = self._verdicts
        return other

    def remembered(self, key: Hashable, work_out: Callable[[], T]) -> T:
        if key not in self._remembered:
            self._remembered[key] = work_out()
        return cast(T, self._remembered[key])

    def outcome(self, side: Side) -> SideOutcome:
        assert self._find_side, "only the results of a stored run have side runs"
        return self._find_side(side)

    @property
    def has_side_runs(self) -> bool:
        return self._find_side is not None

    @cached_property
    def fits(self) -> dict[str, Side]:
        """The plans that get an ensemble of their own."""
        if not (self.has_side_runs and self.unfiltered.stability.stable):
            return {}
        return fitted_sides(self.setup, self.unfiltered, self.entries)

    def for_plan(self, plan: str) -> "Results":
        """The results on the ensemble that judges a plan. Until that is drawn, the main ones."""
        main, side = self.main, self.setup.study.side
        if plan not in main.fits:
            return main
        if side and plan in side.plans:
            return self
        if (fitted := main.outcome(main.fits[plan]).results) is None:
            return main
        fitted._main = main
        return fitted

    def awaits(self, plan: str) -> bool:
        """Whether a plan's own ensemble is still to come. If it fails, the main one serves."""
        main = self.main
        return plan in main.fits and not main.outcome(main.fits[plan]).ended

    @property
    def under_review(self) -> str:
        return next(iter(self.entries))

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The slow ones too."""
        slow = dict.fromkeys(self.ensemble.scorer.slow_keys, np.empty(0))
        return self.ensemble.scorer.describe(self.ensemble.scores | slow)

    def verdict(self, plan: str) -> Verdict:
        own = self.for_plan(plan)
        if own is self.main and self.awaits(plan):
            return Verdict("awaits its ensemble", reason=AWAITED.format(own.setup.scope.plan.name))
        return own.verdict_against(own.ensemble, plan)

    def verdict_against(self, ensemble: Ensemble, plan: str) -> Verdict:
        known = self._verdicts.setdefault(ensemble, {})
        if plan not in known:
            known[plan] = judge(ensemble, self.entries[plan])
        return known[plan]

    @property
    def any_borderline(self) -> bool:
        """Before any filter, so that trying one never changes where a run ends."""
        side = self.setup.study.side
        judged = (plan for plan in self.entries if not side or plan in side.plans)
        return any(
            plan not in self.fits and self.verdict_against(self.unfiltered, plan).borderline
            for plan in judged
        )

    @cached_property
    def shorter_runs(self) -> dict[str, Ensemble]:
        ensemble = self.ensemble
        parts = ensemble.by_length().items()
        return {
            label: ensemble.take(rows) if len(rows) < ensemble.size else ensemble
            for label, rows in parts
        }

    def standings(self, plan: str) -> dict[str, Standing]:
        """On every measure but the slow ones."""
        if (results := self.for_plan(plan)) is not self:
            return results.standings(plan)
        if plan not in self._standings:
            ensemble = self.ensemble
            own = ensemble.scorer.with_distances(self.entries[plan].scores, ensemble.plain_scores)
            self._standings[plan] = {
                key: stand(measure, own[key][0] if key in own else np.nan, ensemble.scores[key])
                for key, measure in ensemble.measures.items()
            }
        return self._standings[plan]

    def standing(self, plan: str, key: str) -> Standing:
        if key in self.ensemble.measures:
            return self.standings(plan)[key]
        value = self.entries[plan].slow_scores.get(key, [np.nan])[0]
        return stand(self.measures[key], value, self.for_plan(plan).ensemble.values(key))

    def unit_view(self, plan: str, family: str) -> UnitView:
        own = self.for_plan(plan)
        view = UnitView(own.ensemble, own.entries[plan], own.families[family])
        return own._views.setdefault((plan, family), view)

    def boxes(self, family: str) -> Floats:
        """(ranks, 5): the neutral plans' percentiles at each rank."""
        if family not in self._boxes:
            self._boxes[family] = boxes(self.families[family].ranked(self.ensemble.scores))
        return self._boxes[family]
