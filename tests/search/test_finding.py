"""Searching from the command and from Python, and what becomes of the plans."""

import tomllib
from dataclasses import replace

import geopandas
import numpy as np
import pytest
from click.testing import CliRunner

import districtlens
from districtlens.cli import main
from districtlens.data.load import load_inputs
from districtlens.errors import InputError
from districtlens.reporting.export_kinds import PLAN_FORMATS
from districtlens.runs.pool import local_pool
from districtlens.search.plans import as_plan, moved
from districtlens.search.searching import check, search
from districtlens.search.task import Task
from districtlens.study import editing
from districtlens.study.goal import Goal
from districtlens.study.refused import plain_errors
from tests.toy_state import run_setup, toy_study

QUICK = {"effort": 0.05}
MAJORITY = {"most": "BVAP.over_50", **QUICK}


@pytest.fixture(scope="module")
def study(toy):
    return toy_study(str(toy.folder / "toy.geojson"))


def command(*arguments):
    return CliRunner().invoke(main, ["find", *map(str, arguments)])


def test_the_command_saves_a_plan_that_joins_the_study_marked(toy, study, tmp_path):
    file, to = toy.file(study.replace(goal=MAJORITY), "goal.toml"), tmp_path / "better.csv"
    result = command(file, "--to", to)
    assert result.exit_code == 0, result.output
    (source,) = tomllib.loads(result.output[result.output.index("[[plans]]") :])["plans"]
    with_it = study.replace(plans=[*study.plans, source], sampler={"steps": 2000})
    results = districtlens.run(with_it)
    said = str(results.verdict(source["name"]))
    assert "made by a search for the most districts over 50% (BVAP)" in said
    assert np.array_equal(results.plans, districtlens.run(with_it.replace(plans=study.plans)).plans)

    assert editing.baseline_name(editing.under_review(with_it, source["name"])) == "Blocks"
    for change, refusal in [
        (lambda: editing.starting_from(with_it, source["name"]), "cannot be the baseline"),
        (lambda: with_it.replace(plans=[source]), "cannot be the baseline"),
        (lambda: editing.with_plan_changed(with_it, source["name"], name="Fair"), "the word"),
    ]:
        with pytest.raises(InputError, match=refusal), plain_errors():
            change()


def test_a_seed_fixes_the_whole_search_on_any_number_of_cores(toy):
    def course(cores, seed):
        with local_pool(lambda: cores) as pool:
            outcomes = search(Task(toy.setup(toy_study()), Goal(**MAJORITY, seed=seed)), pool.map)
            return [(each.done, each.alternatives[0].plan.assignment.tolist()) for each in outcomes]

    assert course(1, 1) == course(3, 1) != course(3, 2)


def test_an_interrupt_keeps_the_best_so_far(study, tmp_path):
    def interrupt(done):
        raise KeyboardInterrupt

    found = districtlens.find(study, tmp_path / "plan.csv", progress=interrupt)
    assert found.stopped and found.found and (tmp_path / "plan.csv").exists()
    assert "It was stopped after" in str(found)


@pytest.mark.parametrize(
    ("rules", "shortfall"),
    [
        ({"group_districts": [{"group": "BVAP", "districts": 4}]}, "at least 4 districts over 50%"),
        ({"population_tolerance": 0}, "where the rules allow 0%"),
    ],
)
def test_a_failed_search_gives_the_nearest_plan(toy, study, tmp_path, rules, shortfall):
    file = toy.file(editing.with_rules(study, **rules).replace(goal=QUICK), "impossible.toml")
    result = command(file, "--to", tmp_path / "plan.csv")
    assert result.exit_code == 2
    assert "does not prove that there is none" in result.output and shortfall in result.output
    assert [each.name for each in tmp_path.iterdir()] == ["plan-nearest.csv"]


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"most": "BVAP.over50"}, 'Did you mean "BVAP.over_50"'),
        ({"most": "people_moved"}, "only for the least"),
        ({"most": "cut_edges", "typical": True}, "not both"),
        ({"least": "people_moved", "plan": "Block"}, 'Did you mean "Blocks"'),
        ({"range_in_people": 1}, "needs census blocks"),
    ],
)
def test_a_faulty_goal_is_refused(toy, goal, message):
    with pytest.raises(InputError, match=message), plain_errors():
        check(Task(toy.setup(toy_study()), Goal(**goal)))


def test_an_input_is_never_saved_over(toy, study):
    with pytest.raises(InputError, match="one of the study's inputs"):
        districtlens.find(study, toy.folder / "toy.geojson", progress=pytest.fail)


def test_a_small_change_makes_a_gerrymander_typical(toy, tmp_path):
    study = toy_study(steps=4000)
    *_, drawn = search(Task(toy.setup(study), Goal(most="President.seats", **QUICK)))
    rigged = replace(drawn.alternatives[0].plan, name="Rigged")
    results = run_setup(toy.setup(study, rigged), toy.folder, tmp_path)
    *_, outcome = search(Task(results.setup, Goal(typical=True, plan="Rigged", **QUICK), results))
    (found,) = outcome.alternatives
    judged = run_setup(toy.setup(study, replace(found.plan, name="New")), toy.folder, tmp_path)
    assert results.verdict("Rigged").overall.outlier
    assert judged.verdict("New").call == "not an outlier"
    neutral = (as_plan(results.setup, plan) for plan in results.ensemble.spread[1][::10])
    nearest = min(moved(results.setup, rigged, plan)[0] for plan in neutral)
    assert 0 < found.scores["people_moved"] < nearest / 2


def test_a_plan_that_is_typical_already_is_left_alone(toy):
    found = districtlens.find(
        toy.file(toy_study(steps=4000), "typical.toml"), goal={"typical": True, **QUICK}
    )
    assert found.found and found.scores["people_moved"][1] == 0


def test_performing_districts_can_be_the_goal(toy):
    groups = [{"name": "BVAP", "count": "BVAP", "of": "VAP", "performing": {"floor": 0.3}}]
    setup = toy.setup(toy_study().replace(groups=groups))

    def reached(**goal):
        *_, outcome = search(Task(setup, Goal(**goal, **QUICK)))
        return outcome.alternatives[0].scores["BVAP.performing"]

    assert reached(most="BVAP.performing") > reached() >= reached(least="BVAP.performing")


def test_frozen_districts_stay_and_every_form_reads_back(study, tmp_path):
    frozen = editing.with_rules(study, frozen=["2"]).replace(plans=study.plans[:1])
    found = districtlens.find(frozen, goal=QUICK | {"most": "President.competitive"})
    endings = sorted(set(PLAN_FORMATS) - {".txt"})
    for ending in endings:
        found.save(tmp_path / f"plan{ending}")
    sources = [{"name": ending, "path": f"plan{ending}"} for ending in endings]
    inputs = load_inputs(study.replace(plans=[study.plans[0], *sources]), tmp_path, tmp_path / "c")
    own, *back = (np.array(plan.labels)[plan.assignment] for plan in inputs.plans)
    assert np.array_equal(own == "2", found.plans[0] == "2")
    assert all(np.array_equal(each, found.plans[0]) for each in back)
    assert not any(plan.portions for plan in inputs.plans)

    for ending in set(endings) - {".csv"}:
        table = geopandas.read_file(tmp_path / f"plan{ending}")
        assert table.crs.to_epsg() == 4326 and "competitive" in table["made_by"][0]
        assert table.iloc[:, [1, *range(3, 9)]].to_numpy() == pytest.approx(
            inputs.totals(inputs.plans[1])
        )
