"""Paints objects, runs seeded recipes, and finds the labels on the pixels of the outputs."""

import json
import random

import numpy as np
import pytest
from label_tools import coco_document, pixels, put, recipe
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

WIDTH, HEIGHT, COPIES = 160, 128, 3
# Where a map bends, a dot's centroid parts from its centre, and more so the wider it is. Hence the small dot, and the
# grid whose middle cell is large enough to hold it.
DOT_SIGMA = 0.8

OPERATORS = {
    "resize": {"op": "resize", "width": 190, "height": 113},
    "resize crop": {"op": "resize", "width": 141, "height": 141, "fit": "crop", "interpolation": "bicubic"},
    "resize pad": {"op": "resize", "width": 151, "height": 163, "fit": "pad"},
    "affine": {
        "op": "affine",
        "rotate": [-180, 180],
        "scale": [0.9, 1.3],
        "shear_x": [-9, 9],
        "translate_y": [-0.1, 0.1],
    },
    "affine expand": {"op": "affine", "rotate": [-40, 40], "expand": True},
    "perspective": {"op": "perspective", "distortion": 0.25},
    "elastic": {"op": "elastic", "alpha": 8, "sigma": 8, "fill_mode": "constant"},
    "grid_distortion": {"op": "grid_distortion", "cells": 3, "distortion": 0.3, "fill_mode": "constant"},
    "lens_distortion": {"op": "lens_distortion", "distortion": [-0.3, 0.3], "fill_mode": "constant"},
    "flip": {"op": "one_of", "steps": [{"op": "flip", "direction": way} for way in ("horizontal", "vertical", "both")]},
    "rotate90": {"op": "rotate90", "turns": [1, 3]},
    "transpose": {"op": "transpose"},
    "crop": {"op": "crop", "width": 104, "height": 100, "position": "random"},
    "pad": {"op": "pad", "left": 7, "top": 12, "right": 3},
    "random_resized_crop": {"op": "random_resized_crop", "width": 144, "height": 144, "area": [0.5, 1]},
}
RECIPES = [[name] for name in OPERATORS] + [random.Random(seed).sample(list(OPERATORS), 3) for seed in range(10)]
OPERATORS |= {
    "spline_warp": {"op": "spline_warp", "displacement": 0.08, "fill_mode": "constant"},
    "zoom_out": {"op": "zoom_out", "scale": [1.1, 1.5]},
}
RECIPES += [["spline_warp"], ["zoom_out"], ["zoom_out", "spline_warp", "affine"]]


def painted_polygon(ring, scale):
    """The share of each pixel that the ring covers, by pycocotools on a finer grid."""
    fine = 4 * scale
    rle = coco_mask.frPyObjects([(np.ravel(ring) * fine).tolist()], HEIGHT * fine, WIDTH * fine)
    return np.asarray(Image.fromarray(coco_mask.decode(rle)[..., 0] * 255).reduce(4))


def overlap(a, b):
    return np.sum(a & b) / np.sum(a | b)


def filled(annotation, shape):
    return coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(annotation["segmentation"], *shape))) > 0


def centroid(image):
    weights = np.maximum(image - 2.0, 0)  # Less the noise of a JPEG.
    y, x = np.indices(image.shape)
    return np.array([np.sum(x * weights), np.sum(y * weights)]) / weights.sum()


@pytest.fixture
def follow(augmill, tmp_path):
    """Run a recipe on one image. Gives each output's pixels, annotations and file name."""

    def run(image, annotations, steps, *flags, name="a.png"):
        Image.fromarray(image).save(put(tmp_path / "in" / name, b""), quality=100)
        file = put(tmp_path / "set.json", json.dumps(coco_document(annotations, image.shape[1::-1], names=[name])))
        augmill("run", steps, tmp_path / "in", tmp_path / "out", "--annotations", file, "--overwrite", *flags)
        result = json.loads((tmp_path / "out/annotations.json").read_text())
        for image in result["images"]:
            found = [one for one in result["annotations"] if one["image_id"] == image["id"]]
            yield pixels(tmp_path / "out/images" / image["file_name"]), found, image["file_name"]

    return run


