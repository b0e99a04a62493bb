"""3D Slicer's landmarks, as .fcsv or .mrk.json. All are given in LPS, which is what Slicer now saves."""

import csv
import json
import re
from typing import Any
from unicodedata import normalize

import numpy as np

from shapematch.io.options import Options, distinct


def read_slicer(data: bytes, name: str, options: Options) -> None:
    text = "\n".join(map(str.strip, options.text(data).splitlines()))
    if columns := re.search(r"(?m)^\W*columns *= *(.+)", text):
        rows = csv.DictReader(re.findall(r'(?m)^(?!"?#).*\d.*', text), re.findall(r"\w+", columns[1]))
        points = [{"label": row.get("label"), "position": [row[k] or "nan" for k in "xyz"]} for row in rows]
        system = "LPS" if re.search(r"CoordinateSystem *= *(LPS|IJK|1|2)", text) else "RAS"
        markups: list[Any] = [{"controlPoints": points, "coordinateSystem": system}]
    elif '"markups"' in text:
        markups = json.loads(text)["markups"]
    else:
        raise ValueError("It is not a file of markups from 3D Slicer 4.4 or later. Convert it to CSV.")
    for key, markup in zip(distinct(name for _ in markups), markups, strict=True):
        points = markup.get("controlPoints", [])
        xyz = [p["position"] if p.get("positionStatus", "defined") == "defined" else [np.nan] * 3 for p in points]
        signs = (-1, -1, 1) if markup.get("coordinateSystem") == "RAS" else 1
        ids = distinct(normalize("NFC", str(point.get("label") or k)) for k, point in enumerate(points, 1))
        options.add(key, np.array(xyz, np.float64).reshape(len(ids), 3) * signs, ids=ids)
