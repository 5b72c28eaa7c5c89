"""Which name each value of a mask gets."""

import json

import numpy as np
import pytest
import yaml
from label_tools import pixels, put
from PIL import Image

NAMES = ["sky", "road", "car"]
FLIP = {"pipeline": [{"op": "flip"}]}
PAD = {"pipeline": [{"op": "pad", "left": 2}]}


def bands(values):
    """A band for each value or colour, each 4 px wider than the one before."""
    row = np.repeat(np.array(values, np.uint8), [4 * (band + 1) for band in range(len(values))], axis=0)
    return np.repeat(row[None], 8, axis=0)


def lay_out(folder, values, legend=None, name="a", file="classes.txt"):
    mask = put(folder / f"masks/train/{name}.png", bands(values))
    put(folder / f"images/train/{name}.png", Image.open(mask).size)
    if legend is not None:
        put(folder / file, legend)
    return folder


def semantic(folder, values, keys):
    return lay_out(folder, values, f"train: images/train\nmasks_dir: masks\n{keys}\n", file="data.yaml")


def widths(folder):
    coco = json.loads((folder / "annotations/instances_train.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return {names[one["category_id"]]: one["bbox"][2] for one in coco["annotations"]}


@pytest.mark.parametrize(
    ("file", "legend"),
    [
        *[("classes.txt", f"{first}\nroad\ncar\n") for first in ("_background_", "BG", "void")],
        ("classes.txt", "road\ncar\n"),
        ("classes.txt", "1: road\ncar\n"),
        ("classes.txt", "background, road, car"),
        ("classes.txt", "\ufeff# my classes\r\n02: car \r\n\r\n01: road\r\n"),
        ("class_names.txt", "__ignore__\n_background_\nroad\ncar\n"),
        ("meta/Labels.TXT", "ID Name\n0 - background\n1 - road\n2 - car\n"),
        ("masks/label_map.txt", "road = 1\ncar = 2\n"),
        ("classes.csv", "Street scenes;\nClass Name;Class ID\ncar;2\nroad;1\n"),
        ("objectInfo150.txt", "Idx\tRatio\tTrain\tVal\tName\n1\t0.15\t11\t3\troad\n2\t0.1\t6\t2\tcar\n"),
        ("dataset.json", '{"labels": {"0": "background", "1": "road", "2": "car"}, "numTraining": 1}'),
        ("config.json", '{"depth": 3, "id2label": {"0": "unlabeled", "1": "road", "2": "car"}}'),
        ("classes.json", '[{"id": 2, "name": "car"}, {"id": 1, "name": "road"}]'),
    ],
)
def test_a_legend_is_read_as_people_save_it(augmill, tmp_path, file, legend):
    source = lay_out(tmp_path / "in", [0, 1, 2], legend, file=file)
    augmill("convert", source, tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"road": 8, "car": 12}


@pytest.mark.parametrize("names", [["none", "mild"], ["1:1 mix", "2:1 mix"], ["grade 2", "grade 1"]])
def test_names_that_only_seem_to_state_their_values(augmill, tmp_path, names):
    augmill("convert", lay_out(tmp_path / "in", [0, 1, 2], "\n".join(names)), tmp_path / "out", "--to", "coco")
    assert widths(tmp_path / "out") == dict(zip(names, [8, 12], strict=True))


@pytest.mark.parametrize("legend", ["0: land\n1: water\n", "no_water\nwater\n"])
def test_white_is_the_second_of_two_names(augmill, tmp_path, legend):
    augmill("convert", lay_out(tmp_path / "in", [0, 255], legend), tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"water": 8}


@pytest.mark.parametrize(
    ("values", "legend"), [([0, 255], "cat\ndog\n"), ([0, 255], "0: a\n1: b\n2: c\n"), ([0, 128, 255], "bg\ndisc\ncup")]
)
def test_levels_that_a_legend_does_not_name_are_not_void(augmill, tmp_path, values, legend):
    source = lay_out(tmp_path / "in", values, legend)
    assert '"255: ' in augmill("convert", source, tmp_path / "out", "--to", "coco", code=2).stderr
    augmill("run", PAD, source, tmp_path / "padded")
    assert not pixels(tmp_path / "padded/masks/train/a.png")[:, :2].any()


def test_a_class_at_0_makes_objects_and_borders_are_void(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2], "\n".join(NAMES))
    augmill("convert", source, tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == {"sky": 4, "road": 8, "car": 12}
    augmill("run", PAD, source, tmp_path / "padded", "--strict")
    assert pixels(tmp_path / "padded/masks/train/a.png")[0, :3].tolist() == [255, 255, 0]


@pytest.mark.parametrize(
    ("values", "legend", "hint"),
    [
        ([0, 1], "\n".join(NAMES), '"0: sky"'),
        ([0, 1, 2], "0: sky\n1: road\n", "number the classes from 1"),
        ([0, 255], "background\nroad\ncar\n", '"255: car"'),
        ([0, 1], "1: road\n1: car\n", "classes.txt:2"),
        ([0, 1], "background\ncaf\xe9\n".encode("latin-1"), "UTF-8"),
    ],
)
def test_a_legend_in_doubt_is_refused_where_names_matter(augmill, tmp_path, values, legend, hint):
    source = lay_out(tmp_path / "in", values, legend)
    assert hint in augmill("convert", source, tmp_path / "out", "--to", "coco", code=2).stderr
    assert not (tmp_path / "out").exists()
    assert hint in augmill("inspect", source, code=1).stdout
    augmill("run", FLIP, source, tmp_path / "flipped")
    assert np.array_equal(pixels(tmp_path / "flipped/masks/train/a.png"), bands(values)[:, ::-1])


def test_a_mask_with_a_value_that_has_no_name_fails(augmill, tmp_path):
    lay_out(tmp_path / "in", [0, 1, 3], name="b")
    source = lay_out(tmp_path / "in", [0, 1, 255], "background\nroad\ncar\n")
    done = augmill("convert", source, tmp_path / "out", "--to", "coco", code=1)
    assert "masks/train/b.png: the mask has the value 3" in done.stderr
    assert widths(tmp_path / "out") == {"road": 8}


def test_a_mask_that_contradicts_the_survey_fails_and_is_never_misread(augmill, tmp_path):
    for number in range(40):
        lay_out(tmp_path / "in", [0, 255], name=f"{number:02}")
    lay_out(tmp_path / "in", [0, 1, 2, 255], name="17")
    done = augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "coco", code=1)
    assert "17.png: the mask has the value 1, but the other masks are black and white" in done.stderr


def test_shapes_in_the_alpha_channel_are_not_taken_for_a_blank_mask(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [(0, 0, 0, 0), (0, 0, 0, 255)])
    assert "alpha channel" in augmill("convert", source, tmp_path / "out", "--to", "coco", code=1).stderr


def test_masks_that_number_many_objects_get_new_numbers_in_a_border(augmill, tmp_path):
    numbers = np.kron(np.arange(1, 31).reshape(5, 6), np.pad(np.ones((4, 4)), 2)).astype(np.uint8)
    put(tmp_path / "in/images/a.png", (48, 40))
    put(tmp_path / "in/masks/a.png", numbers)
    augmill("run", {"pipeline": [{"op": "pad", "left": 16, "fill_mode": "reflect"}]}, tmp_path / "in", tmp_path / "out")
    assert np.bincount(pixels(tmp_path / "out/masks/a.png").ravel())[1:].tolist() == [16] * 40


def test_one_white_area_among_blank_masks_is_found(augmill, tmp_path):
    for number in range(70):
        lay_out(tmp_path / "in", [0, 255 if number == 17 else 0], name=f"{number:02}")
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "coco")
    assert widths(tmp_path / "out") == {"255": 8}


