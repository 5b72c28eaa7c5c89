"""What cannot be read rightly is refused by name, before anything is written, and the printed command then runs."""

import json

import pytest
from miniatures import area, box_of, coco_file, photo, printed_command, read_back, voc_file, write, yolo_row

ROWS = {"images/a.jpg": photo(1), "labels/a.txt": yolo_row(1), "classes.txt": "cat\n"}
YAML = "train: images/train\nval: images/val\nnames: [cat]\n"
YOLO = {"data.yaml": YAML, "images/train/a.jpg": photo(1), "labels/train/a.txt": yolo_row(1)}
CLASSES = {"cat/a.jpg": photo(1), "dog/b.jpg": photo(2)}
COCO = {"train/a.jpg": photo(1), "train.json": coco_file([(1, "a.jpg", "cat")], ["cat"])}
ONE_CAT = {1: ("train", [("cat", box_of(1))])}
TWO_CLASSES = {1: ("train", "cat"), 2: ("train", "dog")}

# The files, the one that the message names, and what the printed command gives.
CASES = {
    "a file named for an image": (ROWS | {"kitti/a.txt": "Car 0.0 0 1.8 4 5 12 15\n"}, "kitti/a.txt", ONE_CAT),
    "a binary one": (CLASSES | {"cat/a.bin": b"\0\1"}, "cat/a.bin", TWO_CLASSES),
    "a text that names images": (CLASSES | {"eyes.json": '{"a.jpg": [3, 4]}'}, "eyes.json", TWO_CLASSES),
    "a list with coordinates": (CLASSES | {"train.txt": "cat/a.jpg 1 2 30 20\n"}, "train.txt", TWO_CLASSES),
    "CVAT's XML": (ROWS | {"job.xml": "<annotations><track/></annotations>"}, "job.xml", ONE_CAT),
    "an image that is not read": (CLASSES | {"cat/c.jp2": b"\0"}, "cat/c.jp2", TWO_CLASSES),
    "an empty index": (CLASSES | {"annotations.json": ""}, "annotations.json", TWO_CLASSES),
    "coordinates in rows": (ROWS | {"gt/gt_a.txt": "4,5,12,5,12,15,4,15,word"}, "gt/gt_a.txt", ONE_CAT),
    "coordinates in prose": (
        CLASSES | {"cat/a.txt": "Box of object 1 is at (16, 18) - (30, 43)"},
        "a.txt",
        TWO_CLASSES,
    ),
    "all images beside their splits": (
        COCO | {"all.json": coco_file([(1, "a.jpg", "dog")], ["dog"])},
        "all.json",
        ONE_CAT,
    ),
    "two folds": (
        CLASSES | {"train1.txt": "a", "val1.txt": "b", "train2.txt": "b", "val2.txt": "a"},
        "train1.txt",
        {1: ("train", "cat"), 2: ("val", "dog")},
    ),
    "a second image of each labelled one": (
        {f"{top}/{n}.jpg": photo(n + 4 * at) for at, top in enumerate("AB") for n in (1, 2, 3)}
        | {f"label/{n}.png": area(n) for n in (1, 2, 3)},
        "B/1.jpg",
        {n: ("train", [("1", box_of(n))]) for n in (1, 2, 3)},
    ),
    "two formats": (ROWS | {"xml/a.xml": voc_file(2, "dog")}, "xml/a.xml", ONE_CAT),
    "two sets of labels": (ROWS | {"labels_old/a.txt": yolo_row(2)}, "labels_old/a.txt", ONE_CAT),
    "two COCO files": (COCO | {"train_old.json": COCO["train.json"]}, "train_old.json", ONE_CAT),
    "a folder that COCO does not list": (COCO | {"val/b.jpg": photo(2)}, "val/b.jpg", ONE_CAT),
    "a val without labels": (YOLO | {"images/val/b.jpg": photo(2)}, "images/val/b.jpg", ONE_CAT),
    "a stray folder": (ROWS | {"scans/b.jpg": photo(2)}, "scans/b.jpg", ONE_CAT),
    "a folder in no split": (
        {"train/cat/a.jpg": photo(1), "train/dog/b.jpg": photo(2), "check/cat/c.jpg": photo(3)},
        "check/cat/c.jpg",
        TWO_CLASSES,
    ),
    "an image beside the classes": (CLASSES | {"x.jpg": photo(3)}, "x.jpg", TWO_CLASSES),
    "classes on two levels": (
        {f"{time}/{name}/a.jpg": photo(n) for n, (time, name) in enumerate((t, c) for t in "xy" for c in "pq")},
        "x/p/a.jpg",
        {n: ("train", name) for n, name in enumerate("pqpq")},
    ),
    "a mask for each class": (
        {"img/a.jpg": photo(1), "gt/a_cup.png": area(2, 255), "gt/a_disc.png": area(1, 255)},
        "a_cup.png",
        {1: ("train", [("cup", box_of(2)), ("disc", box_of(1))])},
    ),
    "a mask for each object": (
        {"k/pic/x.jpg": photo(1), "k/cells/p.png": area(1, 255), "k/cells/q.png": area(2, 255)},
        "k/cells/p.png",
        {1: ("train", sorted([("object", box_of(1)), ("object", box_of(2))]))},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_refusal_names_the_file_and_prints_a_command_that_runs(augmill, tmp_path, case):
    files, named, wanted = CASES[case]
    to = "coco" if isinstance(next(iter(wanted.values()))[1], list) else "folders"
    done = augmill("convert", write(tmp_path / "my set", files), tmp_path / "out", f"--to={to}", code=2)
    assert named in done.stderr and not (tmp_path / "out").exists()
    augmill(*printed_command(done))
    assert read_back(tmp_path / "out") == wanted


def test_twins_of_unknown_roles_are_refused_with_both_readings(augmill, tmp_path):
    files = {f"{name}/{n}.png": photo(n, "PNG", scale) for n in (1, 2, 3) for name, scale in (("one", 1), ("two", 2))}
    done = augmill("run", {}, write(tmp_path / "in", files), tmp_path / "out", code=2)
    assert printed_command(done)[-4:] == ["--images", "one/{id}.*", "--pair", "two=two/{id}.png"]
    assert json.loads(augmill(*printed_command(done), "--json").stdout)["inputs"] == 3
    assert "--images '**/{id}.*'" in done.stderr
    apart = augmill("run", {}, tmp_path / "in", tmp_path / "apart", "--images", "**/{id}.*", "--json")
    assert json.loads(apart.stdout)["inputs"] == 6


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (ROWS | {"images/b7.jpg": photo(2), "labels/b007_copy.txt": yolo_row(2)}, "Rename it to labels/b7.txt"),
        ({"img/1.jpg": photo(1), "txt/one.txt": yolo_row(1)}, "txt/one.txt"),
        ({"img/1.jpg": photo(1), "masks/one.png": area(1)}, "masks/one.png"),
        (ROWS | {"images/a.png": photo(2, "PNG")}, "matches both images/a.jpg and images/a.png"),
        (CLASSES | {f"fold{k}/{s}.txt": "ab"[k ^ (s == "val")] for k in (0, 1) for s in ("train", "val")}, "fold0"),
        (CLASSES | {"train.txt": "a\n", "val.txt": "renamed\n"}, "val.txt"),
        (
            YOLO | {"images/train/b.jpg": photo(2), "images/train/b.xml": voc_file(2, "cat")},
            "b.xml: the file holds Pascal VOC",
        ),
        ({"jpg/1.jpg": photo(1), "imagelabels.mat": b"MATLAB\0"}, "imagelabels.mat"),
    ],
)
def test_what_no_flag_can_mend_is_refused_too(augmill, tmp_path, files, words):
    assert words in augmill("run", {}, write(tmp_path / "in", files), tmp_path / "out", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_preview_refuses_and_inspect_reports_the_same_file(augmill, tmp_path):
    source = write(tmp_path / "in", CLASSES | {"cat/a.pts": "n_points: 1"})
    done = augmill("preview", {}, source, "-o", tmp_path / "sheet.png", code=2)
    augmill(*printed_command(done))
    found = json.loads(augmill("inspect", source, "--json", code=1).stdout)
    assert [(one["kind"], one["input"]) for one in found["problems"]] == [("unexplained", "cat/a.pts")]
    assert found["images"] == 2


def test_labels_none_means_images_only(augmill, tmp_path):
    source = write(tmp_path / "in", ROWS | {"xml/a.xml": voc_file(1, "cat"), "images/a.pts": "n_points: 1"})
    augmill("run", {}, source, tmp_path / "out", "--labels", "none", "--strict")
    assert {path.name for path in (tmp_path / "out").rglob("*.*")} == {"a.jpg", "manifest.jsonl"}


def test_labels_of_another_format_than_was_asked_for_are_offered(augmill, tmp_path):
    done = augmill("convert", write(tmp_path / "in", ROWS), tmp_path / "out", "--labels", "voc", "--to", "coco", code=2)
    augmill(*printed_command(done))
    assert read_back(tmp_path / "out") == ONE_CAT


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (CLASSES | {"train_test_split.txt": "1 0\n2 1\n", "boxes.txt": "1 4 5 6 7\n"}, "train_test_split.txt"),
        (ROWS | {"b/classes.txt": "dog\n", "b/images/b.jpg": photo(2), "b/labels/b.txt": yolo_row(2)}, "b/classes.txt"),
        ({"a.jpg": photo(1), "family_train.txt": "a A300\n", "maker_train.txt": "a Airbus\n"}, "maker_train.txt"),
    ],
)
def test_no_command_is_printed_that_would_lose_splits_or_change_classes(augmill, tmp_path, files, named):
    done = augmill("run", {}, write(tmp_path / "in", files), tmp_path / "out", code=2)
    assert named in done.stderr and printed_command(done) is None
