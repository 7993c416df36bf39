"""The job that packs a publication into one zip file: a static copy of its pages, its scores and what is released."""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from campaign import zip_members
from campaign.production.safety import reached_from_outside
from campaign.results import citing
from campaign.results.choices import Choice, View
from campaign.results.exports import export
from campaign.results.links import SiteLinks
from campaign.results.pages import body
from campaign.results.plots import draw_as
from evaluation.parallel import in_order
from evaluation.score_files import full_precision
from evaluation.verifying import CONTENTS, FORMAT, MANIFEST, scores_file, table_file
from tracks import files, jobs
from tracks.access.results import Reading
from tracks.actions.archives import let_go
from tracks.models import Publication
from tracks.queries.editions import Edition

ARCHIVE = "archive.zip"
STYLES = ("vendor/bootstrap.min.css", "css/runpool.css", "css/results.css")
MOST_RUNS_WITH_PLOTS = 200
"""Past this the runs' own pages go without, since a plot takes a tenth of a second to draw."""
Chunks = Iterable[bytes] | Iterable[str]
Step = TypeVar("Step")


@dataclass
class StaticLinks:
    """Links between the archive's files. It holds whichever plots and files its pages ask for here.

    There is a table for each qrels and measure. Other pages use the first measure, and runs' pages the first qrels.
    """

    edition: Edition
    permanent: str
    plots: dict[tuple[View, str], dict[str, str]] = field(default_factory=dict)
    """By view and kind: the path of each format."""
    files: dict[str, tuple[View, str]] = field(default_factory=dict)
    is_static = True

    def page(self, name: str, **query: Any) -> str:
        table = self.edition.table(query.get("qrels", ""))
        first = table is self.edition.table()
        if any(query.get(choice) for choice in ("sort", "reverse", "page")):
            return ""
        if name == "table":
            column = list(table.headings).index(query.get("measure") or table.first_measure)
            return "index.html" if first and not column else f"table-{table.qrels}-{column + 1}.html"
        if name == "run":
            return f"run-{query['run']}.html" if first else ""
        return {"about": "about.html"}.get(name) or (f"{name}-{table.qrels}.html" if name in ("pairs", "trust") else "")

    def plot(self, kind: str, format: str, **query: Any) -> str:
        view, run = self._view(query), query.get("run")
        too_many = len(self.edition.runs) > MOST_RUNS_WITH_PLOTS
        if view.measure != view.table.first_measure or (run and (too_many or format != "svg" or kind == "cutoffs")):
            return ""
        if kind in ("11-point", "cutoffs") and not self.edition.publication.ranked:
            return ""
        name = f"plots/{view.table.qrels}/{'-'.join(filter(None, [run, kind]))}.{format}"
        self.plots.setdefault((view, kind), {})[format] = name
        return name

    def file(self, name: str, **query: Any) -> str:
        view, (stem, _dot, ending) = self._view({**query, "measure": ""}), name.partition(".")
        qrels, run = view.table.qrels, query.get("run")
        path = {
            "table": table_file(qrels, ending),
            "pairs": f"tables/pairs/{qrels}.csv",
            "scores": scores_file(qrels, str(run), "txt"),
            "run": f"runs/{run}.txt",
            "qrels": f"qrels/{qrels}.txt",
            "topics": f"topics/{name}",
        }[stem]
        if not getattr(self.edition.publication, f"release_{stem}", True):
            return ""
        self.files[path] = view, name
        return path

    def _view(self, query: dict[str, Any]) -> View:
        """With the defaults spelt out, so that one plot has one view however it is asked for."""
        runs = (query["run"],) if query.get("run") else ()
        table = self.edition.table(query.get("qrels", ""))
        measure = query.get("measure") or table.first_measure
        return View(self.edition, Choice(table.qrels, measure, runs=runs, among=bool(runs)))


@jobs.handler("archive", _("Making the archive"))
def _make_archive(attempt: jobs.Attempt, publication_id: int) -> None:
    publication = Publication.objects.select_related("track").filter(pk=publication_id).first()
    if publication is None or publication.has_archive:
        return
    # An archive travels, and an address on the organiser's own machine would lead its readers nowhere.
    address = SiteLinks.of(publication.track, Reading(publication)).permanent if reached_from_outside() else ""
    links = StaticLinks(Edition(publication), address)
    unchanged = Publication.objects.filter(pk=publication_id, stamp=publication.stamp)
    # If a switch moves meanwhile, this archive may hold what is no longer released. So it is given up and made again.
    members = _while(unchanged.exists, _members(links, attempt))
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as packed:
            _pack(packed, f"{publication.track.slug}-{publication.number}", members)
        size, stored = file.tell(), files.keep(file) if unchanged.exists() else ""
    for archive in {stored, *unchanged.values_list("archive", flat=True)}:
        let_go(archive)  # Whichever of them a publication then names will stay.
    with attempt.finishing():
        if not (stored and unchanged.update(archive=stored, archive_stamp=publication.stamp, archive_size=size)):
            jobs.enqueue("archive", {"publication_id": publication_id}, track=publication.track, parent=attempt.job)


