"""Handing results on. Tables and ensembles are streamed, so any length of run fits in memory."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from districtlens.analysis.results import Results
from districtlens.arrays import Array, Ints
from districtlens.data.files.spreadsheets import csv_bytes
from districtlens.data.inputs import COUNTIES
from districtlens.errors import InputError, suggestion
from districtlens.measures.tally import outer_perimeter
from districtlens.reporting.bundle import write_bundle
from districtlens.reporting.district_tables import district_table
from districtlens.reporting.export_kinds import check_format
from districtlens.reporting.local_test_wording import stored_sentences
from districtlens.reporting.plan_export import plan_bytes
from districtlens.reporting.proposals import proposals_html
from districtlens.reporting.report import report_html
from districtlens.runs.folder import RunFolder
from districtlens.runs.own_files import require_expendable
from districtlens.runs.plan_files import write_assignments
from districtlens.runs.side_runs import main_run, run_judging
from districtlens.runs.store import Store
from districtlens.runs.variants import variant_rows
from districtlens.sampling.setup import Setup
from districtlens.search.plans import as_plan
from districtlens.storage import replacing


def export(
    run: RunFolder,
    results: Results,
    what: str,
    path: Path,
    sample: int | None = None,
    plan: str | None = None,
) -> None:
    """`sample` picks a neutral plan to save; `plan`, one of the study's to save or report on.

    For the neutral plans' own files, `plan` picks the ensemble that judges it.
    """
    ending = check_format(what, path)
    _check_choice(results, what, sample, plan)
    if plan:
        run, results = run_judging(run, results, plan)
    store = Store(run, run.manifest)
    writers: dict[str, Callable[[Path], object]] = {
        "scores": lambda to: _write_table(score_batches(store, results), to, ending),
        "districts": lambda to: _write_table(district_batches(store, results), to, ending),
        "plans": lambda to: write_assignments(kept_plans(store, results), to, ending),
        "plan": lambda to: to.write_bytes(
            own_plan_file(results.setup, plan, ending)
            if plan
            else plan_file(results.setup, _one(store, results, sample), ending)
        ),
        "graph": lambda to: to.write_text(graph_json(results.setup), "utf-8"),
        "report": lambda to: to.write_text(
            _report(run, results, plan or results.under_review), "utf-8"
        ),
        "proposals": lambda to: to.write_text(proposals_html(results), "utf-8"),
        "district-table": lambda to: to.write_bytes(
            csv_bytes(district_table(results, plan or results.under_review))
        ),
        "bundle": lambda to: write_bundle(run, results, to),
    }
    require_expendable(path, run)
    with replacing(path) as partial:
        writers[what](partial)


def _check_choice(results: Results, what: str, sample: int | None, plan: str | None) -> None:
    if sample is not None and (what != "plan" or plan is not None):
        raise InputError('A sample number applies only to "plan", with no name. Leave it out.')
    if plan is not None and what in ("graph", "proposals", "bundle"):
        raise InputError(f'A name does not apply to "{what}". Leave it out.')
    if plan is not None and plan not in results.entries:
        raise InputError(f'The study has no plan "{plan}". {suggestion(plan, results.entries)}')


def _report(run: RunFolder, results: Results, plan: str) -> str:
    run, results = main_run(run, results)
    checks = (variant_rows(results, plan), stored_sentences(run, results, plan))
    return report_html(results, plan, run.input_hashes(results.setup.study), *checks)


def score_batches(store: Store, results: Results) -> Iterator[dict[str, Array]]:
    ensemble, scorer = results.unfiltered, results.unfiltered.scorer
    keys = [key for key, measure in results.measures.items() if measure.rank is None]
    for chain, end, steps in store.segments(ensemble.sample.steps):
        scores = scorer.score(store.tallies(scorer.tallier, chain, end))
        scores = scorer.with_distances(scores, ensemble.plain_scores)
        scores |= scorer.score_slowly(store.plans(chain, end))
        scores.setdefault(f"{COUNTIES}_split", np.full(len(steps), np.nan))
        first = ["cut_edges", "max_deviation", f"{COUNTIES}_split"]
        where = {"chain": np.full(len(steps), chain + 1), "step": steps}
        yield where | {key: scores[key] for key in (*first, *keys)}


def district_batches(store: Store, results: Results) -> Iterator[dict[str, Array]]:
    districts, seats = store.manifest.districts, results.setup.scope.seats
    for chain, end, steps in store.segments(results.unfiltered.sample.steps):
        totals = store.tallies(results.unfiltered.scorer.tallier, chain, end).totals
        yield {
            "chain": np.full(len(steps) * districts, chain + 1),
            "step": np.repeat(steps, districts),
            "district": np.tile(np.arange(1, districts + 1), len(steps)),
            **({"seats": np.tile(seats, len(steps))} if seats.max() > 1 else {}),
            "population": totals[..., 0].ravel(),
        } | {name: family.shares(totals).ravel() for name, family in results.families.items()}


def _write_table(batches: Iterator[dict[str, Array]], path: Path, ending: str) -> None:
    tables = (pa.table({k: pa.array(v, from_pandas=True) for k, v in b.items()}) for b in batches)
    first = next(tables)
    with path.open("wb") as file:
        if ending == ".csv":
            file.write(csv_bytes(pd.DataFrame(columns=first.column_names)))
            headless = pyarrow.csv.WriteOptions(include_header=False)
            writer = pyarrow.csv.CSVWriter(file, first.schema, write_options=headless)
        else:
            writer = pyarrow.parquet.ParquetWriter(file, first.schema)
        with writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)


def _of_all_units(setup: Setup) -> Callable[[Ints], Ints]:
    """Redrawn districts count from 1, frozen ones follow, and 0 is a unit in no district."""
    scope = setup.scope
    frozen = np.setdiff1d(np.arange(len(scope.plan.labels)), scope.districts)
    numbers = np.zeros(len(scope.plan.labels) + 1, np.int64)
    numbers[frozen] = len(scope.districts) + 1 + np.arange(len(frozen))
    rest = numbers[scope.plan.assignment]

    def widen(plan: Ints) -> Ints:
        whole: Ints = rest.copy()
        whole[scope.inside] = plan.astype(np.int64) + 1
        return whole

    return widen


def kept_plans(store: Store, results: Results) -> Iterator[Ints]:
    widen = _of_all_units(results.setup)
    for chain, end, _ in store.segments(results.unfiltered.sample.steps):
        yield from map(widen, store.plans(chain, end))


def _one(store: Store, results: Results, sample: int | None) -> Ints:
    if sample is None:
        plan: Ints = results.ensemble.plans(np.array([results.ensemble.most_typical]))[0]
        return plan
    row = sample - 1
    for chain, end, steps in store.segments(results.unfiltered.sample.steps):
        if 0 <= row < len(steps):
            return np.asarray(store.plans(chain, end)[row])
        row -= len(steps)
    raise InputError(f"There is no plan {sample}. Choose 1 to {results.unfiltered.sample.kept:,}.")


def plan_file(setup: Setup, plan: Ints, ending: str) -> bytes:
    """A neutral plan as a whole plan, with frozen districts, under the baseline's labels."""
    return plan_bytes(setup.inputs, as_plan(setup, setup.scope.renumber_like_own(plan)), ending)


