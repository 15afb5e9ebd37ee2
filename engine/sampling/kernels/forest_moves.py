"""Metropolis–Hastings steps on forests (Autry, Carter, Herschlag, Hunter and Mattingly).

Pick one of the plan's L links, merge its districts and cut a new tree. With s links between them,
and s' and a `chance_of_cut` of c' afterwards, the new forest is proposed with probability
(s/L)·s'·c' over the merged area's number of trees. The way back has (s'/L')·s·c over the same. So
the step is accepted with probability L·c/(L'·c') × exp(−βΔJ).
"""

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, kernel, signed
from districtlens.sampling.kernels.bounds import breach
from districtlens.sampling.kernels.forest import Woods, chance_of_cut, cut, find_links, grow, record
from districtlens.sampling.kernels.hierarchy import prepare_hierarchy
from districtlens.sampling.kernels.ledger import UNLIMITED, Ledger, Problem, adopt, keep
from districtlens.sampling.kernels.random import below, uniform
from districtlens.sampling.kernels.recombination import apply_cut
from districtlens.sampling.kernels.scorecard import Scorecard, catch_up, score
from districtlens.sampling.kernels.trees import pair_window, swap_moved

# Whether a tree can be cut depends on the merged area alone, so trying again favours no forest.
TREES_PER_STEP = 8


@kernel
def walk(
    problem: Problem,
    ledger: Ledger,
    card: Scorecard,
    woods: Woods,
    beta: float,
    start: Array,
    stops: Ints,
    plans: Array,
    rng: Array,
) -> None:
    """Fill `plans` with the plan at each stop but the first. A start in breach of a rule mends."""
    adopt(problem, ledger, start)
    catch_up(problem, ledger, card)
    _plant(problem, ledger.plan, woods, rng)
    plan, patch, links = ledger.plan, woods.hierarchy.patch, find_links(problem, ledger.plan, woods)
    now, fault = score(problem, ledger, card), breach(problem, ledger)
    for row in range(len(plans)):
        for _ in range(stops[row + 1] - stops[row] if links else 0):
            edge = woods.links[below(rng, links)]
            unit = signed(problem.edges[edge, 0])
            a, b = signed(plan[unit]), signed(plan[problem.edges[edge, 1]])
            prepare_hierarchy(problem, plan, woods.hierarchy, unit, b)
            low, high = window = pair_window(problem, ledger, a, b)
            ways = _grow_until_cuttable(woods, low, high, rng)
            if ways == 0:
                continue
            back = links * chance_of_cut(
                problem, ledger, woods, woods.standing, links, (a, b), window
            )
            cut(woods, ways, low, high, rng)
            moved = apply_cut(problem, ledger, patch, a, b)
            catch_up(problem, ledger, card)
            links = find_links(problem, plan, woods)
            onward = links * chance_of_cut(
                problem, ledger, woods, woods.fresh, links, (a, b), window
            )
            then, new_fault = score(problem, ledger, card), breach(problem, ledger)
            accepted = uniform(rng) * onward < back * np.exp(beta * (now - then))
            if new_fault < fault or (accepted and new_fault == fault):
                now, fault = then, new_fault
                _keep_fresh_trees(woods)
            else:
                swap_moved(problem, ledger, patch, moved, a, b)
                links = find_links(problem, plan, woods)
        keep(ledger, plans[row])


@inlined
def _plant(problem: Problem, plan: Array, woods: Woods, rng: Array) -> None:
    """Given the plan, its trees are uniform and independent. So a checkpoint need not hold them."""
    planted = woods.cluster
    for district in range(len(planted)):
        planted[district] = False
    for unit in range(len(plan)):
        if not planted[plan[unit]]:
            planted[plan[unit]] = True
            prepare_hierarchy(problem, plan, woods.hierarchy, signed(unit), signed(plan[unit]))
            grow(woods.hierarchy, signed(0), signed(UNLIMITED), rng)  # any cut, so it is finished
            record(woods.hierarchy.patch, woods.standing)


@inlined
def _grow_until_cuttable(woods: Woods, low: int, high: int, rng: Array) -> int:
    for _ in range(TREES_PER_STEP):
        ways = grow(woods.hierarchy, low, high, rng)
        if ways:
            return ways
    return 0


@inlined
def _keep_fresh_trees(woods: Woods) -> None:
    for node in range(woods.hierarchy.patch.size[0]):
        unit = woods.hierarchy.patch.unit[node]
        woods.standing.parent[unit] = woods.fresh.parent[unit]
        woods.standing.beneath[unit] = woods.fresh.beneath[unit]
