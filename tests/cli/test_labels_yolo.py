"""YOLO labels: rows, their sloppy forms, and data.yaml."""

import json
import math

import numpy as np
import pytest
import yaml
from label_tools import FLIP, crop, pixels, put, recipe, rows, shoelace, summary, tree
from PIL import Image, ImageOps

POSE = "kpt_shape: [3, 3]\nflip_idx: [0, 2, 1]\n"
BOX = "0 0.25 0.5 0.2 0.4\n"


@pytest.fixture
def yolo(augmill, tmp_path):
    """Run a recipe on one image with this label file. Returns the rows written, and the finished process."""

    def run(text, steps, *flags, config="", size=(100, 100), code=0):
        put(tmp_path / "in/images/a.png", size)
        put(tmp_path / "in/labels/a.txt", text)
        data = put(tmp_path / "in/data.yaml", "train: images\nnames: [a, b, c, d]\n" + config)
        done = augmill("run", steps, data, tmp_path / "out", "--json", "--overwrite", *flags, code=code)
        return (rows(tmp_path / "out/labels/a.txt") if code == 0 else None), done

    return run


def oriented(centre, length, width, degrees):
    along = np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])
    across = np.array([-along[1], along[0]])
    corners = [
        centre + a * length / 2 * along + b * width / 2 * across for a, b in [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    ]
    return "0 " + " ".join(f"{value / 100:.6f}" for value in np.ravel(corners)) + "\n"


@pytest.mark.parametrize(
    ("text", "config"),
    [
        ("3 0.123456789 0.5 0.2 0.003\n", ""),
        ("1 0.1 0.1 0.9 0.1 0.9 0.1 0.5 0.8 0.5 0.45\n", ""),
        ("0 0.5 0.5 0.4 0.4 0.5 0.5 2.000000 0.1 0.2 0 0.6 0.4 1\n", POSE),
        ("2 -0.07 0.2 0.3 0.1 0.35 0.3 -0.02 0.4\n", "task: obb\n"),
    ],
)
def test_an_empty_pipeline_changes_no_valid_row(yolo, tmp_path, text, config):
    _, done = yolo(text, recipe(), config=config)
    assert (tmp_path / "out/labels/a.txt").read_text() == text
    assert summary(done)["objects"] == {"read": 1, "written": 1, "dropped": 0, "repaired": 0}


def test_rounding_is_clipped_silently_and_a_larger_excess_is_counted(yolo):
    for steps in (recipe(), recipe(FLIP)):
        [[_, x, _, width, _]], done = yolo("0 0.100000 0.5 0.200001 0.2\n", steps)
        assert x - width / 2 >= 0
        assert x + width / 2 <= 1
        assert width == pytest.approx(0.2, abs=2e-6)
        assert summary(done)["objects"] == {"read": 1, "written": 1, "dropped": 0, "repaired": 0}
    written, done = yolo("0 0.1 0.5 0.4 0.2\n", recipe())
    assert written == [[0, 0.15, 0.5, 0.3, 0.2]]
    assert summary(done)["objects"]["repaired_clipped_to_picture"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "3.0 0.25 0.5 0.2 0.4",
        "3e0 2.5E-1 +.5 2e-1 0.4\r\n",
        "\ufeff\n\n 3\t0.25  0.5\t0.2 0.4 \r\r",
        "3 0.25 0.5 0.2 0.4\r\n".encode("utf-16"),
    ],
)
def test_sloppy_spelling_is_read(yolo, tmp_path, text):
    yolo(text, recipe(FLIP))
    assert (tmp_path / "out/labels/a.txt").read_text() == "3 0.750000 0.500000 0.200000 0.400000\n"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0 nan 0.5 0.2 0.2", "nan"),
        ("0 0.5 inf 0.2 0.2", "inf"),
        ("-1 0.5 0.5 0.2 0.2", "class"),
        ("1.5 0.5 0.5 0.2 0.2", "class"),
        ("0 50 50 20 20", "pixels"),
        ("0 0,5 0,5 0,2 0,2", "decimals"),
        ("0 0.5 0.5 0.2", "4 fields"),
        ("0 0.5 0.5 -0.2 0.2", "negative"),
        ("0 0.5 0.5 0.2 0.2 0.5 0.5 2", "kpt_shape"),
        ("0 0.5 0.5 0.2 0.2 45", "angle"),
    ],
)
def test_a_malformed_row_fails_its_image_by_file_and_line(yolo, tmp_path, row, cause):
    put(tmp_path / "in/images/b.png", (8, 8))
    _, done = yolo(f"{BOX}\n{row}\n", recipe(), code=1)
    assert "labels/a.txt:3: " in done.stderr
    assert cause in done.stderr
    assert [file.name for file in (tmp_path / "out/images").iterdir()] == ["b.png"]
    assert str(tmp_path) not in (tmp_path / "out/manifest.jsonl").read_text()


