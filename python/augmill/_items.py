"""One item of a sequence, brought to the form that the library takes."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._labels import Array, as_indexes, as_objects, as_rows, with_visibility

SHAPES = "boxes", "polygons", "oriented_boxes"
UNREAD_LABELS = "masks", "bbox", "bboxes", "segmentation", "annotation", "annotations"
ONE_HOT_HINT = "Give class indexes, or convert a vector of 0 and 1 to True and False."


class Item(NamedTuple):
    """A file is a path or its bytes."""

    image: str | bytes
    mask: str | bytes
    objects: list[_native.Object]
    classes: list[int]
    task: _native.Task
    keypoints: int
    may_be_one_hot: bool = False
    """Its labels are the numbers [0, 1] or [1, 0], which are either both classes or a vector for one."""


@dataclass(frozen=True)
class ItemFormat:
    keys: dict[str, str]
    ignored: set[str]
    label_column: str | None
    class_indexes: dict[str, int]
    box_format: str | None
    channels_first: bool
    has_pixel_boxes: bool

    def read(self, item: Any) -> Item:
        fields = self._fields(item)
        image = self._image_file(fields["image"])
        mask = mask_file(fields["mask"]) if "mask" in fields else b""
        labels = fields.get("labels", fields.get("label"))
        if any(key in fields for key in (*SHAPES, "keypoints")):
            objects, keypoints = self._objects(fields, labels)
            return Item(image, mask, objects, [], _native.Task.objects, keypoints)
        if labels is None:
            return Item(image, mask, [], [], _native.Task.masks if mask else _native.Task.none, 0)
        is_flags = np.ndim(labels) == 1 and np.asarray(labels).dtype == bool  # True or False for each class.
        classes = self._indexes(np.flatnonzero(labels) if is_flags else labels)
        if len(set(classes)) < len(classes):
            raise _native.UsageError(f"its labels repeat a class\n  {ONE_HOT_HINT}")
        task = _native.Task["several_classes" if np.ndim(labels) else "one_class"]
        fits = sorted(classes) == [0, 1] and len(self.class_indexes) <= 2
        return Item(image, mask, [], classes, task, 0, fits and np.asarray(labels).dtype.kind in "iuf")

    def _fields(self, item: Any) -> dict[str, Any]:
        if isinstance(item, tuple | list):
            if len(item) not in (1, 2):
                raise _native.UsageError(f"the item has {len(item)} parts\n  Give (image, label), or a dict.")
            target = item[1] if len(item) == 2 else None
            item = {"image": item[0], **(target if isinstance(target, Mapping) else {"label": target})}
        elif not isinstance(item, Mapping):
            item = {"image": item}
        fields = {key: value for key, value in item.items() if key not in self.ignored}
        if self.label_column and self.label_column not in fields:
            raise _native.UsageError(f"label_column is {self.label_column!r}, but the item has no such key")
        fields |= {name: fields.pop(key) for key, name in self.keys.items() if key in fields}
        fields = {key: value for key, value in fields.items() if value is not None}
        if "image" not in fields:
            raise _native.UsageError(f'the item has no "image"; its keys are: {", ".join(map(str, fields))}')
        if is_image(fields.get("label")) and "mask" not in fields:
            fields["mask"] = fields.pop("label")
        if "objects" in fields:
            fields |= self._unpack_objects(fields["objects"])
        for key in UNREAD_LABELS:
            if key in fields:
                raise _native.UsageError(
                    f"the item has labels under {key!r}, which augmill does not read\n"
                    f'  Give "boxes", "polygons" or one "mask" of classes, or ignore_columns=[{key!r}].'
                )
        return fields

    def _unpack_objects(self, objects: Any) -> dict[str, Any]:
        """As Hugging Face datasets have them: a dict of lists, or a list of dicts."""
        if not isinstance(objects, Mapping):
            objects = {key: [one[key] for one in objects] for key in objects[0]} if len(objects) else {"bbox": []}
        if "bbox" not in objects or not self.box_format:
            raise _native.UsageError(
                'its "objects" need a "bbox", and nothing in a dataset says which form that has\n'
                '  Give box_format="xywh" for x, y, width and height as in COCO, or "xyxy" or "cxcywh".'
            )
        labels = next((objects[key] for key in ("category", "categories", "label") if key in objects), None)
        return {"boxes": objects["bbox"], "labels": labels, "iscrowd": objects.get("iscrowd")}

    def _image_file(self, image: Any) -> str | bytes:
        if file := encoded_file(image):
            return file
        if is_pillow(image) and image.mode not in ("L", "RGB"):  # A file says what its palette or its alpha means.
            buffer = io.BytesIO()
            image.save(buffer, "PNG" if image.mode == "P" else "TIFF", compress_level=0, compression="raw", exif=b"")
            return buffer.getvalue()
        pixels = np.asarray(image)
        if pixels.ndim not in (2, 3) or pixels.dtype.kind not in "biuf":
            shape = f" of the shape {pixels.shape}" if pixels.ndim else ""
            raise TypeError(
                f"an image must be bytes, a path, a PIL image or an array of pixels, not {type(image).__name__}{shape}"
            )
        is_moved = self.channels_first and is_pillow(image) and pixels.ndim == 3
        return npy_file(np.moveaxis(pixels, 2, 0) if is_moved else pixels)

    def _indexes(self, labels: Any) -> list[int]:
        values = np.atleast_1d(labels)
        if values.dtype.kind == "U":
            for name in values.tolist():
                if name not in self.class_indexes:
                    raise _native.UsageError(f"the label {name!r} names no class\n  List all names, as classes=[...].")
            return [self.class_indexes[name] for name in values.tolist()]
        try:
            return as_indexes("labels", values.astype(np.uint8) if values.dtype == bool else values)
        except _native.UsageError:
            raise _native.UsageError(
                f"a label must be a class index from 0, or a name, but is {labels!r:.80}"
            ) from None

    def _boxes(self, given: Any) -> Array:
        boxes = as_rows("boxes", np.asarray(given), 4)
        form = given.format.name.lower() if hasattr(given, "canvas_size") else self.box_format  # From torchvision.
        if not self.has_pixel_boxes and boxes.size and 0 < boxes.max() <= 1:
            raise _native.UsageError("the boxes are fractions of the image\n  Multiply them by its width and height.")
        if form not in ("xywh", "cxcywh"):
            return boxes
        corner = boxes[:, :2] - (boxes[:, 2:] / 2 if form == "cxcywh" else 0)
        return np.hstack([corner, corner + boxes[:, 2:]])

    def _objects(self, fields: dict[str, Any], labels: Any) -> tuple[list[_native.Object], int]:
        boxes, polygons, oriented = (fields.get(key) for key in SHAPES)
        if oriented is not None:
            polygons = np.asarray(oriented, np.float64).reshape(len(oriented), 4, 2)
        if boxes is None and polygons is None:
            raise _native.UsageError('the item has "keypoints", but no "boxes" for their objects')
        keypoints = np.asarray(fields.get("keypoints", []), np.float64)
        if keypoints.size and keypoints.ndim != 3:
            raise _native.UsageError(f"keypoints must have the shape (objects, k, 2 or 3), not {keypoints.shape}")
        if labels is not None:
            count = len(next(shapes for shapes in (boxes, polygons) if shapes is not None))
            labels = self._indexes(labels) * (1 if np.ndim(labels) else count)
        objects = as_objects(
            None if boxes is None else self._boxes(boxes),
            polygons,
            with_visibility(keypoints) if keypoints.size else None,
            labels,
        )
        crowd = fields.get("crowd", fields.get("iscrowd"))
        for one, is_crowd in zip(objects, [False] * len(objects) if crowd is None else crowd, strict=True):
            one.crowd, one.is_oriented = bool(is_crowd), oriented is not None
        return objects, keypoints.shape[1] if keypoints.ndim == 3 else 0


def is_pillow(value: Any) -> bool:
    return hasattr(value, "getbands")


def is_image(value: Any) -> bool:
    return is_pillow(value) or isinstance(value, bytes | os.PathLike | Mapping) or getattr(value, "ndim", 0) >= 2


def encoded_file(value: Any) -> str | bytes | None:
    if isinstance(value, Mapping) and value.keys() == {"bytes", "path"}:  # From Hugging Face.
        value = value["bytes"] or value["path"]
    if not isinstance(value, str | os.PathLike | bytes | bytearray | memoryview):
        return None
    if not value:
        raise _native.InputError("the image or its mask is empty")
    return os.fsdecode(value) if isinstance(value, str | os.PathLike) else bytes(value)


def npy_file(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def mask_file(mask: Any) -> str | bytes:
    if file := encoded_file(mask):
        return file
    values = np.asarray(mask)
    if values.ndim == 3 and 1 in (values.shape[0], values.shape[2]):
        values = values[..., 0] if values.shape[2] == 1 else values[0]
    if values.ndim != 2 or values.dtype.kind not in "biu" or not 0 <= values.min() <= values.max() <= 65535:
        raise _native.UsageError(
            f"a mask must be (height, width) of integers from 0 to 65535, but is {values.shape} of {values.dtype}"
        )
    return npy_file(values.astype(np.uint8 if values.max() <= 255 else np.uint16, copy=False))
