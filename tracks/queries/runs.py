from collections.abc import Collection
from pathlib import Path

from evaluation.checking import RunRules
from evaluation.runs import Run as RankedRun
from tracks import files
from tracks.kinds import KINDS
from tracks.models import Track


def collection_ids(track: Track) -> str:
    """The stored file of the ids that a run may use, once the organiser has declared the collection complete."""
    return track.collection.ids if track.collection and track.collection.complete else ""


def run_rules(track: Track, documents: Path | None = None) -> RunRules:
    return RunRules(
        topics=list(track.topics.values_list("name", flat=True)),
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
