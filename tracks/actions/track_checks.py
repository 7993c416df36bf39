"""Whether a track's settings make sense: each by itself, together, and beside what the track already holds."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import polars as pl
from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.utils.translation import gettext as _

from evaluation.measures import parse_measure, split_measures
from evaluation.merging import RULES
from evaluation.problems import InputError
from evaluation.qrels import UNJUDGED, Qrels
from evaluation.scoring import Scorer
from tracks import files
from tracks.actions.qrels import refuse_unreachable_measures
from tracks.kinds import KINDS, Kind
from tracks.models import Adjudication, Judgment, Track
from tracks.problems import translated
from tracks.queries.qrels import current_versions
from tracks.queries.scores import ScoreSettings, prepared_scorer
from tracks.refusals import Conflict, Refused, validate

DATES = ("topics_released_at", "opens_at", "deadline")
YEARS = range(1970, 3000)
FURTHEST_GRADE = 1000
MOST_MEASURES = 200
MOST_QUESTIONS = 50
MOST_RUN_TYPES = 50


def known_kind(name: str) -> Kind:
    if name not in KINDS:
        raise Refused(_("The kind must be one of: %(kinds)s.") % {"kinds": ", ".join(KINDS)}, "kind")
    return KINDS[name]


def tidied(settings: dict[str, Any]) -> dict[str, Any]:
    """The settings in the form in which they are stored, so that one which has not changed compares equal."""
    tidy = dict(settings)
    if "grades" in tidy:
        grades = [{"value": grade["value"], "label": grade["label"].strip()} for grade in tidy["grades"]]
        tidy["grades"] = sorted(grades, key=lambda grade: grade["value"])
    if "measures" in tidy:
        try:
            tidy["measures"] = list(dict.fromkeys(name for text in tidy["measures"] for name in split_measures(text)))
        except InputError as error:
            raise Refused(translated(error.problems[0]), "measures") from error
    if "questions" in tidy:
        tidy["questions"] = [{"required": False, "choices": [], **question} for question in tidy["questions"]]
    return tidy


def check_settings(track: Track) -> None:
    if not track.measures:
        raise Refused(_("Name at least one measure."), "measures")
    _check_scale(track)
    validate(track)
    _check_dates(track)
    _check_measures(track, known_kind(track.kind))
    _check_run_form(track)
    if track.merge_rule and track.merge_rule not in RULES:
        raise Refused(_("The merge rule must be one of: %(rules)s.") % {"rules": ", ".join(RULES)}, "merge_rule")


def refuse_losing_grades(track: Track, lost: set[int]) -> None:
    if not lost:
        return
    used = set(Judgment.objects.filter(topic__track=track, grade__in=lost).values_list("grade", flat=True).distinct())
    used.update(Adjudication.objects.filter(topic__track=track, grade__in=lost).values_list("grade", flat=True))
    # Qrels merged at a threshold are on a scale of their own.
    for version in current_versions(track).filter(relevant_from=None):
        used.update(lost.intersection(files.read_frame(version.file, ["grade"])["grade"].unique()))
    if used:
        message = _("Judgments or qrels use grade %(grade)s, so it must stay on the scale. Its label can change.")
        raise Conflict(message % {"grade": min(lost & used)}, "grades")


def refuse_measures_unsuited_to_qrels(track: Track) -> None:
    refuse_unreachable_measures(track)
    for version in current_versions(track):
        try:
            prepared_scorer(version.file, ScoreSettings.of(track, version))
        except InputError as error:
            raise Refused(translated(error.problems[0]), "measures") from error


def repeated(values: Iterable[Hashable]) -> list[Hashable]:
    return [value for value, times in Counter(values).items() if times > 1]


def _check_dates(track: Track) -> None:
    for name in DATES:
        if (moment := getattr(track, name)) and moment.year not in YEARS:
            raise Refused(_("Check the year: it must be from 1970 to 2999."), name)
    if track.opens_at and track.deadline and track.deadline < track.opens_at:
        raise Refused(_("The deadline must come after the track opens."), "deadline")


def _check_scale(track: Track) -> None:
    values = track.grade_values
    if len(values) < 2:
        raise Refused(_("A scale needs at least two grades."), "grades")
    if twice := repeated(values):
        raise Refused(_("Grade %(grade)s is on the scale twice. Remove one.") % {"grade": twice[0]}, "grades")
    if max(map(abs, values)) > FURTHEST_GRADE:
        raise Refused(_("A grade must be from -1000 to 1000."), "grades")
    if UNJUDGED in values:
        raise Refused(_("In qrels -1 means “not judged”, so it cannot be a grade. For junk, use -2."), "grades")
    if not all(0 < len(grade["label"]) <= 100 for grade in track.grades):
        raise Refused(_("Give each grade a label of at most 100 characters."), "grades")
    if track.relevant_from not in values:
        raise Refused(_("The lowest relevant grade must be a grade of the scale."), "relevant_from")


def _check_measures(track: Track, kind: Kind) -> None:
    if len(track.measures) > MOST_MEASURES:
        raise Refused(_("A track can have at most %(limit)s measures.") % {"limit": MOST_MEASURES}, "measures")
    highest = track.grade_values[-1]
    try:
        for measure in map(parse_measure, track.measures):
            if measure.ranked and not kind.ranked:
                message = _("%(measure)s needs a ranking, and this kind of track has none. Use %(others)s or the like.")
                values = {"measure": measure.name, "others": ", ".join(kind.default_measures)}
                raise Refused(message % values, "measures")
            if (threshold := measure.threshold(track.relevant_from)) is not None and threshold > highest:
                message = _("%(measure)s would find nothing relevant, because the scale ends at %(highest)s.")
                raise Refused(message % {"measure": measure.name, "highest": highest}, "measures")
        # The scorer knows which grades each measure can take: try it on qrels that hold the highest.
        sample = pl.DataFrame({"topic": "1", "subtopic": "1", "document": "1", "grade": [max(highest, 0)]})
        Scorer(Qrels.from_frame(sample), track.measures, relevant_from=track.relevant_from)
    except InputError as error:
        raise Refused(translated(error.problems[0]), "measures") from error


def _check_run_form(track: Track) -> None:
    if len(track.run_types) > MOST_RUN_TYPES or not all(0 < len(name) <= 50 for name in track.run_types):
        raise Refused(_("There can be 50 types of run, each with a name of at most 50 characters."), "run_types")
    if twice := repeated(name.casefold() for name in track.run_types):
        raise Refused(_("“%(name)s” is listed twice. Remove one.") % {"name": twice[0]}, "run_types")
    if len(track.questions) > MOST_QUESTIONS:
        raise Refused(_("A track can ask at most %(limit)s questions.") % {"limit": MOST_QUESTIONS}, "questions")
    if twice := repeated(question["key"] for question in track.questions):
        raise Refused(_("“%(name)s” is listed twice. Remove one.") % {"name": twice[0]}, "questions")
    for question in track.questions:
        try:
            validate_slug(question["key"])
        except ValidationError as error:
            raise Refused(error.messages[0], "questions") from error
