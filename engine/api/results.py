"""What a run hands back."""

import json
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from districtlens.analysis.results import Results
from districtlens.analysis.sensitivity import sensitivity_table
from districtlens.api.choosing import choose
from districtlens.api.custom_measure import CustomMeasure, OfTotals, custom_measure
from districtlens.api.run_tables import Tables
from districtlens.api.studies import StrPath, read_study
from districtlens.api.verdicts import PlanVerdict, plan_verdict
from districtlens.arrays import Array
from districtlens.data.describe import reading_sentences
from districtlens.reporting import wording
from districtlens.reporting.explained import explanation_table
from districtlens.reporting.local_test_wording import stored_sentences
from districtlens.reporting.replay import Replay
from districtlens.reporting.second_opinion import opinion_sentence, opinion_table
from districtlens.reporting.summary import summarise
from districtlens.runs.folder import RunFolder
from districtlens.runs.opening import open_results, stored_setup
from districtlens.runs.side_runs import run_judging
from districtlens.runs.store import Store
from districtlens.runs.variants import variant_rows
from districtlens.study.study import Study

# Figures and exports are imported on first use, so that a plain run does not wait for them.
if TYPE_CHECKING:
    from districtlens.api.run_charts import Charts
    from districtlens.api.run_maps import Maps


def open_run(folder: StrPath) -> "Run":
    """A saved run, as far as it has got."""
    stored = RunFolder(Path(folder).absolute())
    return Run(stored, open_results(stored, stored_setup(stored)))


class Run:
    """A study's plans against its neutral plans. `run` and `open_run` return one.

    Wherever a plan is asked for, the default is the study's first: the plan under review.
    """

    def __init__(self, stored: RunFolder, results: Results, replay: Replay | None = None) -> None:
        self._stored, self._results = stored, results
        self.folder = stored.path
        self.replay = replay  # as text, it says what was compared with the bundle
        self.replayed = replay is not None  # it came from a bundle, and gave the bundle's numbers

    @property
    def study(self) -> Study:
        """With every default filled in, and the paths of the run's own copies of its files."""
        return read_study(self._stored.study_file)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        return dict(json.loads(json.dumps(summarise(self._results.main))))

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each kept plan, as the export."""
        from districtlens.reporting.exports import score_batches

        batches = score_batches(self._store, self._results)
        return pd.concat(map(pd.DataFrame, batches), ignore_index=True)

    @cached_property
    def districts(self) -> pd.DataFrame:
        """A row for each kept plan and district, as the export."""
        from districtlens.reporting.exports import district_batches

        batches = district_batches(self._store, self._results)
        return pd.concat(map(pd.DataFrame, batches), ignore_index=True)

    @cached_property
    def plans(self) -> Array:
        """(plans, units): each unit's district. Rows are as in `scores`, columns as `unit_ids`."""
        from districtlens.reporting.exports import kept_plans

        row = np.dtype((np.int16, len(self.unit_ids)))
        kept = self._results.unfiltered.sample.kept
        return np.fromiter(kept_plans(self._store, self._results), row, kept)

    @property
    def unit_ids(self) -> Array:
        """As text, in the input's order."""
        return self._results.setup.inputs.geography.ids.copy()

    @property
    def blocks(self) -> pd.DataFrame:
        """Each census block's id and unit, which tells what the pieces of a cut unit hold."""
        blocks = self._results.setup.inputs.blocks
        if blocks is None:
            return pd.DataFrame(columns=["block", "unit"])
        table = pd.DataFrame({"block": blocks.ids, "unit": self.unit_ids[blocks.unit]})
        return table[blocks.ids != ""]

    @property
    def charts(self) -> "Charts":
        from districtlens.api.run_charts import Charts

        return Charts(self._results)

    @property
    def tables(self) -> Tables:
        return Tables(self._results)

    @property
    def maps(self) -> "Maps":
        from districtlens.api.run_maps import Maps

        return Maps(self._results)

    def measure(self, function: OfTotals, name: str | None = None) -> CustomMeasure:
        """Score the neutral plans and the study's own by a function of one plan's district totals.

        It is given an array for each column that the study counts, and returns a number.
        """
        name = name or getattr(function, "__name__", "measure").replace("<lambda>", "measure")
        return custom_measure(self._results, function, name)

    def verdict(self, plan: str | None = None) -> PlanVerdict:
        return plan_verdict(self._results, self._plan(plan))

    def sensitivity(self, plan: str | None = None) -> pd.DataFrame:
        """The verdict as run, then under each other choice that `sensitivity=True` tried."""
        plan = self._plan(plan)
        rows = variant_rows(self._results, plan)
        return pd.DataFrame(sensitivity_table(self._results, plan, rows))

    def second_opinion(self, plan: str | None = None) -> pd.DataFrame:
        """The verdict as run, then under each method that `second_opinion=True` tried."""
        return opinion_table(self._results, self._plan(plan))

    def explanations(self, plan: str | None = None) -> pd.DataFrame:
        """The verdict as first drawn, then under each reason that was tried. See `explain`."""
        return explanation_table(self._results, self._plan(plan))

    def for_plan(self, plan: str) -> "Run":
        """The run that judges a plan: this one, or the ensemble that was fitted to it."""
        return Run(*run_judging(self._stored, self._results, self._plan(plan)))

    def export(
        self, what: str, to: StrPath, *, sample: int | None = None, plan: str | None = None
    ) -> None:
        """Save a file, as `districtlens export` does. Its ending chooses the format."""
        from districtlens.reporting.exports import export

        export(self._stored, self._results, what, Path(to), sample, plan)

    def __str__(self) -> str:
        """The findings, as the command prints them."""
        results = self._results
        others = [wording.headline(results, plan) for plan in list(results.entries)[1:]]
        tests = (stored_sentences(self._stored, results, plan) for plan in results.entries)
        local = [line for lines in tests for line in lines]
        read = [f"  {sentence}" for sentence in reading_sentences(results.setup.inputs)]
        return "\n".join(
            [
                str(self.verdict()),
                *others,
                *self._explained(),
                *self._second_opinion(),
                *local,
                "What was read:",
                *read,
            ]
        )

    __repr__ = __str__

    def _second_opinion(self) -> Iterator[str]:
        if len(table := self.second_opinion()):
            yield f"Second opinion. {opinion_sentence(self._results, self._plan(None))}".strip()
            for row in table.to_dict("records"):
                method, verdict = row.pop("Method"), row.pop("Verdict").rstrip(".")
                figures = "".join(f" {name}: {cell}." for name, cell in row.items() if cell)
                yield f"  {method}: {verdict}.{figures}"

    def _explained(self) -> Iterator[str]:
        for plan in self._results.setup.study.side_runs.explain:
            if plan in self._results.entries and len(table := self.explanations(plan)):
                yield f"What explains “{plan}”?"
                for title, near, effect, answer in table.itertuples(index=False):
                    yield f"  {title}: {'. '.join(filter(None, [answer, effect, near]))}."

    @property
    def _store(self) -> Store:
        return Store(self._stored, self._stored.manifest)

    def _plan(self, name: str | None) -> str:
        return choose(name, self._results.entries, "plan")
