"""Cooled ReCom against the law of its own recipe, worked out exactly on a small graph."""

from collections import Counter
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from districtlens.sampling.annealer import Annealer, rising_weights
from districtlens.sampling.kernels.bounds import DISTRICTS, SPLITS
from districtlens.sampling.kernels.ledger import new_ledger
from districtlens.sampling.kernels.problem import Bound, with_strengths
from districtlens.sampling.kernels.random import generator
from tests.sampling import exact
from tests.sampling.exact import COUNTY, EDGES, NETWORK, PEOPLE, count_plans, fits
from tests.sampling.studies import sample

PLANS = exact.valid_plans()
SWEEPS, STRENGTH, IDEAL, HIGH, MOST_SPLITS = 2, 0.4, 11, 16, 1
MARGIN = PEOPLE * (np.array([0.9, 0.1, 0.5, 0.3, 0.7, 0.2, 0.8, 0.1, 0.35]) - 0.47)
BOUNDS = [Bound(SPLITS, COUNTY, aim=(0, MOST_SPLITS)), Bound(DISTRICTS, MARGIN, least=1)]
PROBLEM = with_strengths(exact.problem(bounds=BOUNDS), [(COUNTY, STRENGTH)])


def margin(part):
    return round(MARGIN[list(part)].sum(), 4)


def people(part):
    return PEOPLE[list(part)].sum()


def piece(part, county):
    return sum(COUNTY[unit] == county for unit in part)


@cache
def misses(plan):
    splits = sum(sum(piece(part, county) > 0 for part in plan) > 1 for county in set(COUNTY))
    best = max(map(margin, plan))
    return np.array([max(splits - MOST_SPLITS, 0), 0 if best > 0 else 0.005 - best / IDEAL])


@cache
def start_law():
    """One district is cut from a tree of all, and the rest in two if 60 trees allow it."""
    first, law = Counter(), Counter()
    for edges in exact.uniform_tree_law(NETWORK):
        tree, cuts = nx.Graph(edges), []
        for edge in edges:
            sides = nx.connected_components(nx.restricted_view(tree, [], [edge]))
            cuts += [side for side in map(frozenset, sides) if 6 <= people(side) <= HIGH]
        for side in cuts:
            first[side] += 1 / len(cuts)
    for side, chance in first.items():
        for sides, then in within(frozenset(NETWORK) - side, "uniform", 0.0, 60).items():
            law[sides | {side}] += chance * then
    return np.array([law[plan] for plan in PLANS]) / sum(law.values())


def within(merged, tree, strength, trees):
    each = exact.splits(merged, tree, strength)
    once = sum(each.values())
    return {sides: chance / once * (1 - (1 - once) ** trees) for sides, chance in each.items()}


def accepted(rise):
    return min(1, np.exp(-rise))


def with_rest_staying(moves):
    return moves + np.diag(1 - moves.sum(axis=1))


def seams(plan, weights, least):
    """The chance of each pair of districts, from the weights of the edges between them."""
    too_split, short = misses(plan) * weights > 0
    found = Counter()
    for a, b in combinations(plan, 2):
        for u, v in nx.edge_boundary(NETWORK, a, b):
            pieces = sum(piece(part, COUNTY[u]) > 0 for part in plan)
            promise = 1 / (pieces - 1) if COUNTY[u] == COUNTY[v] else least
            found[a, b] += max(promise, least) if too_split and not short else 1
    return {pair: weight / found.total() for pair, weight in found.items()}


def recom_sweep(weights, tree, strength, trees, least=0.1):
    moves = np.zeros((len(PLANS),) * 2)
    for row, plan in enumerate(PLANS):
        for (a, b), picked in seams(plan, weights, least).items():
            for sides, chance in within(a | b, tree, strength, trees).items():
                new = plan - {a, b} | sides
                chance *= accepted(weights @ (misses(new) - misses(plan)))
                moves[row, PLANS.index(new)] += picked * chance
    return np.linalg.matrix_power(with_rest_staying(moves), 3)


