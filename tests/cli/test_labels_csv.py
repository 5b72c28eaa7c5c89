"""CSV: a row for each image, or for each box."""

import pytest
from dataset_tools import files_by_folder, table, v2
from label_tools import FLIP, crop, put, summary

LABELS = "filename,label,note\na.png,cat,fine\nb.png,dog,\nc.png,cat,007\n"
BOXES = "filename,width,height,class,xmin,ymin,xmax,ymax,by\n"
BY_CLASS = {"train/cat": ["a", "c"], "train/dog": ["b"]}


@pytest.fixture
def run(augmill, tmp_path):
    def call(text, recipe, *flags, code=0, names="abc"):
        for name in names:
            put(tmp_path / f"in/{name}.png", (40, 20))
        put(tmp_path / "in/labels.csv", text)
        return augmill("run", recipe, tmp_path / "in", tmp_path / "out", "--json", *flags, code=code)

    return call


@pytest.fixture
def written(tmp_path):
    return lambda: (tmp_path / "out/labels.csv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        LABELS,
        "\ufeff" + LABELS.replace("\n", "\r\n"),
        LABELS.replace("\n", "\r"),
        LABELS.replace(",", ";"),
        "sep=;\n" + LABELS.replace(",", ";"),
        LABELS.replace(",", "\t").encode("utf-16"),
        LABELS.replace(",", " , "),
        "\n" + LABELS.replace("\n", "\n\n,,\n"),
        LABELS.replace("\n", ",,\n"),
        "".join('"' + line.replace(",", '","') + '"\n' for line in LABELS.splitlines()),
    ],
    ids=["clean", "excel", "cr", "semicolons", "sep", "unicode", "padded", "blank", "empty columns", "quoted"],
)
def test_a_file_gives_the_same_however_it_was_saved(run, written, text):
    run(text, v2(), "--strict")
    assert written() == LABELS


@pytest.mark.parametrize(
    "text",
    [
        LABELS,
        "filename, cat, dog\na.png, 1, 0\nb.png, 0, 1\nc.png, 1, 0\n",
        "id,breed\na,cat\nb,dog\nc,cat\n",
        ",path,Class\n0,C:\\data\\a.png,cat\n1,/home/me/b.png,dog\n2,./c.png,cat\n",
    ],
    ids=["label", "flags", "no extension", "pandas"],
)
def test_the_columns_are_found(run, tmp_path, text):
    run(text, v2(), "--to", "folders", "--strict")
    assert files_by_folder(tmp_path / "out") == BY_CLASS


def test_columns_can_be_named(run, tmp_path):
    text = "photo,twin,kind,colour\na.png,b.png,cat,red\nb.png,c.png,dog,red\nc.png,a.png,cat,tan\n"
    assert "--file-column" in run(text, v2(), code=2).stderr
    assert "kind or colour" in run(text, v2(), "--file-column", "photo", code=2).stderr
    run(text, v2(), "--file-column", "photo", "--label-column", "kind", "--to", "folders")
    assert files_by_folder(tmp_path / "out") == BY_CLASS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Pets of 2024\n\n" + LABELS, "labels.csv:1: seems to be a title, with the header on line 3"),
        ("Pets of 2024;;\n" + LABELS.replace(",", ";"), "labels.csv:1: seems to be a title"),
        ("a.png,cat\nb.png,dog\n", "labels.csv:1: has no header"),
        (LABELS + "c.png,cat,x,y\n", "labels.csv:5: has 4 cells, but the header has 3"),
        (LABELS + LABELS, "labels.csv:5: repeats the header"),
        (LABELS + 'c.png,"cat,x\n', "labels.csv:5: has a quote that is never closed"),
        (LABELS.replace("dog", "bär").encode("latin-1"), "labels.csv:3: is not in UTF-8"),
        ("file,label,label\na.png,x,y\n", "has two columns called label"),
        ("file,label,split\na.png,x,trian\n", 'labels.csv:2: the split is "trian"'),
        ("file,class,xmin,ymin,xmax,ymax\na.png,x,0.1,0.1,0.5,0.5\n", "seem to be fractions"),
    ],
)
def test_a_malformed_table_is_refused_by_its_cause(run, tmp_path, text, cause):
    assert cause in run(text, v2(), code=2).stderr
    assert not (tmp_path / "out").exists()


