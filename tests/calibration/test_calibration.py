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


@pytest.mark.parametrize(("gains", "chosen"), [([9, -8, 1, 0], 0), ([0.5, 0.4, 0.6, 0.5], 1)])
def test_the_search_ignores_a_gain_within_the_noise_of_its_trials(monkeypatch, gains, chosen):
    monkeypatch.setattr(fitted, "X", -1, raising=False)
    assert coordinate_search(lambda: [fitted.X * gain for gain in gains], {"X": (0, 1)}, {"X": 0}) == {"X": chosen}
