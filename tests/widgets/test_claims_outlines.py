"""What you should have seen in notebooks 1 to 5. `test_4b` is about the second such paragraph of notebook 4."""

import re
from pathlib import Path
from string import ascii_lowercase

import nbformat
import numpy as np
import pytest

import shapematch as sm
from shapematch.experiments.cases import DAMAGE
from shapematch.experiments.truth import right_pairs
from shapematch.features.local import PAPER_FEATURES
from shapematch.geometry.coordinates import spread
from shapematch.widgets.constraints import ConstraintBench, ParticleCurves
from shapematch.widgets.features import FeatureProfiles, LikelyPartners
from shapematch.widgets.groupings import FilterPlayer, GroupingBuilder
from shapematch.widgets.hard_cases import DamageCurves, HardCases

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
FINGERTIPS, SIDE_OF_PALM = [19, 34, 50, 67, 84], 8


@pytest.mark.parametrize("number", range(1, len(NOTEBOOKS) + 1))
def test_every_paragraph_of_claims_has_a_test(number):
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_claims*.py"))
    count = NOTEBOOKS[number - 1].read_text("utf-8").count("What you should have seen")
    assert set(re.findall(rf"def test_{number}([a-z])_", tests)) == set(ascii_lowercase[:count])


def share_right(view):
    c = view.computed()
    return right_pairs(c.m, c.source, c.target).mean()


def steps_along_the_target(match):
    return (np.diff(match.pairs[:, 1]) + 50) % 100 - 50


def test_1a_turning_changes_nothing_and_a_mirror_reverses_the_ridge():
    bench = sm.explore()
    first = bench.match
    for placement in (60, 180, "mirrored"):
        assert share_right(bench.set(placement=placement)) > 0.95
        assert bench.match.distance == pytest.approx(first.distance, abs=0.005)
        reversed_ = steps_along_the_target(bench.match)[0] * steps_along_the_target(first)[0] < 0
        assert reversed_ == (placement == "mirrored")


def test_1a_pairs_outlast_a_smooth_outline():
    bench = sm.explore().set(noise=0.05)
    rough, smooth = (
        np.abs(np.diff(shape.points, 2, axis=0)).mean() for shape in (bench.computed().target, bench.computed().source)
    )
    assert rough > 1.5 * smooth and share_right(bench) > 0.85


def test_1a_without_order_the_distance_falls_and_only_the_confidence_warns():
    bench = sm.explore().set(features="curvature")
    ordered = bench.match
    assert share_right(bench) > 0.9 and ordered.confidence.mean() > 0.8
    assert share_right(bench.set(constraint="OneToOne")) < 0.3
    assert bench.match.distance < ordered.distance and bench.match.confidence.mean() < 0.3
    assert "mostly wrong" in bench.figure.layout.annotations[-1].text


def test_1a_one_particle_is_at_the_mercy_of_the_seed():
    bench = sm.explore().set(method="plain filter")
    one, many = ([share_right(bench.set(particles=count, seed=seed)) for seed in range(6)] for count in (1, 200))
    assert np.ptp(one) > 0.4 and min(many) > 0.9


def test_1a_the_distance_ranks_shapes():
    cat, camel, key = (sm.explore().set(target=kind).match for kind in ("same kind", "camel", "key"))
    assert 1.5 * cat.distance < camel.distance < key.distance / 1.2 and len(key.pairs) > 30


def likely(L):
    """The partners that the view counts."""
    return 0.5 * L.max(axis=1, keepdims=True) <= L


def test_2a_curvature_confuses_fingertips_and_the_product_confuses_less():
    c = LikelyPartners().computed()
    signature, curvature, both = map(likely, [*c.alone, c.L])
    tips = c.problem.partners[FINGERTIPS].round().astype(int)
    assert all(curvature[50, tip - 1 : tip + 2].any() for tip in tips) and curvature[SIDE_OF_PALM].sum() > 33
    assert both.sum() < 0.5 * min(signature.sum(), curvature.sum())


