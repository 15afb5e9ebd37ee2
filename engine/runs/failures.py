"""Saying why no plan could be drawn, and what would help."""

from contextlib import suppress

import numpy as np
import pandas as pd

from districtlens.data.files.spreadsheets import csv_bytes
from districtlens.errors import InputError, listing
from districtlens.runs.folder import RunFolder
from districtlens.sampling.kernels.parts import separate_parts
from districtlens.sampling.kernels.problem import with_tolerance
from districtlens.sampling.kernels.random import generator
from districtlens.sampling.kernels.trees import new_tree_sampler
from districtlens.sampling.methods.starts import fault_of
from districtlens.sampling.methods.tree_split import (
    NoBalancedPlanError,
    RulesNotMetError,
    balanced_plan,
)
from districtlens.sampling.setup import Setup
from districtlens.storage import atomic

OFFERED_TOLERANCES = (0.001, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.5)


def explain_imbalance(setup: Setup) -> NoBalancedPlanError:
    """Name the coarsest units, and look for the nearest tolerance that works."""
    recipe, tolerance, inside = setup.unweighted, setup.tolerance, setup.scope.inside
    ids, people = setup.inputs.geography.ids[inside], setup.inputs.population[inside]
    largest = np.argsort(-people, kind="stable")[:3]
    named = listing(f"{ids[unit]} ({people[unit]:,.0f})" for unit in largest)
    districts, tree_sampler = (
        recipe.problem.districts,
        new_tree_sampler(recipe.problem, minimum=False),
    )
    each = " a seat" * bool(recipe.problem.seats.max() > 1)
    message = (
        f"No balanced plan of {districts} connected districts was found within "
        f"{100 * tolerance:.3g}% of the ideal. The units are too coarse, or too thinly connected: "
        f"the ideal is about {setup.ideal:,.0f} people{each}, and the largest units are "
        f"{named}. The search cannot prove that there is no such plan."
    )
    for wider in (t for t in OFFERED_TOLERANCES if t > tolerance):
        with suppress(NoBalancedPlanError):
            for attempt in range(3):
                problem = with_tolerance(recipe.problem, wider)
                balanced_plan(
                    problem, separate_parts(problem), tree_sampler, generator(attempt), 0.2
                )
            advice = f"A tolerance of {100 * wider:g}% works. Use that, or smaller units."
            return NoBalancedPlanError(f"{message} {advice}", wider)
    return NoBalancedPlanError(
        f"{message} Use smaller units, link more of them, or widen the tolerance."
    )


def require_a_choice(setup: Setup) -> None:
    if not np.not_equal(*setup.scope.assignment[setup.scope.graph.edges.T]).any():
        raise InputError(
            f"Districts {listing(setup.scope.labels)} do not touch each other, so redrawing them "
            "can only give the same plan. Add districts that border them, or redraw their "
            "neighbours too."
        )


def obeying_plan(setup: Setup) -> str | None:
    """The first of the study's plans from which a chain could start."""
    searched = {plan.name for plan in setup.study.plans if plan.search}
    for name, own in setup.scopes.items():
        eligible = own.graph is setup.scope.graph and name not in searched
        if eligible and not fault_of(setup.unweighted.problem, own.assignment):
            return name
    return None


def explain_breach(run: RunFolder, setup: Setup, error: RulesNotMetError) -> InputError:
    """Saves the nearest plan, and says whether one of the study's own meets the rules."""
    if error.nearest is None:
        return error
    scope, rules = setup.scope, [rule for rule in setup.rules if rule.binds]
    labels = np.array(scope.labels, object)[scope.renumber_like_own(error.nearest)]
    with atomic(run.nearest_file) as file:
        ids = setup.inputs.geography.ids[scope.inside].astype(object)
        file.write(csv_bytes(pd.DataFrame({"id": ids, "District": labels})))
    missed = listing(
        f"{rule.count(found)} where the rule is {rule.demand}"
        for rule, found in zip(rules, setup.figures(scope, error.nearest, rules), strict=True)
        if not rule.allows(found)
    )
    nearest = f"The nearest plan ({run.nearest_file.name} in the run's folder) has {missed}."
    if name := obeying_plan(setup):
        first = "" if setup.scopes[name] is scope else "make it the baseline and "
        return RulesNotMetError(
            f"“{name}” obeys every rule, so they can be met, but fresh starts did not get "
            f"there. {nearest} Ease that rule, or {first}start ReCom's chains from that plan "
            '(method = "recom" and start = "plan" in a study file).'
        )
    return RulesNotMetError(
        "The search found no plan that obeys every rule, which does not prove that there is none. "
        f"{nearest} Ease that rule, or add a plan that obeys it to start from."
    )
