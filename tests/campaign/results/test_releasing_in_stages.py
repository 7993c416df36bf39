"""Each stage and each switch, checked by searching everything that a reader can fetch for what was planted."""

import html
import re
import subprocess

from campaign.results.exports import FILES
from tests.cast import api, pages, work
from tests.publishing import API, EVERYTHING, FIRST, content, ids, publish, switch, unpacked
from tests.services import program
from tracks.actions.pools import record_past_pool
from tracks.models import RunFile

LARKS = [b"Larks", b"larkrun", b"Lark secrets"]
OWLS = [b"Owls", b"owlrun", b"Owl secrets", b"owltag"]


def readable(file):
    """A PDF's text is compressed, and written in the numbers of its glyphs."""
    if not file.startswith(b"%PDF"):
        return file
    text = subprocess.run([program("pdftotext"), "-", "-"], input=file, capture_output=True, check=True).stdout
    return file + b"In a PDF:".join(text.splitlines(keepends=True))


def everything_served(user, aliases, plots=False):
    """Every page that links lead to, with every file and API answer for every run, and all their headers."""
    client, served = pages(user), []
    routes = ("", "results/", "topics/", "ranking/", "comparison/", "trust/")
    picks = ["", *(f"run={alias}&topic=7" for alias in aliases), "&".join(f"run={alias}" for alias in aliases)]
    paths = [f"{API}publications/1/{route}" for route in routes] + [f"{FIRST}files/{name}" for name in FILES]
    by_run = re.compile(r"topics/|ranking/|comparison/|scores.txt|run.txt")
    waiting = [f"{path}?{pick}" for path in paths for pick in (picks if by_run.search(path) else [""])]
    waiting += [f"{FIRST}{page}/?{pick}" for page in ("run", "pairs", "trust") for pick in picks]
    waiting += [FIRST, f"{FIRST}files/archive.zip"]
    waiting += ["/tracks/trees/", "/campaigns/forest/", f"{API}results/", f"{API}publications/"]
    if plots:  # The archive has the PDFs of the plots of all runs.
        waiting += [f"{FIRST}plots/{kind}.pdf?{picks[1]}" for kind in ("median", "curve")]
        waiting += [f"{FIRST}plots/wins.pdf?{picks[-1]}"]
    seen = set(waiting)
    while waiting:
        response = client.get(address := waiting.pop())
        assert response.status_code in (200, 404), address
        if response.status_code == 200:
            body = content(response)
            served += [response.serialize_headers(), readable(body)]
            if "archive.zip" in address:
                served += [name.encode() + readable(member) for name, member in unpacked(body).items()]
            elif "html" in response["Content-Type"]:
                found = re.findall(rf'(?:href|src)="({FIRST}[^"]*)"', body.decode())
                links = {html.unescape(link) for link in found if not re.search("measure=|sort=|reverse=|pdf", link)}
                waiting += [link for link in links - seen if plots or "/plots/" not in link]
                seen |= links
    return b"\n".join(served)


def found_in(served, planted):
    return [secret for secret in planted if secret in served]


def test_each_team_first_sees_only_its_own_scores(scored, blank_plots):
    publish(scored, "teams")
    api(scored.organiser).post(f"{API}publications/1/archive/")
    work()
    lark, owl = ids(scored.organiser).values()

    served = everything_served(scored.member, [lark, owl], plots=True)
    assert found_in(served, LARKS) == LARKS and not found_in(served, [*OWLS, owl.encode(), b"0.0833", b"fir "])
    topics = api(scored.member).get(f"{API}publications/1/topics/?run={lark}").json()["results"]
    assert [topics[1][name] for name in ("best", "median", "worst")] == [0.5, 0.25, 0]
    for user in (None, scored.outsider):
        assert not found_in(everything_served(user, [lark, owl]), LARKS + OWLS)
    assert pages(scored.member).get(f"{FIRST}?as=public").status_code == 404

    previewed = content(pages(scored.organiser).get(f"{FIRST}?as={lark.partition('-')[0]}"))
    assert b"larkrun" in previewed and not found_in(previewed, OWLS)

    switch(scored, audience="participants")
    assert b"owlrun" in content(pages(scored.member).get(FIRST))
    assert pages(scored.outsider).get(FIRST).status_code == pages().get(FIRST).status_code == 404


