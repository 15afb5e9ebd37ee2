"""Whether a district stays in one piece without one of its units."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Ints
from engine.compiled import inlined, word
from engine.sampling.ledger import Problem


class Search(NamedTuple):
    """Working space for searches that spread at once from each of a unit's neighbours."""

    mark: Ints  # per unit: `base` plus the search that reached it; stale if below `base`
    base: Ints  # one number
    queue: Ints
    team: Ints  # per search: searches that have met are one team
    waiting: Ints  # per team: its units still in the queue


def new_search(problem: Problem) -> Search:
    units, widest = len(problem.population), np.diff(problem.first).max() + 1
    return Search(
        mark=np.zeros(units, np.int64),
        base=np.ones(1, np.int64),
        queue=np.zeros(units + 1, np.uint32),
        team=np.zeros(widest, np.uint32),
        waiting=np.zeros(widest, np.int64),
    )


@inlined
def can_leave(problem: Problem, plan: Array, search: Search, unit: int) -> bool:
    """True if what remains of the unit's district is connected and not empty.

    It ends when all searches have met or one team runs dry, so it explores about as much as the
    smallest piece holds, never the whole district.
    """
    district, searches = plan[unit], 0
    for slot in range(problem.first[unit], problem.first[unit + 1]):
        search.queue[word(searches)] = problem.neighbours[slot]
        searches += plan[problem.neighbours[slot]] == district
    if searches <= 1:
        return searches == 1
    base = search.base[0]
    search.base[0] += searches
    for number in range(searches):
        search.mark[search.queue[number]] = base + number
        search.team[number], search.waiting[number] = number, 1
    head, tail, teams = word(0), word(searches), searches
    while True:
        here = search.queue[head]
        head += word(1)
        team = search.team[word(search.mark[here] - base)]
        for slot in range(problem.first[here], problem.first[here + 1]):
            there = problem.neighbours[slot]
            if (plan[there] != district) | (there == unit):
                continue
            if search.mark[there] < base:
                search.mark[there], search.queue[tail] = base + team, there
                search.waiting[team] += 1
                tail += word(1)
                continue
            met = search.team[word(search.mark[there] - base)]
            if met != team:
                teams -= 1
                if teams == 1:
                    return True
                search.waiting[team] += search.waiting[met]
                for number in range(searches):
                    if search.team[number] == met:
                        search.team[number] = team
        search.waiting[team] -= 1
        if search.waiting[team] == 0:
            return False
