"""Makes a workload's input folder from a folder of JPEGs."""

import argparse
import cmath
import itertools
import json
import os
import random
import shutil
import sys
from pathlib import Path
from typing import Any

from workloads import Workload, masks_beside

COCO_CLASSES = 20


def parse_staging_arguments(description: str | None, count: int, rounds: int) -> argparse.Namespace:
    """The command line of a benchmark that stages one dataset. `count` and `rounds` are its defaults."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--count", type=int, default=count, help="photographs to stage (%(default)s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for the inputs (%(default)s)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    return parser.parse_args()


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


def random_polygon(rng: random.Random, width: int, height: int) -> dict[str, Any]:
    """A COCO annotation of 24 points."""
    radius = rng.uniform(10, min(width, height, 400) / 3)
    centre = complex(rng.uniform(radius, width - radius), rng.uniform(radius, height - radius))
    points = [centre + cmath.rect(radius * rng.uniform(0.7, 1), step * cmath.tau / 24) for step in range(24)]
    xs, ys = [round(point.real, 2) for point in points], [round(point.imag, 2) for point in points]
    size = round(max(xs) - min(xs), 2), round(max(ys) - min(ys), 2)
    return {
        "category_id": rng.randint(1, COCO_CLASSES),
        "segmentation": [[value for point in zip(xs, ys, strict=True) for value in point]],
        "bbox": [min(xs), min(ys), *size],
        "area": size[0] * size[1],
        "iscrowd": 0,
    }


def write_coco(folder: Path, objects: int) -> None:
    """Writes coco.json, with `objects` polygons for each file in images/."""
    from PIL import Image

    rng = random.Random(1)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, file in enumerate(sorted((folder / "images").iterdir()), 1):
        with Image.open(file) as image:
            width, height = image.size
        images.append({"id": number, "file_name": file.name, "width": width, "height": height})
        for _ in range(objects):
            annotations.append({"id": len(annotations) + 1, "image_id": number, **random_polygon(rng, width, height)})
    categories = [{"id": number, "name": f"class{number}"} for number in range(1, COCO_CLASSES + 1)]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "coco.json").write_text(json.dumps(document))


def write_input(work: Workload, image: Path, target: Path) -> None:
    import cv2
    import numpy as np

    if work.coco:
        cv2.imwrite(str(target), cv2.resize(read_image(image), (work.side, work.side), interpolation=cv2.INTER_AREA))
    elif work.reads == ".jpg":
        shutil.copyfile(image, target)
    elif work.reads == ".npy":
        np.save(target, cv2.cvtColor(read_image(image), cv2.COLOR_BGR2RGB))
    else:
        cv2.imwrite(str(target), read_image(image))


def stage_inputs(work: Workload, source: Path, count: int, target: Path) -> Path:
    """Puts `count` images into one folder, going round the source again if it has fewer."""
    files = sorted(file for file in source.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    if not files:
        sys.exit(f"there are no JPEGs in {source}")
    images = target / "images" if work.boxes or work.coco else target
    images.mkdir(parents=True)
    if work.masks:
        masks_beside(target).mkdir()
    if work.boxes:
        (target / "labels").mkdir()
    for number, file in zip(range(count), itertools.cycle(files)):
        image = images / f"{number:06}{work.reads}"
        if number < len(files):
            write_input(work, file, image)
        else:
            shutil.copyfile(image.with_stem(f"{number % len(files):06}"), image)
        if work.boxes:
            write_boxes(target / "labels" / f"{number:06}.txt")
        if work.masks:
            write_mask(file, masks_beside(target) / f"{number:06}.png")
    if work.coco:
        write_coco(target, 8)
    return target
