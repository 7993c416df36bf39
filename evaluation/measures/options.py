"""What each parameter of a measure may be."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

from evaluation.measures.gains import LARGEST_EXPONENT, Gains
from evaluation.problems import InputError, Problem, gettext_noop, shown

LARGEST = 10**15
BAD_VALUE = gettext_noop("In %(name)s, %(parameter)s cannot be %(value)s. It takes values such as: %(example)s.")


class Option(NamedTuple):
    convert: Callable[[Any], Any]
    example: str


def _number(low: float, high: float, kind: type = float) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        if type(value) not in (int, kind) or not low <= value <= high:
            raise ValueError
        return kind(value)

    return convert


def _one_of(*choices: Any) -> Callable[[Any], Any]:
    return lambda value: choices[choices.index(value)]


def _level(value: Any) -> Fraction:
    # A float's shortest decimal form is the one that was typed, so 0.1 is exactly a tenth.
    return Fraction(repr(_number(0, 1)(value))).limit_denominator(10**9)


def _by_grade(low: float, high: float) -> Callable[[Any], Gains]:
    grade, worth = _number(-LARGEST, LARGEST, int), _number(low, high)
    return lambda table: tuple((grade(key), worth(value)) for key, value in dict.items(table))


def _weights(values: Any) -> tuple[float, ...]:
    a, b, c, d = map(_number(-LARGEST, LARGEST), values)
    return a, b, c, d


OPTIONS = {
    "k": Option(_number(1, LARGEST, int), "1, 10, 1000"),
    "level": Option(_level, "0.0, 0.25, 1.0"),
    "levels": Option(lambda values: tuple(map(_level, values)), "[0.2, 0.5, 0.8]"),
    "rel": Option(_number(-LARGEST, LARGEST, int), "1, 2, 3"),
    "judged_only": Option(_one_of(False, True), "True, False"),
    "relative": Option(_one_of(False, True), "True, False"),
    "dcg": Option(_one_of("log2", "exp-log2"), "'log2', 'exp-log2'"),
    "gains": Option(_by_grade(-LARGEST, LARGEST), "{0:0,1:1,2:3}"),
    "chances": Option(_by_grade(0, 1), "{1:0.1,2:0.4}"),
    "max_rel": Option(_number(1, LARGEST_EXPONENT, int), "1, 3, 4"),
    "max_gain": Option(_number(0, LARGEST), "1, 3, 7"),
    "multiple": Option(_number(0, 10**6), "0.5, 2"),
    "p": Option(_number(0, 1 - 1e-12), "0.5, 0.8, 0.95"),
    "p_break": Option(_number(0, 1), "0.1, 0.15"),
    "alpha": Option(_number(0, 1), "0.25, 0.5"),
    "beta": Option(_number(0, 10**6), "0.5, 1, 2"),
    "patience": Option(_number(0, 1), "0.5, 0.8"),
    "weights": Option(_weights, "[2,-1,0,0]"),
    "documents": Option(_number(0, LARGEST, int), "1000, 528155"),
    "version": Option(_one_of(9, 10), "9, 10"),
}


def checked(name: str, parameter: str, value: Any, kind: str = "") -> Any:
    """The value as the measure's function takes it. `kind` names the option where the parameter's name does not."""
    option = OPTIONS[kind or parameter]
    try:
        return option.convert(value)
    except (TypeError, ValueError):
        place = "@" if parameter in ("k", "level") else parameter
        values = {"name": shown(name), "parameter": place, "value": shown(str(value)), "example": option.example}
        raise InputError(Problem("measure-value", BAD_VALUE, values)) from None
