"""Batches for a training loop."""

import contextlib
import itertools
import operator
import re
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, SupportsIndex

import numpy as np

from . import _native
from ._batch import Batch, BatchFormat, ImageLabels, labels_by_image
from ._options import Reading, StrPath, described_input, filled, warn
from ._ranks import Ranks, find_ranks
from ._recipe import Recipe, RecipeSource
from ._sequence import SequenceServer, names_files

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SourceReading(Reading, total=False):
    """A sequence takes these too."""

    classes: Sequence[str] | None
    flip_idx: Sequence[int]


class Samples(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


class Loader:
    """Reads a dataset as `run` does, and makes its batches on threads of its own. It writes no file.

    `source` may also be a sequence of `(image, label)`, or of dicts with `image` and any of `label`, `labels`, `boxes`,
    `polygons`, `oriented_boxes`, `keypoints`, `crowd` and `mask`. An image is bytes, a path, an array or a PIL image.
    `reading` then takes `classes`, `flip_idx`, `label_column`, `ignore_columns` and `box_format`.

    `for batch in loader` gives the next epoch. Epoch k shows each image as copy k of a run does, in an order that the
    seed and k decide. A held-out split is in order, and over all ranks each of its images comes once. In "train", all
    ranks get the same number of batches. A `rank` or `world_size` that is not given is looked up at each use, in
    torch.distributed or else in RANK and WORLD_SIZE.

    An image that fails raises InputError. With `skip_damaged` it gives a DataWarning, and its batch is shorter.

    `cache` keeps files, labels and decoded pixels for later epochs, and changes no batch. It is "auto" for a quarter of
    the free memory, shared among this machine's ranks; False; or a size, such as "8GB" or a number of bytes.

    `object_masks` is "binary" for a mask of each object, or "index" for one mask of each image, in which i + 1 is
    object i. Their sides are divided by `mask_stride`. `crowds=False` leaves out crowd objects.

    `reading` takes the flags that say how a dataset is read: `labels`, `images`, `annotations`, `masks`,
    `file_column`, `label_column`, `group_column`, `box_format`, `image_suffix`, `mask_suffix`,
    `labels_in_stored_frame` and `voc_zero_based`; the lists `ignore` and `ignore_columns`; and `pairs`, as in
    `{"depth": "maps:nearest"}`.
    """

    def __init__(
        self,
        recipe: RecipeSource,
        source: StrPath | Sequence[StrPath] | Samples,
        split: str = "train",
        batch_size: int = 32,
        shuffle: bool | None = None,
        rank: int | None = None,
        world_size: int | None = None,
        *,
        drop_last: bool = False,
        skip_damaged: bool = False,
        jobs: int | None = None,
        prefetch: int = 2,
        cache: str | int | bool = "auto",
        max_pixels: int | None = None,
        object_masks: Literal["binary", "index"] | None = None,
        mask_stride: int = 1,
        crowds: bool = True,
        **reading: "Unpack[SourceReading]",
    ) -> None:
        if object_masks not in (None, "binary", "index"):
            raise _native.UsageError(f'object_masks must be "binary", "index" or None, but is {object_masks!r}')
        if split is None or batch_size is None:
            raise TypeError(f"{'split' if split is None else 'batch_size'} cannot be None")
        self.recipe = Recipe(recipe)
        self.split, self.batch_size, self.drop_last = split, batch_size, drop_last
        self._source: Any = source
        self._reading: dict[str, Any] = dict(reading)
        self._options: dict[str, Any] = {
            "split": split,
            "batch_size": batch_size,
            "shuffle": shuffle,
            "drop_last": drop_last,
            "skip_damaged": skip_damaged,
            "jobs": jobs,
            "prefetch": prefetch,
            "cache": cache_bytes(cache),
            "max_pixels": max_pixels,
            "object_masks": object_masks,
            "mask_stride": mask_stride,
            "crowds": crowds,
        }
        self._given_rank = None if rank is None else whole_number("rank", rank)
        self._given_world_size = None if world_size is None else whole_number("world_size", world_size)
        self._inherited_ranks = Ranks()
        self._position = 0, 0  # The epoch, and the number of its batches that have been handed out.
        self._chosen: tuple[int, int] | None = 0, 0  # Where the next loop begins. None is the following epoch.
        self._skips_finished_epoch = False
        self._loops = 0  # Only the latest loop moves the position.

        self._open()
        self.classes: list[str] = self._native.classes
        """The class names, by index."""
        self.task: str = self._native.task.name
        """What the labels are: "none", "one_class", "several_classes", "objects" or "masks"."""
        self.total_images: int = self._native.total_images
        """The number of images in the split, over all ranks."""
        channels_first = self.recipe._native.channels_first
        self._format = BatchFormat(self.task, len(self.classes), channels_first, object_masks, mask_stride)
        self._warned = set(self._native.warnings)
        warn(self._native.warnings)
        self._for_rank()

    def _open(self) -> None:
        form = self._options["object_masks"]
        options = filled(
            _native.LoaderOptions(), **self._options | {"object_masks": form and _native.ObjectMasks[form]}
        )
        recipe, source = self.recipe, self._source
        self._serving: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
        checksum = 0
        if names_files(source):
            source = described_input(source, **{"labels": "auto", **self._reading})
        else:
            server = SequenceServer(source, recipe, self.split, bool(self._options["cache"]), **self._reading)
            recipe, source, self._serving, checksum = server.recipe, server.native, server.serving, server.checksum
        with self._serving():
            self._native = _native.Loader(recipe._native, source, options)
        self._dataset_hash = self._native.dataset_hash ^ checksum

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__ | {"_inherited_ranks": self._ranks()}
        del state["_native"], state["_serving"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._open()

    def _ranks(self) -> Ranks:
        return find_ranks(self._given_rank, self._given_world_size, self._inherited_ranks)

    def _for_rank(self) -> _native.Loader:
        """Trainers make their loaders before they start their processes, so the ranks are looked up each time."""
        own = self._native.for_rank(*self._ranks()[:3])
        new = [warning for warning in own.warnings if warning not in self._warned]
        self._warned.update(new)
        warn(new)
        return own

    @property
    def rank(self) -> int:
        return self._ranks().rank

    @property
    def world_size(self) -> int:
        return self._ranks().world_size

    @property
    def num_images(self) -> int:
        """The number of images in one epoch of this rank."""
        return self._for_rank().images

    def __len__(self) -> int:
        """The number of batches in one epoch of this rank."""
        return self._for_rank().batches

    def __iter__(self) -> Generator[Batch, None, None]:
        """The epoch that `set_epoch` or `load_state_dict` chose, or else the next. The first `next()` decides."""
        epoch, start = self._chosen or (self._position[0] + 1, 0)
        if self._skips_finished_epoch and 0 < len(self) <= start:
            epoch, start = epoch + 1, 0
        self._position, self._chosen, self._skips_finished_epoch = (epoch, start), None, False
        self._loops = loop = self._loops + 1
        with contextlib.closing(self._batches(epoch, start, 1)) as batches:
            for batch in batches:
                if self._loops == loop:
                    self._position = epoch, batch.index + 1
                yield batch
        if self._loops == loop:
            self._position = self._chosen = self._chosen or (epoch + 1, 0)

    def set_epoch(self, epoch: int) -> None:
        """Chooses the epoch of the next loop. If `load_state_dict` has chosen that epoch, its position stays."""
        epoch = whole_number("epoch", epoch)
        if not self._chosen or self._chosen[0] != epoch:
            self._position = self._chosen = epoch, 0
        self._skips_finished_epoch = False

    def state_dict(self) -> dict[str, Any]:
        """The position after the last batch that a loop over the loader gave, and what that position depends on."""
        epoch, batch = self._position
        shuffle = self._options["shuffle"]
        return {
            "epoch": epoch,
            "batch": batch,
            "split": self.split,
            "recipe": f"{self._native.recipe_hash:016x}",
            "dataset": f"{self._dataset_hash:016x}",
            "batch_size": operator.index(self.batch_size),
            "world_size": self.world_size,
            "shuffle": self.split == "train" if shuffle is None else shuffle,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """The next loop continues with the batch after the state's. The batches before it are not made."""
        own = self.state_dict()
        if not isinstance(state, Mapping) or not own.keys() <= state.keys():
            raise _native.UsageError("the state is not one that Loader.state_dict() returned")
        for key, value in own.items():
            if key not in ("epoch", "batch") and state[key] != value:
                is_hash = key in ("recipe", "dataset")
                what = f"another {key}" if is_hash else f"{key}={state[key]!r}, but this loader has {key}={value!r}"
                raise _native.UsageError(
                    f"the state was saved with {what}\n"
                    f"  Make the loader as it was, or begin that epoch again with set_epoch({state['epoch']})."
                )
        self._position = self._chosen = whole_number("epoch", state["epoch"]), whole_number("batch", state["batch"])
        self._skips_finished_epoch = True

    def epoch(self, number: int, start: int = 0, step: int = 1) -> Generator[Batch, None, None]:
        """The batches `start`, `start + step` and so on of one epoch. The loader's position does not change.

        Worker w of a DataLoader's n takes `epoch(k, w, n)`. The threads end with the loop, however that is left.
        """
        return self._batches(whole_number("epoch", number), whole_number("start", start), whole_number("step", step))

    def batch(self, indexes: Iterable[SupportsIndex], epoch: int = 0) -> Batch:
        """Makes one batch of the given images. The indexes are in the dataset's order, and below `total_images`."""
        chosen = [operator.index(index) for index in indexes]
        for index in chosen:
            if not 0 <= index < self.total_images:
                raise IndexError(f"there is no image {index} among the {self.total_images} of the split")
        epoch = whole_number("epoch", epoch)
        for batch in self._receive(lambda own: own.select(chosen, epoch), epoch, itertools.count()):
            return batch
        raise _native.InputError(f"none of the images {chosen} can be read")

    def read_labels(self) -> list[ImageLabels]:
        """The labels of each readable image of the split, before any step of the recipe. No pixels are decoded."""
        with self._serving():
            return labels_by_image(self._native.read_labels())

    def _batches(self, epoch: int, start: int, step: int) -> Generator[Batch, None, None]:
        if not (ranks := self._ranks()).is_rank_known:
            raise _native.UsageError(
                f"world_size is {ranks.world_size}, but this process has no rank in a group of that size\n"
                "  Give rank too, or remove world_size to take both from torch.distributed or RANK and WORLD_SIZE."
            )
        return self._receive(lambda own: own.epoch(epoch, start, step), epoch, itertools.count(start, step))

    def _receive(
        self, begin: Callable[[_native.Loader], _native.Epoch], epoch: int, indexes: Iterable[int]
    ) -> Generator[Batch, None, None]:
        keypoints = self._native.keypoints
        with self._serving():
            running = begin(self._for_rank())
            try:
                for index in indexes:
                    if not (columns := running.next(keypoints)):
                        return
                    warn([*columns["warnings"], *(f"skipped {name}: {cause}" for name, cause in columns["skipped"])])
                    if columns["names"]:
                        yield self._format.make_batch(columns, epoch, index)
            finally:
                del running  # A traceback would keep it, and so its threads.


def whole_number(name: str, value: SupportsIndex) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, but is {value!r}") from None
    if not 0 <= number < 2**31:
        raise _native.UsageError(f"{name} must be from 0 to {2**31 - 1}, but is {number}")
    return number


def cache_bytes(cache: str | int | bool) -> int | None:
    """None stands for "auto". The units are those of --max-memory: KB and KiB are both 1024 bytes."""
    if cache is True or cache == "auto":
        return None
    if isinstance(cache, int | np.integer):
        return int(cache)
    size = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?([kmgt])(i?b)?", str(cache).lower())
    if not size:
        raise _native.UsageError(f'cache must be "auto", False, or a size such as "8GB", but is {cache!r}')
    return int(float(size[1]) * 1024 ** (1 + "kmgt".index(size[2])))
