"""Sweeps that are resumed, sharded and shared out, from the command line and from Python."""

import concurrent.futures
import csv
import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from peps import InputError, examples, load

QUEUE = "models/queue.san"


def stored(file, name):
    if file.suffix == ".csv":
        return [float(row[name]) for row in csv.DictReader(file.open())]
    return [json.loads(line)["parameters"][name] for line in file.open()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def count_lines(file):
    return file.read_bytes().count(b"\n") if file.exists() else 0


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_a_sweep_killed_and_resumed_has_each_point_once(program, root, tmp_path, peps, name):
    file = tmp_path / name
    arguments = ["solve", QUEUE, "-D", "K=20000", "-D", "mu=2:61", "-o", file, "--resume"]
    for lines, stop in [(5, signal.SIGKILL), (15, signal.SIGTERM), (25, signal.SIGKILL)]:
        with subprocess.Popen([program, *arguments], cwd=root) as process:
            wait_until(lambda lines=lines: count_lines(file) >= lines)
            process.send_signal(stop)
        assert process.returncode == (143 if stop == signal.SIGTERM else -9)
    file.write_bytes(file.read_bytes()[:-20])
    peps(*arguments)
    assert stored(file, "mu") == list(range(2, 62))


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.csv"])
def test_resume_completes_a_point_and_refuses_another_study(peps, tmp_path, name):
    file = tmp_path / name
    arguments = ["solve", QUEUE, "-D", "mu=1,2", "--time", "1,2", "-o", file]
    peps(*arguments)
    whole = file.read_text()
    file.write_text("".join(whole.splitlines(True)[:-1]))
    peps(*arguments, "--resume")
    assert stored(file, "mu") == [1, 1, 2, 2]
    whole = file.read_text()
    assert "another tolerance" in peps(*arguments, "--resume", "--tolerance=1e-3", status=2).stderr
    other = tmp_path / "other.san"
    other.write_text(examples.path("queue").read_text().replace("lambda = 1", "lambda = 3"))
    assert "another model" in peps("solve", other, *arguments[2:], "--resume", status=2).stderr
    assert file.read_text() == whole
    for text in ["my notes", "my notes\n"]:
        file.write_text(text)
        peps(*arguments, "--resume", status=2)
        assert file.read_text() == text


@pytest.mark.parametrize("name", ["format1.jsonl", "format1.csv"])
def test_rows_of_every_stored_format_still_resume(peps, root, tmp_path, name):
    file = tmp_path / name
    shutil.copy(root / "tests/stored" / name, file)
    before = file.read_text()
    peps("solve", "tests/stored/queue.san", "-D", "mu=0.5,3,4", "-o", file, "--resume")
    assert file.read_text().startswith(before)
    assert stored(file, "mu") == [-1, 0.5, 3, 4]


def test_shards_cover_each_point_once(peps):
    for shards in [(1, 2, 3), (0, 1, 2)]:
        outputs = [peps("solve", QUEUE, "-D", "K=1:7", "--json", "--shard", f"{i}/3").stdout for i in shards]
        assert sorted(json.loads(line)["parameters"]["K"] for line in "".join(outputs).splitlines()) == [*range(1, 8)]
    assert list(load(QUEUE).sweep(K=range(1, 8), shard="2/3").K) == [2, 5]


def test_points_come_from_a_file_or_a_frame(peps, tmp_path):
    file = tmp_path / "points.csv"
    file.write_text("My runs\r\nk;Mu\r\n1;0,5\r\n2;1\r\n", encoding="utf-8-sig")
    lines = peps("solve", QUEUE, "--points", file, "--json").stdout.splitlines()
    assert [json.loads(line)["results"]["full"]["value"] for line in lines] == pytest.approx([2 / 3, 1 / 3])
    for points in [file, pd.DataFrame({"K": [1, 2], "mu": [0.5, 1]})]:
        assert list(load(QUEUE).sweep(points).full) == pytest.approx([2 / 3, 1 / 3])


def test_a_frame_is_tidy_and_a_failure_stays_in_its_row():
    table = load(QUEUE, K=1).sweep(mu=[-1, 1], params={"lambda": [1, 3]})
    assert list(table) == [
        *["K", "lambda", "mu", "length", "length_error", "full", "full_error"],
        *["states", "solved_states", "status", "message"],
    ]
    assert list(table.status) == ["bad_input", "ok"] * 2
    assert "negative" in table.message[0]
    assert list(table.full.dropna()) == pytest.approx([0.5, 0.75])
    with pytest.raises(InputError, match="did you mean 'mu'"):
        load(QUEUE).sweep(muu=[1])


def test_python_and_the_command_line_share_a_store(peps, tmp_path):
    file = tmp_path / "rows.jsonl"
    peps("solve", QUEUE, "-D", "mu=1", "-D", "K=1", "-o", file)
    file.write_text(file.read_text().replace('"states":2,', '"states":99,'))
    assert list(load(QUEUE).sweep(K=[1, 2], mu=1, store=file).states) == [99, 3]
    assert stored(file, "K") == [1, 2]
    with pytest.raises(InputError, match="another tolerance"):
        load(QUEUE).sweep(K=[1], tolerance=1e-3, store=file)


def test_a_process_pool_gives_the_same_frame():
    model = examples.load("resource_sharing")
    with concurrent.futures.ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        pd.testing.assert_frame_equal(model.sweep(N=range(2, 40), executor=executor), model.sweep(N=range(2, 40)))


def test_a_point_whose_worker_fails_is_reported_and_not_stored(tmp_path):
    class Broken(concurrent.futures.ThreadPoolExecutor):
        def submit(self, function, job, points):
            return super().submit(lambda: 1 / 0 if dict(points[0])["K"] == 2 else function(job, points))

    with Broken() as executor:
        table = load(QUEUE).sweep(K=[1, 2, 3], executor=executor, store=tmp_path / "rows.jsonl")
    assert list(table.status) == ["ok", "lost", "ok"]
    assert sorted(stored(tmp_path / "rows.jsonl", "K")) == [1, 3]


def test_a_dask_cluster_survives_a_killed_worker(tmp_path):
    file = tmp_path / "rows.jsonl"
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, local_directory=str(tmp_path)) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))
        lines_at_kill = []

        def kill():
            wait_until(lambda: count_lines(file) >= 4)
            os.kill(victim, signal.SIGKILL)
            lines_at_kill.append(count_lines(file))

        killer = threading.Thread(target=kill)
        killer.start()
        table = load(QUEUE, K=50_000).sweep(mu=range(2, 42), executor=client, store=file, threads=1)
        killer.join()
    assert lines_at_kill[0] < 40
    assert list(table.length) == pytest.approx([1 / (mu - 1) for mu in range(2, 42)])
    assert sorted(stored(file, "mu")) == list(range(2, 42))
