"""Bad records, gathered by kind while a file is read."""

import re
from dataclasses import replace
from typing import Literal

from evaluation.id_rule import BAD_ID, ID_BYTES, LONG_ID, NOT_IN_IDS, TOPIC_CHARACTERS
from evaluation.problems import LINES_SHOWN, InputError, Problem, gettext_noop, shown_values

FILES_SHOWN = 10
MOST_ERRORS = 100_000

NOT_STORABLE = re.compile(r"[\x00\ud800-\udfff]")
SPREADSHEET_DAMAGE = re.compile(r"\d(?:[.,]\d+)?E\+\d\d+|#(?:N/A|NAME\?|(?:REF|VALUE|DIV/0|NUM|NULL)!)")

NO_ID = gettext_noop("This record has no id. Give it one, or remove it.")
DAMAGED_ID = gettext_noop(
    "A spreadsheet has turned an id into “%(id)s”. Format the column as text and enter the ids again."
)
UNSTORABLE = gettext_noop("A text holds NUL or half of a surrogate pair, which was replaced with “�”.")
GAVE_UP = gettext_noop("Reading stopped after %(count)s bad records, so the file may hold more.")


class Faults:
    """Each error stands for one bad record, which the reader leaves out before it goes on."""

    def __init__(self, file: str = "", *, skip_bad: bool = False) -> None:
        self.file = file
        self.skip_bad = skip_bad
        self.errors = 0
        self.skipped = 0
        self._kinds: dict[tuple[str, str], dict[str, Problem]] = {}
        self._counts: dict[tuple[str, str, str], int] = {}

    def error(self, code: str, template: str, line: int | None, **values: object) -> None:
        if self.skip_bad:
            self.skipped += 1
            self.warn(code, template, line, **values)
            return
        self.errors += 1
        self._add("error", code, template, line, values)
        if self.errors >= MOST_ERRORS:
            raise InputError([*self.problems, Problem("gave-up", GAVE_UP, {"count": f"{MOST_ERRORS:,}"})])

    def warn(self, code: str, template: str, line: int | None, **values: object) -> None:
        self._add("warning", code, template, line, values)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(
            replace(problem, count=self._counts[(*kind, file)])
            for kind, by_file in self._kinds.items()
            for file, problem in by_file.items()
        )

    def finish(self) -> tuple[Problem, ...]:
        """The warnings, unless there were errors."""
        if self.errors:
            raise InputError(self.problems)
        return self.problems

    def refusal(self, error: InputError) -> InputError:
        """An error that ends the reading, together with all that was found before it."""
        return InputError([*(problem for problem in self.problems if problem not in error.problems), *error.problems])

    def accepts_id(self, id: str, line: int, *, topic: bool = False) -> bool:
        if not id:
            self.error("no-id", NO_ID, line)
        elif (" " in id or not id.isprintable()) and NOT_IN_IDS.search(id):
            self.error("bad-id", BAD_ID, line, id=id)
        elif len(id) > ID_BYTES // 4 and (len(id) > TOPIC_CHARACTERS if topic else len(id.encode()) > ID_BYTES):
            self.error("long-id", LONG_ID, line, id=id)
        elif ("+" in id or id[0] == "#") and SPREADSHEET_DAMAGE.fullmatch(id):
            self.error("damaged-id", DAMAGED_ID, line, id=id)
        else:
            return True
        return False

    def storable(self, text: str, line: int) -> str:
        """The text without the characters that no database takes."""
        try:
            if "\0" not in text and (text.isascii() or text.encode()):  # Several times faster than a search.
                return text
        except UnicodeEncodeError:
            pass
        self.warn("unstorable-text", UNSTORABLE, line)
        return NOT_STORABLE.sub("\ufffd", text)

    def _add(
        self, severity: Literal["error", "warning"], code: str, template: str, line: int | None, values: dict
    ) -> None:
        by_file = self._kinds.setdefault((code, template), {})
        # In a folder of a million files, the later ones only add to a count.
        file = self.file if self.file in by_file or len(by_file) < FILES_SHOWN else next(reversed(by_file))
        self._counts[code, template, file] = self._counts.get((code, template, file), 0) + 1
        if file not in by_file:
            by_file[file] = Problem(code, template, shown_values(values), severity, file, (line,) if line else ())
        elif line and file == self.file and len(by_file[file].lines) < LINES_SHOWN:
            by_file[file] = replace(by_file[file], lines=(*by_file[file].lines, line))
