"""augmill.torch in PyTorch, Lightning, torchdata and transformers. The oracle is the Loader of NumPy arrays."""

import itertools
import json
import pickle
import subprocess
import sys
import types

import augmill.torch
import lightning
import numpy as np
import pytest
import torch
import transformers
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader
from training_tools import (
    CLASSES,
    RECIPE,
    ROOT,
    TRAIN_IMAGES,
    VAL_IMAGES,
    digest,
    example,
    run_example,
    run_ranks,
    write_photos,
    write_yolo_datasets,
)

BATCHES = 4  # In an epoch.
SMALL = {"pipeline": [{"op": "resize", "width": 64, "height": 32}]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write_photos(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def photos(**options):
    return augmill.torch.Loader(RECIPE, "photos", batch_size=4, **options)


def expected(*epochs, **options):
    loader = augmill.Loader(RECIPE, "photos", batch_size=4, **options)
    return [digest(batch) for epoch in epochs for batch in loader.epoch(epoch)]


def digests(batches, loops=1):
    return [digest(batch) for _ in range(loops) for batch in batches]


def test_torch_and_ultralytics_stay_optional():
    code = "import augmill.ultralytics, sys; assert not {'torch', 'ultralytics'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_pytorch_example_ends_on_the_last_batch_of_its_second_epoch():
    assert digest(run_example("PyTorch")["batch"]) == expected(1)[-1]


@pytest.mark.parametrize("task", ["detect", "segment", "pose"])
def test_objects_are_tensors_by_the_same_names(folder, task):
    write_yolo_datasets(folder)
    arguments = {"recipe": SMALL, "source": folder / task, "labels": "yolo", "object_masks": "binary"}
    (folder / f"{task}.yaml").rename(folder / task / "data.yaml")
    (tensors,), (arrays,) = augmill.torch.Loader(**arguments), augmill.Loader(**arguments)
    assert ("keypoints" in tensors) == (task == "pose") and {"boxes", "polygons", "object_masks"} <= tensors.keys()

    def plain(value, kind):
        assert not isinstance(value, np.ndarray | torch.Tensor) or isinstance(value, kind)
        return [plain(one, kind) for one in value] if isinstance(value, list) else np.asarray(value).tolist()

    for name, value in tensors.items():
        assert plain(value, torch.Tensor) == plain(getattr(arrays, name), np.ndarray), name


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num_workers": 3},
        {"num_workers": 2, "persistent_workers": True},
        {"num_workers": 2, "persistent_workers": True, "multiprocessing_context": "spawn"},
    ],
    ids=["no workers", "forked", "persistent", "spawned"],
)
def test_a_dataloader_gives_each_batch_once_and_then_the_next_epoch(options):
    loader = photos()
    batches = DataLoader(loader, batch_size=None, **options)
    assert len(batches) == BATCHES and digests(batches, 2) == expected(0, 1)
    state = loader.state_dict()
    loader.set_epoch(7)
    assert digests(batches) + digests(loader) + digests(batches) == expected(7, 8, 9)
    loader.load_state_dict(state | {"batch": 1})
    assert digests(batches, 2) == expected(2, 3)[1:]


def test_workers_begin_the_next_epoch_under_the_same_seed_and_after_a_loop_was_left():
    batches = DataLoader(photos(), batch_size=None, num_workers=2)
    next(iter(batches))
    for epoch in 1, 2:
        torch.manual_seed(0)
        assert digests(batches) == expected(epoch)


def test_a_pickled_copy_counts_its_own_epochs():
    loader = photos()
    copy = pickle.loads(pickle.dumps(loader))
    for one in copy, loader:
        assert digests(DataLoader(one, batch_size=None, num_workers=1), 2) == expected(0, 1)


