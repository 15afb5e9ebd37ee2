"""Whole runs on real states, beside ensembles from a separate implementation."""

import numpy as np
import pandas as pd
import pytest

from districtlens.reporting import wording
from districtlens.runs.folder import RunFolder
from districtlens.runs.opening import open_results
from tests.real_states import north_carolina, pennsylvania, virginia
from tests.toy_state import run_setup

pytestmark = pytest.mark.slow


@pytest.fixture
def run(real_setup, data, tmp_path):
    def finished(study, **sampler):
        return run_setup(real_setup(study.replace(sampler=sampler)), data, tmp_path)

    return finished


def assert_like_reference(results, file, cut_edges):
    reference = pd.read_csv(file)[["p25", "p50", "p75"]]
    ours = results.boxes(next(iter(results.families)))[:, 1:4]
    np.testing.assert_allclose(ours, reference, atol=0.005)
    assert results.ensemble.scores["cut_edges"].mean() == pytest.approx(cut_edges, rel=0.01)


def test_virginia(run, real_setup, data, tmp_path):
    study = virginia(counties="ignore", ideal="region")
    results = run(study, min_steps=150_000)
    assert_like_reference(results, data / "reference/virginia_33_bvap.csv", 587)
    assert (results.ensemble.scores["BVAP.rank_1"] <= 0.6).mean() == pytest.approx(0.074, abs=0.02)
    assert results.verdict("Enacted").call == "extreme outlier"
    assert not results.verdict("Princeton").overall.outlier
    striking = wording.outliers(results, "Enacted", 0.01)
    readings = {each.standing.measure.rank: each.meaning for each in striking}
    assert {readings[rank] for rank in range(6, 13)} == {"packed"}
    assert {readings[rank] for rank in range(14, 17)} == {"cracked"}
    assert {readings[rank] for rank in range(21, 27)} == {"lower than usual"}

    # The same stored plans judge the polygons and the official totals, with no new sampling.
    polygons = {"name": "Polygons", "path": "virginia/house_2011_polygons.zip"}
    totals = {
        "name": "Official",
        "path": "virginia/official_bvap_by_district.csv",
        "select": "HB5005_enacted",
    }
    more = open_results(
        RunFolder(tmp_path), real_setup(study.replace(plans=[*study.plans, polygons, totals]))
    )
    assert more.verdict("Official").withheld == "totals disagree"
    assert all(p.outlier for p in more.verdict("Polygons").both_ways)
    shared, whole, official = (more.entries[name] for name in ("Polygons", "Enacted", "Official"))
    errors = [np.abs(each.totals - official.totals)[0, :, 0].mean() for each in (shared, whole)]
    assert errors[0] < errors[1], "sharing split precincts out brings populations nearer the truth"
    assert np.abs(shared.shares("BVAP") - official.shares("BVAP")).mean() < 0.01


@pytest.mark.long
def test_north_carolina(run, data):
    results = run(north_carolina(counties="ignore", population_tolerance=0.01), min_steps=40_000)
    assert_like_reference(results, data / "reference/north_carolina_pres16.csv", 762)
    seats = results.ensemble.scores["President 2016.seats"]
    shares = [(seats == count).mean() for count in range(3, 8)]
    assert shares == pytest.approx([0.03, 0.21, 0.42, 0.28, 0.06], abs=0.03)
    assert {results.verdict(name).call for name in ("2016", "2011")} == {"extreme outlier"}
    # The judges' plan lies near 0.1, so a run this short may put it on either side of 0.05.
    assert 0.02 < results.verdict("Judges").overall.p < 0.3
    assert results.standing("Judges", "President 2016.seats").tail > 0.5


@pytest.mark.long
def test_pennsylvania(run, data):
    results = run(pennsylvania(counties="ignore", population_tolerance=0.01), steps=50_000)
    assert_like_reference(results, data / "reference/pennsylvania_pres16.csv", 1874)
    assert results.ensemble.scores["President 2016.seats"].mean() == pytest.approx(6.8, abs=0.1)


@pytest.mark.parametrize("study", [north_carolina(), pennsylvania()], ids=lambda study: study.name)
def test_by_default_counties_are_split_about_as_in_the_plan(run, study):
    results = run(study, steps=5000)
    splits = results.standing(results.under_review, "counties_split")
    assert splits.value == 13
    assert abs(splits.median - 13) <= 4
