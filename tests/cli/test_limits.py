"""Labels past a limit are refused by name, and the costly cases below the limits are right, all under a cap."""

import json
import os
import resource
from xml.etree import ElementTree

import numpy as np
import pytest
from dataset_tools import labelme_file, shape
from label_tools import FLIP, coco_document, pixels, put, recipe, rows
from pycocotools import mask as coco_mask

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

ROW = "0 0.5 0.5 0.5 0.5\n"
DEEP_JSON = "[" * 100 + "]" * 100
NAME = "n" * 1025
BOX = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox>"
YOLO, YAML = ("labels/a.txt", "yolo", 1), ("data.yaml", "yolo", 2)
VOC, LABELME = ("images/a.xml", "voc", 1), ("images/a.json", "labelme", 1)
DOTA, COCO = ("labelTxt/a.txt", "dota", 1), ("annotations.json", "coco", 2)
# A number is the size of a sparse file.
PAST_A_LIMIT = {
    "yolo size": (*YOLO, (32 << 20) + 1, "is too large"),
    "voc size": (*VOC, (32 << 20) + 1, "is too large"),
    "dota size": (*DOTA, (32 << 20) + 1, "is too large"),
    "labelme size": (*LABELME, (256 << 20) + 1, "is too large"),
    "yaml size": (*YAML, (4 << 20) + 1, "is too large"),
    "coco size": (*COCO, (2 << 30) + 1, "is too large"),
    "objects": (*YOLO, ROW * 200_001, "more than 200000 objects"),
    "points": (*YOLO, "0" + " 0.1 0.1 0.9 0.5" * 500_001, "more than 1000000 points"),
    "voc depth": (*VOC, "<annotation>" + "<a>" * 20_000 + "</a>" * 20_000 + "</annotation>", "deep"),
    "yaml depth": (*YAML, f"train: images\nnames: [a]\nother: {DEEP_JSON}", "deep"),
    "yaml depth, far": (*YAML, "train: images\nother: " + "[" * 100_000 + "]" * 100_000, "deep"),
    "yaml brackets": (*YAML, "train: images\nother: " + "[" * 4_000_000, "250000"),
    "yaml items": (*YAML, "train: images\nother: [" + "a," * 2_000_000 + "]", "250000"),
    "yaml aliases": (*YAML, f"train: images\na: &a {NAME}\nb: &b [{'*a,' * 40}]\nc: [{'*b,' * 40}]", "aliases"),
    "csv width": ("a.csv", "csv", 2, "filename,label\nimages/a.png,a" + "," * 5_000_000, "50000 cells"),
    "labelme depth": (*LABELME, f'{{"shapes": [], "flags": {DEEP_JSON}}}', "nested more than 64 levels deep"),
    "coco depth": (
        *COCO,
        f'{{"images": [], "annotations": [], "info": {DEEP_JSON}}}',
        "nested more than 64 levels deep",
    ),
    "yaml name": (*YAML, f"train: images\nnames: [{NAME}]", "name is 1025 bytes long"),
    "voc name": (
        *VOC,
        f"<annotation><object><name>{NAME}</name>{BOX}</object></annotation>",
        "name is 1025 bytes long",
    ),
    "dota name": (*DOTA, f"1 1 5 1 5 5 1 5 {NAME} 0", "name is 1025 bytes long"),
    "labelme name": (
        *LABELME,
        labelme_file([shape(NAME, "rectangle", [[1, 1], [5, 5]])], (8, 8)),
        "name is 1025 bytes long",
    ),
    "coco name": (*COCO, json.dumps(coco_document([], (8, 8))).replace("thing", NAME), "name is 1025 bytes long"),
    "csv name": ("a.csv", "csv", 2, f"filename,label\nimages/a.png,{NAME}\n", "name is 1025 bytes long"),
}


def cap():
    if "AUGMILL_SANITIZER" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_by_name(augmill, tmp_path, case):
    name, kind, code, content, words = PAST_A_LIMIT[case]
    put(tmp_path / "in/images/a.png", (8, 8))
    file = put(tmp_path / "in" / name, content if isinstance(content, str) else "")
    if isinstance(content, int):
        os.truncate(file, content)
    source = {"data.yaml": [file], "annotations.json": [tmp_path / "in/images", "--annotations", file]}
    call = ("run", recipe(FLIP), *source.get(name, [tmp_path / "in"]), tmp_path / "out", "--labels", kind, "-j", 1)
    message = augmill(*call, code=code, preexec_fn=cap).stderr
    assert words in message
    assert file.name in message or "images/a.png" in message
    assert len(message) < 1000


def run_coco(augmill, tmp_path, image, annotations, step):
    put(tmp_path / "in/a.png", image)
    file = put(tmp_path / "set.json", json.dumps(coco_document(annotations, image.shape[::-1])))
    augmill("run", recipe(step), tmp_path / "in", tmp_path / "out", "--annotations", file, "-j", 1, preexec_fn=cap)
    return pixels(tmp_path / "out/images/a.png"), json.loads((tmp_path / "out/annotations.json").read_text())


