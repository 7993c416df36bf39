from collections.abc import Collection

from evaluation.checking import RunRules
from evaluation.runs import Run as RankedRun
from tracks import files
from tracks.kinds import KINDS
from tracks.models import Track


def run_rules(track: Track) -> RunRules:
    return RunRules(
        topics=list(track.topics.values_list("name", flat=True)),
        max_depth=track.max_depth,
        missing_topics_fail=track.missing_topics_fail,
        ranked=KINDS[track.kind].ranked,
    )


def load_run(copy: str, removed_pairs: str, topics: Collection[str] | None = None) -> RankedRun:
    """A stored run as pools, scores and pages must all see it: without the pairs judged in earlier rounds."""
    with files.kept_path(copy) as path:
        run = RankedRun.read_parquet(path, topics)
    return run.without(files.read_frame(removed_pairs)) if removed_pairs else run
