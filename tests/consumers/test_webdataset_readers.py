"""The webdataset package, timm and datasets read back every sample of --to webdataset."""

import json
import os
import subprocess

import datasets
import numpy as np
import pytest
import timm.data
import webdataset as wds
from PIL import Image


def augmill(*arguments):
    subprocess.run([os.environ.get("AUGMILL", "augmill"), *map(str, arguments), "--quiet"], check=True)


def save_noise(file, seed, width=40):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 256, (20, width, 3), dtype=np.uint8)).save(file)


def read_with_webdataset(folder, split):
    tars = [str(path) for path in sorted(folder.glob(f"{split}-*.tar"))]
    return list(wds.WebDataset(tars, shardshuffle=False).decode("pil"))


@pytest.fixture
def classified(tmp_path):
    """Tars of images whose widths tell them apart, and the class of each width in each split."""
    expected = {"train": {}, "val": {}}
    for number in range(24):
        split, extension = "val" if number < 6 else "train", ["jpg", "JPEG", "jpeg", "png"][number % 4]
        save_noise(tmp_path / f"in/{split}/{'abc'[number % 3]}/x_jpg.rf.{number}.{extension}", number, 20 + number)
        expected[split][20 + number] = number % 3
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "webdataset", "--tar-size", 7)
    return tmp_path / "out", expected


def test_all_three_read_every_class(classified, tmp_path):
    out, expected = classified
    loaded = datasets.load_dataset(str(out), cache_dir=tmp_path / "cache")
    for split, name in ("train", "train"), ("val", "validation"):
        wanted = sorted(expected[split].items())
        assert sorted((one["jpg"].width, one["cls"]) for one in read_with_webdataset(out, split)) == wanted
        assert sorted((one["jpg"].width, one["cls"]) for one in loaded[name]) == wanted
        of_timm = timm.data.create_dataset("wds/", root=str(out), split=name, batch_size=1)
        assert (sorted((image.width, label) for image, label in of_timm), len(of_timm)) == (wanted, len(wanted))


def test_datasets_reads_the_weights_of_every_class(classified, tmp_path):
    (tmp_path / "mix.json").write_text('{"pipeline": [{"op": "resize", "width": 20, "height": 20}, {"op": "mixup"}]}')
    augmill("run", tmp_path / "mix.json", classified[0], tmp_path / "mixed")
    loaded = datasets.load_dataset(str(tmp_path / "mixed"), cache_dir=tmp_path / "cache")
    assert list(loaded["train"]["json"]) == [one["json"] for one in read_with_webdataset(tmp_path / "mixed", "train")]


def test_boxes_survive_empty_samples_and_an_unlabelled_test_split(tmp_path):
    boxes = {"train/p.3": [4, 4, 8, 8], "train/p.17": [4.9, 2.25, 10.5, 7.125], "val/p.31": [1.5, 2, 3, 4]}
    for number in range(36):
        save_noise(tmp_path / f"in/images/{['train', 'val', 'test'][max(number - 27, 0) // 3]}/p.{number}.jpg", number)
    for name, (x, y, width, height) in boxes.items():
        (tmp_path / "in/labels" / name).parent.mkdir(parents=True, exist_ok=True)
        row = f"1 {(x + width / 2) / 40} {(y + height / 2) / 20} {width / 40} {height / 20}\n"
        (tmp_path / f"in/labels/{name}.txt").write_text(row)
    (tmp_path / "in/classes.txt").write_text("cat\ndog\n")
    out = tmp_path / "out"
    augmill("convert", tmp_path / "in", out, "--to", "webdataset", "--tar-size", 8)

    loaded = datasets.load_dataset(str(out), cache_dir=tmp_path / "cache")
    of_webdataset = [one for split in ("train", "val", "test") for one in read_with_webdataset(out, split)]
    for samples in [one for split in loaded.values() for one in split], of_webdataset:
        found = {one["json"]["source"]: one["json"]["objects"] for one in samples}
        assert len(found) == 36
        assert {name: (one["bbox"], one["category"]) for name, one in found.items() if one["bbox"]} == {
            f"images/{name}.jpg": ([box], ["dog"]) for name, box in boxes.items()
        }


def test_masks_and_captions_that_webdataset_wrote_come_back(tmp_path):
    mask = np.repeat(np.uint8([[0, 1]]), 10, axis=1).repeat(20, axis=0)
    (tmp_path / "in").mkdir()
    with wds.TarWriter(str(tmp_path / "in/train-000000.tar")) as writer:
        for number in range(6):
            image = Image.fromarray(np.random.default_rng(number).integers(0, 256, (20, 20, 3), dtype=np.uint8))
            fields = {"jpg": image, "mask.png": Image.fromarray(mask), "txt": f"Photo {number}"}
            writer.write({"__key__": f"s{number}", **fields})
    (tmp_path / "flip.json").write_text(json.dumps({"pipeline": [{"op": "flip"}]}))
    augmill("run", tmp_path / "flip.json", tmp_path / "in", tmp_path / "out")
    loaded = datasets.load_dataset("webdataset", data_dir=str(tmp_path / "out"), cache_dir=tmp_path / "cache")["train"]
    assert sorted(loaded["txt"]) == [f"Photo {number}" for number in range(6)]
    assert all(np.array_equal(one["mask.png"], mask[:, ::-1]) for one in loaded)