def test_copies_get_the_cells_of_their_image(run, written):
    run('id,label,note\na,cat,"=1+1, said ""Tom"""\n', v2(FLIP, copies=2), names="a")
    assert written() == 'id,label,note\na_aug0,cat,"=1+1, said ""Tom"""\na_aug1,cat,"=1+1, said ""Tom"""\n'


def test_no_cell_that_is_composed_starts_a_formula(augmill, run, written, tmp_path):
    rename = {"classes": {"rename": {"cat": "@SUM(A1)"}}}
    run("file,label\n-a.png,cat\nb.png,+dog\n", v2(FLIP, keep_original=True, **rename), names=["-a", "b"])
    assert written() == "file,label\n./-a.png,'@SUM(A1)\n./-a_aug0.png,'@SUM(A1)\nb.png,+dog\nb_aug0.png,+dog\n"
    augmill("convert", tmp_path / "out", tmp_path / "back", "--to", "folders")
    assert files_by_folder(tmp_path / "back") == {"train/+dog": ["b", "b_aug0"], "train/@SUM(A1)": ["-a", "-a_aug0"]}


def test_merged_classes_share_a_column(run, written):
    text = "file,cat,dog,fox,note\na.png,1,0,0,x\nb.png,0,1,1,y\nc.png,0,0,1,z\n"
    run(text, v2(classes={"rename": {"dog": "canine", "fox": "canine"}}))
    assert written() == "file,cat,canine,note\na.png,1,0,x\nb.png,0,1,y\nc.png,0,1,z\n"


def test_an_image_of_two_classes_has_no_class_folder(run):
    done = run("file,cat,dog\na.png,1,0\nb.png,1,1\nc.png,0,1\n", v2(), "--to", "folders", code=1)
    assert summary(done)["failures"] == [
        {"input": "b.png", "error": "has the classes cat and dog, but a class folder gives an image one"}
    ]


def test_a_split_column_holds_images_out(run, written):
    run("file,label,split\na.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n", v2(FLIP, copies=2))
    assert (
        written() == "file,label,split\na_aug0.png,cat,train\na_aug1.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n"
    )


def test_rows_and_images_without_each_other_are_reported(run):
    warnings = summary(run("file,label\na.png,cat\nb.png,dog\nd.png,cat\n", v2()))["warnings"]
    assert any("d.png at labels.csv:4" in warning for warning in warnings)
    assert any("no row names, such as c.png" in warning for warning in warnings)


def test_boxes_move_and_an_image_without_any_keeps_a_row(run, written):
    text = BOXES + "a.png,40,20,cat,2,3,12,9,Ann\na.png,40,20,dog,32,3,38,9,Bob\nb.png,40,20,dog,32,3,38,9,Bob\n"
    done = run(text, v2(crop(0, 0, 30, 20), FLIP), names="ab")
    assert written() == BOXES + "a.png,30,20,cat,18,3,28,9,Ann\nb.png,30,20,,,,,,Bob\n"
    assert summary(done)["objects"]["dropped_left_picture"] == 2


def test_a_box_that_is_mixed_in_brings_its_own_cells(run, tmp_path):
    run(BOXES + "a.png,40,20,cat,2,3,12,9,Ann\nb.png,40,20,dog,32,3,38,9,Bob\n", v2({"op": "mixup"}), names="ab")
    found = [(row["filename"], row["class"], row["xmin"], row["by"]) for row in table(tmp_path / "out/labels.csv")]
    assert found[:2] == [("a.png", "cat", "2", "Ann"), ("a.png", "dog", "32", "Bob")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.png,40,20,dog,9,3,2,9,", "the box has a minimum above its maximum"),
        ("b.png,40,20,dog,x,3,12,9,", 'xmin is "x", not a number'),
        ("b.png,40,20,,2,3,12,9,", "the box has no class"),
        ("b.png,80,40,dog,2,3,12,9,", "is for an image of 80x40"),
    ],
)
def test_a_malformed_box_fails_its_image_alone(run, written, row, cause):
    good = BOXES + "a.png,40,20,cat,2,3,12,9,Ann\n"
    assert f"labels.csv:3: {cause}" in run(good + row, v2(), code=1, names="ab").stderr
    assert written() == good
