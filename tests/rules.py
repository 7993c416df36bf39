"""Short ways to send a run and to set a track's rules, as a script would."""

from tests.cast import RUN, api, upload, work

TRACK = "/api/v1/tracks/trees/"
BROKEN = "7 Q0 ash 1 high tag\n"


def send(user, name="first", content=RUN, **fields):
    return api(user).post(f"{TRACK}runs/", {"file": upload(content), "name": name, **fields}, format="multipart")


def verdict(user, name="first", content=RUN, **fields):
    response = send(user, name, content, **fields)
    assert response.status_code == 202, response.content
    work()
    return seen(user, response.json())


def seen(user, run):
    return api(user).get(f"/api/v1/runs/{run['id']}/").json()


def act(user, run, verb):
    return api(user).post(f"/api/v1/runs/{run['id']}/{verb}/")


def patch(cast, **settings):
    return api(cast.organiser).patch(TRACK, settings)


def change(cast, **settings):
    response = patch(cast, **settings)
    assert response.status_code == 200, response.content
    work()
    cast.track.refresh_from_db()


def allow(cast, runs):
    change(cast, tasks=[{"slug": "main", "allowance": runs}])


def left(user):
    return [task["left"] for task in api(user).get(f"{TRACK}allowance/").json()["tasks"]]


def codes(run):
    return [problem["code"] for problem in run["problems"]]
