"""How the neutral plans are drawn."""

from typing import Literal

from pydantic import Field

from engine.study.base import Section

MOST_STEPS = 10**11


class EnsembleFile(Section):
    path: str


class SamplerSettings(Section):
    method: Literal["recom", "flip", "tree-split", "imported"] = "recom"
    chains: int = Field(4, ge=1, le=64)
    steps: int | None = Field(None, ge=1, le=MOST_STEPS)
    min_steps: int | None = Field(None, ge=1, le=MOST_STEPS)
    max_steps: int | None = Field(None, ge=1, le=MOST_STEPS)
    burn_in: int | None = Field(None, ge=0, le=MOST_STEPS)
    thin: int | None = Field(None, ge=1, le=MOST_STEPS)
    seed: int = Field(1, ge=0, lt=2**63)
    workers: int | None = Field(None, ge=1, le=1024)
    pairs: Literal["cut-edge", "uniform"] = "cut-edge"
    tree: Literal["uniform", "minimum"] | None = None
    files: tuple[EnsembleFile, ...] = Field((), max_length=64)
