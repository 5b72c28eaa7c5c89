"""Masks of objects, and the labels of a whole dataset."""

import json

import augmill
import numpy as np
import pytest
from made_data import FLIP, noise, save, v2, yolo


def inside(triangle, size, stride):
    """Whether the centre of each pixel of a mask is in the triangle."""
    y, x = (np.indices([-(-side // stride) for side in size[::-1]]) + 0.5) * stride
    edges = zip(triangle, np.roll(triangle, 1, 0), strict=True)
    sides = np.array([(b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]) for a, b in edges])
    return (sides > 0).all(0) | (sides < 0).all(0)


@pytest.mark.parametrize(("count", "stride"), [(5, 1), (9, 4), (300, 3)])
def test_object_masks_hold_the_pixels_whose_centres_are_inside(count, stride):
    size = 61, 42
    triangles = np.random.default_rng(count).uniform(0, 1, (count, 3, 2)) * size
    items = [{"image": noise(size=size), "polygons": own, "labels": range(len(own))} for own in (triangles, [])]
    (binary,), (index,) = (
        augmill.Loader(v2(FLIP, labels={"min_size": 0}), items, shuffle=False, object_masks=form, mask_stride=stride)
        for form in ("binary", "index")
    )
    wanted = np.array([inside(triangle * (-1, 1) + (size[0], 0), size, stride) for triangle in triangles])
    assert np.array_equal(binary.object_masks[0], wanted) and binary.object_masks[1].shape == (0, *wanted.shape[1:])
    order = np.argsort(-wanted.sum((1, 2)), kind="stable")
    assert index.labels[0].tolist() == order.tolist() and np.array_equal(index.boxes[0], binary.boxes[0][order])
    assert np.array_equal(index.object_masks[0], (wanted[order] * np.arange(1, count + 1)[:, None, None]).max(0))
    assert not index.object_masks[1].any() and index.object_masks.dtype == (np.uint8 if count < 256 else np.int32)


@pytest.mark.parametrize("stride", [1, 4])
def test_a_run_length_mask_keeps_its_pixels_and_a_crowd_can_be_left_out(tmp_path, stride):
    mask = noise()[..., 0] > 128
    mask[0, 0] = False
    runs = np.diff([0, *np.flatnonzero(np.diff(mask.T.ravel())) + 1, mask.size]).tolist()
    common = {"image_id": 1, "category_id": 1}
    crowd = {"id": 1, "bbox": [0, 0, 60, 40], "iscrowd": 1, "segmentation": {"size": [40, 60], "counts": runs}}
    document = {
        "images": [{"id": 1, "file_name": "a.png", "width": 60, "height": 40}],
        "categories": [{"id": 1, "name": "thing"}],
        "annotations": [common | crowd, common | {"id": 2, "bbox": [4, 8, 12, 4]}],
    }
    save(tmp_path / "a.png", noise())
    save(tmp_path / "labels.json", json.dumps(document))
    (both,) = augmill.Loader(v2(), tmp_path, object_masks="binary", mask_stride=stride)
    assert np.array_equal(both.object_masks[0][0], mask[stride // 2 :: stride, stride // 2 :: stride])
    (one,) = augmill.Loader(v2(), tmp_path, object_masks="index", mask_stride=stride, crowds=False)
    assert one.boxes[0].tolist() == [[4, 8, 16, 12]] and one.object_masks.sum() == 48 // stride**2


def test_read_labels_gives_those_of_the_files(tmp_path):
    labels = augmill.Loader("yolo-mosaic", yolo(tmp_path, 3)).read_labels()
    assert [(one.name, one.width, one.height) for one in labels] == [
        (f"images/train/{number}.jpg", 300 + 90 * number, 340) for number in range(3)
    ]
    for number, one in enumerate(labels):
        assert one.labels.tolist() == [number, 2] and [len(parts[0]) for parts in one.polygons] == [3, 5]
        assert np.allclose(one.polygons[0][0] / (one.width, 340), [(0.1, 0.1), (0.5, 0.2), (0.3, 0.6)])
        assert np.allclose(one.boxes[1] / np.tile((one.width, 340), 2), (0.5, 0.5, 0.9, 0.9))
