"""The files that `augmill import` reads: formats, old releases, notices and refusals."""

import json
import re

import albumentations as A
import pytest
from operator_tools import ROOT


def node(name, **keys):
    return {"__class_fullname__": name, "p": 1, **keys}


def saved(*transforms, version="2.0.8", **keys):
    return {"__version__": version, "transform": node("Compose", transforms=transforms, **keys)}


def test_json_yaml_and_stdin_give_one_recipe(augmill, tmp_path):
    sizes = (3, 7)  # Used twice, so that the YAML may have an alias.
    blurs = A.OneOf([A.Blur(sizes), A.MedianBlur(sizes)])
    pipeline = A.Compose([A.Resize(8, 9), blurs, A.RGBShift(), A.HorizontalFlip(p=1e-5), A.Normalize()])
    A.save(pipeline, tmp_path / "a.json")
    A.save(pipeline, tmp_path / "a.yaml", data_format="yaml")
    done = augmill("import", tmp_path / "a.json")
    assert json.loads(done.stdout)["pipeline"][0] == {"op": "resize", "width": 9, "height": 8, "antialias": False}
    assert "/transform/transforms/4: Normalize: it applies to arrays" in done.stderr
    assert augmill("import", tmp_path / "a.yaml").stdout == done.stdout
    assert augmill("import", "-", input=(tmp_path / "a.yaml").read_text()).stdout == done.stdout


def test_yaml_may_have_aliases_and_python_tags(augmill):
    text = """
    transform:
      __class_fullname__: albumentations.core.composition.Compose
      transforms:
      - {__class_fullname__: Blur, always_apply: true, p: 0.1, blur_limit: &id001 !!python/tuple [3, 5]}
      - {__class_fullname__: MedianBlur, always_apply: false, p: 0.1, blur_limit: *id001}
    """
    assert json.loads(augmill("import", "-", input=text).stdout)["pipeline"] == [
        {"op": "box_blur", "kernel_size": [3, 5]},
        {"op": "median_blur", "kernel_size": [3, 5], "p": 0.1},
    ]


FLIP, INVERT = node("HorizontalFlip", p=0.2), node("InvertImg", p=0.6)
WEIGHTED = {"op": "one_of", "weights": [0.2, 0.6], "steps": [{"op": "flip"}, {"op": "invert"}]}


