"""mosaic, mixup, cutmix and copy_paste: their pixels, and the labels on them."""

import json
import random
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from label_tools import coco_document, pixels, put, recipe, rows, summary
from mixing_tools import COLOURS, GROUND, classes_of_pixels, coco_outputs, mask_of, paint, plain
from runs import manifest
from scipy import ndimage, stats

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

SAMPLES = Path(__file__).resolve().parents[2] / "samples/photos"
MOSAIC = {"op": "mosaic", "width": 300, "height": 260, "fill_value": GROUND}
MIXES = {
    "mosaic": MOSAIC,
    "mosaic none": {**MOSAIC, "fit": "none", "steps": [{"op": "flip", "p": 0.5}]},
    "cutmix": {"op": "cutmix", "area": [0.2, 0.5]},
    "copy_paste": {"op": "copy_paste", "count": [2, 3], "scale": [0.8, 1.2]},
}
GEOMETRY = [
    {"op": "affine", "rotate": [-30, 30], "scale": [0.9, 1.4], "fill_value": GROUND},
    {"op": "flip", "direction": "vertical"},
    {"op": "crop", "width": 140, "height": 140, "position": "random"},
    {"op": "perspective", "distortion": 0.2, "fill_value": GROUND},
]


def seeded_pipeline(seed):
    rng = random.Random(seed)
    steps = rng.sample(list(MIXES.values()), 2) + rng.sample(GEOMETRY, 2)
    return rng.sample(steps, len(steps))


PIPELINES = {name: [step] for name, step in MIXES.items()} | {f"seed {n}": seeded_pipeline(n) for n in range(6)}


def v2(*steps, **settings):
    return recipe(*steps, version=2, **settings)


def mix_painted(augmill, tmp_path, steps, *flags, rle=False, seed=0, **settings):
    source = paint(tmp_path / "in", seed, rle=rle)
    settings |= {"seed": seed, "copies": 2}
    augmill("run", v2(*steps, **settings), source, tmp_path / "out", "--annotations", source / "labels.json", *flags)
    return tmp_path / "out"


@pytest.mark.parametrize("rle", [False, True], ids=["polygons", "rle"])
@pytest.mark.parametrize("name", PIPELINES)
def test_labels_are_on_the_pixels_of_their_objects(augmill, tmp_path, name, rle):
    keep_all = {"min_visibility": 0, "min_size": 0}
    seed = list(PIPELINES).index(name)
    out = mix_painted(augmill, tmp_path, PIPELINES[name], rle=rle, seed=seed, labels=keep_all)
    overlaps, classes_seen = [], []
    for image, annotations in coco_outputs(out):
        found = classes_of_pixels(image)
        labelled = {}
        for one in annotations:
            k, label = one["category_id"] - 1, mask_of(one, found.shape)
            assert (found[ndimage.binary_erosion(label, iterations=2)] == k).all()
            labelled[k] = labelled.get(k, False) | label
        # The blend of two colours along an edge looks like a third, but is too thin to survive an opening.
        painted = {k: ndimage.binary_opening(found == k, np.ones((3, 3))) for k in range(len(COLOURS))}
        for k, mask in painted.items():
            label = labelled.get(k, np.zeros_like(mask))
            assert not (mask & ~ndimage.binary_dilation(label, iterations=2)).any()
            if max(mask.sum(), label.sum()) > 300:
                overlaps.append((mask & label).sum() / (mask | label).sum())
        classes_seen.append(len(labelled))
    assert max(classes_seen) > 2
    assert np.median(overlaps) >= 0.97


@pytest.mark.parametrize("to", ["yolo", "yolo-seg", "yolo-obb", "voc", "masks"])
def test_every_format_gets_the_mixed_labels(augmill, tmp_path, to):
    out = mix_painted(augmill, tmp_path, [MOSAIC, MIXES["cutmix"]], "--to", to)
    checked = 0
    for record in manifest(out)[1]:
        found = classes_of_pixels(pixels(out / record["output"]))
        label = out / record["label_files"][0]["path"]
        if to == "masks":
            assert np.mean(pixels(label) == found + 1) > 0.95
            checked += 3
            continue
        if to == "yolo-obb":
            for k, *corners in rows(label):
                inside = cv2.fillPoly(np.zeros(found.shape, np.uint8), [pixel_corners(corners, found.shape)], 1) > 0
                assert np.mean(found[inside] == k) > 0.1
                checked += 1
            continue
        if to == "voc":
            boxes = list(voc_boxes(label))
        else:
            boxes = [(int(row[0]), bounds_of(row[1:], found.shape)) for row in rows(label)]
        for k, (left, top, right, bottom) in boxes:
            inside = found[max(int(top), 0) : int(bottom) + 1, max(int(left), 0) : int(right) + 1]
            assert np.mean(inside == k) > 0.1
            checked += 1
    assert checked >= 36


