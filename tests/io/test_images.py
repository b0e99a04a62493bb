import re
import struct
import zlib
from zipfile import ZipFile

import numpy as np
import pytest
import skimage
from PIL import Image, ImageDraw
from scipy import ndimage
from skimage.measure import find_contours

import shapematch as sm
from shapematch.geometry.coordinates import signed_area
from shapematch.io.images import trace
from shapematch.io.images.boundaries import outer_boundaries

ROWS, COLUMNS = np.mgrid[:180, :240]


def depth(x, y):
    """About how far a point lies inside a lopsided flower."""
    angle = np.arctan2(y - 85.3, x - 130.6)
    return 52 + 10 * np.cos(5 * angle) + 6 * np.sin(2 * angle) - np.hypot(x - 130.6, y - 85.3)


COVER = np.clip(depth(COLUMNS, ROWS) + 0.5, 0, 1)
MASK = COVER > 0.5


def error(contour):
    return np.abs(depth(*contour.points.T)).max()


def grey(values):
    return Image.fromarray(np.clip(values, 0, 255).round().astype(np.uint8))


def saved(folder, image, name="flower.png", **options):
    image.save(folder / name, **options)
    return folder / name


@pytest.mark.parametrize("seed", range(20))
def test_boundaries_agree_with_scikit_image(seed):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(30, 40)), seed % 3)
    field = np.pad(field, 1, constant_values=-1.0)
    field = np.where(ndimage.binary_fill_holes(field > 0), np.abs(field), field)
    theirs = find_contours(field, 0, fully_connected="high")
    ours = outer_boundaries(field, 0)
    assert sorted(map(signed_area, ours)) == pytest.approx(sorted(abs(signed_area(xy)) for xy in theirs), abs=1e-4)


def test_soft_edges_are_traced_within_a_fraction_of_a_pixel():
    assert error(trace(COVER)) < 0.3
    assert error(trace(MASK)) < 0.9


def test_length_does_not_depend_on_slant():
    disc = trace(np.hypot(COLUMNS - 120, ROWS - 90) < 70)
    assert disc.length == pytest.approx(2 * np.pi * 70, rel=0.02)


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "TIF", "webp", "pgm"])
@pytest.mark.parametrize(("paper", "ink"), [(0, 255), (250, 0), (120, 170)])
def test_formats_and_polarities(tmp_path, suffix, paper, ink):
    flower = sm.read(saved(tmp_path, grey(paper + (ink - paper) * MASK), f"flower.{suffix}"))
    assert (flower.name, flower.closed, flower.y_down) == ("flower", True, True)
    assert error(flower) < 1.3


@pytest.mark.parametrize(
    ("pixels", "suffix"),
    [
        (MASK, "png"),
        (MASK.astype(np.uint8), "png"),
        ((1000 + 3000 * COVER).astype(np.uint16), "png"),
        ((60000 - 50 * COVER).astype(">u2"), "tif"),
        ((COVER * 1e-9).astype(np.float32), "tif"),
        (np.dstack([np.zeros((180, 240, 3)), 255 * COVER]).astype(np.uint8), "png"),
        (np.dstack([COLUMNS, 255 * COVER]).astype(np.uint8), "png"),
        (np.dstack([255 * MASK] * 3 + [255 * (ROWS + COLUMNS > 3)]).astype(np.uint8), "png"),
        (np.where(MASK[..., None], (200, 60, 60), (60, 131, 60)).astype(np.uint8), "png"),
        (np.where(MASK, np.where(COLUMNS > 130, 0, 190), 255).astype(np.uint8), "png"),
    ],
    ids=["1-bit", "0-1", "16-bit", "big-endian", "float", "rgba", "la", "round-corner", "hue", "two-tone"],
)
def test_kinds_of_pixel(tmp_path, pixels, suffix):
    assert error(sm.read(saved(tmp_path, Image.fromarray(pixels), f"a.{suffix}"))) < 1.2


