"""Every file that looks like a label is paired with its image, carried along, or named."""

import json
import os
import unicodedata
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from label_tools import pixels, rows, summary
from layouts import FLIP_ONLY, FLIPPED_ROW, IMAGE, ROW, YAML, YOLO, coco_json, lay_out, mask, voc_xml
from PIL import Image

NFC, NFD = (unicodedata.normalize(form, "café") for form in ("NFC", "NFD"))


@pytest.fixture
def flip(augmill, tmp_path):
    """Lay out the files in in/, and flip them into out/."""

    def run(files, *flags, source="in", steps=FLIP_ONLY, code=0):
        lay_out(tmp_path / "in", files)
        return augmill("run", steps, source, "out", "--json", *flags, code=code, cwd=tmp_path)

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def warnings(done):
    return "\n".join(summary(done)["warnings"])


@pytest.mark.parametrize(
    ("image", "label", "written"),
    [
        ("JPEGImages/a.jpg", "labels/a.txt", "labels/a.txt"),
        ("Images/a.jpg", "Labels/a.txt", "Labels/a.txt"),
        ("images/a.jpg", "labels/a.TXT", "labels/a.txt"),
        ("images/IMG_1.JPG", "labels/img_1.txt", "labels/IMG_1.txt"),
        ("images/Train/a.jpg", "labels/train/a.txt", "labels/Train/a.txt"),
        (f"images/{NFD}.jpg", f"labels/{NFC}.txt", f"labels/{NFD}.txt"),
        (f"{NFC}.jpg", f"{NFD.upper()}.txt", f"{NFC}.txt"),
    ],
)
def test_a_yolo_file_is_paired_whatever_its_case_and_form(flip, out, image, label, written):
    done = flip({image: IMAGE, label: ROW}, "--labels", "yolo", "--strict")
    assert rows(out / written) == FLIPPED_ROW
    assert summary(done)["objects"]["read"] == 1


@pytest.mark.parametrize(("stem", "xml"), [("a", "Annotations/a.XML"), (NFD, f"annotations/{NFC}.xml")])
def test_so_is_a_voc_file(flip, out, stem, xml):
    flip({f"JPEGImages/{stem}.jpg": IMAGE, xml: voc_xml(stem)}, "--labels", "voc", "--strict")
    (written,) = out.rglob("*.xml")
    assert [edge.text for edge in ElementTree.parse(written).find("object/bndbox")] == ["29", "6", "36", "15"]


@pytest.mark.parametrize(("file", "listed"), [("a.JPG", "a.jpg"), (f"{NFD}.jpg", f"{NFC}.jpg")])
def test_so_is_a_coco_image(flip, out, file, listed):
    flip({file: IMAGE, "set.json": coco_json(listed)}, "--labels", "coco", "--strict")
    document = json.loads((out / "annotations.json").read_text())
    assert document["annotations"][0]["bbox"] == [28, 5, 8, 10]
    assert (out / "images" / document["images"][0]["file_name"]).is_file()


def test_a_pairing_that_is_not_unique_names_the_candidates(flip):
    done = flip({"images/ab.jpg": IMAGE, "labels/Ab.txt": ROW, "labels/aB.txt": ROW * 2}, "--labels", "yolo", code=2)
    assert "Ab.txt" in done.stderr and "aB.txt" in done.stderr


@pytest.mark.parametrize("path", ["/home/someone/project/data", r"C:\Users\someone\data", "../elsewhere/data"])
def test_the_end_of_a_stale_path_is_tried(flip, out, path):
    files = {f"data/{name}": content for name, content in YOLO.items() if name != "data.yaml"}
    done = flip({**files, "data.yaml": f"path: {path}\n{YAML}"}, "--strict", source="in/data.yaml")
    assert summary(done)["inputs"] == 2
    assert rows(out / "labels/train/a.txt") == FLIPPED_ROW


