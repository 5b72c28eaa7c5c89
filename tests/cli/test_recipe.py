"""Reading recipes: what is accepted, and what is said of the rest."""

import codecs
import json
import os

import pytest

GOOD = '{\n  // Größe 🌼\n  "seed": 7, /* any */\n  "pipeline": [{"op": "resize", "width": 224, "id": "é🌼"}]\n}\n'
LINE = [[0, 0], [1, 1], [2, 2], [0, 5]]
SQUARE = [[0, 0], [9, 0], [9, 9], [0, 9]]


@pytest.fixture
def check(augmill, tmp_path):
    """Check a recipe given as text or bytes."""

    def call(text, *flags, code=0):
        file = tmp_path / "flowers.json"
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return augmill("check", file, *flags, code=code)

    return call


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + GOOD.encode(),
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.replace("\n", "\r").encode(),
        codecs.BOM_UTF16_LE + GOOD.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + GOOD.encode("utf-16-be"),
        GOOD.encode().replace("Größe".encode(), "Größe".encode("latin-1")),
        GOOD.replace("224", "224.0").replace("7", "7e0").encode(),
        GOOD.replace('"seed"', '"$schema": "a.json", "version": 1, "seed"').encode(),
    ],
    ids=["bom", "crlf", "cr", "le", "be", "latin-1 comment", "fractions", "schema"],
)
def test_a_recipe_reads_the_same_however_it_is_saved(check, saved):
    recipe = json.loads(check(saved).stdout)
    assert recipe == json.loads(check(GOOD).stdout)
    assert (recipe["seed"], recipe["pipeline"][0]["width"], recipe["pipeline"][0]["id"]) == (7, 224, "é🌼")


def test_a_recipe_of_broken_utf16_is_refused_by_name(augmill, tmp_path):
    (tmp_path / "cut.json").write_bytes(codecs.BOM_UTF16_LE + GOOD.encode("utf-16-le")[:-1])
    assert "cut.json: the file starts with a UTF-16" in augmill("check", tmp_path / "cut.json", code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_byte_order_mark_is_refused_by_name(check, encoding):
    assert "Save it as UTF-8" in check(GOOD.encode(encoding), code=2).stderr


def test_check_fills_in_the_defaults(augmill):
    done = augmill("check", "-", input='{"pipeline": [{"op": "gaussian_blur", "sigma_x": [1, 2.5]}]}')
    assert json.loads(done.stdout) == {
        "seed": 0,
        "copies": 1,
        "exact": False,
        "keep_original": False,
        "augment": "train",
        "input": {"mode": "unchanged", "exif_orientation": True, "depth": "keep"},
        "output": {
            "format": "same",
            "quality": 95,
            "subsampling": "4:2:0",
            "layout": "channels_last",
            "dtype": "uint8",
            "keep_unchanged": True,
        },
        "labels": {"min_visibility": 0.1, "min_size": 1, "box_rule": "corners", "require_names": True},
        "pipeline": [{"op": "gaussian_blur", "sigma_x": [1, 2.5], "sigma_y": 1, "fill_mode": "mirror", "p": 1}],
    }
    assert done.stderr == ""


def test_numbers_survive_check_exactly(augmill):
    matrix = [1 / 3, 0.1 + 0.2, -1e-17, 5e-324, 1, 123456789.125, 0, 1e-9]
    recipe = json.loads(augmill("check", {"seed": 2**64 - 1, "pipeline": [{"op": "affine", "matrix": matrix}]}).stdout)
    assert (recipe["seed"], recipe["pipeline"][0]["matrix"]) == (2**64 - 1, matrix)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{\n  "pipeline": [\n    {"op": "flip"},\n  ]\n}', ["line 4, column 3", "Remove the comma"]),
        ('{\r\n"é": 1 2}', ["line 2, column 8"]),
        ('{"pipeline": [', ["line 1, column 15", "ends early"]),
        ("{“pipeline”: []}", ["line 1, column 2", "straight double quotes"]),
        ('{"pipeline": [{"op": "flip", "p": 0,5}]}', ["Decimals take a point"]),
        ('{"seed": NaN}', ["must be finite"]),
        ('```json\n{"pipeline": []}\n```', ["Markdown fence"]),
        ('{"exact": True}', ["lower case"]),
        ('# mine\n{"pipeline": []}', ["A comment starts with //"]),
        ('{"seed": 1e999, "pipeline": []}', ["line 1", "overflow"]),
        ('{"pipeline": []}\0{"more": 1}', ["zero byte"]),
        ('{"pipeline": []} {}', ["line 1, column 18"]),
        (" \n", ["is empty"]),
        ("[]", ["expected a recipe"]),
        ('{"pipeline": [{"op": "flip"}, {"op": "flip", "p": 1, "p": 0}]}', ["/pipeline/1/p", "repeated"]),
        ('{"pipline": []}', ["/pipline", 'Did you mean "pipeline"?']),
        ('{"pipeline": [], "output": {"qualty": 9}}', ["/output/qualty", 'Did you mean "quality"?']),
        ('{"pipeline": [], "output": {"format": "jpg"}}', ["/output/format", 'Did you mean "jpeg"?']),
        ('{"pipeline": [], "a/b\\u001b[2J": 1}', ["/a~1b\\x1b[2J"]),
        ('{"version": 3, "novelty": 1, "pipeline": []}', ["/version", "expected 1 or 2"]),
        ('{"seed": -1, "pipeline": []}', ["/seed"]),
        ('{"seed": 18446744073709551616, "pipeline": []}', ["/seed"]),
        ('{"copies": 1000001, "pipeline": []}', ["/copies", "from 1 to 1000000"]),
        ('{"__version__": "2.0.8", "transform": {}}', ["augmill import"]),
        pytest.param("[" * 100_000, ["nested too deeply"], id="deep"),
        pytest.param('{"pipeline": []}' + " " * 2**20, ["too large"], id="large"),
    ],
)
def test_a_wrong_file_is_named_with_the_place_and_the_cause(check, text, words):
    done = check(text, code=2)
    assert done.stdout == ""
    for expected in ["flowers.json: ", *words]:
        assert expected in done.stderr


