"""Check a publication's archive: its files against the manifest, and its scores against its runs and qrels.

docs/results.md describes the archive. A reader of format 1 must stay here for as long as such archives may exist.
"""

import csv
import hashlib
import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import polars as pl

from evaluation.formats.source import Source
from evaluation.formats.trec_qrels import read_trec_qrels
from evaluation.formats.trec_runs import read_trec_run
from evaluation.grouped import Grouped
from evaluation.parallel import in_order
from evaluation.problems import InputError, Problem, gettext_noop
from evaluation.qrels import Qrels
from evaluation.runs import Run
from evaluation.score_files import trec_eval_layout
from evaluation.scoring import REVISION, Scorer, Scores

FORMAT = 1
MANIFEST = "manifest.sha256"
CONTENTS = "publication.json"
TOLERANCE = 1e-12
"""Logarithms differ in their last bit from one processor to another."""
LARGEST_TEXT = 1 << 28
_LITTER = (".DS_Store", "Thumbs.db")

NOT_AN_ARCHIVE = gettext_noop("This is not a publication's archive: it must be a zip file or a folder with %(name)s.")
CUT_SHORT = gettext_noop("The zip file is cut short or damaged. Download it again.")
TOO_NEW = gettext_noop("The archive has format %(format)s, which needs a later release of Runpool.")
MISSING = gettext_noop("The file is missing.")
UNLISTED = gettext_noop("The file is not in the manifest.")
CHANGED = gettext_noop("The file has changed: its checksum is not the one in the manifest.")
UNREADABLE = gettext_noop("The file is damaged, or is not laid out as an archive's should be.")
OTHER_ROWS = gettext_noop("Its rows are not those that the archive's runs and qrels give.")
WRONG_SCORE = gettext_noop(
    "%(measure)s of the run %(run)s for topic %(topic)s is published as %(published)s, but comes to %(found)s."
)
OTHER_SCORER = gettext_noop(
    "These scores came from revision %(theirs)s of the scorer, and this is revision %(ours)s. "
    "The changelog says which measures that affects."
)
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, NotImplementedError, RuntimeError)
_MALFORMED = (LookupError, OverflowError, TypeError, ValueError, AttributeError, csv.Error, pl.exceptions.PolarsError)

Members = Mapping[str, Callable[[], IO[bytes]]]
"""What opens each file, by its name."""


def scores_file(qrels: str, run: str, ending: str = "tsv") -> str:
    return f"scores/{qrels}/{run}.{ending}"


def table_file(qrels: str, ending: str) -> str:
    return f"tables/{qrels}.{ending}"


@dataclass
class Verification:
    title: str = ""
    files: int = 0
    runs: int = 0
    recomputed: int = 0
    """How many scores were worked out again: each measure's, for each topic and for all."""
    withheld: list[str] = field(default_factory=list)
    """What was not released, of `qrels` and `runs`. Without both, no score can be recomputed."""
    problems: list[Problem] = field(default_factory=list)


def verify(path: Path, on_progress: Callable[[float], None] = lambda share: None) -> Verification:
    """An archive as downloaded, or unpacked into a folder."""
    with _opened(path) as members:
        verifier = _Verifier(members)
        listed = verifier.check_files(lambda share: on_progress(share / 3))
        if CONTENTS not in {*listed, *members}:  # Other things have a manifest of that name too.
            raise _refusal(path)
        with verifier.reading(CONTENTS):
            verifier.check_scores(json.loads(verifier.text(CONTENTS)), lambda share: on_progress((1 + 2 * share) / 3))
        return verifier.found


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _refusal(path: Path) -> InputError:
    return InputError(Problem("not-an-archive", NOT_AN_ARCHIVE, {"name": f"{MANIFEST}, {CONTENTS}"}, file=str(path)))


@contextmanager
def _opened(path: Path) -> Iterator[Members]:
    refusal = _refusal(path)

    def below_manifest(members: Members) -> Members:
        manifests = sorted((name for name in members if name.rpartition("/")[2] == MANIFEST), key=len)
        if not manifests:
            raise refusal
        top = manifests[0].removesuffix(MANIFEST)
        return {name.removeprefix(top): member for name, member in members.items() if name.startswith(top)}

    if path.is_dir():
        if not [*path.glob(MANIFEST), *path.glob(f"*/{MANIFEST}")]:
            raise refusal
        found = (each for each in path.rglob("*") if each.is_file())
        yield below_manifest({each.relative_to(path).as_posix(): partial(_open, each) for each in found})
        return
    try:
        packed = zipfile.ZipFile(path)
    except (*_DAMAGE, ValueError) as error:
        with suppress(OSError), path.open("rb") as file:
            if file.read(4) == b"PK\x03\x04":
                refusal = InputError(Problem("cut-short", CUT_SHORT, file=str(path)))
        raise refusal from error
    with packed:
        names = [name for name in packed.namelist() if not name.endswith("/")]
        if len(set(names)) < len(names):  # Which of two files with one name gets unpacked depends on the tool.
            raise refusal
        yield below_manifest({name: partial(packed.open, name) for name in names})