def test_many_small_masks_on_a_large_image(augmill, tmp_path):
    width, height = 3000, 2000
    corners = [(x, y) for x in range(7, width - 40, 75) for y in range(3, height - 40, 80)]

    def runs(x, y):
        counts = [x * height + y, *[40, height - 40] * 39, 40]
        return {"size": [height, width], "counts": [*counts, width * height - sum(counts)]}

    annotations = [{"segmentation": runs(x, y), "iscrowd": 1} for x, y in corners]
    _, result = run_coco(augmill, tmp_path, np.zeros((height, width), np.uint8), annotations, FLIP)
    assert [one["segmentation"] for one in result["annotations"]] == [runs(width - 40 - x, y) for x, y in corners]


@pytest.mark.parametrize(
    "step",
    [{"op": "elastic", "fill_mode": "constant"}, {"op": "crop", "x": 60, "y": 0, "width": 150, "height": 170}],
    ids=["bent", "cut"],
)
def test_a_jagged_polygon_follows_its_pixels(augmill, tmp_path, step):
    angles = np.linspace(0, 2 * np.pi, 60_000, endpoint=False)
    radii = 100 + 1.5 * (np.arange(len(angles)) % 2)
    ring = np.stack([128 + radii * np.cos(angles), 128 + radii * np.sin(angles)], 1).round(3)
    disc = (np.hypot(*(np.indices((256, 256)) - 127.5)) < 100.75).astype(np.uint8) * 255
    output, result = run_coco(augmill, tmp_path, disc, [{"segmentation": [ring.ravel().tolist()]}], step)
    (found,) = result["annotations"]
    filled = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(found["segmentation"], *output.shape))) > 0
    assert (filled & (output > 127)).sum() / (filled | (output > 127)).sum() > 0.97


@pytest.mark.parametrize(("alpha", "sigma"), [(20, 5), (34, 4)])
def test_a_box_holds_its_pixels_under_a_field_that_folds_everywhere(augmill, tmp_path, alpha, sigma):
    image = np.zeros((200, 300), np.uint8)
    image[50:150, 60:180] = 255
    put(tmp_path / "in/images/a.png", image)
    put(tmp_path / "in/labels/a.txt", "0 0.4 0.5 0.4 0.5\n")
    steps = recipe({"op": "elastic", "alpha": alpha, "sigma": sigma, "interpolation": "nearest"}, copies=8)
    augmill("run", steps, tmp_path / "in", tmp_path / "out", "--labels", "yolo", "--exact", "-j", 1, preexec_fn=cap)
    for copy in range(8):
        y, x = np.nonzero(pixels(tmp_path / f"out/images/a_aug{copy}.png"))
        [[_, *box]] = rows(tmp_path / f"out/labels/a_aug{copy}.txt")
        centre, size = np.reshape(box, (2, 2)) * (300, 200)
        assert [*centre - size / 2, *centre + size / 2] == pytest.approx(
            [x.min(), y.min(), x.max() + 1, y.max() + 1], abs=0.01
        )


def test_thousands_of_steps_make_what_each_alone_would(augmill, tmp_path):
    image = pixels(put(tmp_path / "in/a.png", (16, 12)))
    steps = [{"op": "invert"}] * 3001 + [FLIP, {"op": "invert"}] * 500 + [FLIP]
    augmill("run", recipe(*steps), tmp_path / "in", tmp_path / "out", "-j", 1, preexec_fn=cap)
    assert (pixels(tmp_path / "out/a.png") == 255 - image[:, ::-1]).all()


@pytest.mark.skipif("AUGMILL_SANITIZER" in os.environ, reason="a sanitizer needs all the address space")
@pytest.mark.parametrize("megabytes", range(140, 441, 30))
def test_xml_is_whole_or_absent_when_memory_runs_out(augmill, tmp_path, megabytes):
    put(tmp_path / "in/images/a.png", (8, 8))
    notes = f"<note>{'n' * 200}</note>" * 140_000
    put(tmp_path / "in/images/a.xml", f"<annotation>{notes}<object><name>a</name>{BOX}</object></annotation>")
    done = augmill(
        *("run", recipe(FLIP), tmp_path / "in", tmp_path / "out", "--labels", "voc", "-j", 1),
        code=None,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2),
    )
    written = tmp_path / "out/images/a.xml"
    assert written.exists() == (done.returncode == 0)
    if written.exists():
        root = ElementTree.parse(written).getroot()
        assert [note.text for note in root.iter("note")] == ["n" * 200] * 140_000
        assert root.findtext("object/bndbox/xmin") == "4"


def test_a_wide_table_is_found_unaided(augmill, tmp_path):
    put(tmp_path / "in/a.png", (8, 8))
    names = [f"a class by the name of {number}" for number in range(3500)]
    put(tmp_path / "in/labels.csv", ",".join([*names, "filename"]) + "\n" + "0," * 3499 + "1,a.png\n")
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "folders")
    assert (tmp_path / "out/train" / names[-1] / "a.png").exists()
