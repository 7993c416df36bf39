import gzip
import hashlib
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from tests.cast import RUN, api, pages, upload, work
from tests.rules import BROKEN, TRACK, act, allow, change, codes, left, seen, send, verdict
from tracks import files, jobs
from tracks.models import Entry, Job, Membership, Run, Team

OTHER = RUN.replace("ash 1 3", "yew 1 3")


def waiting_uploads():
    return set(default_storage.listdir("uploads")[1]) if default_storage.exists("uploads") else set()


def test_an_accepted_run_has_a_receipt_and_its_file_comes_back(cast):
    packed = gzip.compress(RUN.encode())
    run = verdict(cast.member, content=packed)
    assert (run["state"], run["lines"], run["topics"], run["type"]) == ("accepted", 5, 2, "automatic")
    [file] = run["files"]
    assert file["sha256"] == hashlib.sha256(packed).hexdigest()
    address = f"/api/v1/runs/{run['id']}/files/{file['id']}/"
    assert api(cast.member).get(address).getvalue() == packed
    assert api(cast.rival).get(address).status_code == 404
    assert left(cast.member) == [2]


def test_a_rejected_run_gets_every_kind_of_problem_and_leaves_only_its_verdict(cast):
    before = waiting_uploads()
    change(cast, max_depth=2, missing_topics_fail=True)
    text = "7 Q0 a 1 x t\n7 Q0 b 2 2 t\n7 Q0 b 3 1 t\n7 Q0 c 4 0 t\n7 Q0 d 5 -1 t\n9 Q0 a 1 1 t\n"
    run = verdict(cast.member, content=text)
    assert run["state"] == "rejected"
    lines = {problem["code"]: problem["line"] for problem in run["problems"]}
    assert lines == {"bad-score": 1, "duplicate": 3, "too-deep": 2, "missing-topics": None, "unknown-topics": 6}
    assert (left(cast.member), waiting_uploads()) == ([3], before)
    assert not default_storage.exists(files.kept_name(run["files"][0]["sha256"]))


def test_what_is_legal_but_suspect_is_warned_about(cast):
    verdict(cast.member)
    assert codes(verdict(cast.member, "packed", gzip.compress(RUN.encode()))) == ["identical"]
    assert codes(verdict(cast.rival)) == []
    odd = verdict(cast.member, "odd", "7 Q0 a 1 1 t\n7 Q0 b 2 1 t\n8 Q0 a 1 1 t\n8 Q0 b 2 5 t\n")
    assert (odd["state"], set(codes(odd))) == ("accepted", {"all-tied", "ranks-disagree"})


def test_document_ids_are_checked_once_the_collection_is_complete(cast):
    from tracks.actions.collections import change_collection
    from tracks.actions.documents import import_documents

    import_documents(cast.who(cast.organiser), upload("ash\tA\nbirch\tB\nelm\tE\n", "documents.tsv"))
    work()
    assert verdict(cast.member)["state"] == "accepted"
    change_collection(cast.who(cast.organiser), complete=True)
    [problem] = verdict(cast.member, "second")["problems"]
    assert (problem["code"], problem["lines"], problem["count"]) == ("unknown-document", [3, 5], 2)
    assert "cedar" in problem["message"]


def test_a_run_whose_check_began_before_the_collection_was_complete_is_warned(cast, monkeypatch):
    from tracks.actions import verdicts
    from tracks.actions.collections import change_collection
    from tracks.actions.documents import import_documents

    def complete_and_check(*arguments, check=verdicts.check_run):
        change_collection(cast.who(cast.organiser), complete=True)
        return check(*arguments)

    import_documents(cast.who(cast.organiser), upload("ash\tA\n", "documents.tsv"))
    work()
    monkeypatch.setattr(verdicts, "check_run", complete_and_check)
    run = cast.submit()
    assert (run.state, [problem["code"] for problem in run.problems]) == ("accepted", ["outside-collection"])


def test_the_allowance_belongs_to_the_team_and_the_task(cast):
    change(cast, tasks=[{"slug": "main", "allowance": 1}, {"slug": "rerank", "allowance": 1}])
    Membership.objects.create(user=cast.outsider, team=cast.team, campaign=cast.campaign)
    assert "task" in send(cast.member).json()["fields"]
    assert send(cast.member, task="main").status_code == 202
    before = waiting_uploads()
    assert send(cast.outsider, "second", task="main").status_code == 403
    assert waiting_uploads() == before
    assert send(cast.outsider, "second", task="rerank").status_code == 202
    assert (left(cast.member), left(cast.rival)) == ([0, 0], [1, 1])


