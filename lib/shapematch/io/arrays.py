"""NumPy's .npy files: points, a stack of specimens, or a picture."""

import math
from io import BytesIO

import numpy as np
from numpy.lib import format as npy

from shapematch.geometry.points import MAX_DIMENSIONS
from shapematch.io.images.tracing import read_pixels
from shapematch.io.options import Options


def read_array(data: bytes, name: str, options: Options) -> None:
    file = BytesIO(data)
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.kind not in "buif":
        raise ValueError(f"It holds {dtype} values. Save a plain array of numbers; pickles are never loaded.")
    if math.prod(shape) * dtype.itemsize > len(data) - file.tell() or 0 in shape:
        raise ValueError(f"It declares shape {shape}, but is empty or cut short. Save it again.")
    array = np.load(BytesIO(data))
    grid = array.ndim >= 2 and min(shape[:2]) > MAX_DIMENSIONS
    if grid and (array.ndim == 2 or (dtype == np.uint8 and shape[2] in (3, 4))):
        read_pixels(array, name, options)
    elif shape[1:] == (1, 2):
        options.add(name, array, closed=True, y_down=True)
    elif array.ndim == 2 and (options.columns is not None or shape[1] in (2, 3)):
        options.add(name, array[:, list(options.columns or range(shape[1]))])
    elif array.ndim == 3 and shape[2] in (2, 3):
        for k, xy in enumerate(array):
            options.add(str(k), xy)
    else:
        raise ValueError(f"It has shape {shape}, and no rows of 2 or 3 coordinates. Transpose it, or pass columns=.")
