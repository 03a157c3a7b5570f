"""Times each command on generated inputs and on ten times their size, and from Python too: scaling.py [PATTERN]."""

import re
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import generated as g
from solve import ROOT, head, row, timed

LIMIT = 30
GAMMA = "--durations=gamma(cv=0.3)"
# What is counted, the input, the larger size, the command, and its Python form.
CASES: list[tuple[str, Callable[[int], g.File], int, str, str]] = [
    ("unlike automata", g.ring, 2000, "solve", "solve()"),
    ("unlike automata", g.ring, 2000, "check", "check()"),
    ("unlike automata", g.ring, 2000, "simulate --time=100", "simulate(100)"),
    ("unlike automata", g.ring, 2000, "export --to=prism", "export('prism')"),
    ("automata, all read by every rate", g.ring_read_whole, 1000, "solve", "solve()"),
    ("automata, all read by every rate", g.ring_read_whole, 1000, "simulate --time=10", "simulate(10)"),
    ("states of one automaton", g.queue, 5_000_000, "solve", "solve()"),
    ("states of one automaton", g.queue, 5_000_000, "solve --time=100", "solve(100)"),
    ("states of one automaton", g.queue, 5_000_000, "check", "check()"),
    ("states of one automaton", g.queue, 5_000_000, "simulate", "simulate()"),
    ("states of one automaton", g.queue, 10_000, "sample", "sample()"),
    ("states of one automaton", g.queue, 1_000_000, "export --to=mtx", "export('mtx')"),
    ("arcs", g.arcs, 1_000_000, "solve", "solve()"),
    ("arcs", g.arcs, 100_000, "check", "check()"),
    ("arcs", g.arcs, 100_000, "simulate --time=10", "simulate(10)"),
    ("arcs", g.arcs, 100_000, "export --to=prism", "export('prism')"),
    ("PRISM commands", g.commands, 100_000, "solve", "solve()"),
    ("PRISM commands", g.commands, 100_000, "simulate --time=10", "simulate(10)"),
    ("terms in a rate", g.long_rate, 100_000, "solve", "solve()"),
    ("terms in a rate", g.long_rate, 100_000, "simulate --time=10", "simulate(10)"),
    ("events in one throughput", g.family, 100_000, "solve", "solve()"),
    ("results", g.means, 10_000, "solve --csv", "solve().to_pandas()"),
    ("results", g.means, 10_000, "solve --time=10", "solve(10)"),
    ("results", g.means, 1000, "simulate --time=10", "simulate(10)"),
    ("first passages", g.passages, 1000, "solve", "solve()"),
    ("sweep points", g.small, 10_000, "solve -Drate=1:{n}", "sweep(rate=range(1, {n} + 1))"),
    ("times", g.small, 10_000, "solve --time=1:{n}", "solve(range(1, {n} + 1)).to_pandas()"),
    ("closed classes", g.classes, 50_000, "solve", "solve()"),
    ("tasks", g.task_table, 100_000, f"makespan --processors=32 {GAMMA}", "makespan(processors=32, **gamma)"),
    (
        "tasks",
        g.task_table,
        10_000,
        f"makespan --processors=32 --scheduler=dynamic {GAMMA}",
        "makespan(processors=32, scheduler='dynamic', **gamma)",
    ),
    ("tasks", g.task_table, 10_000, f"makespan --method=dodin {GAMMA}", "makespan(method='dodin', **gamma)"),
    ("tasks", g.task_table, 5000, f"schedule --processors=8 {GAMMA}", "schedule(processors=8, **gamma)"),
    (
        "tasks side by side",
        g.fork_join,
        100_000,
        f"makespan --processors=32 {GAMMA}",
        "makespan(processors=32, **gamma)",
    ),
    ("stealing processors", g.stealing, 2000, "platform", "run()"),
    ("backfilled processors", g.conservative, 10_000, "platform", "run()"),
    ("sites", g.sites, 10_000, "platform", "run()"),
    ("moldable tasks", g.moldable, 10_000, "platform", "run()"),
]
LOADERS = {".san": "load", ".sm": "load", ".toml": "load_scenario", ".csv": "load_workflow", ".json": "load_workflow"}


def write(folder: Path, make: Callable[[int], g.File], size: int) -> Path:
    ending, text = make(size)
    path = folder / f"input{ending}"
    path.write_text(text)
    return path


def main(folder: Path, pattern: str) -> None:
    head("Input", "Command", "Seconds at a tenth", "Seconds", "Growth", "Peak MiB", "Seconds from Python")
    for what, make, size, command, call in CASES:
        if not re.search(pattern, f"{what} {command}"):
            continue
        runs = []
        for n in (size // 10, size):
            with ProcessPoolExecutor(1) as other:  # A child's peak memory would include that of this process.
                path = other.submit(write, folder, make, n).result()
            arguments = [*command.format(n=n).split(), str(path), f"--output={folder / 'output'}"]
            runs.append(timed([str(ROOT / "build/bin/peps"), *arguments], LIMIT))
        tenth, whole = runs
        code = f"import peps; gamma = dict(durations='gamma(cv=0.3)'); peps.{LOADERS[path.suffix]}({str(path)!r})"
        python = whole and timed([sys.executable, "-c", f"{code}.{call.format(n=size)}"], LIMIT)
        row(
            f"{size:,} {what}",
            f"`{command.format(n=size)}`",
            *(f"{run.seconds:.2f}" if run else "none" for run in runs),
            f"{whole.seconds / tenth.seconds:.1f}x" if whole and tenth else "",
            f"{whole.peak_bytes / 2**20:.0f}" if whole else "",
            f"{python.seconds:.2f}" if python else "",
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), " ".join(sys.argv[1:]))
