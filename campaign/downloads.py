from collections.abc import Iterable

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def download(chunks: Iterable[bytes] | Iterable[str], name: str, content_type: str = "") -> StreamingHttpResponse:
    """A file to save, streamed. Its name may be anybody's text."""
    safe = "".join(char if char.isalnum() or char in "-_." else "_" for char in name).lstrip(".")
    response = StreamingHttpResponse(chunks, content_type=content_type or "text/plain; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, safe) or "attachment"
    return response
