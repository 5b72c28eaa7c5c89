"""Imported pipelines against what Albumentations itself makes of the same image."""

import collections
import json
import warnings

import albumentations as A
import cv2
import numpy as np
import pytest
from operator_tools import outputs, photo
from scipy import stats

warnings.filterwarnings("ignore", module="albumentations")

IMAGE = photo(60, 40)
COPIES = 200


def imported(augmill, transform, image, copies):
    done = augmill("import", A.to_dict(transform))
    assert "is not known" not in done.stderr
    made = outputs(augmill, json.loads(done.stdout)["pipeline"], image, copies=copies)
    return [output.pixels for output in made]


def original(transform, image, copies):
    transform.set_random_seed(1)
    return [transform(image=image)["image"] for _ in range(copies)]


def name(value):
    return type(value).__name__ if isinstance(value, A.BasicTransform | A.BaseCompose) else ""


def twice(value):
    return (value, value)


# Each with the mean difference allowed, in levels. Albumentations cuts where augmill rounds, and has 8-bit HSV.
FIXED = [
    *[(A.Resize(25, 33, interpolation=kernel), 0.5) for kernel in (1, 2)],
    (A.Resize(23, 31, interpolation=6), 0),
    (A.LongestMaxSize(45), 0.5),
    (A.SmallestMaxSize(50), 0.5),
    (A.LongestMaxSize(max_size_hw=(20, 45)), 0.5),
    (A.SmallestMaxSize(max_size_hw=(20, 45)), 0.5),
    (A.LongestMaxSize(max_size_hw=(None, 45)), 0.5),
    (A.RandomScale(twice(-0.25)), 0.5),
    (A.CenterCrop(21, 31), 0),
    (A.CenterCrop(50, 31, pad_if_needed=True, fill=9), 0),
    (A.Crop(3, 5, 40, 22), 0),
    (A.CropAndPad(px=(-3, 4, 2, -5), keep_size=False, border_mode=1), 0),
    (A.CropAndPad(percent=-0.1), 0.5),
    *[(A.PadIfNeeded(51, 71, border_mode=mode, fill=(10, 20, 30)), 0) for mode in range(5)],
    (A.PadIfNeeded(None, None, 32, 16, position="bottom_left"), 0),
    (A.Pad((1, 2, 3, 4)), 0),
    (A.Pad((1, 2)), 0),
    (A.HorizontalFlip(), 0),
    (A.VerticalFlip(), 0),
    (A.Transpose(), 0),
    (A.Rotate(twice(20), fill=99), 0.5),
    (A.ShiftScaleRotate(twice(0.1), twice(0.2), twice(-15), border_mode=2), 0.5),
    (A.Affine(scale={"x": 0.8, "y": 1.2}, rotate=twice(10), translate_px={"x": 3, "y": -2}), 0.5),
    (A.Affine(shear={"x": 15, "y": 0}, translate_percent={"x": 0.1, "y": 0.2}), 0.5),
    (A.Affine(shear={"x": 0, "y": 15}), 0.5),
    (A.OpticalDistortion(twice(-0.2), mode="fisheye"), 1.5),
    (A.HueSaturationValue(twice(30), twice(-40), twice(20)), 1.5),
    (A.RandomBrightnessContrast(twice(0.1), twice(-0.3)), 0.6),
    (A.ColorJitter(twice(1.3), twice(1), twice(1), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(0.6), twice(1), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(1), twice(1.5), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(1), twice(1), twice(0.2)), 1.5),
    (A.RandomGamma(twice(150)), 0.6),
    (A.RGBShift(twice(20), twice(-30), twice(0.2)), 0.6),
    *[(A.ToGray(method=method), 0.6) for method in ("weighted_average", "average", "max")],
    (A.ToGray(num_output_channels=1), 0.1),
    (A.ToSepia(), 0.1),
    (A.Posterize(3), 0),
    (A.Solarize(twice(0.4)), 0),
    (A.InvertImg(), 0),
    (A.Equalize(), 0.1),
    (A.AutoContrast(), 1),
    (A.AutoContrast(cutoff=5, method="pil"), 1.5),
    (A.CLAHE(twice(2), (4, 2)), 0.1),
    (A.Blur(twice(5)), 0.1),
    (A.MedianBlur(twice(5)), 0),
    (A.GaussianBlur(0, twice(1.5)), 0.2),
    (A.GaussianBlur(twice(3), twice(1.5)), 0.2),
    (A.MotionBlur(twice(7), False, twice(45), twice(0)), 0.1),
    (A.Sharpen(twice(0.4), twice(0.7)), 0.1),
    (A.UnsharpMask(twice(5), twice(1.2), twice(0.5), threshold=0), 0.2),
    (A.Emboss(twice(0.4), twice(0.6)), 0.1),
    (A.RandomToneCurve(0), 0.1),
    (A.RandomSnow(2, twice(0.2)), 1.2),
    (A.Downscale(twice(0.5), {"downscale": 1, "upscale": 2}), 0.5),
    (A.GridDropout(0.4, random_offset=False, holes_number_xy=(4, 3), fill=7), 0),
    (A.Illumination("linear", twice(0.2), "brighten", twice(90)), 0.6),
    (A.Illumination("gaussian", twice(0.2), "darken", center_range=twice(0.3), sigma_range=twice(0.4)), 0.7),
]


