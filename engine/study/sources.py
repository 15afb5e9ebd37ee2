"""The sections of a study that say where its data comes from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from engine.study.base import Name, Section, Share


class UnitsSource(Section):
    path: str | None = None
    id: str | None = None
    population: str | None = None
    county: str | None = None


class TableSource(Section):
    path: str


class PlanSource(Section):
    name: Name
    column: str | None = None
    path: str | None = None
    unassigned: Literal["refuse", "neighbour"] = "refuse"


class GroupSource(Section):
    name: Name
    count: str
    of: str
    thresholds: tuple[Share, ...] = (0.37, 0.5, 0.55)
    band: tuple[Share, Share] = (0.37, 0.55)

    @model_validator(mode="after")
    def _band_rises(self) -> Self:
        if self.band[0] >= self.band[1]:
            raise ValueError("band needs its lower end first, such as [0.37, 0.55].")
        return self


class ElectionSource(Section):
    name: Name
    votes: dict[Name, str] = Field(min_length=2, max_length=2)


class IncumbentsSource(Section):
    """Where incumbents live: a table of unit ids, or of points."""

    path: str
