"""How an ensemble was made, in plain sentences."""

from dataclasses import replace

import numpy as np

from districtlens.data.inputs import Inputs
from districtlens.data.seats import sizes_text
from districtlens.errors import counted, listing
from districtlens.measures.catalogue import percent
from districtlens.sampling.catalogue import sampler_of
from districtlens.sampling.kernels.bounds import SPLITS
from districtlens.sampling.options import changed_options, steers
from districtlens.sampling.rules import RegionAim
from districtlens.sampling.sampler import Sampler
from districtlens.sampling.schedule import FIRST_CHECK
from districtlens.sampling.score import score_sentences
from districtlens.sampling.setup import Setup
from districtlens.study.study import Study

INDEPENDENT = (
    "Each plan was drawn afresh, so none depends on another and each counts in full. The interval "
    "for p is the exact binomial one, widened by how far it strays in random halves of the plans."
)


def rule_sentences(setup: Setup, matched: dict[str, float] | None = None) -> list[str]:
    scope, rules = setup.scope, setup.study.rules
    districts, units = len(scope.districts), counted(scope.graph.units, "unit")
    said = [f"Each neutral plan divides {units} into {districts} connected districts."]
    if scope.seats.max() > 1:
        said.append(
            f"Like the plan, it has {scope.seats.sum():,} seats: {sizes_text(scope.seats)}. A "
            "district's winner takes all its seats, and every measure counts seats."
        )
    if setup.imported:
        return [
            f"The neutral plans of {districts} districts were drawn elsewhere, by rules unknown "
            "here."
        ]
    whose, each = "", " for each seat" if scope.seats.max() > 1 else ""
    if districts < len(scope.plan.labels):
        said.append(
            f"Only districts {listing(scope.labels, 200)} of “{scope.plan.name}” are redrawn. The "
            "rest stay as they are, and are left out of every figure."
        )
        whose = (
            " (the redrawn area's own)"
            if rules.ideal == "region"
            else " (the whole jurisdiction's)"
        )
    said.append(
        f"Every district is within {percent(setup.tolerance)}% of the ideal population, "
        f"{setup.ideal:,.0f}{each}{whose}. {setup.balance.why}".strip()
    )
    said += _nesting(setup)
    said += [
        _keeping(setup, aim, (matched or {}).get(aim.name))
        for aim in setup.aims
        if aim.keep != "ignore"
        or aim.max_splits is not None
        or not steers(setup.study.sampler, aim.name)
    ]
    said += [
        f"Every plan has {rule.demand}."
        for rule in setup.rules
        if rule.binds and rule.kind != SPLITS
    ]
    said += water_sentences(setup.inputs)
    return said + recipe_sentences(setup) + score_sentences(setup.study.sampler)


def _nesting(setup: Setup) -> list[str]:
    if (fixed := setup.inputs.nest) is None:
        merged = setup.study.units.merge_plan
        return [f"Every district is made of whole districts of “{merged}”."] if merged else []
    scope = setup.scope
    divided = int(np.count_nonzero(np.bincount(scope.homes) > 1))
    said = [
        f"Every district lies within one of “{fixed.name}”, which is held fixed. "
        f"{counted(divided, 'district')} of that plan can be divided anew, each into the same "
        f"sizes of district as in “{scope.plan.name}”. Its own lines do not count as cut edges."
    ]
    if fixed.portions:
        said.append(
            "Where its lines split a unit, the people across the line are counted with the nearest "
            "unit on their own side."
        )
    if own := setup.balance.own_ideals:
        off = (f"{fixed.labels[home]} ({own[home] / setup.ideal - 1:+.1%})" for home in own)
        said.append(
            "Some of its districts are too far from the ideal to be divided by it, so within each "
            f"the tolerance is around an equal share of its own people: {listing(off, 12)}."
        )
    return said


def recipe_sentences(setup: Setup) -> list[str]:
    return setup.sampler.describe(replace(setup.unweighted, tuning=setup.tuning))


def water_sentences(inputs: Inputs) -> list[str]:
    if (water := inputs.water) is None:
        return []
    if not (len(water.cut) or len(water.kept) or len(water.units) or len(water.ferries)):
        return ["No district may cross open water, but none was found between these units."]
    ids, wide = inputs.geography.ids, " over a mile wide" * inputs.geography.located
    said = f"No district crosses open water{wide}: {counted(len(water.cut), 'crossing')} cut."
    if len(water.units):
        said += (
            f" Taken for water, and going with one shore only: {counted(len(water.units), 'unit')} "
            f"({listing(ids[water.units])})."
        )
    for why, pairs in (
        ("by choice", water.kept),
        ("so that islands can be reached", water.ferries),
    ):
        if len(pairs):
            said += f" Kept {why}: {listing(f'{ids[u]} – {ids[v]}' for u, v in pairs)}."
    return [said]


