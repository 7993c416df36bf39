"""One document of a collection, whatever format it came in."""

from dataclasses import dataclass


@dataclass(slots=True)
class Document:
    id: str
    title: str = ""
    text: str = ""
    url: str = ""
    html: bool = False
    """`text` is a web page as it was crawled, and must be sanitised before it is shown."""
    has_text: bool = True
    """False where only the id is known. An empty document has text, of no length."""
