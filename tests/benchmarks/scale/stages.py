"""A campaign's life, through the actions that pages and the API call. `building.STAGES` has the order.

The site starts as the gate's `World`, so that the gate's table of requests works on it. The three large tracks join
that world's campaign, and its organiser, member and assessor take part in each.
"""

import json
import os
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import polars as pl
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import override_settings
from django.utils import timezone

from tests import rules
from tests.benchmarks.scale import inputs, twins
from tests.benchmarks.scale.working import work
from tests.gate.world import ROLES, World
from tracks import jobs
from tracks.access.people import open_link
from tracks.access.standing import in_campaign, in_track
from tracks.actions.accounts import store_account
from tracks.actions.assessors import add_assessor
from tracks.actions.assignments import assign_topics, balance_topics
from tracks.actions.campaigns import create_campaign
from tracks.actions.collections import change_collection, use_collection
from tracks.actions.document_checks import check_documents_again
from tracks.actions.documents import import_documents
from tracks.actions.entries import admit_team, register
from tracks.actions.freezing import freeze as freeze_qrels
from tracks.actions.invitations import accept_invitation, invite_assessor, invite_to_team
from tracks.actions.judgment_imports import import_judgments
from tracks.actions.judgments import Verdict, append_judgments, record_judgment
from tracks.actions.model_reports import report_on_model
from tracks.actions.notices import Notice, notify, participants_of
from tracks.actions.passwords import request_reset
from tracks.actions.pool_previews import preview_pool
from tracks.actions.pools import build_pool
from tracks.actions.publications import change_publication, open_leaderboard
from tracks.actions.publications import publish as publish_results
from tracks.actions.qrels_imports import import_qrels
from tracks.actions.runs import submit_run
from tracks.actions.scores import rescore
from tracks.actions.teams import sign_agreement
from tracks.actions.topics import change_topic, import_topics
from tracks.actions.tracks import close_now, create_track
from tracks.jobs.sweeper import forget_workers
from tracks.models import Membership, User
from tracks.queries.pools import pooled_pairs

CAMPAIGN = "forest"
JUDGED_ROMIP_TOPICS = 50
LEFT_WAITING = 50
"""For the gate's assessor, on topic 7."""
FREEZING = {"unfinished": "keep", "empty": "keep", "reworded": "keep"}


def account(role):
    return User.objects.get(email=f"{role}@example.org")


def standing(slug, role="organiser"):
    return in_track(account(role), slug)


def take(bench, stage, *arguments):
    forget_workers()  # A build that was interrupted has left a job in hand.
    jobs.sweep()
    globals()[stage](bench, *arguments)


@transaction.atomic
def people(bench):
    world, now, size = World(), timezone.now(), bench.shapes
    keys = {"ids": vars(world.ids), "tokens": world.tokens}
    (Path(bench.folder) / "benchmark" / "world.json").write_text(json.dumps(keys))
    User.objects.filter(email__in=[f"{role}@example.org" for role in ROLES]).update(password=world.outsider.password)

    dates = {"listed": True, "topics_released_at": now - timedelta(days=30), "deadline": now + timedelta(days=300)}
    campaign, tasks = in_campaign(world.organiser, CAMPAIGN), [{"slug": "main", "allowance": 10}]
    for shape, settings in (
        (size.trec, {"merge_rule": "median", "pool_depth": size.trec.pool_depth}),
        (size.romip, {"preset": "romip"}),
        (size.board, {"leaderboard": True, "measures": ["RR@10", "nDCG@10", "R@100"], "max_depth": 100}),
    ):
        create_track(campaign, slug=shape.slug, title=shape.slug.upper(), tasks=tasks, **dates, **settings)
    tracks = [standing(shape.slug) for shape in size.tracks]
    for name in ("Larks", "Owls", *(f"Team {number}" for number in range(2, size.teams))):
        for who in tracks:
            team = admit_team(who, name=name, affiliation=f"The institute of {name}").team
        if not team.memberships.exists():
            for place in (1, 2):
                member = _newcomer(f"member-{place}-of-{team.pk}", invite_to_team(campaign, team))
            sign_agreement(in_campaign(member, CAMPAIGN), team)
    for number in range(size.campaigns):
        create_campaign(world.organiser, slug=f"year-{number}", title=f"Year {number}")
        for who, slug in [(in_campaign(world.organiser, f"year-{number}"), f"past-{number}-{n}") for n in range(4)] + [
            (campaign, f"side-{number}")
        ]:
            create_track(who, slug=slug, title=slug.capitalize(), **dates)


def topics(bench):
    for shape in bench.shapes.tracks:
        import_topics(standing(shape.slug), ContentFile(inputs.topics(shape), "topics.jsonl"))
        work(bench, shape.slug, input_size=shape.topics)


