"""`found` and `confidence` for patterns and clouds, on the families that shaped the verdict and on those left out."""

from itertools import product
from typing import NamedTuple

import numpy as np
from tests.benchmarks import point_families as families
from tests.benchmarks.bench_clouds import fish
from tests.benchmarks.harness import Figure, duration, seconds
from tests.benchmarks.point_cases import shuffled

import shapematch as sm
from shapematch.experiments.clouds import CloudTrial, bent_copy, shared_component
from shapematch.experiments.point_sets import trial
from shapematch.geometry.coordinates import spread

SEED = 2028
PATTERNS = [{"model": model, "partial": partial} for model, partial in product(("rigid", "similarity"), (False, True))]
PATTERNS += [{"model": "affine"}, {"method": sm.JunctionTree()}]
CLOUDS = [{"model": "deformable", "partial": partial} for partial in (False, True)]


class Outcome(NamedTuple):
    """A match, and which of its pairs are right."""

    match: sm.Match
    right: np.ndarray


def outcome(case, **options):
    m = sm.match(case.source, case.target, **options)
    return Outcome(m, case.marks(m.pairs))


def draws(group, settings, sizes):
    """Affine maps cost the third or fourth power of the size, so they get only small plane sets."""
    for family, options, count in product(group, settings, sizes):
        if options.get("model") != "affine" or (count <= 24 and family(np.random.default_rng(0), 36).shape[1] == 2):
            yield family, options, count


def strangers(group, settings, sizes, rng):
    for family, options, count in draws(group, settings, sizes):
        m = sm.match(family(rng, count), family(rng, count), **options)
        yield Outcome(m, np.zeros(len(m.pairs), bool))


def copies(group, settings, sizes, noises, rng):
    """Four fifths of a member against all of it, jittered by a share of its radius, and bent if the model bends."""
    for (family, options, count), noise in product(draws(group, settings, sizes), noises):
        source = target = family(rng, count)
        if options.get("model") == "deformable":
            target = sm.perturb.bend(sm.Points(source), 0.1, rng).points
        target = target + noise * spread(source) * rng.normal(size=source.shape)
        yield outcome(shuffled(source, target, rng, round(0.8 * len(source))), **options)


def specimens(landmarks, count, rng):
    return [shuffled(*landmarks[rng.choice(len(landmarks), 2, replace=False)], rng) for _ in range(count)]


def strongly_bent(cloud, seed):
    """Gaussian bumps on a 4 x 4 grid move the points, and the 30% around one of them are hidden."""
    points = (cloud.points - cloud.points.min(axis=0)) / np.ptp(cloud.points, axis=0).max()
    bumps = np.exp(-np.sum((points[:, None] - np.indices((4, 4)).reshape(2, -1).T / 3) ** 2, axis=2) / 0.12)
    truth = points + bumps @ np.random.default_rng(seed).normal(0, 0.11, (16, 2))
    truth[np.argsort(np.linalg.norm(points - points[seed], axis=1))[: round(0.3 * len(points))]] = np.nan
    return CloudTrial(sm.Points(points), sm.Points(truth[np.isfinite(truth[:, 0])]), truth, 1.0).posed(seed)


def found(outcomes):
    return f"{sum(each.match.found for each in outcomes)} of {len(outcomes)}"


def by_fifth(rated, right):
    """The mean confidence and the share right, in each fifth of the scale that has 100 pairs."""
    fifth = np.minimum(5 * rated, 4).astype(int)
    return [(rated[fifth == k].mean(), right[fifth == k].mean()) for k in range(5) if np.sum(fifth == k) >= 100]


def worst_gap(true, unrelated):
    """Of lists of (confidence, right): a user may bring true matches only, or a mixture."""
    bins = [row for part in (true, true + unrelated) for row in by_fifth(*map(np.concatenate, zip(*part, strict=True)))]
    return max(abs(rated - right) for rated, right in bins)


def fifths(outcomes):
    rows = by_fifth(*map(np.concatenate, zip(*((m.confidence, right) for m, right in outcomes), strict=True)))
    gap = max(abs(rated - right) for rated, right in rows)
    return ", ".join("{:.2f} and {:.2f}".format(*row) for row in rows), f"worst gap {gap:.2f}"


def accuracy():
    yield from by_family("Patterns", PATTERNS, (16, 36), (0.005, 0.02, 0.06), repeats=(5, 2))
    yield from by_family("Clouds", CLOUDS, (18, 50, 120), (0.005, 0.02, 0.05), repeats=(2, 1))
    yield from named_cases()
    yield from pins()
    yield from one_sided()


