"""What release 1.1.0 added still makes the draws, --exact pixels, labels and choices of images that it made then.

A failure is a broken promise, not a stale file. To pin more cases, record with that release's own program:
    python tests/cli/test_release_1_1.py PROGRAM
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from label_tools import put
from release_inputs import texture
from release_steps import STEPS
from runs import counts, manifest
from test_release import content, digest, operators_of

STORED = Path(__file__).parent / "stored/release-1.1.0.json"
MANIFEST = Path(__file__).parent / "stored/manifest-1.1.0.jsonl"
REQUIRED = {"mosaic": {"width": 64, "height": 48}}
KEYS = {
    "split": {"split": {"val": 0.3, "test": 0.2, "resplit": True}},
    "tile": {"tile": {"width": 32, "height": 32, "overlap": 8, "keep_empty": 0.5}},
    "balance": {"balance": {"repeat_threshold": 0.9}},
    "preprocess": {"preprocess": [{"op": "resize", "longer": 40}], "keep_original": True},
}
CROP = {"op": "crop", "width": 30, "height": 30, "position": "random"}
MORE = {
    **{name: {"pipeline": [CROP], **keys} for name, keys in KEYS.items()},
    "keep_objects": {"pipeline": [{**CROP, "keep_objects": "one"}]},
    "if_class": {"pipeline": [{**CROP, "if_class": ["dog"]}]},
}
EVERYTHING = {
    "version": 2,
    "pipeline": [{"op": "mosaic", **REQUIRED["mosaic"]}, {"op": "affine", "rotate": [-30, 30]}],
    "split": {"val": 0.3, "resplit": True},
    "tile": {"width": 48, "height": 48},
}


def write_dataset(folder):
    """BMP has no compressor, so the files' hashes do not depend on a library's version."""
    for number in range(6):
        put(folder / f"images/train/{number}.bmp", texture(45 + number, 61 - number, 3))
        polygon = f"0.1 0.{number + 1} 0.5 0.1 0.4 0.8"
        put(folder / f"labels/train/{number}.txt", f"{int(number > 3)} {polygon}\n")
    return put(folder / "data.yaml", "train: images/train\nnames: [cat, dog]\n")


def run(program, recipe, source, out, *flags):
    command = [program, "run", "-", source, out, *flags, "--set", "/output/format=png", "--json"]
    done = subprocess.run(command, input=json.dumps(recipe), capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return done


def digests_of(program, case, folder):
    keys = MORE.get(case, {"pipeline": [{"op": case, **REQUIRED.get(case, {})}]})
    out = folder / case
    run(program, {"version": 2, "seed": 7, "copies": 2, **keys}, write_dataset(folder / "in"), out, "--exact")
    records = manifest(out)[1]
    return {
        "draws": digest([json.dumps([record["output"], record["steps"]], sort_keys=True) for record in records]),
        "pixels": digest([content(out / record["output"]) for record in records]),
        "labels": digest([content(out / file["path"]) for record in records for file in record["label_files"]]),
    }


@pytest.mark.parametrize("case", json.loads(STORED.read_text()) if STORED.exists() else ["nothing is recorded"])
def test_it_makes_what_it_made_in_the_release(program, tmp_path, case):
    assert digests_of(program, case, tmp_path) == json.loads(STORED.read_text())[case]


def test_a_stored_manifest_replays_and_is_brought_up_to_date(augmill, program, tmp_path):
    """Never change the stored file: it stands for the folders that users have."""
    source, out = write_dataset(tmp_path / "in"), tmp_path / "out"
    run(program, EVERYTHING, source, out, "--to", "coco")
    shutil.copy(MANIFEST, out / "manifest.jsonl")
    records = manifest(out)[1]
    assert any("sources" in record for record in records)
    for record in records:
        augmill("replay", out, record["output"], "--input", source, "-o", tmp_path / "again.png")
        assert content(tmp_path / "again.png") == content(out / record["output"])
    done = run(program, EVERYTHING, source, out, "--to", "coco")
    assert counts(done, "outputs", "stale", "warnings") == (len(records), 0, [])


def record_release(program):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [*(op for op in operators_of(program) if op not in STEPS), *MORE]
        STORED.write_text(json.dumps({case: digests_of(program, case, folder) for case in cases}, indent=1) + "\n")
        run(program, EVERYTHING, folder / "in/data.yaml", folder / "out", "--to", "coco")
        shutil.copy(folder / "out/manifest.jsonl", MANIFEST)


if __name__ == "__main__":
    record_release(sys.argv[1])
