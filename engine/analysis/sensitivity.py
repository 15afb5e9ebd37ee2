"""Other reasonable choices of sampler and rules, and whether the verdict holds under them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from engine.analysis.results import Results
from engine.analysis.verdict import OUTLIER, p_text
from engine.inputs.model import COUNTIES
from engine.study.model import Study
from engine.study.sampler import SamplerSettings

Call = tuple[str, float | None]  # the verdict, and its p-value


@dataclass(frozen=True)
class VariantRow:
    title: str
    overall: Call | None = None
    families: dict[str, Call] = field(default_factory=dict)
    problem: str = ""


def variants(results: Results) -> Iterator[tuple[str, str, Study]]:
    """A folder name, a description and a study for each. One thing changes at a time."""
    setup = results.setup
    rules, own = setup.study.rules, setup.study.sampler
    recom = SamplerSettings(seed=own.seed, workers=own.workers)
    if own.method == "recom":
        recom = recom.replace(pairs=own.pairs)
    base = setup.study.replace(sampler=recom, filters=())
    pairs = "uniform" if recom.pairs == "cut-edge" else "cut-edge"
    how = "all neighbouring pairs alike" if pairs == "uniform" else "pairs by their shared border"
    yield "variant", f"ReCom picking {how}", base.replace(sampler=recom.replace(pairs=pairs))
    if COUNTIES in setup.inputs.regions and rules.counties != "whole":
        strength = results.matched.get(COUNTIES, rules.counties)
        now = strength if isinstance(strength, float) else 0.0
        other = round(now / 2 if now >= 0.5 else now + 0.4, 2)
        firmly = "less firmly" if other < now else "more firmly"
        title = f"Counties kept together {firmly} (strength {other:g}, not {now:g})"
        yield "counties", title, base.replace(rules=rules.replace(counties=other))
    elif not any(aim.keep != "ignore" for aim in setup.aims):
        tree = "uniform" if own.tree == "minimum" else "minimum"
        yield (
            "trees",
            f"ReCom with {tree} spanning trees",
            base.replace(sampler=recom.replace(tree=tree)),
        )
    tolerance = setup.tolerance / 2 if setup.tolerance > 0.04 else max(2 * setup.tolerance, 0.01)
    title = f"Populations within {100 * tolerance:.3g}%, not {100 * setup.tolerance:.3g}%"
    yield (
        "tolerance",
        title,
        base.replace(rules=rules.replace(population_tolerance=tolerance, ideal=None)),
    )


def sensitivity_table(results: Results, plan: str, rows: list[VariantRow]) -> list[dict[str, str]]:
    """A row of text for the main run, and for each variant."""
    verdict = results.verdict(plan)
    calls: dict[str, Call] = {name: (p.call, p.p) for name, p in verdict.families.items()}
    main = VariantRow(
        "As run", (verdict.call, verdict.overall.p if verdict.overall else None), calls
    )
    table = []
    for row in (main, *rows):
        cells = {
            "Choice": row.title,
            "Overall": row.problem or _cell(row.overall, main.overall, row is main),
        }
        for name in results.families:
            cells[f"{name} "] = _cell(row.families.get(name), calls.get(name), row is main)
        table.append(cells)
    return table


def _cell(call: Call | None, main: Call | None, is_main: bool) -> str:
    if call is None or call[1] is None:
        return f"No verdict: {call[0]}" if call else ""
    p = f"(p {p_text(call[1])})"
    if is_main or main is None or main[1] is None:
        return f"{call[0].capitalize()} {p}"
    if call[0] == main[0]:
        return f"Holds {p}"
    if "borderline" in (call[0], main[0]):
        return f"Unclear: {call[0]} {p}"
    return f"{'Holds' if (call[1] < OUTLIER) == (main[1] < OUTLIER) else 'Changes'}: {call[0]} {p}"
