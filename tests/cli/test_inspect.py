"""augmill inspect."""

import collections
import json
import shlex

import numpy as np
import pytest
from label_tools import pixels, tree
from layouts import IMAGE, ROW, YAML, YOLO, coco_json, lay_out, mask, voc_xml


@pytest.fixture
def inspect(augmill, tmp_path):
    def run(files, *flags, code=0):
        return json.loads(augmill("inspect", lay_out(tmp_path / "in", files), "--json", *flags, code=code).stdout)

    return run


def problems(report):
    return [(problem["input"], problem["kind"]) for problem in report["problems"]]


def test_the_counts_are_those_of_the_files_for_any_jobs(inspect, tmp_path):
    rng, names = np.random.default_rng(0), ["cat", 'a "b"', "裂纹"]
    files = {"data.yaml": YAML.replace("[part]", json.dumps(names))}
    expected = {}
    for split, count in (("train", 30), ("val", 7)):
        ids = [rng.integers(0, 3, rng.integers(0, 5)) for _ in range(count)]
        for number, own in enumerate(ids):
            files[f"images/{split}/{number}.png"] = IMAGE
            files[f"labels/{split}/{number}.txt"] = "".join(
                f"{one} 0.{at + 1} 0.5 0.1 0.2\n" for at, one in enumerate(own)
            )
        classes = collections.Counter(names[one] for one in np.concatenate(ids))
        expected[split] = {"images": count, "objects": classes.total(), "classes": classes}
    report = inspect(files, "-j", 1)
    assert report == {"format": "yolo", "images": 37, "splits": expected, "problems": [], "warnings": []} | {
        "notes": report["notes"]
    }
    before = tree(tmp_path)
    assert inspect({}, "-j", 5) == report
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("files", "form", "objects", "classes"),
    [
        ({"a.jpg": IMAGE}, "none", 0, {}),
        ({"cat/a.jpg": IMAGE, "cat/b.jpg": IMAGE, "dog/a.jpg": IMAGE}, "folders", 0, {"cat": 2, "dog": 1}),
        ({"JPEGImages/a.jpg": IMAGE, "Annotations/a.xml": voc_xml()}, "voc", 1, {"part": 1}),
        ({"a.jpg": IMAGE, "b.jpg": IMAGE, "set.json": coco_json("a.jpg", "b.jpg")}, "coco", 2, {"thing": 2}),
        ({"images/a.jpg": IMAGE, "masks/a.png": mask(2), "classes.txt": "background\nx\ny\n"}, "masks", 0, {"y": 1}),
        ({"images/a.jpg": IMAGE, "labels/a.txt": ROW, "classes.txt": "part\n"}, "yolo", 1, {"part": 1}),
    ],
)
def test_each_format_is_found_and_counted(inspect, files, form, objects, classes):
    report = inspect(files, "--strict")
    images = sum(content is IMAGE for content in files.values())
    assert report["format"] == form
    assert report["splits"] == {"train": {"images": images, "objects": objects, "classes": classes}}


SOURCE = {"images/train/x_jpg.rf.01.jpg": IMAGE, "images/train/x_jpg.rf.02.jpg": IMAGE}


