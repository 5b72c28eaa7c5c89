"""A Loader reads an archive as it reads the folder, also in a forked process."""

import os
import shutil
import signal

import augmill
import numpy as np
import pytest
from PIL import Image


def epoch_of(loader, number):
    return [(batch.images.tobytes(), batch.labels.tolist()) for batch in loader.epoch(number)]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_parent_and_child_read_an_archive_at_once(tmp_path, kind):
    for number in range(40):
        (folder := tmp_path / "set" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(number).integers(0, 256, (16, 16, 3), np.uint8)
        Image.fromarray(noise).save(folder / f"{number}.png")
    archive = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "set")
    recipe = {"pipeline": [{"op": "flip", "p": 0.5}]}
    wanted = epoch_of(augmill.Loader(recipe, tmp_path / "set", batch_size=2), 1)

    loader = augmill.Loader(recipe, archive, batch_size=2, jobs=2, prefetch=8, cache=False)
    running = loader.epoch(0)
    next(running)
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(epoch_of(loader, 1) != wanted)
        finally:
            os._exit(2)
    assert epoch_of(loader, 1) == wanted
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
