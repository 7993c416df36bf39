from copy import deepcopy

import pytest
from django.db import transaction

from campaign.results import archive
from tests.cast import Cast
from tests.publishing import score_two_teams


@pytest.fixture(scope="module")
def _scored_once(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        score_two_teams(cast := Cast())
        yield cast
        transaction.set_rollback(True)


@pytest.fixture
def scored(_scored_once, db):
    """The cast with two scored runs, made once for a file and rolled back to after each test. It replaces `cast`."""
    return deepcopy(_scored_once)


@pytest.fixture
def blank_plots(monkeypatch):
    """Drawing is most of an archive's cost, and some tests open none of its plots."""
    monkeypatch.setattr(archive, "draw_as", lambda view, kind, formats: dict.fromkeys(formats, b""))
