"""Pools and assessors for the shared cast, made through the API."""

from tests.cast import api, person, work
from tracks.models import Job

TRACK = "/api/v1/tracks/trees"
OTHER_RUN = "7 Q0 cedar 1 3 x\n7 Q0 fir 2 2 x\n7 Q0 ash 3 1 x\n8 Q0 oak 1 2 x\n8 Q0 yew 2 1 x\n"


def pool(cast, **plan):
    """The result of the job that builds or previews it."""
    response = api(cast.organiser).post(f"{TRACK}/pools/", plan)
    assert response.status_code == 202, response.content
    work()
    job = Job.objects.get(pk=response.json()["job"])
    assert job.state == "done", job.problems
    return job.result


def pooled(cast, depth=3):
    """At depth 3, topic 7 has ash, birch, cedar and fir, and topic 8 has elm, oak and yew."""
    cast.submit()
    cast.submit(OTHER_RUN, by=cast.rival, name="other")
    pool(cast, depth=depth)
    return cast


def assessor(cast, role, *topics, user=None, **options):
    """The user of a new assessor, who is named for the role."""
    user = user or person(role)
    cast.track.assessors.create(name=role, user=user)
    if topics:
        organise(cast, "assignments/", assessor=role, topics=topics, **options)
    return user


def organise(cast, path, **body):
    response = api(cast.organiser).post(f"{TRACK}/{path}", body)
    assert response.status_code == 201, response.content
    return response.json()


def judge(user, topic, document, grade=1, **more):
    return api(user).post(f"{TRACK}/judgments/", {"topic": topic, "document": document, "grade": grade, **more})


def judge_all(user, grade_of=lambda topic, document: 1, limit=1000, **as_model):
    """The pairs that were offered, in order."""
    offered = []
    while len(offered) < limit and (response := api(user).get(f"{TRACK}/next/", as_model)).status_code != 204:
        assert response.status_code == 200, response.content
        offered.append((response.json()["topic"], response.json()["document"]))
        saved = judge(user, *offered[-1], grade_of(*offered[-1]), **as_model)
        assert saved.status_code == 201, saved.content
    return offered
