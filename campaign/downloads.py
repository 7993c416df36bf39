from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from tracks import files


def download(chunks: Iterable[bytes] | Iterable[str], name: str, content_type: str = "") -> StreamingHttpResponse:
    """A file to save, streamed. Its name may be anybody's text."""
    safe = "".join(char if char.isalnum() or char in "-_." else "_" for char in name).lstrip(".")
    response = StreamingHttpResponse(chunks, content_type=content_type or "text/plain; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, safe) or "attachment"
    return response


def download_kept(sha256: str, name: str) -> StreamingHttpResponse:
    def chunks() -> Iterator[bytes]:
        with files.open_kept(sha256) as file:
            yield from file.chunks(1 << 20)

    return download(chunks(), name, "application/octet-stream")
