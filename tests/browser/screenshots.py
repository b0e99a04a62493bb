"""Picture a live view of each notebook: python -m tests.browser.screenshots [PREFIX ...]"""

import argparse
import io

from PIL import Image

from .lab import NOTEBOOKS, PLOT, jupyter_lab

README_PICTURE = NOTEBOOKS.parent / "docs" / "images" / "workbench.png"
#: The notebooks that are better known by a later view than by their first.
PICTURED = {"03_inside_the_filter": 1}


def save(element, path):
    element.page.mouse.move(0, 0)
    element.page.evaluate("document.activeElement.blur()")
    element.page.wait_for_timeout(1000)  # a view that was changed before it was shown needs a second frame
    Image.open(io.BytesIO(element.screenshot(animations="disabled"))).convert("RGB").save(path, optimize=True)
    print(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", metavar="PREFIX", help="such as 03; default: every notebook")
    prefixes = tuple(parser.parse_args().prefixes) or ("",)
    paths = [path for path in sorted(NOTEBOOKS.glob("*.ipynb")) if path.name.startswith(prefixes)]
    if not paths:
        parser.error(f"no notebook in {NOTEBOOKS} starts with {' or '.join(prefixes)}")
    with jupyter_lab(height=1300) as lab:
        for path in paths:
            view = lab.run(path.name)[PICTURED.get(path.stem, 0)]
            # Without its controls, so that nobody takes the picture in a notebook for the live view.
            save(view.locator(PLOT), NOTEBOOKS / "images" / f"{path.stem}.png")
            if path.name.startswith("01"):
                save(view, README_PICTURE)


if __name__ == "__main__":
    main()
