"""Having a reworded topic judged again. It is a choice, since most rewordings only mend a slip of the pen."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.actions.adjudications import append_adjudications
from tracks.actions.locks import lock_track
from tracks.actions.worklists import lock_topics, recount_lists
from tracks.bulk import listed
from tracks.models import Assignment
from tracks.refusals import Conflict, Refused


@transaction.atomic
def judge_again(who: Standing, names: Sequence[str]) -> int:
    """Put what was judged on an earlier wording back on the lists, and take back the adjudications made on one.

    Each judgment stands until its assessor makes another. Returns how many judgments now wait in these topics.
    """
    who.require_organiser()
    track = lock_track(who.track)
    topics = track.topics.filter(name__in=listed(names))
    revisions = dict(topics.values_list("name", "revision"))
    for name in names:
        if name not in revisions:
            raise Refused(_("The track has no topic %(topic)s.") % {"topic": name[:100]}, "topics")
        if revisions[name] == 1:
            raise Conflict(_("Topic %(topic)s has not been reworded.") % {"topic": name}, "topics")
    lock_topics(topics.values_list("pk", flat=True))
    topics.update(judge_from_revision=F("revision"))
    for topic in topics:
        last = {each.document: each for each in topic.adjudications.order_by("pk")}
        outdated = [each for each in last.values() if each.grade is not None and each.topic_revision < topic.revision]
        append_adjudications(who.user, topic, dict.fromkeys(each.document for each in outdated))
        audit.record(who.user, track, "judge_again", topic=topic.name, revision=topic.revision)
    lists = Assignment.objects.filter(topic__in=topics)
    recount_lists(lists)
    return sum(lists.values_list("waiting", flat=True))
