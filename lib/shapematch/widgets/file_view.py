"""What the views of the user's own files share: uploading or naming them, what was left out, and downloads."""

import warnings
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ipywidgets as w

from shapematch.figures.style import SOURCE, escape
from shapematch.io.reading import ReadWarning, Shapes, read_all
from shapematch.io.sources import uploaded_files
from shapematch.widgets.controls import look
from shapematch.widgets.script import passing
from shapematch.widgets.view import View


class FileView(View):
    """A view of `shapes`, which come from the path in Folder, or else from uploads, or else from examples.

    >>> from shapematch.widgets.own_data import OwnData
    >>> list(OwnData().shapes.left_out)
    ['leaf-3.jpg']
    """

    def __init__(self, folder: str | Path, **controls: w.Widget) -> None:
        self.shapes = Shapes()
        self._uploads: dict[str, bytes] = {}
        self._origin: object = None  # what `shapes` was read from
        self._downloads, self._left_out = w.HTML(layout={"margin": "0 0 0 12px"}), w.HTML(layout={"margin": "0 12px"})
        self.upload = w.FileUpload(multiple=True, description="Upload", layout={"width": "auto", "flex": "auto"})
        self.clear = self.action("Clear", self._clear, "Forget the uploads")
        self.reread = self.action("Reread", self._reread, "Read the folder again")
        super().__init__(
            files=w.HBox([self.upload, self.clear, self.reread], layout={"margin": "0 0 0 8px"}),
            folder=w.Text(str(folder), placeholder="a folder, zip or file", continuous_update=False, **look("Folder")),
            **controls,
            downloads=w.HBox([self._downloads]),
        )
        self.children: tuple[w.Widget, ...] = (*self.children[:-1], self._left_out, self.children[-1])
        self.upload.observe(self._uploaded, "value")

    def examples(self) -> tuple[Mapping[str, bytes], str]:
        """The files to start with, and the name in `shapematch.experiments.example_files` that makes them."""
        raise NotImplementedError

    def read(self, options: dict[str, Any]) -> bool:
        """Bring `shapes` up to date, and say whether they were read anew. Nothing is left to download."""
        folder, self._downloads.value = self.values.folder.strip(), ""
        self.clear.disabled, self.reread.disabled = not self._uploads, not folder
        if self._origin == (folder, options):
            return False
        self._origin, self._left_out.value = None, ""
        with warnings.catch_warnings(action="ignore", category=ReadWarning):
            self.shapes = read_all(folder or self._uploads or self.examples()[0], **options)
        self._origin = folder, options
        if items := "".join(f"<li>{escape(problem)}</li>" for problem in self.shapes.problems):
            look = "margin:0;max-height:9em;overflow:auto;line-height:1.5"
            self._left_out.value = f'<b>Left out or in doubt</b><ul style="{look}">{items}</ul>'
        return True

    def reading_code(self, options: dict[str, Any]) -> str:
        if folder := self.values.folder.strip():
            before, files = "", repr(folder)
        elif self._uploads:
            before, files = passing(uploads=self._uploads), "uploads"
        else:
            maker = self.examples()[1]
            before, files = f"from shapematch.experiments.example_files import {maker}\n", f"{maker}()"
        return f"{before}shapes = sm.read_all({files}{keywords(options)})"

    def offer(self, files: Mapping[str, str]) -> None:
        """Show a link that downloads each text."""
        links = [
            f'<a download="{name}" style="color:{SOURCE};text-decoration:underline" '
            f'href="data:text/plain;base64,{b64encode(text.encode()).decode()}">{name}</a>'
            for name, text in files.items()
        ]
        self._downloads.value = f"Download {' · '.join(links)}"

    def _uploaded(self, change: Any) -> None:
        if batch := {file.name: bytes(file.content) for file in change.new}:
            with self.changing():
                uploaded_files(batch)  # a damaged zip is refused before it joins the rest
                self._uploads = self._uploads | batch
                self.controls["folder"].value, self._origin = "", None

    def _clear(self) -> None:
        self._uploads, self._origin, self.upload.value = {}, None, ()

    def _reread(self) -> None:
        self._origin = None


def keywords(arguments: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in arguments.items())
