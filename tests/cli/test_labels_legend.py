"""Which name each value of a mask gets."""

import json

import numpy as np
import pytest
import yaml
from label_tools import pixels, put
from PIL import Image

NAMES = ["sky", "road", "car"]


def lay_out(folder, values, legend=None):
    """One image whose mask has a band for each value, each wider than the one before."""
    row = np.repeat(np.array(values, np.uint8), [4 * (band + 1) for band in range(len(values))])
    put(folder / "images/train/a.png", (len(row), 8))
    put(folder / "masks/train/a.png", np.tile(row, (8, 1)))
    if legend is not None:
        put(folder / "classes.txt", legend)
    return folder


def widths(folder):
    coco = json.loads((folder / "annotations/instances_train.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return {names[one["category_id"]]: one["bbox"][2] for one in coco["annotations"]}


@pytest.mark.parametrize(
    "legend",
    [
        *[f"{first}\nroad\ncar\n" for first in ("background", "_background_", "BG", "void", "unlabeled")],
        "1: road\ncar\n",
        "00: background\n01: road\n02: car\n",
        "1: road\r\n2: car\r\n",
        "0: background\n1: road\n2: car\n",
    ],
)
def test_a_legend_that_says_where_it_starts_needs_no_warning(augmill, tmp_path, legend):
    augmill("convert", lay_out(tmp_path / "in", [0, 1, 2], legend), tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}


def test_a_bare_list_counts_from_1_where_a_mask_has_its_last_value(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2], "road\ncar\n")
    assert '"1: road"' in augmill("convert", source, tmp_path / "out", "--to", "coco").stderr
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}
    assert '"1: road"' in augmill("inspect", source).stderr


def test_a_bare_list_that_no_mask_bears_out_is_refused_where_names_matter(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2], "\n".join(NAMES))
    flip = {"version": 2, "pipeline": [{"op": "flip"}]}
    swap = flip | {"labels": {"mirror_pairs": [["road", "car"]]}}
    assert '"0: sky"' in augmill("convert", source, tmp_path / "out", "--to", "coco", code=2).stderr
    assert '"0: sky"' in augmill("run", swap, source, tmp_path / "out", code=2).stderr
    augmill("run", flip, source, tmp_path / "flipped", "--strict")
    assert '"0: sky"' in augmill("convert", source, tmp_path / "masks", "--to", "masks").stderr
    assert (tmp_path / "masks/classes.txt").read_text().split() == NAMES
    put(source / "classes.txt", "0: " + "\n".join(NAMES))
    augmill("convert", source, tmp_path / "out", "--to", "coco")
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}


def test_a_number_out_of_its_place_leaves_the_values_unnamed(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 3], "0: sky\n1: road\n3: car\n")
    assert '"3: car"' in augmill("convert", source, tmp_path / "out", "--to", "coco").stderr
    assert widths(tmp_path / "out") == {"1": 8, "3": 12}


@pytest.mark.parametrize("names", [["none", "mild"], ["1:1 mix", "2:1 mix"]])
def test_names_that_only_seem_to_say_where_they_start(augmill, tmp_path, names):
    augmill("convert", lay_out(tmp_path / "in", [0, 1, 2], "\n".join(names)), tmp_path / "out", "--to", "coco")
    assert widths(tmp_path / "out") == dict(zip(names, [8, 12], strict=True))


def test_a_value_past_the_legend_earns_a_warning(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2], "void\ncrack\n")
    assert 'gives "void" the value 0' in augmill("convert", source, tmp_path / "out", "--to", "coco").stderr


def test_an_ignored_class_keeps_its_value_unless_it_comes_first(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2], "__ignore__\n_background_\n__ignore__\ncar\n")
    augmill("convert", source, tmp_path / "out", "--to", "coco")
    assert widths(tmp_path / "out") == {"__ignore__": 8, "car": 12}


