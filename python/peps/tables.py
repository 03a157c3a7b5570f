"""Cells and columns of DataFrames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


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


def result_frame(
    study: _core.Study, lines: list[str], trailing: dict[str, list[Any]], *, labels_first: bool = False
) -> pd.DataFrame:
    """The command line's table of some rows in JSON, and then `trailing`. A name that is taken gains a `_`."""
    import pandas as pd

    leading, labels, results = study.tables(lines, list(trailing))
    numbers = [(name, pd.Series(cells, dtype=float)) for name, cells in results]
    columns: dict[str, Any] = {}
    for name, cells in [*leading, *([*labels, *numbers] if labels_first else [*numbers, *labels]), *trailing.items()]:
        columns[f"{name}_" if name in columns else name] = cells
    return pd.DataFrame(columns)
