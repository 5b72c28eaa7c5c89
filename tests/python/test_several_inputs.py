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


def test_masks_that_a_join_would_lose_are_refused(inputs, tmp_path):
    (tmp_path / "pets/masks").mkdir()
    Image.fromarray(np.eye(16, dtype=np.uint8)).save(tmp_path / "pets/masks/a.png")
    with pytest.raises(augmill.UsageError, match="would lack this input's masks"):
        augmill.Loader({}, [augmill.Input(inputs[0], masks=tmp_path / "pets/masks"), inputs[1]])
    assert augmill.Loader({}, inputs, ignore=["masks"]).num_images == 2


@pytest.mark.parametrize("kind", ["csv", "join", "list", "folders"])
def test_classes_that_are_numbers_are_in_their_order_unless_they_are_folders(tmp_path, kind):
    names = [f"{number}/a.png" if kind == "folders" else f"a{number}.png" for number in range(11)]
    for folder in "one", "two":
        for number, name in enumerate(names):
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (4, 4), number).save(tmp_path / folder / name)
        rows = "".join(f"{name},{number}\n" for number, name in enumerate(names))
        if kind == "list":
            (tmp_path / folder / "train.txt").write_text(rows.replace(",", " "))
        elif kind != "folders":
            (tmp_path / folder / "labels.csv").write_text("file,label\n" + rows)
    loader = augmill.Loader({}, [tmp_path / "one", tmp_path / "two"] if kind == "join" else tmp_path / "one")
    assert loader.classes == sorted(map(str, range(11)), key=str if kind == "folders" else int)
    (batch,) = loader
    assert [int(loader.classes[label]) for label in batch.labels] == batch.images[:, 0, 0, 0].tolist()
