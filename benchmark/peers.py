"""Runs one workload with one peer, folder to folder, and prints the seconds. Imports and set-up are not timed.

usage: peers.py PEER WORKLOAD INPUT OUTPUT JOBS
"""

import multiprocessing
import os
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from workloads import (
    ELASTIC_ALPHA,
    ELASTIC_SIGMA,
    HUE_DEGREES,
    LETTERBOX_GRAY,
    QUALITY,
    WORKLOADS,
    Workload,
    masks_beside,
)

# No peer calls home, or starts threads besides its jobs.
OFFLINE = {
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "ALBUMENTATIONS_NO_TELEMETRY": "1",
    "ALBUMENTATIONS_OFFLINE": "1",
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
    "OMP_NUM_THREADS": "1",
}

# Makes the named outputs of one input.
Augment = Callable[[str, list[str]], None]
Task = tuple[str, list[str]]


def compose_albumentations(work: Workload, x: bool = False) -> Any:
    """AlbumentationsX has the same import name, so it runs in an environment of its own."""
    import albumentations as alb
    import cv2

    cv2.setNumThreads(0)
    side, reflect = work.side, cv2.BORDER_REFLECT
    colour = alb.HueSaturationValue((-HUE_DEGREES / 2, HUE_DEGREES / 2), (-30, 30), (-30, 30), p=1)
    # AlbumentationsX bends by a coarse grid, which is less work than a smoothed field.
    field = {} if x else {"alpha": ELASTIC_ALPHA * ELASTIC_SIGMA, "sigma": ELASTIC_SIGMA}
    affine = partial(alb.Affine, keep_ratio=True, p=1)
    pipelines = {
        "classify": [alb.RandomResizedCrop((side, side), interpolation=cv2.INTER_AREA), alb.HorizontalFlip(), colour],
        "detect": [
            alb.LongestMaxSize(side),
            alb.PadIfNeeded(side, side, fill=LETTERBOX_GRAY),
            affine(rotate=(-10, 10), scale=(0.5, 1.5), translate_percent=(-0.1, 0.1), fill=LETTERBOX_GRAY),
            alb.HorizontalFlip(),
            colour,
        ],
        "five": [
            alb.Resize(side, side, interpolation=cv2.INTER_AREA),
            colour,
            affine(rotate=(-15, 15), scale=(0.9, 1.1), border_mode=reflect),
            alb.GaussianBlur((5, 5), (0.5, 1.5), p=1),
            alb.ElasticTransform(**field, border_mode=reflect, p=1),
        ],
    }
    return alb.Compose(pipelines[work.kind])


