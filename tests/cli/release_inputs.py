"""The datasets that release 1.0.0's digests were taken on. Changing one means recording them again."""

import hashlib
import json

import numpy as np
from label_tools import LEFT_RIGHT, coco_document, put
from PIL import Image

WIDTH, HEIGHT = 67, 45  # Odd, and past two vectors.


def texture(*shape):
    """A ramp under noise, with an uneven histogram. It comes from a hash, as NumPy's generators may change."""
    noise = np.frombuffer(hashlib.shake_128(str(shape).encode()).digest(int(np.prod(shape))), np.uint8).reshape(shape)
    ramp = np.indices(shape).sum(axis=0)
    return (noise * 0.55 + ramp + 8).astype(np.uint8)


def regions(*values):
    """Blocks of 9x7 pixels, so that any move shows."""
    y, x = np.indices((HEIGHT, WIDTH))
    return np.array(values)[(x // 9 + 2 * (y // 7)) % len(values)]


def images(folder):
    put(folder / "rgb.png", texture(HEIGHT, WIDTH, 3))
    put(folder / "gray.png", texture(53, 41))
    return [folder]


def yolo(rows, config=""):
    def make(folder):
        put(folder / "images/train/a.png", texture(HEIGHT, WIDTH, 3))
        put(folder / "labels/train/a.txt", "\n".join(rows) + "\n")
        return [put(folder / "data.yaml", f"train: images/train\nnames: [cat, dog]\n{config}")]

    return make


def coco(*annotations, keypoints=None):
    def make(folder):
        put(folder / "images/a.png", texture(HEIGHT, WIDTH, 3))
        document = coco_document(annotations, (WIDTH, HEIGHT), keypoints)
        return [folder / "images", "--annotations", put(folder / "coco.json", json.dumps(document))]

    return make


def voc(folder):
    def box(*sides):
        names = ("xmin", "ymin", "xmax", "ymax")
        return (
            f"<bndbox>{''.join(f'<{name}>{side}</{name}>' for name, side in zip(names, sides, strict=True))}</bndbox>"
        )

    put(folder / "JPEGImages/a.png", texture(HEIGHT, WIDTH, 3))
    put(
        folder / "Annotations/a.xml",
        f"<annotation><filename>a.png</filename><size><width>{WIDTH}</width><height>{HEIGHT}</height><depth>3</depth>"
        f"</size><object><name>person</name><pose>Left</pose><truncated>0</truncated>{box(14, 8, 50, 39)}"
        f"<part><name>head</name>{box(25, 9, 36, 20)}</part></object>"
        f"<object><name>dog</name><difficult>1</difficult>{box(1, 30, 12, 45)}</object></annotation>",
    )
    classes = Image.fromarray(regions(0, 1, 15, 255, 12).astype(np.uint8))
    classes.putpalette(bytes(range(256)) * 3)
    put(folder / "SegmentationClass/a.png", classes)
    return [folder, "--labels", "voc"]


def masks(folder):
    for name, mask in {
        "gray": regions(0, 1, 2, 3, 4).astype(np.uint8),
        "deep": regions(0, 300, 7, 40000, 65535).astype(np.uint16),
        "rgb": regions((0, 0, 0), (128, 64, 0), (3, 200, 90)).astype(np.uint8),
    }.items():
        put(folder / f"images/{name}.png", texture(HEIGHT, WIDTH, 3))
        put(folder / f"masks/{name}.png", mask)
    return [folder / "images", "--masks", folder / "masks"]


# Each writes a dataset into a folder, and gives the arguments that open it. Each has an object at an edge.
LABELLED = {
    "yolo_boxes": yolo(["0 0.45 0.52 0.4 0.5", "1 0.09 0.85 0.18 0.3", "1 0.8 0.2 0.05 0.07"]),
    "yolo_polygons": yolo(["0 0.2 0.2 0.8 0.15 0.75 0.85 0.5 0.4 0.25 0.8", "1 0 0.7 0.2 0.9 0.05 1"]),
    "yolo_pose": yolo(
        ["0 0.5 0.5 0.6 0.7 0.5 0.4 2 0.62 0.3 1 0.3 0.25 2", "1 0.1 0.8 0.2 0.4 0.02 0.9 2 0 0 0 0.15 0.7 1"],
        "kpt_shape: [3, 3]\nflip_idx: [0, 2, 1]\n",
    ),
    "yolo_oriented": yolo(["0 0.3 0.2 0.75 0.45 0.68 0.73 0.23 0.48", "1 0 0.7 0.2 0.7 0.2 1 0 1"], "task: obb\n"),
    "coco_polygons": coco(
        {"bbox": [12, 7, 42, 31], "segmentation": [[12, 9, 54, 7, 50.5, 38, 33, 18, 16, 36], [30, 30, 38, 31, 33, 37]]},
        {"bbox": [0, 30, 14, 15], "note": "a box alone"},
    ),
    "coco_rle": coco(
        {"iscrowd": 1, "segmentation": {"size": [HEIGHT, WIDTH], "counts": [910, *[20, 26] * 20, 1185]}},
        # The compressed form of the runs 0, 30, 15, 30, 15, 30 and 2895.
        {"segmentation": {"size": [HEIGHT, WIDTH], "counts": "0n0?000Pj2"}},
    ),
    "coco_keypoints": coco(
        {"bbox": [14, 6, 40, 32], "keypoints": [33, 18, 2, 41, 13, 1, 20, 11, 2], "num_keypoints": 3},
        {"bbox": [0, 27, 14, 18], "keypoints": [1, 40, 2, 0, 0, 0, 10, 31, 1], "num_keypoints": 2},
        keypoints=LEFT_RIGHT,
    ),
    "voc": voc,
    "masks": masks,
}
