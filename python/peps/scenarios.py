"""Schedulers that decide as they run, on a cluster or a grid."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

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


class _Question(NamedTuple):
    scenario: Scenario
    options: Options
    sampling: Sampling

    def study(self, bar: Bar | None = None) -> _core.Study:
        return _core.Study.of_scenario(self.scenario._core, self.sampling.build(self.options.build(bar)))


class Scenario:
    """A platform, its load and a policy. It pickles. See `load_scenario`."""

    def __init__(self, name: str, text: bytes, values: Mapping[str, Value]) -> None:
        self._source = (name, text)
        self._core = _core.Scenario(name, text)
        self._point = point_of(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scenario, (*self._source, dict(self._point))

    def with_parameters(self, params: Mapping[str, Value] | None = None, **values: Value) -> Scenario:
        """A scenario with other values for its keys. `params` takes such names as "sites.2.speed"."""
        return Scenario(*self._source, {**dict(self._point), **merged(params, values)})

    def run(
        self,
        samples: int | None = None,
        *,
        seed: int = 1,
        precision: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        params: Mapping[str, Value] | None = None,
        **values: Value,
    ) -> Forecast:
        """Each sample is one whole run, and other keywords replace keys. An overloaded system raises Unstable."""
        scenario = self.with_parameters(params, **values)
        question = _Question(scenario, Options(threads=threads), Sampling("simulate", samples, precision, seed))
        with Bar(progress) as bar:
            found = question.study(bar).answer(scenario._point)[0].forecast
        warn(json.loads(found.solution.warnings))
        return Forecast(found, scenario, seed)

    def sweep(
        self,
        points: pd.DataFrame | str | os.PathLike[str] | None = None,
        *,
        params: Mapping[str, Value | Iterable[Value]] | None = None,
        executor: Any = None,
        store: str | os.PathLike[str] | None = None,
        shard: str = "1/1",
        samples: int | None = None,
        seed: int = 1,
        precision: float | None = None,
        threads: int | None = None,
        progress: bool | None = None,
        **values: Value | Iterable[Value],
    ) -> pd.DataFrame:
        """A row for every combination of the values, as in `Model.sweep`. An overloaded point is "unstable"."""
        question = _Question(self, Options(threads=threads), Sampling("simulate", samples, precision, seed))
        axes = merged(params, values)
        return sweeps.run(
            question, self._point, points, axes, shard=shard, executor=executor, store=store, progress=progress
        )


def load_scenario(
    path: str | os.PathLike[str], /, *, params: Mapping[str, Value] | None = None, **values: Value
) -> Scenario:
    """Reads a TOML scenario. Keywords replace its keys."""
    name = os.fsencode(path_of("path", path)).decode(errors="replace")
    return Scenario(name, _core.read_text(path), merged(params, values))
