"""The Loader, and run and inspect from Python."""

import json
import os
import signal
import threading
import time
from collections import Counter
from pathlib import Path

import augmill
import numpy as np
import pytest
from made_data import FLIP, SHAKE, SQUARE, class_folders, command, label_rows, noise, records, save, v2, yolo

PRESETS = [file.stem for file in (Path(augmill.__file__).parent / "share/augmill/configs").glob("*.json")]
PRESETS.remove("recipe.schema")


def names_of(batches):
    return [name for batch in batches for name in batch.names]


def threads():
    return len(os.listdir("/proc/self/task"))


@pytest.mark.filterwarnings("ignore::augmill.DataWarning")
@pytest.mark.parametrize("preset", sorted(PRESETS))
def test_epoch_k_is_copy_k_of_a_run(tmp_path, preset):
    source, out = yolo(tmp_path / "in"), tmp_path / "out"
    command("run", preset, source, out, "--copies", 2, "--set", "/output/format=npy")
    made = {(one["input"], one["copy"], *one.get("tile", [])[:2]): one for one in records(out)}
    loader, checked = augmill.Loader(preset, source, batch_size=1), 0
    for epoch in range(2):
        for batch in loader.epoch(epoch):
            record = made[(batch.names[0], epoch, *(batch.tiles[0] or ())[:2])]
            assert np.array_equal(batch.images[0], np.load(out / record["output"]))
            rows = list(label_rows(out, record))
            assert batch.labels[0].tolist() == [label for label, _ in rows]
            boxes = np.reshape([[*points.min(0), *points.max(0)] for _, points in rows], (-1, 4))
            assert np.allclose(batch.boxes[0], boxes, atol=0.01)
            checked += 1
    assert checked == sum(one["copy"] >= 0 for one in made.values()) >= 12


def test_the_order_is_a_function_of_seed_and_epoch(tmp_path):
    source = class_folders(tmp_path)

    def epoch(number, seed=0, **options):
        return list(augmill.Loader(v2(SHAKE, seed=seed), source, **{"batch_size": 4} | options).epoch(number))

    first, again = epoch(1), epoch(1, jobs=5, batch_size=3, prefetch=1)
    assert [len(batch) for batch in first] == [4, 4, 3]
    assert names_of(first) == names_of(again) and np.array_equal(
        *(np.concatenate([b.images for b in e]) for e in (first, again))
    )
    assert names_of(epoch(2)) != names_of(first) != names_of(epoch(1, seed=1))
    assert names_of(epoch(1, shuffle=False)) == sorted(names_of(first))
    assert len(names_of(epoch(1, drop_last=True))) == 8
    assert all(batch.labels.tolist() == [name.startswith("dog") for name in batch.names] for batch in first)


def test_ranks_get_disjoint_parts_of_equal_length(tmp_path):
    loaders = [
        augmill.Loader(v2(), class_folders(tmp_path), rank=rank, world_size=3, batch_size=2) for rank in range(3)
    ]
    parts = [names_of(loader.epoch(0)) for loader in loaders]
    assert [len(part) for part in parts] == [3, 3, 3] and len({name for part in parts for name in part}) == 9
    assert [(len(loader), loader.num_images, loader.classes) for loader in loaders] == [(2, 3, ["cat", "dog"])] * 3


def test_a_split_is_that_of_a_run_and_only_train_is_augmented_and_balanced(tmp_path):
    source = class_folders(tmp_path / "in", [("cat", 15), ("dog", 5)])
    recipe = v2(SHAKE, split={"train": 0.8, "val": 0.2}, balance={"per_class": "max"}, preprocess=[SQUARE])
    augmill.run(recipe, source, tmp_path / "out")
    held_out = [one["input"] for one in records(tmp_path / "out") if one["split"] == "val"]
    val = augmill.Loader(recipe, source, split="val", shuffle=False)
    (one,), (other,) = val, val
    assert one.names == held_out and np.array_equal(one.images, other.images)
    (train,) = augmill.Loader(recipe, source).epoch(1)
    assert Counter(train.labels.tolist()) == {0: 12, 1: 12} and not set(train.names) & set(held_out)
    assert len({image.tobytes() for image in train.images}) == 24


def test_mixed_classes_have_weights(tmp_path):
    for value, name in enumerate(["black", "white"]):
        save(tmp_path / name / "a.png", np.full((8, 8, 3), 255 * value, np.uint8))
    (batch,) = augmill.Loader(v2({"op": "mixup", "alpha": 1}), tmp_path)
    assert np.allclose(batch.weights[:, 1], batch.images.mean((1, 2, 3)) / 255, atol=0.005)
    assert np.allclose(batch.weights.sum(1), 1)


