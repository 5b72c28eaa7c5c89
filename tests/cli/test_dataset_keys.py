"""The defaults of a recipe, and `preprocess`, `classes`, `split` and `balance`."""

import json
import math
import shutil
from collections import Counter

import numpy as np
import pytest
import yaml
from dataset_tools import (
    HEIGHT,
    NAMES,
    OBJECT_FORMATS,
    WIDTH,
    assert_same_boxes,
    class_folders,
    files_by_folder,
    image_folder,
    random_boxes,
    read_dataset,
    sizes_of_folders,
    v2,
    write_dataset,
)
from label_tools import FLIP, pixels, put, rows, summary, tree
from runs import manifest, save_noise

HALVE = {"op": "resize", "width": WIDTH // 2, "height": HEIGHT // 2}
BOX = (10, 10, 20, 20)


def split_by_input(folder):
    return {record["input"]: record["split"] for record in manifest(folder)[1]}


@pytest.fixture
def pets(tmp_path):
    class_folders(tmp_path / "in", {"cat": 2, "dog": 1}, "train")
    return class_folders(tmp_path / "in", {"cat": 1}, "Valid")


@pytest.mark.parametrize(
    ("settings", "flags", "held_out"),
    [({}, [], 1), ({"version": 1}, [], 1), ({"augment": "all"}, [], 2), ({"version": 2}, ["--augment", "all"], 2)],
)
def test_held_out_folders_are_augmented_only_if_asked(augmill, pets, tmp_path, settings, flags, held_out):
    augmill("run", {"copies": 2, "pipeline": [FLIP], **settings}, pets, tmp_path / "out", *flags)
    assert sizes_of_folders(tmp_path / "out") == {"train/cat": 4, "train/dog": 2, "Valid/cat": held_out}


@pytest.mark.parametrize(("split", "row"), [("val", "0 0.5 0.5 wide 0.1"), ("train", "7 0.5 0.5 0.1 0.1")])
def test_a_doubtful_label_fails_its_image_in_any_split(augmill, tmp_path, split, row):
    write_dataset("yolo", tmp_path / "in", {("train", "a"): [], ("val", "a"): [], (split, "b"): []})
    put(tmp_path / "in/images/val/a.png", (9, 9))
    put(tmp_path / f"in/labels/{split}/b.txt", row)
    done = augmill("run", {"pipeline": [FLIP]}, tmp_path / "in/data.yaml", tmp_path / "out", "--json", code=1)
    assert [failure["input"] for failure in summary(done)["failures"]] == [f"images/{split}/b.png"]


@pytest.mark.parametrize("output", [{}, {"keep_unchanged": False}])
def test_an_unchanged_image_keeps_its_bytes(augmill, tmp_path, output):
    original = save_noise(tmp_path / "in/a.jpg", quality=95).read_bytes()
    augmill("run", {"output": output, "keep_original": True, "pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out")
    assert ((tmp_path / "out/a.jpg").read_bytes() == original) == (not output)


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "bmp"])
def test_a_truncated_image_fails_though_it_is_only_copied(augmill, tmp_path, extension):
    for seed, name in enumerate(["train/a", "val/whole", "val/cut"]):
        file = save_noise(tmp_path / f"in/{name}.{extension}", seed, size=(64, 64))
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4] + b"\xff\xd9" * (extension == "jpg"))
    done = augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", "--json", code=1)
    assert [failure["input"] for failure in summary(done)["failures"]] == [f"val/cut.{extension}"]
    assert list(tree(tmp_path / "out/val")) == [f"whole.{extension}"]


def test_every_version_means_the_same(augmill, tmp_path):
    write_dataset("dota", tmp_path / "in", random_boxes(1, ["train", "val"]))
    steps = [{"op": "affine", "rotate": [-30, 30]}, {"op": "gaussian_noise"}]
    old = {"version": 1, "labels": {"read_held_out": False}}
    for name, keys in {"none": {}, "one": old, "two": {"version": 2}}.items():
        augmill("run", {**keys, "pipeline": steps}, tmp_path / "in", tmp_path / name)
    assert tree(tmp_path / "none") == tree(tmp_path / "one") == tree(tmp_path / "two")
    assert len(list((tmp_path / "none").rglob("*.txt"))) == 2


