"""Inputs that are held in memory."""

import os

from . import _command, _native
from ._command import StrPath
from ._display import notebook_html


class Document:
    """What a file would hold. Messages call it `name`, and files that it names are looked up beside `name`."""

    name: str

    def to_text(self) -> str:
        """The content of its file."""
        raise NotImplementedError


class Drawable(Document):
    """A document that `gridloom show` takes."""

    def draw(self, path: StrPath) -> None:
        """Writes a picture: `.svg`, `.html` or `.dot`."""
        with _command.as_file(self.name, self.to_text()) as file:
            _command.write(path, "show", file)

    def _repr_html_(self) -> str:
        with _command.as_file(self.name, self.to_text()) as file:
            text, svg = (_command.output_of("show", file, f"--format={view}") for view in ("text", "svg"))
        return notebook_html(text, [(self.name, svg)])


class Workload(Document):
    """A workload of any kind, from the text that its file would hold."""

    def __init__(self, text: str, name: str = "workload") -> None:
        self.text, self.name = text, name

    def to_text(self) -> str:
        return self.text

    def save(self, path: StrPath) -> None:
        """Writes its file."""
        _native.write_file(os.fspath(path), self.text)

    def __repr__(self) -> str:
        return f"<gridloom.Workload {self.name}>"


def name_of(given: StrPath | Document) -> str:
    return os.path.basename(given.name if isinstance(given, Document) else given)


def native_input(given: StrPath | Document) -> tuple[str, bytes | None]:
    return (given.name, given.to_text().encode()) if isinstance(given, Document) else (os.fspath(given), None)
