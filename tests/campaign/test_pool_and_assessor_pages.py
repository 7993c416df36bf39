import pytest

from campaign.reading import FIRST_PART, for_reading
from tests.assessing import assessor, judge, pooled
from tests.cast import Cast, pages, work
from tracks.models import Assignment, Document, PoolItem

MANAGE = "/tracks/trees/manage"


def through_job(client, response):
    work()
    return client.get(response.url, follow=True)


@pytest.mark.parametrize(
    ("plan", "size"),
    [
        ({"method": "depth", "depth": 2, "topics": "7,"}, 2),
        ({"method": "budget", "budget": 1}, 2),
        ({"method": "stratified", "strata": "1:1, 3:0.5"}, 4),
        ({"method": "adaptive", "first_depth": 1, "budget": 1}, 2),
    ],
)
def test_an_organiser_previews_a_pool_and_builds_it(cast, plan, size):
    cast.submit()
    client = pages(cast.organiser)
    preview = through_job(
        client, client.post(f"{MANAGE}/pool/", {"do": "preview", "depth": 10, "strata": "10:1", **plan})
    )
    address = preview.redirect_chain[-1][0]
    assert f"<strong>{size}</strong>" in preview.text
    assert not PoolItem.objects.exists()
    assert "Pooled documents" in through_job(client, client.post(address)).text
    assert PoolItem.objects.count() == size
    assert "Larks" in client.get(f"{MANAGE}/pool/topic/?topic=7").text
    assert "first" in client.get(f"{MANAGE}/pool/steps/{cast.track.pool_extensions.first().pk}/").text
    if plan["method"] == "depth":
        assert b"<svg" in client.get(f"{address}plot.svg").content
        assert pages(cast.member).get(f"{address}plot.svg").status_code == 404


def test_the_pool_page_says_what_is_wrong(cast):
    client = pages(cast.organiser)
    assert "no accepted runs" in client.post(f"{MANAGE}/pool/", {"do": "build", "method": "depth"}).text
    assert "depth:rate" in client.post(f"{MANAGE}/pool/", {"do": "build", "method": "stratified", "strata": "9"}).text
    assert "no topic 9" in client.post(f"{MANAGE}/pool/", {"do": "add", "topic": "9", "documents": "a"}).text


def test_an_organiser_adds_assigns_moves_and_retires_assessors(cast):
    client, page = pages(pooled(cast).organiser), f"{MANAGE}/assessors/"
    assert "/link/" in client.post(page, {"do": "add", "name": "<b>Reader"}).text
    assessor(cast, "insider", user=cast.member)
    reader, insider = cast.track.assessors.order_by("pk")
    balanced = client.post(
        page, {"do": "balance", "assessors": [reader.pk, insider.pk], "per_pair": 1, "order": "id"}, follow=True
    )
    assert "2 assignments were made" in balanced.text
    assert "insider is a member of Larks" in balanced.text
    assert "<b>Reader" not in balanced.text
    judge(cast.member, "8", "elm", note="<i>Odd")
    assert "&lt;i&gt;Odd" in client.get(f"{page}notes/").text
    client.post(f"{page}{insider.pk}/", {"do": "move", "assessors": [reader.pk]})
    assert sum(reader.assignments.values_list("waiting", flat=True)) == 6
    assert "Off duty" in client.post(f"{page}{reader.pk}/", {"do": "retire"}, follow=True).text
    assert "2 topics are short" in client.get(page).text
    client.post(f"{page}{insider.pk}/", {"do": "assign", "topics": ["7"], "order": "id"})
    client.post(f"{page}assignments/{Assignment.objects.get(ended_at=None).pk}/end/")
    assert not Assignment.objects.filter(ended_at=None).exists()


def test_only_assessors_and_organisers_open_the_screen_and_every_grade_has_a_key(db):
    cast = Cast(grades=[{"value": value, "label": f"Grade {value}"} for value in (-2, 0, 1, 10)])
    screen = pages(assessor(cast, "reader")).get("/tracks/trees/judge/")
    assert [grade["key"] for grade in screen.context["grades"]] == ["q", "0", "1", "w"]
    assert pages(cast.organiser).get("/tracks/trees/judge/").status_code == 200
    assert pages(cast.member).get("/tracks/trees/judge/").status_code == 404


def test_a_web_page_keeps_its_words_and_loses_whatever_could_run_or_fetch():
    page = """<title>Head</title><style>p{}</style><p onclick=x style="color:red">Kept <a href="/away">link</a>
    <img src=/pixel alt='a "b" <c>'><script>gone()</script><form action=/away><input></form>
    <iframe src=/away></iframe>"""
    shown = for_reading(None, "d", Document(text=page, html=True, url="javascript:x"))
    assert " ".join(shown["text"].split()) == "<p>Kept <a>link</a> <small>[a &quot;b&quot; &lt;c&gt;]</small></p>"
    assert shown["url"] == ""


def test_a_huge_document_comes_in_part_and_a_pages_scripts_do_not_use_that_part_up():
    text = "word " * FIRST_PART
    part, whole = (for_reading(None, "d", Document(text=text), whole) for whole in (False, True))
    assert (len(part["text"]), part["truncated"], whole["text"], whole["truncated"]) == (FIRST_PART, True, text, False)
    page = for_reading(None, "d", Document(text=f"<script>{text}</script>Words", html=True))
    assert (page["text"], page["truncated"]) == ("Words", False)
