"""Every edit to a study. Each keeps the rest of it consistent."""

import re
from collections.abc import Iterable
from itertools import count
from operator import attrgetter
from pathlib import PurePosixPath
from typing import Any

from districtlens.errors import InputError
from districtlens.study.base import Section
from districtlens.study.rules import Rules
from districtlens.study.sampler_settings import SamplerSettings
from districtlens.study.sources import (
    ElectionSource,
    GroupSource,
    LinkEdits,
    PlanSource,
    TableSource,
    UnitsSource,
)
from districtlens.study.study import Study


def with_section(study: Study, section: str, **changes: Any) -> Study:
    return study.replace(**{section: getattr(study, section).replace(**changes)})


def with_rules(study: Study, **changes: Any) -> Study:
    return with_section(study, "rules", **changes)


def with_sampler(study: Study, **changes: Any) -> Study:
    return with_section(study, "sampler", **changes)


def with_item(study: Study, where: str, item: Section | str, present: bool = True) -> Study:
    """Put an item in a list such as "rules.regions", or take it out. Twice is the same as once."""
    section, _, key = where.rpartition(".")
    items = attrgetter(where)(study)
    changes = {key: [each for each in dict.fromkeys([*items, item]) if present or each != item]}
    return with_section(study, section, **changes) if section else study.replace(**changes)


def with_method(study: Study, method: str | None) -> Study:
    """Spacing, length and options go back to the new method's own defaults."""
    kept = study.sampler.model_dump(include={"chains", "seed", "workers"})
    return study.replace(sampler=SamplerSettings.model_validate({"method": method, **kept}))


def starting_from(study: Study, plan: str) -> Study:
    """ReCom's chains, all begun at that plan. They cannot aim for its compactness."""
    study = with_sampler(with_method(study, "recom"), start="plan")
    return with_rules(study, baseline=plan, compactness=None)


def with_earlier_plan(study: Study, name: str | None) -> Study:
    study = with_section(study, "measures", earlier_plan=name)
    return study if name else with_rules(study, min_core_retention=None)


def without_incumbents(study: Study) -> Study:
    return with_rules(study, max_incumbents_paired=None).replace(incumbents=None)


def with_run_settings(study: Study, ran: Study) -> Study:
    side_runs = ran.side_runs.replace(explain=study.side_runs.explain)
    return study.replace(rules=ran.rules, sampler=ran.sampler, side_runs=side_runs)


def as_it_ran(study: Study, ran: Study) -> Study:
    """An earlier run's study, without whatever has been taken out by name since."""
    for plan in {plan.name for plan in ran.plans} - {plan.name for plan in study.plans}:
        ran = without_plan(ran, plan)
    for name in {each.name for each in _counts(ran)} - {each.name for each in _counts(study)}:
        ran = without_counts(ran, name)
    return ran


def doubled(study: Study, filled: SamplerSettings, steps: int) -> Study:
    """The study with chains twice as long as `steps`. `filled` has the defaults it ran with."""
    longer: dict[str, int | None] = {"min_steps": 2 * steps}
    if study.sampler.steps:
        longer = {"steps": 2 * steps}
    elif study.sampler.max_steps:
        longer["max_steps"] = max(study.sampler.max_steps, 2 * steps)
    if study.sampler.steps or study.sampler.max_steps:  # the default spacing follows these
        longer |= {"burn_in": filled.burn_in, "thin": filled.thin}
    return with_sampler(study, method=filled.method, **longer)


def typed_labels(text: str, known: tuple[str, ...]) -> tuple[str, ...]:
    """District labels as people type them: "63 69, 70-75". The plan's own labels come first."""
    labels: list[str] = []
    for part in filter(None, map(str.strip, re.split(r"[,;\n]", text))):
        joined = re.sub(r"(?<=\d)\s*(?:[-–]|to)\s*(?=\d)", "-", part)
        for word in [part] if part in known else joined.split():
            span = re.fullmatch(r"(\d{1,4})-(\d{1,4})", word)
            if word in known or not span:
                labels += [] if word == "and" and word not in known else [word]
            elif int(span[1]) <= int(span[2]):
                labels += map(str, range(int(span[1]), int(span[2]) + 1))
            else:
                raise InputError(
                    f'The range "{word}" runs backwards. Put the smaller number first.'
                )
    return tuple(dict.fromkeys(labels))


def without_units(study: Study) -> Study:
    """Only the plans that have files of their own outlast their units."""
    plans = [p for p in study.plans if p.path and not p.search and p.name != study.units.merge_plan]
    return Study(name=study.name, units=UnitsSource(), plans=tuple(plans), sampler=study.sampler)


