"""One run's scores as text: in trec_eval's layout, and at full precision."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import polars as pl

from evaluation.measures import parse_measure
from evaluation.measures.trec_names import TREC_MEASURES


def trec_eval_layout(tag: str, means: Mapping[str, float], by_topic: pl.DataFrame) -> Iterator[str]:
    """As `trec_eval -q` prints them, under its names for the measures that it has and ours for the rest."""
    rows = {_trec_name(name): (name, "%.0f" if parse_measure(name).is_count else "%6.4f") for name in means}
    # One call formats all of a topic's lines. Its id goes in afterwards, in place of a character that no id has.
    layout = "".join(_line(f"{row:<22}".replace("%", "%%"), "\0", number) for row, (_, number) in rows.items())
    for part in by_topic[["topic", *(name for name, _ in rows.values())]].iter_slices(250):
        yield "".join((layout % scores[1:]).replace("\0", scores[0]) for scores in part.iter_rows())
    yield _line("runid", "all", "_".join(tag.split())) + _line("num_q", "all", str(len(by_topic)))
    yield (layout % tuple(means[name] for name, _ in rows.values())).replace("\0", "all")


def full_precision(means: Mapping[str, float], by_topic: pl.DataFrame) -> str:
    """Tab-separated: a column for each measure, a row for each topic, and last the summary, as `all`."""
    summary = pl.DataFrame([{"topic": "all", **means}])
    return pl.concat([by_topic[summary.columns], summary], how="vertical_relaxed").write_csv(separator="\t")


def _line(measure: str, topic: str, value: str) -> str:
    return f"{measure:<22}\t{topic}\t{value}\n"


@lru_cache(maxsize=1024)
def _trec_name(name: str) -> str:
    measure = parse_measure(name)
    if "(" not in name:
        for theirs, known in TREC_MEASURES.items():
            if known.ours == measure.definition.name and not known.fixed:
                if "@" in name and measure.arguments.keys() == {"k"} and known.takes == "k":
                    return f"{theirs}_{measure.arguments['k']}"
                if not measure.arguments and not known.default:
                    return theirs
    return "".join(name.split())
