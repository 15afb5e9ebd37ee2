"""Changes that the Run and Findings pages make to a study."""

import re
from typing import Any

from engine.errors import InputError
from engine.study.model import Study
from engine.study.sampler import SamplerSettings


def with_rules(study: Study, **changes: Any) -> Study:
    return study.replace(rules=study.rules.replace(**changes))


def with_sampler(study: Study, **changes: Any) -> Study:
    return study.replace(sampler=study.sampler.replace(**changes))


def with_method(study: Study, method: str) -> Study:
    """Spacing, length and options go back to the new method's own defaults."""
    kept = study.sampler.model_dump(include={"chains", "seed", "workers"})
    return study.replace(sampler=SamplerSettings.model_validate({"method": method, **kept}))


def with_run_settings(study: Study, ran: Study) -> Study:
    return study.replace(rules=ran.rules, sampler=ran.sampler)


def doubled(study: Study, filled: SamplerSettings, steps: int) -> Study:
    """The study with chains twice as long as `steps`. `filled` has the defaults it ran with."""
    longer: dict[str, int | None] = {"min_steps": 2 * steps}
    if study.sampler.steps:
        longer = {"steps": 2 * steps}
    elif study.sampler.max_steps:
        longer["max_steps"] = max(study.sampler.max_steps, 2 * steps)
    if study.sampler.steps or study.sampler.max_steps:  # the default spacing follows these
        longer |= {"burn_in": filled.burn_in, "thin": filled.thin}
    return with_sampler(study, **longer)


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
