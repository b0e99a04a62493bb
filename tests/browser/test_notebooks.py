"""Every notebook draws in real JupyterLab, and leaves the console clean."""

import pytest

from .lab import NOTEBOOKS, PLOT


@pytest.mark.parametrize("name", sorted(path.name for path in NOTEBOOKS.glob("*.ipynb")))
def test_notebook_draws(lab, name):
    views = lab.run(name)
    assert 1 <= len(views) <= 3, "each view sends plotly.js anew, so a notebook has at most three"
    for view in views:
        assert view.get_by_role("alert").count() == 0
        assert view.locator(PLOT).bounding_box()["width"] > 0.95 * view.bounding_box()["width"]
    assert views[0].locator(".trace path, .hm image, .gl-container canvas").count() > 0
    assert lab.errors == []
