"""Pascal VOC labels."""

from xml.etree import ElementTree

import numpy as np
import pytest
from label_tools import FLIP, crop, pixels, put, recipe, summary, tree

EDGES = ("xmin", "ymin", "xmax", "ymax")
HEAD = "<filename>a.jpg</filename><size><width>100</width><height>80</height><depth>3</depth></size>"


def element(box, inner="<name>cat</name>", tag="object"):
    edges = "".join(f"<{name}>{value}</{name}>" for name, value in reversed(list(zip(EDGES, box, strict=True))))
    return f"<{tag}>{inner}<bndbox>{edges}</bndbox></{tag}>"


def box_of(node):
    return [node.findtext(f"bndbox/{name}") for name in EDGES]


@pytest.fixture
def voc(augmill, tmp_path):
    """Run a recipe on one 100x80 image with these elements. Returns the root written, and the finished process."""

    def run(body, steps, *flags, head=HEAD, code=0, prologue="", encoding="utf-8"):
        put(tmp_path / "in/JPEGImages/a.jpg", (100, 80))
        put(tmp_path / "in/Annotations/a.xml", f"{prologue}<annotation>{head}\n{body}</annotation>".encode(encoding))
        folders = (tmp_path / "in", tmp_path / "out")
        done = augmill("run", steps, *folders, "--labels", "voc", "--json", "--overwrite", *flags, code=code)
        return (ElementTree.parse(tmp_path / "out/Annotations/a.xml").getroot() if code == 0 else None), done

    return run


def test_an_empty_pipeline_changes_no_valid_object(voc):
    body = element([1, 107.36900369 / 3, 100.0, 80], "<name>cat</name><difficult>1</difficult><extra a='1'>x</extra>")
    root, done = voc(body, recipe())
    written = ElementTree.tostring(root.find("object"))
    assert ElementTree.canonicalize(written, strip_text=True) == ElementTree.canonicalize(body)
    assert summary(done)["warnings"] == []


def test_boxes_count_from_one_and_parts_follow_their_object(voc):
    part = element([11, 12, 15, 16], "<name>head</name>", "part")
    root, _ = voc(element([11, 1, 40, 80], f"{part}<name>cat</name><pose>Left</pose><truncated/>"), recipe(FLIP))
    cat = root.find("object")
    assert (box_of(cat), box_of(cat.find("part"))) == (["61", "1", "90", "80"], ["86", "12", "90", "16"])
    assert (cat.findtext("pose"), cat.findtext("truncated")) == ("Right", "0")


def test_a_vertical_flip_keeps_the_pose(voc):
    root, _ = voc(
        element([11, 1, 40, 20], "<name>cat</name><pose>Left</pose>"), recipe({"op": "flip", "direction": "vertical"})
    )
    assert root.findtext("object/pose") == "Left"


def test_a_cut_box_is_truncated_and_the_head_is_brought_up_to_date(voc):
    part = element([41, 1, 45, 5], "<name>hand</name>", "part") + "<name>cat</name>"
    body = element([41, 1, 80, 20], part) + element([1, 1, 20, 20]) + element([41, 1, 100, 80], part)
    steps = recipe(crop(0, 0, 50, 60), {"op": "grayscale"}, labels={"min_visibility": 0.2})
    root, done = voc(body, steps, head=HEAD + "<path>C:\\old\\a.jpg</path>")
    assert [(box_of(one), one.findtext("truncated")) for one in root.iter("object")] == [
        (["41", "1", "50", "20"], "1"),
        (["1", "1", "20", "20"], None),
    ]
    assert [node.text for node in (root.find("filename"), *root.find("size"))] == ["a.png", "50", "60", "1"]
    assert root.find("path") is None
    assert (summary(done)["objects"]["read"], summary(done)["objects"]["written"]) == (5, 3)


def test_fractions_are_kept_only_where_they_were_read(voc):
    third = recipe({"op": "resize", "width": 33, "height": 80})
    assert box_of(voc(element([11, 1, 40, 80]), third)[0].find("object")) == ["4", "1", "13", "80"]
    assert box_of(voc(element([11.0, 1, 40, 80]), third)[0].find("object")) == ["4.3", "1", "13.2", "80"]


def test_a_zero_is_clipped_and_reported_unless_boxes_count_from_zero(voc):
    root, done = voc(element([0, 0, 40, 80]), recipe(FLIP))
    assert box_of(root.find("object")) == ["61", "1", "100", "80"]
    assert summary(done)["objects"]["repaired_clipped_to_picture"] == 1
    assert "--voc-zero-based" in done.stderr
    root, done = voc(element([0, 0, 40, 80]), recipe(FLIP), "--voc-zero-based")
    assert box_of(root.find("object")) == ["60", "0", "100", "80"]
    assert summary(done)["warnings"] == []


def test_a_wrong_filename_or_size_earns_a_warning(voc):
    head = "<filename>other</filename><size><width>0</width><height>0</height></size>"
    root, done = voc(element([11, 1, 40, 80]), recipe(FLIP), head=head)
    assert (box_of(root.find("object"))[0], root.findtext("size/width")) == ("61", "100")
    assert len(summary(done)["warnings"]) == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (element([40, 1, 11, 80]), "minimum above"),
        (element([1, "nan", 11, 80]), "<ymin>"),
        ("<object><name>cat</name></object>", "no <bndbox>"),
        ("<object>", "not valid XML"),
    ],
)
def test_a_malformed_file_fails_its_image_by_file_and_line(voc, body, cause):
    _, done = voc(body, recipe(), code=1)
    assert "Annotations/a.xml:2: " in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
