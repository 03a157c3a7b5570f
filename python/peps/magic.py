"""The `%%san` cell magic, which importing peps in IPython makes available."""

from typing import Any

from ._core import InputError
from .model import Model, parse


def load_ipython_extension(shell: Any) -> None:
    """Registers `%%san`."""

    def san(line: str, cell: str) -> Model:
        """`%%san [NAME]`: reads the cell as a model, stores it in NAME (by default `model`), and draws it."""
        name = line.strip() or "model"
        if not name.isidentifier():
            raise InputError(f"error: %%san takes the name of a variable, and {name!r} is none")
        model = parse(cell)
        model._core.network([])  # A mistake is reported now, and replaces no good model.
        shell.user_ns[name] = model
        return model

    shell.register_magic_function(san, "cell")
