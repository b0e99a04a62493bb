"""Files like a researcher's own, made from the built-in shapes, for practising on."""

from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
from PIL import Image, ImageDraw

from shapematch import datasets
from shapematch.geometry import perturb
from shapematch.geometry.contour import Contour

WIDTH, HEIGHT = 320, 260


def example_files() -> dict[str, bytes]:
    """Simulated photographs of four hands and two leaves, a table of landmarks, and one broken file."""
    rng = np.random.default_rng(0)
    files = {}
    for kind, count, colour in (("hand", 4, (165, 110, 80)), ("leaf", 2, (70, 125, 55))):
        for k in range(1, count + 1):
            posed = perturb.rotate(datasets.shape(kind, k), rng.uniform(-35, 35))
            files[f"{kind}-{k}.jpg"] = _photograph(posed, colour, rng)
    rows = ["specimen,landmark,x,y"]
    for name, degrees in (("A", 0), ("B", 50)):
        fish = perturb.noise(perturb.rotate(datasets.shape("fish"), degrees), 0.005, rng)
        landmarks = 80 * fish.points[:: len(fish) // 12]
        rows += [f"{name},L{k + 1},{landmarks[k, 0]:.2f},{landmarks[k, 1]:.2f}" for k in rng.permutation(12)]
    return files | {"landmarks.csv": "\n".join(rows).encode(), "leaf-3.jpg": b""}


def example_specimens() -> dict[str, bytes]:
    """Tables of fish outlines in a folder for each of two forms. Number 5 is mirrored, 8 upside down and 25 a stray."""
    rng, files = np.random.default_rng(0), {}
    for k in range(1, 26):
        form, depth = ("slender", 0.8) if k % 2 else ("deep", 1.2)
        outline = datasets.shape("fish" if k < 25 else "rabbit", k).resample(180)
        outline = outline.with_points(outline.points * (-1 if k == 5 else 1, depth) * rng.uniform(60, 100))
        rows = perturb.rotate(outline, rng.uniform(-8, 8) + 180 * (k == 8)).points
        files[f"{form}/fish-{k}.csv"] = "\n".join(["x,y", *(f"{x:.2f},{y:.2f}" for x, y in rows)]).encode()
    return files


def example_folder(files: dict[str, bytes] | None = None) -> Path:
    """A new temporary folder that holds these files, or else the example files.

    >>> sorted(file.name for file in example_folder().glob("hand*"))
    ['hand-1.jpg', 'hand-2.jpg', 'hand-3.jpg', 'hand-4.jpg']
    """
    folder = Path(mkdtemp(prefix="shapematch-examples-"))
    for name, data in (files or example_files()).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def _photograph(outline: Contour, colour: tuple[int, int, int], rng: np.random.Generator) -> bytes:
    """The shape on paper, lit from one side."""
    low, high = outline.points.min(axis=0), outline.points.max(axis=0)
    xy = (outline.points - (low + high) / 2) * [1, -1] * 0.88 * min((WIDTH, HEIGHT) / (high - low))
    scene = Image.new("RGB", (2 * WIDTH, 2 * HEIGHT), (240, 236, 226))
    ImageDraw.Draw(scene).polygon((2 * xy + (WIDTH, HEIGHT)).ravel().tolist(), fill=colour)
    lit = np.asarray(scene.reduce(2)) * np.linspace(1, 0.6, WIDTH)[:, None]
    grainy = np.clip(lit + rng.normal(0, 3, (HEIGHT, WIDTH, 1)), 0, 255)
    Image.fromarray(grainy.astype(np.uint8)).save(file := BytesIO(), "JPEG", quality=90)
    return file.getvalue()
