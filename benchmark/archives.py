"""Times `augmill run` from a zip, a tar and a gzipped tar, beside the same run from the unpacked folder.

It runs in the peers' environment: build-peers/bin/python benchmark/archives.py PHOTOS
"""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from inputs import parse_staging_arguments, write_boxes

RECIPES = "classification", "detection"


def stage_dataset(source: Path, count: int, folder: Path) -> None:
    """A YOLO dataset. A small source is repeated."""
    photos = sorted(file for file in source.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    if not photos:
        sys.exit(f"there are no JPEGs in {source}")
    for part in "images", "labels":
        (folder / part).mkdir(parents=True)
    for number, photo in zip(range(count), itertools.cycle(photos)):
        shutil.copyfile(photo, folder / f"images/{number:06}.jpg")
        write_boxes(folder / f"labels/{number:06}.txt")
    (folder / "classes.txt").write_text("".join(f"class{label}\n" for label in range(7)))


def pack(folder: Path) -> dict[str, Path]:
    stored = folder.with_name("stored.zip")
    with zipfile.ZipFile(stored, "w") as archive:
        for file in sorted(folder.rglob("*")):
            archive.write(file, file.relative_to(folder))
    kinds = {"zip, deflated": "zip", "tar": "tar", "tar.gz": "gztar"}
    packed = {name: Path(shutil.make_archive(str(folder), kind, folder)) for name, kind in kinds.items()}
    return {"folder": folder, "zip, stored": stored, **packed}


def time_run(recipe: str, source: Path, output: Path, options: argparse.Namespace) -> float:
    command = [options.build / "augmill", "run", recipe, source, output, f"--jobs={options.jobs}", "--quiet"]
    start = time.monotonic()
    subprocess.run(command, check=True, env=os.environ | {"TMPDIR": str(output.parent)})
    seconds = time.monotonic() - start
    shutil.rmtree(output)
    return seconds


def main() -> None:
    options = parse_staging_arguments(__doc__, count=1000, rounds=5)

    print("| recipe | INPUT | images a second | speed over the folder's (range) |\n" + "| --- " * 4 + "|")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        stage_dataset(options.photos, options.count, Path(scratch, "set"))
        sources = pack(Path(scratch, "set"))
        for recipe in RECIPES:
            seconds: dict[str, list[float]] = {name: [] for name in sources}
            for _, (name, source) in itertools.product(range(options.rounds), sources.items()):
                seconds[name].append(time_run(recipe, source, Path(scratch, "out"), options))
            for name, times in seconds.items():
                ratios = [folder / packed for folder, packed in zip(seconds["folder"], times, strict=True)]
                ratio = f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
                rate = options.count / statistics.median(times)
                print(f"| {recipe} | {name} | {rate:.0f} | {ratio if name != 'folder' else ''} |")


if __name__ == "__main__":
    main()
