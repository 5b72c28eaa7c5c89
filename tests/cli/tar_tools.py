"""Reads and writes WebDataset tars with Python's tarfile, by the rules of the format."""

import io
import itertools
import json
import tarfile

import numpy as np
from PIL import Image


def read_tar(path):
    """The samples in order. Each is a run of members that agree up to the first dot of their file names."""
    with tarfile.open(path) as tar:
        members = [(*member.name.split(".", 1), tar.extractfile(member).read()) for member in tar]
    samples = []
    for key, run in itertools.groupby(members, lambda member: member[0]):
        fields = [(field, data) for _, field, data in run]
        assert len(dict(fields)) == len(fields), key
        samples.append(dict(fields, key=key))
    return samples


def read_split(folder, split="train"):
    """The samples of a split, after checking the counts of _info.json against the tars."""
    tars = {path.name: read_tar(path) for path in sorted(folder.glob(f"{split}-*.tar"))}
    name = {"val": "validation"}.get(split, split)
    samples = [sample for tar in tars.values() for sample in tar]
    assert json.loads((folder / "_info.json").read_text())["splits"][name] == {
        "name": name,
        "num_samples": len(samples),
        "filenames": list(tars),
        "shard_lengths": [len(tar) for tar in tars.values()],
    }
    assert len({sample["key"] for sample in samples}) == len(samples)
    return samples


def records(folder, split="train"):
    return {sample["key"]: json.loads(sample["json"]) for sample in read_split(folder, split)}


def write_tar(path, members):
    """`members` has names and contents: bytes, text, a number or a dict."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w") as tar:
        for name, content in members.items() if isinstance(members, dict) else members:
            text = json.dumps(content) if isinstance(content, (dict, int)) else content
            data = text.encode() if isinstance(text, str) else text
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return path


def encoded(pixels, kind):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind)
    return file.getvalue()


def noise(seed, kind="jpeg"):
    return encoded(np.random.default_rng(seed).integers(0, 256, (16, 24, 3), dtype=np.uint8), kind)


def decoded(data):
    return np.asarray(Image.open(io.BytesIO(data)))
