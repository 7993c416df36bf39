"""The rows as Markdown: a summary for docs/speed.md, and the whole table."""

import statistics
from collections import defaultdict

from tests.benchmarks.scale.targets import duration, findings

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL", "": "none"}
KINDS = {
    "read": "Reads",
    "download": "Downloads",
    "write": "Writes",
    "job": "Jobs",
    "command": "Commands",
    "function": "Functions",
}
WORST = 5


def summary(rows, heading):
    found = findings(rows)
    parts = [heading, "### Overview", _overview(found)]
    if ratios := [each for each in found if each.row.kind == "ratio"]:
        parts += ["### Beside trec_eval and `runpool check`", _ratios(ratios)]
    parts += ["### The longest waits of each kind", _longest(found), "### Targets missed", _missed(found)]
    return "\n\n".join(parts) + "\n"


def whole(rows, heading):
    found = findings(rows)
    parts = ["# Every figure of the scale benchmark", "The benchmark writes this file. [Speed](speed.md) explains it."]
    parts.append(heading)
    if ratios := [each for each in found if each.row.kind == "ratio"]:
        parts += ["## Ratios", _ratios(ratios)]
    for kind, title in KINDS.items():
        if theirs := [each for each in found if each.row.kind == kind]:
            parts += [f"## {title}", _table([_figures(each) | {"Missed, or notes": _remarks(each)} for each in theirs])]
    return "\n\n".join(parts) + "\n"


def _overview(found):
    groups = defaultdict(list)
    for each in found:
        groups[each.row.kind, each.row.database].append(each)
    lines = []
    for kind, title in KINDS.items():
        for database, name in DATABASES.items():
            if theirs := groups[kind, database]:
                timed = [each.row.seconds for each in theirs if each.row.seconds]
                line = {"Kind": title, "Database": name, "Timed": len(theirs)}
                line["Meet every target"] = sum(not each.misses for each in theirs)
                line["Cheapest"] = duration(theirs[0].cheapest) if kind == "read" else ""
                line["Median"] = duration(statistics.median(timed) if timed else None)
                lines.append(line | {"Longest": duration(theirs[0].wait)})
    return _table(lines)


def _ratios(found):
    lines = []
    for each in sorted(found, key=lambda each: (each.row.name, each.row.database)):
        row = each.row
        line = {"What": _name(row), "Database": DATABASES[row.database], "Server": duration(row.seconds)}
        if not row.error:
            line["The other"] = duration(row.yardstick_seconds)
            line["Ratio"] = _against(row.seconds, row.yardstick_seconds)
            line["Target"] = (
                f"{_against(row.most_seconds, row.yardstick_seconds)}: {'missed' if each.misses else 'met'}"
            )
        lines.append(line | {"Notes": row.error or row.note})
    return _table(lines)


def _against(ours, theirs):
    return f"{theirs / ours:.1f}× as fast" if ours < theirs else f"{ours / theirs:.2f}× as long"


def _longest(found):
    """Each on the database where it is slower."""
    chosen = []
    for kind in KINDS:
        theirs = {}
        for each in found:
            if each.row.kind == kind:
                theirs.setdefault(each.row.name.partition(" as ")[0], each)
        chosen += list(theirs.values())[:WORST]
    shown = ("What", "Database", "Time", "First", "Growth", "Peak MB", "Queries")
    return _table([{name: _figures(each)[name] for name in shown} for each in chosen])


def _missed(found):
    groups = defaultdict(list)
    for each in found:
        for target, figure in each.misses.items():
            groups[target].append(f"{_name(each.row)} on {DATABASES[each.row.database]}: {figure}")
    lines = [{"Miss": target, "Rows": len(rows), "The slowest of them": rows[0]} for target, rows in groups.items()]
    return _table(lines) if lines else "None."


def _figures(finding):
    row = finding.row
    return {
        "What": _name(row),
        "Database": DATABASES[row.database],
        "Small": duration(finding.small and finding.small.seconds),
        "Time": duration(row.seconds),
        "First": duration(row.first_seconds),
        "First byte": duration(row.first_byte_seconds),
        "Growth": _number(finding.growth(), ".1f", "×"),
        "Over cheapest": _number(finding.over_cheapest(), ",.1f", "×"),
        "Peak MB": _number(row.peak_mb, ",.0f"),
        "Added MB": _number(row.added_mb, ",.0f"),
        "Queries": _number(row.queries, ","),
    }


def _remarks(finding):
    missed = [f"**{target}: {figure}**" for target, figure in finding.misses.items()]
    return "; ".join([*missed, *filter(None, [finding.row.note])])


def _name(row):
    return (row.name if "`" in row.name else f"`{row.name}`") + " (small site)" * (row.size == "small")


def _number(value, shape, unit=""):
    return "" if value is None else f"{value:{shape}}{unit}"


def _table(lines):
    """A column that is empty throughout is left out."""
    columns = list(dict.fromkeys(name for line in lines for name, value in line.items() if value != ""))
    columns.sort(key=list(max(lines, key=len, default={})).index)
    cells = [[" ".join(str(line.get(name, "")).replace("|", r"\|").split()) for name in columns] for line in lines]
    numeric = [all(not row[place] or row[place][0].isdigit() for row in cells) for place in range(len(columns))]
    rows = [columns, ["--:" if right else "---" for right in numeric], *cells]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