class _Verifier:
    def __init__(self, members: Members) -> None:
        self.members, self.found = members, Verification()

    def fault(self, name: str, code: str, template: str, **values: Any) -> None:
        if (problem := Problem(code, template, values, file=name)) not in self.found.problems[-100:]:
            self.found.problems.append(problem)

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """One bad file is a finding, and does not stop the rest from being checked."""
        try:
            yield
        except InputError as error:
            if error.problems[0].code == "too-new":
                raise
            self.found.problems += [problem for problem in error.problems if problem.severity == "error"]
        except (*_DAMAGE, *_MALFORMED):
            self.fault(name, *(("unreadable", UNREADABLE) if name in self.members else ("missing", MISSING)))

    def open(self, name: str) -> IO[bytes]:
        return self.members[name]()

    def text(self, name: str) -> str:
        with self.open(name) as file:
            return file.read(LARGEST_TEXT).decode("utf-8-sig")

    def check_files(self, on_progress: Callable[[float], None]) -> list[str]:
        """The names that the manifest lists."""
        listed: dict[str, str] = {}
        with self.reading(MANIFEST):
            listed = {name: digest for digest, name in (line.split("  ") for line in self.text(MANIFEST).splitlines())}
        self._each(lambda part, name: part._check_file(name, listed[name]), list(listed), on_progress)
        for name in sorted(set(self.members) - {*listed, MANIFEST}) if listed else [MANIFEST]:
            if name.rpartition("/")[2] not in _LITTER:
                self.fault(name, *(("unlisted", UNLISTED) if listed else ("unreadable", UNREADABLE)))
        self.found.files = len(listed)
        return list(listed)

    def check_scores(self, contents: Mapping[str, Any], on_progress: Callable[[float], None]) -> None:
        if contents["format"] > FORMAT:
            raise InputError(Problem("too-new", TOO_NEW, {"format": contents["format"]}))
        found, runs, tables = self.found, contents["runs"], contents["qrels"]
        if not (runs and tables and all(table["labels"] for table in tables)):
            raise ValueError("With nothing to check, nothing is verified.")
        found.title, found.runs = str(contents["citation"]), len(runs)
        found.withheld = [name for name in ("qrels", "runs") if not all(each["file"] for each in contents[name])]
        scorers = {} if found.withheld else dict(self._scorers(tables))
        means: dict[str, dict[str, Mapping[str, float]]] = {table["name"]: {} for table in tables}

        def check(part: _Verifier, run: Mapping[str, Any]) -> None:
            ranking = None
            if scorers:
                with part.reading(run["file"]):
                    ranking = part._run(run["file"], contents["ranked"])
            for table in tables:
                with part.reading(scores_file(name := table["name"], run["id"])):
                    means[name][run["id"]] = part._check_run(table, run, ranking, scorers.get(name))

        self._each(check, runs, on_progress)
        for table in tables:
            self._check_tables(table, runs, means[table["name"]])

    def _each(
        self, check: Callable[["_Verifier", Any], None], items: list[Any], on_progress: Callable[[float], None]
    ) -> None:
        """A few at a time, each with a verifier of its own, so that the findings keep their order."""

        def apart(item: Any) -> Verification:
            check(part := _Verifier(self.members), item)
            return part.found

        for done, found in enumerate(in_order(apart, items), 1):
            self.found.recomputed += found.recomputed
            self.found.problems += [each for each in found.problems if each not in self.found.problems[-100:]]
            on_progress(done / len(items))

    def _check_file(self, name: str, digest: str) -> None:
        with self.reading(name), self.open(name) as file:
            if hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256").hexdigest() != digest:
                self.fault(name, "changed", CHANGED)

    def _scorers(self, tables: list[dict[str, Any]]) -> Iterator[tuple[str, Scorer]]:
        for table in tables:
            settings = table["settings"]
            if settings["revision"] != REVISION:
                revisions = {"theirs": settings["revision"], "ours": REVISION}
                self.found.problems.append(Problem("other-scorer", OTHER_SCORER, revisions, "warning"))
            with self.reading(table["file"]), self.open(table["file"]) as file:
                source = Source(cast(Any, file), table["file"], "utf-8")
                qrels = Qrels.from_batches(read_trec_qrels(source, subtopics=table["subtopics"]))
                options = {name: settings[name] for name in ("relevant_from", "judged_grades")}
                yield table["name"], Scorer(qrels, settings["measures"], **options)

    def _run(self, name: str, ranked: bool) -> Run:
        with self.open(name) as file:
            if not file.read(1):  # Earlier rounds may have judged every document of a run.
                return Run(
                    Grouped.from_frame(pl.DataFrame(schema={"topic": str, "document": str, "score": float})), True
                )
            file.seek(0)
            return Run.from_batches(read_trec_run(Source(cast(Any, file), name, "utf-8"), ranked=ranked), ranked=ranked)

    def _check_run(
        self, table: Mapping[str, Any], run: Mapping[str, Any], ranking: Run | None, scorer: Scorer | None
    ) -> Mapping[str, float]:
        """The run's means: recomputed where they can be, and otherwise as its own file gives them."""
        name = scores_file(table["name"], run["id"])
        published = pl.read_csv(self.text(name).encode(), separator="\t", infer_schema=False)
        published = published.with_columns(pl.exclude("topic").cast(pl.Float64))
        faults, means = len(self.found.problems), published.row(-1, named=True)
        if ranking is not None and scorer is not None:
            means = dict(self._recompute(name, run, published, scorer.score(ranking)))
        if len(self.found.problems) == faults:
            self._check_rounded(table, run, published)
        return means

    def _recompute(
        self, name: str, run: Mapping[str, Any], published: pl.DataFrame, scores: Scores
    ) -> Mapping[str, float]:
        topics = [*scores.by_topic["topic"], "all"]
        if published["topic"].to_list() != topics or set(published.columns) != {"topic", *scores.means}:
            self.fault(name, "other-rows", OTHER_ROWS)
            return scores.means
        measures = list(scores.means)
        found = np.vstack([scores.by_topic[measures].to_numpy(), list(scores.means.values())])
        self.found.recomputed += found.size
        self._compare(name, published[measures].to_numpy(), found, [(run["name"], each) for each in topics], measures)
        return scores.means

    def _check_rounded(self, table: Mapping[str, Any], run: Mapping[str, Any], published: pl.DataFrame) -> None:
        """The copy in trec_eval's layout, against the scores at full precision. Its names for measures may change."""
        summary = published.row(-1, named=True)
        means = {measure: summary[measure] for measure in [*table["labels"], *table["settings"]["measures"]]}
        whole = "".join(trec_eval_layout(run["name"], means, published[:-1]))
        with self.reading(name := scores_file(table["name"], run["id"], "txt")):
            if (text := self.text(name)) == whole:
                return
            lines, expected = text.splitlines(), whole.splitlines()
            if len(lines) != len(expected):
                self.fault(name, "other-rows", OTHER_ROWS)
                return
            for line, ours in zip(lines, expected, strict=True):
                if line != ours and line.split("\t")[1:] != ours.split("\t")[1:]:
                    measure, topic, found = ours.split("\t")
                    values = {"measure": measure.strip(), "run": run["name"], "topic": topic, "found": found}
                    self.fault(name, "wrong-score", WRONG_SCORE, **values, published=line.rpartition("\t")[2][:30])
                    return

    def _check_tables(
        self, table: Mapping[str, Any], runs: list[dict[str, Any]], means: Mapping[str, Mapping[str, float]]
    ) -> None:
        labels, names = table["labels"], {run["id"]: run["name"] for run in runs}
        for ending in ("json", "csv"):
            with self.reading(name := table_file(table["name"], ending)):
                text = self.text(name)
                rows = json.loads(text)["results"] if ending == "json" else list(csv.DictReader(io.StringIO(text)))
                if sorted(row["id"] for row in rows) != sorted(names):
                    self.fault(name, "other-rows", OTHER_ROWS)
                rows = [row for row in rows if row["id"] in means]
                published = [[float(row.get("scores", row)[label]) for label in labels.values()] for row in rows]
                found = [[means[row["id"]][measure] for measure in labels] for row in rows]
                places = [(names[row["id"]], "all") for row in rows]
                self._compare(name, np.array(published), np.array(found), places, list(labels))

    def _compare(
        self, name: str, published: np.ndarray, found: np.ndarray, rows: list[tuple[str, str]], measures: list[str]
    ) -> None:
        if len(wrong := np.argwhere(~np.isclose(published, found, rtol=TOLERANCE, atol=TOLERANCE))):
            row, column = wrong[0]
            values = dict(zip(("run", "topic"), rows[row], strict=True)) | {"measure": measures[column]}
            figures = {"published": repr(float(published[row, column])), "found": repr(float(found[row, column]))}
            self.fault(name, "wrong-score", WRONG_SCORE, **values, **figures)
