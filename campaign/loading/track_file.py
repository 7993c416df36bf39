"""Reading a track.toml. Every fault that it shows by itself is reported before anything is loaded."""

import glob
import tomllib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from campaign.cli.input_files import run_name
from campaign.loading.shape import RunsShape, TrackFileShape, faults_in
from evaluation.formats.faults import Faults
from evaluation.formats.recognition import recognise
from evaluation.formats.source import Source
from evaluation.formats.tables import text_table, workbook_table
from evaluation.problems import InputError, Problem

IMPORTS = ("topics", "documents", "qrels")
COLUMNS = {
    "name": ("name", "run", "runid", "runtag", "tag"),
    "team": ("team", "group", "participant"),
    **{key: (key,) for key in ("file", "task", "type", "description", "priority", "baseline", "late", "pooled")},
}


def read_track_file(path: Path) -> dict[str, Any]:
    """What the file says, with each `file` found, and `runs` spelt out one to a run."""
    return _TrackFile(path).read()


class _TrackFile:
    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.absolute().parent
        self.problems: list[Problem] = []

    def read(self) -> dict[str, Any]:
        try:
            shape = TrackFileShape(data=tomllib.loads(b"".join(Source(self.path).in_memory().chunks()).decode()))
        except tomllib.TOMLDecodeError as error:
            raise InputError(said(str(self.path), f"This is not TOML: {error}")) from error
        for place, text in dict(reversed(list(faults_in(shape)))).items():
            self.problems.insert(0, said(str(self.path), f"{place}: {text}"))
        self._stop_at_problems()
        told = dict(shape.validated_data)
        for kind in IMPORTS:
            told[kind] = [{**each, "file": self._found(kind, each["file"])} for each in told.get(kind, [])]
        entries = enumerate(told.get("runs", []), 1)
        told["runs"] = [run for number, entry in entries for run in self._runs(f"runs[{number}]", dict(entry))]
        for (_, name), times in Counter((run.get("team"), run["name"]) for run in told["runs"]).items():
            if times > 1:
                self._fault("runs", f"One team has {times} runs named {name}. Give each a name of its own.")
        for name, times in Counter(each.get("name", "main") for each in told["qrels"]).items():
            if times > 1:
                self._fault("qrels", f"{times} files are named {name}. Give each a name of its own.")
        if "pool" not in told and any(run.get("pooled") for run in told["runs"]):
            self._fault("pool", "Some runs are marked as pooled. Add [pool] with its depth.")
        self._stop_at_problems()
        return told

    def _runs(self, place: str, entry: dict[str, Any]) -> Iterator[dict[str, Any]]:
        table = entry.pop("table", None)
        for row in self._rows(place, table) if table else [{}]:
            run = {**entry, **row}
            if "file" not in run:
                self._fault(place, 'Say where the run is, as in file = "runs/{name}.gz".')
                return
            found = [file for pattern in run["file"] for file in self._matches(place, pattern, run.get("name"))]
            if "name" in run:
                yield {**run, "file": found}
            elif len(run["file"]) > 1:
                self._fault(place, "A run in several files needs a name.")
            else:
                yield from ({**run, "name": run_name(file), "file": [file]} for file in found)

    def _rows(self, place: str, name: str) -> Iterator[dict[str, Any]]:
        if not (path := self._found(place, name)).is_file():
            return
        source, faults = Source(path, name), Faults(name)
        family, head = recognise(source)
        table = workbook_table(source, COLUMNS, _is_header) if family == "xlsx" else None
        table = table or text_table(source, head, COLUMNS, _is_header)
        if not table.roles:
            self._fault(place, f"{name} needs a header row, with a column headed “run” for the runs' names.")
            return
        if unread := [label for at, label in enumerate(table.labels) if label and at not in table.roles.values()]:
            self._fault(place, f"{name} has a column “{unread[0]}”. The columns are: {', '.join(COLUMNS)}.")
        if not table.sample:
            self._fault(place, f"{name} lists no runs.")
        for line, cells in table.rows(faults):
            row = RunsShape(data={key: cells[at] for key, at in table.roles.items() if cells[at].strip()})
            if wrong := [said(name, f"{key}: {text}", line) for key, text in faults_in(row)]:
                self.problems += wrong
            elif "name" not in row.validated_data:
                self.problems.append(said(name, "The run has no name.", line))
            else:
                yield dict(row.validated_data)
        self.problems += faults.problems

    def _matches(self, place: str, pattern: str, name: str | None) -> list[Path]:
        literal = pattern.replace("{name}", name or "{name}")
        if (self.folder / literal).is_file():
            return [self.folder / literal]
        wild = pattern.replace("{name}", glob.escape(name or "{name}"))
        found = [self.folder / each for each in sorted(glob.glob(wild, root_dir=self.folder))]  # noqa: PTH207
        if not (found := [file for file in found if file.is_file()]):
            self._fault(place, f"There is no file {self.folder / literal}.")
        return found

    def _found(self, place: str, name: str) -> Path:
        if not (path := self.folder / name).exists():
            self._fault(place, f"There is no file {path}.")
        return path

    def _fault(self, place: str, text: str) -> None:
        self.problems.append(said(str(self.path), f"{place}: {text}"))

    def _stop_at_problems(self) -> None:
        if any(problem.severity == "error" for problem in self.problems):
            raise InputError(self.problems)


def said(file: str, text: str, line: int | None = None) -> Problem:
    return Problem("track-file", "%(text)s", {"text": text}, file=file, lines=(line,) if line else ())


def _is_header(roles: Any) -> bool:
    return "name" in roles
