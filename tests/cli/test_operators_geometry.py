"""The operators that move pixels, against NumPy, SciPy, Pillow and OpenCV."""

import math

import cv2
import numpy as np
import pytest
from operator_tools import GRAY_WEIGHTS, apply, drawn, error, noise, outputs, per_channel, photo
from PIL import Image
from scipy import ndimage

SCIPY_MODES = {"constant": "grid-constant", "wrap": "grid-wrap"}
NUMPY_MODES = {"constant": "constant", "nearest": "edge", "wrap": "wrap", "mirror": "reflect", "reflect": "symmetric"}


def sampled(image, x, y, mode="constant"):
    """Bilinear samples, with pixel centres at whole numbers."""
    mode = SCIPY_MODES.get(mode, mode)
    return per_channel(lambda plane: ndimage.map_coordinates(plane * 1.0, [y, x], order=1, mode=mode), image)


def projected(image, output_to_input, shape=None, mode="constant"):
    y, x = np.indices(shape or image.shape[:2])
    u, v, k = np.tensordot(output_to_input, [x, y, np.ones_like(x)], 1)
    return sampled(image, u / k, v / k, mode)


def translation(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])


def rotation(degrees):
    return np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), [0, 0, 1]])


def about_centres(forward, before, after):
    """The map from output to input, for a forward map that takes centre to centre."""
    to_centre = translation((before[1] - 1) / 2, (before[0] - 1) / 2)
    return to_centre @ np.linalg.inv(forward) @ translation(-(after[1] - 1) / 2, -(after[0] - 1) / 2)


def pillow_resize(image, width, height, kernel=Image.Resampling.BILINEAR):
    return per_channel(
        lambda plane: np.array(Image.fromarray(np.float32(plane)).resize((width, height), kernel)), image
    )


@pytest.mark.parametrize(
    ("step", "oracle"),
    [
        ({"op": "flip"}, np.fliplr),
        ({"op": "flip", "direction": "vertical"}, np.flipud),
        ({"op": "flip", "direction": "both"}, lambda a: a[::-1, ::-1]),
        ({"op": "transpose"}, lambda a: a.swapaxes(0, 1)),
        ({"op": "rotate90", "turns": -1}, lambda a: np.rot90(a, -1)),
        ({"op": "crop", "width": 10, "height": 8}, lambda a: a[10:18, 13:23]),
        ({"op": "crop", "width": 10, "height": 8, "x": 27, "y": 3}, lambda a: a[3:11, 27:]),
        ({"op": "crop", "aspect": 1.5, "height": 9}, lambda a: a[10:19, 11:25]),
        ({"op": "affine", "rotate": 90, "expand": True}, np.rot90),
        ({"op": "affine", "rotate": -90, "trim": True}, lambda a: np.rot90(a, -1)),
        ({"op": "affine", "shift_x": 3, "shift_y": -2, "fill_mode": "wrap"}, lambda a: np.roll(a, (-2, 3), (0, 1))),
        (
            {"op": "crop_and_pad", "left": -3, "top": 2, "right": 4, "bottom": -1, "fill_mode": "nearest"},
            lambda a: np.pad(a[:-1, 3:], [(2, 0), (0, 4), (0, 0)], "edge"),
        ),
        ({"op": "crop_and_pad", "right": -0.25, "top": -0.1, "unit": "fraction"}, lambda a: a[3:, :28]),
    ],
    ids=lambda value: "oracle" if callable(value) else str(value),
)
def test_whole_pixels_move_unchanged(augmill, step, oracle):
    assert error(apply(augmill, noise(), **step), oracle(noise())) == 0


def test_rotate90_draws_all_four_turns(augmill):
    copies = drawn(augmill, noise(), "rotate90", 30)
    assert {values["turns"] for _, values in copies} == {0, 1, 2, 3}
    assert all(error(pixels, np.rot90(noise(), values["turns"])) == 0 for pixels, values in copies)