def test_holes_and_specks_are_ignored():
    mask = MASK & (np.hypot(COLUMNS - 130, ROWS - 85) > 20)
    mask[80:90, 125:135] = mask[0, :9] = mask[150:160, 10:20] = True
    assert error(trace(mask)) < 0.9


def test_a_diagonal_thread_connects():
    mask = np.eye(40, dtype=bool)
    mask[:10, :10] = mask[30:, 30:] = True
    assert np.ptp(trace(np.pad(mask, 3)).points, axis=0) == pytest.approx([40, 40])


def test_an_object_cut_by_the_border_is_closed_along_it():
    cut = trace(MASK[:, 120:])
    assert cut.points[:, 0].min() == -0.5
    assert cut.area == pytest.approx(MASK[:, 120:].sum(), rel=0.01)


@pytest.mark.parametrize("invert", [False, True])
def test_objects_that_fill_most_of_the_border(invert):
    y, x = np.abs(np.mgrid[-40:41, -40:41])
    for mask in (x + y < 68, (x > 12) | (y < 10)):
        assert trace(mask ^ invert).area == pytest.approx(mask.sum(), rel=0.01)


def test_foreground_settles_a_true_ambiguity():
    corner = (ROWS > 100) & (COLUMNS > 100)
    assert trace(corner, foreground="light").area == pytest.approx(corner.sum(), rel=0.01)
    assert trace(corner, foreground="dark").area == pytest.approx((~corner).sum(), rel=0.01)


@pytest.mark.parametrize("inset", [0, 3])
def test_a_frame_is_not_the_object(inset):
    picture = grey(255 - 255 * COVER)
    ImageDraw.Draw(picture).rectangle([inset, inset, 239 - inset, 179 - inset], outline=0, width=2)
    assert error(trace(picture)) < 0.3


LIGHTS = {
    "even": np.ones(MASK.shape),
    "ramp": 0.35 + 0.65 * COLUMNS / 240,
    "vignette": 1 - 0.6 * (np.hypot(COLUMNS - 120, ROWS - 90) / 150) ** 2,
    "lamp": 0.45 + 0.55 * np.exp(-((np.hypot(COLUMNS - 40, ROWS - 30) / 110) ** 2)),
    "burnt out": 0.7 + 0.7 * COLUMNS / 240,
}


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize(
    ("paper", "ink"),
    [((235, 230, 220), (70, 120, 50)), ((230,) * 3, (130,) * 3), ((40, 40, 50), (220, 200, 160))],
    ids=["leaf", "grey", "shell"],
)
@pytest.mark.parametrize("shadow", [0, 0.15])
def test_photographs(tmp_path, light, paper, ink, shadow):
    rng = np.random.default_rng(0)
    shade = 1 - shadow * ndimage.gaussian_filter(np.roll(COVER, (6, 6), (0, 1)), 5)
    texture = 1 + 0.5 * ndimage.gaussian_filter(rng.normal(size=MASK.shape), 2)
    scene = ((1 - COVER) * shade)[..., None] * paper + (COVER * texture)[..., None] * ink
    photo = grey(scene * LIGHTS[light][..., None] + rng.normal(0, 5, (*MASK.shape, 1)))
    assert error(sm.read(saved(tmp_path, photo, "a.jpg", quality=85))) < 2.5


def test_a_large_photograph_keeps_its_coordinates(monkeypatch):
    monkeypatch.setattr("shapematch.io.images.tracing.PHOTO_PIXELS", 12_000)
    assert error(trace((200 - 150 * COVER) * LIGHTS["ramp"])) < 1


@pytest.mark.parametrize("noise", [0, 3])
def test_a_line_drawing_that_fades(noise):
    line = np.clip(1.5 - np.abs(depth(COLUMNS, ROWS)), 0, 1) * np.interp(COLUMNS, [70, 190], [0.4, 1])
    line[80:90, 120:140] = 1
    assert error(trace(240 - 200 * line + np.random.default_rng(0).normal(0, noise, MASK.shape))) < 3.5


