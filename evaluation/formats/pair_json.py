"""Runs and qrels in JSON: nested as `{topic: {document: value}}`, or one record for each pair."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from evaluation.formats.batches import Row, in_batches
from evaluation.formats.faults import DAMAGED_ID, NOT_STORABLE, SPREADSHEET_DAMAGE, Faults
from evaluation.formats.fields import Names, find_roles
from evaluation.formats.json_values import Scanner, as_id, holds_records, records
from evaluation.formats.source import Source
from evaluation.problems import gettext_noop
from evaluation.rows import Batch

Record = tuple[int, Mapping[str, Any]]

NOT_NESTED = gettext_noop(
    'The entry for topic %(topic)s is not understood. Write each topic as "topic": {"document": number, ...}.'
)
MISSING_KEY = gettext_noop("This record has no “%(key)s” (it has: %(keys)s). Add it, or rename one.")


class _Pairs(list):
    """An object's members as they were written, so that a repeated document is seen."""


def read_pair_json(source: Source, head: bytes, names: Names, value: str, needs: Sequence[str]) -> Iterator[Batch]:
    """`value` is the role of a nested number. Each record must have one of the roles in `needs`, if there are any."""
    faults = Faults(source.name)
    found = records(source, head, faults) if holds_records(source, head, names) else _nested(source, value, faults)

    @lru_cache(maxsize=256)
    def keys_by_role(keys: tuple[str, ...]) -> dict[str, str]:
        return {role: keys[at] for role, at in find_roles(keys, names).items()}

    # The first record says which columns the file has.
    first = next(found, None)
    columns = ["topic", "document", *keys_by_role(tuple(first[1] if first else ()))]
    if needs and set(needs).isdisjoint(columns):
        columns.append(needs[0])
    columns = list(dict.fromkeys(columns))
    required = {"topic", "document", *[role for role in needs if role in columns][:1]}

    def rows() -> Iterator[Row]:
        for line, fields in chain([first] if first else [], found):
            keys = keys_by_role(tuple(fields))
            if not required <= keys.keys():
                faults.error("no-key", MISSING_KEY, line, key=min(required - keys.keys()), keys=", ".join(fields))
                continue
            topic, document = as_id(fields[keys["topic"]]), as_id(fields[keys["document"]])
            if "+" in topic + document and (damaged := [*filter(SPREADSHEET_DAMAGE.fullmatch, (topic, document))]):
                faults.error("damaged-id", DAMAGED_ID, line, id=damaged[0])
                continue
            others = [_text(fields[keys[role]]) if role in keys else None for role in columns[2:]]
            yield line, _text(topic), _text(document), *others

    return in_batches(rows(), columns, faults)


def _nested(source: Source, value: str, faults: Faults) -> Iterator[Record]:
    scanner = Scanner(source, _Pairs)
    for line, topic, entries in scanner.members():
        if not isinstance(entries, list):
            faults.error("not-nested", NOT_NESTED, line, topic=topic)
            continue
        for rank, entry in enumerate(entries, 1):
            if isinstance(entry, _Pairs):
                fields = dict(entry)  # Its own names for a topic or a rank outrank those given here.
                yield line, {"topic": topic, **({} if "score" in fields else {"position": rank}), **fields}
            elif not isinstance(entry, tuple | list):
                yield line, {"topic": topic, "document": entry, "rank": rank}
            elif len(entry) == 2 and not isinstance(entry[1], list):
                yield line, {"topic": topic, "document": entry[0], value: entry[1]}
            else:
                faults.error("not-nested", NOT_NESTED, line, topic=topic)
                break
    scanner.take("")


def _text(value: object) -> str | None:
    if isinstance(value, str):
        # A frame cannot hold half a surrogate pair. NUL stands in, so that such an id is still refused.
        return value if value.isascii() else NOT_STORABLE.sub("\0", value)
    return None if value is None else "[…]" if isinstance(value, list | dict) else repr(value)
