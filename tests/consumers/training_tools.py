"""The examples of docs/training.md, and the small datasets that they read."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import torch
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/training.md").read_text()
RECIPE = json.loads(re.search(r"```json\n(.*?)```", GUIDE, re.DOTALL)[1])
CLASSES = ["animals", "food", "space"]
TRAIN_IMAGES, VAL_IMAGES = 14, 5


def example(title):
    (section,) = [part for part in GUIDE.split("\n## ") if part.startswith(title)]
    (code,) = re.findall(r"```python\n(.*?)```", section, re.DOTALL)
    assert len(code.splitlines()) <= 10
    return code


def run_example(title):
    """Returns its variables."""
    variables = {"__name__": "__main__"}
    exec(compile(example(title), title, "exec"), variables)
    return variables


def write_photos(folder):
    """The guide's `photos` and `recipe.json`. Each image is another part of a sample, with another size."""
    for split, count in ("train", TRAIN_IMAGES), ("val", VAL_IMAGES):
        for number in range(count):
            name = CLASSES[number % 3]
            file = folder / "photos" / split / name / f"{number:02}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            left, top = 20 * number, 200 * (split == "val")
            with Image.open(min((ROOT / "samples/photos" / name).iterdir())) as photo:
                photo.crop((left, top, left + 90 + number, top + 80)).save(file)
    (folder / "recipe.json").write_text(json.dumps(RECIPE))


def yolo_row(task, points):
    """The numbers of a task's label, for a polygon of samples/shapes."""
    box = [*(points.min(0) + points.max(0)) / 2, *np.ptp(points, axis=0)]
    if task == "pose":
        return [*box, *points[0], 2, *points[1], 1, *((*points[2], 2) if len(points) > 3 else (0, 0, 0))]
    if task == "obb":
        # Two thirds of its least rectangle, so that all corners are in the image. One is moved, as people draw them.
        centre, (width, height), angle = cv2.minAreaRect(np.float32(points * (320, 240)))
        corners = cv2.boxPoints((centre, (width * 0.7, height * 0.5), angle))
        corners[0] += (centre - corners[0]) * 0.2
        return (corners / (320, 240)).ravel()
    return box if task == "detect" else points.ravel()


def write_yolo_datasets(folder):
    """The guide's detect.yaml, segment.yaml, pose.yaml and obb.yaml. One training image has no objects."""
    shapes = ROOT / "samples/shapes"
    for task in "detect", "segment", "pose", "obb":
        shutil.copytree(shapes / "images", folder / task / "images")
        shutil.copy(ROOT / "samples/photos/space/rocket.jpg", folder / task / "images/train")
        for file in shapes.glob("labels/*/*.txt"):
            rows = [line.split() for line in file.read_text().splitlines()]
            rows = [[row[0], *yolo_row(task, np.array(row[1:], float).reshape(-1, 2))] for row in rows]
            copy = folder / task / file.relative_to(shapes)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
        keypoints = "kpt_shape: [3, 3]\nflip_idx: [1, 0, 2]\n" * (task == "pose")
        (folder / f"{task}.yaml").write_text(f"path: {folder / task}\n{(shapes / 'data.yaml').read_text()}{keypoints}")


def configure_ultralytics(folder):
    """Call it before Ultralytics is imported, which downloads a font that it lacks even when it is offline."""
    (folder / "Ultralytics").mkdir(parents=True)
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), folder / "Ultralytics/Arial.ttf")
    os.environ["YOLO_CONFIG_DIR"] = str(folder)


def digest(batch):
    """What tells one batch of `photos` from any other, with arrays or with tensors."""
    fields = batch if isinstance(batch, dict) else vars(batch)
    return list(fields["names"]), fields["labels"].tolist(), zlib.crc32(np.asarray(fields["images"]).tobytes())


def run_ranks(script, *arguments):
    """Starts two ranks as torchrun does, but with a store that listens only on the loopback interface."""
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = torch.distributed.TCPStore(
        "127.0.0.1", port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach()
    )
    shared = os.environ | {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(store.port),
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "WORLD_SIZE": "2",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-c", script, *arguments]
    ranks = [subprocess.Popen(command, env=shared | {"RANK": rank, "LOCAL_RANK": rank}) for rank in "01"]
    try:
        assert [rank.wait(300) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
