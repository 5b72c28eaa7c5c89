"""CSV: a row for each image, or for each object."""

import csv
import json
import re

import numpy as np
import pytest
from dataset_tools import files_by_folder, table, v2
from label_tools import FLIP, crop, pixels, put, summary, tree
from miniatures import printed_command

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
def paste(augmill):
    """Run the command that a refusal printed."""
    return lambda done: augmill(*printed_command(done))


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
        "Pets of 2024\n\n" + LABELS,
        "Pets of 2024;;\nExported;2024;by Ann\n" + LABELS.replace(",", ";"),
        LABELS.replace(",", "|"),
    ],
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


def test_a_doubt_about_the_class_refuses_only_work_that_uses_it(run, paste, written, tmp_path):
    text = "photo,kind,colour\na.png,cat,red\nb.png,dog,red\nc.png,cat,tan\n"
    refusal = run(text, v2(), "--to", "folders", "--overwrite", code=2)
    assert "kind or colour" in refusal.stderr
    paste(refusal)
    assert files_by_folder(tmp_path / "out") == BY_CLASS
    run(text, v2(FLIP), "--overwrite")
    assert written() == text


def test_columns_of_0_and_1_beside_names_may_be_attributes(run):
    text = "file,kind,outdoor,blurry\na.png,pug,1,0\nb.png,husky,0,0\n"
    assert "kind, or in the columns of 0 and 1" in run(text, v2(), "--to", "folders", code=2, names="ab").stderr


def test_one_command_answers_every_doubt_about_columns(run, paste, written):
    refusal = run("photo,twin,kind\na.png,b.png,cat\nb.png,c.png,dog\nc.png,a.png,cat\n", v2(), code=2)
    assert "photo and twin" in refusal.stderr
    paste(refusal)
    assert written() == "photo,kind\na.png,cat\nb.png,dog\nc.png,cat\n"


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
        {"input": "b.png", "error": "the image has the classes cat and dog, but it can go into only one class folder"}
    ]


def test_a_split_column_holds_images_out(run, written):
    run("file,label,split\na.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n", v2(FLIP, copies=2))
    assert (
        written() == "file,label,split\na_aug0.png,cat,train\na_aug1.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n"
    )


def test_a_row_without_its_image_fails_by_name(run, written):
    result = summary(run("file,label\na.png,cat\nb.png,dog\nd.png,cat\n", v2(), code=1))
    assert [failure["input"] for failure in result["failures"]] == ["d.png"]
    assert any("c.png" in warning for warning in result["warnings"])
    assert written() == "file,label\na.png,cat\nb.png,dog\n"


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
        ("b.png,40,20,,2,3,12,9,", "the object has no class"),
        ("b.png,80,40,dog,2,3,12,9,", "is for an image of 80x40"),
    ],
)
def test_a_malformed_box_fails_its_image_alone(run, written, row, cause):
    good = BOXES + "a.png,40,20,cat,2,3,12,9,Ann\n"
    assert f"labels.csv:3: {cause}" in run(good + row, v2(), code=1, names="ab").stderr
    assert written() == good


