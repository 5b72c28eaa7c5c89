"""Epochs, resuming and ranks."""

import json
import pickle
import random
import sys
import types

import augmill
import numpy as np
import pytest
from made_data import FLIP, SHAKE, SQUARE, class_folders, noise, records, save, v2, yolo

INVERT = {"op": "invert"}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("folders"), size=(12, 8))


def contents(batches):
    return [(batch.epoch, batch.index, batch.names, batch.images.tobytes()) for batch in batches]


def names_of(batches):
    return [name for batch in batches for name in batch.names]


def test_a_loop_takes_the_next_epoch_at_its_first_batch(folders):
    loader = augmill.Loader(v2(SHAKE), folders, batch_size=4)
    iter(loader)
    waiting = iter(loader)
    assert contents(loader) == contents(loader.epoch(0))
    loader.set_epoch(7)
    assert contents(waiting) == contents(loader.epoch(7))
    assert next(iter(loader)).epoch == 8
    assert contents(loader) == contents(loader.epoch(9))


@pytest.mark.parametrize("seed", range(4))
def test_a_loader_resumes_at_any_batch(folders, seed):
    draw = random.Random(seed)
    recipe = v2(
        SHAKE, {"op": "mixup", "p": seed % 2}, seed=seed, **({"balance": {"per_class": "max"}} if seed % 3 else {})
    )
    world_size = draw.randint(1, 3)
    options = {"batch_size": draw.randint(1, 3), "drop_last": draw.random() < 0.5, "world_size": world_size}
    options["rank"] = draw.randrange(world_size)
    loader, unbroken, states = augmill.Loader(recipe, folders, **options), [], []
    for _ in range(2):
        states.append((len(unbroken), loader.state_dict()))
        for batch in loader:
            unbroken += contents([batch])
            states.append((len(unbroken), loader.state_dict()))
    unbroken += contents(loader)
    for done, state in states:
        for sets_epoch in False, True:
            resumed, rest = augmill.Loader(recipe, folders, **options), []
            resumed.load_state_dict(json.loads(json.dumps(state)))
            epoch = state["epoch"]
            while len(rest) < len(unbroken) - done:
                if sets_epoch:
                    resumed.set_epoch(epoch)
                rest += contents(resumed)
                epoch += 1
            assert rest == unbroken[done:]


def test_resuming_does_not_make_the_skipped_batches(tmp_path):
    source = class_folders(tmp_path, size=(12, 8))
    loader = augmill.Loader(v2(), source, batch_size=4, cache=False)
    state, batches = loader.state_dict() | {"batch": 2}, list(loader)
    for name in names_of(batches[:2]):
        (source / name).write_text("no image")
    loader.load_state_dict(state)
    assert contents(loader) == contents(batches[2:])


@pytest.mark.parametrize("key", ["dataset", "recipe", "batch_size", "world_size", "shuffle"])
def test_the_state_of_another_loader_is_refused(folders, tmp_path, key):
    usual = {"recipe": v2(FLIP), "source": folders}
    changes = {"recipe": v2(FLIP, seed=1), "batch_size": 3, "world_size": 2, "shuffle": False}
    other = {"source": class_folders(tmp_path, size=(8, 8))} if key == "dataset" else {key: changes[key]}
    with pytest.raises(augmill.UsageError, match=f"saved with (another )?{key}"):
        augmill.Loader(**usual).load_state_dict(augmill.Loader(**usual | other).state_dict())


@pytest.mark.parametrize("world_size", [1, 2, 3, 5, 13])
def test_a_held_out_split_is_whole_and_in_order(folders, world_size):
    recipe = v2(SHAKE, split={"val": 1, "near_duplicates": False})
    loaders = [
        augmill.Loader(recipe, folders, "val", 2, rank=rank, world_size=world_size) for rank in range(world_size)
    ]
    parts = [list(loader) for loader in loaders]
    assert [len(part) for part in parts] == [len(loader) for loader in loaders]
    assert [name for part in parts for name in names_of(part)] == sorted(
        str(file.relative_to(folders)) for file in folders.glob("*/*")
    )


@pytest.mark.filterwarnings("ignore::augmill.DataWarning")
@pytest.mark.parametrize("seed", range(3))
def test_damaged_images_leave_the_ranks_equally_many_batches(tmp_path, seed):
    source = class_folders(tmp_path, size=(12, 8))
    files = sorted(source.glob("*/*"))
    damaged = random.Random(seed).sample(files, 7)
    for file in damaged:
        file.write_text("no image")
    for rank in range(2):
        loader = augmill.Loader(v2(), source, batch_size=1 + seed % 2, rank=rank, world_size=2, skip_damaged=True)
        batches = list(loader)
        assert len(batches) == len(loader) and all(map(len, batches))
        assert not {source / name for name in names_of(batches)} & set(damaged)
        assert contents(loader.epoch(0, 1)) == contents(batches[1:])


def test_a_world_size_without_a_rank_makes_no_batches(folders, monkeypatch):
    loader = augmill.Loader(v2(), folders, batch_size=2, world_size=2)
    assert len(loader) == 3
    for one in loader, pickle.loads(pickle.dumps(loader)):
        with pytest.raises(augmill.UsageError, match="Give rank"):
            next(iter(one))
    monkeypatch.setenv("RANK", "1")
    assert contents(loader.epoch(0)) == contents(augmill.Loader(v2(), folders, batch_size=2, rank=1, world_size=2))
    monkeypatch.setenv("WORLD_SIZE", "4")
    with pytest.raises(augmill.UsageError, match="Give rank"):
        loader.epoch(0)


