"""Map layers that show findings."""

from districtlens.analysis.entries import Entry
from districtlens.analysis.results import Results
from districtlens.analysis.unit_view import UnitView, line_frequency
from districtlens.arrays import Floats, Ints
from districtlens.data.plans.on_blocks import outline
from districtlens.measures.families import ElectionFamily, Family
from districtlens.reporting import wording
from districtlens.reporting.figures import maps, palette
from districtlens.reporting.figures.map_svg import svg_map
from districtlens.reporting.figures.maps import MapLayer
from districtlens.reporting.figures.unusual import ends, rank_classes


def _share_colouring(family: Family, shares: Floats) -> palette.Colouring:
    if isinstance(family, ElectionFamily):
        return palette.partisan(shares, *family.parties)
    return palette.sequential(shares, family.share_name)


def _percents(shares: Floats) -> list[str]:
    return ["" if share != share else f"{share:.1%}" for share in shares.tolist()]


def plan_layers(
    entry: Entry,
    colouring: palette.Colouring | None = None,
    details: maps.Details | None = None,
    filled: bool = True,
) -> list[MapLayer]:
    scope = entry.scope
    assert scope is not None, "a plan of totals has no map"
    geography, district = outline(entry.scorer.inputs, scope.plan)
    return maps.districts(
        geography, scope.positions(district), entry.labels, colouring, details, filled
    )


def share_layers(entry: Entry, family: Family | None) -> list[MapLayer]:
    details = {"People": [f"{people:,.0f}" for people in entry.totals[0, :, 0]]}
    if (seats := entry.scorer.scope.seats).max() > 1:
        details["Seats"] = [str(each) for each in seats]
    for each in entry.scorer.families.values():
        name = (
            f"{each.name}, {each.share_name}"
            if isinstance(each, ElectionFamily)
            else each.share_name
        )
        details[name] = _percents(entry.shares(each.name))
    colouring = _share_colouring(family, entry.shares(family.name)) if family else None
    return plan_layers(entry, colouring, details)


def percentile_layers(results: Results, plan: str, family: Family) -> list[MapLayer]:
    """Each district against the neutral districts of the same rank."""
    entry = results.entries[plan]
    ranks = entry.ranks(family.name)
    own = [results.standing(plan, family.ranks[rank].key) for rank in ranks]
    classes = rank_classes(results, plan, family)
    colouring = palette.Colouring(classes.colours[ranks], classes.legend)
    details = {
        family.share_name: [each.measure.number(each.value) for each in own],
        "Rank": [str(rank + 1) for rank in ranks],
        "Typical at that rank": [each.measure.number(each.median) for each in own],
        "How far out": [wording.how_far(results, each) for each in own],
    }
    return [*plan_layers(entry, colouring, details), *maps.notice(results.ensemble.provisional)]


def unit_view_layers(view: UnitView) -> list[MapLayer]:
    names = [
        "Over 10 points lower", "5 to 10 lower", "2 to 5 lower", "Within 2 points",
        "2 to 5 higher", "5 to 10 higher", "Over 10 points higher",
    ]  # fmt: skip
    title = f"{view.family.share_name} of a unit's district, against its usual one"
    breaks = (-0.1, -0.05, -0.02, 0.02, 0.05, 0.1)
    colouring = palette.diverging(
        view.own - view.usual, title, breaks, *ends(view.family), names=names
    )
    details = {
        "In this plan": _percents(view.own),
        "In neutral plans, on average": _percents(view.usual),
    }
    units = maps.units(view.entry.scorer.inputs.geography, colouring, details)
    return [*units, *plan_layers(view.entry, filled=False), *maps.notice(view.ensemble.provisional)]


def line_layers(results: Results) -> list[MapLayer]:
    geography = results.setup.inputs.geography
    title = "Share of neutral plans with a district line here"
    outline = maps.districts(geography, results.setup.scope.inside - 1, [""], filled=False)
    lines = maps.borders(geography, line_frequency(results.ensemble), title, palette.ACCENT)
    return [*outline, *lines, *maps.notice(results.ensemble.provisional)]


def neutral_plan_svg(
    results: Results, row: int, plan: Ints, family: Family | None, width: int = 360
) -> str:
    """`plan` is the ensemble's plan at `row`."""
    scope, geography = results.setup.scope, results.setup.inputs.geography
    colouring = None
    if family:
        shares = family.shares(results.ensemble.sample.tallies.totals[row : row + 1])[0]
        colouring = _share_colouring(family, shares)
    layers = maps.districts(geography, scope.widen(plan), scope.labels, colouring)
    layers += maps.notice(results.ensemble.provisional)
    return svg_map(
        geography, layers, width=width, title="A neutral plan", legend=False, labels=False
    )
