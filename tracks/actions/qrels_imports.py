"""Importing qrels. Ids that do not meet the track's or the runs' would score as zeros, so each mismatch is named."""

from collections.abc import Collection, Iterator
from typing import Any

import polars as pl
from django.core.files import File
from django.utils.translation import gettext_lazy as _

from evaluation.coverage import some
from evaluation.formats.qrels import read_qrels
from evaluation.id_lists import among, resembling, sample_of
from evaluation.ids import IdRewrite, suggest_rewrite
from evaluation.measures import parse_measure
from evaluation.problems import InputError, gettext_noop
from evaluation.qrels import Qrels
from evaluation.scoring import Scorer
from tracks import files
from tracks.access.standing import Standing
from tracks.actions.imports import FIRST_RECORDS, Reading, importer, start_import
from tracks.actions.qrels import DEFAULT_NAME, finish_with_qrels, refuse_unreachable
from tracks.models import Job, Run, Track
from tracks.queries.runs import load_run

RUNS_COMPARED = 6
TOPICS_COMPARED = 50
PAIR = ["topic", "document"]

WIDEN_SCALE = gettext_noop(
    "If the file's grades are right, widen the track's scale and read the file again: add the grades under "
    "Organise, Settings, or send `grades` to PATCH /api/v1/tracks/%(track)s/."
)
PERHAPS_SUBTOPICS = gettext_noop(
    "If the second column holds subtopics, choose to read them, or give the track a diversity measure."
)
NO_TOPICS = gettext_noop("The track has no topics yet. Import them first.")
NONE_SHARED = gettext_noop(
    "The qrels share no topic with the track. They have %(found)s, and the track has %(expected)s."
)
NEAR_TOPIC = gettext_noop(
    "Topic %(found)s nearly matches the track's topic %(expected)s, but ids must match exactly. "
    "Rewrite the topic ids with %(rule)s."
)
UNKNOWN_TOPICS = gettext_noop("Topics that the track does not have are left out (%(count)s in all): %(topics)s.")
DROPPED_TOPICS = gettext_noop("Topics that the track has dropped are left out (%(count)s in all): %(topics)s.")
ALL_DROPPED = gettext_noop("The track has dropped every topic of these qrels. Take some back first.")
UNJUDGED_TOPICS = gettext_noop(
    "Some of the track's topics have no judgments here and will not be scored (%(count)s in all): %(topics)s."
)
NEAR_DOCUMENT = gettext_noop(
    "Document %(found)s nearly matches %(expected)s in the runs, but ids must match exactly. "
    "Rewrite the document ids with %(rule)s, or choose to keep the ids as they are."
)
NEAR_COLLECTION = gettext_noop(
    "Document %(found)s nearly matches %(expected)s in the collection. If runs will spell it that way, "
    "rewrite the document ids with %(rule)s."
)
NOTHING_RETRIEVED = gettext_noop(
    "The runs that were compared retrieve none of the judged documents, so they would score 0. "
    "The qrels have %(found)s, and the runs have %(expected)s."
)
EARLIER_ROUNDS = gettext_noop(
    "Earlier rounds judged some of these pairs (%(count)s in all), so they are removed from every run. The relevant "
    "ones would count as missed and lower the scores. Import only this round's judgments."
)


def import_qrels(who: Standing, file: File, *, preview: bool = False, **options: Any) -> Job:
    return start_import(who, "qrels", file, preview=preview, **options)


@importer("qrels", _("Importing qrels and scoring the runs"))
def _import_qrels(reading: Reading) -> None:
    track, record, name = reading.track, reading.record, reading.options.name or DEFAULT_NAME
    whole = _read(reading)
    reading.problems += whole.warnings
    qrels = _of_the_tracks_topics(reading, whole)
    shown = (qrels or whole).frame
    reading.found(
        shown.head(FIRST_RECORDS).to_dicts(),
        count=len(whole),
        left_out=len(whole) - len(qrels),
        topics=len(qrels.topics),
        grades=sorted(shown["grade"].value_counts().rows()),
        name=name,
        in_force=track.qrels_sets.filter(name=name).values_list("current__number", flat=True).first(),
    )
    if qrels:
        _compare_documents(reading, qrels)
        _note_earlier_rounds(reading, qrels)
        if record.preview and not reading.has_errors:
            refuse_unreachable(track, name, int(shown["grade"].to_numpy().max()), None)
            Scorer(qrels, track.measures, relevant_from=track.relevant_from)
    if not reading.stops_here():
        origin = {"file": record.name, "sha256": record.sha256, "options": record.options}
        finish_with_qrels(reading.attempt, name, qrels, reading.problems, origin=origin)