@pytest.mark.parametrize(
    ("step", "pointer", "words"),
    [
        ("flip", "", "expected a step"),
        ({"p": 1}, "", "expected a step"),
        ({"op": "GaussianBlur"}, "/op", 'Did you mean "gaussian_blur"?'),
        ({"op": "rotate"}, "/op", "It is a parameter of affine"),
        ({"op": "gaussian_blur", "sigam": 1}, "/sigam", 'Did you mean "sigma"?'),
        ({"op": "gaussian_blur", "sigma": [2, 1]}, "/sigma", "Put the low end first"),
        ({"op": "gaussian_blur", "sigma": "2"}, "/sigma", "Remove the quotes"),
        (
            {"op": "gaussian_blur", "sigma": 1, "sigma_y": 2},
            "/sigma_y",
            '"sigma" and "sigma_y" cannot be used together',
        ),
        ({"op": "gaussian_blur", "kernel_size": 4}, "/kernel_size", "an odd number from 1 to 1001"),
        ({"op": "resize"}, "", "needs width, height, shorter, longer, scale or buckets"),
        ({"op": "resize", "width": 22.5}, "/width", "a whole number"),
        ({"op": "resize", "width": 9, "fit": "pad"}, "/fit", "needs width and height"),
        ({"op": "flip", "p": 1.5}, "/p", "a number from 0 to 1, but found 1.5"),
        ({"op": "flip", "id": "flip#0"}, "/id", "already used by /pipeline/0"),
        ({"op": "grayscale", "channels": 2}, "/channels", "expected 1 or 3"),
        ({"op": "channel_shuffle", "order": [0, 0, 1]}, "/order", "3 different items"),
        ({"op": "affine", "matrix": [0.1, 0.3, 0, 0.7, 2.1, 0, 0, 0]}, "/matrix", "singular"),
        ({"op": "affine", "scale": 0}, "/scale", "from 0.001"),
        ({"op": "perspective", "start_points": SQUARE, "end_points": LINE}, "/end_points", "on one line"),
        ({"op": "perspective", "start_points": LINE, "end_points": SQUARE}, "/start_points", "on one line"),
        ({"op": "one_of", "steps": []}, "/steps", "one or more steps"),
        ({"op": "one_of", "steps": [{"op": "flip"}], "weights": [1, 2]}, "/weights", "one for each step"),
        ({"op": "one_of", "steps": [{"op": "flip"}], "weights": [0]}, "/weights", "above 0"),
        ({"op": "some_of", "steps": [{"op": "flip"}], "count": [1, 2]}, "/count", "cannot pick 2 of 1"),
        ({"op": "sequence", "steps": [{"op": "flip", "direction": "up"}]}, "/steps/0/direction", "vertical or both"),
    ],
    ids=str,
)
def test_a_wrong_step_is_named_by_its_pointer(check, step, pointer, words):
    message = check(json.dumps({"pipeline": [{"op": "flip"}, step]}), code=2).stderr
    assert f"flowers.json: /pipeline/1{pointer}: " in message and words in message


