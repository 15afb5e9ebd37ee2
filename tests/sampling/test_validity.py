"""Every sampled plan obeys every rule, on ordinary maps and on awkward ones."""

from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from districtlens.data.geography.graph import Graph
from districtlens.errors import InputError
from districtlens.runs.failures import explain_imbalance
from districtlens.sampling.catalogue import SAMPLERS
from districtlens.sampling.kernels.parts import separate_parts
from districtlens.sampling.kernels.problem import new_problem
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.kernels.trees import new_tree_sampler
from districtlens.sampling.methods import evolutionary
from districtlens.sampling.methods.tree_split import (
    NoBalancedPlanError,
    RulesNotMetError,
    plan_by_groups,
)
from districtlens.sampling.setup import set_up
from tests.sampling.studies import (
    METHODS,
    QUICK,
    VARIANTS,
    assert_valid,
    cut_counts,
    draw,
    grid_inputs,
    inputs_on,
    label,
    sample,
    split_counts,
    valid_draws,
)

every_variant = pytest.mark.parametrize("sampler", VARIANTS, ids=label)
every_method = pytest.mark.parametrize("method", METHODS)


def graph_of(network):
    return Graph.from_pairs(len(network), list(network.edges))


def bare(method):
    """Settings that need no shapes."""
    choice = {"choice": "random"} if method == "merge-and-balance" else {}
    return {"method": method, **QUICK.get(method, {}), **choice}


@every_variant
@settings(max_examples=6)
@given(seed=st.integers(0, 10**6), districts=st.integers(3, 5), whole=st.booleans())
def test_every_plan_obeys_every_rule(sampler, seed, districts, whole):
    rng = np.random.default_rng(seed)
    people = rng.uniform(5, 30, 100) * (rng.random(100) > 0.1)
    people = people.round() if whole else people
    share, most_cut = np.linspace(0, 1, 100), 12 * districts + 12
    rules = {
        "population_tolerance": 0.1,
        "counties": "ignore",
        "max_county_splits": 4 * districts + 4,
        "max_cut_edges": most_cut,
        "group_districts": [{"group": "Group", "share": 0.65, "districts": 1}],
    }
    inputs = grid_inputs(10, districts, people, group=share, rules=rules, sampler=sampler)
    plans = valid_draws(set_up(inputs), 8, seed)
    assert cut_counts(inputs.geography.graph, plans).max() <= most_cut
    assert split_counts(inputs.regions["counties"].of_unit, plans).max() <= 4 * districts + 4
    for plan in plans:
        assert (np.bincount(plan, people * share) / np.bincount(plan, people)).max() > 0.65
    assert len(np.unique(plans, axis=0)) > 1


@every_variant
def test_an_area_in_separate_parts(sampler):
    """One part has three districts, one has two, and one is a district by itself."""
    rules = {"population_tolerance": 0.2, "frozen": [4, 7], "counties": "ignore"}
    setup = set_up(grid_inputs(16, 8, rules=rules, sampler=sampler))
    assert setup.scope.graph.components().max() == 2
    assert len(np.unique(valid_draws(setup), axis=0)) > 1


@every_method
def test_parts_of_one_district_each_have_one_plan(method):
    rules = {"population_tolerance": 0.2, "redraw": [1, 3], "counties": "ignore"}
    setup = set_up(grid_inputs(rules=rules, sampler=bare(method)))
    if method in ("recom", "flip"):
        with pytest.raises(InputError, match="stuck"):
            valid_draws(setup)
    else:
        assert not cut_counts(setup.scope.graph, valid_draws(setup)).any()


@every_method
def test_a_unit_too_large_is_named_at_once(method):
    rules, path = {"population_tolerance": 0.01}, graph_of(nx.path_graph(3))
    with pytest.raises(NoBalancedPlanError, match=r"u1 \(10 people\)"):
        set_up(inputs_on(path, [1, 10, 1], [0, 0, 1], rules=rules, sampler=bare(method)))


