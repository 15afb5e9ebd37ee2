"""District Lens: is this districting plan unusual among neutral plans?

    results = districtlens.run("study.toml", out="run")
    print(results.verdict())

Every module and child process is imported through here, so each name is loaded on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from districtlens.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from districtlens.api.alternatives import Alternatives as Alternatives
    from districtlens.api.alternatives import find as find
    from districtlens.api.custom_measure import CustomMeasure as CustomMeasure
    from districtlens.api.in_memory import study_from as study_from
    from districtlens.api.results import Run as Run
    from districtlens.api.results import open_run as open_run
    from districtlens.api.running import run as run
    from districtlens.api.studies import read_study as read_study
    from districtlens.api.verdicts import PlanVerdict as PlanVerdict
    from districtlens.errors import InputError as InputError
    from districtlens.runs.folder import Progress as Progress
    from districtlens.study.study import Study as Study
else:
    _MODULES = {
        "CustomMeasure": "api.custom_measure",
        "Alternatives": "api.alternatives",
        "find": "api.alternatives",
        "study_from": "api.in_memory",
        "Run": "api.results",
        "open_run": "api.results",
        "run": "api.running",
        "read_study": "api.studies",
        "PlanVerdict": "api.verdicts",
        "InputError": "errors",
        "Progress": "runs.folder",
        "Study": "study.study",
    }
    __all__ = list(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
