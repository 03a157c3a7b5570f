"""Includes point only to the folders that docs/architecture.md allows."""

import os
import re

import pytest

BELOW = {
    "peps": set(),
    "input": {"peps"},
    "parser": {"peps", "input"},
    "solvers": {"peps"},
    "sim": {"peps", "input", "solvers"},
    "study": {"peps", "input", "parser", "solvers", "sim"},
}


@pytest.mark.parametrize("folder", BELOW)
def test_includes_point_down(root, folder):
    reached = {
        os.path.relpath(file.parent / name, root).split(os.sep)[0]
        for file in (root / folder).rglob("*pp")
        for name in re.findall(r'#include "(.+)"', file.read_text())
    }
    assert reached == {folder} | BELOW[folder]
