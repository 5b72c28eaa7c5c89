"""Blur, sharpening, noise and loss, against SciPy and Pillow."""

import io
import math

import numpy as np
import pytest
from operator_tools import apply, drawn, error, noise, per_channel, photo
from PIL import Image
from scipy import ndimage, stats

both_kinds = pytest.mark.parametrize("channels", [1, 3])


def gaussian(plane, sigma, radius, mode="mirror"):
    return ndimage.gaussian_filter(plane, sigma, radius=radius, mode=mode)


def box(plane, size, mode="mirror"):
    return ndimage.uniform_filter(plane, size, mode=mode)


def correlated(kernel):
    return lambda plane: ndimage.correlate(plane, np.array(kernel), mode="mirror")


@both_kinds
@pytest.mark.parametrize(
    ("step", "oracle"),
    [
        # Unlike Keras: the kernel fits the sigma, the border is not darkened, and a kernel need not be square.
        ({"op": "gaussian_blur", "sigma": 2.4}, lambda a: gaussian(a, 2.4, 8)),
        ({"op": "gaussian_blur", "sigma": 2, "kernel_width": 7, "kernel_height": 3}, lambda a: gaussian(a, 2, (1, 3))),
        ({"op": "gaussian_blur", "sigma_x": 0, "sigma_y": 1.5}, lambda a: gaussian(a, (1.5, 0), 5)),
        ({"op": "gaussian_blur", "fill_mode": "constant"}, lambda a: gaussian(a, 1, 3, "constant")),
        ({"op": "box_blur"}, lambda a: box(a, 3)),
        ({"op": "box_blur", "kernel_size": 9, "fill_mode": "wrap"}, lambda a: box(a, 9, "wrap")),
        ({"op": "median_blur"}, lambda a: ndimage.median_filter(a, 3, mode="nearest")),
        ({"op": "median_blur", "kernel_size": 7}, lambda a: ndimage.median_filter(a, 7, mode="nearest")),
        ({"op": "motion_blur", "length": 7, "angle": 0}, lambda a: box(a, (1, 7))),
        ({"op": "motion_blur", "length": 4, "angle": 90}, correlated(np.array([[1], [2], [2], [2], [1]]) / 8)),
        ({"op": "motion_blur", "length": 5 * math.sqrt(2), "angle": 45}, correlated(np.eye(5)[::-1] / 5)),
        ({"op": "sharpen", "amount": 0.6}, lambda a: a + 0.6 * (a - box(a, 3))),
        ({"op": "sharpen", "amount": 2, "darken": 0.1, "kernel_size": 5}, lambda a: a + 2 * (0.9 * a - box(a, 5))),
        ({"op": "sharpen", "sigma": 1.2}, lambda a: 2 * a - gaussian(a, 1.2, 4)),
        ({"op": "emboss", "amount": 0.4}, correlated([[-0.6, -0.2, 0], [-0.2, 1, 0.2], [0, 0.2, 0.6]])),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_kernels(augmill, channels, step, oracle):
    image = noise(channels=channels)
    assert error(apply(augmill, image, **step), per_channel(oracle, image * 1.0)) <= 1


def test_kernel_sizes_are_drawn_among_the_odd_numbers(augmill):
    copies = drawn(augmill, noise(), "box_blur", 40, kernel_size=[3, 9])
    assert {values["kernel_size"] for _, values in copies} == {3, 5, 7, 9}


def test_motion_blur_smears_a_dot_along_its_angle_and_does_not_move_it(augmill):
    dot = np.pad(np.uint8([[255]]), 15)
    for pixels, values in drawn(augmill, dot, "motion_blur", 20, length=[11, 21], angle=[-180, 180]):
        y, x = np.indices(dot.shape) - 15
        angle = math.radians(values["angle"])
        along, across = x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)
        assert np.abs(across[pixels > 0]).max() <= 0.5
        assert np.average(along, weights=pixels) == pytest.approx(0, abs=1e-9)
        assert math.sqrt(12 * np.average(along**2, weights=pixels)) == pytest.approx(values["length"], rel=0.05)


@pytest.mark.parametrize("per_channel", [True, False])
def test_gaussian_noise_is_normal_and_white(augmill, per_channel):
    flat = np.full((200, 200, 3), 120, np.uint8)
    first, second = drawn(augmill, flat, "gaussian_noise", 2, sigma=20, mean=5, per_channel=per_channel)
    added = first[0] - 120.0
    assert (added.mean(), added.std()) == pytest.approx((5, 20), abs=0.4)
    assert stats.kstest(added[..., 0].ravel(), "norm", (5, 20)).statistic < 0.025
    for a, b in [(added[1:], added[:-1]), (added[:, 1:], added[:, :-1]), (added, second[0])]:
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.02
    shared = np.corrcoef(added[..., 0].ravel(), added[..., 2].ravel())[0, 1]
    assert shared == pytest.approx(0 if per_channel else 1, abs=0.02)


def test_gaussian_noise_keeps_gray_gray(augmill):
    noisy = apply(augmill, np.full((100, 100), 120, np.uint8), "gaussian_noise", sigma=20)
    assert noisy.ndim == 2 and noisy.std() == pytest.approx(20, abs=0.6)


def test_salt_and_pepper_hits_whole_pixels(augmill):
    pixels = apply(augmill, np.full((200, 200, 3), 120, np.uint8), "salt_and_pepper", amount=0.2, salt=0.25)
    shares = [np.all(pixels == level, axis=2).mean() for level in (255, 0, 120)]
    assert shares == pytest.approx([0.05, 0.15, 0.8], abs=0.007) and sum(shares) == pytest.approx(1)


@pytest.mark.parametrize(
    ("sizes", "widths", "heights"),
    [
        ({"width": [2, 4], "height": 500}, {2, 3, 4}, {29}),
        ({"width_fraction": [0.1, 0.14], "height_fraction": 0.5}, {4, 5}, {15}),
        ({"area": 0.1, "aspect": 3}, {18}, {6}),
    ],
    ids=str,
)
def test_cutout_paints_the_holes_that_it_records(augmill, sizes, widths, heights):
    seen = []
    for pixels, values in drawn(augmill, noise(), "cutout", 20, count=[1, 3], fill_value=[1, 2, 3], **sizes):
        expected = noise()
        holes = np.int_(values["holes"]).reshape(values["count"], 4)
        for x, y, w, h in holes:
            assert x >= 0 and y >= 0 and x + w <= 37 and y + h <= 29
            expected[y : y + h, x : x + w] = [1, 2, 3]
        assert error(pixels, expected) == 0
        seen += list(holes)
    assert {hole[2] for hole in seen} == widths and {hole[3] for hole in seen} == heights


def test_cutout_can_give_each_hole_a_colour(augmill):
    pixels = apply(augmill, np.zeros((200, 200, 3), np.uint8), "cutout", count=5, width=3, height=3, random_color=True)
    assert len(np.unique(pixels.reshape(-1, 3), axis=0)) == 6


@both_kinds
def test_jpeg_compression_is_a_round_trip(augmill, channels):
    image, file = photo(channels=channels), io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=30, subsampling="4:2:0" if channels == 3 else -1)
    expected = np.array(Image.open(file))
    assert error(apply(augmill, image, "jpeg_compression", quality=30), expected) <= 2 < error(image, expected)
