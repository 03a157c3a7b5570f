"""Performance models of parallel systems, solved with proved error bounds.

>>> import peps
>>> solution = peps.examples.load("resource_sharing", N=100).solve()
>>> solution["full"].value, solution["full"].error
"""

import sys

from . import _core, examples
from ._core import Error, InputError, LimitError, Unstable
from ._options import ModelWarning
from .estimates import Estimates, Trajectory
from .magic import load_ipython_extension
from .makespans import Makespan, Makespans
from .matrices import GeneratorSolution, solve_generator
from .model import Findings, Model, load, parse
from .plots import plot_sweep
from .scenarios import Forecast, Scenario, load_scenario
from .solution import Result, Solution, Transient
from .workflows import Workflow, load_workflow

__version__: str = _core.version
__all__ = [
    "Error",
    "Estimates",
    "Findings",
    "Forecast",
    "GeneratorSolution",
    "InputError",
    "LimitError",
    "Makespan",
    "Makespans",
    "Model",
    "ModelWarning",
    "Result",
    "Scenario",
    "Solution",
    "Trajectory",
    "Transient",
    "Unstable",
    "Workflow",
    "examples",
    "load",
    "load_ipython_extension",
    "load_scenario",
    "load_workflow",
    "parse",
    "plot_sweep",
    "solve_generator",
]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()) is not None:
    load_ipython_extension(_shell)
