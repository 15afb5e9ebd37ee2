"""A whole search, and what it has to show at each stage."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count, takewhile

import numpy as np

from districtlens.analysis.entries import Entry
from districtlens.analysis.verdict import Verdict, judge
from districtlens.arrays import Floats, Mask
from districtlens.data.inputs import Plan
from districtlens.data.scope import Scope
from districtlens.sampling.kernels.random import generator, numpy_generator
from districtlens.sampling.rules import Rule
from districtlens.sampling.sampler import Map
from districtlens.search.block_map import BlockMap
from districtlens.search.finishing import Finisher
from districtlens.search.measures import PEOPLE_MOVED
from districtlens.search.plans import as_plan, entry_of, moved
from districtlens.search.rounds import rounds
from districtlens.search.task import STREAM, Task

FINISHES, PASSES = 4, 3  # a further pass sends what a failed trade left by another way
WIDENING = 4


@dataclass(frozen=True, eq=False)
class Alternative:
    """A plan that a search made. Its figures come from the code that scores every other plan."""

    task: Task
    plan: Plan
    scope: Scope | None = None  # given for one of the study's own plans, shown beside these

    @cached_property
    def entry(self) -> Entry:
        return entry_of(self.task.setup, self.task.scorer, self.plan, self.scope)

    @cached_property
    def moved(self) -> tuple[float, Mask]:
        return moved(self.task.setup, self.task.given, self.plan)

    @cached_property
    def scores(self) -> dict[str, float]:
        own = {key: float(values[0]) for key, values in self.entry.scores.items()}
        return own | {PEOPLE_MOVED.key: self.moved[0]}

    @property
    def range_in_people(self) -> float:
        """For each seat, between the largest and smallest redrawn districts."""
        return float(np.ptp(self.entry.totals[0, :, 0] / self.task.setup.scope.seats))

    @cached_property
    def verdict(self) -> Verdict | None:
        return judge(self.task.results.ensemble, self.entry) if self.task.results else None

    @cached_property
    def broken(self) -> list[tuple[Rule, float]]:
        """The rules that it breaks, with its figures."""
        rules = [rule for rule in self.task.setup.rules if rule.binds]
        found = zip(rules, self._figures(rules), strict=True)
        return [(rule, figure) for rule, figure in found if not rule.allows(figure)]

    @property
    def in_tolerance(self) -> bool:
        setup = self.task.setup
        size = self.entry.totals[0, :, 0] / setup.balance.ideals(setup.scope)
        return bool(np.abs(size - 1).max() <= setup.tolerance + 1e-9)

    @property
    def in_range(self) -> bool:
        wanted = self.task.goal.range_in_people
        return wanted is None or self.range_in_people <= wanted

    @property
    def typical_if_asked(self) -> bool:
        call = self.verdict.call if self.verdict else None
        return not self.task.goal.typical or call == "not an outlier"

    @property
    def is_sound(self) -> bool:
        """Whether it is all that was required, though perhaps not yet finished on blocks."""
        return self.in_tolerance and not self.broken and self.typical_if_asked

    def _figures(self, rules: list[Rule]) -> Floats:
        setup = self.task.setup
        scope = replace(setup.scope, plan=self.plan)
        if self.plan.blocks is None:
            return setup.figures(scope, scope.assignment, rules)
        return BlockMap.of(self.task).figures(self.plan, rules)


@dataclass(frozen=True, eq=False)
class SearchOutcome:
    alternatives: list[Alternative]  # one, or a frontier in order; at worst, the nearest plan
    done: float  # the share of the effort spent
    complete: bool = False

    @property
    def found(self) -> bool:
        return all(
            each.is_sound and (each.in_range or not self.complete) for each in self.alternatives
        )


def check(task: Task) -> None:
    """Refuse what cannot be searched for, before any work."""
    _ = task.objectives
    if (spread := task.goal.range_in_people) is not None:
        BlockMap.of(task).require_reachable(spread)


def search(task: Task, map_: Map = map) -> Iterator[SearchOutcome]:
    """The best so far, again and again. The last is `complete`."""
    check(task)
    setup, best = task.setup, []
    for standing in rounds(task, map_):
        plans = (as_plan(setup, setup.scope.renumber_like_own(each.plan)) for each in standing.best)
        best = [Alternative(task, plan) for plan in plans]
        yield SearchOutcome(best, standing.done)
    if task.goal.range_in_people is not None:
        best = list(map_(partial(_finished, BlockMap.of(task), task.goal.range_in_people), best))
        best = [each for each in best if each.is_sound and each.in_range] or best[:1]
    yield SearchOutcome(best, 1.0, complete=True)


def _finished(ground: BlockMap, spread: int, whole: Alternative) -> Alternative:
    task, tried = whole.task, [whole]
    random = numpy_generator(generator(task.goal.seed, STREAM + 1))
    # Where the range is out of reach, the nearest plan is that of a wider one.
    wider = (max(spread, 1) * WIDENING**times for times in count(1))
    for aim in [spread] * FINISHES + [*takewhile(lambda aim: aim < whole.range_in_people, wider)]:
        finisher = Finisher(ground, whole.plan, random)
        for _ in range(PASSES):
            tried.append(last := Alternative(task, ground.whole(whole.plan, finisher.run(aim))))
            if last.is_sound and last.range_in_people <= aim:
                return last
    return min(tried, key=lambda each: (not each.is_sound, each.range_in_people))
