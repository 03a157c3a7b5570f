"""Models, and what can be asked of them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, SupportsFloat, overload

from . import _core, drawing, matrices, sweeps
from ._options import (
    Bar,
    Options,
    Point,
    Sampling,
    Value,
    flag,
    is_several,
    merged,
    number,
    optional,
    path_of,
    point_of,
    times_of,
    warn,
    word,
    wrong,
)
from .estimates import Estimates, Trajectory
from .solution import Solution, Transient

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator


Properties = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_MOST_SHOWN = 30


class Findings(dict[str, Any]):
    """What `peps check --json` gives. It prints as `peps check` does."""

    text = ""

    def __repr__(self) -> str:
        return self.text


class Model:
    """A model with values for some of its identifiers. It never changes, and it pickles. See `load` and `parse`."""

    def __init__(
        self,
        name: str,
        text: bytes,
        dialect: str | None,
        properties: list[tuple[str, bytes]],
        results: Mapping[str, str],
        marginals: bool,
        values: Mapping[str, Value],
    ) -> None:
        self._source = (name, text, dialect, properties)
        if not isinstance(results, Mapping):
            raise wrong("results", "a dictionary of expressions by name", results)
        self._results = dict(results)
        self._marginals = marginals
        self._point: Point = point_of(values)
        definitions = [f"{name}={expression}" for name, expression in results.items()]
        self._core = _core.Model(
            os.fsencode(name).decode(errors="replace"),
            text,
            optional(word, "dialect", dialect),
            definitions,
            properties,
            flag("marginals", marginals),
        )
        if values:
            self._core.constants(self._point)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (*self._source, self._results, self._marginals, dict(self._point))

    def __repr__(self) -> str:
        values = [f"{name}={value:g}" for name, value in self.parameters.items()]
        shown = [self._source[0], *values[:_MOST_SHOWN], *(["..."] if len(values) > _MOST_SHOWN else [])]
        return f"<peps.Model {', '.join(shown)}>"

    def _repr_svg_(self) -> str:
        return drawing.draw(self._core.network(self._point))

    @property
    def parameters(self) -> dict[str, float]:
        """The identifiers that are plain numbers, with their values."""
        return dict(self._core.constants(self._point))

    def with_parameters(self, params: Mapping[str, Value] | None = None, **values: Value) -> Model:
        """A model with other values: numbers, sequences for arrays, or SAN text such as `"2 * mu"` or `"[0..20]"`."""
        given = merged(params, values)
        return Model(*self._source, self._results, self._marginals, {**dict(self._point), **given}) if given else self

    def with_results(self, results: Mapping[str, str] | None = None, **named: str) -> Model:
        """A model with more results, as in `with_results(wait="mean(st Q) / throughput(serve)")`."""
        return Model(*self._source, {**self._results, **(results or {}), **named}, self._marginals, dict(self._point))

    @overload
    def solve(self, time: Iterable[SupportsFloat], **options: Any) -> Transient[Solution]: ...
    @overload
    def solve(self, time: SupportsFloat | None = None, **options: Any) -> Solution: ...
    def solve(
        self,
        time: SupportsFloat | Iterable[SupportsFloat] | None = None,
        *,
        tolerance: float | None = None,
        sensitivity: bool = False,
        distribution: bool = False,
        phases: int | None = None,
        method: str | None = None,
        lumping: bool = True,
        threads: int | None = None,
        memory: float | str | None = None,
        progress: bool | None = None,
        params: Mapping[str, Value] | None = None,
        **values: Value,
    ) -> Solution | Transient[Solution]:
        """The results in the long run, at one time, or at each of several, with proved bounds.

        tolerance: the relative error to prove; by default 1e-6.
        sensitivity: also find the derivative of each result for each real parameter.
        distribution: keep the distribution now. Otherwise its first use solves the model again.
        phases: fit this many to each delay that is not made of them. The results then have no bound.
        method, lumping: for experts; the defaults never need changing.
        threads, memory: by default what the process may use. Memory is in bytes, or as "8G".
        progress: whether to show a bar; by default on a terminal or in a notebook.
        `params` and other keywords replace identifiers, as in `with_parameters`.

        Raises InputError if the model is at fault, and LimitError if no answer can be proved.
        """
        options = Options(tolerance, method, lumping, threads, memory, phases)
        model = self.with_parameters(params, **values)
        solved = sweeps.Job(model, times_of(time), sensitivity, options).answer(progress, keep=distribution)
        solutions = [Solution(model, options, each) for each in solved]
        return Transient(solutions) if is_several(time) else solutions[0]

    def first_passage(
        self, goal: str, *, phases: int | None = None, progress: bool | None = None
    ) -> Transient[Solution]:
        """The probability, as `reached`, that `goal` has held by each of 101 times. Its `plot()` draws that.

        The times run until 99.9% of the probability of ever reaching it.
        """
        options = Options(phases=phases)

        def asking(result: str) -> _core.Network:
            network = self.with_results(reached=result)._core.network(self._point)
            network.keep_result("reached")
            return network

        with Bar(progress) as bar:
            built = options.build(bar)
            ever = _core.solve(asking(f"reach({goal})"), built).results()[0][1]
            last = (
                _core.solve(asking(f"quantile(time_to({goal}), {0.999 * ever})"), built).results()[0][1] if ever else 1
            )
            times = [last * step / 100 for step in range(101)]
            network = asking(f"reach({goal})")
            solved = _core.solve_at(network, sorted({round(t) for t in times}) if network.discrete else times, built)
        return Transient(Solution(self, options, each) for each in solved)

    def sample(
        self,
        samples: int | None = None,
        *,
        seed: int = 1,
        precision: float | None = None,
        keep: bool = False,
        phases: int | None = None,
        lumping: bool = True,
        threads: int | None = None,
        progress: bool | None = None,
        params: Mapping[str, Value] | None = None,
        **values: Value,
    ) -> Estimates:
        """The long-run means, with 95% intervals, from exact samples. It needs no memory for the states.

        samples: by default 10,000.
        precision: go on until each interval is within this share of its value.
        keep: keep the states now. Otherwise the first use of `Estimates.samples` draws them again.
        """
        job = sweeps.Job(
            self.with_parameters(params, **values),
            [],
            False,
            Options(lumping=lumping, threads=threads, phases=phases),
            Sampling("sample", samples, precision, seed),
        )
        return Estimates(job.model, job.options, job.sampling, job.answer(progress, keep=keep)[0])

    @overload
    def simulate(self, time: Iterable[SupportsFloat], **options: Any) -> Transient[Estimates]: ...
    @overload
    def simulate(self, time: SupportsFloat | None = None, **options: Any) -> Estimates: ...
    def simulate(
        self,
        time: SupportsFloat | Iterable[SupportsFloat] | None = None,
        *,
        samples: int | None = None,
        seed: int = 1,
        precision: float | None = None,
        lumping: bool = True,
        threads: int | None = None,
        progress: bool | None = None,
        params: Mapping[str, Value] | None = None,
        **values: Value,
    ) -> Estimates | Transient[Estimates]:
        """The results in the long run, at one time, or at each of several, from trajectories. See `sample`."""
        sampling = Sampling("simulate", samples, precision, seed)
        job = sweeps.Job(
            self.with_parameters(params, **values),
            times_of(time),
            False,
            Options(lumping=lumping, threads=threads),
            sampling,
        )
        solved = job.answer(progress)
        found = [Estimates(job.model, job.options, sampling, each) for each in solved]
        return Transient(found) if is_several(time) else found[0]

    def trajectory(self, until: float, *, seed: int = 1, lumping: bool = True) -> Trajectory:
        """The first trajectory that `simulate` runs with this seed."""
        options = Sampling(seed=seed).build(Options(lumping=lumping).build())
        return Trajectory(_core.trajectory(self._core.network(self._point), number("until", until), options), until)

    def sweep(
        self,
        points: pd.DataFrame | str | os.PathLike[str] | None = None,
        *,
        params: Mapping[str, Value | Iterable[Value]] | None = None,
        time: SupportsFloat | Iterable[SupportsFloat] | None = None,
        executor: Any = None,
        store: str | os.PathLike[str] | None = None,
        shard: str = "1/1",
        engine: str = "solve",
        samples: int | None = None,
        seed: int = 1,
        precision: float | None = None,
        tolerance: float | None = None,
        sensitivity: bool = False,
        phases: int | None = None,
        method: str | None = None,
        lumping: bool = True,
        threads: int | None = None,
        memory: float | str | None = None,
        progress: bool | None = None,
        **values: Value | Iterable[Value],
    ) -> pd.DataFrame:
        """Solves every combination of the values, as in `sweep(N=range(10, 200, 10))`: a row for each point and time.

        points: a DataFrame or a CSV file with a column for each parameter and a row for each point.
        params: values by name, for those that are also the names of options. `lambda_` stands for "lambda".
        executor: a `concurrent.futures` executor or a Dask client, to share out the points.
        store: a file of JSON lines that gains each row as it finishes. The points that it holds are not solved again.
        shard: "I/N" takes one of N shares of the points.
        engine: "solve", or "sample" or "simulate" with their `samples`, `seed` and `precision`.

        A point that fails has a `status` other than "ok", and a `message`. The other options are those of `solve`.
        """
        options = Options(tolerance, method, lumping, threads, memory, phases)
        job = sweeps.Job(self, times_of(time), sensitivity, options, Sampling(engine, samples, precision, seed))
        axes = merged(params, values)
        return sweeps.run(
            job, self._point, points, axes, shard=shard, executor=executor, store=store, progress=progress
        )

    def check(self, *, lumping: bool = True, progress: bool | None = None) -> Findings:
        """Sizes, lumping, deadlocks, and events and states that look wrong, without solving."""
        with Bar(progress) as bar:
            line, text = _core.check(self._core, self._point, Options(lumping=lumping).build(bar))
        findings = Findings(json.loads(line))
        findings.text = json.loads(text)
        warn(findings["warnings"])
        return findings

    def export(self, to: str) -> str:
        """The model as "prism", "mtx" (Matrix Market) or "dot" (Graphviz) text."""
        return _core.export(self._core.network(self._point), word("to", to), Options().build())

    def operator(self, *, lumping: bool = True) -> LinearOperator[np.float64]:
        """The generator Q, never stored as a matrix. Its states are those of `Solution.states`, in that order.

        For a discrete network it is the transition matrix less the identity.
        """
        return matrices.as_operator(self._generator(lumping))

    def generator(self, *, lumping: bool = True) -> csr_array[np.float64]:
        """The same as `operator`, as a sparse matrix."""
        return matrices.as_matrix(self._generator(lumping))

    def _generator(self, lumping: bool) -> _core.Generator:
        return _core.Generator(self._core.network(self._point), Options(lumping=lumping).build())


def _sources(properties: Properties) -> list[tuple[str, bytes]]:
    listed: Iterable[Any] = properties if is_several(properties) else [properties]
    return [
        ("<property>", each.encode())
        if isinstance(each, str)
        else (os.fspath(path_of("properties", each)), _core.read_text(each))
        for each in listed
    ]


def load(
    path: str | os.PathLike[str],
    /,
    *,
    params: Mapping[str, Value] | None = None,
    results: Mapping[str, str] | None = None,
    properties: Properties = (),
    marginals: bool = False,
    dialect: str | None = None,
    **values: Value,
) -> Model:
    """Reads a `.san` file, or a PRISM CTMC (`.sm`, `.prism`).

    Keywords replace its identifiers, as does `params`. `lambda_` stands for "lambda".

    results: more results, by name.
    properties: more results in PRISM's property language: text, a Path to a file of them, or a list of either.
    marginals: also report the probability of each state of each automaton.
    dialect: "modern", "peps2003" or "peps2007", for a file that states none.
    """
    text = _core.read_text(path_of("path", path))
    return Model(os.fspath(path), text, dialect, _sources(properties), results or {}, marginals, merged(params, values))


def parse(
    text: str,
    /,
    *,
    params: Mapping[str, Value] | None = None,
    results: Mapping[str, str] | None = None,
    properties: Properties = (),
    marginals: bool = False,
    dialect: str | None = None,
    prism: bool = False,
    **values: Value,
) -> Model:
    """Reads SAN text, or with `prism` a CTMC in PRISM's language. The other options are those of `load`."""
    name = "<text>.sm" if prism else "<text>"
    return Model(
        name,
        word("text", text).encode(),
        dialect,
        _sources(properties),
        results or {},
        marginals,
        merged(params, values),
    )
