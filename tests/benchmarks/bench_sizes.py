"""Every public feature on a small input, a usual one and one ten times larger: time and peak memory.

The inputs are PhyloPic silhouettes and fresh random points, on which only the last stage for clouds was tuned.
"""

import itertools
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from tests.benchmarks.harness import Figure, data_folder, duration, peak_megabytes, seconds

import shapematch as sm
from shapematch.constraints import Neighbourhood, OneToOne, Order, Unconstrained, Window
from shapematch.features.local import NAMED


@cache
def animal(name="giraffa"):
    return sm.read(data_folder() / "svg" / f"{name}.svg")


def outlines(n):
    return animal().resample(n), sm.perturb.bend(animal(), 0.15).resample(n)


def part(n):
    return sm.perturb.rotate(animal().part(0.1, 0.45), 70).resample(n), animal().resample(3 * n)


def fragments(n):
    return animal().part(0.1, 0.5).resample(n), sm.perturb.rotate(animal().part(0.3, 0.7), 70).resample(n)


def pattern(n, size=12):
    rng = np.random.default_rng(n)
    field = rng.random((n, 2)) * np.sqrt(n)
    chosen = field[np.linalg.norm(field - field[0], axis=1).argsort()[:size]]
    return sm.perturb.rotate(sm.Points(chosen + rng.normal(0, 0.01, chosen.shape)), 70), sm.Points(field)


def clouds(n):
    cloud = sm.Points(animal().resample(n).points)
    return cloud, sm.perturb.rotate(sm.perturb.bend(cloud, 0.1), 70)


def herd(n):
    names = itertools.cycle(sorted(path.stem for path in (data_folder() / "svg").glob("*.svg")))
    return [sm.perturb.bend(animal(next(names)).resample(300), 0.15, seed) for seed in range(n)]


def matching(shapes, method=None, **settings):
    def prepare(n):
        source, target = shapes(n)
        return lambda: sm.match(source, target, method(n) if method else None, **settings)

    return prepare


def solving(solver, constraint):
    def prepare(n):
        L = sm.local_matrix(*outlines(n))
        return lambda: solver.solve(L, constraint)

    return prepare


def calling(function, inputs):
    def prepare(n):
        given = inputs(n)
        return lambda: function(*given)

    return prepare


def ready(n):
    shapes = sm.Collection(herd(n), labels=[k % 24 for k in range(n)])
    return (shapes,)


def matched(n):
    return (sm.match(*outlines(n), sm.DynamicProgramming(samples=n)),)


def section_8_8(a, b):
    return sm.ParticleFilter(10).solve(sm.local_matrix(a, b), Neighbourhood(a, b))


def cases(folder):
    vertices, samples = (100, 1000, 10_000), (20, 100, 1000)
    for name in [*NAMED, sm.features.Bends()]:
        what = name.replace("_", " ") if isinstance(name, str) else "bends"
        yield f"L from {what}", samples, calling(lambda a, b, name=name: sm.local_matrix(a, b, name), outlines)
    yield "L from cloud context", samples, calling(sm.local_matrix, clouds)
    for constraint in (Unconstrained(), OneToOne(), Order()):
        yield f"Filter, {type(constraint).__name__}", samples, solving(sm.ParticleFilter(), constraint)
    yield "Plain filter, Order", samples, solving(sm.ParticleFilter(plain=True), Order())
    yield (
        "Filter, Order times a function",
        (10, 20, 200),
        solving(sm.ParticleFilter(10), Order() * (lambda g, L: L >= 0)),
    )
    yield (
        "L and filter, Window",
        (10, 30, 300),
        calling(lambda a, b: sm.ParticleFilter().solve(sm.local_matrix(a, b), Window()), part),
    )
    yield "L and filter, Neighbourhood", samples, calling(section_8_8, clouds)
    yield "DynamicProgramming.solve", samples, solving(sm.DynamicProgramming(), Order())
    yield "Hungarian.solve", samples, solving(sm.Hungarian(), OneToOne())

    yield "Match outlines (vertices)", vertices, matching(outlines)
    yield "Match outlines, deformable (vertices)", vertices, matching(outlines, model="deformable")
    yield "Match outlines by the filter", samples, matching(outlines, lambda n: sm.ParticleFilter(samples=n))
    yield "Match a part (vertices)", vertices, matching(part)
    yield "Match a part by the filter (vertices)", vertices, matching(part, lambda n: sm.ParticleFilter())
    yield "Match a shared stretch (vertices)", vertices, matching(fragments, partial=True)
    for model in ("rigid", "similarity", "affine"):
        yield f"Match 12 points in a field, {model}", (20, 200, 2000), matching(pattern, model=model)
    yield "The same, rigid and partial", (20, 200, 2000), matching(pattern, partial=True)
    yield "The same by JunctionTree", (20, 200, 2000), matching(pattern, lambda n: sm.JunctionTree())
    yield "The same by Relaxation", (15, 40, 400), matching(pattern, lambda n: sm.Relaxation())
    yield "Match clouds", (40, 200, 2000), matching(clouds, model="deformable")
    yield (
        "Match clouds by the filter",
        (40, 200, 2000),
        matching(clouds, lambda n: sm.ParticleFilter(), model="deformable"),
    )

    shapes = (24, 240, 2400)
    yield (
        "New collection and first search (shapes)",
        shapes,
        calling(lambda *all: sm.Collection(all).search(animal()), herd),
    )
    yield "Search by whole", shapes, calling(lambda known: known.search(animal()), ready)
    yield "Search by part", shapes, calling(lambda known: known.search(animal().part(0.1, 0.4)), ready)
    yield "Classify", shapes, calling(lambda known: known.classify(animal()), ready)
    yield (
        "New collection and distances, re-ranked",
        (10, 48, 480),
        calling(lambda *all: sm.Collection(all).distances(rerank=True), herd),
    )
    yield "Correspond", (5, 24, 240), calling(lambda known: known.correspond(), ready)

    yield "Transfer points", samples, calling(lambda m: m.transfer(m.source.points + 0.1), matched)
    yield "Plot a match", samples, calling(lambda m: m.plot(), matched)
    yield "Save a match as CSV", samples, calling(lambda m: m.to_csv(folder / "m.csv", overwrite=True), matched)
    yield "Open the workbench (vertices)", vertices, calling(sm.explore, outlines)


def speed():
    from joblib import parallel_config

    with tempfile.TemporaryDirectory() as folder, parallel_config(n_jobs=1):
        for what, sizes, prepare in cases(Path(folder)):
            calls = [prepare(n) for n in sizes]
            times = "; ".join(duration(seconds(call, 0.15)) for call in calls)
            memory = "; ".join(
                f"{peak_megabytes(call):.2g}" if k < 2 else f"{peak_megabytes(call):,.0f}"
                for k, call in enumerate(calls)
            )
            yield Figure(f"{what}: {'; '.join(f'{n:,}' for n in sizes)}", times, f"peak MB: {memory}")