@pytest.mark.parametrize(
    ("parameters", "width", "height"),
    [
        ({"width": 20}, 20, 16),
        ({"height": 40}, 51, 40),
        ({"shorter": 10}, 13, 10),
        ({"longer": 50}, 50, 39),
        ({"scale": 0.5}, 19, 15),  # Halves round up.
        ({"scale": 0.001}, 1, 1),
        ({"width": 20, "height": 20, "fit": "inside"}, 20, 16),
        ({"width": 20, "height": 20, "fit": "outside"}, 26, 20),
    ],
    ids=str,
)
def test_resize_derives_its_size_and_antialiases_by_default(augmill, parameters, width, height):
    assert error(apply(augmill, noise(), "resize", **parameters), pillow_resize(noise(), width, height)) <= 2


def test_resize_has_lanczos(augmill):
    actual = apply(augmill, noise(), "resize", width=20, height=45, interpolation="lanczos3")
    assert error(actual, pillow_resize(noise(), 20, 45, Image.Resampling.LANCZOS)) <= 2


def test_fit_crop_takes_the_middle_first(augmill):
    actual = apply(augmill, noise(), "resize", width=12, height=17, fit="crop")
    assert error(actual, pillow_resize(noise()[:, 8:28], 12, 17)) <= 2


@pytest.mark.parametrize("exact", [True, False])
def test_fit_pad_leaves_a_clean_seam_with_the_fill_on_both_sides(augmill, exact):
    step = {"op": "resize", "width": 21, "height": 30, "fit": "pad", "fill_value": 7}
    actual = outputs(augmill, [step], np.full((29, 37), 200, np.uint8), exact=exact)[0].pixels
    assert error(actual, np.pad(np.full((16, 21), 200), [(7, 7), (0, 0)], constant_values=7)) == 0


@pytest.mark.parametrize("mode", NUMPY_MODES)
@pytest.mark.parametrize("width", [1, 5])
def test_pad_continues_the_image_even_on_a_side_of_one(augmill, mode, width):
    image = noise(width, 4, channels=1)
    actual = apply(augmill, image, "pad", left=12, top=1, right=2, bottom=6, fill_mode=mode)
    assert error(actual, np.pad(image, [(1, 6), (12, 2)], NUMPY_MODES[mode])) == 0


@pytest.mark.parametrize(
    ("position", "top", "left"),
    [("center", 1, 5), ("top_left", 0, 0), ("top_right", 0, 11), ("bottom_left", 3, 0), ("bottom_right", 3, 11)],
)
def test_pad_reaches_a_least_size_and_a_multiple(augmill, position, top, left):
    image = noise(channels=1)
    actual = apply(augmill, image, "pad", width=41, width_multiple=8, height_multiple=16, position=position)
    assert error(actual, np.pad(image, [(top, 3 - top), (left, 11 - left)])) == 0


def test_random_pads_and_crops_reach_every_place(augmill):
    image = noise(5, 4, channels=1)
    pads = drawn(augmill, image, "pad", 60, width=7, height=5, position="random")
    assert {(v["left"], v["top"]) for _, v in pads} == set(np.ndindex(3, 2))
    for pixels, v in pads:
        assert error(pixels, np.pad(image, [(v["top"], 1 - v["top"]), (v["left"], 2 - v["left"])])) == 0
    crops = drawn(augmill, image, "crop", 60, width=3, height=3, position="random")
    assert {(v["x"], v["y"]) for _, v in crops} == set(np.ndindex(3, 2))
    assert all(error(pixels, image[v["y"] :, v["x"] :][:3, :3]) == 0 for pixels, v in crops)


def test_a_fill_colour_on_a_gray_image_is_its_gray(augmill):
    actual = apply(augmill, noise(channels=1), "pad", left=1, fill_value=[200, 30, 90])
    assert actual.ndim == 2
    assert set(actual[:, 0]) == {round(GRAY_WEIGHTS @ [200, 30, 90])}


def test_crop_and_pad_can_keep_the_size(augmill):
    actual = apply(augmill, noise(), "crop_and_pad", left=-9, bottom=5, keep_size=True)
    assert error(actual, pillow_resize(np.pad(noise()[:, 9:], [(0, 5), (0, 0), (0, 0)]), 37, 29)) <= 2


