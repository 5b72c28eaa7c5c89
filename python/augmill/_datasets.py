"""What is particular to the datasets of Hugging Face and torchvision. Neither library is imported."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from . import _native

SPLIT_NAMES = {"val": ("val", "validation", "valid", "dev"), "validation": ("validation", "val", "valid", "dev")}


@dataclasses.dataclass
class Access:
    """The cheapest way to the items of a sequence, and what it says about them."""

    get: Callable[[int], Any]
    size: int
    is_constant: bool
    """An index always gives the same item. A transform may be random."""
    classes: list[str] = dataclasses.field(default_factory=list)
    keys: dict[str, str] = dataclasses.field(default_factory=dict)
    """Our names for keys of the items."""
    is_rgb: bool = False
    """`get` gives files that the dataset itself would convert to RGB."""
    has_pixel_boxes: bool = False
    """Boxes are known to be in pixels, however small they are."""


def access_to(source: Any, split: str, label_column: str | None, ignored: set[str]) -> Access:
    if isinstance(source, Mapping) and hasattr(source, "cast_column"):
        names = [name for name in SPLIT_NAMES.get(split, [split]) if name in source]
        if not names:
            raise _native.UsageError(f"the dataset has no split {split!r}; its splits are: {', '.join(source)}")
        source = source[names[0]]
    if isinstance(source, Mapping | bytes) or not (hasattr(source, "__len__") and hasattr(source, "__getitem__")):
        raise TypeError(
            f"source must be a path, or a sequence with __len__ and __getitem__, not {type(source).__name__}"
        )
    if hasattr(source, "cast_column"):
        return hugging_face_access(source, label_column, ignored)

    package = getattr(type(source).__getitem__, "__module__", "").partition(".")[0]
    if package == "augmill":  # The images that Ultralytics listed.
        return Access(source.__getitem__, len(source), is_constant=True, has_pixel_boxes=True)
    if package == "torch" and hasattr(source, "indices"):  # A Subset, as random_split makes.
        whole = access_to(source.dataset, split, label_column, ignored)
        return dataclasses.replace(whole, get=lambda index: whole.get(int(source.indices[index])), size=len(source))
    transforms = (getattr(source, name, None) for name in ("transform", "target_transform", "transforms"))
    is_plain = package == "torchvision" and all(transform is None for transform in transforms)
    classes = getattr(source, "classes", None)
    access = Access(
        get=source.__getitem__,
        size=len(source),
        is_constant=is_plain or type(source) in (list, tuple),
        classes=[] if classes is None else [name[0] if isinstance(name, tuple) else str(name) for name in classes],
        keys={label_column: "label"} if label_column else {},
    )
    loader = getattr(getattr(source, "loader", None), "__name__", "")
    if is_plain and hasattr(source, "samples") and loader in ("default_loader", "pil_loader"):  # An ImageFolder.
        return dataclasses.replace(access, get=source.samples.__getitem__, is_rgb=True)
    return access


def class_names(feature: Any) -> list[str] | None:
    """Of a ClassLabel, or of one in a list or among the `objects`."""
    if isinstance(feature, Mapping):
        return next(
            filter(None, map(class_names, (feature.get(key) for key in ("category", "categories", "label")))), None
        )
    if isinstance(feature, list) or hasattr(feature, "feature"):
        return class_names(feature[0] if isinstance(feature, list) else feature.feature)
    return getattr(feature, "names", None)


def hugging_face_access(dataset: Any, label_column: str | None, ignored: set[str]) -> Access:
    features = {name: feature for name, feature in dataset.features.items() if name not in ignored}
    images = [name for name, feature in features.items() if type(feature).__name__ == "Image"]
    with_classes = [name for name, feature in features.items() if name != "objects" and class_names(feature)]
    label = label_column or next((name for name in ("label", "labels") if name in features), None)
    if label is None and len(with_classes) > 1:
        raise _native.UsageError(
            f"the dataset has several columns of classes: {', '.join(with_classes)}\n"
            f"  Choose one, as with label_column={with_classes[0]!r}."
        )
    label = label or next(iter(with_classes), None)
    keys = {label: "label"} if label and label != "labels" else {}
    others = [name for name in images if name not in ("image", "mask", label)]
    if "image" not in features and len(others) == 1:
        keys[others.pop()] = "image"
    if others:
        raise _native.UsageError(
            f"the dataset has a column of images, {others[0]!r}, whose role is not known\n"
            f'  Rename it to "image" or "mask" with rename_column, or give ignore_columns={others!r}.'
        )
    classes = class_names(features.get("objects")) or class_names(features.get(label)) or []
    if dataset.format["type"] == "custom":
        return Access(dataset.__getitem__, len(dataset), False, classes, keys)

    decoded = encoded = dataset.with_format(None)
    images = [name for name in images if not features[name].mode]
    for name in images:
        encoded = encoded.cast_column(name, dataclasses.replace(features[name], decode=False))

    def get(index: int) -> Any:
        item = encoded[index]
        files = (item[name] for name in images if item[name])
        # Only `datasets` can open a path such as "zip://a.jpg::images.zip".
        return decoded[index] if any(not file["bytes"] and "://" in file["path"] for file in files) else item

    return Access(get, len(dataset), True, classes, keys)