def documents(bench):
    import_documents(standing("trec"), ContentFile(inputs.documents(bench.shapes.trec), "documents.jsonl"))
    work(bench, "trec", input_size=bench.shapes.documents)
    change_collection(who := standing("trec"), complete=True)
    for slug in ("romip", "board"):
        use_collection(standing(slug), who.track.collection_id)


def runs(bench, slug):
    """The first is timed on an idle machine. The rest are sent and checked on every core."""
    shape = getattr(bench.shapes, slug)
    if slug == "board":
        import_qrels(standing(slug), ContentFile(inputs.sparse_qrels(shape), "qrels.txt"))
        work(bench, slug)
    _send(shape, 0)
    work(bench, f"one run, {slug}", input_size=shape.topics * shape.depth)
    track, hands = standing(slug).track, min(os.cpu_count(), 4)
    if not (slug == "trec" and twins.take_runs(bench, track)):
        senders = [bench.spawn("stages", "send_share", slug, hand, hands) for hand in range(1, hands)]
        send_share(bench, slug, 0, hands)
        assert {sender.wait() for sender in senders} <= {0}
    assert track.runs.filter(state="accepted").count() == shape.runs
    twins.offer_runs(bench, track)


def send_share(bench, slug, hand, hands):
    shape, track = getattr(bench.shapes, slug), standing(slug).track
    for number in range(1 + hand, shape.runs, hands):
        _send(shape, number)
        while job := track.jobs.filter(state="queued").order_by("pk").last():
            jobs.perform(job.pk)


def pool(bench, slug):
    who, shape = standing(slug), getattr(bench.shapes, slug)
    close_now(who)
    names = [str(1 + number) for number in range(JUDGED_ROMIP_TOPICS)] if slug == "romip" else []
    build_pool(who, depth=shape.pool_depth, topics=names)
    work(bench, slug, **_size_of(shape))


def judge(bench, slug):
    """Each assessor judges all that they are given, but for the last few documents of the gate's assessor."""
    who, shape = standing(slug), getattr(bench.shapes, slug)
    if not who.track.assessors.exists():
        _assign(who, shape)
    pairs = pooled_pairs(who.track).cast(pl.String)
    for number, assessor in enumerate(who.track.assessors.filter(kind="person").order_by("pk")):
        theirs = pairs.filter(pl.col("topic").is_in(list(assessor.assignments.values_list("topic__name", flat=True))))
        if theirs.is_empty():
            continue
        labels = inputs.graded(shape, theirs, number)
        if assessor.name == "assessor":
            labels = labels.join(labels.filter(topic="7").tail(LEFT_WAITING), on=["topic", "document"], how="anti")
        append_judgments(assessor, labels)
        for topic, document, grade in labels.head(3).select("topic", "document", "grade").iter_rows():
            record_judgment(in_track(assessor.user, slug), Verdict(topic, document, grade, note="Hard.", seconds=20))


def freeze(bench, slug):
    freeze_qrels(standing(slug), **FREEZING)
    work(bench, slug, **_size_of(getattr(bench.shapes, slug)))


def publish(bench, slug):
    """The runs are not released yet, which would start the archive."""
    who = standing(slug)
    publish_results(who, audience="public", release_topics=True, release_qrels=True)
    work(bench, slug, **_size_of(getattr(bench.shapes, slug)))
    if slug == "board":
        open_leaderboard(who, True)


