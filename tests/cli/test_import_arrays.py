"""Normalize, ToTensorV2, PlanckianJitter, HEStain and ThinPlateSpline, against Albumentations itself."""

import json

import albumentations as A
import numpy as np
import pytest
from label_tools import coco_document, pixels, put
from operator_tools import drawn, noise, outputs, photo
from scipy import stats

IMAGE = noise(24, 16)
TO_TENSOR = {"__class_fullname__": "ToTensorV2", "p": 1.0, "transpose_mask": False}  # It needs torch.


def recipe_of(augmill, *transforms, to_tensor=False, version="2.0.8"):
    saved = {**A.to_dict(A.Compose(transforms)), "__version__": version}
    saved["transform"]["transforms"] += [TO_TENSOR] * to_tensor
    return json.loads(augmill("import", saved).stdout)


def made(augmill, transform, image, copies=1, **options):
    steps = recipe_of(augmill, transform, **options)["pipeline"]
    return np.array([output.pixels for output in outputs(augmill, steps, image, copies=copies)], float)


def original(transform, image, copies=1):
    transform.set_random_seed(1)
    return np.array([transform(image=image)["image"] for _ in range(copies)], float)


@pytest.mark.parametrize(
    ("transforms", "tolerance"),
    [
        ([A.Normalize()], 1e-5),
        ([A.Normalize(0.5, 0.25), A.HorizontalFlip(p=1)], 1e-5),
        ([A.Normalize((120, 110, 100), (50, 60, 70), max_pixel_value=1)], 1e-5),
        ([A.ToFloat(), A.Normalize(max_pixel_value=1)], 1e-5),
        ([A.ToFloat(max_value=510)], 1e-5),
        ([A.Normalize(), A.Pad(2, fill=0)], 0.01),  # The fill is rounded to a level.
    ],
    ids=["default", "scalar", "levels", "after_to_float", "to_float", "fill"],
)
def test_arrays_are_those_of_albumentations(augmill, tmp_path, transforms, tolerance):
    recipe = recipe_of(augmill, *transforms, to_tensor=True)
    augmill("run", recipe, put(tmp_path / "in/a.png", IMAGE), tmp_path / "out", "--set", "/output/format=npy")
    array, expected = np.load(tmp_path / "out/a.npy"), A.Compose(transforms)(image=IMAGE)["image"].transpose(2, 0, 1)
    assert array.dtype == expected.dtype
    assert np.abs(array - expected).max() <= tolerance


@pytest.mark.parametrize(
    ("transform", "image"),
    [
        (A.Normalize(max_pixel_value=1), IMAGE / np.float32(255)),
        (A.Normalize(max_pixel_value=4095), IMAGE * np.uint16(16)),
        (A.ToFloat(max_value=10000), IMAGE * np.uint16(39)),
    ],
    ids=["floats", "12_bits", "reflectance"],
)
def test_the_largest_value_shows_the_type_of_the_images(augmill, tmp_path, transform, image):
    np.save(tmp_path / "a.npy", image)
    augmill("run", recipe_of(augmill, transform), tmp_path / "a.npy", tmp_path / "out", "--set", "/output/format=npy")
    assert np.abs(np.load(tmp_path / "out/a.npy") - transform(image=image)["image"]).max() <= 1e-4


def test_image_files_are_not_normalized(augmill, tmp_path):
    recipe = recipe_of(augmill, A.HorizontalFlip(p=1), A.Normalize(), to_tensor=True)
    augmill("run", recipe, put(tmp_path / "in/a.png", IMAGE), tmp_path / "out")
    assert np.array_equal(pixels(tmp_path / "out/a.png"), IMAGE[:, ::-1])


@pytest.mark.parametrize(
    ("transforms", "words"),
    [
        ([A.Normalize(normalization="min_max")], "min_max"),
        ([A.Normalize(p=0.5)], "does not always run"),
        ([A.OneOf([A.Normalize(), A.NoOp()], p=1)], "does not always run"),
        ([A.Normalize(), A.Normalize()], "second Normalize"),
        ([A.HEStain(method="macenko")], "macenko"),
    ],
    ids=["per_image", "chance", "one_of", "twice", "estimated_stains"],
)
def test_what_cannot_be_matched_is_refused_by_name(augmill, transforms, words):
    assert words in augmill("import", A.to_dict(A.Compose(transforms)), code=2).stderr


