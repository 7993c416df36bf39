from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from campaign.long_lists import Counted
from campaign.web.organiser.imports import upload_form
from campaign.web.pages import organiser_page, paged, refusals_as_messages, refusals_on, show
from tracks.access.phases import topics_released
from tracks.access.standing import Standing
from tracks.access.topics import visible_topic, visible_topics
from tracks.actions.topics import change_topic, release_fields, remove_topic, topics_in_use
from tracks.models import Topic
from tracks.queries.topics import census, dropped_topics, extra_fields, matching, released_fields

TEXTS = ("title", "description", "narrative")


def _text(label: Any, rows: int, **named: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.Textarea({"rows": rows}), **named)


class TopicForm(forms.Form):
    title = _text(_("Title"), 2)
    description = _text(_("Description"), 3)
    narrative = _text(_("Narrative"), 6)

    def __init__(self, topic: Topic, released: set[str], data: Any) -> None:
        super().__init__(data, initial={name: getattr(topic, name) for name in TEXTS})
        self.extra = {f"extra-{name.encode().hex()}": name for name in sorted(topic.extra)}
        for key, name in self.extra.items():
            audience = _("Released with the topics.") if name in released else _("Only for organisers and assessors.")
            self.fields[key] = _text(name, 2, initial=topic.extra[name], help_text=audience)

    @property
    def wording(self) -> dict[str, Any]:
        # A browser sends every line break as CRLF, which would make each saved topic look reworded.
        texts = {key: text.replace("\r\n", "\n") for key, text in self.cleaned_data.items()}
        extra = {name: texts[key] for key, name in self.extra.items() if texts[key]}
        return {**{name: texts[name] for name in TEXTS}, "extra": extra}


@organiser_page
def manage_topics(request: HttpRequest, who: Standing) -> HttpResponse:
    context, onward = upload_form(request, who, "topics")
    if onward:
        return onward
    topics, words = visible_topics(who), request.GET.get("q", "").replace("\0", "").strip()
    total = census(who.track).topics
    return show(
        request,
        who,
        "imports/topics.html",
        page=paged(request, matching(topics, words) if words else Counted(topics, total), 25),
        words=words,
        total=total,
        dropped=len(dropped_topics(who.track.pk)),
        are_out=topics_released(who.track),
        fields=list(extra_fields(who.track).items()),
        released=released_fields(who.track),
        **context,
    )


@organiser_page
def edit_topic(request: HttpRequest, who: Standing) -> HttpResponse:
    topic = visible_topic(who, request.GET.get("id", ""))
    choice = request.POST.get("do")
    form = TopicForm(topic, released_fields(who.track), request.POST if choice == "save" else None)
    if form.is_valid():
        with refusals_on(form):
            change_topic(who, topic.name, **form.wording)
            messages.success(request, gettext("Topic %(id)s is saved.") % {"id": topic.name})
            return redirect("manage_topics", who.track.slug)
    if choice in ("drop", "restore"):
        change_topic(who, topic.name, dropped=choice == "drop")
        return redirect(reverse("edit_topic", args=[who.track.slug], query={"id": topic.name}))
    if choice == "remove":
        with refusals_as_messages(request):
            remove_topic(who, topic.name)
            messages.success(request, gettext("Topic %(id)s is removed.") % {"id": topic.name})
            return redirect("manage_topics", who.track.slug)
    facts = {"judged": topic.judgments.count(), "in_use": topics_in_use(who.track)}
    return show(request, who, "imports/topic.html", topic=topic, form=form, **facts)


@organiser_page
@require_POST
def choose_fields(request: HttpRequest, who: Standing) -> HttpResponse:
    with refusals_as_messages(request):
        release_fields(who, request.POST.getlist("released"))
        messages.success(request, gettext("The released fields are saved."))
    return redirect("manage_topics", who.track.slug)


urlpatterns = [
    path("tracks/<slug:track>/manage/topics/", manage_topics, name="manage_topics"),
    path("tracks/<slug:track>/manage/topics/edit/", edit_topic, name="edit_topic"),
    path("tracks/<slug:track>/manage/topics/fields/", choose_fields, name="release_fields"),
]