def preview(bench, slug):
    shape = getattr(bench.shapes, slug)
    preview_pool(standing(slug), depth=shape.pool_depth + 5, sample=shape.topics // 10)
    work(bench, f"a tenth of the topics, {slug}")


def model(bench, slug):
    """A model labels a tenth of the topics, and is compared with the people."""
    who, shape = standing(slug), getattr(bench.shapes, slug)
    pairs = pooled_pairs(who.track).cast(pl.String).filter(pl.col("topic").cast(int) <= shape.topics // 10)
    labels = ContentFile(inputs.qrels(inputs.graded(shape, pairs, 1000)), "model-labelled.txt")
    import_judgments(who, labels, assessor="model", model=True)
    work(bench, slug)
    report_on_model(who, who.track.assessors.get(name="model"))
    work(bench, f"a tenth of the topics, {slug}")


def correct(bench, slug):
    """A second version of the qrels, from a file."""
    who, shape = standing(slug), getattr(bench.shapes, slug)
    labels = inputs.graded(shape, pooled_pairs(who.track).cast(pl.String), 2000)
    import_qrels(who, ContentFile(inputs.qrels(labels), "qrels.txt"))
    work(bench, f"second version, {slug}", **_size_of(shape))


def archive(bench):
    """It is the longest job by far, and next to none of it is the database's. So PostgreSQL gets a smaller one."""
    shape = bench.shapes.trec if bench.database == "sqlite" else bench.shapes.board
    change_publication(standing(shape.slug), 1, release_runs=True)
    work(bench, shape.slug, **_size_of(shape))


def chores(bench):
    """The jobs that a campaign's main line does not start."""
    rescore(standing("trec"))
    work(bench, "trec")
    check_documents_again(standing("board").track, None)
    work(bench, "board", **_size_of(bench.shapes.board))
    spare, shape = standing("side-0"), bench.shapes.romip
    for step, content in (("a copy of romip", inputs.topics(shape)), ("reworded", inputs.topics(shape, wording=1))):
        import_topics(spare, ContentFile(content, "topics.jsonl"))
        work(bench, step, input_size=shape.topics)
    labels = inputs.graded(bench.shapes.trec, pooled_pairs(standing("trec").track).cast(pl.String), 2000)
    import_qrels(spare, ContentFile(inputs.qrels(labels), "qrels.txt"))
    work(bench, "trec's pool, in a track with no runs", input_size=len(labels))
    few = inputs.documents(replace(shape, documents=shape.documents // 20))
    for step, options in (("a twentieth", {}), ("a twentieth, replaced", {"replace": True})):
        import_documents(standing("side-0"), ContentFile(few, "documents.jsonl"), **options)
        work(bench, step, input_size=shape.documents)
    with override_settings(SENDS_MAIL=True, EMAIL_BACKEND="django.core.mail.backends.locmem.EmailBackend"):
        request_reset("rival@example.org")
        with transaction.atomic():
            notify(participants_of(standing("trec").track), Notice.RESULTS_RELEASED, track="trec")
        work(bench, "to a mailbox in memory")


def loose_ends(bench):
    """What the gate's requests act on: a team and a file that wait, a reworded topic, a withdrawn run, a failed job."""
    for shape in bench.shapes.tracks:
        who = standing(shape.slug)
        change_topic(who, "8", title="Reworded")
        register(standing(shape.slug, "pending"))
        import_topics(who, ContentFile(inputs.topics(shape, wording=1), "topics.jsonl"), preview=True)
        work(bench, f"a preview, {shape.slug}", input_size=shape.topics)
        run = submit_run(who, [ContentFile(b"7 Q0 LA000000-0001 1 1 spare\n", "spare.txt")], name="spare", team="Larks")
        work(bench, f"one line, {shape.slug}", input_size=shape.topics)
        assert rules.act(who.user, {"id": run.pk}, "withdraw").status_code == 200
        failure = {"state": "failed", "fault": "job_failed", "finished_at": timezone.now(), "last_attempt": 3}
        who.track.jobs.create(kind="score_missing", queue="bulk", **failure)


def _size_of(shape):
    """Nothing for the TREC-like track, which grows by the number of its runs and is held to the target for memory."""
    return {} if shape.slug == "trec" else {"input_size": shape.topics}


def _newcomer(role, link):
    store_account(user := User(email=f"{role}@example.org", name=role.replace("-", " ").capitalize()))
    accept_invitation(open_link(link), user)
    return user


def _send(shape, number):
    """A team sends five runs of the TREC-like track, two of the leaderboard and one of the ROMIP-like track."""
    track = standing(shape.slug).track
    if not track.runs.filter(name=f"run{number}").exists():
        entry = track.entries.order_by("pk")[
            number // {"trec": inputs.RUNS_PER_TEAM, "board": 2, "romip": 1}[shape.slug]
        ]
        who = in_track(Membership.objects.filter(team=entry.team_id).earliest("pk").user, shape.slug)
        sent = [ContentFile(inputs.run(shape, number), f"run{number}.txt")]
        submit_run(who, sent, name=f"run{number}", description="A seeded ranking, with noise of its own.")


@transaction.atomic
def _assign(who, shape):
    """The gate's assessor has topic 7, beside somebody else. So do other topics, until there are enough judgments."""
    first = add_assessor(who, "assessor")
    accept_invitation(open_link(invite_assessor(who, first)), account("assessor"))
    assign_topics(who, first, ["7"])
    for number in range(1, shape.assessors):
        _newcomer(f"assessor-{number}-of-{shape.slug}", invite_assessor(who, add_assessor(who, f"Assessor {number}")))
    balance_topics(who)
    sizes = pooled_pairs(who.track).cast(pl.String).group_by("topic").len().sort(pl.col("topic").cast(int))
    twice = (
        sizes["len"].to_numpy().astype(int).cumsum() < shape.judgments - sizes["len"].sum() + LEFT_WAITING
    ).sum() + 1
    balance_topics(who, topics=sizes["topic"].head(max(twice, 10)).to_list(), per_pair=2)
    add_assessor(who, "seat")
