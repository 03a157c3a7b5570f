"""Task graphs, and what can be asked of them."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from . import _core, sweeps
from ._options import (
    Bar,
    Options,
    Sampling,
    Value,
    flag,
    is_several,
    merged,
    number,
    optional,
    path_of,
    warn,
    word,
    wrong,
)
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


class _Question(NamedTuple):
    workflow: Workflow
    contenders: list[tuple[str, bytes | None]]
    against: str | None = None
    platform: str | os.PathLike[str] | None = None
    durations: str = "fixed"
    transfers: str = "fixed"
    method: str = "monte-carlo"
    deadline: float | None = None
    cycle: bool = False
    samples: int | None = None
    precision: float | None = None
    seed: int = 1
    threads: int | None = None
    memory: float | str | None = None

    def study(self, bar: Bar | None = None) -> _core.Study:
        options = Options(threads=self.threads, memory=self.memory).build(bar)
        question = _core.WorkflowQuestion(
            self.workflow._core,
            optional(path_of, "platform", self.platform),
            word("durations", self.durations),
            word("transfers", self.transfers),
            word("method", self.method),
            optional(number, "deadline", self.deadline),
            flag("cycle", self.cycle),
            Sampling("sample", self.samples, self.precision, self.seed).build(options),
            self.contenders,
            optional(word, "against", self.against),
        )
        return _core.Study.of_workflow(self.workflow._core, question)


_OPTIONS: tuple[str, ...] = _Question._fields[_Question._fields.index("platform") :]
_SWEPT_OPTIONS = ("durations", "transfers", "method", "deadline")


def _contenders(scheduler: Any) -> list[tuple[str, bytes | None]]:
    return [_contender(each) for each in (scheduler if isinstance(scheduler, list | tuple) else [scheduler])]


def _read(name: str, text: bytes) -> _core.Workflow:
    return _core.Workflow(name, text)


def _build(tasks: list[Any], dependencies: list[Any]) -> _core.Workflow:
    return _core.Workflow.build(tasks, dependencies)


class Workflow:
    """Tasks and their dependencies. It pickles. See `load_workflow`."""

    def __init__(self, read: Callable[..., _core.Workflow], *source: Any) -> None:
        self._source = (read, *source)
        self._core = read(*source)
        self._warnings: list[str] = json.loads(self._core.warnings)

    def __reduce__(self) -> tuple[Any, ...]:
        return Workflow, self._source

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
        found = self._answer(_contenders(scheduler), None, progress, options)
        return found if isinstance(scheduler, list | tuple) else found[0]

    def schedule(self, *, against: str = "robustness", progress: bool | None = None, **options: Any) -> Makespans:
        """The Pareto front of the mean makespan against its deviation, or against "reliability". See `makespan`."""
        return self._answer([], word("against", against), progress, options)

    def sweep(
        self,
        points: pd.DataFrame | str | os.PathLike[str] | None = None,
        *,
        params: Mapping[str, Value | Iterable[Value]] | None = None,
        scheduler: Any = None,
        against: str | None = None,
        executor: Any = None,
        store: str | os.PathLike[str] | None = None,
        shard: str = "1/1",
        progress: bool | None = None,
        **values: Any,
    ) -> pd.DataFrame:
        """A row for every combination of the values and every scheduler, as in `sweep(processors=range(2, 9))`.

        It takes the options of `makespan`, and those of `Model.sweep` that say where the points come from and go. There
        may be several `processors`, `bandwidth`, `latency`, `durations`, `transfers`, `deadline` and `method`. `params`
        takes such keys of the platform as "processors.speed". With `against`, each point has the rows of `schedule`.
        """
        options = {
            name: value
            for name, value in values.items()
            if name in _OPTIONS and not (name in _SWEPT_OPTIONS and is_several(value))
        }
        axes = merged(params, {name: value for name, value in values.items() if name not in options})
        question = _Question(self, [] if scheduler is None else _contenders(scheduler), against, **options)
        return sweeps.run(
            question,
            [],
            points,
            axes,
            shard=shard,
            executor=executor,
            store=store,
            progress=progress,
            labels_first=True,
        )

    def _answer(
        self,
        contenders: list[tuple[str, bytes | None]],
        against: str | None,
        progress: bool | None,
        options: dict[str, Any],
    ) -> Makespans:
        processors = optional(number, "processors", options.pop("processors", None))
        for name in options.keys() - _OPTIONS:
            hint = _core.suggestion(name, ["processors", *_OPTIONS])
            raise _core.InputError(f"error: there is no option '{name}'. {hint}")
        if processors is not None and options.get("platform") is not None:
            raise _core.InputError("error: give processors or a platform, not both")
        with Bar(progress) as bar:
            study = _Question(self, contenders, against, **options).study(bar)
            rows = study.answer([] if processors is None else [("processors", processors)])
        found = [Makespan(row.makespan, study.line(row), self._core, options.get("deadline")) for row in rows]
        warn((each for each in json.loads(rows[0].makespan.solution.warnings) if each not in self._warnings), 4)
        return Makespans(found, study, "success" if against == "reliability" else "sd")


def load_workflow(source: str | os.PathLike[str] | Any) -> Workflow:
    """Reads a WfFormat `.json`, a Pegasus `.xml` or `.dax`, an `.stg`, a daggen `.dot` or a `.csv` task table.

    It also takes a pandas task table, or a directed NetworkX graph. Nodes have a `duration`, a `law` or both,
    or `times` on each processor. Edges may have `bytes`, and a transfer `time`.
    """
    workflow = _workflow_of(source)
    warn(workflow._warnings)
    return workflow


def _workflow_of(source: Any) -> Workflow:
    if isinstance(source, str | os.PathLike):
        return Workflow(_read, os.fsencode(source).decode(errors="replace"), _core.read_text(source))
    if hasattr(source, "to_csv"):
        table = source.to_csv(index=source.index.name is not None, float_format="%.15g")
        return Workflow(_read, "<table>.csv", table.encode())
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
    return Workflow(_build, tasks, edges)
