"""A classification track and a leaderboard, each from its making to its table, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests import steps
from tests.sites import Site


@pytest.fixture(scope="module")
def founder(tmp_path_factory, browser):
    with Site(tmp_path_factory.mktemp("site")) as site:
        organiser = steps.start_campaign(site, browser, "Forest")
        yield organiser, organiser.page.url


@pytest.fixture
def organiser(founder):
    organiser, campaign = founder
    organiser.page.goto(campaign)
    return organiser


def import_qrels(organiser, qrels):
    organiser.follow("Qrels", "Import qrels")
    steps.import_file(organiser, "qrels.txt", qrels)


def test_a_classification_track_is_averaged_by_document_and_by_category(organiser):
    track = steps.create_track(organiser, "Leaves", "leaves", {"Kind": "Classification"})
    organiser.follow("Categories")
    steps.import_file(organiser, "categories.csv", "id;title\nbroad;Broad leaves\nneedle;Needles\n")
    labels = {"broad": "ash birch elm oak", "needle": "pine"}
    import_qrels(organiser, "".join(f"{kind} 0 {tree} 1\n" for kind in labels for tree in labels[kind].split()))
    steps.open_track(organiser, "categories")

    member = steps.invite_team(organiser, "Owls", "owl")
    steps.send_run(member, "bayes.txt", "broad ash\nbroad birch\nbroad elm\nneedle pine\nneedle oak\n")
    steps.close_track(organiser)
    steps.publish(organiser, "Everyone")

    # Of five answers four are right. Broad has precision 1 and recall 3/4, and needle has precision 1/2 and recall 1.
    scores = {"MicroP": 4 / 5, "MicroR": 4 / 5, "MacroP": (1 + 1 / 2) / 2, "MacroR": (3 / 4 + 1) / 2}
    visitor = organiser.another(f"{track}results/")
    assert visitor.table("Run", *scores) == [("bayes", *(f"{score:.4f}" for score in scores.values()))]
    expect(visitor.main).not_to_contain_text("11-point")
    visitor.open("bayes")
    expect(visitor.main.get_by_role("row", name="needle")).to_contain_text(f"{2 / 3:.4f}")


def test_a_leaderboard_scores_on_arrival_and_refunds_nothing(organiser):
    track = steps.create_track(organiser, "Bark", "bark")
    steps.change_settings(organiser, "Leaderboard and rounds", {"Score each run on arrival, as a leaderboard": True})
    steps.change_settings(organiser, "Scale and measures", {"Measures": "RR"})
    steps.change_settings(organiser, "Tasks and runs", {"Runs for each team": 2})
    steps.change_settings(
        organiser, "Description and dates", {"Show the track's description and dates to everyone": True}
    )
    organiser.follow("Topics")
    steps.import_file(organiser, "topics.tsv", "1\tpale bark\n2\tdark bark\n")
    import_qrels(organiser, "1 0 birch 1\n2 0 oak 1\n")
    steps.open_track(organiser)

    member = steps.invite_team(organiser, "Larks", "lark")
    first = steps.send_run(member, "first.txt", steps.ranking({"1": "elm birch", "2": "ash elm birch oak"}))
    expect(first).to_contain_text(f"{(1 / 2 + 1 / 4) / 2:.4f}")
    member.press("Withdraw")
    member.sees("1 run left of 2")
    second = steps.send_run(member, "second.txt", steps.ranking({"1": "birch", "2": "elm oak"}))
    expect(second).to_contain_text(score := f"{(1 / 1 + 1 / 2) / 2:.4f}")
    member.sees("0 runs left of 2")
    member.sees("The next can be sent after")
    member.follow("Results")
    assert member.table("Run", "Team", "RR") == [("second", "Larks", score)]

    visitor = organiser.another(f"{track}results/")
    visitor.sees("No results have been released to you yet.")
    organiser.follow("Publish")
    organiser.press("Show it to visitors too")
    visitor.page.reload()
    assert visitor.table("Run", "Team", "RR") == [("second", "Larks", score)]
