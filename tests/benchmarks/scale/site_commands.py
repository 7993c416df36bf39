"""The commands that open a site or talk to one. They add a track to the site, under a new name each time."""

import os
import secrets
import shutil
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.benchmarks.scale import launching
from tests.benchmarks.scale.bench import Row
from tests.benchmarks.scale.samples import DIFFERENT_RUNS, samples_for
from tests.services import Redis, free_port

ORGANISER = "loader@example.org"
SOME_FILES = "Every row, but only the sixteenth of the files whose names start with 0."
CASES = {}


def case(name, note="", databases=("sqlite", "postgresql")):
    def register(time_it):
        CASES[f"runpool {name}"] = time_it, note, databases
        return time_it

    return register


class Visit:
    """What the cases share. One that needs another's result does that work untimed, if the other was not chosen."""

    def __init__(self, bench, samples, running):
        self.running = running
        self.bench, self.samples, self.slug = bench, samples, f"loaded-{secrets.token_hex(4)}"
        self.backup, self.is_loaded = samples.folder / "backup.zip", False

    def run(self, row, *arguments, **settings):
        return launching.run(row or Row("", ""), *arguments, **self.bench.site_settings | settings)

    def start(self, row, is_ready, *arguments, **settings):
        return launching.started(row or Row("", ""), is_ready, *arguments, **self.bench.site_settings | settings)

    @cached_property
    def spare_track(self):
        """An empty track, open for runs."""
        slug = f"{self.slug}-spare"
        self.run(None, "load", self.track_file(slug, 'preset = "romip"'), "--organiser", ORGANISER)
        return slug

    def track_file(self, slug, rest):
        start = f'campaign = "loaded"\nslug = "{slug}"\ntitle = "Loaded"\ntopics_released_at = 2020-01-01T00:00:00Z\n'
        return self.samples.file(f"{slug}.toml", (start + rest).encode)

    @cached_property
    def as_client(self):
        """The options with which a command reaches the spare track, on a site that is running."""
        self.run(None, "import", "topics", self.spare_track, self.samples.topics(self.samples.romip))
        token, port = self.run(None, "token", ORGANISER).strip(), free_port()
        self.running.enter_context(self.start(None, launching.is_serving, "serve", "--port", port))
        return "--track", f"http://127.0.0.1:{port}/tracks/{self.spare_track}/", "--token", token

    @contextmanager
    def new_site(self):
        folder, url = self.samples.folder / f"site-{secrets.token_hex(4)}", self.bench.database_url
        if not url:
            yield {"RUNPOOL_DATA": str(folder)}
            return
        name = folder.name.replace("-", "_")
        with psycopg.connect(url, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
            try:
                yield {"RUNPOOL_DATA": str(folder), "DATABASE_URL": urlsplit(url)._replace(path=f"/{name}").geturl()}
            finally:
                server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@case("token")
def _token(visit, row):
    visit.run(row, "token", ORGANISER)


@case("reset")
def _reset(visit, row):
    visit.run(row, "reset", ORGANISER)


@case("first_account", "On a new site, whose tables it makes.")
def _first_account(visit, row):
    with visit.new_site() as settings:
        visit.run(row, "first_account", **settings)


@case("serve: until it is ready")
def _serve(visit, row):
    with visit.start(row, launching.is_serving, "serve", "--port", 0):
        pass


@case("web: until it answers", databases=["postgresql"])
def _web(visit, row):
    def answers(launch):
        with suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).is_success

    port, settings = free_port(), {"RUNPOOL_URL": "https://localhost", "SECRET_KEY": secrets.token_hex(32)}
    with Redis() as redis, visit.start(row, answers, "web", "--port", port, REDIS_URL=redis.url, **settings):
        row.shows_progress = None  # Nobody waits at a terminal for a service.


@case("worker: until it takes jobs", databases=["postgresql"])
def _worker(visit, row):
    with Redis() as redis, visit.start(row, lambda it: "Taking jobs." in it.said, "worker", REDIS_URL=redis.url):
        row.shows_progress = None


@case("backup", SOME_FILES)
def _backup(visit, row):
    site, thinned = Path(visit.bench.folder), visit.samples.folder / "thinned"
    (kept := thinned / "files/kept").mkdir(parents=True)
    for folder in (site / "files/kept").glob("0?"):
        shutil.copytree(folder, kept / folder.name)
    if not visit.bench.database_url:
        (thinned / "runpool.sqlite3").symlink_to(site / "runpool.sqlite3")
    os.sync()
    visit.run(row, "backup", visit.backup, RUNPOOL_DATA=str(thinned), status=1)  # It tells of the files that it lacks.
    assert visit.backup.exists()


@case("restore", SOME_FILES)
def _restore(visit, row):
    if not visit.backup.exists():
        _backup(visit, None)
    with visit.new_site() as settings:
        visit.run(row, "restore", visit.backup, **settings)


@case("load: a track, to its archive", f"A fiftieth of the trec runs, as links to {DIFFERENT_RUNS} files.")
def _load(visit, row):
    it = visit.samples
    runs = it.runs(it.trec.runs // 50)[0].parent
    told = f"""
        topics = "{it.topics(it.trec).name}"
        qrels = "{it.qrels().name}"
        runs = "{runs.name}/*"
        pool = {{ depth = 10 }}
        publication = {{ audience = "public", release_qrels = true, release_runs = true }}
    """
    visit.run(row, "load", visit.track_file(visit.slug, told), "--organiser", ORGANISER)
    visit.is_loaded = True


@case("verify", "The archive of the loaded track.", databases=["sqlite"])
def _verify(visit, row):
    from tracks import files
    from tracks.models import Publication

    if not visit.is_loaded:
        _load(visit, None)
    with files.kept_path(Publication.objects.get(track__slug=visit.slug).archive) as archive:
        launching.run(row, "verify", archive)


@case("import: romip's topics")
def _import_topics(visit, row):
    visit.run(row, "import", "topics", visit.spare_track, visit.samples.topics(visit.samples.romip))


@case("import: documents", "A fifth of the collection. The job's row has all of it.")
def _import_documents(visit, row):
    visit.run(row, "import", "documents", visit.spare_track, visit.samples.documents)


@case("check --track: a romip run")
def _check(visit, row):
    launching.run(row, "check", visit.samples.romip_run("trec"), *visit.as_client)


@case("submit: a romip run, to its verdict", "The memory is the client's.")
def _submit(visit, row):
    launching.run(row, "submit", visit.samples.romip_run("trec"), *visit.as_client)


def measure(bench):
    with samples_for(bench) as samples, ExitStack() as running:
        visit = Visit(bench, samples, running)
        for name, (time_it, note, databases) in CASES.items():
            if bench.wants(name) and bench.database in databases:
                with bench.row("command", name, note=note) as row:
                    time_it(visit, row)