@pytest.mark.parametrize(("transform", "levels"), FIXED, ids=name)
def test_fixed_values_give_the_same_image(augmill, transform, levels):
    transform.p = 1
    [actual], [expected] = imported(augmill, transform, IMAGE, 1), original(transform, IMAGE, 1)
    assert actual.shape == expected.shape
    assert np.abs(actual - 1.0 * expected).mean() <= levels


@pytest.mark.parametrize(
    "transform",
    [
        A.Resize(100, 150, interpolation=3, p=1),
        A.Resize(330, 500, interpolation=4, p=1),
        A.Defocus(twice(5), p=1),
    ],
    ids=name,
)
def test_approximations_come_close(augmill, transform):
    """Another kernel shows only in fine detail."""
    image = cv2.GaussianBlur(photo(300, 200), None, 2)
    [actual], [expected] = imported(augmill, transform, image, 1), original(transform, image, 1)
    assert np.abs(actual - 1.0 * expected).mean() <= 1.5


def test_compression_is_the_same_once_red_and_blue_are_swapped_back(augmill):
    transform = A.ImageCompression(quality_range=twice(30), p=1)
    [actual], [swapped] = imported(augmill, transform, IMAGE, 1), original(transform, IMAGE[..., ::-1].copy(), 1)
    assert np.abs(actual - 1.0 * swapped[..., ::-1]).mean() <= 0.1


