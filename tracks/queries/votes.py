"""A track's judgments and adjudications as the frame that `evaluation.merging` describes, and whose they are."""

from collections.abc import Collection

import polars as pl
from django.utils.translation import gettext as _

from evaluation.merging import PAIR
from tracks.models import Adjudication, Assessor, Track
from tracks.queries.judgments import current_judgments, frame_by_topic
from tracks.refusals import Refused


def picked_assessors(track: Track, names: Collection[str] | None = None, field: str = "assessors") -> list[Assessor]:
    """Those named or, by default, everyone but the models."""
    everyone = list(track.assessors.order_by("pk"))
    if names is None:
        return [assessor for assessor in everyone if assessor.kind != Assessor.Kind.MODEL]
    if unknown := set(names) - {assessor.name for assessor in everyone}:
        raise Refused(_("The track has no assessor named “%(name)s”.") % {"name": min(unknown)[:100]}, field)
    return [assessor for assessor in everyone if assessor.name in names]


def picked_threshold(track: Track, threshold: int | None) -> int:
    """The lowest grade that counts as relevant: by default, the track's."""
    if threshold is not None and threshold not in track.grade_values:
        raise Refused(_("The threshold must be a grade of the track's scale."), "threshold")
    return track.relevant_from if threshold is None else threshold


def judgments_by(track: Track, assessors: Collection[Assessor]) -> pl.DataFrame:
    """Their current judgments of the topics that are not dropped."""
    dropped = list(track.topics.filter(dropped=True).values_list("name", flat=True))
    judgments = current_judgments(track, [assessor.pk for assessor in assessors])
    return judgments.filter(~pl.col("topic").is_in(dropped)) if dropped else judgments


def adjudications(track: Track) -> pl.DataFrame:
    """Those that stand: `id`, `topic`, `document`, `grade` and `topic_revision`."""
    columns = {"id": pl.Int64, "document": pl.String, "grade": pl.Int64, "topic_revision": pl.Int64}
    made = frame_by_topic(Adjudication.objects.all(), track.topics.all(), **columns)
    return made.sort("id").unique(PAIR, keep="last").drop_nulls("grade")


def votes_of(track: Track, assessors: Collection[Assessor], *, adjudicated: bool = True) -> pl.DataFrame:
    """Their judgments, and the adjudications of the pairs that the people among them judged.

    So qrels made of a model's labels alone hold no person's grade. An adjudication's `assessor` is null.
    """
    judgments = judgments_by(track, assessors)
    people = [each.pk for each in assessors if each.kind != Assessor.Kind.MODEL and adjudicated]
    if len(settled := adjudications(track)):
        settled = settled.join(judgments.filter(pl.col("assessor").is_in(people)), on=PAIR, how="semi").sort("id")
    return pl.concat([judgments, settled], how="diagonal").with_columns(adjudicated=pl.col("assessor").is_null())