@pytest.mark.parametrize(
    ("transform", "steps"),
    [
        (node("albumentations.augmentations.transforms.Transpose", p=0.1, always_apply=True), [{"op": "transpose"}]),
        (node("GaussNoise", var_limit=[9, 49], mean=2), [{"op": "gaussian_noise", "sigma": [3, 7], "mean": 2}]),
        (node("IAAFlipud"), [{"op": "flip", "direction": "vertical"}]),
        (
            node("RandomResizedCrop", height=8, width=9, scale=[0.8, 1.2], ratio=[1, 1]),
            [{"op": "random_resized_crop", "width": 9, "height": 8, "area": [0.8, 1], "aspect": 1, "antialias": False}],
        ),
        (
            node("AdvancedBlur", blur_limit=[3, 5], sigmaX_limit=[1, 2], sigmaY_limit=[2, 3]),
            [{"op": "gaussian_blur", "sigma_x": [1, 2], "sigma_y": [2, 3], "kernel_size": [3, 5]}],
        ),
        (node("Solarize", threshold=[100, 200]), [{"op": "solarize", "threshold": [100, 200]}]),
        (node("JpegCompression", quality_lower=0, quality_upper=60), [{"op": "jpeg_compression", "quality": [1, 60]}]),
        (
            node("RandomContrast", limit=[-0.1, 0.3]),
            [{"op": "brightness_contrast", "contrast": [0.9, 1.3], "pivot": 0}],
        ),
        (node("RandomBrightness", limit=0.2), [{"op": "brightness_contrast", "brightness": [-51, 51], "pivot": 0}]),
        (node("Rotate", limit=[-5, 9]), [{"op": "affine", "rotate": [-5, 9], "fill_mode": "mirror"}]),
        (node("Affine", mode=0, cval=[1, 2, 3], rotate=4), [{"op": "affine", "rotate": 4, "fill_value": [1, 2, 3]}]),
        (
            node("PadIfNeeded", min_height=8, min_width=99, border_mode=0, value=114),
            [{"op": "pad", "width": 99, "height": 8, "fill_value": 114}],
        ),
        (
            node("RandomResizedCrop", height=8, width=9, scale=[0.5, 1], ratio=[1, 2], interpolation=3),
            [{"op": "random_resized_crop", "width": 9, "height": 8, "area": [0.5, 1], "aspect": [1, 2]}],
        ),
        (
            node("CoarseDropout", min_holes=2, max_holes=5, max_height=8, min_width=3, max_width=6, fill_value=7),
            [{"op": "cutout", "count": [2, 5], "width": [3, 6], "height": 8, "fill_value": 7}],
        ),
        (
            node("Cutout", num_holes=3, max_h_size=8, max_w_size=6),
            [{"op": "cutout", "count": 3, "width": 6, "height": 8}],
        ),
        (
            node("ElasticTransform", alpha=120, sigma=6, alpha_affine=0, border_mode=2),
            [{"op": "elastic", "alpha": round(120 / 6 / 3**0.5, 4), "sigma": 6}],
        ),
        (
            node("GaussianBlur", blur_limit=[3, 5], sigma_limit=[0, 0]),
            [
                {
                    "op": "one_of",
                    "weights": [1, 2],
                    "steps": [
                        {"op": "gaussian_blur", "sigma": 0.8, "kernel_size": 3},
                        {"op": "gaussian_blur", "sigma": 1.1, "kernel_size": 5},
                    ],
                }
            ],
        ),
        (
            node("Flip"),
            [
                {
                    "op": "one_of",
                    "steps": [{"op": "flip"}, *({"op": "flip", "direction": d} for d in ("vertical", "both"))],
                }
            ],
        ),
        (node("SomeOf", n=2, replace=True, transforms=[FLIP, INVERT]), [WEIGHTED, WEIGHTED]),
    ],
    ids=lambda value: value["__class_fullname__"] if isinstance(value, dict) else "",
)
def test_old_files_keep_their_meaning(augmill, transform, steps):
    done = augmill("import", saved(transform, version="1.3.1"))
    assert json.loads(done.stdout)["pipeline"] == steps
    assert "is not known" not in done.stderr


def test_label_settings_carry_over(augmill):
    pad = node("PadIfNeeded", min_height=9, min_width=9, border_mode=0, fill_mask=255)
    rotate = node("Rotate", rotate_method="ellipse", fill_mask=0)
    boxes = {"format": "yolo", "min_visibility": 0.3, "min_width": 4, "min_height": 4, "min_area": 50}
    done = augmill("import", saved(pad, rotate, bbox_params=boxes))
    labels = {"min_visibility": 0.3, "min_size": 4, "min_area": 50, "box_rule": "ellipse", "mask_fill": 255}
    assert json.loads(done.stdout)["labels"] == labels
    assert "the recipe uses 255 for all" in done.stderr


