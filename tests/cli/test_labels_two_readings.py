"""Labels that can be read in two ways: the data decides, or the run is refused with a remedy that works."""

import io
import json

import numpy as np
import pytest
from label_tools import pixels, put
from miniatures import photo, printed_command, read_back, write, yolo_row
from PIL import Image, ImageDraw


@pytest.fixture
def to_coco(augmill, tmp_path):
    """Add the files to in/, and convert it. Returns the sorted (class, box) of the objects, or else the refusal."""

    def run(files, *flags, code=0):
        done = augmill("convert", write(tmp_path / "in", files), tmp_path / "out", "--to", "coco", *flags, code=code)
        if code != 0:
            return done
        coco = json.loads((tmp_path / "out/annotations/instances_train.json").read_text())
        names = {category["id"]: category["name"] for category in coco["categories"]}
        return sorted((names[one["category_id"]], one["bbox"]) for one in coco["annotations"])

    return run


def posts(*values, ground=0):
    mask = np.full((20, 40), ground, np.uint8)
    for place, value in enumerate(values):
        mask[4:16, 2 + 8 * place : 8 + 8 * place] = value
    return mask


def with_masks(*masks, image="images/{}.png", mask="masks/{}.png"):
    files = {mask.format(number): one for number, one in enumerate(masks)}
    return files | {image.format(number): (40, 20) for number in range(len(masks))}


def names_of(objects):
    return [name for name, _ in objects]


def test_masks_that_may_number_a_few_objects_are_refused(to_coco):
    refusal = to_coco(with_masks(posts(1, 2), posts(1), posts(3, 1, 2)), code=2).stderr
    assert "masks/0.png" in refusal and "--set /labels/instance_masks=true" in refusal
    assert names_of(to_coco({}, "--set", "/labels/instance_masks=true")) == ["object"] * 6


TUMOUR = posts(1) + np.pad(np.ones((4, 2), np.uint8), [(8, 8), (4, 34)])


@pytest.mark.parametrize(
    ("masks", "names"),
    [
        ([posts(1, 2), posts(2), posts(1)], "1122"),
        ([posts(1, 2), posts(1, 2)], "1122"),
        ([posts(1, 1, 2), posts(1)], "1112"),
        ([TUMOUR, posts(1)], "112"),
        ([posts(3, 7, 255), posts(9)], "379"),
    ],
    ids=["a gap", "always both", "many areas", "one inside the other", "void on a background"],
)
def test_masks_of_classes_need_no_legend(to_coco, masks, names):
    assert names_of(to_coco(with_masks(*masks))) == list(names)


def test_a_bare_legend_does_not_name_what_looks_like_a_background(to_coco):
    assert '"1: cat"' in to_coco(with_masks(posts(1, 2)) | {"classes.txt": "cat,dog,bird"}, code=2).stderr
    assert to_coco({"classes.txt": "1: cat\ndog\nbird"}) == [("cat", [2, 4, 6, 12]), ("dog", [10, 4, 6, 12])]


STREET = np.repeat(np.array([10, 2, 0, 255], np.uint8), 5)[:, None].repeat(40, 1)


def test_the_train_id_0_is_a_class(to_coco):
    files = with_masks(STREET, image="leftImg8bit/a_{}_leftImg8bit.png", mask="gtFine/a_{}_gtFine_labelTrainIds.png")
    assert to_coco(files) == [("0", [0, 10, 40, 5]), ("10", [0, 0, 40, 5]), ("2", [0, 5, 40, 5])]


@pytest.mark.parametrize("mask", [STREET, posts(0, ground=1)], ids=["street", "inverted"])
def test_a_0_that_is_no_background_is_not_dropped(to_coco, mask):
    assert '"0: NAME"' in to_coco(with_masks(mask, mask), code=2).stderr


@pytest.mark.parametrize("legend", [{}, {"classes.txt": "crack"}], ids=["unnamed", "named"])
def test_black_shapes_on_white(augmill, to_coco, tmp_path, legend):
    assert '"255: background"' in to_coco(with_masks(posts(0, ground=255)) | legend, code=2).stderr
    augmill("run", {"pipeline": [{"op": "pad", "left": 2}]}, tmp_path / "in", tmp_path / "padded")
    assert (pixels(tmp_path / "padded/masks/0.png")[:, :2] == 255).all()
    assert to_coco({"classes.txt": "0: crack\n255: background"}) == [("crack", [2, 4, 6, 12])]


