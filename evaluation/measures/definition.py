"""How a measure is declared: a function of `Rankings` under `@measure`, with its formula as its docstring.

The function's keyword parameters are the ones that users may give in its name. Three are special: `rel` defaults to
the track's threshold, `k` is the cut-off (the rankings come already cut), and `level` is a fraction after the `@`.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from evaluation.grouped import Array


class Result(NamedTuple):
    by_topic: Array
    overall: float


Formula = TypeVar("Formula", bound=Callable[..., Array | Result])
Summary = Literal["mean", "sum", "geometric", "own"]


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    function: Callable[..., Array | Result]
    aliases: tuple[str, ...] = ()
    summary: Summary = "mean"
    """With "own", the function returns a `Result`."""
    ranked: bool = True
    higher_is_better: bool = True
    needs_subtopics: bool = False

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @property
    def formula(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def needs_cutoff(self) -> bool:
        return any(
            self.parameters[name].default is inspect.Parameter.empty for name in self.parameters.keys() & {"k", "level"}
        )

    @property
    def options(self) -> dict[str, Any]:
        """What may stand in brackets after the name, with the defaults. `rel` has none of its own."""
        return {
            name: None if name == "rel" else parameter.default
            for name, parameter in self.parameters.items()
            if name not in ("k", "level")
        }


DEFINITIONS: dict[str, Definition] = {}


def measure(name: str, description: str, **traits: Any) -> Callable[[Formula], Formula]:
    def register(function: Formula) -> Formula:
        DEFINITIONS[name] = Definition(name, description, function, **traits)
        return function

    return register


def added_in_order(values: Array) -> float:
    """trec_eval adds from the first topic to the last, and another order can change a printed digit."""
    return float(values.cumsum()[-1]) if len(values) else 0.0


def mean(values: Array) -> float:
    return added_in_order(values) / max(len(values), 1)
