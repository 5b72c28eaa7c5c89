"""The operators on 16-bit, float and many-channel images, and with alpha, against SciPy, Pillow and NumPy."""

import json

import numpy as np
import pytest
from deep_tools import FLIP, TYPES, assert_same, load, made_of, recipe, refusal, samples, save, through
from operator_tools import per_channel, photo
from PIL import Image
from runs import manifest, tree
from scipy import ndimage

SCIPY_MODES = {
    "constant": "grid-constant",
    "nearest": "nearest",
    "wrap": "grid-wrap",
    "mirror": "mirror",
    "reflect": "reflect",
}
any_type = pytest.mark.parametrize("dtype", TYPES)


def black_and_white(dtype):
    return (0.0, 1.0) if dtype == "float32" else (float(np.iinfo(dtype).min), float(np.iinfo(dtype).max))


def assert_close(actual, expected, dtype):
    """To rounding for integers, which are clipped, and to a few last places for floats, which are not."""
    assert (actual.dtype, actual.shape) == (dtype, expected.shape)
    if dtype == "float32":
        assert np.abs(actual - expected).max() < 3e-6
    else:
        assert np.abs(actual - np.clip(expected, *black_and_white(dtype))).max() < 0.6


@any_type
@pytest.mark.parametrize("fill_mode", SCIPY_MODES)
def test_an_affine_warp_is_scipys(augmill, dtype, fill_mode):
    array = samples(dtype, 2, (301, 23))  # So wide that float32 coordinates would be off by several steps.
    black, white = black_and_white(dtype)
    step = {"op": "affine", "rotate": 31, "scale": 0.7, "fill_mode": fill_mode, "fill_value": 51}
    cos, sin = np.cos(np.radians(31)), np.sin(np.radians(31))
    matrix, centre = np.array([[cos, sin], [-sin, cos]]) / 0.7, np.array([11, 150])
    options = {"order": 1, "mode": SCIPY_MODES[fill_mode], "cval": black + (white - black) / 5}
    expected = per_channel(
        lambda plane: ndimage.affine_transform(plane, matrix, centre - matrix @ centre, **options), array.astype(float)
    )
    assert_close(through(augmill, array, step), expected, dtype)


@pytest.mark.parametrize(
    "step",
    [
        {"op": "elastic", "alpha": 12, "sigma": 4, "fill_mode": "nearest"},
        {"op": "grid_distortion", "distortion": 0.3, "fill_mode": "nearest"},
        {"op": "lens_distortion", "fill_mode": "nearest"},
        {"op": "perspective", "fill_mode": "nearest"},
    ],
    ids=lambda step: step["op"],
)
def test_a_warp_reads_between_samples_as_scipy_does(augmill, step):
    """Two ramps tell where each pixel has read."""
    noise = samples("uint16")
    grid = np.indices(noise.shape, dtype="float32")
    places = through(augmill, np.dstack(grid), step).transpose(2, 0, 1)
    assert np.abs(places - grid).max() > 0.1
    expected = ndimage.map_coordinates(noise.astype(float), places, order=1, mode="nearest")
    assert np.abs(through(augmill, noise, step) - expected).max() <= 1


@any_type
@pytest.mark.parametrize("interpolation", ["bilinear", "bicubic", "lanczos3"])
def test_a_resize_is_pillows(augmill, dtype, interpolation):
    array, kernel = samples(dtype, 4), Image.Resampling[interpolation.upper().rstrip("3")]
    expected = per_channel(
        lambda plane: np.array(Image.fromarray(plane).resize((13, 50), kernel)), array.astype("float32")
    )
    assert_close(
        through(augmill, array, {"op": "resize", "width": 13, "height": 50, "interpolation": interpolation}),
        expected,
        dtype,
    )


@any_type
@pytest.mark.parametrize(
    ("step", "oracle"),
    [
        (
            {"op": "gaussian_blur", "sigma": 2, "fill_mode": "wrap"},
            lambda p: ndimage.gaussian_filter(p, 2, mode="wrap", radius=6),
        ),
        (
            {"op": "box_blur", "kernel_size": 71, "fill_mode": "mirror"},
            lambda p: ndimage.uniform_filter(p, 71, mode="mirror"),
        ),
        ({"op": "median_blur", "kernel_size": 7}, lambda p: ndimage.median_filter(p, 7, mode="nearest")),
        ({"op": "sharpen", "amount": 1}, lambda p: 2 * p - ndimage.uniform_filter(p, 3, mode="mirror")),
    ],
    ids=["gaussian", "box", "median", "sharpen"],
)
def test_a_filter_is_scipys(augmill, dtype, step, oracle):
    array = samples(dtype, 2)
    assert_close(through(augmill, array, step), per_channel(oracle, array.astype(float)), dtype)


