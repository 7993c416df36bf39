import pytest

from tests.drill.drill import drill
from tests.drill.night import SHORT


@pytest.mark.parametrize("embedded", [False, True], ids=["postgresql", "embedded"])
def test_the_short_drill_loses_nothing(tmp_path, embedded):
    drill(tmp_path, SHORT, embedded=embedded)
