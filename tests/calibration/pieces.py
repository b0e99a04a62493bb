"""The network that weighs seams, in `matching/parts/seam_weights.txt`, by logistic regression on trial joins.

Built-in shapes and a rectangle, of seeds 0 to 159, are broken into 12 by cracks, cells, waves and zigzags. The pieces
get 120 to 600 vertices, and jitter, wobble or worn edges. A quarter of the heaps lose up to three pieces, and half of
those gain a stranger. Each heap is put together rightly, and at several stages the joins on offer are tried and
recorded. The shipped weights choose those joins, so each fit differs a little from the last.

`python -m tests.calibration.pieces` fits the weights, writes the file, and prints how they do on other seeds. They are
too many for `fitted.py`.
"""

from pathlib import Path
from unittest.mock import patch

import numpy as np
import shapely
from scipy.special import expit
from tests.benchmarks.piece_cases import SQUARE, cells, jittered, waves, zigzags

import shapematch as sm
from shapematch.experiments.pieces import scattered, shattered
from shapematch.geometry.transforms import procrustes
from shapematch.matching.parts import clues, seams
from shapematch.matching.parts.joins import THOROUGH, distinct, search
from shapematch.matching.parts.pieces import Pieces, after, undone
from shapematch.retrieval.assembly import layout as layouts

SEEDS, UNITS, UPDATES, BATCH, DECAY = range(160), 24, 60_000, 1024, 2e-4


def main():
    clues.WEIGHTS = trained(*_recorded(SEEDS))
    header = "Written by `python -m tests.calibration.pieces`."
    np.savetxt(Path(clues.__file__).with_name("seam_weights.txt"), clues.WEIGHTS, "%6.3f", header=header)
    inputs, counts, clashes, right, shares = _recorded(range(500, 516))
    odds = np.add.reduceat(clues.weighed(inputs), counts.cumsum() - counts) - clashes - clues.EVEN
    print("| Log odds | Trials | Right |\n|---|---|---|")
    for low in range(-6, 6, 2):
        rows = (low <= odds) & (odds < low + 2)
        share = np.average(right[rows], weights=shares[rows])
        print(f"| {low} to {low + 2} | {shares[rows].sum():.0f} | {share:.1%} |")


def trained(inputs, counts, clashes, right, shares):
    """The weights as `clues.WEIGHTS` holds them, by Adam. A trial is a run of `counts` seams."""
    rng, mean, spread = np.random.default_rng(0), inputs.mean(axis=(0, 1)), inputs.std(axis=(0, 1))
    inputs, firsts = np.dstack([(inputs - mean) / spread, np.ones(inputs.shape[:2])]), counts.cumsum() - counts
    weights = np.vstack([rng.normal(0, 0.2, (inputs.shape[2], UNITS)), 0.2 * (-1) ** np.arange(UNITS)])
    drift, power = np.zeros((2, *weights.shape))
    for update in range(UPDATES):
        batch = rng.choice(len(counts), BATCH)
        sizes = counts[batch]
        starts = sizes.cumsum() - sizes
        ends = inputs[(firsts[batch] - starts).repeat(sizes) + np.arange(sizes.sum())].reshape(-1, inputs.shape[2])
        hidden = np.maximum(ends @ weights[:-1], 0)
        odds = np.add.reduceat(hidden @ weights[-1], 2 * starts) - clashes[batch] - clues.EVEN
        errors = (shares[batch] * (expit(odds) - right[batch]) / BATCH).repeat(2 * sizes)
        slope = np.vstack([ends.T @ (errors[:, None] * weights[-1] * (hidden > 0)), errors @ hidden]) + DECAY * weights
        drift, power = 0.9 * drift + 0.1 * slope, 0.99 * power + 0.01 * slope**2
        weights -= 0.02 * (1 - update / UPDATES) * drift / (np.sqrt(power) + 1e-7)
    unscaled = weights[:-2] / spread[:, None]
    return np.vstack([unscaled, weights[-2] - mean @ unscaled, weights[-1]])


def _recorded(seeds):
    records = [record for seed in seeds for heap in _heaps(seed) for record in _trials(*heap)]
    return [*map(np.concatenate, zip(*records, strict=True))]


