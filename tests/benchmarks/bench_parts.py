"""Parts in wholes (sections 7.4 and 8.4) and shared stretches."""

import numpy as np
from tests.benchmarks.part_cases import fragment_trial, neighbouring_countries, part_trial, rigid_transfer
from tests.constraints.dense_window import DenseWindow

import shapematch as sm
from shapematch.constraints import Window
from shapematch.experiments.parts import broken, window_problem
from shapematch.experiments.posing import random_pose
from shapematch.solvers.two_passes import two_passes

from .harness import Figure, data_folder, duration, race, seconds

SEED = 100_000  # tuning used smaller seeds, and other shapes
METHODS = {"default": None, "ParticleFilter": sm.ParticleFilter(), "DynamicProgramming": sm.DynamicProgramming()}


def accuracy():
    outlines = list(sm.datasets.mpeg7().values())[3::4]
    yield from _parts(outlines)
    yield from _hands()
    yield from _fragments(outlines)
    yield from _countries()


def _solved(what, trials, method=None, partial=False):
    matches = [sm.match(trial.source, trial.target, method, partial=partial) for trial in trials]
    solved = np.mean([trial.is_solved_by(m) for trial, m in zip(trials, matches, strict=True)])
    claimed = np.mean([m.found for m in matches])
    return Figure(f"{what} ({len(trials)} trials)", f"{solved:.1%} placed", f"m.found: {claimed:.0%}")


def _strangers(what, trials, partial):
    claimed = [sm.match(trial.source, trials[k - 101].target, partial=partial).found for k, trial in enumerate(trials)]
    return Figure(f"{what} of another class: m.found", f"{np.mean(claimed):.1%}")


def _parts(outlines):
    trials = [part_trial(outline, SEED + k) for k, outline in enumerate(outlines * 3)]
    for name, method in METHODS.items():
        yield _solved(f"MPEG-7 part, {name}", trials[: len(outlines)] if method else trials, method)
    for points in (25, 200):
        resampled = [part_trial(outline, SEED + k, points) for k, outline in enumerate(outlines)]
        yield _solved(f"MPEG-7 part of {points} vertices, default", resampled)
    for shares in ((0.1, 0.2), (0.5, 0.9)):
        sized = [part_trial(outline, SEED + k, shares=shares) for k, outline in enumerate(outlines * 2)]
        yield _solved("MPEG-7 part of {:.0%} to {:.0%}, default".format(*shares), sized)
    yield _strangers("Part on an outline", trials[: len(outlines)], partial=False)


def _hands():
    rows = np.loadtxt(data_folder() / "hands" / "hands.csv", delimiter=",")
    hands, rng = [sm.Contour(row.reshape(2, -1).T) for row in rows[20:]], np.random.default_rng(SEED)
    ours, rigid, sure = [], [], []
    for _ in range(2000):
        one, other = (hands[k] for k in rng.choice(len(hands), 2, replace=False))
        start, pose = rng.random(), random_pose(rng, 2, 2 ** rng.uniform(-1, 1), 1)
        part = sm.Contour(pose(one.part(start, start + 0.3).points), closed=False)
        inside = (one.positions - start) % 1 < 0.3
        landmarks, m = pose(one.points[inside]), sm.match(part, other)
        for errors, carried in ((ours, m.transfer(landmarks)), (rigid, rigid_transfer(part, other, landmarks))):
            errors.append(np.hypot(*(carried - other.points[inside]).T).mean() / other.length)
        along = (start + 0.3 * m.source_positions[m.pairs[:, 0]]) % 1
        truth = np.interp(along, [*one.positions, 1], [*other.positions, 1])
        right = np.abs((m.target_positions[m.pairs[:, 1]] - truth + 0.5) % 1 - 0.5) <= 0.02
        sure += list(right[m.confidence >= 0.9])
    yield Figure(
        "30% of a hand on another: median landmark error over the rigid window's",
        f"{np.median(ours) / np.median(rigid):.2f}",
        f"{np.median(ours):.2%} against {np.median(rigid):.2%} of the perimeter",
    )
    yield Figure("The same: pairs with confidence of 0.9 or more that are right", f"{np.mean(sure):.1%} of {len(sure)}")


def _fragments(outlines):
    for jitter in (0, 0.003, 0.001):
        trials = [fragment_trial(outline, SEED + k, jitter=jitter) for k, outline in enumerate(outlines)]
        yield _solved(f"Fragments that share half, jitter {jitter:.1%}, default", trials, partial=True)
    yield _solved("The same, ParticleFilter", trials[::5], sm.ParticleFilter(), partial=True)
    yield _strangers("Fragment on a fragment", trials, partial=True)


def _countries():
    rng, placed, claimed = np.random.default_rng(SEED), [], []
    for one, other, border in (borders := neighbouring_countries()):
        pose = random_pose(rng, 2, 1, 10)
        m = sm.match(sm.Contour(pose(one.points)), other, partial=True)
        placed.append(np.abs(m.transform(pose(border)) - border).max() < 0.1 * np.ptp(border, axis=0).max())
        claimed.append(m.found)
    yield Figure(
        f"Neighbouring countries with six or more shared vertices ({len(borders)} pairs)",
        f"{np.mean(placed):.1%} placed",
        f"m.found: {np.mean(claimed):.0%}, of which {np.mean(np.array(placed)[claimed]):.0%} are right",
    )


def speed():
    L = window_problem()[2]
    for name, solver in (("default filter", sm.ParticleFilter()), ("paper's filter", sm.ParticleFilter(plain=True))):
        compiled, dense = (
            seconds(lambda kind=kind, solver=solver: two_passes(solver, L, kind((0.5, 2))))
            for kind in (Window, DenseWindow)
        )
        yield race(f"15-point part in a 50-point outline, both passes, {name}", compiled, "dense NumPy GC", dense)
    trial, pieces = part_trial(sm.datasets.horse(), SEED), broken(sm.datasets.shape("apple"), 0.2, 0.7, SEED)
    for name, method in METHODS.items():
        yield Figure(
            f"A part in an outline, {name}", duration(seconds(lambda m=method: sm.match(trial.source, trial.target, m)))
        )
    yield Figure("The shared edge of two sherds", duration(seconds(lambda: sm.match(*pieces, partial=True))))
