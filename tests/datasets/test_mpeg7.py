import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from io import BytesIO
from pathlib import Path
from shutil import copytree, ignore_patterns
from threading import Thread
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from shapematch.datasets import _mpeg7, mpeg7


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on this machine, which holds a small stand-in for the archive."""
    folder = tmp_path / "site"
    folder.mkdir()
    Image.fromarray(np.pad(np.ones((5, 8), bool), 3)).save(picture := BytesIO(), "GIF")
    with ZipFile(folder / _mpeg7.ARCHIVE, "w") as archive:
        for name in ("bat-10", "bat-09", "confusions"):
            archive.writestr(f"original/{name}.gif", picture.getvalue())
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    Thread(target=server.serve_forever, args=[0.01]).start()
    monkeypatch.setattr(_mpeg7, "URL", f"http://127.0.0.1:{server.server_port}/{_mpeg7.ARCHIVE}")
    monkeypatch.setattr(_mpeg7, "SHA256", hashlib.sha256((folder / _mpeg7.ARCHIVE).read_bytes()).hexdigest())
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SHAPEMATCH_DATA", raising=False)
    yield folder
    server.shutdown()
    server.server_close()


def test_downloaded_and_traced_once(site, monkeypatch):
    first = mpeg7()
    assert list(first) == ["bat-9", "bat-10"]
    (site / _mpeg7.ARCHIVE).unlink()
    monkeypatch.delattr(_mpeg7, "_trace_all")
    assert np.array_equal(mpeg7()["bat-9"], first["bat-9"])


def test_a_damaged_cache_is_made_again(site, tmp_path):
    first = mpeg7()
    (cache,) = (tmp_path / "cache").glob("*.npz")
    cache.write_bytes(cache.read_bytes()[:-200])
    assert np.array_equal(mpeg7()["bat-9"], first["bat-9"])


def test_the_cache_follows_what_the_tracer_says_and_not_what_its_files_are_called(site, tmp_path, monkeypatch):
    code = copytree(Path(_mpeg7.io.__file__).parent, tmp_path / "io", ignore=ignore_patterns("__pycache__"))
    monkeypatch.setattr(_mpeg7.io, "__file__", code / "__init__.py")

    def cache():
        mpeg7()
        (file,) = (tmp_path / "cache").glob("*.npz")
        return file

    first = cache()
    tracer = (code / "images/boundaries.py").rename(code / "images/edges.py")
    assert cache() == first
    tracer.write_bytes(tracer.read_bytes() + b"SPECK = 0.5")
    assert cache() != first


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_bytes(b"other")])
def test_a_failed_download_says_where_to_put_a_copy(site, spoil):
    spoil(site / _mpeg7.ARCHIVE)
    with pytest.raises(OSError, match=r"Put a copy.*SHAPEMATCH_DATA"):
        mpeg7()


@pytest.mark.parametrize("place", ["", "mpeg7"])
def test_a_local_copy_is_used_and_checked(site, tmp_path, monkeypatch, place):
    (tmp_path / place).mkdir(exist_ok=True)
    copy = (site / _mpeg7.ARCHIVE).rename(tmp_path / place / _mpeg7.ARCHIVE)
    monkeypatch.setenv("SHAPEMATCH_DATA", str(tmp_path))
    assert len(mpeg7()) == 2
    copy.write_bytes(b"other")
    with pytest.raises(OSError, match="damaged"):
        mpeg7()


def test_seventy_classes_of_twenty(data):
    if not (data / "mpeg7" / _mpeg7.ARCHIVE).exists():
        pytest.skip("the data folder has no copy of MPEG-7")
    shapes = mpeg7()
    classes = {name.rpartition("-")[0] for name in shapes}
    assert len(classes) == 70
    assert set(shapes) == {f"{name}-{k}" for name in classes for k in range(1, 21)}
