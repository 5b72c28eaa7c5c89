"""--pair: targets, depth maps and other modalities that get the geometry of their inputs."""

import json

import numpy as np
import pytest
from deep_tools import FLIP, assert_same, load, recipe, samples, save
from runs import manifest, tree

SPOILING = [{"op": "gaussian_blur", "sigma": 2}, {"op": "invert"}, {"op": "gaussian_noise"}, {"op": "cutout"}]
WARPS = [
    {"op": "affine", "rotate": [10, 20], "scale": 1.6, "translate_x": 0.05},
    {"op": "perspective", "fill_mode": "nearest"},
    {"op": "elastic", "alpha": 10, "sigma": 6, "fill_mode": "nearest"},
    {"op": "grid_distortion", "fill_mode": "nearest"},
    {"op": "lens_distortion", "fill_mode": "nearest"},
    {"op": "spline_warp", "fill_mode": "nearest"},
    {"op": "random_resized_crop", "width": 40, "height": 36},
]


def enlarged(array, factor):
    return array.repeat(factor, 0).repeat(factor, 1)


def run_pair(augmill, folder, steps, *flags, how="", code=0):
    return augmill("run", steps, folder / "in", folder / "out", "--pair", f"gt={folder / 'gt'}{how}", *flags, code=code)


def outputs(folder):
    """Each image with its pair."""
    records = manifest(folder / "out")[1]
    assert records
    return [(load(folder / "out" / r["output"]), load(folder / "out" / r["label_files"][-1]["path"])) for r in records]


@pytest.mark.parametrize("how", ["", ":nearest"])
@pytest.mark.parametrize("factor", [1, 2, 4])
def test_a_crop_is_aligned_to_the_pixels_of_the_input(augmill, tmp_path, factor, how):
    save(tmp_path / "in/a.png", samples("uint8", 3))
    save(tmp_path / "gt/a.png", enlarged(samples("uint8", 3), factor))
    steps = [
        {"op": "crop", "width": 15, "height": 11, "position": "random"},
        FLIP | {"p": 0.5},
        {"op": "rotate90"},
        {"op": "pad", "left": 3},
    ]
    run_pair(augmill, tmp_path, recipe(*steps, copies=8), how=how)
    assert {name.partition("/")[0] for name in tree(tmp_path / "out")} == {"images", "gt", "manifest.jsonl"}
    for image, target in outputs(tmp_path):
        assert_same(target, enlarged(image, factor))


@pytest.mark.parametrize("step", WARPS, ids=lambda step: step["op"])
def test_a_larger_pair_shows_the_same_places(augmill, tmp_path, step):
    """Each pixel holds where its centre is, in pixels of the input."""
    for folder, factor in [("in", 1), ("gt", 3)]:
        save(tmp_path / folder / "a.tif", (np.dstack(np.indices((40 * factor, 50 * factor), "float32")) + 0.5) / factor)
    run_pair(augmill, tmp_path, recipe(step, copies=3))
    for image, target in outputs(tmp_path):
        inside = ((image > 3) & (image < (37, 47))).all(2)
        inside &= np.roll(inside, 2, 0) & np.roll(inside, -2, 0) & np.roll(inside, 2, 1) & np.roll(inside, -2, 1)
        assert inside.mean() > 0.3
        # A kernel that shrinks reproduces a ramp only to a sixth of a pixel, which is half a pixel of the pair.
        assert np.abs(target[1::3, 1::3] - image)[inside].max() < (1 / 6 if "crop" in step["op"] else 1e-3)


def test_a_pair_gets_nothing_but_geometry_and_keeps_its_type(augmill, tmp_path):
    save(tmp_path / "in/a.jpg", samples("uint8", 3))
    save(tmp_path / "gt/a.npy", samples("float32"))
    save(tmp_path / "ir/a.png", samples("uint16"))
    settings = {"input": {"mode": "rgb", "window": {"range": [0, 99]}}, "output": {"format": "webp"}}
    run_pair(augmill, tmp_path, recipe(*SPOILING, FLIP, version=1, **settings), "--pair", f"ir={tmp_path / 'ir'}")
    assert_same(load(tmp_path / "out/gt/a.npy"), samples("float32")[:, ::-1])
    assert_same(load(tmp_path / "out/ir/a.png"), samples("uint16")[:, ::-1])


