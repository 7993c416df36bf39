"""Runs and qrels in JSON: nested as `{topic: {document: value}}`, or one record for each pair."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from evaluation.formats import tidy
from evaluation.formats.batches import Row, as_frames, in_batches
from evaluation.formats.faults import DAMAGED_ID, NOT_STORABLE, SPREADSHEET_DAMAGE, Faults
from evaluation.formats.fields import Names, find_roles
from evaluation.formats.json_values import Scanner, as_id, holds_records, is_json_lines, line_records, records
from evaluation.formats.source import Source, lines_in
from evaluation.grouped import taken
from evaluation.problems import gettext_noop
from evaluation.rows import Batch

Record = tuple[int, Mapping[str, Any]]
Member = tuple[int, str | None, Any]

WHOLE_NUMBER = r"(?:0|-?[1-9][0-9]{0,17})"
NUMBER = rf"(?:{WHOLE_NUMBER}|-?(?:0|[1-9][0-9]{{0,17}})(?:\.[0-9]+|(?:\.[0-9]+)?[eE][-+]?[0-9]{{1,2}}))"
BYTES_IN_AN_ENTRY = 30

NOT_NESTED = gettext_noop(
    'The entry for topic %(topic)s is not understood. Write each topic as "topic": {"document": number, ...}.'
)
MISSING_KEY = gettext_noop("This record has no “%(key)s” (it has: %(keys)s). Add it, or rename one.")


class _Pairs(list):
    """An object's members as they were written, so that a repeated document is seen."""


def read_pair_json(source: Source, head: bytes, names: Names, value: str, needs: Sequence[str]) -> Iterator[Batch]:
    """`value` is the role of a nested number. Each record must have one of the roles in `needs`, if there are any."""
    faults, is_nested = Faults(source.name), not holds_records(source, head, names)

    @lru_cache(maxsize=256)
    def keys_by_role(keys: tuple[str, ...]) -> dict[str, str]:
        return {role: keys[at] for role, at in find_roles(keys, names).items()}

    # The first record says which columns the file has.
    look, aside = source.quiet(), Faults(source.name)
    _, first = next(_nested(_members(look), value, aside) if is_nested else records(look, head, aside), (0, {}))
    columns = ["topic", "document", *keys_by_role(tuple(first))]
    if needs and set(needs).isdisjoint(columns):
        columns.append(needs[0])
    columns = list(dict.fromkeys(columns))
    required = {"topic", "document", *[role for role in needs if role in columns][:1]}

    def rows(found: Iterable[Record]) -> Iterator[Row]:
        for line, fields in found:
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

    if is_nested and columns[2:] == [value]:
        topics = tidy.tried(_members(source), _member_size, partial(_tidy_topics, value))
        frames = tidy.frames(topics, lambda members: rows(_nested(members, value, faults)), columns)
    elif is_nested:
        frames = as_frames(rows(_nested(_members(source), value, faults)), columns)
    elif is_json_lines(head) and keys_by_role(tuple(first)).keys() == set(columns):
        read = partial(_tidy_lines, first, keys_by_role(tuple(first)))
        lines = tidy.tried(source.numbered_chunks(tidy.PIECE_BYTES), tidy.chunk_size, read)
        frames = tidy.frames(lines, lambda chunks: rows(line_records(lines_in(chunks), faults)), columns)
    else:
        frames = as_frames(rows(records(source, head, faults)), columns)
    return in_batches(frames, columns, faults)


def _members(source: Source) -> Iterator[Member]:
    scanner = Scanner(source, _Pairs)
    yield from scanner.members()
    scanner.take("")


def _member_size(member: Member) -> int:
    return BYTES_IN_AN_ENTRY * (len(member[2]) + 1) if isinstance(member[2], list) else tidy.PIECE_BYTES


def _nested(members: Iterable[Member], value: str, faults: Faults) -> Iterator[Record]:
    for line, topic, entries in members:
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


def _tidy_topics(value: str, members: list[Member]) -> pl.DataFrame | None:
    """The rows, if each member is `"topic": {"document": number, ...}` with plain ids."""
    lines, topics, entries = zip(*members, strict=True)
    if set(map(type, entries)) != {_Pairs}:
        return None
    documents, numbers = (list(map(itemgetter(at), chain.from_iterable(entries))) for at in (0, 1))
    kinds, ids = set(map(type, numbers)), "".join([*topics, *documents])
    if (
        not kinds
        or not kinds <= {int, float}
        or not ids.isprintable()
        or " " in ids
        or ("+" in ids and "#" in ids)
        or "E+" in ids
    ):
        return None
    if int in kinds and not -(2**53) < min(numbers) <= max(numbers) < 2**53:
        return None
    places = np.repeat(np.arange(len(members)), list(map(len, entries)))
    return pl.DataFrame(
        {
            "line": np.array(lines, np.uint32)[places],
            "topic": taken(pl.Series(topics, dtype=pl.String), places),
            "document": pl.Series(documents, dtype=pl.String),
            value: np.array(numbers, np.float64 if float in kinds else np.int64),
        }
    )


def _tidy_lines(first: Mapping[str, Any], keys: Mapping[str, str], chunks: list[tidy.Chunk]) -> pl.DataFrame | None:
    """The rows, if each line has the keys of the `first` record in its order, with plain values of the same kinds.

    Such a line has no escape, so it falls apart at its quotation marks into cells that are always in the same places.
    """
    roles = {key: role for role, key in keys.items()}
    members, places, place = [], {}, 1
    for key, given in first.items():
        if not key.isprintable() or '"' in key or "\\" in key or len(first) > 50 or len(key) > 100:
            return None
        if isinstance(given, str):
            pattern = '"' + (tidy.visible_but('"\\') + "+" if key in roles else r'[^"\\\x00-\x1f]*') + '"'
        else:
            pattern = NUMBER if roles.get(key) in (None, "score", "rank", "grade") else WHOLE_NUMBER
        members.append(f'"{pl.escape_regex(key)}": ?{pattern}')
        step = 2 if isinstance(given, str) else 1
        if key in roles:
            places[roles[key]] = place + step
        place += 2 * step
    frame = tidy.cells(chunks, rf"\{{{', ?'.join(members)}\}}", '"', places)
    if frame is None or tidy.may_be_damaged(frame, "topic", "document"):
        return None
    numbers = [role for role, key in keys.items() if not isinstance(first[key], str)]
    return frame.with_columns(pl.col(numbers).str.strip_chars(":, }"))


def _text(value: object) -> str | None:
    if isinstance(value, str):
        # A frame cannot hold half a surrogate pair. NUL stands in, so that such an id is still refused.
        return value if value.isascii() else NOT_STORABLE.sub("\0", value)
    return None if value is None else "[…]" if isinstance(value, list | dict) else repr(value)
