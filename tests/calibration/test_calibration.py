import pytest
from tests.calibration import rewritten, shipped, topics
from tests.calibration._search import coordinate_search

from shapematch.matching import fitted


def test_every_fitted_number_has_exactly_one_topic():
    assert sorted(name for topic in topics().values() for name in topic.NAMES) == sorted(shipped())


def test_writing_changes_only_the_named_values():
    source = "GAP = 0.1  # a price\nGAP_TOO = (1, 2)\n"
    assert rewritten(source, {"GAP": 0.25}) == "GAP = 0.25  # a price\nGAP_TOO = (1, 2)\n"
    with pytest.raises(ValueError, match="OTHER"):
        rewritten(source, {"OTHER": 1})


def test_the_search_climbs_a_ridge_and_restores_what_is_shipped(monkeypatch):
    for name in "XY":
        monkeypatch.setattr(fitted, name, -1, raising=False)

    def ridge():
        return -((fitted.X - fitted.Y) ** 2) - 3 * (fitted.Y - 4) ** 2

    assert coordinate_search(ridge, {"X": range(9), "Y": range(9)}, {"X": 0, "Y": 0}) == {"X": 4, "Y": 4}
    assert fitted.X == fitted.Y == -1
