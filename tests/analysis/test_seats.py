"""Multi-member districts, from the study's setting to the verdict."""

from dataclasses import replace

import numpy as np
import pytest

from districtlens.analysis.entries import plan_entry, totals_entry
from districtlens.analysis.local_test import prepare, run_trial
from districtlens.analysis.results import scorer_for
from districtlens.data.inputs import Plan, TotalsPlan
from districtlens.data.seats import given_seats
from districtlens.errors import InputError
from districtlens.measures.tally import Tallies
from districtlens.runs.identity import drawn_under
from districtlens.sampling.catalogue import SAMPLERS
from districtlens.sampling.setup import set_up
from districtlens.study.refused import plain_errors
from districtlens.study.sampler_settings import LocalTest
from districtlens.study.sources import PlanSource
from tests.sampling.studies import QUICK, draw, grid_inputs

ROW, COLUMN = np.divmod(np.arange(144), 12)
SEATS = np.array([3, 1, 2])
STRIPES = np.repeat(np.arange(3), SEATS)[ROW // 2]
SHARE = np.clip(0.9 - 0.06 * ROW + 0.1 * np.sin(COLUMN), 0, 1)


def inputs_of(*others, **sections):
    sections["rules"] = {"population_tolerance": 0.1, "counties": "ignore"} | sections.get(
        "rules", {}
    )
    inputs = grid_inputs(12, people=100 + COLUMN, assignment=STRIPES, group=SHARE, **sections)
    return replace(inputs, plans=(replace(inputs.plans[0], given_seats=SEATS), *others))


def test_every_measure_equals_that_of_a_twin_with_a_district_for_each_seat():
    setup = set_up(inputs_of())
    entry = plan_entry(scorer_for(setup), setup.scope)
    twin = scorer_for(set_up(grid_inputs(12, 6, people=100 + COLUMN, group=SHARE)))
    first, second, third = entry.totals[0]
    by_hand = np.array([[first / 3, first / 3, first / 3, second, third / 2, third / 2]])
    expected = twin.score(Tallies(by_hand, {}, np.zeros(1)))
    assert len(expected) > 30
    for key, value in expected.items():
        assert entry.scores[key] == pytest.approx(value, nan_ok=True), key
    assert entry.scores["Vote.seats"] == 4 and entry.by_rank("Vote") == [0, 0, 0, 1, 2, 2]
    roundness = [4 * np.pi * 12 * rows / (24 + 2 * rows) ** 2 for rows in (6, 6, 6, 2, 4, 4)]
    assert entry.scores["polsby_popper"] == pytest.approx(np.mean(roundness))
    circles = [12 * rows / (np.pi * (144 + rows**2) / 4) for rows in (6, 6, 6, 2, 4, 4)]
    assert entry.slow_scores["reock"] == pytest.approx(np.mean(circles))


def test_another_plan_may_number_its_sizes_in_another_order():
    other = Plan("Other", tuple("abc"), (STRIPES + 1) % 3, given_seats=np.array([2, 3, 1]))
    setup = set_up(inputs_of(other))
    scorer = scorer_for(setup)
    own, same = (plan_entry(scorer, scope) for scope in setup.scopes.values())
    sums = setup.inputs.totals(other).T
    table = TotalsPlan("T", other.labels, sums[0], {"Vote": sums[3:]}, given_seats=other.seats)
    for entry in (same, totals_entry(scorer, table)):
        assert entry.labels == tuple("bca")
        for key in ("max_deviation", "Vote.seats", "Vote.mean_median", "Vote.rank_4"):
            assert entry.scores[key] == pytest.approx(own.scores[key])
    with pytest.raises(InputError, match=r'"Other" has 3 districts of 2 seats, but "Plan" has 1 d'):
        set_up(inputs_of(replace(other, given_seats=np.array([2, 2, 2]))))


@pytest.mark.parametrize(
    "settings",
    [
        *({"method": name, **QUICK.get(name, {})} for name in SAMPLERS),
        {"merge": 3},
        {"start": "flood-fill"},
    ],
    ids=str,
)
def test_a_sampler_keeps_each_label_its_size_or_says_that_it_cannot(settings):
    inputs = inputs_of(sampler=settings)
    if "start" in settings or not SAMPLERS[settings.get("method", "recom")].unlike_districts:
        with pytest.raises(InputError, match=r"differ in their seats|needs its files"):
            set_up(inputs)
        return
    setup = set_up(inputs)
    recipe = setup.recipe({})
    plans = draw(recipe, 10, setup.sampler.pace(recipe).thin)
    assert len(np.unique(plans, axis=0)) > 1
    for plan in plans:
        people = np.bincount(plan, inputs.population)
        assert np.abs(people / (SEATS * setup.ideal) - 1).max() <= 0.1
        assert setup.scope.graph.components(plan).max() == 2
        assert np.array_equal(setup.scope.renumber_like_own(plan), plan)


def test_rules_count_seats_and_pair_only_the_incumbents_that_a_district_cannot_seat():
    rules = {
        "group_districts": [{"group": "Group", "share": 0.55, "like_plan": "Plan"}],
        "max_incumbents_paired": "match",
    }
    homes = np.array([0, 5, 11, 72, 83, 143])  # three, two and one
    setup = set_up(replace(inputs_of(rules=rules), incumbents=homes))
    assert [rule.demand for rule in setup.rules if rule.binds] == [
        "at least 3 seats over 55% Group",
        "at most 2 incumbents paired",
    ]
    scorer, plans = scorer_for(setup), draw(setup.recipe({}), 20, 1)
    scores = scorer.score(scorer.tallier.tally(plans))
    assert scores["Group.over_55"].min() >= 3 and scores["incumbents_paired"].max() <= 2
    assert plan_entry(scorer, setup.scope).scores["incumbents_paired"] == 2


def test_the_local_test_and_the_nearest_balanced_plan_go_by_seats():
    setup = set_up(inputs_of())
    trial = prepare(setup, LocalTest(measure="Vote.rank_4", direction="high", length=200))
    entry = plan_entry(scorer_for(setup), setup.scope)
    outcome = run_trial(trial)
    assert outcome.changes and outcome.value == pytest.approx(entry.scores["Vote.rank_4"])
    with pytest.raises(InputError, match="Use uniform Flip"):
        prepare(setup, trial.test.replace(method="reversible-recom"))
    assert entry.balanced(0.01).moved == 0
    shifted = Plan("S", tuple("abc"), np.where(ROW == 5, 1, STRIPES), given_seats=SEATS)
    nearest = plan_entry(entry.scorer, set_up(inputs_of(shifted)).scopes["S"]).balanced(0)
    assert nearest.totals[:, 0] == pytest.approx(SEATS * setup.ideal)


def test_parts_that_do_not_touch_keep_their_own_sizes():
    seats = np.array([1, 2, 1, 1, 1])
    plan = Plan("Plan", tuple("12345"), np.repeat(np.arange(5), seats)[ROW // 2], given_seats=seats)
    setup = set_up(replace(inputs_of(rules={"frozen": ["3"]}), plans=(plan,)))
    north = ROW[setup.scope.inside] < 6
    assert set(draw(setup.recipe({}), 20, 3)[:, north].ravel()) == {0, 1}
    assert {"district_sizes", "parts"} <= drawn_under(setup).keys()


@pytest.mark.parametrize(
    ("seats", "expected"),
    [
        (2, [2, 2, 2]),
        ({"1a": 1, "1B": 2, 2: 3}, [1, 2, 3]),
        ({"1B": 2, "2": 3}, [1, 2, 3]),
        ({"1A": 1, "1B": 2}, "no number of seats for district 002"),
        ({"1A": 1, "1B": 2, "3": 3}, 'district 3, which "P" does not have'),
        *((wrong, "from 1 to 100") for wrong in (0, 1.5, "two", True, {}, {"1A": 0}, [1, 2, 3])),
    ],
)
def test_the_setting(seats, expected):
    def read():
        with plain_errors():
            source = PlanSource(name="P", column="c", seats=seats)
        return given_seats(source, ["01A", "01B", "002"], np.array([98.0, 205, 297])).tolist()

    if isinstance(expected, list):
        assert read() == expected
    else:
        with pytest.raises(InputError, match=expected):
            read()
