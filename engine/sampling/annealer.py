"""Drawing one plan by cooling: from a random start, ever more firmly towards the rules' aims."""

import math
from contextlib import suppress

import numpy as np

from districtlens.arrays import Array, Floats, Ints
from districtlens.data.geography.graph import Graph
from districtlens.data.plans.assigning import join_neighbours
from districtlens.data.plans.mending import nearest_connected
from districtlens.errors import InputError
from districtlens.sampling.kernels.balancing import SMOOTHEST, balanced
from districtlens.sampling.kernels.bounds import (
    CORES,
    CUT_EDGES,
    DISTRICTS,
    KIND,
    LEAST,
    PAIRED,
    SPLITS,
)
from districtlens.sampling.kernels.contiguity import new_search
from districtlens.sampling.kernels.cooling import cool, new_stage
from districtlens.sampling.kernels.ledger import Ledger, Problem
from districtlens.sampling.kernels.parts import separate_parts
from districtlens.sampling.kernels.problem import breach_of, figures
from districtlens.sampling.kernels.trees import new_tree_sampler
from districtlens.sampling.methods.tree_split import RulesNotMetError, balanced_plan, plan_by_groups

FEWEST_HOT_SWEEPS = 4
MANY_DISTRICTS = 25


def hot_sweeps(sweeps: int) -> int:
    """Of plain ReCom before the cooling, so that little is left of how the start was cut."""
    return max(FEWEST_HOT_SWEEPS, sweeps // 12)


def rising_weights(problem: Problem, sweeps: int) -> Floats:
    """(sweeps, rules). They grow from what sways a ReCom step to what binds a flip."""
    units = len(problem.population)
    size = units / problem.seats.sum()
    ends = {
        CUT_EDGES: (0.3 / math.sqrt(size), 3),
        SPLITS: (1.5, 10),
        DISTRICTS: (3 * size, 40 * size),
        CORES: (3 * problem.seats.sum(), 6 * units),
        PAIRED: (1, 10),
    }
    table = np.array([ends[int(kind)] for kind in problem.bounds[:, KIND]], float).reshape(-1, 2)
    return np.ascontiguousarray(np.geomspace(table[:, 0], table[:, 1], sweeps))


def earlier_start(problem: Problem) -> Ints | None:
    """The earlier plan, made connected, where its cores are a target and its districts will do.

    From a random start the districts freeze in another arrangement, well short of what a
    least-change plan keeps.
    """
    is_target = (problem.bounds[:, KIND] == CORES) & np.isinf(problem.bounds[:, LEAST])
    labels = np.unique(problem.earlier[problem.earlier >= 0])
    alike = np.ptp(problem.high) == 0 and not len(problem.anchors)
    if is_target.any() and alike and len(labels) == problem.districts:
        graph = Graph(len(problem.population), problem.edges, np.ones(len(problem.edges)))
        plan = np.where(problem.earlier < 0, -1, np.searchsorted(labels, problem.earlier))
        with suppress(InputError):  # an island that is in no district's main piece
            whole = join_neighbours(graph, plan, plan < 0)
            return nearest_connected(graph, whole, problem.population)
    return None


class Annealer:
    """The working space for cooling any number of plans of one problem."""

    def __init__(self, problem: Problem, flips: bool = True) -> None:
        self._flips = flips * len(problem.population)  # after a sweep that misses an aim
        self.problem, self._parts = problem, separate_parts(problem)
        self._plain = problem._replace(surcharge=np.zeros_like(problem.surcharge))
        self._trees, self._search = new_tree_sampler(problem, minimum=False), new_search(problem)
        self._earlier = earlier_start(problem)

    def hot(self, sweeps: int, rng: Array) -> Ledger:
        """A random plan, which heeds population and contiguity alone."""
        start, counts = (self._plain, self._parts, self._trees, rng), self._parts.counts
        by_groups = counts.min() > 0 and counts.max() >= MANY_DISTRICTS
        ledger = (by_groups and plan_by_groups(*start)) or balanced_plan(*start)
        self._cool(self._plain, ledger, np.zeros((sweeps, len(self.problem.bounds))), rng)
        return ledger

    def cool(self, ledger: Ledger, weights: Floats, rng: Array) -> Ledger:
        """A sweep for each row of weights."""
        self._cool(self.problem, ledger, weights, rng)
        return ledger

    def attempt(self, sweeps: int, rng: Array) -> Ledger:
        """The plan may yet break a rule."""
        weights, earlier = rising_weights(self.problem, sweeps), self._earlier
        ledger = None if earlier is None else balanced(self._plain, earlier, None, SMOOTHEST, rng)
        if ledger is None:
            return self.cool(self.hot(hot_sweeps(sweeps), rng), weights, rng)
        cores = self.problem.bounds[:, KIND] == CORES
        weights[:, cores] = np.sqrt(weights[:, cores] * weights[-1, cores])  # or it would melt
        return self.cool(ledger, weights, rng)

    def draw(self, sweeps: int, attempts: int, rng: Array) -> Array:
        """The first attempt that obeys every rule."""
        failed: list[Ledger] = []
        for _ in range(attempts):
            ledger = self.attempt(sweeps, rng)
            if self.distance(ledger) == 0:
                return ledger.plan
            failed = [min([*failed, ledger], key=self.distance)]
        raise RulesNotMetError.near(self.problem, failed[0])

    def distance(self, ledger: Ledger) -> float:
        """From the rules that must hold."""
        return breach_of(self.problem, ledger)

    def figures(self, ledger: Ledger) -> Floats:
        return figures(self.problem, ledger)

    def _cool(self, problem: Problem, ledger: Ledger, weights: Floats, rng: Array) -> None:
        trees = self._trees._replace(minimum=bool(problem.surcharge.any()))
        cool(problem, ledger, trees, self._search, new_stage(problem, weights, self._flips), rng)
