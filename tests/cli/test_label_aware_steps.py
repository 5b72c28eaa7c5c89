"""keep_objects, if_class, unless_class and labels.mirror_pairs."""

import numpy as np
import pytest
from label_tools import FLIP, pixels, put, recipe, rows, summary

BOXES = "0 0.1 0.1 0.1 0.1\n1 0.4 0.3 0.1 0.1\n"


def run_yolo(augmill, tmp_path, steps, labels, **options):
    for name, text in labels.items():
        put(tmp_path / f"in/images/train/{name}.png", (200, 200))
        put(tmp_path / f"in/labels/train/{name}.txt", text)
    put(tmp_path / "in/data.yaml", "train: images/train\nnames: [left, right, sign]\n")
    return augmill("run", steps, tmp_path / "in", tmp_path / "out", "--labels", "yolo", "--json", **options)


def label_rows(tmp_path):
    return [rows(file) for file in sorted((tmp_path / "out/labels/train").iterdir())]


@pytest.mark.parametrize("keep, whole", [("one", 1), ("all", 2)])
@pytest.mark.parametrize(
    "step",
    [
        {"op": "crop", "width": 90, "height": 90, "position": "random"},
        {"op": "random_resized_crop", "width": 64, "height": 64, "area": [0.05, 0.5]},
    ],
    ids=lambda step: step["op"],
)
def test_a_crop_keeps_objects_whole(augmill, tmp_path, step, keep, whole):
    steps = recipe({**step, "keep_objects": keep}, copies=40, labels={"min_visibility": 1})
    run_yolo(augmill, tmp_path, steps, {"a": BOXES})
    found = label_rows(tmp_path)
    assert len(found) == 40 and min(map(len, found)) == whole
    assert len({str(one) for one in found}) > 20


def test_a_crop_too_small_for_its_objects_is_counted(augmill, tmp_path):
    steps = recipe({"op": "crop", "width": 50, "height": 50, "position": "random", "keep_objects": "all"}, copies=3)
    assert summary(run_yolo(augmill, tmp_path, steps, {"a": BOXES}))["objects"]["crops_missed"] == 3


def test_a_crop_keeps_a_pixel_of_a_mask(augmill, tmp_path):
    mask = np.zeros((100, 100), np.uint8)
    mask[90, 7] = 1
    put(tmp_path / "in/a.png", (100, 100))
    put(tmp_path / "masks/a.png", mask)
    steps = recipe({"op": "crop", "width": 10, "height": 10, "position": "random", "keep_objects": "one"}, copies=9)
    augmill("run", steps, tmp_path / "in", tmp_path / "out", "--masks", tmp_path / "masks")
    assert [pixels(file).sum() for file in (tmp_path / "out/masks").iterdir()] == [1] * 9


@pytest.mark.parametrize("key, flipped", [("if_class", [True, False, False]), ("unless_class", [False, True, True])])
def test_a_step_runs_by_the_classes_of_the_objects(augmill, tmp_path, key, flipped):
    labels = {"a": BOXES + "2 0.5 0.5 0.1 0.1\n", "b": BOXES, "c": ""}
    run_yolo(augmill, tmp_path, recipe({**FLIP, key: ["sign"]}), labels)
    for name, wanted in zip(labels, flipped, strict=True):
        before, after = (pixels(tmp_path / side / f"images/train/{name}.png") for side in ("in", "out"))
        assert np.array_equal(after, before[:, ::-1] if wanted else before)


def test_a_class_that_is_not_there_is_refused(augmill, tmp_path):
    done = run_yolo(augmill, tmp_path, recipe({**FLIP, "if_class": ["sing"]}), {"a": BOXES}, code=2)
    assert "sing" in done.stderr and "sign" in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("mirrors, classes", [(1, [1, 0]), (2, [0, 1])])
def test_each_mirror_swaps_the_pairs(augmill, tmp_path, mirrors, classes):
    steps = recipe(*[FLIP] * mirrors, labels={"mirror_pairs": [["left", "right"]]})
    run_yolo(augmill, tmp_path, steps, {"a": BOXES})
    assert [row[0] for row in label_rows(tmp_path)[0]] == classes


def test_a_mirrored_image_goes_to_the_folder_of_its_new_class(augmill, tmp_path):
    left = pixels(put(tmp_path / "in/left/a.png", (8, 8)))
    put(tmp_path / "in/right/b.png", (8, 8))
    steps = recipe(FLIP, version=2, labels={"mirror_pairs": [["left", "right"]]})
    augmill("run", steps, tmp_path / "in", tmp_path / "out", "--labels", "folders")
    (file,) = (tmp_path / "out").rglob("a_mirrored.png")
    assert file.parent.name == "right" and np.array_equal(pixels(file), left[:, ::-1])
