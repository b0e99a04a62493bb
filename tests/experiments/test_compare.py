from types import SimpleNamespace

import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments import comparison
from shapematch.experiments.cases import Case, damaged_cases
from shapematch.experiments.hard_cases import damage_curves

HAND, OTHER = sm.datasets.shape("hand"), sm.datasets.shape("hand", 2)
ANGLES = np.linspace(0, 2 * np.pi, 200, endpoint=False)
CIRCLE = sm.Contour(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]))
CLOUD = np.random.default_rng(0).random((20, 2))


def row_for_row(source, target):
    return np.column_stack([np.arange(len(source))] * 2)


def accuracy(method, *case):
    return sm.compare({"it": method}, [case], progress=False).accuracy.item()


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (row_for_row(CIRCLE, CIRCLE), 1),
        (row_for_row(CIRCLE, CIRCLE)[::8], 1),
        ([(0, 0)], 9 / 200),  # four vertices on each side lie within 2%
        ([(0, 0), (100, 100)], 18 / 200),
        ([(k, (k + 4) % 200) for k in range(200)], 1),
        ([(k, (k + 5) % 200) for k in range(200)], 0),
        (list(np.ndindex(200, 200)), 9 / 200),
        ([], 0),
    ],
)
def test_neither_few_pairs_nor_all_pairs_score_on_contours(pairs, expected):
    assert accuracy(lambda a, b: pairs, CIRCLE, CIRCLE) == pytest.approx(expected)


@pytest.mark.parametrize("closed", [True, False])
def test_the_measure_agrees_with_a_plain_loop(closed):
    rng = np.random.default_rng(1)
    a, b = (sm.Contour(CIRCLE.points + rng.normal(0, 0.01, (200, 2)), closed) for _ in range(2))
    pairs = [(i, int(np.clip(i + rng.integers(-5, 6), 0, 199))) for i in rng.choice(200, 40, replace=False)]

    def apart(shape, one, other):
        gap = abs(shape.positions[one] - shape.positions[other])
        return min(gap, 1 - gap) if closed else gap

    found = [apart(b, min(pairs, key=lambda pair: apart(a, pair[0], k))[1], k) <= 0.02 for k in range(200)]
    assert 0.2 < np.mean(found) < 0.9
    assert Case.of("", a, b).accuracy(pairs) == pytest.approx(np.mean(found))


def test_a_point_must_get_its_very_partner():
    assert accuracy(lambda a, b: [(0, 0), (1, 2), (1, 1), (3, 3)], CLOUD, CLOUD) == 2 / 20


def test_truth_comes_as_pairs_or_as_a_row_for_each_row():
    order = np.random.default_rng(0).permutation(20)
    rows = np.argsort(order)
    assert accuracy(None, CLOUD, CLOUD[order], rows) == 1
    assert accuracy(None, CLOUD, CLOUD[order], np.column_stack([order, range(20)])) == 1
    assert accuracy(None, CLOUD, CLOUD[order]) == np.mean(order == range(20))
    assert accuracy(lambda a, b: [(0, 0)], CLOUD, CLOUD, [0, 1] + [-1] * 18) == 0.5


@pytest.mark.parametrize("method", [None, sm.DynamicProgramming()])
def test_a_part_is_scored_on_either_side(method):
    part = sm.perturb.rotate(sm.Contour(HAND.points[40:160], closed=False), 70)
    truth = np.column_stack([np.arange(120), np.arange(40, 160)])
    assert accuracy(method, part, HAND, truth) > 0.95
    assert accuracy(method, HAND, part, truth[:, ::-1]) > 0.8
    assert accuracy(method, part, HAND, truth + np.array([0, 100])) == 0


def test_a_solver_scores_as_the_function_that_calls_it():
    class Wrapped:
        def solve(self, *arguments, **options):
            return sm.DynamicProgramming().solve(*arguments, **options).pairs

    methods = {"solver": Wrapped(), "function": lambda a, b: sm.match(a, b, sm.DynamicProgramming())}
    solver, function = sm.compare(methods, damaged_cases("noise", 0.75, 4), progress=False).accuracy
    assert solver.tolist() == function.tolist() and 0.3 < solver.mean() < 1


