"""CSV: finding the table and its columns, and the classes of whole images."""

import csv

import pytest
from dataset_tools import files_by_folder, table, v2
from label_tools import FLIP, put, summary
from miniatures import printed_command

LABELS = "filename,label,note\na.png,cat,fine\nb.png,dog,\nc.png,cat,007\n"
BY_CLASS = {"train/cat": ["a", "c"], "train/dog": ["b"]}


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
        "Pets of 2024\n\n" + LABELS,
        "Pets of 2024;;\nExported;2024;by Ann\n" + LABELS.replace(",", ";"),
        LABELS.replace(",", "|"),
    ],
)
def test_a_file_gives_the_same_however_it_was_saved(run_csv, written_csv, text):
    run_csv(text, v2(), "--strict")
    assert written_csv() == LABELS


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
def test_the_columns_are_found(run_csv, tmp_path, text):
    run_csv(text, v2(), "--to", "folders", "--strict")
    assert files_by_folder(tmp_path / "out") == BY_CLASS


def test_a_doubt_about_the_class_refuses_only_work_that_uses_it(augmill, run_csv, written_csv, tmp_path):
    text = "photo,kind,colour\na.png,cat,red\nb.png,dog,red\nc.png,cat,tan\n"
    refusal = run_csv(text, v2(), "--to", "folders", "--overwrite", code=2)
    assert "kind or colour" in refusal.stderr
    augmill(*printed_command(refusal))
    assert files_by_folder(tmp_path / "out") == BY_CLASS
    run_csv(text, v2(FLIP), "--overwrite")
    assert written_csv() == text


def test_columns_of_0_and_1_beside_names_may_be_attributes(run_csv):
    text = "file,kind,outdoor,blurry\na.png,pug,1,0\nb.png,husky,0,0\n"
    assert "kind, or in the columns of 0 and 1" in run_csv(text, v2(), "--to", "folders", code=2, names="ab").stderr


def test_one_command_answers_every_doubt_about_columns(augmill, run_csv, written_csv):
    refusal = run_csv("photo,twin,kind\na.png,b.png,cat\nb.png,c.png,dog\nc.png,a.png,cat\n", v2(), code=2)
    assert "photo and twin" in refusal.stderr
    augmill(*printed_command(refusal))
    assert written_csv() == "photo,kind\na.png,cat\nb.png,dog\nc.png,cat\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.png,cat\nb.png,dog\n", "labels.csv:1: the table has no header"),
        (LABELS + "c.png,cat,x,y\n", "labels.csv:5: the row has 4 cells, but the header has 3"),
        ("filename,label\n", "labels.csv: the table needs a header and at least one row"),
        (LABELS + LABELS, "labels.csv:5: the row repeats the header"),
        (LABELS + 'c.png,"cat,x\n', "labels.csv:5: the row has a quote that is never closed"),
        (LABELS.replace("dog", "bär").encode("latin-1"), "labels.csv:3: the file is not UTF-8"),
        ("file,label,label\na.png,x,y\n", "has two columns called label"),
        ("file,label,split\na.png,x,trian\n", 'labels.csv:2: the split is "trian"'),
        ("file,label,kind\na.png,x,train\nb.png,x,val\nc.png,x,spare\n", 'labels.csv:4: the split is "spare"'),
        ("file,x1,y1,x2,y2\na.png,200,30,320,90\nb.png,9,50,20,90\n", "labels.csv:2: the box lies outside"),
        ("file,label,is_valid\na.png,x,maybe\n", 'is_valid is "maybe"'),
        ("file,label,one,two\na.png,x,train,val\nb.png,x,val,train\n", '"one" and "two" give different splits'),
    ],
)
def test_a_malformed_table_is_refused_by_its_cause(run_csv, tmp_path, text, cause):
    assert cause in run_csv(text, v2(), code=2).stderr
    assert not (tmp_path / "out").exists()


