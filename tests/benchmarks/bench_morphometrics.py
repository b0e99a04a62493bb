"""`Collection.correspond` and `align` on real specimens. Settings were chosen on the fishes and the hands."""

import multiprocessing
import time

import numpy as np
from tests.benchmarks import specimen_cases as cases
from tests.benchmarks.harness import Figure, data_folder, duration, race, seconds

import shapematch as sm

PATIENCE = 45  # seconds


def accuracy():
    folder = data_folder()
    fishes, families, landmarks = cases.specimens(folder, "fishes")
    true = np.array(list(map(sm.Contour.locate, fishes, landmarks)))
    anchors = {i: landmarks[i] for i in range(0, len(fishes), 5)}
    for what, contours, known in (
        ("as saved", fishes, None),
        ("each turned at random", cases.turned_at_random(fishes), None),
        ("with the landmarks of every fifth, on the others", fishes, anchors),
    ):
        result = sm.Collection(contours).correspond(landmarks=known)
        errors = np.delete(cases.landmark_errors(cases.positions(result, contours), true), list(known or ()))
        value = f"{errors.mean():.2f}; {(errors > 5).sum()} (worst {errors.max():.1f})"
        yield Figure(f"Fishes {what}: mean error; gross", value)

    molars, kinds, _ = cases.specimens(folder, "molars")
    for name, contours, groups in (("Fishes", fishes, families), ("Molars", molars, kinds)):
        result = sm.Collection(contours).correspond()
        wrong, right = cases.astray(result, contours, contours).sum(), cases.told_apart(result.pca().scores, groups)
        value = f"{wrong} of {len(contours)}; {len(result.suspects)}; {right:.1f}%"
        yield Figure(f"{name} as saved: turned or mirrored; suspects; groups told apart", value)
    turned = cases.turned_at_random(molars)
    wrong = cases.astray(sm.Collection(turned).correspond(), turned, molars).sum()
    yield Figure("Molars, each turned at random: not put right", f"{wrong} of {len(molars)}")

    olives = cases.specimens(folder, "olives")[0]
    for name, sets in (("Olives", [olives]), ("Trilobite curves", cases.trilobite_curves(folder))):
        wrong = np.concatenate([cases.reversed_or_mirrored(sm.Collection(c).correspond(), c) for c in sets])
        yield Figure(f"{name} reversed or mirrored", f"{wrong.sum()} of {len(wrong)}")

    hands = cases.hands(folder)
    for name, saved in (("Mosquito wings", cases.wings(folder)), ("Hands", hands), ("Fishes", fishes)):
        upset = cases.with_a_tenth_upset(saved)[0]
        wrong = cases.astray(sm.Collection(upset).correspond(), upset, saved).sum()
        yield Figure(f"{name} with a tenth turned over or round: not put right", f"{wrong} of {len(saved) // 10}")
    even = cases.disagreement([hand.resample(200).points for hand in hands], hands)
    yield Figure(
        "Hands: disagreement in landmark spacings",
        f"{cases.disagreement(sm.Collection(hands).correspond(200).points, hands):.3f}",
        f"even spacing from the true first landmark: {even:.3f}",
    )


def speed():
    from fdasrsf import fdacurve

    fishes = cases.specimens(data_folder(), "fishes")[0]
    many = [sm.perturb.bend(fishes[k % len(fishes)], 0.02, seed=k) for k in range(2000)]
    small, large = (seconds(sm.Collection(many[:count]).correspond) for count in (200, 2000))
    yield Figure("`correspond`, 2,000 specimens over 200", f"{large / small:.1f} ({duration(large)})")

    hands = cases.hands(data_folder())
    curves = np.stack([hand.resample(100).points.T for hand in hands], axis=2)
    # The peer may take many minutes, so it is stopped early, and the ratio is then a lower bound.
    peer = multiprocessing.Process(target=fdacurve(curves, mode="C", N=100).karcher_mean)
    start = time.perf_counter()
    peer.start()
    peer.join(PATIENCE)
    theirs, name = time.perf_counter() - start, "fdasrsf's Karcher mean" + ", unfinished" * peer.is_alive()
    peer.kill()
    yield race("`correspond`, 40 hands", seconds(sm.Collection(hands).correspond), name, theirs)
