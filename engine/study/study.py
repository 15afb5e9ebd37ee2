"""A whole study. The app also keeps drafts, which may still lack a population or a plan."""

from collections import Counter
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from districtlens.errors import listing
from districtlens.storage import FORMAT_VERSION
from districtlens.study.base import Name, Section
from districtlens.study.goal import Goal
from districtlens.study.refused import plain_errors
from districtlens.study.rules import Rules
from districtlens.study.sampler_settings import LocalTest, SamplerSettings
from districtlens.study.side_runs import SideOf, SideRuns
from districtlens.study.sources import (
    BlocksSource,
    ElectionSource,
    GroupSource,
    IncumbentsSource,
    LinkEdits,
    PlanSource,
    TableSource,
    UnitsSource,
    with_readers,
)

# Groups and elections become columns of the districts export, beside these.
RESERVED_NAMES = ("chain", "step", "district", "population")


class MeasureSettings(Section):
    competitive_margin: float = Field(0.05, gt=0, lt=0.5)
    earlier_plan: Name | None = None


class Filter(Section):
    """Keep only the neutral plans whose measure lies in a range, ends included."""

    measure: str
    min: float | None = None
    max: float | None = None


class Study(Section):
    format_version: int = FORMAT_VERSION
    name: Name = "Untitled study"
    units: UnitsSource
    tables: tuple[TableSource, ...] = ()
    blocks: BlocksSource | None = None
    links: LinkEdits = LinkEdits()
    plans: tuple[PlanSource, ...] = ()
    groups: tuple[GroupSource, ...] = ()
    elections: tuple[ElectionSource, ...] = ()
    # Groups and elections that were unticked in the app. Nothing reads them until ticked again.
    set_aside: tuple[GroupSource | ElectionSource, ...] = Field((), exclude_if=lambda all: not all)
    # Columns that held plans since removed. A bundle leaves them blank.
    removed_columns: tuple[str, ...] = Field((), exclude_if=lambda columns: not columns)
    incumbents: IncumbentsSource | None = None
    measures: MeasureSettings = MeasureSettings()
    rules: Rules = Rules()
    sampler: SamplerSettings = SamplerSettings()
    filters: tuple[Filter, ...] = ()
    local_tests: tuple[LocalTest, ...] = Field((), max_length=20)
    goal: Goal | None = Field(None, exclude_if=lambda goal: goal is None, repr=False)
    side_runs: SideRuns = Field(SideRuns(), exclude_if=lambda asked: asked == SideRuns())
    side: SideOf | None = None  # only in the study of a side run

    if not TYPE_CHECKING:  # which sees the fields as the arguments

        def __init__(self, **sections):
            with plain_errors():
                super().__init__(**sections)

    @model_validator(mode="before")
    @classmethod
    def _keep_stored_readings(cls, values: Any) -> Any:
        return with_readers(values)

    @model_validator(mode="after")
    def _names_are_distinct(self) -> Self:
        plans = [plan.name for plan in self.plans]
        columns = [group.name for group in self.groups] + [
            election.name for election in self.elections
        ]
        regions = [region.name for region in self.rules.regions]
        for names in (plans, [*columns, *RESERVED_NAMES], [*regions, "counties"]):
            if taken := [f'"{name}"' for name, uses in Counter(names).items() if uses > 1]:
                raise ValueError(f"the name {listing(taken)} is already in use. Choose another.")
        return self

    @model_validator(mode="after")
    def _searches_steer_no_neutral_plan(self) -> Self:
        """The baseline gives the neutral plans their figures to match, and chains their start."""
        fixed = (self.units.merge_plan, self.rules.nest_in)
        first = next((plan.name for plan in self.plans if plan.name not in fixed), None)
        for plan in self.plans:
            if plan.search and plan.name == (self.rules.baseline or first):
                raise ValueError(
                    f'"{plan.name}" was made by a search, so it cannot be the baseline that '
                    "neutral plans are drawn to match. Put another plan first, or as the baseline."
                )
        return self
