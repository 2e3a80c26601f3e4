"""The base classes of strategies written in Python."""

from __future__ import annotations

import copy
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from ._native import BagView, StreamView, WorkflowView

if TYPE_CHECKING:
    from random import Random


class Strategy(ABC):
    """Each run works on a deep copy of a strategy, so it may keep any state in its attributes."""

    name: str
    """In results. By default that of the class: `EarliestFinish` becomes `earliest-finish`."""

    randomized: bool = False
    """Set it to draw from `random`. Comparisons then repeat the strategy with several seeds."""

    place: Callable[..., int | None]
    _workload: ClassVar[str]
    _random: Random

    @property
    def random(self) -> Random:
        """A generator that follows from the seed of the run, and leaves the workload's draws as they are."""
        if not self.randomized:
            raise RuntimeError(f"set `randomized = True` in {type(self).__name__}, so that comparisons repeat it")
        return self._random

    def _start(self, seed: int) -> Callable[..., int | None]:
        from random import Random

        fresh = copy.deepcopy(self)
        fresh._random = Random(seed)
        return fresh.place


class BagStrategy(Strategy):
    """A master's strategy for a bag of tasks."""

    _workload = "bag"
    protocol: Literal["survey", "pull", "push"] = "survey"
    """The messages of `heap`, `dynamic` or `round-robin`."""

    @abstractmethod
    def place(self, task: int, view: BagView) -> int | None:
        """The slave for the first task that waits, or `None` to be asked again after the next event."""


class WorkflowStrategy(Strategy):
    """A strategy for workflows."""

    _workload = "workflow"

    @abstractmethod
    def place(self, task: int, view: WorkflowView) -> int | None:
        """The host for a task whose parents have ended, or `None` to be asked again after the next event."""


class StreamStrategy(Strategy):
    """A dispatcher's strategy for a job stream. Each dispatcher gets its own copy."""

    _workload = "stream"

    @abstractmethod
    def place(self, flops: float, view: StreamView) -> int:
        """The server for a task of this size that has just arrived."""


StrategyLike = str | Strategy | type[Strategy]


def frozen(given: StrategyLike | Any) -> str | Strategy:
    """A name, or a named instance that later changes by the caller do not reach."""
    if isinstance(given, str):
        return given
    if isinstance(given, type) and issubclass(given, Strategy):
        given = given()
    if not isinstance(given, Strategy):
        raise TypeError(f"a strategy is a text, a BagStrategy, a WorkflowStrategy or a StreamStrategy, not {given!r}")
    strategy = copy.deepcopy(given)
    if not hasattr(strategy, "name"):
        strategy.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", type(strategy).__name__).lower()
    return strategy


def all_frozen(given: Any) -> list[str | Strategy]:
    """Takes one strategy or several."""
    strategies = [frozen(one) for one in ([given] if isinstance(given, str | Strategy | type) else given)]
    names = [one if isinstance(one, str) else one.name for one in strategies]
    for one in strategies:
        if isinstance(one, Strategy) and names.count(one.name) > 1:
            raise ValueError(f"two strategies are called `{one.name}`; give each its own `name`")
    return strategies
