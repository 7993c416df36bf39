"""Ids that differ only in spelling between a campaign's own files, such as `MB001` and `1`."""

import os.path
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from itertools import product
from typing import Any, NamedTuple, Self

from evaluation.problems import InputError, Problem, gettext_noop

SAMPLE = 200
LONGEST_AFFIX = 200
MOST_DIGITS = 64

BAD_RULE = gettext_noop(
    "This is not a rule for rewriting ids. A rule may have strip_prefix, strip_suffix, add_prefix and add_suffix "
    "(text without spaces), digits (a number from 1 to 64) and case (lower or upper)."
)


@dataclass(frozen=True)
class IdRewrite:
    """A rule that respells an id. Its steps apply in the order of its fields; the empty rule changes nothing."""

    strip_prefix: str = ""
    strip_suffix: str = ""
    digits: int | None = None
    """If what is left is a number, pad it with zeros to this many digits and no more. 1 strips leading zeros."""
    case: str | None = None
    add_prefix: str = ""
    add_suffix: str = ""

    def __post_init__(self) -> None:
        affixes = (self.strip_prefix, self.strip_suffix, self.add_prefix, self.add_suffix)
        if not (
            all(map(_is_affix, affixes))
            and (self.digits is None or (type(self.digits) is int and 1 <= self.digits <= MOST_DIGITS))
            and self.case in (None, "lower", "upper")
        ):
            raise InputError(Problem("bad-id-rule", BAD_RULE))

    def __call__(self, id: str) -> str:
        core = id.removeprefix(self.strip_prefix).removesuffix(self.strip_suffix) or id
        if self.digits and core.isascii() and core.isdigit():
            core = core.lstrip("0").zfill(self.digits)
        if self.case:
            core = core.lower() if self.case == "lower" else core.upper()
        return f"{self.add_prefix}{core}{self.add_suffix}"

    def __bool__(self) -> bool:
        return bool(self.as_json())

    def as_json(self) -> dict[str, Any]:
        return {step: value for step, value in asdict(self).items() if value}

    @classmethod
    def from_json(cls, stored: object) -> Self:
        if not isinstance(stored, Mapping) or not set(stored) <= {step.name for step in fields(cls)}:
            raise InputError(Problem("bad-id-rule", BAD_RULE))
        return cls(**stored)


def suggest_rewrite(ids: Collection[str], wanted: Collection[str]) -> IdRewrite | None:
    """The simplest rule that turns `ids` into `wanted`, if the two nearly match.

    A rule is offered only if it pairs off at least half of the smaller side's unmatched ids, leaves more ids matched
    than before, and keeps different ids different.
    """
    have, want = set(ids), set(wanted)
    strays, targets = sorted(have - want), sorted(want - have)
    if not strays or not targets:
        return None
    for rule in _likely_rules(strays, targets):
        rewritten = set(map(rule, have))
        if (
            len(rewritten) == len(have)
            and len(rewritten & want) > len(have & want)
            and 2 * len(rewritten.intersection(targets)) >= min(len(strays), len(targets))
        ):
            return rule
    return None


def near_match(ids: Collection[str], wanted: Collection[str]) -> tuple[str, str] | None:
    """One of `ids` and the one of `wanted` that it seems to mean, if the two sets differ only in spelling."""
    rule = suggest_rewrite(ids, wanted)
    if rule is None:
        return None
    targets = set(wanted).difference(ids)
    return min((id, rule(id)) for id in ids if rule(id) in targets)


class Spelling(NamedTuple):
    prefix: str = ""
    suffix: str = ""
    digits: int | None = None

    def to(self, other: "Spelling") -> IdRewrite:
        prefixes = (self.prefix, other.prefix) if self.prefix != other.prefix else ("", "")
        digits = (other.digits or 1) if self.digits != other.digits else None
        if digits:  # The number has to stand alone to be padded.
            return IdRewrite(self.prefix, self.suffix, digits, None, other.prefix, other.suffix)
        suffixes = (self.suffix, other.suffix) if self.suffix != other.suffix else ("", "")
        return IdRewrite(prefixes[0], suffixes[0], None, None, prefixes[1], suffixes[1])


def _likely_rules(strays: Sequence[str], targets: Sequence[str]) -> list[IdRewrite]:
    """Rules tried on a sample of the smaller side, which alone can be expected to be found in the other."""
    forwards = len(strays) <= len(targets)
    sample, others = (_sample(strays), set(targets)) if forwards else (_sample(targets), set(strays))

    def hits(rule: Callable[[str], str]) -> int:
        return sum(rule(id) in others for id in sample)

    scored = {
        ours.to(theirs): hits(ours.to(theirs) if forwards else theirs.to(ours))
        for ours, theirs in product(_spellings(strays), _spellings(targets))
    }
    for rule in (IdRewrite(case="lower"), IdRewrite(case="upper")):
        scored[rule] = hits(rule) if forwards else len(set(sample).intersection(map(rule, strays)))
    likely = [rule for rule, count in scored.items() if 3 * count >= len(sample)]
    return sorted(likely, key=lambda rule: (-scored[rule], len(rule.as_json()), len(repr(rule))))[:3]


def _spellings(ids: Sequence[str]) -> list[Spelling]:
    """The few ways in which most of these ids can be seen as a prefix, a core and a suffix."""
    sample = _sample(ids)
    around_numbers: Counter[tuple[str, str]] = Counter()
    padding: dict[tuple[str, str], int] = {}
    for id in sample:
        for number in re.finditer("[0-9]+", id[: 2 * LONGEST_AFFIX]):
            around = (id[: number.start()], id[number.end() :])
            around_numbers[around] += 1
            if number[0].startswith("0") and 1 < len(number[0]) <= MOST_DIGITS:
                padding[around] = len(number[0])
    found = [
        Spelling(*around, padding.get(around))
        for around, count in around_numbers.most_common(3)
        if 2 * count >= len(sample)
    ]
    prefixes = _shared_starts(sample)
    suffixes = [start[::-1] for start in _shared_starts([id[::-1] for id in sample])]
    found += [Spelling(prefix, suffix) for prefix, suffix in product(prefixes, suffixes)]
    return [spelling for spelling in dict.fromkeys(found) if _is_affix(spelling.prefix) and _is_affix(spelling.suffix)]


def _shared_starts(ids: Sequence[str]) -> Iterator[str]:
    """Nothing, and what all ids start with up to its first and its last punctuation."""
    shared = os.path.commonprefix(list(ids))  # noqa: RUF071 (these are ids, not paths)
    ends = [mark.end() for mark in re.finditer(r"[\W_]+", shared)]
    return (shared[:end] for end in dict.fromkeys([0, *ends[:1], *ends[-1:]]))


def _sample(ids: Sequence[str]) -> Sequence[str]:
    return ids[:: -(-len(ids) // SAMPLE)]


def _is_affix(text: object) -> bool:
    return isinstance(text, str) and len(text) <= LONGEST_AFFIX and text.isprintable() and " " not in text
