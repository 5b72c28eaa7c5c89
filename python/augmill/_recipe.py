"""A recipe, and its result for one image."""

from __future__ import annotations

import json
import operator
import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._batch import Objects
from ._labels import Array, MaskCodes, as_image, as_indexes, as_objects, with_visibility
from ._options import StrPath, checked_path, warn

PRESETS = Path(__file__).parent / "share" / "augmill" / "configs"
RecipeSource = Union["Recipe", StrPath, Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Augmented:
    """An image and its labels. Labels that were not given are None, except that polygons also give boxes."""

    image: Array
    kept: Array
    """The indexes of the objects that remain."""
    boxes: Array | None = None
    labels: Array | None = None
    polygons: list[list[Array]] | None = None
    """A list of parts for each object, because a crop may cut a polygon in two."""
    keypoints: Array | None = None
    mask: Array | None = None


def recipe_file(source: StrPath) -> Path:
    path = Path(checked_path(source))
    if not isinstance(source, str) or {".", "/"} & set(source) or path.is_file():
        return path
    presets = {file.stem: file for file in sorted(PRESETS.glob("*.json")) if "." not in file.stem}
    if source not in presets:
        raise _native.UsageError(
            f"{source} is neither a recipe file nor a preset\n  The presets are: {', '.join(presets)}."
        )
    return presets[source]


def as_json(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a recipe cannot hold {value!r}")


class Recipe:
    """A validated recipe: from a file, the name of a preset, or a dict. It is safe to share between threads."""

    _native: _native.Recipe

    def __init__(self, source: RecipeSource, *, seed: int | None = None, copies: int | None = None) -> None:
        changes = {"seed": seed, "copies": copies}
        overrides = [f"/{key}={operator.index(value)}" for key, value in changes.items() if value is not None]
        if isinstance(source, Recipe):
            source = source.to_dict()
        if isinstance(source, Mapping):
            self._native = _native.Recipe.parse(json.dumps(dict(source), default=as_json), overrides)
        else:
            self._native = _native.Recipe.load(recipe_file(source), overrides)
        settings = self.to_dict()
        self._input_layout: str = settings["input"].get("layout", "auto")
        self._mask_fill: int | None = settings["labels"].get("mask_fill")

    def to_dict(self) -> dict[str, Any]:
        """Returns the recipe with its defaults filled in."""
        document: dict[str, Any] = json.loads(self._native.to_json())
        return document

    def __reduce__(self) -> tuple[type[Recipe], tuple[dict[str, Any]]]:
        return type(self), (self.to_dict(),)

    def __repr__(self) -> str:
        return f"Recipe({self.to_dict()})"

    def __call__(
        self,
        image: ArrayLike,
        *,
        boxes: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        polygons: Sequence[Any] | None = None,
        keypoints: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        key: StrPath | None = None,
        copy: int | None = None,
        classes: Sequence[str] = (),
        flip_idx: Sequence[int] = (),
    ) -> Augmented:
        """Augments one image, (height, width) or (height, width, channels) in RGB order, with its labels.

        If the recipe's `input.layout` is `channels_first`, the image and its result are (channels, height, width).

        `key` and `copy` choose the random values: a run draws the same values for that copy of the file whose relative
        path is `key`. Without either argument, each call takes new values from Python's `random`.

        Coordinates are pixels, and pixel i covers [i, i + 1). `boxes` are rows of x0, y0, x1, y1. `labels` are the
        class indexes of the objects, or of the whole image if there are none. `keypoints` are (objects, k, 2 or 3),
        or (k, 2 or 3) if they belong to the whole image. A keypoint that leaves the image gets the visibility 0, or
        becomes NaN if there is no visibility column. `flip_idx` says which keypoints swap when the image is mirrored.
        `classes` lists the class names, if the recipe refers to classes by name.
        """
        pixels = as_image(image, self._input_layout)
        if key is None:
            key = f"{random.getrandbits(64):x}" if copy is None else ""
        if copy is not None and not 0 <= operator.index(copy) < 2**31:
            raise _native.UsageError(f"copy must be a whole number, 0 or more, not {copy}")
        if boxes is not None and np.size(boxes) and 0 < np.max(boxes) <= 1 < min(pixels.shape[:2], default=0):
            raise _native.UsageError(
                "the boxes must be in pixels, but are fractions of the image\n  Multiply them by its width and height."
            )
        codes = None if mask is None else MaskCodes(np.asarray(mask), self._mask_fill)
        points = None if keypoints is None else np.asarray(keypoints, np.float64)
        if points is not None and points.shape == (0,):
            points = points.reshape(0, 2)
        slots = None if points is None else with_visibility(points)
        are_loose = slots is not None and slots.ndim == 2
        has_objects = boxes is not None or polygons is not None or (slots is not None and not are_loose)

        objects = as_objects(boxes, polygons, None if are_loose else slots, labels) if has_objects else []
        made = self._native.apply(
            pixels,
            [*objects, _native.Object(0, None, [], slots)] if are_loose else objects,
            [] if has_objects or labels is None else as_indexes("labels", labels),
            None if codes is None else codes.coded,
            os.fsencode(key),
            operator.index(copy or 0),
            list(classes),
            as_indexes("flip_idx", flip_idx),
        )
        warn(made["warnings"])

        moved, own = Objects(*made["objects"]), slice(-1 if are_loose else None)
        if labels is not None and not has_objects:
            labels = np.reshape(made["classes"], np.shape(labels)).astype(np.int64)
        result = made["image"][..., None] if made["image"].ndim < pixels.ndim else made["image"]
        if self._input_layout == "channels_first" and result.ndim == 3 and not self._native.channels_first:
            result = np.ascontiguousarray(np.moveaxis(result, 2, 0))
        return Augmented(
            image=result,
            kept=np.array(made["indexes"][own], np.int64),
            boxes=None if boxes is None and polygons is None else moved.boxes[own],
            labels=None if labels is None else moved.labels[own] if has_objects else np.asarray(labels),
            polygons=None if polygons is None else moved.polygons[own],
            keypoints=None if points is None else keypoints_like(moved.keypoints, points),
            mask=None if codes is None else codes.decode(made["mask"]),
        )


def keypoints_like(moved: Array, given: Array) -> Array:
    moved = moved[-1] if given.ndim == 2 else moved.reshape(len(moved), given.shape[1], 3)
    return moved if given.shape[-1] == 3 else np.where(moved[..., 2:] > 0, moved[..., :2], np.float32("nan"))
