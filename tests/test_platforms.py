"""On-line schedulers, on the command line and from Python."""

import csv
import io
import json
import subprocess

import pytest

from peps import InputError, Unstable, load_scenario

GRID = "models/brokering.toml"


def test_python_and_the_command_line_agree(peps):
    printed = json.loads(peps("platform", GRID, "-Djobs=2000", "-Dsites.2.speed=3", "--seed=4", "--json").stdout)
    found = load_scenario(GRID, jobs=2000, params={"sites.2.speed": 3}).run(seed=4)
    assert {name: result["value"] for name, result in printed["results"].items()} == {
        name: found[name].value for name in ["response", "p50", "p95", "p99", "attempts", "utilisation"]
    }


def test_an_overloaded_point_has_no_mean_and_the_others_stand(peps):
    rows = csv.DictReader(io.StringIO(peps("platform", GRID, "-Djobs=2000", "-Drate=9,4", "--csv", status=3).stdout))
    assert [(row["status"], bool(row["response"])) for row in rows] == [("unstable", False), ("ok", True)]
    grid = load_scenario(GRID, jobs=2000)
    assert list(grid.sweep(rate=[9, 4])["status"]) == ["unstable", "ok"]
    with pytest.raises(Unstable):
        grid.with_parameters(rate=9).run()


def test_a_bad_key_is_named_with_its_line(peps, tmp_path):
    file = tmp_path / "scénario.toml"
    file.write_text('policy = "work-stealing"\nprocessors = 4\nlatency = 1\nwrok = 100\n')
    with pytest.raises(InputError, match=r"(?s)scénario.toml:4.*'wrok'.*'work'") as raised:
        load_scenario(file).run()
    assert str(raised.value) in peps("platform", file, status=2).stderr


def test_the_first_run_is_traced_and_drawn(peps, tmp_path):
    found = load_scenario("models/divisible_work.toml", processors=4, work=500).run(10)
    assert (found.first_run["finish"] - found.first_run["start"]).sum() == pytest.approx(500)
    assert found.plot_gantt().collections and found.plot_cdf().lines
    found.trace(tmp_path / "python.paje")
    peps("platform", "models/divisible_work.toml", "-Dprocessors=4", "-Dwork=500", "--trace", tmp_path / "cli.paje")
    assert (tmp_path / "python.paje").read_text() == (tmp_path / "cli.paje").read_text()
    assert (
        "State" in subprocess.run(["pj_dump", tmp_path / "cli.paje"], check=True, capture_output=True, text=True).stdout
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rule", ["easy", "conservative", "none"])
def test_a_real_trace_replays(root, tmp_path, rule):
    trace = root.parent / "shared/workflows/gofree_sample.swf"
    if not trace.exists():
        pytest.skip("the trace is not beside the checkout")
    (tmp_path / "replay.toml").write_text(f"policy = 'batch'\ntrace = '{trace}'")
    found = load_scenario(tmp_path / "replay.toml", backfilling=rule).run()
    jobs = [
        [float(field) for field in line.split()]
        for line in trace.read_text().splitlines()
        if line.strip()[:1].isdigit()
    ]
    runs = [
        min(job[3], job[8]) if job[8] > 0 else job[3]
        for job in jobs
        if 0 < (job[4] if job[4] > 0 or job[3] <= 0 else job[7]) <= 352 and job[3] >= 0
    ]
    assert found["response"].value - found["wait"].value == pytest.approx(sum(runs) / len(runs))
