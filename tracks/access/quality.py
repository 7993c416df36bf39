"""Qrels and everybody's grades are the organisers' business. An adjudicator sees the disputed grades, unnamed."""

from tracks.access.standing import Standing
from tracks.models import Adjudicator, Assessor, QrelsSet, QrelsVersion, Topic
from tracks.refusals import Hidden


def adjudicates(who: Standing) -> bool:
    if who.organises:
        return True
    return bool(who.assessor and who.assessor.on_duty and Adjudicator.objects.filter(assessor=who.assessor).exists())


def require_adjudicator(who: Standing) -> None:
    if not adjudicates(who):
        raise Hidden


def disputed_topic(who: Standing, name: str) -> Topic:
    require_adjudicator(who)
    if topic := who.track.topics.filter(name=name).first():
        return topic
    raise Hidden


def visible_qrels(who: Standing, name: str) -> QrelsSet:
    who.require_organiser()
    if named := who.track.qrels_sets.select_related("current").filter(name=name).first():
        return named
    raise Hidden


def visible_version(who: Standing, name: str, number: int | None = None) -> QrelsVersion:
    """That version or, with no number, the one in force."""
    named = visible_qrels(who, name)
    if version := named.current if number is None else named.versions.filter(number=number).first():
        return version
    raise Hidden


def visible_model(who: Standing, assessor_id: int) -> Assessor:
    who.require_organiser()
    if model := who.track.assessors.filter(pk=assessor_id, kind=Assessor.Kind.MODEL).first():
        return model
    raise Hidden
