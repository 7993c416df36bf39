"""Problems in the reader's language. `evaluation` words them in English and keeps their values apart."""

from django.utils.translation import gettext

from evaluation.problems import Problem


def translated(problem: Problem) -> str:
    return gettext(problem.template) % problem.values
