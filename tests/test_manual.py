"""Every example in the manual runs."""

import re
import shlex
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for page in PAGES for block in pattern.findall(page.read_text())]


def without_times(text):
    return re.sub(r"[\d.]+ s\)|the limit is .*", "", text).split()


@pytest.mark.parametrize("text", blocks("san"), ids=lambda text: re.search(r"network (\w+)", text)[1])
def test_models_in_the_manual_solve(peps, text):
    assert peps("solve", "-", text=text).stderr == ""


@pytest.mark.parametrize("example", [part for block in blocks("console") for part in block.split("$ ")[1:]])
def test_commands_in_the_manual_print_what_it_shows(peps, example):
    command, _, shown = example.partition("\n")
    printed = peps(*shlex.split(command)[1:]).stdout
    assert not shown or without_times(printed) == without_times(shown)


def test_the_readme_shows_the_model_that_it_solves(peps):
    shown, solved = peps("solve", "-", text=blocks("san")[0]), peps("solve", "models/resource_sharing.san")
    assert without_times(shown.stdout) == without_times(solved.stdout)


def test_python_in_the_manual_runs():
    names = {}
    exec("\n".join(blocks("python")), names)
    assert names["mine"]["length"].value == pytest.approx(2036 / 2047)


@pytest.mark.parametrize("file", sorted(ROOT.glob("docs/tutorials/*.ipynb")), ids=lambda path: path.name)
def test_tutorials_run_and_draw(file, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbclient.NotebookClient(nbformat.read(file, 4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"image/png", "image/svg+xml"} <= {kind for output in outputs for kind in output.get("data", {})}


def test_every_option_is_in_the_manual(peps):
    page = "".join((ROOT / f"docs/{name}.md").read_text() for name in ["command-line", "workflows"])
    options = {
        word
        for name in ["solve", "sample", "simulate", "check", "export", "makespan", "schedule", "platform"]
        for word in re.findall(r"--[\w-]+", peps(name, "-h").stdout)
    }
    assert {option for option in options if option not in page} == set()


def test_another_project_uses_the_installed_library(tmp_path):
    [cmake] = blocks("cmake")
    [source] = blocks("cpp")
    (tmp_path / "CMakeLists.txt").write_text(cmake)
    (tmp_path / "main.cpp").write_text(source)
    for arguments in [
        ["--install", ROOT / "build", "--prefix", tmp_path / "prefix"],
        ["-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path / 'prefix'}"],
        ["--build", tmp_path / "build"],
    ]:
        subprocess.run(["cmake", *arguments], check=True)
    printed = subprocess.run([tmp_path / "build/study"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    assert float(printed.split()[0]) == pytest.approx(45 / 4 / (1 + 5 + 45 / 4), rel=1e-5)
