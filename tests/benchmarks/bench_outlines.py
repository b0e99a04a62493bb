"""Whole outlines: the filter against the exact optimum, landmarks on hands, and speed beside two peers."""

from functools import partial

import numpy as np
from tests.benchmarks.harness import Figure, data_folder, duration, race, seconds

import shapematch as sm
from shapematch.experiments.posing import disguise
from shapematch.experiments.truth import right_pairs

METHODS = {"default": None, "ParticleFilter": sm.ParticleFilter(), "Hungarian": sm.Hungarian()}


def accuracy():
    shapes = sm.datasets.mpeg7()
    classes = sorted({name.rsplit("-", 1)[0] for name in shapes})
    for what, mate in (("itself", 1), ("a class mate", 2)):
        matrices = [
            sm.local_matrix(shapes[f"{kind}-1"].resample(50), shapes[f"{kind}-{mate}"].resample(50)) for kind in classes
        ]
        optima = np.array([sm.DynamicProgramming().solve(L).weight for L in matrices])
        default, plain = (
            np.mean(
                [
                    [sm.ParticleFilter(60, plain=plain).solve(L, seed=seed).weight for L in matrices] / optima
                    for seed in range(3)
                ]
            )
            for plain in (False, True)
        )
        yield Figure(
            f"Filter's summed L over the optimum, a shape with {what}",
            f"{default:.4f}",
            f"plain filter: {plain:.3f}",
        )

    hands = np.loadtxt(data_folder() / "hands/hands.csv", delimiter=",").reshape(40, 2, 56).transpose(0, 2, 1)
    for name, method in METHODS.items():
        rng, errors, right, rated = np.random.default_rng(0), [], [], []
        for first in range(40):
            for second in range(first):
                source = sm.Contour(hands[first])
                target, moved = disguise(sm.Contour(hands[second]), rng)
                m = sm.match(source, target, method)
                errors.append(np.linalg.norm(m.transfer(source.points) - moved, axis=1).mean() / target.length)
        yield Figure(f"Hands, all pairs: landmark error in % of the perimeter, {name}", f"{100 * np.mean(errors):.3f}")

        for seed, kind in enumerate(classes):
            source = shapes[f"{kind}-3"].resample(400)
            target = sm.perturb.bend(sm.perturb.occlude(source, 0.1, rng.random()), 0.15, seed)
            target = sm.perturb.noise(target, 0.02, seed)
            m = sm.match(source, target, method)
            right.extend(right_pairs(m, source, target))
            rated.extend(m.confidence)
        right, sure, surest = np.array(right), np.greater_equal(rated, 0.9), rated >= np.quantile(rated, 0.75)
        yield Figure(
            f"Bent, cut and noisy MPEG-7: right among pairs rated 0.9 or more, {name}",
            f"{right[sure].mean():.1%} (of {sure.mean():.0%} so rated)",
            f"the quarter rated highest: {right[surest].mean():.1%}; pairs below 0.9: {right[~sure].mean():.1%}",
        )


def speed():
    import cv2
    import fdasrsf

    shapes = sm.datasets.mpeg7()
    kinds = ("bat", "camel", "fork", "horse", "turtle")
    pairs = [(shapes[f"{kind}-9"].resample(100), shapes[f"{kind}-10"].resample(100)) for kind in kinds]

    def ours(method, inputs=pairs):
        return np.mean(
            [
                seconds(lambda a=a, b=b: sm.match(sm.Contour(a.points), sm.Contour(b.points), method), 0.3)
                for a, b in inputs
            ]
        )

    def theirs(distance):
        return np.mean([seconds(lambda a=a, b=b: distance(a.points, b.points), 0.5) for a, b in pairs])

    cv2.setNumThreads(1)
    extractor = cv2.createShapeContextDistanceExtractor()
    drawn = np.random.default_rng(0).choice(list(shapes), (200, 2))
    fresh = [[shapes[name].resample(100).points for name in names] for names in drawn]

    def each(call):
        return seconds(lambda: [call(a, b) for a, b in fresh], 3) / len(fresh)

    opencv = each(lambda a, b: extractor.computeDistance(a[:, None].astype("f"), b[:, None].astype("f")))
    default = each(lambda a, b: sm.match(sm.Contour(a), sm.Contour(b)).distance)
    yield race("Default match and its distance, 100 points", default, "OpenCV shape context", opencv)
    carrying = each(lambda a, b: sm.match(sm.Contour(a), sm.Contour(b)).transfer(a))
    yield race("The same, and refining to transfer 100 points", carrying, "OpenCV shape context", opencv)
    dense = [[shapes[name].resample(count) for name in ("camel-9", "camel-10")] for count in (2_000, 20_000)]
    small, large = (seconds(partial(sm.match(a, b).transfer, a.points)) for a, b in dense)
    yield Figure("`transfer` of all vertices: time at 20,000 over 2,000", f"{large / small:.1f} ({duration(large)})")
    elastic = theirs(lambda a, b: fdasrsf.elastic_distance_curve(a.T.copy(), b.T.copy(), closed=1))
    yield race("Filter, 100 points, 50 particles", ours(sm.ParticleFilter()), "fdasrsf, closed", elastic)

    traced = [(shapes["fork-19"], shapes["fork-20"])]
    small, large = (ours(sm.ParticleFilter(samples=n), traced) for n in (100, 1000))
    yield Figure("Filter at 1,000 points over 100", f"{large / small:.0f} ({duration(large)})")
    for samples, particles, paper in ((50, 50, "2 s"), (500, 50, "15 s"), (800, 200, "90 s")):
        default, plain = (ours(sm.ParticleFilter(particles, samples, plain=plain), traced) for plain in (False, True))
        yield Figure(
            f"Filter, {samples} points, {particles} particles: default; plain",
            f"{duration(default)}; {duration(plain)}",
            f"the paper, in MATLAB on its own hardware: {paper}",
        )