def test_masks_and_pairs_follow(tmp_path):
    mask, depth = noise()[..., 0] % 5, noise()[..., 1].astype(np.uint16) * 200
    for name, content in ("images", noise()), ("masks", mask), ("far", depth):
        save(tmp_path / name / "a.png", content)
    (batch,) = augmill.Loader(
        v2(FLIP), tmp_path / "images", masks=tmp_path / "masks", pairs={"d": f"{tmp_path}/far:nearest"}
    )
    assert np.array_equal(batch.masks[0], mask[:, ::-1]) and np.array_equal(batch.pairs["d"][0, ..., 0], depth[:, ::-1])


def test_masks_with_a_legend_hold_indexes_into_the_classes(tmp_path):
    ids = np.repeat(np.repeat(np.array([[0, 2, 1]], np.uint8), 20, 1), 40, 0)
    save(tmp_path / "images/a.png", noise())
    save(tmp_path / "masks/a.png", np.array([(64, 0, 128), (128, 64, 128), (0, 0, 0)], np.uint8)[ids])
    (tmp_path / "class_dict.csv").write_text("name,r,g,b\nCar,64,0,128\nRoad,128,64,128\nVoid,0,0,0\n")
    loader = augmill.Loader(v2(FLIP), tmp_path)
    (batch,) = loader
    assert list(loader.classes) == ["Car", "Road", "Void"] and np.array_equal(batch.masks[0], ids[:, ::-1])


@pytest.mark.parametrize("to", ["coco", "voc", "labelme", "csv", "dota"])
def test_every_format_gives_the_same_boxes_and_classes(tmp_path, to):
    source = yolo(tmp_path / "in")
    augmill.run(v2(), source, tmp_path / "other", to=to)
    one, other = (augmill.Loader(v2(SQUARE), place, shuffle=False) for place in (source, tmp_path / "other"))
    (a,), (b,) = one, other
    assert (
        other.classes == ["a", "b", "c"] and np.array_equal(a.labels, b.labels) and np.array_equal(a.images, b.images)
    )
    assert to == "dota" or np.allclose(a.boxes, b.boxes, atol=0.1)


def test_a_damaged_file_raises_by_name_or_is_skipped(tmp_path):
    source = class_folders(tmp_path)
    (whole,) = augmill.Loader(v2(), source, shuffle=False)
    (source / "cat/2.jpg").write_bytes((source / "cat/2.jpg").read_bytes()[:900])
    with pytest.raises(augmill.InputError, match=r"cat/2\.jpg: truncated"):
        list(augmill.Loader(v2(), source))
    with pytest.warns(augmill.DataWarning, match=r"skipped cat/2\.jpg"):
        (batch,) = augmill.Loader(v2(), source, shuffle=False, skip_damaged=True)
    assert np.array_equal(batch.images, np.delete(whole.images, 2, 0)) and len(batch.labels) == 10


@pytest.mark.parametrize(
    ("other", "words"), [(noise(size=(9, 9)), '"op": "resize"'), (noise()[..., 0], '"mode": "rgb"')]
)
def test_unlike_images_say_what_the_recipe_lacks(tmp_path, other, words):
    save(tmp_path / "a.png", noise())
    save(tmp_path / "b.png", other)
    with pytest.raises(augmill.InputError, match=rf"(?s)a\.png.*b\.png.*{words}"):
        list(augmill.Loader(v2(), tmp_path, shuffle=False))


@pytest.mark.parametrize(
    "options",
    [{"split": "val"}, {"batch_size": 0}, {"rank": 1}, {"world_size": 99}, {"jobs": -1}, {"labels": "yolo2"}],
    ids=str,
)
def test_a_wrong_call_is_refused(tmp_path, options):
    with pytest.raises(augmill.UsageError):
        augmill.Loader(v2(), class_folders(tmp_path), **options)


def test_an_unknown_or_mistyped_argument_is_named(tmp_path):
    for name, value in ("lables", "yolo"), ("batch_size", "3"), ("batch_size", None), ("split", None):
        with pytest.raises(TypeError, match=name):
            augmill.Loader(v2(), tmp_path, **{name: value})


def test_leaving_an_epoch_ends_its_threads(tmp_path):
    loader, before = augmill.Loader(v2(), class_folders(tmp_path), batch_size=1, jobs=2), threads()
    for _ in loader.epoch(0):
        during = threads()
        break
    time.sleep(0.05)  # A thread that has been joined is listed for a moment longer.
    assert during >= before + 1 and threads() <= before