def test_roboflows_table_names_the_values(augmill, tmp_path):
    table = "Pixel Value, Class\n0, background\n1, road\n2, car\n"
    made = lay_out(tmp_path / "made", [0, 1, 2])
    for split in "train", "valid":
        put(tmp_path / f"in/{split}/{split}.png", (24, 8))
        put(tmp_path / f"in/{split}/{split}_mask.png", (made / "masks/train/a.png").read_bytes())
        put(tmp_path / f"in/{split}/_classes.csv", table)
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}

    augmill("run", {"version": 2, "pipeline": [{"op": "flip"}]}, tmp_path / "in", tmp_path / "flipped", "--strict")
    augmill("convert", tmp_path / "flipped", tmp_path / "again", "--to", "coco", "--strict")
    assert widths(tmp_path / "again") == {"road": 8, "car": 12}

    put(tmp_path / "in/valid/_classes.csv", table.replace("car", "bus"))
    assert "valid/_classes.csv" in augmill("convert", tmp_path / "in", tmp_path / "no", "--to", "coco").stderr
    assert widths(tmp_path / "no") == {"1": 8, "2": 12}


@pytest.mark.parametrize("first", ["sky", "bg"])
def test_the_names_of_a_semantic_set_survive_a_conversion(augmill, tmp_path, first):
    source = lay_out(tmp_path / "in", [0, 1, 2])
    put(source / "data.yaml", f"train: images/train\nmasks_dir: masks\nnames: [{first}, road, car]\n")
    augmill("convert", source, tmp_path / "masks", "--to", "masks")
    augmill("convert", tmp_path / "masks", tmp_path / "coco", "--to", "coco")
    assert widths(tmp_path / "coco") == {"road": 8, "car": 12}

    augmill("convert", source, tmp_path / "yolo", "--to", "yolo-seg")
    config = yaml.safe_load((tmp_path / "yolo/data.yaml").read_text())
    assert config["names"] == {0: "road", 1: "car"} and "masks_dir" not in config

    augmill("run", {"version": 2, "split": {"val": 0.1}}, source, tmp_path / "split")
    assert yaml.safe_load((tmp_path / "split/data.yaml").read_text())["masks_dir"] == "masks"


COLORS = {"road": (128, 0, 0), "background": (0, 0, 0), "car": (0, 0, 255)}


def palette_of(colors):
    image = Image.new("P", (1, 1))
    image.putpalette([level for color in colors for level in color])
    return image


def lay_out_cvat(folder, kind, colors=COLORS):
    """A band of background, of road and of car, in an export that has no XML file."""
    bands = np.tile(np.repeat(np.array([0, 1, 2], np.uint8), [4, 8, 12]), (8, 1))
    mask = Image.fromarray(np.array([COLORS[name] for name in ("background", "road", "car")], np.uint8)[bands])
    if kind == "gray":
        mask = Image.fromarray(bands)
    elif kind in ("palette", "reordered"):
        order = ["background", "road", "car"] if kind == "palette" else ["background", "car", "road"]
        mask = mask.quantize(palette=palette_of([COLORS[name] for name in order]), dither=Image.Dither.NONE)
    put(folder / "JPEGImages/a.png", (24, 8))
    put(folder / "SegmentationClass/a.png", mask.convert("RGBA") if kind == "rgba" else mask)
    lines = [f"{name}:{','.join(map(str, color))}::\n" for name, color in colors.items()]
    put(folder / "labelmap.txt", "# label:color_rgb:parts:actions\n" + "".join(lines))
    return folder


@pytest.mark.parametrize("kind", ["rgb", "rgba", "palette", "gray"])
def test_cvats_masks_become_objects_of_their_classes(augmill, tmp_path, kind):
    source = lay_out_cvat(tmp_path / "in", kind)
    augmill("convert", source, tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}
    table = augmill("inspect", source).stdout
    assert "road" in table and "car" in table and "#" not in table

    for between in "voc", "masks":
        augmill("convert", source, tmp_path / between, "--to", between, "--strict")
        augmill("convert", tmp_path / between, tmp_path / f"from-{between}", "--to", "coco")
        assert widths(tmp_path / f"from-{between}") == {"road": 8, "car": 12}


