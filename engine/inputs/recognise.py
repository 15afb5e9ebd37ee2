"""A first guess at what the units' columns are, for the user to confirm."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.files import limits
from engine.geography.model import Note
from engine.inputs import namings
from engine.inputs.counts import read_election, read_group
from engine.inputs.units import Units
from engine.study.model import Study
from engine.study.sources import ElectionSource, GroupSource

_HIGH_OFFICES = ("President", "Governor", "Senate")
_USUAL_ELECTIONS = 3
_SIZEABLE_GROUP = 0.1


@dataclass(frozen=True)
class Checked:
    """A group's or an election's totals, or what is wrong with it."""

    totals: tuple[float, float] | None
    definition: str = ""
    problem: InputError | None = None
    doubts: tuple[Note, ...] = ()


def check(units: Units, source: GroupSource | ElectionSource) -> Checked:
    notes: list[Note] = []
    try:
        if isinstance(source, GroupSource):
            group = read_group(units.columns, source, notes)
            totals, definition = (group.count.sum(), group.of.sum()), group.definition
        else:
            race = read_election(units.columns, source, notes)
            totals, definition = (race.first.sum(), race.second.sum()), ""
    except InputError as error:
        return Checked(None, problem=error)
    return Checked((float(totals[0]), float(totals[1])), definition, doubts=tuple(notes))


def with_guesses(study: Study, units: Units) -> Study:
    """The study with a population, county, groups and elections wherever it has none."""
    names = units.columns.names
    guesses = {
        "population": study.units.population or next(iter(namings.populations(names)), None),
        "county": study.units.county or _county(units),
    }
    return study.replace(
        units=study.units.replace(**guesses),
        groups=study.groups or _usual_groups(units),
        elections=study.elections or _usual_elections(units),
    )


def _county(units: Units) -> str | None:
    """A county column that says something: not one county, nor a county to every unit."""
    for name in namings.counties(units.columns.names):
        if 1 < units.columns.text(name).nunique() < len(units.geography.ids):
            return name
    return None


def _usual_groups(units: Units) -> list[GroupSource]:
    chosen = []
    for source in namings.groups(units.columns.names):
        if source.name.endswith("VAP") and "CVAP" not in source.name:
            totals = check(units, source).totals
            if totals and (source.name == "BVAP" or totals[0] >= _SIZEABLE_GROUP * totals[1]):
                chosen.append(source)
    return chosen


def _usual_elections(units: Units) -> list[ElectionSource]:
    races = namings.elections(units.columns.names)
    races = [race for race in races if race.name.startswith(_HIGH_OFFICES)] or races
    checks = ((race, check(units, race)) for race in races)
    return [race for race, found in checks if found.totals and not found.doubts][:_USUAL_ELECTIONS]


def plan_columns(units: Units, population: Floats) -> dict[str, int]:
    """The columns that look like plans, with their numbers of districts.

    A plan's values mark out contiguous areas of about equal population.
    """
    found = {}
    u, v = units.geography.graph.edges.T
    for name in units.columns.names:
        code, values = units.columns.cells(name).factorize()
        if not 2 <= len(values) <= min(limits.MOST_DISTRICTS, len(code) / 2):
            continue
        people = np.bincount(code[code >= 0], population[code >= 0], len(values))
        usual = np.median(people)
        even = (np.abs(people - usual) <= 0.25 * usual).mean() >= 0.8
        if usual > 0 and even and 3 * (code[u] == code[v]).sum() >= len(u):
            found[name] = len(values)
    return found