def test_random_resized_crop_shows_the_rectangle_that_it_records(augmill):
    image = noise(120, 120)
    copies = drawn(augmill, image, "random_resized_crop", 120, width=9, height=7, area=[0.1, 0.2], aspect=[0.25, 4])
    for pixels, values in copies[:5]:
        x, y, w, h = map(int, values["crop"])
        assert error(pixels, pillow_resize(image[y : y + h, x : x + w], 9, 7)) <= 2
    _, _, w, h = np.array([values["crop"] for _, values in copies]).T
    assert np.percentile(w * h / 120**2, [0, 50, 100]) == pytest.approx([0.1, 0.15, 0.2], abs=0.015)
    assert np.percentile(np.log2(w / h), [0, 50, 100]) == pytest.approx([-2, 0, 2], abs=0.5)


def test_random_resized_crop_falls_back_to_the_centre(augmill):
    [(_, values)] = drawn(augmill, noise(100, 6), "random_resized_crop", 1, width=4, height=4, area=[0.9, 1])
    assert values["crop"] == [46, 0, 8, 6]


@pytest.mark.parametrize("mode", NUMPY_MODES)
def test_affine_scales_shears_rotates_and_then_moves(augmill, mode):
    parts = {"scale_x": 0.8, "scale_y": 1.3, "shear_x": 10, "shear_y": -20, "rotate": 25, "translate_x": 0.1}
    across, down = np.eye(3), np.eye(3)
    across[0, 1], down[1, 0] = math.tan(math.radians(10)), math.tan(math.radians(-20))
    forward = translation(3.7, 0) @ rotation(25) @ down @ across @ np.diag([0.8, 1.3, 1])
    expected = projected(noise(), about_centres(forward, (29, 37), (29, 37)), mode=mode)
    assert error(apply(augmill, noise(), "affine", fill_mode=mode, **parts), expected) <= 1


def test_expand_holds_the_whole_image_and_contain_squeezes_it(augmill):
    cos, sin = math.cos(math.radians(30)), 0.5
    width, height = 37 * cos + 29 * sin, 37 * sin + 29 * cos
    shape = (round(height), round(width))
    expanded = projected(noise(), about_centres(rotation(30), (29, 37), shape), shape)
    assert error(apply(augmill, noise(), "affine", rotate=30, expand=True), expanded) <= 1
    squeezed = about_centres(np.diag([37 / width, 29 / height, 1]) @ rotation(30), (29, 37), (29, 37))
    assert error(apply(augmill, noise(), "affine", rotate=30, contain=True), projected(noise(), squeezed)) <= 1


@pytest.mark.parametrize("size", [(90, 50), (40, 100), (64, 64)])
def test_trim_is_the_largest_rectangle_without_fill(augmill, size):
    white = np.full(size[::-1], 255, np.uint8)
    for pixels, values in drawn(augmill, white, "affine", 12, rotate=[-180, 180], trim=True):
        cos, sin = np.abs(rotation(values["rotate"])[0, :2])
        w, h = np.meshgrid(np.arange(1, 130), np.arange(1, 130))
        best = (w * h)[(w * cos + h * sin <= size[0]) & (w * sin + h * cos <= size[1])].max()
        assert pixels.min() >= 254
        assert best - 2 * max(pixels.shape) <= pixels.size <= best


@pytest.mark.parametrize("width", [1, 37])
def test_matrix_is_projective_and_mirrors_on_a_side_of_one(augmill, width):
    matrix = [1.1, 0.2, -3, -0.1, 0.9, 2, 0.004, -0.007]
    expected = projected(noise(width), np.reshape([*matrix, 1], (3, 3)), mode="mirror")
    assert error(apply(augmill, noise(width), "affine", matrix=matrix, fill_mode="mirror"), expected) <= 1


def test_perspective_takes_start_points_to_end_points(augmill):
    start, end = [[0, 0], [36, 0], [36, 28], [0, 28]], [[3, 5], [30, 1], [35, 26], [6, 22]]
    expected = projected(noise(), cv2.getPerspectiveTransform(np.float32(end), np.float32(start)))
    assert error(apply(augmill, noise(), "perspective", start_points=start, end_points=end), expected) <= 1