def test_copies_get_the_cells_of_their_image(run_csv, written_csv):
    run_csv('id,label,note\na,cat,"=1+1, said ""Tom"""\n', v2(FLIP, copies=2), names="a")
    assert written_csv() == 'id,label,note\na_aug0,cat,"=1+1, said ""Tom"""\na_aug1,cat,"=1+1, said ""Tom"""\n'


def test_no_cell_that_is_composed_starts_a_formula(augmill, run_csv, written_csv, tmp_path):
    rename = {"classes": {"rename": {"cat": "@SUM(A1)"}}}
    run_csv("file,label\n-a.png,cat\nb.png,+dog\n", v2(FLIP, keep_original=True, **rename), names=["-a", "b"])
    assert written_csv() == "file,label\n./-a.png,'@SUM(A1)\n./-a_aug0.png,'@SUM(A1)\nb.png,+dog\nb_aug0.png,+dog\n"
    augmill("convert", tmp_path / "out", tmp_path / "back", "--to", "folders")
    assert files_by_folder(tmp_path / "back") == {"train/+dog": ["b", "b_aug0"], "train/@SUM(A1)": ["-a", "-a_aug0"]}


def test_merged_classes_share_a_column(run_csv, written_csv):
    text = "file,cat,dog,fox,note\na.png,1,0,0,x\nb.png,0,1,1,y\nc.png,0,0,1,z\n"
    run_csv(text, v2(classes={"rename": {"dog": "canine", "fox": "canine"}}))
    assert written_csv() == "file,cat,canine,note\na.png,1,0,x\nb.png,0,1,y\nc.png,0,1,z\n"


def test_an_image_of_two_classes_has_no_class_folder(run_csv):
    done = run_csv("file,cat,dog\na.png,1,0\nb.png,1,1\nc.png,0,1\n", v2(), "--to", "folders", code=1)
    assert summary(done)["failures"] == [
        {"input": "b.png", "error": "the image has the classes cat and dog, but it can go into only one class folder"}
    ]


def test_a_row_without_its_image_fails_by_name(run_csv, written_csv):
    result = summary(run_csv("file,label\na.png,cat\nb.png,dog\nd.png,cat\n", v2(), code=1))
    assert [failure["input"] for failure in result["failures"]] == ["d.png"]
    assert any("c.png" in warning for warning in result["warnings"])
    assert written_csv() == "file,label\na.png,cat\nb.png,dog\n"


@pytest.mark.parametrize("both", ["cat dog", "cat|dog", '"cat, dog"', "cat;dog", "\"['cat', 'dog']\""])
def test_a_cell_may_list_several_classes(run_csv, written_csv, both):
    cat, dog = (f"['{name}']" if "[" in both else name for name in ("cat", "dog"))
    text = f"file,labels\na.png,{cat}\nb.png,{both}\nc.png,{dog}\n"
    run_csv(text, v2(classes={"keep": ["dog"]}))
    assert written_csv() == f"file,labels\nb.png,{dog}\nc.png,{dog}\n"
    run_csv(text, v2(classes={"rename": {"dog": "fox"}}), "--overwrite")
    assert list(csv.reader(written_csv().splitlines())) == list(csv.reader(text.replace("dog", "fox").splitlines()))


def test_odd_class_names_come_back_from_its_own_table(augmill, tmp_path):
    names = ["0.5", "1 2 3 4", "[x]", "a", "a b", "a|b", "b"]
    for number, name in enumerate(names):
        put(tmp_path / f"in/{name}/{number}.png", (8, 6))
    augmill("convert", tmp_path / "in", tmp_path / "csv", "--to", "csv")
    augmill("convert", tmp_path / "csv", tmp_path / "back", "--to", "csv")
    assert sorted(row["label"] for row in table(tmp_path / "back/train.csv")) == names


def test_a_class_id_follows_its_name(run_csv, written_csv):
    text = "file,class_name,class_id\na.png,turn_left,3\nb.png,turn_right,4\nc.png,stop,5\n"
    run_csv(text, v2(FLIP))
    assert written_csv() == "file,class_name,class_id\na.png,turn_right,4\nb.png,turn_left,3\nc.png,stop,5\n"
