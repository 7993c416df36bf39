"""The arithmetic of an evaluation campaign. It needs no server and does not import Django.

A name's module is imported when the name is first used, so scoring a run loads neither scipy nor matplotlib.
"""

from typing import TYPE_CHECKING, Any

from evaluation.importing import import_quickly

if TYPE_CHECKING:
    from evaluation import plots as plots
    from evaluation import pooling as pooling
    from evaluation.checking import RunRules as RunRules
    from evaluation.checking import check_run as check_run
    from evaluation.evaluating import Evaluation as Evaluation
    from evaluation.evaluating import Evaluator as Evaluator
    from evaluation.evaluating import InputWarning as InputWarning
    from evaluation.evaluating import evaluate as evaluate
    from evaluation.formats.qrels import read_qrels as read_qrels
    from evaluation.formats.runs import read_run as read_run
    from evaluation.formats.source import Source as Source
    from evaluation.inputs import as_qrels as as_qrels
    from evaluation.inputs import as_run as as_run
    from evaluation.measures import parse_measure as parse_measure
    from evaluation.pooling import depth_pool as depth_pool
    from evaluation.problems import InputError as InputError
    from evaluation.qrels import Qrels as Qrels
    from evaluation.runs import Run as Run
    from evaluation.score_matrix import ScoreMatrix as ScoreMatrix
    from evaluation.scoring import Scorer as Scorer
    from evaluation.significance import compare_runs as compare_runs
    from evaluation.significance import compare_two as compare_two

_MODULES = ("plots", "pooling")
_NAMES = {
    "checking": ("RunRules", "check_run"),
    "evaluating": ("Evaluation", "Evaluator", "InputWarning", "evaluate"),
    "formats.qrels": ("read_qrels",),
    "formats.runs": ("read_run",),
    "formats.source": ("Source",),
    "inputs": ("as_qrels", "as_run"),
    "measures": ("parse_measure",),
    "pooling": ("depth_pool",),
    "problems": ("InputError",),
    "qrels": ("Qrels",),
    "runs": ("Run",),
    "score_matrix": ("ScoreMatrix",),
    "scoring": ("Scorer",),
    "significance": ("compare_runs", "compare_two"),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}


def __dir__() -> list[str]:
    return sorted([*_MODULES, *_HOMES])


if not TYPE_CHECKING:
    __all__ = __dir__()

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_quickly(f"{__name__}.{name}")
        if name in _HOMES:
            return getattr(import_quickly(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
