"""The operators that change levels, against NumPy, Pillow, OpenCV and colorsys."""

import colorsys
import itertools

import cv2
import numpy as np
import pytest
from operator_tools import GRAY_WEIGHTS, apply, drawn, error, noise, per_channel, photo
from PIL import Image, ImageOps

both_kinds = pytest.mark.parametrize("channels", [1, 3])


def by_pillow(function, image, *arguments):
    return np.array(function(Image.fromarray(image), *arguments))


def in_hsv(image, hue=0, saturation=1, value=1, saturation_shift=0, value_shift=0):
    def change(pixel):
        h, s, v = colorsys.rgb_to_hsv(*pixel / 255)
        s = np.clip(s * saturation + saturation_shift, 0, 1) if s > 0 else 0
        return colorsys.hsv_to_rgb((h + hue / 360) % 1, s, np.clip(v * value + value_shift, 0, 1))

    rgb = image if image.ndim == 3 else np.dstack([image] * 3)
    changed = 255 * np.apply_along_axis(change, 2, rgb)
    return changed if image.ndim == 3 else changed[..., 0]


@both_kinds
@pytest.mark.parametrize(
    ("step", "oracle", "tolerance"),
    [
        ({"op": "invert"}, lambda a: by_pillow(ImageOps.invert, a), 0),
        ({"op": "posterize", "bits": 3}, lambda a: by_pillow(ImageOps.posterize, a, 3), 0),
        ({"op": "posterize", "bits": 0}, np.zeros_like, 0),
        ({"op": "solarize", "threshold": 100}, lambda a: by_pillow(ImageOps.solarize, a, 100), 0),
        ({"op": "gamma", "gamma": 2.2}, lambda a: 255 * (a / 255) ** 2.2, 0.5),
        ({"op": "brightness_contrast", "brightness": -20, "contrast": 1.7}, lambda a: (a - 128.0) * 1.7 + 108, 0.501),
        ({"op": "brightness_contrast", "contrast": 0.7, "pivot": 0}, lambda a: a * 0.7, 0.501),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_curves(augmill, channels, step, oracle, tolerance):
    image = noise(64, 48, channels)
    assert error(apply(augmill, image, **step), oracle(image)) <= tolerance


@both_kinds
@pytest.mark.parametrize(
    "change",
    [
        {"hue": -50, "saturation": 1.4, "value": 0.8},
        {"saturation": 0.5, "saturation_shift": 0.3, "value": 1.2, "value_shift": -0.1},
        {"saturation_shift": -0.4, "value_shift": 0.25},
    ],
    ids=str,
)
def test_hsv_is_the_hexcone(augmill, channels, change):
    image = noise(channels=channels)
    image[0, :3] = np.array([0, 90, 255]).reshape(3, *[1] * (image.ndim - 2))  # Gray must stay gray.
    assert error(apply(augmill, image, "hsv", **change), in_hsv(image, **change)) <= 1


@pytest.mark.parametrize(("hue", "expected"), [(-30, (255, 0, 128)), (330, (255, 0, 128)), (360, (255, 0, 0))])
def test_hue_wraps_round(augmill, hue, expected):
    red = np.uint8([[[255, 0, 0]]])
    assert error(apply(augmill, red, "hsv", hue=hue), [[expected]]) <= (0 if hue == 360 else 1)


def test_gray_is_rounded_not_cut(augmill):
    gray = noise() @ GRAY_WEIGHTS
    assert error(apply(augmill, noise(), "grayscale"), gray) <= 0.52
    assert error(apply(augmill, noise(), "grayscale", channels=3), np.dstack([gray] * 3)) <= 0.52
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    assert error(apply(augmill, levels, "grayscale", channels=3), np.dstack([levels] * 3)) == 0


def test_channel_shuffle_draws_all_six_orders(augmill):
    copies = drawn(augmill, noise(), "channel_shuffle", 60)
    assert {tuple(values["order"]) for _, values in copies} == set(itertools.permutations(range(3)))
    assert all(error(pixels, noise()[..., np.int_(values["order"])]) == 0 for pixels, values in copies)
    assert error(apply(augmill, noise(), "channel_shuffle", order=[2, 0, 1]), noise()[..., [2, 0, 1]]) == 0


def test_channel_mix_is_a_matrix(augmill):
    matrix = [0.4, 0.8, 0.2, -0.5, 1.5, 0, 0, 0.3, 0.1]
    assert error(apply(augmill, noise(), "channel_mix", matrix=matrix), noise() @ np.reshape(matrix, (3, 3)).T) <= 1


def test_rgb_shift_adds_to_each_channel_and_keeps_gray_gray(augmill):
    shift = {"red": 40, "green": -15, "blue": 100}
    assert error(apply(augmill, noise(), "rgb_shift", **shift), noise() + np.array([40, -15, 100])) == 0
    gray = noise(channels=1)
    assert error(apply(augmill, gray, "rgb_shift", **shift), gray + GRAY_WEIGHTS @ [40, -15, 100]) <= 0.5


@pytest.mark.parametrize(
    "step",
    [
        {"op": "hsv", "hue": 90, "saturation": 2, "saturation_shift": 0.5},
        {"op": "color_jitter", "hue": 90, "saturation": 2},
        {"op": "channel_shuffle", "order": [1, 2, 0]},
        {"op": "channel_mix", "matrix": [2, 0, 0, 0, 1, 0, 0, 0, 0]},
        {"op": "grayscale"},
    ],
    ids=lambda step: step["op"],
)
def test_colour_leaves_a_gray_image_alone(augmill, step):
    assert error(apply(augmill, noise(channels=1), **step), noise(channels=1)) == 0


JITTERS = {
    "brightness": lambda a, factor: a * factor,
    "contrast": lambda a, factor: a * factor + (1 - factor) * np.mean(a @ GRAY_WEIGHTS),
    "saturation": lambda a, factor: a * factor + (1 - factor) * (a @ GRAY_WEIGHTS)[..., None],
    "hue": in_hsv,
}


@pytest.mark.parametrize("part", JITTERS)
def test_color_jitter_blends_as_torchvision_does(augmill, part):
    amount = 40 if part == "hue" else 1.6
    assert error(apply(augmill, noise(), "color_jitter", **{part: amount}), JITTERS[part](noise() * 1.0, amount)) <= 1


def test_color_jitter_runs_its_parts_in_the_order_drawn(augmill):
    amounts = {"brightness": 1.5, "contrast": 0.6, "saturation": 1.4, "hue": 50}
    image = noise(8, 6)
    copies = drawn(augmill, image, "color_jitter", 150, **amounts)
    copies += [(apply(augmill, image, "color_jitter", random_order=False, **amounts), {"order": (0, 1, 2, 3)})]
    by_order = {tuple(values["order"]): pixels for pixels, values in copies}
    assert len(by_order) == 24
    for order, pixels in by_order.items():
        expected = image * 1.0
        for name in np.array(list(JITTERS))[np.int_(order)]:
            expected = np.clip(JITTERS[name](expected, amounts[name]), 0, 255).round()
        assert error(pixels, expected) <= 3  # A rounding that falls the other way grows in the later parts.


@both_kinds
def test_equalize(augmill, channels):
    image = photo(channels=channels)
    assert error(apply(augmill, image, "equalize"), per_channel(cv2.equalizeHist, image)) <= 1


@both_kinds
@pytest.mark.parametrize("percent", [0, 5])
def test_autocontrast(augmill, channels, percent):
    image = photo(channels=channels) // 2 + 40
    actual = apply(augmill, image, "autocontrast", cutoff=percent / 100)
    assert error(actual, by_pillow(ImageOps.autocontrast, image, percent)) <= 1


@pytest.mark.parametrize("op", ["equalize", "autocontrast"])
def test_a_flat_image_has_nothing_to_stretch(augmill, op):
    flat = np.full((5, 7, 3), 90, np.uint8)
    assert error(apply(augmill, flat, op), flat) == 0


def test_clahe_gives_the_levels_of_opencv_at_any_size_and_tiling(augmill):
    draw = np.random.default_rng(5)
    cases = [(1, 1, 8, 8), (5, 3, 8, 2), (64, 48, 8, 8), (64, 50, 8, 8), (61, 48, 8, 8), (40, 30, 1, 1)]
    cases += [(*draw.integers(2, 130, 2).tolist(), *draw.integers(1, 12, 2).tolist()) for _ in range(10)]
    for width, height, across, down in cases:
        gray, limit = np.ascontiguousarray(photo(width, height)[..., 1]), float(draw.choice([0.01, 1, 2.5, 40]))
        made = apply(augmill, gray, "clahe", clip_limit=limit, tiles_x=across, tiles_y=down)
        assert error(made, cv2.createCLAHE(limit, (across, down)).apply(gray)) <= 1, (width, height, across, down)


def test_clahe_works_on_the_lightness(augmill):
    clahe, parameters = cv2.createCLAHE(2.5, (4, 3)), {"clip_limit": 2.5, "tiles_x": 4, "tiles_y": 3}
    gray = photo(130, 100, channels=1)
    assert error(apply(augmill, gray, "clahe", **parameters), clahe.apply(gray)) <= 1
    lab = cv2.cvtColor(photo(130, 100), cv2.COLOR_RGB2Lab)
    lab[..., 0] = clahe.apply(lab[..., 0])
    assert error(apply(augmill, photo(130, 100), "clahe", **parameters), cv2.cvtColor(lab, cv2.COLOR_Lab2RGB)) <= 2
