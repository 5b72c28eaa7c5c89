"""Every recipe in configs/, and every recipe or step in the README and docs/, is valid and runs."""

import json
import re

import jsonschema
import pytest
from label_tools import put
from operator_tools import ROOT

VALIDATOR = jsonschema.Draft7Validator(json.loads((ROOT / "configs/recipe.schema.json").read_text()))


def without_comments(text):
    return re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda match: match[1] or "", text)


def with_objects(folder):
    """A YOLO dataset with a polygon of each class that the docs name."""
    names = ["bicycle", "person", "text", "left_arrow", "right_arrow"]
    put(folder / "data.yaml", f"train: images\nnames: {names}\ntask: segment\n")
    for number in range(len(names)):
        put(folder / f"images/{number}.jpg", (200, 160))
        put(folder / f"labels/{number}.txt", f"{number} 0.2 0.2 0.7 0.3 0.5 0.8\n")
    return folder / "data.yaml"


def shipped():
    for file in sorted((ROOT / "configs").glob("*.json")):
        if not file.name.endswith(".schema.json"):
            yield pytest.param(file.read_text(), id=file.name)
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")]):
        for number, block in enumerate(re.findall(r"```jsonc?\n(.*?)```", page.read_text(), re.DOTALL)):
            if block.startswith('{"op"'):
                yield pytest.param(f'{{"pipeline": [{block}]}}', id=f"{page.name}-{number}")
            elif '"pipeline"' in block and '"recipe"' not in block:  # A manifest's header holds a recipe.
                yield pytest.param(block, id=f"{page.name}-{number}")


@pytest.mark.parametrize("text", list(shipped()))
def test_recipe_is_valid_and_runs(augmill, tmp_path, text):
    VALIDATOR.validate(json.loads(without_comments(text)))
    as_arrays = ["--set", "/output/format=npy"] if '"dtype"' in text else []  # As a loader would give them.
    assert augmill("check", "-", *as_arrays, input=text).stderr == ""
    photos = ROOT / ("samples/photos" if '"balance"' in text else "samples/photos/people")
    if "copy_paste" in text or "if_class" in text or "unless_class" in text:
        photos = with_objects(tmp_path / "in")
    done = augmill("run", "-", photos, tmp_path / "out", "--copies", 2, "--json", input=text)
    assert json.loads(done.stdout)["written"] >= 4
