"""Hugging Face image folders, in and out. tests/consumers/test_hugging_face_folders.py loads them with `datasets`."""

import json

import numpy as np
import pytest
from imagefolder_tools import CAPTIONS, CLASSES, MASK, MASKS, OBJECTS, PAIRS, SIZE, records, write
from label_tools import pixels, recipe, tree

FLIP = {"op": "flip"}
TO = ("--to", "imagefolder")


@pytest.fixture
def run(augmill, tmp_path):
    def call(files, *flags, steps=(FLIP,), source="in", out="out", code=0, **settings):
        write(tmp_path / source, files)
        return augmill("run", recipe(*steps, **settings), tmp_path / source, tmp_path / out, *flags, code=code)

    return call


def rows_for(*rows, folder="train/"):
    """An image for each row, called 0.png, 1.png and so on."""
    named = [{"file_name": f"{number}.png", **row} for number, row in enumerate(rows)]
    return {f"{folder}metadata.jsonl": named, **{folder + row["file_name"]: SIZE for row in named}}


def without_manifest(folder):
    return {name: content for name, content in tree(folder).items() if name != "manifest.jsonl"}


def test_classes_go_to_flat_folders(run, tmp_path):
    run(CLASSES, *TO)
    train = records(tmp_path / "out/train/metadata.jsonl")
    assert {name: (row["label"], row["label_id"]) for name, row in train.items()} == {
        "test_tube.png": ("bullet train", 0),
        "train_test tube_a.rf.1.png": ("test tube", 1),
        "train_zebra_a.rf.1.png": ("zebra", 2),
    }
    assert records(tmp_path / "out/test/metadata.jsonl")["unknown.png"]["label_id"] == -1
    assert max(name.count("/") for name in tree(tmp_path / "out")) == 1


def test_objects_have_the_same_types_in_every_split(run, tmp_path):
    assert "test has no objects" in run(OBJECTS, *TO, steps=()).stderr
    train, val, test = ((tmp_path / f"out/{split}/metadata.jsonl").read_text() for split in ("train", "val", "test"))
    assert '"bbox":[[10.0,12.0,20.0,6.0]],"category":["ant"],"category_id":[2]' in train
    assert json.loads(train.splitlines()[0])["objects"]["segmentation"] == [[[4, 3, 20, 3, 20, 15]]]
    assert json.loads(val)["objects"]["bbox"] == [[13.75, 11.25, 12.5, 7.5]]
    assert json.loads(test)["objects"]["category_id"] == [-1]

    run({}, "--to", "yolo", steps=(), source="out", out="back")
    assert "unused" in (tmp_path / "back/data.yaml").read_text()
    assert (tmp_path / "back/labels/train/b.c.txt").read_text().startswith("2 ")
    assert not tree(tmp_path / "back").get("labels/test/f.txt")


@pytest.mark.parametrize("files", [CLASSES, MASKS, CAPTIONS, PAIRS], ids=["classes", "masks", "captions", "pairs"])
def test_an_output_reads_back_unchanged(run, tmp_path, files):
    run(files, *TO)
    run({}, "--strict", steps=(), source="out", out="again")
    assert without_manifest(tmp_path / "again") == without_manifest(tmp_path / "out")


@pytest.mark.parametrize(
    ("files", "step"), [(OBJECTS, FLIP), (MASKS, FLIP), (CLASSES, {"op": "mixup"})], ids=["objects", "masks", "weights"]
)
def test_shards_and_second_runs_give_the_bytes_of_one_run(run, augmill, tmp_path, files, step):
    run(files, *TO, steps=[step], copies=3)
    for shard in range(3):
        run({}, *TO, "--shard", f"{shard}/3", steps=[step], copies=3, out="shards")
    augmill("merge", tmp_path / "shards")
    first = tree(tmp_path / "out")
    assert tree(tmp_path / "shards") == first
    assert json.loads(run({}, *TO, "--json", steps=[step], copies=3).stdout)["written"] == 0
    assert tree(tmp_path / "out") == first


def test_keypoints_keep_their_names_and_swap(run, tmp_path):
    yaml = "train: images\nnames: [face]\nkpt_shape: [2, 3]\nflip_idx: [1, 0]\n"
    run({"data.yaml": yaml, "images/a.png": SIZE, "labels/a.txt": "0 .5 .5 .5 .5 .3 .5 2 .6 .4 1\n"}, *TO, steps=())
    run({}, source="out", out="flipped")
    assert records(tmp_path / "flipped/train/metadata.jsonl")["a.png"]["objects"]["keypoints"] == [
        [15.5, 11.5, 1, 27.5, 14.5, 2]
    ]


