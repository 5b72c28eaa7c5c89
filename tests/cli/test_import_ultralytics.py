"""The args.yaml and hyp.yaml of Ultralytics."""

import json

import numpy as np
import pytest
import yaml
from operator_tools import outputs

STILL = {"mosaic": 0, "scale": 0, "translate": 0, "fliplr": 0, "hsv_h": 0, "hsv_s": 0, "hsv_v": 0}


def recipe_of(augmill, **keys):
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    return json.loads(augmill("import", "-", input=text).stdout)


def test_the_settings_become_steps_in_the_order_of_training(augmill):
    keys = {"degrees": 10, "shear": 2, "scale": 0.25, "flipud": 0.2, "bgr": 0.1}
    recipe = recipe_of(augmill, task="segment", imgsz=320, lr0=0.01, seed=7, model=None, mosaic=0, **keys)
    assert (recipe["seed"], recipe["preprocess"][0]["longer"]) == (7, 320)
    assert recipe["labels"] == {"min_visibility": 0.01, "min_size": 2, "mask_fill": 255}
    assert recipe["pipeline"] == [
        {"op": "pad", "width": 640, "height": 640, "fill_value": 114},
        {"op": "affine", "scale": [0.75, 1.25], "rotate": [-10, 10], "fill_value": 114}
        | dict.fromkeys(["shear_x", "shear_y"], [-2, 2])
        | dict.fromkeys(["translate_x", "translate_y"], [-0.05, 0.05]),
        {"op": "crop", "width": 320, "height": 320},
        {"op": "hsv", "hue": [-5.4, 5.4], "saturation": [0.3, 1.7], "value": [0.6, 1.4]},
        {"op": "flip", "direction": "vertical", "p": 0.2},
        {"op": "flip", "p": 0.5},
        {"op": "channel_shuffle", "order": [2, 1, 0], "p": 0.1},
    ]


def test_close_mosaic_ends_the_mixing_steps_before_the_last_epochs(augmill):
    keys = {"task": "segment", "mixup": 0.1, "cutmix": 0.1, "copy_paste": 0.1, "close_mosaic": 10}
    steps = recipe_of(augmill, epochs=30, **keys)["pipeline"]
    limited = {step["op"]: step["epochs"] for step in steps if "epochs" in step}
    assert limited == dict.fromkeys(["mosaic", "copy_paste", "mixup", "cutmix"], [0, 19])
    assert [step["op"] for step in steps[:2]] == ["mosaic", "pad"]
    for unknown in {}, {"epochs": 10}, {"epochs": 30, "time": 2}:
        result = augmill("import", "-", input=json.dumps(keys | unknown))
        assert "/close_mosaic" in result.stderr and '"epochs"' not in result.stdout


def spots(augmill, at, **keys):
    """Where a dot, so far from the centre of a 200-pixel image, lands from the centre of each output."""
    image = np.zeros((200, 200, 3), np.uint8)
    image[99 + at[1] : 101 + at[1], 99 + at[0] : 101 + at[0], 0] = 255
    recipe = recipe_of(augmill, **STILL | keys, imgsz=200)
    reds = [
        np.maximum(one.pixels[..., 0] - 1.0 * one.pixels[..., 1], 0)
        for one in outputs(augmill, recipe["pipeline"], image, copies=200)
    ]
    y, x = np.indices((200, 200)) - 99.5
    return np.array([[np.sum(x * red), np.sum(y * red)] / red.sum() for red in reds])


def test_translate_is_a_fraction_of_the_output(augmill):
    moves = spots(augmill, (0, 0), translate=0.2)
    assert moves.min() == pytest.approx(-40, abs=1.5) and moves.max() == pytest.approx(40, abs=1.5)


def test_perspective_spreads_points_as_uniform_terms_do(augmill):
    terms = np.random.default_rng(1).uniform(-0.001, 0.001, (10000, 2))
    expected = np.array([70, 50]) / (1 + terms @ [70, 50])[:, None]
    assert spots(augmill, (70, 50), perspective=0.001).std(axis=0) == pytest.approx(expected.std(axis=0), rel=0.12)


@pytest.mark.parametrize(("policy", "op"), [("randaugment", "rand_augment"), (None, "color_jitter")])
def test_classification(augmill, policy, op):
    crop, flip, color, erase = recipe_of(augmill, task="classify", auto_augment=policy, scale=0.3, mosaic=1)["pipeline"]
    assert crop == {"op": "random_resized_crop", "width": 224, "height": 224, "area": [0.7, 1]}
    assert (flip["p"], color["op"], erase["p"]) == (0.5, op, 0.4)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("mosiac: 1", "mosiac"),
        ("rect: true", "rect"),
        ("augmentations: [Blur]", "augmentations"),
        ("task: classify\nauto_augment: augmix", "auto_augment"),
    ],
)
def test_what_has_no_twin_is_an_error_unless_it_is_skipped(augmill, text, key):
    text += "\nmosaic: 0"
    assert f'/{key}: "{key}"' in augmill("import", "-", input=text, code=2).stderr
    assert "skipped" in augmill("import", "-", "--skip-unknown", input=text).stderr


@pytest.mark.parametrize("text", ["mosaic: 2", "degrees: -1", "imgsz: big", "scale: [1]", "task: x\nimgsz: 9"])
def test_a_wrong_value_is_named(augmill, text):
    assert f"/{text.split(':')[0]}: expected" in augmill("import", "-", "--skip-unknown", input=text, code=2).stderr


def test_merges_and_repeated_keys_are_read_as_pyyaml_reads_them(augmill):
    text = "base: &b {degrees: 10, shear: 3}\nmosaic: 0\nfliplr: 0.5\n"
    text += "x: &x {shear: 2, scale: 0.1}\ny: &y {<<: *x, scale: 0.2}\n<<: [*y, *b]\nfliplr: 0.25\n"
    written_out = yaml.safe_dump(json.loads(json.dumps(yaml.safe_load(text))))
    call = ("import", "-", "--skip-unknown")
    assert augmill(*call, input=text).stdout == augmill(*call, input=written_out).stdout


def test_depth_training_mixes_nothing_and_semantic_training_scales_the_shorter_side(augmill, tmp_path):
    def imported(task):
        (tmp_path / "args.yaml").write_text(f"task: {task}\nimgsz: 64\nmosaic: 1.0\nmixup: 0.5\ncutmix: 0.5\n")
        return json.loads(augmill("import", tmp_path / "args.yaml").stdout)

    depth, semantic, mixing = imported("depth"), imported("semantic"), {"mosaic", "mixup", "cutmix"}
    assert not mixing & {step["op"] for step in depth["pipeline"]}
    assert mixing <= {step["op"] for step in semantic["pipeline"]}
    assert (depth["preprocess"][0]["longer"], semantic["preprocess"][0]["shorter"]) == (64, 64)
