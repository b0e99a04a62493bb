"""What a student does with a view, done with a real mouse and keyboard."""

import re
import socket
import sys

import pytest

from .lab import CURRENT, PATIENCE, PLOT, VIEW, clashes, control, drag, resize, server, shown


@pytest.fixture(scope="module")
def views(lab):
    return lab.run_code(
        "import shapematch as sm\nsm.explore().set(source='fish', pose=0, samples=40)",
        "from shapematch.widgets.features import LikelyPartners\nLikelyPartners()",
        "from shapematch.widgets.constraints import ParticleCurves\nParticleCurves()",
        "from shapematch.widgets.point_patterns import StarFinder\nStarFinder()",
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


def axis(view, name):
    return view.locator(PLOT).evaluate("(plot, name) => plot._fullLayout[name].range", name)


def zoom(view):
    box = view.locator(".nsewdrag").first
    box.scroll_into_view_if_needed()
    box.drag_to(box, source_position={"x": 60, "y": 60}, target_position={"x": 150, "y": 150}, force=True, steps=5)


def test_neither_a_zoom_nor_a_downward_axis_outlives_its_shape(lab, views):
    def choose(kind):
        with lab.repainting(views[0]):
            control(views[0], "Source").locator("select").select_option(kind)
        return axis(views[0], "xaxis"), axis(views[0], "yaxis2")

    whole, upright = choose("cat")
    with lab.repainting(views[0]):
        zoom(views[0])
    assert axis(views[0], "xaxis") != whole
    top, bottom = choose("horse")[1]
    assert top > bottom and choose("cat") == (whole, upright)


def test_the_sky_stays_put_and_resizes_when_no_match_is_found(lab, views):
    def sky():
        return views[3].locator(".nsewdrag").first.evaluate("sky => [sky.y.baseVal.value, sky.height.baseVal.value]")

    before = sky()
    with lab.repainting(views[3]):
        views[3].get_by_role("button", name="Clear").click()
    for star in (3, 14, 15):
        lab.click_point(views[3], "stars", star)
        assert sky() == before
    assert "No match found" in shown(views[3])
    resize(views[3], 1000)
    assert clashes(views[3]) == []
    resize(views[3], 1280)


def test_a_figure_that_cannot_follow_says_so(lab, tmp_path):
    gate = tmp_path / "gate"
    (view,) = lab.run_code(
        "import os, time\nfrom shapematch.widgets.rigidity import Messages\n"
        "class Slow(Messages):\n    def draw(self):\n"
        f"        while self.values.step > 1 and not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
        "        return super().draw()\nSlow()"
    )
    handle = control(view, "Messages").locator(".noUi-handle")
    handle.press("ArrowRight")
    view.locator("[data-notice^=Working]").wait_for()
    gate.touch()
    view.locator(CURRENT).wait_for()
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    handle.press("ArrowRight")
    view.locator("[data-notice*='lost its kernel']").wait_for()


def test_running_a_cell_again_ends_its_work(lab):
    (view,) = lab.run_code(
        "import threading\nfrom shapematch.widgets.point_patterns import Figure4\nFigure4().set(trials=1000)",
        "workers = [thread for thread in threading.enumerate() if '_follow' in thread.name]",
    )
    view.get_by_role("button", name="Run").click()
    view.get_by_text("working on the first result").first.wait_for()
    lab.execute(1, 1)
    lab.execute(0, 0)
    ended = "(worker,) = workers; worker.join(60); assert not worker.is_alive()"
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    reply = lab.page.evaluate(f"code => {kernel}.requestExecute({{code}}).done", ended)
    assert reply["content"]["status"] == "ok"


def test_a_reload_after_many_runs_keeps_the_view_and_it_still_works(lab):
    lab.run_code("from shapematch.widgets.features import LikelyPartners\nLikelyPartners()")
    for _ in range(7):
        lab.execute(0, 0)
    (view,) = lab.views()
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
        page = lab.page.context.browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        view = page.locator(VIEW)
        view.locator(PLOT).get_by_text("cat-3").wait_for()
        control(view, "Source").locator("select").select_option("key")
        view.locator(PLOT).get_by_text("key-3").wait_for()
        assert "key-0" in shown(view)
        assert view.bounding_box()["y"] + view.bounding_box()["height"] <= 720
        for _ in range(2):
            page.reload()
            view.locator(PLOT).get_by_text("cat-3").wait_for()
        started = re.findall(r"Kernel started: (\S+)", (tmp_path / "server.log").read_text())
        answers = [page.request.get(f"http://localhost:{port}/api/kernels/{kernel}").status for kernel in started]
        assert answers == [404, 404, 200]
        page.close()
