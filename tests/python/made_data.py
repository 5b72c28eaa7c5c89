"""Small datasets, and the command that the module is compared with."""

import json
import subprocess
import sys

import numpy as np
from PIL import Image

FLIP = {"op": "flip"}
SQUARE = {"op": "resize", "width": 32, "height": 32}
SHAKE = {"op": "affine", "rotate": [-20, 20], "scale": [0.8, 1.2]}


def v2(*steps, **settings):
    return {"version": 2, "pipeline": list(steps), **settings}


def noise(seed=0, size=(60, 40)):
    return np.random.default_rng(seed).integers(0, 256, (*size[::-1], 3), np.uint8)


def save(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, str):
        file.write_text(content)
    else:
        Image.fromarray(content).save(file)


def class_folders(root, counts=(("cat", 7), ("dog", 4)), size=(60, 40)):
    for name, count in counts:
        for number in range(count):
            save(root / name / f"{number}.jpg", noise([number, *name.encode()], size))
    return root


def yolo(root, count=6):
    """Images of several sizes, each with two polygons."""
    save(root / "data.yaml", "train: images/train\nval: images/val\nnames: [a, b, c]\ntask: segment\n")
    for number in range(count + 1):
        split = "train" if number < count else "val"
        save(root / f"images/{split}/{number}.jpg", noise(number, (300 + 90 * number, 340)))
        rows = f"{number % 3} 0.1 0.1 0.5 0.2 0.3 0.6\n2 0.5 0.5 0.9 0.55 0.85 0.9 0.6 0.8 0.5 0.7\n"
        save(root / f"labels/{split}/{number}.txt", rows)
    return root / "data.yaml"


def command(*arguments, code=0):
    words = [sys.executable, "-m", "augmill", *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stderr
    return done.stdout


def records(out):
    return [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()[1:]]


def label_rows(out, record):
    """The class and the points of each row, in pixels."""
    for line in (out / record["label_files"][0]["path"]).read_text().splitlines():
        label, *fields = line.split()
        yield int(label), np.array(fields, float).reshape(-1, 2) * (record["width"], record["height"])
