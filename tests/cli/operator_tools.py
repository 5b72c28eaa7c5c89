"""What the tests of recipes, operators and the importer share."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
GRAY_WEIGHTS = np.array([0.2989, 0.587, 0.114])


class Output(NamedTuple):
    pixels: np.ndarray  # (height, width), or (height, width, 3)
    steps: list


def noise(width=37, height=29, channels=3):
    """Noise, because a smooth image hides a shift of one pixel."""
    shape = (height, width, 3) if channels == 3 else (height, width)
    return np.random.default_rng(width * height).integers(0, 256, shape, dtype=np.uint8)


def photo(width=60, height=44, channels=3):
    with Image.open(ROOT / "samples/photos/food/coffee.jpg") as image:
        return np.array(image.convert("RGB" if channels == 3 else "L").resize((width, height)))


def outputs(augmill, pipeline, image, **settings):
    """Run the steps exactly on one image. Gives each copy, with what was drawn for it."""
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "picture.png"), Path(folder, "out")  # The frozen draws are keyed by this name.
        Image.fromarray(image).save(source)
        augmill("run", {"exact": True, "output": {"format": "npy"}, "pipeline": pipeline, **settings}, source, out)
        lines = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()[1:]]
        lines.sort(key=lambda line: line["copy"])
        arrays = [np.load(out / line["output"]) for line in lines]
    arrays = [array[..., 0] if array.shape[2:] == (1,) else array for array in arrays]
    return [Output(array, line["steps"]) for array, line in zip(arrays, lines, strict=True)]


def apply(augmill, image, op, **parameters):
    return outputs(augmill, [{"op": op, **parameters}], image)[0].pixels


def drawn(augmill, image, op, copies, **parameters):
    """Gives (pixels, drawn values) for each copy."""
    made = outputs(augmill, [{"op": op, **parameters}], image, copies=copies)
    return [(output.pixels, output.steps[0]) for output in made]


def error(actual, expected):
    """The largest difference, in levels, from values that may need clipping."""
    assert actual.shape == np.shape(expected)
    return np.abs(actual - np.clip(np.asarray(expected, dtype=float), 0, 255)).max()


def per_channel(function, image):
    planes = [function(plane) for plane in np.atleast_3d(image).transpose(2, 0, 1)]
    return planes[0] if image.ndim == 2 else np.dstack(planes)
