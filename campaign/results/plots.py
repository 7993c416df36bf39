"""A publication's plots, drawn from its stored figures."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from django.utils.translation import gettext

from campaign.results.choices import View
from campaign.results.kept import Kept
from campaign.vocabulary import worded_for
from tracks.kinds import ELEVEN_POINTS, PRECISION_CUTOFFS
from tracks.queries.tables import Row
from tracks.refusals import Hidden

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}
NAMED_BY_DEFAULT = 6
_drawn = Kept[bytes](256, in_turn=True)


def draw_as(view: View, kind: str, formats: Collection[str]) -> dict[str, bytes]:
    """Laying a plot out is most of the work, and is done once for all the formats."""
    if kind not in KINDS or not MEDIA_TYPES.keys() >= set(formats):
        raise Hidden
    with worded_for(view.edition.publication.track.kind):
        figure = KINDS[kind](view)
    return {format: bytes(_plots().render(figure, format)) for format in formats}


def cached_plot(view: View, kind: str, format: str) -> bytes:
    choice = replace(view.choice, qrels=view.table.qrels, measure=view.measure, sort="", reverse=False, page="")
    return _drawn.get(View(view.edition, choice), (kind, format), lambda: draw_as(view, kind, [format])[format])


def _plots() -> Any:
    """matplotlib takes a second to load, which a process that draws nothing need not spend."""
    from evaluation import plots

    return plots


def _lines(view: View, measures: list[str]) -> dict[str, Any]:
    if not view.edition.publication.ranked:
        raise Hidden
    chosen = view.chosen_rows
    drawn = view.table.rows.values() if view.choice.among else chosen
    return {
        "curves": {row.run.label: [row.scores[name] for name in measures] for row in drawn},
        "highlight": _labels(
            chosen if view.choice.runs or len(chosen) <= NAMED_BY_DEFAULT + 2 else chosen[:NAMED_BY_DEFAULT]
        ),
        "relevant_from": view.table.relevant_from,
        "translate": gettext,
    }


def _measured(view: View) -> dict[str, Any]:
    heading = view.table.headings[view.measure]
    return {"measure": heading.label, "higher_is_better": heading.higher_is_better, "translate": gettext}


def _labels(rows: Sequence[Row]) -> list[str]:
    return [row.run.label for row in rows]


def _tested(view: View) -> list[Row]:
    if not (rows := [row for row in view.chosen_rows if row.ranks]):
        raise Hidden
    return rows


def _eleven_point(view: View) -> Any:
    return _plots().eleven_point(**_lines(view, list(ELEVEN_POINTS)))


def _cutoffs(view: View) -> Any:
    cutoffs = [cutoff for cutoff in PRECISION_CUTOFFS if cutoff <= max(view.edition.publication.max_depth, 10)]
    return _plots().precision_at_cutoffs(cutoffs=cutoffs, **_lines(view, [PRECISION_CUTOFFS[k] for k in cutoffs]))


def _means(view: View) -> Any:
    measure = view.measure
    if not (rows := view.chosen_rows):
        raise Hidden
    figures = np.array([[row.scores[measure], *row.intervals[measure]] for row in rows])
    return _plots().means_with_intervals(_labels(rows), *figures.T, **_measured(view))


def _topics(view: View) -> Any:
    if view.edition.only_team:
        raise Hidden
    spread = view.table.spread
    # The quartiles of five quartiles are themselves, so the stored ones draw the boxes of all the scores.
    return _plots().box_plots(
        dict(zip(spread.topics, spread.quartiles[view.measure].T, strict=True)), **_measured(view)
    )


def _pairs(view: View) -> Any:
    measure, rows = view.measure, _tested(view)
    return _plots().all_pairs(
        _labels(rows),
        [row.scores[measure] for row in rows],
        view.table.p_values_among([row.run.id for row in rows], measure),
        higher_is_better=view.table.headings[measure].higher_is_better,
        title=view.table.headings[measure].label,
        translate=gettext,
    )


def _stability(view: View) -> Any:
    measure = view.measure
    if not (rows := [row for row in view.table.rows.values() if row.ranks]):
        raise Hidden
    places = np.array([row.ranks[measure][:3] for row in rows])
    return _plots().rank_stability(
        _labels(rows), *places.T, title=view.table.headings[measure].label, translate=gettext
    )


def _median(view: View) -> Any:
    (row,) = view.picked(1)
    field = view.table.against_the_field(row.run.id, view.measure)
    return _plots().difference_from_median(
        view.table.spread.topics.to_list(), field["score"], field["median"], title=row.run.label, **_measured(view)
    )


def _curve(view: View) -> Any:
    (row,) = view.picked(1)
    curve = view.table.curve(row.run.id, view.choice.topic)
    title = gettext("%(run)s, topic %(topic)s") % {"run": row.run.label, "topic": view.choice.topic}
    return _plots().precision_recall(curve, relevant_from=view.table.relevant_from, title=title, translate=gettext)


def _wins(view: View) -> Any:
    rows, topics = view.picked(2), view.table.spread.topics.to_list()
    scores = [view.table.scores_by_topic(row.run.id)[view.measure] for row in rows]
    return _plots().wins_and_losses(topics, *scores, *_labels(rows), **_measured(view))


KINDS: dict[str, Callable[[View], "Figure"]] = {
    "11-point": _eleven_point,
    "cutoffs": _cutoffs,
    "means": _means,
    "topics": _topics,
    "pairs": _pairs,
    "stability": _stability,
    "median": _median,
    "curve": _curve,
    "wins": _wins,
}
