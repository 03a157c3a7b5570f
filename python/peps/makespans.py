"""What scheduling a workflow gives."""

from __future__ import annotations

import io
import json
import os
from typing import TYPE_CHECKING

from . import _core, plots, tables
from ._options import path_of
from .solution import Report, Result

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Law(Report):
    """Results, and the distribution of the time that the first of them is the mean of."""

    def __init__(self, solved: _core.Solution, summary: str, cdf: list[tuple[float, float]], label: str) -> None:
        super().__init__(solved, summary)
        self._cdf = cdf
        self._label = label
        self._marks = {name: self[name].value for name in ("p50", "p95")}

    @property
    def cdf(self) -> pd.Series[float]:
        """The probability of having finished, by time."""
        import pandas as pd

        times, chances = zip(*self._cdf, strict=True)
        return pd.Series(chances, pd.Index(times, name="response" if "response" in self else "makespan"))

    def plot_distribution(self, *, ax: Axes | None = None) -> Axes:
        """With the median, the 95th percentile and any deadline marked."""
        return plots.mark_times(self._marks, plots.plot_density(self.cdf, ax))

    def plot_cdf(self, *, ax: Axes | None = None) -> Axes:
        """With the same marks."""
        return plots.mark_times(self._marks, plots.plot_cdf(self.cdf, self._label, ax))


class Makespan(Law):
    """The law of a makespan, as results by name. An approximation's `error` is NaN.

    scheduler, kind: the kind is "static" or "dynamic".
    work, critical_path: on mean durations, with free transfers.
    planned: the schedule's length on mean durations.
    robustness: `lateness`, `near_mean`, `entropy` and `slack`.
    """

    def __init__(self, found: _core.Makespan, line: str, workflow: _core.Workflow, deadline: float | None) -> None:
        row = json.loads(line)
        super().__init__(found.solution, found.summary(), found.cdf, row["scheduler"])
        self.scheduler: str = row["scheduler"]
        self.kind: str = row["kind"]
        self.work: float = row["work"]
        self.critical_path: float = row["critical_path"]
        self.planned: float = row["planned"]
        self.robustness = {name: Result._from_json(each) for name, each in row["robustness"].items()}
        self._marks.update({} if deadline is None else {"deadline": deadline})
        self._found = found
        self._line = line
        self._workflow = workflow

    @property
    def _table(self) -> bytes:
        return self._found.table(self._workflow)

    @property
    def tasks(self) -> pd.DataFrame:
        """For each task: its processor and planned times, the mean and deviation of its finish, and its criticality."""
        import pandas as pd

        frame = pd.read_csv(io.BytesIO(self._table), encoding_errors="replace").drop(columns="task")
        return frame.set_index(pd.Index(json.loads(self._found.names(self._workflow)), name="task"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the schedule as CSV, which `scheduler=Path(path)` evaluates again."""
        _core.write_text(path_of("path", path), self._table)

    def trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the first sample as a Paje trace."""
        _core.write_text(path_of("path", path), self._found.trace(self._workflow))

    def plot_gantt(self, *, ax: Axes | None = None) -> Axes:
        """The plan, coloured by criticality, with each task's mean finish give or take one deviation."""
        return plots.plot_gantt(self.tasks, ax)


class Makespans(list[Makespan]):
    """Several schedules, on the same random durations."""

    def __init__(self, found: list[Makespan], study: _core.Study, criterion: str) -> None:
        super().__init__(found)
        self._study = study
        self._criterion = criterion

    def __repr__(self) -> str:
        return repr(self.to_pandas())

    def to_pandas(self) -> pd.DataFrame:
        """A row for each, with the columns `NAME` and `NAME_error` for each result."""
        frame = tables.result_frame(self._study, [each._line for each in self], {}, labels_first=True)
        return frame.drop(columns="processors")

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """The mean makespan against its deviation, or against the probability of success."""
        return plots.plot_front(self.to_pandas(), self._criterion, ax)

    def plot_cdf(self, *, ax: Axes | None = None) -> Axes:
        ax = plots.axes(ax)
        for each in self:
            plots.plot_cdf(each.cdf, each._label, ax)
        ax.legend()
        return ax
