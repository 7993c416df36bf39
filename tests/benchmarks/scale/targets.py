"""The targets, and which of them a row misses."""

from dataclasses import dataclass

from tests.benchmarks.scale.bench import Row

MOST_GROWTH = 1.5
MOST_OVER_CHEAPEST = 10
PATIENCE = 2
NOISE = 1.1
"""Work is timed once, so it is said to outgrow its input only if it does so by more than this."""
MOST_MEMORY_GROWTH = 2
FEW_MB = 100


@dataclass(frozen=True)
class Finding:
    """One thing on one database: its row on the largest site that was measured, and that on a smaller one."""

    row: Row
    small: Row | None
    cheapest: float | None

    @property
    def wait(self):
        return max(self.row.seconds or 0, self.row.first_seconds or 0)

    @property
    def is_request(self):
        return self.row.kind in ("read", "download", "write")

    @property
    def timed(self):
        """A download's size follows the site's, so the targets of a read apply to its first byte."""
        return "first_byte_seconds" if self.row.kind == "download" else "seconds"

    def growth(self, figure=None):
        large, small = (getattr(row, figure or self.timed, None) for row in (self.row, self.small))
        return large / small if large and small else None

    def over_cheapest(self, figure=None):
        took = getattr(self.row, figure or self.timed)
        return took / self.cheapest if took and self.cheapest and self.is_request else None

    @property
    def misses(self):
        """The figure for each target that is missed."""
        row = self.row
        if error := row.error or (self.small and self.small.error):
            return {"Fails": error}
        found = self._of_a_read() if row.kind in ("read", "download") else {}
        if row.kind in ("job", "command", "function"):
            found = self._of_work()
        silent = row.kind in ("read", "write") or row.shows_progress is False
        if silent and self.wait > PATIENCE:
            found[f"Over {PATIENCE} s with no progress shown"] = duration(self.wait)
        if row.most_seconds and row.seconds > row.most_seconds:
            found["Over its own limit"] = f"{duration(row.seconds)} against {duration(row.most_seconds)}"
        return found

    def _of_a_read(self):
        row, small, found = self.row, self.small, {}
        figures = {"A read": self.timed} | ({"A first read": "first_seconds"} if row.kind == "read" else {})
        for what, figure in figures.items():
            if (growth := self.growth(figure) or 0) > MOST_GROWTH:
                found[f"{what} grows over {MOST_GROWTH}×"] = f"{growth:.1f}×"
            if (cost := self.over_cheapest(figure) or 0) > MOST_OVER_CHEAPEST:
                found[f"{what} costs over {MOST_OVER_CHEAPEST}× the cheapest"] = f"{cost:,.0f}×"
        if row.kind == "download":
            if row.added_mb > FEW_MB:
                found[f"A download takes over {FEW_MB} MB"] = f"{row.added_mb:,.0f} MB"
        elif small and (row.queries > small.queries or row.first_queries > small.first_queries):
            found["Queries grow"] = f"{small.first_queries} to {row.first_queries}"
        return found

    def _of_work(self):
        found, grown = {}, self.growth("input_size") or 10
        if self.wait >= 0.5 and (growth := self.growth() or 0) > NOISE * grown:
            found["Grows faster than its input"] = f"{growth:.1f}× for {grown:.0f}×"
        by_runs = self.row.kind == "job" and not self.row.input_size and (self.row.added_mb or 0) > FEW_MB
        if by_runs and (growth := self.growth("peak_mb") or 0) > MOST_MEMORY_GROWTH:
            found["Memory grows with the number of runs or judgments"] = f"{growth:.1f}×"
        return found


def findings(rows):
    """Longest wait first. Of two rows for the same thing, the later counts."""
    latest = {(row.database, row.name, row.size): row for row in rows}
    cheapest = {}
    for row in latest.values():
        if row.kind == "read" and not (row.error or row.name.endswith("as visitor")):
            cheapest[row.database, row.size] = min(row.seconds, cheapest.get((row.database, row.size), row.seconds))
    found = [
        Finding(row, latest.get((database, name, "small")) if size == "large" else None, cheapest.get((database, size)))
        for (database, name, size), row in latest.items()
        if size == "large" or (database, name, "large") not in latest
    ]
    return sorted(found, key=lambda finding: -finding.wait)


def duration(seconds):
    if seconds is None:
        return ""
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{1000 * seconds:.{1 if seconds < 0.01 else 0}f} ms"
