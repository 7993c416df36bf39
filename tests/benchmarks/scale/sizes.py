"""The two sites. Each track of the small one has a tenth of the lines and of the rows that its large twin has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """One track."""

    slug: str
    topics: int
    depth: int
    runs: int
    documents: int
    pool_depth: int = 0
    assessors: int = 0
    judgments: int = 0
    """At least this many: topics get a second assessor until there are."""


@dataclass(frozen=True)
class Size:
    teams: int
    documents: int
    campaigns: int
    """Other campaigns, of five small tracks each."""
    trec: Shape
    romip: Shape
    board: Shape

    @property
    def tracks(self):
        return self.trec, self.romip, self.board


def _size(tenths, pool_depth):
    documents = 100_000 * tenths
    return Size(
        teams=20 * tenths,
        documents=documents,
        campaigns=tenths,
        trec=Shape("trec", 250, 1000, 100 * tenths, documents, pool_depth, 5 * tenths, 100_000 * tenths),
        romip=Shape("romip", 3400 * tenths, 100, 5, documents, pool_depth=50, assessors=4),
        board=Shape("board", 700 * tenths, 100, 30, documents),
    )


SIZES = {"small": _size(1, pool_depth=12), "large": _size(10, pool_depth=125)}
