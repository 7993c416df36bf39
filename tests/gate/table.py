"""Every route, with a request that works and the roles for whom it should. All other roles must be refused.

A new route needs a row here. In a body, bytes are sent as a file.
"""

from dataclasses import dataclass, field

from tests.cast import RUN
from tests.gate.audiences import (
    EVERYONE,
    IN_A_TEAM,
    JUDGES,
    MEMBER,
    NOBODY,
    OPERATOR,
    ORGANISER,
    ORGANISERS,
    PARTICIPANTS,
    SIGNED_IN,
    Audiences,
)
from tests.gate.world import QRELS
from tests.people import PASSWORD, newcomer

API = "/api/v1/"
RUN_FILE, QRELS_FILE = RUN.encode(), QRELS.encode()
TOPICS_FILE, DOCUMENTS_FILE = b"10\tCones\n", b'{"id": "pine", "text": "A pine."}\n'


@dataclass
class Row:
    method: str
    address: str
    roles: set
    body: dict = field(default_factory=dict)
    works_in: str | None = "open"
    """For a write: a phase in which it must change something. In the others it may find nothing to do."""
    turned_away_with: int = 404
    """For a read, by a signed-in user."""

    def __str__(self):
        return f"{self.method} {self.address} {self.body.get('do', '')}".strip()


class Table(list):
    def under(self, prefix):
        self.prefix = prefix

    def get(self, roles, *addresses, **options):
        self.extend(Row("GET", self.prefix + address, roles, **options) for address in addresses)

    def write(self, roles, request, /, works_in="open", **body):
        method, _, address = request.partition(" ")
        self.append(Row(method, self.prefix + address, roles, body, works_in))


def table(phase, ids):
    rows, may = Table(), Audiences(phase)
    for part in (_accounts, _campaign, _taking_part, _setting_up, _judging, _qrels, _results):
        part(rows, rows.get, rows.write, may, ids, phase)
    return rows


def _accounts(rows, get, write, may, ids, phase):
    credentials, founders = {"email": "outsider@example.org", "password": PASSWORD}, {"organiser", "stranger"}
    erasable, new_password = SIGNED_IN - founders - OPERATOR, {"current_password": PASSWORD, "password": "fir and yew"}
    rows.under("/")
    get(EVERYONE, "", "healthz", "api/docs/", f"link/{ids.link}/", f"link/{ids.reset_link}/")
    get(EVERYONE, "accounts/login/", "accounts/logout/", "accounts/signup/", "accounts/password/reset/")
    get(SIGNED_IN, "account/", "account/tokens/")
    get(founders, "new-campaign/", turned_away_with=403)
    get(OPERATOR, "site/people/", f"site/people/{ids.outsider}/", "site/log/", "site/status/")
    write({"visitor"}, "POST accounts/login/", login=credentials["email"], password=PASSWORD)
    write({"visitor"}, "POST accounts/signup/", **newcomer("newcomer"))
    write(EVERYONE, "POST accounts/logout/", works_in=None)
    write(EVERYONE, "POST accounts/password/reset/", works_in=None, email=credentials["email"])
    write(EVERYONE, "POST language/", works_in=None, language="ru")
    write(EVERYONE - founders, f"POST link/{ids.link}/", **newcomer("newcomer"))
    write(SIGNED_IN, "POST account/", do="profile", name="Renamed", language="en")
    write(SIGNED_IN, "POST account/verification/", works_in=None)
    write(SIGNED_IN, "POST account/tokens/", name="Script")
    write(MEMBER, f"POST account/tokens/{ids.token}/revoke/")
    write(ORGANISER | MEMBER, f"POST invitations/{ids.invitation}/cancel/")
    write(founders, "POST new-campaign/", slug="marsh", title="Marsh")
    write(OPERATOR, "POST site/people/")
    for button in ("reset", "erase"):
        write(OPERATOR, f"POST site/people/{ids.outsider}/", do=button)
    get(ORGANISERS, f"jobs/{ids.job}/")
    write(ORGANISERS | OPERATOR, f"POST jobs/{ids.job}/retry/")

    rows.under(API)
    get(EVERYONE, "schema/", "campaigns/", "tracks/")
    get(SIGNED_IN, "account/", "account/tokens/", "invitations/")
    get(OPERATOR, "site/accounts/", "site/log/", "site/status/", "site/failed-jobs/")
    write(EVERYONE, "POST account/sign-up/", **newcomer("newcomer"))
    write(EVERYONE, "POST account/sign-in/", **credentials)
    write(EVERYONE, "POST account/reset/", works_in=None, email=credentials["email"])
    write(EVERYONE, "POST links/sign-up/", link=ids.link, **newcomer("newcomer"))
    write(EVERYONE, "POST links/reset/", link=ids.reset_link, password="fir and yew")
    write(SIGNED_IN - founders, "POST links/accept/", link=ids.link)
    write(SIGNED_IN, "PATCH account/", name="Renamed")
    write(SIGNED_IN, "POST account/password/", **new_password)
    write(SIGNED_IN, "POST account/email/", email="moved@example.org", current_password=PASSWORD)
    write(SIGNED_IN, "POST account/verification/", works_in=None)
    write(erasable, "POST account/erasure/", current_password=PASSWORD)
    write(SIGNED_IN, "POST account/tokens/", name="Script")
    write(MEMBER, f"DELETE account/tokens/{ids.token}/")
    write(ORGANISER | MEMBER, f"DELETE invitations/{ids.invitation}/")
    write(founders, "POST campaigns/", slug="marsh", title="Marsh")
    write(OPERATOR, "POST site/invitations/")
    write(OPERATOR, f"DELETE site/accounts/{ids.outsider}/")
    write(OPERATOR, f"POST site/accounts/{ids.outsider}/reset-link/")
    write(OPERATOR, f"DELETE site/accounts/{ids.stranger}/may-organise/")
    get(ORGANISERS, f"jobs/{ids.job}/")
    write(ORGANISERS | OPERATOR, f"POST jobs/{ids.job}/retry/")


