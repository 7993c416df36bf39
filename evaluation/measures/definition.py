"""How a measure is declared: a function of `Rankings` under `@measure`, with its formula as its docstring.

The function's keyword parameters are the ones that users may give in its name. Three are special: `rel` defaults to
the track's threshold, `k` is the cut-off (the rankings come already cut), and `level` is a fraction after the `@`.
"""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from evaluation.grouped import Array


class Parts(NamedTuple):
    """What a function returns if its summary needs more of each topic than the topic's value."""

    by_topic: Array
    parts: tuple[Array, ...]


Formula = TypeVar("Formula", bound=Callable[..., Array | Parts])
Summary = Literal["mean", "sum", "geometric", "ratio", "harmonic"]


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    function: Callable[..., Array | Parts]
    aliases: tuple[str, ...] = ()
    summary: Summary = "mean"
    """The last two are of two `Parts`: the ratio of their sums, and the harmonic mean of their means."""
    ranked: bool = True
    higher_is_better: bool = True
    needs_subtopics: bool = False
    tells_unjudged: bool = False
    """It tells a retrieved document of grade 0 or less from one that is not in the qrels."""
    instead_of_rel: str = ""
    """A parameter that gives each grade a value of its own, so that no threshold applies."""

    def is_graded_by(self, arguments: Collection[str]) -> bool:
        return self.instead_of_rel in arguments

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
