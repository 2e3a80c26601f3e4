"""An environment for learned schedulers. It needs Gymnasium."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy
from numpy.typing import NDArray

from . import _native
from ._command import StrPath
from .evaluator import search
from .inputs import Document
from .platform import Platform

Observation = NDArray[numpy.float32]
_LARGEST = float(numpy.finfo(numpy.float32).max)


class WorkflowEnv(gymnasium.Env[Observation, Any]):
    """Each step places one task whose parents have ended. The action is the position of a host in `hosts`.

    The observation has a row for each host: 1 if it can take the task, the seconds of the task there, those of its
    slowest input, and the seconds of work that the host has already. The rewards add up to minus the makespan.
    The options are those of `gridloom.run`, but for `placement`.
    """

    def __init__(self, platform: StrPath | Platform, workflow: StrPath | Document, **options: object) -> None:
        self._search = search(platform, workflow, options, refused={"placement"})
        self.tasks, self.hosts = self._search.tasks(), self._search.hosts()
        self.action_space = gymnasium.spaces.Discrete(len(self.hosts))
        self.observation_space = gymnasium.spaces.Box(0, _LARGEST, (len(self.hosts), 4), numpy.float32)
        self._episode: _native.Episode | None = None
        self._mask = numpy.zeros(len(self.hosts), numpy.int8)
        self._rewarded_until = 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts a run. With a `seed`, it meets the same noise and failures as `gridloom.run` with that seed."""
        super().reset(seed=seed)
        self._episode = self._search.episode(int(self.np_random.integers(2**63)) if seed is None else seed)
        self._rewarded_until = 0.0
        return self._advance(self._episode)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """A host that cannot take the task is replaced by the first that can; `info["host"]` tells which got it."""
        if not self._episode or not self._mask.any():
            raise gymnasium.error.ResetNeeded("call `reset` to start an episode")
        if not 0 <= action < len(self.hosts):
            raise ValueError(f"an action is a number from 0 to {len(self.hosts) - 1}, not {action}")
        host = int(action if self._mask[action] else self._mask.argmax())
        self._episode.place(host)
        observation, info = self._advance(self._episode)
        reward, self._rewarded_until = self._rewarded_until - info["now"], info["now"]
        return observation, reward, info["task"] is None, False, {**info, "host": host}

    def action_masks(self) -> NDArray[numpy.bool_]:
        """Which hosts can take the task."""
        return self._mask.astype(bool)

    def _advance(self, episode: _native.Episode) -> tuple[Observation, dict[str, Any]]:
        now, task = episode.advance()
        observation = numpy.clip(episode.observe(), 0, _LARGEST).astype(numpy.float32)
        self._mask = observation[:, 0].astype(numpy.int8)
        return observation, {"now": now, "task": task, "action_mask": self._mask.copy()}
