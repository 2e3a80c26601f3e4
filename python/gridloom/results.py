"""The results of runs, comparisons and checks."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _native
from ._command import StrPath
from ._display import notebook_html
from .errors import Diagnostic, Error
from .table import Table

if TYPE_CHECKING:
    import pandas
    import polars

# A page, and the title and SVG of each of its charts.
Report = tuple[str, list[tuple[str, str]]]


class Record:
    """An object of the command's JSON, whose keys are its attributes."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(self._fields)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"this {type(self).__name__} has no `{name}`", name=name, obj=self)
        return _with_attributes(self._fields[name])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return repr(self._fields)


def _with_attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_attributes(item) for item in value]
    return Record(value) if isinstance(value, dict) else value


class Reported(Record):
    """A result with a text and charts. Runs record nothing, so the charts come from running again."""

    def __init__(self, fields: dict[str, Any], draw: Callable[[], Report] | None) -> None:
        super().__init__(fields)
        self._draw = draw
        self._drawn: Report | None = None

    def charts(self) -> dict[str, str]:
        """SVG documents by title."""
        return dict(self._report()[1])

    def save_report(self, path: StrPath) -> None:
        """Writes the web page that `--report` does."""
        _native.write_file(os.fspath(path), self._report()[0])

    def _report(self) -> Report:
        if not self._drawn:
            if not self._draw:
                raise Error("there are no charts of actors written in Python, or of a result that was pickled")
            self._drawn = self._draw()
        return self._drawn

    def _repr_html_(self) -> str:
        return notebook_html(repr(self), self._report()[1][:2] if self._draw else [])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_draw": None}


class Result(Reported):
    """One run. Each metric is an attribute, and so is each `Table`, such as `tasks` or `processes`."""

    makespan: float

    def __init__(self, outcome: _native.Outcome, draw: Callable[[], Report] | None) -> None:
        super().__init__(json.loads(outcome.fields()), draw)
        self._outcome, self._main_table = outcome, outcome.main_table()
        self._text: str | None = None
        self._tables: dict[str, Table | None] = dict.fromkeys(outcome.table_names())

    def table(self, name: str | None = None) -> Table:
        """The table of this name; by default what `--format csv` prints."""
        name = name or self._main_table
        if name is None:
            return Table.of([{key: value for key, value in self._fields.items() if not isinstance(value, list)}])
        table = self._tables[name]
        if table is None:
            table = self._tables[name] = Table(self._outcome.table(name))
        return table

    def to_pandas(self, table: str | None = None) -> pandas.DataFrame:
        """A `table` as a pandas frame."""
        return self.table(table).to_pandas()

    def to_polars(self, table: str | None = None) -> polars.DataFrame:
        """A `table` as a Polars frame."""
        return self.table(table).to_polars()

    def to_dict(self) -> dict[str, Any]:
        return {**self._fields, **{name: list(self.table(name)) for name in self._tables}}

    def __getattr__(self, name: str) -> Any:
        return self.table(name) if name in vars(self).get("_tables", ()) else super().__getattr__(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._tables]

    def __repr__(self) -> str:
        return self._text or self._outcome.text().rstrip()

    def __getstate__(self) -> dict[str, Any]:
        tables = {name: self.table(name) for name in self._tables}
        return {**super().__getstate__(), "_outcome": None, "_text": repr(self), "_tables": tables}


class Comparison(Reported):
    """A ranking. `results` has the best first, as in `results[0].metrics.makespan.mean`."""

    results: list[Record]
    skipped: list[Record]

    def __init__(self, fields: str, text: str, draw: Callable[[], Report]) -> None:
        super().__init__(json.loads(fields), draw)
        self._text = text.rstrip()

    def table(self) -> Table:
        """A record for each strategy, with the mean of each metric and its interval, `NAME_low` to `NAME_high`."""
        records = []
        for ranked in self._fields["results"]:
            record = {key: value for key, value in ranked.items() if key not in ("metrics", "lead")}
            for name, estimate in ranked["metrics"].items():
                record |= {name: estimate["mean"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}
            records.append(record)
        return Table.of(records)

    def to_pandas(self) -> pandas.DataFrame:
        """The `table` as a pandas frame."""
        return self.table().to_pandas()

    def to_polars(self) -> polars.DataFrame:
        """The `table` as a Polars frame."""
        return self.table().to_polars()

    def __repr__(self) -> str:
        return self._text


class Findings(Record):
    """What a check found. It is `ok` unless one of the `diagnostics` is an error."""

    def __init__(self, fields: str, text: str) -> None:
        super().__init__(json.loads(fields))
        self._text = text
        self.diagnostics = [Diagnostic(**found) for found in self._fields["diagnostics"]]
        self.ok = all(found.severity != "error" for found in self.diagnostics)

    def __repr__(self) -> str:
        return self._text