@pytest.mark.parametrize("key", [{}, {"key": "once"}])
def test_a_repeated_request_makes_no_second_run_even_after_the_deadline(cast, key):
    allow(cast, 1)
    first = send(cast.member, **key).json()
    assert send(cast.member, **key).json()["id"] == first["id"]
    work()
    change(cast, deadline=timezone.now())
    again = send(cast.member, **key).json()
    assert (again["id"], again["state"], Run.objects.count()) == (first["id"], "accepted", 1)


def test_a_key_or_a_name_cannot_be_reused_for_another_file(cast):
    send(cast.member, key="once")
    assert send(cast.member, "second", OTHER, key="once").status_code == 409
    assert "name" in send(cast.member, "first", OTHER).json()["fields"]
    assert send(cast.rival, key="once").status_code == 202
    assert Run.objects.count() == 2


def test_the_time_of_receipt_decides_and_an_extension_holds_for_one_team(cast, monkeypatch):
    deadline = cast.track.deadline
    monkeypatch.setattr(timezone, "now", lambda: deadline - timedelta(seconds=1))
    run = send(cast.member).json()
    monkeypatch.setattr(timezone, "now", lambda: deadline + timedelta(seconds=1))
    work()
    assert seen(cast.member, run)["state"] == "accepted"
    refusals = [send(cast.member, "second"), act(cast.member, run, "withdraw")]
    refusals.append(api(cast.member).patch(f"/api/v1/runs/{run['id']}/", {"priority": 2}))
    assert [(each.status_code, each.json()["detail"]) for each in refusals] == [(403, "The deadline has passed.")] * 3
    Entry.objects.filter(team=cast.rival_team).update(extended_deadline=deadline + timedelta(hours=1))
    assert (send(cast.rival).status_code, send(cast.member, "second").status_code) == (202, 403)
    assert send(cast.organiser, "added", team="Larks").status_code == 202


def test_a_replacement_takes_over_only_once_it_is_accepted(cast):
    allow(cast, 2)
    old, other = verdict(cast.member), verdict(cast.member, "other", OTHER)
    assert verdict(cast.member, content=BROKEN, replaces=old["id"])["state"] == "rejected"
    new = send(cast.member, content=RUN + "8 Q0 yew 3 0 tag\n", replaces=old["id"]).json()
    assert send(cast.member, "rival", replaces=old["id"]).status_code == 409
    assert send(cast.rival, replaces=old["id"]).status_code == 400
    assert seen(cast.member, old)["state"] == "accepted"
    work()
    now = [seen(cast.member, run) for run in (old, new, other)]
    assert [(run["state"], run["priority"]) for run in now] == [("withdrawn", 1), ("accepted", 1), ("accepted", 2)]


def test_withdrawing_a_run_that_is_being_replaced_frees_no_second_place(cast):
    allow(cast, 1)
    old = verdict(cast.member)
    send(cast.member, "new", OTHER, replaces=old["id"])
    act(cast.member, old, "withdraw")
    assert send(cast.member, "third").status_code == 403


def test_a_run_withdrawn_during_its_check_stays_withdrawn_and_keeps_its_predecessor(cast):
    old = verdict(cast.member)
    new = send(cast.member, "new", OTHER, replaces=old["id"]).json()
    assert act(cast.member, new, "withdraw").json()["state"] == "withdrawn"
    work()
    assert [seen(cast.member, run)["state"] for run in (old, new)] == ["accepted", "withdrawn"]
    assert act(cast.member, new, "restore").json()["state"] == "accepted"


def test_restoring_needs_the_name_and_a_place(cast):
    allow(cast, 1)
    old = verdict(cast.member)
    assert act(cast.rival, old, "withdraw").status_code == 404
    act(cast.member, old, "withdraw")
    new = verdict(cast.member, content=OTHER)
    assert act(cast.member, old, "restore").status_code == 400
    api(cast.member).patch(f"/api/v1/runs/{new['id']}/", {"name": "renamed"})
    assert act(cast.member, old, "restore").status_code == 403
    assert act(cast.organiser, old, "restore").json()["state"] == "accepted"


