import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def program():
    return ROOT / "build/bin/peps"


@pytest.fixture
def peps(program):
    def run(*arguments, status=0, text=None):
        done = subprocess.run([program, *map(str, arguments)], cwd=ROOT, input=text, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run
