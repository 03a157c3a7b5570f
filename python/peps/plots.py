"""Matplotlib pictures. Each draws on `ax`, or on a new figure, and returns the axes."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._options import identifier

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.collections import PolyCollection


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    return ax


def name_ticks(axis: Axis, states: pd.Index[Any]) -> None:
    from matplotlib.ticker import MaxNLocator

    locator = MaxNLocator(len(states) if len(states) <= 8 else 5, integer=True, steps=[1, 2, 5, 10])
    ticks = [round(tick) for tick in locator.tick_values(0, len(states) - 1) if 0 <= tick < len(states)]
    axis.set_ticks(ticks, [str(states[tick]) for tick in ticks])
    axis.set_label_text(str(states.name))


def plot_marginal(marginal: pd.Series[float], ax: Axes | None) -> Axes:
    import numpy as np

    ax = axes(ax)
    if marginal.index.nlevels == 2:
        table = marginal.unstack()
        image = ax.imshow(table, origin="lower", aspect="auto", vmin=0)
        ax.figure.colorbar(image, ax=ax, label="probability")
        name_ticks(ax.yaxis, table.index)
        name_ticks(ax.xaxis, table.columns)
        return ax
    if len(marginal) > 30:  # Its ends are cut off where nothing would show.
        [shown] = np.nonzero(marginal.to_numpy() > 1e-4 * marginal.max())
        marginal = marginal.iloc[max(shown[0] - 1, 0) : shown[-1] + 2]
    if len(marginal) <= 60:
        ax.bar(range(len(marginal)), marginal)
    else:
        ax.stairs(marginal, np.arange(len(marginal) + 1) - 0.5, fill=True)
    name_ticks(ax.xaxis, marginal.index)
    ax.set_ylabel("probability")
    return ax


def plot_convergence(samples: Sequence[tuple[int, float, bool]], ax: Axes | None) -> Axes:
    ax = axes(ax)
    for is_proof, label in [(False, "distribution"), (True, "proof")]:
        if any(sample[2] == is_proof for sample in samples):
            residuals = [
                residual if kind == is_proof and residual > 0 else float("nan") for _, residual, kind in samples
            ]
            ax.semilogy([sample[0] for sample in samples], residuals, marker=".", label=label)
    if samples:
        ax.legend()
    else:
        ax.text(0.5, 0.5, "No iteration was needed", ha="center", transform=ax.transAxes)
    ax.set(xlabel="sweeps", ylabel="residual, relative to the start of its solve")
    return ax


def plot_trajectory(states: pd.DataFrame, until: float, ax: Axes | None) -> Axes:
    ax = axes(ax)
    for name, column in states.items():
        positions = list(column.cat.codes if column.dtype == "category" else column)
        ax.step([*states.index, until], [*positions, positions[-1]], where="post", label=str(name).replace("$", r"\$"))
    ax.legend()
    ax.set(xlabel="time", ylabel="state")
    return ax


def plot_cdf(cdf: pd.Series[float], label: str, ax: Axes | None) -> Axes:
    ax = axes(ax)
    shown = cdf[cdf.between(1e-4, 1 - 1e-4)]
    ax.plot(shown if len(shown) > 1 else cdf, label=label.replace("$", r"\$"))
    ax.set(xlabel=str(cdf.index.name), ylabel="probability of having finished")
    return ax


def plot_density(cdf: pd.Series[float], ax: Axes | None) -> Axes:
    import numpy as np

    ax = axes(ax)
    edges = np.histogram_bin_edges(np.interp([1e-4, 1 - 5e-4], cdf, cdf.index), 60)
    ax.stairs(np.diff(np.interp(edges, cdf.index, cdf)) / np.diff(edges), edges, fill=True)
    ax.set(xlabel=str(cdf.index.name), ylabel="density")
    return ax


def mark_times(times: dict[str, float], ax: Axes) -> Axes:
    for (name, time), style in zip(times.items(), [":", "--", "-"], strict=False):
        ax.axvline(
            time, color="firebrick" if name == "deadline" else "0.2", linestyle=style, label=f"{name}, {time:.4g}"
        )
    ax.legend()
    return ax


def draw_executions(executions: pd.DataFrame, ax: Axes, **style: Any) -> PolyCollection:
    from matplotlib.collections import PolyCollection
    from matplotlib.ticker import MaxNLocator

    spans = zip(executions["start"], executions["finish"], executions["processor"], strict=True)
    bars = PolyCollection([[(a, y - 0.3), (b, y - 0.3), (b, y + 0.3), (a, y + 0.3)] for a, b, y in spans], **style)
    ax.add_collection(bars)
    ax.autoscale_view()
    ax.invert_yaxis()
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set(xlabel="time", ylabel="processor")
    return bars


def plot_run(executions: pd.DataFrame, ax: Axes | None) -> Axes:
    ax = axes(ax)
    draw_executions(executions, ax, array=executions["job"] % 20, cmap="tab20", clim=(0, 19))
    return ax


def plot_gantt(tasks: pd.DataFrame, ax: Axes | None) -> Axes:
    from matplotlib.colors import LinearSegmentedColormap

    ax = axes(ax)
    pale = LinearSegmentedColormap.from_list("pale", ["seashell", "darkorange"])  # So that black names show on it.
    bars = draw_executions(
        tasks, ax, array=tasks["criticality"].fillna(0), cmap=pale, clim=(0, 1), edgecolor="0.4", linewidth=0.4
    )
    ax.figure.colorbar(bars, ax=ax, label="criticality")
    heights = tasks["processor"] + 0.38 + 0.07 * (tasks.groupby("processor").cumcount() % 4)
    ax.errorbar(tasks["mean_finish"], heights, xerr=tasks["sd_finish"], fmt="k.", markersize=3, linewidth=0.6)
    ax.set_xlabel("time; each whisker is a task's mean finish, give or take one deviation")
    for name, task in tasks.iterrows() if len(tasks) <= 30 else []:
        middle = (task["start"] + task["finish"]) / 2
        fits = (task["finish"] - task["start"]) / tasks["finish"].max() > len(str(name)) / 55
        style: dict[str, Any] = {"ha": "center", "va": "center", "rotation": 0 if fits else 90, "size": "small"}
        ax.text(middle, task["processor"], str(name), parse_math=False, **style)
    return ax


def plot_front(front: pd.DataFrame, criterion: str, ax: Axes | None) -> Axes:
    ax = axes(ax)
    ax.errorbar(front["mean"], front[criterion], front[f"{criterion}_error"], front["mean_error"], "o")
    ax.set(xlabel="mean makespan", ylabel={"sd": "its deviation", "success": "probability of success"}[criterion])
    return ax


def plot_sweep(
    frame: pd.DataFrame, x: str, y: str | Sequence[str] | None = None, *, by: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plots results of `Model.sweep` against the parameter `x`: by default all of them.

    There is a line for each value of `by`, or by default of each other parameter that varies. Failed points are gaps,
    and bands are errors. Values that span many powers of ten get a logarithmic scale.
    """
    from matplotlib.ticker import MaxNLocator

    x = x if x in frame else identifier(x)
    results = [str(name) for name, after in itertools.pairwise(frame) if after == f"{name}_error"]
    names = [y] if isinstance(y, str) else list(y or (name for name in results if not name.startswith("boundary(")))
    parameters = list(frame)[: list(frame).index(results[0]) if results else 0]
    others = [by] if by else [name for name in parameters if name != x and frame[name].nunique() > 1]
    ax = axes(ax)
    for point, part in frame.groupby(others) if others else [((), frame)]:
        where = [f"{name} = {value}" for name, value in zip(others, point, strict=True)]
        line = part.sort_values(x)
        for name in names:
            label = ", ".join([name, *where] if len(names) > 1 else where).replace("$", r"\$")
            [drawn] = ax.plot(line[x], line[name], marker="o" if len(line) <= 30 else "", markersize=4, label=label)
            error = line[f"{name}_error"] if name in results else 0
            ax.fill_between(line[x], line[name] - error, line[name] + error, color=drawn.get_color(), alpha=0.2, lw=0)
    values = frame[names].replace(float("inf"), float("nan")).stack()
    if x != "time" and 0 < 1e4 * values.min() < values.max():
        ax.set_yscale("log")
    if frame[x].dtype.kind == "i":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(ax.lines) > 1 and (others or len(names) > 1):
        ax.legend()
    ax.set(xlabel=x, ylabel=names[0] if len(names) == 1 else "")
    return ax
