"""An organiser, a participant, an assessor and a visitor take an empty site to a published table, in Chromium."""

import gzip
import re

from playwright.sync_api import expect

from tests import steps

TOPICS = """<top>
<num> Number: 001
<title> pale bark
<desc> Description:
Which trees have pale bark?
</top>
<top>
<num> Number: 002
<title> evergreen needles
<desc> Description:
Which trees keep their needles in winter?
</top>
"""
DOCUMENTS = """aspen\tThe aspen has pale bark and trembling leaves.
birch\tThe birch has white bark that peels.
larch\tThe larch sheds its needles in autumn.
oak\tThe oak has dark, furrowed bark.
pine\tThe pine keeps its needles in winter.
spruce\tThe spruce is green all the year.
"""
GRADES = {"1": {"birch": 3, "aspen": 2}, "2": {"spruce": 3, "pine": 2, "larch": 1}}
TEAMS_RUN = {"1": "birch oak aspen larch", "2": "larch pine oak"}
BASELINE = {"1": "oak pine birch", "2": "spruce pine"}

# Grades 2 and 3 are relevant, so each topic has two relevant documents. AP is the precision at each one found, over 2.
TEAMS_AP = [(1 / 1 + 2 / 3) / 2, (1 / 2) / 2]
BASELINES_AP = [(1 / 3) / 2, (1 / 1 + 2 / 2) / 2]
TEAMS_ROW = ("tuned", "Larks", f"{sum(TEAMS_AP) / 2:.4f}", f"{(1 / 1 + 1 / 2) / 2:.4f}")
BASELINES_ROW = ("plain baseline", "Baselines", f"{sum(BASELINES_AP) / 2:.4f}", f"{(1 / 3 + 1 / 1) / 2:.4f}")
COLUMNS = "Run", "Team", "AP(rel=2)", "RR(rel=2)"


def test_four_roles_take_an_empty_site_to_a_published_table(site, browser):
    organiser = steps.start_campaign(site, browser, "Forest")
    organiser.follow("Settings")
    organiser.fill({"Agreement": "We use the documents for research only."})
    organiser.press("Save")
    organiser.follow("Overview")
    track = steps.create_track(organiser, "Trees", "trees")
    set_up(organiser)

    member = join(organiser, site.url)
    submit(member)
    organiser.follow("Runs")
    steps.send_run(organiser, "plain.txt", steps.ranking(BASELINE))
    steps.close_track(organiser)
    member.page.reload()
    member.sees("The deadline has passed.")

    steps.build_pool(organiser, depth=3)
    assessor = steps.add_assessor(organiser, "assessor")
    organiser.press("Assign topics")
    tops = {(topic, name) for run in (TEAMS_RUN, BASELINE) for topic in run for name in run[topic].split()[:3]}
    assert steps.judge(assessor, GRADES) == tops
    assert not re.search("tuned|Larks", assessor.page.content())

    steps.freeze(organiser)
    steps.publish(organiser, "Organisers only")
    organiser.follow("Preview and release", "As everyone sees it")
    assert organiser.table(*COLUMNS) == [BASELINES_ROW, TEAMS_ROW]
    visitor = organiser.another(site.url)
    for reader in (visitor, member, assessor):
        for address in (track, f"{track}results/", organiser.page.url):
            reader.page.goto(address)
            assert not re.search(r"\d\.\d{4}", reader.main.inner_text())

    organiser.page.go_back()
    organiser.fill({"Everyone": True})
    organiser.press("Save")
    visitor.page.goto(site.url)
    read_results(visitor)


def set_up(organiser):
    organiser.follow("Import topics")
    steps.import_file(organiser, "topics.txt", TOPICS)
    organiser.follow("Documents")
    steps.import_file(organiser, "documents.tsv", DOCUMENTS)
    steps.change_settings(organiser, "Scale and measures", {"Lowest relevant grade": 2, "Measures": "AP, RR, P@5"})
    shown = {"Show the track's description and dates to everyone": True, "Deadline": "2999-01-01T12:00"}
    steps.change_settings(organiser, "Description and dates", {"Description": "Find the **trees**.", **shown})
    steps.open_track(organiser)


def join(organiser, address):
    member = organiser.another(address, timezone_id="Asia/Tokyo")
    member.open("Trees")
    member.sees("1 January 2999, 21:00 JST")
    member.follow("Take part", "Make an account")
    steps.make_account(member, "member")
    member.fill({"Team name": "Larks"})
    member.press("Register")
    member.fill({"I have read the agreement, and accept it on behalf of my team": True})
    member.press("Sign the agreement")
    member.sees("Waiting for approval")

    organiser.follow("Status", "1 team is waiting for approval.")
    organiser.press("Approve")
    member.page.reload()
    assert re.search(r"^1\tpale bark.*^2\tevergreen needles", member.download("TSV"), re.DOTALL | re.MULTILINE)
    return member


def submit(member):
    broken = "1 Q0 oak 1 high tag\n1 Q0 birch 2 2 tag\n1 Q0 birch 3 1 tag\n"
    verdict = steps.send_run(member, "draft.txt.gz", gzip.compress(broken.encode()), "Rejected")
    expect(verdict).to_contain_text("line 1: The score “high” is not a number.")
    expect(verdict).to_contain_text("line 3: birch is listed twice")
    member.sees("3 runs left of 3")
    steps.send_run(member, "tuned.txt.gz", gzip.compress(steps.ranking(TEAMS_RUN).encode()))
    member.sees("2 runs left of 3")


def read_results(visitor):
    visitor.open("Trees")
    visitor.follow("Results")
    assert visitor.table(*COLUMNS) == [BASELINES_ROW, TEAMS_ROW]
    visitor.open("RR(rel=2)")
    assert visitor.table(*COLUMNS) == [TEAMS_ROW, BASELINES_ROW]

    visitor.fill({"tuned": True})
    visitor.press("Plot the ticked runs")
    graph = visitor.figure("The 11-point graph")
    assert ("tuned" in graph, "plain" in graph) == (True, False)

    visitor.open("tuned")
    for topic, score in zip(("1", "2"), TEAMS_AP, strict=True):
        row = visitor.main.get_by_role("row").filter(has=visitor.page.get_by_role("link", name=topic, exact=True))
        expect(row).to_contain_text(f"{score:.4f}")
    visitor.open("1")
    assert "Interpolated precision" in visitor.figure("with the interpolated curve as a thin line")
