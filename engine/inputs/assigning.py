"""From what a file says of each unit to a plan of whole units, with every gap accounted for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from engine.arrays import Floats, Ints, Mask
from engine.errors import InputError, counted, listing
from engine.files import cells, limits
from engine.geography.graph import Graph
from engine.geography.model import Geography, Note, note_on
from engine.inputs.model import Plan, Portions
from engine.study.sources import PlanSource

_NO_DISTRICT = r"z{2,}|un-?assigned|not (assigned|defined)|rest of( the)? state|water|-1"
_REST_OF_STATE = 3  # how many times larger than any other a "district 0" must be to be none


@dataclass(frozen=True, eq=False)
class Claims:
    """Rows that each give some of a unit to a district. Weights count only within their unit."""

    unit: Ints
    label: Any  # a Series of text; blank for ground that is in no district
    weight: Floats
    basis: str = ""
    notes: tuple[Note, ...] = ()


class LeftOut(InputError):
    """A plan gives no district to units where people live."""


def make_plan(
    source: PlanSource, claims: Claims, geography: Geography, people: Floats, lenient: bool
) -> Plan:
    """Put each unit in the district with most of it. If `lenient`, units may be left in none."""
    ids, notes = geography.ids, list(claims.notes)
    unit = claims.unit
    fraction = claims.weight / np.bincount(unit, claims.weight)[unit]
    labels, district = _districts(source, claims.label, people[unit] * fraction, notes)
    # District -1 goes in the last column, so that it loses ties.
    shares = coo_array(
        (fraction, (unit, district % (len(labels) + 1))), (len(ids), len(labels) + 1)
    )
    shares.sum_duplicates()
    unit, district, fraction = shares.row, shares.col, shares.data
    assignment = largest(unit, district, fraction, len(ids))
    assignment[assignment == len(labels)] = -1
    held = np.bincount(district, people[unit] * fraction, len(labels) + 1)[:-1]
    kept = _districts_with_units(source, labels, assignment, held, notes)
    renumber = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
    assignment, district = renumber[assignment], renumber[district]
    labels = [label for label, keep in zip(labels, kept, strict=True) if keep]

    before = assignment.copy()
    assignment = _fill_gaps(source, assignment, geography, people, lenient, notes)
    real = (district >= 0) & (fraction > 0)
    unit, district, fraction = unit[real], district[real], fraction[real]
    if (assignment >= 0).all():
        fraction = fraction / np.bincount(unit, fraction)[unit]
    unclaimed = np.setdiff1d(np.flatnonzero(assignment != before), unit)
    portions = Portions(
        np.concatenate([unit, unclaimed]).astype(np.int64),
        np.concatenate([district, assignment[unclaimed]]),
        np.concatenate([fraction, np.ones(len(unclaimed))]),
        claims.basis,
    )
    return with_portions(
        Plan(source.name, tuple(labels), assignment, None, tuple(notes)), portions, people
    )


def with_portions(plan: Plan, portions: Portions, people: Floats) -> Plan:
    """The plan with its portions and a note on them, unless it splits no unit."""
    split = split_units(portions)
    if not len(split):
        return plan
    moved = people_moved(plan.assignment, portions, people)
    text = (
        f"The plan splits {counted(len(split), 'unit')}. Each is put in the district that holds "
        f"most of it, by {portions.basis}, which moves about {moved:,.0f} people "
        f"({moved / people.sum():.1%})."
    )
    notes = (*plan.notes, Note("split", text, split))
    return Plan(plan.name, plan.labels, plan.assignment, portions, notes)


def split_units(portions: Portions) -> Ints:
    return np.unique(portions.unit[portions.fraction < 1 - 1e-9])


def people_moved(assignment: Ints, portions: Portions, people: Floats) -> float:
    """How many people rounding to whole units takes into, out of, or between districts."""
    placed = assignment[portions.unit]
    elsewhere = (people[portions.unit] * portions.fraction)[placed < 0].sum()
    stayed = (people[portions.unit] * portions.fraction)[placed == portions.district].sum()
    return float(max(people[assignment >= 0].sum() - stayed + elsewhere, 0))


def largest(owner: Ints, choice: Ints, weight: Floats, owners: int) -> Ints:
    """Each owner's choice with the most weight in all (the lowest on a tie), or -1."""
    sums = coo_array((weight, (owner, choice)), (owners, int(choice.max(initial=0)) + 1))
    sums.sum_duplicates()
    order = np.lexsort((-sums.col, sums.data.round(9)))
    best = np.full(owners, -1)
    best[sums.row[order]] = sums.col[order]
    return best


