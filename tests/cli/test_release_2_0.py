"""The recipe and the manifests that release 2.0.0 stored still open, and give what they gave then.

A failure is a broken promise, not a stale file. The files were recorded with that release's own program:
    python tests/cli/test_release_2_0.py PROGRAM
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from label_tools import put
from runs import counts, manifest
from test_release import content, digest
from test_release_1_1 import write_dataset

STORED = Path(__file__).parent / "stored"
FORMATS = ["coco", "webdataset"]


def write_inputs(folder):
    """A folder and a zip, to be joined. Their images differ, so that none is left out as a leak."""
    write_dataset(folder / "pets")
    write_dataset(folder / "unpacked")
    for image in (folder / "unpacked").rglob("*.bmp"):
        pixels = image.read_bytes()
        image.write_bytes(pixels[:54] + pixels[:53:-1])
    shutil.make_archive(folder / "farm", "zip", folder / "unpacked")


def run(program, folder, to):
    """The paths are relative, so that the manifest names no folder of this machine."""
    command = [program, "run", STORED / "recipe-2.0.0.json", "pets", "farm.zip", to, "--to", to, "--exact", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stderr
    return done


def digests_of(out):
    for file in out.glob("*.tar"):
        with tarfile.open(file) as tar:
            for member in tar:
                put(out.with_name("members") / file.stem / member.name, tar.extractfile(member).read())
    folder = out.with_name("members") if out.name == "webdataset" else out
    return {
        "draws": digest([json.dumps([one["output"], one["steps"]], sort_keys=True) for one in manifest(out)[1]]),
        "pixels": digest([content(file) for file in sorted(folder.rglob("*.png"))]),
        "labels": digest([json.loads(file.read_text()) for file in sorted(folder.glob("*/*.json"))]),
    }


@pytest.mark.parametrize("to", FORMATS)
def test_the_stored_recipe_makes_what_it_made_in_the_release(program, tmp_path, to):
    write_inputs(tmp_path)
    run(program, tmp_path, to)
    assert digests_of(tmp_path / to) == json.loads((STORED / "release-2.0.0.json").read_text())[to]


@pytest.mark.parametrize("to", FORMATS)
def test_a_stored_manifest_replays_and_is_brought_up_to_date(augmill, program, tmp_path, to):
    write_inputs(tmp_path)
    run(program, tmp_path, to)
    out = tmp_path / to
    digests = digests_of(out)
    shutil.copy(STORED / f"manifest-2.0.0-{to}.jsonl", out / "manifest.jsonl")
    records = manifest(out)[1]
    for record in records[::4]:
        augmill(
            "replay", to, record["output"], "--input", "pets", "--input", "farm.zip", "-o", "again.png", cwd=tmp_path
        )
        [original] = (file for file in tmp_path.rglob(Path(record["output"]).name))
        assert content(tmp_path / "again.png") == content(original)
    assert counts(run(program, tmp_path, to), "outputs", "stale", "warnings") == (len(records), 0, [])
    assert digests_of(out) == digests


def record_release(program):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        for to in FORMATS:
            run(program, folder, to)
            shutil.copy(folder / to / "manifest.jsonl", STORED / f"manifest-2.0.0-{to}.jsonl")
        digests = {to: digests_of(folder / to) for to in FORMATS}
        (STORED / "release-2.0.0.json").write_text(json.dumps(digests, indent=1) + "\n")


if __name__ == "__main__":
    record_release(Path(sys.argv[1]).resolve())
