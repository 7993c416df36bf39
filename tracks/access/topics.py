from django.db.models import QuerySet

from tracks.access.phases import topics_released
from tracks.access.standing import Standing
from tracks.models import Topic
from tracks.refusals import Hidden


def may_read_topics(who: Standing) -> bool:
    return who.organises or (who.participates and topics_released(who.track))


def visible_topics(who: Standing) -> QuerySet[Topic]:
    """All the topics, dropped or not: teams must not learn which ones will be judged."""
    if not may_read_topics(who):
        raise Hidden
    return who.track.topics.all()


def readable_fields(who: Standing) -> set[str] | None:
    """The extra fields that this reader of the topics may see. None is all of them."""
    return None if who.organises else set(who.track.released_fields.values_list("name", flat=True))


def visible_topic(who: Standing, name: str) -> Topic:
    if "\0" not in name and (topic := visible_topics(who).filter(name=name).first()):
        return topic
    raise Hidden
