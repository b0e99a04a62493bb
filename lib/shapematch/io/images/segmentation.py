"""Which pixels are the object: a field that is positive on it and crosses zero at its edge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapematch._numeric import Bools, Floats
from shapematch.io.options import Foreground

Pixels = NDArray[Any]

SAMPLES = 64  # along each side, for estimating the background
CHROMA = 2.0  # a change of hue counts double, because a shadow changes brightness alone


class BlankImageError(ValueError):
    def __init__(self) -> None:
        super().__init__("The image is blank: it needs an object that stands out from a plain background.")


def object_field(pixels: Pixels, foreground: Foreground | None, threshold: float | None) -> Floats:
    """`pixels` has shape (rows, columns, channels), with one channel or three."""
    colour = plain_background(pixels)
    contrast, noise = _under_uneven_light(pixels) if colour is None else (_contrast(pixels, colour), 0.0)
    if not contrast.max() > 5 * noise:
        raise BlankImageError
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
    brightness = change @ np.full(3, 1 / 3, np.float32)
    total = np.einsum("...c,...c->...", change, change) / 3
    return np.asarray(np.sqrt(np.abs(CHROMA**2 * total - (CHROMA**2 - 1) * brightness**2)))


def _under_uneven_light(pixels: Pixels) -> tuple[Floats, float]:
    """The contrast against a smooth surface fitted to the background, and the scatter about that surface."""
    from scipy.ndimage import gaussian_filter

    smooth = gaussian_filter(pixels, (1, 1, 0), output=np.float32)
    rows, columns = (np.linspace(0, n - 1, SAMPLES).round().astype(int) for n in pixels.shape[:2])
    sampled = np.ix_(rows, columns)
    weights, plain = _fit_background(smooth[sampled])
    down, across = (_powers(n).astype(np.float32) for n in pixels.shape[:2])
    background = np.tensordot(down, across @ weights.astype(np.float32), 1)
    brightest = np.abs(smooth).max()
    contrast = _contrast(smooth, background) / brightest
    light = np.maximum(background[..., background.shape[2] // 2] / brightest, 0.3)
    if _dims_with_the_light(contrast[sampled], light[sampled]):
        contrast /= light
    return contrast, float(1.5 * np.median(contrast[sampled][plain]) + 0.002 * np.ptp(smooth) / brightest)


def _dims_with_the_light(contrast: Floats, light: Floats) -> bool:
    """A lamp scales the contrast with the background, whereas glare brightens the background alone."""
    strong = contrast > 0.25 * contrast.max()
    return bool(strong.any() and np.log(contrast / light + 1e-9)[strong].std() < np.log(contrast[strong]).std())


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
        used = terms[plain] * (degrees <= degree)
        # The penalty keeps the surface calm where the object hides it.
        stiffness = np.diag(1e-6 + 1e-4 * len(used) * np.maximum(degrees - 2, 0))
        weights = np.linalg.solve(used.T @ used + stiffness, used.T @ colours[plain])
        misfit = _contrast(colours, terms @ weights)
    return weights.reshape(5, 5, -1), plain.reshape(SAMPLES, SAMPLES)


def _edge_level(contrast: Floats, noise: float, share: float | None) -> float:
    """Half the contrast of the object, or of its palest part that has an edge of its own."""
    floor = 5 * noise
    values = contrast[contrast > floor]
    values = np.sort(values[:: 1 + len(values) // 50_000])

    def below(level: float) -> int:
        return int(np.searchsorted(values, np.float32(level)))

    def typical(top: int) -> float:
        """The median of the values above half of that median, among the first `top`."""
        tone = float(values[top - 1])
        for _ in range(8):
            tone = float(values[(below(tone / 2) + top - 1) // 2])
        return tone

    tone = typical(len(values))
    if share is not None:
        return share * tone
    while (rest := below(0.6 * tone)) > 0.03 * (len(values) - rest):
        pale = typical(rest)
        # A pale part is a plateau. The slope of a blurred edge or a soft shadow has every level alike.
        plateau, slope = below(1.2 * pale) - below(0.8 * pale), below(0.7 * pale) - below(0.3 * pale)
        if pale < 2.5 * floor or plateau < max(2 * slope, 0.03 * (len(values) - rest)):
            break
        tone = pale
    if values[0] < tone / 2 and _is_line_drawing(contrast > tone / 2):
        tone /= 2  # a pencil line fades in places, and one gap would open the outline
    return max(tone / 2, floor)


def _is_line_drawing(inside: Bools) -> bool:
    area = np.count_nonzero(inside)
    edge = np.count_nonzero(inside[1:] != inside[:-1]) + np.count_nonzero(inside[:, 1:] != inside[:, :-1])
    return bool(area < 3 * edge and edge**2 > 300 * area)


def _is_surround(inside: Bools) -> bool:
    """Whether these pixels are the scraps round a tightly cropped object, which then fills the border."""
    if border(inside).mean() < 0.02:
        return False
    from scipy.ndimage import label

    pieces = label(inside, np.ones((3, 3)))[0]
    areas = np.bincount(pieces.ravel())[1:]
    outer = areas[np.setdiff1d(border(pieces), [0]) - 1]
    if outer.max() > 0.8 * outer.sum() or outer.sum() < 0.5 * areas.sum():
        return False
    rest = np.bincount(label(~inside, np.ones((3, 3)))[0].ravel())[1:]
    return bool(rest.max(initial=0) > 0.95 * rest.sum())
