from django.utils import timezone

from tests.cast import RUN, pages, upload, work
from tests.rules import BROKEN, change, verdict
from tracks.actions import verdicts
from tracks.actions.runs import submit_run
from tracks.jobs import attempts
from tracks.models import Run

TEAM, ORGANISER = "/tracks/trees/participate/runs/", "/tracks/trees/manage/runs/"
IN_PLACE = {"HX-Request": "true"}


def test_a_form_sent_without_scripts_leads_to_the_receipt(cast):
    change(cast, questions=[{"key": "gpu", "text": "On a GPU?", "required": True}])
    member, parts = pages(cast.member), [upload(RUN[:54], "a.txt"), upload(RUN[54:], "b.txt")]
    sent = member.post(TEAM, {"file": parts, "name": "<b>two</b>", "type": "manual", "answers.gpu": "<i>No</i>"})
    work()
    run, receipt = Run.objects.get(), member.get(sent.url).text
    assert (run.state, run.lines, run.type) == ("accepted", 5, "manual")
    assert all(file.sha256 in receipt for file in run.files.all())
    assert "&lt;i&gt;No" in receipt
    assert "<b>two" not in receipt + member.get(TEAM).text
    assert pages(cast.rival).get(sent.url).status_code == 404


def test_the_verdict_arrives_in_place_with_its_lines(cast):
    member = pages(cast.member)
    assert "Being checked" in member.post(TEAM, {"file": upload(BROKEN), "name": "x"}, headers=IN_PLACE).text
    following = f"/runs/{Run.objects.get().pk}/?shown=checking"
    assert member.get(following).status_code == 204
    work()
    told = member.get(following).text
    assert ("line 1" in told, "hx-get" in told) == (True, False)


def test_the_page_refuses_a_run_after_the_deadline(cast):
    change(cast, deadline=timezone.now())
    member = pages(cast.member)
    assert "The deadline has passed." in member.post(TEAM, {"file": upload(RUN), "name": "x"}, headers=IN_PLACE).text
    assert 'type="file"' not in member.get(TEAM).text
    assert not Run.objects.exists()


def test_a_run_is_replaced_described_and_withdrawn_on_pages(cast):
    member, old = pages(cast.member), verdict(cast.member, description="BM25")
    address = f"{TEAM}?replaces={old['id']}"
    assert "BM25" in member.get(address).text
    assert pages(cast.rival).get(address).status_code == 404
    receipt = member.post(address, {"file": upload(RUN[:54]), "name": "first"}).url
    work()
    member.post(receipt, {"name": "better", "type": "manual", "description": "RM3"})
    assert list(Run.objects.order_by("pk").values_list("name", "state")) == [
        ("first", "withdrawn"),
        ("better", "accepted"),
    ]
    assert member.post(receipt, {"do": "withdraw", "next": "//example.org/"}).url == receipt
    assert not Run.objects.filter(state="accepted").exists()


def test_an_organiser_adds_runs_and_filters_them(cast):
    organiser = pages(cast.organiser)
    organiser.post(ORGANISER, {"file": upload(RUN), "name": "ours"})
    organiser.post(ORGANISER, {"file": upload(RUN), "name": "theirs", "team": "Larks"})
    rows = Run.objects.order_by("pk").values_list("team__name", "baseline")
    assert list(rows) == [("Baselines", True), ("Larks", False)]
    page = organiser.get(f"{ORGANISER}?team=Larks").text
    assert (">theirs<" in page, ">ours<" in page) == (True, False)
    assert pages(cast.member).get(ORGANISER).status_code == 404


def test_a_team_sees_how_far_a_long_check_is(cast, monkeypatch):
    run = submit_run(cast.who(cast.member), [upload(RUN)], name="long")
    client, seen, check = pages(cast.member), [], verdicts.check_run

    def watched(*arguments):
        verdict = check(*arguments)
        seen.append(client.get(f"/runs/{run.pk}/?shown=checking"))
        return verdict

    monkeypatch.setattr(verdicts, "check_run", watched)
    monkeypatch.setattr(attempts, "SECONDS_BETWEEN_REPORTS", 0)
    work()
    assert (seen[0]["HX-Retarget"], '<progress value="0.7"' in seen[0].text) == ("#checking", True)
