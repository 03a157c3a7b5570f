"""Times this build beside another build of the program, in turns, so that both meet the same noise."""

import shlex
import statistics
import sys

from solve import ROOT, VARIED, head, row, timed

REPEATS = 5
LIMIT = 120
COMMANDS = [
    *(f"solve {model}" for model in VARIED),
    "solve models/kanban.san -Dt=5",
    "solve models/mutex.san -DN=20 -DR=12 --no-lumping",
    "solve models/kanban.san -Dt=4 --method=gmres",
    "solve models/kanban.san -Dt=4 --time=20",
    "solve models/line.san -DK=30 -Dslow=0.1:0.002:0.12",
    "solve models/queue.san -DK=1:3000",
    "solve models/queue.san --time=0:1:50000",
    "sample models/long_line.san --samples=4000",
    "simulate models/line.san --precision=0.01",
    "makespan models/nightly_build.csv --processors=2 --samples=5000000",
    "makespan models/nightly_build.csv --processors=2 --scheduler=dynamic --samples=2000000",
    "platform models/brokering.toml",
    "platform models/divisible_work.toml --samples=5000",
]


def least_seconds(programs: list[str], command: str) -> list[float]:
    runs = [[timed([each, *shlex.split(command), "--csv"], LIMIT) for each in programs] for _ in range(REPEATS)]
    return [min(run.seconds if run else float("inf") for run in turns) for turns in zip(*runs, strict=True)]


def main(other: str) -> None:
    head("Command", "Other, seconds", "This", "Times as fast")
    ratios = []
    for command in COMMANDS:
        theirs, ours = least_seconds([other, str(ROOT / "build/bin/peps")], command)
        ratios.append(theirs / ours)
        row(command, f"{theirs:.3f}", f"{ours:.3f}", f"{ratios[-1]:.2f}")
    row("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main(sys.argv[1])
