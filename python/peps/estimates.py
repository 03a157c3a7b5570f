"""What sampling and simulation give."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core, plots, tables
from ._options import Options, Sampling
from .solution import Answer

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from .model import Model


class Estimates(Answer):
    """Results by name, each with the half-width of its 95% interval as its `error`. It pickles.

    time: None for the long run.
    sample_count, seed: the same seed gives the same numbers for any number of threads.
    coupling_steps: from `sample`, the mean and the longest number of steps that a sample took to coalesce.
    events, horizon: from `simulate`, the events in all, and the length of each trajectory of a long run.
    """

    def __init__(self, model: Model, options: Options, sampling: Sampling, solved: _core.Solution) -> None:
        super().__init__(model, solved)
        assert solved.sampling is not None
        self.sample_count = solved.sampling.samples
        self.seed = sampling.seed
        self.coupling_steps = solved.sampling.coupling
        self.events = solved.sampling.events
        self.horizon = solved.sampling.horizon
        self._options = options
        self._draws = solved.sampling.draws

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_draws": None}

    @property
    def samples(self) -> pd.DataFrame:
        """The states that `sample` drew, with a column for each automaton, or for each count of a lumped group."""
        if self.coupling_steps is None:
            raise _core.InputError("error: simulate keeps no states; use sample() or trajectory()")
        if self._draws is None:
            options = {name: getattr(self._options, name) for name in ("lumping", "threads", "phases")}
            self._draws = self.model.sample(self.sample_count, seed=self.seed, keep=True, **options)._draws
        assert self._draws is not None
        return tables.state_frame(self._draws.automata, self._draws.states())


class Trajectory:
    """One run of a model, up to `until`."""

    def __init__(self, draws: _core.Draws, until: float) -> None:
        import pandas as pd

        self.until = until
        self._frame = tables.state_frame(draws.automata, draws.states())
        self._frame.index = pd.Index(draws.times(), name="time")
        self._events = pd.Series(draws.event_names, dtype=object).reindex(draws.events()).to_numpy()

    def __repr__(self) -> str:
        return repr(self.to_pandas())

    def to_pandas(self) -> pd.DataFrame:
        """A row for each state entered, indexed by time, with the event that led to it."""
        frame = self._frame.copy()
        frame.insert(0, "event", self._events, allow_duplicates=True)
        return frame

    def plot(self, *automata: str, ax: Axes | None = None) -> Axes:
        """The position of each of these automata over time; by default, of the first eight."""
        return plots.plot_trajectory(self._frame[list(automata or self._frame.columns[:8])], self.until, ax)