def test_a_file_gets_rows_of_one_kind_and_no_confidence(yolo):
    written, done = yolo("0 0.25 0.5 0.2 0.4 0.87\n1 0.1 0.1 0.4 0.1 0.1 0.3\n", recipe(FLIP), "--strict")
    assert written == [[0, 0.65, 0.3, 0.85, 0.3, 0.85, 0.7, 0.65, 0.7], [1, 0.9, 0.1, 0.6, 0.1, 0.9, 0.3]]
    assert {"lost_score": 1, "repaired_box_made_polygon": 1}.items() <= summary(done)["objects"].items()


def test_duplicates_and_empty_boxes_are_dropped_and_counted(yolo, tmp_path):
    written, done = yolo(BOX + BOX + "1 0.5 0.5 0 0.2\n", recipe(FLIP))
    counts = {"read": 3, "written": 1, "dropped": 2, "repaired": 0, "dropped_duplicate": 1, "dropped_no_area": 1}
    assert len(written) == 1
    assert summary(done)["objects"] == counts
    assert "objects: 3 read, 1 written, 2 dropped (1 duplicate, 1 no area), 0 repaired\n" in done.stderr
    assert json.loads((tmp_path / "out/manifest.jsonl").read_text().splitlines()[1])["objects"] == counts


def test_visibility_and_size_decide_what_is_dropped(yolo):
    text = "0 0.55 0.5 0.2 0.2\n1 0.5 0.2 0.2 0.2\n2 0.1 0.1 0.02 0.1\n3 0.8 0.8 0.1 0.1\n"
    written, done = yolo(text, recipe(crop(0, 0, 50, 100), labels={"min_visibility": 0.3, "min_size": 3}))
    assert written == [[1, 0.9, 0.2, 0.2, 0.2]]
    assert {fate for fate in summary(done)["objects"] if "_" in fate} == {
        "dropped_too_little_visible",
        "dropped_too_small",
        "dropped_left_picture",
    }


def test_what_a_crop_removed_stays_gone(yolo):
    written, _ = yolo("0 0.5 0.5 0.4 0.4\n", recipe(crop(0, 0, 50, 100), {"op": "pad", "right": 50}))
    assert written == [[0, 0.4, 0.5, 0.2, 0.4]]


@pytest.mark.parametrize(("rule", "side"), [("corners", 141.42), ("ellipse", 100)])
def test_a_turned_box_follows_the_box_rule_and_does_not_grow_twice(yolo, rule, side):
    turn, settings = {"op": "affine", "rotate": 45}, {"labels": {"box_rule": rule}}
    [box], _ = yolo("0 0.5 0.5 0.5 0.5\n", recipe(turn, **settings), size=(200, 200))
    assert np.multiply(box[3:], 200) == pytest.approx([side, side], abs=0.2)
    [box], _ = yolo("0 0.5 0.5 0.5 0.5\n", recipe(turn, turn, **settings), size=(200, 200))
    assert box == pytest.approx([0, 0.5, 0.5, 0.5, 0.5], abs=1e-5)


