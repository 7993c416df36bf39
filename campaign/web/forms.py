"""How forms are drawn. Their rules are in the actions."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext_lazy as _


class ShortNameField(forms.SlugField):
    default_error_messages = {"invalid": _("Use only Latin letters, digits, hyphens and underscores.")}


class StyledField(forms.BoundField):
    @property
    def is_tick(self) -> bool:
        return isinstance(self.field.widget, forms.CheckboxInput)

    def build_widget_attrs(self, attrs: dict[str, Any], widget: forms.Widget | None = None) -> dict[str, Any]:
        widget = widget or self.field.widget
        if isinstance(widget, forms.RadioSelect):
            style = "choices"
        elif isinstance(widget, forms.CheckboxInput):
            style = "form-check-input"
        else:
            style = "form-select" if isinstance(widget, forms.Select) else "form-control"
        classes = [style, widget.attrs.get("class", ""), "is-invalid" if self.errors else ""]
        return {**super().build_widget_attrs(attrs, widget), "class": " ".join(filter(None, classes))}


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = StyledField