def test_threshold_leaves_out_a_hard_shadow():
    scene = np.where(MASK, 20, np.where(np.roll(MASK, 12, 1), 170, 240))
    assert error(trace(scene, threshold=0.6)) < 1 < error(trace(scene))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_exif_rotation(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert error(sm.read(saved(tmp_path, grey(np.rot90(255 * COVER)), f"a.{suffix}", exif=exif))) < 1


@pytest.mark.parametrize(("dtype", "values"), [(np.uint8, (1, 2, 3)), (np.uint16, (7, 300, 4000))])
def test_touching_labels_stay_apart(tmp_path, dtype, values):
    labels = np.zeros((60, 90), dtype)
    labels[10:40, 10:40], labels[10:40, 40:60], labels[50:56, 80:] = values
    file = saved(tmp_path, Image.fromarray(labels))
    cells = sm.read_all(file)
    assert list(cells) == [str(value) for value in values]
    assert [cell.area for cell in cells.values()] == pytest.approx([900, 600, 60], abs=2)
    assert cells[str(values[1])].points.min(axis=0).tolist() == [39.5, 9.5]
    with pytest.raises(ValueError, match=r"3 shapes.*read_all"):
        sm.read(file)


@pytest.mark.parametrize("first", [0, 1])
def test_labels_that_fill_the_picture(tmp_path, first):
    labels = (first + np.arange(48, dtype=np.uint8)).reshape(6, 8).repeat(10, 0).repeat(10, 1)
    cells = sm.read_all(saved(tmp_path, Image.fromarray(labels)))
    assert [cell.area for cell in cells.values()] == pytest.approx([100] * (47 + first), abs=2)


def test_the_bands_of_a_gradient_are_not_labels(tmp_path):
    assert len(sm.read_all(saved(tmp_path, grey(depth(COLUMNS, ROWS) / 3)))) == 1


def test_the_coins_of_scikit_image(tmp_path):
    coins = sm.read_all(saved(tmp_path, Image.fromarray(skimage.data.coins())))
    assert sum(4 * np.pi * coin.area / coin.length**2 > 0.6 and coin.area > 900 for coin in coins.values()) >= 23


def test_coloured_labels(tmp_path):
    labels = np.zeros((60, 90, 3), np.uint8)
    labels[10:40, 10:40], labels[10:40, 40:60] = (255, 0, 0), (0, 200, 0)
    cells = sm.read_all(saved(tmp_path, Image.fromarray(labels).quantize()))
    assert sorted(cell.area for cell in cells.values()) == pytest.approx([600, 900], abs=2)


def test_several_objects(tmp_path):
    coin = np.clip(15 - np.hypot(COLUMNS - 25, ROWS - 150), 0, 1)
    file = saved(tmp_path, grey(255 * (COVER + coin)))
    with pytest.warns(UserWarning, match=r"object at \(25, 150\): .*a tenth"):
        assert error(sm.read(file)) < 0.3
    with pytest.raises(ValueError, match="2 shapes"):
        sm.read(saved(tmp_path, grey(255 * np.hstack([COVER, COVER]))))


@pytest.mark.parametrize("compression", ["tiff_lzw", "jpeg", "tiff_adobe_deflate", "packbits"])
def test_compressed_tiff(tmp_path, compression):
    assert error(sm.read(saved(tmp_path, grey(255 * COVER).convert("RGB"), "a.tif", compression=compression))) < 1


def test_patches_on_white_are_one_object_unless_called_labels(tmp_path):
    file = saved(tmp_path, grey(np.where(MASK, np.where(COLUMNS > 130, 0, 190), 255)))
    with pytest.warns(UserWarning, match="labels=True"):
        assert len(sm.read_all(file)) == 1
    assert sum(part.area for part in sm.read_all(file, labels=True).values()) == pytest.approx(MASK.sum(), rel=0.01)


def test_a_soft_shadow_does_not_close_a_gap():
    radius = np.hypot(COLUMNS - 120, ROWS - 90)
    ring = (radius > 30) & (radius < 75) & ~((np.abs(ROWS - 90) < 4) & (COLUMNS > 120))
    shade = 1 - 0.2 * ndimage.gaussian_filter(np.roll(ring, 6, (0, 1)).astype(float), 6)
    scene = np.where(ring, 40, 230 * shade) + np.random.default_rng(0).normal(0, 2, ring.shape)
    assert trace(scene).area == pytest.approx(ring.sum(), rel=0.03)


def test_an_object_that_fades_away_is_in_doubt(tmp_path):
    grain = np.random.default_rng(0).normal(0, 2, MASK.shape)
    with pytest.warns(UserWarning, match="in doubt"):
        sm.read(saved(tmp_path, grey(230 - 200 * COVER * np.interp(COLUMNS, [70, 190], [0, 1]) + grain)))


def test_real_photographs(data):
    with pytest.warns(UserWarning, match="scanner's edge"):
        found = sm.read_all(data / "photos")
    assert [sum(name.startswith(file) for name in found) for file in ("apple", "two-leaves")] == [8, 2]
    assert found["otolith"].area == pytest.approx(351_000, rel=0.01) and "otolith" not in found.doubts
    assert found["fly-wing"].area > 95_000 and "border" in found.doubts["fly-wing"]
    assert "in doubt" in found.doubts["guppy"] and "in doubt" in found.doubts["butterfly/2"]


def test_each_page_of_a_stack(tmp_path):
    pages = [grey(0 * COVER), grey(255 * COVER[::-1])]
    with pytest.warns(UserWarning, match="page 2: The image is blank"):
        shapes = sm.read_all(saved(tmp_path, grey(255 * COVER), "a.tif", save_all=True, append_images=pages))
    assert list(shapes) == ["page 1", "page 3"]
    assert error(shapes["page 1"]) < 0.3


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((20, 20)),
        np.ones((1, 1)),
        200 * LIGHTS["ramp"],
        np.random.default_rng(0).normal(200, 4, (200, 200)),
    ],
)
def test_blank_images(pixels):
    with pytest.raises(ValueError, match="blank"):
        trace(pixels)


