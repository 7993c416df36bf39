"""One site that holds one of everything, and the phases that its track can be put in.

Runs, judgments, qrels, scores and a publication are there in every phase, so that there is always something to leak.
"""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from types import SimpleNamespace

from django.db import transaction
from django.utils import timezone

from tests import assessing, publishing, quality, rules
from tests.cast import Cast, api, pages, person, upload, work
from tests.importing import Importer
from tests.people import PASSWORD
from tracks.access.standing import in_campaign
from tracks.actions.campaigns import create_campaign
from tracks.actions.invitations import invite_to_create_campaigns, invite_to_team
from tracks.actions.links import issue_link
from tracks.actions.tokens import create_token
from tracks.actions.topics import change_topic
from tracks.actions.tracks import create_track
from tracks.models import Assignment, Invitation, Job, Organiser, Team

ROLES = {
    "organiser": "organises the whole campaign",
    "operator": "runs the site",
    "chair": "organises this track alone",
    "neighbour": "organises another track of the campaign",
    "stranger": "organises another campaign",
    "member": "is in the team whose runs the addresses name",
    "rival": "is in another admitted team",
    "unsigned": "is in an admitted team that has not signed the agreement",
    "pending": "is in a team that waits for approval",
    "assessor": "judges topic 7",
    "outsider": "has only an account",
    "visitor": "is not signed in",
}

RUN = "".join(
    f"{topic} Q0 {document} {rank} {9 - rank} planted-tag\n"
    for topic, ranking in (("7", "ash birch cedar planted-retrieved"), ("8", "elm fir yew oak"))
    for rank, document in enumerate(ranking.split(), 1)
)
QRELS = "7 0 ash 2\n7 0 birch 0\n7 0 cedar 1\n7 0 planted-judged 1\n8 0 elm 0\n8 0 oak 1\n"
"""RUN's AP on these is (5/9 + 1/4) / 2 = 0.40277..."""


@dataclass(frozen=True)
class Phase:
    name: str
    listed: bool = True
    topics_out: bool = True
    takes_runs: bool = False
    leaderboard: bool = False
    audience: str = "organisers"
    anonymous: bool = False
    files: bool = False
    taken_down: bool = False
    archived: bool = False

    @property
    def reopened(self):
        return self.leaderboard and self.audience != "organisers"


PHASES = {
    phase.name: phase
    for phase in (
        Phase("preparing", listed=False, topics_out=False),
        Phase("open", takes_runs=True),
        Phase("judging"),
        Phase("own-scores", audience="teams", files=True),
        Phase("participants", audience="participants", files=True),
        Phase("public", audience="public"),
        Phase("anonymous", audience="public", anonymous=True, files=True, archived=True),
        Phase("taken-down", listed=False, audience="public", files=True, taken_down=True),
        Phase("leaderboard", takes_runs=True, leaderboard=True),
        Phase("reopened", takes_runs=True, leaderboard=True, audience="public", anonymous=True),
    )
}