def equalized(plane):
    ranks = np.searchsorted(np.sort(plane, None), plane, "right")
    return (ranks - ranks.min()) / (plane.size - ranks.min())


CURVES = [
    ({"op": "brightness_contrast", "brightness": 10.5, "contrast": 1.3}, lambda v: (v - 128 / 255) * 1.3 + 138.5 / 255),
    ({"op": "gamma", "gamma": 0.6}, lambda v: np.sign(v) * np.abs(v) ** 0.6),
    ({"op": "invert"}, lambda v: 1 - v),
    ({"op": "solarize", "threshold": 99.5}, lambda v: np.where(v >= 99.5 / 255, 1 - v, v)),
    ({"op": "color_jitter", "contrast": 0.5}, lambda v: (v + v.mean()) / 2),
    ({"op": "autocontrast"}, lambda v: per_channel(lambda p: (p - p.min()) / np.ptp(p), v)),
    ({"op": "equalize"}, lambda v: per_channel(equalized, v)),
]


@any_type
@pytest.mark.parametrize(("step", "formula"), CURVES, ids=[step["op"] for step, _ in CURVES])
def test_a_curve_is_its_formula(augmill, dtype, step, formula):
    array, (black, white) = samples(dtype, 5), black_and_white(dtype)
    expected = black + (white - black) * formula((array.astype(float) - black) / (white - black))
    assert_close(through(augmill, array, step), expected, dtype)


@pytest.mark.parametrize("bits", [0, 3, 8])
def test_posterize_keeps_high_bits(augmill, bits):
    array = samples("uint16")
    assert_same(through(augmill, array, {"op": "posterize", "bits": bits}), array & (0xFFFF0000 >> bits & 0xFFFF))


def test_noise_is_on_the_scale_of_the_type_and_of_each_channels_own(augmill):
    flat = np.full((100, 100, 9), 30000, "uint16")
    added = through(augmill, flat, {"op": "gaussian_noise", "sigma": 0.5, "mean": 2}).reshape(-1, 9) - 30000.0
    assert np.abs(added.mean(0) - 514).max() < 5 and np.abs(added.std(0) - 128.5).max() < 5
    assert np.abs(np.corrcoef(added.T) - np.eye(9)).max() < 0.05
    assert len(np.unique(added)) > 500


def test_a_nan_spreads_no_further_than_a_kernel_reaches(augmill):
    array = samples("float32")
    array[10, 10] = np.nan
    assert np.isnan(through(augmill, array, {"op": "box_blur", "kernel_size": 3})).sum() == 9
    assert np.isnan(through(augmill, array, {"op": "resize", "width": 74, "height": 58})).sum() == 16
    assert np.isnan(through(augmill, array, {"op": "affine", "rotate": 7, "interpolation": "nearest"})).sum() <= 2


def test_every_operator_agrees_with_8_bits_or_fails_by_name(augmill, tmp_path):
    """An image and its 16-bit twin draw the same values."""
    image = photo()
    twins = {"8": image, "16": image.astype("uint16") * 257}
    for depth, array in twins.items():
        save(tmp_path / depth / "a.tif", array)
    definitions = json.loads(augmill("schema").stdout)["definitions"]
    examples = [body["examples"][0] for body in definitions.values() if "examples" in body]
    assert len(examples) >= 40
    refused = set()
    for number, step in enumerate(examples):
        outs = [tmp_path / f"out{number}-{depth}" for depth in twins]
        codes = [
            augmill("run", recipe(step, exact=True), tmp_path / depth, out, code=None)
            for depth, out in zip(twins, outs, strict=True)
        ]
        if codes[1].returncode != codes[0].returncode:
            assert step["op"] in codes[1].stderr and "input.window" in codes[1].stderr
            refused.add(step["op"])
        elif codes[0].returncode == 0:
            shallow, deep = (load(next(out.glob("*.tif"))) for out in outs)
            assert deep.dtype == "uint16"
            assert np.abs(deep / 257 - shallow).max() <= (4 if step["op"] == "color_jitter" else 1.5), step
    assert refused == EIGHT_BIT_ONLY


EIGHT_BIT_ONLY = {"clahe", "he_stain", "jpeg_compression", "pca_color", "rain", "shadow", "snow", "sun_flare"}