def test_topics_qrels_and_runs_are_each_released_on_their_own(scored):
    publish(scored)
    planted = {"release_topics": b"Pale bark", "release_qrels": b"7 0 ash 2", "release_runs": b"Q0 fir"}
    aliases = list(ids().values())
    assert not found_in(everything_served(None, aliases), [*planted.values(), b"cedar"])
    for name, secret in planted.items():
        switch(scored, **{each: each == name for each in planted})
        assert found_in(everything_served(None, aliases), [*planted.values(), b"secret-answer"]) == [secret]


def test_an_anonymous_publication_names_nobody_until_a_team_reveals_itself(scored):
    record_past_pool(scored.who(scored.organiser), list(scored.track.runs.all()), 10)
    work()
    publish(scored, anonymous=True, **EVERYTHING)
    lark, owl = aliases = list(ids())
    traces = [*(sha.encode() for sha in RunFile.objects.values_list("sha256", flat=True)), b"file.txt", b" tag\n"]
    traces += [run.copy.encode() for run in scored.track.runs.all()]
    traces += [f"{run.received_at:%H:%M:%S.%f}".encode() for run in scored.track.runs.all()]

    served = everything_served(None, aliases, plots=True)
    assert not found_in(served, LARKS + OWLS + traces)
    for expected in (f"7 Q0 ash 1 3.0 {lark}\n", "manifest.sha256", "<svg", f"In a PDF:{lark}", "Unique and relevant"):
        assert expected.encode() in served
    assert not found_in(everything_served(scored.rival, aliases), LARKS)
    assert f"owlrun = {owl}".encode() in content(pages(scored.rival).get(FIRST))

    reveal = f"{API}publications/1/reveal/"
    assert api(scored.rival).post(reveal, {"team": lark.partition("-")[0]}).status_code == 404
    assert api(scored.organiser).post(reveal, {"team": lark.partition("-")[0]}).status_code == 403
    assert api(scored.outsider).post(reveal).status_code == 403
    pages(scored.member).post(f"{FIRST}reveal/")
    assert pages().get(f"{FIRST}files/archive.zip").status_code == 404, "the old archive is out of date"
    work()
    served = everything_served(None, aliases)
    assert b"In a PDF:larkrun" in served
    assert found_in(served, LARKS) == LARKS and b"manifest.sha256" in served and not found_in(served, OWLS)

    # A correction sent as a form says nothing of anonymity, and must not switch it off.
    api(scored.organiser).post(f"{API}publications/", {"audience": "public"}, format="multipart")
    work()
    assert api().get(f"{API}results/").json()["publication"] == 2
    assert ids() == {"larkrun": lark, owl: owl}


def test_an_earlier_version_cannot_give_away_the_aliases_of_a_later_one(scored):
    organiser = api(scored.organiser)
    publish(scored)
    refusal = organiser.post(f"{API}publications/", {"audience": "public", "anonymous": True})
    assert refusal.status_code == 409 and "Version 1 would give away" in refusal.json()["detail"]
    publish(scored, "teams", anonymous=True)
    assert organiser.patch(f"{API}publications/2/", {"audience": "public"}).status_code == 409

    switch(scored, taken_down=True)
    switch(scored, 2, audience="public")
    assert organiser.patch(f"{API}publications/1/", {"taken_down": False}).status_code == 409
    assert pages().get(FIRST).status_code == 404
    switch(scored, taken_down=False, audience="participants")  # They have the names already, and the public has not.
    switch(scored, 2, audience="participants")  # Narrowing is never refused.
    switch(scored, anonymous=True, audience="public")