@contextmanager
def undone():
    """Whatever is written to the database inside is taken back."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class World(Cast):
    def __init__(self):
        super().__init__(description="planted-description", guidelines="planted-guidelines")
        self.ids = SimpleNamespace(team=self.team.pk, member=self.member.pk, outsider=self.outsider.pk)
        self.ids.next_week = (timezone.now() + timedelta(days=7)).strftime("%Y-%m-%dT%H:%M")
        change_topic(self.who(self.organiser), "8", narrative="Any acorn counts.")
        self._add_people()
        self._add_runs()
        self._add_judgments()
        self._add_results()
        self._hand_out_keys()

    def _add_people(self):
        campaign = in_campaign(self.organiser, "forest")
        self.operator, self.stranger = person("operator", is_operator=True), person("stranger", may_organise=True)
        create_campaign(self.stranger, slug="meadow", title="planted-other-campaign")
        create_track(in_campaign(self.stranger, "meadow"), slug="grasses", title="planted-other-campaign")
        beside = create_track(campaign, slug="shrubs", title="planted-other-track")
        self.chair, self.neighbour = person("chair"), person("neighbour")
        self.ids.chair = Organiser.objects.create(user=self.chair, campaign=self.campaign, track=self.track).pk
        Organiser.objects.create(user=self.neighbour, campaign=self.campaign, track=beside)
        self.pending, waiting = self.add_team("pending", "Wrens")
        waiting.entries.update(state="pending")
        self.unsigned, late_to_sign = self.add_team("unsigned", "Rooks")
        self.ids.pending_team, self.ids.unsigned_team = waiting.pk, late_to_sign.pk
        self.ids.stranger = self.stranger.pk
        self.campaign.agreement = "Keep the data to yourselves."
        self.campaign.save()
        signature = {"signed_at": timezone.now(), "signed_agreement": self.campaign.agreement}
        Team.objects.exclude(pk=late_to_sign.pk).update(**signature)
        invite_to_team(in_campaign(self.member, "forest"), self.team, email="invited@example.org")
        self.ids.invitation = Invitation.objects.latest("pk").pk
        self.ids.link = invite_to_create_campaigns(self.operator)
        self.ids.reset_link = issue_link(Invitation.Purpose.RESET, user=person("forgetful"))

    def _add_runs(self):
        importer = Importer(self.organiser)
        documents = "".join(f"{json.dumps({'id': name, 'text': 'planted-text'})}\n" for name in ("ash", "birch"))
        importer.send("documents", documents, "documents.jsonl")
        self.ids.waiting = importer.send("topics", "9\tplanted-preview\n", "topics.tsv", preview=True)["id"]
        run = self.submit(RUN, name="planted-run", description="planted-method")
        self.ids.run, self.ids.file, self.checksum = run.pk, run.files.get().pk, run.files.get().sha256
        self.ids.withdrawn = self.submit(name="planted-withdrawn").pk
        rules.act(self.member, {"id": self.ids.withdrawn}, "withdraw")
        self.submit(assessing.OTHER_RUN, by=self.rival, name="owlrun")
        assert importer.call("patch", "collection/", complete=True).status_code == 200

    def _add_judgments(self):
        assessing.pool(self, depth=3, preview=True)
        self.ids.preview = Job.objects.latest("pk").pk
        assessing.pool(self, depth=3)
        self.ids.step = self.track.pool_extensions.get().pk
        self.assessor = assessing.assessor(self, "assessor", "7")
        other = assessing.assessor(self, "planted-colleague", "7", "8", user=person("colleague"))
        assert assessing.judge(self.assessor, "7", "ash", 1).status_code == 201
        assert assessing.judge(other, "7", "ash", 3, note="planted-note", key="planted-key").status_code == 201
        self.ids.assignment = Assignment.objects.get(assessor__user=self.assessor).pk
        self.ids.seat = self.track.assessors.create(name="seat").pk
        quality.imported(self, "7 0 ash 2\n7 0 birch 0\n", assessor="model", model=True)
        self.ids.model = self.track.assessors.get(name="model").pk

    def _add_results(self):
        self.add_qrels(QRELS.replace("birch 0", "birch 1"))
        self.add_qrels(QRELS)
        quality.ended(api(self.organiser).post(f"{rules.TRACK}assessors/{self.ids.model}/report/"))
        publishing.publish(self, "organisers")
        aliases = dict(self.track.publications.get().runs.values_list("name", "alias"))
        self.ids.alias, self.ids.rival_alias = aliases["planted-run"], aliases["owlrun"]
        failure = {"state": "failed", "fault": "job_failed", "finished_at": timezone.now(), "last_attempt": 3}
        self.ids.job = Job.objects.create(kind="score_missing", queue="bulk", track=self.track, **failure).pk

    def _hand_out_keys(self):
        self.outsider.set_password(PASSWORD)
        self.outsider.save()
        self.sessions, self.tokens = {}, {}
        for role in ROLES.keys() - {"visitor"}:
            user = getattr(self, role)
            self.sessions[role] = pages(user).cookies["sessionid"].value
            self.tokens[role] = create_token(user, name=f"planted-token-of-{role}")[1]
        self.ids.token = self.member.tokens.get().pk

    def enter(self, phase):
        """Move the track there as its organiser would. Call it inside `undone`."""
        now, day = timezone.now(), timedelta(days=1)
        takes_runs_in_time = phase.takes_runs and not phase.reopened
        rules.change(
            self,
            listed=phase.listed,
            topics_released_at=now - 2 * day if phase.topics_out else now + day,
            deadline=now + 2 * day if takes_runs_in_time or not phase.topics_out else now - day,
        )
        if phase.audience != "organisers":
            files = dict.fromkeys(publishing.EVERYTHING, phase.files)
            publishing.switch(self, audience=phase.audience, anonymous=phase.anonymous, **files)
        if phase.taken_down:
            publishing.switch(self, taken_down=True)
        if phase.archived:
            work()
        if phase.leaderboard:
            rules.change(self, leaderboard=True)
        if phase.reopened:
            late = {"file": upload("7 Q0 ash 1 1 planted-tag\n"), "name": "planted-late"}
            assert api(self.member).post(f"{rules.TRACK}runs/", late, format="multipart").status_code == 202
            work()
            assert self.track.runs.get(name="planted-late").state == "accepted"
