"""How a call is run: its options, its progress bar and its warnings."""

from __future__ import annotations

import keyword
import operator
import os
import reprlib
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat, TypeGuard, TypeVar, cast

from . import _core

if TYPE_CHECKING:
    from tqdm.auto import tqdm

Value = SupportsFloat | str | Iterable[SupportsFloat]
Point = list[tuple[str, float | str]]


class ModelWarning(UserWarning):
    """Something about a model that its author may not intend, such as a deadlock."""


def warn(messages: Iterable[str], stacklevel: int = 3) -> None:
    for message in messages:
        warnings.warn(_core.in_python_terms(message), ModelWarning, stacklevel)


Each = TypeVar("Each")


def wrong(name: str, wanted: str, value: object) -> _core.InputError:
    return _core.InputError(f"error: '{name}' takes {wanted}, not {reprlib.repr(value)}")


def number(name: str, value: Any) -> float:
    try:
        if not is_several(value):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise wrong(name, "a number", value)


def whole(name: str, value: Any, bits: int = 31) -> int:
    """It may be written as 1e6."""
    if hasattr(value, "__index__") and not is_several(value):
        found = operator.index(value)
    elif number(name, value).is_integer():
        found = int(float(value))
    else:
        raise wrong(name, "a whole number", value)
    if not 0 <= found < 2**bits:
        raise wrong(name, f"a whole number from 0 to 2^{bits} - 1", value)
    return found


def word(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise wrong(name, "text", value)
    return value


def flag(name: str, value: Any) -> bool:
    if is_several(value) or value not in (True, False):
        raise wrong(name, "True or False", value)
    return bool(value)


def path_of(name: str, value: Any) -> str | os.PathLike[str]:
    if not isinstance(value, str | os.PathLike):
        raise wrong(name, "a path", value)
    return value


def optional(check: Callable[[str, Any], Each], name: str, value: Any) -> Each | None:
    return None if value is None else check(name, value)


def plain(name: str, value: Value) -> float | str:
    """A sequence of numbers is an array."""
    try:
        if isinstance(value, str):
            return value
        if is_several(value):
            return "{" + ", ".join(repr(float(each)) for each in value) + "}"
        return float(cast(SupportsFloat, value))
    except (TypeError, ValueError):
        raise wrong(name, "a number, an expression or an array of numbers", value) from None


def identifier(name: str) -> str:
    """`lambda_` stands for `lambda`."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def merged(params: Mapping[str, Each] | None, keywords: Mapping[str, Each]) -> dict[str, Each]:
    """The names in `params` are taken as they are."""
    named = {identifier(name): value for name, value in keywords.items()}
    for name in named.keys() & (params or {}).keys():
        raise _core.InputError(f"error: '{name}' is given twice")
    return {**(params or {}), **named}


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def point_of(values: Mapping[str, Value]) -> Point:
    return [(word("params", name), plain(name, value)) for name, value in values.items()]


def times_of(times: SupportsFloat | Iterable[SupportsFloat] | None) -> list[float]:
    if times is None:
        return []
    listed = [number("time", each) for each in (times if is_several(times) else [times])]
    if not listed:
        raise _core.InputError("error: the list of times is empty")
    return listed


class Bar:
    """Appears once a call has run for a second: by default on a terminal or in a notebook."""

    def __init__(self, wanted: bool | None, points: int | None = None) -> None:
        self._wanted = wanted
        self._points = points
        self._done = 0
        self._due = time.monotonic() + 1
        self._bar: tqdm[Any] | None = None

    def __enter__(self) -> Bar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, stage: str, fraction: float | None) -> None:
        if self._wanted is False or time.monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm.auto import tqdm

            hidden = False if self._wanted or "ipykernel" in sys.modules else None
            layout = None if self._points else "{l_bar}{bar}| {elapsed}"
            self._bar = tqdm(total=self._points or 100, unit="point", leave=False, disable=hidden, bar_format=layout)
        share = min(fraction, 1) if fraction is not None and fraction > 0 else 0
        self._bar.n = self._done if self._points else round(100 * share)
        self._bar.set_description_str(stage)
        self._due = time.monotonic() + 0.1

    def finish_point(self) -> None:
        self._done += 1
        self.show("sweeping", None)


class Options(NamedTuple):
    """None stands for the library's default."""

    tolerance: float | None = None
    method: str | None = None
    lumping: bool = True
    threads: int | None = None
    memory: float | str | None = None
    phases: int | None = None

    def build(self, bar: Bar | None = None, *, distribution: bool = False) -> _core.Options:
        return _core.Options(
            optional(number, "tolerance", self.tolerance),
            optional(word, "method", self.method),
            flag("lumping", self.lumping),
            flag("distribution", distribution),
            optional(whole, "threads", self.threads),
            self.memory if isinstance(self.memory, str) else optional(number, "memory", self.memory),
            optional(whole, "phases", self.phases),
            bar.show if bar else None,
        )


class Sampling(NamedTuple):
    """The engine is "solve", which ignores the rest, "sample" or "simulate"."""

    engine: str = "solve"
    samples: int | None = None
    precision: float | None = None
    seed: int = 1

    def build(self, shared: _core.Options, *, keep: bool = False) -> _core.SampleOptions:
        return _core.SampleOptions(
            None if self.samples is None else whole("samples", self.samples, 63),
            optional(number, "precision", self.precision),
            whole("seed", self.seed, 64),
            flag("keep", keep),
            shared,
        )
