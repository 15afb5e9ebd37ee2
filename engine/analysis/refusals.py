"""When a comparison would be unfair, or is not ready, and what to say in place of a verdict."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from districtlens.analysis.convergence import ONE_PLAN
from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.entries import UNCONTESTED, Entry
from districtlens.analysis.filters import condition, passes
from districtlens.analysis.rebalancing import Balanced
from districtlens.data.seats import likely_seats, seats_setting, sizes_text
from districtlens.errors import counted, listing

# A plan is far out of balance when it passes the neutral plans' worst deviation by both of these.
FAR_POINTS, FAR_SHARE = 0.02, 0.5
MOST_MOVED = 0.05  # past this share of the people, the nearest balanced plan is another plan
Withheld = Literal[
    "nothing to judge",
    "not stable",
    "awaits its ensemble",
    "totals disagree",
    "depends on split precincts",
    "fails a filter",
    "out of balance",
    "breaks a rule",
    "only one plan",
]


def refusals(
    ensemble: Ensemble, entry: Entry, nearest: Balanced | None
) -> Iterator[tuple[Withheld, str]]:
    """Why no p-value can be given. What a longer run cannot mend comes first."""
    if not entry.families:
        yield "nothing to judge", "add an election or a group to compare it on."
    if entry.disagreement:
        reason = (
            f"{entry.disagreement}, so the two do not count the same thing. Its figures are "
            "plotted for reference only."
        )
        yield "totals disagree", reason
    if reason := _failed_filter(ensemble, entry):
        yield "fails a filter", reason
    if entry.unjudged and len(entry.unjudged) == len(entry.families):
        for reason in (why for why in entry.unjudged.values() if why != UNCONTESTED):
            yield "breaks a rule", reason
        reason = (
            f"{listing(entry.unjudged)} cannot decide one, not having been fully contested. Add an "
            "election that both parties ran in everywhere."
        )
        yield "nothing to judge", reason
    if far_out_of_balance(ensemble, entry) and not (nearest and nearest.moved <= MOST_MOVED):
        why = "and no move between neighbouring districts balances it"
        if nearest:
            why = f"and balancing it would move {nearest.moved:.1%} of the people"
        elif entry.scope is None:
            why = "and totals alone cannot be balanced"
        yield "out of balance", imbalance(ensemble, entry, why)
    if ensemble.stability.one_plan:
        yield "only one plan", ONE_PLAN[0].lower() + ONE_PLAN[1:]
    if not ensemble.stability.stable:
        reason = "the run is not stable, so these figures are provisional."
        if ensemble.before_filters and ensemble.before_filters.stability.stable:
            reason = (
                f"the {counted(ensemble.size, 'plan')} left by the filters are not a stable "
                "sample. Widen the filters, or extend the run."
            )
        yield "not stable", reason


def far_out_of_balance(ensemble: Ensemble, entry: Entry) -> bool:
    excess = entry.scores["max_deviation"][0] - ensemble.tolerance
    return bool(excess > max(FAR_POINTS, FAR_SHARE * ensemble.tolerance))


def imbalance(ensemble: Ensemble, entry: Entry, why: str) -> str:
    advice = "Check that the population is the count that it was drawn on."
    if not entry.from_blocks:
        advice += " If it splits precincts, use smaller units, such as blocks."
    if entry.scorer.scope.seats.max() > 1:
        advice = f"Check the seats of each district. {advice}"
    elif (seats := likely_seats(np.nan_to_num(entry.totals[0, :, 0]))) is not None:
        advice = (
            f"Its populations are near whole multiples, as if {seats.sum()} seats were shared "
            f"among multi-member districts: {sizes_text(seats)}. If so, give the plan those seats "
            f"and run again ({seats_setting(entry.labels, seats)} in a study file)."
        )
    return (
        f"its districts are up to {entry.scores['max_deviation'][0]:.1%} from the ideal "
        f"population, against {ensemble.tolerance:.1%} in the neutral plans, {why}. {advice}"
    )


def _failed_filter(ensemble: Ensemble, entry: Entry) -> str:
    """Neutral plans chosen for being unlike a plan would make any plan an outlier."""
    if ensemble.before_filters is None:
        return ""
    own = ensemble.scorer.with_distances(entry.scores, ensemble.before_filters.plain_scores)
    for rule in ensemble.filters:
        value = own.get(rule.measure, np.full(1, np.nan))
        if not passes(rule, value)[0]:
            wanted = f"the filter “{condition(rule, ensemble.measures)}”"
            if np.isnan(value[0]):
                return f"it has no figure to pass {wanted} with. Remove that filter."
            return (
                f"at {ensemble.measures[rule.measure].number(value[0])}, it fails {wanted}, so it "
                "would stand out for that alone. Widen or remove the filter."
            )
    return ""
