"""Actors written as `async def` functions."""

from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from . import _command, _native
from ._command import StrPath
from .platform import Platform, compiled
from .results import Result


class Simulation:
    """Actors on a platform. `model` and `cfg` choose the timing model, as for `run`."""

    def __init__(
        self,
        platform: StrPath | Platform,
        *,
        seed: int = 0,
        model: str | None = None,
        cfg: Mapping[str, object] | None = None,
    ) -> None:
        self._platform = compiled(platform)
        self._words = _command.words({"seed": seed, "model": model, "cfg": cfg})
        self._actors: list[tuple[str, Callable[..., object], tuple[object, ...]]] = []

    def spawn(self, host: str, function: Callable[..., Coroutine[Any, Any, object]], *arguments: object) -> None:
        """Adds an actor, which runs `function(me, *arguments)` from date 0."""
        self._actors.append((host, function, arguments))

    def run(self) -> Result:
        """Runs from date 0 until all actors have ended. The result has `end_time` and `processes`."""
        return Result(_native.run_actors(self._platform, self._actors, self._words), None)
