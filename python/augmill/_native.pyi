import os
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

version: str
max_pixels: int

class Error(Exception): ...
class UsageError(Error, ValueError): ...
class InputError(Error, ValueError): ...
class MachineError(Error, OSError): ...

class Object:
    def __init__(
        self, label: int, box: Sequence[float] | None, polygons: Sequence[NDArray[Any]], keypoints: NDArray[Any] | None
    ) -> None: ...

class Recipe:
    channels_first: bool
    @staticmethod
    def parse(text: str, overrides: Sequence[str], /) -> Recipe: ...
    @staticmethod
    def load(file: os.PathLike[str], overrides: Sequence[str], /) -> Recipe: ...
    def to_json(self) -> str: ...
    def apply(
        self,
        image: NDArray[Any],
        objects: Sequence[Object],
        image_classes: Sequence[int],
        mask: NDArray[Any] | None,
        key: bytes,
        copy: int,
        classes: Sequence[str],
        flip_index: Sequence[int],
    ) -> dict[str, Any]: ...

class Input:
    def add_pair(self, name: str, folder: str, nearest: bool, /) -> None: ...

class LoaderOptions: ...
class RunOptions: ...

class Epoch:
    def next(self) -> tuple[NDArray[Any], dict[str, Any], list[tuple[str, str]], list[str]] | None: ...

class Loader:
    images: int
    batches: int
    classes: list[str]
    warnings: list[str]
    task: str
    def __init__(self, recipe: Recipe, input: Input, options: LoaderOptions, /) -> None: ...
    def epoch(self, number: int, /) -> Epoch: ...

def run(recipe: Recipe, input: Input, output: str, options: RunOptions, device: str, /) -> str: ...
def inspect(input: Input, jobs: int, max_pixels: int, /) -> str: ...
