"""Times augmill's Loader beside its peers, from files to batches in memory, and prints a table.

It runs in the peers' environments, with the wheel installed: build-peers/bin/python benchmark/loaders.py PHOTOS PHOTOS

Each tool has a process of its own, which first makes one epoch that is not timed. The processes then take turns.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from inputs import stage_inputs
from peers import OFFLINE
from workloads import FLIP, WORKLOADS

IMAGES = 768
LEAST_SECONDS = 1.5  # Of one turn, which is whole epochs.
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
SHAPES = {"classify": (64, 3, 224, 224), "mosaic": (16, 3, 640, 640)}  # Of a batch.
CROP_BATCH, _, CROP_SIDE, _ = SHAPES["classify"]
MOSAIC_BATCH, _, MOSAIC_SIDE, _ = SHAPES["mosaic"]
PEERS = {
    "classify": ("turboloader", "turboloader-raw", "albumentationsx", "dali"),
    "mosaic": ("ultralytics", "ultralytics-ram"),
}
CACHED, UNCACHED = "augmill", "augmill, cache=False"

# Gives the images of each batch, for the number of an epoch.
Epoch = Callable[[int], Iterable[Any]]


def with_augmill(name: str, source: Path, jobs: int, cache: str | bool) -> Epoch:
    import augmill

    recipe = WORKLOADS[name].recipe() | {"output": {"layout": "channels_first"}}
    if name == "classify":
        recipe["pipeline"] = [{"op": "random_resized_crop", "width": CROP_SIDE, "height": CROP_SIDE}, FLIP]
        recipe["output"] |= {"dtype": "float32", "mean": MEAN, "std": STD}
    loader = augmill.Loader(recipe, source, batch_size=SHAPES[name][0], jobs=jobs, cache=cache)
    return lambda number: (batch.images for batch in loader.epoch(number))


def with_turboloader(source: Path, jobs: int, raw: bool = False) -> Epoch:
    """It reads a tar of JPEGs, or with `raw` its own file of pixels, which holds each image resized to 256x256."""
    import turboloader

    archive = source.with_name(f"for-{os.getpid()}.tar")
    with tarfile.open(archive, "w", format=tarfile.USTAR_FORMAT) as tar:
        for file in sorted(source.iterdir()):
            tar.add(file, file.name)
    if raw:
        turboloader.preprocess_to_tbl(str(archive), str(archive.with_suffix(".tbl")), 256, num_workers=jobs)
    loader = turboloader.DataLoader(
        str(archive.with_suffix(".tbl") if raw else archive),
        batch_size=CROP_BATCH,
        image_size=CROP_SIDE,
        num_workers=jobs,
        shuffle=True,
        train_aug=True,
        transform=turboloader.ImageNetNormalize(),
        output_format="pytorch",
    )

    def epoch(number: int) -> Iterable[Any]:
        loader.set_epoch(number)
        return (batch[0] for batch in loader)

    return epoch


def torch_loader(dataset: Any, batch_size: int, jobs: int) -> Any:
    from torch.utils.data import DataLoader

    collate = getattr(dataset, "collate_fn", None)
    return DataLoader(dataset, batch_size, shuffle=True, num_workers=jobs, persistent_workers=True, collate_fn=collate)


def with_albumentationsx(source: Path, jobs: int) -> Epoch:
    import albumentations as alb
    import cv2

    cv2.setNumThreads(0)
    files = sorted(source.iterdir())
    crop = alb.RandomResizedCrop((CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA)
    compose = alb.Compose([crop, alb.HorizontalFlip(), alb.Normalize(MEAN, STD), alb.ToTensorV2()])

    class Photographs:
        def __len__(self) -> int:
            return len(files)

        def __getitem__(self, index: int) -> Any:
            return compose(image=cv2.imread(str(files[index]), cv2.IMREAD_COLOR_RGB))["image"]

    loader = torch_loader(Photographs(), CROP_BATCH, jobs)
    return lambda _: loader


def with_dali(source: Path, jobs: int) -> Epoch:
    import numpy as np
    from nvidia import dali

    fn, pipeline = dali.fn, dali.Pipeline(batch_size=CROP_BATCH, num_threads=jobs, device_id=None)
    with pipeline:
        files = fn.readers.file(files=list(map(str, source.iterdir())), random_shuffle=True, initial_fill=CROP_BATCH)[0]
        crops = fn.resize(fn.decoders.image_random_crop(files, random_area=[0.08, 1]), size=[CROP_SIDE, CROP_SIDE])
        mean, std = ([255 * value for value in values] for values in (MEAN, STD))
        pipeline.set_outputs(fn.crop_mirror_normalize(crops, mean=mean, std=std, mirror=fn.random.coin_flip()))
    pipeline.build()
    return lambda _: (np.asarray(pipeline.run()[0].as_tensor()) for _ in range(IMAGES // CROP_BATCH))


def with_ultralytics(source: Path, jobs: int, cache: str | bool = False) -> Epoch:
    sys.modules["albumentations"] = None  # type: ignore[assignment]  # Its optional steps stay off.
    from ultralytics.cfg import get_cfg
    from ultralytics.data import YOLODataset

    settings = {"imgsz": MOSAIC_SIDE, "batch_size": MOSAIC_BATCH, "augment": True, "hyp": get_cfg(), "cache": cache}
    data = {"names": dict(enumerate("abcdefg")), "channels": 3}
    dataset = YOLODataset(str(source / "images"), data=data, **settings)
    if cache and dataset.cache != cache:
        sys.exit("Ultralytics found too little memory for its cache")
    loader = torch_loader(dataset, MOSAIC_BATCH, jobs)
    return lambda _: (batch["img"] for batch in loader)


def serve(tool: str, name: str, source: str, jobs: str) -> None:
    """Prints the images a second of one turn, for each line of input. The first turn is one epoch."""
    tools: dict[str, Callable[[Path, int], Epoch]] = {
        CACHED: partial(with_augmill, name, cache="auto"),
        UNCACHED: partial(with_augmill, name, cache=False),
        "turboloader": with_turboloader,
        "turboloader-raw": partial(with_turboloader, raw=True),
        "albumentationsx": with_albumentationsx,
        "dali": with_dali,
        "ultralytics": with_ultralytics,
        "ultralytics-ram": partial(with_ultralytics, cache="ram"),
    }
    with redirect_stdout(sys.stderr):
        epoch = tools[tool](Path(source), int(jobs))
    numbers, wanted = itertools.count(), [SHAPES[name]] * (IMAGES // SHAPES[name][0])
    for turn, _ in enumerate(sys.stdin):
        start, images = time.monotonic(), 0
        while images == 0 or (turn > 0 and time.monotonic() - start < LEAST_SECONDS):
            if [tuple(batch.shape) for batch in epoch(next(numbers))] != wanted:
                sys.exit(f"{tool} did not make {len(wanted)} batches of {SHAPES[name]}")
            images += IMAGES
        print(images / (time.monotonic() - start), flush=True)


def take_turn(process: "subprocess.Popen[str]") -> float:
    assert process.stdout is not None
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline() or sys.exit(f"{process.args!r} failed"))


def compare(name: str, source: Path, options: argparse.Namespace) -> None:
    tools = [CACHED, UNCACHED, *(peer for peer in PEERS[name] if options.peers is None or peer in options.peers)]
    with ExitStack() as stack:
        processes, first = [], {}
        for tool in tools:
            python = options.peers_x / "bin" / "python" if tool == "albumentationsx" else sys.executable
            command: list[str | Path] = [python, __file__, "--serve", tool, name, source, str(options.jobs)]
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | OFFLINE)
            processes.append(stack.enter_context(process))
            first[tool] = take_turn(process)
        rounds = [dict(zip(tools, map(take_turn, processes), strict=True)) for _ in range(options.rounds)]

    def speedup(ours: str, tool: str) -> str:
        ratios = [rates[ours] / rates[tool] for rates in rounds]
        return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})" if tool != ours else ""

    for tool in tools:
        rate = statistics.median(rates[tool] for rates in rounds)
        cells = [f"`{name}`", tool, f"{rate:.0f}", f"{first[tool]:.0f}", speedup(CACHED, tool), speedup(UNCACHED, tool)]
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in PEERS:
        parser.add_argument(name, type=Path, help="a folder of JPEGs")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", nargs="*", choices=list(itertools.chain(*PEERS.values())), help="only these")
    parser.add_argument("--peers-x", type=Path, default=Path(__file__).resolve().parents[1] / "build-peers-x")
    options = parser.parse_args()

    print("| workload | tool | images a second | in the first epoch | augmill's speed over it | with cache=False |")
    print("| --- " * 6 + "|")
    for name in PEERS:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
            compare(name, stage_inputs(WORKLOADS[name], getattr(options, name), IMAGES, Path(scratch) / "in"), options)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        main()
