"""Any format to any: `convert`, `--to` and `--labels auto`."""

import json

import pytest
import yaml
from dataset_tools import (
    OBJECT_FORMATS,
    assert_same_boxes,
    class_folders,
    files_by_folder,
    image_folder,
    random_boxes,
    read_dataset,
    table,
    v2,
    write_dataset,
)
from label_tools import LEFT_RIGHT, coco_document, pixels, put, rows, summary

# In pixels. VOC and masks have whole ones, and the others two decimals or more.
PRECISION = {"voc": 0.5, "masks": 0.5}


@pytest.mark.parametrize("source", OBJECT_FORMATS)
def test_boxes_survive_every_pair_of_formats_and_the_way_back(augmill, tmp_path, source):
    dataset = random_boxes(OBJECT_FORMATS.index(source), whole=source == "masks")
    write_dataset(source, tmp_path / "in", dataset)
    for target in OBJECT_FORMATS:
        there, back = tmp_path / target, tmp_path / f"{target}-back"
        if target == "yolo-pose" != source:
            assert "has keypoints" in augmill("convert", tmp_path / "in", there, "--to", target, code=2).stderr
            continue
        augmill("convert", tmp_path / "in", there, "--to", target)
        assert_same_boxes(read_dataset(target, there), dataset, 0.011 + PRECISION.get(target, 0))
        for split, stem in dataset:
            original = tmp_path / "in" / image_folder(source, split) / f"{stem}.png"
            assert (there / image_folder(target, split) / f"{stem}.png").read_bytes() == original.read_bytes()
        home = "yolo" if source == "yolo-pose" and target not in ("coco", source) else source
        augmill("convert", there, back, "--to", home)
        tolerance = 0.022 + max(PRECISION.get(target, 0), PRECISION.get(source, 0))
        assert_same_boxes(read_dataset(home, back), dataset, tolerance)


def test_classes_of_whole_images_go_from_folders_to_csv_and_back(augmill, tmp_path):
    class_folders(tmp_path / "in", {"cat": 2, "dog, old": 1}, "train")
    class_folders(tmp_path / "in", {"cat": 1}, "Validation")
    augmill("convert", tmp_path / "in", tmp_path / "csv", "--to", "csv")
    assert [row["label"] for row in table(tmp_path / "csv/train.csv")] == ["cat", "cat", "dog, old"]
    augmill("convert", tmp_path / "csv", tmp_path / "back", "--to", "folders")
    assert files_by_folder(tmp_path / "back") == {
        "train/cat": ["traincat0", "traincat1"],
        "train/dog, old": ["traindog, old0"],
        "val/cat": ["Validationcat0"],
    }


@pytest.fixture
def rich_coco(tmp_path):
    """A triangle with keypoints, and a crowd."""
    person = {"segmentation": [[10, 10, 50, 10, 10, 40]], "keypoints": [12, 12, 2, 20, 12, 2, 0, 0, 0]}
    crowd = {"segmentation": {"size": [100, 100], "counts": [6060, 20, 80, 20, 3820]}, "iscrowd": 1}
    document = coco_document([person, crowd], keypoints=LEFT_RIGHT)
    put(tmp_path / "in/a.png", (100, 100))
    put(tmp_path / "in/labels.json", json.dumps(document))
    return tmp_path / "in"


@pytest.mark.parametrize(
    ("target", "losses"),
    [
        ("coco", set()),
        ("masks", {"lost_keypoints"}),
        ("yolo-pose", {"dropped_crowd", "lost_polygon"}),
        ("yolo-seg", {"dropped_crowd", "lost_keypoints"}),
        ("labelme", {"dropped_crowd", "lost_keypoints"}),
        *[(name, {"dropped_crowd", "lost_keypoints", "lost_polygon"}) for name in ("yolo", "voc", "dota", "csv")],
    ],
)
def test_what_a_format_cannot_hold_is_counted(augmill, rich_coco, tmp_path, target, losses):
    objects = summary(augmill("convert", rich_coco, tmp_path / "out", "--to", target, "--json"))["objects"]
    found = {reason: count for reason, count in objects.items() if reason.startswith(("dropped_", "lost_"))}
    assert found == dict.fromkeys(losses, 1)
    assert objects["read"] == 2 == objects["written"] + objects["dropped"]


