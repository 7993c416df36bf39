"""deploy/ as an operator uses it. No Docker engine is needed: the commands in the compose file run as processes."""

import json
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tomllib
from contextlib import contextmanager

import httpx
import psycopg
import pytest
from packaging.requirements import Requirement

from tests.cast import RUN
from tests.deployments import DEPLOY, Deployment, Process, clean_environment
from tests.services import Postgres, Redis, free_port, program, wait_for

ROOT = DEPLOY.parent


@pytest.fixture(scope="module")
def services():
    with Postgres(durable=True) as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture(scope="module")
def site(services, tmp_path_factory):
    settings = {"RUNPOOL_WEB_PROCESSES": "1", "RUNPOOL_WORKER_PROCESSES": "1", "RUNPOOL_BULK_JOB_SECONDS": "5"}
    address = f"https://localhost:{free_port()}"
    with Deployment(tmp_path_factory.mktemp("site"), *services, RUNPOOL_URL=address, **settings) as running:
        yield running
        print(running.log())


@pytest.fixture(scope="module")
def api(site):
    api = site.api(site.run("token", "organiser@example.org", "--organiser").strip())
    api.do("campaigns/", json={"slug": "forest", "title": "Forest"})
    for track in ("trees", "shrubs"):
        api.do("tracks/", json={"campaign": "forest", "slug": track, "title": track, "measures": ["AP"]})
        api.do(f"tracks/{track}/topics/", files={"file": ("topics.tsv", b"7\tPale bark\n8\tAcorns\n")})
    return api


@contextmanager
def held_up(site, track):
    """The track's jobs last as long as this block, since each needs the track's lock to finish."""
    with psycopg.connect(site.environment["DATABASE_URL"]) as database:
        database.execute("SELECT 1 FROM tracks_track WHERE slug = %s FOR NO KEY UPDATE", [track])
        yield


def submit(api, name):
    return api.do("tracks/trees/runs/", data={"name": name, "team": "Larks"}, files={"file": RUN.encode()})["id"]


def test_the_compose_file_is_valid_and_opens_only_the_proxy(tmp_path):
    def config():
        command = [program("docker-compose"), "-f", tmp_path / "deploy/compose.yaml", "config", "--format", "json"]
        return subprocess.run(command, env=clean_environment(), capture_output=True, text=True)

    shutil.copytree(DEPLOY, tmp_path / "deploy")
    example = (DEPLOY / "example.env").read_text()
    (tmp_path / "deploy/.env").write_text(example)
    assert re.search("set (SECRET_KEY|POSTGRES_PASSWORD) in .env", config().stderr)
    (tmp_path / "deploy/.env").write_text(example.replace("=\n", "=filled-in\n"))
    services = json.loads(config().stdout)["services"]
    assert sorted(services) == ["postgres", "proxy", "redis", "web", "worker"]
    assert [name for name, service in services.items() if service.get("ports")] == ["proxy"]
    assert services["web"]["environment"] == services["worker"]["environment"]
    assert ":filled-in@postgres:" in services["web"]["environment"]["DATABASE_URL"]


def test_the_pinned_requirements_are_those_of_the_package():
    pinned = [Requirement(line) for line in (DEPLOY / "requirements.txt").read_text().splitlines()]
    versions = {pin.name: next(iter(pin.specifier)).version for pin in pinned}
    for wanted in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert versions.get(wanted.name, "0") in wanted.specifier, f"{wanted}: see docs/production.md#pinned-versions"


def test_every_setting_is_in_the_table():
    sources = [ROOT / "campaign/settings.py", *(ROOT / "campaign/cli/commands").glob("w*.py")]
    reads = r'(?:env\.\w+\(|environ\.get\(|envvar=)"([A-Z_0-9]+)"'
    names = {name for source in sources for name in re.findall(reads, source.read_text())}
    table = "".join(re.findall(r"^\| `.*", (ROOT / "docs/production.md").read_text(), re.MULTILINE))
    assert len(names) > 20
    assert [name for name in names if f"`{name}`" not in table] == []


def test_unsafe_settings_are_all_refused_at_once(tmp_path):
    unsafe = {"RUNPOOL_URL": "http://runpool.example.org", "RUNPOOL_DEBUG": "1", "SECRET_KEY": "short"}
    done = Deployment(tmp_path, **unsafe, EMAIL_URL="consolemail://", REDIS_URL="127.0.0.1:6379").attempt(
        "web", text=True
    )
    assert done.returncode == 2
    assert re.findall(r"^- (\w+)", done.stderr, re.MULTILINE) == [*unsafe, "EMAIL_URL", "DATABASE_URL", "REDIS_URL"]