@pytest.mark.parametrize("zoom", [False, True])
def test_perspective_moves_corners_inward_and_never_folds(augmill, zoom):
    frame = np.float32([[0, 0], [60, 0], [60, 44], [0, 44]])
    copies = drawn(augmill, photo(), "perspective", 100, distortion=1, zoom=zoom)
    moves = np.float32([values["corner_moves"] for _, values in copies]).reshape(-1, 4, 2)
    shares = moves / ([30, 22] - frame)
    assert 0 <= shares.min() < 0.05 and 0.95 < shares.max() <= 1
    assert all(cv2.isContourConvex(frame + move) for move in moves)
    ends = (frame - 0.5, frame + moves[0] - 0.5)
    expected = projected(photo(), cv2.getPerspectiveTransform(*(ends if zoom else ends[::-1])))
    assert error(copies[0][0], expected) <= 1


def test_elastic_has_a_mild_default_and_obeys_the_seed(augmill):
    y, x = np.indices((256, 256))
    ramp = np.uint8(np.dstack([x, y, x]))
    first, again, other = (outputs(augmill, [{"op": "elastic"}], ramp, seed=seed)[0].pixels for seed in (1, 1, 2))
    shift = (first - 1.0 * ramp)[16:-16, 16:-16]
    assert np.sqrt(np.mean(shift**2)) == pytest.approx(8 / (2 * math.sqrt(math.pi)), rel=0.15)
    assert error(again, first) == 0 < error(other, first)


@pytest.mark.parametrize("keep_edges", [True, False])
def test_grid_distortion_is_linear_in_each_cell(augmill, keep_edges):
    [(pixels, values)] = drawn(augmill, noise(), "grid_distortion", 1, cells=4, distortion=0.5, keep_edges=keep_edges)

    def axis(shares, length):
        assert len(set(shares)) == 4 and all(0.5 <= share <= 1.5 for share in shares)
        knots = np.cumsum([0, *shares]) * length / (sum(shares) if keep_edges else 4)
        return np.interp(np.arange(length) + 0.5, np.linspace(0, length, 5), knots) - 0.5

    assert error(pixels, sampled(noise(), *np.meshgrid(axis(values["columns"], 37), axis(values["rows"], 29)))) <= 1


@pytest.mark.parametrize("k", [-0.25, 0.6])
@pytest.mark.parametrize("model", ["radial", "camera"])
def test_lens_distortion_is_the_model_of_opencv(augmill, model, k):
    fx, fy, k2 = (37, 29, k) if model == "camera" else (math.hypot(37, 29) / 2,) * 2 + (0,)
    camera = np.array([[fx, 0, 18], [0, fy, 14], [0, 0, 1.0]])
    x, y = cv2.initUndistortRectifyMap(camera, np.array([k, k2, 0, 0]), None, camera, (37, 29), cv2.CV_32FC1)
    assert error(apply(augmill, noise(), "lens_distortion", distortion=k, model=model), sampled(noise(), x, y)) <= 1


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"op": "crop", "width": 38, "height": 5}, "a crop of 38x5 does not fit in the image, which is 37x29"),
        ({"op": "crop", "width": 5, "height": 5, "x": 0, "y": 25}, "at x=0, y=25 does not fit"),
        ({"op": "crop_and_pad", "left": -20, "right": -17}, "leaves nothing"),
        ({"op": "crop_and_pad", "left": 1e6, "top": 1e6, "unit": "fraction"}, "more than the limit"),
        ({"op": "resize", "width": 65000, "height": 65000}, "65000x65000, more than the limit"),
        ({"op": "pad", "left": 1e6, "right": 1e6, "top": 1e6, "bottom": 1e6}, "more than the limit"),
        ({"op": "affine", "scale": 1000, "shear_x": 89, "expand": True}, "more than the limit"),
    ],
    ids=str,
)
def test_a_step_that_does_not_fit_fails_the_image_by_name(augmill, tmp_path, step, cause):
    Image.fromarray(noise()).save(tmp_path / "small.png")
    message = augmill("run", {"pipeline": [step]}, tmp_path / "small.png", tmp_path / "out", code=1).stderr
    assert "small.png" in message and f"{step['op']} at /pipeline/0" in message and cause in message