def test_an_polygon_cut_in_two_stays_one_row(yolo):
    u_shape = [10, 10, 30, 10, 30, 70, 70, 70, 70, 10, 90, 10, 90, 90, 10, 90]
    [row], _ = yolo("0 " + " ".join(str(value / 100) for value in u_shape), recipe(crop(0, 0, 100, 50)))
    assert shoelace(row[1:]) * 100 * 50 == pytest.approx(1600)


def test_rectangles_are_oriented_boxes_unless_the_user_says_polygons(yolo):
    text, steps = oriented(50, 60, 16, 25), recipe(crop(0, 0, 70, 100))
    assert max(yolo(text, steps, "--strict")[0][0][1::2]) > 1
    assert max(yolo(text, steps, "--labels", "yolo-seg")[0][0][1::2]) == 1
    assert max(yolo(text, steps, config="task: segment\n")[0][0][1::2]) == 1


def test_a_cut_oriented_box_keeps_its_angle(yolo):
    [row], _ = yolo(oriented(50, 60, 16, 25), recipe({"op": "affine", "translate_x": 0.45}), config="task: obb\n")
    corners = np.reshape(row[1:], (4, 2)) * 100
    along, across = corners[1] - corners[0], corners[3] - corners[0]
    assert math.degrees(math.atan2(along[1], along[0])) == pytest.approx(25, abs=0.01)
    assert np.linalg.norm(across) == pytest.approx(16, abs=0.01)
    assert np.linalg.norm(along) == pytest.approx(30 + 5 / math.cos(math.radians(25)) + 8 * math.tan(math.radians(25)))


def test_oriented_corners_outside_the_image_are_not_clamped(yolo):
    [row], _ = yolo("2 -0.07 0.2 0.3 0.1 0.35 0.3 -0.02 0.4\n", recipe(FLIP), config="task: obb\n")
    assert row == [2, 1.07, 0.2, 0.7, 0.1, 0.65, 0.3, 1.02, 0.4]


def test_an_oriented_box_never_outgrows_the_image(yolo):
    [row], _ = yolo(oriented(50, 90, 16, 25), recipe({"op": "affine", "scale": 2}), config="task: obb\n")
    corners = np.reshape(row[1:], (4, 2))
    assert np.ptp(corners, axis=0).max() == pytest.approx(1, abs=1e-5)
    assert np.linalg.norm(corners[3] - corners[0]) == pytest.approx(0.32, abs=1e-4)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([FLIP], [0.5, 0.2, 2, 0.6, 0.4, 1, 0.7, 0.3, 2]),
        ([FLIP, FLIP], [0.5, 0.2, 2, 0.3, 0.3, 2, 0.4, 0.4, 1]),
        ([{"op": "flip", "direction": "vertical"}], [0.5, 0.8, 2, 0.4, 0.6, 1, 0.3, 0.7, 2]),
        ([{"op": "flip", "direction": "both"}], [0.5, 0.8, 2, 0.7, 0.7, 2, 0.6, 0.6, 1]),
        ([{"op": "transpose"}], [0.2, 0.5, 2, 0.4, 0.4, 1, 0.3, 0.3, 2]),
        ([{"op": "affine", "matrix": [-1, 0, 99, 0, 1, 0, 0, 0]}], [0.5, 0.2, 2, 0.6, 0.4, 1, 0.7, 0.3, 2]),
        ([{"op": "affine", "translate_x": -0.35}], [0.15, 0.2, 2, 0, 0, 0, 0.05, 0.4, 1]),
    ],
)
def test_keypoints_swap_sides_in_a_mirror_only(yolo, steps, expected):
    [row], _ = yolo("0 0.5 0.5 0.8 0.8 0.5 0.2 2 0.3 0.3 2.000000 0.4 0.4 1\n", recipe(*steps), config=POSE)
    assert row[5:] == expected


def test_keypoints_without_a_flag_are_absent_when_negative(yolo):
    config = "kpt_shape: [3, 2]\nflip_idx: [0, 2, 1]\n"
    [row], done = yolo("0 0.5 0.5 0.8 0.8 0.4 0.2 -1 -1 0.4 0.4\n", recipe(FLIP), config=config)
    assert row[5:] == [0.6, 0.2, 0.6, 0.4, -0.001, -0.001]
    assert "[K, 3]" in done.stderr