def _members(links: StaticLinks, attempt: jobs.Attempt) -> Iterator[tuple[str, Chunks]]:
    def reported(steps: Collection[Step], start: float, end: float) -> Iterator[Step]:
        for done, step in enumerate(steps):
            attempt.progress(start + (end - start) * done / len(steps))
            yield step

    edition = links.edition
    yield CONTENTS, [json.dumps(_contents(links), ensure_ascii=False, indent=2) + "\n"]
    for style in STYLES:
        yield f"style/{Path(style).name}", [Path(str(finders.find(style))).read_bytes()]
    for name, choice in reported(list(_pages(edition)), 0, 0.1):
        view = View(edition, choice)
        bodies = [body(each, view, links) for each in ((name, "plots") if name == "table" else (name,))]
        context = {"publication": edition.publication, "bodies": bodies, "links": links, "language": get_language()}
        address = links.page(name, qrels=choice.qrels, measure=choice.measure, run="".join(choice.runs))
        yield address, [render_to_string("results/static_page.html", context)]
    for table, run in reported(list(product(edition.tables.values(), edition.runs)), 0.1, 0.2):
        links.file("scores.txt", qrels=table.qrels, run=run)
        yield scores_file(table.qrels, run), [full_precision(table.rows[run].scores, table.by_topic(run))]
    runs = {path: export(view, name).chunks for path, (view, name) in links.files.items() if name == "run.txt"}
    for path, (view, name) in reported([each for each in links.files.items() if each[0] not in runs], 0.2, 0.3):
        yield path, export(view, name).chunks
    # A plot takes about as long as a run. Other threads write out the next runs while this one packs.
    between = 0.3 + 0.65 * len(runs) / max(len(runs) + len(links.plots), 1)
    yield from zip(reported(runs, 0.3, between), in_order(list, runs.values()), strict=True)
    for (view, kind), paths in reported(links.plots.items(), between, 0.95):
        yield from ((paths[format], [drawn]) for format, drawn in draw_as(view, kind, paths).items())


def _while(wanted: Callable[[], bool], steps: Iterable[Step]) -> Iterator[Step]:
    for done, step in enumerate(steps):
        if done % 100 == 0 and not wanted():
            return
        yield step


def _pages(edition: Edition) -> Iterator[tuple[str, Choice]]:
    yield "about", Choice()
    for qrels, table in edition.tables.items():
        yield from (("table", Choice(qrels, measure)) for measure in table.headings)
        yield from ((name, Choice(qrels)) for name in ("pairs", "trust"))
    yield from (("run", Choice(runs=(run,))) for run in edition.runs)


def _contents(links: StaticLinks) -> dict[str, Any]:
    edition, publication = links.edition, links.edition.publication
    facts = ("id", "name", "team", "description", "task", "type", "baseline", "late", "pooled")
    return {
        "format": FORMAT,
        "campaign": publication.campaign_title,
        "track": publication.title,
        "version": publication.number,
        "url": links.permanent,
        "citation": citing.citation(publication, links.permanent),
        "ranked": publication.ranked,
        "qrels": [
            {
                "name": name,
                "version": table.version,
                "file": links.file("qrels.txt", qrels=name) or None,
                "subtopics": publication.release_qrels and "subtopic" in next(table.released_qrels()).grouped.rows,
                "grades": table.grades,
                "models": table.models,
                "labels": {measure: heading.label for measure, heading in table.headings.items()},
                "settings": {key: value for key, value in asdict(table.settings).items() if key != "removed_pairs"},
                "tests": table.analyses["method"],
            }
            for name, table in edition.tables.items()
        ],
        "runs": [
            {name: getattr(run, name) for name in facts}
            | {"file": links.file("run.txt", run=run.id) if publication.release_runs else None}
            for run in edition.runs.values()
        ],
    }


def _pack(packed: zipfile.ZipFile, folder: str, members: Iterable[tuple[str, Chunks]]) -> None:
    """The manifest is in the layout of `sha256sum`. No member carries a real date."""

    def write(name: str, chunks: Chunks) -> str:
        member, digest = zipfile.ZipInfo(f"{folder}/{name}"), hashlib.sha256()
        member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
        with zip_members.writing(packed, member, may_be_huge=name.startswith(("runs/", "qrels/"))) as file:
            for chunk in chunks:
                data = chunk.encode() if isinstance(chunk, str) else chunk
                digest.update(data)
                file.write(data)
        return f"{digest.hexdigest()}  {name}\n"

    manifest = [write(name, chunks) for name, chunks in members]
    write(MANIFEST, manifest)
