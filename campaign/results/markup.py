"""Figures as text, and the rows of long tables as HTML, on which the template engine would spend most of a page's time.

Every text is escaped here. What goes into a cell unescaped is a figure, or came from one of these functions.
"""

from collections.abc import Iterable
from html import escape

from django.utils.safestring import SafeString, mark_safe

from tracks.queries.tables import Heading


def written(value: float, heading: Heading) -> str:
    return f"{value:.0f}" if heading.is_count else f"{value:.4f}"


def percent(share: float) -> str:
    """Only the whole is 100%."""
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def signed(value: float | None, decimals: int = 4) -> str:
    return "–" if value is None else f"{value:+z.{decimals}f}".replace("-", "−")


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def linked(text: str, address: str, attributes: str = "") -> str:
    """The text alone where there is no address."""
    return f'<a href="{escape(address)}"{attributes}>{escape(text)}</a>' if address else escape(text)


def cell(text: str, classes: str = "") -> str:
    return f'<td class="{classes}">{escape(text)}</td>' if classes else f"<td>{escape(text)}</td>"


def rows(lines: Iterable[str]) -> SafeString:
    return mark_safe("".join([f"<tr>{line}</tr>\n" for line in lines]))
