"""Labels on their way from Ultralytics to a Loader, and batches on their way back."""

import contextlib
from typing import Any

import numpy as np

from ._batch import Batch
from ._labels import Array
from ._native import InputError


class SourceImages:
    """The images that Ultralytics listed, as the source of a Loader. Its coordinates are fractions; ours are pixels."""

    def __init__(self, labels: list[dict[str, Any]], task: str, drops_alpha: bool = True) -> None:
        self.labels, self.task, self._drops_alpha = labels, task, drops_alpha
        self._opaque: set[str] = set()
        self.has_polygons = any(len(image["segments"]) for image in labels)
        for image in labels if task == "obb" else ():
            if any(len(corners) != 4 for corners in image["segments"]):
                raise InputError(f"{image['im_file']}: an oriented box of this image does not have four corners")

    def __len__(self) -> int:
        return len(self.labels)

    def _image(self, path: str) -> Any:
        """Ultralytics validates and predicts on the colours beneath transparency, so it must train on them too."""
        from PIL import Image, ImageOps  # Ultralytics depends on it.

        if not self._drops_alpha or path in self._opaque or path.lower().endswith((".jpg", ".jpeg")):
            return path
        with (
            contextlib.suppress(OSError, SyntaxError, ValueError),
            Image.open(path) as file,
        ):  # The Loader names damage.
            if file.mode in ("RGBA", "LA", "PA") or ("transparency" in file.info and not file.mode.startswith("I")):
                pixels = ImageOps.exif_transpose(file).convert("RGBA")
                if pixels.getchannel("A").getextrema() != (255, 255):
                    return pixels.convert("RGB")
        self._opaque.add(path)
        return path

    def __getitem__(self, index: int) -> dict[str, Any]:
        image = self.labels[index]
        height, width = image["shape"]
        size = np.array([width, height], np.float64)
        item = {"image": self._image(image["im_file"]), "labels": image["cls"][:, 0].astype(np.int64)}
        if self.task == "obb":
            item["oriented_boxes"] = np.reshape(image["segments"], (-1, 4, 2)) * size
        elif self.has_polygons:
            item["polygons"] = [points * size for points in image["segments"]]
        else:
            centres, halves = image["bboxes"][:, :2] * size, image["bboxes"][:, 2:] * size / 2
            item["boxes"] = np.hstack([centres - halves, centres + halves])
        if self.task == "pose":
            item["keypoints"] = image["keypoints"] * [width, height, 1]
        return item


def format_batch(batch: Batch, source: SourceImages) -> dict[str, Any]:
    """The batch as an Ultralytics trainer takes it. Each step works on all of its objects at once."""
    import torch  # Ultralytics has imported it by now.

    objects, (count, _, height, width) = batch.objects, batch.images.shape
    classes = objects.labels.astype(np.float32)
    arrays = {
        "img": batch.images,
        "batch_idx": np.repeat(np.arange(count, dtype=np.float32), batch.object_counts),
        "cls": classes[:, None],
    }
    if source.task == "obb":
        boxes = least_rectangles(objects.points.reshape(-1, 4, 2))
    else:
        starts, ends = objects.boxes[:, :2], objects.boxes[:, 2:]
        boxes = np.hstack([(starts + ends) / 2, ends - starts])
    boxes[:, :4] /= width, height, width, height
    arrays["bboxes"] = boxes
    if source.task == "pose":
        arrays["keypoints"] = objects.keypoints / np.array([width, height, 1], np.float32)
    if (masks := batch.object_masks) is not None:
        arrays["masks"] = np.concatenate(masks) if isinstance(masks, list) else masks
        by_image = np.split(classes, np.cumsum(batch.object_counts)[:-1])
        arrays["sem_masks"] = np.stack(list(map(class_map, masks, by_image)))
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return {**tensors, "im_file": [source.labels[int(name)]["im_file"] for name in batch.names]}


def least_rectangles(corners: Array) -> Array:
    """Rows of x, y, width, height and angle for (n, 4, 2) corners, which need not be those of rectangles.

    The width is the longer side. Its angle is clockwise on the screen, from -pi/4 up to 3pi/4.
    """
    points = corners[..., 0] + 1j * corners[..., 1].astype(np.float64)
    # A side of the least rectangle lies on a side of the convex hull, and so on a line through two of the corners.
    angles = np.angle(points[:, [1, 2, 3, 0, 2, 3]] - points[:, [0, 1, 2, 3, 0, 1]])
    turned = points[:, None] * np.exp(-1j * angles)[..., None]
    coordinates = np.stack([turned.real, turned.imag])
    low, high = coordinates.min(-1), coordinates.max(-1)
    best = np.arange(len(points)), (high - low).prod(0).argmin(1)
    low, high, angle = low[:, best[0], best[1]], high[:, best[0], best[1]], angles[best]

    (x, y), (along, across) = (low + high) / 2, high - low
    centre = (x + 1j * y) * np.exp(1j * angle)
    angle = (angle + (across > along) * np.pi / 2 + np.pi / 4) % np.pi - np.pi / 4
    columns = [centre.real, centre.imag, np.maximum(along, across), np.minimum(along, across), angle]
    return np.stack(columns, axis=1, dtype=np.float32)


def class_map(masks: Array, classes: Array) -> Array:
    """The class at each pixel, from an image's index map or its binary masks. Smaller objects lie on top."""
    if masks.ndim == 2:
        return np.append(np.float32(0), classes).take(masks)
    result = np.zeros(masks.shape[1:], np.float32)
    for index in np.argsort([-np.count_nonzero(mask) for mask in masks]):
        result[masks[index].view(bool)] = classes[index]
    return result