@pytest.mark.parametrize("taken", [0, 1, 3, BATCHES, "all"])
@pytest.mark.parametrize("workers", [0, 2])
def test_a_stateful_dataloader_resumes_at_the_next_batch(workers, taken):
    first, second = (StatefulDataLoader(photos(), batch_size=None, num_workers=workers) for _ in range(2))
    seen = digests(first) + digests(itertools.islice(first, None if taken == "all" else taken))
    second.load_state_dict(pickle.loads(pickle.dumps(first.state_dict())))
    assert (seen + digests(second, 3))[: 4 * BATCHES] == expected(0, 1, 2, 3)


class Stop(Exception):
    pass


@pytest.fixture
def classifier(monkeypatch):
    """The module that the Lightning example imports. It stops before the training step `stop_at`."""

    class Classifier(lightning.LightningModule):
        trained, validated, stop_at = [], [], None

        def __init__(self, classes):
            super().__init__()
            self.layer = torch.nn.Linear(3, classes)

        def loss(self, batch):
            return torch.nn.functional.cross_entropy(self.layer(batch["images"].mean((2, 3))), batch["labels"])

        def training_step(self, batch):
            if len(self.trained) == self.stop_at:
                raise Stop
            self.trained.append(digest(batch))
            return self.loss(batch)

        def validation_step(self, batch):
            self.validated.append(digest(batch))
            self.log("loss", self.loss(batch))

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    monkeypatch.setitem(sys.modules, "classifier", types.SimpleNamespace(Classifier=Classifier))
    return Classifier


def test_the_lightning_example_validates_on_all_of_val(classifier):
    run_example("Lightning")
    assert classifier.trained == expected(0, 1, 2)
    assert classifier.validated == expected(0, split="val") * 4  # A sanity check, and three epochs.
    assert len({name for names, _, _ in classifier.validated for name in names}) == VAL_IMAGES


@pytest.mark.parametrize("stops", [[1], [3], [4], [6], [8], [2, 5, 11]], ids=str)
def test_the_lightning_example_resumes_with_the_batches_of_an_unbroken_run(classifier, stops):
    for classifier.stop_at in stops:
        with pytest.raises(Stop):
            run_example("Lightning")
    classifier.stop_at = None
    run_example("Lightning")
    assert classifier.trained == expected(0, 1, 2)


@pytest.mark.parametrize("validates", [True, False])
def test_lightning_resumes_from_its_usual_checkpoint_at_the_end_of_an_epoch(classifier, validates):
    checkpoint = None
    for epochs in 1, 3:
        trainer = lightning.Trainer(max_epochs=epochs, logger=False, enable_progress_bar=False)
        trainer.fit(classifier(3), photos(), photos(split="val") if validates else None, ckpt_path=checkpoint)
        checkpoint = trainer.checkpoint_callback.best_model_path
    assert classifier.trained == expected(0, 1, 2)


RANK_SCRIPT = """
import json, sys
import augmill.torch
from training_tools import digest

early = augmill.torch.Loader("recipe.json", "photos", split="val", batch_size=2)
exec(sys.argv[1])
loader.set_epoch(0)
result = {
    "last": digest(batch),
    "train": list(map(digest, torch.utils.data.DataLoader(loader, batch_size=None, num_workers=2))),
    "val": [name for batch in early for name in batch["names"]],
    "weights": sum(weights.sum().item() for weights in model.parameters()),
}
json.dump(result, open(f"rank{loader.rank}.json", "w"))
torch.distributed.destroy_process_group()
"""


def test_the_example_for_two_ranks_splits_train_and_val(folder):
    run_ranks(RANK_SCRIPT, example("Several processes"))
    ranks = [json.loads((folder / f"rank{rank}.json").read_text()) for rank in range(2)]
    train = [name for rank in ranks for names, _, _ in rank["train"] for name in names]
    val = [name for rank in ranks for name in rank["val"]]
    assert len(set(train)) == len(train) == TRAIN_IMAGES and len(set(val)) == len(val) == VAL_IMAGES
    assert [len(rank["train"]) for rank in ranks] == [2, 2]
    assert all(rank["last"] == rank["train"][-1] for rank in ranks) and ranks[0]["weights"] == ranks[1]["weights"]


