"""COCO labels, judged by pycocotools."""

import json

import numpy as np
import pytest
from label_tools import FLIP, LEFT_RIGHT, coco_document, crop, put, recipe, shoelace, summary, tree
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

BOX = {"bbox": [10, 20, 30, 40]}
SQUARE = [10, 20, 40, 20, 40, 60, 10, 60]


@pytest.fixture
def coco(augmill, tmp_path):
    """Run a recipe on a document, or on annotations of a 100x100 image. Returns the result and the process."""

    def run(document, steps, *flags, code=0, out="out"):
        if isinstance(document, list):
            document = coco_document(document)
        for name in ("a.png", "b.png"):
            if not (tmp_path / "in" / name).exists() and name in json.dumps(document):
                put(tmp_path / "in" / name, (100, 100))
        file = put(tmp_path / "set.json", document if isinstance(document, str) else json.dumps(document, indent=1))
        folders = (tmp_path / "in", tmp_path / out)
        done = augmill("run", steps, *folders, "--annotations", file, "--json", "--overwrite", *flags, code=code)
        result = tmp_path / out / "annotations.json"
        return (json.loads(result.read_text()) if result.exists() else None), done

    return run


def uncompressed(bitmap):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], bitmap.ravel("F"), [2]])))
    return {"size": list(bitmap.shape), "counts": np.diff([0, *edges]).tolist()}


def compressed(bitmap):
    return {"size": list(bitmap.shape), "counts": coco_mask.encode(np.asfortranarray(bitmap))["counts"].decode()}


def test_an_empty_pipeline_changes_no_valid_annotation_and_carries_other_fields(coco):
    annotation = {
        "segmentation": [[10.123, 20, 40, 20, 40, 60, 10, 60]],
        "bbox": [10, 20, 30, 40],
        "area": 1197.54,
        "iscrowd": 0,
        "keypoints": [100, 5, 2, 0, 0, 0, 7.125, 8, 1],
        "num_keypoints": 2,
        "attributes": {"note": 'a "b" \\ ]} \u00e9', "big": 2**62, "none": None},
    }
    document = coco_document([annotation, {"caption": "a square"}], keypoints=LEFT_RIGHT)
    document["images"][0] |= {"license": 3, "coco_url": "http://example.org/a.png"}
    document["images"].append({"id": 900_000_000_000, "file_name": "b.png", "width": 100, "height": 100})
    document |= {"info": {"year": 2017}, "licenses": [{"id": 3}], "type": "instances"}
    result, _ = coco(document, recipe())
    assert result == {
        **document,
        "images": [
            {"id": 1, "file_name": "a.png", "width": 100, "height": 100, "license": 3},
            {"id": 2, "file_name": "b.png", "width": 100, "height": 100},
        ],
        "annotations": [{**one, "id": one["id"] + 1, "image_id": 1} for one in document["annotations"]],
    }


def test_missing_fields_are_filled_in_and_a_perfect_detection_scores(coco, tmp_path):
    sloppy = [{**BOX, "segmentation": empty} for empty in ([], [[]], None)] + [{"bbox": ["10", "20", "30", "40"]}]
    sloppy += [{"segmentation": SQUARE, "area": None, "iscrowd": None}]
    for steps, x in ((recipe(), 10), (recipe(FLIP), 60)):
        result, _ = coco(sloppy, steps)
        assert [one["id"] for one in result["annotations"]] == [1, 2, 3, 4, 5]
        assert [len(one["segmentation"]) for one in result["annotations"]] == [0, 0, 0, 0, 1]
        for one in result["annotations"]:
            assert (one["bbox"], one["area"], one["iscrowd"]) == ([x, 20, 30, 40], 1200, 0)
    assert COCO(tmp_path / "out/annotations.json").loadRes([{"image_id": 1, "category_id": 7, "score": 1, **BOX}])


def test_bad_rings_and_empty_boxes_are_dropped_and_counted(coco):
    annotations = [{**BOX, "segmentation": [[1, 2, 3, 4], SQUARE, [1, 2, 3]]}, {"bbox": [5, 5, 0, 9]}]
    result, done = coco(annotations, recipe())
    assert [one["segmentation"] for one in result["annotations"]] == [[SQUARE]]
    assert summary(done)["objects"] == {
        "read": 2,
        "written": 1,
        "dropped": 1,
        "dropped_no_area": 1,
        "repaired": 2,
        "repaired_malformed_ring_left_out": 2,
    }


