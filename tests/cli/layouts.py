"""Datasets as tables of their files. Every image is 40x20, with one object in x 4..11, y 5..14."""

import json

import numpy as np
from label_tools import coco_document, put

FLIP_ONLY = {"pipeline": [{"op": "flip"}]}

IMAGE = object()
ROW, FLIPPED_ROW = "0 0.2 0.5 0.2 0.5\n", [[0, 0.8, 0.5, 0.2, 0.5]]
YAML = "train: images/train\nval: images/val\nnames: [part]\n"
YOLO = {
    "data.yaml": YAML,
    "images/train/a.jpg": IMAGE,
    "labels/train/a.txt": ROW,
    "images/val/v.jpg": IMAGE,
    "labels/val/v.txt": ROW,
}


def lay_out(root, files):
    """IMAGE is noise that no other file has."""
    for name, content in files.items():
        noise = np.random.default_rng(list(name.encode())).integers(0, 256, (20, 40, 3), np.uint8)
        put(root / name, noise if content is IMAGE else content)
    return root


def mask(value=1, dtype=np.uint8):
    values = np.zeros((20, 40), dtype)
    values[5:15, 4:12] = value
    return values


def bndbox(*edges):
    tags = ("xmin", "ymin", "xmax", "ymax")
    return "<bndbox>" + "".join(f"<{tag}>{edge}</{tag}>" for tag, edge in zip(tags, edges, strict=True)) + "</bndbox>"


def voc_xml(stem="a", name="part", inner=""):
    head = f"<filename>{stem}.jpg</filename><size><width>40</width><height>20</height></size>"
    return f"<annotation>{head}<object><name>{name}</name>{bndbox(5, 6, 12, 15)}{inner}</object></annotation>"


def coco_json(*names, keypoint_names=None, **fields):
    return json.dumps(coco_document([{"bbox": [4, 5, 8, 10], **fields}], (40, 20), keypoint_names, names))