RANDOM = [
    A.RandomResizedCrop((40, 60)),
    A.RandomSizedCrop((15, 35), (40, 60), w2h_ratio=1.5),
    A.Compose([A.RandomCrop(20, 30), A.Resize(40, 60)]),
    A.Compose([A.RandomCropFromBorders(0.3, 0.1, 0.2, 0), A.Resize(40, 60)]),
    A.Compose([A.PadIfNeeded(50, 70, position="random"), A.CenterCrop(40, 60)]),
    A.CropAndPad(percent=(-0.2, 0.1)),
    A.ShiftScaleRotate(p=1),
    A.Affine(scale=(0.5, 2), balanced_scale=True, keep_ratio=True, p=1),
    A.Affine(scale=(0.8, 1.2), rotate=(-20, 20), shear=(-8, 8), translate_percent=(-0.1, 0.1), p=0.7),
    A.HueSaturationValue(p=1),
    A.RandomBrightnessContrast(p=1),
    A.ColorJitter(p=1),
    A.RandomGamma(p=1),
    A.RGBShift(p=1),
    A.MultiplicativeNoise(p=1),
    A.ChannelShuffle(p=1),
    A.ChannelDropout((1, 2), fill=80, p=1),
    A.GaussianBlur(5, (1, 3), p=1),
    A.Sharpen(p=1),
    A.GaussNoise((0.02, 0.1), (0, 0.05), p=1),
    A.SaltAndPepper(p=1),
    A.PixelDropout(0.1, p=1),
    A.PixelDropout(0.1, drop_value=(255, 255, 255), p=1),
    A.CropAndPad(px=9, keep_size=False, fill=(10, 200), p=1),
    A.CropAndPad(px=9, keep_size=False, fill=(0, 100, 250), p=1),
    A.TimeMasking(20, p=1),
    A.FrequencyMasking(15, p=1),
    A.CoarseDropout((1, 4), (4, 12), (2, 20), fill=200, p=1),
    A.CoarseDropout((1, 4), (0.2, 0.4), (0.2, 0.5), fill="random_uniform", p=1),
    A.Erasing((0.02, 0.2), (0.5, 2), p=1),
    A.XYMasking((1, 3), (0, 1), (2, 6), (5, 9), p=1),
    A.AdditiveNoise("gaussian", "shared", {"mean_range": (0, 0), "std_range": (0.05, 0.1)}, p=1),
    A.AdditiveNoise("uniform", "constant", {"ranges": [(-0.1, 0.2)]}, p=1),
    A.RandomToneCurve(0.2, per_channel=True, p=1),
    A.ISONoise(p=1),
    A.GlassBlur(max_delta=2, p=1),
    A.GridDropout(unit_size_range=(8, 14), p=1),
    A.Illumination("corner", p=1),
    A.Illumination("gaussian", p=1),
    A.RandomShadow((0.1, 0.2, 0.9, 1), (2, 4), 4, (0.3, 0.8), p=1),
]


@pytest.mark.parametrize("transform", RANDOM, ids=name)
def test_random_values_give_the_same_mean_and_spread(augmill, transform):
    actual = np.array(imported(augmill, transform, IMAGE, COPIES), dtype=float)
    expected = np.array(original(transform, IMAGE, COPIES), dtype=float)
    spread = np.sqrt(expected.var(axis=0).mean())
    sampling_error = spread * np.sqrt(2 / COPIES)
    assert np.sqrt(np.mean((actual.mean(axis=0) - expected.mean(axis=0)) ** 2)) <= 2.5 * sampling_error + 1
    assert np.sqrt(actual.var(axis=0).mean()) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize(
    "transform",
    [
        A.RandomFog(p=1),
        A.RandomFog(0.2, (0.4, 0.6), p=1),
        A.RandomRain(brightness_coefficient=1, p=1),
        A.RandomRain(drop_width=2, blur_value=3, drop_length=20, rain_type="heavy", brightness_coefficient=1, p=1),
        A.RandomSunFlare(src_radius=200, p=1),
    ],
    ids=name,
)
def test_weather_brightens_as_much(augmill, transform):
    gray = np.full((256, 256, 3), 128, np.uint8)
    sized = A.Compose([A.CenterCrop(256, 256), transform])
    actual, expected = np.mean(imported(augmill, sized, gray, 40)), np.mean(original(sized, gray, 40))
    assert actual - 128 == pytest.approx(expected - 128, rel=0.25)


def test_pca_color_spreads_about_as_far(augmill):
    """Albumentations has another formula, so the ratio depends on the image's colours."""
    actual, expected = imported(augmill, A.FancyPCA(2, p=1), IMAGE, COPIES), original(A.FancyPCA(2, p=1), IMAGE, COPIES)
    assert np.std(actual, axis=0).mean() == pytest.approx(np.std(expected, axis=0).mean(), rel=0.25)


def mark(level, p):
    """A step that shows whether it ran, and in what order."""
    return A.RandomBrightnessContrast(twice(level / 255 + 1e-4), twice(1), p=p)


