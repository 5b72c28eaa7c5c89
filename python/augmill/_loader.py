"""Batches for a training loop."""

import itertools
import operator
import os
import re
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._labels import Array
from ._options import StrPath, described_input, filled, warn
from ._recipe import Recipe, RecipeSource


@dataclass(frozen=True, eq=False)
class Batch:
    """Every list has an entry for each image. Coordinates are pixels."""

    images: Array
    """(n, height, width, channels) of uint8, unless the recipe's `output` has another `layout` or `dtype`."""
    names: list[str]
    labels: Array | list[Array]
    """The class index of each image, where each has one. Otherwise those of its objects, or all of its own."""
    boxes: list[Array]
    """Rows of x0, y0, x1, y1."""
    polygons: list[list[list[Array]]]
    """For each object its parts, as rows of x and y. An oriented box is one part of four corners."""
    keypoints: list[Array]
    """(objects, k, 3): x, y, and the visibility, which is 0 for an absent one."""
    crowd: list[Array]
    weights: Array | None
    """(n, classes): soft targets, if the recipe mixes images that have classes."""
    masks: Array | None
    pairs: dict[str, Array]
    copies: list[int]
    """The copy of a run that each image equals; -1 in a split that is not augmented."""
    tiles: list[tuple[int, int, int, int] | None]
    """The x0, y0, x1, y1 of each in its file, if the recipe has `tile`."""

    def __len__(self) -> int:
        return len(self.names)


class Loader:
    """Reads a dataset as `run` does, and makes its batches on threads of its own. It writes no file.

    Epoch k shows each image as copy k of a run does, in an order that the seed and k decide. The ranks get disjoint
    parts of equal length. An image that fails raises InputError; with `skip_damaged` it earns a DataWarning, and its
    batch is shorter.

    `cache` keeps files, labels and decoded pixels for later epochs, and changes no batch. It is "auto" for a quarter of
    the free memory, shared among this machine's ranks; False; or a size, such as "8GB" or a number of bytes.

    `reading` takes the flags that say how a dataset is read: `labels`, `images`, `annotations`, `masks`,
    `file_column`, `label_column`, `group_column`, `box_format`, `image_suffix`, `mask_suffix`,
    `labels_in_stored_frame` and `voc_zero_based`; the lists `ignore` and `ignore_columns`; and `pairs`, as in
    `{"depth": "maps:nearest"}`.
    """

    def __init__(
        self,
        recipe: RecipeSource,
        input: StrPath,
        split: str = "train",
        batch_size: int = 32,
        shuffle: bool = True,
        rank: int = 0,
        world_size: int = 1,
        *,
        drop_last: bool = False,
        skip_damaged: bool = False,
        jobs: int | None = None,
        prefetch: int = 2,
        cache: str | int | bool = "auto",
        max_pixels: int | None = None,
        **reading: Any,
    ) -> None:
        options = filled(
            _native.LoaderOptions(),
            split=split,
            batch_size=batch_size,
            shuffle=shuffle,
            rank=rank,
            world_size=world_size,
            drop_last=drop_last,
            skip_damaged=skip_damaged,
            jobs=jobs,
            prefetch=prefetch,
            cache=cache_bytes(cache),
            local_world_size=int(os.environ.get("LOCAL_WORLD_SIZE") or 0),
            max_pixels=max_pixels,
        )
        native = Recipe(recipe)._native
        self._native = _native.Loader(native, described_input(input, **{"labels": "auto", **reading}), options)
        self._channels_first = native.channels_first
        self._epochs = itertools.count()
        self.classes: list[str] = self._native.classes
        """The names, by index."""
        self.num_images: int = self._native.images
        """In one epoch of this rank."""
        warn(self._native.warnings)

    def __len__(self) -> int:
        """The batches in one epoch of this rank."""
        return self._native.batches

    def __iter__(self) -> Generator[Batch, None, None]:
        """Epoch 0 the first time, and then each time the next."""
        return self.epoch(next(self._epochs))

    def epoch(self, number: int) -> Generator[Batch, None, None]:
        """The batches of one epoch. Its threads end with the loop, however that is left."""
        epoch = self._native.epoch(operator.index(number))
        try:
            while made := epoch.next():
                images, columns, skipped, warnings = made
                warn([*warnings, *(f"skipped {name}: {cause}" for name, cause in skipped)])
                if columns["names"]:
                    yield self._batch(images, columns)
        finally:
            del epoch  # A traceback would keep it, and so its threads.

    def _batch(self, images: Array, columns: dict[str, Any]) -> Batch:
        names, masks, pairs = columns["names"], columns["masks"], columns["pairs"]
        spans = list(itertools.pairwise(itertools.accumulate(columns["object_counts"], initial=0)))

        def by_image(field: str) -> list[Any]:
            of_objects = columns[field]
            return [of_objects[start:end] for start, end in spans]

        labels: Array | list[Array]
        if self._native.task == "one_class":
            labels = np.array(columns["classes"], np.int64)[:, 0]
        elif self._native.task == "several_classes":
            labels = [np.array(classes, np.int64) for classes in columns["classes"]]
        else:
            labels = by_image("labels")
        return Batch(
            images=images,
            names=names,
            labels=labels,
            boxes=by_image("boxes"),
            polygons=by_image("polygons"),
            keypoints=by_image("keypoints"),
            crowd=by_image("crowd"),
            weights=self._weights(columns["weights"]),
            masks=None if all(mask is None for mask in masks) else stacked("mask", masks, names),
            pairs={name: stacked(name, [self._laid_out(one[name]) for one in pairs], names) for name in pairs[0]},
            copies=columns["copies"],
            tiles=columns["tiles"],
        )

    def _weights(self, of_images: list[dict[int, float]]) -> Array | None:
        if not any(of_images):
            return None
        table = np.zeros((len(of_images), len(self.classes)), np.float32)
        for row, weights in zip(table, of_images, strict=True):
            row[list(weights)] = list(weights.values())
        return table

    def _laid_out(self, image: Array) -> Array:
        return np.moveaxis(np.atleast_3d(image), 2, 0 if self._channels_first else 2)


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


def stacked(what: str, arrays: list[Any], names: list[str]) -> Array:
    for name, array in zip(names, arrays, strict=True):
        if array is None:
            raise _native.InputError(f"{name}: has no {what}, but others in its batch have")
        if array.shape != arrays[0].shape:
            raise _native.InputError(
                f"{name}: its {what} is {array.shape}, but that of {names[0]} is {arrays[0].shape}"
            )
    return np.stack(arrays)
