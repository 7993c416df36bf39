"""The small cast that tests share: one track with two topics, its organiser, two teams and an outsider."""

from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from evaluation.formats.topics import Topic
from tracks import jobs
from tracks.access.standing import in_campaign, in_track
from tracks.actions.campaigns import create_campaign
from tracks.actions.runs import submit_run
from tracks.actions.topics import store_topics
from tracks.actions.tracks import create_track
from tracks.models import Entry, Job, Membership, Team, User

RUN = "7 Q0 ash 1 3 tag\n7 Q0 birch 2 2 tag\n7 Q0 cedar 3 1 tag\n8 Q0 elm 1 2 tag\n8 Q0 oak 2 1 tag\n"
QRELS = "7 0 ash 2\n7 0 birch 0\n7 0 cedar 1\n8 0 elm 0\n8 0 oak 1\n"
"""RUN's AP on these is (5/6 + 1/2) / 2."""


def upload(content, name="file.txt"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def work():
    """Do every waiting job here and now, as a worker would."""
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        jobs.perform(job.pk)


def person(role, **fields):
    return User.objects.create(email=f"{role}@example.org", name=role.capitalize(), **fields)


def api(user=None):
    client = APIClient()
    client.force_authenticate(user)
    return client


def pages(user=None):
    client = Client()
    if user:
        client.force_login(user)
    return client


class Cast:
    def __init__(self, **track_settings):
        self.organiser = person("organiser", may_organise=True)
        self.outsider = person("outsider")
        self.campaign = create_campaign(self.organiser, slug="forest", title="Forest campaign")
        now = timezone.now()
        settings = {"topics_released_at": now - timedelta(days=1), "deadline": now + timedelta(days=1)}
        settings |= {"measures": ["AP", "P@2"], **track_settings}
        self.track = create_track(in_campaign(self.organiser, "forest"), slug="trees", title="Trees", **settings)
        topics = [
            Topic("7", "Pale bark", "Trees with pale bark.", "The bark must be named.", {"answer": "secret-answer"}),
            Topic("8", "Acorns", "", "", {}),
        ]
        store_topics(self.organiser, self.track, topics)
        self.member, self.team = self.add_team("member", "Larks")
        self.rival, self.rival_team = self.add_team("rival", "Owls")

    def add_team(self, role, name):
        user, team = person(role), Team.objects.create(campaign=self.campaign, name=name)
        Membership.objects.create(user=user, team=team, campaign=self.campaign)
        Entry.objects.create(track=self.track, team=team, state="approved")
        return user, team

    def who(self, user):
        return in_track(user or AnonymousUser(), self.track.slug)

    def submit(self, content=RUN, *, by=None, name="first", **details):
        """A run, with its verdict."""
        run = submit_run(self.who(by or self.member), [upload(content)], name=name, **details)
        work()
        run.refresh_from_db()
        return run

    def add_qrels(self, text=QRELS, name="main"):
        """Qrels, with every run scored on them."""
        response = api(self.organiser).post(
            f"/api/v1/tracks/{self.track.slug}/qrels/", {"file": upload(text), "name": name}, format="multipart"
        )
        assert response.status_code == 202, response.content
        work()
        job = Job.objects.get(pk=response.json()["job"])
        assert job.state == "done", job.problems
        return self.track.qrels_sets.get(name=name).current
