"""Pipelines of AlbumentationsX against what it makes of the same image.

It installs under the name of Albumentations, so these need an environment of their own: see docs/albumentations.md.
"""

import collections
import json

import albumentations as A
import numpy as np
import pytest
from operator_tools import outputs, photo
from scipy import stats

if not hasattr(A, "LetterBox"):
    pytest.skip("AlbumentationsX is not installed", allow_module_level=True)

IMAGE = photo(60, 40)


def both(augmill, transform, image, copies):
    pipeline = A.Compose([transform], seed=1, telemetry=False)
    recipe = json.loads(augmill("import", A.to_dict(pipeline)).stdout)
    actual = [output.pixels for output in outputs(augmill, recipe["pipeline"], image, copies=copies)]
    return actual, [pipeline(image=image)["image"] for _ in range(copies)]


def name(value):
    return type(value).__name__ if isinstance(value, A.BasicTransform | A.BaseCompose) else ""


def twice(value):
    return (value, value)


# Each with the mean difference allowed, in levels. It cuts where augmill rounds: half a level for each step.
FIXED = [
    *[(A.LetterBox((50, 45), fill=(9, 99, 199), position=place), 0.5) for place in ("center", "bottom_right")],
    (A.RandomScale(twice(-0.25)), 0.5),
    (A.CropAndPad(px_choices=(-3,), keep_size=False), 0),
    *[(A.D4(group_element=element), 0) for element in ("e", "r90", "r180", "r270", "v", "hvt", "h", "t")],
    (A.RandomRotate90(group_element="r270"), 0),
    (A.Rotate(twice(20), fill=99), 0.5),
    (A.ShiftScaleRotate(twice(0.1), twice(0.2), twice(-15), shift_range_y=twice(0.05), border_mode=2), 0.5),
    (A.Affine(scale=twice(0.8), rotate=twice(10), translate_px={"x": twice(3), "y": twice(-2)}), 0.5),
    (A.Affine(shear={"x": twice(15), "y": twice(0)}), 0.5),
    (A.Affine(shear={"x": twice(0), "y": twice(15)}), 0.5),
    (A.OpticalDistortion(twice(-0.2), mode="fisheye"), 1.5),
    (A.HueSaturationValue(twice(30), twice(-40), twice(20)), 1.5),
    *[(A.RandomBrightnessContrast(twice(b), twice(c)), 1.2) for b, c in [(0.2, -0.3), (-0.4, 0.9)]],
    (A.RandomBrightnessContrast(twice(0.1), twice(-0.3), brightness_by_max=True), 0.6),
    (A.ColorJitter(twice(1.3), twice(1), twice(1), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(0.6), twice(1), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(1), twice(1.5), twice(0)), 0.6),
    (A.ColorJitter(twice(1), twice(1), twice(1), twice(0.2)), 1.5),
    (A.RandomGamma(twice(150)), 0.6),
    (A.RGBShift(twice(20), twice(-30), twice(0.2)), 0.6),
    (A.ChannelShuffle(channel_order=(1, 2, 0)), 0),
    (A.ChannelSwap(), 0),
    (A.ToGray(), 0.6),
    (A.ToSepia(), 0.6),
    (A.Posterize(twice(3)), 0),
    (A.Solarize(twice(0.4)), 0),
    (A.Equalize(), 0.1),
    (A.AutoContrast(), 1),
    (A.CLAHE(twice(2), (4, 2)), 0.1),
    (A.Blur(twice(5)), 0.1),
    (A.MedianBlur(twice(5)), 0),
    (A.GaussianBlur(twice(0), twice(1.5)), 0.7),  # Three box blurs, there.
    (A.GaussianBlur(twice(3), twice(1.5)), 0.4),
    (A.MotionBlur(twice(7), False, twice(45), twice(0)), 0.1),
    (A.Sharpen(twice(0.4), twice(0.7)), 0.1),
    (A.Sharpen(twice(0.4), method="gaussian"), 0.6),
    (A.UnsharpMask(twice(5), twice(1.2), twice(0.5), threshold=0), 0.6),
    (A.Emboss(twice(0.4), twice(0.6)), 0.1),
    (A.RandomSnow(2, twice(0.2)), 1.2),
    (A.Downscale(twice(0.5), {"downscale": 1, "upscale": 2}), 0.5),
    (A.Illumination("gaussian", twice(0.2), "darken", center_range=twice(0.3), sigma_range=twice(0.4)), 0.7),
]


