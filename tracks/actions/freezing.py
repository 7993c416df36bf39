"""Freezing a track's judgments into a version of its qrels."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from evaluation.measures import parse_measure
from evaluation.merging import BINARY_RULES, RULES
from evaluation.problems import Problem, gettext_noop
from evaluation.qrels import Qrels
from tracks import files, jobs
from tracks.access.standing import Standing
from tracks.actions.qrels import DEFAULT_NAME, check_name, finish_with_qrels, refuse_unreachable
from tracks.models import Job, JudgmentImport, Track
from tracks.models.jobs import OPEN_STATES
from tracks.queries.freezing import DECISIONS, DOUBTS, Choices, Plan, plan_freeze
from tracks.queries.progress import count_judgments, count_pooled
from tracks.queries.votes import picked_assessors, picked_threshold
from tracks.refusals import Conflict, Refused

CHECKED_AT_ONCE = 200_000
"""With more judgments and pooled pairs than this, it is the job that finds what stops a freeze."""
MERGING_SHARE = 0.1
"""Of the job's progress. Scoring the runs is the rest."""
TOPICS_NAMED = 20
FEEDING_JOBS = ("build_pool", "import_judgments")

NO_INFERRED_MEASURE = gettext_noop(
    "Only a sample of the pool was judged, and the track's measures take the rest as not relevant. "
    "Add xinfAP or infNDCG to its measures."
)


class FreezeStopped(Conflict):
    """The organiser has something to decide."""

    def __init__(self, topics: dict[str, list[str]], disputed: int) -> None:
        self.topics, self.disputed = topics, disputed
        reasons = [describe_doubt(doubt, names) for doubt, names in topics.items()]
        if topics:
            reasons.append(
                _("Set each of %(options)s to drop or keep, or list single topics under drop or keep.")
                % {"options": ", ".join(topics)}
            )
        if disputed:
            message = ngettext(
                "Assessors disagree on %(count)s document. Adjudicate it, or choose a rule: %(rules)s.",
                "Assessors disagree on %(count)s documents. Adjudicate them, or choose a rule: %(rules)s.",
                disputed,
            )
            reasons.append(message % {"count": disputed, "rules": ", ".join(RULES)})
        super().__init__(" ".join(reasons))


def describe_doubt(doubt: str, topics: Sequence[str], named: int = TOPICS_NAMED) -> str:
    number = len(topics)
    message = {
        "unfinished": ngettext(
            "%(count)s topic is unfinished: %(topics)s.", "%(count)s topics are unfinished: %(topics)s.", number
        ),
        "empty": ngettext(
            "%(count)s topic has no relevant document: %(topics)s.",
            "%(count)s topics have no relevant document: %(topics)s.",
            number,
        ),
        "reworded": ngettext(
            "%(count)s topic was reworded after it was judged: %(topics)s.",
            "%(count)s topics were reworded after they were judged: %(topics)s.",
            number,
        ),
    }[doubt]
    listed = ", ".join(topics[:named])
    if number > named:
        listed = _("%(topics)s and others") % {"topics": listed}
    return message % {"count": number, "topics": listed}


def freeze(
    who: Standing,
    *,
    name: str = DEFAULT_NAME,
    rule: str | None = None,
    threshold: int | None = None,
    assessors: Collection[str] | None = None,
    adjudications: bool = True,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    **decisions: str,
) -> Job:
    """Merge the judgments into a new version of the qrels `name`. The job is done when every run is scored.

    `rule` is the track's unless given, and "" is none. `assessors` are names: by default, everyone but the models.
    `decisions` are `unfinished`, `empty` and `reworded`, each "drop" or "keep".
    """
    who.require_organiser()
    track = who.track
    check_name(name)
    rule = track.merge_rule if rule is None else rule
    picked = picked_assessors(track, assessors)
    decisions = {doubt: decision for doubt, decision in decisions.items() if decision}
    _check_rule(rule, threshold)
    _check_decisions(track, decisions, drop, keep)
    choices = Choices(
        rule=rule,
        threshold=picked_threshold(track, threshold),
        assessors=[assessor.pk for assessor in picked],
        assessors_per_pair=track.assessors_per_pair
        if assessors is None
        else min(track.assessors_per_pair, len(picked)),
        picked=assessors is not None,
        adjudications=adjudications,
        decisions=decisions,
        drop=list(drop),
        keep=list(keep),
    )
    _require_settled(track, choices)
    if count_judgments(track, superseded=True) + count_pooled(track) <= CHECKED_AT_ONCE:
        _sound_plan(track, name, choices, lambda _: None)
    with transaction.atomic():
        return jobs.enqueue("freeze_qrels", {"name": name, "choices": asdict(choices)}, track=track, user=who.user)


