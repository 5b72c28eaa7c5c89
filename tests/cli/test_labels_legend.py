"""Which name each value of a mask gets."""

import json

import numpy as np
import pytest
import yaml
from label_tools import put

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
