"""Draw the images, YOLO outlines and masks in this folder. Needs Pillow."""

import math
import random
from pathlib import Path

from PIL import Image, ImageDraw

Point = tuple[float, float]

HERE = Path(__file__).parent
WIDTH, HEIGHT, FINENESS = 320, 240, 4
SPLITS = {"train": 4, "val": 2}
PLACES = [(68, 66), (162, 72), (254, 64), (66, 174), (160, 170), (252, 176)]
COLORS = ["#e8590c", "#1971c2", "#2f9e44", "#9c36b5", "#c2255c", "#0c8599"]


def around(radii: list[float]) -> list[Point]:
    """Points at equal angles, with these distances from the centre."""
    turn = 2 * math.pi / len(radii)
    return [(radius * math.cos(index * turn), radius * math.sin(index * turn)) for index, radius in enumerate(radii)]


SHAPES: dict[str, list[Point]] = {
    "disc": around([0.8] * 24),
    "triangle": around([1.0] * 3),
    "star": around([1.0, 0.45] * 5),
    "arrow": [(1, 0), (0.1, 0.75), (0.1, 0.3), (-0.95, 0.3), (-0.95, -0.3), (0.1, -0.3), (0.1, -0.75)],
}


def placed(shape: list[Point], centre: Point, chance: random.Random) -> list[Point]:
    size, angle = chance.uniform(34, 47), chance.uniform(0, 2 * math.pi)
    cos, sin = size * math.cos(angle), size * math.sin(angle)
    return [(centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos) for x, y in shape]


def draw(split: str, name: str) -> None:
    chance = random.Random(name)
    size = (WIDTH * FINENESS, HEIGHT * FINENESS)
    shade = Image.linear_gradient("L").resize(size)
    image = Image.composite(Image.new("RGB", size, "#c5d3e0"), Image.new("RGB", size, "#f6f1e7"), shade)
    mask = Image.new("L", size)
    rows = []
    for centre, color in zip(chance.sample(PLACES, 4), chance.sample(COLORS, 4), strict=True):
        kind = chance.randrange(len(SHAPES))
        outline = placed(list(SHAPES.values())[kind], centre, chance)
        fine = [(x * FINENESS, y * FINENESS) for x, y in outline]
        ImageDraw.Draw(image).polygon(fine, fill=color)
        ImageDraw.Draw(mask).polygon(fine, fill=kind + 1)
        rows.append(f"{kind} " + " ".join(f"{x / WIDTH:.4f} {y / HEIGHT:.4f}" for x, y in outline) + "\n")

    for folder in ("images", "labels", "masks"):
        (HERE / folder / split).mkdir(parents=True, exist_ok=True)
    image.reduce(FINENESS).save(HERE / "images" / split / f"{name}.jpg", quality=85)
    mask.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST).save(HERE / "masks" / split / f"{name}.png", optimize=True)
    (HERE / "labels" / split / f"{name}.txt").write_text("".join(rows))


def main() -> None:
    for split, count in SPLITS.items():
        for number in range(count):
            draw(split, f"{split}{number}")
    (HERE / "data.yaml").write_text(f"train: images/train\nval: images/val\nnames: [{', '.join(SHAPES)}]\n")


if __name__ == "__main__":
    main()
