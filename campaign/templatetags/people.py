from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from campaign.links import link_address

register = template.Library()
register.filter(link_address)


@register.simple_tag(takes_context=True)
def way_back(context: template.Context) -> str:
    """The query that brings a visitor back to this page after signing in. A link's secret never goes into one."""
    request = context.get("request")
    if request is None or request.path == "/" or request.path.startswith("/link/"):
        return ""
    here = request.GET.get("next") if request.path.startswith("/accounts/") else request.get_full_path()
    return f"?{urlencode({'next': here})}" if here else ""


@register.simple_tag(takes_context=True)
def site_tab(context: template.Context, name: str, label: str) -> str:
    """A tab for a page that belongs to no track or campaign."""
    address = reverse(name)
    current = mark_safe(' aria-current="page"' if context["request"].path == address else "")
    return format_html('<a href="{}"{}>{}</a>', address, current, label)
