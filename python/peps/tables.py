"""Cells and columns of DataFrames."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from .solution import Result


def name_states(automaton: _core.Automaton, positions: NDArray[np.integer[Any]]) -> Any:
    """Ordered categories, or plain numbers for a counter."""
    import pandas as pd

    if automaton.state_name(0) == "0":
        return positions
    names = pd.Index([automaton.state_name(position) for position in range(automaton.size)])
    return pd.Categorical.from_codes(positions, names, ordered=True)


def state_frame(automata: Sequence[_core.Automaton], positions: NDArray[np.integer[Any]]) -> pd.DataFrame:
    """A column for each automaton, from the positions of one state after another."""
    import pandas as pd

    rows = positions.reshape(-1, len(automata))
    return pd.DataFrame({each.name: name_states(each, rows[:, i]) for i, each in enumerate(automata)})


def result_cells(results: Mapping[str, Result], taken: Container[str]) -> dict[str, float]:
    """A result becomes `NAME_result` if its name, or that of its error, is taken by another column."""
    cells: dict[str, float] = {}
    for column, result in results.items():
        endings = ["", "_error", *([] if result.change is None else ["_change"])]
        while any(column + ending in taken or column + ending in cells for ending in endings):
            column += "_result"
        cells[column] = result.value
        cells[f"{column}_error"] = result.error
        if result.change is not None:
            cells[f"{column}_change"] = result.change
        cells.update({f"d({column})/d({parameter})": slope.value for parameter, slope in result.derivatives.items()})
    return cells