def test_a_database_that_would_lose_commits_is_refused(tmp_path, services):
    site = Deployment(tmp_path, *services)
    site.environment["DATABASE_URL"] += "?options=-c%20synchronous_commit%3Doff"
    site.files.parent.mkdir()
    site.files.touch()
    done = site.attempt("worker", text=True, timeout=120)
    assert done.returncode == 2
    assert "synchronous_commit off" in done.stderr
    assert "The storage cannot be written" in done.stderr


def test_djangos_deployment_check_finds_nothing(site):
    said = site.run("manage.py", "check", "--deploy", "--fail-level", "WARNING", program=sys.executable)
    assert "no issues (0 silenced)" in said


def test_the_first_account_is_made_through_the_proxy_and_no_log_has_its_link(site, tmp_path):
    local = "{\ndebug\nadmin off\nskip_install_trust\ndefault_bind 127.0.0.1\nauto_https disable_redirects\n"
    text = (DEPLOY / "Caddyfile").read_text().replace("{\n", local, 1)
    (tmp_path / "Caddyfile").write_text(text.replace("lb_try_duration 30s", "lb_try_duration 1s"))
    folders = {name: str(tmp_path) for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME")}
    environment = {**site.environment, **folders, "RUNPOOL_UPSTREAM": f"127.0.0.1:{site.webs[0].port}"}
    proxy = Process([program("caddy"), "run", "--config", "Caddyfile"], environment, tmp_path / "proxy.log")
    link, address = site.run("first_account").strip(), site.environment["RUNPOOL_URL"]
    proxy.start()
    try:
        wait_for((authority := tmp_path / "caddy/pki/authorities/local/root.crt").exists)
        trusting = wait_for(lambda: ssl.create_default_context(cafile=authority), errors=ssl.SSLError)
        browser = httpx.Client(verify=trusting, trust_env=False, headers={"Origin": address}, timeout=60)
        page = wait_for(lambda: browser.get(link), errors=httpx.TransportError)
        assert "max-age=15552000" in page.headers["Strict-Transport-Security"]
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert "unsafe" not in page.headers["Content-Security-Policy"]
        form = {"name": "Operator", "email": "operator@example.org", "password": "larch and linden"}
        made = browser.post(link, data={**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        assert made.status_code == 302
        assert all("Secure" in cookie for cookie in made.headers.get_list("Set-Cookie"))
        assert browser.get(f"{address}/static/css/runpool.css").status_code == 200
        status = browser.get(f"{address}/api/v1/site/status/").json()
        assert (status["attention"], [worker["processes"] for worker in status["workers"]]) == ([], [2])
        assert httpx.get(site.urls[0], trust_env=False).headers["Location"].startswith("https://")

        site.webs[0].signal(signal.SIGTERM)
        assert site.webs[0].popen.wait(30) == 0
        assert browser.get(link).status_code == 503
        site.webs[0].start()
        site.webs[0].await_ready()
    finally:
        proxy.kill()
    assert "http.log.error" in proxy.log.read_text()
    assert link.split("/")[-2] not in site.log() + proxy.log.read_text()


def test_a_check_passes_a_long_job_which_then_runs_out_of_time_alone(site, api):
    with held_up(site, "shrubs"):
        long = api.post("tracks/shrubs/rescore/").json()["job"]
        api.wait(f"jobs/{long}/", "queued")
        assert api.wait(f"runs/{submit(api, 'quick')}/", "checking")["state"] == "accepted"
        assert api.get(f"jobs/{long}/").json()["state"] == "running"
        assert api.wait(f"jobs/{long}/", "running")["problems"][0]["code"] == "job_out_of_time"
    api.do(f"jobs/{long}/retry/")


def test_a_check_that_runs_out_of_memory_fails_and_passes_when_retried_with_more(site, api):
    def restart_worker(megabytes):
        worker.popen.terminate()
        assert worker.popen.wait(30) == 0
        worker.environment = {**site.environment, "RUNPOOL_JOB_MEMORY_MB": megabytes}
        worker.start()

    (worker,) = site.workers
    restart_worker("20")
    with held_up(site, "trees"):
        run = submit(api, "greedy")
        verdict = api.wait(f"runs/{run}/", "checking")
    assert (verdict["state"], verdict["problems"][0]["code"]) == ("failed", "job_out_of_memory")
    restart_worker("4096")
    (job,) = api.rows("tracks/trees/jobs/?state=failed")
    assert re.search(rf'"job": {job["id"]},.*"causes": \["job_out_of_memory"\]', site.log())
    api.do(f"jobs/{job['id']}/retry/")
    assert api.get(f"runs/{run}/").json()["state"] == "accepted"
