#!/usr/bin/env python3
"""Trains one small model with Ultralytics' loader and with augmill's, and prints the losses and the times.

DATASET has data.yaml, images/train and images/val. Ultralytics writes a cache beside the labels, so both read a copy.
The losses are those of the first and the last epoch. The waiting is the time in which the trainer had no batch.
It runs in the peers' environment, with the wheel installed: build-peers/bin/python benchmark/training.py DATASET
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from peers import OFFLINE


def train(trainer: type, settings: dict[str, Any]) -> list[float]:
    """Returns the losses, the loss on val, the seconds of the epochs, and the seconds of waiting among those."""
    from ultralytics import YOLO

    losses: list[float] = []
    marks: dict[str, list[float]] = {}
    model = YOLO(settings["model"])
    for event in ("epoch_start", "batch_start", "batch_end", "epoch_end"):
        times = marks[event] = []
        model.add_callback(f"on_train_{event}", lambda _, times=times: times.append(time.perf_counter()))
    model.add_callback("on_train_epoch_end", lambda run: losses.append(float(sum(run.tloss.values()))))
    held_out: list[float] = []
    model.add_callback(
        "on_fit_epoch_end",
        lambda run: held_out.append(sum(value for name, value in run.metrics.items() if name.startswith("val/"))),
    )
    model.train(trainer=trainer, **settings)
    seconds = sum(marks["epoch_end"]) - sum(marks["epoch_start"])
    waiting = seconds - (sum(marks["batch_end"]) - sum(marks["batch_start"]))
    return [losses[0], losses[-1], held_out[len(losses) - 1], seconds, waiting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--model", default="yolo11n.yaml")
    parser.add_argument("--imgsz", type=int, default=96)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3, help="trainings with each loader")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(OFFLINE, YOLO_CONFIG_DIR=name)
        sys.modules["albumentations"] = None  # type: ignore[assignment]  # Its optional steps stay off.
        import augmill.ultralytics
        import matplotlib
        import ultralytics
        from ultralytics.models.yolo.detect import DetectionTrainer

        # Without a font, Ultralytics downloads one even when it is offline.
        shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), folder / "Ultralytics/Arial.ttf")
        ultralytics.settings.update(sync=False)
        os.chdir(shutil.copytree(arguments.dataset, folder / "dataset"))
        settings = {key: getattr(arguments, key) for key in ("model", "imgsz", "epochs")}
        # A small dataset has few batches, so each takes a full step from the start.
        settings |= {"batch": 8, "nbs": 8, "warmup_epochs": 0, "optimizer": "AdamW", "lr0": 0.002, "close_mosaic": 0}
        settings |= {"data": "data.yaml", "project": folder / "runs", "plots": False, "val": False, "save": False}
        trainers = {"Ultralytics": DetectionTrainer, "augmill": augmill.ultralytics.trainer(DetectionTrainer)}
        results: dict[str, list[list[float]]] = {loader: [] for loader in trainers}
        for seed in range(arguments.seeds):
            for loader, trainer in trainers.items():
                results[loader].append(train(trainer, settings | {"seed": seed}))

    print("| loader | first loss | last loss | loss on val | training, s | waiting, s |\n| --- |" + " ---: |" * 5)
    for loader, runs in results.items():
        cells = [f"{statistics.mean(own):.2f} ({min(own):.2f} to {max(own):.2f})" for own in zip(*runs, strict=True)]
        print(f"| {loader} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
