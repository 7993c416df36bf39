"""The report on a model as an assessor: does it agree with people, and would it rank the runs as they do?"""

from dataclasses import replace
from typing import Any

import polars as pl
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.agreement import Confusion
from evaluation.measures import parse_measure
from evaluation.merging import PAIR, merge
from evaluation.parallel import in_order
from evaluation.qrels import Qrels
from evaluation.scoring import Scorer
from evaluation.trust import ranking_change
from tracks import jobs
from tracks.access.standing import Standing
from tracks.actions import audit
from tracks.models import Assessor, Job, Judgment, ModelReport, QrelsVersion, Run, Track
from tracks.queries.qrels import current_versions, load_qrels
from tracks.queries.qrels_versions import ranked_means
from tracks.queries.scores import ScoreSettings, score_run
from tracks.queries.votes import judgments_by, picked_assessors, votes_of
from tracks.refusals import Conflict, Refused


@transaction.atomic
def report_on_model(who: Standing, model: Assessor, qrels: str = "") -> Job:
    """Against the qrels of that name. By default, against the people's judgments or else the primary qrels."""
    who.require_organiser()
    track, version = who.track, None
    if qrels:
        version = current_versions(track).filter(qrels__name=qrels).first()
        if version is None:
            raise Refused(_("The track has no qrels named “%(name)s”.") % {"name": qrels}, "qrels")
    elif not Judgment.objects.filter(assessor__in=picked_assessors(track)).exists():
        version = current_versions(track).first()
        if version is None:
            raise Conflict(_("There is nothing to compare the model with. It needs people's judgments, or qrels."))
    if version and version.model_names:
        raise Refused(_("These qrels hold a model's labels. Choose qrels that people made."), "qrels")
    audit.record(who.user, track, "report_on_model", assessor=model.pk)
    arguments = {"assessor_id": model.pk, "version_id": version and version.pk}
    return jobs.enqueue("report_on_model", arguments, track=track, user=who.user)


@jobs.handler("report_on_model", gettext_lazy("Comparing a model with people"))
def _report(attempt: jobs.Attempt, assessor_id: int, version_id: int | None) -> None:
    track = attempt.job.track
    assert track is not None
    model = track.assessors.get(pk=assessor_id)
    version = QrelsVersion.objects.get(pk=version_id) if version_id else None
    basis = version or QrelsVersion(grades=track.grades)
    settings, scale = ScoreSettings.of(track, basis), [grade["value"] for grade in basis.grades]

    judgments = judgments_by(track, [model])
    labels = judgments.drop_nulls("grade").select(*PAIR, "grade")
    if version and version.relevant_from is not None:
        labels = merge(labels.with_columns(assessor=0), "or", version.origin.get("threshold", track.relevant_from))
    people = _peoples_qrels(track, version)
    graded = people.filter(pl.col("grade").is_in(scale)).group_by(PAIR).agg(pl.max("grade"))
    both = graded.join(labels, on=PAIR, suffix="_model")
    if both.is_empty():
        raise Conflict(_("The model and the people have graded no document in common."))
    shared = pl.col("topic").is_in(both["topic"].unique().implode())
    confusion = Confusion.of(both["grade"], both["grade_model"], scale)
    findings = {
        "judgments": len(judgments),
        "topics": both["topic"].n_unique(),
        "graded_by_people": len(graded.filter(shared)),
        "graded_by_model": len(labels.filter(shared)),
        "threshold": settings.relevant_from,
        "agreement": confusion.figures(settings.relevant_from),
        "confusion": {"grades": list(confusion.grades), "counts": confusion.counts.tolist()},
        "rankings": _rankings(attempt, track, settings, people.filter(shared), labels.filter(shared)),
    }
    with attempt.finishing() as result:
        result["report"] = ModelReport.objects.create(assessor=model, qrels=version, findings=findings).pk


def _peoples_qrels(track: Track, version: QrelsVersion | None) -> pl.DataFrame:
    if version:
        return load_qrels(version.file).frame.cast({"topic": pl.String, "grade": pl.Int64})
    return merge(votes_of(track, picked_assessors(track)).drop_nulls("grade"), "median")


def _rankings(
    attempt: jobs.Attempt, track: Track, settings: ScoreSettings, people: pl.DataFrame, labels: pl.DataFrame
) -> list[dict[str, Any]]:
    """For each measure that both sides' grades can bear, the runs' order under the people's and under the model's."""
    highest = min(side["grade"].to_numpy().max() for side in (people, labels))
    parsed = {name: parse_measure(name) for name in track.measures}
    usable = [
        name
        for name, measure in parsed.items()
        if not measure.needs_subtopics and (measure.threshold(settings.relevant_from) or 0) <= highest
    ]
    runs = list(track.runs.filter(state=Run.State.ACCEPTED).order_by("pk").values_list("pk", "copy"))
    if not usable or not runs:
        return []
    settings = replace(settings, measures=tuple(usable))
    rules: dict[str, Any] = {"relevant_from": settings.relevant_from, "judged_grades": settings.judged_grades}
    scorers = [Scorer(Qrels.from_frame(side), usable, **rules) for side in (people, labels)]
    means = {}
    scored = in_order(lambda run: [score_run(scorer, run[1], settings).means for scorer in scorers], runs)
    for (run, _copy), sides in zip(runs, scored, strict=True):
        means[run] = sides
        attempt.progress(len(means) / len(runs))
    rankings = []
    for name in usable:
        change = ranking_change(
            *(ranked_means({run: sides[side][name] for run, sides in means.items()}, name) for side in (0, 1))
        )
        rankings.append(
            {"measure": parsed[name].label(settings.relevant_from), "tau": change.tau, "tau_ap": change.tau_ap}
            | {"largest_move": change.largest_move, "runs": change.by_run.to_dicts()}
        )
    return rankings