@pytest.mark.parametrize("exact", [False, True], ids=["fast", "exact"])
@pytest.mark.parametrize("names", RECIPES, ids=", ".join)
def test_labels_are_where_the_pixels_are(follow, tmp_path, names, exact):
    seed = RECIPES.index(names)
    rng = np.random.default_rng(seed)
    # Every other recipe starts from a large JPEG, which the fast path decodes at a smaller scale.
    scale, name = (3, "a.jpg") if seed % 2 else (1, "a.png")
    steps = [{"op": "resize", "width": WIDTH}] + [OPERATORS[one] for one in names]
    settings = {"seed": seed, "copies": COPIES, "exact": exact}

    dot = (np.array([WIDTH, HEIGHT]) / 2 + rng.uniform(-12, 12, 2)) * scale
    y, x = np.indices((HEIGHT * scale, WIDTH * scale))
    soft = np.round(255 * np.exp(-((x - dot[0]) ** 2 + (y - dot[1]) ** 2) / (2 * (DOT_SIGMA * scale) ** 2)))
    # The box holds the whole dot, so a copy that cuts the dot drops the object.
    annotation = {"bbox": [*(dot - 5 * scale), 10 * scale, 10 * scale], "keypoints": [*dot, 2]}
    whole_only = recipe(*steps, labels={"min_visibility": 1}, **settings)
    errors = [
        np.linalg.norm(centroid(image) - found[0]["keypoints"][:2])
        for image, found, _ in follow(soft.astype(np.uint8), [annotation], whole_only, name=name)
        if found
    ]
    assert max(errors) <= (0.25 if "elastic" in names else 0.1)

    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    ring = [WIDTH / 2, HEIGHT / 2] + rng.uniform(30, 75, (9, 1)) * np.stack([np.cos(angles), np.sin(angles)], 1)
    painted = painted_polygon(ring, scale)
    put(tmp_path / "masks/a.png", (painted > 127).astype(np.uint8))
    outputs = follow(
        painted,
        [{"segmentation": [(ring * scale).ravel().tolist()]}],
        recipe(*steps, **settings),
        "--masks",
        tmp_path / "masks",
        name=name,
    )
    polygons, masks = [], []
    for image, [found], file_name in outputs:
        polygons.append(overlap(filled(found, image.shape), image > 127))
        masks.append(overlap(pixels(tmp_path / "out/masks" / file_name) > 0, image > 127))
    assert np.median(polygons) >= 0.98
    assert np.median(masks) >= 0.98


@pytest.mark.parametrize(
    ("step", "least"),
    [
        pytest.param({"op": "elastic", "alpha": 20, "sigma": 5}, 0.95, id="elastic that folds"),
        pytest.param({"op": "lens_distortion", "distortion": -0.33}, 0.98, id="lens that hides the corners"),
        pytest.param({"op": "affine", "matrix": [1, 0, 0, 0, 1, 0, -0.012, 0]}, 0.98, id="horizon in the output"),
        pytest.param({"op": "affine", "matrix": [1, 0, 0, 0, 1, 0, 0.009, 0]}, 0.98, id="horizon in the input"),
        pytest.param(
            {"op": "affine", "matrix": [-2, 0, 140, -1.6, 0.3, 50, -0.025, 0]}, 0.97, id="both sides of it shown"
        ),
    ],
)
def test_polygons_survive_maps_that_fold_or_have_a_horizon(follow, step, least):
    ring = [(4, 3), (156, 6), (110, 60), (157, 124), (6, 120), (30, 70)]
    image = Image.new("L", (WIDTH * 4, HEIGHT * 4))
    ImageDraw.Draw(image).polygon([(4 * x - 0.5, 4 * y - 0.5) for x, y in ring], fill=255)
    steps = recipe({**step, "fill_mode": "constant"}, labels={"min_visibility": 0})
    [(output, [found], _)] = follow(np.asarray(image.reduce(4)), [{"segmentation": [np.ravel(ring).tolist()]}], steps)
    assert overlap(filled(found, output.shape), output > 127) >= least
    assert found["area"] == pytest.approx(np.sum(output > 127), rel=0.03)


@pytest.mark.parametrize("name", ["elastic", "grid_distortion", "lens_distortion", "perspective"])
def test_a_keypoint_lands_on_the_pixel_that_shows_it(follow, name):
    """Each pixel carries its own coordinates, so unlike a dot's centroid the measure has no bias where a map bends."""

    def warped(image, keypoints=()):
        annotation = {"bbox": [0, 0, WIDTH, HEIGHT], "keypoints": np.ravel(keypoints).tolist()}
        [(output, [found], _)] = follow(image.astype(np.uint8), [annotation], recipe(OPERATORS[name], seed=1))
        return output.astype(float), np.reshape(found["keypoints"], (-1, 3))

    def shown(index):
        """A ramp, and two saw teeth of 36 levels a pixel, of which one is always far from its step."""
        output, _ = warped(np.dstack([index, index % 8 * 36, (index + 4) % 8 * 36]))
        coarse, first, second = output.transpose(2, 0, 1)
        fine = np.where(np.abs(coarse % 8 - 3.5) < 2, first / 36, second / 36 - 4)
        return fine + 8 * np.round((coarse - fine) / 8)

    y, x = np.indices((HEIGHT, WIDTH))
    white = np.full((HEIGHT, WIDTH), 255)
    probed = (warped(white)[0] == 255) & (x % 5 == 2) & (y % 5 == 1)
    keypoints = np.dstack([shown(x), shown(y), np.full(x.shape, 2)])[probed]
    errors = np.linalg.norm(warped(white, keypoints)[1][:, :2] - np.dstack([x, y])[probed], axis=1)
    assert len(errors) > 400
    assert errors.max() <= 0.1
