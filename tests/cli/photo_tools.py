"""Distinct photographs cut from the samples, and the copies that people make of one."""

import functools
import itertools
from pathlib import Path

from PIL import Image, ImageEnhance, ImageOps

SAMPLES = Path(__file__).resolve().parents[2] / "samples"

COPIES = {
    "resaved": lambda photo: photo,
    "halved": lambda photo: photo.resize((photo.width // 2, photo.height // 2)),
    "enlarged": lambda photo: photo.resize((700, 525)),
    "stretched": lambda photo: photo.resize((150, 200)),
    "brightened": lambda photo: ImageEnhance.Brightness(photo).enhance(1.25),
    "gray": lambda photo: photo.convert("L"),
    "mirrored": ImageOps.mirror,
    "turned": lambda photo: photo.transpose(Image.Transpose.ROTATE_90),
    "upside_down": lambda photo: photo.transpose(Image.Transpose.ROTATE_180),
}


@functools.cache
def photographs():
    """The quarters of four samples, each of 160x120."""
    names = "animals/cat", "food/coffee", "people/astronaut", "people/cameraman"
    wholes = [Image.open(SAMPLES / f"photos/{name}.jpg").convert("RGB").resize((320, 240)) for name in names]
    return [whole.crop((x, y, x + 160, y + 120)) for whole, x, y in itertools.product(wholes, (0, 160), (0, 120))]
