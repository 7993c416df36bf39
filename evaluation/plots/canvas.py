"""What every plot shares: the style, the handling of users' text, and the way out to a file."""

import io
import textwrap
import threading
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Translate = Callable[[str], str]

FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
"""What `render` writes, with each format's media type."""

# Okabe and Ito's colours, less the yellow that vanishes on white. Colour is never the only difference between lines.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY, FAINT, PALE_BLUE = "#222222", "#8c8c8c", "#d0d0d0", "#c6dff0"
COLOURS = (BLUE, VERMILION, GREEN, INK, PURPLE, ORANGE, SKY)
MARKERS = "os^Dv<>PXh"
DASHES = ("-", "--", "-.", ":")

WIDTH = 7.0
"""Inches: the text width of a two-column paper."""
LONGEST_LABEL = 36

_STYLE = {
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.formatter.useoffset": False,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "runpool",  # otherwise the ids inside an SVG are random
    "pdf.fonttype": 42,  # publishers refuse the default Type 3 fonts
}
_METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}
_turn = threading.RLock()


@contextmanager
def styled() -> Iterator[None]:
    """Matplotlib reads its style from one global table, so threads take turns and each puts it back."""
    with _turn, matplotlib.style.context(["default", _STYLE]):
        yield


@styled()
def render(figure: Figure, format: str = "svg") -> bytes:
    """The figure as "svg", "pdf" or "png". The same plot always gives the same bytes, with no date among them."""
    if format not in FORMATS:
        raise ValueError(f"A plot is rendered as one of {', '.join(FORMATS)}, not {format!r}.")
    output = io.BytesIO()
    figure.savefig(output, format=format, metadata=_METADATA[format])
    # Laying out again would start from this layout, and move everything by a hair.
    figure.set_layout_engine("none")
    return output.getvalue()


def canvas(x_label: str, y_label: str, title: str, *, height: float = 4.0, width: float = WIDTH) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    # Russian runs half as long again as English, so labels are wrapped to about what their side has room for.
    x_label, y_label = textwrap.fill(x_label, int(10 * width)), textwrap.fill(y_label, max(20, int(12 * height)))
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(textwrap.fill(plain(title, 160), int(9 * width)))
    return figure, axes


def plain(text: str, longest: int = LONGEST_LABEL) -> str:
    """A user's text on one line, without what XML cannot hold. A long one loses its middle: ends differ most."""
    text = "".join(" " if unicodedata.category(char) in ("Cc", "Cs", "Cn", "Zl", "Zp") else char for char in text)
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def line_style(position: int) -> dict[str, Any]:
    return {
        "color": COLOURS[position % len(COLOURS)],
        "marker": MARKERS[position % len(MARKERS)],
        "linestyle": DASHES[position % len(DASHES)],
    }


def legend_beside(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    if entries:
        handles, labels = zip(*entries, strict=True)
        figure.axes[0].legend(handles, labels, loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=3)


def legend_below(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    """In one row if that fits, and otherwise in one column."""
    handles, labels = zip(*entries, strict=True)
    fits = sum(len(label) + 8 for label in labels) <= 14 * figure.get_figwidth()
    figure.legend(handles, labels, loc="outside lower center", ncols=len(labels) if fits else 1)
