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
