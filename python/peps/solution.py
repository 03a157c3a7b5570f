"""What a solve gives."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _core, drawing, plots, tables
from ._options import Options

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from .model import Model


class Result(float):
    """A number, whose `kind` says what its `error` means.

    "proved": the true value is within it. "interval": so it is with 95% confidence. "estimate": it is NaN.
    Arithmetic on it gives a plain float. Its derivatives, by parameter, are results too. With fitted phases,
    `change` is how much the value moves when they are doubled.
    """

    error: float
    derivatives: dict[str, Result]
    kind: str
    change: float | None

    def __new__(
        cls,
        value: float,
        error: float = 0,
        derivatives: dict[str, Result] | None = None,
        kind: str = "proved",
        change: float | None = None,
    ) -> Result:
        result = super().__new__(cls, value)
        result.error, result.derivatives, result.kind, result.change = error, derivatives or {}, kind, change
        return result

    @classmethod
    def _from_json(cls, row: dict[str, Any]) -> Result:
        return cls(float(row["value"]), float("nan") if row["error"] is None else row["error"], {}, row["kind"])

    @property
    def is_proved(self) -> bool:
        return self.kind == "proved"

    @property
    def value(self) -> float:
        return float(self)

    def __repr__(self) -> str:
        return ("{} ± {}" if self.change is None else "{} ({})").format(*self._rounded())

    def _rounded(self) -> tuple[str, str]:
        return _core.rounded(self.value, self.error, self.kind, self.change)


class Results(Mapping[str, Result]):
    """Results by name."""

    def __init__(self, solved: _core.Solution) -> None:
        self._results = {
            name: Result(value, error, {by: Result(*slope) for by, slope in slopes.items()}, kind, change)
            for name, value, error, slopes, kind, change in solved.results()
        }

    def __getitem__(self, name: str) -> Result:
        if name not in self._results:
            raise KeyError(f"there is no result {name!r}. {_core.suggestion(str(name), list(self))}".strip())
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each result, with its value and its error."""
        import pandas as pd

        frame = pd.DataFrame([(each.value, each.error) for each in self.values()], list(self), ["value", "error"])
        return frame.rename_axis("result")


class Report(Results):
    """Results that print under a line on how they were found."""

    def __init__(self, solved: _core.Solution, summary: str) -> None:
        super().__init__(solved)
        self.methods = solved.methods
        self.seconds = solved.seconds
        self._summary = summary
        self._error_title = solved.error_title

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        return "\n".join([self._summary, *(f"  {name:<{width}}  {result!r}" for name, result in self.items())])

    def _repr_html_(self) -> str:
        rows = [(name, *result._rounded()) for name, result in self.items()]
        return drawing.html_table(self._summary, ("result", "value", self._error_title), rows)


class Answer(Report):
    """The results of a model, in the long run or at one time."""

    def __init__(self, model: Model, solved: _core.Solution) -> None:
        super().__init__(solved, solved.summary(model._point))
        self.model = model
        self.time = solved.time


