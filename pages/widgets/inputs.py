"""A study's files, read once and kept in memory while they are in use."""

from collections import OrderedDict, defaultdict
from threading import Lock

import streamlit as st

from engine.hosting.studies import StudyFolder
from engine.inputs.model import Inputs
from engine.study.file import study_text
from engine.study.model import Study
from pages.widgets.session import current_study
from pages.widgets.text import do_first, problems

# Enough for a class on precincts, or for one state's blocks. The newest entry always stays.
MOST_ENTRIES = 64
MOST_UNITS = 400_000

_loaded: OrderedDict[tuple[StudyFolder, str], Inputs] = OrderedDict()
_loaded_lock = Lock()
_reading: defaultdict[str, Lock] = defaultdict(Lock)


def cached_inputs(folder: StudyFolder, study: Study) -> Inputs:
    """Stored files never change, so the folder and the study's text identify the result."""
    from engine.inputs.load import load_inputs  # slow to import, and Start does not need it

    key = (StudyFolder(folder.path), study_text(study))
    with _loaded_lock:
        if key in _loaded:
            _loaded.move_to_end(key)
            return _loaded[key]
    with st.spinner("Reading the study's files…", show_time=True), _reading[folder.id]:
        inputs = _loaded.get(key) or load_inputs(study, folder.path, folder.cache)
        _remember(key, inputs)
    return inputs


def _remember(key: tuple[StudyFolder, str], inputs: Inputs) -> None:
    with _loaded_lock:
        _loaded[key] = inputs
        while len(_loaded) > 1 and (len(_loaded) > MOST_ENTRIES or _units_held() > MOST_UNITS):
            _loaded.popitem(last=False)


def _units_held() -> int:
    return sum(len(inputs.population) for inputs in _loaded.values())


def require_inputs() -> Inputs:
    """The open study's data. Otherwise the page says what to do, and stops."""
    folder = current_study()
    study = folder.study
    if study.units.population is None:
        do_first("This study has no population data yet.", "pages/data.py", "Add data")
    with problems():
        return cached_inputs(folder, study)
    with st.container(horizontal=True):
        st.page_link("pages/data.py", label="Check the data", icon=":material/arrow_forward:")
        st.page_link("pages/plans.py", label="Check the plans", icon=":material/arrow_forward:")
    return st.stop()
