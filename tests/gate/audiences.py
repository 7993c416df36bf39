"""The rules, written a second time and from the outside: who is meant to have what, in each phase."""

from tests.gate.world import ROLES

EVERYONE = set(ROLES)
NOBODY = set()
SIGNED_IN = EVERYONE - {"visitor"}
ORGANISER, OPERATOR, MEMBER = {"organiser"}, {"operator"}, {"member"}
ORGANISERS = {"organiser", "chair"}
JUDGES = ORGANISERS | {"assessor"}
PARTICIPANTS = {"member", "rival"}
IN_A_TEAM = PARTICIPANTS | {"pending", "unsigned"}


class Audiences:
    def __init__(self, phase):
        self.track = EVERYONE if phase.listed else JUDGES | IN_A_TEAM
        self.campaign = self.track | {"neighbour"}
        self.topics = ORGANISERS | (PARTICIPANTS if phase.topics_out else NOBODY)
        self.senders = PARTICIPANTS if phase.takes_runs else NOBODY
        self.run_changers = ORGANISERS | (NOBODY if phase.reopened else self.senders & MEMBER)

        audience = "organisers" if phase.taken_down else phase.audience
        reach = {"organisers": NOBODY, "teams": PARTICIPANTS, "participants": PARTICIPANTS, "public": EVERYONE}
        self.publication = ORGANISERS | reach[audience]
        self.tables = ORGANISERS if audience == "teams" else self.publication
        self.published_run = self.tables | (self.publication & MEMBER)
        self.released = self.publication if phase.files else NOBODY
        self.live = (self.publication | PARTICIPANTS) if phase.leaderboard else NOBODY


def planted(phase, world):
    """A pattern for each planted thing, with all those who may ever meet it in this phase."""
    may, owners = Audiences(phase), ORGANISERS | MEMBER
    named = owners | (NOBODY if phase.anonymous else may.tables | may.live)
    things = {
        "planted-description|Trees\\b(?! with)": may.track,
        "planted-other-track": ORGANISER | {"neighbour"},
        "Pale bark": may.topics | JUDGES | may.released,
        "Acorns": may.topics | may.released,
        "secret-answer": JUDGES,
        "planted-preview": ORGANISERS,
        "planted-guidelines": JUDGES,
        "planted-text": JUDGES,
        "planted-colleague": ORGANISERS,
        "planted-note": ORGANISERS,
        "planted-key": ORGANISERS,
        "planted-judged": ORGANISERS | may.released,
        r"0\.402[78]": may.published_run | may.live,
        "Larks": named,
        "planted-run": named,
        "planted-method": owners | (NOBODY if phase.anonymous else may.tables),
        "planted-retrieved": owners | (may.released & may.tables),
        "planted-tag": owners,
        world.checksum[:12]: owners,
        "planted-withdrawn": owners,
        "Wrens": ORGANISERS | {"pending"},
        "invited@example": ORGANISER | MEMBER,
        "planted-other-campaign": {"stranger"},
        "planted-token-of-member": MEMBER,
    }
    if phase.reopened:
        things["planted-late"] = owners
    for role in SIGNED_IN:
        superiors = ORGANISERS if role in IN_A_TEAM else ORGANISER if role in ("chair", "neighbour") else NOBODY
        things[f"{role}@example"] = {role} | superiors | OPERATOR
    return things
