"""What a team says about a run, checked against what the track asks."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from evaluation.problems import shown
from tracks.models import Run, Task, Track
from tracks.queries.allowances import tasks_of
from tracks.refusals import Refused, validate

LONGEST_TEXT = 10_000
LOWEST_PRIORITY = 1_000_000


def chosen_task(track: Track, slug: str) -> Task:
    tasks = {task.slug: task for task in tasks_of(track.pk)}
    if not slug and len(tasks) == 1:
        return tasks.popitem()[1]
    if slug not in tasks:
        raise Refused(_("Name the run's task, one of: %(tasks)s.") % {"tasks": ", ".join(tasks)}, "task")
    return tasks[slug]


def chosen_type(track: Track, name: str) -> str:
    """The first on the track's list, unless another is named."""
    if not name:
        return str(track.run_types[0]) if track.run_types else ""
    if not track.run_types:
        raise Refused(_("This track has no types of run. Leave the type out."), "type")
    if found := _among(name, track.run_types):
        return found
    raise Refused(_("The type must be one of: %(types)s.") % {"types": ", ".join(track.run_types)}, "type")


def checked_answers(track: Track, given: Mapping[str, str], *, complete: bool) -> dict[str, str]:
    """An organiser who adds a team's run may not know the answers, so theirs need not be `complete`."""
    keys = [question["key"] for question in track.questions]
    if unknown := sorted(given.keys() - set(keys)):
        message = _("The track has no question “%(key)s”. Its questions are: %(keys)s.")
        raise Refused(message % {"key": shown(unknown[0]), "keys": ", ".join(keys) or "–"}, "answers")
    answers = {}
    for question in track.questions:
        key, choices = question["key"], question["choices"]
        values = {"key": key, "text": question["text"], "choices": ", ".join(choices)}
        if answer := given.get(key, "").strip():
            answers[key] = _among(answer, choices) if choices else answer
            if not answers[key]:
                raise Refused(_("The answer to “%(key)s” must be one of: %(choices)s.") % values, "answers")
        elif complete and question["required"]:
            raise Refused(_("Answer the question “%(key)s”: %(text)s") % values, "answers")
    return answers


def check_details(run: Run) -> None:
    if not run.name.isprintable():
        raise Refused(_("A name must be one line of visible characters."), "name")
    for field, texts in (("description", [run.description]), ("answers", run.answers.values())):
        if any(len(text) > LONGEST_TEXT for text in texts):
            raise Refused(_("A text about a run can have at most 10,000 characters."), field)
    if not 1 <= run.priority <= LOWEST_PRIORITY:
        raise Refused(_("The priority must be from 1 to 1,000,000."), "priority")
    validate(run)


def _among(text: str, choices: Iterable[str]) -> str:
    return next((choice for choice in choices if choice.casefold() == text.casefold()), "")
