"""The Loader's cache and the reuse of its batches, neither of which may change what a batch holds."""

import os
import subprocess
import sys
import time
from pathlib import Path

import augmill
import numpy as np
import pytest
from augmill._yolo_labels import SourceImages
from made_data import FLIP, SHAKE, SQUARE, class_folders, noise, save, v2, yolo
from PIL import Image

CROP = {"op": "random_resized_crop", "width": 48, "height": 48}  # It draws several decode scales.
HSV = {"op": "hsv", "hue": [-30, 30]}
MOSAIC = {"op": "mosaic", "width": 96, "height": 96, "p": 0.7}


def contents(loader, epochs=range(4)):
    return [
        (batch.names, batch.images.tobytes(), [boxes.tolist() for boxes in batch.boxes])
        for epoch in epochs
        for batch in loader.epoch(epoch)
    ]


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def settle():
    """A file that was written a moment ago is read once more."""
    time.sleep(0.05)


@pytest.mark.parametrize(
    "recipe",
    [
        v2(CROP, FLIP, HSV),
        v2(HSV, SHAKE, SQUARE),  # A colour step that comes first works in place, if it may.
        v2(CROP, HSV, exact=True),
        v2(MOSAIC, CROP, preprocess=[{"op": "resize", "longer": 80}]),
        v2(HSV, SQUARE, tile={"width": 250, "height": 250}),
    ],
    ids=["crop", "colour", "exact", "mosaic", "tiles"],
)
def test_batches_are_equal_with_no_cache_a_full_one_and_a_small_one(tmp_path, recipe):
    source = yolo(tmp_path)
    images, turned = tmp_path / "images/train", Image.Exif()
    turned[0x112] = 6
    Image.open(images / "0.jpg").save(images / "0.jpg", progressive=True)
    Image.open(images / "1.jpg").save(images / "1.jpg", exif=turned)
    for name in "2.png", "3.bmp":
        original = (images / name).with_suffix(".jpg")
        Image.open(original).save(images / name)
        original.unlink()
    none, full, small = (contents(augmill.Loader(recipe, source, cache=cache)) for cache in (False, "1GB", "1.5MB"))
    assert none == full == small


def test_deep_images_are_equal_with_and_without_a_cache(tmp_path):
    for number in range(3):
        save(tmp_path / f"{number}.png", noise(number)[..., 0].astype(np.uint16) * 251)
    recipe = v2({"op": "gamma"}, CROP)
    assert contents(augmill.Loader(recipe, tmp_path)) == contents(augmill.Loader(recipe, tmp_path, cache=False))


def test_damage_below_a_crop_fails_no_sample_with_a_cache_either(tmp_path):
    file = tmp_path / "a.jpg"
    Image.fromarray(noise(size=(200, 400))).save(file, restart_marker_rows=1)
    file.write_bytes(file.read_bytes()[:-3000] + b"\xff\xd9")
    recipe = v2({"op": "crop", "width": 32, "height": 32})
    assert contents(augmill.Loader(recipe, tmp_path)) == contents(augmill.Loader(recipe, tmp_path, cache=False))
    with pytest.raises(augmill.InputError, match="truncated"):
        list(augmill.Loader(v2(), tmp_path))


@pytest.mark.parametrize(("cache", "least", "most"), [("auto", 0, 0.05), (False, 0.95, 1.1), ("1MB", 0.2, 0.9)])
def test_later_epochs_read_only_the_files_that_did_not_fit(tmp_path, cache, least, most):
    source = class_folders(tmp_path, size=(250, 250))
    size = sum(file.stat().st_size for file in source.rglob("*.jpg"))
    settle()
    loader = augmill.Loader(v2(), source, cache=cache, jobs=1)
    contents(loader, [0])
    before = bytes_read()
    contents(loader, [1, 2])
    assert least <= (bytes_read() - before) / (2 * size) <= most


@pytest.mark.parametrize("steps", [[], [{"op": "mixup", "weight": 0.5}]], ids=["alone", "mixed"])
@pytest.mark.parametrize("changed", ["0.bmp", "0.txt"])
def test_a_file_that_changes_is_read_again(tmp_path, steps, changed):
    for number in range(2):
        save(tmp_path / f"{number}.bmp", noise(number))
        save(tmp_path / f"{number}.txt", "0 0.5 0.5 0.2 0.2\n")
    settle()
    loader = augmill.Loader(v2(*steps), tmp_path)
    before, old = contents(loader, [0]), (tmp_path / changed).stat()
    save(tmp_path / changed, noise(9) if changed == "0.bmp" else "0 0.5 0.5 0.4 0.4\n")
    os.utime(tmp_path / changed, ns=(old.st_atime_ns, old.st_mtime_ns))  # The size is the same too.
    assert before != contents(loader, [0]) == contents(augmill.Loader(v2(*steps), tmp_path, cache=False), [0])


@pytest.mark.parametrize("changed", ["image", "mask"])
def test_a_file_that_a_list_names_is_read_again_if_it_changes(tmp_path, changed):
    item = {name: tmp_path / f"{name}.png" for name in ("image", "mask")}
    for file in item.values():
        save(file, noise(0)[..., 0])
    settle()
    loader = augmill.Loader(v2(), [item])
    list(loader)
    save(item[changed], noise(1)[..., 0])
    (batch,) = loader
    assert np.array_equal(getattr(batch, f"{changed}s").squeeze(), noise(1)[..., 0])


def test_the_images_that_ultralytics_lists_are_cached_and_may_have_a_box_in_the_first_pixel(tmp_path):
    save(tmp_path / "0.bmp", noise(0, (400, 400)))
    settle()
    objects = {"cls": np.zeros((1, 1)), "bboxes": np.array([[0.001, 0.001, 0.002, 0.002]]), "segments": []}
    listed = SourceImages([{"im_file": str(tmp_path / "0.bmp"), "shape": (400, 400), **objects}], "detect")
    loader = augmill.Loader(v2(), listed)
    list(loader)
    before = bytes_read()
    assert len(list(loader)) == 1 and bytes_read() - before < 10_000


def test_the_cache_ends_before_the_memory_does(tmp_path):
    save(tmp_path / "0.jpg", np.zeros((2000, 2000, 3), np.uint8))
    for number in range(1, 40):
        os.link(tmp_path / "0.jpg", tmp_path / f"{number}.jpg")
    script = f"""
import augmill, resource, sys
loader = augmill.Loader({v2({"op": "crop", "width": 8, "height": 8})}, sys.argv[1], cache="1TB", jobs=1)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (400 << 20),) * 2)  # The images take 640 MB.
assert sum(map(len, loader)) == 40
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, env=os.environ | {"MALLOC_ARENA_MAX": "1"})


@pytest.mark.parametrize("cache", ["8", "many GB", -1, 2.5])
def test_a_wrong_cache_size_is_refused(tmp_path, cache):
    with pytest.raises(augmill.UsageError, match="cache"):
        augmill.Loader(v2(), class_folders(tmp_path), cache=cache)


@pytest.mark.parametrize(
    "keep", [lambda images: images[1, 3:].T, memoryview, np.from_dlpack], ids=["view", "buffer", "dlpack"]
)
def test_what_is_kept_of_a_batch_is_never_overwritten(tmp_path, keep):
    loader, kept = augmill.Loader(v2(SHAKE), class_folders(tmp_path), batch_size=2, drop_last=True), []
    for epoch in range(8):
        for number, batch in enumerate(loader.epoch(epoch)):
            if (epoch + number) % 3 == 0:
                kept.append((keep(batch.images), np.array(keep(batch.images))))
    assert all(np.array_equal(part, copy) for part, copy in kept)