@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        ("left,top,right,bottom", "2,3,12,9", "28,3,38,9"),
        ("Roi.X1,Roi.Y1,Roi.X2,Roi.Y2", "2,3,12,9", "28,3,38,9"),
        ("min_r,min_c,max_r,max_c", "3,2,9,12", "3,28,9,38"),
        ("bx,by,bw,bh", "2,3,10,6", "28,3,10,6"),
        ("tip_x,tip_y,laterality", "0,7,L", "39,7,R"),
        ("q1,q2,q3,q4", "1,2,3,5", "1,2,3,5"),
        ("x0,y0,x1,y1", "2,3,12,9", "28,3,38,9"),
        ("x_1,y_1,width,height", "2,3,10,6", "28,3,10,6"),
        ("XMin,XMax,YMin,YMax", "0.05,0.3,0.15,0.45", "0.7,0.95,0.15,0.45"),
        ("x_center,y_center,w,h", "0.2,0.3,0.1,0.2", "0.8,0.3,0.1,0.2"),
        ("bbox_x,bbox_y,bbox_width,bbox_height,width,height", "2,3,10,6,40,20", "28,3,10,6,40,20"),
        ("xmin,ymin,xmax,ymax,w,h,area", "2,3,12,9,10,6,60", "28,3,38,9,10,6,60"),
        ("xmin,ymin,xmax,ymax", '"2,5",3,12,9', "28,3,37.5,9"),
        ("bbox", '"[12.0, 3.0, 10.0, 6.0]"', '"[18, 3, 10, 6]"'),
        ("box", "22 3 32 9", "8 3 18 9"),
        ("roi", "\"{'h': 6, 'w': 10, 'x': 2, 'y': 3}\"", "\"{'h': 6, 'w': 10, 'x': 28, 'y': 3}\""),
        ("width,height,x,y", "40,20,5,7", "40,20,34,7"),
        ("left_eye_x,left_eye_y,right_eye_x,right_eye_y", "5,7,-1,-1", "-1,-1,34,7"),
        ("LEyeX,LEyeY,LEyeV,REyeX,REyeY,REyeV", "5,7,1,9,8,2", "30,8,2,34,7,1"),
        ("EncodedPixels", "3 2 23 2", "763 2 783 2"),
        ("annotation", "3 2 43 2", "37 2 77 2"),
        ("PixelSpacing[x,y]", "0.14,0.14", "0.14,0.14"),
        ("x1,x2,z,center,num_boxes", "5,6,7,8,9", "5,6,7,8,9"),
    ],
)
def test_coordinates_are_mirrored_in_the_form_that_they_came_in(run, written, header, before, after):
    run(f"file,label,{header}\na.png,cat,{before}\n", v2(FLIP), "--strict", names="a")
    assert written() == f"file,label,{header}\na.png,cat,{after}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "file,BoxesString\na,22 3 32 9;2 3 12 9\nb,no_box\nc,2 3 12 9\n",
            'a,"0 3 8 9;18 3 28 9"\nb,no_box\nc,18 3 28 9\n',
        ),
        (
            'file,boxes\na,"[[12, 3, 4, 6], [2, 3, 4, 6]]"\nb,[]\nc,"[[33, 3, 4, 6]]"\n',
            'a,"[[14, 3, 4, 6], [24, 3, 4, 6]]"\nb,[]\nc,[]\n',
        ),
        ("patientId,x,y,width,height,Target\na,2,3,4,6,1\nb,,,,,0\nc,33,3,4,6,1\n", "a,24,3,4,6,1\nb,,,,,0\nc,,,,,0\n"),
        (
            "Image_Label,EncodedPixels\na.png_Fish,3 2\na.png_Sugar,\nb.png_Fish,\nc.png_Fish,\n",
            "a.png_Fish,583 2\na.png_Sugar,\nb.png_Fish,\nc.png_Fish,\n",
        ),
        (
            "file,caption\na,A cat on a mat\na,A mat under a cat\nb,Rain\nc,\n",
            "a,A cat on a mat\na,A mat under a cat\nb,Rain\nc,\n",
        ),
    ],
    ids=["wheat", "lists", "pneumonia", "clouds", "captions"],
)
def test_rows_keep_the_manner_of_their_table(run, written, before, after):
    run(before, v2(crop(0, 0, 30, 20), FLIP), "--strict")
    assert written().split("\n", 1)[1] == after


