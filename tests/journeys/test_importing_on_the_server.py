import json
import socket
import subprocess

from tests.sites import RUNPOOL, Site


def test_what_is_too_large_to_upload_is_imported_on_the_server(tmp_path):
    folder = tmp_path / "collection"
    folder.mkdir()
    (folder / "one.tsv").write_text("ash\tAbout ash\n")
    (folder / "two.jsonl").write_text('{"id": "oak", "text": "About oak"}\n')
    (tmp_path / "topics.tsv").write_text("7\tBark\n8\tAcorns\n")
    with Site(tmp_path, RUNPOOL_LIMIT_UPLOAD_BYTES="5000", RUNPOOL_LIMIT_TOPICS="1") as site:
        api = site.api("organiser@example.org", organiser=True)
        api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
        api.do("tracks/", json={"campaign": "forest", "slug": "trees", "title": "Trees", "measures": ["AP"]})

        with socket.create_connection(("127.0.0.1", site.port), timeout=60) as sender:
            sender.sendall(b"POST /api/v1/tracks/trees/documents/ HTTP/1.1\r\nContent-Length: 6000\r\n\r\n")
            head, _, body = sender.makefile("rb").read().partition(b"\r\n\r\n")
        assert b" 413 " in head
        assert "runpool import" in json.loads(body)["detail"]

        assert json.loads(site.run("import", "documents", "trees", folder))["added"] == 2
        assert [row["text"] for row in api.rows("tracks/trees/documents/")] == ["About ash", "About oak"]

        command = [RUNPOOL, "import", "topics", "trees", tmp_path / "topics.tsv"]
        refused = subprocess.run(command, env=site.environment, capture_output=True, text=True)
        assert (refused.returncode, refused.stdout) == (2, "")
        assert refused.stderr == "error: topics.tsv: The file holds more than the limit of 1 topics.\n"
