"""The reference to the measures, made from their definitions. docs/measures.md is `as_markdown()`."""

import textwrap
from collections.abc import Iterable

from evaluation.measures.catalogue import FAMILIES
from evaluation.measures.definition import Definition
from evaluation.measures.trec_names import TREC_MEASURES

NOTATION = (
    "For one topic, R is the number of relevant documents in the qrels, N the judged non-relevant, n the retrieved, "
    "h the relevant retrieved, and h(k) those in the top k. A zero denominator gives 0. Unjudged documents count as "
    "non-relevant. Unless a formula says otherwise, a run's figure is the mean over the judged topics."
)
NAMES = """\
A name is a measure, then any parameters in brackets, then any cut-off after `@`, as in ir_measures: `AP`, `nDCG@10`,
`P(rel=2)@10`, `nDCG(gains={0:0,1:1,2:3})@20`. trec_eval's spellings work too: `map`, `P_10`, `ndcg_cut.10`.

| Part | Meaning |
|---|---|
| `@k` | Only the top k count. Every measure that depends on order takes it; those shown with it need it |
| `rel=` | The lowest relevant grade. By default it is the track's, or 1 |
| `judged_only=True` | Drop unjudged documents from the run first. Every measure takes it |
| `gains=` | A gain for each grade. Except in RBP, an unlisted grade is its own gain |

A negative grade means pooled but not judged, unless a track's scale declares it judged."""


def usage(definition: Definition) -> str:
    cutoff = "@r" if "level" in definition.parameters else "@k"
    return definition.name + cutoff * definition.needs_cutoff


def parameters(definition: Definition) -> list[str]:
    return [
        name if default is None else f"{name}={default!r}".replace(" ", "")
        for name, default in definition.options.items()
    ]


def other_names(definition: Definition) -> list[str]:
    trec = [
        name + {"k": "_k", "level": "_r", "multiple": "_m"}.get(each.takes, "")
        for name, each in TREC_MEASURES.items()
        if each.ours == definition.name and name != definition.name
    ]
    return [*definition.aliases, *trec]


def explanation(definition: Definition) -> str:
    return f"{definition.description}. {definition.formula}" + " Lower is better." * (not definition.higher_is_better)


def as_text(definitions: Iterable[Definition], width: int = 100) -> str:
    entries = []
    for each in definitions:
        notes = {"Parameters": parameters(each), "Also named": other_names(each)}
        paragraphs = [explanation(each), *(f"{label}: {', '.join(names)}" for label, names in notes.items() if names)]
        lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph.replace("`", ""), width - 4)]
        entries.append("\n    ".join([usage(each), *lines]))
    return "\n".join(entries)


def as_markdown() -> str:
    parts = [
        "# Measures",
        "<!-- Made from the definitions: runpool measures --format markdown > docs/measures.md -->",
        textwrap.fill(NOTATION, 120),
        "## Names",
        NAMES,
    ]
    for family, definitions in FAMILIES.items():
        rows = [
            f"| `{usage(each)}` | {_escaped(explanation(each))} "
            f"| {_code(parameters(each))} | {_code(other_names(each))} |"
            for each in definitions
        ]
        parts += [
            f"## {family}",
            "\n".join(["| Name | Definition | Parameters | Also named |", "|---" * 4 + "|", *rows]),
        ]
    return "\n\n".join(parts)


def _code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _escaped(text: str) -> str:
    return text.replace("*", r"\*").replace("<", r"\<").replace("_{", r"\_{")
