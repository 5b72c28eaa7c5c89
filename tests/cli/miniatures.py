"""Datasets in miniature, and an oracle for how one was read.

`convert` keeps the bytes of an image, so a photograph is recognised in OUTPUT by them, whatever it is called.
"""

import functools
import io
import json
import shlex

import numpy as np
from label_tools import put
from PIL import Image

WIDTH, HEIGHT = 48, 32
BOXES = [[3, 4, 12, 9], [26, 15, 14, 10], [8, 20, 9, 8], [30, 2, 10, 7]]
SPLITS = {1: "train", 2: "train", 3: "val"}
ALL_TRAIN = dict.fromkeys((1, 2, 3), "train")


def encoded(array, kind):
    file = io.BytesIO()
    Image.fromarray(array).save(file, kind, **({"quality": 92} if kind == "JPEG" else {}))
    return file.getvalue()


def scene(number, scale=1):
    """Smooth, as a photograph is, and unlike any other scene."""
    coarse = np.random.default_rng(number).integers(0, 256, (5, 7, 3), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((WIDTH * scale, HEIGHT * scale), Image.BICUBIC))


@functools.cache
def photo(number, kind="JPEG", scale=1):
    return encoded(scene(number, scale), kind)


def box_of(number):
    return BOXES[number % len(BOXES)]


def area(number, value=1, kind="PNG", ground=0):
    """The mask of the photograph's one object."""
    x, y, width, height = box_of(number)
    values = np.full((HEIGHT, WIDTH), ground, np.uint8)
    values[y : y + height, x : x + width] = value
    return encoded(values, kind)


def yolo_row(number, label=0):
    x, y, width, height = box_of(number)
    return f"{label} {(x + width / 2) / WIDTH} {(y + height / 2) / HEIGHT} {width / WIDTH} {height / HEIGHT}\n"


def voc_file(number, name):
    x, y, width, height = box_of(number)
    edges = f"<xmin>{x + 1}</xmin><ymin>{y + 1}</ymin><xmax>{x + width}</xmax><ymax>{y + height}</ymax>"
    return f"<annotation><object><name>{name}</name><bndbox>{edges}</bndbox></object></annotation>"


def labelme_file(number, name):
    x, y, width, height = box_of(number)
    shape = {"label": name, "shape_type": "rectangle", "points": [[x, y], [x + width, y + height]]}
    return json.dumps({"shapes": [shape], "imagePath": "elsewhere.jpg", "imageWidth": WIDTH, "imageHeight": HEIGHT})


def dota_row(number, name):
    x, y, width, height = box_of(number)
    return f"{x} {y} {x + width} {y} {x + width} {y + height} {x} {y + height} {name} 0\n"


def coco_file(entries, names):
    """`entries` are (number, file_name, class)."""
    return json.dumps(
        {
            "images": [{"id": n, "file_name": file, "width": WIDTH, "height": HEIGHT} for n, file, _ in entries],
            "annotations": [
                {"id": n, "image_id": n, "category_id": 1 + names.index(name), "bbox": box_of(n)}
                for n, _, name in entries
            ],
            "categories": [{"id": 1 + index, "name": name} for index, name in enumerate(names)],
        }
    )


def write(root, files):
    for name, content in files.items():
        put(root / name, content)
    return root


@functools.cache
def numbers_by_bytes():
    return {photo(number, kind): number for number in range(24) for kind in ("JPEG", "PNG", "TIFF")}


def number_of(path):
    """Anything but a photograph, such as a mask, goes by its name, and so equals no expected result."""
    return numbers_by_bytes().get(path.read_bytes(), path.name)


def read_back(out):
    """{number: (split, labels)} of `--to coco`, where labels are (class, box), or of `--to folders`: the class."""
    found = []
    for file in out.glob("annotations/instances_*.json"):
        split, document = file.stem.removeprefix("instances_"), json.loads(file.read_text())
        names = {category["id"]: category["name"] for category in document["categories"]}
        for image in document["images"]:
            own = [one for one in document["annotations"] if one["image_id"] == image["id"]]
            objects = sorted((names[one["category_id"]], [round(value) for value in one["bbox"]]) for one in own)
            found.append((number_of(out / "images" / split / image["file_name"]), (split, objects)))
    for path in [] if (out / "annotations").is_dir() else out.glob("*/**/?*.*"):
        split, *folders, _ = path.relative_to(out).parts
        found.append((number_of(path), (split, folders[0] if folders else None)))
    assert len(dict(found)) == len(found), "a photograph is in OUTPUT twice"
    return dict(found)


def each(make, splits=SPLITS, **words):
    """The files that `make(number, word for its split)` gives for each photograph."""
    return {name: file for n, split in splits.items() for name, file in make(n, words.get(split, split)).items()}


def objects(name, splits=SPLITS, unlabelled=()):
    return {n: (split, [] if n in unlabelled else [(name, box_of(n))]) for n, split in splits.items()}


def convert(augmill, tmp_path, files, wanted, *flags):
    to = "coco" if isinstance(next(iter(wanted.values()))[1], list) else "folders"
    augmill("convert", write(tmp_path / "in", files), tmp_path / "out", "--to", to, *flags)
    return read_back(tmp_path / "out")


def printed_command(done):
    """The arguments of the command that a refusal prints, if it does."""
    lines = [line for line in done.stderr.splitlines() if line.startswith("augmill ")]
    return shlex.split(lines[0])[1:] if lines else None