@pytest.mark.parametrize(("mode", "light", "least"), [("blackbody", "blackbody", 3000), ("cied", "daylight", 4000)])
def test_a_temperature_has_the_colour_that_albumentations_gives_it(augmill, mode, light, least):
    for image, values in drawn(augmill, IMAGE, "color_temperature", 40, kelvin=[least, 15000], light=light):
        expected = A.PlanckianJitter(mode).apply(IMAGE, temperature=int(values["kelvin"]))
        # Its table has a row for each 500 K, and blue falls steeply between the first two.
        assert np.abs(image - 1.0 * expected).max() <= (3 if values["kelvin"] > 4000 else 25)


@pytest.mark.parametrize("sampling", ["uniform", "gaussian"])
def test_temperatures_are_drawn_alike(augmill, sampling):
    transform = A.PlanckianJitter(temperature_limit=(3500, 12000), sampling_method=sampling, p=1)
    steps = recipe_of(augmill, transform)["pipeline"]
    actual = [output.steps[-1]["kelvin"] for output in outputs(augmill, steps, IMAGE[:1, :1], copies=500)]
    transform.set_random_seed(1)
    assert stats.ks_2samp(actual, [transform.get_params()["temperature"] for _ in range(5000)]).pvalue > 0.001


@pytest.mark.parametrize(
    "preset", ["ruifrok", "macenko", "standard", "high_contrast", "h_heavy", "e_heavy", "dark", "light"]
)
def test_each_stain_preset_gives_the_same_image(augmill, preset):
    transform = A.HEStain("preset", preset, (1.2, 1.2), (-0.1, -0.1), augment_background=preset == "dark", p=1)
    image = np.concatenate([IMAGE, 255 - IMAGE // 4])  # Tissue, and background.
    assert np.abs(made(augmill, transform, image) - original(transform, image)).max() <= 1


def test_random_stains_have_the_same_mean_and_spread(augmill):
    transform, image = A.HEStain(p=1), photo(12, 8)
    actual, expected = made(augmill, transform, image, 400), original(transform, image, 1000)
    assert np.abs(actual.mean(0) - expected.mean(0)).mean() < 2
    assert actual.std(0).mean() == pytest.approx(expected.std(0).mean(), rel=0.08)


Y, X = np.indices((48, 64))
RAMP = np.uint8(np.dstack([4 * X, 5 * Y, X]))


@pytest.mark.parametrize("points", [2, 4])
def test_a_thin_plate_moves_pixels_as_far_and_as_smoothly(augmill, points):
    transform = A.ThinPlateSpline((0.1, 0.2), points, border_mode=1, p=1)
    sides = made(augmill, transform, RAMP, 300), original(transform, RAMP, 300)
    actual, expected = ((side - RAMP)[:, 10:-10, 12:-12, :2] for side in sides)
    assert actual.std((0, 1, 2)) == pytest.approx(expected.std((0, 1, 2)), rel=0.1)
    bends = [np.std(side[:, :, 10:] - side[:, :, :-10]) for side in (actual, expected)]
    assert bends[0] == pytest.approx(bends[1], rel=0.1)


def test_an_exact_thin_plate_moves_its_control_points_by_the_deviation(augmill):
    transform = A.ThinPlateSpline((0.5, 0.5), 3, border_mode=1, p=1)
    centres = made(augmill, transform, RAMP, 400, version="2.5.1")[:, 24, 32, :2]
    assert centres.std(0) == pytest.approx([0.05 * 64 * 4, 0.05 * 48 * 5], rel=0.1)


def test_keypoints_follow_a_thin_plate(augmill, tmp_path):
    put(tmp_path / "in/a.png", RAMP)
    point = {"bbox": [20, 15, 24, 18], "keypoints": [32, 24, 2]}
    put(tmp_path / "in/a.json", json.dumps(coco_document([point], (64, 48), ["nose"])))
    recipe = recipe_of(augmill, A.ThinPlateSpline((0.1, 0.2), p=1))
    augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--copies", 10)
    document = json.loads((tmp_path / "out/annotations.json").read_text())
    assert len(document["annotations"]) == 10
    for image, annotation in zip(document["images"], document["annotations"], strict=True):
        x, y, _ = np.round(annotation["keypoints"]).astype(int)
        assert np.abs(pixels(tmp_path / "out/images" / image["file_name"])[y, x, :2] - [128, 120]).max() <= 8