def test_an_image_may_be_its_own_clean_target(augmill, tmp_path):
    file = save(tmp_path / "in/a.jpg", samples("uint8"))
    augmill("run", recipe(FLIP, *SPOILING), tmp_path / "in", tmp_path / "out", "--pair", f"clean={tmp_path / 'in'}")
    assert np.abs(load(tmp_path / "out/clean/a.png").astype(int) - load(file)[:, ::-1]).max() <= 1


def test_depth_never_blends_with_its_zeros_and_moves_as_a_mask(augmill, tmp_path):
    depth = np.where(samples("uint8") < 60, 0, samples("uint16", seed=1) | 0x8000).astype("uint16")
    save(tmp_path / "in/a.png", samples("uint8", 3))
    save(tmp_path / "gt/a.png", depth)
    steps = [
        {"op": "affine", "rotate": 30, "fill_value": 114},
        {"op": "resize", "width": 50, "height": 20},
        {"op": "elastic"},
    ]
    run_pair(augmill, tmp_path, recipe(*steps), "--masks", tmp_path / "gt", how=":nearest")
    result = load(tmp_path / "out/gt/a.png")
    assert set(result.flat) <= set(depth.flat) and len(set(result.flat)) > 200
    assert_same(result, load(tmp_path / "out/masks/a.png"))


@pytest.mark.parametrize("how", ["", ":nearest"])
def test_tiles_and_splits_take_deep_images_and_their_pairs(augmill, tmp_path, how):
    arrays = {name: samples("int16", 5, seed=seed) for seed, name in enumerate("abcd")}
    for name, array in arrays.items():
        save(tmp_path / f"in/{name}.tif", array)
        save(tmp_path / f"gt/{name}.tif", enlarged(array, 2))
    keys = {"tile": {"width": 20, "height": 16}, "split": {"val": 0.5}}
    run_pair(augmill, tmp_path, recipe(FLIP, **keys), how=how)
    records = manifest(tmp_path / "out")[1]
    assert len(records) == 16
    for record, (image, target) in zip(records, outputs(tmp_path), strict=True):
        assert record["output"].startswith(f"images/{record['split']}/")
        assert record["label_files"][0]["path"] == record["output"].replace("images/", "gt/")
        x, y = record["tile"][:2]
        tile = arrays[record["input"][0]][y : y + 16, x : x + 20]
        assert_same(image, tile[:, ::-1] if record["split"] == "train" else tile)
        assert_same(target, enlarged(image, 2))


@pytest.mark.parametrize(
    ("layout", "place"), [("coco", "gt/train/a.png"), ("voc", "gt/a.png"), ("yolo", "gt/train/a.png")]
)
def test_pairs_follow_into_a_standard_layout(augmill, tmp_path, layout, place):
    save(tmp_path / "in/images/a.tif", samples("uint16"))
    save(tmp_path / "gt/a.png", samples("uint16"))
    (tmp_path / "in/labels").mkdir()
    (tmp_path / "in/labels/a.txt").write_text("0 0.2 0.5 0.2 0.5\n")
    (tmp_path / "in/data.yaml").write_text("train: images\nnames: [cat]\n")
    run_pair(augmill, tmp_path, recipe(FLIP), "--to", layout)
    assert_same(load(tmp_path / "out" / place), samples("uint16")[:, ::-1])
    assert_same(*outputs(tmp_path)[0])


@pytest.mark.parametrize("version", [1, 2])
def test_the_depth_folder_of_ultralytics_is_a_pair(augmill, tmp_path, version):
    maps = {"train/a.png": samples("uint16"), "train/b.npy": samples("float32"), "val/c.png": samples("uint16")}
    for name, depth in maps.items():
        save((tmp_path / "in/images" / name).with_suffix(".jpg"), samples("uint8", 3, seed=ord(name[-5])))
        save(tmp_path / "in/depth" / name, depth)
    (tmp_path / "in/data.yaml").write_text("train: images/train\nval: images/val\nnames: [depth]\ndepth_scale: 256\n")
    twice = {"op": "resize", "width": 74, "height": 58}
    done = augmill("run", recipe(twice, version=version), tmp_path / "in/data.yaml", tmp_path / "out")
    assert "warning" not in done.stderr and "depth_scale: 256" in (tmp_path / "out/data.yaml").read_text()
    for name, depth in maps.items():
        assert_same(load(tmp_path / "out/depth" / name), enlarged(depth, 2 if "train" in name else 1))


