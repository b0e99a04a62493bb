"""ImageJ's regions of interest, alone or in a set, in its own coordinates with y downwards."""

from io import BytesIO

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from shapematch.io.options import Options, Shape
from shapematch.io.sources import zip_files

_OPEN = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE, ROI_TYPE.ANGLE)


def read_roi(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    roi = ImagejRoi.frombytes(data)
    closed = None if roi.roitype == ROI_TYPE.POINT else roi.roitype not in _OPEN
    parts = [np.asarray(xy, np.float64) for xy in roi.coordinates(multi=True)]
    keys = [f"{name}.{k + 1}" for k in range(len(parts))] if parts[1:] else [name]
    return {key: options.shape(xy, key, closed=closed, y_down=True) for key, xy in zip(keys, parts, strict=True)}


def read_roi_set(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    """A zip that lies among other files."""
    files = zip_files(BytesIO(data), name)
    shapes: dict[str, Shape] = {}
    if not all(path.lower().endswith(".roi") for path in files):
        raise ValueError("A zip among other files is read only if it is an ImageJ ROI set. Unpack it.")
    for path, load in files.items():
        with options.specimen(path[:-4]):
            shapes |= read_roi(load(), path[:-4], options)
    return shapes
