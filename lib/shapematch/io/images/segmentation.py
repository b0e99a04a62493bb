"""Which pixels are the object: a field that is positive on it and crosses zero at its edge."""

from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from shapematch._numeric import Bools, Floats
from shapematch.geometry.coordinates import signed_area
from shapematch.io.images.boundaries import outer_boundaries
from shapematch.io.options import Foreground

Pixels = NDArray[Any]

SAMPLES = 64  # along each side, for estimating the background
CHROMA = 2.0  # a change of hue counts double, because a shadow changes brightness alone
STEP, FAINTEST = 1.3, 1.7  # the ratio of one trial level of the edge to the next, and of the last to the noise
BLANK = "The image is blank: it needs an object that stands out from a plain background."


def object_field(pixels: Pixels, foreground: Foreground | None = None, threshold: float | None = None) -> Floats:
    """`pixels` has shape (rows, columns, channels), with one channel or three."""
    colour = plain_background(pixels)
    contrast, noise = _under_uneven_light(pixels) if colour is None else (_contrast(pixels, colour), 0.0)
    if not contrast.max() > 5 * noise:
        raise ValueError(BLANK)
    level = np.float32(_edge_level(contrast, noise, threshold))
    field: Floats = np.subtract(contrast, level, out=contrast)
    np.minimum(field, level, out=field)  # or the darkest parts would bulge outwards
    inside = field > 0
    if foreground is None:
        inverted = _is_surround(inside)
    else:
        inverted = (pixels[inside].mean() < pixels[~inside].mean()) != (foreground == "dark")
    return -field if inverted else field