def test_weights_lie_in_the_folder_of_their_split(run, tmp_path):
    files = {f"{name}.png": SIZE for name in ("train/cat/a", "train/dog/b", "val/cat/c", "val/dog/d", "test/e")}
    run(files, steps=[{"op": "mixup", "weight": 0.6}])
    row = records(tmp_path / "out/train/metadata.jsonl")["cat/a.png"]
    assert (row["label"], row["weights"]) == ("cat", {"cat": 0.6, "dog": 0.4})
    assert "labels: folders" in run({}, *TO, "--strict", source="out", out="flat").stderr
    assert records(tmp_path / "flat/train/metadata.jsonl")["a.png"]["weights"] == row["weights"]

    run({}, "--strict", source="flat", out="flat again")
    assert "weights" in records(tmp_path / "flat again/test/metadata.jsonl")["e.png"]

    # As 1.1 wrote them.
    run({**files, "metadata.jsonl": [{"file_name": "train/cat/a.png", "weights": row["weights"]}]}, out="old")
    assert records(tmp_path / "old/train/metadata.jsonl")["cat/a.png"]["weights"] == row["weights"]


def test_foreign_records_keep_their_keys(run, tmp_path):
    objects = {"id": [7, 8], "area": [200, 9], "bbox": [[20, 2, 10, 20], [1.5, 1, 3, 3]], "categories": [3, 0]}
    files = rows_for({"image_id": 5, "width": 40, "height": 30, "objects": objects}, folder="")
    run(files, steps=[FLIP, {"op": "crop", "x": 5, "y": 0, "width": 20, "height": 30}])
    assert records(tmp_path / "out/metadata.jsonl")["0.png"] == {
        "file_name": "0.png",
        "image_id": 5,
        "width": 20,
        "height": 30,
        "objects": {"id": [7], "area": [200], "bbox": [[5, 2, 10, 20]], "categories": [3]},
    }


@pytest.mark.parametrize(
    ("objects", "flipped"),
    [
        ({"bbox": [[20, 10, 38, 28]], "category": ["a"]}, [2, 10, 20, 28]),
        ({"bbox": [[0.9, 0.5, 0.2, 0.4]], "category": ["a"]}, [0.1, 0.5, 0.2, 0.4]),
        ([{"bbox": {"x": 1, "y": 2, "w": 3, "h": 4}, "label": "a"}], [36, 2, 3, 4]),
    ],
    ids=["corners", "fractions", "list_of_objects"],
)
def test_the_values_settle_the_format_of_a_box(run, tmp_path, objects, flipped):
    run(rows_for({"objects": objects}))
    assert records(tmp_path / "out/train/metadata.jsonl")["0.png"]["objects"]["bbox"] == [flipped]


def test_a_box_that_fits_two_formats_needs_the_flag(run, tmp_path):
    files = rows_for({"objects": {"bbox": [[2, 3, 10, 12]], "category": [0]}})
    assert "--box-format" in run(files, code=2).stderr
    run({}, "--box-format", "xyxy", *TO)
    assert records(tmp_path / "out/train/metadata.jsonl")["0.png"]["objects"]["bbox"] == [[30, 3, 8, 9]]


def test_coordinates_that_cannot_move_are_refused(run, tmp_path):
    files = rows_for({"label": 1, "landmarks": [[1, 2], [3, 4]], "side": "L"}, {"label": 4, "side": None})
    assert "--ignore-column landmarks" in run(files, code=2).stderr
    run({}, "--ignore-column", "landmarks")
    assert list(records(tmp_path / "out/train/metadata.jsonl").values()) == [
        {"file_name": "0.png", "label": 1, "side": "R"},
        {"file_name": "1.png", "label": 4, "side": None},
    ]


def test_two_keys_of_classes_need_a_choice(run, tmp_path):
    assert "--label-column" in run(rows_for({"label": "a", "category": "x"}), "--to", "folders", code=2).stderr
    run({}, "--to", "folders", "--label-column", "category")
    assert (tmp_path / "out/train/x/0.png").exists()


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_listed_masks_and_pairs_follow_their_image(run, tmp_path, kind):
    row = {"mask_file_name": "x/one.png", "file_name": "photo.png", "edges_file_name": "y/2.png", "text": "007"}
    table = [row] if kind == "jsonl" else "\ufeff" + ",".join(row) + "\r\n" + ",".join(row.values()) + "\r\n"
    run(
        {f"val/metadata.{kind}": table, "val/photo.png": SIZE, "val/x/one.png": MASK, "val/y/2.png": SIZE},
        augment="all",
    )
    [written] = records(tmp_path / "out/val/metadata.jsonl").values()
    assert (next(iter(written)), written["text"]) == ("file_name", "007")
    for key in ("file_name", "mask_file_name", "edges_file_name"):
        assert np.array_equal(
            pixels(tmp_path / "out/val" / written[key]), pixels(tmp_path / "in/val" / row[key])[:, ::-1]
        )


