import csv
import io
import json
import math
import os
import pty
import select
import signal
import subprocess
from fractions import Fraction

import pytest

QUEUE = "models/queue.san"
TOGGLE = """events loc go (1); loc stop (3);
network n (continuous) aut A stt off to (on) go stt on to (off) stop"""
SLOW_SWEEP = ["solve", "models/kanban.san", "-D", "t=1,6", "--json"]


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_json_has_the_fixed_keys(peps):
    [line] = lines(peps("solve", QUEUE, "-D", "K=2", "--json", "--result", "never=time_to(st Q > K)"))
    assert (line["status"], line["parameters"], line["time"], line["states"]) == ("ok", {"K": 2}, None, 3)
    assert abs(line["results"]["full"]["value"] - 1 / 7) <= line["results"]["full"]["error"] < 1e-7
    assert line["results"]["never"] == {"value": "inf", "error": 0, "kind": "proved"}


def test_table_prints_only_supported_digits(peps):
    table = peps("solve", "models/kanban.san", "-D", "t=2", "--tolerance", "0.01", "--method", "power").stdout
    _, value, error = table.splitlines()[-1].split()
    assert abs(float(value) - 0.17387170617784822) <= min(float(error), 10.0 ** -(len(value) - 2))
    assert len(value) < 8


def test_sweep_is_a_product_and_a_failed_point_loses_no_other(peps):
    done = peps("solve", QUEUE, "-D", "K=1:2", "-D", "mu=-1,1", "--csv", status=2)
    found = [(row["K"], row["mu"], row["status"]) for row in rows(done.stdout)]
    assert found == [("1", "-1", "bad_input"), ("1", "1", "ok"), ("2", "-1", "bad_input"), ("2", "1", "ok")]
    assert float(rows(done.stdout)[3]["full"]) == pytest.approx(1 / 3)
    assert "queue.san:" in done.stderr and "negative" in done.stderr


def test_times_give_a_row_each(peps):
    found = lines(peps("solve", "-", "--time", "0:0.5:1", "--json", text=TOGGLE))
    assert [line["time"] for line in found] == [0, 0.5, 1]
    assert found[1]["results"]["st A == on"]["value"] == pytest.approx((1 - math.exp(-2)) / 4)


def test_marginals_keep_their_columns_across_a_sweep(peps):
    first, second = rows(peps("solve", QUEUE, "-D", "K=1,2", "--marginals", "--csv").stdout)
    assert first["st Q == n[2]"] == ""
    assert float(second["st Q == n[2]"]) == pytest.approx(1 / 7)


def test_text_in_a_csv_is_no_formula(peps):
    [row] = rows(peps("solve", QUEUE, "-D", "mu=+min(2, 3)", "--csv").stdout)
    assert row["mu"] == "'+min(2, 3)"


def test_save_writes_the_distribution_with_state_names(peps, tmp_path):
    peps("solve", QUEUE, "-D", "K=2", "--save", tmp_path / "p.csv")
    saved = {row["Q"]: float(row["probability"]) for row in rows((tmp_path / "p.csv").read_text())}
    assert saved == pytest.approx({"n[0]": 4 / 7, "n[1]": 2 / 7, "n[2]": 1 / 7})


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        (["solv", QUEUE], 2, "did you mean 'solve'?"),
        (["solve", QUEUE, "--tolerence", "1e-3"], 2, "did you mean '--tolerance'?"),
        (["solve", QUEUE, "--tolerance", "1e-25"], 2, "at least 1e-14"),
        (["solve", QUEUE, "--method", "gmre"], 2, "did you mean 'gmres'?"),
        (["solve", QUEUE, "-D", "lamda=2"], 2, "did you mean 'lambda'?"),
        (["solve", QUEUE, "-D", "K=1:10:2"], 2, "larger than its span"),
        (["solve", QUEUE, "--time=-1"], 2, "not negative"),
        (["solve", QUEUE, "--threads", "0"], 2, "threads"),
        (["solve", QUEUE, "-o", QUEUE], 2, "overwrite"),
        (["solve", QUEUE, "-o", "plot.png"], 2, "Python package"),
        (["solve", "missing.san"], 2, "missing.san: No such file"),
        (["solve", "models"], 2, "cannot read models"),
        (["solve", "models/kanban.san", "--memory", "1M"], 3, "58,400 states"),
        (["solve", QUEUE, "-o", "/dev/full"], 3, "No space left"),
    ],
)
def test_refusals_say_why(peps, arguments, status, says):
    done = peps(*arguments, status=status)
    assert says in done.stderr
    assert done.stdout == ""


def test_a_failure_leaves_a_good_file_alone(peps, tmp_path):
    file = tmp_path / "q.mtx"
    file.write_text("good")
    peps("export", QUEUE, "--to", "mtx", "-D", "mu=-1", "-o", file, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]
    peps("export", QUEUE, "--to", "mtx", "-D", "K=1", "-o", file)
    assert file.read_text().splitlines()[1:] == ["2 2 4", "1 1 -1", "1 2 1", "2 1 2", "2 2 -2"]


