"""Deformable clouds: Chui and Rangarajan's fish, characters, the bunny and Spot, beside pycpd."""

import numpy as np
from tests.benchmarks.harness import Figure, data_folder, peak_megabytes, race, seconds
from tests.benchmarks.part_cases import countries

import shapematch as sm
from shapematch.experiments.clouds import SHARING, CloudTrial, bent_copy, shared_component
from shapematch.geometry.coordinates import spread

FILTER = sm.ParticleFilter(particles=10)
FISH = {"warp level 3": ("def", 3), "one outlier a point": ("outlier", 3), "30% occluded": ("occlusion", 4)}
HELD_OUT = range(50, 100)  # the settings were tuned on trials 0 to 49


def known_rows(model, target):
    """Two arrays whose rows correspond for as long as both have one, as in Chui and Rangarajan's tests."""
    truth = np.full(model.shape, np.nan)
    truth[: len(target)] = target[: len(model)]
    return CloudTrial(sm.Points(model), sm.Points(target), truth, np.ptp(model, axis=0).max())


def fish(kind, level, trials):
    arrays = np.load(data_folder() / "fish" / f"fish_{kind}.npz")
    models, targets = arrays[f"model_{level}"], arrays[f"target_{level}"]
    return [known_rows(models[trial], targets[trial]) for trial in trials]


def surface(name, count, seed):
    folder = data_folder() / "clouds3d"
    if name == "bunny":
        vertices = np.loadtxt(folder / "bunny_4000.csv", delimiter=",", skiprows=1)
    else:
        lines = (folder / "spot_triangulated.obj").read_text().splitlines()
        vertices = np.loadtxt([line for line in lines if line.startswith("v ")], usecols=(1, 2, 3))
    return sm.Points(np.random.default_rng(seed).permutation(vertices)[:count])


def run(cases, **options):
    posed = [case.posed(seed) for seed, case in enumerate(cases, 1000)]
    return [(case, sm.match(case.source, case.target, model="deformable", **options)) for case in posed]


def summary(results):
    errors = np.array([case.error(found) for case, found in results])
    return f"{errors.mean():.4f} (median {np.median(errors):.4f}, {np.sum(errors > 0.05)} of {len(errors)} above 0.05)"


def standard(points):
    return (points - points.mean(axis=0)) / spread(points)


def cpd(source, target, **options):
    """The moved source, and the variance left. pycpd's defaults suit clouds of radius 1."""
    from pycpd import DeformableRegistration

    registration = DeformableRegistration(X=standard(target), Y=standard(source), **options)
    return registration.register()[0] * spread(target) + target.mean(axis=0), registration.sigma2


def cpd_error(case, outliers):
    """Given the right rotation, and run until it converges."""
    return miss(cpd(case.source.points, case.target.points, w=outliers, tolerance=1e-6)[0], case)


def miss(moved, case):
    return np.linalg.norm(moved - case.truth, axis=1)[case.shared].mean() / case.width


def cpd_from_twelve_turns(source, target):
    turned = [sm.perturb.rotate(sm.Points(source), degrees).points for degrees in range(0, 360, 30)]
    return min((cpd(points, target) for points in turned), key=lambda result: result[1])


