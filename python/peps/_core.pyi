"""
The C++ library, as the package uses it.
"""

from __future__ import annotations

import collections.abc
import os
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "Arrow",
    "Automaton",
    "Distribution",
    "Draws",
    "Error",
    "Forecast",
    "Generator",
    "Grid",
    "InputError",
    "LimitError",
    "Makespan",
    "Model",
    "Network",
    "Options",
    "Row",
    "SampleOptions",
    "Sampling",
    "Scenario",
    "Solution",
    "Store",
    "Study",
    "Unstable",
    "Workflow",
    "WorkflowQuestion",
    "check",
    "export",
    "in_python_terms",
    "network_from_generator",
    "read_text",
    "result_titles",
    "rounded",
    "solve",
    "solve_at",
    "suggestion",
    "trajectory",
    "version",
    "write_text",
]

class Error(Exception):
    """
    The base of the errors that peps raises.
    """

class InputError(Error):
    """
    The model or an option is wrong.
    """

class LimitError(Error):
    """
    There is no answer within the tolerance, the memory or a limit.
    """

class Unstable(LimitError):
    """
    The system takes in work faster than it can do it.
    """

class Options:
    def __init__(
        self,
        tolerance: typing.SupportsFloat | typing.SupportsIndex | None,
        method: str | None,
        lumping: bool,
        distribution: bool,
        threads: typing.SupportsInt | typing.SupportsIndex | None,
        memory: typing.SupportsFloat | typing.SupportsIndex | str | None,
        phases: typing.SupportsInt | typing.SupportsIndex | None,
        show: collections.abc.Callable[[str, float | None], None] | None,
    ) -> None: ...

class Automaton:
    def state_name(self, position: typing.SupportsInt | typing.SupportsIndex) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def size(self) -> int: ...

class Arrow:
    @property
    def label(self) -> str: ...
    @property
    def source(self) -> int: ...
    @property
    def synchronises(self) -> bool: ...
    @property
    def target(self) -> int: ...

class Network:
    def arrows(
        self, states: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ) -> list[list[Arrow]]: ...
    def keep_result(self, name: str) -> None: ...
    @property
    def automata(self) -> list[Automaton]: ...
    @property
    def discrete(self) -> bool: ...
    @property
    def name(self) -> str: ...

