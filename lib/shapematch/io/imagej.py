"""ImageJ's regions of interest, alone or in a set, in its own coordinates with y downwards."""

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from shapematch.io.options import Options, Shape

_OPEN = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE, ROI_TYPE.ANGLE)


def read_roi(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    roi = ImagejRoi.frombytes(data)
    closed = None if roi.roitype == ROI_TYPE.POINT else roi.roitype not in _OPEN
    parts = [np.asarray(xy, np.float64) for xy in roi.coordinates(multi=True)]
    keys = [f"{name}.{k + 1}" for k in range(len(parts))] if parts[1:] else [name]
    return {key: options.shape(xy, key, closed=closed, y_down=True) for key, xy in zip(keys, parts, strict=True)}
