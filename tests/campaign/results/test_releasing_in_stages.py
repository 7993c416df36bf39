"""Each stage and each switch, checked by searching everything that a reader can fetch for what was planted."""

import html
import re

from campaign.results.exports import FILES
from tests.cast import api, pages, work
from tests.publishing import API, EVERYTHING, FIRST, content, ids, publish, score_two_teams, switch, unpacked
from tracks.actions.pools import record_past_pool
from tracks.models import RunFile

LARKS = [b"Larks", b"larkrun", b"Lark secrets"]
OWLS = [b"Owls", b"owlrun", b"Owl secrets", b"owltag"]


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
    seen = set(waiting)
    while waiting:
        response = client.get(address := waiting.pop())
        assert response.status_code in (200, 404), address
        if response.status_code == 200:
            body = content(response)
            served += [response.serialize_headers(), body]
            if "archive.zip" in address:
                served += [name.encode() + member for name, member in unpacked(body).items()]
            elif "html" in response["Content-Type"]:
                found = re.findall(rf'(?:href|src)="({FIRST}[^"]*)"', body.decode())
                links = {html.unescape(link) for link in found if not re.search("measure=|sort=|reverse=|pdf", link)}
                waiting += [link for link in links - seen if plots or "/plots/" not in link]
                seen |= links
    return b"\n".join(served)


def found_in(served, planted):
    return [secret for secret in planted if secret in served]


def test_each_team_first_sees_only_its_own_scores(cast):
    score_two_teams(cast)
    publish(cast, "teams")
    api(cast.organiser).post(f"{API}publications/1/archive/")
    work()
    lark, owl = ids(cast.organiser).values()

    served = everything_served(cast.member, [lark, owl], plots=True)
    assert found_in(served, LARKS) == LARKS and not found_in(served, [*OWLS, owl.encode(), b"0.0833", b"fir "])
    topics = api(cast.member).get(f"{API}publications/1/topics/?run={lark}").json()["results"]
    assert [topics[1][name] for name in ("best", "median", "worst")] == [0.5, 0.25, 0]
    for user in (None, cast.outsider):
        assert not found_in(everything_served(user, [lark, owl]), LARKS + OWLS)
    assert pages(cast.member).get(f"{FIRST}?as=public").status_code == 404

    previewed = content(pages(cast.organiser).get(f"{FIRST}?as={lark.partition('-')[0]}"))
    assert b"larkrun" in previewed and not found_in(previewed, OWLS)

    switch(cast, audience="participants")
    assert b"owlrun" in content(pages(cast.member).get(FIRST))
    assert pages(cast.outsider).get(FIRST).status_code == pages().get(FIRST).status_code == 404


def test_topics_qrels_and_runs_are_each_released_on_their_own(cast):
    score_two_teams(cast)
    publish(cast)
    planted = {"release_topics": b"Pale bark", "release_qrels": b"7 0 ash 2", "release_runs": b"Q0 fir"}
    aliases = list(ids().values())
    assert not found_in(everything_served(None, aliases), [*planted.values(), b"cedar"])
    for name, secret in planted.items():
        switch(cast, **{each: each == name for each in planted})
        assert found_in(everything_served(None, aliases), [*planted.values(), b"secret-answer"]) == [secret]


def test_an_anonymous_publication_names_nobody_until_a_team_reveals_itself(cast):
    score_two_teams(cast)
    record_past_pool(cast.who(cast.organiser), list(cast.track.runs.all()), 10)
    work()
    publish(cast, anonymous=True, **EVERYTHING)
    lark, owl = aliases = list(ids())
    traces = [*(sha.encode() for sha in RunFile.objects.values_list("sha256", flat=True)), b"file.txt", b" tag\n"]
    traces += [run.copy.encode() for run in cast.track.runs.all()]
    traces += [f"{run.received_at:%H:%M:%S.%f}".encode() for run in cast.track.runs.all()]

    served = everything_served(None, aliases, plots=True)
    assert not found_in(served, LARKS + OWLS + traces)
    for expected in (f"7 Q0 ash 1 3.0 {lark}\n", "manifest.sha256", "<svg", "Unique and relevant"):
        assert expected.encode() in served
    assert not found_in(everything_served(cast.rival, aliases), LARKS)
    assert f"owlrun = {owl}".encode() in content(pages(cast.rival).get(FIRST))

    reveal = f"{API}publications/1/reveal/"
    assert api(cast.rival).post(reveal, {"team": lark.partition("-")[0]}).status_code == 404
    assert api(cast.organiser).post(reveal, {"team": lark.partition("-")[0]}).status_code == 403
    assert api(cast.outsider).post(reveal).status_code == 403
    pages(cast.member).post(f"{FIRST}reveal/")
    assert pages().get(f"{FIRST}files/archive.zip").status_code == 404, "the old archive is out of date"
    work()
    served = everything_served(None, aliases)
    assert found_in(served, LARKS) == LARKS and b"manifest.sha256" in served and not found_in(served, OWLS)

    # A correction sent as a form says nothing of anonymity, and must not switch it off.
    api(cast.organiser).post(f"{API}publications/", {"audience": "public"}, format="multipart")
    work()
    assert api().get(f"{API}results/").json()["publication"] == 2
    assert ids() == {"larkrun": lark, owl: owl}
