"""Scoring many placements of a workflow, for genetic and swarm searches. It needs NumPy."""

from __future__ import annotations

import io
import os
from typing import TYPE_CHECKING

from . import _command, _native
from ._command import StrPath
from .inputs import Document, native_input
from .platform import Platform, compiled

if TYPE_CHECKING:
    import numpy
    from numpy.typing import ArrayLike, NDArray


class Evaluator:
    """Simulates placements with contention, but without the platform's profiles.

    A placement has, for each of the `tasks`, the position of its host in `hosts`. Each host starts its tasks in
    `order`. The options are those of `run`, but for `noise` and `placement`.
    """

    def __init__(self, platform: StrPath | Platform, workflow: StrPath | Document, **options: object) -> None:
        self._search = search(platform, workflow, options, refused={"noise", "placement"})
        self.tasks, self.hosts, self.order = self._search.tasks(), self._search.hosts(), self._search.order()

    def __call__(
        self, placements: ArrayLike, orders: ArrayLike | None = None, *, threads: int | None = None
    ) -> NDArray[numpy.float64]:
        """The makespan of each row of `placements`; infinite for one that cannot run. By default on all cores.

        `orders` is a permutation of the tasks in place of `order`, or has one for each row.
        """
        import numpy

        rows = self._rows(placements, "placements", len(self.hosts))
        sequences = self._rows(self.order if orders is None else orders, "orders", len(self.tasks))
        if len(sequences) not in (1, len(rows)):
            raise ValueError(f"there are {len(rows)} placements, but {len(sequences)} orders")
        if (numpy.sort(sequences) != numpy.arange(len(self.tasks))).any():
            raise ValueError("an order must hold each task once")
        return numpy.array(self._search.evaluate(rows.tobytes(), sequences.tobytes(), threads or 0), dtype=float)

    def save(self, placement: ArrayLike, path: StrPath, order: ArrayLike | None = None) -> None:
        """Writes one placement as the CSV that the option `placement` takes."""
        import csv

        (hosts,) = self._rows(placement, "placement", len(self.hosts))
        (tasks,) = self._rows(self.order if order is None else order, "order", len(self.tasks))
        text = io.StringIO()
        csv.writer(text).writerows([("task", "host"), *((self.tasks[task], self.hosts[hosts[task]]) for task in tasks)])
        _native.write_file(os.fspath(path), text.getvalue())

    def _rows(self, given: ArrayLike, name: str, limit: int) -> NDArray[numpy.uint32]:
        import numpy

        array = numpy.atleast_2d(given)
        if array.ndim != 2 or array.shape[1] != len(self.tasks):
            raise ValueError(f"`{name}` needs a column for each of the {len(self.tasks)} tasks, not {array.shape}")
        if array.dtype.kind not in "iu":
            raise TypeError(f"`{name}` must hold integers, not {array.dtype}")
        if array.size and not 0 <= array.min() <= array.max() < limit:
            raise ValueError(f"`{name}` must hold numbers from 0 to {limit - 1}")
        return array.astype(numpy.uint32)


def search(
    platform: StrPath | Platform, workflow: StrPath | Document, options: dict[str, object], refused: set[str]
) -> _native.Search:
    if useless := refused & options.keys():
        raise TypeError(f"the option `{min(useless)}` has no meaning here")
    return _native.Search(compiled(platform), native_input(workflow), _command.words(options))
