"""The audit log in words. Any test that logs an action with none here fails. A detail may go by its name."""

import re
from datetime import datetime
from typing import Any

from django.utils import formats, timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from tracks.models import Entry, Invitation, PoolExtension, Publication, Run, Track

DEEDS = {
    # Accounts
    "sign_up": _("Made an account"),
    "sign_in_by_link": _("Signed in by a link"),
    "verify_email": _("Confirmed their address"),
    "change_email": _("Changed their address"),
    "change_password": _("Changed their password"),
    "issue_reset_link": _("Made a reset link"),
    "reset_password": _("Reset their password"),
    "create_token": _("Made a token"),
    "issue_token": _("Made a token on the server"),
    "revoke_token": _("Revoked a token"),
    "stop_creating_campaigns": _("Stopped an account creating campaigns"),
    "erase_account": _("Erased an account"),
    # Campaigns and teams
    "create_campaign": _("Created the campaign"),
    "update_campaign": _("Changed the campaign"),
    "invite": _("Made an invitation"),
    "cancel_invitation": _("Cancelled an invitation"),
    "accept_invitation": _("Accepted an invitation"),
    "remove_organiser": _("Removed an organiser"),
    "create_team": _("Created a team"),
    "update_team": _("Changed a team"),
    "remove_member": _("Removed a team's member"),
    "ask_for_signatures": _("Asked every team to sign the agreement"),
    "sign_agreement": _("Signed the agreement"),
    "register": _("Registered a team"),
    "approve_team": _("Approved a team"),
    "decline_team": _("Declined a team"),
    "extend_deadline": _("Changed a team's deadline"),
    # Tracks, topics and documents
    "create_track": _("Created the track"),
    "change_track": _("Changed the track"),
    "remove_judged_pairs": _("Took out the pairs judged in earlier rounds"),
    "import_topics": _("Imported topics"),
    "reword_topic": _("Reworded a topic"),
    "drop_topic": _("Dropped a topic"),
    "restore_topic": _("Restored a topic"),
    "remove_topic": _("Removed a topic"),
    "release_fields": _("Chose the topics' fields that teams see"),
    "import_documents": _("Imported documents"),
    "use_collection": _("Chose the collection"),
    "change_collection": _("Changed the collection"),
    "discard_import": _("Discarded an import"),
    # Runs
    "submit_run": _("Submitted a run"),
    "check_run": _("Checked a run"),
    "change_run": _("Changed a run"),
    "withdraw_run": _("Withdrew a run"),
    "restore_run": _("Restored a run"),
    # Judging
    "build_pool": _("Built the pool"),
    "add_to_pool": _("Added to the pool"),
    "record_past_pool": _("Recorded a past pool"),
    "stop_adaptive_judging": _("Stopped adaptive judging"),
    "add_assessor": _("Added an assessor"),
    "change_assessor": _("Changed an assessor"),
    "assign_topics": _("Assigned topics"),
    "balance_topics": _("Spread the topics among the assessors"),
    "reassign_topics": _("Passed an assessor's topics on"),
    "share_sample": _("Gave several assessors the same sample"),
    "judge_again": _("Sent a reworded topic back to its assessors"),
    "take_topic": _("Took a free topic to judge"),
    "unassign_topic": _("Took a topic from an assessor"),
    "appoint_adjudicators": _("Appointed adjudicators"),
    "adjudicate": _("Settled a disagreement"),
    "import_judgments": _("Imported judgments"),
    "report_on_model": _("Asked for a report on a model"),
    # Qrels and results
    "freeze_qrels": _("Froze the judgments"),
    "import_qrels": _("Imported qrels"),
    "make_qrels_primary": _("Chose the primary qrels"),
    "use_qrels_version": _("Went to another version of the qrels"),
    "retire_qrels": _("Retired qrels"),
    "rescore": _("Scored the runs again"),
    "publish": _("Made a publication"),
    "change_publication": _("Changed a publication"),
    "reveal_team": _("Revealed a team"),
    "make_archive": _("Made an archive"),
    "retry_job": _("Tried a job again"),
    "open_leaderboard": _("Changed who sees the leaderboard"),
}
DETAILS = {
    **{field.name: field.verbose_name for model in (Publication, Track) for field in model._meta.fields},
    "account": _("account"),
    "added": _("added"),
    "affiliation": _("affiliation"),
    "agreement": _("agreement"),
    "assessor": _("assessor"),
    "assessors": _("assessors"),
    "assignments": _("assignments"),
    "audience": _("audience"),
    "before": _("before"),
    "budget": _("budget"),
    "changed": _("changed"),
    "collection": _("collection"),
    "copy_of": _("copy of"),
    "count": _("count"),
    "depth": _("depth"),
    "document": _("document"),
    "fields": _("fields"),
    "file": _("file"),
    "follows": _("follows"),
    "grade": _("grade"),
    "job": _("job"),
    "judgments": _("judgments"),
    "leaver": _("assessor"),
    "method": _("method"),
    "name": _("name"),
    "number": _("number"),
    "on_duty": _("on duty"),
    "operator": _("operator"),
    "organiser": _("organiser"),
    "pairs": _("pairs"),
    "pool": _("pool"),
    "preset": _("preset"),
    "priority": _("priority"),
    "qrels": _("qrels"),
    "removed": _("removed"),
    "replaced": _("replaced"),
    "replaced_by": _("replaced by"),
    "revision": _("revision"),
    "role": _("role"),
    "run": _("run"),
    "runs": _("runs"),
    "seed": _("seed"),
    "state": _("state"),
    "strata": _("strata"),
    "tasks": _("tasks"),
    "team": _("team"),
    "token": _("token"),
    "topic": _("topic"),
    "unchanged": _("unchanged"),
    "until": _("until"),
    "version": _("version"),
}
CHOICES = {
    "state": dict(Entry.State.choices + Run.State.choices),
    "role": dict(Invitation.Purpose.choices),
    "audience": dict(Publication.Audience.choices),
    "method": dict(PoolExtension.Method.choices),
}
MOMENT = re.compile(r"2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")


def deed(action: str) -> str:
    return str(DEEDS.get(action, action.replace("_", " ").capitalize()))


def particulars(details: dict[str, Any]) -> list[tuple[str, str]]:
    """Each detail's label and value, as plain text."""
    if "run" in details and details["run"] == [details.get("name")]:
        details = {key: value for key, value in details.items() if key != "name"}
    return [(_label(key), _value(key, value)) for key, value in details.items() if value != ""]


def _label(key: str) -> str:
    return str(DETAILS.get(key, key.replace("_", " ")))


def _value(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if isinstance(value, list):
        return ", ".join(_value(key, one) for one in value) or "–"
    if isinstance(value, dict):
        return "(" + "; ".join(f"{_label(inner)}: {_value(inner, one)}" for inner, one in value.items()) + ")"
    if isinstance(value, str) and (moment := _moment(value)):
        return formats.date_format(timezone.localtime(moment), "j E Y, H:i T")
    return "–" if value is None else str(CHOICES.get(key, {}).get(value, value))


def _moment(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if MOMENT.fullmatch(text) else None
    except ValueError:
        return None
