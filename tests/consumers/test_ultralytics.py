"""augmill.ultralytics in Ultralytics. The oracle is Ultralytics' own loader."""

import json
import shutil
import sys
import types
from pathlib import Path

import augmill
import cloudpickle
import cv2
import numpy as np
import pytest
import torch
from augmill._yolo_labels import least_rectangles
from augmill.ultralytics import trainer
from training_tools import configure_ultralytics, run_example, run_ranks, write_yolo_datasets

STILL = dict.fromkeys(["mosaic", "scale", "translate", "fliplr", "hsv_h", "hsv_s", "hsv_v"], 0.0)
TRAINERS = {"detect": "DetectionTrainer", "segment": "SegmentationTrainer", "pose": "PoseTrainer", "obb": "OBBTrainer"}


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ultralytics")
    configure_ultralytics(folder / "config")
    write_yolo_datasets(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setitem(sys.modules, "albumentations", None)  # With it, Ultralytics blurs some images at random.
        import ultralytics

        ultralytics.settings.update(runs_dir=str(folder / "runs"), sync=False)
        patch.setattr("ultralytics.cfg.TESTS_RUNNING", False)  # Under pytest, it would save runs in site-packages.
        yield folder


def base_of(task):
    from ultralytics.models import yolo

    return getattr(getattr(yolo, task), TRAINERS[task])


def loader_of(trainer_class, task, /, batch_size=8, **settings):
    """The training loader, without the time that a model takes to build."""
    made = trainer_class(overrides={"model": "yolo26n.yaml", "data": f"{task}.yaml", "imgsz": 160, **settings})
    made.model = types.SimpleNamespace(stride=torch.tensor([32]))
    return made.get_dataloader(made.data["train"], batch_size, -1, "train")


def by_image(loader):
    """Each image's part of each tensor, by its file."""
    images = {}
    for batch in loader:
        assert (batch["batch_idx"].diff() >= 0).all()
        for index, file in enumerate(batch["im_file"]):
            own = batch["batch_idx"] == index
            of_objects = {"cls", "bboxes", "keypoints"}
            if "masks" in batch and len(batch["masks"]) != len(batch["img"]):
                of_objects.add("masks")
            names = batch.keys() & {"img", "masks", "sem_masks", *of_objects}
            images[file] = {name: batch[name][own if name in of_objects else index] for name in names}
    return images


def object_masks(image):
    masks = image["masks"]
    return masks.bool() if masks.ndim == 3 else masks == torch.arange(1, len(image["cls"]) + 1)[:, None, None]


def differences(task, **settings):
    """How far our batches are from those of Ultralytics' loader: in levels, pixels, radians, and shares of pixels."""
    base = base_of(task)
    ours, theirs = (by_image(loader_of(one, task, **STILL | settings)) for one in (trainer(base), base))
    assert ours.keys() == theirs.keys()
    found = {}
    for file, our in ours.items():
        their, side = theirs[file], our["img"].shape[-1]
        assert {name: one.shape for name, one in our.items()} == {name: one.shape for name, one in their.items()}
        gaps = {"img": (our["img"].float() - their["img"]).abs().mean()}
        if len(our["cls"]):
            assert all(our[name].dtype == their[name].dtype for name in our.keys() - {"masks"})
            order = torch.cdist(our["bboxes"][:, :4], their["bboxes"][:, :4]).argmin(1)
            assert len(order.unique()) == len(order) and torch.equal(our["cls"], their["cls"][order])
            boxes = (our["bboxes"] - their["bboxes"][order]).abs()
            gaps["bboxes"] = boxes[:, :4].max() * side
            if task == "obb":
                gaps["angle"] = boxes[:, 4].max()
            if task == "pose":
                points, their_points = our["keypoints"], their["keypoints"][order]
                assert torch.equal(points[..., 2], their_points[..., 2])
                gaps["keypoints"] = ((points - their_points) * (points[..., 2:] > 0)).abs().max() * side
            if task == "segment":
                masks, their_masks = object_masks(our), object_masks(their)[order]
                gaps["masks"] = 1 - (masks & their_masks).sum() / (masks | their_masks).sum()
                both = masks.any(0) & their_masks.any(0)
                gaps["sem_masks"] = (our["sem_masks"] != their["sem_masks"])[both].float().mean()
        found |= {name: max(found.get(name, 0), float(gap)) for name, gap in gaps.items()}
    return found


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        *((task, flips) for task in TRAINERS for flips in ({}, {"fliplr": 1.0})),
        ("segment", {"overlap_mask": False, "mask_ratio": 2}),
        ("detect", {"data": "segment.yaml"}),
        ("detect", {"classes": [1, 3]}),
        ("detect", {"single_cls": True}),
        ("detect", {"fraction": 0.6}),
        ("detect", {"bgr": 1.0, "flipud": 1.0}),
    ],
    ids=str,
)
def test_batches_equal_those_of_ultralytics_when_nothing_is_random(task, settings):
    limits = {"img": 2, "bboxes": 0.05, "keypoints": 0.05, "angle": 0.001, "masks": 0.12, "sem_masks": 0.01}
    found = differences(task, **{"imgsz": 320} | settings)
    assert all(gap <= limits[name] for name, gap in found.items()), found