def test_the_default_cases_grow_harder_and_give_nothing_away(capsys):
    result = sm.compare({"default": None, "identity": row_for_row})
    assert "Comparing" in capsys.readouterr().err
    table = result.to_frame()
    assert (table.low <= table.accuracy).all() and (table.accuracy <= table.high).all() and (table.cases == 16).all()
    assert table[table.method == "identity"].accuracy.max() < 0.06
    for _, curve in table[table.method == "default"].groupby("damage"):
        assert curve.accuracy.iloc[0] > 0.97 and curve.accuracy.iloc[-1] < 0.85
    assert set(table.damage) == {"noise", "occlusion", "bending"} and len(result.to_frame(per_case=True)) == 480
    curves = [trace for trace in result.plot().data if trace.name == "default"]
    assert np.concatenate([trace.y for trace in curves]) == pytest.approx(table.accuracy[:15].to_numpy())


def test_hidden_vertices_are_not_asked_for():
    (case,) = damaged_cases("occlusion", 1, 1)
    ours, theirs = case.truth.T
    assert 0.3 < len(ours) / 360 < 0.7 and case.accuracy(case.truth) == 1
    sound = sm.datasets.shape("apple", 1).points[ours]
    ratios = (
        np.hypot(*(case.target.points[theirs] - case.target.points[theirs[0]]).T)[1:]
        / np.hypot(*(sound - sound[0]).T)[1:]
    )
    assert np.ptp(ratios) < 1e-9


def test_the_first_run_of_each_task_is_not_timed(monkeypatch):
    clock, compiled = SimpleNamespace(now=0.0), set()
    monkeypatch.setattr(comparison, "perf_counter", lambda: clock.now)

    def slow_at_first(source, target):
        clock.now += 1 if type(source) in compiled else 100
        compiled.add(type(source))
        return []

    assert sm.compare({"it": slow_at_first}, [(HAND, OTHER), (CLOUD, CLOUD)]).seconds.tolist() == [[1, 1]]


def test_own_cases_keep_their_names_and_one_case_has_no_interval():
    result = sm.compare({"<b>$x$": row_for_row}, {"hands": (HAND, OTHER)}, progress=False)
    assert result.to_frame(per_case=True).case.tolist() == ["hands"]
    assert result.to_frame()[["low", "high"]].isna().all(axis=None)
    assert result.plot().data[0].x == ("&lt;b&gt;&#36;x&#36;",) and result.plot().data[0].y[0] == 100


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda a, b: 1 / 0, "ZeroDivisionError"),
        (lambda a, b: None, "must be a Match"),
        (lambda a, b: a.points, "whole numbers"),
        (lambda a, b: [(0, 360)], "out of range"),
        (lambda a, b: sm.match(b, a), "not of the shapes given"),
        (sm.ParticleFilter, "an instance"),
        ("filter", "cannot be matched"),
    ],
)
def test_a_method_that_fails_is_named_with_the_case(method, message):
    with pytest.raises((ValueError, RuntimeError), match=rf"'mine' .*case 'hands'.*{message}"):
        sm.compare({"default": None, "mine": method}, {"hands": (HAND, OTHER)}, progress=False)


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "no cases"),
        ((HAND, OTHER), "in a list"),
        ([(HAND, CIRCLE)], "Add the true pairs"),
        ([(CLOUD, CLOUD, CLOUD)], "whole numbers"),
        ([(CLOUD, CLOUD, [-1] * 20)], "no pair"),
        ([(CLOUD, CLOUD, [(0, 20)])], "out of range"),
    ],
)
def test_bad_cases_are_explained(cases, message):
    with pytest.raises(ValueError, match=message):
        sm.compare({"default": None}, cases)


def test_bad_methods_and_damage_are_explained():
    with pytest.raises(ValueError, match="by name"):
        sm.compare([None])
    with pytest.raises(ValueError, match="damage must be"):
        next(damage_curves("rust", [1], 1))
