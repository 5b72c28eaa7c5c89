"""Small datasets for the tests of labels, and readers of the results."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

FLIP = {"op": "flip"}
LEFT_RIGHT = ["nose", "left_eye", "right_eye"]


def recipe(*steps, **settings):
    return {"output": {"format": "png"}, "pipeline": list(steps), **settings}


def crop(x, y, width, height):
    return {"op": "crop", "x": x, "y": y, "width": width, "height": height}


def put(path, content):
    """Write text, bytes, an image, an array, or noise of a (width, height)."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, tuple):
        content = np.random.default_rng(list(path.name.encode())).integers(0, 256, (*content[::-1], 3), np.uint8)
    if isinstance(content, np.ndarray):
        content = Image.fromarray(content)
    if isinstance(content, Image.Image):
        content.save(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def pixels(path):
    return np.asarray(Image.open(path))


def tree(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def rows(path):
    return [[float(field) for field in line.split()] for line in path.read_text().splitlines()]


def summary(done):
    return json.loads(done.stdout)


def coco_document(annotations, size=(100, 100), keypoints=None, names=("a.png",)):
    """Each image gets all the annotations."""
    images = [{"id": 10 + n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names)]
    records = [{"image_id": image["id"], "category_id": 7, **one} for image in images for one in annotations]
    return {
        "images": images,
        "annotations": [{"id": number, **record} for number, record in enumerate(records)],
        "categories": [{"id": 7, "name": "thing", **({"keypoints": keypoints} if keypoints else {})}],
    }


def shoelace(ring):
    x, y = np.reshape(ring, (-1, 2)).T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