@pytest.mark.parametrize(
    "step", [{"op": "hsv", "hue": 9}, {"op": "grayscale"}, {"op": "channel_shuffle"}, {"op": "rgb_shift"}]
)
def test_colour_has_no_meaning_for_five_channels(augmill, tmp_path, step):
    message = refusal(augmill, save(tmp_path / "a.tif", samples("uint8", 5)), step)
    assert step["op"] in message and "5 channels" in message


@pytest.fixture
def cutout(tmp_path):
    """A red shape on transparent green."""
    array = np.tile(np.array([0, 255, 0, 0], "uint8"), (30, 40, 1))
    array[8:20, 10:30] = 200, 0, 0, 255
    return save(tmp_path / "a.png", array)


@pytest.mark.parametrize(
    "step",
    [
        {"op": "affine", "rotate": 20, "scale": 0.6, "fill_value": 255},
        {"op": "resize", "width": 17, "height": 50, "interpolation": "lanczos3"},
        {"op": "gaussian_blur", "sigma": 2},
        {"op": "motion_blur"},
    ],
    ids=lambda step: step["op"],
)
def test_transparent_colour_never_bleeds(augmill, cutout, step):
    result = made_of(augmill, cutout, step, input={"alpha": "keep"})
    alpha = result[..., 3]
    assert ((alpha > 0) & (alpha < 255)).any() and alpha[0, 0] == 0
    assert (result[alpha > 0][:, :3] == (200, 0, 0)).all()


@pytest.mark.parametrize("op", ["invert", "gaussian_noise", "emboss", "jpeg_compression", "clahe"])
def test_colour_steps_leave_alpha_alone(augmill, cutout, op):
    result = made_of(augmill, cutout, {"op": op}, input={"alpha": "keep"})
    assert_same(result[..., 3], load(cutout)[..., 3])
    assert (result[..., :3] != load(cutout)[..., :3]).any()


def test_a_pad_is_transparent(augmill, cutout):
    result = made_of(augmill, cutout, {"op": "pad", "left": 3, "fill_value": 90}, input={"alpha": "keep"})
    assert not result[:, :3, 3].any()
    assert_same(result[:, 3:], load(cutout))


def test_deep_outputs_are_the_same_for_any_jobs_and_replay(augmill, tmp_path):
    for number, dtype in enumerate(TYPES):
        save(tmp_path / "in" / f"{number}.tif", samples(dtype, number + 1))
    steps = recipe({"op": "affine", "rotate": [-30, 30]}, FLIP, {"op": "elastic"}, {"op": "gaussian_noise"}, copies=3)
    for jobs in "13":
        augmill("run", steps, tmp_path / "in", tmp_path / jobs, "--jobs", jobs)
    assert tree(tmp_path / "1") == tree(tmp_path / "3")
    name = manifest(tmp_path / "1")[1][-1]["output"]
    augmill("replay", tmp_path / "1", name, "--input", tmp_path / "in", "-o", tmp_path / "again.tif")
    assert (tmp_path / "again.tif").read_bytes() == (tmp_path / "1" / name).read_bytes()


def test_a_step_that_would_erase_a_faint_scan_fails_it(augmill, tmp_path):
    file = save(tmp_path / "a.tif", samples("uint8", size=(300, 300)).astype("uint16"))
    cases = [
        (recipe({"op": "gaussian_noise", "sigma": 2}), True),
        (recipe({"op": "gaussian_noise", "sigma": 0.02}), False),
        (recipe({"op": "brightness_contrast", "contrast": 1.1}), True),
        (recipe({"op": "invert"}), False),
        ("deep", False),
    ]
    for number, (steps, fails) in enumerate(cases):
        assert (
            "input.intensities" in augmill("run", steps, file, tmp_path / str(number), code=int(fails)).stderr
        ) == fails


@pytest.mark.parametrize(("dtype", "low", "span"), [("uint16", 0, 1020), ("int16", -2000, 510), ("float32", 0, 2550)])
def test_intensities_may_span_the_images_own_range(augmill, dtype, low, span):
    image = np.tile(low + np.linspace(0, span, 256), (40, 1)).astype(dtype)
    image[0, 0] = 30000  # A hot pixel is no part of the range.
    result = through(augmill, image, {"op": "brightness_contrast", "brightness": 51}, input={"intensities": "image"})
    assert np.allclose(result - image, span / 5, atol=0.5)


@pytest.mark.parametrize("op", ["rand_augment", "trivial_augment"])
def test_a_policy_runs_on_many_channels_in_every_draw(augmill, tmp_path, op):
    augmill("run", recipe({"op": op}, copies=60), save(tmp_path / "a.tif", samples("uint8", 5)), tmp_path / "out")
    assert len(list((tmp_path / "out").glob("*.tif"))) == 60
