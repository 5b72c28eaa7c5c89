"""CSV: boxes, keypoints and runs follow their image."""

import csv
import json
import re

import numpy as np
import pytest
from dataset_tools import table, v2
from label_tools import FLIP, crop, put, summary
from miniatures import printed_command

BOXES = "filename,width,height,class,xmin,ymin,xmax,ymax,by\n"


def test_boxes_move_and_an_image_without_any_keeps_a_row(run_csv, written_csv):
    text = BOXES + "a.png,40,20,cat,2,3,12,9,Ann\na.png,40,20,dog,32,3,38,9,Bob\nb.png,40,20,dog,32,3,38,9,Bob\n"
    done = run_csv(text, v2(crop(0, 0, 30, 20), FLIP), names="ab")
    assert written_csv() == BOXES + "a.png,30,20,cat,18,3,28,9,Ann\nb.png,30,20,,,,,,Bob\n"
    assert summary(done)["objects"]["dropped_left_picture"] == 2


def test_a_box_that_is_mixed_in_brings_its_own_cells(run_csv, tmp_path):
    run_csv(BOXES + "a.png,40,20,cat,2,3,12,9,Ann\nb.png,40,20,dog,32,3,38,9,Bob\n", v2({"op": "mixup"}), names="ab")
    found = [(row["filename"], row["class"], row["xmin"], row["by"]) for row in table(tmp_path / "out/labels.csv")]
    assert found[:2] == [("a.png", "cat", "2", "Ann"), ("a.png", "dog", "32", "Bob")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b.png,40,20,dog,9,3,2,9,", "the box has a minimum above its maximum"),
        ("b.png,40,20,dog,x,3,12,9,", 'xmin is "x", not a number'),
        ("b.png,40,20,,2,3,12,9,", "the object has no class"),
        ("b.png,80,40,dog,2,3,12,9,", "the row is for an image of 80x40"),
    ],
)
def test_a_malformed_box_fails_its_image_alone(run_csv, written_csv, row, cause):
    good = BOXES + "a.png,40,20,cat,2,3,12,9,Ann\n"
    assert f"labels.csv:3: {cause}" in run_csv(good + row, v2(), code=1, names="ab").stderr
    assert written_csv() == good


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
def test_coordinates_are_mirrored_in_the_form_that_they_came_in(run_csv, written_csv, header, before, after):
    run_csv(f"file,label,{header}\na.png,cat,{before}\n", v2(FLIP), "--strict", names="a")
    assert written_csv() == f"file,label,{header}\na.png,cat,{after}\n"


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
def test_rows_keep_the_manner_of_their_table(run_csv, written_csv, before, after):
    run_csv(before, v2(crop(0, 0, 30, 20), FLIP), "--strict")
    assert written_csv().split("\n", 1)[1] == after


@pytest.mark.parametrize(
    ("header", "cells", "readings", "after"),
    [
        ("bbox", "2 3 12 9", ("xyxy", "xywh"), "28 3 38 9"),
        ("x,y,w,h", "0.4,0.5,0.2,0.2", ("cxcywh", "xywh"), "0.6,0.5,0.2,0.2"),
        ("x,y,w,h", "32,10,14,6", ("cxcywh", "xywh"), "8,10,14,6"),
    ],
)
def test_an_ambiguous_box_is_refused(augmill, run_csv, written_csv, tmp_path, header, cells, readings, after):
    refusal = run_csv(f"file,{header}\na.png,{cells}\n", v2(FLIP), code=2, names="a")
    assert all(f"({reading})" in refusal.stderr for reading in readings)
    augmill(*printed_command(refusal))
    assert written_csv() == f"file,{header}\na.png,{after}\n"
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
def test_coordinates_that_cannot_move_refuse_only_geometry(augmill, run_csv, written_csv, header, cells):
    text = f"file,label,{header}\na.png,cat,{cells}\n"
    run_csv(text, v2({"op": "invert"}), "--strict", names="a")
    assert written_csv() == text
    refusal = run_csv(text, v2(FLIP), "--overwrite", code=2, names="a")
    assert f'labels.csv:1: "{header.split(",")[0]}"' in refusal.stderr
    augmill(*printed_command(refusal))
    assert written_csv() == "file,label\na.png,cat\n"


def test_what_a_table_cannot_follow_is_refused(run_csv):
    assert "mixes images" in run_csv("file,age\na,3\nb,9\nc,4\n", v2({"op": "mixup"}), code=2).stderr
    assert "p0_x" in run_csv("file,p0_x,p0_y,p1_x,p1_y\na,3,4,5,6\n", v2(FLIP), code=2).stderr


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
