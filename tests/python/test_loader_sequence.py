"""A Python sequence as the source of a Loader."""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import Counter

import augmill
import numpy as np
import pytest
from made_data import FLIP, SHAKE, SQUARE, noise, save, v2
from PIL import Image


class Counted:
    def __init__(self, size, make):
        self.size, self.make, self.calls = size, make, Counter()

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        self.calls[index] += 1
        return self.make(index)


def png(pixels):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def test_every_form_of_an_image_gives_the_same_pixels(tmp_path):
    pixels = noise()
    save(tmp_path / "a.png", pixels)
    forms = [
        pixels,
        np.asfortranarray(pixels),
        pixels.transpose(2, 0, 1),
        png(pixels),
        {"bytes": png(pixels), "path": "x"},
    ]
    forms += [
        tmp_path / "a.png",
        str(tmp_path / "a.png"),
        Image.fromarray(pixels),
        Image.fromarray(pixels).convert("RGBA"),
    ]
    palette = Image.fromarray(pixels).convert("P")
    items = [
        (form, index) if index % 2 else {"image": form, "label": index} for index, form in enumerate([*forms, palette])
    ]
    (batch,) = augmill.Loader(v2(FLIP), items, shuffle=False)
    assert np.array_equal(batch.images[:, :, ::-1], [pixels] * len(forms) + [palette.convert("RGB")])
    assert batch.labels.tolist() == list(map(int, batch.names)) == list(range(len(items)))


def test_labels_move_as_in_a_call_of_the_recipe():
    recipe = augmill.Recipe(v2(FLIP, SHAKE, SQUARE))
    labels = {"boxes": [[5, 5, 30, 25], [20, 10, 50, 30]], "labels": [1, 0], "mask": noise()[..., 0] % 3}
    labels["keypoints"] = [[[10, 10, 2], [20, 20, 1]], [[30, 15, 2], [0, 0, 0]]]
    items = [{"image": noise(index), **labels} for index in range(3)]
    (batch,) = augmill.Loader(recipe, items, classes=["a", "b"], flip_idx=[1, 0]).epoch(4)
    for place, name in enumerate(batch.names):
        wanted = recipe(**items[int(name)], key=name, copy=4, flip_idx=[1, 0])
        for field in "boxes", "labels", "keypoints":
            assert np.allclose(getattr(batch, field)[place], getattr(wanted, field))
        assert np.array_equal(batch.images[place], wanted.image) and np.array_equal(batch.masks[place], wanted.mask)


def test_a_target_may_be_a_mask_names_or_objects():
    mask = noise()[..., 0] % 3
    (batch,) = augmill.Loader(
        v2(FLIP), [(noise(), Image.fromarray(mask)), (noise(), mask.astype(int)), (noise(), png(mask))]
    )
    assert np.array_equal(batch.masks, [mask[:, ::-1]] * 3)
    (batch,) = augmill.Loader(v2(), [(noise(), ["dog", "cat"])], classes=["cat", "dog"])
    assert batch.labels[0].tolist() == [1, 0]
    (batch,) = augmill.Loader(
        v2(), [{"image": noise(), "objects": {"bbox": [[2, 3, 9, 9]], "category": [4]}}], box_format="xywh"
    )
    assert (batch.boxes[0].tolist(), batch.labels[0].tolist()) == ([[2, 3, 11, 12]], [4])
    corners = np.array([[[10, 0], [64, 10], [62, 20], [8, 10]]])
    (batch,) = augmill.Loader(v2(FLIP), [{"image": noise(), "oriented_boxes": corners}])
    assert sorted(batch.objects.points.tolist()) == sorted((corners[0] * (-1, 1) + (60, 0)).tolist())


def test_booleans_are_a_flag_for_each_class():
    (batch,) = augmill.Loader(v2(), [(noise(), [False, True]), (noise(), [False, False])], shuffle=False)
    assert [labels.tolist() for labels in batch.labels] == [[1], []]


def test_no_other_key_stands_in_for_the_label_column():
    with pytest.raises(augmill.UsageError, match="'species', but the item has no such key"):
        augmill.Loader(v2(), [{"image": noise(), "label": 1}], label_column="species")


def test_items_are_read_when_needed_and_again_in_each_epoch_unless_cached():
    items = Counted(50, lambda index: (noise(index, (4, 4)), index % 2))
    loader = augmill.Loader(v2(), items)
    assert set(items.calls) == {0}
    for cached, times in (loader, 2), (augmill.Loader(v2(), items, cache="10MB"), 1):
        items.calls.clear()
        assert len([*cached, *cached]) == 4 and items.calls == dict.fromkeys(range(50), times)


def test_a_random_item_is_drawn_anew_in_each_epoch_of_mixing():
    items = Counted(3, lambda index: (np.full((4, 4, 3), items.calls[index], np.uint8), index))
    loader = augmill.Loader(v2({"op": "mixup"}), items)
    (first,), (second,) = loader, loader
    assert second.images.mean() > first.images.mean() + 0.5 and second.weights.shape == (3, 3)


