"""Simple rankers, whose runs give the demo something to compare."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

DEPTH = 100
Terms = Callable[[str], list[str]]


def words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower())


def stems(text: str) -> list[str]:
    return [word.removesuffix("s")[:5] for word in words(text)]


class Index:
    def __init__(self, documents: Mapping[str, str], terms: Terms) -> None:
        self.terms = terms
        self.postings: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self.lengths = {}
        for document, text in documents.items():
            counts = Counter(terms(text))
            self.lengths[document] = counts.total()
            for term, count in counts.items():
                self.postings[term][document] = count
        self.mean_length = sum(self.lengths.values()) / len(self.lengths)


Weight = Callable[[int, float, float], float]
"""What one query term adds, from its count in the document, the document's relative length and the term's idf."""


def bm25(count: int, length: float, idf: float) -> float:
    return idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length))


def tf_idf(count: int, length: float, idf: float) -> float:
    return (1 + math.log(count)) * idf


def coordination(count: int, length: float, idf: float) -> float:
    return 1


@dataclass(frozen=True)
class Ranker:
    team: str
    name: str
    description: str
    weight: Weight
    index: str
    fields: tuple[str, ...] = ("title",)


RANKERS = (
    Ranker("BM25", "bm25", "BM25 on the topic's title.", bm25, "words"),
    Ranker("BM25", "bm25-long", "BM25 on the title and description.", bm25, "words", ("title", "description")),
    Ranker("Stemming", "stems", "BM25 on words cut to five letters.", bm25, "stems"),
    Ranker(
        "Stemming", "stems-long", "Five-letter stems, with the description.", bm25, "stems", ("title", "description")
    ),
    Ranker("Vector space", "tf-idf", "Log tf times idf, with no length normalisation.", tf_idf, "words"),
    Ranker("Matching", "coordination", "The number of title words that a docstring has.", coordination, "words"),
    Ranker("Matching", "names-only", "BM25 on dotted names, without their docstrings.", bm25, "names"),
)


def runs(documents: Mapping[str, str], topics: Mapping[str, Mapping[str, str]]) -> dict[Ranker, str]:
    """Each ranker's run, in TREC's six columns."""
    texts = {name: f"{name} {text}" for name, text in documents.items()}
    names = {name: name for name in documents}
    indexes = {"words": Index(texts, words), "stems": Index(texts, stems), "names": Index(names, stems)}
    return {
        ranker: "".join(
            f"{topic} Q0 {document} {rank} {score:.6f} {ranker.name}\n"
            for topic, wording in topics.items()
            for rank, (document, score) in enumerate(_search(indexes[ranker.index], ranker, wording), 1)
        )
        for ranker in RANKERS
    }


def _search(index: Index, ranker: Ranker, wording: Mapping[str, str]) -> list[tuple[str, float]]:
    scores: defaultdict[str, float] = defaultdict(float)
    for term in index.terms(" ".join(wording[field] for field in ranker.fields)):
        postings = index.postings[term]
        idf = math.log(1 + (len(index.lengths) - len(postings) + 0.5) / (len(postings) + 0.5))
        for document, count in postings.items():
            scores[document] += ranker.weight(count, index.lengths[document] / index.mean_length, idf)
    return sorted(scores.items(), key=lambda scored: -scored[1])[:DEPTH]
