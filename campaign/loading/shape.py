"""What a track.toml may say. Settings and options are the API's own, so the two cannot drift apart."""

from collections.abc import Iterator
from datetime import date, datetime
from difflib import get_close_matches
from typing import Any

from rest_framework import serializers

from campaign.api.answers import Several
from campaign.api.imports import ImportOptionsSerializer
from campaign.api.publications import NewPublicationSerializer
from campaign.api.runs import RunDetailsSerializer
from campaign.api.tracks import NewTrackSerializer

ANY_TIME = "Write a time with its zone and no quotation marks, such as 2027-08-01T23:59:00-12:00."


class Short(serializers.Serializer):
    """A table that may be written as the value of its `main` key alone."""

    main = "file"

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({self.main: data} if isinstance(data, str) else data)


class CampaignShape(Short):
    main = "slug"

    slug = serializers.SlugField(max_length=50)
    title = serializers.CharField(max_length=200, required=False)
    description = serializers.CharField(required=False)
    agreement = serializers.CharField(required=False)


class ImportShape(Short, ImportOptionsSerializer):
    file = serializers.CharField()


class CollectionShape(serializers.Serializer):
    name = serializers.CharField(max_length=200, required=False)
    url_pattern = serializers.CharField(max_length=500, required=False)
    complete = serializers.BooleanField(required=False)


class TeamShape(Short):
    main = "name"

    name = serializers.CharField(max_length=100)
    affiliation = serializers.CharField(max_length=200, required=False)


class RunsShape(Short, RunDetailsSerializer):
    file = Several(child=serializers.CharField(), required=False, min_length=1)
    table = serializers.CharField(required=False)
    team = serializers.CharField(max_length=100, required=False)
    task = serializers.CharField(required=False)
    encoding = serializers.CharField(max_length=40, required=False)
    pooled = serializers.BooleanField(required=False)


class PoolShape(serializers.Serializer):
    depth = serializers.IntegerField(min_value=1)


class TrackFileShape(NewTrackSerializer):
    campaign = CampaignShape()  # type: ignore[assignment]
    topics = Several(child=ImportShape(), required=False)
    documents = Several(child=ImportShape(), required=False)
    collection = CollectionShape(required=False)
    teams = Several(child=TeamShape(), required=False)
    runs = Several(child=RunsShape(), required=False)
    qrels = Several(child=ImportShape(), required=False)
    pool = PoolShape(required=False)
    publication = NewPublicationSerializer(required=False)


def faults_in(shape: serializers.Serializer) -> Iterator[tuple[str, str]]:
    """Each fault with the key that has it. A key that means nothing is one: a misspelt rule must not pass unseen."""
    yield from _strays(shape, shape.initial_data, "")
    if not shape.is_valid():
        yield from _flattened(shape.errors, "")


def _strays(field: serializers.Field, given: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(field, serializers.DateTimeField) and isinstance(given, date | str):
        if not (isinstance(given, datetime) and given.tzinfo):
            yield place, ANY_TIME
    elif isinstance(field, serializers.ListField | serializers.ListSerializer) and field.child:
        for at, item in enumerate(given if isinstance(given, list) else [given]):
            yield from _strays(field.child, item, _inside(place, at))
    elif isinstance(field, serializers.Serializer) and isinstance(given, dict):
        for key, value in given.items():
            if key in field.fields:
                yield from _strays(field.fields[key], value, _inside(place, key))
            elif place and key in TrackFileShape().fields:
                yield _inside(place, key), "This key is the track's own. Move it above the first [table]."
            else:
                close = get_close_matches(key, field.fields, 1)
                hint = f"Did you mean {close[0]}?" if close else f"The keys here are: {', '.join(field.fields)}."
                yield _inside(place, key), f"There is no such key. {hint}"


def _flattened(errors: Any, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(errors, str):
        yield place, errors
        return
    for key, inner in errors.items() if isinstance(errors, dict) else enumerate(errors):
        is_part = not isinstance(inner, str) and key != "non_field_errors"
        yield from _flattened(inner, _inside(place, key) if is_part else place)


def _inside(place: str, key: str | int) -> str:
    return f"{place}[{key + 1}]" if isinstance(key, int) else f"{place}.{key}".lstrip(".")
