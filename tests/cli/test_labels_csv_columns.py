"""CSV: columns of splits, groups, masks and other files."""

import json

import numpy as np
import pytest
from dataset_tools import files_by_folder, table, v2
from label_tools import FLIP, pixels, put, tree


def test_a_split_column_holds_images_out(run_csv, written_csv):
    run_csv("file,label,split\na.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n", v2(FLIP, copies=2))
    assert (
        written_csv()
        == "file,label,split\na_aug0.png,cat,train\na_aug1.png,cat,train\nb.png,cat,Valid\nc.png,cat,test\n"
    )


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
def test_any_split_column_holds_images_out(run_csv, tmp_path, column, cells, held_out):
    text = f"file,label,{column}\n" + "".join(
        f"{name}.png,x,{cell}\n" for name, cell in zip("abc", cells.split(","), strict=True)
    )
    run_csv(text, v2(FLIP, copies=2), "--to", "folders")
    assert files_by_folder(tmp_path / "out") == {
        "train/x": ["a_aug0", "a_aug1", "c_aug0", "c_aug1"],
        f"{held_out}/x": ["b"],
    }


@pytest.mark.parametrize(
    ("column", "flags"), [("patient_id", []), ("pid", []), ("Patient Nr", []), ("farm", ["--group-column", "Farm"])]
)
def test_a_split_keeps_groups_together_and_reads_back(augmill, run_csv, tmp_path, column, flags):
    names = [f"i{number}" for number in range(16)]
    text = f"file,age,{column},is_valid\n" + "".join(f"{name},3.5,p{n % 4},False\n" for n, name in enumerate(names))
    assert f'groups in "{column}"' in run_csv(text, v2(split={"val": 0.5}), *flags, names=names).stderr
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
