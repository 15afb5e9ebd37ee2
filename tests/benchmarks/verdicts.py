"""Real states: python -m tests.benchmarks.verdicts [runs|scoring|errors|cooled|intervals]"""

import sys
import time

import numpy as np
from gerrytools import scoring

from districtlens.analysis.results import scorer_for
from districtlens.analysis.verdict import binomial_interval
from districtlens.cores import core_count
from districtlens.sampling.kernels.random import generator
from tests.analysis.calibration import (
    across_runs,
    calls_on,
    independent_plans,
    p_values_of,
    planted,
    with_more_seats,
)
from tests.benchmarks.common import row, setup_of, table, timed_run
from tests.chambers import chamber
from tests.measures.peer import gerrytools_evaluator
from tests.real_states import REGION, north_carolina, north_carolina_in_full, pennsylvania, virginia


def runs():
    table(
        "State",
        "Counties",
        "Steps a chain",
        "Seconds",
        "Of that, analysis",
        "Split: plan, ensemble",
        "Verdicts",
    )
    timed_run(setup_of(virginia().replace(sampler={"steps": 500})), 1)  # loads the kernels
    for state in (virginia, north_carolina, pennsylvania):
        for counties in ("ignore", "match"):
            setup = setup_of(state(counties=counties))
            results, spent, _ = timed_run(setup, core_count())
            ensemble, tallier = results.ensemble, results.ensemble.scorer.tallier
            plans = setup.scope.assignment[None].repeat(200, axis=0)
            scoring_seconds = (
                seconds_for(tallier.tally, plans) / 200 * ensemble.sample.kept / core_count()
            )
            splits = results.standing(results.under_review, "counties_split")
            verdicts = {name: results.verdict(name) for name in results.entries}
            row(
                setup.study.name,
                counties,
                f"{ensemble.sample.steps:,}",
                f"{spent.total():.1f}",
                f"{(spent['checking'] + scoring_seconds) / spent.total():.0%}",
                f"{splits.value:g}, {splits.median:g}",
                "; ".join(f"{name}: {v.call}, {v.overall}" for name, v in verdicts.items()),
            )


def seconds_for(function, *arguments):
    function(*arguments)
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def scoring_speed():
    table("Scoring 1,000 plans", "Ours, ms", "gerrytools, ms", "Ratio", "With Reock: ratio")
    votes = ("d", "r")
    shared = [
        scoring.Tally("people"),
        scoring.DistrictVoteShares(*votes),
        scoring.MaxAbsolutePopulationDeviation("people", True),
        scoring.CutEdges(),
        scoring.PolsbyPopper(),
        scoring.RegionSplits("county"),
        scoring.RegionPieces("county"),
        scoring.Seats(*votes),
        scoring.EfficiencyGap(*votes),
        scoring.SimplifiedEfficiencyGap(*votes),
        scoring.MeanMedian(*votes),
        scoring.PartisanBias(*votes, "observed"),
        scoring.PartisanGini(*votes, "observed"),
    ]
    for state in (north_carolina, pennsylvania):
        setup, rng = setup_of(state(counties="ignore")), generator(1)
        recipe, scorer = setup.recipe({}), scorer_for(setup)
        plans, _ = setup.sampler.advance(
            recipe, setup.sampler.start(recipe, rng), 20 * np.arange(1001), rng
        )
        own = seconds_for(
            lambda plans, scorer=scorer: scorer.score(scorer.tallier.tally(plans)), plans
        )
        theirs = seconds_for(gerrytools_evaluator(setup, *shared).evaluate_many, plans.tolist())
        round_own = own + seconds_for(scorer.reock, plans)
        round_theirs = seconds_for(
            gerrytools_evaluator(setup, *shared, scoring.Reock()).evaluate_many, plans.tolist()
        )
        row(
            setup.study.name,
            f"{1000 * own:.0f}",
            f"{1000 * theirs:.0f}",
            f"{theirs / own:.1f}×",
            f"{round_theirs / round_own:.1f}×",
        )


def errors():
    table("Study", "Neutral plans called outliers", "Planted gerrymanders caught")
    columns = [
        ("President 2016", "PRES16"),
        ("President 2012", "PRES12"),
        ("Governor 2017", "GOV17"),
    ]
    elections = [
        {"name": n, "votes": {"Democratic": f"{c}D", "Republican": f"{c}R"}} for n, c in columns
    ]
    studies = {
        f"Virginia region ({len(REGION)} districts), counties ignored": virginia(
            counties="ignore"
        ).replace(elections=elections),
        "North Carolina, counties ignored": north_carolina_in_full(counties="ignore"),
    }
    for title, study in studies.items():
        results = timed_run(setup_of(study), core_count())[0]
        neutral = p_values_of(results, independent_plans(results, 1000, seed=2027)) < 0.05
        drawn = [planted(results, "President 2016", seed % 2, seed) for seed in range(100, 140)]
        caught = p_values_of(results, np.array(drawn)) < 0.05
        row(title, f"{neutral.sum()} of {len(neutral):,}", f"{caught.sum()} of {len(caught)}")


def cooled_errors():
    table(
        "Study",
        "Neutral plans called outliers",
        "Won with",
        "One seat more",
        "Two seats",
        "Four seats",
    )
    rule = {"group": "BVAP", "districts": 9}
    studies = {
        "North Carolina, Congress": north_carolina_in_full(),
        "Alabama, House": chamber("AL", "house"),
        "South Carolina, Senate, nine majority-Black districts": chamber(
            "SC", "senate", group_districts=[rule]
        ),
    }
    for title, study in studies.items():
        results = timed_run(setup_of(study), core_count())[0]
        neutral = calls_on(results, independent_plans(results, 500, seed=2027))
        for winning in (0.5, 0.55):
            cells = []
            for more in (1, 2, 4):
                plans = with_more_seats(results, "President 2016", more, winning, 40, 7)
                cells.append(f"{calls_on(results, plans).sum():g} of {len(plans)}")
            row(title, f"{neutral.sum()} of {len(neutral):,}", f"{winning:.0%}", *cells)


def intervals():
    table(
        "Chamber", "Interval holds the long-run p", "The binomial one does", "Firm calls reversed"
    )
    for name in ("AL congress", "SC senate", "MD senate", "AL house"):
        study = chamber(*name.split()).replace(sampler={"method": "cooled-recom", "steps": 2150})
        rates = []
        for long_run, p in across_runs(timed_run(setup_of(study), 2)[0].ensemble, 8, 1000):
            low, high = binomial_interval(round(p.p * 1001) - 1, 1000)
            reversed_ = p.call != "borderline" and p.outlier != (long_run < 0.05)
            rates.append((p.low <= long_run <= p.high, low <= long_run <= high, reversed_))
        row(name, *(f"{rate:.1%}" for rate in np.mean(rates, axis=0)))


if __name__ == "__main__":
    parts = {
        "runs": runs,
        "scoring": scoring_speed,
        "errors": errors,
        "cooled": cooled_errors,
        "intervals": intervals,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
        print()