def test_transparent_images_show_the_colours_that_ultralytics_sees(folder):
    shutil.copytree(folder / "detect", folder / "clear", ignore=shutil.ignore_patterns("*.cache"))
    (folder / "clear.yaml").write_text((folder / "detect.yaml").read_text().replace("/detect\n", "/clear\n"))
    for number, file in enumerate(sorted((folder / "clear/images/train").iterdir())):
        pixels = cv2.cvtColor(cv2.imread(str(file)), cv2.COLOR_BGR2BGRA)
        pixels[::2, :, 3] = (0, 128, 255)[number % 3]
        file.unlink()
        cv2.imwrite(str(file.with_suffix(".png")), pixels)
    assert differences("detect", data="clear.yaml", imgsz=320)["img"] <= 2


def test_least_rectangles_are_those_of_opencv():
    corners = np.random.default_rng(0).uniform(0, 100, (500, 4, 2)).astype(np.float32)
    for points, (x, y, width, height, angle) in zip(corners, least_rectangles(corners), strict=True):
        assert width * height == pytest.approx(np.prod(cv2.minAreaRect(points)[1]), rel=1e-3)
        assert width >= height and -np.pi / 4 <= angle < 3 * np.pi / 4
        along = (points - (x, y)) @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        assert np.abs(along).max(0) == pytest.approx([width / 2, height / 2], abs=1e-3)


@pytest.fixture
def trained_on(monkeypatch):
    """The batches that trainers get, by task and epoch."""
    seen, base = {}, base_of("detect")
    preprocess = base.preprocess_batch

    def record(self, batch):
        seen.setdefault((self.args.task, self.epoch), []).append(dict(batch))
        return preprocess(self, batch)

    monkeypatch.setattr(base, "preprocess_batch", record)
    return seen


def is_mixed(batches):
    """The image that has no objects gets some only from other images."""
    (index,) = [index for index, file in enumerate(batches[0]["im_file"]) if file.endswith("rocket.jpg")]
    return index in batches[0]["batch_idx"]


def test_the_example_trains_four_tasks_and_closes_mosaic(trained_on, folder):
    run_example("Ultralytics")
    for task in TRAINERS:
        assert is_mixed(trained_on[task, 0]) and not is_mixed(trained_on[task, 1])
        assert "ori_shape" not in trained_on[task, 0][0]  # Only Ultralytics' own batches have it.
        (results,) = (folder / "runs" / task).rglob("results.csv")
        numbers = np.loadtxt(results, delimiter=",", skiprows=1)
        assert len(numbers) == 2 and np.isfinite(numbers).all() and (numbers[:, 2:4] > 0).all()
        assert {"train_batch0.jpg", "labels.jpg"} <= {file.name for file in results.parent.iterdir()}


def test_a_resumed_training_gets_the_batches_of_an_unbroken_one(trained_on, folder):
    from ultralytics import YOLO

    ours = trainer(base_of("detect"))
    settings = {"epochs": 3, "close_mosaic": 1, "imgsz": 64, "plots": False, "val": False, "save_period": 1}
    YOLO("yolo26n.yaml").train(data="detect.yaml", trainer=ours, project=folder / "resumed", **settings)
    unbroken = {key: trained_on.pop(key) for key in list(trained_on)}
    YOLO(next((folder / "resumed").rglob("epoch0.pt"))).train(resume=True, trainer=ours)
    assert list(trained_on) == [("detect", 1), ("detect", 2)]
    for key, (batch,) in trained_on.items():
        assert all(torch.equal(batch[name], unbroken[key][0][name]) for name in ("img", "bboxes", "cls"))
    assert not torch.equal(unbroken["detect", 0][0]["img"], unbroken["detect", 1][0]["img"])


MIXING = [
    {"op": "one_of", "steps": [{"op": "mosaic", "width": 200, "height": 120}]},
    {"op": "crop", "width": 200, "height": 120},
    *({"op": op} for op in ("mixup", "cutmix", "copy_paste")),
]


