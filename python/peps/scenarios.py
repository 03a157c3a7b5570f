"""Schedulers that decide as they run, on a cluster or a grid."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core, plots, sweeps
from ._options import Bar, Options, Sampling, Value, merged, path_of, point_of, warn
from .makespans import Law

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


class Forecast(Law):
    """The results of a scenario by name, each with its 95% interval.

    policy, plan: the second has what the policy decided beforehand, in words.
    """

    def __init__(self, found: _core.Forecast, scenario: Scenario, seed: int) -> None:
        super().__init__(found.solution, found.summary(), found.cdf, found.policy)
        self.policy = found.policy
        self.plan = found.plan
        self._scenario = scenario
        self._seed = seed

    def _first(self) -> _core.Forecast:
        options = Sampling("simulate", seed=self._seed).build(Options().build())
        return self._scenario._core.first_run(self._scenario._point, options)

    @property
    def first_run(self) -> pd.DataFrame:
        """A row for each stretch of work on each processor."""
        import pandas as pd

        return pd.DataFrame(self._first().executions(), columns=["job", "processor", "start", "finish"])

    def trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the first run as a Paje trace."""
        _core.write_text(path_of("path", path), self._first().trace())

    def plot_gantt(self, *, ax: Axes | None = None) -> Axes:
        """The first run; of a stream, its first 200 jobs."""
        run = self.first_run
        return plots.plot_run(run[run["job"] <= 200] if "response" in self else run, ax)


class Scenario:
    """A platform, its load and a policy. See `load_scenario`."""

    def __init__(self, read: _core.Scenario, values: Mapping[str, Value]) -> None:
        self._core = read
        self._point = point_of(values)

    def with_parameters(self, params: Mapping[str, Value] | None = None, **values: Value) -> Scenario:
        """A scenario with other values for its keys. `params` takes such names as "sites.2.speed"."""
        return Scenario(self._core, {**dict(self._point), **merged(params, values)})

    def run(
        self,
        samples: int | None = None,
        *,
        seed: int = 1,
        precision: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        **values: Value,
    ) -> Forecast:
        """Each sample is one whole run, and other keywords replace keys. An overloaded system raises Unstable."""
        scenario = self.with_parameters(None, **values)
        with Bar(progress) as bar:
            options = Sampling("simulate", samples, precision, seed).build(Options(threads=threads).build(bar))
            found = self._core.run(scenario._point, options)
        warn(json.loads(found.solution.warnings))
        return Forecast(found, scenario, seed)

    def sweep(
        self,
        *,
        params: Mapping[str, Value | Iterable[Value]] | None = None,
        samples: int | None = None,
        seed: int = 1,
        precision: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        **values: Value | Iterable[Value],
    ) -> pd.DataFrame:
        """A row for every combination of the values. An overloaded point has the `status` "unstable"."""
        points = sweeps.grid_of(merged(params, values)).points("1/1")
        rows: list[dict[str, Any]] = []
        with Bar(progress, len(points)) as bar:
            options = Sampling("simulate", samples, precision, seed).build(Options(threads=threads).build(bar))
            for point in points:
                rows.append(json.loads(self._core.line(list(dict(self._point + point).items()), options)))
                bar.finish_point()
        return sweeps.to_frame(rows, ["status", "message"])


def load_scenario(
    path: str | os.PathLike[str], /, *, params: Mapping[str, Value] | None = None, **values: Value
) -> Scenario:
    """Reads a TOML scenario. Keywords replace its keys."""
    read = _core.Scenario(os.fsencode(path_of("path", path)).decode(errors="replace"), _core.read_text(path))
    return Scenario(read, merged(params, values))