def test_roboflow_coco_loses_its_parent_category_and_keeps_its_splits(augmill, tmp_path):
    categories = [
        {"id": 0, "name": "pieces", "supercategory": "none"},
        {"id": 1, "name": "rook", "supercategory": "pieces"},
        {"id": 2, "name": "king", "supercategory": "pieces"},
    ]
    for split in ("train", "valid"):
        document = coco_document([{"category_id": 2, "bbox": [10, 20, 30, 40]}], names=[f"{split}.png"])
        put(tmp_path / f"in/{split}/{split}.png", (100, 100))
        put(tmp_path / f"in/{split}/_annotations.coco.json", json.dumps({**document, "categories": categories}))
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "yolo", "--strict")
    config = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert [config["names"][number] for number in range(len(config["names"]))] == ["rook", "king"]
    assert rows(tmp_path / "out/labels/val/valid.txt") == [[1, 0.25, 0.4, 0.3, 0.4]]


def test_darknet_as_cvat_exports_it(augmill, tmp_path):
    put(tmp_path / "in/obj.data", "classes = 2\ntrain = data/train.txt\nvalid = data/valid.txt\nnames = data/obj.names")
    put(tmp_path / "in/obj.names", "cat\ndog\n")
    for split in ("train", "valid"):
        put(tmp_path / f"in/{split}.txt", f"data/obj_{split}_data/{split}.png\n")
        put(tmp_path / f"in/obj_{split}_data/{split}.png", (40, 20))
        put(tmp_path / f"in/obj_{split}_data/{split}.txt", "1 0.25 0.5 0.1 0.2\n")
    augmill("convert", tmp_path / "in", tmp_path / "voc", "--to", "voc")
    box = [("dog", 8, 8, 12, 12)]
    assert read_dataset("voc", tmp_path / "voc") == {("train", "train"): box, ("val", "valid"): box}

    augmill("run", v2({"op": "flip"}, copies=2), tmp_path / "in", tmp_path / "out")
    assert (tmp_path / "out/train.txt").read_text().split() == [f"data/obj_train_data/train_aug{k}.png" for k in (0, 1)]
    assert rows(tmp_path / "out/obj_train_data/train_aug1.txt") == [[1, 0.75, 0.5, 0.1, 0.2]]
    assert rows(tmp_path / "out/obj_valid_data/valid.txt") == [[1, 0.25, 0.5, 0.1, 0.2]]
    assert (tmp_path / "out/obj.names").read_text() == "cat\ndog\n"


def test_a_small_object_lies_on_top_of_a_large_one_in_a_mask(augmill, tmp_path):
    write_dataset("yolo", tmp_path / "in", {("train", "a"): [("bus", 8, 8, 12, 12), ("van", 4, 4, 40, 40)]})
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "masks")
    assert pixels(tmp_path / "out/masks/train/a.png").diagonal()[[3, 4, 8, 12, 40]].tolist() == [0, 3, 1, 3, 0]


def test_images_of_one_name_stay_apart(augmill, tmp_path):
    for name in ("cat", "dog"):
        put(tmp_path / f"in/{name}/1.png", (8 + len(name) + ord(name[0]) % 2, 6))
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "csv")
    for row in table(tmp_path / "out/train.csv"):
        assert (tmp_path / "out" / row["filename"]).read_bytes() == (tmp_path / f"in/{row['label']}/1.png").read_bytes()
    assert len(table(tmp_path / "out/train.csv")) == 2


def test_auto_says_what_it_found_and_refuses_to_choose(augmill, tmp_path):
    dataset = random_boxes(1, ["train"])
    write_dataset("labelme", tmp_path / "in", dataset)
    assert "labels: labelme" in augmill("run", v2(), tmp_path / "in", tmp_path / "one").stderr
    put(tmp_path / "in/train/image0.txt", "1 1 9 1 9 9 1 9 plane 0\n")
    message = augmill("run", v2(), tmp_path / "in", tmp_path / "two", code=2).stderr
    assert "--labels labelme" in message
    assert "--labels dota" in message
    assert not (tmp_path / "two").exists()


def test_convert_takes_a_seed_and_a_first_step(augmill, tmp_path):
    source = tmp_path / "in"
    write_dataset("yolo", source, random_boxes(12, ["train"] * 6))
    flags = "--to", "coco", "--set", "/split/val=0.5", "--set", '/pipeline/-={"op": "flip"}'
    augmill("convert", source, tmp_path / "flag", *flags, "--seed", 7)
    header = json.loads((tmp_path / "flag/manifest.jsonl").read_text().splitlines()[0])
    assert header["recipe"]["seed"] == 7 and [step["op"] for step in header["recipe"]["pipeline"]] == ["flip"]
