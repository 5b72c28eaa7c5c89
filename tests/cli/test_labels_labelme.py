"""LabelMe's JSON files, written back as themselves and as other formats."""

import base64
import io
import json

import numpy as np
import pytest
from dataset_tools import HEIGHT, SIZE, WIDTH, labelme_file, shape, v2
from label_tools import FLIP, crop, pixels, put, shoelace, summary
from PIL import Image

TRIANGLE = [[10, 10], [30, 10], [10, 30]]
OTHER_TRIANGLE = [[50, 10], [70, 10], [50, 30]]


@pytest.fixture
def run(augmill, tmp_path):
    """Gives the call's result, and the file that it wrote, if it wrote LabelMe."""

    def call(shapes, recipe, *flags, code=0, **fields):
        put(tmp_path / "in/a.png", SIZE)
        put(tmp_path / "in/a.json", labelme_file(shapes, **fields))
        done = augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--json", *flags, code=code)
        written = tmp_path / "out/a.json"
        return done, json.loads(written.read_text()) if written.exists() else None

    return call


def png_text(array):
    stream = io.BytesIO()
    Image.fromarray(array).save(stream, "PNG")
    return base64.b64encode(stream.getvalue()).decode()


def test_shapes_that_nothing_moves_keep_every_field_and_their_order(run):
    shapes = [
        shape("sofa", "polygon", TRIANGLE, group_id=4, description='a "red" one'),
        shape("käse", "rectangle", [[40.123456, 9], [20, 5]], flags={"occluded": True}, mine=[1, {"a": None}]),
        shape("sofa", "polygon", OTHER_TRIANGLE, group_id=4),
    ]
    done, written = run(shapes, v2({"op": "invert"}), imageData="AAAA", camera="left")
    assert written == json.loads(labelme_file(shapes, camera="left"))
    assert summary(done)["objects"]["read"] == 2


@pytest.mark.parametrize(
    ("kind", "points"),
    [
        ("polygon", TRIANGLE),
        ("oriented_rectangle", [[20, 10], [30, 20], [25, 25], [15, 15]]),
        ("line", [[5, 6], [20, 9]]),
        ("linestrip", [[5, 6], [20, 9], [30, 40]]),
        ("point", [[5, 6]]),
        ("points", [[5, 6], [20, 9]]),
    ],
)
def test_a_flip_keeps_the_type_and_moves_the_points(run, kind, points):
    (moved,) = run([shape("a", kind, points)], v2(FLIP))[1]["shapes"]
    assert moved["shape_type"] == kind
    assert sorted(moved["points"]) == sorted([WIDTH - x, y] for x, y in points)


def test_a_circle_stays_one_under_a_flip(run):
    (moved,) = run([shape("a", "circle", [[20, 30], [26, 38]])], v2(FLIP))[1]["shapes"]
    assert (moved["shape_type"], moved["points"][0]) == ("circle", [WIDTH - 20, 30])
    assert np.hypot(*np.subtract(*moved["points"])) == pytest.approx(10, abs=0.02)


def test_a_cut_circle_becomes_a_polygon(run):
    (moved,) = run([shape("a", "circle", [[20, 30], [26, 38]])], v2(crop(20, 0, 40, 60)))[1]["shapes"]
    assert moved["shape_type"] == "polygon"
    assert shoelace(moved["points"]) == pytest.approx(50 * np.pi, rel=0.01)


@pytest.mark.parametrize("dtype", [bool, np.uint8])
def test_a_mask_shape_is_flipped_pixel_for_pixel(run, dtype):
    patch = np.tri(4, 6, 2).astype(dtype)
    (moved,) = run([shape("a", "mask", [[10, 20], [15, 23]], mask=png_text(patch))], v2(FLIP))[1]["shapes"]
    assert moved["points"] == [[WIDTH - 16, 20], [WIDTH - 11, 23]]
    assert np.array_equal(pixels(io.BytesIO(base64.b64decode(moved["mask"]))) > 0, patch[:, ::-1] > 0)


def test_the_parts_of_a_cut_polygon_share_a_new_group(run):
    horseshoe = [[10, 10], [20, 10], [20, 40], [30, 40], [30, 10], [40, 10], [40, 50], [10, 50]]
    shapes = [shape("a", "polygon", OTHER_TRIANGLE, group_id=7), shape("a", "polygon", horseshoe)]
    written = run(shapes, v2(crop(0, 0, WIDTH, 30)))[1]
    assert [one["group_id"] for one in written["shapes"]] == [7, 8, 8]
    assert (written["imageWidth"], written["imageHeight"]) == (WIDTH, 30)


