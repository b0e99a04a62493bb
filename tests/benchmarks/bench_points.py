"""Point patterns: the tree paper's protocol, two views of a solid, star fields and large fields."""

from itertools import cycle

import numpy as np
from tests.benchmarks import point_cases as cases
from tests.benchmarks.harness import Figure, data_folder, duration, peak_megabytes, race, seconds
from tests.benchmarks.point_peers import rrwm, toulbar2

import shapematch as sm
from shapematch.experiments.point_sets import trial
from shapematch.geometry.coordinates import spread
from shapematch.solvers.ktree import KTree

SEED = 2027


def accuracy():
    rated = []  # whether each pair with a confidence of 0.9 or more was right

    def solve(trials, **arguments):
        matches = [sm.match(case.source, case.target, **arguments) for case in trials]
        for case, m in zip(trials, matches, strict=True):
            rated.extend(case.marks(m.pairs)[m.confidence >= 0.9])
        return np.array([case.right(m.pairs) for case, m in zip(trials, matches, strict=True)]), matches

    yield exactness()
    yield from papers_protocol(solve)
    yield from viewpoints(solve)
    yield from star_fields(solve)
    yield Figure("Pairs rated 0.9 or more that are right, over all of the above", f"{np.mean(rated):.4f}")
    yield from unrelated_sets()


def exactness():
    rng, equal = np.random.default_rng(SEED), []
    for S, jitter in [(50, 0), (50, 2), (20, 10)] * 10:
        case, solver = trial(10, S, jitter, rng), sm.JunctionTree()
        tree = KTree.common_base(10, solver.base_for(case.source))
        errors = tree.lengths(case.source) - tree.lengths(case.target[toulbar2(case.source, case.target, tree)])
        equal.append(abs(solver.solve(case.source, case.target).cost - np.sum(errors**2)) < 1e-4)
    return Figure("`JunctionTree` cost equals toulbar2's optimum", f"{sum(equal)} of {len(equal)}")


def papers_protocol(solve):
    rng = np.random.default_rng(SEED)
    for S, jitter in ((50, 0), (50, 2), (20, 10)):
        trials, setting = [trial(10, S, jitter, rng) for _ in range(1000)], f"T=10, S={S}, sd {jitter}"
        right, matches = solve(trials)
        told = np.mean([case.right(case.told_the_pose()) for case in trials])
        yield Figure(f"Default match, points right, {setting}", f"{right.mean():.3f}", f"told the pose: {told:.3f}")
        if jitter == 2:
            yield Figure(f"`found`, {setting}", f"{np.mean([m.found for m in matches]):.1%}")


def viewpoints(solve):
    rng = np.random.default_rng(SEED)
    frames, solids = cases.house_frames(data_folder()), cases.solids(data_folder())
    for keep in (30, 20):
        starts = [(first, gap) for gap in range(10, 91, 10) for first in rng.integers(111 - gap, size=12)]
        sets = {
            "CMU house, gaps 10 to 90": [cases.shuffled(frames[i], frames[i + gap], rng, keep) for i, gap in starts]
        }
        for degrees in (20, 30, 45):
            views = [cases.two_views(solid, degrees, rng) for solid in solids for _ in range(12)]
            sets[f"Two views {degrees}° apart"] = [cases.shuffled(*pair, rng, keep) for pair in views]
        for name, trials in sets.items():
            sample = trials[:: len(trials) // 12]
            theirs = np.mean([c.right(rrwm(c.source, c.target, 0.25 * spread(c.target))) for c in sample])
            right = solve(trials, model="affine")[0].mean()
            yield Figure(f"{name}, affine, {keep} of 30 points", f"{right:.3f}", f"RRWM: {theirs:.2f}")


def star_fields(solve):
    rng, stars = np.random.default_rng(SEED), cases.sky(data_folder())
    for patch, count in ((25, 200), (100, 50), (1000, 10)):
        trials = [cases.star_trial(stars, patch, rng) for _ in range(count)]
        right, matches = solve(trials, model="similarity", partial=True)
        solved = np.sum((right >= 0.8) & [m.found for m in matches])
        what = f"25 of {patch:,} neighbouring stars and 5 spurious ones, among 1,000: solved"
        yield Figure(what, f"{solved} of {count}; {right.mean():.3f} of the stars right")


def unrelated_sets():
    rng = np.random.default_rng(SEED)
    for arguments, count in (({}, 2000), ({"partial": True}, 300), ({"model": "similarity"}, 300)):
        pairs = ((trial(seed=rng).source, trial(seed=rng).target) for _ in range(count))
        found = sum(sm.match(*pair, **arguments).found for pair in pairs)
        options = "".join(f", `{name}={value!r}`" for name, value in arguments.items())
        yield Figure(f"`found` on unrelated sets, T=10, S=50{options}", f"{found} of {count:,}")


def speed():
    rng = np.random.default_rng(SEED)
    trials = [trial(10, 50, 2, rng) for _ in range(25)]

    def typical(solve):
        queue = cycle(trials)
        return seconds(lambda: solve(next(queue)), budget=2)

    trees = {case: KTree.common_base(10, sm.JunctionTree().base_for(case.source)) for case in trials}
    walks = typical(lambda c: rrwm(c.source, c.target, 10))
    exact = typical(lambda c: sm.match(c.source, c.target, sm.JunctionTree()))
    yield race("`JunctionTree` through `match`, T=10, S=50, sd 2", exact, "pygmtools RRWM", walks)
    yield race("The same", exact, "toulbar2", typical(lambda c: toulbar2(c.source, c.target, trees[c])))
    alone = typical(lambda c: sm.JunctionTree().solve(c.source, c.target))
    yield race("`JunctionTree().solve`, without transform or verdict", alone, "pygmtools RRWM", walks)
    yield race("Default match there", typical(lambda c: sm.match(c.source, c.target)), "pygmtools RRWM", walks)
    yield Figure("`Relaxation` there", duration(typical(lambda c: sm.match(c.source, c.target, sm.Relaxation()))))

    times = {}
    for size in (10_000, 100_000):
        fields = [cases.neighbours_trial(size, rng) for _ in range(5)]
        times[size] = np.median([seconds(lambda c=c: sm.match(c.source, c.target), 0.2) for c in fields])
    memory = peak_megabytes(lambda: sm.match(fields[0].source, fields[0].target))
    ratio = times[100_000] / times[10_000]
    value = f"{duration(times[100_000])}, {ratio:.1f}x the time among 10,000; {memory:.0f} MB"
    yield Figure("20 neighbouring points among 100,000, rigid", value)

    frames, stars = cases.house_frames(data_folder()), cases.sky(data_folder())
    house, photo = cases.shuffled(frames[0], frames[50], rng), cases.star_trial(stars, 25, rng)
    ours = seconds(lambda: sm.match(house.source, house.target, model="affine"))
    yield race(
        "CMU house, gap 50, affine",
        ours,
        "pygmtools RRWM",
        seconds(lambda: rrwm(house.source, house.target, 30)),
    )
    ours = seconds(lambda: sm.match(photo.source, photo.target, model="similarity", partial=True))
    yield Figure("25 stars and 5 spurious ones among 1,000, unknown scale", duration(ours))

    small, large = (seconds(lambda a=a: sm.match(a, 25.4 * a)) for a in (rng.random((n, 2)) for n in (250, 2500)))
    yield Figure(
        "A failed match of 2,500 points, `match(A, 25.4 * A)`",
        f"{duration(large)}, {large / small:.1f}x the time at 250",
    )
