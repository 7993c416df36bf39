from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from campaign.downloads import download
from campaign.web.organiser.imports import upload_form
from campaign.web.pages import organiser_page, refusals_on, show
from tracks.access.documents import keeps_collection, usable_collections
from tracks.access.standing import Standing
from tracks.actions.collections import change_collection, use_collection
from tracks.actions.document_checks import last_check
from tracks.models import Run
from tracks.queries.documents import current_documents, document_address, documents_after, has_id
from tracks.queries.missing_texts import count_without_text, pooled_without_text

DOCUMENTS_ON_A_PAGE = 15
RUNS_NAMED = 20


class CollectionForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    url_pattern = forms.CharField(
        label=_("Address of a document"),
        max_length=500,
        required=False,
        widget=forms.TextInput({"placeholder": "https://example.org/page/{id}"}),
        help_text=_("For documents that cannot be hosted here. Assessors get this link, with the id in place of {id}."),
    )
    complete = forms.BooleanField(
        label=_("The collection is complete: reject runs that name any other document"),
        required=False,
        help_text=_("Runs that are already accepted stay so. They are checked again, and get a warning."),
    )


class SharingForm(forms.Form):
    collection = forms.TypedChoiceField(label=_("Collection"), coerce=int, empty_value=None, required=False)

    def __init__(self, who: Standing, data: QueryDict | None) -> None:
        super().__init__(data, initial={"collection": who.track.collection_id})
        choices = [(it.pk, f"{it.name} ({it.size})") for it in usable_collections(who)]
        self.fields["collection"].choices = [*choices, ("", _("A new, empty collection"))]  # type: ignore[attr-defined]


@organiser_page
def manage_documents(request: HttpRequest, who: Standing) -> HttpResponse:
    context, onward = upload_form(request, who, "documents")
    if onward:
        return onward
    collection, after = who.track.collection, _asked(request, "after")
    found = documents_after(collection, after, DOCUMENTS_ON_A_PAGE + 1) if collection else []
    return show(
        request,
        who,
        "imports/documents.html",
        collection=collection,
        shared_with=collection.tracks.exclude(pk=who.track.pk).count() if collection else 0,
        may_change=keeps_collection(who),
        documents=found[:DOCUMENTS_ON_A_PAGE],
        after=after,
        following=found[-2].name if len(found) > DOCUMENTS_ON_A_PAGE else "",
        lacking=count_without_text(who.track),
        **context,
        **(_runs_outside(who) if collection and collection.complete else {}),
    )


def _runs_outside(who: Standing) -> dict[str, Any]:
    check = last_check(who.track)
    found = who.track.runs.filter(pk__in=check.result.get("runs", ()) if check else (), state=Run.State.ACCEPTED)
    return {"check": check, "outside": found.count(), "outside_runs": found.order_by("pk")[:RUNS_NAMED]}


@organiser_page
def collection_settings(request: HttpRequest, who: Standing) -> HttpResponse:
    collection, choice = who.track.collection, request.POST.get("do")
    initial = vars(collection) if collection else {"name": who.track.title}
    form = CollectionForm(request.POST if choice == "save" else None, initial=initial)
    sharing = SharingForm(who, request.POST if choice == "share" else None)
    if form.is_valid():
        with refusals_on(form):
            change_collection(who, **form.cleaned_data)
            messages.success(request, gettext("The collection's settings are saved."))
            return redirect("manage_documents", who.track.slug)
    if sharing.is_valid():
        with refusals_on(sharing):
            use_collection(who, sharing.cleaned_data["collection"])
            return redirect("manage_documents", who.track.slug)
    return show(request, who, "imports/collection.html", form=form, sharing=sharing, may_change=keeps_collection(who))


@organiser_page
def view_document(request: HttpRequest, who: Standing) -> HttpResponse:
    collection, name = who.track.collection, _asked(request, "id")
    document = current_documents(collection, [name]).get(name)
    return show(
        request,
        who,
        "imports/document.html",
        name=name,
        document=document,
        is_listed=document is not None or has_id(collection, name),
        address=document_address(collection, name, document),
    )


@organiser_page
def missing_documents(request: HttpRequest, who: Standing) -> HttpResponseBase:
    lines = (pooled_without_text(who.track) + "\n").to_frame().iter_slices(10_000)
    return download(("".join(some["document"]) for some in lines), f"{who.track.slug}-pooled-without-text.txt")


def _asked(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


urlpatterns = [
    path("tracks/<slug:track>/manage/documents/", manage_documents, name="manage_documents"),
    path("tracks/<slug:track>/manage/documents/collection/", collection_settings, name="collection_settings"),
    path("tracks/<slug:track>/manage/documents/view/", view_document, name="view_document"),
    path("tracks/<slug:track>/manage/documents/missing/", missing_documents, name="missing_documents"),
]
