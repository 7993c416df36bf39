"""One run's scores as text: in trec_eval's layout, and at full precision."""

from collections.abc import Iterator, Mapping

import polars as pl

from evaluation.measures import parse_measure
from evaluation.measures.trec_names import TREC_MEASURES


def trec_eval_layout(tag: str, means: Mapping[str, float], by_topic: pl.DataFrame) -> Iterator[str]:
    """As `trec_eval -q` prints them, under its names for the measures that it has and ours for the rest."""
    rows = {_trec_name(name): (name, "{:.0f}" if parse_measure(name).is_count else "{:6.4f}") for name in means}
    for scores in by_topic.iter_rows(named=True):
        yield "".join(_line(row, scores["topic"], layout.format(scores[name])) for row, (name, layout) in rows.items())
    yield _line("runid", "all", "_".join(tag.split())) + _line("num_q", "all", str(len(by_topic)))
    yield "".join(_line(row, "all", layout.format(means[name])) for row, (name, layout) in rows.items())


def full_precision(means: Mapping[str, float], by_topic: pl.DataFrame) -> str:
    """Tab-separated: a column for each measure, a row for each topic, and last the summary, as `all`."""
    summary = pl.DataFrame([{"topic": "all", **means}])
    return pl.concat([by_topic[summary.columns], summary], how="vertical_relaxed").write_csv(separator="\t")


def _line(measure: str, topic: str, value: str) -> str:
    return f"{measure:<22}\t{topic}\t{value}\n"


def _trec_name(name: str) -> str:
    measure = parse_measure(name)
    if "(" not in name:
        for theirs, known in TREC_MEASURES.items():
            if known.ours == measure.definition.name and not known.fixed:
                if "@" in name and known.takes == "k":
                    return f"{theirs}_{measure.arguments['k']}"
                if "@" not in name and not known.default:
                    return theirs
    return "".join(name.split())