def test_names_are_escaped_and_written_as_utf8(voc, tmp_path, encoding):
    prologue = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    body = element([1, 1, 9, 9], "<name>caf\u00e9 &amp; tea & cake</name>")
    root, _ = voc(body, recipe(FLIP), prologue=prologue, encoding=encoding)
    assert root.findtext("object/name") == "caf\u00e9 & tea & cake"
    assert "caf\u00e9" in (tmp_path / "out/Annotations/a.xml").read_text("utf-8")


def test_an_undeclared_encoding_is_refused(voc):
    assert (
        "UTF-8" in voc(element([1, 1, 9, 9], "<name>caf\u00e9</name>"), recipe(), encoding="cp1252", code=1)[1].stderr
    )


def test_external_entities_are_not_resolved(voc, tmp_path):
    prologue = f'<!DOCTYPE annotation [<!ENTITY x SYSTEM "file://{put(tmp_path / "note", "private")}">]>'
    root, _ = voc(element([1, 1, 9, 9], "<name>&x;</name>"), recipe(), prologue=prologue)
    assert root.findtext("object/name") == "&x;"


def test_image_sets_and_masks_follow_and_val_is_not_augmented(augmill, tmp_path):
    year, out = tmp_path / "in/VOC2012", tmp_path / "out/VOC2012"
    mask = np.arange(8000).reshape(80, 100).astype(np.uint8) // 64
    for name in "abc":
        put(year / f"JPEGImages/{name}.jpg", (100, 80))
        put(year / f"Annotations/{name}.xml", f"<annotation>{HEAD}{element([1, 1, 9, 9])}</annotation>")
    for name in ("SegmentationClass/a.png", "SegmentationObject/a.png", "SegmentationClass/b.png"):
        put(year / name, mask)
    sets = {"Main/train": "a\r\n", "Main/val": "b\n", "Main/test": "c", "Main/cat_trainval": "a  1\nb -1\ngone 1\n"}
    for name, text in sets.items():
        put(year / f"ImageSets/{name}.txt", text)
    put(year / "labelmap.txt", "cat:128,0,0::\n")

    call = ("run", {"pipeline": [FLIP], "copies": 2}, tmp_path / "in")
    assert "gone" in augmill(*call, tmp_path / "out", "--labels", "voc").stderr
    assert tree(out / "ImageSets/Main") == {
        "train.txt": b"a_aug0\na_aug1\n",
        "val.txt": b"b\n",
        "test.txt": b"c\n",
        "cat_trainval.txt": b"a_aug0  1\na_aug1  1\nb -1\n",
    }
    for name in ("JPEGImages/b.jpg", "SegmentationClass/b.png", "labelmap.txt"):
        assert (out / name).read_bytes() == (year / name).read_bytes()
    for kind in ("Class", "Object"):
        assert np.array_equal(pixels(out / f"Segmentation{kind}/a_aug1.png"), mask[:, ::-1])

    for shard in range(2):
        augmill(*call, tmp_path / "parts", "--labels", "voc", "--shard", f"{shard}/2")
    augmill("merge", tmp_path / "parts")
    assert tree(tmp_path / "parts") == tree(tmp_path / "out")


def test_an_xml_file_that_is_gone_leaves_no_stale_labels(voc, tmp_path):
    put(tmp_path / "in/JPEGImages/b.jpg", (100, 80))
    gone = put(tmp_path / "in/Annotations/b.xml", f"<annotation>{HEAD}</annotation>")
    voc("", recipe())
    gone.unlink()
    assert "1 image without a label file" in voc("", recipe(), "--prune")[1].stderr
    assert list(tree(tmp_path / "out/Annotations")) == ["a.xml"]


def test_xml_beside_its_image_in_folders_named_for_splits(augmill, tmp_path):
    for split in ("train", "valid"):
        put(tmp_path / f"in/{split}/a.jpg", (100, 80))
        put(tmp_path / f"in/{split}/a.xml", f"<annotation>{HEAD}{element([1, 1, 9, 9])}</annotation>")
    augmill("run", recipe(FLIP), tmp_path / "in", tmp_path / "out", "--labels", "voc")
    assert box_of(ElementTree.parse(tmp_path / "out/train/a.xml").find("object")) == ["92", "1", "100", "9"]
    assert box_of(ElementTree.parse(tmp_path / "out/valid/a.xml").find("object")) == ["1", "1", "9", "9"]


def test_capitalised_image_sets_are_held_out_and_labelme_masks_follow(augmill, tmp_path):
    mask = np.tri(80, 100, dtype=np.uint8)
    for name, split in (("a", "Train"), ("b", "Validation"), ("c", "Test")):
        put(tmp_path / f"in/JPEGImages/{name}.jpg", (100, 80))
        put(tmp_path / f"in/SegmentationClassPNG/{name}.png", mask)
        put(tmp_path / f"in/ImageSets/Main/{split}.txt", name)
    augmill("run", recipe(FLIP, copies=2), tmp_path / "in", tmp_path / "out", "--labels", "voc")
    assert sorted(tree(tmp_path / "out/JPEGImages")) == ["a_aug0.png", "a_aug1.png", "b.png", "c.png"]
    assert np.array_equal(pixels(tmp_path / "out/SegmentationClassPNG/a_aug0.png"), mask[:, ::-1])