def test_2a_a_tight_tolerance_loses_the_truth_and_shape_context_leaves_little_doubt():
    view = LikelyPartners()
    truth = range(100), view.computed().problem.partners.round().astype(int) % 100
    tight, loose = (likely(view.set(sigma_l=sigma).computed().alone[0]) for sigma in (0.01, 0.5))
    assert tight.mean() < 0.06 and tight[truth].mean() < 0.5 and loose.mean() > 0.8 and loose[truth].all()
    context = likely(view.set(other="shape_context").computed().alone[1])
    assert context.mean() < 0.08 and context[truth].mean() > 0.9


def test_2b_fingertips_stand_out_and_the_reach_matters_up_to_a_point():
    def profiles(reach):
        c = FeatureProfiles().set(sigma_w=reach).computed()
        return c.signature(c.outline), c.curvature(c.outline)

    (tiny, _), (usual, curvature), (long, _) = map(profiles, (0.01, 0.2, 0.5))
    for tip in FINGERTIPS:
        assert abs(usual[tip - 4 : tip + 5].argmax() - 4) <= 1 and abs(curvature[tip - 4 : tip + 5].argmin() - 4) <= 1
    assert tiny.std() < 0.5 * usual.std() and np.corrcoef(usual, long)[0, 1] > 0.9


def test_3a_three_early_mistakes_spoil_a_complete_grouping():
    builder, allowed = GroupingBuilder(), []
    for cell in [(2, 9), (9, 12), (16, 0)]:
        with builder.changing():
            builder.clicked({"type": "heatmap"}, cell)
        allowed.append(builder.computed().GC > 0)
    assert [GC.sum() for GC in allowed] == [19**2, 18**2, 6 * 2 + 6 * 7 + 5 * 8]
    assert allowed[2][3:9, 10:12].all() and allowed[2][10:16, 13:].all()
    while not builder.controls["greedy"].disabled:
        builder.controls["greedy"].click()
    c = builder.computed()
    assert len(c.g) < 20 and c.L[*np.transpose(c.g)].sum() < 0.6 * c.best.weight


def test_3b_families_die_out_and_good_pairs_come_back():
    deleted, back = [], []
    for seed in range(6):
        c = FilterPlayer().set(seed=seed).computed()
        founders = np.arange(16)
        for state in c.states[:0:-1]:
            founders = state.parents[founders]
        assert len({tuple(c.states[0].particles[p][0]) for p in range(16)}) > 12 and len(set(founders)) <= 2
        before, after = c.states[9:11]
        for p, parent in enumerate(after.parents):
            held = before.particles[parent]
            lost = ~(held[:, None] == after.particles[p]).all(axis=2).any(axis=1)
            deleted += zip(lost, c.problem.right(held), strict=True)
            returned = (held[:, None] == c.states[-1].best.pairs).all(axis=2).any(axis=1)
            back += zip(returned[lost], c.problem.right(held)[lost], strict=True)
    (lost, good), (returned, was_good) = np.transpose(deleted), np.transpose(back)
    assert lost[good].mean() == pytest.approx(lost[~good].mean(), abs=0.15)
    assert returned[was_good].mean() > 2 * returned[~was_good].mean()


def test_3b_the_default_filter_comes_close_for_every_seed():
    player = FilterPlayer().set(plain=False)
    assert min(player.set(seed=seed).states[-1].best.weight for seed in range(8)) > 0.95 * player.computed().best.weight


@pytest.mark.parametrize("kind", ["hand", "cat", "key"])
def test_4a_a_tighter_constraint_scores_less_and_is_more_often_right(kind):
    runs = [ConstraintBench(kind=kind).set(constraint=name).computed() for name in ("none", "one to one", "order")]
    assert np.all(np.diff([c.g.weight for c in runs]) < 0) and len(runs[0].g) == 100
    assert np.all(np.diff([c.problem.right(c.g.pairs).mean() for c in runs]) > 0)
    assert all(0.95 < c.g.weight / c.exact.weight < 1 + 1e-9 for c in runs)