def test_255_beside_masks_of_1_is_not_guessed(augmill, tmp_path):
    source = lay_out(lay_out(tmp_path / "in", [0, 1]), [0, 255], name="b")
    assert (
        "b.png: the mask has the value 255"
        in augmill("convert", source, tmp_path / "out", "--to", "coco", code=1).stderr
    )
    put(source / "classes.txt", "1: cell\n255: cell\n")
    augmill("convert", source, tmp_path / "out", "--to", "yolo")
    assert [(tmp_path / f"out/labels/train/{name}.txt").read_text()[0] for name in "ab"] == ["0", "0"]


@pytest.mark.parametrize(
    ("values", "objects", "fill"),
    [
        ([0, 255], {"255": 8}, 0),
        ([0, 1, 2], {"1": 8, "2": 12}, 0),
        ([0, 1, 255], {"1": 8}, 255),
        ([0, 1, 253, 255], {"1": 8, "253": 12}, 255),
        ([0, 128, 255], {"128": 8, "255": 12}, 0),
        ([(0, 0, 0), (255, 0, 0), (255, 255, 255)], {"#ff0000": 8, "#ffffff": 12}, 0),
    ],
)
def test_masks_without_a_legend(augmill, tmp_path, values, objects, fill):
    augmill("run", PAD, lay_out(tmp_path / "in", values), tmp_path / "out", "--to", "coco", "--strict")
    assert widths(tmp_path / "out") == objects
    assert (pixels(tmp_path / "out/masks/train/a.png")[:, :2] == fill).all()
    augmill("run", PAD | {"labels": {"mask_fill": 7}}, tmp_path / "in", tmp_path / "given")
    assert (pixels(tmp_path / "given/masks/train/a.png")[:, :2] == 7).all()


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
    assert "valid/_classes.csv" in augmill("convert", tmp_path / "in", tmp_path / "no", "--to", "coco", code=2).stderr


