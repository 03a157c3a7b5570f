"""Every model of the gallery, against a closed form or a second method."""

import re
import warnings
from math import comb, exp, factorial, log2
from pathlib import Path

import pytest

from peps import examples, load, load_scenario, load_workflow

MODELS = Path(__file__).resolve().parent.parent / "models"
TOO_LARGE_OR_NOT_MARKOV = ["checkpoint", "closed_ring", "long_line"]


def erlang_loss(servers, load):
    terms = [load**k / factorial(k) for k in range(servers + 1)]
    return terms[-1] / sum(terms)


def mean_values(jobs, demands, think=0):
    """The throughput of a closed network, and the jobs at each queue."""
    lengths = [0] * len(demands)
    for count in range(1, jobs + 1):
        times = [demand * (1 + length) for demand, length in zip(demands, lengths, strict=True)]
        flow = count / (think + sum(times))
        lengths = [flow * time for time in times]
    return flow, lengths


def harmonic(n):
    return sum(1 / k for k in range(1, n + 1))


def near(estimate, truth):
    return abs(estimate.value - truth) <= 2 * estimate.error + 1e-6 * abs(truth)


@pytest.mark.parametrize("file", sorted(set(MODELS.glob("*.*")) - {MODELS / "README.md"}), ids=lambda path: path.name)
def test_each_opens_with_its_question_and_is_indexed(file):
    assert "?" in file.read_text().partition("\n")[0]
    assert f"({file.name})" in (MODELS / "README.md").read_text()


def test_each_plot_of_the_index_exists():
    plots = re.findall(r"\((\S+\.png)\)", (MODELS / "README.md").read_text())
    assert {(MODELS / plot).resolve() for plot in plots} == set(MODELS.parent.glob("docs/gallery/*.png"))


@pytest.mark.parametrize("name", sorted(set(examples.names()) - set(TOO_LARGE_OR_NOT_MARKOV)))
def test_the_solver_and_trajectories_agree_without_a_warning(name):
    with warnings.catch_warnings(action="error"):
        solved = examples.load(name).solve()
    simulated = examples.load(name).simulate(samples=2000 if name in ["service_times", "voting"] else None)
    assert [result for result in solved if not near(simulated[result], solved[result].value)] == []


users = mean_values(5, [1 / 0.6], 10)
CLOSED_FORMS = [
    ("first_available", {}, "lost", erlang_loss(8, 5)),
    ("first_available", {}, "last", 5 * (erlang_loss(7, 5) - erlang_loss(8, 5))),
    ("mixed_network", {}, "response", users[1][0] / users[0]),
    ("mixed_network", {}, "batch", 0.4 * (1 + users[1][0]) / 0.6),
    ("slotted_switch", {}, "waiting", 3 / 4 * 0.8**2 / (2 * 0.2)),
    ("master_workers", {}, "speedup", mean_values(16, [0.05], 1)[0]),
    (
        "work_stealing",
        {"probes": 1e-12},
        "response",
        sum(k * 0.7**k for k in range(8)) / sum(0.7**k for k in range(1, 8)),
    ),
    ("agents", {"timeout": 0, "failure": 1e-9}, "served", mean_values(6, [0.13, 0.13], 1)[0]),
    ("striped_files", {"C": 1}, "response", 0.1 + harmonic(4) / 4),
    ("message_passing", {"P": 1}, "efficiency", mean_values(3, [1 / 12], 1 + 1 / 3)[0] / 3),
    ("replication", {"copies": 3}, "failure", 1 - (1 - (1 - exp(-20 / 60)) ** 3) ** 8),
    ("voting", {}, "fooled", sum(comb(20, k) * comb(80, 5 - k) for k in [3, 4, 5]) / comb(100, 5)),
    ("energy", {}, "both", (0.5 / 0.5 + 1.2**2) / (1.2 - 0.5)),
    ("service_times", {}, "length", 0.8 + 0.8**2 * (1 + 1 / 4) / (2 * 0.2)),
]


@pytest.mark.parametrize(("name", "values", "result", "truth"), CLOSED_FORMS)
def test_closed_forms(name, values, result, truth):
    assert examples.load(name, **values).solve()[result].value == pytest.approx(truth, rel=2e-6)


def test_models_too_large_to_solve():
    assert near(examples.load("long_line").sample(400)["first"], 7 / 3)
    assert near(
        examples.load("closed_ring").sample(200)["slowest"],
        mean_values(100, [1 / (1 + i / 50) for i in range(10)])[1][0],
    )


def test_the_checkpoint_interval_is_best_where_the_closed_form_says():
    intervals = [7000, 9786, 13500]
    found = [examples.load("checkpoint", interval=work).simulate(precision=3e-4)["slowdown"] for work in intervals]
    for work, slowdown in zip(intervals, found, strict=True):
        assert near(slowdown, 86400 * (exp((work + 600) / 86400) - 1) / work)
    assert near(found[1], 1.127736)
    assert all(found[1].value + found[1].error < other.value - other.error for other in found[::2])


def test_the_prism_model_is_a_birth_and_death_chain():
    weights = [1, 0.15, 0.15 * 0.1, 0.15 * 0.1 * 0.05]
    [enough] = load(MODELS / "repair.sm", properties=['S=? [ "enough" ]']).solve().values()
    assert enough.value == pytest.approx(sum(weights[:2]) / sum(weights))


def test_brokering_as_a_network_and_as_a_scenario():
    assert near(
        load_scenario(MODELS / "brokering.toml").run()["response"], examples.load("brokering").solve()["response"].value
    )


def test_scenarios():
    def run(name, **values):
        return load_scenario(MODELS / f"{name}.toml", params=values).run()

    assert 1024 + 2 * 2 * 6 < run("divisible_work")["makespan"].value < 1024 + 16.12 * 2 * log2(65536 / 4) + 6
    assert near(run("batch_queue", rate=1e-4, processors=32, sizes=32)["wait"], 0.36 * 3600 * (1 + 1.5**2) / (2 * 0.64))
    assert run("climate")["makespan"].value == 4_368_000
    packed = run("moldable_tasks")
    assert 1800 / 32 <= packed["lower_bound"].value <= packed["makespan"].value <= 1.5 * packed["lower_bound"].value


def test_task_graphs():
    for shape, length in [("flat", 7 + 1), ("chain", 7 * 2), ("binomial", 3 * 2)]:
        assert load_workflow(MODELS / f"launch_{shape}.csv").makespan()["mean"].value == length
    assert near(load_workflow(MODELS / "display_wall.csv").makespan(cycle=True)["cycle_time"], 1 + 10 * harmonic(4))
    build = load_workflow(MODELS / "nightly_build.csv")
    sampled, late, early = (
        build.makespan(platform=MODELS / "build_farm.toml", method=method)["mean"]
        for method in ["monte-carlo", "dodin", "kleindorfer-lower"]
    )
    assert early.value - sampled.error <= sampled.value <= late.value + sampled.error < 1.2 * early.value
