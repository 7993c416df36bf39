"""An organiser's imports, as a program makes them."""

import json

from tests.cast import api, upload, work


class Importer:
    def __init__(self, user, slug="trees"):
        self.client, self.base = api(user), f"/api/v1/tracks/{slug}/"

    def start(self, kind, content, file="file.txt", **options):
        fields = {name: json.dumps(value) if isinstance(value, dict) else value for name, value in options.items()}
        return self.client.post(f"{self.base}{kind}/", {"file": upload(content, file), **fields}, format="multipart")

    def send(self, kind, content, file="file.txt", **options):
        return self.outcome(self.start(kind, content, file, **options))

    def outcome(self, response):
        """The import, once its job has ended, with its problems by code."""
        assert response.status_code == 202, response.content
        work()
        job = self.client.get(f"/api/v1/jobs/{response.json()['job']}/").json()
        record = self.get(f"imports/{job['result']['import']}/")
        return {**record, "problems": {problem["code"]: problem for problem in record["problems"]}}

    def again(self, record, **options):
        return self.outcome(self.client.patch(f"{self.base}imports/{record['id']}/", options))

    def confirm(self, record):
        return self.outcome(self.client.post(f"{self.base}imports/{record['id']}/confirm/"))

    def get(self, path, **query):
        response = self.client.get(self.base + path, query)
        assert response.status_code == 200, response.content
        return response.json()

    def call(self, method, path, **body):
        return getattr(self.client, method)(self.base + path, body)


def counts(record, *names):
    return [record["summary"][name] for name in names]