def length_sentence(setup: Setup) -> str:
    given, title = setup.study.sampler, setup.sampler.title
    if setup.sampler.independent and given.steps:
        kept = (given.steps - (given.burn_in or 0)) // (given.thin or 1)
        return f"{title} draws {counted(given.chains * kept, 'plan')}."
    if setup.sampler.independent:
        wanted = max(FIRST_CHECK, given.min_steps or 0)
        plans = given.chains * min(wanted, given.max_steps or wanted)
        return f"{title} draws about {plans:,} plans, and more while a call is borderline."
    if setup.sampler.batch:
        until = "" if given.steps else "until the results settle, or at most "
        most = counted(given.steps or given.max_steps or 0, "plan")
        return f"In each of {counted(given.chains, 'run')}, {title} draws {until}{most}."
    length = f"for {given.steps or given.max_steps or 0:,} steps each"
    until = "" if given.steps else "until the results settle, or at most "
    return f"{given.chains} chains of {title} run {until}{length}."


def forewarning(sampler: Sampler, districts: int = 0) -> str:
    """What to know before time goes into a run. Blank for a method that can give a verdict."""
    if districts > sampler.settles_up_to:
        return (
            f"{sampler.title} seldom settles with more than {sampler.settles_up_to} districts, and "
            f"here there are {districts}. Expect minutes of work and no verdict from it, unless "
            "you redraw fewer districts."
        )
    if sampler.settles:
        return ""
    return (
        f"{sampler.title} seldom settles on a real state, however long it runs, so expect "
        "charts but no verdict. For a finding, leave the method automatic."
    )


def _keeping(setup: Setup, aim: RegionAim, matched: float | None) -> str:
    name, baseline = aim.name[:1].upper() + aim.name[1:], setup.like
    cap = "" if aim.max_splits is None else f" At most {aim.max_splits} may be split."
    if aim.keep == "whole":
        return f"{name} are never split."
    if aim.keep == "ignore":
        return (
            f"{name} are ignored." if not cap else f"At most {aim.max_splits} {aim.name} are split."
        )
    if setup.sampler.hierarchical:
        return _hierarchy(setup, aim, matched) + cap
    if aim.keep == "match":
        strength = "" if matched is None else f" (strength {matched:g})"
        return (
            f"{name} are kept about as whole as in “{baseline}”, which splits "
            f"{aim.baseline_splits}{strength}.{cap}"
        )
    return f"{name} are kept together with strength {aim.keep:g}, where 1 is the firmest.{cap}"


def _hierarchy(setup: Setup, aim: RegionAim, matched: float | None) -> str:
    kept = (
        "kept together by the spanning trees, so that at most "
        f"{len(setup.scope.districts) - 1} are split (a county in pieces counts as several)"
    )
    if aim.keep != "match":
        return f"Counties are {kept}. This method has no degrees of strength."
    nearer = f"nearer to the {aim.baseline_splits} splits of “{setup.like}”"
    if matched is None:
        return f"Counties are either ignored or {kept}, whichever comes {nearer}."
    if matched:
        return f"Counties are {kept}. That comes {nearer} than ignoring them."
    return f"Counties are ignored, which comes {nearer} than keeping them together."


def column_sentences(inputs: Inputs) -> list[str]:
    """Which columns stand behind each figure."""
    said = [
        f"Population is the column {inputs.study.units.population}: {inputs.population.sum():,.0f} "
        "people."
    ]
    notes = (*inputs.notes, *inputs.geography.notes)
    said += [note.text for note in notes if note.kind in ("population", "blocks", "cut")]
    for group in inputs.groups:
        meaning = f": {group.definition.rstrip('.')}" if group.definition else ""
        said.append(
            f"{group.source.name} is the column {group.source.count} ({group.count.sum():,.0f}) "
            "out "
            f"of {group.source.of} ({group.of.sum():,.0f}){meaning}."
        )
    for election in inputs.elections:
        (first, one), (second, other) = election.source.votes.items()
        said.append(
            f"{election.source.name} is {first} in {one} ({election.first.sum():,.0f} votes) "
            f"against {second} in {other} ({election.second.sum():,.0f}). Other candidates are "
            "left out."
        )
    return said


def run_title(study: Study) -> str:
    """A line that tells one run of a study from another. `study` has its defaults filled in."""
    rules, sampler = study.rules, study.sampler
    counties = rules.counties if isinstance(rules.counties, str) else f"at {rules.counties:g}"
    words = {"match": "matched", "ignore": "ignored"}.get(str(counties), counties)
    parts = [
        sampler_of(sampler).title,
        f"±{percent(rules.population_tolerance or 0)}%",
        f"counties {words}",
    ]
    shown = {"baseline", "population_tolerance", "ideal", "counties", "redraw", "frozen"}
    extra = sampler.model_dump(exclude_defaults=True, include={"chains", "seed", "weights"})
    extra |= {key: value for key, value in changed_options(sampler).items() if key != "tree"}
    extra |= rules.model_dump(exclude_defaults=True, exclude=shown)
    parts += [f"{key.replace('_', ' ')} {_brief(value)}" for key, value in extra.items()]
    return ", ".join(parts)


def _brief(value: object) -> str:
    if isinstance(value, dict):
        return "(" + ", ".join(f"{key} {_brief(item)}" for key, item in value.items()) + ")"
    return " ".join(map(_brief, value)) if isinstance(value, list | tuple) else str(value)
