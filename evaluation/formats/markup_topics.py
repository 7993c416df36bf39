"""Topics in TREC's SGML and in the XML of TREC, CLEF, FIRE, NTCIR and ROMIP."""

import re
from collections.abc import Iterator, Mapping

from evaluation.formats import markup
from evaluation.formats.faults import Faults
from evaluation.formats.fields import TOPIC
from evaluation.formats.source import Source
from evaluation.problems import gettext_noop

RECORDS = {"top": "trec", "topic": "xml", "query": "xml", "task": "romip"}
# TREC repeats the name of a field at the start of its text.
LABELS = {
    "num": "Number",
    "title": "Topic",
    "desc": "Description",
    "narr": "Narrative",
    "dom": "Domain",
    "smry": "Summary",
    "con": r"Concepts?(?:\(s\))?",
    "fac": r"Factors?(?:\(s\))?",
    "def": r"Definitions?(?:\(s\))?",
    "nat": "Nationality",
    "time": "Time",
}
KNOWN = {*LABELS, "head", "subtopic", "field", "answer", *(name for names in TOPIC.values() for name in names)}
TAGS = {"title": "title", "description": "desc", "narrative": "narr"}

NO_RECORDS = gettext_noop("No topics were found. In SGML or XML, each must be a <top>, <topic>, <query> or <task>.")
TWO_IDS = gettext_noop("This topic has a second <%(tag)s>. The tags between two topics may be missing.")


def read(source: Source, head: bytes, faults: Faults) -> tuple[str, Iterator[tuple[int, dict[str, str]]]]:
    name = markup.first_tag(head, RECORDS)
    if name is None:
        raise source.error("unknown-format", NO_RECORDS)
    topics = ((it.line, _fields(it, faults)) for it in markup.elements(source, name, faults))
    return RECORDS[name], ((line, fields) for line, fields in topics if fields is not None)


def write(id: str, texts: Mapping[str, str], extra: Mapping[str, str]) -> str:
    # After "Number:" a reader drops leading zeros, so an id that has them goes without the label.
    lines = ["<top>", f"<num> {'' if re.fullmatch('0[0-9]+', id) else 'Number: '}{markup.escaped(id)} </num>"]
    for role, tag in TAGS.items():
        if text := markup.escaped(texts[role]):
            labelled = role != "title" or _label("title", text)
            lines.append(f"<{tag}> {LABELS[tag]}:\n{text}\n</{tag}>" if labelled else f"<{tag}> {text} </{tag}>")
    for name, text in extra.items():
        attribute = markup.escaped(name).replace('"', "&quot;")
        lines.append(f'<field name="{attribute}"> {markup.escaped(text)} </field>')
    return "\n".join([*lines, "</top>\n\n"])


def _fields(topic: markup.Element, faults: Faults) -> dict[str, str] | None:
    fields = markup.attributes(topic.attributes)
    tags: set[str] = set()
    for child in markup.children(topic, KNOWN):
        name = re.sub(r"^[a-z]{1,2}-(?=title$|desc$|narr$)", "", child.name)  # CLEF's <EN-title>
        if name in tags and name in ("num", "qid", "id", "identifier"):
            faults.error("two-ids", TWO_IDS, child.line, tag=name)
            return None
        tags.add(name)
        label = _label(name, child.body) if topic.name == "top" else None
        text = _text(child.body[label.end() if label else 0 :])
        attributes = markup.attributes(child.attributes)
        if name == "num" and label and text.isascii() and text.isdigit():
            text = text.lstrip("0") or "0"
        elif name == "title":
            text = text.replace("\n\n", " ")
        elif name == "field":
            name = attributes.get("name", name)
        elif name == "subtopic":
            name = f"subtopic {attributes.pop('number', '')}".strip()
            fields.update({f"{name} {key}": value for key, value in attributes.items()})
        # Repeats are numbered and not joined: a second title may be another language, or a paraphrase.
        fields[f"{name} {len(fields) + 1}" if fields.get(name) and fields[name] != text else name] = text
    if not tags:  # <query id="1">its text</query>
        fields.setdefault("title", _text(markup.without_comments(topic.body)))
    return fields


def _label(name: str, text: str) -> re.Match[str] | None:
    return re.match(rf"\s*+{LABELS[name]}[ \t]*(?::|\n(?=\s*\S))", text, re.IGNORECASE) if name in LABELS else None


def _text(body: str) -> str:
    """Lines are wrapped to fit a screen, so only a blank line is kept as a break."""
    closed = {tag[2].lower() for tag in markup.TAG.finditer(body) if tag[1] or tag[3].endswith("/")}

    def untagged(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        if name in closed or name in KNOWN:
            return "" if name in markup.INLINE - {"br", "p", "li"} else " "
        return tag[0]

    paragraphs = re.split(r"\n[ \t]*+\n", markup.TAG.sub(untagged, body))
    unwrapped = (re.sub(r"[ \t\r\n]+", " ", paragraph).strip() for paragraph in paragraphs)
    return markup.decoded("\n\n".join(filter(None, unwrapped))).strip()
