"""`tracks.prepared` uses private parts of Django, so each of its queries is held to what the ORM does."""

import inspect
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction
from django.db.models import Count, Model

from tests.assessing import TRACK, assessor, judge, pool
from tests.cast import Cast, api, upload, work
from tests.publishing import publish
from tracks import jobs
from tracks.actions.tokens import create_token
from tracks.models import Track
from tracks.prepared import prepared


def contents(value):
    """Every field with its type, and every related row that came along."""
    if type(value) is tuple:
        return tuple(map(contents, value))
    if not isinstance(value, Model):
        return type(value), value
    fields = {name: contents(held) for name, held in vars(value).items() if name != "_state"}
    related = {name: held and contents(held) for name, held in value._state.fields_cache.items()}
    return type(value), fields, related, value._state.db, value._state.adding


def test_every_prepared_query_sends_the_orms_sql_and_gives_its_rows(cast):
    run = cast.submit(key="once")
    cast.add_qrels()
    for text in ("ash\tOld.\n", "ash\tNew.\n"):
        api(cast.organiser).post(f"{TRACK}/documents/", {"file": upload(text, "d.tsv")}, format="multipart")
        work()
    pool(cast, method="adaptive", depth=2, budget=1)
    user = assessor(cast, "reader", "7", "8")
    judge(user, "7", "ash", None)
    judge(user, "7", "ash", 2, seconds=1.5)
    cast.track.topics.create(name="9", dropped=True)
    cast.track.released_fields.create(name="answer")
    track = Track.objects.get()
    ids = {"track": track.pk, "user": user.pk, "assessor": track.assessors.get().pk, "first_version": 1}
    ids |= {"topic": track.topics.get(name="7").pk, "collection": track.collection_id}
    ids |= {"campaign": track.campaign_id, "organiser": cast.organiser.pk, "member": cast.member.pk}
    ids |= {"team": run.team_id, "task": run.task_id, "run": run.pk}
    publish(cast)
    table = track.publications.get().tables.get()
    ids |= {"publication": table.publication_id, "other_publication": 0, "table": table.pk, "version": table.version_id}
    jobs.enqueue("archive", {"publication_id": table.publication_id}, track=track)
    job = jobs.take_on("score_missing", {}, track=track)
    child = jobs.enqueue("score_missing", {}, track=track, user=user, parent=job)
    ids |= {"job": job.pk, "attempt": 1, "parent": job.pk, "waiting_job": child.pk}
    names = {"slug": "trees", "topic": "7", "document": "ash", "run_name": run.name, "key": run.key}
    names |= {"campaign_slug": "forest", "alias": "T01-1", "settings": run.scores.get().settings}
    names |= {"digest": create_token(user, name="Mine")[0].digest}

    modules = [module for name, module in list(sys.modules.items()) if name.startswith(("tracks.", "campaign."))]
    queries = {one for module in modules for one in vars(module).values() if type(one) is prepared}
    assert len(queries) >= 30
    sent = []

    def note(execute, sql, parameters, *others):
        sent.append((sql.replace("(", "").replace(")", ""), list(parameters)))
        return execute(sql, parameters, *others)

    for query in queries:
        known = {int: ids, str: names | {"name": "ash" if query.build.__name__ == "_newest" else "7"}}
        found = [known[one.annotation][one.name] for one in inspect.signature(query.build).parameters.values()]
        for arguments in (found, [0 if isinstance(one, int) else "100%s'" for one in found]):
            sent.clear()
            with connection.execute_wrapper(note):
                ours, theirs = query(*arguments), list(query.build(*arguments))
            open_to_all = query.build.__name__ in ("_track_ids", "_campaign_ids")
            assert bool(theirs) == (arguments is found or open_to_all), query.build
            assert list(map(contents, ours)) == list(map(contents, theirs)), query.build
            first, second = sent
            assert first == second


def test_threads_share_a_query_and_each_gets_its_own_rows(transactional_db):
    cast = Cast()
    query = prepared(lambda name: cast.track.topics.model.objects.select_related("track__collection").filter(name=name))

    def ask(name):
        try:
            return [contents(query.first(name)) for _ in range(50)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        for name, answers in zip("7878", threads.map(ask, "7878"), strict=True):
            assert answers == [contents(query.build(name).get())] * 50

    locking = prepared(lambda slug: Track.objects.select_for_update().filter(slug=slug))
    with transaction.atomic():
        assert locking("trees") == [cast.track]
    with pytest.raises(transaction.TransactionManagementError):
        locking("trees")


@pytest.mark.parametrize(
    ("build", "argument"),
    [
        (lambda slug: Track.objects.filter(slug=slug).annotate(size=Count("topics")), "trees"),
        (lambda slug: Track.objects.filter(slug=slug).prefetch_related("topics"), "trees"),
        (lambda slug: Track.objects.filter(slug=slug).values("pk"), "trees"),
        (lambda collection: Track.objects.filter(collection=collection), None),
    ],
)
def test_what_it_would_get_wrong_is_refused(build, argument):
    with pytest.raises(TypeError, match=r"prepared query|ids or strings"):
        prepared(build)(argument)
