"""The package as a guest in a long-lived process: its memory, its forks, its arguments and its words."""

import concurrent.futures
import multiprocessing
import re
import subprocess
import sys

import pytest

import peps


def run_alone(script):
    """A fresh interpreter has none of the threads that other tests leave."""
    return subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout


def test_short_simulations_do_not_pile_up_memory():
    growth = run_alone("""
import peps, resource
model = peps.examples.load("queue")
def peak(calls):
    for _ in range(calls):
        model.simulate(time=1, samples=10, threads=2), model.sample(10, threads=2)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before = peak(100)
print(peak(2000) - before)""")
    assert int(growth) < 2000  # Kilobytes.


def test_a_worker_forked_after_a_solve_has_threads_of_its_own():
    threads = run_alone("""
import os, peps
def solve():
    peps.examples.load("kanban", t=3).solve(threads=2)
solve()
if os.fork() == 0:
    solve()
    print(len(os.listdir("/proc/self/task")), flush=True)
    os._exit(0)
os.wait()
solve()""")
    assert int(threads) > 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_store_is_free_again_while_the_pool_lives(tmp_path):
    model = peps.examples.load("queue")
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        model.sweep(K=[1, 2], executor=pool, store=tmp_path / "rows.jsonl")
        assert len(model.sweep(K=[1, 2, 3], executor=pool, store=tmp_path / "rows.jsonl")) == 3


def test_no_column_overwrites_another():
    model = peps.parse("""dialect modern; identifiers y_error = 7; time = 1; events loc e (1); network n (continuous)
        aut A stt a to (b) e stt b to (a) e  results x_error = 3; x = st A; y = 4; z = 5; z_error = 6;""")
    row = model.sweep(y_error=[7], params={"time": [1]}, time=50).iloc[0]
    expected = {"y_error": 7, "time": 1, "time_": 50, "x_error": 3, "x_result": 0.5, "y_result": 4, "z": 5}
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    assert (row["z_error"], row["z_error_result"]) == (0, 6)


def test_a_long_array_is_cut_short_in_print():
    model = peps.parse("""dialect modern; identifiers mu = {1}; events loc e (mu[0]); network n (continuous)
        aut A stt a to (b) e stt b to (a) e  results x = st A;""")
    printed = repr(model.solve(mu=range(1, 20_001)))
    assert len(printed) < 300 and "{1.0, 2.0" in printed and "20000.0}" in printed


def queue():
    return peps.examples.load("queue")


def build():
    return peps.load_workflow("models/nightly_build.csv")


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (lambda **given: queue().solve(**given), "time tolerance method threads memory phases lumping sensitivity K"),
        (lambda **given: queue().simulate(**given), "time samples seed precision"),
        (lambda **given: queue().sweep(**given), "points store shard engine executor"),
        (lambda **given: queue().trajectory(**given), "until"),
        (lambda **given: queue().export(**given), "to"),
        (lambda **given: peps.load("models/queue.san", **given), "dialect marginals results"),
        (lambda path: peps.load(path), "path"),
        (lambda text: peps.parse(text), "text"),
        (lambda **given: build().makespan(**given), "processors platform durations method deadline cycle scheduler"),
        (lambda **given: peps.load_workflow(**given), "source"),
        (lambda **given: peps.solve_generator([[0]], **given), "start rewards"),
    ],
)
def test_a_wrong_argument_is_named(call, names):
    for name in names.split():
        with pytest.raises(peps.InputError, match=f"^error: '{name}' takes .*, not <object"):
            call(**{name: object()})


def test_messages_name_no_option_of_the_command_line(root):
    with pytest.raises(peps.InputError, match=r"solve at a time \(time=\)"):
        queue().with_results(total="accumulated(st Q)").solve()
    with pytest.raises(peps.InputError, match=r"<result>:1:\d+: .*\n  x=1 --time\n"):
        queue().with_results(x="1 --time").solve()
    sources = [
        file for folder in ("peps", "input", "parser", "solvers", "sim") for file in (root / folder).rglob("*pp")
    ]
    texts = [
        text for file in sources for text in re.findall(r'"((?:[^"\\\n]|\\.)* (?:[^"\\\n]|\\.)*)"', file.read_text())
    ]
    option = re.compile(r"(?<![\w-])--[a-z]| -D |'peps [a-z]")
    assert sum(bool(option.search(text)) for text in texts) > 10
    assert [text for text in texts if option.search(peps._core.in_python_terms(text))] == []
