"""JSON and JSON Lines, read one value at a time so that memory holds a record and not the file."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from evaluation.formats.faults import Faults
from evaluation.formats.fields import Names, find_roles
from evaluation.formats.source import LINE_TOO_LONG, Source
from evaluation.problems import InputError, gettext_noop

SPACE = re.compile(r"\s*")
# The second line opens an object, and the first does not end as if it led into that.
TWO_OBJECT_LINES = re.compile(rb"\s*+\{[^\n]*[^\s\[{:,][ \t]*+\n\s*+\{")

BAD_JSON = gettext_noop("This is not valid JSON (%(reason)s). Correct it, or write the file again.")
NOT_AN_OBJECT = gettext_noop('A record must be a JSON object, such as {"id": "1", "text": "..."}.')


class Scanner:
    def __init__(self, source: Source, pairs_hook: Callable[[list], Any] | None = None) -> None:
        self.source = source
        self.pieces = source.texts()
        self.decoder = json.JSONDecoder(strict=False, object_pairs_hook=pairs_hook)
        self.text, self.at, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            space = SPACE.match(self.text, self.at)
            self._advance(space.end() if space else self.at)
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def take(self, *expected: str) -> str:
        found = self.peek()
        if found not in expected:
            raise self._invalid(f"Expecting {' or '.join(expected) or 'the end'}", self.at)
        self.at += len(found)
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self.decoder.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                at_the_end = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                if not (at_the_end and self._read_more()):
                    raise self._invalid(error.msg, error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._invalid(type(error).__name__, self.at) from None
            else:
                if end < len(self.text) - 16 or not self._read_more():  # A number may go on in the next piece.
                    self._advance(end)
                    return value

    def members(self) -> Iterator[tuple[int, str | None, Any]]:
        """The line, key and value of each member of the object or array that comes next."""
        end = "}" if self.take("{", "[") == "{" else "]"
        while self.peek() != end:
            line, key = self.line, None
            if end == "}":
                if self.peek() != '"':
                    raise self._invalid("Expecting a name in double quotes", self.at)
                key = self.value()
                self.take(":")
            yield line, key, self.value()
            if self.peek() != end:
                self.take(",")
        self.take(end)

    def _advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def _read_more(self) -> bool:
        if len(self.text) - self.at > (limit := self.source.limits.line_bytes):
            raise self.source.error("line-too-long", LINE_TOO_LONG, self.line, limit=f"{limit:,}")
        # Doubling keeps the retries on a large value linear.
        more = "".join(islice(filter(None, self.pieces), 1 + ((len(self.text) - self.at) >> 20)))
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def _invalid(self, reason: str, at: int) -> InputError:
        return self.source.error("bad-json", BAD_JSON, self.line + self.text.count("\n", self.at, at), reason=reason)


def holds_records(source: Source, head: bytes, names: Names) -> bool:
    """Whether each object at the top is a record, and not one mapping from ids to their values."""
    if not head.lstrip().startswith(b"{") or TWO_OBJECT_LINES.match(head):
        return True
    members = list(islice(_first_members(source), 30))
    if any(wraps for _, _, wraps in members):
        return not find_roles([key for key, scalar, _ in members if scalar], names).keys().isdisjoint({"id", "topic"})
    return bool(find_roles([key for key, scalar, _ in members if scalar], names))


def _first_members(source: Source) -> Iterator[tuple[str, bool, bool]]:
    scanner, size = Scanner(source.quiet()), 0
    for _, key, value in scanner.members():
        yield key or "", not isinstance(value, dict | list), _is_list_of_records(value)
        if (size := size + len(str(value))) > source.limits.line_bytes:
            return


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def records(source: Source, head: bytes, faults: Faults) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of JSON Lines, of an array, or of a file in which they are spread over many lines."""
    return line_records(source.lines(), faults) if is_json_lines(head) else _spread(source, faults)


def is_json_lines(head: bytes) -> bool:
    return bool(TWO_OBJECT_LINES.match(head)) or (head.lstrip().startswith(b"{") and b"\n" not in head.strip())


def keyed_records(source: Source, head: bytes, faults: Faults, names: Names) -> Iterator[tuple[int, dict[str, Any]]]:
    """As `records`, and also `{"1": "text"}`, `{"1": {...}}` and `{"topics": [{...}]}`."""
    return records(source, head, faults) if holds_records(source, head, names) else _mapping(source, faults)


def line_records(lines: Iterable[tuple[int, str]], faults: Faults) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = json.JSONDecoder(strict=False).raw_decode
    for line, text in lines:
        if not (text := text.strip()):
            continue
        try:
            value, end = decode(text)
        except (ValueError, RecursionError) as error:
            faults.error("bad-json", BAD_JSON, line, reason=getattr(error, "msg", type(error).__name__))
            continue
        if end < len(text):
            faults.error("bad-json", BAD_JSON, line, reason="Extra data")
        elif isinstance(value, dict):
            yield line, value
        else:
            faults.error("not-an-object", NOT_AN_OBJECT, line)


def _spread(source: Source, faults: Faults) -> Iterator[tuple[int, dict[str, Any]]]:
    scanner = Scanner(source)
    while start := scanner.peek():
        for line, _, value in scanner.members() if start == "[" else [(scanner.line, None, scanner.value())]:
            if isinstance(value, dict):
                yield line, value
            else:
                faults.error("not-an-object", NOT_AN_OBJECT, line)


def _mapping(source: Source, faults: Faults) -> Iterator[tuple[int, dict[str, Any]]]:
    is_wrapper = any(wraps for _, _, wraps in islice(_first_members(source), 30))
    scanner = Scanner(source)
    for line, key, value in scanner.members():
        if not is_wrapper:
            values = [{**value, "_id": key} if isinstance(value, dict) else {"_id": key, "text": value}]
        else:
            values = value if _is_list_of_records(value) else []
        for record in values:
            if isinstance(record, dict):
                yield line, record
            else:
                faults.error("not-an-object", NOT_AN_OBJECT, line)
    scanner.take("")


def as_text(value: object) -> str:
    """A value as a field's text. Whole numbers lose the `.0` that a data frame gave them."""
    if isinstance(value, str):
        return value
    if value is None or value == {} or value == [] or value != value:  # NaN is how pandas writes nothing.
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < 2**53 else f"{value:.5E}"
    return json.dumps(value, ensure_ascii=False)


def as_id(value: object) -> str:
    return "" if isinstance(value, dict | list | bool) else as_text(value).strip()
