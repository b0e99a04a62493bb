"""ImageJ's regions of interest, alone or in a set, in its own coordinates with y downwards."""

import numpy as np
import shapely
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from shapematch.io.options import Options

_OPEN = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE, ROI_TYPE.ANGLE)


def read_roi(data: bytes, name: str, options: Options) -> None:
    roi = ImagejRoi.frombytes(data)
    parts = [np.asarray(xy, np.float64) for xy in roi.coordinates(multi=True)]
    if roi.composite:  # a ring that lies within an even number, itself included, is a hole
        rings = [shapely.Polygon(xy).buffer(0) for xy in parts]
        depths = np.bincount(shapely.STRtree(rings).query(rings, "within")[0], minlength=len(rings))
        parts = [xy for xy, depth in zip(parts, depths, strict=True) if depth % 2]
    if ROI_OPTIONS.SPLINE_FIT in roi.options or roi.rounded_rect_arc_size:
        options.doubt(name, "ImageJ shows it rounded, but saves only these corners. Use Selection > Interpolate.")
    if any(marks is not None and np.ptp(marks) for marks in (roi.counters, roi.counter_positions)):
        options.doubt(name, "Its points belong to several counters or slices, and are taken as one set.")
    closed = None if roi.roitype == ROI_TYPE.POINT else roi.roitype not in _OPEN
    for k, xy in enumerate(parts, 1):
        options.add(f"{name}.{k}" if parts[1:] else name, xy, closed, y_down=True)