def pixel_corners(fields, shape):
    return (np.reshape(fields, (-1, 2)) * shape[::-1]).astype(np.int32)


def voc_boxes(file):
    for one in ElementTree.parse(file).iter("object"):
        corners = [float(one.findtext(f"bndbox/{name}")) for name in ("xmin", "ymin", "xmax", "ymax")]
        yield int(one.findtext("name")[1:]), corners


def bounds_of(fields, shape):
    points = np.reshape(fields, (-1, 2)) * shape[::-1]
    if len(points) == 2:
        points = np.array([points[0] - points[1] / 2, points[0] + points[1] / 2])
    return *points.min(0), *points.max(0)


def test_a_mosaic_has_this_image_upper_left_and_three_others(augmill, tmp_path):
    names = [f"{k}.png" for k in range(5)]
    step = {"op": "mosaic", "width": 40, "height": 20, "center": 0.25}
    augmill("run", v2(step), plain(tmp_path / "in", names), tmp_path / "out")
    for own, record in enumerate(manifest(tmp_path / "out")[1]):
        found = classes_of_pixels(pixels(tmp_path / "out" / record["output"]))
        quarters = [found[:5, :10], found[:5, 10:], found[5:, :10], found[5:, 10:]]
        shown = [np.unique(quarter).item() for quarter in quarters]
        assert shown[0] == own and len(set(shown)) == 4
        assert {source["input"] for source in record["sources"]} == {names[k] for k in shown[1:]}


def test_the_fast_mosaic_shows_what_the_exact_one_does(augmill, tmp_path):
    steps = v2({**MOSAIC, "fit": "none"}, GEOMETRY[0], GEOMETRY[2], preprocess=[{"op": "resize", "longer": 160}])
    for name, flags in ("fast", []), ("exact", ["--exact"]):
        augmill("run", steps, SAMPLES, tmp_path / name, "--labels", "none", "--copies", 3, *flags)
    for file in (tmp_path / "fast").rglob("*.png"):
        error = pixels(file) - pixels(tmp_path / "exact" / file.relative_to(tmp_path / "fast")).astype(float)
        assert np.mean(error**2) <= 255**2 / 10**2.7


def weights_of(out):
    lines = map(json.loads, (out / "metadata.jsonl").read_text().splitlines())
    return {line["file_name"]: line["weights"] for line in lines}


def test_mixup_blends_by_the_weights_that_it_writes(augmill, tmp_path):
    source = plain(tmp_path / "in", ["c0/a.png", "c1/b.png", "c2/c.png"], (4, 4))
    augmill("run", v2({"op": "mixup", "alpha": 2}, copies=100), source, tmp_path / "out", "--labels", "folders")
    own = []
    for name, weights in weights_of(tmp_path / "out").items():
        wanted = sum(COLOURS[int(one[1:])] * weight for one, weight in weights.items())
        assert np.abs(pixels(tmp_path / "out" / name) - wanted).max() <= 0.51
        own.append(weights[name.split("/")[-2]])
    assert len(own) == 300
    assert stats.kstest(own, lambda x: 2 * stats.beta.cdf(x, 2, 2) - 1).pvalue > 0.001


@pytest.mark.parametrize("step", [{"op": "cutmix"}, {"op": "mosaic", "width": 40, "height": 40}], ids=str)
def test_the_weight_of_a_class_is_the_area_that_it_shows(augmill, tmp_path, step):
    source = plain(tmp_path / "in", [f"c{k}/{k}.png" for k in range(5)], (40, 40))
    steps = v2(step, {"op": "crop", "width": 30, "height": 30, "position": "random"}, copies=3)
    augmill("run", steps, source, tmp_path / "out", "--labels", "folders")
    written = weights_of(tmp_path / "out")
    assert len(written) == 15
    for name, weights in written.items():
        found = classes_of_pixels(pixels(tmp_path / "out" / name))
        assert weights == pytest.approx({f"c{k}": np.mean(found == k) for k in np.unique(found)}, abs=1e-3)