def test_overrides_apply_in_order_before_validation(check):
    changes = ["/pipeline/0/width=9", "/pipeline/0/width=[3, 5]", "/output/format=png", '/pipeline/-={"op": "flip"}']
    flags = [flag for change in changes for flag in ("--set", change)]
    recipe = json.loads(check('{"pipeline": [{"op": "resize", "width": -1}]}', *flags).stdout)
    assert (recipe["pipeline"][0]["width"], recipe["pipeline"][1]["op"]) == ([3, 5], "flip")
    assert recipe["output"]["format"] == "png"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("seed=3", "expected POINTER=VALUE"),
        ("/seed", "expected POINTER=VALUE"),
        ("/se~ed=3", "is not a JSON pointer"),
        ("/pipeline/99999999999/p=1", 'has no item "99999999999"'),
        ("/pipeline/first/p=1", 'has no item "first"'),
        ("/seed/low=1", "has no keys or items"),
        ("/pipeline/0/widht=1", 'Did you mean "width"?'),
    ],
)
def test_a_wrong_override_is_refused(check, change, words):
    assert words in check(GOOD, "--set", change, code=2).stderr


def test_a_recipe_that_cannot_be_read_never_hangs(augmill, tmp_path):
    os.mkfifo(tmp_path / "fifo.json")
    for name, cause in [("missing.json", "No such file"), (".", "is a folder"), ("fifo.json", "is empty")]:
        assert cause in augmill("check", f"{tmp_path}/{name}", code=2).stderr


SQUARE_SIZE = {"op": "resize", "width": 64, "height": 64}


@pytest.mark.parametrize(
    ("pipeline", "warning"),
    [
        ([{"op": "flip", "p": 0}], "/pipeline/0: flip never runs"),
        ([{"op": "affine"}], "/pipeline/0: affine has no visible effect"),
        ([{"op": "hsv", "hue": [-0.1, 0.1]}], "hsv has no visible effect"),
        ([{"op": "brightness_contrast", "brightness": [-0.2, 0.2]}], "has no visible effect"),
        ([{"op": "gaussian_noise", "sigma": [0.02, 0.08]}], "has no visible effect"),
        ([{"op": "gaussian_blur", "sigma": 0.2}], "has no visible effect"),
        ([{"op": "elastic", "alpha": 0.02, "sigma": 50}], "has no visible effect"),
        ([{"op": "grayscale"}, {"op": "hsv", "hue": 40}], "/pipeline/1: hsv has no visible effect"),
        (
            [SQUARE_SIZE, {"op": "one_of", "steps": [{"op": "pad", "width": 64}]}],
            "/pipeline/1/steps/0: pad has no visible effect",
        ),
        ([SQUARE_SIZE, {"op": "crop", "width": 65, "height": 9}], "crop fails whenever it runs: a crop of 65x9"),
        ([{"op": "elastic", "fill_value": 114}], 'elastic uses its fill_value only with "fill_mode": "constant"'),
        ([{**SQUARE_SIZE, "fill_value": [0, 0, 9]}], 'resize uses its fill_value only with "fit": "pad"'),
        ([{**SQUARE_SIZE, "fit": "pad", "fill_value": 9}, {"op": "cutout", "fill_value": 9}], None),
        ([{"op": "cutout", "random_color": True}], None),
        ([{"op": "grayscale", "p": 0.999}, {"op": "hsv", "hue": 40}], None),
        ([{"op": "pad", "width": 64}, {"op": "crop", "width": 20000, "height": 64}], None),
        ([{**SQUARE_SIZE, "p": 0.999}, {"op": "crop", "width": 64, "height": 64}], None),
        ([{"op": "rotate90", "turns": [0, 1]}, {"op": "affine", "rotate": [0, 0.5]}], None),
    ],
    ids=str,
)
def test_check_warns_of_steps_that_are_no_use(augmill, pipeline, warning):
    lines = augmill("check", {"pipeline": pipeline}).stderr.splitlines()
    assert [warning in line for line in lines] == ([True] if warning else [])


@pytest.mark.parametrize("key", [{"dtype": "float32"}, {"layout": "channels_first"}], ids=str)
def test_check_warns_of_array_keys_without_npy(augmill, key):
    assert 'only with "format": "npy"' in augmill("check", {"pipeline": [], "output": key}).stderr
    assert augmill("check", {"pipeline": [], "output": {"format": "npy", **key}}).stderr == ""


@pytest.mark.parametrize(("key", "section"), [("quality", "output"), ("mode", "input"), ("min_size", "labels")])
def test_a_key_outside_its_section_is_shown_its_place(augmill, key, section):
    assert f'It belongs in "{section}": {{"{key}": ...}}' in augmill("check", {"pipeline": [], key: 1}, code=2).stderr
