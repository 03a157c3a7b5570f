"""Models, workflows and scenarios take the same ways of sweeping, from the command line and from Python."""

import io
import json

import pandas as pd
import pytest
from distributed import Client

import peps

WORKFLOW = "models/nightly_build.csv"
SCENARIO = "models/divisible_work.toml"
FARM = "models/build_farm.toml"
# The command, what is swept with its values, a result, and the rows at each point.
STUDIES = {
    "model": (["solve", "models/queue.san"], "K", [2, 3, 4, 5], "length", 1),
    "workflow": (
        ["makespan", WORKFLOW, "--scheduler=heft,dynamic", "--samples=64"],
        "processors",
        [1, 2, 3, 4],
        "mean",
        2,
    ),
    "front": (["schedule", WORKFLOW, "--processors=2", "--samples=64"], "deadline", [50, 60, 70, 80], "on_time", None),
    "scenario": (["platform", SCENARIO, "--samples=4"], "latency", [1, 2, 3, 4], "makespan", 1),
}


@pytest.fixture
def run(request):
    return request.getfixturevalue("peps")


def definition(name, values):
    return f"-D{name}={','.join(map(str, values))}"


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.parametrize("kind", STUDIES)
def test_points_and_shards_give_the_rows_of_a_definition(run, kind, tmp_path):
    command, name, values, result, each = STUDIES[kind]
    whole = table(run(*command, definition(name, values), "--csv").stdout)
    assert list(whole[name].unique()) == values and whole[result].notna().all()
    assert each is None or len(whole) == each * len(values)
    (tmp_path / "points.csv").write_text("\r\n".join(map(str, ["\ufeffMy points", name, *values])))
    shards = [
        table(run(*command, "--points", tmp_path / "points.csv", "--shard", f"{i}/2", "--csv").stdout) for i in (1, 2)
    ]
    joined = pd.concat(shards).sort_values(name, kind="stable", ignore_index=True)
    pd.testing.assert_frame_equal(joined, whole, check_exact=False, atol=1e-9)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
@pytest.mark.parametrize("kind", STUDIES)
def test_a_sweep_resumes_from_any_line(run, kind, ending, tmp_path):
    command, name, values, _, _ = STUDIES[kind]
    path = tmp_path / f"rows.{ending}"
    arguments = [*command, definition(name, values), "-o", path]
    run(*arguments)
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:-1]) + lines[-1][:9])
    run(*arguments, "--resume")
    resumed = path.read_text().splitlines(keepends=True)
    assert resumed[:-1] == lines[:-1] and len(resumed) == len(lines)
    other = "--tolerance=1e-3" if kind == "model" else "--seed=2"
    assert "another" in run(*arguments, "--resume", other, status=2).stderr


def test_a_result_that_only_some_points_have_gets_its_column(run):
    rows = table(run("makespan", WORKFLOW, "--platform", FARM, "-Dprocessors.failure_rate=0,0.001", "--csv").stdout)
    assert list(rows["success"].isna()) == [True, False]


def test_a_changed_workflow_is_not_resumed(run, tmp_path):
    path = tmp_path / "plan.csv"
    arguments = ["makespan", path, "--processors=1,2", "-o", tmp_path / "rows.csv", "--resume"]
    path.write_text("task,duration\na,1\nb,2\n")
    run(*arguments)
    path.write_text("task,duration\na,1\nb,3\n")
    assert "another" in run(*arguments, status=2).stderr


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_a_changed_file_that_a_point_names_is_not_resumed(run, tmp_path, ending):
    plan, scenario = tmp_path / "plan.csv", tmp_path / "steal.toml"
    scenario.write_text('policy = "work-stealing"\nprocessors = 2\nlatency = 1\n')
    arguments = ["platform", scenario, f"-Dworkflow={plan}", "-o", tmp_path / f"rows.{ending}", "--resume"]
    plan.write_text("task,duration\na,1\nb,2\n")
    run(*arguments)
    run(*arguments)
    plan.write_text("task,duration\na,1\nb,3\n")
    assert "another" in run(*arguments, status=2).stderr


def test_keys_of_a_platform_do_not_hide_each_other(run):
    keys = ["-Dprocessors.1.speed=3", "-Dprocessors.speed=1"]
    means = [
        table(run("makespan", WORKFLOW, "--platform", FARM, *some, "--csv").stdout)["mean"][0]
        for some in (keys, keys[::-1], keys[1:])
    ]
    assert means[0] == means[1] < means[2]
    assert "processors.count" in run("makespan", WORKFLOW, "--platform", FARM, "-Dprocessors=3", status=2).stderr


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (["solve", "models/queue.san"], "proved"),
        (["sample", "models/queue.san"], "interval"),
        (["makespan", WORKFLOW, "--method=sculli"], "estimate"),
    ],
)
def test_results_say_their_kind(run, command, kind):
    results = json.loads(run(*command, "--json").stdout)["results"].values()
    assert {(each["kind"], each["error"] is None) for each in results} == {(kind, kind == "estimate")}


def test_all_three_sweep_on_a_dask_cluster_into_a_store(tmp_path):
    sweeps = [
        (peps.load("models/queue.san"), {"K": range(2, 8)}),
        (peps.load_workflow(WORKFLOW), {"processors": [1, 2, 3], "scheduler": ["heft", "cpop"], "samples": 64}),
        (peps.load_scenario(SCENARIO), {"latency": [1, 2, 3], "samples": 4}),
    ]
    with Client(n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None) as client:
        for i, (subject, values) in enumerate(sweeps):
            store = tmp_path / f"{i}.jsonl"
            shared = subject.sweep(executor=client, store=store, **values)
            pd.testing.assert_frame_equal(shared, subject.sweep(**values), check_exact=False, atol=1e-9)
            stored = store.read_text()
            assert len(stored.splitlines()) == len(shared) and set(shared["status"]) == {"ok"}
            pd.testing.assert_frame_equal(subject.sweep(store=store, **values), shared)
            assert store.read_text() == stored


def test_python_and_the_command_line_show_one_table(run):
    frame = peps.load_workflow(WORKFLOW).sweep(processors=[2, 3], deadline=[60, 70], samples=64)
    printed = table(run("makespan", WORKFLOW, "--processors=2,3", "-Ddeadline=60,70", "--samples=64", "--csv").stdout)
    shared = list(frame.columns[:-1])
    pd.testing.assert_frame_equal(frame[shared], printed[shared], check_dtype=False)
