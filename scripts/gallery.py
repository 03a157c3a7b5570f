"""Draws the plots of the gallery and writes its index. Run it with build/venv/bin/python."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import peps

ROOT = Path(__file__).resolve().parent.parent
MODELS = ROOT / "models"
Draw = Callable[[Path, Axes], object]


def curve(result: str, name: str, values: Sequence[Any], engine: str = "solve", **fixed: Any) -> Draw:
    def draw(file: Path, ax: Axes) -> None:
        read = peps.load_scenario if engine == "run" else peps.load
        found = [getattr(read(file, **fixed, **{name: value}), engine)()[result].value for value in values]
        ax.plot(values, found, "o" if isinstance(values[0], str) else ".-")
        ax.set(xlabel=name, ylabel=result)

    return draw


def gantt(file: Path, ax: Axes) -> None:
    peps.load_workflow(file).makespan().plot_gantt(ax=ax)


def law(file: Path, ax: Axes) -> None:
    peps.load_workflow(file).makespan().plot_distribution(ax=ax)


def front(file: Path, ax: Axes) -> None:
    peps.load_workflow(MODELS / "nightly_build.csv").schedule(platform=file, against="reliability").plot(ax=ax)


def span(first: float, last: float) -> list[float]:
    return list(np.linspace(first, last, 9))


SECTIONS: dict[str, dict[str, Draw]] = {
    "Classics": {
        "queue.san": curve("length", "mu", span(0.5, 2.5)),
        "resource_sharing.san": curve("full", "N", range(2, 17)),
        "mutex.san": curve("first", "R", range(1, 7)),
        "philosophers.san": curve("eaters", "N", range(3, 11)),
        "first_available.san": curve("lost", "N", range(2, 13)),
        "line.san": curve("jobs", "K", range(1, 13)),
        "tandem.san": curve("jobs", "K", range(1, 16)),
        "central_server.san": curve("cpu_busy", "N", range(1, 13)),
        "mixed_network.san": curve("response", "load", span(0.05, 0.8)),
        "polling.san": curve("waiting", "N", range(2, 11)),
        "kanban.san": curve("flow", "t", range(1, 5)),
        "slotted_switch.san": curve("waiting", "load", span(0.1, 0.9)),
        "service_times.san": curve("length", "stages", range(1, 9)),
        "long_line.san": curve("first", "K", range(2, 21, 3), "sample", M=8),
        "closed_ring.san": curve("slowest", "N", range(5, 46, 10), "sample"),
    },
    "Parallel systems": {
        "master_workers.san": curve("speedup", "N", range(2, 41, 2)),
        "work_stealing.san": curve("response", "probes", span(0.1, 8)),
        "diffusion.san": curve("served", "pace", span(0.05, 1)),
        "two_choices.san": curve("wait", "load", span(0.1, 0.9)),
        "agents.san": curve("served", "degree", range(2, 17)),
        "striped_files.san": curve("response", "S", range(1, 9)),
        "message_passing.san": curve("efficiency", "P", range(1, 9)),
        "brokering.san": curve("response", "rate", span(1, 6)),
        "cluster.san": curve("available", "N", range(2, 9)),
        "repair.sm": curve("enough", "failure", span(0.05, 1), properties=['"enough": S=? [ "enough" ]']),
        "checkpoint.san": curve("slowdown", "interval", span(3000, 27000), "simulate"),
        "replication.san": curve("failure", "copies", range(1, 13)),
        "voting.san": curve("fooled", "quorum", range(1, 9)),
        "energy.san": curve("both", "speed", span(0.7, 2.7)),
    },
    "Task graphs, for [`peps makespan`](../docs/workflows.md)": {
        "nightly_build.csv": law,
        "build_farm.toml": front,
        "launch_flat.csv": gantt,
        "launch_chain.csv": gantt,
        "launch_binomial.csv": gantt,
        "display_wall.csv": law,
    },
    "Scenarios, for [`peps platform`](../docs/platforms.md)": {
        "divisible_work.toml": curve("makespan", "latency", span(1, 33), "run"),
        "batch_queue.toml": curve("wait", "backfilling", ["none", "conservative", "easy"], "run"),
        "brokering.toml": curve("response", "resubmit", ["broker", "site"], "run"),
        "climate.toml": curve("makespan", "chains", range(1, 13), "run"),
        "moldable_tasks.toml": curve("makespan", "processors", range(8, 65, 8), "run"),
    },
}


def main() -> None:
    warnings.simplefilter("ignore")
    plt.rcParams.update({"font.size": 8, "axes.spines.top": False, "axes.spines.right": False})
    page = "# Gallery\n\nEach runs as it is, and `-D` changes its parameters. `scripts/gallery.py` writes this page.\n"
    for title, models in SECTIONS.items():
        page += f"\n## {title}\n\n| Model | Its question | |\n|---|---|---|\n"
        for name, draw in models.items():
            figure, ax = plt.subplots(figsize=(3, 1.7), layout="constrained")
            draw(MODELS / name, ax)
            plot = f"docs/gallery/{name.replace('.', '_')}.png"
            figure.savefig(ROOT / plot, dpi=90, metadata={"Software": None})
            plt.close(figure)
            question = (MODELS / name).read_text().lstrip("/# ").partition("?")[0]
            page += f"| [{name}]({name}) | {question}? | ![A plot of the answer](../{plot}) |\n"
    (MODELS / "README.md").write_text(page)


if __name__ == "__main__":
    main()