def _read(reading: Reading) -> Qrels:
    track, options = reading.track, reading.options
    subtopics = options.subtopics or any(parse_measure(name).needs_subtopics for name in track.measures)
    try:
        with reading.source() as source:
            return read_qrels(
                source,
                subtopics=subtopics,
                grades=track.grade_values,
                skip_bad=options.skip_bad,
                rewrite_topics=options.rule("rewrite_topics"),
                rewrite_documents=options.rule("rewrite_documents"),
            )
    except InputError as error:
        codes = {problem.code for problem in error.problems}
        if "off-scale" in codes:
            reading.note("widen-scale", WIDEN_SCALE, refuse=True, track=track.slug)
        if "conflict" in codes and not subtopics:
            reading.note("perhaps-subtopics", PERHAPS_SUBTOPICS)
        raise InputError([*error.problems, *reading.problems]) from None


def _of_the_tracks_topics(reading: Reading, qrels: Qrels) -> Qrels:
    """No run can answer a topic that the track lacks, so keeping one would lower every mean."""
    is_dropped = dict(reading.track.topics.values_list("name", "dropped"))
    found, live = set(qrels.topics), {name for name, dropped in is_dropped.items() if not dropped}
    unknown = found - is_dropped.keys()
    if not is_dropped:
        reading.note("no-topics", NO_TOPICS, refuse=True)
    elif unknown == found:
        reading.note("no-shared-topic", NONE_SHARED, refuse=True, found=some(found), expected=some(is_dropped))
    elif not found & live:
        reading.note("all-dropped", ALL_DROPPED, refuse=True)
    else:
        for code, template, topics in [
            ("unknown-topics", UNKNOWN_TOPICS, unknown),
            ("dropped-topics", DROPPED_TOPICS, found - unknown - live),
            ("unjudged-topics", UNJUDGED_TOPICS, live - found),
        ]:
            if topics:
                reading.note(code, template, count=len(topics), topics=some(topics))
    if rule := suggest_rewrite(found, is_dropped):
        reading.near_match("rewrite_topics", rule, _example(rule, found, is_dropped), NEAR_TOPIC, refuse=True)
    return qrels.only(found & live)


def _compare_documents(reading: Reading, qrels: Qrels) -> None:
    topics = sample_of(qrels.topics, TOPICS_COMPARED)
    judged = qrels.only(topics).frame[PAIR].unique()
    ids = set(judged["document"])
    runs = [rows for rows in _some_runs(reading.track, topics) if len(rows)]
    if not runs:
        _compare_with_collection(reading, ids)
        return
    retrieved = pl.concat(runs)
    depths = [1, 10, 1000]
    first = retrieved.filter(pl.col("rank") <= 10)
    if 2 * len(first.join(judged, on=PAIR, how="semi")) >= len(first):  # The qrels are neither sparse nor all misspelt.
        retrieved, depths = first, depths[:-1]

    def met(rule: IdRewrite) -> int:
        respelt = judged.with_columns(pl.Series("document", list(map(rule, judged["document"]))))
        return len(retrieved.join(respelt, on=PAIR, how="semi"))

    # A rule is found where most of the smaller side pairs off: the top of the runs, or else sparse qrels.
    tops = [set(retrieved.filter(pl.col("rank") <= depth)["document"]) for depth in depths]
    rules = [IdRewrite(), *filter(None, (suggest_rewrite(ids, top) for top in tops))]
    if rule := max(rules, key=met):
        reading.near_match(
            "rewrite_documents", rule, _example(rule, ids, set(retrieved["document"])), NEAR_DOCUMENT, refuse=True
        )
    elif not met(rule):
        reading.note("nothing-retrieved", NOTHING_RETRIEVED, found=some(ids), expected=some(tops[0]))


def _note_earlier_rounds(reading: Reading, qrels: Qrels) -> None:
    if removed := reading.track.removed_pairs:
        pairs = qrels.frame.select(PAIR).unique().join(files.read_frame(removed), on=PAIR, how="semi")
        if len(pairs):
            reading.note("earlier-rounds", EARLIER_ROUNDS, count=len(pairs))


def _compare_with_collection(reading: Reading, ids: set[str]) -> None:
    collection = reading.track.collection
    if collection is None or not collection.ids:
        return
    sample = sample_of(ids)
    with files.kept_path(collection.ids) as path:
        known = resembling(path, sample) if 2 * len(among(path, sample)) < len(sample) else set()
    if rule := suggest_rewrite(sample, known):
        reading.near_match("rewrite_documents", rule, _example(rule, sample, known), NEAR_COLLECTION, refuse=False)


def _some_runs(track: Track, topics: list[str]) -> Iterator[pl.DataFrame]:
    """The latest run of each of a few teams."""
    latest = dict(track.runs.filter(state=Run.State.ACCEPTED).order_by("pk").values_list("team", "copy"))
    for copy in list(latest.values())[:RUNS_COMPARED]:
        yield load_run(copy, track.removed_pairs, topics).top(1000)[[*PAIR, "rank"]]


def _example(rule: IdRewrite, ids: Collection[str], wanted: Collection[str]) -> str:
    return min((id in wanted, id) for id in ids if rule(id) in wanted and rule(id) != id)[1]