class Model:
    def __init__(
        self,
        name: str,
        text: bytes,
        dialect: str | None,
        results: collections.abc.Sequence[str],
        properties: collections.abc.Sequence[tuple[str, bytes]],
        marginals: bool,
    ) -> None: ...
    def constants(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> list[tuple[str, float]]: ...
    def network(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> Network: ...

class SampleOptions:
    def __init__(
        self,
        samples: typing.SupportsInt | typing.SupportsIndex | None,
        precision: typing.SupportsFloat | typing.SupportsIndex | None,
        seed: typing.SupportsInt | typing.SupportsIndex,
        keep: bool,
        shared: Options,
    ) -> None: ...

class Draws:
    def events(self) -> numpy.typing.NDArray[numpy.int32]: ...
    def states(self) -> numpy.typing.NDArray[numpy.int32]: ...
    def times(self) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def automata(self) -> list[Automaton]: ...
    @property
    def event_names(self) -> list[str]: ...

class Sampling:
    @property
    def coupling(self) -> tuple[float, float] | None: ...
    @property
    def draws(self) -> Draws | None: ...
    @property
    def events(self) -> float | None: ...
    @property
    def horizon(self) -> float | None: ...
    @property
    def samples(self) -> int: ...

class Distribution:
    def marginal(
        self, automata: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    def states(self) -> numpy.typing.NDArray[numpy.int32]: ...
    @property
    def automata(self) -> list[Automaton]: ...
    @property
    def error(self) -> float: ...
    @property
    def probabilities(self) -> numpy.typing.NDArray[numpy.float64]: ...

class Solution:
    def convergence(self) -> list[tuple[int, float, bool]]: ...
    def results(self) -> list[tuple[str, float, float, dict[str, tuple[float, float]], str, float | None]]: ...
    def summary(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> str: ...
    @property
    def closed_classes(self) -> float: ...
    @property
    def distribution(self) -> Distribution | None: ...
    @property
    def error_title(self) -> str: ...
    @property
    def methods(self) -> list[str]: ...
    @property
    def sampling(self) -> Sampling | None: ...
    @property
    def seconds(self) -> float: ...
    @property
    def solved_states(self) -> float: ...
    @property
    def states(self) -> float: ...
    @property
    def sweeps(self) -> int: ...
    @property
    def time(self) -> float | None: ...
    @property
    def warnings(self) -> str: ...

class Generator:
    def __init__(self, network: Network, options: Options) -> None: ...
    def matrix(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.float64], numpy.typing.NDArray[numpy.int32], numpy.typing.NDArray[numpy.uint64]
    ]: ...
    def multiply(
        self, x: typing.Annotated[numpy.typing.ArrayLike, numpy.float64], transposed: bool
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def size(self) -> int: ...

class Workflow:
    @staticmethod
    def build(
        tasks: collections.abc.Sequence[
            tuple[
                str,
                typing.SupportsFloat | typing.SupportsIndex | None,
                str | None,
                collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
                typing.SupportsFloat | typing.SupportsIndex,
            ]
        ],
        dependencies: collections.abc.Sequence[
            tuple[str, str, typing.SupportsFloat | typing.SupportsIndex, typing.SupportsFloat | typing.SupportsIndex]
        ],
    ) -> Workflow: ...
    def __init__(self, name: str, text: bytes) -> None: ...
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def warnings(self) -> str: ...

class WorkflowQuestion:
    def __init__(
        self,
        workflow: Workflow,
        platform: os.PathLike | str | bytes | None,
        durations: str,
        transfers: str,
        method: str,
        deadline: typing.SupportsFloat | typing.SupportsIndex | None,
        cycle: bool,
        sampling: SampleOptions,
        contenders: collections.abc.Sequence[tuple[str, bytes | None]],
        against: str | None,
    ) -> None: ...

class Makespan:
    def names(self, workflow: Workflow) -> str: ...
    def summary(self) -> str: ...
    def table(self, workflow: Workflow) -> bytes: ...
    def trace(self, workflow: Workflow) -> bytes: ...
    @property
    def cdf(self) -> list[tuple[float, float]]: ...
    @property
    def solution(self) -> Solution: ...

class Forecast:
    def executions(self) -> list[tuple[int, int, float, float]]: ...
    def summary(self) -> str: ...
    def trace(self) -> bytes: ...
    @property
    def cdf(self) -> list[tuple[float, float]]: ...
    @property
    def plan(self) -> list[str]: ...
    @property
    def policy(self) -> str: ...
    @property
    def solution(self) -> Solution: ...

class Scenario:
    def __init__(self, name: str, text: bytes) -> None: ...
    def first_run(
        self,
        point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]],
        options: SampleOptions,
    ) -> Forecast: ...

class Row:
    @property
    def forecast(self) -> Forecast: ...
    @property
    def makespan(self) -> Makespan: ...

class Study:
    @staticmethod
    def of_model(
        model: Model,
        times: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        sensitivity: bool,
        options: Options,
        engine: str,
        sampling: SampleOptions,
        is_sweep: bool,
    ) -> Study: ...
    @staticmethod
    def of_scenario(scenario: Scenario, options: SampleOptions) -> Study: ...
    @staticmethod
    def of_workflow(workflow: Workflow, question: WorkflowQuestion) -> Study: ...
    def answer(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> list[Row]: ...
    def check(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> None: ...
    def line(self, row: Row) -> str: ...
    def lines(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> list[str]: ...
    def solve(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> list[Solution]: ...
    def tables(
        self, lines: collections.abc.Sequence[str], reserved: collections.abc.Sequence[str]
    ) -> typing.Annotated[list[list[tuple[str, list[int | float | str | None]]]], "FixedSize(3)"]: ...
    def times(self) -> list[float | None]: ...

class Grid:
    def __init__(self) -> None: ...
    def add(
        self,
        names: collections.abc.Sequence[str],
        values: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex | str],
    ) -> None: ...
    def add_points(self, path: os.PathLike | str | bytes, study: Study) -> None: ...
    def points(self, shard: str) -> list[list[tuple[str, float | str]]]: ...

class Store:
    def __init__(self, path: os.PathLike | str | bytes, study: Study) -> None: ...
    def add(self, lines: collections.abc.Sequence[str]) -> None: ...
    def close(self) -> None: ...
    def lines_of(
        self, point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]]
    ) -> list[str] | None: ...

def check(
    model: Model,
    point: collections.abc.Sequence[tuple[str, typing.SupportsFloat | typing.SupportsIndex | str]],
    options: Options,
) -> tuple[str, str]: ...
def export(network: Network, format: str, options: Options) -> str: ...
def in_python_terms(message: str) -> str: ...
def network_from_generator(
    values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    columns: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    first: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
    start: typing.SupportsInt | typing.SupportsIndex | None,
    rewards: collections.abc.Sequence[tuple[str, typing.Annotated[numpy.typing.ArrayLike, numpy.float64]]],
) -> Network: ...
def read_text(path: os.PathLike | str | bytes) -> bytes: ...
def result_titles(
    results: collections.abc.Sequence[str],
    has_changes: bool,
    varied: collections.abc.Sequence[str],
    taken: collections.abc.Set[str],
) -> list[str]: ...
def rounded(
    value: typing.SupportsFloat | typing.SupportsIndex,
    error: typing.SupportsFloat | typing.SupportsIndex,
    kind: str,
    change: typing.SupportsFloat | typing.SupportsIndex | None,
) -> tuple[str, str]: ...
def solve(network: Network, options: Options) -> Solution: ...
def solve_at(
    network: Network, times: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], options: Options
) -> list[Solution]: ...
def suggestion(name: str, known: collections.abc.Sequence[str]) -> str: ...
def trajectory(
    network: Network, until: typing.SupportsFloat | typing.SupportsIndex, options: SampleOptions
) -> Draws: ...
def write_text(path: os.PathLike | str | bytes, text: bytes) -> None: ...

version: str = "0.1.0"
