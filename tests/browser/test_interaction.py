"""What a student does with a view, done with a real mouse and keyboard."""

import socket
import sys

import pytest

from .lab import PATIENCE, PLOT, VIEW, control, drag, server, shown


@pytest.fixture(scope="module")
def views(lab):
    return lab.run_code(
        "import shapematch as sm\nsm.explore().set(source='fish', pose=0, samples=40)",
        "from shapematch.widgets.features import LikelyPartners\nLikelyPartners()",
        "from shapematch.widgets.constraints import ParticleCurves\nParticleCurves()",
    )


def test_a_slider_repaints(lab, views):
    assert "40 of 40 right" in shown(views[0])
    lab.nudge(views[0], "Samples")
    assert "45 of 45 right" in shown(views[0]) and lab.errors == []


def test_dragging_queues_no_frames_and_ends_on_the_last_value(lab, views):
    assert drag(views[0], "Samples", 30) <= 2
    samples = control(views[0], "Samples").locator(".widget-readout").inner_text()
    assert int(samples) > 150 and f"{samples} pairs" in shown(views[0])


def test_a_click_selects(lab, views):
    lab.click_point(views[1], "vertices", 90)
    assert "Source vertex 90" in shown(views[1])


def test_long_work_can_be_stopped(lab, views):
    control(views[2], "Size").locator("select").select_option("full")
    with lab.repainting(views[2]):
        views[2].get_by_role("button", name="Run").click()
    views[2].get_by_text("mean of 80 trials").wait_for()
    views[2].get_by_role("button", name="Stop").click()
    views[2].get_by_role("button", name="Run").wait_for()
    assert "100%" not in views[2].locator(".progress-bar").get_attribute("style").split("height")[0]


def test_a_reload_keeps_the_view_and_it_still_works(lab):
    (view,) = lab.run_code("from shapematch.widgets.features import LikelyPartners\nLikelyPartners()")
    lab.nudge(view, "Vertex")
    before = shown(view)
    (view,) = lab.reload()
    assert "vertex 51" in before and shown(view) == before
    lab.nudge(view, "Vertex")
    assert "vertex 52" in shown(view) and lab.errors == []


def test_jupyter_asks_for_its_token(lab):
    visitor = lab.page.context.browser.new_context()
    assert visitor.request.get(f"{lab.page.url.split('/lab')[0]}/api/contents").status == 403
    visitor.close()


def test_the_demo_serves_a_working_workbench(lab, tmp_path):
    pytest.importorskip("voila")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with server([sys.executable, "-m", "shapematch", "demo", "--no-browser", f"--port={port}"], tmp_path) as address:
        page = lab.page.context.browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        view = page.locator(VIEW)
        view.locator(PLOT).get_by_text("cat-3").wait_for()
        control(view, "Source").locator("select").select_option("key")
        view.locator(PLOT).get_by_text("key-3").wait_for()
        assert "key-0" in shown(view)
        page.close()
