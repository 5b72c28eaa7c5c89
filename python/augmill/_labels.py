"""Checks a caller's arrays, and converts them to the forms that the library takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Array = NDArray[Any]
IMAGE_TYPES = tuple(map(np.dtype, ("uint8", "int8", "uint16", "int16", "float32")))


def as_image(image: ArrayLike, layout: str) -> Array:
    """Returns the image with its channels last. `layout` is the recipe's `input.layout`."""
    array = np.asarray(image)
    native = array.dtype.newbyteorder("=")
    if native not in IMAGE_TYPES:
        raise TypeError(f"an image must be an array of 8-bit or 16-bit integers or of float32, not of {array.dtype}")
    if array.ndim == 3:
        first, middle, last = array.shape
        if layout == "channels_first":
            array = np.moveaxis(array, 0, 2)
        elif layout == "auto" and last >= 8 and (first <= 4 or first < middle == last or first <= 64 < last):
            raise _native.UsageError(
                f"an image of the shape {array.shape} seems to have its channels first\n"
                '  Set input.layout in the recipe to "channels_first", or to "channels_last" if they are last.'
            )
    return np.require(array, native, ["C_CONTIGUOUS", "ALIGNED"])


class MaskCodes:
    """The library takes mask values from 0 to 65,535. Any other value, such as -100, is mapped to an unused one."""

    def __init__(self, mask: Array, fill: int | None) -> None:
        if mask.dtype.kind not in "biu":
            raise TypeError(f"a mask must be an array of integers or booleans, not of {mask.dtype}")
        self._given = mask
        self._values = self._codes = np.empty(0, mask.dtype)
        coded, is_narrow = mask, mask.itemsize == 1
        if mask.dtype not in (np.uint8, np.uint16) and mask.size and not 0 <= mask.min() <= mask.max() <= 65535:
            outside = (mask < 0) | (mask > 65535)
            self._values, indexes = np.unique(mask[outside], return_inverse=True)
            unused = np.setdiff1d(np.arange(256, 65535), np.append(mask[~outside].astype(np.int64), fill or 0))
            if len(self._values) > len(unused):
                raise _native.UsageError("a mask may have at most 65,000 different values")
            self._codes = unused[-len(self._values) :]
            coded, is_narrow = mask.astype(np.uint16), False
            coded[outside] = self._codes[indexes]
        self.coded: Array = np.require(coded, np.uint8 if is_narrow else np.uint16, ["C_CONTIGUOUS", "ALIGNED"])

    def decode(self, moved: Array) -> Array:
        """Restores the values, the type and the axes of the original mask."""
        dtype = self._given.dtype
        moved = moved.reshape(moved.shape[:2] + self._given.shape[2:])
        is_code = np.isin(moved, self._codes) if len(self._codes) else None
        largest = int(moved.max() if is_code is None else moved.max(initial=0, where=~is_code))
        if largest > (1 if dtype.kind == "b" else np.iinfo(dtype).max):
            raise _native.UsageError(
                f"a mask of {dtype} cannot hold the value {largest}\n  Give a wider type, or lower labels.mask_fill."
            )
        result = moved.astype(dtype, copy=is_code is not None)
        if is_code is not None:
            result[is_code] = self._values[np.searchsorted(self._codes, moved[is_code])]
        return result


def as_indexes(name: str, values: ArrayLike) -> list[int]:
    array = np.atleast_1d(values)
    if array.ndim > 1 or array.dtype.kind not in "iuf" or not ((array >= 0) & (array < 2**31) & (array % 1 == 0)).all():
        raise _native.UsageError(f"{name} must be a list of whole numbers, 0 or more")
    return [int(value) for value in array]


def as_rows(name: str, values: ArrayLike, columns: int) -> Array:
    rows = np.require(values, np.float64, ["C_CONTIGUOUS", "ALIGNED"])
    if rows.size and (rows.ndim != 2 or rows.shape[1] != columns):
        raise _native.UsageError(f"{name} must have the shape (n, {columns}), not {rows.shape}")
    return rows.reshape(-1, columns)


def parts_of(polygon: Any) -> list[Array]:
    """A polygon is rows of x and y, a flat list of them as in COCO, an OpenCV contour, or a list of such parts."""
    is_one_part = len(polygon) > 0 and np.size(polygon[0]) <= 2
    parts = [polygon] if is_one_part else polygon
    if len(parts) == 0:
        raise _native.UsageError("a polygon must have three points or more")
    return [as_rows("a polygon", as_points(np.asarray(part)), 2) for part in parts]


def as_points(part: Array) -> Array:
    return part.reshape(-1, 2) if part.ndim == 1 or part.shape[1:] == (1, 2) else part


def with_visibility(keypoints: Array) -> Array:
    if keypoints.ndim not in (2, 3) or keypoints.shape[-1] not in (2, 3):
        raise _native.UsageError(f"keypoints must have the shape (k, 2 or 3) or (n, k, 2 or 3), not {keypoints.shape}")
    if keypoints.shape[-1] == 2:
        keypoints = np.concatenate([keypoints, np.where(np.isnan(keypoints).any(-1, keepdims=True), 0.0, 2.0)], -1)
    return np.ascontiguousarray(keypoints)


def as_objects(
    boxes: ArrayLike | None, polygons: Sequence[Any] | None, keypoints: Array | None, labels: ArrayLike | None
) -> list[_native.Object]:
    """Each argument that is given has an entry for each object."""
    given: dict[str, list[Any] | None] = {
        "boxes": None if boxes is None else as_rows("boxes", boxes, 4).tolist(),
        "polygons": None
        if polygons is None
        else [parts_of(one) if len(one) or boxes is None else [] for one in polygons],
        "keypoints": None if keypoints is None else list(keypoints),
        "labels": None if labels is None else as_indexes("labels", labels),
    }
    counts = {name: len(entries) for name, entries in given.items() if entries is not None}
    if len(set(counts.values())) > 1:
        raise _native.UsageError(f"each label argument needs one entry per object, but their lengths are {counts}")
    count = max(counts.values(), default=0)
    columns: dict[str, Any] = {"labels": 0, "boxes": None, "polygons": [], "keypoints": None}
    rows = zip(*(given[name] or [usual] * count for name, usual in columns.items()), strict=True)
    return [_native.Object(*row) for row in rows]