@pytest.mark.parametrize(
    ("colors", "quality", "extension"),
    [([(0, 0, 255), (255, 255, 0)], 75, "jpg"), ([(85,) * 3, (170,) * 3], 95, "png")],
    ids=["colours", "grays saved again"],
)
def test_jpeg_noise_makes_no_objects(to_coco, colors, quality, extension):
    mask, file = Image.new("RGB", (80, 56)), io.BytesIO()
    ImageDraw.Draw(mask).ellipse([3, 5, 41, 50], fill=colors[0])
    ImageDraw.Draw(mask).ellipse([40, 3, 75, 47], fill=colors[1])
    mask.save(file, "JPEG", quality=quality)
    legend = "".join(f"{name}:{r},{g},{b}::\n" for name, (r, g, b) in zip("ab", colors, strict=True))
    stored = file.getvalue() if extension == "jpg" else Image.open(file)
    files = {"images/a.png": mask.size, f"masks/a.{extension}": stored, "labelmap.txt": "background:0,0,0::\n" + legend}
    assert names_of(to_coco(files)) == ["a", "b"]


@pytest.mark.parametrize(
    ("table", "box"),
    [
        ("file,x,y,w,h\na.png,20.5,15.5,11,9\n", [15, 11, 11, 9]),
        ("file,box\na.png,\"{'x': 50, 'y': 30, 'width': 24, 'height': 16}\"\n", [38, 22, 24, 16]),
    ],
    ids=["half pixels", "keys"],
)
def test_centres_are_not_taken_for_corners(to_coco, table, box):
    assert printed_command(to_coco({"a.png": (64, 40), "a.csv": table}, code=2))[-1] == "cxcywh"
    assert to_coco({}, "--box-format", "cxcywh") == [("object", box)]


@pytest.mark.parametrize(
    ("header", "cells", "in_percent", "in_pixels"),
    [
        ("xmin{},ymin,xmax,ymax", "12.5,10,50,60", "50,10,87.5,60", "150,10,187.5,60"),
        ("tip_x{},tip_y", "12.5,10", "87.5,10", "186.5,10"),
    ],
    ids=["box", "point"],
)
def test_percentages_are_not_taken_for_pixels(augmill, tmp_path, header, cells, in_percent, in_pixels):
    put(tmp_path / "in/a.png", (200, 100))
    for unit, after in ("", None), ("_percent", in_percent), (" (%)", in_percent), ("_px", in_pixels):
        put(tmp_path / "in/a.csv", f"file,{header.format(unit)}\na.png,{cells}\n")
        out = tmp_path / f"out{unit}"
        done = augmill("run", {"pipeline": [{"op": "flip"}]}, tmp_path / "in", out, code=0 if after else 2)
        assert (out / "a.csv").read_text().endswith(f"a.png,{after}\n") if after else '_percent"' in done.stderr


def test_a_small_table_of_bare_numbers_is_not_skipped(augmill, tmp_path):
    source = write(tmp_path / "in", {f"{n}.jpg": photo(n) for n in (1, 2, 3)} | {"t.csv": "Bild,label\n1,7\n2,8\n3,7"})
    augmill(*printed_command(augmill("convert", source, tmp_path / "out", "--to", "folders", code=2)))
    assert read_back(tmp_path / "out") == {1: ("train", "7"), 2: ("train", "8"), 3: ("train", "7")}


@pytest.mark.parametrize(
    ("header", "cells", "mirrored"),
    [
        ("x,y,xmin,ymin,xmax,ymax", "20,15,10,10,30,20", "44,15,34,10,54,20"),
        ("x,y,xmin,ymin,xmax,ymax", "10,10,10,10,30,20", "34,10,34,10,54,20"),
        ("X,Y,BX,BY,Width,Height", "14,12,10,10,20,10", "49,12,34,10,20,10"),
    ],
    ids=["centre", "corner", "centroid"],
)
def test_a_bare_x_and_y_do_not_hide_the_box(augmill, to_coco, tmp_path, header, cells, mirrored):
    assert to_coco({"a.png": (64, 40), "a.csv": f"file,{header}\na.png,{cells}\n"}) == [("object", [10, 10, 20, 10])]
    augmill("run", {"pipeline": [{"op": "flip"}]}, tmp_path / "in", tmp_path / "flipped")
    assert (tmp_path / "flipped/a.csv").read_text().endswith(f"a.png,{mirrored}\n")


