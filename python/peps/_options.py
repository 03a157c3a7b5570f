"""How a call is run: its options, its progress bar and its warnings."""

from __future__ import annotations

import keyword
import sys
import time
import warnings
from collections.abc import Iterable, Mapping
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
        warnings.warn(message, ModelWarning, stacklevel)


Each = TypeVar("Each")


def plain(name: str, value: Value) -> float | str:
    """A sequence of numbers is an array."""
    try:
        if isinstance(value, str):
            return value
        if is_several(value):
            return "{" + ", ".join(repr(float(each)) for each in value) + "}"
        return float(cast(SupportsFloat, value))
    except TypeError:
        raise _core.InputError(
            f"error: '{name}' takes one number, expression or array; sweep() takes several"
        ) from None


def identifier(name: str) -> str:
    """`lambda_` stands for `lambda`."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def merged(params: Mapping[str, Each] | None, keywords: Mapping[str, Each]) -> dict[str, Each]:
    """The names in `params` are taken as they are."""
    return {**(params or {}), **{identifier(name): value for name, value in keywords.items()}}


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def point_of(values: Mapping[str, Value]) -> Point:
    return [(name, plain(name, value)) for name, value in values.items()]


def times_of(times: SupportsFloat | Iterable[SupportsFloat] | None) -> list[float]:
    if times is None:
        return []
    listed = [float(each) for each in times] if is_several(times) else [float(cast(SupportsFloat, times))]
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
        show = bar.show if bar else None
        return _core.Options(
            self.tolerance, self.method, self.lumping, distribution, self.threads, self.memory, self.phases, show
        )


class Sampling(NamedTuple):
    """The engine is "solve", which ignores the rest, "sample" or "simulate"."""

    engine: str = "solve"
    samples: int | None = None
    precision: float | None = None
    seed: int = 1

    def build(self, shared: _core.Options, *, keep: bool = False) -> _core.SampleOptions:
        if not 0 <= self.seed < 2**64:
            raise _core.InputError(f"error: the seed must be a whole number from 0 to 2^64 - 1, not {self.seed}")
        samples = None if self.samples is None else int(self.samples)
        return _core.SampleOptions(samples, self.precision, self.seed, keep, shared)