@pytest.mark.parametrize(
    ("header", "cells", "readings", "after"),
    [
        ("bbox", "2 3 12 9", ("xyxy", "xywh"), "28 3 38 9"),
        ("x,y,w,h", "0.4,0.5,0.2,0.2", ("cxcywh", "xywh"), "0.6,0.5,0.2,0.2"),
        ("x,y,w,h", "32,10,14,6", ("cxcywh", "xywh"), "8,10,14,6"),
    ],
)
def test_a_box_that_fits_two_formats_is_refused(augmill, run, paste, written, tmp_path, header, cells, readings, after):
    refusal = run(f"file,{header}\na.png,{cells}\n", v2(FLIP), code=2, names="a")
    assert all(f"({reading})" in refusal.stderr for reading in readings)
    paste(refusal)
    assert written() == f"file,{header}\na.png,{after}\n"
    augmill("run", v2(FLIP), tmp_path / "out", tmp_path / "back")
    assert (tmp_path / "back/labels.csv").read_text() == f"file,{header}\na.png,{cells}\n"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("polygon", "1 2 9 2 9 8 1 8"),
        ("PredictionString", "opacity 1 2 3 12 9"),
        ("angle,cx,cy,w,h", "30,10,10,4,4"),
        ("head_x,head_y,head_w,head_h,body_x,body_y,body_w,body_h", "1,2,3,4,5,6,7,8"),
        ("0,1,2,3", "5,6,7,8"),
        ("links,oben,rechts,unten", "2,3,12,9"),
        ("l,t,breite,hoehe", "22,3,12,9"),
        ("nose", '"(10, 12)"'),
        ("nosex,nosey", "5,6"),
        ("x,y,radius", "10,10,4"),
        ("x_coord,y_coord", "3328,21792"),
        ("EncodedPixels", "103 2 18 2 18 2"),
    ],
)
def test_coordinates_that_cannot_move_refuse_only_geometry(run, paste, written, header, cells):
    text = f"file,label,{header}\na.png,cat,{cells}\n"
    run(text, v2({"op": "invert"}), "--strict", names="a")
    assert written() == text
    refusal = run(text, v2(FLIP), "--overwrite", code=2, names="a")
    assert f'labels.csv:1: "{header.split(",")[0]}"' in refusal.stderr
    paste(refusal)
    assert written() == "file,label\na.png,cat\n"


@pytest.mark.parametrize("both", ["cat dog", "cat|dog", '"cat, dog"', "cat;dog", "\"['cat', 'dog']\""])
def test_a_cell_may_list_several_classes(run, written, both):
    cat, dog = (f"['{name}']" if "[" in both else name for name in ("cat", "dog"))
    text = f"file,labels\na.png,{cat}\nb.png,{both}\nc.png,{dog}\n"
    run(text, v2(classes={"keep": ["dog"]}))
    assert written() == f"file,labels\nb.png,{dog}\nc.png,{dog}\n"
    run(text, v2(classes={"rename": {"dog": "fox"}}), "--overwrite")
    assert list(csv.reader(written().splitlines())) == list(csv.reader(text.replace("dog", "fox").splitlines()))


def test_odd_class_names_come_back_from_its_own_table(augmill, tmp_path):
    names = ["0.5", "1 2 3 4", "[x]", "a", "a b", "a|b", "b"]
    for number, name in enumerate(names):
        put(tmp_path / f"in/{name}/{number}.png", (8, 6))
    augmill("convert", tmp_path / "in", tmp_path / "csv", "--to", "csv")
    augmill("convert", tmp_path / "csv", tmp_path / "back", "--to", "csv")
    assert sorted(row["label"] for row in table(tmp_path / "back/train.csv")) == names


def test_a_class_id_follows_its_name(run, written):
    text = "file,class_name,class_id\na.png,turn_left,3\nb.png,turn_right,4\nc.png,stop,5\n"
    run(text, v2(FLIP))
    assert written() == "file,class_name,class_id\na.png,turn_right,4\nb.png,turn_left,3\nc.png,stop,5\n"


@pytest.mark.parametrize(
    ("column", "cells", "held_out"),
    [
        ("is_valid", "False,True,False", "val"),
        ("is_train", "1,0,1", "val"),
        ("is_test", "no,yes,no", "test"),
        ("Usage", "Training,PublicTest,Training", "test"),
        ("part", "train,dev,train", "val"),
    ],
)
def test_any_split_column_holds_images_out(run, tmp_path, column, cells, held_out):
    text = f"file,label,{column}\n" + "".join(
        f"{name}.png,x,{cell}\n" for name, cell in zip("abc", cells.split(","), strict=True)
    )
    run(text, v2(FLIP, copies=2), "--to", "folders")
    assert files_by_folder(tmp_path / "out") == {
        "train/x": ["a_aug0", "a_aug1", "c_aug0", "c_aug1"],
        f"{held_out}/x": ["b"],
    }


