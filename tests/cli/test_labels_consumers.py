"""Labels are read as the tools that wrote them mean them, and written as the trainers that read them need them."""

import json
import math
import os
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from dataset_tools import labelme_file, shape
from label_tools import FLIP, coco_document, crop, put, recipe, rows, summary
from layouts import FLIP_ONLY, IMAGE, ROW, YAML, YOLO, bndbox, coco_json, lay_out, voc_xml
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


@pytest.fixture
def run(augmill, tmp_path):
    """Lay out the files in `source`, and run a recipe on them. With no recipe, convert them."""

    def call(files, steps, *flags, source="in", out="out", code=0):
        lay_out(tmp_path / source, files)
        command = ["run", steps] if steps else ["convert"]
        return augmill(*command, source, out, "--json", *flags, code=code, cwd=tmp_path)

    return call


def names_in(folder):
    return yaml.safe_load((folder / "data.yaml").read_text())["names"]


def labelme_json(*shapes):
    return labelme_file(list(shapes), (40, 20))


def rectangle(label, left=4, **fields):
    return shape(label, "rectangle", [[left, 5], [left + 4, 15]], **fields)


def turned(centre, width, height, degrees):
    """The corners of a box that is turned clockwise, with y down."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    upright = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    return upright @ np.array([[cos, sin], [-sin, cos]]) + centre


def assert_same_corners(found, expected, tolerance=0.05):
    distances = np.linalg.norm(np.reshape(found, (4, 1, 2)) - expected, axis=2)
    assert distances.min(axis=0).max() < tolerance, (found, expected)


def with_image_field(document):
    return document.replace('"width"', '"crop_box": [1, 2, 3, 4], "width"')


@pytest.mark.parametrize(
    ("files", "field"),
    [
        ({"set.json": coco_json("a.jpg", face_box=[5, 6, 3, 3], face_valid=True)}, "face_box"),
        ({"set.json": coco_json("a.jpg", lefthand_kpts=[5, 6, 1])}, "lefthand_kpts"),
        ({"set.json": coco_json("a.jpg", head={"x": 5, "y": 6})}, "head"),
        ({"set.json": coco_json("a.jpg", limbs=[{"name": "arm", "rect": [1, 2, 3, 4]}])}, "limbs"),
        ({"set.json": coco_json("a.jpg", attributes={"occluded": False, "center_x": 8})}, "center_x"),
        ({"set.json": coco_json("a.jpg", landmarks="5,6;7,8")}, "landmarks"),
        ({"set.json": with_image_field(coco_json("a.jpg"))}, "crop_box"),
        ({"a.xml": voc_xml(inner=f"<visible>{bndbox(5, 6, 9, 9)}</visible>")}, "visible"),
        ({"a.xml": voc_xml(inner="<landmarks>5 6 7 8</landmarks>")}, "landmarks"),
        ({"a.xml": voc_xml(inner="<polygon><x1>5</x1><y1>6</y1></polygon>")}, "polygon"),
        ({"a.xml": voc_xml().replace("<object>", f"<roi>{bndbox(5, 6, 9, 9)}</roi><object>")}, "roi"),
        ({"a.json": labelme_json(rectangle("cat", head_point=[5, 6]))}, "head_point"),
    ],
)
def test_coordinates_that_cannot_move_refuse_geometry_and_the_printed_command_works(
    augmill, run, tmp_path, files, field
):
    def text_of(folder):
        return "".join(file.read_text() for file in (tmp_path / folder).iterdir() if file.suffix in (".json", ".xml"))

    message = run({"a.jpg": IMAGE, **files}, FLIP_ONLY, code=2).stderr
    assert re.search(rf'{next(iter(files))}:\d+: "{field}" holds coordinates', message)
    assert not (tmp_path / "out").exists()
    augmill(*shlex.split(message.splitlines()[-1])[1:], cwd=tmp_path)
    assert "box" in text_of("out") or "rectangle" in text_of("out")
    assert field not in text_of("out")
    run({}, recipe({"op": "gamma"}), "--strict", out="still")
    assert field in text_of("still")


def test_coordinates_in_a_file_that_is_not_sampled_fail_their_image(run, tmp_path):
    files = {f"{number:02}.jpg": IMAGE for number in range(64)}
    files |= {f"{number:02}.xml": voc_xml(f"{number:02}") for number in range(64)}
    files["01.xml"] = voc_xml("01", inner="<point><x>5</x><y>6</y></point>")
    done = run(files, FLIP_ONLY, code=1)
    assert "01.xml:1" in done.stderr and "--ignore-column point" in done.stderr
    assert summary(done)["written"] == 63 and not (tmp_path / "out/01.xml").exists()


def test_ignored_fields_go_wherever_they_are(run, tmp_path):
    fields = {
        "only": {"a": 1},
        "first": {"a": [1], "c": 3},
        "last": [{"c": 3, "a": 1, "b": {"a": 2}}],
        "text": '"a": 1',
    }
    files = {
        "a.jpg": IMAGE,
        "set.json": coco_json("a.jpg", keypoint_names=["1", "2"], keypoints=[5, 6, 2] * 2, **fields),
    }
    run(files, FLIP_ONLY, "--ignore-column", "a", "--ignore-column", "b", "--ignore-column", "keypoints")
    written = COCO(tmp_path / "out/annotations.json").anns[1]
    assert [written[key] for key in fields] == [{}, {"c": 3}, [{"c": 3}], '"a": 1']
    assert "keypoints" not in written


def test_numbers_that_are_no_coordinates_are_kept(run, tmp_path):
    fields = {"box_color": [255, 0, 0], "resolution_x": 300, "keypoint_scores": [0.5, 0.7], "bbox_mode": 1}
    run({"a.jpg": IMAGE, "set.json": coco_json("a.jpg", **fields)}, FLIP_ONLY)
    assert fields.items() <= COCO(tmp_path / "out/annotations.json").anns[1].items()


ROTATION = "<attributes><attribute><name>rotation</name><value>30.0</value></attribute></attributes>"


@pytest.mark.parametrize(
    "files",
    [
        {"set.json": coco_json("a.jpg", attributes={"occluded": False, "rotation": 30.0})},
        {"a.xml": voc_xml(inner=ROTATION).replace(">12<", ">12.0<")},
    ],
    ids=["coco", "voc"],
)
def test_cvat_rotation_is_an_oriented_box(run, tmp_path, files):
    run({"a.jpg": IMAGE, **files}, FLIP_ONLY, "--strict")
    for source, centre, degrees in ("in", (8, 10), 30), ("out", (32, 10), -30):
        run({}, None, "--to", "dota", source=source, out=f"{source}-dota")
        corners = (tmp_path / f"{source}-dota/train/labelTxt/a.txt").read_text().split()[:8]
        assert_same_corners(np.array(corners, float), turned(centre, 8, 10, degrees))
    if "a.xml" in files:
        assert ElementTree.parse(tmp_path / "out/a.xml").findtext(".//attribute/value") == "330"
    else:
        written = COCO(tmp_path / "out/annotations.json").anns[1]
        assert (written["bbox"], written["attributes"]) == ([28, 5, 8, 10], {"occluded": False, "rotation": 330})


@pytest.mark.parametrize(
    "steps", [[{"op": "transpose"}], [{"op": "flip", "direction": "vertical"}, {"op": "resize", "scale": 2}]]
)
def test_random_rotated_boxes_keep_their_corners(run, tmp_path, steps):
    rng = np.random.default_rng(0)
    boxes = [
        (*rng.uniform(30, 50, 2), *rng.uniform(5, 25, 2), rng.choice([0, 90, rng.uniform(0, 360)])) for _ in range(30)
    ]
    document = coco_document([{"bbox": box, "attributes": {"rotation": degrees}} for *box, degrees in boxes])
    run({"a.png": (100, 100), "set.json": json.dumps(document)}, recipe(*steps), "--strict")

    def corners(x, y, width, height, degrees):
        return turned((x + width / 2, y + height / 2), width, height, degrees)

    for box, written in zip(boxes, COCO(tmp_path / "out/annotations.json").anns.values(), strict=True):
        expected = corners(*box)[:, ::-1] if len(steps) == 1 else corners(*box) * (2, -2) + (0, 200)
        assert_same_corners(corners(*written["bbox"], written["attributes"]["rotation"]), expected)


def test_the_direction_of_a_rotated_shape_follows_its_first_edge(run, tmp_path):
    box = shape("ship", "rotation", turned((20, 10), 12, 4, 30).tolist(), direction=math.radians(30))
    run({"a.png": IMAGE, "a.json": labelme_json(box)}, recipe({"op": "flip", "direction": "vertical"}), "--strict")
    [written] = json.loads((tmp_path / "out/a.json").read_text())["shapes"]
    assert written["direction"] == pytest.approx(math.radians(330), abs=1e-4)


def test_a_mask_of_cvat_is_no_crowd(run, tmp_path):
    bitmap = np.zeros((20, 40), np.uint8, order="F")
    bitmap[5:15, 4:12] = 1
    rle = {"size": [20, 40], "counts": coco_mask.encode(bitmap)["counts"].decode()}
    crowd = {"segmentation": rle, "iscrowd": 1}
    document = coco_document([crowd, crowd | {"attributes": {"occluded": False}}], (40, 20), names=["a.jpg"])
    run({"a.jpg": IMAGE, "set.json": json.dumps(document)}, FLIP_ONLY)
    written = COCO(tmp_path / "out/annotations.json")
    assert [one["iscrowd"] for one in written.anns.values()] == [1, 0]
    assert np.array_equal(written.annToMask(written.anns[2]), bitmap[:, ::-1])


def test_the_area_of_a_pose_follows_its_box_and_an_absent_point_has_no_place(run, tmp_path):
    pose = coco_json("a.jpg", keypoint_names=["roof", "hood"], area=30, keypoints=[7, 7, 2, -250, 9, 0])
    run({"a.jpg": IMAGE, "set.json": pose}, recipe({"op": "resize", "scale": 2}))
    written = COCO(tmp_path / "out/annotations.json").anns[1]
    assert (written["area"], written["keypoints"]) == (120, [14.5, 14.5, 2, 0, 0, 0])


def test_the_names_of_keypoints_are_carried(run, tmp_path):
    pose = "kpt_shape: [2, 3]\nflip_idx: [0, 1]\nkpt_names: {0: [nose, 'no']}\n"
    row = ROW.strip() + " 0.2 0.4 2 -3 0.5 0\n"
    run(YOLO | {"data.yaml": YAML + pose, "labels/train/a.txt": row, "labels/val/v.txt": row}, None, "--to", "coco")
    assert COCO(tmp_path / "out/annotations/instances_val.json").cats[1]["keypoints"] == ["nose", "no"]
    for source in "in", "out":
        run({}, None, "--to", "yolo-pose", source=source, out=f"{source}-pose")
        assert yaml.safe_load((tmp_path / f"{source}-pose/data.yaml").read_text())["kpt_names"] == {0: ["nose", "no"]}
        assert rows(tmp_path / f"{source}-pose/labels/val/v.txt")[0][5:] == [0.2, 0.4, 2, 0, 0, 0]


def quadrangles(*corners):
    return "".join(
        "0 " + " ".join(f"{value:.6f}" for value in np.ravel(one / np.array([40, 20]))) + "\n" for one in corners
    )


@pytest.mark.parametrize(
    ("other", "task"),
    [
        (turned((12, 10), 10, 6, 40), "obb"),
        (np.array([[4, 4], [12, 4], [20, 16], [12, 16]]), "segment"),
        (np.array([[4, 4], [8, 2], [12, 4], [12, 16], [4, 16]]), "segment"),
    ],
    ids=["rectangles", "parallelograms", "pentagons"],
)
def test_a_dataset_has_oriented_boxes_if_its_rows_are_rectangles_in_pixels(run, tmp_path, other, task):
    files = {
        "labels/train/a.txt": quadrangles(turned((20, 10), 14, 6, 45)),
        "labels/val/v.txt": quadrangles(other, other + 1),
    }
    run(YOLO | files, recipe(crop(0, 0, 24, 20)), "--strict")
    [row] = rows(tmp_path / "out/labels/train/a.txt")
    assert (max(row[1::2]) > 1) == (task == "obb")
    assert yaml.safe_load((tmp_path / "out/data.yaml").read_text())["task"] == task


@pytest.mark.parametrize("names", [{"data.yaml": "train: images\nnames: [cat]\n"}, {"classes.txt": "cat\n"}])
def test_polygons_that_are_cut_to_rectangles_read_back_as_polygons(run, tmp_path, names):
    hexagon = "0 0.1 0.1 0.5 0.02 0.9 0.1 0.9 0.9 0.5 0.98 0.1 0.9\n"
    run({"images/a.png": IMAGE, "labels/a.txt": hexagon, **names}, recipe(crop(10, 5, 20, 10)))
    run({}, recipe({"op": "affine", "rotate": 20}), "--strict", source="out", out="again")
    [row] = rows(tmp_path / "again/labels/a.txt")
    assert len(row) > 9 and 0 <= min(row) <= max(row) <= 1


def test_one_row_that_could_be_a_pose_does_not_refuse_a_dataset_of_polygons(run, tmp_path):
    doubtful, plain = "0 0.5 0.5 0.5 0.6 0.4 0.3 0.6 0.3 0.5 0.5 0.4 0.7 0.6 0.7\n", "0 0.1 0.1 0.4 0.1 0.1 0.3\n"
    run(
        YOLO | {"labels/train/a.txt": doubtful, "labels/val/v.txt": plain + plain.replace("0.3", "0.4")},
        FLIP_ONLY,
        "--strict",
    )
    assert rows(tmp_path / "out/labels/train/a.txt")[0][1:7] == [0.5, 0.5, 0.5, 0.6, 0.6, 0.3]


def test_an_oriented_box_is_written_with_its_centre_in_the_image(run, tmp_path):
    run({"images/a.png": IMAGE, "labelTxt/a.txt": "36 4 56 4 56 10 36 10 ship 0\n"}, None, "--to", "yolo-obb")
    assert rows(tmp_path / "out/labels/train/a.txt") == [[0, 0.9, 0.2, 1, 0.2, 1, 0.5, 0.9, 0.5]]


SPELLINGS = ["caf\u00e9", "dog", "cafe\u0301\u00a0", " caf\u00e9 ", "bird"]
FIVE_ROWS = "".join(f"{number} 0.{number + 1} 0.5 0.1 0.5\n" for number in range(5))


def five_categories():
    document = coco_document([{"bbox": [4 * n, 5, 4, 10], "category_id": n} for n in range(5)], (40, 20))
    return json.dumps(document | {"categories": [{"id": n, "name": name} for n, name in enumerate(SPELLINGS)]})


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": FIVE_ROWS, "data.yaml": f"train: .\nnames: {json.dumps(SPELLINGS)}\n"},
        {"a.txt": FIVE_ROWS, "classes.txt": "\n".join(SPELLINGS)},
        {"set.json": five_categories()},
        {"a.json": labelme_json(*(rectangle(name, 4 * n) for n, name in enumerate(SPELLINGS)))},
        {
            "a.xml": "<annotation>"
            + "".join(
                f"<object><name>{name}</name>{bndbox(n + 1, 1, 30, 9)}</object>" for n, name in enumerate(SPELLINGS)
            )
            + "</annotation>"
        },
    ],
    ids=["data.yaml", "classes.txt", "coco", "labelme", "voc"],
)
def test_class_names_that_look_the_same_are_one_class(run, tmp_path, files):
    run({"a.png": IMAGE, **files}, FLIP_ONLY)
    for source in "in", "out":
        run({}, None, "--to", "coco", source=source, out=f"{source}-coco")
        written = COCO(tmp_path / f"{source}-coco/annotations/instances_train.json")
        found = [written.cats[one["category_id"]]["name"] for one in written.anns.values()]
        assert found == ["caf\u00e9", "dog", "caf\u00e9", "caf\u00e9", "bird"] and len(written.cats) == 3


def test_a_recipe_may_still_merge_a_name_that_has_a_space_too_many(run, tmp_path):
    files = {"a.png": IMAGE, "a.json": labelme_json(rectangle("cat "), rectangle("cat", 20))}
    run(files, recipe(classes={"rename": {"cat ": "cat"}}), "--to", "yolo")
    assert names_in(tmp_path / "out") == {0: "cat"}


def test_class_folders_that_look_the_same_are_one_class_and_letter_case_is_noted(run, tmp_path):
    done = run({f"{name}/{n}.png": IMAGE for n, name in enumerate([*SPELLINGS, "Dog"])}, FLIP_ONLY, "--strict")
    folders = {file.stem: file.parent.name for file in (tmp_path / "out").rglob("*.png")}
    assert folders == dict(zip("012345", ["caf\u00e9", "dog", "caf\u00e9", "caf\u00e9", "bird", "Dog"], strict=True))
    assert '"Dog" and "dog" are two classes' in done.stderr


@pytest.mark.parametrize(
    ("files", "code", "words"),
    [
        ({"a.txt": ROW, "data.yaml": "train: .\nnames:\n  0: cat\n  1:\n"}, 2, "data.yaml:4: a class has no name"),
        ({"a.txt": ROW, "data.yaml": 'train: .\nnames: ["a\\tb"]\n'}, 2, "control character"),
        ({"a.txt": ROW, "data.yaml": "train: .\nnames: cat, dog\n"}, 2, "data.yaml:2: names must be a list"),
        ({"a.txt": ROW, "classes.txt": "cat\n\ndog\n"}, 2, "classes.txt:2: a class has no name"),
        ({"set.json": coco_json("a.jpg").replace('"thing"', "null")}, 2, "set.json:1: a class has no name"),
        ({"set.json": coco_json("a.jpg").replace("thing", r"a\u0001b")}, 2, r'"a\x01b" contains a control character'),
        ({"a.xml": voc_xml(name=" ")}, 1, "a.xml:1: a class has no name"),
    ],
)
def test_a_class_needs_a_name_that_can_be_printed(run, files, code, words):
    assert words in run({"a.jpg": IMAGE, **files}, FLIP_ONLY, code=code).stderr


def test_the_void_labels_of_labelme_are_no_classes_in_another_format(run, tmp_path):
    shapes = [rectangle(name, 8 * n) for n, name in enumerate(["__ignore__", "cat", "_background_"])]
    done = run({"a.png": IMAGE, "a.json": labelme_json(*shapes)}, None, "--to", "yolo", "--strict")
    assert names_in(tmp_path / "out") == {0: "cat"} and summary(done)["objects"]["dropped_class"] == 2
    assert rows(tmp_path / "out/labels/train/a.txt") == [[0, 0.25, 0.5, 0.1, 0.5]]
    run({}, FLIP_ONLY, out="same")
    assert len(json.loads((tmp_path / "same/a.json").read_text())["shapes"]) == 3


@pytest.mark.parametrize("to", ["voc", "coco", "labelme", "csv"])
def test_images_with_odd_names_read_back_in_their_split(run, tmp_path, to):
    stems = ["b ", " c", "d\n2", "day\\e", os.fsdecode(b"f\xe9"), "g h"]
    lay_out(tmp_path / "in", YOLO)
    for number, stem in enumerate(stems):
        os.rename(put(tmp_path / f"{number}.png", (40, 20)), tmp_path / f"in/images/val/{stem}.png")
        put(tmp_path / f"in/labels/val/{stem}.txt", ROW)
    run({}, None, "--to", to)
    run({}, None, "--to", "yolo", "--strict", source="out", out="back")
    found = {file.stem: rows(file) for file in (tmp_path / "back/labels/val").iterdir()}
    assert found == dict.fromkeys(["v", "b%20", "%20c", "d%0A2", "day%5Ce", "f%E9", "g h"], [[0, 0.2, 0.5, 0.2, 0.5]])


def test_a_jpeg_gets_an_extension_that_trainers_look_for(run, tmp_path):
    lay_out(tmp_path / "in", YOLO)
    for stem, extension in ("b", "jfif"), ("c", "JPEG"):
        put(tmp_path / f"{stem}.jpg", (40, 20)).rename(tmp_path / f"in/images/val/{stem}.{extension}")
        put(tmp_path / f"in/labels/val/{stem}.txt", ROW)
    run({}, FLIP_ONLY, "--strict")
    assert sorted(file.name for file in (tmp_path / "out/images/val").iterdir()) == ["b.jpg", "c.JPEG", "v.jpg"]
    run({}, None, "--to", "voc", out="voc")
    assert (tmp_path / "voc/JPEGImages/c.jpg").read_bytes() == (tmp_path / "in/images/val/c.JPEG").read_bytes()
    assert ElementTree.parse(tmp_path / "voc/Annotations/b.xml").findtext("filename") == "b.jpg"


@pytest.mark.parametrize("name", ["images", "masks", "labels", "train", "val", "test", "depth"])
def test_a_class_with_the_name_of_a_dataset_folder_reads_back(run, tmp_path, name):
    classes = {"a": name, "b": "tables", "c": "text"}
    table = "filename,label\n" + "".join(f"{stem}.png,{one}\n" for stem, one in classes.items())
    run({"set.csv": table} | {f"{stem}.png": IMAGE for stem in classes}, None, "--to", "folders")
    run({}, None, "--to", "folders", "--strict", source="out", out="back")
    found = sorted(str(file.relative_to(tmp_path / "back")) for file in (tmp_path / "back").rglob("*.png"))
    assert found == sorted(f"train/{one}/{stem}.png" for stem, one in classes.items())


def test_a_class_that_is_too_long_for_a_folder_is_refused(run):
    files = {"a.png": IMAGE, "b.png": IMAGE, "set.csv": f"filename,label\na.png,{'zebra' * 60}\nb.png,cat\n"}
    assert "classes.rename" in run(files, None, "--to", "folders", code=2).stderr


def test_soft_labels_follow_their_images(run, tmp_path):
    def weights(folder):
        lines = map(json.loads, (tmp_path / folder / "metadata.jsonl").read_text().splitlines())
        return {line["file_name"]: line["weights"] for line in lines}

    run({"cat/a.png": IMAGE, "dog/b.png": IMAGE}, recipe({"op": "mixup", "weight": 0.6}))
    run({}, recipe(FLIP, classes={"rename": {"dog": "pup"}}), "--strict", source="out", out="flipped")
    assert weights("flipped") == {"cat/a.png": {"cat": 0.6, "pup": 0.4}, "pup/b.png": {"cat": 0.4, "pup": 0.6}}
    run({}, recipe({"op": "mixup", "weight": 0.75}), "--strict", source="out", out="twice")
    assert weights("twice")["cat/a.png"] == pytest.approx({"cat": 0.55, "dog": 0.45})


def test_classes_that_are_numbers_read_back_from_dota(run, tmp_path):
    run({"images/a.png": IMAGE, "labels/a.txt": ROW}, None, "--to", "dota")
    run({}, None, "--to", "coco", "--strict", source="out", out="back")
    assert COCO(tmp_path / "back/annotations/instances_train.json").anns[1]["bbox"] == [4, 5, 8, 10]


@pytest.mark.parametrize(
    ("xml", "words"),
    [
        (voc_xml().replace("<object>", "<objects><object>").replace("</object>", "</object></objects>"), "<objects>"),
        (voc_xml().replace("object>", "Object>"), "<Object>"),
        (voc_xml(inner=bndbox(20, 2, 30, 9)), "several <bndbox>"),
        (voc_xml() + voc_xml(), "a second <annotation>"),
        (voc_xml().replace(">40<", ">80<").replace(">12<", ">70<"), "drawn on an image of 80x20"),
    ],
)
def test_a_voc_file_whose_boxes_would_be_lost_fails(run, xml, words):
    assert words in run({"a.jpg": IMAGE, "a.xml": xml}, None, "--to", "coco", code=1).stderr
