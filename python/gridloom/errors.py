"""Exceptions and warnings."""

import json
import os
import sys
import warnings
from collections.abc import Sequence
from types import FrameType
from typing import Literal, NamedTuple


class Diagnostic(NamedTuple):
    """A mistake or a doubt, as `gridloom check --format json` gives it."""

    severity: Literal["error", "warning"]
    file: str | None
    line: int | None
    column: int | None
    message: str
    help: str | None
    repeats: int


class Error(Exception):
    """The base of gridloom's exceptions."""

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(Error, ValueError):
    """Bad input, for which the command exits with 2. The text is the command's."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text, diagnostics)
        self.diagnostics = list(diagnostics)


class StuckError(Error):
    """A run that cannot end, for which the command exits with 1. `waits` says who waits for what at `date`."""

    def __init__(self, text: str, date: float, summary: str, waits: Sequence[str]) -> None:
        super().__init__(text, date, summary, waits)
        self.date, self.summary, self.waits = date, summary, list(waits)


class ActivityError(Error):
    """An actor's activity did not finish. An actor that does not catch it ends as failed."""

    def __init__(self, text: str, cause: Literal["HostDown", "LinkDown", "NoRoute", "PeerGone", "Timeout"]) -> None:
        super().__init__(text, cause)
        self.cause = cause


class InputWarning(UserWarning):
    """Input that is doubtful, or was read leniently."""


def _input_error(text: str, details: str) -> InputError:
    return InputError(text, [Diagnostic(**fields) for fields in json.loads(details)])


def _stuck_error(text: str, details: str) -> StuckError:
    return StuckError(text, **json.loads(details))


def _warn(text: str) -> None:
    """Warns at the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(text.removeprefix("warning: ").rstrip(), InputWarning, stacklevel=level)