@pytest.mark.parametrize("table", ["", "flip_idx: [1, 2, 0]\n", "flip_idx: [0, 1]\n", "flip_idx: [0, 1, 7]\n"])
def test_a_mirror_needs_a_sound_flip_idx(yolo, tmp_path, table):
    _, done = yolo("", recipe({**FLIP, "p": 0.5}), config="kpt_shape: [3, 3]\n" + table, code=2)
    assert "flip_idx" in done.stderr
    assert not (tmp_path / "out").exists()


def test_only_a_border_that_repeats_much_of_the_image_becomes_constant(yolo):
    _, done = yolo(BOX, recipe(FLIP, {"op": "affine", "scale": 0.5, "fill_mode": "reflect"}))
    assert summary(done)["objects"]["constant_borders"] == 1
    _, done = yolo(BOX, recipe({"op": "affine", "scale": 2, "fill_mode": "reflect"}, {"op": "elastic"}))
    assert "constant_borders" not in summary(done)["objects"]


@pytest.mark.parametrize("stored_frame", [False, True])
def test_boxes_follow_every_exif_orientation(augmill, tmp_path, stored_frame):
    def box_row(image):
        left, top, right, bottom = image.point(lambda level: 255 * (level > 128)).getbbox()
        box = np.array([(left + right) / 2, (top + bottom) / 2, right - left, bottom - top])
        return [0, *(box / np.tile(image.size, 2))]

    stored = Image.new("L", (640, 480))
    stored.paste(255, (64, 96, 224, 160))
    (tmp_path / "in").mkdir()
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        stored.save(file := tmp_path / f"in/{orientation}.jpg", exif=exif)
        seen = stored if stored_frame else ImageOps.exif_transpose(Image.open(file))
        put(file.with_suffix(".txt"), " ".join(map(str, box_row(seen))))
    flags = ["--labels-in-stored-frame"] * stored_frame
    augmill("run", recipe(), tmp_path / "in", tmp_path / "out", "--labels", "yolo", *flags)
    for orientation in range(1, 9):
        output = Image.open(tmp_path / f"out/{orientation}.png")
        assert output.size == ((480, 640) if orientation > 4 else (640, 480))
        assert rows(tmp_path / f"out/{orientation}.txt")[0] == pytest.approx(box_row(output), abs=1e-5)


def test_background_images_are_written_with_an_empty_file(augmill, tmp_path):
    for name in ("empty", "missing", "lost"):
        put(tmp_path / f"in/images/{name}.png", (100, 100))
    put(tmp_path / "in/labels/empty.txt", "")
    put(tmp_path / "in/labels/lost.txt", BOX)
    augmill("run", recipe(crop(60, 0, 40, 40)), tmp_path / "in", tmp_path / "out", "--labels", "yolo")
    assert tree(tmp_path / "out/labels") == {"empty.txt": b"", "missing.txt": b"", "lost.txt": b""}
    assert len(tree(tmp_path / "out/images")) == 3


@pytest.fixture
def splits(tmp_path):
    """A dataset as Roboflow lays it out."""
    for name in ("train/images/a.v2.jpg", "train/images/images/b.jpg", "valid/images/c.jpg"):
        put(tmp_path / "in" / name, (40, 30))
    for name in ("train/labels/a.v2.txt", "train/images/labels/b.txt", "valid/labels/c.txt"):
        put(tmp_path / "in" / name, BOX)
    return tmp_path / "in"