def by_family(task, settings, sizes, noises, repeats):
    """`repeats` are of the unrelated pairs and of the copies."""
    for name, group in (("designed on", families.DESIGNED_ON), ("left out", families.LEFT_OUT)):
        rng, what = np.random.default_rng(SEED), f"{task}, families {name}"
        each = {family.__name__: list(strangers([family] * repeats[0], settings, sizes, rng)) for family in group}
        unrelated = [one for outcomes in each.values() for one in outcomes]
        alarms = [f"{family}: {found(some)}" for family, some in each.items() if any(m.found for m, _ in some)]
        true = list(copies(group * repeats[1], settings, sizes, noises, rng))
        yield Figure(f"{what}: unrelated pairs `found`", found(unrelated), "; ".join(alarms))
        yield Figure(f"{what}: copies `found`, if 90% right", found([one for one in true if one.right.mean() >= 0.9]))
        yield Figure(f"{what}: confidence and share right, copies", *fifths(true))
        yield Figure(f"{what}: the same with the unrelated pairs", *fifths(true + unrelated))


def named_cases():
    rng = np.random.default_rng(SEED)
    rings = list(strangers([families.ring] * 200, [{"model": "similarity", "partial": True}], [36], rng))
    yield Figure("Unrelated rings of 36 points, similarity, partial: `found`", found(rings))
    for family, name in (
        (families.clusters, "sets of four clusters"),
        (families.sphere, "shells in 3D"),
        (families.spiral, "spirals"),
    ):
        yield Figure(
            f"Unrelated {name}, deformable: `found`", found(list(strangers([family] * 9, CLOUDS, (60, 150), rng)))
        )
    doubles = list(strangers([families.doubles] * 10, PATTERNS, (12, 30), rng))
    sure = sum(each.match.confidence.max(initial=0) > 0.9 for each in doubles)
    yield Figure("Unrelated close doubles with a pair rated above 0.9", f"{sure} of {len(doubles)}")
    for model, count in (("rigid", 200), ("similarity", 200), ("affine", 30), ("deformable", 30)):
        wings = [outcome(case, model=model) for case in specimens(families.wings(), count, rng)]
        yield Figure(f"Mosquito wings, {model}: `found`, if all right", found([w for w in wings if w.right.all()]))
    for model in ("similarity", "deformable"):
        hands = [outcome(case, model=model) for case in specimens(families.hands(), 20, rng)]
        yield Figure(f"Hands of 56 landmarks, {model}: confidence and share right", *fifths(hands))


def pins():
    """One of the true pairs is pinned, which the free match may or may not hold."""
    rng = np.random.default_rng(SEED)
    noisy = [trial(10, 20, 10, rng) for _ in range(300)]
    for name, cases, model in (
        ("T=10, S=20, sd 10", noisy, "rigid"),
        ("wings", specimens(families.wings(), 60, rng), "similarity"),
        ("wings", specimens(families.wings(), 20, rng), "affine"),
        ("hands", specimens(families.hands(), 15, rng), "deformable"),
    ):
        gains = []
        for case in cases:
            row = rng.integers(len(case.source))
            free, pinned = (outcome(case, model=model, pin=pin).right.sum() for pin in ([], [(row, case.truth[row])]))
            gains.append((pinned - free) / len(case.source))
        lost = f"{np.sum(np.less(gains, -0.2))} of {len(gains)} lose over a fifth"
        yield Figure(f"A right pin, {name}, {model}: change in the share right", f"{np.mean(gains):+.3f}; {lost}")


def one_sided():
    rng = np.random.default_rng(SEED)
    cases = [strongly_bent(sm.Points(families.strokes(rng, 105)), seed) for seed in range(20)]
    failed = [sum(c.error(sm.match(c.source, c.target, **options)) > 0.05 for c in cases) for options in CLOUDS]
    what = "Strokes, strongly bent, 30% hidden, `partial=True`: errors above 0.05"
    yield Figure(what, f"{failed[1]} of {len(cases)}", f"without `partial`: {failed[0]}")


def speed():
    rng = np.random.default_rng(SEED)
    bent = bent_copy(sm.datasets.character("mother"), 0.15).posed()
    for what, case, options in (
        ("T=10, S=50, sd 2", trial(seed=rng), {}),
        ("the same by `JunctionTree`", trial(seed=rng), {"method": sm.JunctionTree()}),
        ("two wings, similarity", specimens(families.wings(), 1, rng)[0], {"model": "similarity"}),
        ("a bent copy of 200 points", bent, CLOUDS[0]),
        ("a noisy fish", fish("noise", 3, [50])[0], CLOUDS[0]),
        ("a shared component", shared_component().posed(), CLOUDS[1]),
    ):
        judging = seconds(sm.match(case.source, case.target, **options).judge)
        matching = seconds(lambda case=case, options=options: sm.match(case.source, case.target, **options))
        yield Figure(f"Reading the verdict, {what}", duration(judging), f"the match: {duration(matching)}")