@pytest.mark.parametrize(
    ("files", "culprit", "kind"),
    [
        ({"images/val/v.jpg": "text"}, "images/val/v.jpg", "unreadable_image"),
        ({"images/train/a.jpg": b""}, "images/train/a.jpg", "unreadable_image"),
        ({"labels/val/v.txt": "garbage"}, "images/val/v.jpg", "malformed_label"),
        ({"labels/train/a.txt": "0 8 10 8 10"}, "images/train/a.jpg", "malformed_label"),
        ({"labels/train/a.txt": "0 0.5 0.5 0 0.1"}, "images/train/a.jpg", "malformed_label"),
        ({"labels/train/gone.txt": ROW}, "labels/train/gone.txt", "unpaired_label"),
        ({"labels/train/a.txt": "3 0.5 0.5 0.1 0.1"}, "images/train/a.jpg", "unnamed_class"),
        (SOURCE | {"images/val/x_jpg.rf.03.jpg": IMAGE}, "images/val/x_jpg.rf.03.jpg", "same_source"),
    ],
)
def test_a_problem_is_named_and_is_the_exit_code(inspect, files, culprit, kind):
    assert problems(inspect(YOLO | files, code=1)) == [(culprit, kind)]


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "bmp"])
def test_every_image_is_decoded_to_its_end(inspect, tmp_path, extension):
    whole = (lay_out(tmp_path, {f"a.{extension}": (300, 200)}) / f"a.{extension}").read_bytes()
    report = inspect({f"whole.{extension}": whole, f"cut.{extension}": whole[: len(whole) * 9 // 10]}, code=1)
    assert problems(report) == [(f"cut.{extension}", "unreadable_image")]


def test_equal_bytes_are_a_problem_only_across_splits(inspect, tmp_path):
    same = (lay_out(tmp_path / "in", YOLO) / "images/train/a.jpg").read_bytes()
    inspect({"images/train/twin.jpg": same})
    report = inspect({"images/val/leak.jpg": same}, code=1)
    assert problems(report) == [("images/val/leak.jpg", "duplicate")]
    assert "images/train/a.jpg" in report["problems"][0]["message"]


def test_masks_are_checked(inspect):
    files = {f"images/{stem}.jpg": IMAGE for stem in "abc"}
    report = inspect(files | {"masks/a.png": mask(), "masks/b.png": mask()[:9], "masks/d.png": mask()}, code=1)
    assert sorted(kind for _, kind in problems(report)) == ["malformed_label", "unpaired_label", "unpaired_label"]


def test_a_coco_file_is_checked_against_the_images(inspect):
    report = inspect({"a.jpg": IMAGE, "set.json": coco_json("a.jpg", "gone.jpg", category_id=9)}, code=1)
    assert problems(report) == [("a.jpg", "unnamed_class"), ("gone.jpg", "unreadable_image")]


@pytest.mark.parametrize(
    "files", [YOLO | {"data.yaml": YAML + "nc: 5\n"}, {"a.jpg": IMAGE, "set.json": coco_json("a.jpg")[:-9]}]
)
def test_a_malformed_index_is_a_problem(inspect, files):
    (name,) = (name for name in files if name.endswith((".yaml", ".json")))
    assert problems(inspect(files, code=1)) == [(name, "malformed_label")]


def test_a_background_image_is_no_problem_and_a_warning_is_one_only_if_strict(inspect):
    files = YOLO | {"images/train/empty.jpg": IMAGE, "labels/train/a.txt": "0 0.05 0.5 0.2 0.5"}
    assert len(inspect(files)["warnings"]) == 1
    assert inspect(files, "--strict", code=1)["problems"] == []


def test_the_table_stays_short(augmill, tmp_path):
    files = YOLO | {f"labels/train/gone{number}.txt": ROW for number in range(50)}
    lines = augmill("inspect", lay_out(tmp_path, files) / "data.yaml", code=1).stdout.splitlines()
    assert [line.split() for line in lines[:4]] == [
        ["labels:", "yolo", "train", "val", "all"],
        *([title, "1", "1", "2"] for title in ("images", "objects", "part")),
    ]
    assert len(lines) < 20 and lines[-1] == "50 problems"


def test_the_chart_has_a_bar_for_each_class_as_long_as_its_count(inspect, tmp_path):
    files = {"data.yaml": YAML.replace("part", "a, b"), "labels/train/a.txt": ROW * 8 + "1 0.5 0.5 0.1 0.1\n" * 2}
    inspect(YOLO | files | {"labels/val/v.txt": ROW * 4}, "-o", tmp_path / "chart.png", code=1)
    chart = pixels(tmp_path / "chart.png")

    def bars(color):
        return sorted({int(length) for length in (chart == color).all(axis=2).sum(axis=1) if length > 20})

    (short, long), (val,) = bars((86, 180, 233)), bars((230, 159, 0))
    assert (long / short, val / short) == pytest.approx((4, 2), rel=0.02)


@pytest.mark.parametrize("flags", [["-o", "chart.pdf"], ["-o", "in/images/train/a.jpg"], ["--set", "/copies=2"]])
def test_a_wrong_call_changes_nothing(augmill, tmp_path, flags):
    before = tree(lay_out(tmp_path / "in", YOLO).parent)
    augmill("inspect", "in", *flags, cwd=tmp_path, code=2)
    assert tree(tmp_path) == before


def test_a_legend_that_a_conversion_refuses_is_a_problem(inspect):
    files = {"images/a.png": IMAGE, "masks/a.png": mask(), "classes.txt": "cat\ndog\ncow\nhen\n"}
    assert problems(inspect(files, code=1)) == [("classes.txt", "unnamed_class")]


def test_the_flags_that_a_problem_names_mend_it(inspect):
    files = {f"scans/{n}.png": IMAGE for n in (1, 2, 3)}
    files |= {f"outlines/{n}_{name}.png": mask(255) for n in (1, 2, 3) for name in ("cell", "nucleus")}
    [problem] = inspect(files, code=1)["problems"]
    flags = shlex.split(problem["message"].partition("as one class, give ")[2].rstrip("."))
    assert set(inspect({}, *flags)["splits"]["train"]["classes"]) == {"cell", "nucleus"}
