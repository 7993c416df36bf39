"""A problem as one line in the reader's language."""

from django.utils.translation import gettext as _

from evaluation.problems import Problem
from tracks.problems import translated


def describe(problem: Problem) -> str:
    line = _("line %(line)s") % {"line": problem.lines[0]} if problem.lines else ""
    place = ", ".join(filter(None, [problem.file, line]))
    return f"{place}: {translated(problem)}" if place else translated(problem)
