import signal
import subprocess

import httpx

from tests.services import wait_for
from tests.sites import RUNPOOL


def test_a_site_prints_its_link_holds_its_folder_and_stops_on_ctrl_c(site):
    (link,) = wait_for(site.printed_links)
    assert "Make your account" in httpx.get(link, trust_env=False).text
    assert httpx.get(f"{site.url}/static/css/runpool.css", trust_env=False).status_code == 200
    assert (site.folder / "data").stat().st_mode & 0o077 == 0

    # Other commands are not told the port, and find it in the folder.
    untold = {name: value for name, value in site.environment.items() if name != "RUNPOOL_URL"}
    assert subprocess.check_output([RUNPOOL, "first_account"], env=untold, text=True).startswith(f"{site.url}/link/")

    second = subprocess.run([RUNPOOL, "serve", "--port", "0"], env=site.environment, capture_output=True, text=True)
    assert second.returncode == 2
    assert "Another Runpool is serving" in second.stderr

    site.processes[0].send_signal(signal.SIGINT)
    assert site.processes[0].wait(30) == 0


def test_workers_give_verdicts(either_site):
    api = either_site.api("organiser@example.org", organiser=True)
    api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
    api.do("tracks/", json={"campaign": "forest", "slug": "trees", "title": "Trees", "measures": ["AP"]})
    api.do("tracks/trees/topics/", files={"file": ("topics.tsv", b"7\tPale bark\n")})
    run = api.do("tracks/trees/runs/", data={"name": "broken", "team": "Larks"}, files={"file": b"7 Q0 ash 1 x t\n"})
    verdict = api.wait(f"runs/{run['id']}/", "checking")
    assert verdict["state"] == "rejected"
    assert verdict["problems"][0]["line"] == 1
