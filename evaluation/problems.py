"""What is wrong with a user's input: what, where, and what to do about it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

LINES_SHOWN = 10


def gettext_noop(template: str) -> str:
    """Mark a template for translation. The site translates it for each reader; here it stays English."""
    return template


def printable(text: str) -> str:
    """Control characters and other invisible ones are spelt out, so that they reach no terminal or database."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shown(value: object, longest: int = 80) -> str:
    """A value from a file, short and safe enough to be stored in a message."""
    text = "" if value is None else str(value)
    return printable(text[:longest]) + "…" * (len(text) > longest)


def shown_values(values: Mapping[str, object]) -> dict[str, str | int]:
    return {name: value if isinstance(value, int) else shown(value) for name, value in values.items()}


@dataclass(frozen=True)
class Problem:
    """One kind of fault in one input, however often it occurs.

    `template` describes the first occurrence, with `%(name)s` placeholders that `values` fills. The two are kept
    apart so that a stored problem can be shown in any language.
    """

    code: str
    template: str
    values: Mapping[str, str | int | float] = field(default_factory=dict)
    severity: Literal["error", "warning"] = "error"
    file: str = ""
    lines: tuple[int, ...] = ()
    """The first lines that have the fault, at most `LINES_SHOWN`, counted as an editor counts them."""
    count: int = 1

    @property
    def message(self) -> str:
        return self.template % self.values

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.file, f"line {self.lines[0]}" if self.lines else ""]))
        text = f"{place}: {self.message}" if place else self.message
        if len(self.lines) > 1:
            more = ", ..." if self.count > len(self.lines) else ""
            text += f" ({self.count:,} in all: lines {', '.join(map(str, self.lines))}{more})"
        return text

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "lines": list(self.lines)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "lines": tuple(stored["lines"])})


class InputError(ValueError):
    """Input that cannot be used. `problems` holds every kind of fault found, warnings included."""

    def __init__(self, problems: Problem | Iterable[Problem]) -> None:
        self.problems = (problems,) if isinstance(problems, Problem) else tuple(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(str(problem) for problem in self.problems if problem.severity == "error")
