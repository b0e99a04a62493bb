"""Match two shapes as they are seen, and answer in their own coordinates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shapematch._numeric import Floats
from shapematch.geometry.contour import Contour
from shapematch.geometry.coordinates import spread
from shapematch.geometry.frames import Map, TangentPlane, flip, framed, to_flip
from shapematch.geometry.points import Points
from shapematch.geometry.transforms import fit
from shapematch.matching.result import Match
from shapematch.matching.settings import Settings

Shape = Contour | Points
Matcher = Callable[[Shape, Shape, Settings], Match]

WIDEST = 45  # degrees from a spherical field's middle to its farthest point


def match_as_seen(source: Shape, target: Shape, settings: Settings, matcher: Matcher) -> Match:
    """`matcher` gets two flat shapes in one frame."""
    shapes, flips = (source, target), to_flip([source.y_down, target.y_down])
    if not (any(flips) or any(map(_is_spherical, shapes))):
        return matcher(source, target, settings)
    frames = [_frame(shape, flipped) for shape, flipped in zip(shapes, flips, strict=True)]

    def in_frames(frames: list[Map], settings: Settings) -> Match:
        ours, theirs = (_moved(shape, frame) for shape, frame in zip(shapes, frames, strict=True))
        return _unframed(matcher(ours, theirs, settings), shapes, frames)

    if any(map(_is_spherical, shapes)):
        # Where the planes should touch is not known yet, so a first match is made on maps that keep shapes, not sizes.
        scaled = settings.model == "rigid" and settings.method is None
        rough = in_frames(frames, replace(settings, model="similarity") if scaled else settings)
        frames = _touching_the_match(rough, frames)
    return in_frames(frames, settings)


def _is_spherical(shape: Shape) -> bool:
    return isinstance(shape, Points) and shape.spherical


def _frame(shape: Shape, flipped: bool) -> Map:
    if not _is_spherical(shape):
        return flip(shape.points.shape[1], flipped)
    plane = TangentPlane.around(shape.points, conformal=True)
    if plane.reach(shape.points) > WIDEST:
        raise ValueError(
            f"{shape} reaches {plane.reach(shape.points):.0f} degrees from its middle, and a field wider than "
            f"{WIDEST} cannot be laid flat. Keep the points around the region that you want to match."
        )
    return plane


def _touching_the_match(rough: Match, frames: list[Map]) -> list[Map]:
    """Gnomonic planes amid the paired points. Against a photograph, the plane moves to where the camera pointed."""
    from scipy.optimize import least_squares

    pairs = rough.pairs[rough.confidence > 0.5]
    if len(pairs) < 4:
        return frames
    paired = [shape.points[rows] for shape, rows in zip((rough.source, rough.target), pairs.T, strict=True)]
    planes = {
        side: replace(frame, centre=TangentPlane.around(paired[side]).centre, conformal=False)
        for side, frame in enumerate(frames)
        if isinstance(frame, TangentPlane)
    }
    if len(planes) == 1:
        ((side, plane),) = planes.items()
        photograph, reach = frames[1 - side](paired[1 - side]), plane.reach(paired[side]) + 1e-9

        def shifted(offset: Floats) -> TangentPlane:
            return replace(plane, centre=plane.inverse(reach * offset))

        def misses(offset: Floats) -> Floats:
            sky = shifted(offset)(paired[side]) / reach
            return np.ravel(fit("similarity", sky, photograph)(sky) - photograph) / spread(photograph)

        planes[side] = shifted(least_squares(misses, np.zeros(2), bounds=(-2, 2), diff_step=1e-3, gtol=None).x)
    return [planes.get(side, frame) for side, frame in enumerate(frames)]


def _moved(shape: Shape, frame: Map) -> Shape:
    if isinstance(shape, Contour):
        return shape.with_points(frame(shape.points))
    return Points(frame(shape.points), ids=shape.ids, name=shape.name)


def _unframed(flat: Match, shapes: tuple[Shape, Shape], frames: list[Map]) -> Match:
    source, target = (
        given if isinstance(given, Points) else _moved(sampled, frame.inverse)
        for given, sampled, frame in zip(shapes, (flat.source, flat.target), frames, strict=True)
    )
    return replace(
        flat,
        source=source,
        target=target,
        transform=framed(frames[0], flat.transform, frames[1]),  # type: ignore[arg-type]
        carry=flat.carry and framed(frames[0], flat.carry, frames[1]),
        anchors=flat.anchors and (frames[0].inverse(flat.anchors[0]), frames[1].inverse(flat.anchors[1])),
        alternatives=tuple(_unframed(other, shapes, frames) for other in flat.alternatives),
    )
