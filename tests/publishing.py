"""Publishing the cast's track, for tests of what readers then see."""

import io
import zipfile

from tests.cast import api, work
from tracks.models import Job

API = "/api/v1/tracks/trees/"
FIRST = "/tracks/trees/results/1/"
EVERYTHING = {"release_topics": True, "release_qrels": True, "release_runs": True}
WEAK_RUN = "7 Q0 birch 1 3 owltag\n7 Q0 fir 2 2 owltag\n7 Q0 ash 3 1 owltag\n8 Q0 elm 1 2 owltag\n"
"""Its AP on the cast's qrels is (1/6 + 0) / 2."""


def score_two_teams(cast):
    cast.submit(name="larkrun", description="Lark secrets")
    cast.submit(WEAK_RUN, by=cast.rival, name="owlrun", description="Owl secrets")
    cast.add_qrels()


def publish(cast, audience="public", **body):
    """The new publication's number."""
    response = api(cast.organiser).post(f"{API}publications/", {"audience": audience, **body})
    assert response.status_code == 202, response.content
    work()
    job = Job.objects.get(pk=response.json()["job"])
    assert job.state == "done", job.problems
    return job.result["publication"]


def switch(cast, number=1, **switches):
    response = api(cast.organiser).patch(f"{API}publications/{number}/", switches)
    assert response.status_code == 200, response.content


def content(response):
    assert response.status_code == 200, response.status_code
    return b"".join(response.streaming_content) if response.streaming else response.content


def ids(user=None):
    """Each run's id by its name, best first."""
    return {row["run"]: row["id"] for row in api(user).get(f"{API}results/").json()["results"]}


def unpacked(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}
