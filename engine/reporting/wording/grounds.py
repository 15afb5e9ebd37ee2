"""What a verdict rests on."""

from districtlens.analysis.ensemble import Ensemble
from districtlens.analysis.filters import condition
from districtlens.analysis.results import Results
from districtlens.analysis.verdict import p_text
from districtlens.errors import counted
from districtlens.study.study import Filter


def evidence(results: Results, plan: str) -> str:
    results = results.for_plan(plan)
    ensemble, overall = results.ensemble, results.verdict(plan).overall
    worth = ensemble.stability.min_ess
    text = f"Compared with {counted(ensemble.size, 'neutral plan')}"
    whole, which = results.unfiltered, []
    if ensemble.filters:
        which.append(f"those of {whole.size:,} that pass the filters")
    if whole.size < whole.sample.kept:
        which.append(f"taken at even steps from the {whole.sample.kept:,} that the run kept")
    if which:
        text += f" ({', '.join(which)})"
    if ensemble.sample.independent:
        text += ", each drawn independently"
    elif worth is not None:
        text += f", worth about {int(worth):,} independent ones"
    if overall and overall.low < overall.high:
        ends = f"{p_text(overall.low)} to {p_text(overall.high)}"
        if ensemble.sample.independent:
            return f"{text}. Another run would usually give p from {ends}."
        text += f". The 95% interval for p is {ends}"
    return text + "."


def filter_sentence(ensemble: Ensemble, rule: Filter) -> str:
    return f"Filter: {condition(rule, ensemble.measures)}."


def filter_sentences(results: Results) -> list[str]:
    return [filter_sentence(results.ensemble, rule) for rule in results.setup.study.filters]