@every_method
def test_a_star_has_no_balanced_plan(method, monkeypatch):
    monkeypatch.setattr("districtlens.sampling.methods.assembly.MOST_ATTEMPTS", 50)
    star = graph_of(nx.star_graph(5))
    setup = set_up(inputs_on(star, np.ones(6), [0, 0, 0, 1, 1, 1], sampler=bare(method)))
    with pytest.raises(NoBalancedPlanError, match=r"No balanced plan.*Widen"):
        valid_draws(setup)


@pytest.mark.parametrize("seed", range(3))
def test_a_first_plan_is_found_around_a_river_with_hundreds_of_neighbours(seed):
    banks = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 150))
    banks.add_edges_from((3000, unit) for unit in range(9 * 150, 11 * 150))
    people, rules = np.append(np.ones(3000), 0), {"population_tolerance": 0.02}
    stripes = np.append(np.arange(3000) % 150 // 10, 0)
    inputs = inputs_on(graph_of(banks), people, stripes, rules=rules, sampler={"steps": 100})
    assert len(np.unique(valid_draws(set_up(inputs), 8, seed), axis=0)) > 1


def test_the_nearest_tolerance_that_works_is_offered():
    people, rules = np.array([10.0, 10, 10, 14]), {"population_tolerance": 0.01}
    inputs = inputs_on(graph_of(nx.path_graph(4)), people, [0, 0, 1, 1], rules=rules)
    error = explain_imbalance(set_up(inputs))
    assert error.workable_tolerance == 0.1
    assert "u3 (14)" in str(error)


@every_method
@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"max_cut_edges": 5}, "cut edges, where the rule allows 5"),
        ({"group_districts": [{"group": "Group", "share": 0.6, "districts": 4}]}, "asks for 4"),
    ],
)
def test_a_rule_that_no_plan_meets_ends_with_its_cause(method, rule, cause, monkeypatch):
    monkeypatch.setattr("districtlens.sampling.methods.assembly.MOST_ATTEMPTS", 50)
    setup = set_up(grid_inputs(4, rules={**rule, "counties": "ignore"}, sampler=bare(method)))
    with pytest.raises(RulesNotMetError, match=cause):
        valid_draws(setup)


def test_a_method_that_cannot_reach_a_rule_says_that_recom_can(monkeypatch):
    monkeypatch.setattr("districtlens.sampling.methods.assembly.MOST_ATTEMPTS", 50)
    rules = {"max_cut_edges": 30, "population_tolerance": 0.1}
    setup = set_up(grid_inputs(12, rules=rules, sampler={"method": "flood-fill"}))
    with pytest.raises(RulesNotMetError, match=r"only discard.*allows 30.*use ReCom"):
        valid_draws(setup)


def test_flip_says_when_it_is_stuck():
    problem = new_problem(Graph.grid(4, 4), np.ones(16), 4, 0)
    with pytest.raises(InputError, match="Flip is stuck"):
        sample(problem, 1, 1, method="flip")


@pytest.mark.parametrize("method", ["tree-split", "flood-fill", "merge-and-balance"])
def test_the_last_district_of_a_start_is_in_tolerance_too(method):
    graph, people = Graph.grid(10, 10), np.ones(100)
    plans = sample(new_problem(graph, people, 10, 0.15), 200, 1, **bare(method))
    assert_valid(graph, people, plans, 10, 0.15)


def wheel():
    """A hub within a ring of 300 small units, at the corner of a grid."""
    network = nx.disjoint_union(nx.wheel_graph(301), nx.grid_2d_graph(10, 10))
    network.add_edges_from([(0, 301), (1, 302)])
    return graph_of(network), np.append(np.ones(301), np.full(100, 30)), 4, 0.2