def test_a_concave_polygon_is_cut_into_parts(coco):
    u_shape = [10, 10, 30, 10, 30, 70, 70, 70, 70, 10, 90, 10, 90, 90, 10, 90]
    [one] = coco([{"segmentation": [u_shape]}], recipe(crop(0, 0, 100, 50)))[0]["annotations"]
    assert (len(one["segmentation"]), one["area"], one["bbox"]) == (2, 1600, [10, 10, 80, 40])


def test_a_band_with_no_corner_inside_is_kept(coco):
    [one] = coco([{"segmentation": [[-20, 40, 120, 40, 120, 60, -20, 60]]}], recipe())[0]["annotations"]
    assert (one["area"], one["bbox"]) == (2000, [0, 40, 100, 20])


def test_a_hole_survives_a_cut(coco):
    keyhole = [10, 10, 90, 10, 90, 90, 10, 90, 10, 10, 30, 30, 30, 50, 50, 50, 50, 30, 30, 30]
    [one] = coco([{"segmentation": [keyhole]}], recipe(crop(0, 0, 70, 100)))[0]["annotations"]
    filled = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(one["segmentation"], 100, 70)))
    assert one["area"] == filled.sum() == 60 * 80 - 400
    assert not filled[30:50, 30:50].any()


def test_slivers_leave_no_degenerate_ring(coco):
    tips = [{"segmentation": [[50 - depth, 50, 90, 40, 90, 60], SQUARE]} for depth in (0, 1e-4, 0.01, 3)]
    result, _ = coco(tips, recipe(crop(0, 0, 50, 100), labels={"min_visibility": 0, "min_size": 0}))
    assert [len(one["segmentation"]) for one in result["annotations"]] == [1, 1, 1, 2]
    assert all(shoelace(ring) > 0 for one in result["annotations"] for ring in one["segmentation"])


def test_the_box_of_a_turned_disc_comes_from_its_polygon(coco):
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    disc = (50 + 25 * np.stack([np.cos(angles), np.sin(angles)], 1)).ravel().tolist()
    result, _ = coco([{"segmentation": [disc], "bbox": [25, 25, 50, 50]}], recipe({"op": "affine", "rotate": 45}))
    assert result["annotations"][0]["bbox"] == pytest.approx([25, 25, 50, 50], abs=0.05)


def test_an_object_is_kept_or_dropped_whole(coco):
    def instance(x):
        ring, points = [x, 10, x + 10, 10, x, 30], [x + 1, 11, 2, 0, 0, 0, x + 2, 12, 1]
        return {"segmentation": [ring], "bbox": [x, 10, 10, 20], "keypoints": points}

    given = [{**instance(x), "category_id": x} for x in (5, 45, 75)]
    result, _ = coco(
        coco_document(given, keypoints=LEFT_RIGHT), recipe(crop(30, 0, 70, 100), labels={"require_names": False})
    )
    for one, x in zip(result["annotations"], (45, 75), strict=True):
        assert one == {**one, **instance(x - 30), "category_id": x, "area": 100, "num_keypoints": 2}


@pytest.mark.parametrize("encode", [compressed, uncompressed])
def test_rle_is_warped_as_a_mask_and_keeps_its_form(coco, tmp_path, encode):
    rng = np.random.default_rng(1)
    bitmaps = [(rng.random((70, 100)) < share).astype(np.uint8) for share in (0.004, 0.03, 0.5, 0.99, 1)]
    put(tmp_path / "in/a.png", (100, 70))
    document = coco_document([{"segmentation": encode(bitmap), "iscrowd": 1} for bitmap in bitmaps], (100, 70))
    result, _ = coco(document, recipe(crop(10, 5, 80, 60), FLIP, {"op": "pad", "left": 30, "fill_mode": "wrap"}))
    for one, bitmap in zip(result["annotations"], bitmaps, strict=True):
        expected = np.pad(bitmap[5:65, 10:90][:, ::-1], ((0, 0), (30, 0)))
        assert one["segmentation"] == encode(expected)
        assert (one["area"], one["iscrowd"]) == (expected.sum(), 1)
        assert one["bbox"] == coco_mask.toBbox(compressed(expected)).tolist()


