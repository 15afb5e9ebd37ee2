"""Whether a district stays in one piece without one of its units."""

from typing import Any, NamedTuple

import numpy as np

from districtlens.arrays import Array, Ints
from districtlens.compiled import inlined, kernel, signed, word
from districtlens.sampling.kernels.ledger import Ledger, Problem

MOST_BITS = 64  # a unit with more neighbours is always searched around


class Search(NamedTuple):
    """Working space for searches that spread at once from each of a unit's neighbours."""

    mark: Ints  # per unit: `base` plus the search that reached it; stale if below `base`
    base: Ints  # one number
    queue: Ints
    team: Ints  # per search: searches that have met are one team
    waiting: Ints  # per team: its units still in the queue
    meetings: Ints  # per search: how often it brought two teams together
    holds: Ints  # per unit: at least so many pieces would break off without it; see `note_move`
    touching: Array  # per entry of `neighbours`: a bit for each other neighbour that it touches
    bit: Array  # per search: its source's bit
    touched: Array  # per search: its source's `touching`


def new_search(problem: Problem) -> Search:
    units, widest = len(problem.population), np.diff(problem.first).max() + 1
    touching = np.zeros(len(problem.neighbours), np.uint64)
    _find_touching(problem, touching, np.zeros(units, np.uint64))
    return Search(
        mark=np.zeros(units, np.int64),
        base=np.ones(1, np.int64),
        queue=np.zeros(units + 1, np.uint32),
        team=np.zeros(widest, np.uint32),
        waiting=np.zeros(widest, np.int64),
        meetings=np.zeros(widest, np.int64),
        holds=np.zeros(units, np.int32),
        touching=touching,
        bit=np.zeros(widest, np.uint64),
        touched=np.zeros(widest, np.uint64),
    )


@kernel
def _find_touching(problem: Problem, touching: Array, bit: Array) -> None:
    for unit in range(len(bit)):
        first, end = problem.first[unit], problem.first[unit + 1]
        if end - first > MOST_BITS:
            continue
        for slot in range(first, end):
            bit[problem.neighbours[slot]] = word(1) << word(slot - first)
        for slot in range(first, end):
            beside, found = problem.neighbours[slot], word(0)
            for further in range(problem.first[beside], problem.first[beside + 1]):
                found |= bit[problem.neighbours[further]]
            touching[slot] = found
        for slot in range(first, end):
            bit[problem.neighbours[slot]] = 0


@inlined
def can_leave(problem: Problem, plan: Array, search: Search, unit: int) -> bool:
    """True if what remains of the unit's district is connected and not empty."""
    sources, bits = _list_neighbours(problem, plan, search, unit, plan[unit])
    if sources <= 1:
        return sources == 1
    return (
        _in_a_row(search, sources, bits) or _searches_meet(problem, plan, search, unit, sources) > 0
    )


@inlined
def note_move(problem: Problem, ledger: Ledger, search: Search, unit: int, former: int) -> None:
    """Keep `holds` true after a unit has moved and left district `former` in one piece.

    Among tendrils most proposals fail, each after a long search, so failures are remembered. What a
    unit holds changes only when a tip joins or leaves it, or when the moved unit bypasses it.
    """
    plan, queue, holds = ledger.plan, search.queue, search.holds
    sources, _ = _list_neighbours(problem, plan, search, unit, former)
    holds[queue[0]] -= (sources == 1) & (holds[queue[0]] > 0)
    sources, bits = _list_neighbours(problem, plan, search, unit, plan[unit])
    if sources == 1:
        holds[queue[0]] += ledger.units[plan[unit]] > 2
        return
    # A bypassed unit lay inside every path between two of the moved unit's new neighbours.
    if _in_a_row(search, sources, bits):
        for position in range(sources):
            others = search.touched[position] & bits
            holds[queue[position]] *= others & (others - word(1)) == 0
        return
    for position in range(_searches_meet(problem, plan, search, unit, sources)):
        if position >= sources or search.meetings[position] > 1:
            holds[queue[position]] = 0


@inlined
def _list_neighbours(
    problem: Problem, plan: Array, search: Search, unit: int, district: int
) -> tuple[int, Any]:
    """Start the queue with the unit's neighbours in that district. Return their count and bits."""
    count, bits, bit = word(0), word(0), word(1)
    for slot in range(problem.first[unit], problem.first[unit + 1]):
        beside = problem.neighbours[word(slot)]
        inside = word(plan[beside] == district)
        search.queue[count], search.bit[count] = beside, bit
        search.touched[count] = search.touching[word(slot)]
        count, bits, bit = count + inside, bits | bit * inside, bit << word(1)
    return int(signed(count)), bits


@inlined
def _in_a_row(search: Search, sources: int, bits: Any) -> bool:
    """Whether the listed neighbours are connected among themselves. Then no search is needed."""
    reached, before = (search.touched[0] | search.bit[0]) & bits, search.bit[0]
    while (reached != bits) & (reached != before):
        before = reached
        for position in range(1, sources):
            reached |= search.touched[position] * word(reached & search.bit[position] != 0) & bits
    return bool((reached == bits) & (search.touched[0] != 0))


@inlined
def _searches_meet(problem: Problem, plan: Array, search: Search, unit: int, sources: int) -> int:
    """Spread from the queue's sources, avoiding the unit. 0 if they cannot all meet; otherwise how
    much of the queue holds the paths that joined them.

    It ends when one team runs dry, so it explores about as much as the smallest piece holds.
    """
    district, base = plan[unit], search.base[0]
    search.base[0] += sources
    for number in range(sources):
        search.mark[search.queue[number]] = base + number
        search.team[number], search.waiting[number], search.meetings[number] = number, 1, 0
    head, tail, teams, needed = word(0), word(sources), sources, word(sources)
    while True:
        here = search.queue[head]
        head += word(1)
        own = word(search.mark[here] - base)
        team, queued = search.team[own], tail
        for slot in range(word(problem.first[here]), word(problem.first[here + word(1)])):
            # No branch but for a meeting: the others would be coin tosses.
            there = problem.neighbours[slot]
            inside, reached = (plan[there] == district) & (there != unit), search.mark[there] - base
            unseen = signed(inside & (reached < 0))
            search.mark[there] += unseen * (signed(own) - reached)
            search.queue[tail] = there
            tail += word(unseen)
            other = own + word(inside & (reached >= 0)) * (word(reached) - own)
            met = search.team[other]
            if met != team:
                search.meetings[own] += 1
                search.meetings[other] += 1
                if (here != search.queue[own]) | (there != search.queue[other]):
                    needed = queued
                teams -= 1
                if teams == 1:
                    return int(signed(needed))
                search.waiting[team] += search.waiting[met]
                for number in range(sources):
                    if search.team[number] == met:
                        search.team[number] = team
        search.waiting[team] += signed(tail - queued) - 1
        if search.waiting[team] == 0:
            return 0
