import pytest

from tests.gate.world import World, undone


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    """Built once for a module. Each test's own transaction lies inside this one."""
    with django_db_blocker.unblock(), undone():
        yield World()
