"""The catalogue against the source. `python -m tests.catalogue` lists what to mend; see docs/translating.md."""

import pytest
from babel.messages import Message
from django.utils import translation

from tests import catalogue


@pytest.fixture(scope="module")
def russian():
    return catalogue.read()


def test_the_catalogue_has_every_message_of_the_source_and_no_other(russian):
    def ids(messages):
        return {(message.context, *catalogue.forms(message.id)) for message in messages if message.id}

    assert ids(russian) == ids(catalogue.in_source().values())
    assert not russian.obsolete


def test_every_message_is_translated_with_its_placeholders_and_plural_forms(russian):
    assert [message.id for message in russian if message.id and catalogue.fault(message)] == []


def test_the_compiled_catalogue_is_up_to_date(russian):
    assert catalogue.MO.read_bytes() == catalogue.compiled(russian)


@pytest.mark.parametrize(
    ("english", "wrong"),
    [
        ("Run", ""),
        ("line %(line)s", "строка %(lines)s"),
        ("%(low)s, 95%%", "%(low)s, 95%"),
        ("Topic {topic}", "Тема"),
        ("<b>%(tau)s</b>", "<b>%(tau)s"),
        (("%(days)s day", "%(days)s days"), ("%(days)s день", "%(days)s дней")),
        (("One day", "%(days)s days"), ("Один день", "%(days)s дня", "%(days)s дней")),
    ],
)
def test_a_broken_translation_is_noticed(english, wrong):
    assert catalogue.fault(Message(english, wrong))


def test_django_finds_the_catalogue_and_counts_in_russian():
    with translation.override("ru"):
        days = [translation.ngettext("%(days)s day", "%(days)s days", n) % {"days": n} for n in (1, 2, 5, 11, 21)]
    assert days == ["1 день", "2 дня", "5 дней", "11 дней", "21 день"]