@pytest.mark.parametrize("recipe", ["yolo-mosaic", {"pipeline": MIXING}], ids=["preset", "all kinds"])
def test_a_recipe_is_fitted_to_imgsz_and_its_mixing_ends_with_close_mosaic(recipe):
    loader = loader_of(trainer(base_of("segment"), recipe), "segment", imgsz=96)
    before, iterator = list(loader), iter(loader)
    loader.dataset.close_mosaic(hyp=None)
    after = list(iterator)
    assert is_mixed(before) and not is_mixed(after)
    assert before[0]["img"].shape == after[0]["img"].shape == (5, 3, 96, 96)


@pytest.mark.parametrize("recipe", [None, "yolo"])
def test_the_trainers_seed_chooses_the_draws(recipe):
    ours = trainer(base_of("detect"), recipe)
    first, same, other = (next(iter(loader_of(ours, "detect", seed=seed)))["img"] for seed in (1, 1, 2))
    assert torch.equal(first, same) and not torch.equal(first, other)


def test_poses_without_flip_idx_are_not_flipped_and_gray_stays_gray():
    Path("plain.yaml").write_text(Path("pose.yaml").read_text().replace("flip_idx: [1, 0, 2]", "channels: 1"))
    with pytest.warns(augmill.DataWarning, match="flip_idx"):
        found = differences("pose", data="plain.yaml", fliplr=1.0, imgsz=320)
    assert found["keypoints"] < 0.05 and found["img"] < 2


@pytest.mark.parametrize("task", TRAINERS)
def test_a_batch_may_have_no_objects(task):
    empty, *_ = loader_of(trainer(base_of(task)), task, 1, fraction=0.4, classes=[], **STILL)
    columns = 5 if task == "obb" else 4
    assert (empty["cls"].shape, empty["bboxes"].shape, empty["batch_idx"].shape) == ((0, 1), (0, columns), (0,))


@pytest.mark.parametrize(
    ("task", "recipe", "settings", "cause"),
    [
        ("detect", None, {"rect": True}, "rect=True"),
        ("detect", None, {"augmentations": [{"transform": {}}]}, "augmentations="),
        ("detect", None, {"task": "semantic"}, "semantic"),
        ("segment", None, {"mask_ratio": 3}, "mask_ratio=3"),
        ("obb", None, {"data": "segment.yaml"}, "train0.jpg: .* four corners"),
        ("detect", "yolo", {"degrees": 10}, "degrees=10"),
        ("detect", {"split": {"val": 0.5}}, {}, "cannot have split"),
        ("detect", {"classes": {"keep": ["disc"]}}, {}, "cannot have classes"),
        ("detect", {"output": {"dtype": "float32", "mean": [0.5]}}, {}, "output.mean"),
    ],
    ids=str,
)
def test_what_would_be_ignored_is_refused(task, recipe, settings, cause):
    with pytest.raises(augmill.Error, match=cause):
        loader_of(trainer(base_of(task), recipe), task, **settings)


def test_a_trainer_with_another_kind_of_dataset_is_refused():
    from ultralytics.models.rtdetr.train import RTDETRTrainer

    with pytest.raises(augmill.UsageError, match="RTDETRDataset"):
        loader_of(trainer(RTDETRTrainer), "detect")


RANK_SCRIPT = """
import json, os, pickle, types
import torch

torch.distributed.init_process_group("gloo")
rank = torch.distributed.get_rank()
settings = {"model": "yolo26n.yaml", "data": "detect.yaml", "imgsz": 64, "project": os.path.abspath("ranks")}
made = pickle.load(open("trainer.pickle", "rb"))(overrides=settings)
made.model, made.world_size, made.epoch = types.SimpleNamespace(stride=torch.tensor([32])), 2, 0
loader = made.get_dataloader(made.data["train"], 1, rank, "train")
loader.sampler.set_epoch(0)
files = [file for batch in loader for file in batch["im_file"]]
json.dump([files, len(loader), len(loader.sampler), len(loader.dataset)], open(f"rank{rank}.json", "w"))
torch.distributed.destroy_process_group()
"""


def test_the_class_goes_to_the_ranks_by_cloudpickle_and_they_split_the_images():
    """Ultralytics starts ranks only for GPUs, so this does as its launcher does."""
    Path("trainer.pickle").write_bytes(cloudpickle.dumps(trainer(base_of("detect"), "yolo")))
    run_ranks(RANK_SCRIPT)
    (first, *lengths), (second, *same) = (json.loads(Path(f"rank{rank}.json").read_text()) for rank in range(2))
    assert lengths == same == [2, 2, 5] and len({*first, *second}) == 4
