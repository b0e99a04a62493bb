"""Upload, click and download, as a visitor would."""

import pandas as pd

from shapematch.experiments.example_files import example_files

from .lab import control, shown


def test_upload_pin_forbid_and_download(lab, tmp_path):
    (view,) = lab.run_code("from shapematch.widgets.own_data import OwnData\nOwnData()")
    for name, example in (("mine.jpg", "leaf-1.jpg"), ("yours.jpg", "leaf-2.jpg")):
        (tmp_path / name).write_bytes(example_files()[example])
    with lab.page.expect_file_chooser() as chooser:
        view.get_by_role("button", name="Upload").click()
    with lab.repainting(view):
        chooser.value.set_files([tmp_path / "mine.jpg", tmp_path / "yours.jpg"])
    view.get_by_text("2 shapes").wait_for()

    def download():
        with lab.page.expect_download() as saved:
            view.get_by_role("link", name="pairs.csv").click()
        return pd.read_csv(saved.value.path())

    before = download()
    assert set(before["source_name"]) == {"mine"}
    lab.click_point(view, "pairs", 20)
    assert "now click its partner" in shown(view)
    lab.click_point(view, "pairs", len(before) + 24)
    view.get_by_text("pin=[").wait_for(state="attached")
    pinned = download().set_index("source_row")["target_row"]
    assert pinned[before["source_row"][20]] == before["target_row"][24]

    control(view, "A click").locator("select").select_option(label="forbids a pair")
    view.get_by_text("To forbid a pair").wait_for()
    lab.click_point(view, "pairs", 60)
    view.get_by_text("forbid=[").wait_for(state="attached")
    assert download().set_index("source_row")["target_row"].get(pinned.index[60]) != pinned.iloc[60]
    assert lab.errors == []


def test_drop_a_suspect_choose_a_specimen_and_download(lab):
    (view,) = lab.run_code("from shapematch.widgets.morphospace import Specimens\nSpecimens()")
    with lab.repainting(view):
        view.get_by_role("button", name="Drop").click()
    view.get_by_text("24 specimens").wait_for()
    lab.click_point(view, "gallery", 2)
    assert "deep/fish-6" in shown(view)
    with lab.page.expect_download() as saved:
        view.get_by_role("link", name="shapes.csv").click()
    assert len(pd.read_csv(saved.value.path())) == 24 and lab.errors == []
