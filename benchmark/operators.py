#!/usr/bin/env python3
"""Time each operator beside its Albumentations twin, on one core and on the same photograph.

augmill runs the recipe that `augmill import` makes of the twin. Its time is that of drawing, planning and running the
step, as `run --json` reports it, so neither side pays for reading or writing files. Each figure is the best round.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

os.environ.update(NO_ALBUMENTATIONS_UPDATE="1", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import albumentations as A  # type: ignore[import-untyped, unused-ignore]  # noqa: E402
import cv2  # noqa: E402
import numpy as np  # noqa: E402

ROOT = Path(__file__).resolve().parents[1]
FILE_STAGES = {"read", "decode", "encode", "write"}

TWINS = {
    "rotate90": A.RandomRotate90(p=1),
    "transpose": A.Transpose(p=1),
    "affine, expand": A.Affine(rotate=(-30, 30), fit_output=True, p=1),
    "grid_distortion": A.GridDistortion(p=1),
    "lens_distortion": A.OpticalDistortion(p=1),
    "brightness_contrast": A.RandomBrightnessContrast(p=1),
    "color_jitter": A.ColorJitter(p=1),
    "gamma": A.RandomGamma(p=1),
    "rgb_shift": A.RGBShift(p=1),
    "posterize": A.Posterize(p=1),
    "solarize": A.Solarize(p=1),
    "invert": A.InvertImg(p=1),
    "equalize": A.Equalize(p=1),
    "autocontrast": A.AutoContrast(method="pil", p=1),
    "clahe": A.CLAHE(p=1),
    "box_blur": A.Blur(p=1),
    "motion_blur": A.MotionBlur(p=1),
    "median_blur": A.MedianBlur(p=1),
    "sharpen": A.Sharpen(p=1),
    "gaussian_noise": A.GaussNoise(p=1),
    "salt_and_pepper": A.SaltAndPepper(p=1),
    "cutout": A.CoarseDropout(p=1),
    "jpeg_compression": A.ImageCompression(quality_range=(50, 90), p=1),
    "spline_warp": A.PiecewiseAffine(p=1),
    "thin_plate_spline": A.ThinPlateSpline(p=1),
    "color_temperature": A.PlanckianJitter(p=1),
    "he_stain": A.HEStain("preset", p=1),
    "tone_curve": A.RandomToneCurve(p=1),
    "pca_color": A.FancyPCA(p=1),
    "glass_blur": A.GlassBlur(p=1),
    "iso_noise": A.ISONoise(p=1),
    "grid_dropout": A.GridDropout(p=1),
    "downscale": A.Downscale(p=1),
    "illumination": A.Illumination(p=1),
    "shadow": A.RandomShadow(p=1),
    "fog": A.RandomFog(p=1),
    "rain": A.RandomRain(p=1),
    "snow": A.RandomSnow(p=1),
    "sun_flare": A.RandomSunFlare(p=1),
}


def output_of(*command: str | Path, text: str) -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def augmill_seconds(augmill: Path, twin: Any, photo: Path, count: int) -> float:
    recipe = output_of(augmill, "import", "-", text=json.dumps(A.to_dict(twin)))
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as outputs:
        # Separate inputs, because the copies of one input share the steps that they have in common.
        for number in range(count):
            shutil.copyfile(photo, Path(inputs, f"{number}{photo.suffix}"))
        summary = output_of(augmill, "run", "-", inputs, outputs, "--jobs=1", "--json", text=recipe)
    stages = json.loads(summary)["stage_seconds"]
    return float(sum(seconds for stage, seconds in stages.items() if stage not in FILE_STAGES)) / count


def twin_seconds(twin: Any, image: Any, count: int) -> float:
    start = time.perf_counter()
    done = 0
    while done < count and time.perf_counter() - start < 1:  # Some take seconds for one image.
        np.ascontiguousarray(twin(image=image)["image"])  # A turn is only a view, until something reads it.
        done += 1
    return (time.perf_counter() - start) / done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("augmill", nargs="?", type=Path, default=ROOT / "build/augmill", help="the built program")
    parser.add_argument("--photo", type=Path, default=ROOT / "samples/photos/people/astronaut.jpg")
    parser.add_argument("--count", type=int, default=200, help="images in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="time the operators whose names hold this")
    arguments = parser.parse_args()

    cv2.setNumThreads(0)
    image = cv2.imread(str(arguments.photo), cv2.IMREAD_COLOR_RGB)
    print("| operator | augmill, ms | Albumentations, ms | ratio |\n| --- | ---: | ---: | ---: |")
    for name, twin in TWINS.items():
        if arguments.only not in name:
            continue
        ours = theirs = float("inf")
        for _ in range(arguments.rounds):
            ours = min(ours, augmill_seconds(arguments.augmill.resolve(), twin, arguments.photo, arguments.count))
            theirs = min(theirs, twin_seconds(twin, image, arguments.count))
        print(f"| {name} | {1000 * ours:.3f} | {1000 * theirs:.3f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