@pytest.mark.parametrize(("least", "kept"), [(0.22, 1), (0.28, 0)])
def test_the_visibility_of_an_rle_is_that_of_its_pixels(coco, least, kept):
    triangle = np.triu(np.ones((100, 100), np.uint8))
    result, _ = coco(
        [{"segmentation": compressed(triangle)}], recipe(crop(0, 0, 50, 100), labels={"min_visibility": least})
    )
    assert len(result["annotations"]) == kept


def test_keypoints_are_pixel_indices(coco, tmp_path):
    put(tmp_path / "in/a.png", (64, 64))
    document = coco_document([{**BOX, "keypoints": [20, 30, 2, 0, 0, 0, 60, 30, 1]}], (64, 64), LEFT_RIGHT)
    [one] = coco(document, recipe({"op": "resize", "width": 256}, crop(0, 0, 200, 200)))[0]["annotations"]
    assert (one["keypoints"], one["num_keypoints"]) == ([81.5, 121.5, 2, 0, 0, 0, 0, 0, 0], 1)


@pytest.mark.parametrize(
    "names", [LEFT_RIGHT, ["upright", "EyeLeft", "EyeRight"], ["tip", "front left paw", "Front-Right-Paw"]]
)
def test_a_mirror_swaps_left_and_right_by_name(coco, names):
    document = coco_document([{**BOX, "keypoints": [20, 5, 2, 30, 6, 2, 40, 7, 1]}], keypoints=names)
    assert coco(document, recipe(FLIP))[0]["annotations"][0]["keypoints"] == [79, 5, 2, 59, 7, 1, 69, 6, 2]


def test_a_ring_may_be_a_list_of_points_but_needs_a_y_for_each_x(coco):
    points = np.reshape(SQUARE, (4, 2)).tolist()
    assert coco([{**BOX, "segmentation": points}], recipe())[0]["annotations"][0]["segmentation"] == [SQUARE]
    assert "an odd number of coordinates" in coco([{**BOX, "segmentation": [SQUARE[:7]]}], recipe(), code=1)[1].stderr


def test_keypoints_that_cannot_be_paired_are_not_mirrored_silently(coco):
    annotation = {**BOX, "keypoints": [20, 5, 2, 30, 6, 1]}
    assert (
        "which left and right keypoints"
        in coco(coco_document([annotation], keypoints=["tip", "left_eye"]), recipe(FLIP), code=2)[1].stderr
    )
    assert "cannot be mirrored" in coco([annotation], recipe(FLIP), code=1)[1].stderr
    document = coco_document([annotation], keypoints=["L_Eye", "R_Eye"])
    assert coco(document, recipe(FLIP))[0]["annotations"][0]["keypoints"] == [69, 6, 1, 79, 5, 2]
    document = coco_document([annotation], keypoints=["port", "starboard"])
    assert "flip_idx" in coco(document, recipe(FLIP), code=2)[1].stderr
    document["categories"][0]["flip_idx"] = [1, 0]
    assert coco(document, recipe(FLIP))[0]["annotations"][0]["keypoints"] == [69, 6, 1, 79, 5, 2]


def test_ids_and_bytes_do_not_depend_on_jobs_shards_or_reruns(coco, augmill, tmp_path):
    document = coco_document([BOX, {"segmentation": [SQUARE]}], names=("b.png", "a.png"))
    steps = recipe({"op": "affine", "rotate": [-9, 9]}, copies=3)
    result, _ = coco(document, steps, "-j", 1)
    assert [image["id"] for image in result["images"]] == list(range(1, 7))
    assert [one["id"] for one in result["annotations"]] == list(range(1, 13))
    first = tree(tmp_path / "out")
    (tmp_path / "out/annotations.json").unlink()
    assert summary(coco(document, steps, "-j", 3)[1])["written"] == 0
    assert tree(tmp_path / "out") == first
    for count in (2, 5):
        for shard in range(count):
            coco(document, steps, "--shard", f"{shard}/{count}", out=f"of{count}")
        augmill("merge", tmp_path / f"of{count}")
        assert tree(tmp_path / f"of{count}") == first