def test_captions_convert_both_ways(run, tmp_path):
    run({"metadata.csv": 'file_name,text\na.png,"A cat, asleep"\n', "a.png": SIZE}, *TO)
    assert records(tmp_path / "out/train/metadata.jsonl")["a.png"]["text"] == "A cat, asleep"
    run({}, "--to", "captions", source="out", out="back")
    assert (tmp_path / "back/train/a.txt").read_text() == "A cat, asleep"


def test_the_numbers_and_columns_of_a_table_survive_a_conversion(run, tmp_path):
    table = "file_name,label,score,code,age,side,width\na.png,10,1,007,,left,{0}\nb.png,3,0.5,1,40,right,{0}\n"
    run({"metadata.csv": table.format(SIZE[0]), "a.png": SIZE, "b.png": SIZE}, *TO, "--label-column=label")
    rows = records(tmp_path / "out/train/metadata.jsonl")
    wanted = {"label": 10, "score": 1, "code": "007", "age": "", "side": "right", "width": SIZE[0]}
    assert rows["a.png"] == {"file_name": "a.png", **wanted}
    assert isinstance(rows["a.png"]["score"], float)
    assert rows["b.png"]["label"] == 3


def test_a_split_without_rows_has_the_types_of_the_other_columns(run, tmp_path):
    run({"train.csv": "file_name,label,age\na.png,cat,3\n", "train/a.png": SIZE, "test/b.png": MASK}, *TO)
    assert records(tmp_path / "out/train/metadata.jsonl")["a.png"]["age"] == "3"
    assert records(tmp_path / "out/test/metadata.jsonl")["b.png"]["age"] == ""


def test_a_table_without_classes_goes_to_tars_that_follow_its_edits(run, tmp_path):
    for score in ("0.25", "0.75"):
        run({"metadata.csv": f"file_name,score\na.png,{score}\n", "a.png": SIZE}, "--to=webdataset")
        assert f'"score":{score}'.encode() in (tmp_path / "out/train-000000.tar").read_bytes()


def test_the_nan_that_python_writes_is_null(run, tmp_path):
    run(rows_for({"text": 'a " NaN \\', "score": float("nan")}, {"text": "NaN", "score": 0.5}))
    rows = records(tmp_path / "out/train/metadata.jsonl")
    assert [(row["text"], row["score"]) for _, row in sorted(rows.items())] == [('a " NaN \\', None), ("NaN", 0.5)]


def test_a_file_of_any_name_can_be_given(run, tmp_path):
    run({"a.png": SIZE, "rows.jsonl": [{"image": "a.png", "label": "x"}]}, "--annotations", tmp_path / "in/rows.jsonl")
    assert records(tmp_path / "out/metadata.jsonl")["a.png"]["label"] == "x"


def test_a_key_of_splits_gives_each_split_its_folder(run, tmp_path):
    run(rows_for({"label": "a", "split": "train"}, {"label": "a", "split": "validation"}, folder=""))
    assert list(records(tmp_path / "out/val/metadata.jsonl")) == ["1.png"]


def test_every_image_and_every_row_is_accounted_for(run, tmp_path):
    files = {**rows_for({"label": "a"}, {"label": "b"}), "train/stray.png": SIZE, "val/0.png": SIZE}
    assert "val/0.png" in run(files, code=2).stderr
    (tmp_path / "in/train/1.png").unlink()
    done = run({}, "--ignore", "val/**", code=1)
    assert "train/stray.png" in done.stderr
    assert "train/1.png" in done.stderr
    assert list(records(tmp_path / "out/train/metadata.jsonl")) == ["0.png"]


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ('{"file_name": "1.png", "objects"', 2, "metadata.jsonl:3"),
        ('{"file_name": "0.png"}', 2, "metadata.jsonl:1 too"),
        ('{"file_name": "../../0.png"}', 2, "metadata.jsonl:3"),
        ('{"label": "a"}', 2, "metadata.jsonl:3"),
        ('{"file_name": "1.png", "objects": {"bbox": [[9, 9, 2, 2]], "category": [0, 1]}}', 1, "metadata.jsonl:3"),
    ],
    ids=["cut", "twice", "outside", "no_name", "lengths"],
)
def test_a_bad_line_is_named(run, line, code, words):
    good = '{"file_name": "0.png", "objects": {"bbox": [[9, 9, 2, 2]], "category": [0]}}'
    assert words in run({"0.png": SIZE, "1.png": SIZE, "metadata.jsonl": f"{good}\r\n\r\n{line}"}, code=code).stderr


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"data/train-00000-of-00001.parquet": b"PAR1\0"}, "huggingface.md#parquet"),
        ({"a/0.png": SIZE, "b/1.png": SIZE, "metadata.parquet": b"PAR1\0"}, "read_parquet"),
    ],
    ids=["images", "metadata"],
)
def test_parquet_gets_advice(run, files, words):
    assert words in run(files, code=2).stderr