@pytest.mark.parametrize("first", ["sky", "bg"])
def test_the_names_of_a_semantic_set_survive_a_conversion(augmill, tmp_path, first):
    source = semantic(tmp_path / "in", [0, 1, 2], f"names: [{first}, road, car]")
    objects = {"sky": 4} if first == "sky" else {}
    augmill("convert", source, tmp_path / "masks", "--to", "masks")
    augmill("convert", tmp_path / "masks", tmp_path / "coco", "--to", "coco", "--strict")
    assert widths(tmp_path / "coco") == objects | {"road": 8, "car": 12}

    augmill("convert", source, tmp_path / "yolo", "--to", "yolo-seg")
    config = yaml.safe_load((tmp_path / "yolo/data.yaml").read_text())
    assert list(config["names"].values()) == [*objects, "road", "car"] and ("masks_dir" in config) == bool(objects)

    augmill("run", PAD, source, tmp_path / "padded")
    assert pixels(tmp_path / "padded/masks/train/a.png")[0, 0] == 255


def test_label_mapping_is_kept_only_while_it_is_true(augmill, tmp_path):
    mapping = {-1: "ignore_label", 0: "ignore_label", 7: 0, 8: 0, 26: 1, 28: 2}
    source = semantic(tmp_path / "in", [0, 7, 26, 28], f"names: [road, car, bus]\nlabel_mapping: {mapping}")
    lay_out(source, [0], name="b")
    everything = {"road": 8, "car": 12, "bus": 16}
    for name, steps, flags, objects in [
        ("flip", FLIP, (), everything),
        ("split", {"split": {"train": 1}}, (), everything),
        ("masks", FLIP, ("--to", "masks"), everything),
        ("yolo", FLIP, ("--to", "yolo-seg"), everything),
        ("drop", {"classes": {"drop": ["car"]}}, (), {"road": 8, "bus": 16}),
    ]:
        augmill("run", steps, source, tmp_path / name, *flags)
        if name != "masks":
            config = yaml.safe_load((tmp_path / name / "data.yaml").read_text())
            assert config.get("label_mapping") == (mapping if name in ("flip", "split") else None)
        augmill("convert", tmp_path / name, tmp_path / f"{name}-coco", "--to", "coco")
        assert {key: round(width) for key, width in widths(tmp_path / f"{name}-coco").items()} == objects
    assert np.array_equal(pixels(tmp_path / "drop/masks/train/a.png"), bands([255, 0, 255, 1]))


def test_classes_maps_the_values_of_masks(augmill, tmp_path):
    source = lay_out(tmp_path / "in", [0, 1, 2, 3, 255], "background\nroad\ncar\nbus\n")
    rules = {"classes": {"rename": {"car": "vehicle", "bus": "vehicle"}, "drop": ["road"]}}
    augmill("run", rules, source, tmp_path / "alone", "--strict")
    put(source / "labels/train/a.txt", "1 0.5 0.5 0.2 0.2")
    put(source / "data.yaml", "train: images/train\nnames: [road, car, bus]\n")
    assert "masks/classes.txt" in augmill("run", rules, source, tmp_path / "no", code=2).stderr
    (source / "classes.txt").rename(source / "masks/classes.txt")
    augmill("run", rules, source, tmp_path / "beside", "--strict")
    for out, legend in ("alone", "classes.txt"), ("beside", "masks/classes.txt"):
        assert np.array_equal(pixels(tmp_path / out / "masks/train/a.png"), bands([0, 0, 1, 1, 255]))
        assert (tmp_path / out / legend).read_text() == "background\nvehicle\n"