def test_a_palette_that_contradicts_the_legend_fails_where_classes_matter(augmill, tmp_path):
    source = lay_out_cvat(tmp_path / "in", "reordered")
    flip = {"version": 2, "pipeline": [{"op": "flip"}]}
    cause = 'its value 1 has the colour of "car"'
    for to in "coco", "masks":
        assert cause in augmill("convert", source, tmp_path / to, "--to", to, code=1).stderr
    swap = flip | {"labels": {"mirror_pairs": [["road", "car"]]}}
    assert cause in augmill("run", swap, source, tmp_path / "swapped", code=1).stderr
    assert (
        cause
        in augmill("run", {"version": 2, "pipeline": [{"op": "cutmix"}]}, source, tmp_path / "mixed", code=1).stderr
    )
    assert cause in augmill("inspect", source, code=1).stdout
    augmill("run", flip, source, tmp_path / "flipped", "--strict")


def test_a_rerun_follows_the_colours_of_the_legend(augmill, tmp_path):
    augmill("convert", lay_out_cvat(tmp_path / "in", "rgb"), tmp_path / "out", "--to", "yolo")
    before = (tmp_path / "out/labels/train/a.txt").read_text().split()
    lay_out_cvat(tmp_path / "in", "rgb", COLORS | {"road": COLORS["car"], "car": COLORS["road"]})
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "yolo")
    assert (before[::5], (tmp_path / "out/labels/train/a.txt").read_text().split()[::5]) == (["0", "1"], ["1", "0"])


@pytest.mark.parametrize("change", [{"car": (9, 9, 9)}, {"bus": COLORS["car"]}])
def test_a_colour_of_no_class_or_of_two_is_reported(augmill, tmp_path, change):
    source = lay_out_cvat(tmp_path / "in", "rgb", COLORS | change)
    assert "a colour that its legend" in augmill("convert", source, tmp_path / "out", "--to", "coco").stderr
    assert widths(tmp_path / "out") == {"road": 8, "#0000ff": 12}
    assert "#0000ff in its mask has no name" in augmill("inspect", source, code=1).stdout


def test_masks_of_instances_alone_make_no_labels(augmill, tmp_path):
    source = lay_out_cvat(tmp_path / "in", "rgb")
    put(source / "JPEGImages/b.png", (24, 8))
    put(source / "SegmentationObject/b.png", np.ones((8, 24), np.uint8))
    done = augmill("convert", source, tmp_path / "out", "--to", "coco", code=1)
    assert "b.png" in done.stderr and "no mask of classes" in done.stderr
    assert "touch become one" in done.stderr


@pytest.mark.parametrize(("values", "width"), [([0, 255], 8), ([0, 255, 1], 12)])
def test_255_is_the_foreground_only_without_1(augmill, tmp_path, values, width):
    augmill("convert", lay_out(tmp_path / "in", values, "background\ncar\n"), tmp_path / "out", "--to", "coco")
    coco = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())
    assert [one["bbox"][2] for one in coco["annotations"]] == [width]


@pytest.mark.parametrize("kind", ["rgb", "palette", "binary"])
def test_a_step_finds_a_class_by_the_legend(augmill, tmp_path, kind):
    source = tmp_path / "in"
    lay_out(source, [0, 255], "background\ncar\n") if kind == "binary" else lay_out_cvat(source, kind)
    recipe = {"version": 2, "output": {"format": "png"}, "pipeline": [{"op": "flip", "if_class": ["car"]}]}
    augmill("run", recipe, source, tmp_path / "out")
    folder = "images/train" if kind == "binary" else "JPEGImages"
    (made,) = (tmp_path / "out" / folder).iterdir()
    assert np.array_equal(pixels(made), pixels(source / folder / "a.png")[:, ::-1])


def test_a_crop_does_not_turn_what_is_ignored_into_the_class(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [255, 1], "background\ncar\n")
    steps = [{"op": "crop", "width": 4, "height": 8, "x": 0, "y": 0}, {"op": "invert", "if_class": ["car"]}]
    augmill("run", {"version": 2, "output": {"format": "png"}, "pipeline": steps}, source, tmp_path / "out")
    (made,) = (tmp_path / "out/images/train").iterdir()
    assert np.array_equal(pixels(made), pixels(source / "images/train/a.png")[:, :4])
