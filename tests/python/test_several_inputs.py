"""A list of inputs in run, convert, inspect and Loader. tests/cli/test_join.py has the rules of joining."""

import augmill
import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def inputs(tmp_path):
    """Two YOLO datasets that give the number 0 to different classes."""
    for seed, (name, classes) in enumerate([("pets", "dog\ncat\n"), ("farm", "cow\ndog\n")]):
        (tmp_path / name).mkdir()
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)).save(
            tmp_path / name / "a.png"
        )
        (tmp_path / name / "a.txt").write_text("0 0.25 0.5 0.2 0.2\n1 0.75 0.5 0.2 0.2\n")
        (tmp_path / name / "classes.txt").write_text(classes)
    return [tmp_path / "pets", str(tmp_path / "farm")]


def test_a_list_is_joined_by_class_name(inputs, tmp_path):
    loader = augmill.Loader({}, inputs, batch_size=2)
    (batch,) = loader.epoch(0)
    assert loader.classes == ["dog", "cat", "cow"]
    found = {name: labels.tolist() for name, labels in zip(batch.names, batch.labels, strict=True)}
    assert found == {"pets/a.png": [0, 1], "farm/a.png": [2, 0]}
    summary = augmill.convert(inputs, tmp_path / "out", to="voc")
    assert summary["joined"] == augmill.inspect(inputs)["joined"]
    assert augmill.inspect(tmp_path / "out")["splits"]["train"]["classes"] == {"dog": 2, "cat": 1, "cow": 1}


def test_a_refusal_gives_arguments_for_the_input_that_needs_them(inputs, tmp_path):
    (tmp_path / "farm/a.pts").write_text("n_points: 1")
    with pytest.raises(augmill.UsageError) as refusal:
        augmill.run({}, inputs, tmp_path / "out")
    message = str(refusal.value)
    assert augmill.run({}, eval(message[message.index("[augmill.Input") :]), tmp_path / "out")["written"] == 2