def test_ranks_are_found_when_they_are_needed(folders, monkeypatch):
    loader = augmill.Loader(v2(), folders, batch_size=2)
    monkeypatch.setenv("WORLD_SIZE", "3")
    assert loader.world_size == 1
    monkeypatch.setenv("RANK", "2")
    assert contents(loader) == contents(augmill.Loader(v2(), folders, batch_size=2, rank=2, world_size=3))
    assert augmill.Loader(v2(), folders, world_size=1).num_images == 11
    group = types.SimpleNamespace(
        is_available=lambda: 1, is_initialized=lambda: 1, get_rank=lambda: 1, get_world_size=lambda: 2
    )
    monkeypatch.setitem(sys.modules, "torch.distributed", group)
    assert (loader.rank, loader.world_size, len(loader)) == (1, 2, 3)
    pickled = pickle.dumps(loader)
    monkeypatch.undo()
    assert contents(pickle.loads(pickled)) == contents(
        augmill.Loader(v2(), folders, batch_size=2, rank=1, world_size=2).epoch(1)
    )


def test_workers_and_single_samples_give_the_batches_of_the_epoch(folders):
    loader = augmill.Loader(v2(SHAKE, balance={"per_class": "max"}), folders, batch_size=3, shuffle=False)
    whole = list(loader.epoch(2))
    assert sorted(one for worker in range(3) for one in contents(loader.epoch(2, worker, 3))) == contents(whole)
    images = np.concatenate([batch.images for batch in whole])
    assert np.array_equal(loader.batch([13, 0, 8], 2).images, images[[13, 0, 8]]) and loader.total_images == 14
    with pytest.raises(IndexError):
        loader.batch([14])


@pytest.mark.parametrize("seed", range(3))
def test_the_epochs_of_a_step_are_the_copies_of_a_run(folders, tmp_path, seed):
    draw = random.Random(seed)
    spans = [sorted(draw.choices(range(4), k=2)) for _ in range(3)]

    def recipe(given):
        mixup = {"op": "mixup", "steps": [FLIP | given(2)]} | given(1)
        return v2({"op": "sequence", "steps": [INVERT | given(0)]}, mixup, SHAKE, output={"format": "npy"}, copies=4)

    limited = recipe(lambda step: {"epochs": spans[step]})
    augmill.run(limited, folders, tmp_path)
    made = {(one["input"], one["copy"]): np.load(tmp_path / one["output"]) for one in records(tmp_path)}
    for epoch in range(4):
        switched = recipe(lambda step, now=epoch: {"p": int(spans[step][0] <= now <= spans[step][1])})
        (one,), (other,) = (augmill.Loader(each, folders, shuffle=False).epoch(epoch) for each in (limited, switched))
        assert np.array_equal(one.images, other.images)
        assert np.array_equal(one.images, [made[name, epoch] for name in one.names])


def test_balanced_repeats_follow_the_epoch_and_not_their_copy(folders):
    plain = v2(balance={"per_class": 14})
    for epoch in range(3):
        (one,), (other,) = (
            augmill.Loader(recipe, folders).epoch(epoch) for recipe in (plain, plain | v2(INVERT | {"epochs": 1}))
        )
        assert np.array_equal(other.images, 255 - one.images if epoch == 1 else one.images)


def test_a_closed_mosaic_loads_no_partner(tmp_path):
    source = class_folders(tmp_path, [("cat", 2)], (12, 8))
    (source / "cat/1.jpg").write_text("no image")
    loader = augmill.Loader(v2({"op": "mosaic", "width": 12, "height": 8, "epochs": [1, 2]}), source)
    with pytest.warns(augmill.DataWarning, match="cat/1.jpg") as caught:
        loader.batch([0], 3)
        assert not caught
        loader.batch([0], 2)


@pytest.mark.parametrize(
    "recipe", [v2(FLIP | {"epochs": [3, 1]}), v2(preprocess=[FLIP | {"epochs": 1}]), v2(loader={"validation": [SHAKE]})]
)
def test_a_meaningless_schedule_is_refused(recipe):
    with pytest.raises(augmill.UsageError, match=r"/epochs|/loader/validation/0"):
        augmill.Recipe(recipe)


SIDES = {"classification": 224, "imagenet": 224, "randaugment": 224, "full": 224, "deep": 256, "microscopy": 256}
SIDES |= {"segmentation": 512, "detection": 640, "yolo": 640, "yolo-mosaic": 640, "aerial": 1024}


@pytest.mark.parametrize(("preset", "side"), SIDES.items())
def test_a_preset_gives_held_out_images_one_shape(tmp_path, preset, side):
    for name, size in ("train/a", (9, 9)), ("val/b", (30, 300)), ("val/c", (40, 20)):
        save(tmp_path / f"{name}.png", noise(size=size))
    (batch,) = augmill.Loader(preset, tmp_path, "val")
    assert batch.images.shape == (2, side, side, 3) and batch.sizes == [(30, 300), (40, 20)]


def test_validation_moves_labels_and_a_run_ignores_it(tmp_path):
    source, recipe = yolo(tmp_path / "in", 1), v2(loader={"validation": [SQUARE]})
    (val,), (train,) = (augmill.Loader(augmill.Recipe(recipe), source, split) for split in ("val", "train"))
    assert np.allclose(val.boxes[0][0], np.array([0.1, 0.1, 0.5, 0.6]) * 32) and train.images.shape[1:3] == (340, 300)
    augmill.run(v2(), source, tmp_path / "out")
    augmill.run(recipe, source, tmp_path / "out")
    assert {one["height"] for one in records(tmp_path / "out")} == {340}