@pytest.mark.parametrize(
    ("transform", "notice"),
    [
        (node("Resize", height=3, width=4, p=None), "p is missing, which Albumentations takes as 0.5"),
        (node("Rotate", interpolation=2), "approximated by bilinear"),
        (node("ElasticTransform", alpha=1, sigma=50), "elastic has no visible effect"),
        (node("ElasticTransform", alpha=90, sigma=5, alpha_affine=20), "alpha_affine is approximated"),
        (node("ImageCompression", compression_type="webp"), "WebP is approximated"),
        (node("Sharpen", method="gaussian"), "that is not copied"),
        (node("OpticalDistortion"), "half a pixel"),
        (node("TimeMasking", fill_mask=0), "masks are left as they are"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_exact_is_reported(augmill, transform, notice):
    assert notice in augmill("import", saved(transform)).stderr


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (saved(node("HorizontalFlip", novelty=3)), '/transforms/0: HorizontalFlip: "novelty" is not known'),
        (saved(node("Rotate", limit=[1, 2], angle_range=[3, 4])), '"angle_range" is not known'),
        (saved(novelty=False), 'Compose: "novelty" is not known'),
        (saved(bbox_params={"format": "yolo", "novelty": 1}), '/bbox_params: Compose: "novelty" is not known'),
        (saved(keypoint_params={"novelty": 1}), '/keypoint_params: Compose: "novelty" is not known'),
        (saved(additional_targets={"depth": "mask"}), "additional_targets"),
        (saved(keypoint_params={"label_mapping": {"HorizontalFlip": {"part": {"0": 1}}}}), "label_mapping"),
        (saved(semantic_mask_label_mappings={"HorizontalFlip": {"1": 2}}), "semantic_mask_label_mappings"),
        (saved(bbox_params={"max_accept_ratio": 5}), "max_accept_ratio"),
        (saved(bbox_params={"min_width": 5, "min_height": 9}), "min_height"),
        (saved(node("Resize", height=3, width=4, mask_interpolation=1)), "mask_interpolation"),
        (saved(node("CoarseDropout", fill_mask=0)), "fill_mask"),
        (saved(node("CoarseDropout", fill="inpaint_ns")), "holes of one colour"),
        (saved(node("RandomBrightnessContrast", ensure_safe_output=True)), "ensure_safe_output"),
        (saved(node("Superpixels")), "no such operator"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_be_dropped_is_an_error_unless_it_is_skipped(augmill, document, words):
    refused = augmill("import", document, code=2)
    assert words in refused.stderr and "--skip-unknown" in refused.stderr and refused.stdout == ""
    skipped = augmill("import", document, "--skip-unknown")
    assert re.search(f"{words}.*: skipped", skipped.stderr) and "pipeline" in json.loads(skipped.stdout)


def test_a_skipped_transform_keeps_its_odds_and_a_wrong_value_is_not_skipped(augmill):
    choice = node("OneOf", transforms=[FLIP, node("Spatter", p=0.6)])
    [step] = json.loads(augmill("import", saved(choice), "--skip-unknown").stdout)["pipeline"]
    assert step == {**WEIGHTED, "steps": [{"op": "flip"}, {"op": "sequence", "steps": []}]}
    augmill("import", saved(node("Resize", height="tall", width=3)), "--skip-unknown", code=2)


def test_all_refusals_are_named_at_once(augmill):
    choice = node("OneOf", transforms=[node("Superpixels"), FLIP, node("Spatter")])
    wrong = [node("Resize", height="tall", width=3), node("MedianBlur", blur_limit=[3, 999]), 5]
    done = augmill("import", saved(choice, *wrong), code=2)
    assert done.stdout == ""
    for words in [
        "/transform/transforms/0/transforms/0: Superpixels",
        "/transform/transforms/0/transforms/2: Spatter",
        '/transform/transforms/1/height: Resize: expected a number, but found the text "tall"',
        "/transform/transforms/2: MedianBlur",
        "/transform/transforms/3: expected a transform",
    ]:
        assert words in done.stderr


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"pipeline": []}', "is not an Albumentations pipeline"),
        ("just words", "is not an Albumentations pipeline"),
        ('{"transform": {', "line 1, column 16"),
        ("transform:\n  - [a\n", ":3: the file is not valid YAML"),
        ("transform: {<<: 1}", "<< takes a map"),
        ("transform: &loop [*loop, *loop]", "nested too deeply"),
        ("__version__: new\ntransform: {}", "expected a version"),
    ],
)
def test_a_wrong_file_is_refused(augmill, text, words):
    assert words in augmill("import", "-", input=text, code=2).stderr


def test_every_transform_in_the_docs_imports_and_survives_wrong_values(augmill):
    rows = re.findall(r"^\| (`[A-Z].*?) \|", (ROOT / "docs/albumentations.md").read_text(), re.MULTILINE)
    needed = {"height": 9, "width": 9, "min_max_height": [3, 4], "px": 1, "transforms": [FLIP]}
    needed["noise_params"] = {"ranges": [[0, 0.1]]}
    nodes = [node(name, **needed) for row in rows for name in re.findall(r"`([A-Z]\w+)`", row)]
    assert len(nodes) > 70
    for version in ("1.3.1", "2.0.8"):
        assert "no such operator" not in augmill("import", saved(*nodes, version=version), "--skip-unknown").stderr
    real = [A.to_dict(transform)["transform"] for transform in (A.Affine(), A.CoarseDropout(), A.Posterize())]
    real += [A.to_dict(transform)["transform"] for transform in (A.PadIfNeeded(), A.GaussianBlur(), A.CropAndPad(1))]
    for wrong in ("x", -1e300, [], [[1], "x"], {"x": []}, True):
        broken = [{**one, key: wrong} for one in real for key in one]
        assert "cannot be converted" in augmill("import", saved(*broken), code=2).stderr
