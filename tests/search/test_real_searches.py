"""Searches on real states."""

import numpy as np
import pytest

from districtlens.data.describe import describe_plan
from districtlens.reporting.plan_export import plan_bytes
from districtlens.search.searching import search
from districtlens.search.task import Task
from districtlens.study.goal import Goal
from tests.chambers import chamber
from tests.real_states import connecticut
from tests.sampling.studies import assert_valid, cut_counts

pytestmark = pytest.mark.slow


def last(setup, **goal):
    *_, outcome = search(Task(setup, Goal(**goal)))
    assert outcome.found
    return outcome.alternatives[0].plan


def test_louisiana_has_two_compact_majority_black_districts(real_setup):
    setup = real_setup(chamber("LA", "congress", 20, population_tolerance=0.01, counties="ignore"))
    so_far = (each.alternatives[0] for each in search(Task(setup, Goal(most="BVAP.over_50"))))
    good = (
        each
        for each in so_far
        if each.scores["BVAP.over_50"] > 1 and each.scores["cut_edges"] <= 434
    )
    inputs, plans = setup.inputs, next(good).plan.assignment[None]
    assert_valid(inputs.geography.graph, inputs.population, plans, 6, 0.01)
    black, adults = (np.bincount(plans[0], each) for each in inputs.counts.T[1:3])
    assert np.count_nonzero(black > adults / 2) == 2
    assert cut_counts(inputs.geography.graph, plans)[0] <= 434


def test_connecticut_is_balanced_to_one_person_on_blocks(data, real_setup, tmp_path):
    study = connecticut(data, "congress", rules={"max_county_splits": 5})
    setup = real_setup(study)
    plan, files = last(setup, range_in_people=1, effort=0.03), []
    for ending in (".txt", ".zip"):
        files.append(file := tmp_path / f"plan{ending}")
        file.write_bytes(plan_bytes(setup.inputs, plan, ending))
    sources = [{"name": file.name, "path": str(file)} for file in files]
    inputs = real_setup(study.replace(plans=sources)).inputs
    lines = plan.blocks.district
    assert all(np.array_equal(back.blocks.district, lines) for back in inputs.plans)
    assert np.ptp(np.bincount(lines, inputs.blocks.people)) <= 1
    graph = inputs.blocks.geography.graph
    assert graph.components(lines).max() == graph.components().max() + 4
    facts = describe_plan(inputs.plans[0], inputs)
    assert facts["split_units"] <= 6 and not facts["discontiguous"]
    county = inputs.regions["counties"].of_unit[inputs.blocks.unit]
    assert sum(len(set(lines[county == each])) > 1 for each in set(county)) <= 5
