"""`tile`, for every kind of label."""

import itertools
import json

import numpy as np
import pytest
from dataset_tools import OBJECT_FORMATS, assert_same_boxes, random_boxes, read_dataset, v2, write_dataset
from label_tools import LEFT_RIGHT, coco_document, pixels, put, shoelace, summary
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

TILE = {"width": 40, "height": 40, "overlap": 8}
CORNERS = list(itertools.product([0, 32, 56], [0, 24]))  # On 96x64.


@pytest.mark.parametrize("extension", ["png", "jpg", "tif"])
def test_tiles_are_the_images_own_pixels(augmill, tmp_path, extension):
    put(tmp_path / f"in/a.{extension}", (96, 64))
    put(tmp_path / f"in/small.{extension}", (30, 41))
    augmill("run", v2(tile=TILE, output={"format": "png"}, exact=True), tmp_path / "in", tmp_path / "out")
    tiles = [*(("a", x, y) for x, y in CORNERS), ("small", 0, 0), ("small", 0, 1)]
    assert len(list((tmp_path / "out").glob("*.png"))) == len(tiles)
    for stem, x, y in tiles:
        whole = pixels(tmp_path / f"in/{stem}.{extension}")
        assert np.array_equal(pixels(tmp_path / f"out/{stem}_x{x}_y{y}.png"), whole[y : y + 40, x : x + 40])


@pytest.mark.parametrize("kind", OBJECT_FORMATS)
def test_boxes_are_cut_to_each_tile(augmill, tmp_path, kind):
    dataset = random_boxes(5, whole=True)
    write_dataset(kind, tmp_path / "in", dataset)
    least = 0 if kind == "masks" else 0.3001
    augmill("run", v2(tile=TILE, labels={"min_visibility": least}), tmp_path / "in", tmp_path / "out")
    expected = {}
    for ((split, stem), boxes), (x, y) in itertools.product(dataset.items(), CORNERS):
        expected[split, f"{stem}_x{x}_y{y}"] = inside = []
        for name, *box in boxes:
            cut = np.clip(np.subtract(box, [x, y, x, y]), 0, 40)
            if np.prod(cut[2:] - cut[:2]) > least * (box[2] - box[0]) * (box[3] - box[1]):
                inside.append((name, *cut))
    assert_same_boxes(read_dataset(kind, tmp_path / "out"), expected, 0.01)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_polygons_rle_and_keypoints_come_along(augmill, tmp_path):
    speckles = np.asfortranarray(np.random.default_rng(1).random((64, 96)) < 0.3, np.uint8)
    runs = {"size": [64, 96], "counts": coco_mask.encode(speckles)["counts"].decode()}
    person = {"segmentation": [[20, 2, 60, 2, 20, 22]], "keypoints": [22, 4, 2, 35, 5, 1, 50, 3, 2]}
    put(tmp_path / "in/a.png", (96, 64))
    put(tmp_path / "in/a.json", json.dumps(coco_document([{"segmentation": runs}, person], (96, 64), LEFT_RIGHT)))
    augmill("run", v2(tile=TILE), tmp_path / "in", tmp_path / "out")

    coco = COCO(tmp_path / "out/annotations.json")
    records = {image["file_name"]: coco.imgToAnns[number] for number, image in coco.imgs.items()}
    for x, y in CORNERS:
        assert np.array_equal(coco.annToMask(records[f"a_x{x}_y{y}.png"][0]), speckles[y : y + 40, x : x + 40])
    left, right = records["a_x0_y0.png"][1], records["a_x32_y0.png"][1]
    assert [shoelace(one["segmentation"][0]) for one in (left, right)] == [300, 196]
    assert (left["keypoints"], left["num_keypoints"]) == ([22, 4, 2, 35, 5, 1, 0, 0, 0], 2)
    assert right["keypoints"] == [0, 0, 0, 3, 5, 1, 18, 3, 2]


def test_a_cut_oriented_box_keeps_its_angle_and_passes_the_check_of_ultralytics(augmill, tmp_path):
    put(tmp_path / "in/images/a.png", (96, 64))
    put(tmp_path / "in/labelTxt/a.txt", "10 2 90 42 86 50 6 10 ship 0\n")
    augmill("run", v2(tile=TILE), tmp_path / "in", tmp_path / "out", "--to", "yolo-obb")
    lines = [line for file in (tmp_path / "out/labels/train").iterdir() for line in file.read_text().splitlines()]
    assert len(lines) >= 4
    for line in lines:
        points = np.array(line.split()[1:], float).reshape(4, 2)
        across, down = points[1] - points[0]
        assert down / across == pytest.approx(0.5, abs=1e-3)
        assert np.ptp(points, axis=0).max() <= 1.01


@pytest.mark.parametrize("kind", ["yolo", "masks"])
@pytest.mark.parametrize(("chance", "low", "high"), [(0, 0, 0), (0.25, 12, 36), (1, 95, 95)])
def test_keep_empty_thins_out_only_the_empty_tiles(augmill, tmp_path, kind, chance, low, high):
    write_dataset(kind, tmp_path / "in", {("train", "a"): [("car", 17, 9, 22, 15)]})
    recipe = v2(tile={"width": 8, "height": 8, "keep_empty": chance})
    done = augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--json")
    found = read_dataset(kind, tmp_path / "out")
    assert_same_boxes({"a": found.pop(("train", "a_x16_y8"))}, {"a": [("car", 1, 1, 6, 7)]}, 0.01)
    assert low <= len(found) <= high
    assert summary(done)["left_out"].get("empty_tile", 0) == 95 - len(found)


def test_an_object_that_only_an_enlarged_tile_keeps_has_an_id_of_its_own(augmill, tmp_path):
    put(tmp_path / "in/a.png", (64, 32))
    put(tmp_path / "in/a.txt", f"0 {33.1 / 64} 0.5 {3.8 / 64} 0.5\n")  # 0.8 pixels of it are in the first tile.
    recipe = {"tile": {"width": 32, "height": 32}, "preprocess": [{"op": "resize", "scale": 4}]}
    augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--labels=yolo", "--to=coco")
    annotations = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())["annotations"]
    assert len({one["id"] for one in annotations}) == len(annotations) == 2
