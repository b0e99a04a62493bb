"""3D Slicer's landmarks, as .fcsv or .mrk.json. All are given in LPS, which is what Slicer now saves."""

import csv
import json
import re
from typing import Any

import numpy as np

from shapematch.io.options import Options, Shape, distinct, listing


def read_slicer(data: bytes, name: str, options: Options) -> dict[str, Shape]:
    text, shapes = "\n".join(map(str.strip, options.text(data).splitlines())), {}
    if header := dict(re.findall(r"^# *(columns|CoordinateSystem) *= *(\S+)", text, re.MULTILINE)):
        rows = csv.DictReader(re.findall(r"^[^#\r\n].*", text, re.MULTILINE), header["columns"].split(","))
        points = [{"label": row.get("label"), "position": [row[axis] for axis in "xyz"]} for row in rows]
        return {name: _landmarks(points, header.get("CoordinateSystem", "RAS"), name, options)}
    if '"markups"' not in text:
        raise ValueError("It is not a file of markups from 3D Slicer 4.4 or later. Convert it to CSV.")
    markups = json.loads(text)["markups"]
    for key, markup in zip(distinct(name for _ in markups), markups, strict=True):
        with options.specimen(key):
            shapes[key] = _landmarks(markup["controlPoints"], markup.get("coordinateSystem", "LPS"), key, options)
    return shapes


def _landmarks(points: list[dict[str, Any]], system: str, name: str, options: Options) -> Shape:
    ids = distinct(point.get("label") or str(k) for k, point in enumerate(points, 1))
    placed = {
        label: point["position"]
        for label, point in zip(ids, points, strict=True)
        if point.get("positionStatus", "defined") == "defined" and any(value != "" for value in point["position"])
    }
    if len(placed) < len(ids):
        options.doubt(name, f"Missing landmarks: {listing(label for label in ids if label not in placed)}.")
    xyz = np.array(list(placed.values()), np.float64).reshape(len(placed), 3)
    return options.shape(xyz * (-1, -1, 1) if system in ("RAS", "0") else xyz, name, ids=placed)
