"""Includes point only down the layers that docs/architecture.md lists, and users get no internals."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
MOST_SOURCES = 16

# Within each top folder, from the lowest layer up. "" is the folder's own files.
LAYERS = {
    "peps": ["base", "model", "states", "kernels", "compile", "lumping", "rewrite", "results"],
    "input": [""],
    "parser": ["syntax", "san", "prism", "export", ""],
    "solvers": ["proof", "options", "stationary", "chain", "transient", "queries", "derivatives", ""],
    "sim": [
        *["random", "statistics", "traces", "moves", "trajectory", "perfect", ""],
        *["workflow", "workflow/formats", "workflow/schedulers", "workflow/makespan", "online"],
    ],
    "study": [""],
}
BELOW = {
    "peps": set(),
    "input": {"peps"},
    "parser": {"peps", "input"},
    "solvers": {"peps"},
    "sim": {"peps", "input", "solvers"},
    "study": {"peps", "input", "parser", "solvers", "sim"},
}


def includes(file):
    return re.findall(r'#include "(.+)"', file.read_text())


def layer_of(name):
    top, *middle, _ = Path(name).parts
    return top, LAYERS[top].index("/".join(middle))


def reached_from(names):
    reached, pending = set(), list(names)
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += includes(ROOT / name)
    return reached


def sources_under(folder):
    return [str(file.relative_to(ROOT)) for file in (ROOT / folder).rglob("*pp")]


@pytest.mark.parametrize("top", LAYERS)
def test_includes_point_down(top):
    upward = [
        (source, name)
        for source in sources_under(top)
        for name in includes(ROOT / source)
        if layer_of(name)[0] not in BELOW[top] and not (top, 0) <= layer_of(name) <= layer_of(source)
    ]
    assert upward == []


@pytest.mark.parametrize("folder", [f"{top}/{layer}" for top, layers in LAYERS.items() for layer in layers])
def test_a_folder_is_small_and_is_in_the_manual(folder):
    assert 0 < len(list((ROOT / folder).glob("*.cpp"))) <= MOST_SOURCES
    assert f"`{folder.rstrip('/')}/`" in (ROOT / "docs/architecture.md").read_text()


def test_no_proof_reads_the_tuning():
    assert "peps/base/tuning.hpp" not in reached_from(sources_under("solvers/proof") + sources_under("peps/kernels"))


def test_solvers_see_only_the_operator():
    users = {source for source in sources_under("solvers") if "Descriptor" in (ROOT / source).read_text()}
    assert users == {"solvers/chain/solve_context.cpp", "solvers/derivatives/slopes.cpp", "solvers/generator.cpp"}


def test_only_exact_makespans_take_sim_to_a_solver():
    users = {source for source in sources_under("sim") if any("solvers/" in name for name in includes(ROOT / source))}
    assert users == {"sim/workflow/makespan/exact.cpp"}


def test_installed_headers_have_no_internals():
    installed = reached_from(name for header in (ROOT / "include/peps").iterdir() for name in includes(header))
    text = "".join((ROOT / name).read_text() for name in installed)
    assert re.findall(r"#include <\w+[/.].*>", text) == []
    defined = set(re.findall(r"^(?:class|struct) (\w+)[^;]*?{", text, re.MULTILINE))
    assert "Solution" in defined
    assert defined.isdisjoint({"Watchdog", "Pulse", "InternTable", "Vector", "Operator", "WarmStart", "Subject"})
