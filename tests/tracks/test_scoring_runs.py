import pytest

from tests.cast import QRELS, work
from tracks import files, jobs
from tracks.actions.tracks import change_track
from tracks.models import Job, Score
from tracks.queries.qrels import current_versions
from tracks.queries.scores import ScoreSettings, scores_under


def current_score(cast):
    cast.track.refresh_from_db()
    version = current_versions(cast.track).get()
    return scores_under(version, ScoreSettings.of(cast.track, version)).get()


@pytest.mark.parametrize("steps", [("submit", "add_qrels"), ("add_qrels", "submit")])
def test_a_run_is_scored_whether_it_or_the_qrels_came_first(cast, steps):
    for step in steps:
        getattr(cast, step)()
    score = current_score(cast)
    assert score.means["AP"] == pytest.approx((5 / 6 + 1 / 2) / 2)
    assert dict(files.read_frame(score.by_topic, ["topic", "AP"]).rows()) == pytest.approx({"7": 5 / 6, "8": 1 / 2})


def test_new_qrels_add_a_score_and_leave_the_old_one(cast):
    cast.submit()
    first = cast.add_qrels()
    cast.add_qrels(QRELS.replace("elm 0", "elm 1"))
    assert current_score(cast).means["AP"] == pytest.approx((5 / 6 + 1) / 2)
    assert first.scores.get().means["AP"] == pytest.approx((5 / 6 + 1 / 2) / 2)


def test_a_new_threshold_and_new_measures_rescore(cast):
    cast.submit()
    cast.add_qrels()
    change_track(cast.who(cast.organiser), relevant_from=2, measures=["AP", "RR(rel=1)"])
    work()
    means = current_score(cast).means
    assert (means["AP"], means["RR(rel=1)"]) == (0.5, 0.75)


def test_scoring_twice_keeps_one_score(cast):
    cast.submit()
    cast.add_qrels()
    again = jobs.enqueue("score_runs", Job.objects.get(kind="score_runs").arguments, track=cast.track)
    work()
    again.refresh_from_db()
    assert (again.state, Score.objects.count()) == ("done", 1)
