"""A match as a table."""

from typing import Any

import numpy as np
import pandas as pd

from shapematch.geometry.contour import Contour
from shapematch.matching.result import Match


def pairs_frame(match: Match) -> pd.DataFrame:
    """One row a pair. Each side gives its name, row, id or position along the outline, and coordinates."""
    columns: dict[str, Any] = {}
    sides = ("source", match.source, match.source_positions), ("target", match.target, match.target_positions)
    for (side, shape, positions), rows in zip(sides, match.pairs.T, strict=True):
        if shape.name is not None:
            columns[f"{side}_name"] = [shape.name] * len(rows)
        columns[f"{side}_row"] = rows
        if isinstance(shape, Contour):
            columns[f"{side}_position"] = (shape.positions if positions is None else positions)[rows]
        elif shape.ids is not None:
            columns[f"{side}_id"] = [shape.ids[row] for row in rows]
        dimensions = shape.points.shape[1]
        axes = "xyz" if dimensions <= 3 else [f"x{k + 1}" for k in range(dimensions)]
        columns |= {f"{side}_{axes[k]}": shape.points[rows, k] for k in range(dimensions)}
    return pd.DataFrame(columns | {"confidence": np.asarray(match.confidence)})
