"""Keyword arguments as the command's options, and commands whose product is a file."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import _native

StrPath = str | os.PathLike[str]


def words(options: Mapping[str, object]) -> list[str]:
    """`data_host="a"` becomes `--data-host=a`. A dictionary, as for `cfg`, gives a word for each key."""
    result: list[str] = []
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            result += (f"{option}={key}:{spelled(setting)}" for key, setting in value.items())
        elif value is not None:
            result.append(f"{option}={spelled(value)}")
    return result


def spelled(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(spelled, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


@contextmanager
def scratch() -> Iterator[Path]:
    import tempfile  # Takes longer than all other imports of this package.

    with tempfile.TemporaryDirectory(prefix="gridloom-") as folder:
        yield Path(folder)


@contextmanager
def as_file(name: str, text: str) -> Iterator[str]:
    with scratch() as folder:
        path = folder / Path(name).name
        path.write_text(text, encoding="utf-8")
        yield str(path)


def write(output: StrPath, *command: str) -> None:
    _native.execute([*command, f"--output={os.fspath(output)}"])


def output_of(*command: str) -> str:
    with scratch() as folder:
        write(folder / "output", *command)
        return (folder / "output").read_text(encoding="utf-8")
