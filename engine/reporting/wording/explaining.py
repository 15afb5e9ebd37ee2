"""Explanations and fitted ensembles, in words."""

from districtlens.analysis.explanations import Explanation, TargetMatch, explanations
from districtlens.analysis.results import Results
from districtlens.analysis.seat_effect import SeatEffect
from districtlens.errors import counted, listing
from districtlens.measures.families import ElectionFamily
from districtlens.reporting.wording.values import supporters
from districtlens.study.side_runs import Target

SAME_SEATS = 0.05
HOW_IT_WORKS = (
    "A map-maker answers an outlier with a reason. For each reason, neutral plans are drawn that "
    "share it, and the plan is judged again. Where they are steered on a group or on the parties, "
    "the plan is judged on the rest. A reason that accounts for a finding need not be why the plan "
    "was drawn so."
)


def explanation_sentence(results: Results, plan: str) -> str:
    """The second answer, to follow a headline. Blank if there is none, or none yet."""
    for found in explanations(results, plan):
        if found.reason == "group_districts" and found.verdict and found.verdict.overall:
            return _second_answer(found, results)
    return ""


def _second_answer(found: Explanation, results: Results) -> str:
    assert found.verdict
    noun = next(iter(results.families.values())).counted_as
    had = listing(
        counted(round(match.reached), f"majority-{match.target.name} {noun}")
        + ("" if match.reached >= match.target.figure else f" (it has {match.target.figure:g})")
        for match in found.matches
    )
    judged = (results.families[name] for name in found.verdict.families)
    partisan = all(isinstance(family, ElectionFamily) for family in judged)
    on = "for the parties" if partisan else "in other ways"
    call = {
        "survives": f"it still stands out {on}",
        "stands out": f"it stands out {on}",
        "unclear": f"it is borderline {on}",
    }.get(found.answer or "", f"it does not stand out {on}")
    size = ""
    if (
        found.effect
        and abs(found.effect.effect) >= 0.5
        and found.answer in ("survives", "stands out")
    ):
        call, size = call.removesuffix(f" {on}"), f": {seats_text(found.effect)}"
    return f"Against plans with {had}, {call}{size} ({found.verdict.overall})."


def seats_text(found: SeatEffect) -> str:
    """ "1.8 more seats for Republicans" """
    if abs(found.effect) < SAME_SEATS:
        return "no seats either way"
    return f"{abs(found.effect):.1f} more seats for {supporters(found.parties[found.effect < 0])}"


def match_text(match: TargetMatch) -> str:
    target = match.target
    own, reached, before = (
        _figure(target, x) for x in (target.figure, match.reached, match.before)
    )
    return f"{_subject(target)}: {reached} (the plan has {own}; before, {before})"


def _subject(target: Target) -> str:
    return {
        "cut_edges": "Cut edges",
        "group_districts": f"Majority-{target.name} districts",
        "seats": f"First party's seats in {target.name}",
        "cores": "People kept in cores",
        "incumbents": "Incumbents paired",
    }[target.of]


def _figure(target: Target, value: float) -> str:
    return f"{value:.1%}" if target.of == "cores" else f"{value:,.0f}"


def answer_text(found: Explanation) -> str:
    if found.outcome.problem:
        return f"No answer. {found.outcome.problem}"
    if found.verdict is None:
        return "Not finished"
    if found.answer is None:
        return f"No answer: {found.verdict.reason or 'the plan has no verdict.'}"
    said = {
        "explains it": "Explains the finding",
        "survives": "The finding survives",
        "unclear": "Unclear: borderline",
        "no finding": "Still not an outlier",
        "stands out": "An outlier against these plans",
    }[found.answer]
    if found.reason == "party":
        said = said.replace("finding", "finding on groups")
    if not found.matched:
        said += ", but the match fell short"
    return f"{said} ({found.verdict.overall})"


def overview(results: Results, plan: str) -> str:
    """Which reasons the finding survives. Blank before any has an answer."""
    found = distinct(explanations(results, plan))
    # Holding the seats can account for a finding on a group, but never for one on the parties.
    by_party = [each for each in found if (each.reason, each.answer) == ("party", "explains it")]
    found = [each for each in found if each not in by_party]

    def reasons(answer: str, matched: bool | None = None) -> str:
        chosen = (each for each in found if each.answer == answer)
        return listing(
            (f"“{each.title}”" for each in chosen if matched in (None, each.matched)), len(found)
        )

    said = {
        "The plan is no longer an outlier under {}.": reasons("explains it"),
        "The finding survives {}.": reasons("survives", True),
        "It survives {} as far as the neutral plans could match the plan, so a closer match might "
        "explain it.": reasons("survives", False),
        "It is borderline under {}.": reasons("unclear"),
        "The plan becomes an outlier under {}.": reasons("stands out"),
        "It is still not an outlier under {}.": reasons("no finding"),
        "Given {}, it no longer stands out on a group.": "its seats" * bool(by_party),
    }
    return " ".join(sentence.format(names) for sentence, names in said.items() if names)


def distinct(found: list[Explanation]) -> list[Explanation]:
    """Where one reason applies, "all together" would only repeat it."""
    singly = {each.targets for each in found if each.reason != "all"}
    return [each for each in found if each.reason != "all" or each.targets not in singly]


def fitted_sentence(results: Results, plan: str) -> str:
    """Says so where a plan is not judged against the main run. Otherwise blank."""
    main, own = results.main, results.for_plan(plan)
    if plan not in main.fits or main.awaits(plan):
        return ""
    baseline = main.setup.scope.plan.name
    differs = f"It differs much from “{baseline}” in splits or compactness"
    if own is main or (side := own.setup.study.side) is None:
        return (
            f"{differs}, but is judged against the same neutral plans, as its own could not be "
            f"used. {main.outcome(main.fits[plan]).problem}"
        )
    like = "it" if side.like == plan else f"“{side.like}”, which is alike"
    return f"{differs}, so it is judged against other neutral plans, drawn to match {like}."
