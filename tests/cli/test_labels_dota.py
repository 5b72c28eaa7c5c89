"""DOTA's rows of oriented boxes."""

import numpy as np
import pytest
from dataset_tools import labelme_file, shape, v2
from label_tools import FLIP, put, rows, summary

HEADER = "imagesource:GoogleEarth\ngsd:0.25\n"
PLANE = "20.0 10.0 30.0 20.0 25.0 25.0 15.0 15.0 plane 2\n"


@pytest.fixture
def run(augmill, tmp_path):
    def call(text, recipe, *flags, code=0):
        put(tmp_path / "in/images/a.png", (100, 50))
        put(tmp_path / "in/labelTxt/a.txt", text)
        done = augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--json", *flags, code=code)
        written = tmp_path / "out/labelTxt/a.txt"
        return done, written.read_text() if written.exists() else None

    return call


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace(" ", "\t").rstrip(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["clean", "windows", "tabs", "utf-16"],
)
def test_rows_that_nothing_moves_are_written_as_they_were(run, save):
    text = HEADER + PLANE + "1 1 9 1 9 9 1 9 small-vehicle\n"
    assert run(save(text), v2({"op": "invert"}))[1] == text


def test_after_a_mirror_the_corners_still_go_clockwise_from_the_front(run):
    assert run(HEADER + PLANE, v2(FLIP))[1] == HEADER + "70 20 80 10 85 15 75 25 plane 2\n"


@pytest.mark.parametrize(
    ("step", "gsd"),
    [
        ({"op": "resize", "width": 50, "height": 25}, "0.5"),
        ({"op": "affine", "rotate": 30, "scale": 1.25}, "0.2"),
        ({"op": "rotate90"}, "0.25"),
        ({"op": "resize", "width": 50, "height": 50}, "null"),
        ({"op": "mosaic", "width": 64, "height": 64}, "null"),
    ],
)
def test_the_ground_sample_distance_follows_the_scale(run, step, gsd):
    assert run(HEADER + PLANE, v2(step))[1].splitlines()[1] == f"gsd:{gsd}"


def test_as_yolo_obb_the_corners_stay_and_difficult_is_counted(run, tmp_path):
    done, _ = run(HEADER + PLANE, v2(), "--to", "yolo-obb")
    expected = [[0, 0.2, 0.2, 0.3, 0.4, 0.25, 0.5, 0.15, 0.3]]
    np.testing.assert_allclose(rows(tmp_path / "out/labels/train/a.txt"), expected, atol=1e-6)
    assert summary(done)["objects"]["lost_difficult"] == 1


def test_a_name_becomes_one_word(augmill, tmp_path):
    put(tmp_path / "in/a.png", (96, 64))
    put(tmp_path / "in/a.json", labelme_file([shape("tennis court", "rectangle", [[1, 2], [5, 8]])]))
    assert "tennis-court" in augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "dota").stderr
    assert (tmp_path / "out/train/labelTxt/a.txt").read_text() == "1 2 5 2 5 8 1 8 tennis-court 0\n"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 1 9 1 9 9 1 plane", "the row has 8 fields"),
        ("1 1 9 1 9 9 1 9 tennis court", 'field 10 is "court"'),
        ("1,5 1 9 1 9 9 1 9 plane 0", 'field 1 is "1,5"'),
        ("nan 1 9 1 9 9 1 9 plane 0", 'field 1 is "nan"'),
    ],
)
def test_a_malformed_row_fails_its_image(run, row, cause):
    done, written = run(HEADER + PLANE + row, v2(), code=1)
    assert f"labelTxt/a.txt:4: {cause}" in done.stderr
    assert written is None
