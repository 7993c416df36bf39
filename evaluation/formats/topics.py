"""Read topics from any format that holds them, and write them as TREC SGML, TSV or JSON Lines."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from evaluation.formats import json_values, markup_topics
from evaluation.formats.archives import only_file_in
from evaluation.formats.delimited import tab_line
from evaluation.formats.faults import Faults
from evaluation.formats.fields import TOPIC, find_roles
from evaluation.formats.recognition import recognise
from evaluation.formats.source import Source, SourceLike, as_source
from evaluation.formats.tables import Table, text_table, workbook_table
from evaluation.ids import IdRewrite
from evaluation.problems import InputError, Problem, gettext_noop, shown

TEXTS = ("title", "description", "narrative")

NO_TOPICS = gettext_noop("The file holds no topics.")
TOO_MANY = gettext_noop("The file holds more than the limit of %(limit)s topics.")
NOT_A_TABLE = gettext_noop(
    "The format of these topics is not recognised. In a table, put a tab, a comma or a semicolon "
    "between each topic's id and its title."
)
UNKNOWN_HEADER = gettext_noop(
    "This row looks like a header, but its columns are not known (%(labels)s). Head two of them “id” and “title”. "
    "A table may have a title above it only if it has such a header."
)
UNNAMED_COLUMNS = gettext_noop(
    "The table has no header, so its first column was read as the id, its second as the title, and the rest as "
    "other fields. To name them, add a header such as: id, title, description, narrative."
)
REPEATED = gettext_noop("Topic %(id)s is listed twice with different text (first on line %(first)s). Remove one.")
SAME_AGAIN = gettext_noop("Topic %(id)s is listed twice (first on line %(first)s) and was read once.")
NO_TEXT = gettext_noop("Topic %(id)s has no title or other text. Give it one, or remove it.")
NO_TITLE = gettext_noop("Topic %(id)s has no title, only these fields: %(fields)s.")


@dataclass(frozen=True)
class Topic:
    id: str
    title: str = ""
    description: str = ""
    narrative: str = ""
    extra: dict[str, str] = field(default_factory=dict)
    """Every other field, by its name in lower case. One may hold the answer."""


@dataclass(frozen=True)
class Topics:
    topics: list[Topic]
    warnings: tuple[Problem, ...]
    format: str
    skipped: int = 0

    def __iter__(self) -> Iterator[Topic]:
        return iter(self.topics)

    def __len__(self) -> int:
        return len(self.topics)


def read_topics(source: SourceLike, *, skip_bad: bool = False, rewrite: IdRewrite | None = None) -> Topics:
    """With `skip_bad`, bad records are left out and listed among the warnings."""
    found: dict[str, tuple[int, Topic]] = {}
    with only_file_in(as_source(source).in_memory()) as file:
        faults = Faults(file.name, skip_bad=skip_bad)
        try:
            format, records = _records(file, faults)
            for line, record in records:
                if topic := _checked(record, line, faults, rewrite):
                    _add(found, topic, line, faults)
                if len(found) > file.limits.topics:
                    raise file.error("too-many-topics", TOO_MANY, limit=f"{file.limits.topics:,}")
        except InputError as error:
            raise faults.refusal(error) from None
        warnings = faults.finish()
        if not found:
            raise faults.refusal(file.error("empty", NO_TOPICS))
    return Topics([topic for _, topic in found.values()], warnings, format, faults.skipped)


def write_topics(topics: Iterable[Topic], format: Literal["trec", "tsv", "jsonl"] | str) -> Iterator[str]:
    """Topics that have only titles make a TSV of two columns with no header, as retrieval toolkits expect."""
    if format == "trec":
        return (markup_topics.write(it.id, {role: getattr(it, role) for role in TEXTS}, _extra(it)) for it in topics)
    if format == "jsonl":
        return (json.dumps(_flat(topic), ensure_ascii=False) + "\n" for topic in topics)
    if format == "tsv":
        return _tsv([_flat(topic) for topic in topics])
    raise ValueError(f"Topics are written as trec, tsv or jsonl, not {format}.")


def _records(source: Source, faults: Faults) -> tuple[str, Iterator[tuple[int, Topic]]]:
    family, head = recognise(source)
    if family == "markup":
        format, elements = markup_topics.read(source, head, faults)
        return format, ((line, _from_fields(fields)) for line, fields in elements)
    if family == "json":
        objects = json_values.keyed_records(source, head, faults, TOPIC)
        return "json", ((line, _from_fields(fields)) for line, fields in objects)
    table = (
        workbook_table(source, TOPIC, _is_header) if family == "xlsx" else text_table(source, head, TOPIC, _is_header)
    )
    return table.format, _from_table(source, table, faults)


def _is_header(roles: Mapping[str, int]) -> bool:
    return "id" in roles and len(roles) > 1


def _from_fields(fields: Mapping[str, object]) -> Topic:
    texts = {name: text for name, value in fields.items() if (text := json_values.as_text(value).strip())}
    labels = list(texts)
    roles = find_roles(labels, TOPIC)
    if "id" in roles and not json_values.as_id(fields[labels[roles["id"]]]):
        del roles["id"]
    return _topic(labels, list(texts.values()), roles)


def _from_table(source: Source, table: Table, faults: Faults) -> Iterator[tuple[int, Topic]]:
    if not table.roles and table.sample:
        line, first = table.sample[0]
        if table.width < 2:
            raise source.error("unknown-format", NOT_A_TABLE, line)
        if table.has_unknown_header() or (first[1:] and "id" in find_roles(first[:1], TOPIC)):
            raise source.error("unknown-header", UNKNOWN_HEADER, line, labels=shown(", ".join(first)))
        if table.width > 2:
            faults.warn("no-header", UNNAMED_COLUMNS, None)
    labels = [*table.labels, *[""] * table.width][: table.width]
    labels = [label.strip() or f"column {at}" for at, label in enumerate(labels, 1)]
    table.check_id_column(table.roles.get("id", 0), faults)
    for line, cells in table.rows(faults):
        yield line, _topic(labels, [cell.strip() for cell in cells], table.roles or {"id": 0, "title": 1})


def _topic(labels: list[str], texts: list[str], roles: Mapping[str, int]) -> Topic:
    extra: dict[str, str] = {}
    for at, (label, text) in enumerate(zip(labels, texts, strict=False)):
        if text and at not in roles.values():
            name = " ".join(label.lower().split())[:100]
            extra[f"{name} {at + 1}".strip() if name in extra or not name else name] = text
    id, title, description, narrative = (texts[roles[role]] if role in roles else "" for role in ("id", *TEXTS))
    return Topic(id, title, description, narrative, extra)


def _checked(topic: Topic, line: int, faults: Faults, rewrite: IdRewrite | None) -> Topic | None:
    id = rewrite(topic.id) if rewrite and topic.id else topic.id
    if not faults.accepts_id(id, line, topic=True):
        return None
    title, description, narrative = (faults.storable(getattr(topic, role), line) for role in TEXTS)
    extra = {faults.storable(name, line): faults.storable(text, line) for name, text in topic.extra.items()}
    if not title:
        if not (others := [role for role in TEXTS if getattr(topic, role)] + list(extra)):
            faults.error("no-text", NO_TEXT, line, id=id)
            return None
        faults.warn("no-title", NO_TITLE, line, id=id, fields=", ".join(others))
    return Topic(id, title, description, narrative, extra)


def _add(found: dict[str, tuple[int, Topic]], topic: Topic, line: int, faults: Faults) -> None:
    if topic.id not in found:
        found[topic.id] = (line, topic)
    elif found[topic.id][1] == topic:
        faults.warn("repeated-topic", SAME_AGAIN, line, id=topic.id, first=found[topic.id][0])
    else:
        faults.error("duplicate-topic", REPEATED, line, id=topic.id, first=found[topic.id][0])


def _extra(topic: Topic) -> dict[str, str]:
    """The other fields, under names that will not be read back as the id or as a text that everyone sees."""
    names = [name for name in ("id", *TEXTS) if getattr(topic, name)]

    def is_safe(name: str) -> bool:
        return name not in names and len(names) not in find_roles([*names, name], TOPIC).values()

    return {name if is_safe(name) and name != "_id" else f"other {name}": text for name, text in topic.extra.items()}


def _flat(topic: Topic) -> dict[str, str]:
    texts = {role: text for role in TEXTS if (text := getattr(topic, role)) or role == "title"}
    return {"id": topic.id, **texts, **_extra(topic)}


def _tsv(topics: list[dict[str, str]]) -> Iterator[str]:
    labels = list(dict.fromkeys(label for topic in topics for label in topic))
    labels.sort(key=lambda label: ("id", *TEXTS, label).index(label))
    first, *others = [any(map(str.isdigit, topic["id"])) for topic in topics] or [True]
    # With no header, a first id that is a word among numbers would be taken for one.
    if len(labels) > 2 or (not first and (all(others) or find_roles([topics[0]["id"]], TOPIC))):
        yield tab_line(labels)
    for topic in topics:
        yield tab_line([topic.get(label, "") for label in labels])