def with_table(study: Study, table: TableSource) -> Study:
    """Add a table. One from a file of the same name is an earlier version, and is replaced."""
    tables = [table if is_version_of(table, each) else each for each in study.tables]
    return study.replace(tables=tuple(dict.fromkeys([*tables, table])))


def is_version_of(new: TableSource | PlanSource, old: TableSource | PlanSource) -> bool:
    names = {PurePosixPath(source.path or "").name.casefold() for source in (new, old)}
    return new.path is not None and len(names) == 1 and new.layer == old.layer


def data_only(study: Study) -> Study:
    """The study without what only plans need, so that a faulty plan does not hide its data."""
    plans = tuple(plan for plan in study.plans if plan.name == study.units.merge_plan)
    return study.replace(plans=plans, incumbents=None, rules=Rules(), filters=())


def with_groups(study: Study, groups: Iterable[GroupSource]) -> Study:
    groups = tuple(groups)
    names = {group.name for group in groups}
    rules = [rule for rule in study.rules.group_districts if rule.group in names]
    if (weights := study.sampler.weights) and weights.group not in (None, *names):
        study = with_sampler(study, weights=weights.replace(group=None, targets=(), shortfall=0))
    study = _unfiltered(study, {group.name for group in study.groups} - names)
    return study.replace(groups=groups, rules=study.rules.replace(group_districts=rules))


def with_elections(study: Study, elections: Iterable[ElectionSource]) -> Study:
    elections = tuple(elections)
    gone = {each.name for each in study.elections} - {each.name for each in elections}

    def without_them(each: GroupSource | ElectionSource) -> GroupSource | ElectionSource:
        if isinstance(each, GroupSource) and each.performing:
            return each.replace(performing=each.performing.without(gone))
        return each

    groups, aside = ([*map(without_them, some)] for some in (study.groups, study.set_aside))
    return _unfiltered(study, gone).replace(elections=elections, groups=groups, set_aside=aside)


def _unfiltered(study: Study, names: set[str]) -> Study:
    """Without the filters on these groups or elections, whose measures are "name.measure"."""
    kept = [each for each in study.filters if each.measure.rpartition(".")[0] not in names]
    return study.replace(filters=kept)


def with_group_changed(study: Study, name: str, **changes: Any) -> Study:
    groups = [group.replace(**changes) if group.name == name else group for group in study.groups]
    return study.replace(groups=groups)


def with_counts(study: Study, source: GroupSource | ElectionSource) -> Study:
    """Add a group or an election. Its name must be free, among those set aside too."""
    if any(each.name == source.name for each in _counts(study)):
        raise InputError(f'The name "{source.name}" is already in use. Choose another.')
    return with_ticked(study, source, True)


def with_ticked(study: Study, source: GroupSource | ElectionSource, ticked: bool) -> Study:
    """Use a group or an election, or set it aside with all its settings."""
    source = next((each for each in _counts(study) if each.name == source.name), source)
    if not ticked:
        study = without_counts(study, source.name)
        return study.replace(set_aside=(*study.set_aside, source))
    key = "groups" if isinstance(source, GroupSource) else "elections"
    used = getattr(study, key)
    aside = [each for each in study.set_aside if each.name != source.name]
    return study.replace(set_aside=aside, **{key: used if source in used else (*used, source)})


def with_blanks_as_zero(study: Study, name: str) -> Study:
    elections = [e.replace(missing="zero") if e.name == name else e for e in study.elections]
    return with_group_changed(study, name, missing="zero").replace(elections=elections)


def without_counts(study: Study, name: str) -> Study:
    """Remove a group or an election, whether in use or set aside."""
    study = with_groups(study, (each for each in study.groups if each.name != name))
    study = with_elections(study, (each for each in study.elections if each.name != name))
    return study.replace(set_aside=[each for each in study.set_aside if each.name != name])


def _counts(study: Study) -> tuple[GroupSource | ElectionSource, ...]:
    return (*study.groups, *study.elections, *study.set_aside)


def with_link(study: Study, pair: tuple[str, str], linked: bool | None) -> Study:
    """Add a link or drop one. None forgets the edit, and so does undoing it."""
    add, drop = ([p for p in edits if set(p) != set(pair)] for edits in dict(study.links).values())
    undone = len(drop) < len(study.links.drop) if linked else len(add) < len(study.links.add)
    if linked is not None and not undone:
        (add if linked else drop).append(pair)
    return study.replace(links=LinkEdits(add=tuple(add), drop=tuple(drop)))


def with_merging(study: Study, column: str | None = None, plan: PlanSource | None = None) -> Study:
    """Merge units by a column or a new plan, or by neither. Links name units, so they go."""
    if study.units.merge_plan:
        study = without_plan(study, study.units.merge_plan)
    if plan is not None:
        study = with_plan(study, plan)
    units = study.units.replace(merge_column=column, merge_plan=plan and study.plans[-1].name)
    return study.replace(units=units, links=LinkEdits())