def test_priorities_are_reordered_and_stay_without_gaps(cast):
    def order():
        return list(Run.objects.filter(state="accepted").order_by("priority").values_list("name", "priority"))

    a, b = verdict(cast.member, "a"), verdict(cast.member, "b")
    verdict(cast.member, "c", priority=1)
    assert order() == [("c", 1), ("a", 2), ("b", 3)]
    api(cast.member).patch(f"/api/v1/runs/{b['id']}/", {"priority": 1})
    assert order() == [("b", 1), ("c", 2), ("a", 3)]
    pages(cast.member).post(f"/runs/{a['id']}/", {"do": "up"})
    act(cast.member, b, "withdraw")
    assert order() == [("a", 1), ("c", 2)]


def break_check(cast, monkeypatch, **details):
    with monkeypatch.context() as broken:
        broken.setattr("tracks.actions.verdicts.check_run", lambda *_: 1 / 0)
        run = verdict(cast.member, **details)
    assert run["state"] == "failed"
    return run


def retry(cast, run):
    job = Job.objects.get(kind="check_run", arguments__run_id=run["id"])
    with transaction.atomic():
        jobs.retry(job)
    work()
    return seen(cast.member, run)


def test_a_failed_check_frees_the_place_and_a_retry_after_the_deadline_counts(cast, monkeypatch):
    run = break_check(cast, monkeypatch)
    assert left(cast.member) == [3]
    change(cast, deadline=timezone.now())
    assert (retry(cast, run)["state"], left(cast.member)) == ("accepted", [2])


@pytest.mark.parametrize(("allowance", "name", "reason"), [(1, "other", "allowance"), (3, "first", "named")])
def test_a_retry_neither_exceeds_the_allowance_nor_repeats_a_name(cast, monkeypatch, allowance, name, reason):
    allow(cast, allowance)
    run = break_check(cast, monkeypatch)
    verdict(cast.member, name)
    assert retry(cast, run)["state"] == "failed"
    assert reason in str(Job.objects.get(kind="check_run", state="failed").problems)


def test_the_run_form_has_the_tracks_types_and_questions(cast):
    question = {"key": "gpu", "text": "On a GPU?", "required": True, "choices": ["Yes", "No"]}
    change(cast, run_types=["nnlm", "trad"], questions=[question, {"key": "notes", "text": "Notes"}])
    for wrong in ({}, {"answers.gpu": "perhaps"}, {"answers.gpu": "no", "answers.cpu": "8"}):
        assert "answers" in send(cast.member, **wrong).json()["fields"]
    assert "type" in send(cast.member, type="manual", **{"answers.gpu": "no"}).json()["fields"]
    run = verdict(cast.member, type="TRAD", **{"answers.gpu": "no"})
    assert (run["type"], run["answers"]) == ("trad", {"gpu": "No"})


def test_an_organiser_in_no_team_submits_a_baseline_that_no_team_can_see(cast):
    Team.objects.filter(pk=cast.team.pk).update(name="baselines")
    run = verdict(cast.organiser)
    assert (run["baseline"], run["team"], run["state"]) == (True, "Baselines 2", "accepted")
    assert api(cast.member).get(f"{TRACK}runs/").json()["results"] == []
    assert verdict(cast.organiser, team="Wrens")["baseline"] is False


@pytest.mark.parametrize("fields", [{"team": "Owls"}, {"baseline": True}, {"late": False}])
def test_a_participant_has_none_of_the_organisers_options(cast, fields):
    assert send(cast.member, **fields).status_code == 403


def test_a_run_in_a_track_with_no_topics_is_told_why(cast):
    cast.track.topics.all().delete()
    response = send(cast.organiser, team="Wrens")
    assert (response.status_code, "no topics yet" in response.json()["detail"]) == (409, True)
    assert not Team.objects.filter(name="Wrens").exists()


@pytest.mark.parametrize(
    "fields",
    [{"name": "a\nb"}, {"name": "a\0"}, {"priority": 10**30}, {"replaces": 10**30}, {"description": "x" * 10_001}],
)
def test_odd_details_are_refused(cast, fields):
    response = send(cast.member, **fields)
    assert (response.status_code, list(response.json()["fields"])) == (400, list(fields))


def test_listing_runs_takes_the_same_queries_however_many_there_are(cast, django_assert_max_num_queries):
    for number in range(12):
        send(cast.organiser, f"run{number}", team=f"Team {number}")
    organiser = pages(cast.organiser)
    with django_assert_max_num_queries(7):
        assert api(cast.organiser).get(f"{TRACK}runs/?state=checking").json()["count"] == 12
    with django_assert_max_num_queries(20):
        assert organiser.get("/tracks/trees/manage/runs/").text.count('class="run-name"') == 12
