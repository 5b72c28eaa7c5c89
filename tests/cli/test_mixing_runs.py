"""Outputs that are made of several inputs are as repeatable as the rest."""

import json
import os
import shutil

import numpy as np
import pytest
from label_tools import pixels, put
from mixing_tools import classes_of_pixels, paint, plain
from runs import counts, images, make_images, manifest, save_noise, share_read, tree

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

MOSAIC = {"op": "mosaic", "width": 48, "height": 40}
RECIPE = {"version": 2, "copies": 2, "pipeline": [MOSAIC, {"op": "mixup", "p": 0.5}, {"op": "affine", "rotate": 9}]}


def sources(out):
    return {one["output"]: {one["input"], *(s["input"] for s in one.get("sources", []))} for one in manifest(out)[1]}


def test_jobs_memory_and_shards_change_nothing(augmill, tmp_path):
    source = paint(tmp_path / "in")
    steps = {**RECIPE, "pipeline": [{"op": "copy_paste"}, *RECIPE["pipeline"]]}
    flags = "--annotations", source / "labels.json"
    augmill("run", steps, source, tmp_path / "one", *flags, "--jobs", 1)
    augmill("run", steps, source, tmp_path / "many", *flags, "--jobs", 4, "--max-memory", "1MB")
    for shard in range(3):
        augmill("run", steps, source, tmp_path / "shards", *flags, "--shard", f"{shard}/3")
    augmill("merge", tmp_path / "shards")
    assert tree(tmp_path / "one") == tree(tmp_path / "many") == tree(tmp_path / "shards")


def test_shards_merge_their_weights(augmill, tmp_path):
    source = make_images(tmp_path / "in")
    augmill("run", RECIPE, source, tmp_path / "one", "--labels", "folders")
    for shard in range(2):
        augmill("run", RECIPE, source, tmp_path / "shards", "--labels", "folders", "--shard", f"{shard}/2")
    augmill("merge", tmp_path / "shards")
    assert "metadata.jsonl" in tree(tmp_path / "one")
    assert tree(tmp_path / "one") == tree(tmp_path / "shards")


def test_a_changed_partner_remakes_just_the_outputs_that_show_it(augmill, tmp_path):
    source, out = make_images(tmp_path / "in", 15), tmp_path / "out"
    augmill("run", RECIPE, source, out)
    assert counts(augmill("run", RECIPE, source, out, "--json"), "written") == (0,)
    showing = sum("a/3.jpg" in used for used in sources(out).values())
    save_noise(source / "a/3.jpg", 99)
    assert counts(augmill("run", RECIPE, source, out, "--json"), "written") == (showing,)
    augmill("run", RECIPE, source, tmp_path / "fresh")
    assert 2 < showing < 30 and tree(out) == tree(tmp_path / "fresh")


def test_changed_labels_of_a_partner_are_noticed(augmill, tmp_path):
    for name in "abc":
        put(tmp_path / f"in/images/{name}.png", (40, 40))
        put(tmp_path / f"in/labels/{name}.txt", "0 0.5 0.5 0.5 0.5\n")
    augmill("run", RECIPE, tmp_path / "in", tmp_path / "out", "--labels", "yolo")
    put(tmp_path / "in/labels/b.txt", "0 0.5 0.5 0.8 0.8\n")
    for name in "out", "fresh":
        augmill("run", RECIPE, tmp_path / "in", tmp_path / name, "--labels", "yolo")
    assert tree(tmp_path / "out") == tree(tmp_path / "fresh")


def test_a_new_file_changes_few_outputs(augmill, tmp_path):
    source = make_images(tmp_path / "in", 100, (8, 8))
    steps = {"version": 2, "pipeline": [MOSAIC]}
    augmill("run", steps, source, tmp_path / "out")
    save_noise(source / "a/new.jpg")
    (written,) = counts(augmill("run", steps, source, tmp_path / "out", "--json"), "written")
    assert 1 <= written <= 15