def _campaign(rows, get, write, may, ids, phase):
    teamless = (may.campaign & SIGNED_IN) - IN_A_TEAM
    rows.under("/campaigns/forest/")
    get(may.campaign, "")
    get(may.campaign & SIGNED_IN, "team/")
    get(ORGANISER, "settings/", "organisers/", "teams/", "log/", "new-track/")
    write(teamless, "POST team/", name="Jays")
    write(ORGANISER, "POST settings/", title="Renamed")
    write(ORGANISER, "POST organisers/", track="trees")
    write(ORGANISER, f"POST organisers/{ids.chair}/remove/")
    write(ORGANISER, "POST new-track/", slug="ferns", title="Ferns")

    rows.under(f"{API}campaigns/forest/")
    get(may.campaign, "")
    get(may.campaign & SIGNED_IN, "teams/")
    get(ORGANISER, "organisers/", "log/")
    write(teamless, "POST teams/", name="Jays")
    write(ORGANISER, "PATCH ", title="Renamed")
    write(ORGANISER, "POST invitations/", track="trees")
    write(ORGANISER, f"DELETE organisers/{ids.chair}/")
    rows.under(API)
    write(ORGANISER, "POST tracks/", campaign="forest", slug="ferns", title="Ferns", measures=["AP"])
    write(NOBODY, "POST tracks/", campaign="meadow", slug="ferns", title="Ferns", copy_of="trees")
    write(ORGANISER, "PATCH tracks/trees/", follows=["shrubs"])


