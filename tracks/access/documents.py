"""A collection is seen by the organisers of any track that uses it, and changed by those who organise them all."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from tracks.access.standing import Standing
from tracks.models import Collection
from tracks.refusals import Forbidden


def usable_collections(who: Standing) -> QuerySet[Collection]:
    who.require_organiser()
    collections = who.campaign.collections.order_by("pk")
    if who.organises_campaign:
        return collections
    return collections.filter(tracks__in=who.user.organising.values("track")).distinct()


def keeps_collection(who: Standing) -> bool:
    collection = who.track.collection
    if collection is None or who.organises_campaign:
        return who.organises
    return not collection.tracks.exclude(pk__in=who.user.organising.exclude(track=None).values("track")).exists()


def require_collection_keeper(who: Standing) -> None:
    who.require_organiser()
    if not keeps_collection(who):
        raise Forbidden(_("Tracks that you do not organise share this collection. Ask the campaign's organiser."))
