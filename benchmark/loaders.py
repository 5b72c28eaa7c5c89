"""Times augmill's Loader beside its peers, from files to batches in memory, and prints a table.

It runs in the peers' environments, with the wheel installed: build-peers/bin/python benchmark/loaders.py PHOTOS PHOTOS
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from inputs import stage_inputs
from peers import OFFLINE
from workloads import HUE_DEGREES, WORKLOADS, Workload

BATCH, IMAGES, EPOCHS = 16, 480, 3
PEERS = {"classify": ("albumentationsx", "dali"), "mosaic": ("ultralytics",)}
Epoch = Callable[[], Iterable[Any]]


def with_augmill(work: Workload, source: Path, jobs: int) -> Epoch:
    import augmill

    return augmill.Loader(work.recipe(), source, batch_size=BATCH, jobs=jobs).__iter__


def through_torch(dataset: Any, jobs: int) -> Epoch:
    from torch.utils.data import DataLoader

    collate = getattr(dataset, "collate_fn", None)
    loader = DataLoader(dataset, BATCH, shuffle=True, num_workers=jobs, persistent_workers=True, collate_fn=collate)
    return lambda: loader


def with_albumentationsx(work: Workload, source: Path, jobs: int) -> Epoch:
    import albumentations as alb
    import cv2

    cv2.setNumThreads(0)
    files = sorted(source.iterdir())
    crop = alb.RandomResizedCrop((work.side, work.side), interpolation=cv2.INTER_AREA)
    colour = alb.HueSaturationValue((-HUE_DEGREES / 2, HUE_DEGREES / 2), (-30, 30), (-30, 30), p=1)
    compose = alb.Compose([crop, alb.HorizontalFlip(), colour])

    class Photographs:
        def __len__(self) -> int:
            return len(files)

        def __getitem__(self, index: int) -> Any:
            return compose(image=cv2.imread(str(files[index]), cv2.IMREAD_COLOR_RGB))["image"]

    return through_torch(Photographs(), jobs)


def with_dali(work: Workload, source: Path, jobs: int) -> Epoch:
    from nvidia import dali

    fn, pipeline = dali.fn, dali.Pipeline(batch_size=BATCH, num_threads=jobs, device_id=None)
    with pipeline:
        files = fn.readers.file(files=list(map(str, source.iterdir())), random_shuffle=True, initial_fill=BATCH)[0]
        crops = fn.resize(fn.decoders.image_random_crop(files, random_area=[0.08, 1]), size=[work.side, work.side])
        hue, saturation, value = (
            fn.random.uniform(range=span) for span in ([-HUE_DEGREES, HUE_DEGREES], [0.7, 1.3], [0.7, 1.3])
        )
        mirrored = fn.flip(crops, horizontal=fn.random.coin_flip())
        pipeline.set_outputs(fn.hsv(mirrored, hue=hue, saturation=saturation, value=value))
    pipeline.build()
    return lambda: (pipeline.run() for _ in range(IMAGES // BATCH))


def with_ultralytics(work: Workload, source: Path, jobs: int) -> Epoch:
    sys.modules["albumentations"] = None  # type: ignore[assignment]  # Its optional steps stay off.
    from ultralytics.cfg import get_cfg
    from ultralytics.data import YOLODataset

    data = {"names": dict(enumerate("abcdefg")), "channels": 3}
    images = str(source / "images")
    return through_torch(
        YOLODataset(images, imgsz=work.side, augment=True, hyp=get_cfg(), batch_size=BATCH, data=data), jobs
    )


def time_one(tool: str, name: str, source: str, jobs: str) -> float:
    """Images a second, after an epoch that is not timed."""
    tools = {
        "augmill": with_augmill,
        "albumentationsx": with_albumentationsx,
        "dali": with_dali,
        "ultralytics": with_ultralytics,
    }
    epoch = tools[tool](WORKLOADS[name], Path(source), int(jobs))
    ends = []
    for _ in range(1 + EPOCHS):
        if sum(1 for _ in epoch()) != IMAGES // BATCH:
            sys.exit(f"{tool} made another number of batches")
        ends.append(time.monotonic())
    return EPOCHS * IMAGES / (ends[-1] - ends[0])


def compare(name: str, source: Path, options: argparse.Namespace) -> None:
    rates: dict[str, list[float]] = {tool: [] for tool in ("augmill", *PEERS[name])}
    for _ in range(options.rounds):
        for tool, runs in rates.items():
            python = options.peers_x / "bin" / "python" if tool == "albumentationsx" else sys.executable
            command: list[str | Path] = [python, __file__, "--one", tool, name, source, str(options.jobs)]
            runs.append(float(subprocess.check_output(command, env=os.environ | OFFLINE).split()[-1]))
    for tool, runs in rates.items():
        ratios = [ours / theirs for ours, theirs in zip(rates["augmill"], runs, strict=True)]
        ratio = (
            f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})" if tool != "augmill" else ""
        )
        print(f"| `{name}` | {tool} | {statistics.median(runs):.0f} | {ratio} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PEERS:
        parser.add_argument(name, type=Path, help="a folder of JPEGs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers-x", type=Path, default=Path(__file__).resolve().parents[1] / "build-peers-x")
    options = parser.parse_args()

    print("| workload | tool | images a second | augmill's speed over it (range) |\n" + "| --- " * 4 + "|")
    for name in PEERS:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            compare(name, stage_inputs(WORKLOADS[name], getattr(options, name), IMAGES, Path(scratch) / "in"), options)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--one"]:
        print(time_one(*sys.argv[2:]))
    else:
        main()
