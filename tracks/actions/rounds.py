"""Rounds: the pairs that were judged in the tracks that one follows are removed from its runs."""

from collections.abc import Sequence

import polars as pl
from django.utils.translation import gettext as _

from evaluation.qrels import UNJUDGED
from tracks import files
from tracks.access.standing import organised_track
from tracks.actions import audit
from tracks.actions.locks import lock_track
from tracks.actions.scores import score_missing
from tracks.models import Assessor, Job, Track, User
from tracks.queries.judgments import current_judgments
from tracks.queries.qrels import current_versions
from tracks.refusals import Refused

PAIR = {"topic": pl.String, "document": pl.String}


def follow_rounds(user: User, track: Track, slugs: Sequence[str]) -> None:
    """Make these the rounds before the track. The caller organises it and holds its lock."""
    present = {earlier.slug: earlier for earlier in track.follows.all()}
    if present.keys() == set(slugs):
        return
    # Which pairs a track judged is its organisers' secret until they publish it.
    rounds = [present.get(slug) or organised_track(user, slug, "follows") for slug in dict.fromkeys(slugs)]
    track.follows.set(rounds)
    if track in _reached(track, "follows"):
        raise Refused(_("A track cannot follow itself, or a round that follows it."), "follows")
    audit.record(user, track, "change_track", follows=[earlier.slug for earlier in rounds])
    _remove_judged_pairs(track)
    update_later_rounds(track)


def update_later_rounds(track: Track, parent: Job | None = None) -> None:
    """For whatever changes the track's qrels: the next round is often open before this one is judged."""
    # In the caller's transaction, so that a later round is never pooled or published with an outdated list.
    for later in sorted(_reached(track, "followed_by"), key=lambda each: each.pk):
        _remove_judged_pairs(lock_track(later), parent)


def _remove_judged_pairs(track: Track, parent: Job | None = None) -> None:
    frames = [frame for earlier in _reached(track, "follows") for frame in _judged(earlier)]
    # Sorted, so that the same pairs make the same file and cause no rescoring.
    pairs = pl.concat([pl.DataFrame(schema=PAIR), *frames]).unique().sort(*PAIR)
    file = files.keep_written(pairs.write_parquet) if len(pairs) else ""
    if file != track.removed_pairs:
        track.removed_pairs = file
        track.save(update_fields=["removed_pairs"])
        audit.record(None, track, "remove_judged_pairs", pairs=len(pairs))
        score_missing(track, parent=parent)


def _judged(track: Track) -> list[pl.DataFrame]:
    """What its qrels hold, and what people have graded that is not frozen yet."""
    models = list(track.assessors.filter(kind=Assessor.Kind.MODEL).values_list("pk", flat=True))
    frames = [current_judgments(track).drop_nulls("grade").filter(~pl.col("assessor").is_in(models)).select(*PAIR)]
    for version in current_versions(track):
        qrels = files.read_frame(version.file, [*PAIR, "grade"])
        frames.append(qrels.filter(pl.col("grade") != UNJUDGED).select(pl.col(*PAIR).cast(pl.String)))
    return frames


def _reached(track: Track, link: str) -> set[Track]:
    """Every round before the track, or every round after it."""
    found: set[Track] = set()
    waiting = [track]
    while waiting:
        new = set(getattr(waiting.pop(), link).all()) - found
        found |= new
        waiting += new
    return found
