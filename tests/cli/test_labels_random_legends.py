"""Masks in any encoding, under a legend of any form, give the objects that were painted."""

import io
import json

import numpy as np
import pytest
from label_tools import put
from PIL import Image

BY_VALUE = {
    "classes.txt": lambda rows: "".join(f"{value} {name}\n" for name, value, _ in rows),
    "legend.txt": lambda rows: "".join(f"{value}\t{name}\n" for name, value, _ in rows),
    "labels.txt": lambda rows: "".join(f"{name}: {value}\r\n" for name, value, _ in rows),
    "_classes.csv": lambda rows: "Pixel Value, Class\n" + "".join(f"{value}, {name}\n" for name, value, _ in rows),
    "id2label.json": lambda rows: json.dumps({value: name for name, value, _ in rows}),
    "dataset.json": lambda rows: json.dumps({"labels": {name: value for name, value, _ in rows}}, indent=4),
}
BY_COLOR = {
    "class_dict.csv": lambda rows: "name,r,g,b\n" + "".join(f"{name},{r}, {g}, {b}\n" for name, _, (r, g, b) in rows),
    "label_colors.txt": lambda rows: "".join(f"{r} {g} {b}\t{name}\n" for name, _, (r, g, b) in rows),
    "classes.json": lambda rows: json.dumps(
        {"classes": [{"title": name, "color": "#" + bytes(color).hex()} for name, _, color in rows]}
    ),
}
WORDS = ["sky", "traffic light", "car", "caf\xe9", "class 7", "4x4", "tree-top", "facade"]


def encode(mask, kind, rng):
    """The same picture as a PNG of one kind, or as a JPEG."""
    colors = mask if mask.ndim == 3 else np.dstack([mask] * 3)
    image, file = Image.fromarray(colors if kind == "rgb" else mask), io.BytesIO()
    if kind == "deep":
        image = Image.fromarray(mask.astype(np.uint16))
    elif kind == "indexed":
        image.putpalette([level for index in range(256) for level in (index, 255 - index, 9)])
    elif kind == "optimised":
        palette, indexes = np.unique(colors.reshape(-1, 3), axis=0, return_inverse=True)
        order = rng.permutation(len(palette))
        image = Image.fromarray(np.argsort(order).astype(np.uint8)[indexes].reshape(mask.shape[:2]))
        image.putpalette(palette[order].ravel().tolist())
    image.save(file, "JPEG" if kind == "jpeg" else "PNG", quality=92)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(40))
def test_any_legend_and_encoding_give_the_objects_that_were_painted(augmill, tmp_path, seed):
    rng = np.random.default_rng(seed)
    style = ["values", "colors", "white", "bare"][seed % 4]
    names = rng.choice(WORDS, 1 if style == "white" else rng.integers(2, 6), replace=False).tolist()
    has_background = style == "white" or rng.random() < 0.6
    values = range(len(names) + 1) if style != "values" else [0, *sorted(rng.choice(range(1, 25), 5, replace=False))]
    corners = [(r, g, b) for r in (0, 128, 255) for g in (0, 128, 255) for b in (0, 255)]
    colors = [corners[0], *(corners[n] for n in rng.choice(range(1, len(corners) - 1), 5, replace=False))]
    rows = list(zip(["background"] * has_background + names, map(int, values), colors, strict=False))

    source = tmp_path / "in"
    if style in ("white", "bare"):
        put(source / "classes.txt", "\n".join(name for name, _, _ in rows))
    else:
        writers = list((BY_VALUE if style == "values" else BY_COLOR).items())
        file, write = writers[seed // 4 % len(writers)]
        put(source / rng.choice(["", "meta", "masks"]) / file, write([rows[n] for n in rng.permutation(len(rows))]))
    kinds = {"colors": ["rgb", "optimised", "jpeg"], "white": ["gray", "rgb", "optimised", "jpeg"]}
    kind = rng.choice(kinds.get(style, ["gray", "rgb", "deep", "indexed", "optimised"]))
    stored = np.array([color if style == "colors" else value for _, value, color in rows], np.uint8)
    stored *= 255 if style == "white" else 1

    wanted = []
    for image in "ab":
        order = rng.permutation(len(rows))
        edges = np.cumsum([0, *rng.integers(14, 24, len(rows))]).tolist()
        mask = np.repeat(np.repeat(stored[order], np.diff(edges), axis=0)[None], 24, axis=0)
        put(source / f"images/{image}.png", (edges[-1], 24))
        put(source / f"masks/{image}.{'jpg' if kind == 'jpeg' else 'png'}", encode(mask, kind, rng))
        wanted += [
            (image, rows[n][0], edges[at], edges[at + 1]) for at, n in enumerate(order) if n or not has_background
        ]

    # The second round reads what the first one wrote.
    augmill("run", {"pipeline": [{"op": "pad", "bottom": 3}]}, source, tmp_path / "masks", "--to", "masks", "--strict")
    for folder in source, tmp_path / "masks":
        augmill("convert", folder, out := tmp_path / f"coco-{folder.name}", "--to", "coco", "--strict")
        coco = json.loads((out / "annotations/instances_train.json").read_text())
        name = {category["id"]: category["name"] for category in coco["categories"]}
        stem = {image["id"]: image["file_name"][-5] for image in coco["images"]}
        found = sorted((stem[one["image_id"]], name[one["category_id"]], *one["bbox"]) for one in coco["annotations"])
        assert [one[:2] for one in found] == [one[:2] for one in sorted(wanted)]
        boxes = [(left, 0, right - left, 24) for _, _, left, right in sorted(wanted)]
        assert np.allclose([one[2:] for one in found], boxes, atol=2 if kind == "jpeg" else 0)
