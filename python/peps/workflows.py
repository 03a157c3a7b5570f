"""Task graphs, and what can be asked of them."""

from __future__ import annotations

import json
import os

from typing import TYPE_CHECKING, Any, overload

from . import _core
from ._options import Bar, Options, Sampling, flag, number, optional, path_of, warn, word, wrong
from .makespans import Makespan, Makespans

if TYPE_CHECKING:
    import pandas as pd

    Scheduler = str | os.PathLike[str] | Makespan | pd.DataFrame


def _contender(scheduler: Scheduler) -> tuple[str, bytes | None]:
    if isinstance(scheduler, str):
        return scheduler, None
    if isinstance(scheduler, os.PathLike):
        return os.fspath(scheduler), _core.read_text(scheduler)
    if isinstance(scheduler, Makespan):
        return "given", scheduler._table
    if not hasattr(scheduler, "to_csv"):
        raise wrong("scheduler", "a name, a Path, a DataFrame or an earlier answer", scheduler)
    return "given", scheduler.to_csv(index="task" not in scheduler).encode()


def _options(
    bar: Bar,
    *,
    processors: int | None = None,
    platform: str | os.PathLike[str] | None = None,
    durations: str = "fixed",
    transfers: str = "fixed",
    method: str = "monte-carlo",
    deadline: float | None = None,
    cycle: bool = False,
    samples: int | None = None,
    precision: float | None = None,
    seed: int = 1,
    threads: int | None = None,
    memory: float | str | None = None,
    **unknown: object,
) -> _core.MakespanOptions:
    for name in unknown:
        raise _core.InputError(
            f"error: there is no option '{name}'. {_core.suggestion(name, list(_options.__kwdefaults__ or ()))}"
        )
    sampling = Sampling("sample", samples, precision, seed).build(Options(threads=threads, memory=memory).build(bar))
    return _core.MakespanOptions(
        optional(number, "processors", processors),
        optional(path_of, "platform", platform),
        word("durations", durations),
        word("transfers", transfers),
        word("method", method),
        optional(number, "deadline", deadline),
        flag("cycle", cycle),
        sampling,
    )


class Workflow:
    """Tasks and their dependencies. See `load_workflow`."""

    def __init__(self, read: _core.Workflow) -> None:
        self._core = read
        self._warnings: list[str] = json.loads(read.warnings)
        warn(self._warnings, 4)

    def __len__(self) -> int:
        return self._core.size[0]

    def __repr__(self) -> str:
        return "<peps.Workflow of {:,} tasks and {:,} dependencies>".format(*self._core.size)

    @overload
    def makespan(self, *, scheduler: list[Scheduler] | tuple[Scheduler, ...], **options: Any) -> Makespans: ...
    @overload
    def makespan(self, *, scheduler: Scheduler = "heft", **options: Any) -> Makespan: ...
    def makespan(
        self, *, scheduler: Any = "heft", progress: bool | None = None, **options: Any
    ) -> Makespan | Makespans:
        """When it will finish: `mean`, `sd`, `p50`, `p95` and `p99`.

        processors, platform: a count, or a TOML file. With neither there are as many as needed, and transfers are free.
        scheduler: "heft", "cpop", "peft", "robust-heft", "reliable-heft" or "dynamic"; or a schedule, as a Path, a
            DataFrame with the columns `task` and `processor`, or an earlier answer. A list compares several on the same
            random durations.
        durations, transfers: laws that keep each one's mean, such as "exponential" or "gamma(cv=0.3)".
        deadline: adds `on_time`, the probability of meeting it.
        cycle: adds `cycle_time`, for the graph repeated for ever.
        method: "monte-carlo", "exact", "sculli", "corlca", "cordyn", "dodin", "kleindorfer-upper" or
            "kleindorfer-lower".
        samples, precision, seed, threads, progress: as for `Model.sample`.
        """
        is_several = isinstance(scheduler, list | tuple)
        contenders = [_contender(each) for each in (scheduler if is_several else [scheduler])]
        with Bar(progress) as bar:
            found = self._wrap(_core.compare(self._core, _options(bar, **options), contenders), options)
        return found if is_several else found[0]

    def schedule(self, *, against: str = "robustness", progress: bool | None = None, **options: Any) -> Makespans:
        """The Pareto front of the mean makespan against its deviation, or against "reliability". See `makespan`."""
        with Bar(progress) as bar:
            found = _core.pareto_front(self._core, _options(bar, **options), word("against", against))
        return self._wrap(found, options, "sd" if against == "robustness" else "success")

    def _wrap(self, found: list[_core.Makespan], options: dict[str, Any], criterion: str = "sd") -> Makespans:
        warn((each for one in found[:1] for each in json.loads(one.solution.warnings) if each not in self._warnings), 4)
        return Makespans([Makespan(each, self._core, options.get("deadline")) for each in found], criterion)


def load_workflow(source: str | os.PathLike[str] | Any) -> Workflow:
    """Reads a WfFormat `.json`, a Pegasus `.xml` or `.dax`, an `.stg`, a daggen `.dot` or a `.csv` task table.

    It also takes a pandas task table, or a directed NetworkX graph. Nodes have a `duration`, a `law` or both,
    or `times` on each processor. Edges may have `bytes`, and a transfer `time`.
    """
    if isinstance(source, str | os.PathLike):
        return Workflow(_core.Workflow(os.fsencode(source).decode(errors="replace"), _core.read_text(source)))
    if hasattr(source, "to_csv"):
        table = source.to_csv(index=source.index.name is not None, float_format="%.15g")
        return Workflow(_core.Workflow("<table>.csv", table.encode()))
    if not hasattr(source, "is_directed"):
        raise wrong("source", "a path, a DataFrame or a NetworkX graph", source)
    if not source.is_directed():
        raise _core.InputError("error: the graph must be directed")
    tasks = [
        (
            str(name),
            optional(number, f"duration of {name}", data.get("duration", data.get("weight"))),
            optional(word, f"law of {name}", data.get("law")),
            [number(f"times of {name}", time) for time in data.get("times", [])],
            number(f"cores of {name}", data.get("cores", 1)),
        )
        for name, data in source.nodes(data=True)
    ]
    edges = [
        (str(a), str(b), number(f"bytes to {b}", data.get("bytes", 0)), number(f"time to {b}", data.get("time", 0)))
        for a, b, data in source.edges(data=True)
    ]
    if any("weight" in data and not {"bytes", "time"} & data.keys() for _, _, data in source.edges(data=True)):
        raise _core.InputError("error: an edge's 'weight' could be its 'bytes' or its 'time'; give it as one of those")
    return Workflow(_core.Workflow.build(tasks, edges))
