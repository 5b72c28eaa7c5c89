"""Times the `full` workload without its colour step on 16-bit TIFFs, from folder to folder, beside Albumentations.

It runs in the peers' environment: build-peers/bin/python benchmark/deep.py PHOTOS
"""

import argparse
import itertools
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from workloads import ELASTIC_ALPHA, ELASTIC_SIGMA, HSV, WORKLOADS

WORK = WORKLOADS["full"]
UNCOMPRESSED = [cv2.IMWRITE_TIFF_COMPRESSION, 1]


@cache
def albumentations_pipeline() -> Any:
    os.environ.update(NO_ALBUMENTATIONS_UPDATE="1", ALBUMENTATIONS_NO_TELEMETRY="1", ALBUMENTATIONS_OFFLINE="1")
    import albumentations as alb

    reflect = cv2.BORDER_REFLECT
    return alb.Compose(
        [
            alb.Resize(WORK.side, WORK.side, interpolation=cv2.INTER_AREA),
            alb.Affine(rotate=(-15, 15), scale=(0.9, 1.1), keep_ratio=True, border_mode=reflect, p=1),
            alb.GaussianBlur(sigma_limit=(0.5, 1.5), blur_limit=(5, 5), p=1),
            alb.ElasticTransform(ELASTIC_ALPHA * ELASTIC_SIGMA, ELASTIC_SIGMA, border_mode=reflect, p=1),
        ]
    )


def augment(output: Path, source: Path) -> None:
    image = albumentations_pipeline()(image=cv2.imread(str(source), cv2.IMREAD_UNCHANGED))["image"]
    if image.dtype != np.uint16:
        raise TypeError(f"Albumentations gave {image.dtype}")
    cv2.imwrite(str(output / source.name), image, UNCOMPRESSED)


def stage_inputs(photos: Path, flag: int, folder: Path) -> list[Path]:
    """Photographs, with noise in the low byte."""
    folder.mkdir()
    random = np.random.default_rng(1)
    for number, photo in zip(range(WORK.outputs // 2), itertools.cycle(sorted(photos.rglob("*.[jJ][pP]*[gG]")))):
        image = np.asarray(cv2.imread(str(photo), flag), np.uint16) << 8
        noise = random.integers(0, 256, image.shape, np.uint16)
        cv2.imwrite(str(folder / f"{number:06}.tif"), image | noise, UNCOMPRESSED)
    return sorted(folder.iterdir())


def rate_of(run: Callable[[], object], output: Path, count: int) -> float:
    output.mkdir()
    start = time.monotonic()
    run()
    seconds = time.monotonic() - start
    if len(list(output.glob("*.tif"))) != count:
        raise RuntimeError(f"there are not {count} images in {output}")
    shutil.rmtree(output)
    return count / seconds


def print_row(name: str, flag: int, scratch: Path, options: argparse.Namespace) -> None:
    inputs, output, recipe = (
        stage_inputs(options.photos, flag, scratch / "in"),
        scratch / "out",
        scratch / "recipe.json",
    )
    recipe.write_text(json.dumps({"seed": 1, "pipeline": [step for step in WORK.steps() if step != HSV]}))
    command = [options.build / "augmill", "run", recipe, scratch / "in", output, "--quiet", "--jobs", str(options.jobs)]
    with multiprocessing.get_context("fork").Pool(options.jobs) as pool:
        runs: list[Callable[[], object]] = [
            partial(subprocess.run, command, check=True),
            partial(pool.map, partial(augment, output), inputs, 8),
        ]
        rounds = [[rate_of(run, output, len(inputs)) for run in runs] for _ in range(options.rounds + 1)][1:]
    ratios = [ours / theirs for ours, theirs in rounds]
    rates = " | ".join(f"{statistics.median(column):.0f}" for column in zip(*rounds, strict=True))
    print(f"| {name} | {rates} | {statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}) |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="after one that warms up")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for inputs and outputs (%(default)s)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    albumentations_pipeline()  # The workers inherit it, so its import is not timed.
    print("| images | augmill, outputs a second | Albumentations | ratio (range) |\n" + "| --- " * 4 + "|")
    for name, flag in [("16-bit gray", cv2.IMREAD_GRAYSCALE), ("16-bit RGB", cv2.IMREAD_COLOR)]:
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            print_row(name, flag, Path(scratch), options)


if __name__ == "__main__":
    main()
