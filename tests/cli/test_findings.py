"""What `inspect` finds in images and classes, and the recipe key `exclude`."""

import json

import numpy as np
import pytest
from label_tools import put, summary
from photo_tools import COPIES, SAMPLES, photographs
from PIL import Image, ImageEnhance, ImageFilter
from runs import manifest

BOX = "0 0.5 0.5 0.4 0.4\n"


def findings(augmill, folder, code):
    report = json.loads(augmill("inspect", folder, "--json", code=code).stdout)
    return [{(one["kind"], one["input"], one.get("other")) for one in report[key]} for key in ("problems", "notes")]


@pytest.fixture
def faulty(tmp_path):
    """Each image with a fault is named for it."""
    photos = photographs()
    images = {f"train/{number}": photo for number, photo in enumerate(photos[:8])} | {
        "val/8": photos[8],
        "val/near_duplicate": COPIES["mirrored"](photos[0]),
        "val/duplicate": photos[1],
        "train/copy": COPIES["gray"](photos[2]),
        "train/twin": photos[3],
        "train/blank": Image.new("RGB", (160, 120), "teal"),
        "train/blurry": photos[9].filter(ImageFilter.GaussianBlur(3)),
        "train/dark": ImageEnhance.Brightness(photos[10]).enhance(0.15),
        "train/overexposed": Image.eval(photos[11], lambda level: min(255, level + 180)),
        "train/odd_size": photos[12].resize((400, 20)),
        "train/doubled_object": photos[13],
        "train/tiny_object": photos[14],
        "train/unnamed_class": photos[15],
    }
    rows = {
        "doubled_object": BOX + "0 0.504 0.5 0.4 0.4",
        "tiny_object": "0 0.5 0.5 0.01 0.01",
        "unnamed_class": "7" + BOX[1:],
    }
    for name, image in images.items():
        put(tmp_path / f"in/images/{name}.png", image)
        put(tmp_path / f"in/labels/{name}.txt", rows.get(name.split("/")[1], BOX))
    put(tmp_path / "in/images/train/unreadable_image.png", (tmp_path / "in/images/train/4.png").read_bytes()[:5000])
    put(tmp_path / "in/data.yaml", "train: images/train\nval: images/val\nnames: [part]\n")
    return tmp_path / "in"


def test_each_fault_is_named_and_nothing_else(augmill, faulty):
    def named(split, kinds):
        return {(kind, f"images/{split}/{kind}.png", None) for kind in kinds.split()}

    problems, notes = findings(augmill, faulty, 1)
    assert problems == named("train", "blank doubled_object unnamed_class unreadable_image") | {
        ("near_duplicate", "images/val/near_duplicate.png", "images/train/0.png"),
        ("duplicate", "images/val/duplicate.png", "images/train/1.png"),
    }
    assert notes == named("train", "blurry dark overexposed odd_size tiny_object") | {
        ("near_duplicate", "images/train/copy.png", "images/train/2.png"),
        ("duplicate", "images/train/twin.png", "images/train/3.png"),
        ("class_missing_in_split", "images/train/unnamed_class.png", None),
    }


def test_exclude_leaves_out_what_inspect_names(augmill, faulty, tmp_path):
    singles = ["blank", "blurry", "dark", "overexposed", "odd_size"]
    singles += ["doubled_object", "tiny_object", "unnamed_class", "unreadable_image"]
    done = augmill("run", {"exclude": [*singles, "duplicate", "near_duplicate"]}, faulty, tmp_path / "out", "--json")
    assert summary(done)["left_out"] == dict.fromkeys(singles, 1) | {"duplicate": 2, "near_duplicate": 2}
    kept = {record["input"].removeprefix("images/").removesuffix(".png") for record in manifest(tmp_path / "out")[1]}
    assert kept == {*(f"train/{number}" for number in range(2, 8)), "val/8", "val/duplicate", "val/near_duplicate"}
    assert findings(augmill, tmp_path / "out", 0) == [set(), set()]