def with_plan(study: Study, plan: PlanSource) -> Study:
    """Add a plan at the end, numbering its name if that is taken."""
    taken = {each.name for each in study.plans}
    names = (f"{plan.name[:190]} ({number})" if number > 1 else plan.name for number in count(1))
    name = next(name for name in names if name not in taken)
    return study.replace(plans=(*study.plans, plan.replace(name=name)))


def with_plan_changed(study: Study, old: str, **changes: object) -> Study:
    new = changes.get("name", old)
    plans = [plan.replace(**changes) if plan.name == old else plan for plan in study.plans]
    return _renamed(study, old, str(new)).replace(plans=plans)


def without_plan(study: Study, name: str) -> Study:
    rules = study.rules
    if name == baseline_name(study):
        study = study.replace(rules=rules.replace(redraw=None, frozen=(), redraw_neighbours=False))
    for plan in study.plans:
        if plan.name == name and plan.column and not plan.path:
            study = with_item(study, "removed_columns", plan.column)
    return _renamed(study, name, None).replace(plans=[p for p in study.plans if p.name != name])


def withheld_columns(study: Study) -> set[str]:
    """The columns of removed plans that nothing else in the study reads."""
    read = [plan.column for plan in study.plans if not plan.path]
    read += [study.units.id, study.units.county, study.units.merge_column]
    read += [each.id for each in study.tables] + [each.column for each in study.rules.regions]
    read += [study.units.population]
    read += [column for each in study.groups for column in (each.count, each.of)]
    read += [column for each in study.elections for column in each.votes.values()]
    parts = (part for name in read if name for part in (name, *name.split(" + ")))
    folded = {part.strip().casefold() for part in parts}
    return {column for column in study.removed_columns if column.casefold() not in folded}


def under_review(study: Study, name: str) -> Study:
    """Put a plan first. Districts chosen for redrawing remain those of the plan they are from."""
    searched = any(plan.search for plan in study.plans if plan.name == name)
    if (study.rules.redraw or study.rules.frozen or searched) and study.rules.baseline is None:
        fit = study.side_runs.fit_each_plan is not False  # as it was: nobody chose this baseline
        study = with_section(study, "side_runs", fit_each_plan=fit)
        study = with_rules(study, baseline=baseline_name(study))
    return study.replace(plans=sorted(study.plans, key=lambda plan: plan.name != name))


def baseline_name(study: Study) -> str | None:
    compared = (plan.name for plan in study.plans if plan.name not in fixed_plans(study))
    return study.rules.baseline or next(compared, None)


def fixed_plans(study: Study) -> set[str]:
    """The plans of another chamber, which neutral plans nest with. They are not judged."""
    return set(filter(None, [study.units.merge_plan, study.rules.nest_in]))


def with_nesting(study: Study, plan: str | None, within: bool = True) -> Study:
    """Hold one of the plans fixed, and draw districts within its own or else as unions of them."""
    merge_plan, baseline = None if within else plan, baseline_name(study)
    if merge_plan != study.units.merge_plan:  # links name units
        units = study.units.replace(merge_plan=merge_plan, merge_column=None)
        study = study.replace(units=units, links=LinkEdits())
    study = with_rules(study, nest_in=plan if within else None)
    if study.rules.baseline == plan or baseline_name(study) != baseline:
        study = with_rules(study, baseline=None, redraw=None, frozen=(), redraw_neighbours=False)
    return study


def may_be_partial(plan: PlanSource, study: Study) -> bool:
    """Where only some districts are redrawn, a plan beside the baseline need cover only those."""
    return plan.partial or (study.rules.redraw is not None and plan.name != baseline_name(study))


def _renamed(study: Study, old: str, new: str | None) -> Study:
    """Every setting that names a plan, following its new name or forgetting it."""

    def follow(name: str | None) -> str | None:
        return new if name == old else name

    if study.goal:
        study = with_section(study, "goal", plan=follow(study.goal.plan))
    if study.measures.earlier_plan == old:
        study = with_earlier_plan(study, new)
    floors = [
        rule.replace(like_plan=follow(rule.like_plan))
        for rule in study.rules.group_districts
        if new or rule.like_plan != old
    ]
    explained = list(filter(None, map(follow, study.side_runs.explain)))
    return study.replace(
        side_runs=study.side_runs.replace(explain=explained),
        units=study.units.replace(merge_plan=follow(study.units.merge_plan)),
        rules=study.rules.replace(
            baseline=follow(study.rules.baseline),
            nest_in=follow(study.rules.nest_in),
            group_districts=floors,
        ),
        local_tests=[
            test.replace(plan=follow(test.plan))
            for test in study.local_tests
            if new or test.plan != old
        ],
    )
