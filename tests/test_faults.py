"""A kill, a full disk, a closed pipe, a memory limit and Ctrl-C: rows survive, files stay whole, statuses are true."""

import csv
import gzip
import json
import resource
import signal
import subprocess
import time

import pytest

QUEUE = "models/queue.san"
# Each prints a row soon, and would then go on for minutes.
SWEEPS = {
    "solve": ["solve", "models/kanban.san", "-Dt=1,7"],
    "simulate": ["simulate", QUEUE, "--time=1000", "--samples=100", "-Dlambda=1,1e9", "-Dmu=1e9"],
    "makespan": ["makespan", "models/nightly_build.csv", "--processors=2:9999", "--samples=1000000"],
    "platform": ["platform", "models/brokering.toml", "--samples=2", "-Djobs=1000,100000000"],
}


def limited(kind, size):
    def apply():
        resource.setrlimit(kind, (size, size))

    return apply


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize("command", SWEEPS)
def test_finished_rows_outlive_a_signal_and_the_old_file_stays(program, tmp_path, command, stop):
    file, partial = tmp_path / "rows.csv", tmp_path / "rows.csv.partial"
    file.write_text("old")
    with subprocess.Popen([program, *SWEEPS[command], "-o", file], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (partial.exists() and partial.read_text().count("\n") >= 2):
            time.sleep(0.005)
        process.send_signal(stop)
        try:
            assert process.wait(60) == (130 if stop == signal.SIGINT else -9)
        finally:
            process.kill()
    assert file.read_text() == "old"
    assert None not in next(csv.DictReader(partial.open())).values()


@pytest.mark.parametrize(
    "arguments",
    [
        ["solve", QUEUE, "-Dmu=1:100", "-o"],
        ["solve", QUEUE, "-DK=500", "--save"],
        ["check", QUEUE, "-DK=1:100", "-o"],
        ["export", QUEUE, "-DK=500", "--to=mtx", "-o"],
        ["makespan", "models/nightly_build.csv", "--processors=2:20", "--samples=10", "-o"],
        ["platform", "models/divisible_work.toml", "--samples=2", "--trace"],
    ],
    ids=" ".join,
)
def test_a_full_disk_is_reported_and_spares_the_old_file(program, tmp_path, arguments):
    file = tmp_path / "out.csv"
    file.write_text("old")
    limit = limited(resource.RLIMIT_FSIZE, 1000)
    done = subprocess.run([program, *arguments, file], capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 3 and "cannot write" in done.stderr
    assert file.read_text() == "old"


def test_a_sweep_that_filled_the_disk_resumes(program, peps, tmp_path):
    arguments = ["solve", QUEUE, "-Dmu=1:20", "--resume", "-o", tmp_path / "rows.jsonl"]
    limit = limited(resource.RLIMIT_FSIZE, 2000)
    assert subprocess.run([program, *arguments], capture_output=True, preexec_fn=limit).returncode == 3
    peps(*arguments)
    assert [json.loads(line)["parameters"]["mu"] for line in arguments[-1].open()] == [*range(1, 21)]


@pytest.mark.parametrize("ignored", [False, True])
def test_a_closed_pipe_ends_a_sweep_without_success(program, ignored):
    command = [program, "solve", QUEUE, "-Dmu=1:1000000", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, restore_signals=not ignored, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait() == (3 if ignored else -signal.SIGPIPE)


def test_a_memory_limit_costs_only_the_points_past_it(program):
    command = [program, "solve", "models/kanban.san", "-Dt=1,7,2", "--json", "--threads=1"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limited(resource.RLIMIT_AS, 2**29))
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["ok", "no_answer", "ok"]
    assert done.returncode == 3 and "512 MiB" in done.stderr


@pytest.mark.parametrize("way", ["new file", "resumed", "redirected"])
def test_a_failed_write_leaves_only_whole_rows(program, tmp_path, way):
    file = tmp_path / "rows.csv"
    options = {"new file": ["-o", file], "resumed": ["--resume", "-o", file], "redirected": ["--csv"]}[way]
    with open(file if way == "redirected" else "/dev/null", "w") as out:
        command = [program, "solve", QUEUE, "-Dmu=1:100", *options]
        done = subprocess.run(
            command, stdout=out, stderr=subprocess.PIPE, preexec_fn=limited(resource.RLIMIT_FSIZE, 1000)
        )
    assert done.returncode == 3 and file.read_text().endswith(",1e-06\n")


def test_large_input_is_held_to_the_memory(peps, tmp_path):
    (tmp_path / "tasks.csv").write_text("task,duration\n" + "".join(f"task {i},1\n" for i in range(200_000)))
    assert "reading the workflow" in peps("makespan", tmp_path / "tasks.csv", "--memory=8M", status=3).stderr
    rows = peps("solve", "models/resource_sharing.san", "-DN=500000,3", "--memory=8M", "--json", status=3)
    assert [json.loads(line)["status"] for line in rows.stdout.splitlines()] == ["no_answer", "ok"]
    assert "reading the model" in rows.stderr


@pytest.mark.parametrize(
    "arguments", [["solve", QUEUE], ["solve", "models/repair.sm"], ["makespan", "models/nightly_build.csv"]], ids=str
)
def test_any_input_may_be_gzipped(peps, root, tmp_path, arguments):
    command, name = arguments
    packed = tmp_path / f"{name.split('/')[1]}.GZ"
    packed.write_bytes(gzip.compress((root / name).read_bytes()))
    assert peps(command, packed, "--csv").stdout == peps(command, name, "--csv").stdout
    packed.write_bytes(packed.read_bytes()[:-20])
    assert "cut short" in peps(command, packed, status=2).stderr