def _taking_part(rows, get, write, may, ids, phase):
    knowing, owners, managers = may.track & SIGNED_IN, ORGANISERS | MEMBER, ORGANISER | MEMBER
    team, run = f"teams/{ids.team}/", f"runs/{ids.run}/"
    rows.under("/")
    get(owners, team, run)
    write(managers, f"POST {team}", do="details", name="Jays")
    write(managers, f"POST {team}", do="invite")
    write(managers, f"POST {team}members/{ids.member}/remove/")
    write(may.run_changers, f"POST {run}", name="renamed")
    write(may.run_changers, f"POST {run}", do="withdraw")
    rows.under("/tracks/trees/")
    get(may.track, "", "participate/")
    get(knowing, "participate/runs/")
    get(may.topics, "topics/download/")
    get(ORGANISERS, "topics/download/?include=all")
    write(knowing - IN_A_TEAM, "POST participate/", do="register", name="Jays")
    write(may.senders, "POST participate/runs/", file=RUN_FILE, name="another")

    rows.under(API)
    get(owners, team, run, f"{run}files/{ids.file}/")
    write(managers, f"PATCH {team}", name="Jays")
    write(managers, f"POST {team}invitations/")
    write(managers, f"DELETE {team}members/{ids.member}/")
    write({"unsigned"}, f"POST teams/{ids.unsigned_team}/signature/")
    write(may.run_changers, f"PATCH {run}", name="renamed")
    write(ORGANISERS, f"PATCH {run}", baseline=True)
    write(may.run_changers, f"POST {run}withdraw/")
    write(may.run_changers, f"POST runs/{ids.withdrawn}/restore/")
    rows.under(f"{API}tracks/trees/")
    get(may.track, "")
    get(knowing, "runs/")
    get(IN_A_TEAM, "registration/")
    get(PARTICIPANTS, "allowance/")
    get(may.topics, "topics/", "topics/download/?format=jsonl", "rules/", "rules/documents/")
    get(ORGANISERS, "topics/download/?include=all")
    write(knowing - IN_A_TEAM, "POST registration/", name="Jays")
    write(may.senders | ORGANISERS, "POST runs/", file=RUN_FILE, name="another")
    write(ORGANISERS, "POST runs/", file=RUN_FILE, name="another", team="Jays")
    write(may.run_changers, "POST runs/", file=RUN_FILE, name="another", team="Larks", replaces=ids.run)


def _setting_up(rows, get, write, may, ids, phase):
    rows.under("/tracks/trees/manage/")
    get(ORGANISERS, "", "settings/", "settings/?section=mode", "runs/", "log/", "jobs/")
    get(ORGANISERS, "teams/", f"teams/{ids.team}/extension/", "topics/", "topics/edit/?id=7")
    get(ORGANISERS, "documents/", "documents/collection/", "documents/view/?id=ash", "documents/missing/")
    get(ORGANISERS, *(f"{kind}/import/{ids.waiting}/" for kind in ("topics", "documents", "qrels", "judgments")))
    write(ORGANISERS, "POST ", do="close")
    write(ORGANISERS, "POST settings/", title="Renamed")
    write(ORGANISERS, "POST runs/", file=RUN_FILE, name="another")
    write(ORGANISERS, "POST teams/", name="Jays")
    write(ORGANISERS, f"POST teams/{ids.pending_team}/decision/", state="approved")
    write(ORGANISERS, f"POST teams/{ids.team}/extension/", extended_deadline=ids.next_week)
    write(ORGANISERS, "POST topics/", file=TOPICS_FILE)
    write(ORGANISERS, "POST topics/edit/?id=7", do="save", title="Reworded")
    write(ORGANISERS, "POST topics/fields/", released="answer")
    write(ORGANISERS, "POST documents/", file=DOCUMENTS_FILE)
    write(ORGANISERS, "POST documents/collection/", do="save", name="Renamed")
    for kind in ("topics", "documents", "qrels", "judgments"):
        write(ORGANISERS, f"POST {kind}/import/{ids.waiting}/", encoding="koi8-r")
    write(ORGANISERS, f"POST imports/{ids.waiting}/decide/", do="confirm")

    rows.under(f"{API}tracks/trees/")
    get(ORGANISERS, "status/", "log/", "jobs/", "teams/", "topics/fields/", "imports/", f"imports/{ids.waiting}/")
    get(ORGANISERS, "documents/", "documents/missing/", "collection/", "collections/")
    write(ORGANISERS, "PATCH ", title="Renamed")
    write(ORGANISERS, "POST open/", works_in="preparing")
    write(ORGANISERS, "POST close/")
    write(ORGANISERS, "POST reopen/", works_in="public")
    write(ORGANISERS, "POST teams/", name="Jays")
    write(ORGANISERS, f"PATCH teams/{ids.pending_team}/", state="approved")
    write(ORGANISERS, "POST topics/", file=TOPICS_FILE)
    write(ORGANISERS, "PATCH topics/", id="7", title="Reworded")
    write(ORGANISERS, "DELETE topics/?id=8", works_in=None)
    write(ORGANISERS, "PUT topics/fields/", released=["answer"])
    write(ORGANISERS, "POST documents/", file=DOCUMENTS_FILE)
    write(ORGANISERS, "PATCH collection/", name="Renamed")
    write(ORGANISERS, "PUT collection/", works_in=None, collection=None)
    write(ORGANISERS, f"PATCH imports/{ids.waiting}/", encoding="koi8-r")
    write(ORGANISERS, f"POST imports/{ids.waiting}/confirm/")
    write(ORGANISERS, f"DELETE imports/{ids.waiting}/")


