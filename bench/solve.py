"""Times whole solves: the default beside every single method, and the time and memory of large models."""

import json
import os
import shlex
import statistics
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
METHODS = [
    "direct",
    "power",
    "gauss-seidel",
    "backward-gauss-seidel",
    "sor",
    "backward-sor",
    "bicgstab",
    "gmres",
    "arnoldi",
    "anderson",
    "aggregation",
]
VARIED = [
    "models/kanban.san -Dt=4",
    "models/mutex.san -DN=20 -DR=12",
    "models/polling.san -DN=14",
    "models/cluster.san -DN=128",
    "models/philosophers.san -DN=13",
    "models/line.san -DK=50",
    "models/tandem.san -DK=255",
    "models/queue.san -DK=500000 -Dlambda=2",
    "models/line.san -DK=40 -Dslow=1e-7",
    "bench/models/modulated.san",
]
LARGE = [
    "models/kanban.san -Dt=6",
    "models/kanban.san -Dt=6 --memory=350M",
    "models/mutex.san -DN=24 -DR=12",
    "models/polling.san -DN=17",
    "models/tandem.san -DK=1023",
    "models/central_server.san -DN=200",
]


@dataclass
class Run:
    seconds: float
    peak_bytes: int
    output: bytes

    @property
    def answer(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def timed(command: list[str], limit: float) -> Run | None:
    """One whole process; None if it gives no answer within the limit."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        timer = threading.Timer(limit, process.kill)
        timer.start()
        assert process.stdout is not None
        output = process.stdout.read()
        timer.cancel()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    return Run(seconds, 1024 * usage.ru_maxrss, output) if status == 0 else None


def solve(arguments: str, limit: float = 600) -> Run | None:
    return timed([str(ROOT / "build/bin/peps"), "solve", "--json", *shlex.split(arguments)], limit)


def best_of(repeats: int, arguments: str, limit: float = 600) -> Run | None:
    first = solve(arguments, limit)
    if first is None:
        return None
    others = (solve(arguments, limit) for _ in range(repeats - 1))
    return min([first, *filter(None, others)], key=lambda run: run.seconds)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def label(arguments: str) -> str:
    return arguments.split("/")[-1].replace("-D", "")


def share(run: Run, part: str) -> float:
    return float(run.answer[part] / run.answer["seconds"])


def compare_methods() -> None:
    head("Model", "States", "The default used", "Seconds", "Best single method", "Its seconds", "Ratio", "Proof")
    proofs = []
    for model in VARIED:
        default = best_of(3, model)
        assert default is not None, model
        # A method that takes half as long again as the default cannot be the best, so it is stopped.
        limit = 1.5 * default.seconds + 0.1
        runs = {method: best_of(3, f"{model} --method={method}", limit) for method in METHODS}
        seconds, best = min(
            ((run.seconds, method) for method, run in runs.items() if run), default=(limit, "none within")
        )
        proofs.append(share(default, "proof_seconds"))
        row(
            label(model),
            f"{default.answer['solved_states']:,}",
            default.answer["method"],
            f"{default.seconds:.2f}",
            best,
            f"{seconds:.2f}",
            f"{default.seconds / seconds:.2f}",
            f"{proofs[-1]:.0%}",
        )
    print(f"\nMean share of the proof: {statistics.mean(proofs):.0%}")


def measure_large() -> None:
    head("Model", "States", "Seconds", "Sweeps", "Compiling", "Peak bytes a state", "Descriptor bytes a state")
    for model in LARGE:
        run = solve(model)
        assert run is not None, model
        states = run.answer["solved_states"]
        row(
            label(model),
            f"{states:,}",
            f"{run.seconds:.1f}",
            run.answer["sweeps"],
            f"{share(run, 'compile_seconds'):.1%}",
            f"{run.peak_bytes / states:.0f}",
            f"{run.answer['descriptor_bytes'] / states:.2f}",
        )


def measure_lumping() -> None:
    head("Two-state replicas", "Lumped states", "Milliseconds, text to answer", "Microseconds a replica")
    for replicas in [1_000, 10_000, 30_000, 100_000]:
        run = best_of(5, f"models/resource_sharing.san -DN={replicas} -DR={replicas // 2}")
        assert run is not None, replicas
        states = run.answer["solved_states"]
        row(f"{replicas:,}", f"{states:,}", f"{1e3 * run.seconds:.0f}", f"{1e6 * run.seconds / replicas:.1f}")


if __name__ == "__main__":
    measure_large()
    compare_methods()
    measure_lumping()
