"""Whatever a job of version 2 joins, it gives one result. AUGMILL_SEEDS=N tries more jobs."""

import os

import numpy as np
import pytest
from dataset_jobs import deep_job, labelled_job
from dataset_tools import read_dataset
from label_tools import pixels
from runs import counts, manifest, tree

SEEDS = range(int(os.environ.get("AUGMILL_SEEDS", "12")))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("make_job", [labelled_job, deep_job])
def test_jobs_shards_reruns_and_replay_agree(augmill, tmp_path, make_job, seed):
    recipe, source, *flags = make_job(seed, tmp_path / "in")
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    augmill("run", recipe, source, whole, *flags, "-j", 3)
    for shard in "0/2", "1/2":
        augmill("run", recipe, source, parts, *flags, "--shard", shard, "-j", 1)
    augmill("merge", parts)
    assert tree(parts) == tree(whole)
    assert counts(augmill("run", recipe, source, parts, *flags, "--json"), "written", "stale") == (0, 0)

    output = whole / manifest(whole)[1][-1]["output"]
    again = tmp_path / f"again{output.suffix}"
    augmill("replay", whole, output.relative_to(whole), "--input", source, "-o", again)
    assert again.read_bytes() == output.read_bytes()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_counted_object_is_in_the_files_and_on_its_image(augmill, tmp_path, seed):
    recipe, source, _, _ = labelled_job(seed, tmp_path / "in")
    out = tmp_path / "out"
    (objects,) = counts(augmill("run", recipe, source, out, "--to", "coco", "--json"), "objects")
    dataset = read_dataset("coco", out)
    assert sum(map(len, dataset.values())) == objects["written"] == objects["read"] - objects["dropped"] > 0
    for (split, stem), boxes in dataset.items():
        size = pixels(out / f"images/{split}/{stem}.png").shape[1::-1]
        for _, *box in boxes:
            low, high = np.reshape(box, (2, 2))
            assert (low >= 0).all() and (low < high).all() and (high <= np.add(size, 0.011)).all()