class Solution(Answer):
    """The results of a model in the long run or at one time, by name. It pickles, without its distribution.

    time: None for the long run.
    state_count, solved_state_count: the reachable states as written, and after lumping.
    closed_classes: with more than one, the long run depends on the start.
    methods, sweeps, seconds: what the solve did.
    """

    def __init__(self, model: Model, options: Options, solved: _core.Solution) -> None:
        super().__init__(model, solved)
        self.state_count = solved.states
        self.solved_state_count = solved.solved_states
        self.closed_classes = solved.closed_classes
        self.sweeps = solved.sweeps
        self._options = options
        self._convergence = solved.convergence()
        self._distribution = solved.distribution

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_distribution": None}

    def _whole(self) -> _core.Distribution:
        if self._distribution is None:
            again = self.model.solve(self.time, distribution=True, **self._options._asdict())
            self._distribution = again._whole()
        return self._distribution

    @property
    def distribution(self) -> NDArray[np.float64]:
        """The probability of each of `states`: a read-only view of the solver's own vector."""
        return self._whole().probabilities

    @property
    def distribution_error(self) -> float:
        """A proved bound on the error of the probability of any set of states."""
        return self._whole().error

    @property
    def states(self) -> pd.DataFrame:
        """A row for each state and a column for each automaton. A lumped group has a count for each of its states."""
        return tables.state_frame(self._whole().automata, self._whole().states())

    @property
    def sensitivities(self) -> pd.DataFrame:
        """The derivative of each result (row) for each real parameter (column), from `solve(sensitivity=True)`."""
        import pandas as pd

        if not any(result.derivatives for result in self.values()):
            raise _core.InputError("error: there are no derivatives; solve with sensitivity=True")
        frame = pd.DataFrame([result.derivatives for result in self.values()], list(self), dtype=float)
        return frame.rename_axis(index="result", columns="parameter")

    def marginal(self, automaton: str, *others: str) -> pd.Series[float]:
        """The distribution of an automaton, or the joint one of several; `unstack()` makes that a table.

        A name may also be a column of `states`, such as "nb [P] using".
        """
        import numpy as np
        import pandas as pd

        names = [automaton, *others]
        solved = self._whole().automata
        places = {each.name: i for i, each in enumerate(solved)}
        if all(name in places for name in names):
            automata = [solved[places[name]] for name in names]
            values = self._whole().marginal([places[name] for name in names])
        else:
            automata, values = self._marginal_of_replicas(names, list(places))
        levels = [tables.name_states(each, np.arange(each.size)) for each in automata]
        index = pd.MultiIndex.from_product(levels, names=names) if others else pd.Index(levels[0], name=automaton)
        return pd.Series(values, index, name="probability")

    def _marginal_of_replicas(self, names: list[str], counters: list[str]) -> tuple[list[_core.Automaton], Any]:
        """Lumped replicas are not in the distribution, so each cell is asked for as a result."""
        written = {each.name: each for each in self.model._core.network(self.model._point).automata}
        for name in names:
            if name not in written:
                hint = _core.suggestion(name, [*written, *counters])
                raise KeyError(f"there is no automaton {name!r} to go with the others. {hint}".strip())
        cells = itertools.product(*(range(written[name].size) for name in names))
        results = {
            f"_cell{i}": " && ".join(f"st {name} == {state}" for name, state in zip(names, cell, strict=True))
            for i, cell in enumerate(cells)
        }
        solution = self.model.with_results(results).solve(self.time, **self._options._asdict())
        return [written[name] for name in names], [solution[cell].value for cell in results]

    def plot_marginal(self, automaton: str, other: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Bars for one automaton, or a heat map for two."""
        return plots.plot_marginal(self.marginal(automaton, *([other] if other else [])), ax)

    def plot_convergence(self, *, ax: Axes | None = None) -> Axes:
        """The residual of the iterative methods, sweep by sweep."""
        return plots.plot_convergence(self._convergence, ax)


Each = TypeVar("Each", bound=Answer)


class Transient(Sequence[Each]):
    """A solution for each time."""

    def __init__(self, solutions: Iterable[Each]) -> None:
        self._solutions = list(solutions)

    @overload
    def __getitem__(self, key: int) -> Each: ...
    @overload
    def __getitem__(self, key: slice) -> Transient[Each]: ...
    @overload
    def __getitem__(self, key: str) -> pd.DataFrame: ...
    def __getitem__(self, key: int | slice | str) -> Each | Transient[Each] | pd.DataFrame:
        """By position, a solution. By a result's name, its `value` and `error` at each time."""
        if isinstance(key, str):
            import pandas as pd

            times = pd.Index([solution.time for solution in self], name="time")
            return pd.DataFrame([(each[key].value, each[key].error) for each in self], times, ["value", "error"])
        return Transient(self._solutions[key]) if isinstance(key, slice) else self._solutions[key]

    def __len__(self) -> int:
        return len(self._solutions)

    def __repr__(self) -> str:
        return repr(self.to_pandas())

    def _repr_html_(self) -> str:
        rows = [
            (
                f"{each.time:g}",
                *(result._rounded()[0] if result.is_proved else repr(result) for result in each.values()),
            )
            for each in self
        ]
        is_proved = all(result.is_proved for result in self[0].values())
        title = "Every digit shown is proved" if is_proved else f"With {self[0]._error_title}"
        return drawing.html_table(title, ("time", *self[0]), rows)

    def to_pandas(self) -> pd.DataFrame:
        """A row for each time, with the columns `NAME` and `NAME_error` for each result."""
        import pandas as pd

        has_changes = any(result.change is not None for result in self[0].values())
        fields = ["value", "error", "change"] if has_changes else ["value", "error"]
        rows = [[each.time, *(getattr(result, field) for result in each.values() for field in fields)] for each in self]
        return pd.DataFrame(rows, columns=["time", *_core.result_titles(list(self[0]), has_changes, [], {"time"})])

    def plot(self, *results: str, ax: Axes | None = None) -> Axes:
        """Curves of these results, or of all, over time."""
        return plots.plot_sweep(self.to_pandas(), "time", list(results) or None, ax=ax)