def flips_from(start, weights, tidiness):
    """Flips keep to the districts that were chosen as they began, so those need their labels."""
    if not misses(start).any():
        return np.eye(len(PLANS))[PLANS.index(start)]
    short, free = misses(start)[1] > 0, exact.cut_edges(start)
    focus = [not short or margin(part) == max(map(margin, start)) for part in start]
    pull = short * 0.2 * weights[1] / IDEAL / (HIGH - IDEAL)

    @cache
    def step(parts):
        plan, home, law = frozenset(parts), {u: d for d in range(3) for u in parts[d]}, Counter()
        ends = [(u, home[u], home[v]) for edge in EDGES for u, v in (edge, edge[::-1])]
        ends = [(u, a, b) for u, a, b in ends if a != b and (focus[a] or focus[b])]
        for unit, a, b in ends:
            new = tuple(
                p - {unit} if d == a else p | {unit} if d == b else p for d, p in enumerate(parts)
            )
            chance = 0
            if frozenset(new) in PLANS:
                rise = weights @ (misses(frozenset(new)) - misses(plan))
                rise += tidiness * (
                    max(exact.cut_edges(new), free) - max(exact.cut_edges(parts), free)
                )
                rise += pull * PEOPLE[unit] * (people(new[b]) - people(parts[a]))
                if misses(plan)[0]:
                    roots = [
                        sum(piece(p, COUNTY[unit]) ** 0.5 for p in each) for each in (new, parts)
                    ]
                    rise += weights[0] * (roots[0] - roots[1])
                chance = accepted(rise)
                law[new] += chance / len(ends)
            law[parts] += (1 - chance) / len(ends)
        return law

    law = {tuple(start): 1.0}
    for _ in PEOPLE:
        before, law = law, Counter()
        for parts, chance in before.items():
            for new, then in step(parts).items():
                law[new] += chance * then
    ended = np.zeros(len(PLANS))
    for parts, chance in law.items():
        ended[PLANS.index(frozenset(parts))] += chance
    return ended


def cooled_law(schedule, tidiness=0.4):
    law = start_law() @ np.linalg.matrix_power(recom_sweep(np.zeros(2), "uniform", 0.0, 3), 4)
    for weights in schedule:
        law = law @ recom_sweep(weights, "minimum", STRENGTH, 3)
        law = law @ np.array([flips_from(plan, weights, tidiness) for plan in PLANS])
    return dict(zip(PLANS, law, strict=True))


@pytest.mark.slow
def test_the_sampler_has_the_law_of_its_recipe():
    counts = count_plans(sample(PROBLEM, 6000, 1, method="cooled-recom", sweeps=SWEEPS))
    law = cooled_law(rising_weights(PROBLEM, SWEEPS))
    assert fits(counts, {plan: chance for plan, chance in law.items() if not misses(plan)[1]})


@pytest.mark.slow
def test_gentle_cooling_has_its_law_and_no_near_one():
    """Under light weights every term shows, where the recipe's own leave few plans to tell by."""
    gentle, annealer, rng = np.array([[0.2, 3.0], [0.5, 10.0]]), Annealer(PROBLEM), generator(1)
    plans = [annealer.cool(annealer.hot(4, rng), gentle, rng).plan for _ in range(12_000)]
    counts = count_plans(np.array(plans))
    assert fits(counts, cooled_law(gentle))
    assert not fits(counts, cooled_law(0.7 * gentle))
    assert not fits(counts, cooled_law(gentle, tidiness=0))


def test_pairs_are_picked_for_the_splits_that_they_could_mend():
    """Flips would blur the difference, so there are none."""
    weights, annealer, rng = np.array([[0.3, 1.0]]), Annealer(PROBLEM, flips=False), generator(1)
    start = next(plan for plan in PLANS if misses(plan)[0] and not misses(plan)[1])
    labels = np.array([next(d for d, part in enumerate(start) if u in part) for u in range(9)])
    plans = [annealer.cool(new_ledger(PROBLEM, labels), weights, rng).plan for _ in range(12_000)]
    laws = (recom_sweep(weights[0], "minimum", STRENGTH, 3, least) for least in (0.1, 1))
    own, blind = (dict(zip(PLANS, law[PLANS.index(start)], strict=True)) for law in laws)
    assert fits(count_plans(np.array(plans)), own) and not fits(count_plans(np.array(plans)), blind)