@pytest.mark.parametrize("name", ["a_mask.gif", "a.bmp", "a.tif", "A.PNG", "a_segmentation.png", "a-gt.tif"])
def test_a_mask_is_found_in_any_format_and_with_any_suffix(flip, out, name):
    flip({"imgs/a.jpg": IMAGE, f"gt/{name}": mask(255)}, "--masks", "in/gt", "--strict", source="in/imgs")
    assert (np.asarray(Image.open(out / "masks/a.png").convert("L")) == mask(255)[:, ::-1]).all()


def test_image_and_mask_may_both_have_a_suffix(flip, out):
    files = {"left/train/x/x_01_leftImg8bit.png": IMAGE, "gtFine/train/x/x_01_gtFine_labelIds.png": mask(26)}
    flip(files, "--masks", "in/gtFine", "--strict", source="in/left")
    assert (pixels(out / "masks/train/x/x_01_leftImg8bit.png") == mask(26)[:, ::-1]).all()


@pytest.mark.parametrize(("folder", "key"), [("masks", ""), ("masks", "masks_dir: masks\n"), ("gt", "masks_dir: gt\n")])
def test_the_masks_of_a_semantic_set_follow(flip, out, folder, key):
    files = {name: content for name, content in YOLO.items() if name.startswith("images")}
    files |= {"data.yaml": YAML + key, f"{folder}/train/a.png": mask(), f"{folder}/val/v.png": mask()}
    flip(files, "--strict", source="in/data.yaml")
    written = out / yaml.safe_load((out / "data.yaml").read_text()).get("masks_dir", "masks")
    assert (pixels(written / "train/a.png") == mask()[:, ::-1]).all()
    assert (pixels(written / "val/v.png") == mask()).all()
    assert not (out / "labels").exists()


def test_depth_maps_follow_as_pairs(flip, out):
    depth = mask(5000, np.uint16)
    files = {name: content for name, content in YOLO.items() if not name.startswith("labels")}
    flip(files | {"depth/train/a.png": depth, "depth/val/v.png": depth}, "--strict", source="in/data.yaml")
    assert (pixels(out / "depth/train/a.png") == depth[:, ::-1]).all()
    assert (pixels(out / "depth/val/v.png") == depth).all()


@pytest.mark.parametrize("extension", ["bmp", "tif"])
def test_held_out_files_are_copied_whatever_their_format(flip, out, tmp_path, extension):
    image = f"images/val/w.{extension}"
    files = {image: IMAGE, "labels/val/w.txt": ROW}
    files |= {"images/train/b.bmp": IMAGE, "labels/train/b.txt": ROW}
    flip(YOLO | files, "--strict", source="in/data.yaml")
    for name in (image, "labels/val/w.txt"):
        assert (out / name).read_bytes() == (tmp_path / "in" / name).read_bytes()
    assert rows(out / "labels/train/b.txt") == FLIPPED_ROW


def test_a_malformed_held_out_label_fails_its_image(flip, out):
    done = flip(YOLO | {"labels/val/v.txt": "garbage"}, source="in/data.yaml", code=1)
    assert [failure["input"] for failure in summary(done)["failures"]] == ["images/val/v.jpg"]
    assert not (out / "images/val/v.jpg").exists()


@pytest.mark.parametrize("spoiled", ["ImageSets", "ImageSets/Main", "ImageSets/Main/val.txt"])
def test_image_sets_that_cannot_be_read_are_refused(flip, tmp_path, spoiled):
    if os.geteuid() == 0:  # Root reads anything but a link that leads nowhere.
        (tmp_path / "in" / spoiled).parent.mkdir(parents=True)
        (tmp_path / "in" / spoiled).symlink_to("unmounted")
    else:
        (lay_out(tmp_path / "in", {"ImageSets/Main/val.txt": "a\n"}) / spoiled).chmod(0)
    done = flip({"JPEGImages/a.jpg": IMAGE, "Annotations/a.xml": voc_xml()}, "--labels", "voc", code=2)
    assert spoiled in done.stderr and ("cannot be read" in done.stderr or "does not exist" in done.stderr)