def test_mixup_keeps_the_objects_of_both(augmill, tmp_path):
    out = mix_painted(augmill, tmp_path, [{"op": "mixup"}])
    assert {len(annotations) for _, annotations in coco_outputs(out)} == {4}


def test_what_is_covered_loses_its_label(augmill, tmp_path):
    person = {"bbox": [10, 10, 80, 80], "keypoints": [20, 20, 2, 80, 80, 2]}
    small = {"bbox": [45, 45, 10, 10], "keypoints": [0] * 6}
    document = coco_document([person, small], keypoints=["head", "tail"], names=["a.png", "b.png"])
    for name in "a.png", "b.png":
        put(tmp_path / "in" / name, (100, 100))
    file = put(tmp_path / "set.json", json.dumps(document))
    steps = v2({"op": "cutmix", "area": 0.49}, copies=8)
    done = augmill("run", steps, tmp_path / "in", tmp_path / "out", "--annotations", file, "--json")
    assert summary(done)["objects"]["dropped_covered"] == 16
    hidden = 0
    for record, (_, annotations) in zip(manifest(tmp_path / "out")[1], coco_outputs(tmp_path / "out"), strict=True):
        left, top = record["steps"][0]["x"], record["steps"][0]["y"]
        for x, y, visibility in np.reshape(annotations[0]["keypoints"], (2, 3)):
            assert visibility == (1 if left <= x < left + 70 and top <= y < top + 70 else 2)
            hidden += visibility == 1
    assert hidden > 0


def test_copy_paste_takes_only_its_classes(augmill, tmp_path):
    out = mix_painted(augmill, tmp_path, [{"op": "copy_paste", "count": 1, "classes": ["c3"], "feather": 2}])
    assert {annotations[-1]["category_id"] for _, annotations in coco_outputs(out)} == {4}


def test_copy_paste_brings_the_labels_of_what_lies_on_an_object(augmill, tmp_path):
    person, tie = "0 0.2 0.2 0.6 0.2 0.6 0.8 0.2 0.8", "1 0.3 0.3 0.4 0.3 0.4 0.5 0.3 0.5"
    bag = "2 0.5 0.5 0.9 0.5 0.9 0.7 0.5 0.7"
    for name, text in ("a", ""), ("b", f"{person}\n{tie}\n{bag}\n"):
        put(tmp_path / f"in/images/{name}.png", (100, 100))
        put(tmp_path / f"in/labels/{name}.txt", text)
    steps = v2({"op": "copy_paste", "count": 1, "classes": ["0"]})
    augmill("run", steps, tmp_path / "in", tmp_path / "out", "--labels", "yolo-seg")
    written = rows(tmp_path / "out/labels/a.txt")
    assert [row[0] for row in written] == [0, 1]
    corners = [np.reshape(row[1:], (-1, 2)).min(0) for row in written]
    assert corners[1] - corners[0] == pytest.approx([0.1, 0.1], abs=0.01)


def test_nothing_to_paste_is_refused_before_anything_is_written(augmill, tmp_path):
    for name in "ab":
        put(tmp_path / f"in/images/{name}.png", (40, 40))
        put(tmp_path / f"in/labels/{name}.txt", "0 0.5 0.5 0.2 0.2\n")
    arguments = tmp_path / "in", tmp_path / "out", "--labels", "yolo"
    assert '"boxes": true' in augmill("run", v2({"op": "copy_paste"}), *arguments, code=2).stderr
    assert not (tmp_path / "out").exists()
    augmill("run", v2({"op": "copy_paste", "boxes": True, "count": 1}, labels={"min_visibility": 0}), *arguments)
    assert [len(rows(file)) for file in (tmp_path / "out/labels").iterdir()] == [2, 2]


def test_deep_images_are_mixed_with_all_their_bits(augmill, tmp_path):
    for value in 1001, 60003:
        put(tmp_path / f"in/{value}.png", np.full((8, 8), value, np.uint16))
    augmill("run", v2({"op": "mixup", "weight": 0.5}), tmp_path / "in", tmp_path / "out")
    assert np.all(pixels(tmp_path / "out/1001.png") == 30502)