@pytest.mark.parametrize(("transform", "levels"), FIXED, ids=name)
def test_fixed_values_give_the_same_image(augmill, transform, levels):
    transform.p = 1
    [actual], [expected] = both(augmill, transform, IMAGE, 1)
    assert actual.shape == expected.shape
    assert np.abs(actual - 1.0 * expected).mean() <= levels


RANDOM = [
    A.RandomResizedCrop((40, 60)),
    A.Rotate((-2, 2)),
    A.Affine(scale=(0.8, 1.2), rotate=(-20, 20), translate_percent=(-0.1, 0.1)),
    A.ElasticTransform((0.05, 0.1), (5, 6), border_mode=1),
    A.CropAndPad(percent_choices=(-0.2, 0.1), sample_independently=False),
    A.RandomBrightnessContrast((-0.3, 0.1), (-0.1, 0.5)),
    A.ColorJitter(hue_range=(-0.05, 0.05)),
    A.PhotoMetricDistort(),
    A.MultiplicativeNoise(),
    A.GaussNoise((0.02, 0.1)),
    A.SaltAndPepper((0.1, 0.2), (0.1, 0.3)),
    A.PixelDropout(0.1),
    A.XYMasking((1, 3), (0, 1), (2, 6), (5, 9)),
    A.XYMasking((1, 3), (1, 1), (0.1, 0.3), (0.2, 1.0)),
    A.TimeMasking(20),
    A.FrequencyMasking(15),
    A.CoarseDropout((1, 4), (4, 12), (2, 20), fill=200),
    A.Erasing((0.02, 0.2), (0.5, 2)),
    A.GridDropout(),
    A.ISONoise(intensity_range=(0.4, 0.8)),
    A.RandomToneCurve(0.2),
    A.RandomShadow(num_shadows_range=(3, 4)),
]


@pytest.mark.parametrize("transform", RANDOM, ids=name)
def test_random_values_give_the_same_mean_and_spread(augmill, transform):
    transform.p = 1
    actual, expected = (np.array(side, dtype=float) for side in both(augmill, transform, IMAGE, 300))
    spread = np.sqrt(expected.var(axis=0).mean())
    assert np.sqrt(np.mean((actual.mean(axis=0) - expected.mean(axis=0)) ** 2)) <= 2.5 * spread * (2 / 300) ** 0.5 + 1
    assert np.sqrt(actual.var(axis=0).mean()) == pytest.approx(spread, rel=0.15)


@pytest.mark.parametrize(
    "transform",
    [
        A.SafeRotate((-20, 20), border_mode=1),
        A.GridDistortion(distort_range=(-0.2, 0.2)),
        A.GlassBlur(),
        A.ElasticTransform(),
    ],
    ids=name,
)
def test_distortions_move_pixels_as_far(augmill, transform):
    """Read from an image that holds its own coordinates, where half a pixel of offset matters little."""
    transform.p = 1
    y, x = np.indices((256, 256))
    ramp = np.uint8(np.dstack([x, y, x]))
    shifts = ((np.float32(side) - ramp)[:, 40:-40, 40:-40] for side in both(augmill, transform, ramp, 150))
    actual, expected = (np.sqrt(side.var(axis=0).mean()) for side in shifts)
    assert actual == pytest.approx(expected, rel=0.12)


@pytest.mark.parametrize("transform", [A.RandomRotate90(group_elements=("e", "r180"), p=1), A.D4()], ids=name)
def test_each_outcome_is_as_likely(augmill, transform):
    image = np.uint8(np.arange(12).reshape(2, 2, 3))
    actual, expected = (
        collections.Counter(one.tobytes() for one in side) for side in both(augmill, transform, image, 500)
    )
    assert set(actual) == set(expected)
    assert stats.chi2_contingency([[actual[key] for key in expected], list(expected.values())]).pvalue > 0.001