def test_a_pair_inside_the_input_is_no_input_and_a_changed_one_is_made_again(augmill, tmp_path):
    for name in "ab":
        save(tmp_path / f"in/{name}_LR.png", samples("uint8"))
        save(tmp_path / f"in/hr/{name}_HR.png", samples("uint8"))
    call = ["run", recipe(FLIP), tmp_path / "in", tmp_path / "out", "--pair", f"hr={tmp_path / 'in/hr'}", "--json"]
    assert json.loads(augmill(*call).stdout)["written"] == 2
    save(tmp_path / "in/hr/a_HR.png", samples("uint8", seed=5))
    assert json.loads(augmill(*call).stdout)["written"] == 1
    assert_same(load(tmp_path / "out/hr/a_LR.png"), samples("uint8", seed=5)[:, ::-1])


def test_a_pair_that_does_not_fit_fails_its_image(augmill, tmp_path):
    for name, size in {"fits": (16, 12), "uneven": (16, 6), "small": (4, 3), "cut": (8, 6), "missing": None}.items():
        save(tmp_path / f"in/{name}.png", samples("uint8", size=(8, 6)))
        if size:
            save(tmp_path / f"gt/{name}.png", samples("uint8", size=size))
    (tmp_path / "gt/cut.png").write_bytes((tmp_path / "gt/cut.png").read_bytes()[:60])
    message = run_pair(augmill, tmp_path, recipe(FLIP), code=1).stderr
    for cause in [
        "uneven.png: the paired image is 16x6",
        "smaller images as INPUT",
        "gt cut.png: truncated",
        "gt missing.png: the file cannot be read",
    ]:
        assert cause in message
    assert [file.name for file in (tmp_path / "out/images").iterdir()] == ["fits.png"]
    large = {"op": "resize", "width": 20, "height": 20}
    assert (
        "--max-pixels" in run_pair(augmill, tmp_path, recipe(large), "--overwrite", "--max-pixels", 1599, code=1).stderr
    )


@pytest.mark.parametrize("flag", ["gt", "=.", "gt=", "gt=:nearest", "images=.", "../up=.", "gt=nowhere"])
def test_a_wrong_flag_is_refused(augmill, tmp_path, flag):
    save(tmp_path / "in/a.png", samples("uint8"))
    assert "--pair" in augmill("run", recipe(), "in", "out", "--pair", flag, code=2, cwd=tmp_path).stderr


def test_a_pair_is_never_overwritten(augmill, tmp_path):
    save(tmp_path / "in/a.png", samples("uint8"))
    before = save(tmp_path / "out/gt/a.png", samples("uint8")).read_bytes()
    augmill(
        "run",
        recipe(FLIP),
        tmp_path / "in",
        tmp_path / "out",
        "--pair",
        f"gt={tmp_path / 'out/gt'}",
        "--overwrite",
        code=2,
    )
    assert (tmp_path / "out/gt/a.png").read_bytes() == before


def test_a_preview_shows_deep_images_through_a_window_and_pairs_beside_them(augmill, tmp_path):
    ramp = np.tile(np.arange(7400, 7464, dtype="uint16"), (64, 1))
    save(tmp_path / "in/a.tif", ramp)
    save(tmp_path / "gt/a.png", np.full((64, 64, 3), (250, 10, 130), "uint8"))
    augmill("preview", recipe(FLIP), tmp_path / "in", "--pair", f"gt={tmp_path / 'gt'}", "-o", tmp_path / "sheet.png")
    sheet = load(tmp_path / "sheet.png")
    is_pair = (sheet == (250, 10, 130)).all(2)
    top, left = np.argwhere(is_pair)[0]
    side = is_pair[:, left].sum()
    shown = sheet[top + side // 2, left - side : left, 0].astype(int)
    assert (shown[0], shown[-1]) == (0, 255) and (np.diff(shown) >= 0).all()
