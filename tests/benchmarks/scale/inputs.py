"""The files that people bring to a site, made from a seed.

The model is that of `tests.benchmarks.synthetic`: runs see the hidden quality of a topic's candidates through noise,
and so overlap. Here a team's runs share part of their noise, every document is in one collection, and a run draws a
few orders of the candidates and deals them out among its topics, which makes a thousand runs affordable.
"""

import io
from functools import cache

import numpy as np
import polars as pl

SEED = 1
CANDIDATES_PER_RESULT = 6
TOPICS_PER_ORDER = 12
RUNS_PER_TEAM = 5
STRIDE, TOPIC_STRIDE = 387_420_489, 7919
"""STRIDE is a power of 3, so it is prime to a collection's size and a topic's candidates are different documents."""


def document_ids(shape):
    return _ids(shape.documents)


def documents(shape):
    """JSON Lines, with texts of 60 words, which is the size of a passage in MS MARCO."""
    random = np.random.default_rng([SEED, 1])
    sentences = _phrases(random, 20_000, 12)
    parts = [sentences.gather(random.integers(len(sentences), size=shape.documents)) for _ in range(5)]
    frame = pl.select(id=document_ids(shape), text=pl.concat_str(parts, separator=". "))
    return _written(frame.write_ndjson)


def topics(shape, wording=0):
    """JSON Lines. Their ids count from 1."""
    random = np.random.default_rng([SEED, 2, wording])
    words = {"title": 3, "description": 15, "narrative": 40, "answer": 2}
    fields = {name: _phrases(random, shape.topics, count) for name, count in words.items()}
    return _written(pl.select(id=pl.int_range(1, shape.topics + 1).cast(pl.String), **fields).write_ndjson)


def run(shape, number):
    """In TREC's columns."""
    random, quality = np.random.default_rng([SEED, 3, number]), _quality(shape)
    orders = (min(shape.topics // TOPICS_PER_ORDER + 1, 500), len(quality))
    teams = np.random.default_rng([SEED, 4, number // RUNS_PER_TEAM])
    noise = teams.uniform(0.5, 1.1) * teams.standard_normal(orders, np.float32)
    seen = quality + noise + random.uniform(0.3, 0.8) * random.standard_normal(orders, np.float32)
    best = np.argsort(-seen)[:, : shape.depth]
    ranks = np.tile(np.arange(1, shape.depth + 1), len(best))
    scores = (10 + 2 * np.take_along_axis(seen, best, 1).ravel().astype(float)).round(4)
    endings = pl.select(pl.format(f"{{}} {{}} run{number}", pl.Series("rank", ranks), pl.Series(scores))).to_series()
    places = (random.integers(len(best), size=(shape.topics, 1)) * shape.depth + np.arange(shape.depth)).ravel()
    topic, beginnings = _line_beginnings(shape)
    names = document_ids(shape).gather(_document(shape, topic, best.ravel()[places]))
    frame = pl.DataFrame({"beginning": beginnings, "document": names, "ending": endings.gather(places)})
    return _written(frame.write_csv, separator=" ", include_header=False, quote_style="never")


def graded(shape, pairs, judge):
    """`pairs` with the grades, from 0 to 3, that the judge of this number gives. Two judges differ now and then."""
    topic = pairs["topic"].cast(pl.Int64).to_numpy()
    number = pairs["document"].str.replace_all(r"\D", "").cast(pl.Int64).to_numpy()
    candidate = (number - topic * TOPIC_STRIDE) * pow(STRIDE, -1, shape.documents) % shape.documents
    fit = np.random.default_rng([SEED, 5]).normal(0, 0.6, 100_003)[(number * 31 + topic) % 100_003]
    ease = np.random.default_rng([SEED, 6]).normal(0, 0.3, shape.topics + 1)[topic]
    whim = np.random.default_rng([SEED, 7, judge]).normal(0, 0.2, len(pairs))
    merit = _quality(shape)[candidate] + fit + ease + whim
    return pairs.with_columns(grade=np.digitize(merit, [2.2, 2.7, 3.2]))


def sparse_qrels(shape):
    """Two relevant documents for each topic, and nothing else, as a leaderboard has."""
    good, topic = np.argsort(-_quality(shape))[:20], np.arange(1, shape.topics + 1).repeat(2)
    places = np.random.default_rng([SEED, 8]).integers(10, size=len(topic)) + np.tile([0, 10], shape.topics)
    names = document_ids(shape).gather(_document(shape, topic, good[places]))
    return qrels(pl.select(topic=topic, document=names, grade=1))


def qrels(labels):
    frame = labels.select("topic", pl.lit(0), "document", "grade")
    return _written(frame.write_csv, separator=" ", include_header=False)


@cache
def _ids(count):
    digits = pl.int_range(count).cast(pl.String).str.zfill(10)
    return pl.select(pl.format("LA{}-{}", digits.str.head(6), digits.str.tail(4))).to_series().rechunk()


@cache
def _line_beginnings(shape):
    topic = np.arange(1, shape.topics + 1).repeat(shape.depth)
    return topic, pl.Series(topic).cast(pl.String) + " Q0"


def _quality(shape):
    return np.random.default_rng([SEED]).standard_normal(CANDIDATES_PER_RESULT * shape.depth, np.float32)


def _document(shape, topic, candidate):
    return (candidate * STRIDE + topic * TOPIC_STRIDE) % shape.documents


def _phrases(random, count, words):
    letters = np.array(list("eeettaaooiinnsshrdlcumwfgypb"))
    vocabulary = pl.Series(["".join(random.choice(letters, size)) for size in random.integers(2, 9, 5000)])
    columns = [vocabulary.gather(random.zipf(1.2, count) % len(vocabulary)) for _ in range(words)]
    return pl.select(pl.concat_str(columns, separator=" ")).to_series()


def _written(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()