def test_no_box_is_made_of_points_beside_boxes_that_were_not_read(to_coco, tmp_path):
    table = "file,nose_x,nose_y,xmin,ymin,xmax,ymax,left,top,right,bottom\na.png,20,15,10,10,30,20,2,2,40,30\n"
    to_coco({"a.png": (64, 40), "a.csv": table}, code=2)
    assert not (tmp_path / "out").exists()


def test_dates_within_classes_are_not_offered_as_the_classes(augmill, tmp_path):
    source = write(tmp_path / "in", {f"{'ab'[n // 2]}/2024-05-0{1 + n % 2}/{n}.jpg": photo(n) for n in range(4)})
    refusal = augmill("convert", source, tmp_path / "out", "--to", "folders", code=2).stderr
    assert "augmill convert" not in refusal
    augmill(
        "convert", source, tmp_path / "out", "--to", "folders", "--images", refusal.split("--images ")[1].split("'")[1]
    )
    assert read_back(tmp_path / "out") == {n: ("train", "ab"[n // 2]) for n in range(4)}


@pytest.mark.parametrize(
    "folders",
    [
        ["a/cat", "a/dog", "b/car", "b/bus"],
        ["site1/cat", "site2/dog"],
        ["2024-01-02/0", "2024-01-02/1", "2024-01-03/2"],
    ],
    ids=["datasets", "sites", "dates"],
)
def test_class_folders_side_by_side_are_no_classes(augmill, tmp_path, folders):
    source = write(tmp_path / "in", {f"{folder}/{n}.jpg": photo(n) for n, folder in enumerate(folders)})
    augmill(*printed_command(augmill("convert", source, tmp_path / "out", "--to", "folders", code=2)))
    assert read_back(tmp_path / "out") == {n: ("train", folder.split("/")[1]) for n, folder in enumerate(folders)}


def test_numbered_folders_within_classes_are_no_classes(augmill, tmp_path):
    source = write(tmp_path / "in", {f"{'ab'[n // 2]}/patient{n}/{n}.jpg": photo(n) for n in range(4)})
    augmill("convert", source, tmp_path / "out", "--to", "folders")
    assert read_back(tmp_path / "out") == {n: ("train", "ab"[n // 2]) for n in range(4)}


def test_a_data_yaml_given_as_annotations_becomes_the_input(augmill, to_coco, tmp_path):
    files = {"images/a.jpg": photo(1), "labels/a.txt": yolo_row(1), "pets.yaml": "train: images\nnames: [cat]\n"}
    augmill(*printed_command(to_coco(files, "--annotations", "pets.yaml", code=2)))
    assert names_of(read_back(tmp_path / "out")[1][1]) == ["cat"]


def test_a_key_with_an_escaped_letter_does_not_lose_the_objects(to_coco):
    images, box = [{"id": 1, "file_name": "a.png", "größe <\\u0061": 1}], [1, 2, 30, 20]
    annotations = [{"id": 1, "image_id": 1, "category_id": 1, "bbox": box}]
    text = json.dumps({"images": images, "categories": [{"id": 1, "name": "cat"}], "annotations": annotations})
    refusal = to_coco({"a.png": (64, 40), "a.json": text.replace('"annotations"', r'"\u0061nnotations"')}, code=2)
    assert "a.json: the key" in refusal.stderr
    assert to_coco({"a.json": text}) == [("cat", box)]


def test_kitti_labels_are_refused_by_name(to_coco):
    row = "Car 0.00 0 -1.58 10.01 13.33 34.12 30.12 1.65 1.67 3.64 -0.65 1.71 46.70 -1.59\n"
    refusal = to_coco({"image_2/000001.jpg": photo(1), "label_2/000001.txt": row}, code=2).stderr
    assert "label_2/000001.txt: the file holds KITTI labels" in refusal
