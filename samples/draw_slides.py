"""Draw slides/: synthetic images of cells, with a black and white mask for each class. Needs Pillow."""

import math
import random
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter

FOLDER = Path(__file__).parent / "slides"
SIZE = (192, 144)
PLACES = [(36, 38), (96, 36), (156, 40), (38, 106), (98, 108), (154, 104)]
# The colour and the radius of each class, in the order of drawing.
CLASSES = {"cell": ("#6f8f9c", 25), "nucleus": ("#c5cdf0", 10)}


def blob(x: float, y: float, radius: float, chance: random.Random) -> list[tuple[float, float]]:
    lobes, phase = chance.choice([2, 3]), chance.uniform(0, math.tau)
    angles = [math.tau * step / 40 for step in range(40)]
    radii = [radius * (1 + 0.13 * math.sin(lobes * angle + phase)) for angle in angles]
    return [(x + r * math.cos(angle), y + r * math.sin(angle)) for angle, r in zip(angles, radii, strict=True)]


def draw(name: str) -> None:
    chance = random.Random(name)
    image = Image.new("RGB", SIZE, "#343c4c")
    centres = [(x + chance.uniform(-6, 6), y + chance.uniform(-6, 6)) for x, y in chance.sample(PLACES, 4)]
    for kind, (color, radius) in CLASSES.items():
        mask = Image.new("L", SIZE)
        for x, y in centres:
            ImageDraw.Draw(mask).polygon(blob(x, y, radius * chance.uniform(0.75, 1), chance), fill=255)
        image.paste(color, mask=mask)
        mask.save(FOLDER / "outlines" / f"{name}_{kind}.png", optimize=True)
    image.filter(ImageFilter.GaussianBlur(0.8)).save(FOLDER / "scans" / f"{name}.jpg", quality=85)


def main() -> None:
    for folder in ("scans", "outlines"):
        (FOLDER / folder).mkdir(parents=True, exist_ok=True)
    for patient in range(1, 4):
        for view in "ab":
            draw(f"patient{patient}_{view}")


if __name__ == "__main__":
    main()
