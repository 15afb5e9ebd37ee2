"""Each kernel against a slow, obvious twin."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from districtlens.data.geography.graph import Graph
from districtlens.sampling.kernels.bounds import CORES, DISTRICTS, PAIRED, SPLITS
from districtlens.sampling.kernels.contiguity import new_search
from districtlens.sampling.kernels.ledger import MARGIN_SCALE, new_ledger
from districtlens.sampling.kernels.problem import Bound, figures, new_problem, with_strengths
from districtlens.sampling.kernels.random import generator, numpy_generator
from districtlens.sampling.kernels.trees import new_tree_sampler
from districtlens.sampling.methods import recom
from districtlens.sampling.sampler import Recipe
from districtlens.study.sampler_settings import SamplerSettings
from tests.sampling import exact, probes
from tests.sampling.studies import cut_counts, sample, split_counts

HOUSE = nx.Graph([(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (2, 4), (3, 4), (4, 5), (5, 1)])


def problem_on(network):
    graph = Graph.from_pairs(len(network), list(network.edges))
    return new_problem(graph, np.ones(graph.units), 2, 1)


def trees(problem, minimum, count):
    units = len(problem.population)
    parents, tree_sampler = np.full((count, units), -1), new_tree_sampler(problem, minimum)
    probes.draw_trees(problem, np.zeros(units, np.uint16), tree_sampler, 0, parents, generator(1))
    found = Counter()
    for row, times in zip(*np.unique(parents, axis=0, return_counts=True), strict=True):
        found[exact.edge_set(nx.Graph((u, v) for u, v in enumerate(row) if v >= 0))] += times
    return found


def random_network(seed, size=30):
    """Connected, with some long arms and some crowded units."""
    network = nx.random_labeled_tree(size, seed=seed)
    network.add_edges_from(nx.gnm_random_graph(size, seed % 5 * 12, seed=seed).edges)
    return network


def test_wilson_makes_every_spanning_tree_equally_likely():
    law = exact.uniform_tree_law(HOUSE)
    assert exact.fits(trees(problem_on(HOUSE), False, 100_000), law)
    assert not exact.fits(trees(problem_on(HOUSE), True, 100_000), law)


@pytest.mark.parametrize("leaves", [15, 16, 17, 40])
def test_wilson_with_crowded_units(leaves):
    # Two hubs, so that a walk must leave one of them whichever is the root.
    network = nx.disjoint_union(nx.star_graph(leaves - 1), nx.star_graph(leaves - 1))
    network.add_edges_from([(0, leaves), (1, 2), (2, leaves + 1), (3, 2 * leaves - 1)])
    assert network.degree(0) == network.degree(leaves) == leaves
    assert exact.fits(trees(problem_on(network), False, 30_000), exact.uniform_tree_law(network))


@pytest.mark.parametrize("strength", [0, 0.4, 1])
def test_boruvka_has_the_law_of_kruskal(strength):
    county = np.array([0, 0, 0, 1, 1, 1])
    problem = with_strengths(problem_on(HOUSE), [(county, strength)])
    law = exact.minimum_tree_law(HOUSE, county, strength)
    assert exact.fits(trees(problem, True, 100_000), {t: p for t, p in law.items() if p})


@pytest.mark.parametrize("seed", range(10))
def test_boruvka_finds_the_minimum_tree(seed):
    network = random_network(seed)
    graph = Graph.from_pairs(len(network), list(network.edges))
    weights = np.random.default_rng(seed).permutation(len(graph.edges)).astype(float)
    network.add_weighted_edges_from(zip(*graph.edges.T.tolist(), weights, strict=True))
    problem = problem_on(network)._replace(surcharge=weights[graph.edge_of])
    assert list(trees(problem, True, 5)) == [exact.edge_set(nx.minimum_spanning_tree(network))]


@pytest.mark.parametrize("seed", range(18))
def test_can_leave(seed):
    network = random_network(seed)
    if seed >= 15:  # a hub with as many neighbours as a word has bits, or more
        network = nx.wheel_graph(65 + 20 * (seed - 15))
    problem = problem_on(network)
    search, answers = new_search(problem), np.zeros(len(network), bool)
    for plan in sample(problem, 5, 3, seed):
        probes.leavers(problem, plan, search, answers)
        for unit in network:
            rest = network.subgraph(set(np.flatnonzero(plan == plan[unit]).tolist()) - {unit})
            assert answers[unit] == (len(rest) > 0 and nx.is_connected(rest))


@pytest.mark.parametrize("seed", range(5))
def test_the_ledger_agrees_with_a_recount(seed):
    rng, graph = np.random.default_rng(seed), Graph.from_pairs(30, list(random_network(seed).edges))
    people, margin = rng.integers(0, 99, 30).astype(float), rng.integers(-9, 9, 30).astype(float)
    columns = [rng.integers(-1, 8, 30), rng.integers(0, 12, 30)]
    earlier, homes = rng.integers(-1, 5, 30), np.bincount(rng.integers(0, 30, 6), minlength=30)
    bounds = [Bound(SPLITS, column) for column in columns]
    bounds += [Bound(DISTRICTS, margin), Bound(CORES, earlier), Bound(PAIRED, homes)]
    problem = new_problem(graph, people, 4, 1, bounds)
    plan = rng.integers(0, 4, 30)
    ledger = new_ledger(problem, plan)
    for _ in range(20):
        units = rng.choice(30, 7, replace=False)
        plan[units] = (plan[units] + rng.integers(1, 4, 7)) % 4
        probes.make_moves(problem, ledger, units, plan[units])
        assert ledger.plan.tolist() == plan.tolist()
        assert ledger.people.tolist() == np.bincount(plan, people, 4).tolist()
        assert ledger.units.tolist() == np.bincount(plan, minlength=4).tolist()
        assert ledger.cut_edges[0] == cut_counts(graph, plan[None])[0]
        assert ledger.splits.tolist() == [split_counts(c, plan[None])[0] for c in columns]
        assert ledger.margins[0].tolist() == (np.bincount(plan, margin, 4) * MARGIN_SCALE).tolist()
        cores = sum(np.bincount(plan, people * (earlier == old)).max() for old in range(5))
        sharing = np.bincount(plan, homes)
        assert figures(problem, ledger)[2:].tolist() == [
            (np.bincount(plan, margin) > 0).sum(),
            cores / people[earlier >= 0].sum(),
            sharing[sharing > 1].sum(),
        ]


@pytest.mark.parametrize("tree", ["uniform", "minimum"])
def test_a_traced_step_gives_the_tree_that_it_cut(tree):
    problem, rng = new_problem(Graph.grid(6, 6), np.ones(36), 3, 0.2), generator(1)
    plan = np.arange(36) // 12
    for _ in range(20):
        before = plan
        plan, edges = recom.step_with_tree(Recipe(problem, SamplerSettings(tree=tree)), plan, rng)
        assert nx.is_tree(nx.Graph(edges.tolist()))
        assert np.array_equal(np.unique(edges), np.flatnonzero(np.isin(before, before[edges])))
        assert np.not_equal(*plan[edges.T]).sum() == 1


def test_a_generator_for_python_advances_the_one_that_it_came_from():
    rng = generator(1)
    first, second = (numpy_generator(rng).random() for _ in range(2))
    assert first != second
    assert numpy_generator(generator(1)).random() == first
