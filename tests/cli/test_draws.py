"""What is drawn: its distribution, what it depends on, and that it never changes."""

import collections
import itertools
import json

import pytest
from operator_tools import drawn, noise, outputs
from scipy import stats

TINY = noise(4, 3)
HUE, TURN = {"op": "hsv", "hue": [-90, 90]}, {"op": "affine", "rotate": [-30, 30]}
THREE = [{"op": "flip"}, {"op": "invert"}, {"op": "transpose"}]


def steps_of(augmill, pipeline, copies=4, image=TINY, **settings):
    return [output.steps for output in outputs(augmill, pipeline, image, copies=copies, **settings)]


def values_of(augmill, pipeline, key, **settings):
    return [[step[key] for step in steps if key in step] for steps in steps_of(augmill, pipeline, **settings)]


def assert_odds(augmill, step, odds):
    """`odds` gives a weight to each sequence of operators that may run."""
    counts = collections.Counter(" ".join(one["op"] for one in steps) for steps in steps_of(augmill, [step], 500))
    assert set(counts) == set(odds)
    expected = [500 * weight / sum(odds.values()) for weight in odds.values()]
    assert stats.chisquare([counts[names] for names in odds], expected).pvalue > 0.001


def test_a_range_is_uniform_and_rounded_to_six_digits(augmill):
    copies = drawn(augmill, TINY, "hsv", 400, hue=[-20, 50], value=[0.5, 1.5])
    hues, values = ([one[key] for _, one in copies] for key in ("hue", "value"))
    assert stats.kstest(hues, "uniform", (-20, 70)).pvalue > 0.001
    assert stats.pearsonr(hues, values).pvalue > 0.001
    assert all(hue == float(f"{hue:.6g}") for hue in hues)


def test_the_recorded_values_make_the_same_image(augmill):
    [made] = outputs(augmill, [HUE, {**TURN, "scale": [0.5, 2]}], noise())
    assert (outputs(augmill, made.steps, noise(), seed=99)[0].pixels == made.pixels).all()


def test_inserting_a_step_leaves_the_other_draws_alone(augmill):
    alone = values_of(augmill, [HUE], "hue")
    assert values_of(augmill, [TURN, {"op": "hsv", "value": 2, "id": "new"}, HUE, TURN], "hue") == alone
    assert values_of(augmill, [{**HUE, "value": [0.5, 2]}], "hue") == alone
    assert values_of(augmill, [HUE], "hue", copies=2) == alone[:2]
    assert values_of(augmill, [HUE], "hue", seed=1) != alone
    assert all(first != second for first, second in values_of(augmill, [HUE, HUE], "hue"))


def test_an_id_keeps_its_draws_wherever_it_moves(augmill):
    named = {**HUE, "id": "tint"}
    nested = {"op": "sequence", "steps": [TURN, named]}
    assert values_of(augmill, [named], "hue") == values_of(augmill, [nested], "hue") != values_of(augmill, [HUE], "hue")


@pytest.mark.parametrize(
    ("step", "odds"),
    [
        ({"op": "flip", "p": 0.3}, {"flip": 3, "": 7}),
        ({"op": "one_of", "steps": THREE}, {"flip": 1, "invert": 1, "transpose": 1}),
        ({"op": "one_of", "steps": THREE, "weights": [3, 0, 1]}, {"flip": 3, "transpose": 1}),
        ({"op": "one_of", "steps": [{"op": "flip", "p": 0.5}, {"op": "invert"}]}, {"flip": 1, "": 1, "invert": 2}),
        (
            {"op": "sequence", "p": 0.5, "steps": [{"op": "flip"}, {"op": "invert", "p": 0.5}]},
            {"": 2, "flip": 1, "flip invert": 1},
        ),
        (
            {"op": "some_of", "count": [2, 3], "steps": THREE},
            {"flip invert": 1, "flip transpose": 1, "invert transpose": 1, "flip invert transpose": 3},
        ),
        (
            {"op": "some_of", "count": 2, "random_order": True, "steps": THREE},
            {" ".join(pair): 1 for pair in itertools.permutations(["flip", "invert", "transpose"], 2)},
        ),
    ],
    ids=["p", "one_of", "weights", "own p", "sequence", "some_of", "random_order"],
)
def test_steps_run_with_their_odds(augmill, step, odds):
    assert_odds(augmill, step, odds)


def test_draws_are_frozen(augmill, request):
    """People rely on a recipe of version 1 drawing these values for ever. Add cases; never change one."""
    frozen = json.loads((request.path.parent / "frozen_draws.json").read_text())
    made = outputs(augmill, frozen["pipeline"], noise(), seed=frozen["seed"], copies=len(frozen["steps"]))
    assert [output.steps for output in made] == frozen["steps"]
