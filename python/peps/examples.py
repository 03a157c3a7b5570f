"""The gallery of models that ships with the package."""

from pathlib import Path
from typing import Any

from . import _core, model

_FOLDER = Path(_core.__file__).parent / "gallery"


def names() -> list[str]:
    """The models of the gallery."""
    return sorted(file.stem for file in _FOLDER.glob("*.san"))


def path(name: str) -> Path:
    """The file of one, to read or to copy."""
    name = name.removesuffix(".san")
    if name not in names():
        hint = _core.suggestion(name, names()) or f"the examples are {', '.join(names())}"
        raise _core.InputError(f"error: there is no example '{name}'\n  {hint}")
    return _FOLDER / f"{name}.san"


def load(name: str, /, **options: Any) -> model.Model:
    """Loads one, with the options of `peps.load`."""
    return model.load(path(name), **options)
