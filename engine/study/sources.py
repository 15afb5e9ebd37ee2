"""The sections of a study that say where its data comes from."""

import re
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from districtlens.study.base import Label, Name, Section, Share

Missing = Literal["refuse", "zero"]
Body = Literal["congress", "senate", "house"]
ChamberName = Annotated[Body, BeforeValidator(lambda name: str(name).strip().lower())]
PostalCode = Annotated[str, BeforeValidator(lambda code: str(code).strip().upper())]
# Which edition of the rules settles what a study leaves unsaid about a file. A stored study keeps
# its own, so that its runs stay its own. The first is marked by having no such key.
Reader = Annotated[Literal[1, 2], Field(exclude_if=lambda edition: edition == 1)]


MOST_MEMBERS = 100


def _checked_seats(seats: Any) -> Any:
    for count in seats.values() if isinstance(seats, dict) and seats else [seats]:
        if seats is not None and not (type(count) is int and 1 <= count <= MOST_MEMBERS):
            raise ValueError(
                f"give the members that each district elects, from 1 to {MOST_MEMBERS}: one "
                'number for all (seats = 2), or a table (seats = { "1A" = 1, "2" = 3 }).'
            )
    return seats


Seats = Annotated[int | dict[Label, int] | None, BeforeValidator(_checked_seats)]


def _projection_code(code: str) -> str:
    if not re.fullmatch(r"(?i)(EPSG|ESRI):[0-9]{4,6}", code):
        raise ValueError("give the code of a projection, such as EPSG:2264.")
    return code


class FileOptions(Section):
    """What a file cannot always say for itself."""

    layer: str | None = None
    crs: Annotated[str, AfterValidator(_projection_code)] | None = None
    decimal: Literal[".", ","] | None = None


class UnitsSource(FileOptions):
    path: str | None = None
    state: PostalCode | None = None
    id: str | None = None
    population: str | None = None
    # Whether the prisoner-adjusted count takes its place, if the plan was plainly drawn on that.
    adjusted_if_balanced: bool = Field(False, exclude_if=lambda chosen: not chosen)
    county: str | None = None
    missing: Missing = "refuse"
    merge_column: str | None = None
    merge_plan: Name | None = None
    reader: Reader = 2

    @model_validator(mode="after")
    def _one_way_to_merge(self) -> Self:
        if self.merge_column and self.merge_plan:
            raise ValueError("give merge_column or merge_plan, not both.")
        return self


class TableSource(FileOptions):
    path: str
    id: str | None = None
    spread: bool = False
    # What stands before a column's name that is taken, where that is not the file's own name.
    prefix: str | None = Field(None, exclude_if=lambda prefix: prefix is None)

    @property
    def known_as(self) -> str:
        return self.prefix or PurePath(self.path).name

    def moved_to(self, path: str) -> Self:
        """Its columns keep their names, whatever the file is now called."""
        is_renamed = PurePath(path).name != self.known_as
        return self.replace(path=path, prefix=self.known_as if is_renamed else None)


class BlockShapes(FileOptions):
    path: str
    id: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_path_is_enough(cls, values: Any) -> Any:
        return {"path": values} if isinstance(values, str) else values


class BlocksSource(FileOptions):
    """Census blocks: their shapes, or a table that gives each one's unit or population."""

    path: str
    id: str | None = None
    unit: str | None = None
    population: str | None = None
    tables: tuple[TableSource, ...] = ()
    # Their outlines, where `path` has none.
    shapes: BlockShapes | None = Field(None, exclude_if=lambda shapes: shapes is None)
    # Units with more people are cut into pieces. By default it follows from the districts' size.
    cut_above: PositiveInt | Literal["never"] | None = Field(None, exclude_if=lambda n: n is None)


class LinkEdits(Section):
    """Pairs of unit ids to treat as neighbours, or not, whatever their shapes say."""

    add: tuple[tuple[Label, Label], ...] = ()
    drop: tuple[tuple[Label, Label], ...] = ()


class PlanSource(FileOptions):
    name: Name
    column: str | None = None
    path: str | None = None
    id: str | None = None
    select: Label | None = None
    unassigned: Literal["refuse", "neighbour"] = "refuse"
    partial: bool = False
    not_districts: tuple[Label, ...] | None = None
    # The goal of the search that made it, in words.
    search: str | None = Field(None, max_length=1000, exclude_if=lambda goal: not goal, repr=False)
    seats: Seats = Field(None, exclude_if=lambda seats: seats is None)
    # A chamber's own plan, by the election that it was used for. Downloading it fills in `path`.
    enacted: ChamberName | None = Field(None, exclude_if=lambda chamber: chamber is None)
    year: int | None = Field(None, exclude_if=lambda year: year is None)
    reader: Reader = 2

    @model_validator(mode="after")
    def _shows_its_search(self) -> Self:
        """The name is what every chart and table shows."""
        if self.search and "search" not in self.name.casefold():
            raise ValueError('a plan made by a search must keep the word "search" in its name.')
        return self

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.column is None and self.path is None and self.enacted is None:
            raise ValueError(
                "give the plan a column of the units, or the path of a plan file, or name the "
                'chamber that enacted it (enacted = "house").'
            )
        if self.year is not None and self.enacted is None:
            raise ValueError('year is for an enacted plan. Add enacted = "house", or remove it.')
        if self.enacted and self.column and self.path is None:
            raise ValueError("give enacted or column, not both.")
        return self


class Performing(Section):
    """A district performs for a group if it is over the floor, and the group's preferred candidate
    wins most of the elections there."""

    floor: Share = 0.37
    elections: tuple[Name, ...] = ()  # by default, all that were contested
    preferred: dict[Name, Name] = Field({})  # a party, by election; otherwise it is estimated

    def without(self, gone: set[str]) -> Self:
        return self.replace(
            elections=[name for name in self.elections if name not in gone],
            preferred={name: party for name, party in self.preferred.items() if name not in gone},
        )


class GroupSource(Section):
    name: Name
    count: str
    of: str
    thresholds: tuple[Share, ...] = (0.37, 0.5, 0.55)
    band: tuple[Share, Share] = (0.37, 0.55)
    missing: Missing = "refuse"
    performing: Performing | None = Field(None, exclude_if=lambda asked: asked is None)

    @model_validator(mode="after")
    def _band_rises(self) -> Self:
        if self.band[0] >= self.band[1]:
            raise ValueError("the band needs two different ends, the lower one first.")
        return self


class ElectionSource(Section):
    name: Name
    votes: dict[Name, str] = Field(min_length=2, max_length=2)
    missing: Missing = "refuse"
    judge_uncontested: bool = Field(False, exclude_if=lambda chosen: not chosen)


class IncumbentsSource(FileOptions):
    """Where incumbents live: a table of unit ids, or of points."""

    path: str
    id: str | None = None
    name: str | None = Field(None, exclude_if=lambda column: column is None)


def with_readers(study: Any) -> Any:
    """A study's raw values, with the sources that the first edition stored marked as its own.

    It wrote out every default, which tells its files from those written by hand.
    """
    if not isinstance(study, dict) or not {"format_version", "links"} <= study.keys():
        return study

    def marked(source: Any, default: str) -> Any:
        return {"reader": 1} | source if isinstance(source, dict) and default in source else source

    changed = {"units": marked(study["units"], "missing")} if "units" in study else {}
    if isinstance(study.get("plans"), list | tuple):
        changed["plans"] = [marked(plan, "partial") for plan in study["plans"]]
    return study | changed