def _districts(
    source: PlanSource, words: Any, people: Floats, notes: list[Note]
) -> tuple[list[str], Ints]:
    """The labels that are districts, in natural order, and each row's place among them or -1."""
    code, found = words.factorize()
    found = found.to_series(index=range(len(found)))
    real = ~cells.blank(found) & ~np.array(found.str.lower().str.fullmatch(_NO_DISTRICT))
    limits.check_districts(source.name, int(real.sum()))
    if source.not_districts is not None:
        real &= ~np.array(found.isin(source.not_districts))
    else:
        held = np.bincount(code, people, len(found))
        zero = real & np.array(found.str.fullmatch("0+"))
        others = held[real & ~zero]
        if zero.any() and len(others) > 2 and held[zero].sum() > _REST_OF_STATE * others.max():
            real &= ~zero
            text = (
                "District 0 is far larger than any other, so it is taken as the rest of the state."
            )
            notes.append(Note("rest of state", text))
        elif zero.any() and len(others) > 1 and held[zero].sum() == 0:
            real &= ~zero
    labels = sorted(found[real], key=cells.natural_order)
    if not labels:
        raise InputError(f'"{source.name}" puts no unit in any district. Check its file or column.')
    alike = found[real][found[real].str.lower().duplicated(keep=False)]
    if len(alike):
        quoted = listing(f'"{label}"' for label in sorted(alike, key=str.lower))
        raise InputError(
            f'"{source.name}" has districts that differ only in letter case: {quoted}. Spell each '
            "district one way, and give different districts different names."
        )
    place = {label: position for position, label in enumerate(labels)}
    return labels, np.array([place.get(label, -1) for label in found])[code]


def _districts_with_units(
    source: PlanSource, labels: list[str], assignment: Ints, held: Floats, notes: list[Note]
) -> Mask:
    kept = np.bincount(assignment[assignment >= 0], minlength=len(labels)) > 0
    named = np.array(labels)
    if (lost := ~kept & (held >= 0.25 * np.median(held[kept] if kept.any() else 0))).any():
        raise InputError(
            f'The units are too large for "{source.name}": no unit lies mostly in district '
            f"{listing(named[lost])}. Use smaller units, such as blocks."
        )
    if not kept.all():
        text = f"Districts that only graze the units are left out: {listing(named[~kept])}."
        notes.append(Note("outside", text))
    return kept


def _fill_gaps(
    source: PlanSource,
    assignment: Ints,
    geography: Geography,
    people: Floats,
    lenient: bool,
    notes: list[Note],
) -> Ints:
    left_out, ids = assignment < 0, geography.ids
    if not left_out.any():
        return assignment
    lived_in = left_out & (people > 0)
    fill = left_out
    if lived_in.any() and source.unassigned == "neighbour" and not source.partial:
        text = f"As you chose, {people[lived_in].sum():,.0f} people in no district join a neighbour"
        notes.append(note_on("joined", text, lived_in, ids))
    elif lived_in.any() and not lenient:
        count = int(lived_in.sum())
        raise LeftOut(
            f'{counted(count, "unit")} {"is" if count == 1 else "are"} not in "{source.name}": '
            f"{listing(ids[lived_in])} ({people[lived_in].sum():,.0f} people). Add them to the "
            'plan, assign them to a neighbouring district (unassigned = "neighbour" in a study '
            "file), or say that the plan covers only part of the map (partial = true)."
        )
    elif lived_in.any():
        piece = geography.graph.components(left_out)
        fill = left_out & ~np.isin(piece, piece[lived_in])
        text = f"The plan leaves out {people[lived_in].sum():,.0f} people"
        notes.append(note_on("unassigned", text, left_out & ~fill, ids))
    if (empty := fill & ~lived_in).any():
        text = "Units with no people and no district join a neighbouring district"
        notes.append(note_on("joined", text, empty, ids))
    return _join_neighbours(geography.graph, assignment, fill)


def _join_neighbours(graph: Graph, assignment: Ints, fill: Mask) -> Ints:
    """Grow the districts into the marked units, each joining the one along most of its border."""
    assignment, waiting = assignment.copy(), np.flatnonzero(fill)
    first, open_units = graph.first.astype(np.int64), fill.copy()
    while len(waiting):
        degree = first[waiting + 1] - first[waiting]
        owner = np.repeat(np.arange(len(waiting)), degree)
        slot = np.arange(len(owner)) + (first[waiting] - np.cumsum(degree) + degree)[owner]
        neighbour, border = graph.neighbours[slot], graph.lengths[graph.edge_of[slot]] + 1e-3
        known = assignment[neighbour] >= 0
        joins = largest(owner[known], assignment[neighbour[known]], border[known], len(waiting))
        assignment[waiting] = joins
        open_units[waiting[joins >= 0]] = False
        reached = np.unique(neighbour[joins[owner] >= 0])
        waiting = reached[open_units[reached]]
    return assignment