@pytest.mark.parametrize("side", [9_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    file = saved(tmp_path, grey(MASK))
    data = bytearray(file.read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    file.write_bytes(data)
    with pytest.raises(ValueError, match="at most 80,000,000 pixels"):
        sm.read(file)


def test_tiny_random_images_give_an_outline_or_a_reason():
    rng = np.random.default_rng(0)
    traced = 0
    for _ in range(150):
        pixels = rng.integers(0, rng.choice([2, 3, 256]), (*rng.integers(1, 9, 2), rng.integers(1, 5)))
        try:
            outline = trace(pixels)
        except ValueError as problem:
            assert re.search("blank|Too few points", str(problem))
            continue
        assert (outline.points >= -0.5).all() and (outline.points <= np.array(pixels.shape[1::-1]) - 0.5).all()
        traced += 1
    assert traced > 20


def test_real_silhouettes_enclose_their_largest_component(data):
    folders = {"kimia216": (216, False), "articulated": (40, True)}
    for folder, (count, light) in folders.items():
        shapes = sm.read_all(data / folder)
        assert len(shapes) == count
        for name, shape in shapes.items():
            mask = (np.asarray(Image.open(data / folder / f"{name}.bmp").convert("L")) > 127) == light
            pieces = ndimage.label(ndimage.binary_fill_holes(mask), np.ones((3, 3)))[0]
            assert shape.area == pytest.approx(np.bincount(pieces.ravel())[1:].max(), rel=0.01), name


@pytest.mark.parametrize("name", ["rat-09", "Glas-12", "Glas-20", "Comma-20", "device3-20", "spring-3"])
def test_awkward_mpeg7_files(data, tmp_path, name):
    with ZipFile(data / "mpeg7" / "MPEG7dataset.zip") as archive:
        file = archive.extract(f"original/{name}.gif", tmp_path)
    mask = (np.asarray(Image.open(file).convert("L")) > 127) != (name == "rat-09")
    assert sm.read(file).area == pytest.approx(ndimage.binary_fill_holes(mask).sum(), rel=0.02)