def border(image: Pixels) -> Pixels:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def plain_background(pixels: Pixels) -> Floats | None:
    """The colour of the background if it is exactly even, as in a mask or a drawing."""
    rim = border(pixels).astype(np.float32)
    colour: Floats = rim[np.argsort(rim.sum(axis=1))[len(rim) // 2]]
    gaps = np.abs(rim - colour).max(axis=1)
    faint = (gaps > 0) & (gaps < 0.25 * (float(pixels.max()) - float(pixels.min())))
    return colour if faint.mean() < 0.05 and (gaps == 0).mean() > 0.3 else None


def _contrast(pixels: Pixels, background: Floats) -> Floats:
    change = np.subtract(pixels, background, dtype=np.float32)
    if change.shape[-1] == 1:
        return np.abs(change[..., 0], out=change[..., 0])
    brightness, total = change @ (thirds := np.full(3, 1 / 3, np.float32)), np.square(change, out=change) @ thirds
    return np.asarray(np.sqrt(np.abs(CHROMA**2 * total - (CHROMA**2 - 1) * brightness**2)))


def _under_uneven_light(pixels: Pixels) -> tuple[Floats, float]:
    """The contrast against a smooth surface fitted to the background, and the scatter about that surface."""
    smooth = scipy.ndimage.gaussian_filter(pixels, (1, 1, 0), output=np.float32)
    sampled = np.ix_(*(np.linspace(0, n - 1, SAMPLES).round().astype(int) for n in pixels.shape[:2]))
    weights, plain = _fit_background(smooth[sampled])
    down, across = (_powers(n).astype(np.float32) for n in pixels.shape[:2])
    background = np.tensordot(down, across @ weights.astype(np.float32), 1)
    brightest = max(-(low := smooth.min()), high := smooth.max())
    contrast = _contrast(smooth, background) / brightest
    light = np.maximum(background[..., background.shape[2] // 2] / brightest, 0.3)
    # A lamp scales the contrast with the background, whereas glare brightens the background alone.
    strong = contrast[sampled] > 0.25 * contrast[sampled].max()
    logs = np.log(contrast[sampled][strong])
    if strong.any() and (logs - np.log(light[sampled][strong])).std() < logs.std():
        contrast /= light
    return contrast, float(1.5 * np.median(contrast[sampled][plain]) + 0.002 * (high - low) / brightest)


def _powers(n: int) -> Floats:
    return np.polynomial.legendre.legvander(np.linspace(-1, 1, n), 4)


def _fit_background(sample: Floats) -> tuple[Floats, Bools]:
    """Trimmed least squares: begin with the border, then take in whatever the surface explains."""
    terms = np.kron(_powers(SAMPLES), _powers(SAMPLES))
    degrees = np.add.outer(range(5), range(5)).ravel()
    colours = sample.reshape(SAMPLES**2, -1)
    rim = np.pad(np.zeros((SAMPLES - 6, SAMPLES - 6), bool), 3, constant_values=True).ravel()
    misfit = _contrast(colours, np.median(colours[rim], axis=0))
    for step, degree in enumerate((1, 1, 2, 2, 2, 2, 4, 4, 4, 4)):
        typical = np.median(misfit[rim])
        plain = rim & (misfit <= 1.5 * typical) if step < 4 else misfit <= 4 * typical + 0.01 * np.ptp(colours)
        used = terms.compress(plain, axis=0) * (degrees <= degree)
        weights = np.linalg.solve(used.T @ used + 1e-6 * np.eye(len(degrees)), used.T @ colours.compress(plain, axis=0))
        misfit = _contrast(colours, terms @ weights)
    return weights.reshape(5, 5, -1), plain.reshape(SAMPLES, SAMPLES)


def _edge_level(contrast: Floats, noise: float, share: float | None) -> float:
    """Half the contrast of the object, or lower if it has a pale part with a steadier edge than that."""
    values = contrast[contrast > 5 * noise]
    values = np.sort(values[:: 1 + len(values) // 50_000])
    tone = float(values[-1])
    for _ in range(8):  # towards the median of the values above half of that median
        tone = float(values[(np.searchsorted(values, np.float32(tone / 2)) + len(values) - 1) // 2])
    if share is not None or (not noise and values[0] >= tone / 2):
        return (share or 0.5) * tone
    levels = max(tone / 2, 5 * noise) / STEP ** np.arange(-1, 12)
    levels = levels[levels > FAINTEST * noise]
    traced = [outer_boundaries(_coarse(contrast)[0] - np.float32(level)) for level in levels]
    areas = np.array([sum(map(signed_area, outlines)) for outlines in traced]) + 1
    # A shadow that closes a gap adds area but no pixels. Only a line that closes an outline may do so.
    added = np.minimum(np.diff(areas), np.diff([np.count_nonzero(_coarse(contrast)[0] > level) for level in levels]))
    change, best = np.append(0, np.abs(areas[2:] - areas[:-2]) / areas[1:-1]), 1
    for k in range(2, len(levels) - 1):
        # A blurred edge or a soft shadow also adds area, but only a little at each level.
        leap = (np.diff(areas) if areas[k] > 2 * areas[best] else added)[best:k].max() - sum(map(len, traced[k])) / 2
        if leap > 0.025 * areas[best] and change[k] < max(change[best] / 3, 0.02):
            best = k
    return float(levels[best])


def unsteady(field: Floats, outlines: list[Floats]) -> list[bool]:
    """Whether much of each outline moves far when the level of the edge is somewhat lower or higher."""
    small, step = _coarse(field)
    shifts = min(small.max(), -small.min()) * np.array([-0.4, 0.25], np.float32)
    if np.array_equal(small > shifts[0], small > shifts[1]):
        return [False] * len(outlines)
    others = [step * np.vstack([(-9, -9), *outer_boundaries(small - shift, 0.001)]) for shift in shifts]
    trees = list(map(scipy.spatial.KDTree, others))
    moves = [max(np.quantile(tree.query(xy[:: 1 + len(xy) // 400])[0], 0.95) for tree in trees) for xy in outlines]
    return list(map(bool, moves > 2 * step + 0.02 * np.abs(list(map(signed_area, outlines))) ** 0.5))


def _coarse(field: Floats) -> tuple[Floats, int]:
    step = 1 + int(field.size**0.5) // 600
    return field[::step, ::step], step


def _is_surround(inside: Bools) -> bool:
    """Whether these pixels are the scraps round a tightly cropped object, which then fills the border."""
    if border(inside).mean() < 0.02:
        return False
    pieces = scipy.ndimage.label(inside, np.ones((3, 3)))[0]
    areas = np.bincount(pieces.ravel())[1:]
    outer = areas[np.setdiff1d(border(pieces), [0]) - 1]
    if outer.max() > 0.8 * outer.sum() or outer.sum() < 0.5 * areas.sum():
        return False
    rest = np.bincount(scipy.ndimage.label(~inside, np.ones((3, 3)))[0].ravel())[1:]
    return bool(rest.max(initial=0) > 0.95 * rest.sum())
