"""How long Ctrl-C may have to wait during a large or hopeless match of points, and while its verdict is read."""

import signal
import time

import numpy as np
from tests.benchmarks.harness import Figure, duration

import shapematch as sm
from shapematch.experiments.clouds import bent_copy, shell


def longest_wait(call, patience=30):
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


def longest_waits():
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
        yield Figure(f"Longest wait for Ctrl-C, verdict included: {what}", duration(wait))
