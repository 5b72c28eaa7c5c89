"""The fast path against --exact, over seeded random recipes: the same draws, geometry and borders, and nearly the
same image."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

PHOTOS = sorted((Path(__file__).resolve().parents[2] / "samples" / "photos").rglob("*.jpg"))
FILL_MODES = ["constant", "nearest", "wrap", "mirror", "reflect"]


def random_step(rng, kinds):
    def side():
        return rng.choice([rng.randint(33, 90), rng.randint(90, 400)])

    border = {"fill_mode": rng.choice(FILL_MODES), "fill_value": rng.choice([0, 114, [255, 0, 80]])}
    kernel = {"interpolation": rng.choice(["bilinear"] * 4 + ["bicubic", "lanczos3"])}
    steps = {
        "resize": {"width": side(), "height": side(), "fit": rng.choice(["stretch", "crop", "pad"]), **kernel},
        "random_resized_crop": {"width": side(), "height": side(), **kernel},
        "crop": {"width": rng.randint(25, 33), "height": rng.randint(25, 33), "position": "random"},
        "pad": {"left": rng.randint(0, 40), "bottom": rng.randint(0, 40), **border},
        "flip": {"direction": rng.choice(["horizontal", "vertical", "both"])},
        "affine": {"rotate": [-40, 40], "scale": [0.6, 1.6], "translate_x": [-0.1, 0.1], **border},
        "perspective": {"distortion": 0.3, **border},
        "elastic": {"alpha": 8, "sigma": 6, **border},
        "hsv": {"hue": [-40, 40], "saturation": [0.5, 1.5], "value": [0.6, 1.4]},
        "gaussian_blur": {"sigma": [0.4, 2]},
        "channel_shuffle": {},
        "solarize": {"threshold": 60},
    }
    kind = rng.choice([kind for kind in steps if kinds is None or kind in kinds])
    return {"op": kind, **steps[kind]}


def random_recipe(seed, kinds=None):
    rng = random.Random(seed)
    steps = [random_step(rng, kinds) for _ in range(rng.randint(2, 4))]
    # No later crop may be larger than an earlier one.
    for step in [step for step in steps if step["op"] == "crop"][1:]:
        step.update(width=25, height=25)
    return {"seed": seed, "output": {"format": "npy"}, "pipeline": steps}


def fast_and_exact(augmill, recipe, source, folder):
    """Pairs of images, as floats."""
    augmill("run", recipe, source, folder / "fast", "-q")
    augmill("run", recipe, source, folder / "exact", "-q", "--exact")
    fast, exact = ((folder / name / "manifest.jsonl").read_text().splitlines()[1:] for name in ("fast", "exact"))
    for ours, theirs in zip(map(json.loads, fast), map(json.loads, exact), strict=True):
        assert ours["steps"] == theirs["steps"]
        yield tuple(np.load(folder / name / ours["output"]).astype(float) for name in ("fast", "exact"))


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((a - b) ** 2), 1e-6))


def save_turned(image, file, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    image.save(file, quality=95, exif=exif)


def test_photographs_stay_within_the_bounds(augmill, tmp_path):
    (tmp_path / "in").mkdir()
    for number, photo in enumerate(PHOTOS):
        image = Image.open(photo)
        odd = ImageOps.crop(image, (0, 0, 1 + 3 * number, 7 - number))
        save_turned(odd, tmp_path / "in" / photo.name, 1 + number * 7 // 5)
    scores = []
    for seed in range(40):
        recipe = random_recipe(seed)
        found = [psnr(*pair) for pair in fast_and_exact(augmill, recipe, tmp_path / "in", tmp_path / str(seed))]
        assert min(found) >= 27, recipe
        assert np.median(found) >= 35, recipe
        scores += found
    assert sum(score < 60 for score in scores) > 20, "the optimiser changed too little for this to be a test"


@pytest.mark.parametrize("fill_mode", FILL_MODES)
@pytest.mark.parametrize("step", [{"op": "affine", "rotate": 30}, {"op": "pad", "top": 75, "right": 75}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_thin_frame_fills_the_same_border(augmill, tmp_path, fill_mode, step, order):
    ImageOps.expand(Image.open(PHOTOS[0]), 3, 0).save(tmp_path / "framed.jpg", quality=95)
    steps = [{**step, "fill_mode": fill_mode}, {"op": "resize", "width": 80}][::order]
    recipe = {"output": {"format": "npy"}, "pipeline": steps}
    for pair in fast_and_exact(augmill, recipe, tmp_path / "framed.jpg", tmp_path):
        assert psnr(*pair) >= 27


def test_a_thin_image_stays_visible(augmill, tmp_path):
    Image.new("RGB", (4, 300), "white").save(tmp_path / "thin.png")
    steps = [{"op": "pad", "left": 148, "right": 148}, {"op": "resize", "width": 16, "height": 16}]
    recipe = {"output": {"format": "npy"}, "pipeline": steps}
    [(fast, exact)] = fast_and_exact(augmill, recipe, tmp_path / "thin.png", tmp_path)
    assert exact.max() > 20
    assert np.abs(fast - exact).max() <= 2


def test_inks_are_multiplied_before_they_are_averaged(augmill, tmp_path):
    inks = np.zeros((512, 512, 4), np.uint8)
    inks[:, ::2] = 255
    Image.frombytes("CMYK", (512, 512), inks.tobytes()).save(tmp_path / "lines.jpg", quality=100)
    recipe = {"output": {"format": "npy"}, "pipeline": [{"op": "resize", "width": 32}]}
    [(fast, exact)] = fast_and_exact(augmill, recipe, tmp_path / "lines.jpg", tmp_path)
    assert np.abs(fast - exact).max() <= 2
    assert np.abs(fast[4:-4, 4:-4] - 127.5).max() <= 3


def centroid(image):
    weights = np.clip(image.reshape(*image.shape[:2], -1)[..., 0] - 20, 0, None)
    y, x = np.indices(weights.shape)
    return np.array([(weights * x).sum(), (weights * y).sum()]) / weights.sum()


@pytest.mark.parametrize("size", [(1001, 757), (1283, 963), (643, 1285)])
@pytest.mark.parametrize(
    "steps",
    [
        [{"op": "resize", "width": 97, "height": 75}],
        [{"op": "resize", "width": 230, "height": 230, "fit": "crop"}, {"op": "flip"}],
        [{"op": "random_resized_crop", "width": 101, "height": 101, "area": [0.8, 1]}],
        [{"op": "resize", "shorter": 130}, {"op": "crop", "width": 111, "height": 111, "position": "random"}],
        [{"op": "affine", "rotate": [-30, 30], "scale": 1.1}, {"op": "resize", "longer": 120}],
        [{"op": "pad", "left": 77, "bottom": 31}, {"op": "resize", "longer": 400}, {"op": "resize", "longer": 120}],
        [{"op": "resize", "longer": 200, "fit": "stretch"}, {"op": "affine", "rotate": 9}, {"op": "perspective"}],
    ],
)
def test_geometry_stays_within_a_twentieth_of_a_pixel(augmill, tmp_path, size, steps):
    y, x = np.indices(size[::-1])
    spot = 250 * np.exp(-((x - 0.56 * size[0]) ** 2 + (y - 0.46 * size[1]) ** 2) / (2 * 30**2))
    save_turned(Image.fromarray(spot.round().astype(np.uint8)), tmp_path / "spot.jpg", 1 + size[0] % 8)
    recipe = {"copies": 2, "output": {"format": "npy"}, "pipeline": steps}
    for fast, exact in fast_and_exact(augmill, recipe, tmp_path / "spot.jpg", tmp_path):
        assert np.abs(centroid(fast) - centroid(exact)).max() < 0.05


@pytest.mark.parametrize("then", [{"op": "resize", "width": 50}, {"op": "affine", "scale": 0.7, "rotate": 20}])
def test_what_a_crop_removed_stays_gone(augmill, tmp_path, then):
    image = np.full((900, 1100), 255, np.uint8)
    image[101:803, 203:905] = 0
    Image.fromarray(image).save(tmp_path / "frame.jpg", quality=100)
    crop = {"op": "crop", "x": 203, "y": 101, "width": 702, "height": 702}
    augmill("run", {"output": {"format": "npy"}, "pipeline": [crop, then]}, tmp_path / "frame.jpg", tmp_path / "out")
    assert np.load(tmp_path / "out" / "frame.npy").max() <= 2


@pytest.mark.parametrize("steps", [[], [{"op": "affine", "rotate": 2, "fill_mode": "wrap"}]])
def test_fine_stripes_shrink_to_gray(augmill, tmp_path, steps):
    stripes = 128 + 100 * np.sin(np.arange(2000) * 2 * np.pi / 5)
    Image.fromarray(np.tile(stripes.round().astype(np.uint8), (1500, 1))).save(tmp_path / "stripes.jpg", quality=98)
    recipe = {"output": {"format": "npy"}, "pipeline": [*steps, {"op": "resize", "width": 173}]}
    augmill("run", recipe, tmp_path / "stripes.jpg", tmp_path / "out")
    assert np.load(tmp_path / "out" / "stripes.npy")[5:-5, 5:-5].std() < 7  # The stripes' own is 71.


def test_verbose_shows_the_plan_before_and_after(augmill, tmp_path):
    steps = [{"op": "resize", "width": 64}, {"op": "affine", "rotate": 5}, {"op": "flip"}]
    log = augmill("run", {"pipeline": steps}, PHOTOS[0], tmp_path / "out", "-v").stderr
    assert log.count("orient flip-x") == 1
    assert "decode at 2/8" in log
