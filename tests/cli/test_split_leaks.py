"""`split` keeps related images together."""

import collections
import json

import numpy as np
import pytest
from label_tools import put
from photo_tools import COPIES, photographs
from PIL import Image
from runs import manifest, tree

HALVES = {"split": {"val": 0.5}}


def splits_by_source(output):
    """An input is called SOURCE-ANYTHING."""
    splits = collections.defaultdict(set)
    for record in manifest(output)[1]:
        splits[record["input"].split("/")[-1].split("-")[0]].add(record["split"])
    return splits


def count_sources(output):
    """The sources in each split. None is in two."""
    splits = splits_by_source(output)
    assert all(len(where) == 1 for where in splits.values()), splits
    return collections.Counter(where.pop() for where in splits.values())


def put_with_copies(folder, *kinds):
    for number, photo in enumerate(photographs()):
        put(folder / f"{number}-original.png", photo)
        for kind in kinds:
            put(folder / f"{number}-{kind}.jpg", COPIES[kind](photo))
    return folder


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_stays_with_its_photograph(augmill, tmp_path, kind):
    done = augmill("run", HALVES, put_with_copies(tmp_path / "in", kind), tmp_path / "out")
    assert count_sources(tmp_path / "out") == {"train": 8, "val": 8}
    assert "32 related images together, in 16 groups" in done.stderr


def test_a_16_bit_copy_stays_with_its_photograph(augmill, tmp_path):
    for number, photo in enumerate(photographs()):
        put(tmp_path / f"in/{number}-12bit.png", np.asarray(photo.convert("L"), np.uint16) * 16)
    augmill("run", HALVES, put_with_copies(tmp_path / "in"), tmp_path / "out", "--labels=none")
    assert count_sources(tmp_path / "out") == {"train": 8, "val": 8}


def test_near_duplicates_can_be_turned_off(augmill, tmp_path):
    recipe = {"split": {"val": 0.5, "near_duplicates": False}}
    augmill("run", recipe, put_with_copies(tmp_path / "in", "gray"), tmp_path / "out")
    assert {"train", "val"} in splits_by_source(tmp_path / "out").values()


def test_the_split_is_the_same_for_any_jobs_and_shards(augmill, tmp_path):
    source = put_with_copies(tmp_path / "in", "halved", "mirrored")
    recipe = HALVES | {"exclude": ["blank"]}
    augmill("run", recipe, source, tmp_path / "whole", "-j1")
    for shard in range(3):
        augmill("run", recipe, source, tmp_path / "parts", "-j3", "--shard", f"{shard}/3")
    augmill("merge", tmp_path / "parts")
    assert tree(tmp_path / "parts") == tree(tmp_path / "whole")


def test_the_frames_of_a_pan_form_a_chain(augmill, tmp_path):
    for clip, photo in enumerate(photographs()[:4]):
        scene = photo.resize((400, 200))
        for frame in range(40):
            put(tmp_path / f"in/{clip}-{frame * 7 % 40}.jpg", scene.crop((frame, 0, frame + 300, 200)))
    augmill("run", HALVES, tmp_path / "in", tmp_path / "out")
    assert count_sources(tmp_path / "out") == {"train": 2, "val": 2}


def test_the_scenes_of_a_fixed_camera_are_split_and_their_copies_are_not(augmill, tmp_path):
    table = Image.eval(photographs()[4], lambda level: 100 + level // 2)
    for number in range(48):
        scene, x, y = table.copy(), 10 + number % 8 * 18, 8 + number // 8 * 18
        scene.paste((20, 20, 20), (x, y, x + 7, y + 7))
        put(tmp_path / f"in/{number}-original.png", scene)
        put(tmp_path / f"in/{number}-saved.jpg", scene)
    augmill("run", HALVES, tmp_path / "in", tmp_path / "out")
    assert count_sources(tmp_path / "out") == {"train": 24, "val": 24}


def test_groups_get_their_fraction_without_stratify(augmill, tmp_path):
    for number in range(300):
        put(
            tmp_path / f"in/{number // 5}-jpg.rf.{number:08x}.png",
            np.random.default_rng(number).integers(0, 256, (8, 8), np.uint8),
        )
    augmill("run", {"split": {"val": 0.5, "stratify": False}}, tmp_path / "in", tmp_path / "out")
    assert 20 <= count_sources(tmp_path / "out")["val"] <= 40


@pytest.mark.parametrize("seed", range(8))
def test_train_gets_every_class(augmill, tmp_path, seed):
    rng = np.random.default_rng(seed)
    sizes = [5, *rng.integers(1, 3, 5)]
    for name, size in enumerate(sizes):
        for number in range(size):
            put(tmp_path / f"in/class{name}/{name}x{number}.png", rng.integers(0, 256, (8, 8), np.uint8))
    augmill("run", {"seed": seed, "split": {"val": 0.3 + seed / 20}}, tmp_path / "in", tmp_path / "out")
    assert len({path.parent for path in (tmp_path / "out/train").rglob("*.png")}) == len(sizes)


CROPS = {
    "copies": 2,
    "keep_original": True,
    "pipeline": [{"op": "crop", "width": 60, "height": 60, "position": "random"}],
}
TILES = {"tile": {"width": 80, "height": 60}}


@pytest.mark.parametrize("runs", [[CROPS], [TILES], [TILES, CROPS]])
def test_the_outputs_of_one_image_stay_together(augmill, tmp_path, runs):
    source = put_with_copies(tmp_path / "in")
    for number, recipe in enumerate([*runs, HALVES]):
        augmill("run", recipe, source, source := tmp_path / f"out{number}")
    assert count_sources(source) == {"train": 8, "val": 8}


def test_a_large_group_is_named_and_an_empty_split_is_refused(augmill, tmp_path):
    for kind, copy in COPIES.items():
        put(tmp_path / f"in/{kind}.jpg", copy(photographs()[0]))
    refusal = augmill("run", HALVES, tmp_path / "in", tmp_path / "out", code=2).stderr
    assert "9 of the 9 images" in refusal and '"near_duplicates": false' in refusal
    assert not (tmp_path / "out").exists()
    put(tmp_path / "in/other.jpg", photographs()[5])
    (warning,) = json.loads(augmill("run", HALVES, tmp_path / "in", tmp_path / "out", "--json").stdout)["warnings"]
    assert "9 of the 10 images" in warning and "brightened.jpg" in warning


def test_the_frames_of_a_video_stay_together_however_the_camera_moves(augmill, tmp_path):
    for number, photo in enumerate(photographs()):
        put(tmp_path / f"in/clip{number % 4}-frame{number:03}.jpg", photo)
    augmill("run", HALVES, tmp_path / "in", tmp_path / "out")
    assert count_sources(tmp_path / "out") == {"train": 2, "val": 2}


def test_a_pair_is_not_blamed_for_what_small_classes_cause(augmill, tmp_path):
    for number, folder in enumerate("aaaabbb"):
        put(tmp_path / f"in/{folder}/{number}.png", photographs()[max(number, 1)])
    done = augmill("run", {"split": {"val": 0.2, "test": 0.2}}, tmp_path / "in", tmp_path / "out")
    assert "2 related images together" in done.stderr
    assert "warning" not in done.stderr
