"""What the pages tell organisers and teams around the deadline."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.cast import Cast, api, pages
from tracks.models import Membership

pytestmark = pytest.mark.django_db
TRACK = "/tracks/trees/"


def status(cast):
    return api(cast.organiser).get(f"/api/v1{TRACK}status/").json()


def test_the_organisers_own_runs_are_no_team():
    cast = Cast()
    cast.submit(by=cast.organiser)
    cast.submit(by=cast.organiser, team="Wrens", baseline=True)
    assert status(cast)["counts"]["teams"] == 3
    teams = pages(cast.organiser).get(f"{TRACK}manage/teams/").text
    assert ("Wrens" in teams, "Baselines" in teams) == (True, False)


def test_teams_that_have_not_joined_are_not_called_absent():
    cast = Cast()
    Membership.objects.all().delete()
    assert status(cast)["next_step"]["text"].startswith("No team has a member yet")
    cast.track.entries.update(state="pending")
    assert status(cast)["next_step"]["text"] == "Teams are waiting for your approval."


def test_an_extension_is_pointed_out_before_pooling_and_publishing():
    cast = Cast()
    cast.submit()
    api(cast.organiser).post(f"/api/v1{TRACK}close/")
    organiser, entry = pages(cast.organiser), cast.track.entries.filter(team=cast.team)

    def warned(page):
        return "still open for runs" in organiser.get(f"{TRACK}manage/{page}/").text

    assert (status(cast)["next_step"]["code"], warned("pool")) == ("build_pool", False)
    entry.update(extended_deadline=timezone.now() + timedelta(days=1))
    assert (status(cast)["next_step"]["code"], warned("pool")) == ("wait_for_runs", True)
    assert [note["code"] for note in status(cast)["attention"]] == ["extensions"]
    assert "Extended for your team" in pages(cast.member).get(TRACK).text
    assert "Extended" not in pages(cast.rival).get(TRACK).text
    cast.add_qrels()
    assert warned("publish")
    entry.update(extended_deadline=timezone.now())
    assert not warned("publish")


def test_a_team_is_told_before_it_uploads_that_its_allowance_is_used():
    cast = Cast(tasks=[{"slug": "main", "allowance": 1}])
    member, address = pages(cast.member), f"{TRACK}participate/runs/"
    assert "used its allowance" not in member.get(address).text
    run = cast.submit()
    assert "used its allowance" in member.get(address).text
    assert "used its allowance" not in member.get(address, {"replaces": run.pk}).text