def with_albumentations(work: Workload, quarter: bool = False, x: bool = False) -> Augment:
    import cv2

    compose = compose_albumentations(work, x)

    def augment(source: str, targets: list[str]) -> None:
        inputs = {"image": cv2.imread(source, cv2.IMREAD_REDUCED_COLOR_4 if quarter else cv2.IMREAD_COLOR)}
        if work.masks:
            mask = masks_beside(Path(source).parent) / f"{Path(source).stem}.png"
            inputs["mask"] = cv2.imread(str(mask), cv2.IMREAD_UNCHANGED)
        for target in targets:
            made = compose(**inputs)
            cv2.imwrite(target, made["image"], [] if work.png else [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
            if work.masks:
                cv2.imwrite(f"{target}.png", made["mask"])

    return augment


def with_torchvision(work: Workload) -> Augment:
    import torch
    import torchvision.io as tio
    import torchvision.transforms.v2 as tv

    torch.set_num_threads(1)
    side = work.side
    colour = tv.ColorJitter(brightness=0.3, saturation=0.3, hue=HUE_DEGREES / 360)
    affine = partial(tv.RandomAffine, interpolation=tv.InterpolationMode.BILINEAR)

    def pad_to_square(image: Any) -> Any:
        spare_y, spare_x = (side - length for length in image.shape[1:])
        margins = [spare_x // 2, spare_y // 2, spare_x - spare_x // 2, spare_y - spare_y // 2]
        return tv.functional.pad(image, margins, fill=LETTERBOX_GRAY)

    pipelines = {
        "classify": [tv.RandomResizedCrop(side), tv.RandomHorizontalFlip(), colour],
        "detect": [
            tv.Resize(None, max_size=side),
            pad_to_square,
            affine(10, translate=(0.1, 0.1), scale=(0.5, 1.5), fill=LETTERBOX_GRAY),
            tv.RandomHorizontalFlip(),
            colour,
        ],
        "five": [
            tv.Resize((side, side)),
            colour,
            affine(15, scale=(0.9, 1.1)),
            tv.GaussianBlur(5, sigma=(0.5, 1.5)),
            tv.ElasticTransform(float(ELASTIC_ALPHA * ELASTIC_SIGMA), float(ELASTIC_SIGMA)),
        ],
    }
    compose = tv.Compose(pipelines[work.kind])

    def augment(source: str, targets: list[str]) -> None:
        image = tio.decode_image(source, mode="RGB")
        for target in targets:
            tio.write_jpeg(compose(image), target, quality=QUALITY)

    return augment


def with_keras(work: Workload) -> Augment:
    """Keras has no codec of its own, so torchvision's serves."""
    import math

    import torch
    import torchvision.io as tio
    from keras.ops import image as ops

    torch.set_num_threads(1)
    middle = (work.side - 1) / 2

    def augment(source: str, targets: list[str]) -> None:
        image = tio.decode_image(source, mode="RGB").movedim(0, -1)
        hsv = ops.rgb_to_hsv(ops.resize(image, (work.side, work.side), antialias=True) / 255)
        hsv[..., 0] = (hsv[..., 0] + random.uniform(-HUE_DEGREES, HUE_DEGREES) / 360) % 1
        hsv[..., 1:] = (hsv[..., 1:] * torch.empty(2).uniform_(0.7, 1.3)).clamp(0, 1)
        angle, scale = math.radians(random.uniform(-15, 15)), random.uniform(0.9, 1.1)
        cos, sin = math.cos(angle) / scale, math.sin(angle) / scale
        matrix = [cos, -sin, middle * (1 - cos + sin), sin, cos, middle * (1 - cos - sin), 0, 0]
        image = ops.affine_transform(ops.hsv_to_rgb(hsv), torch.tensor(matrix), fill_mode="reflect")
        image = ops.gaussian_blur(image, (5, 5), (random.uniform(0.5, 1.5),) * 2)
        image = ops.elastic_transform(image, float(ELASTIC_ALPHA), float(ELASTIC_SIGMA))
        levels = image.mul(255).round().clamp(0, 255).to(torch.uint8)
        tio.write_jpeg(levels.movedim(-1, 0).contiguous(), targets[0], quality=QUALITY)

    return augment


def with_libvips(work: Workload) -> Augment:
    import pyvips

    pyvips.cache_set_max(0)

    def augment(source: str, targets: list[str]) -> None:
        small = pyvips.Image.thumbnail(source, work.side, height=work.side, size="force")
        small.jpegsave(targets[0], Q=QUALITY, subsample_mode="on", keep="none")

    return augment


def with_ultralytics(work: Workload) -> Augment:
    """The dataset of its training loader, with the default settings. It encodes and writes nothing."""
    sys.modules["albumentations"] = None  # type: ignore[assignment]  # Its optional steps stay off.
    from ultralytics.cfg import get_cfg
    from ultralytics.data import YOLODataset

    @cache
    def dataset_of(folder: Path) -> Any:
        data = {"names": dict(enumerate("abcdefg")), "channels": 3}
        return YOLODataset(str(folder), imgsz=work.side, augment=True, hyp=get_cfg(), batch_size=16, data=data)

    def augment(source: str, targets: list[str]) -> None:
        for _ in targets:
            dataset_of(Path(source).parent)[int(Path(source).stem)]

    return augment


PEERS: dict[str, Callable[[Workload], Augment]] = {
    "albumentations": with_albumentations,
    "albumentationsx": partial(with_albumentations, x=True),
    "albumentations-quarter": partial(with_albumentations, quarter=True),
    "torchvision": with_torchvision,
    "keras": with_keras,
    "libvips": with_libvips,
    "ultralytics": with_ultralytics,
}


def time_processes(peer: str, work: Workload, tasks: list[Task], jobs: int) -> float:
    """Each process sets up and warms up on one image, and then takes the next task until none is left."""
    context = multiprocessing.get_context("fork")
    ready, taken, ended = context.Barrier(jobs + 1, timeout=600), context.Value("i", 0), context.Value("d", 0)

    def serve() -> None:
        augment = PEERS[peer](work)
        augment(*tasks[0])
        ready.wait()
        while True:
            with taken.get_lock():
                index, taken.value = taken.value, taken.value + 1
            if index >= len(tasks):
                break
            augment(*tasks[index])
        ended.value = time.monotonic()

    processes = [context.Process(target=serve) for _ in range(jobs)]
    for process in processes:
        process.start()
    ready.wait()
    start = time.monotonic()
    for process in processes:
        process.join()
        if process.exitcode != 0:
            sys.exit(f"{peer} failed")
    return float(ended.value) - start


def time_dali(work: Workload, tasks: list[Task], jobs: int) -> float:
    """DALI has threads of its own, but no encoder, and no elastic warp on the CPU: it skips that step."""
    import cv2
    from nvidia import dali

    cv2.setNumThreads(0)
    fn, side, bgr = dali.fn, work.side, dali.types.BGR
    batch = max(size for size in range(1, 21) if len(tasks) % size == 0)

    def between(low: float, high: float, count: int = 0) -> Any:
        return fn.random.uniform(range=[low, high], shape=[count] if count else None)

    def colour(images: Any) -> Any:
        hue = between(-HUE_DEGREES, HUE_DEGREES)
        return fn.hsv(images, hue=hue, saturation=between(0.7, 1.3), value=between(0.7, 1.3))

    def warp(images: Any, degrees: float, zoom: float) -> Any:
        factor, middle = between(1 - zoom, 1 + zoom), [side / 2, side / 2]
        turn = fn.transforms.rotation(angle=between(-degrees, degrees), center=middle)
        matrix = fn.transforms.scale(turn, scale=fn.stack(factor, factor), center=middle)
        if work.kind == "detect":
            matrix = fn.transforms.translation(matrix, offset=between(-side / 10, side / 10, 2))
        return fn.warp_affine(images, matrix, inverse_map=False, fill_value=LETTERBOX_GRAY)

    def mirror(images: Any) -> Any:
        return fn.flip(images, horizontal=fn.random.coin_flip())

    pipeline = dali.Pipeline(batch_size=batch, num_threads=jobs, device_id=None)
    with pipeline:
        files = fn.readers.file(files=[source for source, _ in tasks])[0]
        if work.kind == "classify":
            crops = fn.decoders.image_random_crop(files, output_type=bgr, random_area=[0.08, 1])
            pipeline.set_outputs(colour(mirror(fn.resize(crops, size=[side, side]))))
        elif work.kind == "detect":
            fitted = fn.resize(fn.decoders.image(files, output_type=bgr), resize_longer=side)
            boxed = fn.crop(fitted, crop=[side, side], out_of_bounds_policy="pad", fill_values=LETTERBOX_GRAY)
            pipeline.set_outputs(*(colour(mirror(warp(boxed, 10, 0.5))) for _ in range(work.copies)))
        else:
            small = fn.resize(fn.decoders.image(files, output_type=bgr), size=[side, side])
            pipeline.set_outputs(fn.gaussian_blur(warp(colour(small), 15, 0.1), sigma=between(0.5, 1.5), window_size=5))
    pipeline.build()

    save = partial(cv2.imwrite, params=[cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    start = time.monotonic()
    with ThreadPoolExecutor(jobs) as pool:
        for offset in range(0, len(tasks), batch):
            for copy, images in enumerate(pipeline.run()):
                targets = [targets[copy] for _, targets in tasks[offset : offset + batch]]
                list(pool.map(save, targets, map(images.at, range(batch))))
    return time.monotonic() - start


def main() -> None:
    os.environ.update(OFFLINE, KERAS_BACKEND="torch", VIPS_CONCURRENCY="1")
    peer, name, source, target, jobs = sys.argv[1:]
    work = WORKLOADS[name]
    Path(target).mkdir(parents=True)
    tasks = [
        (str(file), [f"{target}/{file.stem}_{copy}{work.suffix}" for copy in range(work.copies)])
        for file in sorted(Path(source, "images" if work.boxes else "").iterdir())
    ]
    if peer == "ultralytics":  # A loader makes one sample of each image in an epoch.
        tasks = [(file, [targets[copy]]) for copy in range(work.copies) for file, targets in tasks]
    print(time_dali(work, tasks, int(jobs)) if peer == "dali" else time_processes(peer, work, tasks, int(jobs)))


if __name__ == "__main__":
    main()
