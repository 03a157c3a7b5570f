"""Generators to and from SciPy."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._options import Bar, Options, optional, warn, whole, word, wrong
from .solution import Results

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator


def as_matrix(generator: _core.Generator) -> csr_array[np.float64]:
    from scipy.sparse import csr_array

    return csr_array(generator.matrix(), shape=(generator.size, generator.size))


def as_operator(generator: _core.Generator) -> LinearOperator[np.float64]:
    import numpy as np
    from scipy.sparse.linalg import LinearOperator

    def multiply(x: Any, transposed: bool) -> Any:
        if np.iscomplexobj(x):
            return multiply(x.real, transposed) + 1j * multiply(x.imag, transposed)
        return generator.multiply(x, transposed)

    shape = (generator.size, generator.size)
    return LinearOperator(shape, lambda x: multiply(x, False), lambda x: multiply(x, True), dtype=np.float64)


class GeneratorSolution(Results):
    """The long-run means of the rewards, by name.

    distribution: the long-run probability of each state of the matrix.
    distribution_error: a proved bound on the error of the probability of any set of states.
    closed_classes: with more than one, the long run depends on the start.
    """

    def __init__(self, solved: _core.Solution, size: int) -> None:
        import numpy as np

        super().__init__(solved)
        assert solved.distribution is not None
        self.distribution: NDArray[np.float64] = np.zeros(size)
        self.distribution[solved.distribution.states()] = solved.distribution.probabilities
        self.distribution_error = solved.distribution.error
        self.closed_classes = solved.closed_classes


def _columns(rewards: Any) -> list[tuple[str, NDArray[np.float64]]]:
    import numpy as np

    try:
        return [(word("rewards", name), np.asarray(values, float)) for name, values in rewards.items()]
    except (AttributeError, TypeError, ValueError):
        raise wrong("rewards", "a dictionary with a number for each state under each name", rewards) from None


def solve_generator(
    generator: Any,
    rewards: Mapping[str, ArrayLike] | None = None,
    *,
    start: int | None = None,
    tolerance: float | None = None,
    method: str | None = None,
    threads: int | None = None,
    memory: float | str | None = None,
    progress: bool | None = None,
) -> GeneratorSolution:
    """The long run of a chain given as a sparse or dense generator, with proved bounds.

    Entry (i, j) is the rate from i to j. The diagonal may be left out; if it is there, rows must add up to zero.
    rewards: a value for each state, by name.
    start: the first state; by default all are equally likely. The other options are those of `Model.solve`.
    """
    from scipy.sparse import csr_array

    try:
        matrix = csr_array(generator, dtype=float)
    except (TypeError, ValueError):
        raise wrong("generator", "a sparse or dense matrix", generator) from None
    if matrix.shape[0] != matrix.shape[-1] or matrix.ndim != 2:
        raise _core.InputError(f"error: a generator must be square, and this has the shape {matrix.shape}")
    network = _core.network_from_generator(
        matrix.data, matrix.indices, matrix.indptr, optional(whole, "start", start), _columns(rewards or {})
    )
    with Bar(progress) as bar:
        solved = _core.solve(network, Options(tolerance, method, False, threads, memory).build(bar, distribution=True))
    warn(json.loads(solved.warnings))
    return GeneratorSolution(solved, matrix.shape[0])
