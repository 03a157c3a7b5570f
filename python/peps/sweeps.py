"""Runs the points of a sweep, here or on an executor, and makes a DataFrame of their rows."""

from __future__ import annotations

import json
import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from . import _core, tables
from ._options import Bar, Options, Point, Sampling, Value, flag, is_several, path_of, plain, warn, word, wrong

if TYPE_CHECKING:
    import pandas as pd

    from .model import Model


_stores: set[_core.Store] = set()


def _close_inherited_stores() -> None:
    """A forked worker would otherwise hold their locks, even if the sweep itself were killed."""
    for store in _stores:
        store.close()


os.register_at_fork(after_in_child=_close_inherited_stores)


@contextmanager
def _opened(path: str | os.PathLike[str], study: _core.Study) -> Generator[_core.Store]:
    if os.fspath(path).endswith(".csv") and not os.path.exists(path):
        raise wrong("store", "a file of JSON lines, such as rows.jsonl", path)
    store = _core.Store(path, study)
    _stores.add(store)
    try:
        yield store
    finally:
        _stores.discard(store)
        store.close()


def grid_of(axes: Mapping[str, Value | Iterable[Value]]) -> _core.Grid:
    grid = _core.Grid()
    for name, values in axes.items():
        several: Iterable[Any] = values if is_several(values) else [values]
        grid.add([word("params", name)], [plain(name, value) for value in several])
    return grid


class Question(Protocol):
    """All that a worker needs, but the points. It pickles."""

    def study(self, bar: Bar | None = None) -> _core.Study: ...


class Job(NamedTuple):
    """A question about a model."""

    model: Model
    times: list[float]
    sensitivity: bool
    options: Options
    sampling: Sampling = Sampling()

    def study(self, bar: Bar | None = None, *, is_sweep: bool = True, keep: bool = False) -> _core.Study:
        options = self.options.build(bar, distribution=keep)
        engine, sampling = word("engine", self.sampling.engine), self.sampling.build(options, keep=keep)
        return _core.Study.of_model(
            self.model._core, self.times, flag("sensitivity", self.sensitivity), options, engine, sampling, is_sweep
        )

    def answer(self, progress: bool | None, *, keep: bool = False) -> list[_core.Solution]:
        """At the model's own point."""
        with Bar(progress) as bar:
            solved = self.study(bar, is_sweep=False, keep=keep).solve(self.model._point)
        warn(json.loads(solved[0].warnings), 4)
        return solved


def points_of(
    study: _core.Study,
    own: Point,
    table: pd.DataFrame | str | os.PathLike[str] | None,
    axes: Mapping[str, Value | Iterable[Value]],
    shard: str,
) -> list[Point]:
    """The subject's `own` values come first, unless they are swept."""
    grid = grid_of(axes)
    if isinstance(table, str | os.PathLike):
        grid.add_points(table, study)
    elif table is not None:
        if not hasattr(table, "isna"):
            raise wrong("points", "a DataFrame or a path", table)
        if table.isna().any(axis=None):
            raise _core.InputError(
                f"error: the table of points lacks a value in row {table.isna().any(axis=1).idxmax()}"
            )
        grid.add([str(name) for name in table], [plain("points", value) for value in table.to_numpy().flat])
    points = [list(dict(own + point).items()) for point in grid.points(word("shard", shard))]
    if points:
        study.check(points[0])
    return points


def answer_all(question: Question, points: list[Point]) -> list[list[str]]:
    study = question.study()
    return [study.lines(point) for point in points]


def lost(study: _core.Study, point: Point, error: BaseException) -> list[str]:
    row = {"status": "lost", "parameters": dict(point), "message": f"error: the worker failed: {error!r}"}
    return [json.dumps({**row, "time": time}) for time in study.times()]


def share_out(
    question: Question, points: dict[int, Point], executor: Any
) -> Generator[tuple[int, list[str] | BaseException]]:
    """Neighbours go together, so that each starts from the last, in runs short enough to keep all workers busy."""
    from concurrent.futures import as_completed

    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise wrong("executor", "an executor or a Dask client", executor)
    order = list(points)
    length = min(8, 1 + len(order) // 32)
    runs = [order[first : first + length] for first in range(0, len(order), length)]
    futures = {}
    try:
        for indices in runs:
            futures[executor.submit(answer_all, question, [points[i] for i in indices])] = indices
        for future in as_completed(futures):
            error = future.exception()
            yield from zip(futures[future], [error] * length if error else future.result(), strict=False)
    finally:
        for future in futures:
            future.cancel()


def run(
    question: Question,
    own: Point,
    table: pd.DataFrame | str | os.PathLike[str] | None,
    axes: Mapping[str, Value | Iterable[Value]],
    *,
    shard: str,
    executor: Any,
    store: str | os.PathLike[str] | None,
    progress: bool | None,
    labels_first: bool = False,
) -> pd.DataFrame:
    points = points_of(question.study(), own, table, axes, shard)
    with ExitStack() as stack:
        bar = stack.enter_context(Bar(progress, len(points)))
        study = question.study(bar)
        kept = None if store is None else stack.enter_context(_opened(path_of("store", store), study))
        lines = {i: held for i, point in enumerate(points) if kept and (held := kept.lines_of(point))}
        for _ in lines:
            bar.finish_point()
        pending = {i: point for i, point in enumerate(points) if i not in lines}
        solved: Iterable[tuple[int, list[str] | BaseException]] = (
            ((i, study.lines(point)) for i, point in pending.items())
            if executor is None
            else stack.enter_context(closing(share_out(question, pending, executor)))
        )
        for i, found in solved:
            lines[i] = lost(study, points[i], found) if isinstance(found, BaseException) else found
            if kept and not isinstance(found, BaseException):
                kept.add(found)
            bar.finish_point()
    ordered = [line for i in sorted(lines) for line in lines[i]]
    return tables.result_frame(study, ordered, outcomes_of(ordered), labels_first=labels_first)


def outcomes_of(lines: list[str]) -> dict[str, list[Any]]:
    """The status and the message of each row. It passes on their warnings, and warns of failures."""
    rows = [json.loads(line) for line in lines]
    warn(dict.fromkeys(message for row in rows for message in row.get("warnings", [])), 5)
    messages = [_core.in_python_terms(row["message"]) if "message" in row else None for row in rows]
    if failures := [message for message in messages if message]:
        warn([f"{len(failures)} of the {len(rows)} rows have no answer. The first says:\n{failures[0]}"], 5)
    return {"status": [row["status"] for row in rows], "message": messages}