@jobs.handler("freeze_qrels", gettext_lazy("Freezing the judgments and scoring the runs"))
def _freeze(attempt: jobs.Attempt, name: str, choices: dict[str, Any]) -> None:
    track, chosen = attempt.job.track, Choices(**choices)
    assert track is not None
    _require_settled(track, chosen)
    plan = _sound_plan(track, name, chosen, lambda share: attempt.progress(share * MERGING_SHARE))
    # Again, because an import that began meanwhile may have been read in part.
    _require_settled(track, chosen)
    inferred = any(parse_measure(measure).definition.name in ("xinfAP", "infNDCG") for measure in track.measures)
    misread = "stratum" in plan.frame and not inferred
    warnings = [Problem("no-inferred-measure", NO_INFERRED_MEASURE, severity="warning")] if misread else []
    used = files.keep_written(plan.votes.write_parquet)
    finish_with_qrels(attempt, name, Qrels.from_frame(plan.frame), warnings, judgments=used, **plan.fields)


def _sound_plan(track: Track, name: str, choices: Choices, progress: Callable[[float], None]) -> Plan:
    plan = plan_freeze(track, choices, progress)
    if plan.votes.is_empty():
        if plan.fields["origin"]["dropped"]:
            raise Conflict(_("Every judged topic would be dropped. Keep at least one."))
        raise Conflict(_("There are no judgments to freeze. A model's labels count only if you pick the model."))
    if plan.undecided or plan.disputed:
        raise FreezeStopped(plan.undecided, plan.disputed)
    refuse_unreachable(track, name, plan.highest_grade, plan.fields["relevant_from"])
    return plan


def _require_settled(track: Track, choices: Choices) -> None:
    if track.jobs.filter(kind__in=FEEDING_JOBS, state__in=OPEN_STATES).exists():
        raise Conflict(_("A pool is being built or judgments are being imported. Freeze when that has finished."))
    broken = JudgmentImport.objects.filter(assessor__track=track).select_related("assessor")
    for each in broken:
        if each.assessor_id in choices.assessors:
            message = _("Only a part of %(file)s was imported for %(assessor)s. Import it again first.")
            raise Conflict(message % {"file": each.file_name, "assessor": each.assessor})


def _check_rule(rule: str, threshold: int | None) -> None:
    if rule and rule not in RULES:
        raise Refused(_("The rule must be one of: %(rules)s.") % {"rules": ", ".join(RULES)}, "rule")
    if threshold is not None and rule not in BINARY_RULES:
        raise Refused(_("Only the rules AND and OR take a threshold. The others keep the track's scale."), "threshold")


def _check_decisions(track: Track, decisions: dict[str, str], drop: Sequence[str], keep: Sequence[str]) -> None:
    for doubt, decision in decisions.items():
        if doubt not in DOUBTS or decision not in DECISIONS:
            raise Refused(_("Choose drop or keep."), doubt)
    known = set(track.topics.values_list("name", flat=True)) if drop or keep else set()
    for field, topics in (("drop", drop), ("keep", keep)):
        if unknown := set(topics) - known:
            raise Refused(_("The track has no topic %(topic)s.") % {"topic": min(unknown)[:100]}, field)
    if both := set(drop) & set(keep):
        raise Refused(_("Topic %(topic)s is listed both to drop and to keep.") % {"topic": min(both)}, "keep")
