"""augmill preview."""

from pathlib import Path

import numpy as np
import pytest
from label_tools import FLIP, pixels, put, recipe, tree
from scipy import ndimage

ROOT = Path(__file__).resolve().parents[2]
VARIED = [
    {"op": "random_resized_crop", "width": 64, "height": 64},
    {"op": "affine", "rotate": [-30, 30], "fill_mode": "reflect"},
]


def tiles(file):
    """The images on a sheet, row by row: the large areas that are not its background."""
    sheet = pixels(file)
    areas, _ = ndimage.label(ndimage.binary_opening(np.any(sheet != sheet[0, 0], axis=2), np.ones((9, 9))))
    places = sorted(ndimage.find_objects(areas), key=lambda place: (place[0].start + place[0].stop, place[1].start))
    return [sheet[place].astype(int) for place in places]


def inner(image):
    """Without the rounded corners."""
    return image[5:-5]


@pytest.fixture
def photos(tmp_path):
    for name in ("a/1.png", "a/2.png", "b/3.png", "b/4.png"):
        put(tmp_path / "in" / name, (96, 96))
    return tmp_path / "in"


@pytest.mark.parametrize("output", [{"format": "png"}, {"format": "jpeg", "quality": 30, "subsampling": "4:4:4"}])
def test_the_copies_are_those_that_run_makes(augmill, tmp_path, photos, output):
    steps = {"pipeline": VARIED, "output": output}
    augmill("run", steps, photos, tmp_path / "out", "--seed", 5, "--copies", 2)
    augmill(
        "preview", steps, photos, "-o", tmp_path / "sheet.png", "--seed", 5, "--copies", 2, "--rows", 2, "--size", 64
    )
    shown = tiles(tmp_path / "sheet.png")
    assert len(shown) == 6
    for tile, name in zip(shown[1:3] + shown[4:], ("a/1_aug0", "a/1_aug1", "b/3_aug0", "b/3_aug1"), strict=True):
        [file] = (tmp_path / "out").glob(name + ".*")
        assert np.array_equal(inner(tile), inner(pixels(file)))


def test_steps_show_the_image_after_each(augmill, tmp_path, photos):
    steps = recipe(FLIP, {"op": "grayscale", "p": 0}, {"op": "flip", "direction": "vertical"})
    augmill("preview", steps, photos, "-o", tmp_path / "s.png", "--steps", "--picture", "b/4.png", "--size", 96)
    source = pixels(photos / "b/4.png")
    for tile, expected in zip(tiles(tmp_path / "s.png"), (source, source[:, ::-1], source[::-1, ::-1]), strict=True):
        assert np.array_equal(inner(tile), inner(expected))


def test_labels_are_drawn_where_they_land(augmill, tmp_path):
    put(tmp_path / "in/a.png", np.full((200, 200, 3), 128, np.uint8))
    put(tmp_path / "in/a.txt", "0 0.25 0.5 0.3 0.4\n")
    put(tmp_path / "masks/a.png", np.pad(np.ones((20, 40), np.uint8), ((170, 10), (10, 150))))
    flags = ("--labels", "yolo", "--masks", tmp_path / "masks", "--size", 200, "--copies", 1)
    augmill("preview", recipe(FLIP), tmp_path / "in", "-o", tmp_path / "sheet.png", *flags)
    original, copy = (np.ptp(tile, axis=2) > 30 for tile in tiles(tmp_path / "sheet.png"))
    assert set(np.flatnonzero(original[100])) == {19, 20, 79, 80}
    assert set(np.flatnonzero(copy[100])) == {119, 120, 179, 180}
    assert set(np.flatnonzero(copy[180])) == set(range(150, 190))


def test_a_damaged_image_is_named_and_the_rest_are_shown(augmill, tmp_path, photos):
    put(photos / "a/2.png", b"not an image")
    assert "a/2.png" in augmill("preview", recipe(), photos, "-o", tmp_path / "sheet.png", "--size", 32, code=1).stderr
    assert len(tiles(tmp_path / "sheet.png")) == 3 * 5


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("-o", "sheet.gif"), ".png"),
        (("-o", "in/a/1.png"), "never replaced"),
        (("-o", "sheet.png", "--picture", "5.png"), "a/1.png"),
        (("-o", "sheet.png", "--copies", 99), "must be from 1 to 32"),
    ],
)
def test_a_wrong_call_writes_nothing(augmill, tmp_path, photos, flags, cause):
    file = put(tmp_path / "recipe.json", '{"pipeline": []}')
    before = tree(tmp_path)
    assert cause in augmill("preview", file, photos, *flags, code=2, cwd=tmp_path).stderr
    assert tree(tmp_path) == before


@pytest.mark.parametrize("preset", ["detection", "segmentation"])
def test_the_presets_suit_the_labelled_sample(augmill, tmp_path, preset):
    shapes = ROOT / "samples/shapes"
    call = (ROOT / f"configs/{preset}.json", shapes / "data.yaml", "--masks", shapes / "masks", "--copies", 1)
    assert "warning" not in augmill("run", *call, tmp_path / "out").stderr
    assert [len(tree(tmp_path / "out" / kind)) for kind in ("images", "labels", "masks")] == [6, 6, 6]
    augmill("preview", *call, "-o", tmp_path / "sheet.png", "--rows", 1)
    assert len(tiles(tmp_path / "sheet.png")) == 2


def test_the_classes_of_a_mask_are_named(augmill, tmp_path):
    put(tmp_path / "in/images/a.png", (120, 120))
    put(tmp_path / "in/masks/a.png", np.repeat(np.uint8([0, 1, 2]), 40 * 120).reshape(120, 120))
    put(tmp_path / "in/classes.txt", "0: background\n1: meadow\n2: river\n3: glacier\n")
    augmill("preview", recipe(FLIP), tmp_path / "in", "-o", tmp_path / "sheet.html", "--copies", 1)
    page = (tmp_path / "sheet.html").read_text()
    assert [page.count(f">{name}<") for name in ("background", "meadow", "river", "glacier")] == [0, 2, 2, 0]
