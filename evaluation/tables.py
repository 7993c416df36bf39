"""Result tables to take away: CSV for a spreadsheet, JSON for a program, LaTeX for a paper."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

from evaluation.problems import gettext_noop

if TYPE_CHECKING:
    from evaluation.significance import Comparison

Mark = Literal["", "top", "better", "worse"]
"""Cannot be told apart from the best run; or significantly better or worse than the baseline."""

SYMBOLS: dict[Mark, str] = {"": "", "top": "†", "better": "↑", "worse": "↓"}
TOP_NOTE = gettext_noop("† Cannot be told apart from the best run (%(test)s, α = %(alpha)s).")
BASELINE_NOTE = gettext_noop("↑ Better, ↓ worse than %(baseline)s (%(test)s, α = %(alpha)s).")

_LATEX = str.maketrans(
    {char: "\\" + char for char in "#$%&_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # at the start of a row, these would be read as options of \\
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "†": r"$\dagger$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "α": r"$\alpha$",
    }
)


@dataclass(frozen=True)
class Column:
    """One measure's scores, a row for each run. None is a missing score."""

    name: str
    scores: Sequence[float | None]
    higher_is_better: bool = True
    marks: Sequence[Mark] | None = None

    @classmethod
    def tested(cls, comparison: "Comparison", runs: Sequence[str]) -> Self:
        """The scores of `runs`, marked against the comparison's baseline or else against the best run."""
        matrix = comparison.matrix
        by_sign: dict[int, Mark] = {0: "top"} if comparison.baseline is None else {1: "better", -1: "worse"}
        signs = comparison.against(matrix.best if comparison.baseline is None else comparison.baseline)
        scores = [float(matrix.scores[matrix.position(run)]) for run in runs]
        return cls(matrix.measure, scores, matrix.higher_is_better, [by_sign.get(signs[run], "") for run in runs])


@dataclass(frozen=True)
class ResultTable:
    labels: Mapping[str, Sequence[str]]
    """The columns of text, by heading: the run first, then perhaps its team and type."""
    columns: Sequence[Column]
    caption: str = ""
    note: str = ""
    """What the marks mean: see `marks_note`."""

    def rows(self) -> list[dict[str, Any]]:
        """Each run's labels, then `scores` and `marks` by measure."""
        return [
            dict(zip(self.labels, labels, strict=True))
            | {
                "scores": {column.name: column.scores[row] for column in self.columns},
                "marks": {
                    column.name: column.marks[row] for column in self.columns if column.marks and column.marks[row]
                },
            }
            for row, labels in enumerate(zip(*self.labels.values(), strict=True))
        ]

    def to_json(self, **more: Any) -> str:
        table = {"caption": self.caption, "note": self.note, "results": self.rows(), **more}
        return json.dumps(table, ensure_ascii=False, allow_nan=False, indent=2) + "\n"

    def to_csv(self) -> str:
        """Scores at full precision. Marks have columns of their own, so that a spreadsheet reads scores as numbers."""
        cells: list[Sequence[object]] = [[heading, *labels] for heading, labels in self.labels.items()]
        for column in self.columns:
            cells.append([column.name, *column.scores])
            if column.marks is not None:
                cells.append([f"{column.name} significance", *column.marks])
        return spreadsheet_csv(zip(*cells, strict=True))

    def to_latex(self, decimals: int = 4) -> str:
        """A `booktabs` table, with each measure's best score in bold. Past 45 runs it is a `longtable`."""
        cells = [[latex_text(text) for text in (heading, *labels)] for heading, labels in self.labels.items()]
        cells += [[latex_text(column.name), *_latex_scores(column, decimals)] for column in self.columns]
        header, *body = (" & ".join(row) + r" \\" for row in zip(*cells, strict=True))
        layout = "l" * len(self.labels) + "r" * len(self.columns)
        words = latex_text(f"{self.caption} {self.note}".strip())
        caption = [rf"\caption{{{words}}}"] if words else []
        top = [r"\toprule", header, r"\midrule"]
        if len(body) > 45:
            lines = [r"% Needs \usepackage{booktabs,longtable}", rf"\begin{{longtable}}{{{layout}}}"]
            lines += [*(line + r" \\" for line in caption), *top, r"\endfirsthead", *top, r"\endhead"]
            lines += [*body, r"\bottomrule", r"\end{longtable}"]
        else:
            lines = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering", *caption]
            lines += [rf"\begin{{tabular}}{{{layout}}}", *top, *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
        return "\n".join(lines) + "\n"


def marks_note(comparison: "Comparison", translate: Callable[[str], str] = str) -> str:
    """The sentence that explains the marks of `Column.tested`."""
    from evaluation.significance import TESTS

    values = {
        "test": translate(TESTS[comparison.test]),
        "alpha": f"{comparison.alpha:g}",
        "baseline": comparison.baseline,
    }
    return translate(TOP_NOTE if comparison.baseline is None else BASELINE_NOTE) % values


_FORMULA_SIGN = re.compile(r"[=+\-@＝＋－＠]")
_BEFORE_FORMULA = re.compile(rf'(^|(?<=[;\t\r\n]))(?=[\s"]*{_FORMULA_SIGN.pattern})')


def spreadsheet_csv(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text can be taken for a formula. Encode it as "utf-8-sig" for Excel.

    All text is quoted, because a spreadsheet that splits at semicolons would find a new cell in `a;=1+1`.
    """
    output = io.StringIO()
    safe = ([spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(output, quoting=csv.QUOTE_NONNUMERIC).writerows(safe)
    return output.getvalue()


def spreadsheet_text(text: str) -> str:
    """An apostrophe before anything that could start a formula, at the start of the text or of a part of it."""
    return _BEFORE_FORMULA.sub("'", text) if _FORMULA_SIGN.search(text) else text


def latex_text(text: str) -> str:
    text = "".join(" " if unicodedata.category(char)[0] in "CZ" else char for char in text)
    return re.sub(r"([-,'])(?=\1)", r"\1{}", text.translate(_LATEX))  # doubled, these are ligatures


def _latex_scores(column: Column, decimals: int) -> list[str]:
    best = (max if column.higher_is_better else min)((s for s in column.scores if s is not None), default=None)
    cells = []
    marks: Sequence[Mark] = column.marks or [""] * len(column.scores)
    for score, mark in zip(column.scores, marks, strict=True):
        text = "--" if score is None else f"{score:.{decimals}f}".replace("-", "$-$")
        if score is not None and best is not None and abs(score - best) < 1e-12:
            text = rf"\textbf{{{text}}}"
        # A mark takes no width, which keeps the figures aligned.
        cells.append(text + (rf"\rlap{{\textsuperscript{{{latex_text(SYMBOLS[mark])}}}}}" if mark else ""))
    return cells
