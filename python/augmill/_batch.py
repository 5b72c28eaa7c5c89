"""What a Loader gives: batches, and the labels of a dataset."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import _native
from ._labels import Array


def slices_of(counts: Iterable[int]) -> list[slice]:
    return list(itertools.starmap(slice, itertools.pairwise(itertools.accumulate(counts, initial=0))))


@dataclass(eq=False)
class Objects:
    """Objects as flat arrays. Coordinates are pixels."""

    labels: Array
    """(objects,): the class indexes."""
    boxes: Array
    """(objects, 4): x0, y0, x1, y1."""
    keypoints: Array
    """(objects, k, 3): x, y, and the visibility, which is 0 for an absent keypoint."""
    crowd: Array
    points: Array
    """(points, 2): x and y of all polygons. If all objects are oriented boxes, it reshapes to (objects, 4, 2)."""
    part_sizes: Array
    """The number of points in each part of a polygon."""
    part_counts: Array
    """The number of parts of each object."""

    @cached_property
    def polygons(self) -> list[list[Array]]:
        """For each object its parts, as rows of x and y. An oriented box is one part of four corners."""
        parts = [self.points[part] for part in slices_of(self.part_sizes.tolist())]
        return [parts[of_object] for of_object in slices_of(self.part_counts.tolist())]


@dataclass(eq=False)
class ImageLabels(Objects):
    """The labels of one image, as its files have them."""

    name: str
    width: int
    height: int
    classes: list[int]
    """The class indexes of the whole image."""


@dataclass(eq=False)
class Batch:
    """Every list has an entry for each image. Coordinates are pixels."""

    images: Array
    """(n, height, width, channels) of uint8, unless the recipe's `output` has another `layout` or `dtype`."""
    names: list[str]
    labels: Array | list[Array]
    """The class index of each image, where each has one. Otherwise those of its objects, or all of its own."""
    objects: Objects
    """The objects of all images, image by image. `boxes`, `polygons`, `keypoints` and `crowd` are views of them."""
    object_counts: list[int]
    object_masks: Array | list[Array] | None
    """For "index", one array (n, height, width). For "binary", (objects, height, width) for each image."""
    weights: Array | None
    """(n, classes): soft targets, if the recipe mixes images that have classes."""
    masks: Array | None
    pairs: dict[str, Array]
    copies: list[int]
    """The copy of a run that each image equals; -1 in a split that is not augmented."""
    tiles: list[tuple[int, int, int, int] | None]
    """The x0, y0, x1, y1 of each image in its file, if the recipe has `tile`."""
    sizes: list[tuple[int, int]]
    """The width and height of each image in its file."""
    epoch: int
    index: int
    """Its place among the batches of this rank's epoch."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def boxes(self) -> list[Array]:
        return self._by_image(self.objects.boxes)

    @cached_property
    def polygons(self) -> list[list[list[Array]]]:
        return self._by_image(self.objects.polygons)

    @cached_property
    def keypoints(self) -> list[Array]:
        return self._by_image(self.objects.keypoints)

    @cached_property
    def crowd(self) -> list[Array]:
        return self._by_image(self.objects.crowd)

    def _by_image(self, of_objects: Any) -> list[Any]:
        return [of_objects[of_image] for of_image in slices_of(self.object_counts)]


@dataclass(frozen=True)
class BatchFormat:
    """Makes a Batch of the columns that the library gives."""

    task: str
    num_classes: int
    channels_first: bool
    object_masks: str | None
    mask_stride: int

    def make_batch(self, columns: dict[str, Any], epoch: int, index: int) -> Batch:
        names, masks, pairs = columns["names"], columns["masks"], columns["pairs"]
        objects = Objects(*columns["objects"])
        labels: Array | list[Array]
        if self.task == "one_class":
            labels = np.array(columns["classes"], np.int64)[:, 0]
        elif self.task == "several_classes":
            labels = [np.array(classes, np.int64) for classes in columns["classes"]]
        else:
            labels = [objects.labels[of_image] for of_image in slices_of(columns["object_counts"])]
        return Batch(
            images=columns["images"],
            names=names,
            labels=labels,
            objects=objects,
            object_counts=columns["object_counts"],
            object_masks=self._object_masks(columns["object_masks"], columns["images"]),
            weights=self._weights(columns["weights"]),
            masks=None if all(mask is None for mask in masks) else stacked("mask", masks, names),
            pairs={name: stacked(name, [self._laid_out(one[name]) for one in pairs], names) for name in pairs[0]},
            copies=columns["copies"],
            tiles=columns["tiles"],
            sizes=columns["sizes"],
            epoch=epoch,
            index=index,
        )

    def _object_masks(self, of_images: list[Any], images: Array) -> Array | list[Array] | None:
        if self.object_masks != "binary":
            return np.stack(of_images) if self.object_masks else None
        sides = (
            -(-side // self.mask_stride) for side in (images.shape[2:] if self.channels_first else images.shape[1:3])
        )
        no_objects = np.empty((0, *sides), np.uint8)
        return [no_objects if masks is None else masks for masks in of_images]

    def _weights(self, of_images: list[dict[int, float]]) -> Array | None:
        if not any(of_images):
            return None
        table = np.zeros((len(of_images), self.num_classes), np.float32)
        for row, weights in zip(table, of_images, strict=True):
            row[list(weights)] = list(weights.values())
        return table

    def _laid_out(self, image: Array) -> Array:
        return np.moveaxis(np.atleast_3d(image), 2, 0 if self.channels_first else 2)


def stacked(what: str, arrays: list[Any], names: list[str]) -> Array:
    for name, array in zip(names, arrays, strict=True):
        if array is None:
            raise _native.InputError(f"{name}: the image has no {what}, but others in its batch have one")
        if array.shape != arrays[0].shape:
            raise _native.InputError(
                f"{name}: its {what} is {array.shape}, but that of {names[0]} is {arrays[0].shape}"
            )
    return np.stack(arrays)


def labels_by_image(columns: dict[str, Any]) -> list[ImageLabels]:
    *of_objects, points, part_sizes, part_counts = columns["objects"]
    first_part = [0, *itertools.accumulate(part_counts.tolist())]
    first_point = [0, *itertools.accumulate(part_sizes.tolist())]
    images = []
    for own, name, size, classes in zip(
        slices_of(columns["object_counts"]), columns["names"], columns["sizes"], columns["classes"], strict=True
    ):
        start, stop = first_part[own.start], first_part[own.stop]
        polygons = points[first_point[start] : first_point[stop]], part_sizes[start:stop], part_counts[own]
        fields = *(array[own] for array in of_objects), *polygons, name, *size, classes
        images.append(ImageLabels(*fields))
    return images