def test_a_state_fits_the_same_list_under_any_cache_and_no_other_list():
    state = augmill.Loader(v2(), [noise(0), noise(1)], cache="1MB").state_dict()
    augmill.Loader(v2(), [noise(0), noise(1)], cache=False).load_state_dict(state)
    with pytest.raises(augmill.UsageError, match="another dataset"):
        augmill.Loader(v2(), [noise(2), noise(3)]).load_state_dict(state)


def test_the_dataset_keys_apply():
    items = [(noise(index, (8, 8)), int(index < 5)) for index in range(20)]
    recipe = v2(split={"val": 0.2}, balance={"per_class": "max"}, classes={"rename": {"b": "c"}})
    train, val = (augmill.Loader(recipe, items, split, classes=["a", "b"]) for split in ("train", "val"))
    (batch,), (held_out,) = train, val
    assert train.classes == ["a", "c"] and Counter(batch.labels.tolist()) == {0: 12, 1: 12}
    assert len(held_out) == 4 and not set(held_out.names) & set(batch.names)


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ((b"no image", 0), "item 1: "),
        (("missing.jpg", 0), r"item 1 \(missing.jpg\): .*No such file"),
        ((noise(), 5), "item 1: the label 5 is not the index of one of the 2 classes"),
        ((noise(), -1), "item 1: a label must be a class index from 0"),
        ((noise(), "cow"), "item 1: the label 'cow' names no class"),
        ((7, 0), "item 1: TypeError: an image must be"),
        ({"image": noise(), "boxes": [[1, 1, 9, 9]]}, r"item 1: its labels \(objects\) differ"),
        ({"image": noise(), "bbox": [[1, 1, 9, 9]]}, "item 1: .*'bbox'"),
        ((noise().astype(np.uint16), 0), r"item 0 is \(40, 60, 3\) of uint8 and item 1 is \(40, 60, 3\) of uint16"),
    ],
    ids=range(9),
)
def test_a_wrong_item_is_named(item, words):
    with pytest.raises(augmill.InputError, match=words):
        list(augmill.Loader(v2(), [(noise(), 0), item], shuffle=False, classes=["a", "b"]))


def test_an_exception_of_the_sequence_is_the_cause_or_is_skipped():
    items = Counted(3, lambda index: (noise(), 2 // index))
    with pytest.raises(augmill.InputError, match="item 0: ZeroDivisionError") as caught:
        list(augmill.Loader(v2(), items))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.warns(augmill.DataWarning, match="skipped item 0"):
        (batch,) = augmill.Loader(v2(), items, skip_damaged=True, shuffle=False)
    assert batch.labels.tolist() == [2, 1]


def test_epochs_survive_the_end_of_others_a_pickle_and_a_fork():
    loader = augmill.Loader(v2({"op": "mixup"}), [(noise(index), 0) for index in range(12)], batch_size=1, cache=False)
    wanted = [batch.images.tobytes() for batch in pickle.loads(pickle.dumps(loader))]
    for batch, pixels in zip(loader, wanted, strict=True):
        next(loader.epoch(1))
        assert batch.images.tobytes() == pixels
        if batch.index == 1:
            if (child := os.fork()) == 0:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(20)
                os._exit([batch.images.tobytes() for batch in loader.epoch(0)] != wanted)
            assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("recipe", [v2(), v2(balance={"per_class": 3})], ids=["epoch", "planning"])
def test_ctrl_c_does_not_wait_for_an_item(recipe):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    released = threading.Event()

    def make(index):
        if index == 2:
            os.kill(os.getpid(), signal.SIGINT)
            assert released.wait(60)
        return noise(), 0

    with pytest.raises(KeyboardInterrupt):
        list(augmill.Loader(recipe, Counted(4, make)))
    released.set()


def test_a_program_ends_while_its_loader_waits_for_an_item():
    program = """
import time, augmill, numpy
class Slow:
    def __len__(self): return 9
    def __getitem__(self, index):
        while index > 1: time.sleep(0.001)
        return numpy.zeros((4, 4), "uint8")
batches = iter(augmill.Loader({}, Slow(), batch_size=1, shuffle=False, jobs=1))
next(batches), next(batches)
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_one_hot_labels_of_two_classes_are_not_taken_for_both():
    def labels(*targets, **options):
        items = [(np.zeros((4, 4, 3), np.uint8), target) for target in targets]
        (batch,) = augmill.Loader({}, items, shuffle=False, **options)
        return [sorted(own.tolist()) for own in batch.labels]

    for targets in ([0, 1], [1, 0]), (np.eye(2)[0], np.ones(2)):
        with pytest.raises(augmill.UsageError, match="one-hot"):
            labels(*targets)
    assert labels([False, True], [True, True]) == [[1], [0, 1]]
    assert labels([0, 1], [1]) == [[0, 1], [1]]
    assert labels([0, 1], classes=["a", "b", "c"]) == [[0, 1]]
