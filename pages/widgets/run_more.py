"""The settings that a newcomer never needs."""

from functools import partial
from typing import Any

import streamlit as st

from engine.hosting.studies import StudyFolder
from engine.inputs.model import COUNTIES, Inputs
from engine.runs.plan_files import ENDINGS
from engine.sampling.catalogue import SAMPLERS
from engine.sampling.scope import find_plan
from engine.study.editing import typed_labels, with_method, with_rules, with_sampler
from engine.study.model import Study
from pages.widgets.drafts import action, clear_upload, save, setting, units_of, uploaded
from pages.widgets.method_options import method_options
from pages.widgets.run_rules import percent_of, share_of
from pages.widgets.text import plain, problems

REGION_KEEPING = {
    "match": "Match the plan",
    1.0: "Favour firmly",
    "whole": "Never split",
    "ignore": "Only count splits",
}
IDEALS = {
    None: "Automatic",
    "jurisdiction": "The whole jurisdiction's",
    "region": "The redrawn area's own",
}


def more_settings(folder: StudyFolder, inputs: Inputs) -> None:
    names = ["Method", "More rules", "Towns and communities", "Group districts", "Measures"]
    shows = (_method, _more_rules, _regions, _group_rules, _measures)
    for tab, show in zip(st.tabs(names, key="more", on_change="rerun"), shows, strict=True):
        if tab.open:
            with tab:
                show(folder, inputs)


def _optional(
    folder: StudyFolder, study: Study, section: str, key: str, label: str, **looks: Any
) -> None:
    """A number that may be left blank."""
    change = with_rules if section == "rules" else with_sampler
    value = getattr(getattr(study, section), key)
    looks = {"min_value": 0, "placeholder": "Off" if section == "rules" else "Automatic", **looks}
    st.number_input(
        label,
        value=None,
        **looks,
        **setting(folder, key, value, lambda new: change(study, **{key: new})),
    )


def _method(folder: StudyFolder, inputs: Inputs) -> None:
    study, sampler = inputs.study, inputs.study.sampler
    st.selectbox(
        "Method",
        SAMPLERS,
        format_func=lambda name: SAMPLERS[name].title,
        width=320,
        **setting(folder, "method", sampler.method, lambda name: with_method(study, name)),
    )
    st.caption(SAMPLERS[sampler.method].advice)
    if sampler.method == "imported":
        _ensemble_files(folder, study)
    elif (chosen := method_options(sampler, inputs)) != sampler and folder.writable:
        save(folder, study.replace(sampler=chosen))
    first, second, third = st.columns(3)
    with first:
        _optional(
            folder,
            study,
            "sampler",
            "steps",
            "Steps per chain",
            placeholder="Until stable",
            step=1000,
        )
        _optional(
            folder, study, "sampler", "max_steps", "Budget: give up after so many steps", step=1000
        )
    with second:
        _optional(folder, study, "sampler", "burn_in", "First steps to discard (burn-in)", step=100)
        _optional(folder, study, "sampler", "thin", "Keep one plan in (thinning)")
    with third:
        _optional(
            folder, study, "sampler", "chains", "Chains", help="A verdict needs at least four."
        )
        _optional(
            folder, study, "sampler", "seed", "Seed", help="The same seed gives the same plans."
        )


def _ensemble_files(folder: StudyFolder, study: Study) -> None:
    files = study.sampler.files
    if paths := uploaded(folder, "One file for each chain", "ensemble", type=list(ENDINGS)):
        with problems():
            clear_upload("ensemble")
            save(folder, with_sampler(study, files=(*files, *({"path": path} for path in paths))))
    if files:
        st.caption(plain(", ".join(file.path.rpartition("/")[2] for file in files)))
        action(folder, "Remove these files", "no-files", lambda: with_sampler(study, files=()))


def _more_rules(folder: StudyFolder, inputs: Inputs) -> None:
    study, rules = inputs.study, inputs.study.rules
    baseline = find_plan(inputs, rules.baseline)
    first, second, third = st.columns(3)
    with first:
        st.selectbox(
            "Baseline plan",
            [plan.name for plan in inputs.plans],
            help="The automatic tolerance, the county splits to match and the districts to redraw "
            "are read from this plan.",
            **setting(
                folder, "baseline", baseline.name, lambda name: with_rules(study, baseline=name)
            ),
        )
        st.text_input(
            "Districts to freeze",
            placeholder="None",
            **setting(
                folder,
                "frozen",
                ", ".join(rules.frozen),
                lambda text: with_rules(study, frozen=typed_labels(text, baseline.labels)),
            ),
        )
        st.selectbox(
            "Ideal population, where only part is redrawn",
            list(IDEALS.values()),
            **setting(
                folder,
                "ideal",
                IDEALS[rules.ideal],
                lambda new: with_rules(study, ideal={v: k for k, v in IDEALS.items()}[new]),
            ),
        )
    with second:
        meaning = "A cut edge is a border between two units that is also a district line."
        _optional(folder, study, "rules", "max_cut_edges", "Most cut edges", help=meaning)
        _optional(
            folder,
            study,
            "rules",
            "max_cut_edge_multiple",
            "…or as a multiple of the plan's",
            min_value=0.0,
            step=0.1,
        )
        st.number_input(
            "…or as a percentage of all edges",
            0.0,
            100.0,
            None,
            step=1.0,
            placeholder="Off",
            **setting(
                folder,
                "edge-share",
                percent_of(rules.max_cut_edge_share),
                lambda new: with_rules(study, max_cut_edge_share=share_of(new)),
            ),
        )
    if COUNTIES in inputs.regions:
        with third:
            _optional(folder, study, "rules", "max_county_splits", "Most counties split")
            st.checkbox(
                "Never split a county",
                **setting(
                    folder,
                    "whole",
                    rules.counties == "whole",
                    lambda on: with_rules(study, counties="whole" if on else None),
                ),
            )