DARKNET = {
    "obj.names": "part\n",
    "obj.data": "classes = 1\ntrain = data/train.txt\nvalid = data/valid.txt\nnames = data/obj.names\n",
    "train.txt": "data/obj_train_data/a.jpg\n",
    "valid.txt": "data/obj_valid_data/v.jpg\n",
    "obj_train_data/a.jpg": IMAGE,
    "obj_train_data/a.txt": ROW,
    "obj_valid_data/v.jpg": IMAGE,
    "obj_valid_data/v.txt": ROW,
}


@pytest.mark.parametrize("source", ["in", "in/obj.data"])
def test_darknet_keeps_its_names_and_lists(flip, out, source):
    flip(DARKNET, "--labels", "yolo", "--copies", 2, "--strict", source=source)
    for name in ("obj.names", "obj.data", "valid.txt", "obj_valid_data/v.txt"):
        assert (out / name).read_text() == DARKNET[name]
    assert (out / "train.txt").read_text() == "data/obj_train_data/a_aug0.jpg\ndata/obj_train_data/a_aug1.jpg\n"
    assert rows(out / "obj_train_data/a_aug1.txt") == FLIPPED_ROW


@pytest.mark.parametrize(
    "name", ["classes.txt", "labels/classes.txt", "notes.json", "_darknet.labels", "label_map.pbtxt"]
)
def test_a_list_of_classes_is_carried(flip, out, name):
    flip({"images/a.jpg": IMAGE, "labels/a.txt": ROW, name: "pièce\r\n"}, "--labels", "yolo", "--strict")
    assert (out / name).read_bytes() == "pièce\r\n".encode()


@pytest.mark.parametrize(("name", "content"), [("labels/train/gone.txt", ROW), ("xml/a.xml", voc_xml())])
def test_a_label_file_without_an_image_and_a_second_copy_are_noted(flip, name, content):
    files = {"images/train/a.jpg": IMAGE, "labels/train/a.txt": ROW, name: content}
    assert name in warnings(flip(files, "--labels", "yolo"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.yaml", "train: {epochs: 10}\n"),
        ("README.roboflow.txt", "1 2 3 4 5\n"),
        ("requirements.txt", "numpy\n"),
        ("results.csv", "epoch,loss\n1,0.5\n"),
        ("package.json", '{"name": "x"}'),
    ],
)
def test_a_strangers_file_is_ignored(flip, out, name, content):
    flip({"images/a.jpg": IMAGE, "labels/a.txt": ROW, name: content}, "--labels", "yolo", "--strict")
    assert rows(out / "labels/a.txt") == FLIPPED_ROW


def test_output_that_ultralytics_does_not_read_earns_a_warning(flip):
    done = flip(YOLO, "--set", "/output/format=npy", source="in/data.yaml")
    assert "Ultralytics does not read" in warnings(done)


@pytest.mark.parametrize("quiet", [[], ["--quiet"]])
def test_strict_makes_a_warning_the_exit_code_and_still_writes(flip, out, quiet):
    done = flip(YOLO | {"labels/train/gone.txt": ROW}, "--strict", *quiet, source="in/data.yaml", code=1)
    assert "--strict: 1 warning" in done.stderr and "gone.txt" in done.stderr
    assert rows(out / "labels/train/a.txt") == FLIPPED_ROW


def test_strict_fails_again_when_the_output_is_up_to_date(flip):
    files = YOLO | {"labels/train/gone.txt": ROW}
    first, second = (flip(files, "--strict", source="in/data.yaml", code=1) for _ in range(2))
    assert summary(second)["skipped"] == 2 and warnings(first) == warnings(second)


def test_a_dash_is_no_output(augmill, tmp_path):
    done = augmill("run", FLIP_ONLY, lay_out(tmp_path / "in", {"a.jpg": IMAGE}), "-", cwd=tmp_path, code=2)
    assert "stdout" in done.stderr and not (tmp_path / "-").exists()
