"""Playing the demo's campaign through the real actions, while the site's own workers do the jobs."""

import json
import time
import tomllib
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from importlib.resources import files
from typing import Any

from django.core.files.base import ContentFile
from django.utils import timezone

from campaign.demo import rankers
from campaign.demo.docstrings import docstrings
from campaign.links import link_address
from tracks.access.people import open_link
from tracks.access.standing import Standing, in_campaign, in_track
from tracks.actions.accounts import store_account
from tracks.actions.assessors import add_assessor
from tracks.actions.assignments import assign_topics
from tracks.actions.campaigns import create_campaign
from tracks.actions.documents import import_documents
from tracks.actions.entries import admit_team
from tracks.actions.freezing import freeze
from tracks.actions.invitations import accept_invitation, invite_assessor, invite_to_team
from tracks.actions.judgment_imports import import_judgments
from tracks.actions.links import issue_sign_in_link
from tracks.actions.pools import build_pool
from tracks.actions.publications import publish
from tracks.actions.runs import submit_run
from tracks.actions.topics import import_topics
from tracks.actions.tracks import change_track, create_track
from tracks.models import Job, User
from tracks.models.jobs import OPEN_STATES
from tracks.queries.pools import pool_frame

ROLES = ("organiser", "participant", "assessor")
MODEL = "Language model"
PARTICIPANTS_TEAM = rankers.RANKERS[0].team
ABOUT = """\
This is Runpool's demo. Its documents are the docstrings of the Python standard library on this machine, and its runs
come from a few simple rankers. A language model wrote the topics, and the judgments are **model-labelled**: no person
has checked them, and the scores are only for show."""
GUIDELINES = """\
Imagine that you have the topic's need and are writing Python.

- **Relevant:** you would call this, or read this, to do it.
- **Related:** it helps with a part of the job, or with its opposite.
- **Not relevant:** it only shares some words with the topic."""
SETTINGS = {
    "grades": [{"value": value, "label": label} for value, label in enumerate(["Not relevant", "Related", "Relevant"])],
    "measures": ["AP", "nDCG@10", "P@5", "Rprec", "RR", "AP11"],
    "guidelines": GUIDELINES,
    "listed": True,
}
Topics = Mapping[str, Mapping[str, str]]


def play(say: Callable[[str], None]) -> None:
    """Leave one track published, one being judged and one open for runs."""
    say("Ranking the standard library's docstrings")
    topics = tomllib.loads(files(__package__).joinpath("topics.toml").read_text(encoding="utf-8"))
    documents = docstrings()
    runs = rankers.runs(documents, topics)

    organiser, participant, assessor = (_account(role) for role in ROLES)
    create_campaign(organiser, slug="demo", title="Searching Python's docstrings", description=ABOUT)
    published = _track(organiser, "docstrings", "Docstring search", topics)
    _see_through(import_documents(published, _lines({"id": name, "text": text} for name, text in documents.items())))
    published.track.refresh_from_db()
    shared = {"collection": published.track.collection}
    judged = _track(organiser, "second-opinion", "Second opinion", topics, **shared)
    still_open = _track(organiser, "your-turn", "Your turn", topics, registration_open=True, **shared)
    for who in (published, judged, still_open):
        team = admit_team(who, name=PARTICIPANTS_TEAM).team
    accept_invitation(open_link(invite_to_team(published, team)), participant)

    say("Submitting, checking and pooling runs")
    for who in (published, judged):
        for ranker, text in runs.items():
            sent = [ContentFile(text.encode(), f"{ranker.name}.txt")]
            submit_run(who, sent, name=ranker.name, team=ranker.team, description=ranker.description)
        change_track(who, deadline=timezone.now() - timedelta(days=7))
    _see_through()
    _see_through(build_pool(published, depth=10), build_pool(judged, depth=3, sample=8))
    seat = add_assessor(judged, "Demo assessor")
    assign_topics(judged, seat)
    accept_invitation(open_link(invite_assessor(judged, seat)), assessor)

    say("Scoring and publishing")
    _see_through(
        *(import_judgments(who, _labels(who, topics), assessor=MODEL, model=True) for who in (published, judged))
    )
    _see_through(freeze(published, assessors=[MODEL], empty="drop"))
    _see_through(publish(published, audience="public", release_topics=True, release_qrels=True, release_runs=True))


def sign_in_links() -> dict[str, str]:
    """A fresh single-use link for each role whose account is still there."""
    users = {role: User.objects.filter(email=_address(role)).first() for role in ROLES}
    return {role: link_address(issue_sign_in_link(user)) for role, user in users.items() if user}


def _address(role: str) -> str:
    return f"{role}@example.org"


def _account(role: str) -> User:
    runs_site = role == "organiser"
    user = User(email=_address(role), name=f"Demo {role}", verified=True, may_organise=runs_site, is_operator=runs_site)
    store_account(user)
    return user


def _track(organiser: User, slug: str, title: str, topics: Topics, **settings: Any) -> Standing:
    now = timezone.now()
    dates = {"topics_released_at": now - timedelta(days=30), "deadline": now + timedelta(days=365)}
    campaign = in_campaign(organiser, "demo")
    create_track(campaign, slug=slug, title=title, description=ABOUT, **{**SETTINGS, **dates, **settings})
    who = in_track(organiser, slug)
    wording = ("title", "description", "narrative")
    records = ({"id": name, **{field: topic[field] for field in wording}} for name, topic in topics.items())
    _see_through(import_topics(who, _lines(records)))
    return who


def _lines(records: Iterable[Mapping[str, str]]) -> ContentFile:
    return ContentFile("".join(f"{json.dumps(record)}\n" for record in records).encode(), "demo.jsonl")


def _labels(who: Standing, topics: Topics) -> ContentFile:
    """The model's grade for each pooled pair, as TREC qrels."""
    lines = []
    for topic, document in pool_frame(who.track).select("topic", "document").iter_rows():
        grade = (
            2 if document in topics[topic]["relevant"].split() else int(document in topics[topic]["related"].split())
        )
        lines.append(f"{topic} 0 {document} {grade}\n")
    return ContentFile("".join(lines).encode(), "model-labelled.txt")


def _see_through(*started: Job) -> None:
    """Wait for these jobs or, given none, for all."""
    jobs = Job.objects.filter(pk__in=[job.pk for job in started]) if started else Job.objects.all()
    while jobs.filter(state__in=OPEN_STATES).exists():
        time.sleep(0.02)
    if failed := jobs.filter(state=Job.State.FAILED).first():
        raise RuntimeError(f"The demo's job {failed.kind} failed: {failed.problems}")