def _listed(folder: StudyFolder, study: Study, key: str, sentences: list[str]) -> None:
    """The entries of a list of rules, each with a button that removes it."""
    entries = getattr(study.rules, key)
    for position, sentence in enumerate(sentences):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(sentence))
            rest = entries[:position] + entries[position + 1 :]
            action(
                folder,
                "Remove",
                f"{key}-{position}",
                partial(with_rules, study, **{key: rest}),
                type="tertiary",
            )


def _regions(folder: StudyFolder, inputs: Inputs) -> None:
    study, regions = inputs.study, inputs.study.rules.regions
    st.caption("Any column that names towns or communities can be treated as counties are.")
    _listed(
        folder,
        study,
        "regions",
        [
            f"{each.name}: {REGION_KEEPING.get(each.keep, f'strength {each.keep}')}"
            + ("" if each.max_splits is None else f"; at most {each.max_splits} split")
            for each in regions
        ],
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        column = st.selectbox("Column", units_of(folder, study).columns.names, index=None)
        keep = st.selectbox(
            "Treatment", list(REGION_KEEPING), format_func=REGION_KEEPING.__getitem__
        )
        most = st.number_input("Most split", 0, value=None, placeholder="No cap")
        rule = {"name": f"{column} areas", "column": column, "keep": keep, "max_splits": most}
        if column:
            action(
                folder,
                "Add this rule",
                "add-region",
                lambda: with_rules(study, regions=(*regions, rule)),
            )


def _group_rules(folder: StudyFolder, inputs: Inputs) -> None:
    study, floors = inputs.study, inputs.study.rules.group_districts
    st.caption("Sampling is blind to race unless you add a rule here. The findings will say so.")
    _listed(
        folder,
        study,
        "group_districts",
        [
            (
                f"As many districts as “{each.like_plan}” has"
                if each.like_plan
                else f"At least {each.districts} districts"
            )
            + f" over {percent_of(each.share):g}% {each.group}"
            for each in floors
        ],
    )
    if not study.groups:
        st.page_link("pages/data.py", label="Add a group first", icon=":material/arrow_forward:")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        group = st.selectbox("Group", [group.name for group in study.groups])
        share = share_of(st.number_input("Share (%)", 0.0, 100.0, 50.0, 1.0, format="%g"))
        count = st.number_input(
            "Districts over it", 0, value=None, placeholder="As many as the plan"
        )
        like = find_plan(inputs, study.rules.baseline).name if count is None else None
        rule = {"group": group, "share": share, "districts": count, "like_plan": like}
        action(
            folder,
            "Add this rule",
            "add-floor",
            lambda: with_rules(study, group_districts=(*floors, rule)),
        )


def _measures(folder: StudyFolder, inputs: Inputs) -> None:
    study, measures = inputs.study, inputs.study.measures
    st.caption("These change only how plans are scored, so a finished run needs no new plans.")

    def changed(**changes: object) -> Study:
        return study.replace(measures=measures.replace(**changes))

    first, second = st.columns(2)
    first.number_input(
        "A district is competitive within so many points of a tie",
        step=0.5,
        format="%g",
        **setting(
            folder,
            "margin",
            percent_of(measures.competitive_margin),
            lambda new: changed(competitive_margin=share_of(new)),
        ),
    )
    second.selectbox(
        "Earlier plan, to measure how many people stay in their district's core",
        [plan.name for plan in inputs.plans],
        index=None,
        placeholder="None",
        **setting(
            folder, "earlier", measures.earlier_plan, lambda name: changed(earlier_plan=name)
        ),
    )
    for position, group in enumerate(study.groups):
        low, high = (percent_of(end) or 0.0 for end in group.band)
        first.slider(
            f"{plain(group.name)}: band to shade and count (%)",
            0.0,
            100.0,
            (low, high),
            0.5,
            format="%g",
            **setting(
                folder, f"band-{position}", (low, high), partial(_with_band, study, position)
            ),
        )


def _with_band(study: Study, position: int, percents: tuple[float, float]) -> Study:
    groups = list(study.groups)
    groups[position] = groups[position].replace(band=tuple(map(share_of, percents)))
    return study.replace(groups=groups)