def test_groups_of_mixed_images_stay_apart(augmill, tmp_path):
    for name in "ab":
        put(tmp_path / f"in/{name}.png", SIZE)
        parts = [shape("sofa", "polygon", ring, group_id=0, description=name) for ring in (TRIANGLE, OTHER_TRIANGLE)]
        put(tmp_path / f"in/{name}.json", labelme_file(parts))
    augmill("run", v2({"op": "mixup"}), tmp_path / "in", tmp_path / "out")
    shapes = json.loads((tmp_path / "out/a.json").read_text())["shapes"]
    assert [(one["description"], one["group_id"]) for one in shapes] == [("a", 0), ("a", 0), ("b", 1), ("b", 1)]


def test_a_group_is_one_object_in_coco_and_what_has_no_area_is_counted(run, tmp_path):
    shapes = [shape("sofa", "polygon", ring, group_id=1) for ring in (TRIANGLE, OTHER_TRIANGLE)]
    shapes += [shape("sofa", "point", [[1, 1]]), shape("sofa", "polygon", TRIANGLE[:2])]
    objects = summary(run(shapes, v2(), "--to", "coco")[0])["objects"]
    (record,) = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())["annotations"]
    assert (record["bbox"], record["area"], len(record["segmentation"])) == ([10, 10, 60, 20], 400, 2)
    assert (objects["dropped_line_or_point"], objects["dropped_no_area"]) == (1, 1)


def test_a_later_shape_lies_on_top_in_a_mask(run, tmp_path):
    squares = [("small", 8, 12), ("large", 4, 40), ("small", 20, 24)]
    shapes = [shape(name, "rectangle", [[low, low], [high, high]]) for name, low, high in squares]
    done, _ = run(shapes, v2(), "--to", "masks")
    assert pixels(tmp_path / "out/masks/train/a.png").diagonal()[[3, 9, 21]].tolist() == [0, 1, 2]
    assert summary(done)["objects"]["dropped_covered"] == 1


@pytest.mark.parametrize(
    ("shapes", "fields", "cause"),
    [
        ([shape("a", "cuboid", TRIANGLE)], {}, 'shape 1: it has the shape_type "cuboid"'),
        ([shape("a", "point", [[1, 1]]), shape(None, "point", [[1, 1]])], {}, "shape 2: it has no label"),
        ([shape("a", "polygon", [[1, 2], [3], [4, 5]])], {}, "point 2 is not a pair of numbers"),
        ([shape("a", "rectangle", TRIANGLE)], {}, "has 3 points, but a rectangle has 2"),
        ([shape("a", "mask", [[1, 1], [5, 5]], mask="AAAA")], {}, "its mask is not a PNG"),
        ([shape("a", "mask", [[1, 1], [5, 5]], mask="iVBORw0KGgoAA…")], {}, "its mask is not a PNG"),
        ([], {"imageWidth": 50}, f"the labels are for an image of 50x{HEIGHT}"),
    ],
)
def test_a_malformed_file_fails_its_image(run, shapes, fields, cause):
    done, written = run(shapes, v2(), code=1, **fields)
    assert cause in done.stderr and "a.json:" in done.stderr
    assert written is None


@pytest.mark.parametrize(("keys", "pasted"), [({}, "a"), ({"classes": ["__ignore__"]}, "__ignore__")])
def test_an_ignored_area_is_pasted_only_by_name(augmill, tmp_path, keys, pasted):
    for name in "a", "b":
        put(tmp_path / f"in/{name}.png", SIZE)
    put(tmp_path / "in/a.json", labelme_file([]))
    shapes = [shape("__ignore__", "polygon", TRIANGLE), shape("a", "polygon", OTHER_TRIANGLE)]
    put(tmp_path / "in/b.json", labelme_file(shapes, imagePath="b.png"))
    augmill("run", v2({"op": "copy_paste", **keys}), tmp_path / "in", tmp_path / "out", "--copies", 8)
    outputs = [json.loads(file.read_text()) for file in (tmp_path / "out").glob("a_*.json")]
    assert {one["label"] for output in outputs for one in output["shapes"]} == {pasted}
