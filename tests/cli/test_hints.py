"""Every hint about a dataset works when it is typed."""

import json
import re
import shlex

import pytest
from label_tools import summary
from layouts import FLIP_2, FLIP_ONLY, IMAGE, ROW, YAML, YOLO, coco_json, lay_out, mask, voc_xml

HINT = re.compile(r"\bgive ((?:--|\S+ as INPUT|'[^']+' as INPUT).*)")
ENDING = re.compile(r" (?:to (?:carry|read|hold)|for) .*| or another|;.*| \(in .*")

VOC = {"JPEGImages/a.jpg": IMAGE, "Annotations/a.xml": voc_xml()}
ROWS = {"images/a.jpg": IMAGE, "labels/a.txt": ROW}
ORIGINAL_COCO = {"train2017/a.jpg": IMAGE, "annotations/instances_train2017.json": coco_json("a.jpg")}
ROBOFLOW_COCO = {f"{split}/{split}.jpg": IMAGE for split in ("train", "valid", "test")} | {
    f"{split}/_annotations.coco.json": coco_json(f"{split}.jpg") for split in ("train", "valid", "test")
}
TWO_COCO = {"a.jpg": IMAGE, "one.json": coco_json("a.jpg"), "two.json": coco_json("a.jpg")}
TABLE = {"a.jpg": IMAGE, "labels.csv": "filename,class,xmin,ymin,xmax,ymax\na.jpg,part,4,5,12,15\n"}
DOTA = {"images/a.jpg": IMAGE, "labelTxt/a.txt": "4 5 12 5 12 15 4 15 plane 0\n"}
SHAPE = {"label": "part", "shape_type": "rectangle", "points": [[4, 5], [12, 15]]}
LABELME = {"a.jpg": IMAGE, "a.json": json.dumps({"shapes": [SHAPE], "imagePath": "a.jpg"})}

# The files, the INPUT among them, and the flags of the call that earns a hint.
CASES = {
    "data.yaml": (YOLO, "", ""),
    "data.yaml, unread": (YOLO, "", "--labels yolo --augment train"),
    "rows": (ROWS, "", ""),
    "rows beside INPUT": (ROWS, "images", ""),
    "darknet": ({"JPEGImages/a.jpg": IMAGE, "labels/a.txt": ROW}, "", ""),
    "voc": (VOC, "", ""),
    "voc beside INPUT": (VOC, "JPEGImages", ""),
    "voc for yolo": (VOC, "", "--labels yolo"),
    "voc and yolo": (VOC | {"labels/a.txt": ROW}, "", ""),
    "voc and yolo, auto": (VOC | {"labels/a.txt": ROW}, "", "--labels auto"),
    "yolo for voc": (ROWS, "", "--labels voc"),
    "yolo for coco": (ROWS, "", "--labels coco"),
    "coco": (ORIGINAL_COCO, "", ""),
    "coco beside INPUT": (ORIGINAL_COCO, "train2017", ""),
    "coco for yolo": (ORIGINAL_COCO, "", "--labels yolo"),
    "coco by split": (ROBOFLOW_COCO, "", ""),
    "two coco files": (TWO_COCO, "", ""),
    "two coco files, asked": (TWO_COCO, "", "--labels coco"),
    "another coco file": (TWO_COCO, "", "--labels coco --annotations {}/one.json"),
    "yolo beside coco": (ROWS | {"set.json": coco_json("images/a.jpg")}, "", "--annotations {}/set.json"),
    "coco beside yolo": (ROWS | {"set.json": coco_json("images/a.jpg")}, "", "--labels auto"),
    "csv": (TABLE, "", ""),
    "csv for yolo": (TABLE, "", "--labels yolo"),
    "dota": (DOTA, "", ""),
    "dota for yolo": (DOTA, "", "--labels yolo"),
    "labelme": (LABELME, "", ""),
    "labelme for coco": (LABELME, "", "--labels coco"),
    "masks": ({"images/a.jpg": IMAGE, "masks/a.png": mask()}, "", ""),
    "masks beside INPUT": ({"images/a.jpg": IMAGE, "masks/a.png": mask()}, "images", ""),
    "masks among images": ({"a.jpg": IMAGE, "a_mask.png": mask()}, "", ""),
    "masks by another name": ({"img/a.jpg": IMAGE, "gt/a_seg.png": mask()}, "", ""),
    "masks for yolo": ({"images/a.jpg": IMAGE, "labels/a.png": mask()}, "", "--labels yolo"),
    "masks beside rows": (ROWS | {"masks/a.png": mask()}, "", "--labels yolo"),
    "masks beside a data.yaml": (YOLO | {"masks/train/a.png": mask(), "masks/val/v.png": mask()}, "data.yaml", ""),
    "two suffixes": ({"img/a.jpg": IMAGE, "gt/a_ids.png": mask(), "gt/a_color.png": mask()}, "img", "--masks {}/gt"),
    "held out": (ROWS | {"images/val/v.jpg": IMAGE}, "", "--labels yolo"),
    "four points": ({"a.jpg": IMAGE, "a.txt": "0 0.1 0.1 0.4 0.2 0.35 0.5 0.05 0.4"}, "", "--labels yolo"),
    "from zero": (VOC | {"Annotations/a.xml": voc_xml().replace(">5<", ">0<")}, "", "--labels voc"),
    "two configs": (
        {name: content for name, content in YOLO.items() if name != "data.yaml"} | {"a.yaml": YAML, "b.yaml": YAML},
        "",
        "--labels auto",
    ),
}