@pytest.mark.parametrize("through", ["loader", "run"])
def test_ctrl_c_stops_the_work(tmp_path, through):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell has its background jobs ignore it.
    source = class_folders(tmp_path / "in")
    endless = v2(SHAKE, SQUARE, balance={"per_class": 300_000})
    loader, before = augmill.Loader(endless, source, batch_size=60_000, prefetch=1), threads()
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        list(loader) if through == "loader" else augmill.run(endless, source, tmp_path / "out")
    timer.join()
    time.sleep(0.05)
    assert threads() <= before


def test_a_child_may_drop_an_epoch_of_its_parent_and_begin_its_own(tmp_path):
    loader = augmill.Loader(v2(), class_folders(tmp_path), batch_size=1)
    batches = loader.epoch(0)
    next(batches)
    if (child := os.fork()) == 0:
        signal.alarm(20)
        del batches
        os._exit(len(list(loader.epoch(1))))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 11


@pytest.mark.parametrize("keys", [{"pipeline": [{"op": "mixup"}]}, {"tile": {"width": 200, "height": 200}}])
def test_a_child_does_not_wait_for_a_sample_that_its_parent_was_loading(tmp_path, keys):
    for number in range(8):
        save(tmp_path / f"{number}.png", np.random.default_rng(number).integers(0, 256, (400, 400, 3), np.uint8))
    for _ in range(3):
        loader = augmill.Loader(keys, tmp_path, batch_size=1, jobs=2, prefetch=8)
        running = loader.epoch(0)
        next(running)
        if (child := os.fork()) == 0:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(len(list(loader.epoch(1))))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == len(loader)


def test_a_mixed_image_that_is_replaced_keeps_its_box_on_its_pixels(tmp_path):
    def write(name, left):
        image = np.zeros((32, 32, 3), np.uint8)
        image[8:16, left : left + 8] = 255
        save(tmp_path / f"{name}.png", image)
        (tmp_path / f"{name}.txt").write_text(f"0 {(left + 4) / 32} 0.375 0.25 0.25\n")

    for name in "ab":
        write(name, 2)
    loader = augmill.Loader({"pipeline": [{"op": "mixup", "weight": 0.5}]}, tmp_path, batch_size=2)
    list(loader.epoch(0))
    write("a", 20)
    [batch] = loader.epoch(1)
    for image, boxes in zip(batch.images, batch.boxes, strict=True):
        assert min(image[y0:y1, x0:x1].min() for x0, y0, x1, y1 in np.round(boxes).astype(int)) > 120


def test_run_deletes_stale_outputs_unless_prune_is_false(tmp_path):
    source = class_folders(tmp_path / "in")
    augmill.run({}, source, tmp_path / "out")
    next(source.glob("cat/*")).unlink()
    with pytest.warns(augmill.DataWarning, match="stale"):
        assert augmill.run({}, source, tmp_path / "out", prune=False)["stale"] == 1
    assert augmill.run({}, source, tmp_path / "out")["pruned"] == 1


def test_memory_is_flat_over_fifty_epochs(tmp_path):
    loader, pages = augmill.Loader("yolo-mosaic", yolo(tmp_path), batch_size=2), []
    for epoch in range(50):
        assert len(names_of(loader.epoch(epoch))) == 6
        pages.append(int(Path("/proc/self/statm").read_text().split()[1]))
    # One epoch's images are 7 MB, so keeping them would add 200.
    assert (min(pages[40:]) - max(pages[:10])) * os.sysconf("SC_PAGE_SIZE") < 20e6


def test_run_and_inspect_return_what_the_program_prints(tmp_path):
    source = class_folders(tmp_path / "in")
    (source / os.fsdecode(b"cat/\xff.jpg")).write_text("no image")
    assert augmill.inspect(source) == json.loads(command("inspect", source, "--json", code=1))
    with pytest.warns(augmill.DataWarning, match="1 of the files failed"):
        summary = augmill.run("resize", source, tmp_path / "out")
    printed = json.loads(command("run", "resize", source, tmp_path / "again", "--json", code=1))
    for one in summary, printed:
        del one["seconds"], one["stage_seconds"]
    assert summary == printed and summary["written"] == 11


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"labels": "folders", "voc_zero_based": True}, "voc_zero_based=True can be used only with labels='voc'"),
        ({"images": "none/{id}.png"}, r"images='none/\{id\}.png'.* the input"),
        ({"split": "tarin"}, 'split must be "train", "val" or "test"'),
        ({"object_masks": "index"}, "object_masks needs objects"),
    ],
    ids=range(4),
)
def test_an_error_names_arguments_and_no_flags(tmp_path, options, words):
    with pytest.raises(augmill.UsageError, match=f"(?s){words}"):
        augmill.Loader(v2(), class_folders(tmp_path), **options)