def _judging(rows, get, write, may, ids, phase):
    dispute = "?topic=7&document=ash"
    rows.under("/tracks/trees/")
    get(JUDGES, "judge/")
    get(ORGANISERS, f"adjudicate/{dispute}")
    write(ORGANISERS, f"POST adjudicate/{dispute}", grade=2)
    rows.under("/tracks/trees/manage/")
    get(ORGANISERS, "pool/", f"pool/steps/{ids.step}/", "pool/topic/?topic=7")
    get(ORGANISERS, f"pool/previews/{ids.preview}/", f"pool/previews/{ids.preview}/plot.svg")
    get(ORGANISERS, "assessors/", f"assessors/{ids.seat}/", "assessors/notes/")
    get(ORGANISERS, "judgments/", "judgments/agreement/", "judgments/disagreements/", "judgments/import/")
    get(ORGANISERS, "judgments/models/", f"judgments/models/{ids.model}/")
    write(ORGANISERS, "POST pool/", do="build", method="depth", depth=4)
    write(ORGANISERS, f"POST pool/previews/{ids.preview}/")
    write(ORGANISERS, "POST pool/stop-adaptive/", works_in=None)
    write(ORGANISERS, "POST assessors/", do="add", name="another")
    write(ORGANISERS, f"POST assessors/{ids.seat}/", do="invite")
    write(ORGANISERS, f"POST assessors/assignments/{ids.assignment}/end/")
    write(ORGANISERS, "POST assessors/again/", again="8")
    write(ORGANISERS, "POST judgments/disagreements/", assessors="seat")
    write(ORGANISERS, "POST judgments/import/", file=QRELS_FILE, assessor="another", model="people")
    write(ORGANISERS, f"POST judgments/models/{ids.model}/")

    rows.under(f"{API}tracks/trees/")
    get(JUDGES, "next/", "judgments/?superseded=true", "assignments/", "worklist/topics/")
    get({"assessor"}, "worklist/?topic=7", "worklist/texts/?topic=7&document=ash")
    get(NOBODY, "worklist/?topic=8", "worklist/texts/?topic=7&document=planted-judged")
    get(ORGANISERS, "next/?assessor=model", "pools/", "pools/documents/", "pools/topics/", "assessors/")
    get(ORGANISERS, "disagreements/", f"disagreements/text/{dispute}", "adjudicators/")
    get(ORGANISERS, "progress/assessors/", "progress/topics/", f"assessors/{ids.model}/report/")
    get(ORGANISERS, "agreement/", "agreement/pairs/", "agreement/topics/")
    write({"assessor"}, "POST judgments/", topic="7", document="birch", grade=1, next=True)
    write(ORGANISERS, "POST judgments/", topic="8", document="oak", grade=1, assessor="model")
    write({"assessor"}, "POST worklist/later/", topic="7", document="birch")
    write(ORGANISERS, "POST pools/", depth=4)
    write(ORGANISERS, "POST pools/documents/", topic="7", documents=["pine"])
    write(ORGANISERS, "DELETE pools/adaptive/", works_in=None)
    write(ORGANISERS, "POST assessors/", name="another")
    write(ORGANISERS, f"PATCH assessors/{ids.seat}/", name="renamed")
    write(ORGANISERS, f"POST assessors/{ids.seat}/link/")
    write(ORGANISERS, f"POST assessors/{ids.model}/report/")
    write(ORGANISERS, "POST assignments/", assessor="seat", topics=["8"])
    write(ORGANISERS, f"DELETE assignments/{ids.assignment}/")
    write(ORGANISERS, "POST assignments/moves/", assessor="assessor", assessors=["seat"])
    write(ORGANISERS, "POST assignments/again/", topics=["8"])
    write(ORGANISERS, "POST assignments/shared/", topic_count=1, documents=2)
    write(ORGANISERS, "POST adjudications/", topic="7", document="ash", grade=2)
    write(ORGANISERS, "PUT adjudicators/", assessors=["seat"])
    write(ORGANISERS, "POST judgments/imports/", file=QRELS_FILE, assessor="another")


