"""What an id may be, in any kind of file. The rule is applied to one id in `Faults`, and to a column in `rows`."""

import re

from evaluation.problems import gettext_noop

ID_BYTES = 1000
TOPIC_CHARACTERS = 255

INVISIBLE = r"[\s\x00-\x1f\x7f-\x9f\u200b\ufeff]"
"""Python and polars read this pattern alike."""
# Only Python's text can hold half of a surrogate pair.
NOT_IN_IDS = re.compile(INVISIBLE.replace("]", r"\ud800-\udfff]"))

BAD_ID = gettext_noop("The id “%(id)s” holds white space or a control character, which no run could name. Correct it.")
LONG_ID = gettext_noop("The id “%(id)s” is too long. An id may have 1,000 bytes, and a topic's 255 characters.")
