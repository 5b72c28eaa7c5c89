"""Seeded random jobs that join the dataset keys, conversion, mixing, pairs and deep images."""

import random

from dataset_tools import OBJECT_FORMATS, random_boxes, write_dataset
from deep_tools import samples, save

FORMATS = [kind for kind in OBJECT_FORMATS if kind != "yolo-pose"]
GEOMETRY = [
    {"op": "flip", "p": 0.5},
    {"op": "rotate90"},
    {"op": "affine", "rotate": [-30, 30], "scale": [0.7, 1.3]},
    {"op": "perspective"},
    {"op": "elastic", "fill_mode": "constant"},
    {"op": "random_resized_crop", "width": 40, "height": 32},
    {"op": "zoom_out"},
    {"op": "gaussian_blur"},
    {"op": "gamma"},
]
EIGHT_BITS = [
    {"op": "mosaic", "width": 64, "height": 48},
    {"op": "mixup", "p": 0.5},
    {"op": "cutmix"},
    {"op": "rand_augment"},
    {"op": "rain"},
    {"op": "crop", "width": 16, "height": 16, "position": "random", "keep_objects": "one"},
]


def some(chance, options):
    return {key: value for key, value in options.items() if chance.random() < 0.5}


def labelled_job(seed, folder, images=5):
    """The recipe, INPUT and flags of a run. Its last flag is the format that it writes."""
    chance = random.Random(seed)
    kind, target = chance.choice([kind for kind in FORMATS if kind != "masks"]), chance.choice(FORMATS)
    write_dataset(kind, folder, random_boxes(seed, ["train"] * images))
    keys = {
        "copies": 2,
        "keep_original": True,
        "classes": {"rename": {"van": "car"}},
        "split": {"val": 0.3, "resplit": True},
        "tile": {"width": 64, "height": 48, "overlap": chance.choice([0, 8]), "keep_empty": 0.5},
        "preprocess": [{"op": "resize", "longer": 56}],
        "balance": {"repeat_threshold": 0.9},
    }
    steps = chance.sample(GEOMETRY, 2) + chance.sample(EIGHT_BITS, 2)
    chance.shuffle(steps)
    return {"version": 2, "seed": seed, "pipeline": steps, **some(chance, keys)}, folder, "--to", target


def deep_job(seed, folder, images=3):
    chance = random.Random(seed)
    dtype, channels = chance.choice(["uint16", "int16", "float32"]), chance.choice([1, 3, 5])
    for number in range(images):
        save(folder / f"images/{number}.tif", samples(dtype, channels, (48, 40), number))
        save(folder / f"depth/{number}.png", samples("uint16", 1, (48, 40), number))
    keys = {"copies": 2, "split": {"val": 0.3}, "tile": {"width": 32, "height": 40}}
    recipe = {"version": 2, "seed": seed, "pipeline": chance.sample(GEOMETRY, 3), **some(chance, keys)}
    return recipe, folder / "images", "--pair", f"depth={folder / 'depth'}:nearest"
