import io
import json
import pickle
import signal
import subprocess
import time

import pandas as pd
import pytest

import peps as package

QUEUE = "models/queue.san"


def test_the_command_line_and_python_draw_the_same_samples(peps, tmp_path):
    saved = tmp_path / "samples.csv"
    row = json.loads(peps("sample", QUEUE, "--samples=500", "--seed=7", "--json", "--save", saved).stdout)
    found = pickle.loads(pickle.dumps(package.load(QUEUE).sample(samples=500, seed=7)))
    assert row["results"]["length"] == {key: getattr(found["length"], key) for key in ("value", "error", "kind")}
    assert (row["samples"], row["seed"], row["states"]) == (500, 7, 11)
    assert tuple(row["coupling_steps"].values()) == found.coupling_steps
    assert list(pd.read_csv(saved)["Q"]) == list(found.samples["Q"])
    assert found.samples["Q"].cat.codes.mean() == pytest.approx(found["length"].value)
    assert "95%" in found._repr_html_()


def test_a_sweep_of_estimates_resumes_only_with_its_own_seed(peps, tmp_path):
    rows = tmp_path / "rows.csv"
    command = ["simulate", QUEUE, "--time=1,2", "--samples=4000", "--resume", "-o", rows]
    peps(*command, "-Dmu=1")
    peps(*command, "-Dmu=1,2")
    assert "another model" in peps(*command, "-Dmu=1", "--seed=2", status=2).stderr
    stored = pd.read_csv(rows)
    model = package.load(QUEUE)
    assert list(stored["length"]) == pytest.approx(
        list(model.sweep(mu=[1, 2], time=[1, 2], engine="simulate", samples=4000)["length"])
    )
    assert (abs(stored["length"] - model.sweep(mu=[1, 2], time=[1, 2])["length"]) < 2 * stored["length_error"]).all()
    with pytest.raises(package.InputError, match="sample"):
        model.sweep(mu=[1, 2], engine="smaple")


def test_a_trajectory_is_saved_and_drawn(peps, tmp_path):
    peps("simulate", "models/line.san", "--time=20", "--samples=2", "--save", tmp_path / "path.csv")
    saved = pd.read_csv(tmp_path / "path.csv")
    path = package.load("models/line.san").trajectory(20)
    assert list(saved["time"]) == pytest.approx(list(path.to_pandas().index))
    assert list(saved["event"][1:]) == list(path.to_pandas()["event"].iloc[1:])
    assert [line.get_xdata()[-1] for line in path.plot("A", "Switch").lines] == [20, 20]


def test_times_make_a_course():
    course = package.load(QUEUE).simulate(time=[0, 1], samples=100)
    assert course[0]["length"].value == 0
    assert list(course.to_pandas()["time"]) == [0, 1]
    assert "proved" not in course._repr_html_()


def test_a_table_of_estimates_shows_their_intervals(peps):
    assert peps("sample", QUEUE, "-DK=1,2").stdout.count("+/-") == 4
    assert pd.read_csv(io.StringIO(peps("sample", QUEUE, "-DK=1", "--csv").stdout))["full_error"][0] < 0.01


@pytest.mark.parametrize("command", ["sample", "simulate"])
def test_an_interrupted_run_reports_nothing(program, command):
    arguments = [program, command, "models/long_line.san", "--samples=10000000"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20)[0] == b""
    assert process.returncode == 130
