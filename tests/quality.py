"""Judgments and frozen qrels for the shared cast, made through the API."""

from tests.assessing import TRACK, assessor, judge_all, pooled
from tests.cast import api, upload, work
from tracks.models import Job

FIRST = {"ash": 3, "birch": 0, "cedar": 1, "fir": 0, "elm": 0, "oak": 2, "yew": 0}
SECOND = {"ash": 2, "birch": 1, "cedar": 2, "fir": 0, "elm": None, "oak": 2, "yew": 0}


def two_assessors(cast):
    """Their users. They disagree on ash, birch and cedar, but on relevance only over birch."""
    pooled(cast)
    users = [assessor(cast, role, "7", "8") for role in ("first", "second")]
    for user, grades in zip(users, (FIRST, SECOND), strict=True):
        judge_all(user, lambda topic, document, grades=grades: grades[document])
    return users


def ended(response):
    """The job that the response started, once it has ended."""
    assert response.status_code == 202, response.content
    work()
    return Job.objects.get(pk=response.json()["job"])


def freeze(cast, **choices):
    return api(cast.organiser).post(f"{TRACK}/qrels/", choices)


def frozen(cast, **choices):
    job = ended(freeze(cast, **choices))
    assert job.state == "done", job.problems
    return cast.track.qrels_sets.get(name=job.result["qrels"]).current


def exported_rows(cast, name="main", **query):
    text = api(cast.organiser).get(f"{TRACK}/qrels/{name}/download/", query).getvalue().decode()
    return {(topic, document): int(grade) for topic, _, document, grade in map(str.split, text.splitlines())}


def exported(cast, name="main", **query):
    return {document: grade for (_, document), grade in exported_rows(cast, name, **query).items()}


def imported(cast, content, **options):
    body = {"file": upload(content), **options}
    return ended(api(cast.organiser).post(f"{TRACK}/judgments/imports/", body, format="multipart"))
