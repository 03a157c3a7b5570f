"""Times the Python package beside the command line, beside SciPy, and a sweep beside separate solves."""

import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from solve import ROOT, best_of, head, row

import peps

SMALL = ROOT / "bench/models/two_queues.san"


def seconds(call: Callable[[], Any], repeats: int, number: int = 1) -> float:
    return min(timeit.repeat(call, repeat=repeats, number=number)) / number


def by_scipy(assemble: str) -> float:
    """two_queues.san: its states by search, its generator as triples or entry by entry, and a sparse solve."""
    states = [(0, 0)]
    index = {states[0]: 0}
    entries = []
    for i, (a, b) in enumerate(states):
        for enabled, target, rate in [
            (a < 9, (a + 1, b), 1.0),
            (a > 0 and b < 9, (a - 1, b + 1), 1.5),
            (b > 0, (a, b - 1), 1.25),
        ]:
            if enabled:
                if target not in index:
                    index[target] = len(states)
                    states.append(target)
                entries += [(index[target], i, rate), (i, i, -rate)]
    entries.append((0, 0, 1.0))  # With it, the solution for a unit right-hand side is a multiple of the distribution.
    if assemble == "triples":
        rows, columns, rates = zip(*entries, strict=True)
        matrix = scipy.sparse.csc_array((np.array(rates), (np.array(rows), np.array(columns))))
    else:
        cells = scipy.sparse.lil_array((len(states), len(states)))
        for to, source, rate in entries:
            cells[to, source] += rate
        matrix = cells.tocsc()
    p = scipy.sparse.linalg.spsolve(matrix, np.eye(1, len(states))[0])
    return float(p @ [a + b for a, b in states] / p.sum())


def by_peps() -> float:
    return peps.load(SMALL).solve()["jobs"].value


def main() -> None:
    head("Job", "Seconds", "Beside", "Its seconds", "Times as fast")

    def compare(job: str, ours: float, beside: str, theirs: float) -> None:
        row(job, f"{ours:.3g}", beside, f"{theirs:.3g}", f"{theirs / ours:.2f}")

    command = best_of(3, "models/kanban.san -Dt=5")
    assert command is not None
    ours = seconds(lambda: peps.examples.load("kanban", t=5).solve(progress=False), 3)
    compare("kanban.san t=5", ours, "The command line", command.seconds)

    assert abs(by_scipy("triples") - by_peps()) < 1e-9 and abs(by_scipy("entries") - by_peps()) < 1e-9
    ours = seconds(by_peps, 20, 100)
    compare("Load and solve 100 states", ours, "SciPy, from triples", seconds(lambda: by_scipy("triples"), 20, 20))
    compare("The same", ours, "SciPy, entry by entry in a `lil_array`", seconds(lambda: by_scipy("entries"), 20, 5))

    model = peps.examples.load("polling", N=16)
    rates = np.linspace(100, 200, 50)
    start = time.perf_counter()
    swept = model.sweep(walk=rates, progress=False)
    middle = time.perf_counter()
    apart = [model.with_parameters(walk=rate).solve(progress=False)["waiting"].value for rate in rates]
    assert np.allclose(swept["waiting"], apart, rtol=2e-6, atol=0)
    compare("50 rates, polling.san N=16", middle - start, "50 separate solves", time.perf_counter() - middle)


if __name__ == "__main__":
    main()
