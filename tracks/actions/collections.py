"""A track's collection: sharing one, naming it, declaring it complete, and linking to documents kept elsewhere."""

from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext as _

from tracks.access.documents import require_collection_keeper, usable_collections
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.document_checks import check_documents_again
from tracks.actions.locks import lock_track
from tracks.actions.missing_texts import find_missing_texts
from tracks.models import Collection, Import, Judgment, Track
from tracks.models.jobs import OPEN_STATES
from tracks.queries.documents import ID_PLACE
from tracks.refusals import Conflict, Refused, validate


def collection_of(track: Track) -> Collection:
    """The track's collection, which is made when it is first needed. Call it in a transaction."""
    track = lock_track(track)
    if track.collection is None:
        track.collection = Collection.objects.create(campaign_id=track.campaign_id, name=track.title)
        track.save(update_fields=["collection"])
    return track.collection


@transaction.atomic
def change_collection(who: Standing, **changes: Any) -> Collection:
    """Set any of `name`, `url_pattern` and `complete`."""
    require_collection_keeper(who)
    collection = Collection.objects.select_for_update(no_key=True).get(pk=collection_of(who.track).pk)
    changed = {field: value for field, value in changes.items() if getattr(collection, field) != value}
    for field, value in changed.items():
        setattr(collection, field, value)
    validate(collection)
    if collection.url_pattern and not _is_pattern(collection.url_pattern):
        message = _("Give an http or https address with {id} after the host, such as https://example.org/page/{id}.")
        raise Refused(message, "url_pattern")
    if collection.complete and not collection.size:
        raise Refused(_("Import the documents, or a list of their ids, first."), "complete")
    if changed:
        collection.save(update_fields=list(changed))
        audit.record(who.user, who.track, "change_collection", collection=collection.pk, **changed)
    if "complete" in changed:
        for track in collection.tracks.all():
            check_documents_again(track, who.user)
    who.track.collection = collection
    return collection


@transaction.atomic
def use_collection(who: Standing, collection_id: int | None) -> None:
    """Share another collection of the campaign or, with None, start afresh. The one that is left stays as it is."""
    collection = usable_collections(who).filter(pk=collection_id or 0).first()
    if collection is None and collection_id is not None:
        raise Refused(_("The campaign has no such collection."), "collection")
    track = lock_track(who.track)
    if track.collection == collection:
        return
    if track.collection and Judgment.objects.filter(topic__track=track).exists():
        raise Conflict(_("Documents of this collection have been judged, so the track must keep it."))
    if track.imports.filter(kind=Import.Kind.DOCUMENTS, job__state__in=OPEN_STATES).exists():
        raise Conflict(_("Documents are being imported. Wait until that is over."))
    if any(each and each.complete for each in (track.collection, collection)):
        check_documents_again(track, who.user)
    who.track.collection = track.collection = collection
    track.save(update_fields=["collection"])
    find_missing_texts([track])
    audit.record(who.user, track, "use_collection", collection=collection_id)


def _is_pattern(pattern: str) -> bool:
    try:
        address = urlsplit(pattern)
    except ValueError:
        return False
    is_plain = pattern.isprintable() and " " not in pattern and "\\" not in pattern
    is_web = address.scheme in ("http", "https") and bool(address.hostname)
    return is_plain and is_web and ID_PLACE in pattern and ID_PLACE not in address.netloc
