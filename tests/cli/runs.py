"""What the tests of `augmill run` share: small inputs, and ways to look at an output folder."""

import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROTATE = {"pipeline": [{"op": "affine", "rotate": [-30, 30]}]}


def save_noise(file, seed=0, size=(24, 16), **options):
    file.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8)
    Image.fromarray(pixels).save(file, **options)
    return file


def make_images(folder, count=6, size=(24, 16)):
    """Different images, called a/0.jpg, b/1.jpg, c/2.jpg, a/3.jpg and so on."""
    for number in range(count):
        save_noise(folder / "abc"[number % 3] / f"{number}.jpg", number, size)
    return folder


def tree(folder):
    """Everything in a folder, hidden or not, as `diff -r` sees it. A folder's content is None."""
    return {str(path.relative_to(folder)): None if path.is_dir() else path.read_bytes() for path in folder.rglob("*")}


def images(folder):
    return {name: data for name, data in tree(folder).items() if name.endswith((".jpg", ".png"))}


def manifest(folder, name="manifest.jsonl"):
    header, *records = map(json.loads, (folder / name).read_text(encoding="utf-8").splitlines())
    return header, records


def save_manifest(folder, header, records, name="manifest.jsonl"):
    (folder / name).write_text("".join(json.dumps(line) + "\n" for line in [header, *records]))


def counts(done, *keys):
    summary = json.loads(done.stdout)
    return tuple(summary[key] for key in keys)


def start(program, *arguments, **options):
    command = [program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, "the run ended first"
        time.sleep(0.001)


def share_read(folder, work):
    """What the programs that `work` calls read, as a fraction of the bytes in a folder."""

    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    before = bytes_read()
    work()
    if "AUGMILL_SANITIZER" in os.environ:
        pytest.skip("a sanitizer reads files of its own")
    return (bytes_read() - before) / sum(file.stat().st_size for file in folder.rglob("*.*"))