def test_dot_draws_each_arc(peps):
    dot = peps("export", "-", "--to", "dot", text=TOGGLE).stdout
    assert 'a0_0 -> a0_1 [label="go"];' in dot and 'a0_1 [label="on"];' in dot


def test_check_shows_the_path_to_a_deadlock(peps):
    arguments = ["check", QUEUE, "-D", "K=2", "-D", "mu=0"]
    assert "start: Q=n[0]\n  arrive: Q=n[1]\n  arrive: Q=n[2]" in peps(*arguments).stdout
    [line] = lines(peps(*arguments, "--json"))
    assert (line["deadlocks"], line["dead_events"]) == (1, ["serve"])
    assert rows(peps(*arguments, "--csv").stdout)[0]["transient_states"] == "2"
    assert "deadlock" in peps("solve", *arguments[1:]).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_cleanly_and_finished_rows_stay(program, root, stop):
    with subprocess.Popen([program, *SLOW_SWEEP], cwd=root, stdout=subprocess.PIPE, text=True) as process:
        assert json.loads(process.stdout.readline())["states"] == 160
        process.send_signal(stop)
        assert process.stdout.read() == ""
        assert process.wait() == 128 + stop


def test_a_terminal_shows_progress_and_an_interrupted_sweep_keeps_the_old_file(program, root, tmp_path):
    file = tmp_path / "rows.jsonl"
    file.write_text("old")
    screen, terminal = pty.openpty()
    with subprocess.Popen([program, *SLOW_SWEEP, "--threads=1", "-o", file], cwd=root, stderr=terminal) as process:
        shown = b""
        while b"%" not in shown and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(terminal)
    os.close(screen)
    assert b"point 2 of 2" in shown
    assert file.read_text() == "old"
    assert json.loads((tmp_path / "rows.jsonl.partial").read_text())["states"] == 160


def test_one_file_under_two_spellings_is_refused(peps, tmp_path):
    done = peps("solve", QUEUE, "-o", tmp_path / "o.csv", "--save", f"{tmp_path}/./o.csv", status=2)
    assert "overwrite" in done.stderr


def test_rows_left_by_an_interrupted_run_outlive_the_next(peps, tmp_path):
    (tmp_path / "k.csv").write_text("old")
    (tmp_path / "k.csv.partial").write_text("rows")
    peps("solve", QUEUE, "-D", "mu=-1", "-o", tmp_path / "k.csv", status=2)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"k.csv": "old", "k.csv.partial": "rows"}


@pytest.mark.parametrize(
    ("chance", "factors"), [(1, [0.3, 0.699999999999]), (0.99999999, [0.99999999]), (1, [1 - 5e-15])]
)
def test_a_nearly_sure_event_misses_by_the_exact_amount(peps, chance, factors):
    arcs = " ".join(f"to (done) ok({factor!r})" for factor in factors)
    text = f"""events loc ok ({chance}) priority 1; loc lose (1) priority 2;
    network n (discrete) aut A stt s {arcs} to (lost) lose stt done stt lost results r = reach(st A == lost);"""
    result = lines(peps("solve", "-", "--json", text=text))[0]["results"]["r"]
    assert abs(result["value"] - (1 - Fraction(chance) * sum(map(Fraction, factors)))) <= result["error"] < 1e-19


def derivatives(peps, *arguments):
    [line] = lines(peps("solve", QUEUE, "--sensitivity", "--json", *arguments))
    return {name: result.get("derivatives", {}) for name, result in line["results"].items()}


@pytest.mark.parametrize("method", [[], ["--method", "bicgstab"]])
def test_results_that_share_a_chain_keep_their_own_derivatives(peps, method):
    results = ["--result", "t=time_to(st Q == 3)", "--result", "w=accumulated(st Q, st Q >= 3)"]
    found = derivatives(peps, "-D", "K=3", *results, *method)
    assert found["t"]["lambda"] == pytest.approx(-23)  # Of 3/l + 2m/l^2 + m^2/l^3.


def test_derivatives_of_rare_events_and_long_horizons(peps):
    found = derivatives(
        peps, "-D", "K=60", "--result", "t=time_to(st Q == K)", "--result", "a=accumulated(st Q, 0, 1000)"
    )
    assert found["t"]["mu"] == pytest.approx(sum((60 - i) * i * 2.0 ** (i - 1) for i in range(60)))
    assert found["a"]["mu"] == pytest.approx(-1000, rel=0.02)


def test_a_result_never_shares_its_column(peps):
    [row] = rows(peps("solve", QUEUE, "--csv", "--result", "status=2", "--result", "full_error=3").stdout)
    assert (row["status"], row["status_result"], row["full_error_result"]) == ("ok", "2", "3")


def test_a_drawing_of_millions_of_arrows_is_refused(peps, tmp_path):
    file = tmp_path / "copy.sm"
    file.write_text("ctmc module m x : [0..4000]; y : [0..4000]; [] true -> (x' = y); endmodule")
    assert "arrows" in peps("export", file, "--to=dot", status=3).stderr
