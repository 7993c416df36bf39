"""The Russian catalogue. `python -m tests.catalogue` brings it up to date with the source, and compiles it.

It uses Babel, so that neither it nor its test needs GNU gettext.
"""

import ast
import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
PO = ROOT / "campaign/locale/ru/LC_MESSAGES/django.po"
MO = PO.with_suffix(".mo")
MARKERS = re.compile(r"_|n?p?gettext(_lazy|_noop)?")
PLACEHOLDERS = re.compile(r"%\(\w+\)[-+#\d.]*[a-z]|%[%sd]|\{\w*\}|</?\w[^<>]*>")


def _calls_in_python(source: str) -> Iterator[tuple[str, list[str]]]:
    """Babel's own reader does not look inside f-strings."""
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        if MARKERS.fullmatch(name) and call.args and isinstance(call.args[0], ast.Constant):
            yield name, [argument.value for argument in call.args if isinstance(argument, ast.Constant)]


def messages_in(path: Path) -> Iterator[Message]:
    source = path.read_text("utf-8")
    if path.suffix == ".py":
        for name, texts in _calls_in_python(source) if "gettext" in source else ():
            context = texts.pop(0) if "pgettext" in name else None
            yield Message(tuple(texts[:2]) if name.startswith("n") else texts[0], context=context)
    else:
        calls = "\n".join(line.strip() for line in templatize(source).splitlines())
        for _, text, _, context in extract("python", BytesIO(calls.encode())):
            yield Message(text, context=context)


def key(message: Message) -> tuple[str, str]:
    return message.id[0] if message.pluralizable else message.id, message.context or ""


def forms(texts: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(texts) if isinstance(texts, tuple | list) else [texts or ""]


def source_files() -> list[Path]:
    code = [path for package in ("campaign", "tracks", "evaluation") for path in (ROOT / package).rglob("*.py")]
    return sorted(code + [path for path in (ROOT / "campaign/templates").rglob("*") if path.is_file()])


def in_source() -> dict[tuple[str, str], Message]:
    found: dict[tuple[str, str], Message] = {}
    for path in source_files():
        for message in messages_in(path):
            if message.pluralizable or key(message) not in found:
                found[key(message)] = message
    return found


def read() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file, abort_invalid=True)


def fault(message: Message) -> str:
    """What is wrong with a translation. Russian's first form also serves 21, so each form follows the plural."""
    translations = forms(message.string)
    if not all(translations) or message.fuzzy or len(translations) != (3 if message.pluralizable else 1):
        return "not translated"
    wanted = set(PLACEHOLDERS.findall(forms(message.id)[-1]))
    for text in translations:
        if set(PLACEHOLDERS.findall(text)) != wanted or (wanted and "%" in PLACEHOLDERS.sub("", text)):
            return "other placeholders or tags"
    return ""


def compiled(catalogue: Catalog) -> bytes:
    file = BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def update() -> Catalog:
    """Sorted, unwrapped and without source locations, so that the file changes only when a message does."""
    catalogue = read()
    before = {key(message): message for message in catalogue if message.id}
    for message in before.values():
        catalogue.delete(message.id, message.context)
    for name, message in sorted(in_source().items()):
        old = before.get(name)
        same = old is not None and forms(old.id) == forms(message.id)
        catalogue[message.id] = old if same else message
    with PO.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, ignore_obsolete=True)
    catalogue = read()
    MO.write_bytes(compiled(catalogue))
    return catalogue


if __name__ == "__main__":
    faults = [f"{fault(message)}: {key(message)[0]}" for message in update() if message.id and fault(message)]
    print(*faults, f"Messages to mend in {PO.relative_to(ROOT)}: {len(faults)}", sep="\n")
    sys.exit(bool(faults))
