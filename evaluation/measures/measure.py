"""A measure with its parameters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from evaluation.grouped import Array
from evaluation.judged import Rankings, ratio
from evaluation.measures.definition import Definition, Parts
from evaluation.measures.sets import harmonic

GEOMETRIC_FLOOR = 1e-5
NAME = re.compile(r"(?P<head>[^()@\s]+)\s*(?:\((?P<options>.*)\))?\s*(?:@\s*(?P<cutoff>[0-9.]+))?", re.ASCII)


class Result(NamedTuple):
    by_topic: Array
    overall: float
    parts: Array
    """A row for each topic, whose sums make the summary: see `Measure.combine`."""


@dataclass(frozen=True)
class Measure:
    name: str
    """As it was typed."""
    definition: Definition = field(repr=False)
    arguments: Mapping[str, Any] = field(repr=False, hash=False)

    @property
    def description(self) -> str:
        """A few words in English, marked for translation."""
        return self.definition.description

    @property
    def formula(self) -> str:
        return self.definition.formula

    @property
    def higher_is_better(self) -> bool:
        return self.definition.higher_is_better

    @property
    def needs_subtopics(self) -> bool:
        return self.definition.needs_subtopics

    @property
    def ranked(self) -> bool:
        """Whether the order of a run matters."""
        return self.definition.ranked and not (self.definition.name == "Judged" and "k" not in self.arguments)

    @property
    def is_mean(self) -> bool:
        """Whether its summary is the plain mean of its topics."""
        return self.definition.summary == "mean"

    @property
    def is_count(self) -> bool:
        return self.definition.summary == "sum"

    def threshold(self, relevant_from: int = 1) -> int | None:
        """The lowest grade that counts as relevant; None for a measure that does not divide the grades in two."""
        if "rel" not in self.definition.parameters or self.definition.is_graded_by(self.arguments):
            return None
        return int(self.arguments.get("rel", relevant_from))

    def needs_every_judgment(self, relevant_from: int) -> bool:
        """Whether it matters where a run puts the documents whose grade is not positive."""
        threshold = self.threshold(relevant_from)
        worth = [*self.arguments.get("gains", ()), *self.arguments.get("chances", ())]
        return (
            self.definition.tells_unjudged
            or self.arguments.get("judged_only", False)
            or (threshold is not None and threshold <= 0)
            or any(grade <= 0 and value for grade, value in worth)
        )

    def label(self, relevant_from: int = 1) -> str:
        """The name, with the threshold where that applies and is not 1. It parses to the same measure."""
        parts = NAME.fullmatch(self.name)
        if not parts or "rel" in self.arguments or self.threshold(relevant_from) in (None, 1):
            return self.name
        options = ",".join(filter(None, [f"rel={relevant_from}", parts["options"]]))
        return f"{parts['head']}({options})" + (f"@{parts['cutoff']}" if parts["cutoff"] else "")

    def score(self, run: Rankings, relevant_from: int = 1) -> Result:
        arguments = {"rel": relevant_from, **self.arguments}
        if arguments.get("judged_only"):
            run = run.judged_only()
        if "k" in arguments:
            run = run.top(arguments["k"])
        taken = {name: value for name, value in arguments.items() if name in self.definition.parameters}
        values = self.definition.function(run, **taken)
        if not isinstance(values, Parts):
            geometric = self.definition.summary == "geometric"
            values = Parts(values, (np.log(np.maximum(values, GEOMETRIC_FLOOR)) if geometric else values,))
        parts = np.array(values.parts, dtype=np.float64).T
        # trec_eval adds from the first topic to the last, and another order can change a printed digit.
        overall = float(self.combine(parts.cumsum(axis=0)[-1], len(parts))) if len(parts) else 0.0
        return Result(values.by_topic.astype(np.float64, copy=False), overall, parts)

    def combine(self, totals: Array, topics: int) -> Array:
        """The summary, from the sums of `Result.parts` over that many topics. The parts are the last axis."""
        first, last = totals[..., 0], totals[..., -1]
        match self.definition.summary:
            case "mean":
                return first / topics
            case "sum":
                return first
            case "geometric":
                return np.asarray(np.exp(first / topics))
            case "ratio":
                return ratio(first, last)
            case "harmonic":
                return harmonic(first / topics, last / topics)