@pytest.mark.parametrize(("column", "flags"), [("patient_id", []), ("pid", []), ("farm", ["--group-column", "Farm"])])
def test_a_split_keeps_groups_together_and_reads_back(augmill, run, tmp_path, column, flags):
    names = [f"i{number}" for number in range(16)]
    text = f"file,age,{column},is_valid\n" + "".join(f"{name},3.5,p{n % 4},False\n" for n, name in enumerate(names))
    assert f'groups in "{column}"' in run(text, v2(split={"val": 0.5}), *flags, names=names).stderr
    train, val = (table(tmp_path / f"out/{split}.csv") for split in ("train", "val"))
    assert len(train) == len(val) == 8
    assert not {row[column] for row in train} & {row[column] for row in val}
    assert {row["is_valid"] for row in val} == {"True"}
    augmill("run", v2(), tmp_path / "out", tmp_path / "again")
    assert table(tmp_path / "again/val.csv") == val


@pytest.mark.parametrize("test_folder", ["images", "test_images"])
@pytest.mark.parametrize("test_table", ["Name\nc\n", "Name,sex\nc,f\n"])
def test_an_unlabelled_test_table_is_copied(augmill, tmp_path, test_folder, test_table):
    for name in ("images/a", "images/b", f"{test_folder}/c"):
        put(tmp_path / f"in/{name}.png", (8, 6))
    put(tmp_path / "in/train.csv", "image_id,sex,cat,dog\na,f,1,0\nb,m,0,1\n")
    put(tmp_path / "in/test.csv", test_table)
    augmill("run", v2(FLIP, copies=2), tmp_path / "in", tmp_path / "out", "--strict")
    before, after = tree(tmp_path / "in"), tree(tmp_path / "out")
    assert all(after[name] == before[name] for name in ("test.csv", f"{test_folder}/c.png"))


@pytest.mark.parametrize("mask", ["train/{}_mask.png", "masks/{}_sat.png", "truth/x{}9.png"])
def test_a_column_of_masks_follows_the_outputs(augmill, tmp_path, mask):
    values = np.zeros((20, 40), np.uint8)
    values[2:9, 3:12] = 1
    lines = ["image_id,split,sat_image_path,mask_path", "3,valid,valid/3_sat.png,"]
    put(tmp_path / "0/valid/3_sat.png", (40, 20))
    for number in (1, 2):
        put(tmp_path / f"0/train/{number}_sat.png", (40, 20))
        put(tmp_path / "0" / mask.format(number), values * number)
        lines.append(f"{number},train,train/{number}_sat.png,{mask.format(number)}")
    put(tmp_path / "0/metadata.csv", "\n".join(lines))
    for step in (1, 2):
        out = tmp_path / str(step)
        augmill("run", v2(FLIP, copies=2), tmp_path / str(step - 1), out, "--strict")
        rows = table(out / "metadata.csv")
        assert len(rows) == 1 + 2 * 2**step
        assert all((out / row["sat_image_path"]).exists() for row in rows)
        for row in rows[:-1]:
            assert np.array_equal(pixels(out / row["mask_path"]), values[:, :: (-1) ** step] * int(row["image_id"]))
    augmill("convert", tmp_path / "0", tmp_path / "coco", "--to", "coco")
    coco = json.loads((tmp_path / "coco/annotations/instances_train.json").read_text())
    assert [one["bbox"] for one in coco["annotations"]] == [[3, 2, 9, 7]] * 2