def accuracy():
    rated = []
    for what, (kind, level) in FISH.items():
        cases = fish(kind, level, HELD_OUT)
        peer = np.mean([cpd_error(case, 0.5 * (kind == "outlier")) for case in cases])
        for name, method in (("default", None), ("ParticleFilter(10)", FILTER)):
            rated += (results := run(cases, method=method))
            yield Figure(
                f"Fish, {what}, {name}: mean error", summary(results), f"pycpd, given the rotation: {peer:.4f}"
            )
    harder = {"warp level 5": ("def", 5), "two outliers a point": ("outlier", 5), "noise 0.02": ("noise", 3)}
    for what, (kind, level) in harder.items():
        rated += (results := run(fish(kind, level, HELD_OUT[:25])))
        yield Figure(f"Fish, {what}, default: mean error", summary(results))

    glyphs = [sm.datasets.character(name, 105, 500 + k) for k, name in enumerate(sm.datasets.CHARACTERS * 4)]
    spots = [surface("spot", 500, seed) for seed in range(5)]
    damages = {"bent": (0, 0), "one outlier a point": (0, 1), "30% occluded": (0.3, 0)}
    for name, clouds in (("Characters of 105 points", glyphs), ("Spot, 500 points in 3D", spots)):
        for what, (hidden, outliers) in damages.items():
            rated += (
                results := run([bent_copy(c, 0.15, hidden, k).damaged(0, outliers, k) for k, c in enumerate(clouds)])
            )
            yield Figure(f"{name}, {what}: mean error", summary(results))
    results = run([bent_copy(surface("bunny", 2000, seed), 0.15, seed=seed) for seed in range(3)])
    yield Figure("Bunny, 2,000 points in 3D, bent: mean error", summary(results))

    lands = [land for land in countries() if len(land) >= 60][:20]
    for count in (600, 2000):
        results = run([bent_copy(sm.Points(c.resample(count).points), 0.1, seed=k) for k, c in enumerate(lands)])
        right = np.mean([case.right(found.pairs, 1e-9).sum() / count for case, found in results])
        yield Figure(f"{len(lands)} countries as {count:,} evenly spaced points, bent: exactly right", f"{right:.1%}")

    pairs = [shared_component(*names, seed=seed) for names in SHARING for seed in range(1000, 1030)]
    peer = np.mean([miss(cpd_from_twelve_turns(case.source.points, case.target.points)[0], case) for case in pairs])
    for name, method in (("default", None), ("ParticleFilter(10)", FILTER), ("Hungarian", sm.Hungarian())):
        results = run(pairs, method=method, partial=True)
        right = np.mean([case.right(found.pairs).sum() / case.shared.sum() for case, found in results])
        value = f"{summary(results)}; {right:.0%} of it paired rightly"
        yield Figure(f"Shared component, {name}: mean error", value, f"pycpd from 12 rotations: {peer:.4f}")

    sure = np.concatenate([case.right(found.pairs[found.confidence >= 0.9], 1e-9) for case, found in rated])
    yield Figure("Clouds: pairs rated 0.9 or more that are exactly right", f"{sure.mean():.1%} of {len(sure):,}")
    yield Figure("Clouds: copies reported as found", f"{np.mean([found.found for _, found in rated]):.1%}")
    rng = np.random.default_rng(0)
    others = [*glyphs[:10], *(rng.uniform(size=(100, 2)) for _ in range(10))]
    others += [sm.datasets.shape(name).resample(100).points for name in sm.datasets.CLASSES if name != "fish"]
    unrelated = zip(fish("def", 2, range(len(others))), others, strict=True)
    alarms = [
        sm.match(case.target, other, model="deformable", partial=k % 2).found
        for k, (case, other) in enumerate(unrelated)
    ]
    yield Figure("Clouds: unrelated pairs reported as found", f"{sum(alarms)} of {len(alarms)}")


def speed():
    cases = {
        "a bent copy": ([bent_copy(sm.datasets.character("mother"), 0.15).posed()], False),
        "a shared component": (
            [shared_component(*names, seed=k).posed(k) for names in SHARING for k in (1000, 1001, 1002)],
            True,
        ),
    }
    for what, (trials, partial) in cases.items():
        pairs = [(case.source.points, case.target.points) for case in trials]
        theirs = np.mean([seconds(lambda pair=pair: cpd_from_twelve_turns(*pair), 0.2) for pair in pairs])
        for name, method in (("10 particles", FILTER), ("default", None)):
            calls = [(*pair, method, "deformable", True, partial) for pair in pairs]
            ours = np.mean([seconds(lambda call=call: sm.match(*call), 0.2) for call in calls])
            yield race(f"Clouds of 200 points, {what}, {name}", ours, "pycpd from 12 rotations", theirs)
    large = bent_copy(surface("bunny", 2000, 0), 0.15).posed()
    for name, method in (("default", None), ("10 particles", FILTER), ("Hungarian", sm.Hungarian())):

        def call(method=method):
            sm.match(large.source, large.target, method, "deformable")

        took = seconds(call)
        yield Figure(
            f"Clouds of 2,000 points in 3D, {name}", f"{peak_megabytes(call):.0f} MB at the peak, {took:.2g} s"
        )
