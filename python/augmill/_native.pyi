import enum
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
    crowd: bool
    is_oriented: bool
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
    others: list[Input]
    def add_pair(self, name: str, folder: str, nearest: bool, /) -> None: ...

class LoaderOptions: ...
class RunOptions: ...

class ObjectMasks(enum.Enum):
    none = 0
    binary = 1
    index = 2

class Task(enum.Enum):
    none = 0
    one_class = 1
    several_classes = 2
    objects = 3
    masks = 4

class Requests:
    def enter(self) -> bool: ...
    def leave(self) -> None: ...
    def next(self) -> int | None: ...
    def answer(
        self, image: bytes | str, mask: bytes | str, objects: Sequence[Object], classes: Sequence[int], /
    ) -> None: ...
    def fail(self, error: str, /) -> None: ...

class SampleSequence:
    def __init__(
        self,
        requests: Requests,
        size: int,
        task: Task,
        has_masks: bool,
        keypoints: int,
        classes: Sequence[str],
        flip_index: Sequence[int],
        is_constant: bool,
        /,
    ) -> None: ...

class Epoch:
    def next(self, keypoints: int, /) -> dict[str, Any] | None: ...

class Loader:
    images: int
    batches: int
    total_images: int
    dataset_hash: int
    recipe_hash: int
    keypoints: int
    classes: list[str]
    warnings: list[str]
    task: Task
    def __init__(self, recipe: Recipe, source: Input | SampleSequence, options: LoaderOptions, /) -> None: ...
    def for_rank(self, rank: int, world_size: int, local_world_size: int, /) -> Loader: ...
    def epoch(self, number: int, start: int, step: int, /) -> Epoch: ...
    def select(self, indexes: Sequence[int], epoch: int, /) -> Epoch: ...
    def read_labels(self) -> dict[str, Any]: ...

def import_pipeline(text: str, origin: str, skip_unknown: bool) -> tuple[str, list[str]]: ...
def run(recipe: Recipe, input: Input, output: str, options: RunOptions, device: str, /) -> str: ...
def inspect(input: Input, jobs: int, max_pixels: int, /) -> str: ...
