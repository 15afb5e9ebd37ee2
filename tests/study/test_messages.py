"""Refused settings are explained in words, and leave no key dangling."""

import pytest

from districtlens.errors import InputError
from districtlens.study import editing
from districtlens.study.file import parse_study
from districtlens.study.refused import plain_errors
from districtlens.study.sources import GroupSource
from districtlens.study.undoing import removed
from tests.small_study import small_study


def test_a_file_is_told_its_key_and_a_page_is_not():
    with pytest.raises(InputError) as refusal:
        parse_study(b'[units]\ncrs = "state plane"', "study.toml")
    assert str(refusal.value) == (
        "In units.crs: give the code of a projection, such as EPSG:2264 (it is state plane)."
    )
    with pytest.raises(InputError) as refusal, plain_errors(keyed=False):
        editing.with_rules(small_study(), max_cut_edges=0)
    assert str(refusal.value) == "That cannot be used: it should be at least 1 (it is 0)."


def test_an_unticked_group_takes_its_filter_and_targets_along():
    group = GroupSource(name="St. Paul", count="POP", of="POP")
    study = small_study().replace(
        groups=[group],
        filters=[{"measure": "St. Paul.highest_share", "max": 0.5}, {"measure": "cut_edges"}],
        sampler={"weights": {"group": group.name, "targets": [0.4], "shortfall": 1}},
    )
    unticked = editing.with_ticked(study, group, False)
    assert [each.measure for each in unticked.filters] == ["cut_edges"]
    assert removed(study, unticked) == ['the target shares for "St. Paul"', "a filter"]
