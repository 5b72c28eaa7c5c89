"""Makes a workload's input folder from a folder of JPEGs."""

import itertools
import random
import shutil
import sys
from pathlib import Path
from typing import Any

from workloads import Workload, masks_beside


def read_image(file: Path) -> Any:
    import cv2

    image = cv2.imread(str(file))
    if image is None:
        sys.exit(f"cannot read {file}")
    return image


def write_mask(image: Path, target: Path) -> None:
    """Eight ellipses of different classes, on a background of 0."""
    import cv2

    mask = 0 * read_image(image)[..., 0]
    height, width = mask.shape
    rng = random.Random(target.name)
    for label in range(1, 9):
        centre = rng.randrange(width), rng.randrange(height)
        axes = 1 + rng.randrange(1 + width // 4), 1 + rng.randrange(1 + height // 4)
        cv2.ellipse(mask, centre, axes, rng.uniform(0, 180), 0, 360, [label], cv2.FILLED)
    cv2.imwrite(str(target), mask)


def write_boxes(target: Path) -> None:
    """Seven, as an image of COCO has on average."""
    rng = random.Random(target.name)
    boxes = [[rng.uniform(*span) for span in [(0.2, 0.8)] * 2 + [(0.05, 0.4)] * 2] for _ in range(7)]
    target.write_text("".join(f"{label} {x:.6f} {y:.6f} {w:.6f} {h:.6f}\n" for label, (x, y, w, h) in enumerate(boxes)))


def write_png(image: Path, target: Path) -> None:
    import cv2

    cv2.imwrite(str(target), read_image(image))


def stage_inputs(work: Workload, source: Path, count: int, target: Path) -> Path:
    """Puts `count` images into one folder, going round the source again if it has fewer."""
    files = sorted(file for file in source.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    if not files:
        sys.exit(f"there are no JPEGs in {source}")
    target.mkdir()
    images = target / "images" if work.boxes else target
    if work.masks:
        masks_beside(target).mkdir()
    if work.boxes:
        images.mkdir()
        (target / "labels").mkdir()
    for number, file in zip(range(count), itertools.cycle(files)):
        (write_png if work.png else shutil.copyfile)(file, images / f"{number:06}{work.suffix}")
        if work.boxes:
            write_boxes(target / "labels" / f"{number:06}.txt")
        if work.masks:
            write_mask(file, masks_beside(target) / f"{number:06}.png")
    return target
