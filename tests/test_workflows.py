import csv
import io
import json
import subprocess

import networkx as nx
import pandas as pd
import pytest

import peps as package

BUILD = "models/nightly_build.csv"
FARM = "models/build_farm.toml"


def test_the_command_line_and_python_agree(peps):
    row = json.loads(peps("makespan", BUILD, "--processors=2", "--deadline=60", "--seed=3", "--json").stdout)
    found = package.load_workflow(BUILD).makespan(processors=2, deadline=60, seed=3)
    assert {name: (each["value"], each["error"]) for name, each in row["results"].items()} == {
        name: (result.value, result.error) for name, result in found.items()
    }
    assert (row["tasks"], row["kind"], row["work"], row["critical_path"]) == (11, "static", 83.5, 41.5)
    assert row["critical_tasks"]["system tests"] == pytest.approx(found.tasks["criticality"]["system tests"])
    assert found.cdf.iloc[found.cdf.index.searchsorted(60)] == pytest.approx(found["on_time"].value, abs=0.01)


def test_a_saved_front_is_evaluated_again(peps, tmp_path):
    options = [BUILD, "--platform", FARM, "--csv"]
    printed = peps("schedule", *options, "--against=reliability", "--save", tmp_path / "front.csv").stdout
    front = list(csv.DictReader(io.StringIO(printed)))
    assert len(front) == len(list(tmp_path.iterdir())) > 2
    [again] = csv.DictReader(io.StringIO(peps("makespan", *options, "--schedule", tmp_path / "front-2.csv").stdout))
    assert (again["mean"], again["success"]) == (front[1]["mean"], front[1]["success"])
    found = package.load_workflow(BUILD).makespan(platform=FARM, scheduler=tmp_path / "front-2.csv")
    assert found["mean"].value == float(again["mean"])


@pytest.mark.parametrize("options", [[], ["--processors=2"], ["--platform", FARM, "--scheduler=dynamic"]])
def test_pj_dump_reads_a_trace_whatever_the_names(peps, tmp_path, options):
    tasks = tmp_path / "tasks.csv"
    tasks.write_text("task,time,after\n=1+1,1,\né #%,0,\nc d,2,=1+1;é #%\nlast,1,\n")
    peps(
        "makespan", tasks, "--durations=exponential", "--trace", tmp_path / "t", "--save", tmp_path / "s.csv", *options
    )
    dumped = subprocess.run(["pj_dump", tmp_path / "t"], capture_output=True, text=True, check=True).stdout
    assert {line.split(", ")[-1] for line in dumped.splitlines() if line.startswith("State")} == {
        "=1+1",
        "é #%",
        "c d",
        "last",
    }
    assert "'=1+1," in (tmp_path / "s.csv").read_text()
    peps("makespan", tasks, "--schedule", tmp_path / "s.csv")


def test_graphs_and_tables_come_from_python():
    graph = nx.DiGraph()
    graph.add_node("a", duration=1, law="exponential")
    graph.add_node(2, law="exponential(2)")
    graph.add_edge("a", 2, bytes=5)
    table = pd.DataFrame({"task": ["a", "b"], "duration": [1, 2], "predecessors": [None, "a"]})
    for source in [graph, table]:
        found = package.load_workflow(source).makespan(durations="exponential", method="exact")
        assert (found["mean"].value, found["sd"].value) == pytest.approx((3, 5**0.5))
    assert package.load_workflow(table).makespan(scheduler=table.assign(processor=[2, 1])).tasks["processor"]["a"] == 2
    graph.add_edge(2, "a")
    with pytest.raises(package.InputError, match="cycle"):
        package.load_workflow(graph)


def test_pictures_show_the_figures():
    build = package.load_workflow(BUILD)
    found = build.makespan(processors=3)
    density, edges, _ = found.plot_distribution().patches[0].get_data()
    assert (density * (edges[1] - edges[0])).sum() == pytest.approx(1, abs=0.01)
    assert {text.get_text() for text in found.plot_gantt().texts} == set(found.tasks.index)
    front = build.schedule(platform=FARM)
    assert list(front.plot().lines[0].get_xdata()) == [each["mean"].value for each in front]
    assert len(front.plot_cdf().lines) == len(front)


def test_a_faulty_platform_names_the_key_and_its_line(peps, tmp_path):
    platform = tmp_path / "p.toml"
    for text, says in [("[[processors]]\nsped = 2", "p.toml:2:1"), ("processors = 2\nlatency = -1", "'latency' must")]:
        platform.write_text(text)
        assert says in peps("makespan", BUILD, "--platform", platform, status=2).stderr
