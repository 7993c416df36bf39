from html import escape
from typing import Any

from django import forms
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import SafeString, mark_safe


class Ticks(forms.CheckboxSelectMultiple):
    """A tick box for each choice. A template takes a fifth of a second over a thousand runs, so there is none."""

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        ticked, box = set(self.format_value(value)), format_html('<input type="checkbox" name="{}"', name)
        choices: Any = self.choices
        boxes = "".join(
            f'<div><label>{box} value="{escape(str(key))}"{" checked" * (str(key) in ticked)}> '
            f"{conditional_escape(label)}</label></div>"
            for key, label in choices
        )
        return format_html('<div class="ticks" id="{}">{}</div>', (attrs or {}).get("id", name), mark_safe(boxes))


class IdTicks(Ticks):
    """Also takes many ids in one field, with spaces between, since a form may have only a thousand fields."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return " ".join(super().value_from_datadict(data, files, name) or []).split()