@every_method
@pytest.mark.parametrize(
    "case",
    [
        lambda: (graph_of(nx.path_graph(3000)), np.ones(3000), 3, 0.05),
        wheel,
        lambda: (Graph.grid(60, 60), np.ones(3600), 400, 0.5),
    ],
    ids=["long path", "300 neighbours", "400 districts"],
)
def test_extremes(method, case):
    graph, people, districts, tolerance = case()
    thin = 2000 if "flip" in method else 20 if "recom" in method else 2
    plans = sample(new_problem(graph, people, districts, tolerance), 3, thin, **bare(method))
    assert_valid(graph, people, plans, districts, tolerance)


@pytest.mark.slow
@pytest.mark.parametrize("tree", ["uniform", "minimum"])
def test_more_units_than_sixteen_bits_can_number(tree):
    graph = Graph.grid(260, 260)
    people = np.ones(graph.units)
    plans = sample(new_problem(graph, people, 2, 0.05), 3, 1, tree=tree)
    assert_valid(graph, people, plans, 2, 0.05)
    assert len(np.unique(plans, axis=0)) == 3


@pytest.mark.parametrize("counties", ["match", "whole", 0.5])
def test_every_unit_its_own_county(counties):
    setup = set_up(grid_inputs(county=np.arange(64), rules={"counties": counties}))
    assert len(np.unique(valid_draws(setup), axis=0)) > 1


@pytest.mark.parametrize("merge", [3, 4])
def test_recom_redraws_as_many_districts_as_it_merges(merge):
    plans = sample(new_problem(Graph.grid(12, 12), np.ones(144), 6, 0.1), 100, 1, merge=merge)
    changed = [len(set(old[old != new])) for old, new in pairwise(plans)]
    assert max(changed) == merge


def test_flood_fill_prefers_what_it_is_told_to():
    def drawn(fill):
        settings = {"method": "flood-fill", "fill": fill}
        inputs = grid_inputs(16, rules={"population_tolerance": 0.05}, sampler=settings)
        plans, county = valid_draws(set_up(inputs), 40), inputs.regions["counties"].of_unit
        return cut_counts(inputs.geography.graph, plans).mean(), split_counts(county, plans).mean()

    (plain_cut, plain_split), box, county, both = map(
        drawn, ["plain", "box", "county", "county-box"]
    )
    assert max(box[0], both[0]) < 0.8 * plain_cut
    assert max(county[1], both[1]) < 0.5 * plain_split


def evolving(**options):
    sampler = {"method": "evolutionary", "pool": 20, "burn_in": 0, **options}
    return set_up(grid_inputs(12, rules={"population_tolerance": 0.05}, sampler=sampler))


@pytest.mark.parametrize("crossover", [0, 1])
def test_evolution_makes_the_pool_fitter(crossover):
    recipe, rng = evolving(crossover=crossover).unweighted, generator(1)
    pool = SAMPLERS["evolutionary"].start(recipe, rng)
    _, later = evolutionary.advance(recipe, pool, np.array([0, 600]), rng)
    before, after = (cut_counts(Graph.grid(12, 12), each) for each in (pool, later))
    assert (after <= before).all()
    assert after.mean() < 0.9 * before.mean()


def test_evolution_keeps_only_plans_past_the_threshold():
    plans = draw(evolving(threshold=32).unweighted, 10, 200)
    assert cut_counts(Graph.grid(12, 12), plans).max() <= 32
    with pytest.raises(InputError, match="no plan has a score of 10 or less"):
        draw(evolving(threshold=10).unweighted, 1, 20)


@pytest.mark.parametrize("seed", range(4))
def test_a_start_by_groups_has_every_district_connected_and_in_tolerance(seed):
    graph, rng = Graph.grid(30, 30), generator(seed)
    people = np.random.default_rng(seed).integers(0, 200, 900).astype(float)
    problem = new_problem(graph, people, 45, 0.03)
    start = problem, separate_parts(problem), new_tree_sampler(problem, False), rng
    plans = [ledger.plan for ledger in (plan_by_groups(*start) for _ in range(10)) if ledger]
    assert len(plans) >= 5
    assert_valid(graph, people, np.array(plans), 45, 0.03)
