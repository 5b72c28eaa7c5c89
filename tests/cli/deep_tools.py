"""What the tests of deep images share."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
import tifffile
from runs import manifest

TYPES = ["uint8", "int8", "uint16", "int16", "float32"]
FLIP = {"op": "flip"}


def recipe(*steps, **keys):
    return {"version": 2, "pipeline": list(steps), **keys}


def samples(dtype, channels=1, size=(37, 29), seed=0):
    """Noise over the whole range of a type, and for float beyond 0 to 1. One channel has two axes."""
    shape = (size[1], size[0], channels) if channels > 1 else (size[1], size[0])
    random = np.random.default_rng(seed)
    if dtype == "float32":
        return random.uniform(-0.5, 1.5, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype=dtype, endpoint=True)


def swap_red_and_blue(array):
    return array[..., [2, 1, 0, 3][: array.shape[2]]] if array.ndim == 3 else array


def save(file, array, **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    if file.suffix == ".npy":
        np.save(file, array)
    elif file.suffix == ".tif":
        channels = array.shape[2] if array.ndim == 3 else 1
        usual = {
            "photometric": "rgb" if channels == 3 else "minisblack",
            "planarconfig": "contig" if channels > 1 else None,
        }
        tifffile.imwrite(file, array, **(usual | options))
    else:
        assert cv2.imwrite(str(file), swap_red_and_blue(array))
    return file


def load(file):
    if file.suffix == ".npy":
        return np.load(file)
    if file.suffix == ".tif":
        return tifffile.imread(file)
    return swap_red_and_blue(cv2.imread(str(file), cv2.IMREAD_UNCHANGED))


def made_of(augmill, source, *steps, **keys):
    """The one output of a file."""
    with tempfile.TemporaryDirectory() as out:
        augmill("run", recipe(*steps, **keys), source, out)
        (record,) = manifest(Path(out))[1]
        return load(Path(out, record["output"]))


def through(augmill, array, *steps, **keys):
    with tempfile.TemporaryDirectory() as folder:
        return made_of(augmill, save(Path(folder, "a.tif"), array), *steps, **keys)


def refusal(augmill, source, *steps, flags=(), **keys):
    """Why a file fails, which must name it."""
    with tempfile.TemporaryDirectory() as out:
        message = augmill("run", recipe(*steps, **keys), source, out, *flags, code=1).stderr
    assert source.name in message
    return message


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()
