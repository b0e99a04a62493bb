"""Readers beside the usual ways to load the same files, and the tracer on simulated photographs."""

import tempfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

import shapematch as sm
from shapematch.io.images import trace
from shapematch.io.images.segmentation import object_field

from .harness import Figure, data_folder, duration, peak_megabytes, race, seconds


def object_mask(grey):
    return object_field(np.atleast_3d(grey)) > 0


def photograph(mask, rng):
    """The silhouette in a random colour on paper, with a lamp to one side, a soft shadow, grain and JPEG."""
    cover = ndimage.gaussian_filter(mask.astype(float), 0.8)[..., None]
    shade = 1 - rng.uniform(0, 0.2) * ndimage.gaussian_filter(np.roll(cover, 6, (0, 1)), (6, 6, 0))
    paper, ink = rng.uniform(200, 250, 3), rng.uniform(20, 150, 3)
    rows, columns = np.indices(mask.shape) / np.reshape(mask.shape, (2, 1, 1))
    light = 0.5 + 0.5 * np.exp(-((rows - rng.uniform()) ** 2 + (columns - rng.uniform()) ** 2) / 0.5)
    scene = ((1 - cover) * shade * paper + cover * ink) * light[..., None] + rng.normal(0, 4, cover.shape)
    Image.fromarray(scene.clip(0, 255).astype(np.uint8)).save(file := BytesIO(), "JPEG", quality=85)
    return Image.open(file)


def accuracy():
    rng, errors = np.random.default_rng(0), []
    for file in sorted((data_folder() / "kimia216").glob("*.bmp")):
        picture = Image.open(file).convert("L")
        mask = np.pad(object_mask(picture.resize((3 * picture.width, 3 * picture.height))), 25)
        truth, found = trace(mask).points, trace(photograph(mask, rng)).points
        errors.append(max(KDTree(a).query(b)[0].mean() for a, b in ((truth, found), (found, truth))))
    what = f"Outlines from {len(errors)} simulated photographs of Kimia shapes"
    yield Figure(f"{what}: median error", f"{np.median(errors):.2f} pixels")
    yield Figure(f"{what}: share with mean error below 1 pixel", f"{np.mean(np.less(errors, 1)):.1%}")
    found = sm.read_all(data_folder() / "photos")
    unsteady = sum("in doubt" in reason for reason in found.doubts.values())
    yield Figure("Objects in 6 real photographs", f"{len(found)}, of which {unsteady} are said to be in doubt")


def speed():
    with tempfile.TemporaryDirectory() as scratch:
        yield from images(Path(scratch))
        yield from tables(Path(scratch))
    for what, file in (
        ("Read an SVG silhouette", "svg/giraffa.svg"),
        ("Read a TPS file of two specimens", "morphometrics/differing_counts.tps"),
    ):
        yield Figure(what, duration(seconds(lambda file=file: sm.read_all(data_folder() / file))))


def images(folder):
    import cv2

    def opencv(file):
        grey = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
        mask = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1]
        return max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)

    with ZipFile(data_folder() / "mpeg7" / "MPEG7dataset.zip") as archive:
        bat = Image.open(BytesIO(archive.read("original/bat-1.gif"))).convert("L")
    photo = photograph(np.pad(object_mask(bat), 40), np.random.default_rng(0))
    for what, picture, name in (
        ("silhouette", bat, "a.png"),
        ("silhouette", bat.resize((2000, 2000), Image.Resampling.NEAREST), "b.png"),
        ("photograph", photo, "c.jpg"),
        ("photograph", photo.resize((4000, 3000)), "d.jpg"),
    ):
        picture.save(file := folder / name)
        what = f"Trace a {picture.width} x {picture.height} {what}"
        yield compared(what, file, "OpenCV, Otsu's threshold and whole pixels", opencv)


def tables(folder):
    for rows in (100, 10_000, 100_000):
        frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 2)).round(6), columns=["x", "y"])
        frame.to_csv(file := folder / "a.csv", index=False)
        yield compared(f"Read {rows:,} points from CSV", file, "pandas.read_csv", pd.read_csv)
    frame[:2000].to_excel(file := folder / "a.xlsx", index=False)
    yield compared("Read 2,000 points from xlsx", file, "pandas.read_excel", pd.read_excel)
    yield compared(
        "Read 126 specimens in long form",
        data_folder() / "morphometrics" / "data_outline_mosquito_wings.csv",
        "pandas.read_csv and groupby",
        lambda file: {k: rows[["x", "y"]].to_numpy() for k, rows in pd.read_csv(file).groupby("specimen_id")},
        sm.read_all,
    )


def compared(what, file, peer, theirs, ours=sm.read):
    time = seconds(lambda: ours(file))
    return race(
        f"{what} (peak {peak_megabytes(lambda: ours(file)):.1f} MB)",
        time,
        peer,
        seconds(lambda: theirs(file)),
    )
