"""Being no outlier, as an objective: the districts' sorted shares are drawn to the neutral ones."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from districtlens.analysis.entries import Entry, on_contests
from districtlens.analysis.results import Results
from districtlens.analysis.verdict import calibrate, judge
from districtlens.arrays import Floats
from districtlens.errors import InputError
from districtlens.measures.families import Family
from districtlens.sampling.kernels.ledger import Ledger
from districtlens.search.measures import share_rule
from districtlens.search.objectives import Criterion, View
from districtlens.search.plans import as_plan, entry_of
from districtlens.storage import fingerprint

MOST_AIMS = 16  # each slows every move, so only the ranks furthest out get one
TAILS = (0.003, 0.25)  # an attempt leaves out between so much of the neutral plans at either end


@dataclass(frozen=True, eq=False, kw_only=True)
class Typical(Criterion):
    results: Results
    families: tuple[Family, ...]  # those behind the verdict
    neutral: Floats  # (families × ranks, plans), each row sorted
    given: Floats  # the same ranks of the plan to change
    judged: dict[str, bool]  # by district totals, as attempts keep coming back to the same plans

    @classmethod
    def of(cls, results: Results, name: str) -> Self:
        verdict, entry = results.verdict(name), results.entries[name]
        if verdict.withheld in ("nothing to judge", "not stable", "only one plan"):
            raise InputError(f"No plan can be called typical yet: {verdict.reason}")
        judged = [each for each in entry.families if each not in on_contests(entry).unjudged]
        families = tuple(results.families[each] for each in judged)
        neutral = np.vstack([each.ranked(results.ensemble.scores) for each in families])
        given = np.concatenate([each.ranked(entry.scores)[:, 0] for each in families])
        return cls(
            results=results,
            families=families,
            neutral=np.sort(neutral),
            given=given,
            judged={},
            floor=0,
        )

    def for_attempt(self, start: Ledger, random: np.random.Generator) -> Self:
        """A rank's lower end asks for so many districts over a share, and its upper for fewer."""
        entry = self._entry(start)
        own, count = self._ranks(entry), len(self.neutral)
        tails = np.exp(random.uniform(*np.log(TAILS)) + random.normal(0, 0.5, count)).clip(0, 0.4)
        low, high = self._quantiles(tails), self._quantiles(1 - tails)
        if self._is_typical(entry):  # so it may stay where it is
            low, high = np.minimum(low, own - 1e-4), np.maximum(high, own + 1e-4)
        below, above = low - np.minimum(own, self.given), np.maximum(own, self.given) - high
        pressing = np.nan_to_num(np.maximum(below, above) / self._spread, nan=-np.inf)
        rules, ranks = [], count // len(self.families)
        for row in np.argsort(-pressing, kind="stable")[:MOST_AIMS]:
            family, rank = self.families[row // ranks], row % ranks + 1
            share, aim = high[row], (-math.inf, rank - 1)
            if below[row] > above[row]:
                share, aim = low[row], (rank, math.inf)
            if np.isfinite(share):
                rules.append(replace(share_rule(self.results.setup.inputs, family, share), aim=aim))
        return replace(self, rules=tuple(rules))

    def cost(self, view: View) -> float:
        """0 if it is no outlier, and otherwise more the further out its ranks are."""
        entry = self._entry(view.ledger)
        if self._is_typical(entry):
            return 0.0
        apart = (self._ranks(entry) - self._quantiles(0.5)) / self._spread
        return 1 + float(np.nansum(apart**2))

    def _is_typical(self, entry: Entry) -> bool:
        """The verdict itself decides. It is slow, so a rough one comes first."""
        if (key := fingerprint(entry.totals)) not in self.judged:
            names, ensemble = tuple(each.name for each in self.families), self.results.ensemble
            rough = calibrate(ensemble, entry.scores, names, resamples=0)[0].call
            self.judged[key] = rough == "not an outlier" and judge(ensemble, entry).call == rough
        return self.judged[key]

    def _entry(self, ledger: Ledger) -> Entry:
        setup = self.results.setup
        return entry_of(setup, self.results.ensemble.scorer, as_plan(setup, ledger.plan))

    def _ranks(self, entry: Entry) -> Floats:
        return np.concatenate([each.ranked(entry.scores)[:, 0] for each in self.families])

    def _quantiles(self, levels: Floats | float) -> Floats:
        rows, plans = self.neutral.shape
        found: Floats = self.neutral[np.arange(rows), np.int64(levels * (plans - 1))]
        return found

    @property
    def _spread(self) -> Floats:
        return self._quantiles(0.75) - self._quantiles(0.25) + 1e-4
