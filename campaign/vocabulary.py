"""A classification track's topics are its categories, and its pages call them so.

The word is changed in each message as it is looked up, before any value is put in, so users' text is never touched.
That works because the two nouns take the same articles in English and have the same gender in Russian.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.translation import trans_real

from tracks.kinds import KINDS

CATEGORIES = {
    "topic": "category",
    "topics": "categories",
    "тема": "категория",
    "темы": "категории",
    "теме": "категории",
    "тему": "категорию",
    "темой": "категорией",
    "тем": "категорий",
    "темам": "категориям",
    "темами": "категориями",
    "темах": "категориях",
}
# In brackets or quotation marks the word is a placeholder, or what a file must spell.
WORD = re.compile(rf"""(?<![\w(<{{“«"/])(?:{"|".join(CATEGORIES)})(?![\w}}/]|\.\w)""", re.IGNORECASE)


def _reworded(source: str, message: str) -> str:
    """Only a message about topics is searched, since "тем" is a pronoun too."""
    return WORD.sub(_category, message) if "topic" in source.lower() else message


def _category(found: re.Match[str]) -> str:
    word = CATEGORIES[found[0].lower()]
    return word.capitalize() if found[0][0].isupper() else word


class _OfCategories:
    def __init__(self, catalogue: Any) -> None:
        self._catalogue = catalogue

    def __getattr__(self, name: str) -> Any:
        return getattr(self._catalogue, name)

    def gettext(self, message: str) -> str:
        return _reworded(message, self._catalogue.gettext(message))

    def ngettext(self, singular: str, plural: str, number: int) -> str:
        return _reworded(singular, self._catalogue.ngettext(singular, plural, number))


@contextmanager
def worded_for(kind: str) -> Iterator[None]:
    """Messages that are translated inside use the words of this kind of track."""
    # Django can activate a catalogue only by its language's name.
    active = trans_real._active  # type: ignore[attr-defined]
    if not KINDS[kind].topics_are_categories or isinstance(getattr(active, "value", None), _OfCategories):
        yield
        return
    with translation.override(language := translation.get_language() or settings.LANGUAGE_CODE):
        active.value = _OfCategories(trans_real.translation(language))
        yield