def test_labelmes_shapes_without_a_class_are_painted_as_void_and_background(augmill, tmp_path):
    boxes = {"cat": (0, 12), "_background_": (4, 8), "__ignore__": (16, 20)}
    shapes = [
        {"label": label, "shape_type": "rectangle", "points": [[left, 0], [right, 8]]}
        for label, (left, right) in boxes.items()
    ]
    put(tmp_path / "in/a.png", (24, 8))
    put(tmp_path / "in/a.json", json.dumps({"shapes": shapes, "imagePath": "a.png"}))
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "masks")
    assert pixels(tmp_path / "out/masks/train/a.png")[4, 2::4].tolist() == [1, 0, 1, 0, 255, 0]
    assert (tmp_path / "out/classes.txt").read_text() == "background\ncat\n"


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
    cause = 'value 1 has the colour of "car"'
    for to in "coco", "masks":
        assert cause in augmill("convert", source, tmp_path / to, "--to", to, code=1).stderr
    swap = FLIP | {"labels": {"mirror_pairs": [["road", "car"]]}}
    assert cause in augmill("run", swap, source, tmp_path / "swapped", code=1).stderr
    assert (
        cause
        in augmill("run", {"version": 2, "pipeline": [{"op": "cutmix"}]}, source, tmp_path / "mixed", code=1).stderr
    )
    assert cause in augmill("inspect", source, code=1).stdout
    augmill("run", FLIP, source, tmp_path / "flipped", "--strict")


def test_a_rerun_follows_the_colours_of_the_legend(augmill, tmp_path):
    augmill("convert", lay_out_cvat(tmp_path / "in", "rgb"), tmp_path / "out", "--to", "yolo")
    before = (tmp_path / "out/labels/train/a.txt").read_text().split()
    lay_out_cvat(tmp_path / "in", "rgb", COLORS | {"road": COLORS["car"], "car": COLORS["road"]})
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "yolo")
    assert (before[::5], (tmp_path / "out/labels/train/a.txt").read_text().split()[::5]) == (["0", "1"], ["1", "0"])


@pytest.mark.parametrize("change", [{"car": (9, 9, 9)}, {"bus": COLORS["car"]}])
def test_a_colour_of_no_class_or_of_two_fails_its_mask(augmill, tmp_path, change):
    source = lay_out_cvat(tmp_path / "in", "rgb", COLORS | change)
    assert "#0000ff, which labelmap.txt" in augmill("convert", source, tmp_path / "out", "--to", "coco", code=1).stderr
    assert "#0000ff, which labelmap.txt" in augmill("inspect", source, code=1).stdout


def test_masks_of_instances_alone_make_no_labels(augmill, tmp_path):
    source = lay_out_cvat(tmp_path / "in", "rgb")
    put(source / "JPEGImages/b.png", (24, 8))
    put(source / "SegmentationObject/b.png", np.ones((8, 24), np.uint8))
    done = augmill("convert", source, tmp_path / "out", "--to", "coco", code=1)
    assert "b.png" in done.stderr and "no class mask" in done.stderr


def test_objects_that_touch_are_parted_by_their_numbers(augmill, tmp_path):
    source = lay_out_cvat(tmp_path / "in", "rgb")
    numbers = np.zeros((8, 24), np.uint8)
    numbers[:, 12:], numbers[:, 15:20] = 1, 2  # The second car hides the middle of the first.
    put(source / "SegmentationObject/a.png", numbers)
    augmill("convert", source, tmp_path / "out", "--to", "coco", "--strict")
    records = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())["annotations"]
    assert sorted((one["bbox"][2], one["area"]) for one in records) == [(5, 40), (8, 64), (12, 56)]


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


@pytest.mark.parametrize("name", ["object", "person"])
def test_the_numbers_of_an_instance_mask_become_objects_of_one_class(augmill, tmp_path, name):
    numbers = np.zeros((20, 40), np.uint8)
    numbers[2:8, 2:8] = numbers[2:8, 30:36] = 1  # One object in two parts.
    numbers[10:18, 10:20] = 2
    put(tmp_path / "in/images/a.png", (40, 20))
    put(tmp_path / "in/masks/a.png", numbers)
    keys = {"labels": {"instance_masks": True}} | (
        {} if name == "object" else {"classes": {"rename": {"object": name}}}
    )
    augmill("run", keys, tmp_path / "in", tmp_path / "out", "--to", "coco")
    coco = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())
    assert [category["name"] for category in coco["categories"]] == [name]
    assert [one["bbox"] for one in coco["annotations"]] == [[2, 2, 34, 6], [10, 10, 10, 8]]
    assert np.array_equal(pixels(tmp_path / "out/masks/train/a.png"), numbers)
