"""Every view of every notebook works in real JupyterLab: in a narrow window, after a slow start, and after a reload."""

import pytest

from .lab import LATE, NOTEBOOKS, PLOT, SLOW_START, clashes, view_cells


@pytest.fixture(scope="module")
def slow_lab(lab):
    lab.page.add_init_script(SLOW_START)
    lab.page.evaluate(f"() => {SLOW_START}")
    lab.page.set_viewport_size({"width": 1024, "height": 900})
    return lab


@pytest.mark.parametrize("name", sorted(path.name for path in NOTEBOOKS.glob("*.ipynb")))
def test_every_view_follows_its_controls(slow_lab, name):
    lab = slow_lab
    with lab.page.expect_event("pageerror", lambda error: LATE in str(error)):
        views = lab.run(name)
    assert len(views) == len(view_cells(name))
    for view in views:
        lab.follows(view)
        assert view.get_by_role("alert").count() == 0 and clashes(view) == []
        assert view.locator(PLOT).bounding_box()["width"] > 0.95 * view.bounding_box()["width"]
    assert views[0].locator(".trace path, .hm image, .gl-container canvas").count() > 0
    assert lab.errors == []
    for _ in range(2):
        lab.execute(view_cells(name)[0], view_cells(name)[0])
    for view in lab.reload():
        lab.follows(view)
