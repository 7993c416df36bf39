"""The download of a track's topics, for pages and the API alike."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from django.http import StreamingHttpResponse

from campaign.downloads import download
from evaluation.formats.topics import write_topics
from tracks.access.standing import Standing
from tracks.access.topics import visible_topics
from tracks.queries.topics import FIRST_BATCH, released_topics, topic_texts

EXTENSIONS = {"trec": "txt", "tsv": "tsv", "jsonl": "jsonl"}
FIELDS = ("released", "titles", "all")


def topics_file(who: Standing, format: str, fields: str = "released") -> StreamingHttpResponse:
    """An organiser too gets what teams get, unless they ask for `all`, so that the file is safe to pass on."""
    visible_topics(who)
    if fields == "all":
        who.require_organiser()
    topics = topic_texts(who.track, None) if fields == "all" else released_topics(who.track)
    if fields == "titles":
        topics = (replace(topic, description="", narrative="", extra={}) for topic in topics)
    name = f"{who.track.slug}-topics{'-all-fields' if fields == 'all' else ''}.{EXTENSIONS[format]}"
    return download(_joined(write_topics(topics, format)), name)


def _joined(lines: Iterator[str]) -> Iterator[str]:
    while piece := "".join(islice(lines, FIRST_BATCH)):
        yield piece