def _qrels(rows, get, write, may, ids, phase):
    choices = {"name": "main", "rule": "or", "assessors": ["assessor"], "unfinished": "keep", "empty": "keep"}
    rows.under("/tracks/trees/manage/qrels/")
    get(ORGANISERS, "", "import/", "compare/", "freeze/", "freeze/main/1/")
    get(ORGANISERS, "versions/main/1/", "versions/main/2/download/")
    write(ORGANISERS, "POST import/", file=QRELS_FILE)
    write(ORGANISERS, "POST freeze/", **choices)
    write(ORGANISERS, "POST freeze/main/1/", **choices)
    write(ORGANISERS, "POST versions/main/1/", action="use")
    write(ORGANISERS, "POST rescore/")

    rows.under(f"{API}tracks/trees/")
    get(ORGANISERS, "qrels/", "qrels/main/", "qrels/main/download/", "qrels/main/comparison/", "qrels/main/changes/")
    write(ORGANISERS, "POST qrels/", **choices)
    write(ORGANISERS, "POST qrels/", file=QRELS_FILE)
    write(ORGANISERS, "PATCH qrels/main/", version=1)
    write(ORGANISERS, "DELETE qrels/main/", works_in=None)
    write(ORGANISERS, "POST rescore/")


def _results(rows, get, write, may, ids, phase):
    run, both = f"?run={ids.alias}", f"?run={ids.alias}&run={ids.rival_alias}"
    rows.under("/tracks/trees/")
    get(may.track, "results/")
    get(may.live, "results/live/")
    get(ORGANISERS, "manage/publish/", "manage/publish/1/")
    write(ORGANISERS, "POST manage/publish/", audience="public")
    write(ORGANISERS, "POST manage/publish/1/", audience="teams")
    rows.under(f"{API}tracks/trees/")
    get(may.track, "publications/")
    get(may.publication | may.live, "results/")
    get(may.live, "leaderboard/")
    get(ORGANISERS, "scores/")
    write(ORGANISERS, "PUT leaderboard/", public=True)
    write(ORGANISERS, "POST publications/", audience="public")
    write(ORGANISERS, "PATCH publications/1/", audience="teams")
    write(ORGANISERS, "POST publications/1/archive/")

    rows.under("/tracks/trees/results/1/")
    get(may.publication, "about/", "compare/")
    get(may.published_run, f"run/{run}", f"topic/{run}&topic=7")
    get(may.tables, "pairs/", "trust/", f"compare/{both}")
    get(ORGANISERS, "?as=public")
    rows.under(f"{API}tracks/trees/publications/1/")
    get(may.publication, "results/")
    get(may.published_run, f"topics/{run}", f"ranking/{run}&topic=7")
    get(may.tables, "trust/", f"comparison/{both}")
    get(ORGANISERS, "results/?as=participants")
    for prefix in ("/tracks/trees/results/1/", f"{API}tracks/trees/publications/1/"):
        rows.under(prefix)
        get(may.publication, "", "plots/means.svg", "files/table.csv", "files/table.json", "files/table.tex")
        get(may.published_run, f"files/scores.txt{run}")
        get(may.tables, "files/pairs.csv")
        get(may.released, "files/qrels.txt", "files/topics.jsonl")
        get(may.released & may.published_run, f"files/run.txt{run}")
        get(may.tables if phase.archived else NOBODY, "files/archive.zip")
        write(may.publication & PARTICIPANTS, "POST reveal/", works_in="anonymous")
        write(may.publication & MEMBER, "POST reveal/", works_in="anonymous", team=ids.alias.partition("-")[0])
