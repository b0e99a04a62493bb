import re
from pathlib import Path

import pytest

import shapematch as sm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = {"README", "clouds", "collections", "extending", "morphometrics", "outlines", "parts", "pieces", "shapes"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_source_files_exist(page):
    text = page.read_text("utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists(), link
    for file in re.findall(r"`([\w/]+/\w+\.py)`", text):
        assert (ROOT / file).exists() or (ROOT / "lib/shapematch" / file).exists(), file


@pytest.mark.parametrize("page", [page for page in PAGES if page.stem in RUNNABLE], ids=lambda page: page.stem)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL), {"__name__": "docs"}
    assert examples
    for example in examples:
        exec(example, names)


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text("utf-8")))
    assert set(sm.__all__) - listed == {"experiments", "figures", "widgets"}