COMPOSED = [
    A.D4(),
    A.RandomRotate90(p=0.8),
    A.LongestMaxSize([2, 3, 4]),
    A.Compose([mark(1, 0.5), A.Sequential([mark(2, 1), mark(3, 0.5)])], p=0.8),
    A.OneOf([mark(1, 0.1), mark(2, 0.3), A.NoOp(p=0.2), A.Sequential([mark(3, 0.5)], p=0.2)], p=0.9),
    A.OneOf([A.SomeOf([mark(1, 1)], n=1, p=0.5), A.OneOrOther(mark(2, 0.1), mark(3, 0.1), p=0.8)], p=1),
    A.SomeOf([mark(1, 1), mark(2, 0.5), mark(3, 0.8)], n=2, p=0.9),
    A.RandomOrder([mark(1, 1), mark(2, 1), mark(4, 0.7)], n=2),
    A.RandomOrder([mark(1, 1), mark(2, 1)], n=2, replace=True),
]


@pytest.mark.parametrize("transform", COMPOSED, ids=name)
def test_each_outcome_is_as_likely(augmill, transform):
    image = np.zeros((2, 2, 3), np.uint8)
    if not isinstance(transform, A.BaseCompose | A.LongestMaxSize):
        image[0, :, 0] = (1, 2)
    actual, expected = (
        collections.Counter(one.tobytes() for one in made)
        for made in (imported(augmill, transform, image, 500), original(transform, image, 2000))
    )
    assert set(actual) == set(expected)
    assert stats.chi2_contingency([[actual[key] for key in expected], list(expected.values())]).pvalue > 0.001


def shifts(augmill, transform, copies):
    """How far each side moves pixels, read from an image that holds its own coordinates."""
    y, x = np.indices((256, 256))
    ramp = np.uint8(np.dstack([x, y, x]))
    sized = A.Compose([A.CenterCrop(256, 256), transform])
    return [np.float32(made) - ramp for made in (imported(augmill, sized, ramp, copies), original(sized, ramp, copies))]


@pytest.mark.parametrize(
    ("transform", "copies"),
    [
        (A.ElasticTransform(alpha=300, sigma=6, p=1), 12),
        (A.ElasticTransform(alpha=300, sigma=6, noise_distribution="uniform", p=1), 12),
        (A.ElasticTransform(alpha=300, sigma=6, approximate=True, p=1), 12),
        (A.GridDistortion(p=1), 150),
    ],
    ids=name,
)
def test_distortions_move_pixels_as_far(augmill, transform, copies):
    actual, expected = (np.sqrt(np.mean(side[:, 40:-40, 40:-40] ** 2)) for side in shifts(augmill, transform, copies))
    assert actual == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize(
    "transform",
    [A.SafeRotate(twice(20), border_mode=1, p=1), A.OpticalDistortion(twice(1.5), border_mode=1, p=1)],
    ids=name,
)
def test_a_centre_half_a_pixel_away_changes_little(augmill, transform):
    actual, expected = shifts(augmill, transform, 1)
    assert (
        np.abs(actual - expected).max() <= 2 and np.abs(actual - expected).mean() < 0.75 and np.abs(expected).max() > 20
    )


def test_perspective_moves_a_corner_as_far(augmill):
    """The upper left one, which the second zoom of Albumentations leaves in place."""
    actual, expected = (side[:, 0, 0].mean() for side in shifts(augmill, A.Perspective(p=1), 200))
    assert actual == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(
    "transform",
    [A.Rotate(twice(20), crop_border=True, p=1), A.Affine(rotate=twice(20), fit_output=True, p=1)],
    ids=name,
)
def test_derived_sizes_agree_within_rounding(augmill, transform):
    [actual], [expected] = imported(augmill, transform, IMAGE, 1), original(transform, IMAGE, 1)
    assert actual.shape == pytest.approx(expected.shape, abs=2)
    assert actual.mean() == pytest.approx(expected.mean(), rel=0.08)
