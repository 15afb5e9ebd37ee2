"""From a study's rules and settings to the plans that are drawn."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from districtlens.data.geography.graph import Graph
from districtlens.data.inputs import Portions
from districtlens.errors import InputError
from districtlens.reporting.account import rule_sentences
from districtlens.runs.identity import drawn_under
from districtlens.sampling.catalogue import SAMPLERS
from districtlens.sampling.pilot import matched_strengths
from districtlens.sampling.score import score_sentences
from districtlens.sampling.setup import set_up
from districtlens.study.sampler_settings import SamplerSettings, Weights
from tests.sampling.studies import (
    METHODS,
    VARIANTS,
    cut_counts,
    grid_inputs,
    inputs_on,
    label,
    split_counts,
    valid_draws,
)

ROW, COLUMN = np.divmod(np.arange(64), 8)
TOWNS = np.where((ROW % 4 < 2) & (COLUMN < 6), ROW // 4 * 2 + COLUMN // 3, -1)
TARGETS = {"shortfall": 30, "group": "Group", "targets": [0.8]}


def ruled(**rules):
    return set_up(grid_inputs(rules={"population_tolerance": 0.15, **rules}))


def with_towns(sampler=None, **rule):
    rules = {"population_tolerance": 0.15, "counties": "ignore"}
    rules["regions"] = [{"name": "towns", "column": "town", **rule}]
    return set_up(grid_inputs(towns=TOWNS, rules=rules, sampler=sampler or {}))


@pytest.mark.parametrize(
    ("rules", "labels"),
    [
        ({"frozen": [1]}, "234"),
        ({"redraw": ["02", 3]}, "23"),
        ({"redraw": [2], "redraw_neighbours": True}, "123"),
        ({"redraw": [2], "redraw_neighbours": True, "frozen": [1]}, "23"),
    ],
)
def test_only_the_chosen_districts_are_redrawn(rules, labels):
    setup = ruled(**rules)
    assert setup.scope.labels == tuple(labels)
    whole = setup.scope.widen(valid_draws(setup)[-1])
    assert np.array_equal(whole >= 0, np.isin(ROW // 2 + 1, list(map(int, labels))))


def test_a_stray_fragment_of_a_redrawn_district_is_linked():
    assignment = ROW // 2
    assignment[63] = 0
    rules = {"redraw": [1, 2], "population_tolerance": 0.15}
    setup = set_up(grid_inputs(assignment=assignment, rules=rules))
    assert setup.scope.graph.components().max() == 0
    assert valid_draws(setup).shape[1] == 33


@pytest.mark.parametrize(("extra", "tolerance"), [(0, 0.01), (0.64, 0.0298), (5, 0.05)])
def test_the_default_tolerance_is_the_plans_own_within_limits(extra, tolerance):
    assert set_up(grid_inputs(people=1 + extra * (np.arange(64) == 0))).tolerance == tolerance


def test_a_stale_plan_does_not_widen_the_tolerance_of_congressional_districts():
    setup = set_up(grid_inputs(people=np.where(ROW < 2, 50_000, 46_000)))
    assert setup.tolerance == 0.01
    assert "1% is usual for districts of this size. The 6.4%" in " ".join(rule_sentences(setup))


def test_rounding_to_whole_units_does_not_widen_the_tolerance():
    inputs = grid_inputs(people=1 + 0.8 * (np.arange(64) == 15))
    unit, fraction = np.append(np.arange(64), 15), np.ones(65)
    fraction[[15, 64]] = 0.75, 0.25
    split = Portions(unit, np.append(ROW // 2, 1), fraction, "area")
    shared = replace(inputs, plans=(replace(inputs.plans[0], portions=split),))
    assert (set_up(inputs).tolerance, set_up(shared).tolerance) == (0.0371, 0.0155)


def test_the_baseline_is_the_plan_that_defaults_are_read_from():
    inputs = grid_inputs(rules={"baseline": "Other", "max_cut_edge_multiple": 1})
    other = replace(inputs.plans[0], name="Other", assignment=ROW // 4 * 2 + COLUMN // 4)
    setup = set_up(replace(inputs, plans=(*inputs.plans, other)))
    assert setup.rules[0].most == 16


def test_a_region_keeps_the_whole_ideal_only_where_that_is_feasible():
    def ideal(tolerance, **rules):
        rules |= {"redraw": [1, 2], "population_tolerance": tolerance}
        setup = set_up(grid_inputs(people=np.where(ROW < 4, 11, 9), rules=rules))
        return setup.ideal, setup.study.rules.ideal

    assert ideal(0.2) == (160, "jurisdiction")
    assert ideal(0.05) == ideal(0.2, ideal="region") == (176, "region")
    with pytest.raises(InputError, match="too far from the jurisdiction's ideal"):
        ideal(0.05, ideal="jurisdiction")


@pytest.mark.parametrize("method", ["recom", "flip"])
@pytest.mark.parametrize(
    "bounds",
    [
        {"max_cut_edges": 21},
        {"max_cut_edge_share": 0.19},
        {"max_cut_edge_multiple": 0.9},
        {"max_cut_edges": 30, "max_cut_edge_multiple": 0.875},
    ],
)
def test_cut_edge_bounds(method, bounds):
    rules = {"population_tolerance": 0.15, "counties": "ignore", **bounds}
    setup = set_up(grid_inputs(rules=rules, sampler={"method": method}))
    assert cut_counts(setup.scope.graph, valid_draws(setup, 200)).max() == 21


def test_caps_on_splits():
    setup = ruled(counties="ignore", max_county_splits=3)
    assert split_counts(setup.aims[0].of_unit, valid_draws(setup, 100)).max() == 3
    assert split_counts(TOWNS, valid_draws(with_towns(keep="ignore", max_splits=1), 100)).max() == 1


def test_regions_kept_whole():
    setup = ruled(counties="whole")
    plans = valid_draws(setup, 50)
    assert not split_counts(setup.aims[0].of_unit, plans).any()
    assert len(np.unique(plans, axis=0)) > 10
    assert not split_counts(TOWNS, valid_draws(with_towns(keep="whole"), 50)).any()


@pytest.mark.parametrize("target", [{"districts": 2}, {"like_plan": "Plan"}])
def test_group_floors(target):
    def over(setup):
        count = setup.inputs.groups[0].count
        plans = valid_draws(setup, 100)
        return min((np.bincount(plan, count) / np.bincount(plan) > 0.6).sum() for plan in plans)

    assert over(ruled()) < 2
    assert over(ruled(group_districts=[{"group": "Group", "share": 0.6, **target}])) == 2


def test_matching_splits_about_as_many_counties_as_the_plan():
    row, column = np.divmod(np.arange(576), 24)
    county, rules = row // 3 * 8 + column // 3, {"population_tolerance": 0.05}
    stripes, sampler = (row > 7) + (row > 14) * 1, {"method": "recom"}
    setup = set_up(
        grid_inputs(24, 3, county=county, rules=rules, assignment=stripes, sampler=sampler)
    )
    (aim,), matched = setup.aims, matched_strengths(setup)
    assert (aim.keep, aim.baseline_splits) == ("match", 8)
    assert split_counts(county, valid_draws(setup, 100)).mean() > 12
    assert 6 < split_counts(county, valid_draws(setup, 100, matched=matched)).mean() < 10


def test_weights_steer_what_they_name():
    def drawn(**weights):
        sampler = {"method": "reversible-recom", "weights": weights}
        plans = valid_draws(setup := with_towns(sampler, keep="ignore"), 200)
        highest = [
            max(np.bincount(p, setup.inputs.groups[0].count) / np.bincount(p)) for p in plans
        ]
        return {
            "counties": split_counts(setup.aims[0].of_unit, plans).mean(),
            "communities": split_counts(TOWNS, plans).mean(),
            "perimeter": cut_counts(setup.scope.graph, plans).mean(),
            "population": np.mean([np.bincount(plan).std() for plan in plans]),
            "shortfall": (np.array(highest) < 0.8).mean(),
        }

    plain = drawn()
    for term, weight in {
        "counties": 1,
        "communities": 2,
        "perimeter": 0.3,
        "population": 30,
    }.items():
        assert drawn(**{term: weight})[term] < 0.9 * plain[term]
    assert drawn(**TARGETS)["shortfall"] < 0.5 * plain["shortfall"]


@pytest.mark.parametrize(
    ("rules", "sampler", "cause"),
    [
        ({"redraw": [9]}, {}, "has no district 9"),
        ({"frozen": [1, 2, 3]}, {}, "leave 1 district"),
        ({"baseline": "Plam"}, {}, 'Did you mean "Plan"'),
        ({"group_districts": [{"group": "Grup", "districts": 1}]}, {}, 'Did you mean "Group"'),
        ({"group_districts": [{"group": "Group", "districts": 5}]}, {}, "only 4 are redrawn"),
        ({"counties": 0.5}, {"tree": "uniform"}, "cannot favour keeping counties"),
        ({}, {"method": "flip", "pairs": "uniform"}, "Flip has no use for the setting pairs"),
        ({}, {"method": "flip", "weights": {"cut_edges": 1}}, "no use for the setting weights"),
        ({}, {"stepz": 5}, 'Did you mean "steps"'),
        ({}, {"method": "recon"}, 'Did you mean "recom"'),
        ({}, {"merge": 1}, "merge"),
        ({}, {"beta": 2}, "beta without weights"),
        ({}, {"fill": "box"}, "fill without start"),
        ({}, {"merge": 5}, "cannot merge 5 districts"),
        ({}, {"weights": {"communities": 1}}, "needs a column of them"),
        ({}, {"weights": {**TARGETS, "group": "Grup"}}, 'Did you mean "Group"'),
        ({}, {"weights": {**TARGETS, "targets": [0.5] * 5}}, "targets for 5 districts"),
        ({}, {"steps": 10, "burn_in": 10}, "keep no plan"),
        ({}, {"steps": 10**9, "thin": 1}, "the limit is 5,000,000"),
    ],
)
def test_refusals(rules, sampler, cause):
    with pytest.raises(InputError, match=cause):
        set_up(grid_inputs(rules=rules, sampler=sampler))


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"rules": {"counties": "whole"}}, "no county column"),
        ({"sampler": {"weights": {"counties": 1}}}, "needs a county column"),
        ({"sampler": {"method": "flood-fill", "fill": "county"}}, "needs a county column"),
        ({"sampler": {"method": "flood-fill", "fill": "box"}}, "needs the units' shapes"),
        ({"sampler": {"method": "merge-and-balance"}}, "Use a random choice"),
        ({"sampler": {"method": "evolutionary", "seeding": "border"}}, "needs the units' shapes"),
        ({"sampler": {"weights": {"perimeter": 1}}}, "needs the units' shapes"),
    ],
)
def test_refusals_for_want_of_data(sections, cause):
    with pytest.raises(InputError, match=cause):
        set_up(inputs_on(Graph.grid(8, 8), np.ones(64), ROW // 2, **sections))


def test_counties_too_large_to_keep_whole_are_named():
    with pytest.raises(InputError, match="counties 0 and counties 1"):
        set_up(grid_inputs(county=ROW // 4, rules={"counties": "whole"}))


@pytest.mark.parametrize("method", [m for m in METHODS if not SAMPLERS[m].favours_regions])
def test_a_county_strength_is_refused_by_methods_that_cannot_honour_it(method):
    assert set_up(grid_inputs(sampler={"method": method})).study.rules.counties == "ignore"
    with pytest.raises(InputError, match="cannot favour keeping counties"):
        set_up(grid_inputs(rules={"counties": "match"}, sampler={"method": method}))


def test_targets_need_their_group_and_weight():
    with pytest.raises(ValidationError, match="together"):
        Weights(targets=[0.5])


def test_only_the_recoms_go_without_a_caveat():
    setups = {label(each): set_up(grid_inputs(sampler=each)) for each in VARIANTS}
    quiet = [name for name, setup in setups.items() if not setup.caveat]
    assert quiet == [
        "cooled-recom",
        "recom",
        "smc-particles-moves",
        "forest-recom",
        "reversible-recom",
        "merge-pairs-tree",
        "start-fill",
    ]


def test_the_score_is_put_in_words():
    (sentence,) = score_sentences(SamplerSettings(weights={"cut_edges": 0.5, **TARGETS}, beta=2))
    assert "0.5 × cut edges + 30 × the shortfall of the top Group shares from 80%" in sentence


def test_a_filled_in_study_has_only_the_options_that_its_method_reads():
    saved = set_up(grid_inputs(sampler={"method": "tempering", "pool": 200})).study.sampler.options
    assert {"rungs", "beta"} <= set(saved) and not {"pool", "fill"} & set(saved)


def test_a_tolerance_typed_as_a_percentage_is_refused_but_for_toy_maps():
    assert ruled(population_tolerance=2).tolerance == 2
    with pytest.raises(InputError, match=r"write 0\.02 for 2%"):
        set_up(grid_inputs(10, rules={"population_tolerance": 2}))


@pytest.mark.parametrize("sampler", VARIANTS, ids=label)
def test_a_filled_in_study_finds_the_same_run(sampler):
    setup = set_up(grid_inputs(sampler=sampler))
    longer = setup.study.replace(sampler=setup.study.sampler.replace(min_steps=10**4, workers=3))
    assert drawn_under(set_up(replace(setup.inputs, study=longer))) == drawn_under(setup)


def test_every_variant_has_a_key_of_its_own():
    keys = [repr(drawn_under(set_up(grid_inputs(sampler=sampler)))) for sampler in VARIANTS]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("sampler", "data"),
    [
        ({"weights": TARGETS}, "group"),
        ({"weights": {"perimeter": 1}}, "area"),
        ({"weights": {"counties": 1}}, "county"),
        ({"method": "flood-fill", "fill": "county"}, "county"),
        ({"start": "flood-fill", "fill": "box"}, "centres"),
        ({"method": "merge-and-balance"}, "centres"),
        ({"method": "evolutionary", "seeding": "border"}, "perimeter"),
    ],
)
def test_the_key_covers_the_data_that_a_sampler_reads_and_no_more(sampler, data):
    def keys(settings):
        sections = {"sampler": settings, "rules": {"counties": "ignore"}}
        usual = grid_inputs(**sections)
        if data in ("group", "county"):
            other = grid_inputs(**sections, **{data: ROW % 2})
        else:
            changed = usual.geography.changed(**{data: 2 * getattr(usual.geography, data)})
            other = replace(usual, geography=changed)
        return {repr(drawn_under(set_up(each))) for each in (usual, other)}

    assert (len(keys(sampler)), len(keys({}))) == (2, 1)
