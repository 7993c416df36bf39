"""The judging screen in Chromium, against a running site."""

import json
import zlib
from collections import Counter
from itertools import count
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.sites import Site

PASSWORD = "a long pass phrase"
WEB_PAGE = """<head><link rel=stylesheet href=/planted.css><style>body{background:url(/planted.png)}</style></head>
<body onload="fetch('/planted')"><h1>Birches</h1><img src=/planted.gif alt=trunk><script>fetch('/planted')</script>
<p><a href="/planted">Pale bark</a> peels.</p><meta http-equiv=refresh content="0;url=/planted"></body></html>"""
numbers = count()
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def organiser(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("judging")) as site:
        api = site.api("organiser@example.org", organiser=True)
        api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
        yield api


@pytest.fixture
def judging(organiser, browser):
    """Opens the screen for a new assessor of a new track, whose one run lists these texts for each topic."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def start(texts, topics=("pale bark",), **plan):
        slug = f"trees{next(numbers)}"
        track = f"tracks/{slug}/"
        organiser.do("tracks/", json={"campaign": "forest", "slug": slug, "title": "Trees", "measures": ["AP"]})
        names = "".join(f"{number}\t{title}\n" for number, title in enumerate(topics, 1))
        organiser.do(f"{track}topics/", files={"file": ("topics.tsv", names)})
        lines = [
            json.dumps({"id": name, "html" if text.startswith(WEB_PAGE) else "text": text})
            for name, text in texts.items()
            if text
        ]
        organiser.do(f"{track}documents/", files={"file": ("documents.jsonl", "\n".join(lines))})
        run = "".join(
            f"{topic + 1} Q0 {name} {rank} {-rank} x\n"
            for topic in range(len(topics))
            for rank, name in enumerate(texts, 1)
        )
        organiser.do(f"{track}runs/", files={"file": ("run.txt", run)}, data={"name": "run", "team": "Larks"})
        organiser.do(f"{track}pools/", json=plan or {"depth": 100})
        link = organiser.do(f"{track}assessors/", json={"name": "Reader"})["link"]
        organiser.do(f"{track}assignments/", json={"order": "id"})
        page.goto(link)
        form = page.locator("form", has=page.locator("[name=name]"))
        for field, value in {"name": "Reader", "email": f"{slug}@example.org", "password": PASSWORD}.items():
            form.locator(f"[name={field}]").fill(value)
        with page.expect_navigation():
            form.locator("[name=password]").press("Enter")
        page.goto(f"{link.split('/link/')[0]}/{track}judge/")

        def stored():
            expect(page.locator("#saving")).to_have_text("All saved")
            rows = organiser.rows(f"{track}judgments/?superseded=true")
            return [(row["document"], row["grade"]) for row in rows]

        return SimpleNamespace(page=page, stored=stored, track=track, email=f"{slug}@example.org")

    yield start
    context.close()
    assert not errors


def plain(size):
    return {f"d{number:02}": f"This is d{number:02} speaking." for number in range(size)}


def in_view(page):
    page.wait_for_selector("#judging[data-ready]")
    return page.inner_text("#document-name")


def grade_by_its_text(page):
    """Press the key that the words on the screen call for."""
    in_view(page)
    name = page.inner_text("#text").split()[2]
    key = "0123x"[zlib.crc32(name.encode()) % 5]
    page.keyboard.press(key)
    return name, None if key == "x" else int(key)


def test_fifty_documents_by_keyboard_with_a_dropped_connection_and_a_reload(judging):
    screen = judging(plain(50))
    page, saving = screen.page, screen.page.locator("#saving")
    given = [grade_by_its_text(page) for _ in range(15)]
    assert screen.stored() == given

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/judgments/", lose_the_answer)
    given.append(grade_by_its_text(page))
    expect(page.locator("#offline")).to_be_visible()
    page.context.set_offline(True)
    page.unroute_all(behavior="wait")
    given += [grade_by_its_text(page) for _ in range(9)]
    expect(saving).to_have_text("Not saved yet: 10")

    page.route("**/judgments/", lambda route: route.abort())
    page.context.set_offline(False)
    page.reload()
    expect(saving).to_have_text("Not saved yet: 10")
    expect(page.locator("#count")).to_have_text("25 of 50 judged")
    given += [grade_by_its_text(page) for _ in range(5)]
    page.unroute_all(behavior="wait")
    given += [grade_by_its_text(page) for _ in range(20)]

    expect(page.locator("#all-done")).to_be_visible()
    assert screen.stored() == given
    assert Counter(name for name, _ in given) == Counter(plain(50).keys())


def test_a_held_or_doubled_key_grades_one_document_and_the_other_keys_do_their_jobs(judging, organiser):
    screen = judging(plain(4), topics=("pale bark", "acorns"))
    page, keys = screen.page, screen.page.keyboard
    in_view(page)
    keys.down("1")
    assert in_view(page) == "d01"
    keys.down("1")  # The keyboard's own repeat, after the next document has settled.
    keys.up("1")
    page.evaluate("""() => [0, 1].forEach(() => document.dispatchEvent(new KeyboardEvent("keydown", {key: "2"})))""")
    assert (in_view(page), screen.stored()) == ("d02", [("d00", 1), ("d01", 2)])

    keys.press("b")
    assert in_view(page) == "d01"
    expect(page.locator("#given")).to_have_text("Your grade: Relevant")
    keys.press("n")
    keys.type("not 3 but 0")
    keys.press("Enter")
    keys.press("0")
    assert in_view(page) == "d02"
    # L in a Russian layout.
    page.evaluate("""() => document.dispatchEvent(new KeyboardEvent("keydown", {key: "д", code: "KeyL"}))""")
    keys.press("g")
    keys.press("3")
    expect(page.locator("#guidelines")).to_be_visible()
    keys.press("Escape")
    assert [grade_by_its_text(page)[0] for _ in range(2)] == ["d03", "d02"]
    assert screen.stored()[2:4] == [("d01", 2), ("d01", 0)]
    assert [row["note"] for row in organiser.rows(f"{screen.track}judgments/") if row["note"]] == ["not 3 but 0"]

    expect(page.locator("#go-on")).to_be_visible()
    keys.press("Enter")
    expect(page.locator("#query")).to_have_text("acorns")


def test_judgments_outlast_an_expired_sign_in_and_a_clash_with_another_window_is_put_to_the_assessor(judging):
    screen = judging(plain(4))
    page = screen.page
    in_view(page)
    page.context.clear_cookies(name="sessionid")
    given = [grade_by_its_text(page) for _ in range(2)]
    page.click("#signed-out a")
    page.fill("[name=login]", screen.email)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    assert (in_view(page), screen.stored()) == ("d02", given)

    other = page.context.new_page()
    other.goto(page.url)
    in_view(other)
    other.keyboard.press("1")
    in_view(other)
    expect(other.locator("#saving")).to_have_text("All saved")
    other.close()
    page.keyboard.press("3")
    expect(page.locator("#saving")).to_have_text("Not saved: 1")
    page.get_by_role("button", name="Save this grade instead").click()
    assert screen.stored() == [*given, ("d02", 1), ("d02", 3)]


def test_documents_of_every_kind_are_shown_and_a_web_page_runs_and_fetches_nothing(judging):
    russian = "Белая кора берёзы. О белых берёзах и рынке коры; рынок растёт, а корабль стоит."
    texts = {
        "a": WEB_PAGE,
        "b": russian,
        "c": None,
        "d": "Barking <b>dogs</b>, Wi-Fi and pale-faced owls. " + "long " * 30_000 + "The end.",
    }
    screen = judging(texts, topics=("pale bark wifi и белая береза",))
    page, requests = screen.page, []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    in_view(page)
    frame = page.frame_locator("#page")
    assert frame.locator("mark").all_inner_texts() == ["Pale", "bark"]
    frame.locator("a").click()
    page.keyboard.press("2")

    assert in_view(page) == "b"
    page.keyboard.press("h")
    page.keyboard.type("рынок кора")
    page.keyboard.press("Enter")
    assert page.locator("mark.query").all_inner_texts() == ["Белая", "берёзы", "белых", "берёзах"]
    assert page.locator("mark.own").all_inner_texts() == ["кора", "рынке", "коры", "рынок"]
    page.keyboard.press("ArrowRight")
    expect(page.locator("#missing")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#text")).to_contain_text("Barking <b>dogs</b>")
    expect(page.locator("#text")).not_to_contain_text("The end.")
    assert page.locator("mark").all_inner_texts() == ["Barking", "Wi-Fi", "pale"]
    page.click("#rest")
    expect(page.locator("#text")).to_contain_text("The end.")
    assert screen.stored() == [("a", 2)]
    assert not [address for address in requests if "planted" in address]


def test_adaptive_judging_brings_one_document_after_another(judging):
    screen = judging(plain(9), method="adaptive", depth=1, budget=3)
    expect(screen.page.locator("#count")).to_have_text("0 of 4 judged")
    given = [grade_by_its_text(screen.page) for _ in range(4)]
    expect(screen.page.locator("#all-done")).to_be_visible()
    assert screen.stored() == given


def test_an_adjudicator_reads_a_web_page_safely_and_overrules_nobody_unawares(judging, organiser):
    screen = judging({"a": WEB_PAGE + '"><p id=outside>Quoted</p>', "b": "Plain."})
    page, requests = screen.page, []
    for _ in range(2):
        in_view(page)
        page.keyboard.press("2")
    screen.stored()
    panel = {"files": {"file": ("panel.txt", "1 0 a 0\n1 0 b 0\n")}, "data": {"assessor": "panel"}}
    organiser.do(f"{screen.track}judgments/imports/", **panel)
    organiser.do(f"{screen.track}adjudicators/", "PUT", json={"assessors": ["Reader"]})
    page.on("request", lambda request: requests.append(request.url))
    page.goto(page.url.split("judge/")[0] + "adjudicate/")
    frame = page.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_text("Birches")
    expect(frame.locator("body")).to_contain_text("Quoted")
    assert "Quoted" not in page.inner_text("main")
    assert "allow-scripts" not in page.get_attribute("iframe", "sandbox")
    frame.locator("a").click()

    organiser.do(f"{screen.track}adjudications/", json={"topic": "1", "document": "a", "grade": 0})
    for outcome in ("meanwhile been adjudicated as grade 0", "Saved: a has grade 3"):
        page.wait_for_timeout(400)
        frame.locator("h1").click()
        page.keyboard.press("3")
        expect(page.locator("body")).to_contain_text(outcome)
    settled = organiser.rows(f"{screen.track}disagreements/?among=adjudicated")
    assert [(row["document"], row["adjudicated"]) for row in settled] == [("a", 3)]
    assert not [address for address in requests if "planted" in address]
