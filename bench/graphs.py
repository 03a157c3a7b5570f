"""Times Monte Carlo and HEFT beside mc-dagprop, NumPy and SAGA, and as graphs grow: graphs.py MONTAGE.json."""

import graphlib
import json
import logging
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import mc_dagprop as dagprop
import numpy as np
import saga
from saga.schedulers import HeftScheduler
from sampling import run
from solve import head, row

Graph = list[tuple[float, list[int]]]  # Each task's duration and parents, which come before it.
SHAPES = {"exponential": 1, "gamma(cv=0.3)": 1 / 0.09}


def random_graph(tasks: int, reach: int) -> Graph:
    draw = random.Random(1)
    return [(draw.uniform(1, 10), draw.sample(range(max(0, i - reach), i), min(i, 2))) for i in range(tasks)]


def read_montage(path: Path) -> Graph:
    workflow = json.loads(path.read_text())["workflow"]
    parents = {task["id"]: task["parents"] for task in workflow["specification"]["tasks"]}
    times = {task["id"]: task["runtimeInSeconds"] for task in workflow["execution"]["tasks"]}
    number = {name: i for i, name in enumerate(graphlib.TopologicalSorter(parents).static_order())}
    return [(times[name], [number[parent] for parent in parents[name]]) for name in number]


def save(graph: Graph, path: Path) -> Path:
    rows = (f"{i},{duration},{' '.join(map(str, parents))}\n" for i, (duration, parents) in enumerate(graph))
    path.write_text("task,duration,predecessors\n" + "".join(rows))
    return path


def least_time(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def by_numpy(graph: Graph, shape: float, samples: int, batch: int) -> float:
    """In place, and in batches that fit the cache."""
    generator = np.random.Generator(np.random.SFC64(1))
    finishes, start, total = np.empty((len(graph), batch)), np.empty(batch), 0.0
    for _ in range(samples // batch):
        for finish, (duration, parents) in zip(finishes, graph, strict=True):
            generator.standard_exponential(out=finish) if shape == 1 else generator.standard_gamma(shape, out=finish)
            finish *= duration / shape
            latest = finishes[parents[0]] if parents else start
            for parent in parents[1:]:
                latest = np.maximum(latest, finishes[parent], out=start)
            if parents:
                finish += latest
        total += finishes.max(axis=0).sum()
    return total / samples


def propagator(graph: Graph, shape: float) -> dagprop.MonteCarloPropagator:
    """Its durations are on edges, so a task with several parents gets an event for its start."""
    activities: dict[tuple[int, int], dagprop.Activity] = {}
    precedence: list[tuple[int, list[tuple[int, int]]]] = []
    ends: list[int] = []

    def add_event(sources: list[int], duration: float, kind: int) -> int:
        event, links = len(precedence) + 1, []
        for source in sources:
            links.append((source, len(activities)))
            activities[source, event] = dagprop.Activity(len(activities), duration, kind)
        precedence.append((event, links))
        return event

    for duration, parents in graph:
        sources = [ends[parent] for parent in parents] or [0]
        ends.append(add_event(sources if len(sources) == 1 else [add_event(sources, 0, 0)], duration, 1))
    events = [dagprop.Event(str(i), dagprop.EventTimestamp(0, 1e9, 0)) for i in range(len(precedence) + 1)]
    delays = dagprop.GenericDelayGenerator()
    delays.add_exponential(1, 1.0, 1e9) if shape == 1 else delays.add_gamma(1, shape, 1 / shape, 1e9)
    return dagprop.MonteCarloPropagator(dagprop.DagContext(events, activities, precedence, 1e9), delays)


def race_monte_carlo(graphs: list[Graph], folder: Path) -> None:
    head("Tasks", "Law", "peps", "mc-dagprop", "NumPy", "Against mc-dagprop", "Against NumPy", "Two threads")
    for graph in graphs:
        path, samples = save(graph, folder / "graph.csv"), 2 ** (23 - len(graph).bit_length())
        for law, shape in SHAPES.items():
            command = f"makespan {path} --json '--durations={law}' --samples={64 * samples}"
            runs = [run(f"{command} --threads={threads}").answer for _ in range(3) for threads in (1, 2)]
            one, two = (min(each["seconds"] for each in runs[i::2]) / 64 for i in (0, 1))
            assert abs(by_numpy(graph, shape, samples, 4096) / runs[0]["results"]["mean"]["value"] - 1) < 0.03
            numpy = min(least_time(lambda: by_numpy(graph, shape, samples, size)) for size in (1024, 4096))  # noqa: B023
            other = propagator(graph, shape)
            theirs = least_time(lambda: other.run_many(range(samples // 8))) * 8  # noqa: B023
            each = (f"{1e9 * seconds / samples / len(graph):.2f}" for seconds in (one, theirs, numpy))
            row(f"{len(graph):,}", law, *each, f"{theirs / one:.1f}x", f"{numpy / one:.1f}x", f"{one / two:.2f}x")


def race_heft(graph: Graph, folder: Path) -> None:
    processors = 16
    logging.disable()
    names = [str(i) for i in range(processors)]
    network = saga.Network.create([(name, 1.0) for name in names], [(a, b, 1.0) for a in names for b in names if a < b])
    tasks = saga.TaskGraph.create(
        [(str(i), duration) for i, (duration, _) in enumerate(graph)],
        [(str(parent), str(i), 0.0) for i, (_, parents) in enumerate(graph) for parent in parents],
    )
    start = time.perf_counter()
    theirs = HeftScheduler().schedule(network, tasks).makespan
    seconds = time.perf_counter() - start
    ours = run(f"makespan {save(graph, folder / 'graph.csv')} --json --threads=1 --processors={processors}")
    print(
        f"\nHEFT, {len(graph):,} tasks on {processors} processors: {ours.seconds:.3f} s for the whole process, length "
        f"{ours.answer['planned']:.1f}; SAGA {seconds:.2f} s, length {theirs:.1f}; {seconds / ours.seconds:.0f}x"
    )


def measure_growth(folder: Path) -> None:
    head("Tasks, on 256 processors", "Seconds to read and schedule", "And to take 10,000 samples", "Peak MiB")
    for tasks in [10_000, 30_000, 100_000]:
        command = f"makespan {save(random_graph(tasks, 2000), folder / 'graph.csv')} --json --processors=256"
        plain, sampled = run(command), run(f"{command} --durations=exponential")
        row(f"{tasks:,}", f"{plain.seconds:.2f}", f"{sampled.seconds:.2f}", sampled.peak_bytes >> 20)


if __name__ == "__main__":
    montage = read_montage(Path(sys.argv[1]))
    with tempfile.TemporaryDirectory() as temporary:
        measure_growth(Path(temporary))
        race_monte_carlo([random_graph(50, 50), montage], Path(temporary))
        race_heft(montage, Path(temporary))
