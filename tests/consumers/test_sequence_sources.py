"""The datasets of Hugging Face and torchvision as sources of a Loader."""

import augmill
import datasets
import numpy as np
import pytest
import torch
import torchvision
from PIL import Image, ImageFile

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 20, 30, 3), np.uint8)


@pytest.fixture
def folders(tmp_path):
    for index, pixels in enumerate(PIXELS):
        (folder := tmp_path / ("cat", "dog")[index // 3]).mkdir(exist_ok=True)
        Image.fromarray(pixels[..., 0] if index == 5 else pixels).save(folder / f"{index}.png")
    return tmp_path


def test_a_hugging_face_dataset_is_read_without_pillow(folders, monkeypatch):
    files = sorted(map(str, folders.glob("*/*")))[:5]
    images = [*files[:2], *({"bytes": folders.joinpath(file).read_bytes(), "path": None} for file in files[2:])]
    columns = {"img": datasets.Image(), "fine": datasets.ClassLabel(names=["z", "a"])}
    dataset = datasets.Dataset.from_dict(
        {"img": [datasets.Image().encode_example(one) for one in images], "fine": [0, 1, 1, 0, 1]},
        datasets.Features(columns),
    )
    monkeypatch.delattr(ImageFile.ImageFile, "load")
    for source, split in (dataset.with_format("torch"), "train"), (datasets.DatasetDict(validation=dataset), "val"):
        loader = augmill.Loader({}, source, split, shuffle=False)
        (batch,) = loader
        assert loader.classes == ["z", "a"] and batch.labels.tolist() == [0, 1, 1, 0, 1]
        assert np.array_equal(batch.images, PIXELS[:5])


def test_hugging_face_objects_need_their_box_format_and_masks_their_name():
    objects = {
        "bbox": datasets.List(datasets.List(datasets.Value("float32"))),
        "category": datasets.List(datasets.ClassLabel(names=["a", "b"])),
    }
    rows = {"image": [Image.fromarray(one) for one in PIXELS[:2]]}
    rows["objects"] = [{"bbox": [], "category": []}, {"bbox": [[2, 3, 9, 9]], "category": [1]}]
    dataset = datasets.Dataset.from_dict(rows, datasets.Features(image=datasets.Image(), objects=objects))
    with pytest.raises(augmill.UsageError, match="box_format"):
        augmill.Loader({}, dataset)
    loader = augmill.Loader({}, dataset, shuffle=False, box_format="xywh")
    assert [boxes.tolist() for boxes in next(iter(loader)).boxes] == [[], [[2, 3, 11, 12]]] and loader.classes == [
        "a",
        "b",
    ]

    masks = PIXELS[:2, ..., 0] % 4
    dataset = datasets.Dataset.from_dict({"image": rows["image"], "annotation": list(map(Image.fromarray, masks))})
    with pytest.raises(augmill.UsageError, match="rename_column"):
        augmill.Loader({}, dataset)
    (batch,) = augmill.Loader({}, dataset.rename_column("annotation", "mask"), shuffle=False)
    assert np.array_equal(batch.masks, masks)


@pytest.mark.parametrize("transform", [None, torchvision.transforms.PILToTensor()], ids=["files", "tensors"])
def test_a_torchvision_dataset_gives_its_own_items(folders, transform):
    subset = torch.utils.data.Subset(torchvision.datasets.ImageFolder(folders, transform), [5, 0, 3])
    loader = augmill.Loader({}, subset, shuffle=False)
    (batch,) = loader
    assert loader.classes == ["cat", "dog"] and batch.labels.tolist() == [1, 0, 1]
    assert np.array_equal(batch.images, [PIXELS[5][..., [0, 0, 0]], PIXELS[0], PIXELS[3]])
