"""RandAugment and TrivialAugment, against Pillow's operations."""

import numpy as np
import pytest
from operator_tools import drawn, photo
from PIL import Image, ImageEnhance, ImageOps
from scipy import stats

IMAGE = photo(91, 61) // 2 + 40  # With room for autocontrast.


def operations(amount, shear, shift, degrees, factor, bits):
    def affine(*matrix):
        return lambda image: image.transform(image.size, Image.Transform.AFFINE, matrix)

    def enhance(kind):
        return lambda image: kind(image).enhance(1 + amount * factor)

    return [
        lambda image: image,
        affine(1, amount * shear, 0, 0, 1, 0),
        affine(1, 0, 0, amount * shear, 1, 0),
        affine(1, 0, -int(amount * shift[0]), 0, 1, 0),
        affine(1, 0, 0, 0, 1, -int(amount * shift[1])),
        lambda image: image.rotate(amount * degrees),
        *map(enhance, [ImageEnhance.Brightness, ImageEnhance.Color, ImageEnhance.Contrast, ImageEnhance.Sharpness]),
        lambda image: ImageOps.posterize(image, 8 - round(abs(amount) * bits)),
        lambda image: ImageOps.solarize(image, round(255 * (1 - abs(amount)), 6)),
        ImageOps.autocontrast,
        ImageOps.equalize,
    ]


@pytest.mark.parametrize(
    ("op", "keys", "limits"),
    [
        ("rand_augment", {"count": 1, "magnitude": [0, 30]}, (0.3, (91 * 150 / 331, 61 * 150 / 331), 30, 0.9, 4)),
        ("trivial_augment", {}, (0.99, (32, 32), 135, 0.99, 6)),
    ],
)
def test_each_operation_is_pillows_and_equally_likely(augmill, op, keys, limits):
    made = drawn(augmill, IMAGE, op, 300, **keys)
    for pixels, values in made:
        [pick], [sign] = values["picks"], values["signs"]
        expected = operations(sign * values["magnitude"] / 30, *limits)[int(pick)](Image.fromarray(IMAGE))
        # Pillow cuts where augmill rounds, leaves the border unsharpened, and equalizes in steps of its own.
        misses = np.abs(pixels - np.float64(expected))[1:-1, 1:-1]
        assert np.quantile(misses, 0.97) <= (14 if pick == 13 else 1 if pick > 5 else 0), values
    assert stats.chisquare(np.bincount([int(values["picks"][0]) for _, values in made], minlength=14)).pvalue > 0.001
    assert {values["magnitude"] for _, values in made} == set(range(31))
    assert stats.binomtest(sum(values["signs"] == [1] for _, values in made), 300).pvalue > 0.001


def test_rand_augment_applies_two_picks_in_order(augmill):
    for pixels, values in drawn(augmill, IMAGE, "rand_augment", 60):
        expected = Image.fromarray(IMAGE)
        assert len(values["picks"]) == 2
        for pick, sign in zip(values["picks"], values["signs"], strict=True):
            expected = operations(sign * 0.3, 0.3, (91 * 150 / 331, 61 * 150 / 331), 30, 0.9, 4)[int(pick)](expected)
        if max(values["picks"]) < 11:  # The last three magnify a difference of one level.
            assert np.abs(pixels - np.float64(expected)).mean() <= 1.5, values