def test_the_example_for_a_hugging_face_dataset(folder, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", folder / "cache")
    variables = run_example("A Hugging Face dataset")
    loader, dataset = variables["loader"], variables["photos"]
    labels = {
        int(name): int(label) for batch in loader for name, label in zip(batch["names"], batch["labels"], strict=True)
    }
    assert loader.classes == CLASSES and labels == dict(enumerate(dataset["label"]))
    assert variables["batch"]["images"].shape == (2, 3, 64, 64)


@pytest.fixture
def forwarded(monkeypatch):
    """The images and labels that a ResNet of transformers gets: in evaluation, and in training."""
    seen, forward = ([], []), transformers.ResNetForImageClassification.forward

    def record(self, pixel_values, labels):
        seen[self.training].extend(zip(pixel_values.sum((1, 2, 3)).tolist(), labels.tolist(), strict=True))
        return forward(self, pixel_values, labels)

    monkeypatch.setattr(transformers.ResNetForImageClassification, "forward", record)
    return seen


def samples_of(*epochs, split="train"):
    batches = [batch for epoch in epochs for batch in photos(split=split).epoch(epoch)]
    return [
        (pytest.approx(image.sum().item(), abs=0.01), label.item())
        for batch in batches
        for image, label in zip(batch["images"], batch["labels"], strict=True)
    ]


def test_the_transformers_example_sees_each_epoch_and_resumes(forwarded):
    variables = run_example("The transformers Trainer")
    assert forwarded == (samples_of(0, 0, split="val"), samples_of(0, 1))

    forwarded[True].clear()
    arguments = transformers.TrainingArguments("out", num_train_epochs=4, dataloader_num_workers=2)
    samples = augmill.torch.Samples(RECIPE, "photos")
    transformers.Trainer(variables["model"], arguments, train_dataset=samples).train(resume_from_checkpoint=True)
    assert forwarded[True] == samples_of(2, 3)


def test_samples_train_a_detector_of_transformers(folder):
    write_yolo_datasets(folder)
    samples = augmill.torch.Samples(SMALL, "detect.yaml", shuffle=False)
    rows = np.loadtxt("detect/labels/train/train0.txt")
    _, first, *_ = samples
    assert first["labels"]["class_labels"].tolist() == rows[:, 0].tolist()
    assert first["labels"]["boxes"].numpy() == pytest.approx(rows[:, 1:], abs=1e-5)

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = transformers.YolosForObjectDetection(transformers.YolosConfig(num_labels=4, image_size=[32, 64], **sizes))
    arguments = transformers.TrainingArguments("out", num_train_epochs=1)
    assert transformers.Trainer(model, arguments, samples.collate, samples).train().training_loss > 0


def test_samples_have_masks_or_several_classes_as_labels_and_refuse_soft_targets(folder):
    masks = {"labels": "masks", "masks": str(ROOT / "samples/shapes/masks"), "shuffle": False}
    (batch,) = augmill.Loader(SMALL, ROOT / "samples/shapes/images", **masks)
    labels = torch.stack(
        [one["labels"] for one in augmill.torch.Samples(SMALL, ROOT / "samples/shapes/images", **masks)]
    )
    assert labels.dtype == torch.int64 and np.array_equal(labels, batch.masks)

    (folder / "photos/val/food/_classes.csv").write_text("filename,a,b,c\n01.jpg,1,0,1\n04.jpg,0,1,0\n")
    samples = augmill.torch.Samples(SMALL, "photos/val/food", shuffle=False)
    assert [one["labels"].tolist() for one in samples] == [[1, 0, 1], [0, 1, 0]]

    with pytest.raises(augmill.UsageError, match="soft targets"):
        list(augmill.torch.Samples({"preprocess": SMALL["pipeline"], "pipeline": [{"op": "mixup"}]}, "photos/train"))
