"""What is made from the operators' declarations: the schema, `ops` and the reference page."""

import json
import random
import re

import jsonschema
import pytest
from operator_tools import ROOT, noise, outputs

SCHEMA = json.loads((ROOT / "configs/recipe.schema.json").read_text())
OPERATORS = SCHEMA["definitions"]["step"]["properties"]["op"]["enum"]
STALE = "stale: run scripts/generate.py"

# Rules between values, which JSON Schema cannot state. docs/recipes.md lists them.
BEYOND_SCHEMA = re.compile(
    "low end first|singular|on one line|one for each step|above 0|cannot pick|mean and std|add up to|overlap must"
)
ODD_VALUES = [None, True, "", "x", "nearest", -1, 0, 0.5, 1, 2, 3.0, 1e7, [], [3], [1, 3], [0, 1, 2], [1, 1, 256], {}]


def example(name):
    return SCHEMA["definitions"][name]["examples"][0]


def test_the_kept_schema_and_reference_are_current(augmill):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert augmill("schema").stdout == (ROOT / "configs/recipe.schema.json").read_text(), STALE
    assert augmill("ops", "--markdown").stdout == (ROOT / "docs/operators.md").read_text(), STALE
    assert {file.stem for file in (ROOT / "docs/operators").iterdir()} == {"original", *OPERATORS}, STALE


def test_ops_lists_every_operator_and_parameter(augmill):
    assert re.findall(r"^  (\w+)", augmill("ops").stdout, re.MULTILINE) == OPERATORS
    keys = re.findall(r"^  (\w+)", augmill("ops", "affine").stdout, re.MULTILINE)
    assert {*keys, "op"} == set(SCHEMA["definitions"]["affine"]["properties"])
    assert 'Did you mean "affine"?' in augmill("ops", "afine", code=2).stderr


def test_check_prints_an_equivalent_recipe(augmill):
    recipe = {"pipeline": [{"op": "one_of", "steps": [example(name) for name in OPERATORS]}]}
    done = augmill("check", recipe)
    printed = json.loads(done.stdout)
    assert done.stderr == ""
    jsonschema.validate(printed, SCHEMA)
    assert augmill("check", printed).stdout == done.stdout
    for one in recipe, printed:
        del one["pipeline"][0]["steps"][OPERATORS.index("copy_paste")]  # There are no objects to paste.
        one["pipeline"][0].pop("weights", None)
    given, filled = (outputs(augmill, one["pipeline"], noise(90, 70), copies=300) for one in (recipe, printed))
    assert all(a.steps == b.steps and (a.pixels == b.pixels).all() for a, b in zip(given, filled, strict=True))


@pytest.mark.parametrize("size", [(1, 1), (1, 9), (7, 2)])
@pytest.mark.parametrize("channels", [1, 3])
def test_every_operator_takes_the_smallest_images(augmill, size, channels):
    steps = [example(name) for name in OPERATORS if name not in ("crop", "copy_paste")]
    made = outputs(augmill, [{"op": "one_of", "steps": steps}], noise(*size, channels), copies=500)
    assert len({step["op"] for output in made for step in output.steps}) == len(OPERATORS) - 5
    assert channels == 3 or all(output.pixels.ndim == 2 for output in made)


def near_the_limits(schema, rng):
    """A value that the key takes, or only just does not."""
    if "anyOf" in schema:
        return near_the_limits(rng.choice(schema["anyOf"]), rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "const" in schema:
        return schema["const"]
    if "minimum" in schema:
        low, high = schema["minimum"], schema["maximum"]
        return rng.choice([low, low, low + 2, high, high, low - 1, high + 1, low + 0.5])
    if "$ref" in schema:
        return {"op": "flip"}
    if schema.get("type") == "array":
        return [near_the_limits(schema["items"], rng) for _ in range(schema.get("maxItems", rng.randrange(3)))]
    if schema.get("type") == "object":
        return mutated({}, schema.get("properties") or {"old": schema["additionalProperties"]}, rng)
    return rng.random() < 0.5 if schema.get("type") == "boolean" else "name"


def mutated(start, properties, rng):
    changed = {key: value for key, value in start.items() if key == "op" or rng.random() < 0.8}
    for key in rng.choices([key for key in properties if key != "op"], k=rng.randint(1, 2)):
        changed[key] = near_the_limits(properties[key], rng) if rng.random() < 0.8 else rng.choice(ODD_VALUES)
    return changed | ({"extra": 1} if rng.random() < 0.03 else {})


def random_recipes(rng):
    for _ in range(60):
        yield mutated({"pipeline": []}, SCHEMA["properties"], rng)
    sections = {key: SCHEMA["properties"][key] for key in ("classes", "split", "tile", "preprocess", "balance")}
    for _ in range(120):
        yield mutated({"version": 2}, sections, rng)
    for name in OPERATORS:
        properties = SCHEMA["definitions"][name]["properties"] | SCHEMA["definitions"]["step"]["properties"]
        for _ in range(len(properties) + 2):
            yield {"pipeline": [mutated(example(name), properties, rng)]}


def test_a_validator_agrees_with_check(augmill):
    validator, verdicts = jsonschema.Draft7Validator(SCHEMA), []
    for recipe in random_recipes(random.Random(1)):
        done = augmill("check", recipe, code=None)
        assert done.returncode in (0, 2), done.stderr
        if not BEYOND_SCHEMA.search(done.stderr):
            assert validator.is_valid(recipe) == (done.returncode == 0), (recipe, done.stderr)
            verdicts.append(done.returncode)
    assert verdicts.count(0) > 100 and verdicts.count(2) > 100