def _heaps(seed):
    """One heap for each way of breaking: its pieces, their true places, and a source of chance."""
    rng, kinds = np.random.default_rng(seed), sm.datasets.CLASSES
    for breaker in (shattered, cells, waves, zigzags):
        truth = breaker(SQUARE if rng.random() < 0.15 else sm.datasets.shape(kinds[seed % len(kinds)], seed), 12, seed)
        size, damage = np.median([piece.length for piece in truth]), rng.choice(4, p=[0.45, 0.25, 0.15, 0.15])
        if rng.random() < 0.25:
            stranger = breaker(sm.datasets.shape(rng.choice(kinds), seed + 1), 12, rng)[rng.integers(8)]
            truth = [truth[k] for k in rng.permutation(len(truth))[rng.integers(1, 4) :]]
            truth += [sm.Contour(stranger.points / stranger.length * size + 100 * size)] * rng.integers(2)
        if damage == 3:
            depths = size * rng.uniform(0, [0.003, 0.008])
            truth = [_worn(piece, *depths) for piece in truth]
        vertices = rng.choice([120, 200, 300, 300, 600])
        truth = [piece.resample(vertices) for piece in truth]
        if damage < 2:
            yield jittered(truth, rng.uniform(0, 0.002) * rng.integers(2) if damage else 0.003, rng), truth, rng
        else:
            yield scattered(truth, rng.uniform(0.0003, 0.003 if damage == 2 else 0.0015), seed=rng), truth, rng


def _worn(piece, depth, rounding):
    parts = shapely.get_parts(shapely.Polygon(piece.points).buffer(0).buffer(-depth - rounding).buffer(rounding))
    return sm.Contour(parts[shapely.area(parts).argmax()].exterior.coords) if shapely.area(parts).any() else piece


def _trials(heap, truth, rng):
    """For each stage: the network's inputs, and each trial's seams, clash, truth and share of the trials on offer."""
    pieces = Pieces(heap)
    layout, places = layouts.Layout(pieces), _true_poses(pieces, heap, truth)
    for stage in (len(heap), 7, 4, 3, 2):
        if stage in (len(heap), 4):
            finds = THOROUGH * (1 + (stage == 4))
            fits = search(pieces, np.arange(len(heap)), layout.groups, layout.free, False, finds)
            fits = distinct(pieces, fits.rows(fits.scores > 0))
            errors = _errors(fits.poses, after(undone(places[fits.pairs[:, 1] // 2]), places[fits.pairs[:, 0] // 2]))
        good = np.flatnonzero(errors < 1)
        for k in good[np.argsort(rng.normal(-fits.scores[good], 2))]:
            if layout.group_count > stage and layout.open(fits.rows([k])):
                layout = layout.merged(fits.rows([k]), 0.0)
        # Most wrong joins are hopeless, so a sample of them stands for the rest. Near misses are left out.
        chances = np.where(errors < 1, 1, np.clip(np.exp(0.7 * (fits.scores - 7)) * (1 + 4 * (stage < 5)), 0.03, 1))
        rows = np.flatnonzero(layout.open(fits) & (rng.random(len(errors)) < chances) & (np.abs(errors - 1.3) > 0.3))
        if not len(rows):
            return
        rows = rows[np.isfinite(layout.odds(fits.rows(rows))[0])]
        if not len(rows):
            continue
        trials, pairs, poses = layout._meeting(*layout._moved(fits.rows(rows)))
        with patch.object(seams, "weighed", wraps=clues.weighed) as weighed:
            made = seams.seat(pieces, pairs, poses, trials, layout.free)[1]
        touching = made["steps"][:, 0] > 0
        counts, clashes = (np.bincount(trials, values) for values in (touching, made["clash"]))
        columns = counts.astype(int), clashes, errors[rows] < 1, 1 / chances[rows]
        yield weighed.call_args.args[0][touching].astype(np.float32), *(column[counts > 0] for column in columns)


def _true_poses(pieces, heap, truth):
    homes = (procrustes(piece.points, truth[name].points, scaling=False) for name, piece in heap.items())
    maps = [home @ frame.inverse for home, frame in zip(homes, pieces.frames[::2], strict=True)]
    return np.array([np.array([each.matrix[:, 0], each.translation]) @ [1, 1j] / each.scale for each in maps])


def _errors(poses, true):
    """In units of four steps at the centre of either piece, or of 0.15 radians."""
    shifts = np.minimum(np.abs(poses - true), np.abs(undone(poses) - undone(true)))[:, 1]
    return np.maximum(shifts / 4, np.abs(np.angle(poses[:, 0] / true[:, 0])) / 0.15)


if __name__ == "__main__":
    main()
