"""Times conversion beside supervision, and tiling beside SAHI, from folder to folder.

It runs in the peers' environment: build-peers/bin/python benchmark/datasets.py PHOTOS LARGE_PHOTOS
"""

import argparse
import itertools
import json
import logging
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

os.environ.update(TQDM_DISABLE="1", YOLO_OFFLINE="true")

import supervision as sv
from inputs import write_coco
from sahi.slicing import slice_coco

TILE, OVERLAP = 640, 128


@dataclass
class Job:
    name: str
    arguments: list[str | Path]  # Of `augmill convert`, before OUTPUT.
    peer: str
    run_peer: Callable[[Path], object]


def stage_coco(photos: Path, count: int, objects: int, folder: Path) -> Path:
    """The photographs in turn, with random polygons."""
    (folder / "images").mkdir(parents=True)
    for number, photo in zip(range(1, count + 1), itertools.cycle(sorted(photos.rglob("*.[jJ][pP]*[gG]")))):
        shutil.copy(photo, folder / f"images/{number:06}.jpg")
    write_coco(folder, objects)
    return folder


def coco_to_yolo(folder: Path, output: Path) -> None:
    dataset = sv.DetectionDataset.from_coco(str(folder / "images"), str(folder / "coco.json"))
    dataset.as_yolo(str(output / "images"), str(output / "labels"), str(output / "data.yaml"))


def yolo_to_coco(folder: Path, output: Path) -> None:
    paths = [str(folder / name) for name in ("images/train", "labels/train", "data.yaml")]
    sv.DetectionDataset.from_yolo(*paths).as_coco(str(output / "images"), str(output / "coco.json"))


def slice_images(folder: Path, output: Path) -> None:
    slice_coco(
        str(folder / "coco.json"),
        str(folder / "images"),
        "tiles",
        str(output),
        slice_height=TILE,
        slice_width=TILE,
        overlap_height_ratio=OVERLAP / TILE,
        overlap_width_ratio=OVERLAP / TILE,
        out_ext=".jpg",
    )


def stage_jobs(options: argparse.Namespace, scratch: Path) -> list[Job]:
    def as_input(folder: Path) -> list[str | Path]:
        return [folder / "images", "--annotations", folder / "coco.json"]

    coco = stage_coco(options.photos, options.images, 8, scratch / "coco")
    large = stage_coco(options.large_photos, 8, 200, scratch / "large")
    yolo = scratch / "yolo"
    subprocess.run([options.augmill, "convert", *as_input(coco), yolo, "--to", "yolo", "--quiet"], check=True)
    tile = "/tile=" + json.dumps({"width": TILE, "height": TILE, "overlap": OVERLAP})
    return [
        Job("COCO to YOLO", [*as_input(coco), "--to", "yolo"], "supervision", partial(coco_to_yolo, coco)),
        Job("YOLO to COCO", [yolo / "data.yaml", "--to", "coco"], "supervision", partial(yolo_to_coco, yolo)),
        Job("COCO in tiles", [*as_input(large), "--to", "coco", "--set", tile], "SAHI", partial(slice_images, large)),
    ]


def rate_of(run: Callable[[Path], object], output: Path) -> tuple[float, int]:
    start = time.monotonic()
    run(output)
    seconds = time.monotonic() - start
    count = len(list(output.rglob("*.jpg")))
    shutil.rmtree(output)
    return count / seconds, count


def print_row(job: Job, output: Path, options: argparse.Namespace) -> None:
    def run_augmill(folder: Path) -> None:
        subprocess.run([options.augmill, "convert", *job.arguments, folder, "--quiet"], check=True)

    rounds = [[rate_of(run, output) for run in (run_augmill, job.run_peer)] for _ in range(options.rounds + 1)][1:]
    counts = {count for both in rounds for _, count in both}
    if len(counts) != 1:
        raise RuntimeError(f"{job.name}: the runs wrote {sorted(counts)} images")
    rates = [(ours, theirs) for (ours, _), (theirs, _) in rounds]
    ratios = [ours / theirs for ours, theirs in rates]
    ours, theirs = (statistics.median(column) for column in zip(*rates, strict=True))
    spread = f"{statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})"
    print(f"| {job.name} | {counts.pop()} | {ours:.0f} | {job.peer} | {theirs:.0f} | {spread} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs, to convert")
    parser.add_argument("large_photos", type=Path, help="a folder of JPEGs of several megapixels, to tile")
    parser.add_argument("--images", type=int, default=2000, help="to convert (%(default)s)")
    parser.add_argument("--rounds", type=int, default=5, help="after one that warms up")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for inputs and outputs (%(default)s)")
    parser.add_argument("--augmill", type=Path, default=Path(__file__).resolve().parents[1] / "build/augmill")
    options = parser.parse_args()
    logging.disable(logging.INFO)
    print("| job | images written | augmill, images a second | peer | its images a second | ratio (range) |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        for job in stage_jobs(options, Path(scratch)):
            print_row(job, Path(scratch) / "out", options)


if __name__ == "__main__":
    main()
