"""Passes keyword arguments to the library, and turns its warnings into Python warnings."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from . import _native
from ._messages import in_python_terms

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]
Inputs = StrPath | Sequence[StrPath]
Options = TypeVar("Options")


class Reading(TypedDict, total=False):
    """The arguments that say how a dataset is read."""

    labels: str | None
    images: str | None
    annotations: StrPath | None
    masks: StrPath | None
    pairs: Mapping[str, StrPath] | None
    ignore: Sequence[str] | None
    ignore_columns: Sequence[str] | None
    file_column: str | None
    label_column: str | None
    group_column: str | None
    box_format: str | None
    image_suffix: str | None
    mask_suffix: str | None
    labels_in_stored_frame: bool | None
    voc_zero_based: bool | None


class DataWarning(UserWarning):
    """Something about a dataset that the program would print as a warning."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(in_python_terms(message), DataWarning, stacklevel=3)


def filled(options: Options, **values: Any) -> Options:
    """Sets each value that is not None."""
    for name, value in values.items():
        if not hasattr(options, name):
            raise TypeError(f"there is no argument {name}")
        try:
            if value is not None:
                setattr(options, name, value)
        except TypeError:
            raise TypeError(f"{name} cannot be {value!r}") from None
    return options


def checked_path(path: StrPath) -> str:
    text = os.fsdecode(path)
    if not text or "\0" in text:
        raise _native.UsageError(f"{text!r} is not a valid path")
    return text


class Input(os.PathLike[str]):
    """One of several inputs, with arguments that apply to it alone: `Input("roads", masks="gt/{id}.png")`."""

    def __init__(self, path: StrPath, **reading: "Unpack[Reading]") -> None:
        self.path = path
        self.reading: dict[str, Any] = dict(reading)

    def __fspath__(self) -> str:
        return os.fsdecode(self.path)


def described_input(inputs: Inputs, **reading: Any) -> _native.Input:
    paths = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else list(inputs)
    if not paths:
        raise _native.UsageError("the list of inputs is empty")
    first, *others = (_one_input(path, **reading | (path.reading if isinstance(path, Input) else {})) for path in paths)
    first.others = others
    return first


def _one_input(path: StrPath, pairs: Mapping[str, StrPath] | None = None, **reading: Any) -> _native.Input:
    for name in ("ignore", "ignore_columns"):
        if isinstance(reading.get(name), str):
            reading[name] = [reading[name]]
    source = filled(_native.Input(), path=checked_path(path), **reading)
    for name, place in dict(pairs or {}).items():
        folder = checked_path(place)
        source.add_pair(name, folder.removesuffix(":nearest"), folder.endswith(":nearest"))
    return source
