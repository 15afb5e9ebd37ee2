"""Checking a sampler's settings, so that none is dropped in silence."""

from collections.abc import Sequence
from typing import Any

from districtlens.data.inputs import COUNTIES
from districtlens.errors import InputError, listing, suggestion
from districtlens.sampling.catalogue import SAMPLERS, sampler_of
from districtlens.sampling.score import split_weight
from districtlens.study.refused import plain_errors
from districtlens.study.sampler_settings import SamplerSettings

# Every option of every method, with its default.
DEFAULTS = {
    key: field.default
    for sampler in SAMPLERS.values()
    for key, field in sampler.options.model_fields.items()
}


def changed_options(settings: SamplerSettings) -> dict[str, Any]:
    return {key: value for key, value in settings.options.items() if value != DEFAULTS.get(key)}


def check_names(settings: SamplerSettings) -> None:
    """Refuse an unknown method or option, and a value that the option cannot have."""
    if settings.method and settings.method not in SAMPLERS:
        nearest = suggestion(settings.method, SAMPLERS)
        raise InputError(f'In sampler: "{settings.method}" is not a method. {nearest}')
    for key in sorted(settings.options.keys() - DEFAULTS.keys()):
        nearest = suggestion(key, [*SamplerSettings.model_fields, *DEFAULTS])
        raise InputError(f'In sampler: "{key}" is not a setting. {nearest}')
    with plain_errors():
        for sampler in SAMPLERS.values():
            sampler.options.of(settings)


def options_read(settings: SamplerSettings) -> dict[str, Any]:
    """The options that have an effect under these settings, with their values."""
    sampler = sampler_of(settings)
    options = sampler.options.of(settings)
    idle = options.idle(_with_weights(settings))
    return {key: value for key, value in options if key not in idle}


def checked_settings(settings: SamplerSettings, favoured: Sequence[str]) -> SamplerSettings:
    """With the method's defaults filled in. `favoured` names the regions to keep together."""
    sampler, settings = sampler_of(settings), _with_weights(settings)
    read, idle = options_read(settings), sampler.options.of(settings).idle(settings)
    unread = [key for key in changed_options(settings) if key not in read]
    unread += ["weights"] * bool(settings.weights and not sampler.weights)
    unread += ["files"] * bool(settings.files and sampler.name != "imported")
    if unread:
        why = f" without {idle[unread[0]]}" if len(unread) == 1 and unread[0] in idle else ""
        raise InputError(
            f"{sampler.title} has no use for the setting {listing(unread)}{why}. Remove it, or "
            "choose another method."
        )
    uniform = sampler.favours_regions and read.get("tree") == "uniform"
    refused = [name for name in favoured if not (sampler.hierarchical and name == COUNTIES)]
    if refused and (uniform or sampler.hierarchical or not sampler.favours_regions):
        who = "ReCom with uniform trees" if uniform else sampler.title
        weigh = " or weight" if sampler.weights else ""
        raise InputError(
            f"{who} cannot favour keeping {listing(refused)} together. Use ReCom with minimum "
            f"trees, or ignore them and cap{weigh} their splits instead."
        )
    if "tree" in read:
        read["tree"] = read["tree"] or ("minimum" if favoured else "uniform")
    return settings.with_options(read)


def _with_weights(settings: SamplerSettings) -> SamplerSettings:
    sampler = sampler_of(settings)
    return (
        settings.replace(weights=settings.weights or sampler.weights)
        if sampler.needs_weights
        else settings
    )


def steers(settings: SamplerSettings, column: str) -> bool:
    """Whether the options lean towards keeping these regions whole, whatever the rules say."""
    fills_counties = column == COUNTIES and "county" in settings.options.get("fill", "")
    return fills_counties or split_weight(settings, column) > 0
