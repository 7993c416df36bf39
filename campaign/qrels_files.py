from django.http import StreamingHttpResponse
from django.utils.translation import gettext as _

from campaign.downloads import download
from evaluation.formats.qrels import write_qrels
from evaluation.qrels import Qrels
from tracks.models import QrelsVersion, Track
from tracks.queries.topic_blocks import topic_blocks
from tracks.refusals import Refused

EXTENSIONS = {"trec": "txt", "jsonl": "jsonl"}


def qrels_download(track: Track, version: QrelsVersion, format: str = "trec") -> StreamingHttpResponse:
    """The formats have no place for a remark, so the file's name says when it holds a model's labels."""
    if format not in EXTENSIONS:
        raise Refused(_("The format must be one of: %(formats)s.") % {"formats": ", ".join(EXTENSIONS)}, "format")
    parts = [track.slug, version.qrels.name, f"v{version.number}", *["model-labelled"] * bool(version.model_names)]
    chunks = (chunk for rows in topic_blocks(version.file) for chunk in write_qrels(Qrels(rows), format))
    return download(chunks, f"{'-'.join(parts)}.qrels.{EXTENSIONS[format]}")
