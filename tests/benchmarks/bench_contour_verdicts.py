"""`found` and `confidence` on contours, measured on families that nothing was fitted to."""

from itertools import combinations, pairwise

import numpy as np
from tests.benchmarks import contour_trials as trials
from tests.benchmarks.contour_families import LEFT_OUT, family, hands, smooth, specimens
from tests.benchmarks.harness import Figure, duration, seconds
from tests.benchmarks.part_cases import fragment_trial, part_trial

import shapematch as sm

SEED = 100_000


def fifths(what, records):
    """`records` holds the confidence and the marks of each match."""
    rated, right = map(np.concatenate, zip(*records, strict=True))
    bins = [chosen for k in range(5) if (chosen := np.minimum(5 * rated, 4).astype(int) == k).sum() >= 100]
    worst = max(abs(rated[chosen].mean() - right[chosen].mean()) for chosen in bins)
    pairs = ", ".join(f"{rated[chosen].mean():.2f} and {right[chosen].mean():.2f}" for chosen in bins)
    return Figure(f"{what}: mean confidence and share right, by fifths", pairs, f"worst gap {worst:.2f}")


def judged(cases, records, **settings):
    matches = [(case, sm.match(case.source, case.target, **settings)) for case in cases]
    records += [(m.confidence, case.right(m)) for case, m in matches]
    return f"{np.mean([bool(m.found) for _, m in matches]):.0%}"


def spiked(outline, vertex):
    """With one vertex pulled away from the middle by the outline's width."""
    points = outline.points.copy()
    outwards = points[vertex] - points.mean(axis=0)
    points[vertex] += np.ptp(points, axis=0).max() * outwards / np.hypot(*outwards)
    return outline.with_points(points)


def accuracy():
    yield from wholes()
    rng = np.random.default_rng(SEED)
    blobs = [sm.match(trials.cut(smooth(rng), rng, 0.35), smooth(rng)).found for _ in range(300)]
    yield Figure("`found`: 35% of a smooth blob on an unrelated one", f"{sum(blobs)} of {len(blobs)}")
    parts, stretches = [], []
    for name in LEFT_OUT:
        outlines = family(name)[:100]
        false, true = (judged(cases(outlines, SEED), parts) for cases in (trials.unrelated_parts, trials.true_parts))
        yield Figure(f"`found`, parts, {name}: unrelated; true", f"{false}; {true}")
        both = trials.unrelated_stretches, trials.true_stretches
        false, true = (judged(cases(outlines[:61], SEED), stretches, partial=True) for cases in both)
        yield Figure(f"`found`, stretches, {name}: unrelated; true", f"{false}; {true}")
    some, records = hands()[20:], []
    mates = [trials.part_of_a_mate(one, other, rng, 0.3) for one, other in combinations(some, 2)]
    yield Figure("`found`: 30% of a hand on another", judged(mates, records))
    yield fifths("Parts", parts + records)
    yield fifths("Stretches", stretches)
    yield from exact_cuts(rng)


def exact_cuts(rng):
    """Wheels are left out: a cut of one is as much a cut from any other tooth."""
    outlines = [outline for name in LEFT_OUT if name != "repeating" for outline in family(name)[:60]]
    for least, most in ((0.04, 0.09), (0.91, 1)):
        marks = []
        for outline in outlines:
            part = trials.cut(outline, rng, rng.uniform(least, most))
            m = sm.match(part, outline)
            marks.append((np.hypot(*(m.transfer(part.points) - part.points).T).mean() < 0.01 * outline.length, m.found))
        placed, found = np.transpose(marks)
        what = f"Exact cuts of {least:.0%} to {most:.0%}: placed; found; found in the wrong place"
        yield Figure(what, f"{placed.mean():.1%}; {found.mean():.1%}; {(found & ~placed).sum()} of {len(marks)}")


def wholes():
    rng, records = np.random.default_rng(SEED), []
    judged([trials.whole_mates(one, other, rng) for one, other in combinations(hands()[20:], 2)], records)
    yield fifths("The last 20 hands", records)
    for name in LEFT_OUT:
        judged(trials.damaged_wholes(family(name)[:60], SEED), records)
    yield fifths("Whole outlines", records)
    fishes = [(fish, sm.perturb.bend(fish, 0.05, rng)) for fish in specimens("fishes")[::2]]
    for what, couples in (
        ("built-in shapes", [(sm.datasets.shape(kind),) * 2 for kind in 5 * sm.datasets.CLASSES]),
        ("bent fishes", fishes),
    ):
        misses = []
        for source, target in couples:
            carried = sm.match(source, spiked(target, rng.integers(len(target)))).transfer(source.points)
            misses.append(np.hypot(*(carried - target.points).T).mean() / np.ptp(target.points, axis=0).max())
        yield Figure(
            f"A spike of one width on {what}: off by over 0.1 widths",
            f"{np.sum(np.array(misses) > 0.1)} of {len(misses)}",
        )
    errors = []
    for one, other in pairwise(hands()):
        free = sm.match(one, other)
        steering = {}, {"pin": free.pairs[[30]]}, {"landmarks": (one.points[::14], other.points[::14])}
        errors.append(
            [
                np.hypot(*(sm.match(one, other, **each).transfer(one.points) - other.points).T).mean() / other.length
                for each in steering
            ]
        )
    what = "Hands, error in % of the perimeter: free; a pair pinned that it holds; four landmarks"
    yield Figure(what, "; ".join(f"{100 * error:.3f}" for error in np.mean(errors, axis=0)))


def speed():
    horse = sm.datasets.horse()
    part, fragments = part_trial(horse, SEED), fragment_trial(horse, SEED)
    calls = {
        "two outlines": lambda: sm.match(sm.datasets.shape("cat"), horse),
        "a part": lambda: sm.match(part.source, horse),
        "a shared stretch": lambda: sm.match(fragments.source, fragments.target, partial=True),
    }
    for what, call in calls.items():
        times = seconds(call), seconds(lambda call=call: call().confidence)
        yield Figure(f"Matching {what}; and reading the verdict too", "; ".join(map(duration, times)))