@pytest.mark.parametrize(
    "head",
    [
        "train: ../train/images\nval: ../valid/images\ntest: ../test/images",
        "path:\ntrain: train/images\nvalidation: valid/images",
        "Validation: valid/images\nTrain: train/images",
        "path: /home/someone/datasets/gone\ntrain: [train/images]\nval: ./valid/images/",
        "path: .\ntrain: /content/set-1/train/images\nval: C:\\sets\\valid\\images",
    ],
)
def test_only_train_is_augmented_and_the_new_data_yaml_works(augmill, tmp_path, splits, head):
    rest = f"names: {{0: 'no', 1: '7', 2: caf\u00e9}}\nroboflow: {{version: 2}}\ndownload: touch {tmp_path}/fetched\n"
    data = put(splits / "set.yml", f"{head}\n{rest}")
    augmill("run", recipe(FLIP, copies=2, output={}), data, out := tmp_path / "out")
    assert yaml.safe_load((out / "data.yaml").read_text()) == {
        "train": "train/images",
        "val": "valid/images",
        **yaml.safe_load(rest),
    }
    assert tree(out / "valid") == tree(splits / "valid")
    assert rows(out / "train/labels/a.v2_aug1.txt") == rows(out / "train/images/labels/b_aug0.txt")
    assert rows(out / "train/labels/a.v2_aug1.txt") == [[0, 0.75, 0.5, 0.2, 0.4]]
    assert not (tmp_path / "fetched").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("val: valid/images\n", "no train"),
        ("train: train/images\nnc: 3\nnames: [a]\n", "data.yaml:2: nc is 3"),
        ("train: train/images\nnames: [a\n", "data.yaml:3"),
        ("train: train/images\nloop: &a [*a]\n", "nested"),
    ],
)
def test_a_wrong_data_yaml_stops_the_run(augmill, tmp_path, splits, text, cause):
    assert cause in augmill("run", recipe(), put(splits / "data.yaml", text), tmp_path / "out", code=2).stderr


def test_a_gap_in_the_names_gets_a_placeholder_and_the_ids_stay(augmill, tmp_path, splits):
    put(splits / "valid/labels/c.txt", "2 0.25 0.5 0.2 0.4\n")
    data = put(splits / "data.yaml", "train: train/images\nval: valid/images\nnc: 2\nnames: {0: cat, 2: dog}\n")
    augmill("run", recipe(), data, tmp_path / "out", "--strict")
    written = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert (written["nc"], written["names"]) == (3, {0: "cat", 1: "unused_1", 2: "dog"})
    assert rows(tmp_path / "out/valid/labels/c.txt") == [[2, 0.25, 0.5, 0.2, 0.4]]


def test_the_dataset_itself_is_no_place_for_its_output(augmill, splits):
    data = put(splits / "data.yaml", "train: train/images\n")
    before = tree(splits)
    augmill("run", recipe(FLIP), data, splits, "--overwrite", code=2)
    assert tree(splits) == before


def test_twins_in_held_out_splits_are_reported_only_across_them(augmill, tmp_path, splits):
    def warnings(more):
        data = put(splits / "data.yaml", "train: train/images\nval: valid/images\n" + more)
        return summary(augmill("run", recipe(), data, tmp_path / "out", "--json", "--prune"))["warnings"]

    for name in ("valid/images/twin.jpg", "test/images/twin.jpg"):
        put(splits / name, (splits / "valid/images/c.jpg").read_bytes())
    assert warnings("") == []
    assert "is a duplicate of test/images/twin.jpg" in warnings("test: test/images")[0]
    assert warnings("test: valid/images") == ["data.yaml: 2 images are listed twice, or are in two held-out splits"]


def test_a_val_that_is_train_stays_unaugmented(augmill, tmp_path, splits):
    data = put(splits / "data.yaml", "train: valid/images\nval: valid/images\n")
    assert "every train image" in augmill("run", recipe(FLIP, output={}), data, out := tmp_path / "out").stderr
    assert tree((out / yaml.safe_load((out / "data.yaml").read_text())["val"]).parent) == tree(splits / "valid")
    assert rows(out / "valid/labels/c.txt")[0][1] == 0.75