def test_other_columns_of_names_follow_the_outputs(augmill, tmp_path):
    for name in ("rgb/a", "rgb/b", "depth/a", "depth/b"):
        put(tmp_path / f"0/{name}.png", np.random.default_rng(list(name.encode())).integers(0, 256, (20, 40), np.uint8))
    put(tmp_path / "0/list.csv", "id,depth,rgb\na,depth/a.png,rgb/a.png\nb,depth/b.png,rgb/b.png\n")
    pair = ["--images", "rgb/{id}.png", "--pair", "depth=depth/{id}.png"]
    augmill("run", v2(FLIP, copies=2), tmp_path / "0", tmp_path / "1", *pair)
    augmill("run", v2(FLIP, copies=2), tmp_path / "1", tmp_path / "2")
    rows = table(tmp_path / "2/list.csv")
    assert len(rows) == 8
    for row in rows:
        assert row["rgb"] == f"rgb/{row['id']}.png"
        for column in ("rgb", "depth"):
            before = pixels(tmp_path / f"0/{column}/{row['id'][0]}.png")
            assert np.array_equal(pixels(tmp_path / "2" / row[column]), before)


def test_what_a_table_cannot_follow_is_refused(run):
    assert "mixes images" in run("file,age\na,3\nb,9\nc,4\n", v2({"op": "mixup"}), code=2).stderr
    assert "p0_x" in run("file,p0_x,p0_y,p1_x,p1_y\na,3,4,5,6\n", v2(FLIP), code=2).stderr


def kaggle_runs(area):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], area.T.ravel(), [0]]))) + 1
    edges[1::2] -= edges[::2]
    return " ".join(map(str, edges))


def cells_of_area(form, area):
    """The cells that describe the one rectangle of a mask."""
    rows, columns = np.nonzero(area)
    low, high = np.array([columns.min(), rows.min()]), np.array([columns.max(), rows.max()]) + 1
    size = area.shape[::-1]
    return {
        "xmin ymin xmax ymax": [*low, *high],
        "Left Top Width Height": [*low, *(high - low)],
        "cx cy w h": [*((low + high) / 2 / size), *((high - low) / size)],
        "bbox_xyxy": [json.dumps([*low.tolist(), *high.tolist()])],
        "EncodedPixels": [kaggle_runs(area)],
        "tip_x tip_y": [*((low + high) / 2 - 0.5)],
    }[form]


@pytest.mark.parametrize("seed", range(12))
def test_any_table_follows_flips_and_pads(augmill, tmp_path, seed):
    random = np.random.default_rng(seed)
    form = ["xmin ymin xmax ymax", "Left Top Width Height", "cx cy w h", "bbox_xyxy", "EncodedPixels", "tip_x tip_y"][
        seed % 6
    ]
    header = ["image", "class", "note", *form.split()]
    left, top = random.integers(0, 9, 2).tolist()
    before, expected = [], []
    for name in "abc":
        width, height = random.integers(20, 50, 2).tolist()
        put(tmp_path / f"in/{name}.png", (width, height))
        for _ in range(random.integers(1, 4)):
            area = np.zeros((height, width), int)
            x, y, across, down = random.integers(2, 10, 4)
            area[y : y + down, x : x + across] = 1
            start = [f"{name}.png", random.choice(["cat", "sea lion"]), random.choice(['a "b"', "c,d;e", "f\ng", "é"])]
            before.append([*start, *cells_of_area(form, area)])
            expected.append([*start, *cells_of_area(form, np.pad(area, [(top, 0), (left, 0)])[:, ::-1])])
    order = random.permutation(len(header))
    with (tmp_path / "in/labels.csv").open("w", newline="", encoding=random.choice(["utf-8-sig", "utf-16"])) as stream:
        writer = csv.writer(stream, delimiter=str(random.choice([",", ";", "\t"])))
        writer.writerows([[row[at] for at in order] for row in [header, *before]])
    augmill("run", v2({"op": "pad", "left": left, "top": top}, FLIP), tmp_path / "in", tmp_path / "out", "--strict")
    found = [[row[name] for name in header] for row in table(tmp_path / "out/labels.csv")]
    assert [row[:3] for row in found] == [row[:3] for row in expected]

    def numbers(rows):
        return [float(text) for row in rows for cell in row[3:] for text in re.findall(r"[\d.]+", str(cell))]

    assert numbers(found) == pytest.approx(numbers(expected), abs=1e-5)