def hints_in(text):
    return [hint for line in HINT.findall(text) for hint in re.split(" or (?=--|/|')", line.partition(", or ")[0])]


def typed(hint, source, flags):
    """The INPUT and flags of a user who does as the hint says."""
    for flag in re.findall(r"without (--[\w-]+)", hint):
        at = flags.index(flag)
        flags = flags[:at] + flags[at + 2 :]
    words = ENDING.sub("", hint.partition(", and ")[0])
    if " as INPUT" in words:
        path, _, words = words.partition(" as INPUT")
        (source,) = shlex.split(path)
    return source, flags + shlex.split(words.removeprefix(", with"))


@pytest.mark.parametrize("case", CASES)
def test_a_hint_works_when_it_is_typed(augmill, tmp_path, case):
    files, source, flags = CASES[case]
    root = lay_out(tmp_path / "my set", files)
    flags = [flag.format(root) for flag in flags.split()]
    first = augmill("run", FLIP_ONLY, root / source, tmp_path / "out", *flags, code=None)
    hints = hints_in(first.stderr)
    assert hints, first.stderr
    for number, hint in enumerate(hints):
        path, new_flags = typed(hint, root / source, flags)
        out = tmp_path / f"out{number}"
        done = augmill("run", FLIP_ONLY, path, out, *new_flags, "--json")
        has_labels = summary(done)["objects"].get("written") or list(out.glob("masks/**/*.png"))
        assert has_labels or hint.startswith("--augment"), hint
        assert hint not in hints_in(done.stderr)


def test_labels_none_silences_the_warning(augmill, tmp_path):
    augmill("run", FLIP_ONLY, lay_out(tmp_path / "in", VOC | TABLE), tmp_path / "out", "--labels", "none", "--strict")


@pytest.mark.parametrize(
    "case", ["data.yaml", "rows", "darknet", "voc", "coco", "coco by split", "csv", "dota", "masks"]
)
def test_version_2_needs_no_hint(augmill, tmp_path, case):
    done = augmill("run", FLIP_2, lay_out(tmp_path / "in", CASES[case][0]), tmp_path / "out", "--strict", "--json")
    assert summary(done)["objects"].get("written") or (tmp_path / "out/masks/a.png").is_file()