def test_a_train_image_that_is_also_held_out_is_skipped(augmill, tmp_path):
    """These files have one size and the same first 4 KiB, so only their whole content tells them apart."""
    for name, corner in {"train/a": 1, "train/twin": 2, "val/b": 2, "val/c": 3, "test/d": 3}.items():
        image = np.zeros((64, 64, 3), np.uint8)
        image[0, 0] = corner
        put(tmp_path / f"in/{name}.bmp", image)
    result = summary(augmill("run", {"copies": 2, "pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", "--json"))
    assert set(split_by_input(tmp_path / "out")) == {"train/a.bmp", "val/b.bmp", "val/c.bmp", "test/d.bmp"}
    assert result["left_out"] == {"duplicate": 1}
    assert ["val/c.bmp" in warning and "test/d.bmp" in warning for warning in result["warnings"]] == [True]


@pytest.mark.parametrize("seed", range(3))
def test_every_split_has_the_folder_of_every_class(augmill, tmp_path, seed):
    class_folders(tmp_path / "in", {"ant": 1, "bee": 3, "cat": 36})
    recipe = {"split": {"val": 0.1, "test": 0.1}, "seed": seed}
    done = augmill("run", recipe, tmp_path / "in", out := tmp_path / "out")
    assert "allow_empty" in done.stderr
    assert Counter(split_by_input(out).values()) == {"train": 32, "val": 4, "test": 4}
    for split in "train", "val", "test":
        assert sorted(folder.name for folder in (out / split).iterdir()) == ["ant", "bee", "cat"]
        assert len(list((out / split / "bee").glob("*.png"))) == 1
    shutil.rmtree(tmp_path / "in/ant")
    augmill("run", recipe, tmp_path / "in", out, "--strict")
    assert not list(out.glob("*/ant"))


@pytest.mark.parametrize("kind", OBJECT_FORMATS)
def test_preprocess_reaches_every_split_and_the_pipeline_only_train(augmill, tmp_path, kind):
    dataset = random_boxes(3, whole=True)
    dataset = {
        key: [(name, *(edge // 2 * 2 for edge in box)) for name, *box in boxes] for key, boxes in dataset.items()
    }
    write_dataset(kind, tmp_path / "in", dataset)
    augmill(
        "run",
        v2(FLIP, preprocess=[HALVE], keep_original=True),
        tmp_path / "in",
        tmp_path / "out",
        "--strict",
        "--labels",
        kind,
    )
    expected = {key: [(name, *np.divide(box, 2)) for name, *box in boxes] for key, boxes in dataset.items()}
    for (split, stem), boxes in list(expected.items()):
        assert pixels(tmp_path / "out" / image_folder(kind, split) / f"{stem}.png").shape[:2] == (32, 48)
        if split == "train":
            expected[split, f"{stem}_aug0"] = [(name, 48 - x1, y0, 48 - x0, y1) for name, x0, y0, x1, y1 in boxes]
    assert_same_boxes(read_dataset(kind, tmp_path / "out"), expected, 0.01)


@pytest.mark.parametrize("kind", [kind for kind in OBJECT_FORMATS if kind != "masks"])
def test_classes_are_renamed_merged_and_dropped_in_every_split(augmill, tmp_path, kind):
    dataset = random_boxes(4, whole=True)
    write_dataset(kind, tmp_path / "in", dataset)
    rules = {"rename": {"car": "auto", "van": "auto"}, "drop": ["bus"]}
    result = summary(augmill("run", v2(classes=rules), tmp_path / "in", tmp_path / "out", "--json"))
    expected = {key: [("auto", *box) for name, *box in boxes if name != "bus"] for key, boxes in dataset.items()}
    assert_same_boxes(read_dataset(kind, tmp_path / "out"), expected, 0.01)
    assert result["objects"]["dropped_class"] == sum(box[0] == "bus" for boxes in dataset.values() for box in boxes)
    before = Counter(box[0] for (split, _), boxes in dataset.items() for box in boxes if split == "train")
    assert result["splits"]["train"]["classes"] == {
        **{name: {"before": before[name], "after": 0} for name in NAMES},
        "auto": {"before": 0, "after": before["car"] + before["van"]},
    }


def test_yolo_ids_are_closed_up(augmill, tmp_path):
    write_dataset("yolo", tmp_path / "in", {("train", "a"): [(name, *BOX) for name in NAMES]})
    augmill("run", v2(classes={"keep": ["van", "car"]}), tmp_path / "in", tmp_path / "out")
    assert yaml.safe_load((tmp_path / "out/data.yaml").read_text())["names"] == {0: "car", 1: "van"}
    assert [row[0] for row in rows(tmp_path / "out/labels/train/a.txt")] == [0, 1]


def test_a_dropped_class_takes_its_folder_along(augmill, pets, tmp_path):
    rules = {"rename": {"cat": "kitten"}, "drop": ["dog"]}
    done = augmill("run", v2(classes=rules), pets, tmp_path / "out", "--json")
    assert sizes_of_folders(tmp_path / "out") == {"train/kitten": 2, "Valid/kitten": 1}
    assert summary(done)["left_out"] == {"class": 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_split_gives_each_class_its_fractions(augmill, tmp_path, seed):
    counts = {"cat": 40, "dog": 20, "fox": 10}
    class_folders(tmp_path / "in", counts)
    fractions = {"train": 0.7, "val": 0.2, "test": 0.1}
    augmill("run", v2(split=fractions, seed=seed), tmp_path / "in", tmp_path / "out")
    expected = {f"{split}/{name}": round(fractions[split] * counts[name]) for split in fractions for name in counts}
    assert sizes_of_folders(tmp_path / "out") == expected


@pytest.mark.parametrize("kind", OBJECT_FORMATS)
def test_a_split_of_objects_keeps_the_format_and_shares_out_a_rare_class(augmill, tmp_path, kind):
    dataset = {
        ("train", f"a{number}"): [("car", *BOX)] + [("van", 40, 40, 50, 50)] * (number < 2) for number in range(8)
    }
    write_dataset(kind, tmp_path / "in", dataset)
    augmill("run", v2(split={"val": 0.5}), tmp_path / "in", tmp_path / "out")
    found = read_dataset(kind, tmp_path / "out")
    assert_same_boxes({("train", stem): boxes for (_, stem), boxes in found.items()}, dataset, 0.01)
    assert Counter(split for split, _ in found) == {"train": 4, "val": 4}
    if kind != "masks":
        assert sorted(split for (split, _), boxes in found.items() if len(boxes) == 2) == ["train", "val"]


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_groups_equal_files_and_their_tiles_and_copies_stay_together(augmill, tmp_path, seed, stratify):
    for video in range(12):
        for frame in range(2):
            put(tmp_path / f"in/{'ab'[video % 2]}/v{video}_frame{frame}.png", (8, 6))
    for video in range(3):
        shutil.copy(tmp_path / f"in/b/v{2 * video + 1}_frame0.png", tmp_path / f"in/a/copy{2 * video + 1}_frame.png")
    split = {"val": 0.5, "group": "([^/]*)_frame", "stratify": stratify}
    augmill(
        "run",
        v2(FLIP, split=split, tile={"width": 4, "height": 6}, copies=2, seed=seed),
        tmp_path / "in",
        tmp_path / "out",
    )
    places = {
        (stem.split("_")[0].replace("copy", "v"), folder.split("/")[0])
        for folder, stems in files_by_folder(tmp_path / "out").items()
        for stem in stems
    }
    assert len(places) == 12
    assert {split for _, split in places} == {"train", "val"}
    if stratify:
        assert sum(split == "val" for split in split_by_input(tmp_path / "out").values()) in range(12, 16)


def test_without_stratify_more_files_move_no_other(augmill, tmp_path):
    recipe = v2(split={"val": 0.3, "test": 0.2, "stratify": False})
    for count in (20, 100):
        augmill("run", recipe, class_folders(tmp_path / "in", {"cat": count, "dog": count}), tmp_path / f"out{count}")
    few, many = split_by_input(tmp_path / "out20"), split_by_input(tmp_path / "out100")
    assert few.items() <= many.items()
    for split, fraction in {"train": 0.5, "val": 0.3, "test": 0.2}.items():
        assert list(many.values()).count(split) / 200 == pytest.approx(fraction, abs=0.1)


def test_resplit_pools_the_splits(augmill, pets, tmp_path):
    augmill("run", v2(split={"test": 0.5, "resplit": True}), pets, tmp_path / "out")
    assert Counter(split_by_input(tmp_path / "out").values()) == {"train": 2, "test": 2}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"balance": {"per_class": 7}}, (9, 7)),
        ({"balance": {"per_class": 7, "undersample": True}}, (7, 7)),
        ({"balance": {"per_class": "max"}, "copies": 2}, (18, 18)),
        ({"balance": {"per_class": 11}, "keep_original": True}, (11, 11)),
    ],
)
def test_per_class_gives_each_class_its_number(augmill, tmp_path, settings, expected):
    class_folders(tmp_path / "in", {"cat": 9, "dog": 2}, "train")
    class_folders(tmp_path / "in", {"cat": 2, "dog": 1}, "val")
    done = augmill("run", v2(FLIP, **settings), tmp_path / "in", tmp_path / "out", "--json")
    cats, dogs = expected
    assert sizes_of_folders(tmp_path / "out") == {"train/cat": cats, "train/dog": dogs, "val/cat": 2, "val/dog": 1}
    copies = Counter(stem.split("_")[0] for stem in files_by_folder(tmp_path / "out")["train/dog"])
    assert sorted(copies.values()) == [dogs // 2, dogs - dogs // 2]
    assert summary(done)["splits"]["train"]["classes"]["dog"] == {"before": 2, "after": dogs}


def test_repeat_threshold_follows_the_formula_of_lvis(augmill, tmp_path):
    classes = [["car", "van"], *[["car", "bus"]] * 5, *[["car"]] * 9, []]
    dataset = {("train", f"a{number}"): [(name, *BOX) for name in names] for number, names in enumerate(classes)}
    write_dataset("yolo", tmp_path / "in", dataset)
    augmill("run", v2(FLIP, copies=2, balance={"repeat_threshold": 0.5625}), tmp_path / "in", tmp_path / "out")
    copies = Counter(stem.split("_")[0] for _, stem in read_dataset("yolo", tmp_path / "out"))
    for number, names in enumerate(classes):
        shares = [sum(name in others for others in classes) / len(classes) for name in names]
        wanted = 2 * max([1, *(math.sqrt(0.5625 / share) for share in shares)])
        assert math.floor(wanted) <= copies[f"a{number}"] <= math.ceil(wanted)
    assert copies["a0"] == 6


@pytest.mark.parametrize(
    ("recipe", "flags", "cause"),
    [
        (v2(tile={"width": 4, "height": 4, "keep_empty": 0.5}), ["--labels", "none"], "empty tiles cannot be detected"),
        (v2(preprocess=[{"op": "flip", "p": 0.5}]), [], "preprocess allows only fixed values"),
        (v2(preprocess=[{"op": "gaussian_noise", "sigma": 3}]), [], "preprocess allows only fixed values"),
        (v2(split={"train": 0.8, "val": 0.4}), [], "add up to 1.2"),
        (v2(split={"val": 0.2}), [], '"resplit": true'),
        (v2(split={"val": 0.2, "resplit": True, "group": "("}), [], "not a valid regular expression"),
        (v2(split={"val": 0.2, "resplit": True, "group": "(.?)" * 101}), [], "more than 100 capturing groups"),
        (v2(split={"val": 0.2, "resplit": True, "group": ".*(?=_)"}), [], "no look-ahead"),
        (v2(split={"val": 0.2, "resplit": True, "group": r"(.)\1"}), [], "no back-references"),
        (v2(split={"val": 0.2, "resplit": True, "group": r"(\w*)*(\w*)*!"}), [], "matches no path"),
        (v2(split={"val": 0.2, "resplit": True, "group": "video"}), [], "matches no path"),
        (v2(tile={"width": 4, "height": 8, "overlap": 4}), [], "overlap must be less"),
        (v2(classes={"keep": ["cars"]}), [], 'Did you mean "car"'),
        (v2(classes={"drop": NAMES}), [], "no class is left"),
        (v2(FLIP, balance={"per_class": 5}), [], "is for images of one class each"),
        (v2(FLIP, balance={"per_class": 5}), ["--labels", "none"], "has no labels"),
        (v2(), ["--to", "folders"], "needs a class for each whole image"),
        (v2(), ["--to", "coco", "--labels", "none"], "no labels were read"),
        (v2(), ["--to", "tfrecord"], "tfrecord"),
        (v2(), ["--labels", "labelme"], ".json"),
        (v2(), ["--labels", "dota", "--label-column", "kind"], "only with --labels csv"),
    ],
)
def test_a_wrong_call_writes_nothing(augmill, tmp_path, recipe, flags, cause):
    write_dataset("dota", tmp_path / "in", random_boxes(1, ["train", "val"]))
    assert cause in augmill("run", recipe, tmp_path / "in", tmp_path / "out", *flags, code=2).stderr
    assert not (tmp_path / "out").exists()


def test_check_prints_a_recipe_that_gives_the_same(augmill, tmp_path):
    keys = {"classes": {"rename": {"cat": "kitten"}}, "split": {"val": 0.25}, "balance": {"per_class": "max"}}
    recipe = v2(FLIP, **keys, tile={"width": 5, "height": 6}, preprocess=[{"op": "invert"}])
    class_folders(tmp_path / "in", {"cat": 4, "dog": 2})
    augmill("run", recipe, tmp_path / "in", tmp_path / "one")
    augmill("run", json.loads(augmill("check", recipe).stdout), tmp_path / "in", tmp_path / "two")
    assert tree(tmp_path / "one") == tree(tmp_path / "two")