@pytest.mark.parametrize("pose", [0, 2])
def test_4b_particles_pay_up_to_sixty(pose):
    results = ParticleCurves().set(pose=pose).run().results
    without, receding, default = ({s.x: s for s, _ in results[k::3]} for k in range(3))
    assert receding[60].mean - receding[1].mean > 4 * (receding[160].mean - receding[60].mean)
    assert all(0 < receding[n].mean - without[n].mean < np.ptp(without[n].interval) for n in without)
    assert default[20].mean > receding[160].mean
    plain, best = (distances for _, distances in results[-2:])
    assert best.mean > 0.05 if pose else plain.trials.min() < 1e-6 < 0.03 < plain.mean


def test_4c_the_filter_keeps_up_with_the_exact_solver_and_greedy_does_not():
    (solution,) = (cell.source for cell in nbformat.read(NOTEBOOKS[3], 4).cells if "class Greedy" in cell.source)
    exec(re.search(r"```python\n(.*?)```", solution, re.DOTALL)[1], names := {"np": np, "sm": sm})
    methods = {"filter": sm.ParticleFilter(), "exact": sm.DynamicProgramming(), "greedy": names["Greedy"]()}
    compared = sm.compare(methods, progress=False)
    leads, lags = [], []
    for damage in DAMAGE:
        ours, exact, greedy = ([p for p in compared.measurements(damage) if p.method == name] for name in methods)
        assert all(
            a.interval[0] <= b.interval[1] and b.interval[0] <= a.interval[1] for a, b in zip(ours, exact, strict=True)
        )
        leads += [a.mean - b.mean for a, b in zip(ours, exact, strict=True)]
        lags.append([b.mean - a.mean for a, b in zip(greedy, exact, strict=True)])
    lag = np.mean(lags, axis=0)
    assert max(leads) > 0 and lag[0] < 0.1 and lag[-2:].mean() > lag[0] + 0.03


def test_5a_identical_and_articulated_shapes_keep_their_ridge():
    view = HardCases().set(case="identical")
    assert view.match.pairs.tolist() == [[k, k] for k in range(100)] and likely(view.match.L).diagonal().all()
    m = view.set(case="articulated").match
    i, j = m.pairs.T
    assert share_right(view) > 0.95 and likely(m.L)[i, j].mean() > 0.8
    assert spread(m.transform(m.source.points[i]) - m.target.points[j]) > 0.1 * spread(m.target.points)


def test_5a_hidden_vertices_stay_unpaired_and_the_ridge_jumps():
    c = HardCases().computed()
    gone = (c.target.points != sm.datasets.shape("camel", 1).points).any(axis=1)
    hidden = np.flatnonzero(np.interp(c.m.source_positions, c.source.positions, gone) > 0.5)
    offsets = (c.m.pairs[:, 1] - c.m.pairs[:, 0] + 50) % 100
    assert np.isin(hidden, c.m.pairs[:, 0]).mean() < 0.5 and np.ptp(offsets) >= 5


def test_5a_order_carries_pairs_across_broad_patches():
    view = HardCases().set(case="identical", features=PAPER_FEATURES)
    thin = likely(view.match.L).mean()
    assert likely(view.set(case="ambiguous").match.L).mean() > 2.5 * thin and share_right(view) > 0.9


def test_5a_under_much_noise_a_rival_ridge_wins():
    view = HardCases().set(case="noisy")
    by_shift = np.array([np.trace(np.roll(likely(view.match.L), -shift, axis=1)) for shift in range(100)])
    assert np.abs(np.fft.rfft(by_shift - by_shift.mean())).argmax() == 5 and share_right(view) > 0.9
    assert np.median([share_right(view.set(severity=severity)) for severity in (0.6, 0.7, 0.8, 0.9, 1)]) < 0.1
    assert len(view.match.pairs) > 70


def test_5b_order_matters_more_than_the_search_and_occlusion_is_worst():
    ends = {}
    for damage in DAMAGE:
        means = [point.mean for point in DamageCurves().set(damage=damage).run().results]
        hungarian, ours, exact = np.reshape(means, (-1, 3)).T
        assert np.abs(ours - exact).max() < 0.1
        assert damage == "occlusion" or np.mean(exact - hungarian) > 0.15
        ends[damage] = exact[-1]
    assert min(ends, key=ends.get) == "occlusion"
