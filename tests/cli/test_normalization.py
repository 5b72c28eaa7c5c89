"""output.mean and output.std."""

import numpy as np
import pytest
from operator_tools import noise, outputs
from PIL import Image

ARRAYS = {"format": "npy", "dtype": "float32"}
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


@pytest.mark.parametrize("layout", ["channels_last", "channels_first"])
@pytest.mark.parametrize("keys", [{"mean": MEAN, "std": STD}, {"mean": [0.5]}, {"std": STD}])
def test_each_channel_is_normalized_in_single_precision(augmill, layout, keys):
    [made] = outputs(augmill, [], noise(), output={**ARRAYS, "layout": layout, **keys})
    expected = (np.float32(noise()) / 255 - np.float32(keys.get("mean", 0))) / np.float32(keys.get("std", 1))
    assert np.array_equal(made.pixels, expected if layout == "channels_last" else expected.transpose(2, 0, 1))


def test_three_means_fail_a_gray_image(augmill, tmp_path):
    Image.fromarray(noise(channels=1)).save(tmp_path / "gray.png")
    recipe = {"output": {**ARRAYS, "mean": MEAN}, "pipeline": []}
    assert "output.mean has 3 values" in augmill("run", recipe, tmp_path / "gray.png", tmp_path / "out", code=1).stderr


@pytest.mark.parametrize(
    ("output", "words"), [({"mean": MEAN}, "float32"), ({**ARRAYS, "std": [1, 0, 1]}, "/output/std")]
)
def test_what_cannot_be_normalized_is_refused(augmill, output, words):
    assert words in augmill("check", {"output": output, "pipeline": []}, code=2).stderr
