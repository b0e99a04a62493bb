"""How long Ctrl-C may have to wait during large or hopeless calls."""

import signal
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw
from tests.benchmarks.harness import Figure, duration
from tests.benchmarks.piece_cases import SQUARE

import shapematch as sm
from shapematch.experiments.clouds import bent_copy, shell
from shapematch.experiments.pieces import scattered, shattered


def longest_wait(call, patience=10):
    """Python hears a timer exactly when it would hear Ctrl-C. The call is interrupted after `patience` seconds."""
    heard = [time.process_time()]

    def hear(*_):
        heard.append(time.process_time())
        if heard[-1] > heard[0] + patience:
            signal.setitimer(signal.ITIMER_PROF, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGPROF, hear)
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    try:
        call()
    except KeyboardInterrupt:
        if heard[-1] <= heard[0] + patience:
            raise
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    return np.diff([*heard, time.process_time()]).max()


def speed():
    yield from point_sets()
    with TemporaryDirectory() as folder:
        for what, prepare, size in other_calls(Path(folder)):
            prepare(40)()  # compiles the kernels
            yield Figure(what, duration(longest_wait(prepare(size))))


def other_calls(folder):
    """Each prepares a call of a given size."""
    cat, horse = sm.datasets.shape("cat"), sm.datasets.horse()

    def outlines(count):
        a, b = cat.resample(count), horse.resample(count)
        return lambda: sm.match(a, b).transfer(a.points)

    def named(method):
        return lambda count: partial(sm.match, cat, horse, method(samples=count))

    def stretch(count):
        a, b = cat.resample(count), horse.resample(count)
        return lambda: sm.match(a, b, partial=True).found

    def collection(work):
        def prepare(count):
            return partial(work, sm.Collection([sm.datasets.shape("fish", pose) for pose in range(count)]))

        return prepare

    def pieces(count):
        return partial(sm.assemble, scattered(shattered(SQUARE, count)))

    def table(count):
        np.savetxt(folder / "xy.csv", np.random.default_rng(0).random((count, 2)), "%.6f", ",")
        return partial(sm.read, folder / "xy.csv", "points")

    def picture(side):
        image = Image.new("L", (4 * side, 3 * side), 230)
        ImageDraw.Draw(image).ellipse((side, side // 2, 3 * side, 2 * side), 40)
        image.save(folder / "picture.jpg")
        return partial(sm.read, folder / "picture.jpg")

    return (
        ("Outlines of 200,000 vertices, and `transfer`", outlines, 200_000),
        ("The filter on 3,000 samples", named(sm.ParticleFilter), 3000),
        ("Dynamic programming on 3,000 samples", named(sm.DynamicProgramming), 3000),
        ("`Hungarian` on 3,000 samples", named(sm.Hungarian), 3000),
        ("A stretch of 200,000 vertices, and its verdict", stretch, 200_000),
        ("Re-ranked distances of 2,000 shapes", collection(lambda shapes: shapes.distances(rerank=True)), 2000),
        ("`correspond`, 2,000 shapes", collection(sm.Collection.correspond), 2000),
        ("`assemble`, 400 pieces", pieces, 400),
        ("A CSV file of 1,000,000 rows", table, 1_000_000),
        ("A picture of 48 megapixels", picture, 2000),
    )


def point_sets():
    rng, bent = np.random.default_rng(0), {"model": "deformable"}

    def unrelated(count, dimensions=2):
        return rng.random((2, count, dimensions))

    def rescaled(count):
        return (points := rng.random((count, 2))), 25.4 * points

    def jittered(count):
        return (points := rng.random((count, 2))), points + rng.normal(0, 0.02 / count**0.5, points.shape)

    def patch(count):
        points = rng.random((count, 2))
        return points[np.linalg.norm(points - 0.5, axis=1).argsort()[:20]], points

    def shells(count):
        return (case := bent_copy(shell(count)).damaged(0.0005)).source, case.target

    for what, shapes, count, options in (
        ("`match(A, 25.4 * A)`, 50,000 points", rescaled, 50_000, {}),
        ("20 points among 5,000,000", patch, 5_000_000, {}),
        ("a copy of 1,000,000 points", jittered, 1_000_000, {}),
        ("unrelated sets of 3,000 points in 10D", lambda count: unrelated(count, 10), 3000, {}),
        ("unrelated sets of 1,000 points, affine", unrelated, 1000, {"model": "affine"}),
        ("a bent copy of 50,000 points in 3D", shells, 50_000, bent),
        ("unrelated clouds of 50,000 points in 10D", lambda count: unrelated(count, 10), 50_000, bent),
        ("unrelated clouds of 5,000 points, 10 particles", unrelated, 5000, bent | {"method": sm.ParticleFilter(10)}),
    ):
        sm.match(*shapes(40), **options).judge()  # compiles the kernels
        pair = shapes(count)
        wait = longest_wait(lambda pair=pair, options=options: sm.match(*pair, **options).judge())
        yield Figure(what[0].upper() + what[1:] + ", and the verdict", duration(wait))
