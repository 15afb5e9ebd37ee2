"""The ensemble seen from the ground: from one unit, and from one border."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.entries import Entry
from districtlens.analysis.standing import Standing, stand
from districtlens.arrays import Floats
from districtlens.errors import InputError, listing
from districtlens.measures.catalogue import Measure
from districtlens.measures.families import Family


@dataclass(frozen=True, eq=False)
class UnitView:
    """The share in each unit's district, under a plan and in the ensemble. NaN if not redrawn."""

    ensemble: Ensemble
    entry: Entry
    family: Family

    @cached_property
    def own(self) -> Floats:
        scope = self.entry.scope
        assert scope is not None, "a plan of totals has no units"
        shares: Floats = np.append(self.entry.shares(self.family.name), np.nan)[
            scope.widen(scope.assignment)
        ]
        return shares

    @cached_property
    def _shares(self) -> Floats:
        return self.family.shares(self.ensemble.sample.tallies.totals[self.ensemble.spread[0]])

    @cached_property
    def usual(self) -> Floats:
        """The mean across the ensemble."""
        inside = self.ensemble.scorer.scope.inside
        total, count = np.zeros((2, inside.sum()))
        for shares, plan in zip(self._shares, self.ensemble.spread[1], strict=True):
            total += np.nan_to_num(shares).take(plan)
            count += np.isfinite(shares).take(plan) if np.isnan(shares).any() else 1
        usual = np.full(len(inside), np.nan)
        usual[inside] = total / np.where(count > 0, count, np.nan)
        return usual

    def find(self, typed: str) -> int:
        """The unit with that id, or the only one whose id holds that text."""
        ids, typed = self.entry.scorer.inputs.geography.ids.astype(str), typed.strip()
        found = np.flatnonzero(ids == typed)
        if not len(found):
            found = np.flatnonzero(np.strings.find(np.strings.lower(ids), typed.lower()) >= 0)
        if len(found) != 1:
            near = (
                f"Did you mean one of {listing(ids[found])}?"
                if len(found)
                else f"Ids look like {ids[0]}."
            )
            raise InputError(f'No unit has the id "{typed}". {near}')
        if not (
            self.ensemble.scorer.scope.inside[found[0]]
            and self.entry.scope
            and self.entry.scope.inside[found[0]]
        ):
            raise InputError(f"Unit {ids[found[0]]} is outside the districts that were redrawn.")
        return int(found[0])

    def district(self, unit: int) -> str:
        assert self.entry.scope is not None, "a plan of totals has no units"
        plan = self.entry.scope.plan
        return str(plan.labels[plan.assignment[unit]])

    def across_plans(self, unit: int) -> Floats:
        position = self.ensemble.scorer.scope.inside[:unit].sum()
        districts = self.ensemble.spread[1][:, position]
        shares: Floats = self._shares[np.arange(len(districts)), districts]
        return shares

    def standing(self, unit: int) -> Standing:
        measure = Measure("unit", f"{self.family.share_name} in its district", "share")
        return stand(measure, self.own[unit], self.across_plans(unit))


def line_frequency(ensemble: Ensemble) -> Floats:
    """For each edge of the whole graph, the share of neutral plans with a line along it."""
    scope, edges = ensemble.scorer.scope, ensemble.scorer.inputs.geography.graph.edges
    redrawn = scope.inside[edges].all(axis=1)
    u, v = (np.cumsum(scope.inside) - 1)[edges[redrawn]].T.copy()
    plans, frequency = ensemble.spread[1], np.zeros(len(edges))
    frequency[redrawn] = sum(plan.take(u) != plan.take(v) for plan in plans) / len(plans)
    return frequency
