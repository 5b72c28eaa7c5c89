"""Every operator of release 1.0.0 still makes the draws, --exact pixels and labels that it made then.

A failure is a broken promise, not a stale file. To pin more cases, record with that release's own program:

    python tests/cli/test_release.py PROGRAM
"""

import hashlib
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from release_inputs import LABELLED, images
from release_steps import STEPS

STORED = Path(__file__).parent / "stored/release-1.0.0.json"
REPEATING_FILLS = ("wrap", "mirror", "reflect")


def digest(parts):
    assert parts
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def content(file):
    """A PNG counts by its pixels, because its bytes are zlib's choice."""
    if file.suffix != ".png":
        return file.read_bytes()
    with Image.open(file) as image:
        pixels = np.asarray(image)
        return pixels.shape, pixels.astype("<u2").tobytes(), image.getpalette()


def write_datasets(folder):
    return {name: make(folder / name / name) for name, make in {"images": images, **LABELLED}.items()}


def run(program, step, dataset, copies, out):
    """Gives the manifest's records."""
    recipe = out.with_suffix(".json")
    settings = {"seed": 7, "copies": copies, "output": {"format": "png"}, "labels": {"mask_fill": 0}}  # As in 1.0.0.
    recipe.write_text(json.dumps(settings | {"pipeline": [step]}))
    command = [program, "run", recipe, dataset[0], out, *dataset[1:], "--exact", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, (step, done.stderr)
    return [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()[1:]]


def digests_of(program, op, datasets, folder):
    parts = {kind: [] for kind in ["draws", "pixels", *LABELLED]}
    steps = [{"op": op, **parameters} for parameters in STEPS[op]]
    for number, step in enumerate(steps):
        out = folder / f"{op}{number}"
        for record in run(program, step, datasets["images"], 4, out):
            parts["draws"].append(json.dumps(record["steps"], sort_keys=True))
            parts["pixels"].append(content(out / record["output"]))

    # Where a field folds everywhere, 1.0.0's boxes did not hold their pixels; test_limits.py has the right ones.
    steps = [step for step in steps if (step.get("alpha"), step.get("sigma")) != (12, 2)]
    # Starting the program is most of the cost, so each format takes all of the operator's steps in one run.
    all_steps = steps
    for name in LABELLED:
        # In a wide border, 1.0.0 repeated a mask's objects without their boxes; test_sides_and_borders.py has the rule.
        has_repeats = name == "voc" and op in ("affine", "crop_and_pad")
        steps = [step for step in all_steps if not (has_repeats and step.get("fill_mode") in REPEATING_FILLS)]
        any_step = {"op": "one_of", "steps": [{**step, "id": f"case{number}"} for number, step in enumerate(steps)]}
        out = folder / f"{op}-{name}"
        records = run(program, any_step, datasets[name], 6 * len(steps), out)
        ran = {step["id"].split("/")[0] for record in records for step in record["steps"]}
        assert len(ran) == len(steps), f"a step of {op} was never picked"
        assert name == "masks" or any(record["objects"]["written"] for record in records)
        files = {file["path"] for record in records for file in record.get("label_files", [])}
        files |= {file.name for file in out.glob("annotations.json")}
        parts[name] = [(file, content(out / file)) for file in sorted(files)]
    return {kind: digest(part) for kind, part in parts.items()}


def operators_of(program):
    schema = json.loads(subprocess.check_output([program, "schema"]))
    return schema["definitions"]["step"]["properties"]["op"]["enum"]


@pytest.fixture(scope="module")
def stored():
    return json.loads(STORED.read_text())


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    return write_datasets(tmp_path_factory.mktemp("datasets"))


def test_every_released_operator_is_pinned_and_still_offered(program, stored):
    assert set(stored["operators"]) == set(stored["digests"]) == set(STEPS)
    assert set(stored["operators"]) <= set(operators_of(program))


@pytest.mark.parametrize("op", STEPS)
def test_an_operator_makes_what_it_made_in_the_release(program, stored, datasets, tmp_path, op):
    assert digests_of(program, op, datasets, tmp_path) == stored["digests"][op]


def record_digests(program):
    operators = operators_of(program)
    with tempfile.TemporaryDirectory() as folder:
        inputs = write_datasets(Path(folder))
        digests = {op: digests_of(program, op, inputs, Path(folder)) for op in operators}
    STORED.write_text(json.dumps({"operators": operators, "digests": digests}, indent=1) + "\n")


if __name__ == "__main__":
    record_digests(sys.argv[1])
