"""The dataset keys and `--to` in re-runs, `--dry-run`, `--prune`, kills, shards, `replay` and `preview`."""

import pytest
from dataset_tools import OBJECT_FORMATS, class_folders, random_boxes, read_dataset, v2, write_dataset
from label_tools import pixels, put, summary
from runs import counts, manifest, start, tree, wait_until

EVERYTHING = v2(
    {"op": "affine", "rotate": [-20, 20]},
    keep_original=True,
    classes={"rename": {"van": "car"}},
    split={"val": 0.34},
    tile={"width": 64, "height": 64, "keep_empty": 0.5},
    preprocess=[{"op": "resize", "longer": 32}],
    balance={"repeat_threshold": 0.9},
)


@pytest.fixture
def source(tmp_path):
    return write_dataset("labelme", tmp_path / "in", random_boxes(7, ["train"] * 6))


@pytest.mark.parametrize("target", [kind for kind in OBJECT_FORMATS if kind != "yolo-pose"])
def test_merged_shards_equal_one_run(augmill, source, tmp_path, target):
    augmill("run", EVERYTHING, source, tmp_path / "whole", "--to", target, "-j", 3)
    for shard in range(3):
        augmill("run", EVERYTHING, source, tmp_path / "parts", "--to", target, "--shard", f"{shard}/3", "-j", 1)
    augmill("merge", tmp_path / "parts")
    assert tree(tmp_path / "parts") == tree(tmp_path / "whole")
    done = augmill("run", EVERYTHING, source, tmp_path / "parts", "--to", target, "--json")
    assert counts(done, "written", "stale") == (0, 0)
    assert tree(tmp_path / "parts") == tree(tmp_path / "whole")


def test_shards_of_a_csv_file_that_is_written_as_itself(augmill, tmp_path):
    class_folders(tmp_path / "in", {"x": 6})
    put(tmp_path / "in/list.csv", "id;kind\n" + "".join(f'x{number};"a,\n{number % 2}"\n' for number in range(6)))
    recipe = v2({"op": "flip"}, copies=11)
    augmill("run", recipe, tmp_path / "in", tmp_path / "whole")
    for shard in range(4):
        augmill("run", recipe, tmp_path / "in", tmp_path / "parts", "--shard", f"{shard}/4")
    augmill("merge", tmp_path / "parts")
    assert tree(tmp_path / "parts") == tree(tmp_path / "whole")


def test_a_dry_run_counts_what_the_run_does(augmill, source, tmp_path):
    dry = summary(augmill("run", EVERYTHING, source, tmp_path / "out", "--to", "yolo", "--json", "--dry-run"))
    assert not (tmp_path / "out").exists()
    real = summary(augmill("run", EVERYTHING, source, tmp_path / "out", "--to", "yolo", "--json"))
    for key in ("written", "splits", "left_out", "objects"):
        assert dry[key] == real[key]
    assert real["written"] == len(read_dataset("yolo", tmp_path / "out"))


@pytest.mark.parametrize("target", ["yolo", "coco", "csv", "masks"])
def test_after_any_change_a_pruned_run_equals_a_fresh_one(augmill, source, tmp_path, target):
    changes = [
        lambda: None,
        lambda: put(source / "train/image0.json", (source / "train/image0.json").read_text().replace("bus", "ant")),
        lambda: (source / "train/image3.png").unlink(),
        lambda: write_dataset("labelme", source, {("train", "new"): [("bus", 1, 1, 90, 30)]}),
    ]
    for number, change in enumerate(changes):
        change()
        augmill("run", EVERYTHING, source, tmp_path / "out", "--to", target, "--prune")
        augmill("run", EVERYTHING, source, tmp_path / f"fresh{number}", "--to", target)
        assert tree(tmp_path / "out") == tree(tmp_path / f"fresh{number}")


def test_another_split_leaves_no_image_in_two_splits(augmill, tmp_path):
    class_folders(tmp_path / "in", {"cat": 6, "dog": 6})
    augmill("run", v2(split={"val": 0.5}), tmp_path / "in", tmp_path / "out")
    call = "run", v2(split={"val": 0.5}, seed=9), tmp_path / "in"
    assert "leak" in augmill(*call, tmp_path / "out", "--overwrite", "--no-prune").stderr
    assert summary(augmill(*call, tmp_path / "out", "--json"))["pruned"] > 0
    augmill(*call, tmp_path / "fresh")
    assert tree(tmp_path / "out") == tree(tmp_path / "fresh")


def test_another_format_replaces_the_first(augmill, source, tmp_path):
    for target in ("yolo", "yolo-seg", "coco", "voc"):
        augmill("convert", source, tmp_path / "out", "--to", target, "--overwrite", "--prune")
        augmill("convert", source, tmp_path / target, "--to", target)
        assert tree(tmp_path / "out") == tree(tmp_path / target)


def test_a_killed_run_is_finished_by_the_next(augmill, program, source, tmp_path):
    (recipe := tmp_path / "recipe.json").write_text(augmill("check", {**EVERYTHING, "copies": 30}).stdout)
    process = start(program, "run", recipe, source, tmp_path / "out", "--to", "coco", "-j", 1)
    wait_until(lambda: any((tmp_path / "out/images").glob("*/*.png")), process)
    process.kill()
    process.communicate()
    for name in ("out", "whole"):
        augmill("run", recipe, source, tmp_path / name, "--to", "coco")
    assert tree(tmp_path / "out") == tree(tmp_path / "whole")


def test_replay_makes_every_output_again(augmill, source, tmp_path):
    augmill("run", EVERYTHING, source, tmp_path / "out", "--to", "coco")
    for record in manifest(tmp_path / "out")[1]:
        augmill("replay", tmp_path / "out", record["output"], "--input", source, "-o", tmp_path / "again.png")
        assert (tmp_path / "again.png").read_bytes() == (tmp_path / "out" / record["output"]).read_bytes()


def test_replay_gives_the_bytes_of_a_converted_image(augmill, source, tmp_path):
    augmill("convert", source, tmp_path / "out", "--to", "voc")
    augmill("replay", tmp_path / "out", "JPEGImages/image2.png", "--input", source, "-o", tmp_path / "again.png")
    assert (tmp_path / "again.png").read_bytes() == (source / "train/image2.png").read_bytes()


@pytest.mark.parametrize("kind", ["labelme", "dota", "csv"])
def test_preview_draws_the_labels_on_tiles(augmill, tmp_path, kind):
    source = write_dataset(kind, tmp_path / "in", random_boxes(7, ["train"]))
    recipe = v2({"op": "flip"}, tile={"width": 64, "height": 64})
    augmill("preview", recipe, source, "-o", tmp_path / "labelled.png")
    augmill("preview", recipe, source, "-o", tmp_path / "plain.png", "--labels", "none")
    assert (pixels(tmp_path / "labelled.png") != pixels(tmp_path / "plain.png")).any(axis=2).sum() > 100
