#!/usr/bin/env python3
"""Compare the boxes that Ultralytics' training loader makes with those of the recipe imported from its settings.

DATASET has data.yaml, images/train and labels/train. Ultralytics writes a cache beside the labels, so both sides read a
copy. The distance is Kolmogorov's: the largest gap between the two cumulative distributions.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_VERBOSE="false", OMP_NUM_THREADS="1")
sys.modules["albumentations"] = None  # type: ignore[assignment]  # Its optional steps stay off.

import numpy as np  # noqa: E402
from ultralytics.cfg import get_cfg  # noqa: E402
from ultralytics.data import YOLODataset  # noqa: E402

ROOT = Path(__file__).resolve().parents[1]


def loader_boxes(settings: Any, dataset: Path, copies: int) -> list[Any]:
    random.seed(1)
    np.random.seed(1)
    data = {"names": dict(enumerate(map(str, range(1000)))), "channels": 3}
    loader = YOLODataset(str(dataset / "images/train"), imgsz=settings.imgsz, augment=True, hyp=settings, data=data)
    return [loader[index]["bboxes"].numpy() for _ in range(copies) for index in range(len(loader))]


def augmill_boxes(augmill: Path, settings: Any, dataset: Path, copies: int) -> list[Any]:
    recipe = subprocess.check_output([augmill, "import", "-"], input=json.dumps(vars(settings)), text=True)
    out = dataset.with_name("out")
    command = [str(augmill), "run", "-", str(dataset / "data.yaml"), str(out), f"--copies={copies}", "--quiet"]
    subprocess.run(command, input=recipe, text=True, check=True)
    labels = [out / "labels/train" / f"{image.stem}.txt" for image in (out / "images/train").iterdir()]
    rows = [file.read_text().split() if file.exists() else [] for file in labels]
    return [np.array(numbers, float).reshape(-1, 5)[:, 1:] for numbers in rows]


def measures(images: list[Any], side: int) -> dict[str, Any]:
    x, y, width, height = np.concatenate(images).T * side
    return {"boxes in an image": [len(boxes) for boxes in images], "width": width, "height": height, "x": x, "y": y}


def distance(a: Any, b: Any) -> float:
    values = np.concatenate([a, b])
    below_a, below_b = (np.searchsorted(np.sort(side), values, "right") / len(side) for side in (a, b))
    return float(np.abs(below_a - below_b).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("augmill", nargs="?", type=Path, default=ROOT / "build/augmill", help="the built program")
    parser.add_argument("--copies", type=int, default=25)
    parser.add_argument("--settings", type=json.loads, default={}, help='what to change, such as {"degrees": 10}')
    arguments = parser.parse_args()

    settings = get_cfg(overrides=arguments.settings)
    with tempfile.TemporaryDirectory() as folder:
        dataset = shutil.copytree(arguments.dataset, Path(folder, "in"))
        ours = measures(augmill_boxes(arguments.augmill.resolve(), settings, dataset, arguments.copies), settings.imgsz)
        theirs = measures(loader_boxes(settings, dataset, arguments.copies), settings.imgsz)
    print("| measure | augmill, mean | Ultralytics, mean | distance |\n| --- | ---: | ---: | ---: |")
    for name, values in ours.items():
        print(
            f"| {name} | {np.mean(values):.1f} | {np.mean(theirs[name]):.1f} | {distance(values, theirs[name]):.3f} |"
        )


if __name__ == "__main__":
    main()
