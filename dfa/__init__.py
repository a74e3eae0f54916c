"""Learn deterministic finite automata from labelled strings, or from valid traces alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evogram.dfa.automaton import Automaton
    from evogram.dfa.learning import Result, learn
    from evogram.dfa.mealy import MealyMachine
    from evogram.dfa.methods.custom import Merge
    from evogram.dfa.problems import Problem, problem
    from evogram.dfa.ranking import Anomaly, rank
    from evogram.dfa.sage import Sage, Stepwise
    from evogram.dfa.sample import Sample, read_sample, sample_of, traces_of
    from evogram.dfa.settings import Settings
    from evogram.verdict import Verdict

__all__ = [
    "Anomaly",
    "Automaton",
    "MealyMachine",
    "Merge",
    "Problem",
    "Result",
    "Sage",
    "Sample",
    "Settings",
    "Stepwise",
    "Verdict",
    "learn",
    "problem",
    "rank",
    "read_sample",
    "sample_of",
    "traces_of",
]
_MODULES = (
    "automaton",
    "mealy",
    "sample",
    "ranking",
    "problems",
    "settings",
    "verdict",
    "sage",
    "learning",
    "methods.custom",
)
"""Searched in order of their cost to import: using a saved automaton must not load numba."""


def __getattr__(name: str) -> Any:
    for module in _MODULES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{module}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
