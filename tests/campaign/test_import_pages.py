import pytest

from tests.cast import QRELS, pages, upload, work
from tracks.models import Collection, Import

MANAGE = "/tracks/trees/manage/"


@pytest.fixture
def client(cast):
    return pages(cast.organiser)


def post(client, address, **fields):
    """Send a form, let its job finish, and read the page that it leads to."""
    response = client.post(address, fields)
    assert response.status_code == 302, response.text
    work()
    return client.get(response.url)


def press(client, choice):
    return post(client, f"{MANAGE}imports/{Import.objects.first().pk}/decide/", do=choice).text


def test_an_organiser_names_the_encoding_skips_a_record_and_confirms(cast, client):
    text = "id;title\n9;<b>Берёза</b>\n;Без номера\n".encode("windows-1251")
    page = post(client, f"{MANAGE}topics/", file=upload(text))
    assert 'value="confirm"' not in page.text
    assert 'value="skip"' not in page.text
    assert 'value="skip"' in post(client, page.wsgi_request.path, encoding="windows-1251").text
    assert "&lt;b&gt;Берёза" in press(client, "skip")
    assert cast.track.topics.count() == 2
    assert "Imported" in press(client, "confirm")
    assert "&lt;b&gt;Берёза" in client.get(f"{MANAGE}topics/", {"q": "Берёза<"}).text


def test_an_organiser_takes_the_suggested_rule_for_qrels(cast, client):
    page = post(client, f"{MANAGE}qrels/import/", file=upload(QRELS.replace("7 0", "07 0").replace("8 0", "08 0")))
    assert "Topic 07 nearly matches" in page.text
    assert 'name="rewrite_topics-digits" value="1"' in press(client, "rewrite")
    press(client, "confirm")
    assert cast.track.qrels_sets.get().current.topic_count == 2


def test_an_organiser_types_a_rule(client):
    preview = post(client, f"{MANAGE}documents/", file=upload("1\tOne\n")).wsgi_request.path
    steps = {"rewrite_documents-add_prefix": "D", "rewrite_documents-digits": 3}
    assert ">D001<" in post(client, preview, **steps).text


def test_a_discarded_file_cannot_be_confirmed(cast, client):
    post(client, f"{MANAGE}documents/", file=upload("ash\tAbout ash\n"))
    press(client, "discard")
    assert "cannot be changed" in press(client, "confirm")
    assert not Collection.objects.exists()


def test_an_organiser_browses_documents_as_text(client):
    post(client, f"{MANAGE}documents/", file=upload("a/b#1\t<script>go()</script>\n"))
    press(client, "confirm")
    assert "view/?id=a%2Fb%231" in client.get(f"{MANAGE}documents/").text
    post(client, f"{MANAGE}documents/collection/", do="save", name="Trees", url_pattern="https://example.org/{id}")
    page = client.get(f"{MANAGE}documents/view/", {"id": "a/b#1"}).text
    assert "&lt;script&gt;go()" in page
    assert 'href="https://example.org/a%2Fb%231"' in page
    assert "no such id" in client.get(f"{MANAGE}documents/view/", {"id": "x\0"}).text


def test_saving_a_topic_raises_its_revision_only_if_the_words_change(cast, client):
    address = f"{MANAGE}topics/edit/?id=7"
    fields = {field.name: field.value() for field in client.get(address).context["form"]}
    for _ in range(2):
        post(client, address, do="save", **{**fields, "narrative": "One.\r\nTwo."})
    post(client, address, do="drop")
    topic = cast.track.topics.get(name="7")
    assert (topic.revision, topic.narrative, topic.dropped) == (2, "One.\nTwo.", True)
    assert topic.extra == {"answer": "secret-answer"}
    assert "needs a title" in client.post(address, {"do": "save"}).text


def test_a_team_sees_none_of_these_pages(cast, client):
    preview = post(client, f"{MANAGE}topics/", file=upload("9\tCones\n")).wsgi_request.path
    paths = ["topics/", "topics/edit/?id=7", "qrels/import/"]
    paths += [f"documents/{path}" for path in ("", "collection/", "view/?id=ash", "missing/")]
    for address in [preview, *(MANAGE + path for path in paths)]:
        assert (client.get(address).status_code, pages(cast.member).get(address).status_code) == (200, 404), address
