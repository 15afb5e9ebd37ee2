"""The tables of the Findings and Checks pages, as DataFrames."""

import pandas as pd

from districtlens.analysis.results import Results
from districtlens.api.choosing import choose
from districtlens.reporting import tables


class Tables:
    """A family is an election or a group. The default family and plan are the study's first."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def plans(self) -> pd.DataFrame:
        """A row for each of the study's plans, the most unusual first."""
        return tables.screening_table(self._results)

    def outliers(self, plan: str | None = None) -> pd.DataFrame:
        """The measures on which a plan stands out, the most extreme first."""
        return tables.outlier_table(*self._judging(plan))

    def ranks(self, family: str | None = None, plan: str | None = None) -> pd.DataFrame:
        """Each district's share beside those of its rank in the neutral plans."""
        return tables.rank_table(*self._judging(plan), self._family(family, plan))

    def measures(self, family: str | None = None, plan: str | None = None) -> pd.DataFrame:
        return tables.measure_table(*self._judging(plan), self._family(family, plan))

    def like_for_like(self, plan: str | None = None) -> pd.DataFrame:
        """The plan beside the neutral ones in population, shape and splits."""
        return tables.likeness_table(*self._judging(plan))

    def by_length(self, plan: str | None = None) -> pd.DataFrame:
        """The verdict as the run grew."""
        return tables.length_table(*self._judging(plan))

    def stability(self) -> pd.DataFrame:
        """R-hat and the effective sample size of each measure."""
        return tables.stability_table(self._results)

    def _judging(self, plan: str | None) -> tuple[Results, str]:
        plan = choose(plan, self._results.entries, "plan")
        return self._results.for_plan(plan), plan

    def _family(self, name: str | None, plan: str | None) -> str:
        results, plan = self._judging(plan)
        return choose(name, results.entries[plan].families, "election or group")
