"""A few Chinese characters that share components, as in Fig. 32."""

import numpy as np
from PIL import Image, ImageDraw

from shapematch._numeric import Bools, Floats
from shapematch.geometry.points import Points
from shapematch.io.images.skeletons import skeleton_points

PIXELS, BRUSH = 256, 9

# Strokes are lines through x,y points in a box of 100 x 100, with y downwards.
STROKES = {
    "woman": "45,0 36,32 18,62 52,76 88,94; 80,28 72,56 52,80 8,100; 0,30 100,26",
    "child": "14,6 82,4 52,28; 52,28 54,60 52,98 30,92; 0,52 100,50",
    "horse": "10,4 74,4 68,52; 26,22 20,52 96,52 92,84 82,100 60,94; 0,76 72,74",
    "stone": "4,6 100,4; 50,5 32,40 0,68; 30,46 30,100; 30,46 90,46 88,98; 30,88 88,88",
    "tree": "2,27 98,25; 54,0 54,100; 52,28 32,54 0,76; 58,42 94,60",
    "inch": "0,28 100,26; 70,0 70,98 44,92; 18,46 36,66",
    "sun": "8,6 8,100; 8,8 92,8 92,98; 8,48 92,48; 8,90 92,90",
}

LEFT, RIGHT = (6, 6, 38, 88), (50, 8, 44, 86)
#: The glyph, and the left, top, width and height of each component's box.
LAYOUTS = {
    "good": ("好", {"woman": LEFT, "child": RIGHT}),
    "mother": ("妈", {"woman": (5, 7, 40, 85), "horse": (51, 10, 43, 83)}),
    "code": ("码", {"stone": (5, 13, 37, 70), "horse": (49, 8, 46, 86)}),
    "village": ("村", {"tree": LEFT, "inch": RIGHT}),
    "time": ("时", {"sun": (8, 15, 29, 66), "inch": (46, 6, 48, 87)}),
}
CHARACTERS = tuple(LAYOUTS)


def character_image(name: str) -> Bools:
    """A character as a picture of 256 x 256 pixels, True where there is ink.

    >>> character_image("good").shape
    (256, 256)
    """
    left, right = components(name)
    return _ink(name, left) | _ink(name, right)


def character(name: str, count: int = 200, seed: int = 0) -> Points:
    """Random points on the skeleton of one of `CHARACTERS`. Each point's id names its component.

    "good" 好 and "mother" 妈 share 女 (woman), "mother" and "code" 码 share 马 (horse), and "village" 村 and
    "time" 时 share 寸 (inch).

    >>> sorted(set(character("good").ids))
    ['child', 'woman']
    """
    cloud = skeleton_points(character_image(name), count, seed)
    columns, rows = cloud.points.astype(int).T
    left, right = components(name)
    ids = np.where(_ink(name, left)[rows, columns], left, right).tolist()
    return Points(cloud.points, ids=ids, name=name, y_down=True)


def components(name: str) -> dict[str, Floats]:
    """The corner and the size, in pixels, of each component's box."""
    if name not in LAYOUTS:
        raise ValueError(f"There is no character {name!r}. Choose from {', '.join(CHARACTERS)}.")
    return {part: np.reshape(box, (2, 2)) * PIXELS / 100 for part, box in LAYOUTS[name][1].items()}


def _ink(name: str, component: str) -> Bools:
    corner, size = components(name)[component]
    image = Image.new("1", (PIXELS, PIXELS))
    for stroke in STROKES[component].split(";"):
        xy = corner + size * np.array([point.split(",") for point in stroke.split()], float) / 100
        ImageDraw.Draw(image).line(xy.ravel().tolist(), fill=1, width=BRUSH, joint="curve")
    return np.asarray(image)
