"""Times WebDataset to WebDataset beside the webdataset package with Albumentations, and tars beside files.

It runs in the peers' environment: build-peers/bin/python benchmark/webdatasets.py PHOTOS
"""

import argparse
import itertools
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from peers import OFFLINE, compose_albumentations
from workloads import QUALITY, WORKLOADS, Workload

os.environ.update(OFFLINE)

import cv2
import numpy as np
import webdataset as wds

CLASSES = 10
TARS_A_JOB = 4  # The peer's processes take whole tars, so they need several each to end together.

Run = Callable[[Path], object]


def stage_inputs(photos: Path, count: int, tars: int, folder: Path) -> None:
    """The photographs in turn, both in class folders and in tars, which the webdataset package writes."""
    (folder / "tars").mkdir()
    pattern = str(folder / "tars/train-%06d.tar")
    with wds.ShardWriter(pattern, maxcount=-(-count // tars), verbose=0) as writer:
        for number, photo in zip(range(count), itertools.cycle(sorted(photos.rglob("*.[jJ][pP]*[gG]")))):
            file = folder / f"files/{number % CLASSES}/{number:06}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(photo, file)
            writer.write({"__key__": file.stem, "jpg": photo.read_bytes(), "cls": number % CLASSES})


def augment_tar(work: Workload, output: Path, tar: Path) -> None:
    """Writes one tar for each tar that it reads, so it does not shuffle between them as augmill does."""
    compose = compose_albumentations(work)
    with wds.TarWriter(str(output / tar.name)) as writer:
        for sample in wds.DataPipeline(wds.SimpleShardList([str(tar)]), wds.tarfile_to_samples()):
            image = cv2.imdecode(np.frombuffer(sample["jpg"], np.uint8), cv2.IMREAD_COLOR)
            for copy in range(work.copies):
                _, jpeg = cv2.imencode(".jpg", compose(image=image)["image"], [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
                writer.write({"__key__": f"{sample['__key__']}_{copy}", "jpg": jpeg.tobytes(), "cls": sample["cls"]})


def run_peer(work: Workload, tars: Path, jobs: int, output: Path) -> None:
    output.mkdir()
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        pool.map(partial(augment_tar, work, output), sorted(tars.iterdir()), chunksize=1)


def count_images(output: Path) -> int:
    count = len(list(output.rglob("*.jpg")))
    for path in output.glob("*.tar"):
        with tarfile.open(path) as tar:
            count += sum(name.endswith(".jpg") for name in tar.getnames())
    return count


def rate_of(run: Run, output: Path, expected: int) -> float:
    start = time.monotonic()
    run(output)
    seconds = time.monotonic() - start
    if (count := count_images(output)) != expected:
        raise RuntimeError(f"{run} wrote {count} images, not {expected}")
    shutil.rmtree(output)
    return expected / seconds


def print_rows(name: str, scratch: Path, options: argparse.Namespace) -> None:
    work, recipe = WORKLOADS[name], scratch / "recipe.json"
    recipe.write_text(json.dumps(work.recipe()))
    compose_albumentations(work)  # So that the import is not timed.

    def run_augmill(source: str, to: str, output: Path) -> None:
        flags = ["--to", to, "--quiet", f"--jobs={options.jobs}"]
        subprocess.run([options.augmill, "run", recipe, scratch / source, output, *flags], check=True)

    runs: dict[str, Run] = {
        "augmill, tars to tars": partial(run_augmill, "tars", "webdataset"),
        "augmill, files to tars": partial(run_augmill, "files", "webdataset"),
        "augmill, files to files": partial(run_augmill, "files", "folders"),
        "webdataset with Albumentations": partial(run_peer, work, scratch / "tars", options.jobs),
    }
    expected = options.images * work.copies
    rounds = [[rate_of(run, scratch / "out", expected) for run in runs.values()] for _ in range(options.rounds + 1)][1:]
    for column, who in enumerate(runs):
        ratios = [rates[0] / rates[column] for rates in rounds]
        spread = f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})" if column else ""
        print(
            f"| `{name}` | {who} | {statistics.median(rates[column] for rates in rounds):.0f} | {spread} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--images", type=int, default=4000, help="to augment (%(default)s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="after one that warms up")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for inputs and outputs (%(default)s)")
    parser.add_argument("--augmill", type=Path, default=Path(__file__).resolve().parents[1] / "build/augmill")
    options = parser.parse_args()
    print("| workload | tool | outputs a second | the speed of tars to tars over it (range) |\n" + "| --- " * 4 + "|")
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        stage_inputs(options.photos, options.images, TARS_A_JOB * options.jobs, Path(scratch))
        for name in "classify", "full":
            print_rows(name, Path(scratch), options)


if __name__ == "__main__":
    main()