def test_lists_are_written_again_and_shards_merge_to_one_run(augmill, tmp_path, splits):
    put(splits / "lists/train.txt", f"{splits}/train/images/a.v2.jpg\r\n./../train/images/images/b.jpg\r\n")
    put(splits / "val.txt", "./valid/images/c.jpg\n")
    data, steps = put(splits / "data.yaml", "train: lists/train.txt\nval: val.txt\n"), recipe(FLIP, copies=2)
    augmill("run", steps, data, out := tmp_path / "out")
    lists = yaml.safe_load((out / "data.yaml").read_text())
    assert (out / lists["val"]).read_text() == "./valid/images/c.png\n"
    assert [pixels(out / line).shape for line in (out / lists["train"]).read_text().split()] == [(30, 40, 3)] * 4
    for shard in range(3):
        augmill("run", steps, data, tmp_path / "parts", "--shard", f"{shard}/3")
    augmill("merge", tmp_path / "parts")
    assert tree(tmp_path / "parts") == tree(out)


def test_stray_files_are_reported_or_ignored_and_a_linked_images_folder_keeps_its_labels(augmill, tmp_path):
    put(tmp_path / "store/a.png", (10, 10))
    for name in ("a.txt", "orphan.txt", "classes.txt", "train.cache"):
        put(tmp_path / "in/labels" / name, BOX)
    (tmp_path / "in/images").symlink_to(tmp_path / "store")
    done = augmill("run", recipe(), tmp_path / "in", tmp_path / "out", "--labels", "yolo", "--json")
    assert summary(done)["warnings"] == ["left out 1 label file without an image: labels/orphan.txt"]
    assert tree(tmp_path / "out/labels") == {"a.txt": BOX.encode(), "classes.txt": BOX.encode()}


def test_two_images_that_share_a_label_file_stop_the_run(augmill, tmp_path):
    for name in ("a.jpg", "a.png"):
        put(tmp_path / "in" / name, (10, 10))
    put(tmp_path / "in/a.txt", BOX)
    assert (
        "a.txt"
        in augmill("run", {"pipeline": []}, tmp_path / "in", tmp_path / "out", "--labels", "yolo", code=2).stderr
    )
    assert not (tmp_path / "out").exists()


def test_labels_take_part_in_reruns_and_pruning(augmill, tmp_path, splits):
    call = ("run", recipe(FLIP), splits, out := tmp_path / "out", "--labels", "yolo", "--json")
    augmill(*call)
    put(splits / "valid/labels/c.txt", "1 0.1 0.5 0.2 0.4\n")
    (out / "train/labels/a.v2.txt").unlink()
    assert summary(augmill(*call))["written"] == 2
    assert rows(out / "valid/labels/c.txt") == [[1, 0.1, 0.5, 0.2, 0.4]]
    (splits / "valid/images/c.jpg").unlink()
    assert summary(augmill(*call, "--prune"))["pruned"] == 2
    assert not (out / "valid/labels/c.txt").exists()


@pytest.mark.parametrize(
    "text",
    [
        "base: &b {train: images/train, val: images/val, names: [a, b]}\n<<: *b\n",
        "x: &x {names: [a, b]}\ny: &y {names: [c], val: images/val}\n<<: [*x, *y]\ntrain: images/train\n",
        "x: &x {val: images/val}\ny: &y {<<: *x, names: [c]}\nnames: [a, b]\n<<: *y\ntrain: images/train\n",
        "x: &x {0: a, 1: c}\nnames: {1: b, <<: *x}\ntrain: images/train\nval: images/val\n",
        "names: [c]\nval:\ntrain: images/train\nval: images/val\nnames: [a, b]\n",
    ],
)
def test_merged_and_repeated_keys_mean_what_they_do_to_pyyaml(augmill, tmp_path, text):
    expected = yaml.safe_load(text)
    for split in "train", "val":
        put(tmp_path / f"in/images/{split}/{split}.png", (20, 20))
        put(tmp_path / f"in/labels/{split}/{split}.txt", BOX)
    data = put(tmp_path / "in/data.yaml", text)
    augmill("run", recipe(FLIP), data, tmp_path / "out", "--strict")
    written = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert (written["val"], written["names"]) == (expected["val"], expected["names"])

    augmill("convert", data, tmp_path / "coco", "--to", "coco", "--strict")
    coco = json.loads((tmp_path / "coco/annotations/instances_val.json").read_text())
    assert [category["name"] for category in coco["categories"]] == [expected["names"][0], expected["names"][1]]
