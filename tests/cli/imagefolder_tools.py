"""Small datasets with the traps of Hugging Face image folders, for the tests here and in tests/consumers."""

import json

import numpy as np
from label_tools import put

SIZE = (40, 30)
MASK = np.uint8(np.indices(SIZE[::-1])[1] // 14)


def write(folder, files):
    """A list is written as JSON lines."""
    for name, content in files.items():
        lines = "".join(json.dumps(row) + "\n" for row in content) if isinstance(content, list) else content
        if isinstance(lines, tuple):
            lines = np.random.default_rng(list(name.encode())).integers(0, 256, (*lines[::-1], 3), np.uint8)
        put(folder / name, lines)
    return folder


def records(file):
    return {row["file_name"]: row for row in map(json.loads, file.read_text().splitlines())}


CLASSES = {
    "train/bullet train/test_tube.png": SIZE,
    "train/test tube/a.rf.1.png": SIZE,
    "train/zebra/a.rf.1.png": SIZE,
    "val/zebra/train_1.png": SIZE,
    "test/unknown.png": SIZE,
}
# Whole numbers in train, fractions in val, no objects in test, a polygon only in train, and a class without objects.
OBJECTS = {
    "data.yaml": "train: images/train\nval: images/val\ntest: images/test\nnames: [zebra, unused, ant]\n",
    **{f"images/{name}.png": SIZE for name in ("train/a", "train/b.c", "train/d", "val/e", "test/f")},
    "labels/train/b.c.txt": "2 0.5 0.5 0.5 0.2\n",
    "labels/train/d.txt": "0 0.1 0.1 0.5 0.1 0.5 0.5\n",
    "labels/val/e.txt": "0 0.5 0.5 0.3125 0.25\n",
}
MASKS = {
    "images/train/a.png": SIZE,
    "images/val/b.png": SIZE,
    "images/test/c.png": SIZE,
    "masks/train/a.png": MASK,
    "masks/val/b.png": 2 - MASK,
}
CAPTIONS = {"a.png": SIZE, "a.txt": 'A "red" café,\nat night\n', "b.png": SIZE, "b.txt": "a dog", "c.png": SIZE}
PAIRS = {f"{kind}/{name}.png": SIZE for kind in ("images", "depth") for name in "ab"}
