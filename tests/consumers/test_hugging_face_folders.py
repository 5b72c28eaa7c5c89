"""`datasets` loads every image and label of what --to imagefolder writes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import datasets
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/cli"))
from imagefolder_tools import CAPTIONS, CLASSES, MASK, MASKS, OBJECTS, PAIRS, SIZE, write  # noqa: E402


@pytest.fixture
def load(tmp_path):
    def call(files, steps=(), flags=("--to", "imagefolder")):
        (tmp_path / "recipe.json").write_text(json.dumps({"pipeline": steps}))
        paths = tmp_path / "recipe.json", write(tmp_path / "in", files), tmp_path / "out"
        subprocess.run([os.environ.get("AUGMILL", "augmill"), "run", *paths, *flags], check=True)
        loaded = datasets.load_dataset("imagefolder", data_dir=str(paths[-1]), cache_dir=str(tmp_path / "cache"))
        return {split: list(rows) for split, rows in loaded.items()}

    return call


def column(splits, key):
    return {split: [row[key] for row in rows] for split, rows in splits.items()}


def test_words_for_splits_in_names_change_no_split(load):
    assert column(load(CLASSES), "label") == {
        "train": ["bullet train", "test tube", "zebra"],
        "validation": ["zebra"],
        "test": [""],
    }


def test_several_classes(load):
    files = {"a.png": SIZE, "b.png": SIZE, "train.csv": "image,labels\na.png,x|y\nb.png,y\n", "test/c.png": SIZE}
    assert column(load(files), "label") == {"train": [["x", "y"], ["y"]], "test": [[""]]}


def test_objects(load):
    objects = column(load(OBJECTS), "objects")
    assert [one["category"] for one in objects["train"]] == [["zebra"], [], ["ant"]]
    assert objects["validation"][0]["bbox"] == [[13.75, 11.25, 12.5, 7.5]]
    assert objects["test"][0]["category_id"] == [-1]


def test_masks(load):
    splits = load(MASKS)
    assert np.array_equal(splits["validation"][0]["mask"], 2 - MASK)
    assert splits["validation"][0]["image"].mode == "RGB"
    assert splits["test"][0]["image"].size == SIZE


def test_captions(load):
    assert column(load(CAPTIONS), "text") == {"train": ['A "red" café,\nat night', "a dog", ""]}


def test_pairs(load, tmp_path):
    depth = load(PAIRS)["train"][1]["depth"]
    assert np.array_equal(
        depth, datasets.Image().decode_example({"path": str(tmp_path / "in/depth/b.png"), "bytes": None})
    )


@pytest.mark.parametrize("flags", [(), ("--to", "imagefolder")], ids=["folders", "imagefolder"])
def test_weights(load, flags):
    files = {f"{name}.png": SIZE for name in ("train/cat/a", "train/dog/b", "val/dog/d")}
    assert column(load(files, [{"op": "mixup", "weight": 0.6}], flags), "weights") == {
        "train": [{"cat": 0.6, "dog": 0.4}, {"cat": 0.4, "dog": 0.6}],
        "validation": [{"cat": 0, "dog": 1}],
    }


def test_the_manual_converts_parquet(load, tmp_path, monkeypatch):
    images = write(tmp_path / "images", {"cat/a.png": SIZE, "dog/b.png": SIZE})
    source = datasets.load_dataset("imagefolder", data_dir=str(images), cache_dir=str(tmp_path / "cache"))
    source["train"].to_parquet(tmp_path / "hub/data/train-00000-of-00001.parquet")
    code = re.findall(r"```python\n(.*?)```", (ROOT / "docs/huggingface.md").read_text(), re.DOTALL)[-1]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    exec(code.replace("my-dataset", "hub").replace("folder", "in"), {})
    assert column(load({}), "label") == {"train": ["cat", "dog"]}
