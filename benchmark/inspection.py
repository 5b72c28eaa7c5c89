"""Times `augmill inspect` beside CleanVision and imagededup, on a folder of photographs and some planted copies.

It runs in the peers' environment: build-peers/bin/python benchmark/inspection.py PHOTOS
"""

import argparse
import contextlib
import importlib
import io
import itertools
import json
import logging
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from unittest import mock

from inputs import parse_staging_arguments
from PIL import Image, ImageEnhance, ImageOps

Groups = list[Iterable[str]]  # Of images that a tool takes for duplicates.
COPIES: list[Callable[[Image.Image], Image.Image]] = [
    lambda photo: photo,
    lambda photo: photo.reduce(2),
    lambda photo: ImageEnhance.Brightness(photo).enhance(1.2),
    lambda photo: photo.convert("L"),
    ImageOps.mirror,
]


def stage_photos(source: Path, count: int, folder: Path) -> set[str]:
    """Every tenth photograph gets a copy, whose names this returns. A small source is repeated in different crops."""
    files = sorted(file for file in source.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    if not files:
        sys.exit(f"there are no JPEGs in {source}")
    planted = set()
    for number, file in zip(range(count), itertools.cycle(files)):
        target, repeat = folder / f"{number:06}.jpg", number // len(files)
        if repeat == 0:
            target.write_bytes(file.read_bytes())
        else:
            photo = Image.open(file).convert("RGB")
            left, top = photo.width * (repeat % 4) // 16, photo.height * (repeat // 4 % 4) // 16
            photo.crop((left, top, photo.width, photo.height)).resize(photo.size).save(target, quality=90)
        if number % 10 == 0:
            copy = target.with_stem(f"{target.stem}_copy")
            COPIES[number // 10 % len(COPIES)](Image.open(target).convert("RGB")).save(copy, quality=75)
            planted.add(copy.name)
    return planted


def augmill(folder: Path, options: argparse.Namespace) -> Groups:
    command = [options.build / "augmill", "inspect", folder, "--images={id}.jpg", "--json", f"--jobs={options.jobs}"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return [(note["input"], note["other"]) for note in report["notes"] if "other" in note]


def cleanvision(folder: Path, options: argparse.Namespace) -> Groups:
    lab = importlib.import_module("cleanvision").Imagelab(data_path=str(folder))
    lab.find_issues(n_jobs=options.jobs, verbose=False)
    return [*lab.info["near_duplicates"]["sets"], *lab.info["exact_duplicates"]["sets"]]


def imagededup(folder: Path, options: argparse.Namespace) -> Groups:
    """Its perceptual hash, which finds duplicates and nothing else."""
    hasher = importlib.import_module("imagededup.methods").PHash(verbose=False)
    found = hasher.find_duplicates(image_dir=str(folder), num_enc_workers=options.jobs, num_dist_workers=options.jobs)
    return [(name, *others) for name, others in found.items()]


def count_found(planted: set[str], groups: Groups) -> int:
    names = [{Path(name).name for name in group} for group in groups]
    return len({copy for group in names for copy in group & planted if copy.replace("_copy", "") in group})


def main() -> None:
    options = parse_staging_arguments(__doc__, count=2000, rounds=3)
    for module in "imagededup.methods.cnn", "imagededup.utils.models":
        sys.modules[module] = mock.Mock()  # Only these need torch, and the hashes do not use them.
    for module in "cleanvision", "imagededup.methods":
        importlib.import_module(module)  # So that the imports are not timed.
    logging.disable(logging.INFO)

    tools = augmill, cleanvision, imagededup
    seconds: dict[str, list[float]] = {tool.__name__: [] for tool in tools}
    found = {}
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        planted = stage_photos(options.photos, options.count, Path(scratch))
        for _, tool in itertools.product(range(options.rounds), tools):
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
                start = time.monotonic()
                groups = tool(Path(scratch), options)
                seconds[tool.__name__].append(time.monotonic() - start)
            found[tool.__name__] = count_found(planted, groups)

    print("| tool | images a second | augmill's speed over it (range) | copies found |\n" + "| --- " * 4 + "|")
    for name, times in seconds.items():
        ratios = [theirs / ours for ours, theirs in zip(seconds["augmill"], times, strict=True)]
        ratio = (
            f"{statistics.median(ratios):.1f}x ({min(ratios):.1f} to {max(ratios):.1f})" if name != "augmill" else ""
        )
        rate = (options.count + len(planted)) / statistics.median(times)
        print(f"| {name} | {rate:.0f} | {ratio} | {found[name]} of {len(planted)} |")


if __name__ == "__main__":
    main()