def test_of_near_duplicates_the_largest_good_one_stays(augmill, tmp_path):
    for number, photo in enumerate(photographs()[:6]):
        put(tmp_path / f"in/{number}.png", photo)
    put(tmp_path / "in/0 halved.png", COPIES["halved"](photographs()[0]))
    put(tmp_path / "in/0 dark.png", ImageEnhance.Brightness(photographs()[0]).enhance(0.2))
    augmill("run", {"exclude": ["near_duplicate", "dark"]}, tmp_path / "in", tmp_path / "out")
    assert [record["input"] for record in manifest(tmp_path / "out")[1]] == [f"{number}.png" for number in range(6)]


def test_one_image_in_two_classes_is_a_conflict_and_neither_stays(augmill, tmp_path):
    for number, photo in enumerate(photographs()[:6]):
        put(tmp_path / f"in/{'cat' if number < 3 else 'dog'}/{number}.png", photo)
    put(tmp_path / "in/dog/again.jpg", photographs()[0])
    assert findings(augmill, tmp_path / "in", 1)[0] == {("conflicting_labels", "dog/again.jpg", "cat/0.png")}
    done = augmill("run", {"exclude": ["conflicting_labels"]}, tmp_path / "in", tmp_path / "out", "--json")
    assert summary(done)["left_out"] == {"conflicting_labels": 2}


@pytest.mark.parametrize(
    ("usual", "rare", "is_similar"),
    [
        ("car", "Car", True),
        ("traffic light", "traffic_light", True),
        ("helmet", "helmets", True),
        ("bus", "buses", True),
        ("puppy", "puppies", True),
        ("pedestrian", "pedestrain", True),
        ("Äpfel", "äpfel", True),
        ("car", "cat", False),
        ("a", "A", False),
        ("class_1", "class_11", False),
        ("1-12", "11-2", False),
        ("glass", "glasses", False),
        ("mitten", "kitten", False),
    ],
)
def test_class_names_that_look_alike(augmill, tmp_path, usual, rare, is_similar):
    for number, photo in enumerate(photographs()[:5]):
        put(tmp_path / f"in/images/{number}.png", photo)
        put(tmp_path / f"in/labels/{number}.txt", f"{int(number == 4)}{BOX[1:]}")
    put(tmp_path / "in/classes.txt", f"{usual}\n{rare}\n".encode())
    expected = {("similar_class_names", "images/4.png", "images/0.png")} if is_similar else set()
    assert findings(augmill, tmp_path / "in", int(is_similar))[0] == expected


def test_what_only_resembles_a_fault_is_not_reported(augmill, tmp_path):
    one_brightness = np.full((120, 160, 3), (20, 120, 20), np.uint8)
    one_brightness[30:60, 30:60] = 220, 20, 20
    on_white = Image.new("RGB", (320, 240), "white")
    on_white.paste(photographs()[4], (80, 60))
    dim_16_bit = np.asarray(photographs()[5].convert("L"), np.uint16)
    for number, image in enumerate([one_brightness, on_white, dim_16_bit, *photographs()[:4]]):
        put(tmp_path / f"in/images/{number}.png", image)
    crossing = "0 0.1 0.2 0.2 0.1 0.9 0.8 0.8 0.9 0.5 0.6\n0 0.1 0.8 0.2 0.9 0.9 0.2 0.8 0.1 0.5 0.4\n"
    put(tmp_path / "in/labels/0.txt", crossing)
    assert findings(augmill, tmp_path / "in", 0) == [set(), set()]
    assert findings(augmill, SAMPLES / "photos", 0) == [set(), set()]


def test_a_dataset_of_night_scenes_is_not_dark(augmill, tmp_path):
    for number, photo in enumerate(photographs()[:8]):
        put(tmp_path / f"in/{number}.png", ImageEnhance.Brightness(photo).enhance(0.2))
    assert findings(augmill, tmp_path / "in", 0) == [set(), set()]


@pytest.mark.parametrize(("kind", "cause"), [("blurred", "blurry"), ("blank", "no image is left")])
def test_a_wrong_exclude_is_refused(augmill, tmp_path, kind, cause):
    put(tmp_path / "in/a.png", Image.new("L", (9, 9)))
    assert cause in augmill("run", {"exclude": [kind]}, tmp_path / "in", tmp_path / "out", code=2).stderr
