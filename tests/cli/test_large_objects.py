"""A tile takes its own part of an object of many points or runs, against pycocotools."""

import json

import numpy as np
import pytest
from label_tools import coco_document, put
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("least", [0, 0.05])
@pytest.mark.parametrize("kind", ["polygon", "runs"])
def test_tiles_cut_a_large_object(augmill, tmp_path, kind, least):
    turn = np.linspace(0, 2 * np.pi, 3000, endpoint=False)
    radius = 75 + 20 * np.sin(13 * turn)
    ring = np.round(100 + np.c_[np.cos(turn), np.sin(turn)] * radius[:, None], 2).ravel().tolist()
    whole = coco_mask.decode(coco_mask.frPyObjects([ring], 200, 200))[..., 0]
    runs = {"size": [200, 200], "counts": coco_mask.encode(whole)["counts"].decode()}
    put(tmp_path / "in/a.png", (200, 200))
    put(
        tmp_path / "in/a.json",
        json.dumps(coco_document([{"segmentation": [ring] if kind == "polygon" else runs}], (200, 200))),
    )
    keys = {"tile": {"width": 40, "height": 40}, "labels": {"min_visibility": least}}
    augmill("run", keys, tmp_path / "in", tmp_path / "out")

    coco = COCO(tmp_path / "out/annotations.json")
    assert len(coco.imgs) == 25
    for number, image in coco.imgs.items():
        x, y = (int(part[1:]) for part in image["file_name"][:-4].split("_")[1:])
        expected = whole[y : y + 40, x : x + 40]
        found = sum((coco.annToMask(one) for one in coco.imgToAnns[number]), np.zeros_like(expected))
        wrong = (found != expected * (expected.sum() >= least * whole.sum())).sum()
        assert wrong <= (12 if kind == "polygon" else 0), image["file_name"]