def own_plan_file(setup: Setup, name: str, ending: str) -> bytes:
    """One of the study's plans: on its own blocks if it has them, or else on whole units."""
    if name not in setup.scopes:
        raise InputError(f'"{name}" is known only by its totals, so it has no units to save.')
    return plan_bytes(setup.inputs, setup.scopes[name].plan, ending)


def graph_json(setup: Setup) -> str:
    """All units as GerryChain reads them, in the input's order, under the study's column names."""
    inputs, source, geography = setup.inputs, setup.study.units, setup.inputs.geography
    columns: dict[str, Any] = {source.id or "unit_id": geography.ids}
    columns[str(source.population)] = inputs.population
    for group in inputs.groups:
        columns |= {group.source.count: group.count, group.source.of: group.of}
    for election in inputs.elections:
        columns |= dict(
            zip(election.source.votes.values(), (election.first, election.second), strict=True)
        )
    for name, region in inputs.regions.items():
        column = source.county if name == COUNTIES else name
        columns[str(column)] = np.array([*region.labels, None])[region.of_unit]
    for plan in inputs.plans:
        columns.setdefault(plan.name, np.array([*plan.labels, None])[plan.assignment])
    if inputs.blocks and inputs.blocks.cut:
        listed = pd.Series(inputs.blocks.ids).groupby(inputs.blocks.unit).agg(" ".join)
        columns["blocks"] = listed.to_numpy()
    edges, lengths = geography.graph.edges, geography.graph.lengths
    if geography.area is not None and geography.perimeter is not None:
        outer = outer_perimeter(geography.perimeter, edges, lengths).round(6).clip(0)
        columns |= {"area": geography.area, "boundary_node": outer > 0, "boundary_perim": outer}
    table = pd.DataFrame(columns).rename(columns={"id": "unit_id"}).astype(object)
    graph = nx.Graph()
    graph.add_nodes_from(enumerate(table.where(table.notna(), None).to_dict("records")))
    borders = zip(*edges.T.tolist(), lengths.tolist(), strict=True)
    graph.add_weighted_edges_from(borders, weight="shared_perim")
    return json.dumps(nx.adjacency_data(graph))
