"""The package as users get it, in a new environment outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest

SOLVE = "import peps; print(peps.examples.load('queue', K=1).solve()['full'].value, peps.__file__)"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def expect_working_install(requirement, folder):
    environment = folder / "environment"
    run(sys.executable, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--no-compile", requirement, env={**os.environ, "TMPDIR": str(folder)})
    value, place = run(environment / "bin/python", "-c", SOLVE, cwd=folder).split()
    assert float(value) == pytest.approx(1 / 3) and place.startswith(str(environment))
    [model] = environment.glob("lib/*/site-packages/peps/gallery/queue.san")
    assert "11 states" in run(environment / "bin/peps", "solve", model, cwd=folder)


def test_a_wheel_carries_its_libraries(root, tmp_path):
    run(root / "scripts/wheel", tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    names = " ".join(zipfile.ZipFile(wheel).namelist())
    assert all(part in names for part in ["libtbb", "libhwy", "libamd", "libfmt", "_core.pyi", "py.typed"])
    expect_working_install(wheel, tmp_path)


def test_a_git_url_installs(root, tmp_path):
    if not (root / ".git").exists():
        pytest.skip("this is not a git checkout")
    expect_working_install(f"git+{root.as_uri()}", tmp_path)


def test_a_missing_dependency_is_named(root, tmp_path):
    command = ["cmake", "-S", root, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON"]
    assert "install libhwy-dev" in subprocess.run(command, capture_output=True, text=True).stderr
