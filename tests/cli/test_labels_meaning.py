"""What a label says is kept, or the change is reported: ambiguous rows, coordinates in other fields, and text."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from label_tools import rows, summary
from layouts import FLIP_ONLY, IMAGE, YOLO, bndbox, coco_json, lay_out, voc_xml


@pytest.fixture
def flip(augmill, tmp_path):
    """Lay out the files in in/, and flip them into out/."""

    def run(files, *flags, source="in", steps=FLIP_ONLY, code=0):
        lay_out(tmp_path / "in", files)
        return augmill("run", steps, source, "out", "--json", "--overwrite", *flags, code=code, cwd=tmp_path)

    return run


def text_of(*numbers):
    return "0 " + " ".join(f"{number:.6f}" for number in numbers) + "\n"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("0 0.2 0.5 0.2 0.5 0.15 0.3 0.25 0.3 0.2 0.5 0.15 0.7 0.25 0.7", "kpt_shape"),
        ("0 0.5 0.5 0.5 0.6 0.4 0.3 0.6 0.3 0.5 0.5 0.4 0.7 0.6 0.7", "kpt_shape"),
        ("0 0.5 0.5 0.5 0.6 0.4 0.3 0.6 0.3 -1 -1", "kpt_shape"),
        ("0 0.3 0.6 0.2 0.2" + " 0.25 0.55 0.35 0.65" * 4 + " 0.9 0.9", "kpt_shape"),
        ("0 0.5 0.5 0.5 0.6 0.4 0.3 1 0.6 0.3 1", "kpt_shape"),
        ("0 0.5 0.5 0.5 0.6 0.4 0.3 2 0.6 0.3 2", "kpt_shape"),
        ("0 0.5 0.5 0.5 0.6 0.4 0.3 2", "kpt_shape"),
        ("0 0.2 0.5 0.2 0.5 0.9 1", "other fields"),
    ],
)
def test_rows_that_could_be_poses_are_refused(flip, row, words):
    assert words in flip({"a.jpg": IMAGE, "a.txt": row}, "--labels", "yolo", code=2).stderr


def test_with_kpt_shape_it_is_a_pose(flip, tmp_path):
    files = {"labels/train/a.txt": "0 0.2 0.5 0.2 0.5 0.15 0.3 0.22 0.4", "labels/val/v.txt": ""}
    files["data.yaml"] = YOLO["data.yaml"] + "kpt_shape: [2, 2]\nflip_idx: [1, 0]\n"
    flip(YOLO | files, "--strict", source="in/data.yaml")
    assert rows(tmp_path / "out/labels/train/a.txt") == [[0, 0.8, 0.5, 0.2, 0.5, 0.78, 0.4, 0.85, 0.3]]


def test_random_poses_are_noticed_and_random_polygons_are_not(flip):
    rng, files, count = np.random.default_rng(0), {}, 100
    for number in range(count):
        size = rng.uniform(0.1, 0.9, 2)
        centre = rng.uniform(size / 2, 1 - size / 2)
        points = centre + size * rng.uniform(-0.5, 0.5, (17, 2))
        angles = np.linspace(0, 2 * np.pi, 19, endpoint=False) + rng.uniform(0, 7)
        ring = centre + size / 2 * rng.uniform(0.8, 1, (19, 1)) * np.stack([np.cos(angles), np.sin(angles)], 1)
        files |= {f"pose/{number}.png": IMAGE, f"pose/{number}.txt": text_of(*centre, *size, *points.flat)}
        files |= {f"ring/{number}.png": IMAGE, f"ring/{number}.txt": text_of(*ring.flat)}
    flip(files, "--labels", "yolo", "--strict", source="in/ring")
    assert "0.txt:1: most rows" in flip({}, source="in/pose", code=2).stderr


def flipped_annotation(flip, tmp_path, **fields):
    done = flip({"a.jpg": IMAGE, "set.json": coco_json("a.jpg", **fields)}, "--labels", "coco")
    return json.loads((tmp_path / "out/annotations.json").read_text())["annotations"][0], summary(done)["warnings"]


KEYPOINTS = [7, 12, 2, 5, 6, 2, 10, 6, 2]


@pytest.mark.parametrize(
    "pair", ["LEye REye", "L_Eye R_Eye", "lshoulder rshoulder", "eye.L eye.R", "LeftEye RightEye", "hipL hipR"]
)
def test_a_mirror_swaps_keypoints_however_their_sides_are_spelled(flip, tmp_path, pair):
    written, warnings = flipped_annotation(flip, tmp_path, keypoint_names=["Nose", *pair.split()], keypoints=KEYPOINTS)
    assert (written["keypoints"], warnings) == ([32, 12, 2, 29, 6, 2, 34, 6, 2], [])


def test_other_lists_of_numbers_are_kept_with_a_note(flip, tmp_path):
    written, warnings = flipped_annotation(flip, tmp_path, gaze=[5, 6])
    assert written["gaze"] == [5, 6] and "gaze" in warnings[0]


def test_a_part_of_a_part_moves(flip, tmp_path):
    parts = f"<part><name>head</name>{bndbox(5, 6, 10, 9)}<part><name>eye</name>{bndbox(6, 7, 7, 8)}</part></part>"
    flip({"a.jpg": IMAGE, "a.xml": voc_xml(inner=parts)}, "--labels", "voc", "--strict")
    box = ElementTree.parse(tmp_path / "out/a.xml").find("object/part/part/bndbox")
    assert [edge.text for edge in box] == ["34", "7", "35", "8"]


@pytest.mark.parametrize("name", [r'"a\Nb\Lc"', "裂纹", "'no'", '"1"', '"a b: #"'])
@pytest.mark.parametrize("flags", [[], ["--to", "yolo"]], ids=["mirrored", "converted"])
def test_a_class_name_reads_back_unchanged(flip, tmp_path, name, flags):
    flip(YOLO | {"data.yaml": YOLO["data.yaml"].replace("part", name)}, *flags, source="in/data.yaml")
    assert yaml.safe_load((tmp_path / "out/data.yaml").read_bytes())["names"][0] == yaml.safe_load(name)


@pytest.mark.parametrize(("name", "encoding"), [("裂纹", "GB2312"), ("pièce", "windows-1252")])
def test_other_encodings_are_refused_by_file_and_line(flip, name, encoding):
    text = YOLO["data.yaml"].replace("part", name).encode(encoding)
    assert (
        "data.yaml:3: the text is not UTF-8" in flip(YOLO | {"data.yaml": text}, source="in/data.yaml", code=2).stderr
    )

    xml = f'<?xml version="1.0" encoding="{encoding}"?>\n{voc_xml(name=name)}'.encode(encoding)
    done = flip({"voc/a.jpg": IMAGE, "voc/a.xml": xml}, "--labels", "voc", source="in/voc", code=1)
    assert "a.xml:2: the file is not UTF-8" in done.stderr

    text = coco_json("a.jpg").replace("thing", name).encode(encoding)
    done = flip({"coco/a.jpg": IMAGE, "coco/set.json": text}, "--labels", "coco", source="in/coco", code=2)
    assert "set.json:1: the file is not valid JSON" in done.stderr and "UTF-8" in done.stderr


def test_a_message_is_not_cut_at_a_nul(flip):
    done = flip({"a.jpg": IMAGE, "a.txt": bytes(16)}, "--labels", "yolo", code=1)
    assert "a.txt:1" in done.stderr and "is not a usable number" in done.stderr
    assert summary(done)["failures"][0]["error"].endswith("is not a usable number")


def test_deep_xml_is_refused_with_the_limit(flip):
    files = {"a.jpg": IMAGE, "a.xml": voc_xml(inner="<x>" * 20_000 + "</x>" * 20_000)}
    assert "the limit is 32 levels" in flip(files, "--labels", "voc", code=1).stderr


def test_a_train_may_be_a_class(flip, tmp_path):
    flip({"train/train/a.jpg": IMAGE, "train/bus/b.jpg": IMAGE}, "--labels", "auto", "--strict")
    assert (tmp_path / "out/train/train/a.jpg").exists()


def test_a_class_that_a_split_lacks_is_named(flip):
    files = {f"{name}.jpg": IMAGE for name in "abc"}
    files["set.csv"] = "file,label,split\na.jpg,ant,train\nb.jpg,bee,train\nc.jpg,bee,val\n"
    assert (
        'val has no image of 1 of the classes, such as "ant"'
        in flip(files, "--labels", "csv", "--to", "folders").stderr
    )


def test_coordinates_of_an_image_do_not_hide_those_of_an_annotation(flip):
    document = json.loads(coco_json("a.jpg"))
    document["images"][0]["crop_box"] = [1, 2, 3, 4]
    document["annotations"].append({"id": 5, "image_id": 10, "category_id": 7, "points": [5, 6]})
    message = flip({"a.jpg": IMAGE, "set.json": json.dumps(document)}, "--labels", "coco", code=2).stderr
    assert "--ignore-column crop_box --ignore-column points" in message
