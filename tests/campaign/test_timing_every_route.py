"""The scale benchmark itself is too slow for a test. These hold it to the URL map, and its report to the targets."""

from dataclasses import replace
from types import SimpleNamespace

from tests.benchmarks.scale import report
from tests.benchmarks.scale.bench import Row
from tests.benchmarks.scale.requests import requests
from tests.benchmarks.scale.targets import findings
from tests.gate.test_every_route import left_out


class Ones:
    def __getattr__(self, name):
        return "1"


def test_every_route_has_a_request_with_a_name_of_its_own():
    track = SimpleNamespace(slug="trec", ids=Ones(), names={"trees": "trec", "ash": "a", "birch": "b", "oak": "c"})
    asked = [*requests(Ones()), *requests(Ones(), track)]
    assert not left_out([request.row for request in asked])
    assert len({request.name for request in asked}) == len(asked)
    assert not [request.name for request in asked if "/trees/" in request.row.address]


def test_the_report_ranks_by_the_wait_and_names_each_miss():
    read = Row("read", "cheap", "small", "sqlite", seconds=0.001, first_seconds=0.001, queries=2, first_queries=2)
    job = Row("job", "job", "small", "sqlite", seconds=1, peak_mb=100, shows_progress=True)
    small = [read, replace(read, name="list", seconds=0.004, first_seconds=0.004), job]
    large = [replace(row, size="large") for row in small]
    assert not any(finding.misses for finding in findings(small + large))

    large[1] = replace(large[1], first_seconds=0.02, first_queries=20)
    large[2] = replace(large[2], seconds=12, peak_mb=300, added_mb=200, shows_progress=False)
    rows = [*small, *large, Row("write", "broken", "large", "sqlite", error="Refused | 404")]
    assert [(finding.row.name, list(finding.misses.values())) for finding in findings(rows)] == [
        ("job", ["12.0× for 10×", "3.0×", "12.0 s"]),
        ("list", ["5.0×", "20×", "2 to 20"]),
        ("cheap", []),
        ("broken", ["Refused | 404"]),
    ]
    assert "| Queries grow | 1 | `list` on SQLite: 2 to 20 |" in report.summary(rows, "")
    assert r"**Fails: Refused \| 404**" in report.whole(rows, "")