def test_replay_makes_the_same_bytes_or_names_the_partner_that_changed(augmill, tmp_path):
    source, out = make_images(tmp_path / "in"), tmp_path / "out"
    augmill("run", RECIPE, source, out)
    record = manifest(out)[1][0]
    augmill("replay", out, record["output"], "--input", source, "-o", tmp_path / "again.jpg")
    assert (tmp_path / "again.jpg").read_bytes() == (out / record["output"]).read_bytes()
    partner = record["sources"][0]["input"]
    save_noise(source / partner, 99)
    done = augmill("replay", out, record["output"], "--input", source, "-o", tmp_path / "other.jpg", code=1)
    assert partner in done.stderr


def test_preview_shows_partners(augmill, tmp_path):
    source = plain(tmp_path / "in", [f"{k}.png" for k in range(4)], (64, 64))
    augmill("preview", {"version": 2, "pipeline": [MOSAIC]}, source, "-o", tmp_path / "sheet.png", "--rows", 1)
    found = classes_of_pixels(pixels(tmp_path / "sheet.png")[..., :3])
    assert all((found == k).sum() > 100 for k in range(4))


def test_a_held_out_image_is_never_mixed(augmill, tmp_path):
    for number in range(8):
        save_noise(tmp_path / "in" / ("train", "val")[number % 2] / "cat" / f"{number}.jpg", number)
    augmill("run", RECIPE, tmp_path / "in", tmp_path / "out", "--labels", "folders")
    for output, used in sources(tmp_path / "out").items():
        assert len(used) == 1 if output.startswith("val/") else all(name.startswith("train/") for name in used)


@pytest.mark.parametrize("keep", [0, 700], ids=["empty", "cut short"])
def test_a_partner_that_cannot_be_read_is_named_and_another_taken(augmill, tmp_path, keep):
    source = make_images(tmp_path / "in", 6, (48, 48))
    shutil.copytree(source, tmp_path / "without")
    (tmp_path / "without/a/3.jpg").unlink()
    os.truncate(source / "a/3.jpg", keep)
    assert "a/3.jpg" in augmill("run", RECIPE, source, tmp_path / "out", code=1).stderr
    augmill("run", RECIPE, tmp_path / "without", tmp_path / "wanted")
    assert images(tmp_path / "out") == images(tmp_path / "wanted")


def test_mixing_runs_with_the_double_of_cann(augmill, program, tmp_path):
    source = plain(tmp_path / "in", [f"{k}.png" for k in range(4)], (64, 64))
    environment = os.environ | {"ASCEND_HOME_PATH": str(program.parent / "cann_double/classic")}
    steps = {"version": 2, "pipeline": [MOSAIC, {"op": "flip"}]}
    done = augmill("run", steps, source, tmp_path / "device", "--device", "ascend", env=environment)
    augmill("run", steps, source, tmp_path / "cpu")
    assert "mixing" in done.stdout + done.stderr
    for name in images(tmp_path / "cpu"):
        assert abs(pixels(tmp_path / "cpu" / name) - pixels(tmp_path / "device" / name).astype(int)).max() <= 2


def test_mixed_16_bit_images_get_their_index(augmill, tmp_path):
    for number in range(3):
        put(tmp_path / f"deep/{number}.png", np.full((30, 40), 9000 * (number + 1), np.uint16))
        put(tmp_path / f"deep/{number}.txt", f"0 0.{2 * number + 2} 0.5 0.1 0.4\n")
    augmill("run", {"pipeline": [{"op": "mixup"}]}, tmp_path / "deep", tmp_path / "out", "--labels=yolo", "--to=coco")
    assert len(json.loads((tmp_path / "out/annotations/instances_train.json").read_text())["annotations"]) == 6


def test_mosaics_of_tiles_read_an_image_a_few_times_though_the_cache_is_too_small(augmill, tmp_path):
    files = [put(tmp_path / f"scenes/{number}.bmp", (640, 640)) for number in range(2)]
    recipe = {"tile": {"width": 128, "height": 128}, "pipeline": [{"op": "mosaic", "width": 16, "height": 16}]}
    call = "run", recipe, tmp_path / "scenes", tmp_path / "out", "--max-memory=1MB"
    assert share_read(files[0].parent, lambda: augmill(*call)) < 3
