from tests.cast import api, upload, work
from tracks.models import Job


def test_core(cast):
    for kind, text in [
        ("topics", "9\tNine\n"),
        ("documents", "a\tAy\nb\tBee\na\tAy\n"),
        ("documents", "a\tAy\nb\tB2\nc\tC\n"),
    ]:
        r = api(cast.organiser).post(f"/api/v1/tracks/trees/{kind}/", {"file": upload(text)}, format="multipart")
        work()
        job = Job.objects.get(pk=r.json()["job"])
        assert job.state == "done", job.problems
    assert len(api(cast.organiser).get("/api/v1/tracks/trees/documents/").json()["results"]) == 3
    assert b"Nine" in b"".join(api(cast.member).get("/api/v1/tracks/trees/topics/download/").streaming_content)
