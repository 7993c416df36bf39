from collections.abc import Collection
from pathlib import Path

from django.db.models import Count, QuerySet

from evaluation.checking import RunRules
from evaluation.runs import Run as RankedRun
from tracks import files
from tracks.kinds import KINDS
from tracks.models import Run, RunFile, Topic, Track
from tracks.prepared import prepared


@prepared
def files_of(run: int) -> QuerySet[RunFile]:
    return RunFile.objects.filter(run=run)


@prepared
def runs_by_state(track: int) -> QuerySet[Run, tuple[str, int]]:
    return Run.objects.filter(track=track).values_list("state").annotate(Count("pk")).order_by()


def collection_ids(track: Track) -> str:
    """The stored file of the ids that a run may use, once the organiser has declared the collection complete."""
    return track.collection.ids if track.collection and track.collection.complete else ""


@prepared
def _topic_names(track: int) -> QuerySet[Topic, str]:
    return Topic.objects.filter(track=track).values_list("name", flat=True)


def run_rules(track: Track, documents: Path | None = None) -> RunRules:
    return RunRules(
        topics=_topic_names(track.pk),
        max_depth=track.max_depth,
        missing_topics_fail=track.missing_topics_fail,
        ranked=KINDS[track.kind].ranked,
        documents=documents,
    )


def load_run(copy: str, removed_pairs: str, topics: Collection[str] | None = None) -> RankedRun:
    """A stored run as pools, scores and pages must all see it: without the pairs judged in earlier rounds."""
    with files.kept_path(copy) as path:
        run = RankedRun.read_parquet(path, topics)
    return run.without(files.read_frame(removed_pairs)) if removed_pairs else run