def test_a_kept_original_has_its_own_annotations(coco):
    result, _ = coco([BOX], recipe(FLIP, keep_original=True))
    assert [(image["id"], image["file_name"]) for image in result["images"]] == [(1, "a.png"), (2, "a_aug0.png")]
    assert [(one["image_id"], one["bbox"][0]) for one in result["annotations"]] == [(1, 10), (2, 60)]


@pytest.mark.parametrize(
    ("change", "code", "cause"),
    [
        (lambda document: document["images"][1].update(id=10), 2, "image 10: another image has the same id"),
        (lambda document: document["annotations"][1].update(image_id=99), 2, "image_id is 99"),
        (lambda document: document["annotations"][1].update(segments_info=[]), 2, "panoptic"),
        (lambda document: document["annotations"][1].update(bbox=[1, 2, 3]), 1, "set.json:28: annotation 1: bbox"),
        (lambda document: document["images"][1].update(width=50), 1, "image 11: its size is given as 50x100"),
        (
            lambda document: document["annotations"][1].update(segmentation={"size": [100, 100], "counts": [5, 6]}),
            1,
            "annotation 1: the RLE's counts add up to 11",
        ),
    ],
)
def test_a_wrong_record_is_named(coco, change, code, cause):
    change(document := coco_document([BOX], names=("a.png", "b.png")))
    result, done = coco(document, recipe(), code=code)
    assert cause in done.stderr
    assert result is None if code == 2 else [image["file_name"] for image in result["images"]] == ["a.png"]


def test_lines_are_counted_far_into_a_file(coco):
    text = "\n" * 200_000 + json.dumps(coco_document([{"bbox": [1]}]))
    assert "set.json:200001: annotation 0" in coco(text, recipe(), code=1)[1].stderr


def test_a_syntax_error_gives_its_line(coco):
    assert (
        "set.json:2: the file is not valid JSON"
        in coco('{"images": [{"file_name": "a.png"},\n]}', recipe(), code=2)[1].stderr
    )


def test_a_swapped_size_means_the_stored_frame(coco, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (100, 70)).save(put(tmp_path / "in/turned.jpg", b""), exif=exif)
    result, _ = coco(coco_document([BOX], (100, 70), names=["turned.jpg"]), recipe())
    assert (result["images"][0]["width"], result["annotations"][0]["bbox"]) == (70, [10, 10, 40, 30])


def test_file_names_never_lead_outside(coco, tmp_path):
    for name in ("in/sub/c.png", "in/d.png", "secret.png"):
        put(tmp_path / name, (100, 100))
    names = ["sub\\c.png", "C:\\photos\\d.png", "../secret.png", "./a.png"]
    result, done = coco(coco_document([BOX], names=names), recipe(), code=1)
    assert [image["file_name"] for image in result["images"]] == ["a.png", "d.png", "sub/c.png"]
    assert sorted(tree(tmp_path / "out/images")) == ["a.png", "d.png", "sub/c.png"]
    assert [failure["input"] for failure in summary(done)["failures"]] == ["secret.png"]


def test_the_only_json_in_the_folder_is_found_and_unlisted_images_are_reported(augmill, tmp_path):
    for name in ("a.png", "extra.png"):
        put(tmp_path / "in" / name, (100, 100))
    put(tmp_path / "in/_annotations.coco.json", json.dumps(coco_document([BOX])).encode("utf-8-sig"))
    assert "extra.png" in augmill("run", recipe(), tmp_path / "in", tmp_path / "out", "--labels", "coco").stderr
    assert len(COCO(tmp_path / "out/annotations.json").anns) == 1


def test_an_area_stays_with_its_object_unless_it_is_that_of_the_box(coco):
    crowd = {"segmentation": uncompressed(np.tri(100, dtype=np.uint8)), "bbox": [0, 0, 100, 100], "area": 5700}
    triangle = {**BOX, "segmentation": [SQUARE[:6]], "area": 1200}
    for steps, areas in ((recipe(), [5700, 600]), (recipe(FLIP), [5050, 600])):
        assert [one["area"] for one in coco([crowd, triangle], steps)[0]["annotations"]] == areas


def test_boxes_are_upright_where_no_rotation_is_set(coco):
    result, _ = coco([{**BOX, "attributes": {"rotation": 0.0}}], recipe({"op": "affine", "rotate": 10}))
    [written] = result["annotations"]
    assert written["attributes"] == {"rotation": 0} and written["bbox"][2] > 36
