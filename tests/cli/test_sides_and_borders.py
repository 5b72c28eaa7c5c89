"""What a mirror does to classes that name a side, and what a border that repeats the image does to labels."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from label_tools import pixels, rows, summary
from layouts import FLIP_ONLY, IMAGE, YOLO, coco_json, lay_out, mask, voc_xml
from scipy import ndimage

REFLECT = {"pipeline": [{"op": "pad", "left": 40, "fill_mode": "reflect"}]}


@pytest.fixture
def run(augmill, tmp_path):
    def call(files, recipe=FLIP_ONLY, code=0):
        return augmill("run", recipe, lay_out(tmp_path / "in", files), tmp_path / "out", "--json", code=code)

    return call


def test_keypoints_whose_names_show_no_sides_are_not_mirrored(run):
    labels = coco_json("a.jpg", keypoint_names=["0", "1"], keypoints=[7, 12, 2, 5, 6, 2])
    assert "flip_idx" in run({"a.jpg": IMAGE, "set.json": labels}, code=2).stderr


@pytest.mark.parametrize(
    ("names", "keys", "becomes"),
    [
        ("turn_left, stop, turn_right", {}, 2),
        ("LeftHand, RightHand", {}, 1),
        ("L_hand, R_hand", {}, 1),
        ("sign_L, sign_R, sign_A", {}, 0),
        ("turn_left, turn_right", {"mirror_pairs": []}, 0),
        ("right whale, orca", {}, 0),
    ],
)
def test_a_mirror_swaps_classes_that_differ_in_their_side(run, tmp_path, names, keys, becomes):
    run(YOLO | {"data.yaml": YOLO["data.yaml"].replace("part", names)}, FLIP_ONLY | {"labels": keys})
    assert rows(tmp_path / "out/labels/train/a.txt") == [[becomes, 0.8, 0.5, 0.2, 0.5]]


def test_the_other_side_may_be_named_only_in_another_file(run, tmp_path):
    run({"a.jpg": IMAGE, "a.xml": voc_xml("a", "left lane"), "b.jpg": IMAGE, "b.xml": voc_xml("b", "right lane")})
    names = [ElementTree.parse(tmp_path / f"out/{stem}.xml").findtext("object/name") for stem in "ab"]
    assert names == ["right lane", "left lane"]


def test_a_mirror_swaps_the_sides_of_a_mask(run, tmp_path):
    run({"images/a.jpg": IMAGE, "masks/a.png": mask(1), "classes.txt": "background\nleft_kidney\nright_kidney\n"})
    assert np.array_equal(pixels(tmp_path / "out/masks/a.png"), mask(2)[:, ::-1])


def labelme_points(**points):
    shapes = [{"label": name, "points": [[x, 10]], "shape_type": "point"} for name, x in points.items()]
    return {
        "a.jpg": IMAGE,
        "a.json": json.dumps({"shapes": shapes, "imagePath": "a.jpg", "imageWidth": 40, "imageHeight": 20}),
    }


def test_labelme_points_swap_sides(run, tmp_path):
    run(labelme_points(left_eye=26, right_eye=12))
    shapes = json.loads((tmp_path / "out/a.json").read_text())["shapes"]
    assert {shape["label"]: shape["points"] for shape in shapes} == {"left_eye": [[28, 10]], "right_eye": [[14, 10]]}


def test_a_point_without_its_other_side_is_not_mirrored(run):
    assert "mirror_pairs" in run(labelme_points(left_eye=26), code=1).stderr


def test_an_image_with_objects_gets_a_constant_border_and_replays(run, augmill, tmp_path):
    files = {"data.yaml": "train: images\nnames: [part]\n", "images/a.png": IMAGE, "images/empty.png": IMAGE}
    done = run(files | {"labels/a.txt": "0 0.2 0.5 0.2 0.5\n", "labels/empty.txt": ""}, REFLECT)
    assert summary(done)["objects"]["constant_borders"] == 1
    assert not pixels(tmp_path / "out/images/a.png")[:, :40].any()
    empty = pixels(tmp_path / "out/images/empty.png")
    assert np.array_equal(empty, empty[:, ::-1])
    for name in "images/a.png", "images/empty.png":
        augmill("replay", tmp_path / "out", name, "--input", tmp_path / "in", "-o", tmp_path / "again.png")
        assert (tmp_path / "again.png").read_bytes() == (tmp_path / "out" / name).read_bytes()


@pytest.mark.parametrize(("keys", "objects"), [({"instance_masks": True}, 6), ({}, 3)])
def test_no_two_objects_of_a_mask_share_a_number(run, tmp_path, keys, objects):
    ids = mask(1, np.uint16) + np.roll(mask(2), 10, 1) + np.roll(mask(3), 20, 1)
    run({"images/a.png": IMAGE, "masks/a.png": ids}, REFLECT | {"labels": keys})
    result = pixels(tmp_path / "out/masks/a.png")
    assert np.array_equal(result[:, 40:], ids)
    assert ndimage.label(result)[1] == len(np.unique(result)) - 1 == objects
