"""The commands of docs/jobs.md and of the README, on small datasets that are laid out as the pages say."""

import json
import os
import re
import subprocess

import pytest
import yaml
from dataset_tools import assert_same_boxes, labelme_file, read_dataset, shape, sizes_of_folders
from label_tools import coco_document, pixels, put
from operator_tools import ROOT


def run_section(program, folder, title):
    (section,) = [part for part in (ROOT / "docs/jobs.md").read_text().split("\n## ") if part.startswith(title)]
    script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
    environment = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True, timeout=300)


def test_every_job_has_a_test():
    assert (ROOT / "docs/jobs.md").read_text().count("\n## ") == 4


def test_a_roboflow_export_for_yolo(program, tmp_path):
    for split, count in {"train": 14, "valid": 1, "test": 1}.items():
        names = [f"{split}{number}.png" for number in range(count)]
        document = coco_document([{"bbox": [16, 8, 8, 8]}], (40, 20), names=names)
        document["categories"].append({"id": 9, "name": "rare"})
        document["annotations"][0]["category_id"] = 9
        put(tmp_path / f"chess/{split}/_annotations.coco.json", json.dumps(document))
        for name in names:
            put(tmp_path / "chess" / split / name, (40, 20))
    run_section(program, tmp_path, "A Roboflow export")
    found = read_dataset("yolo", tmp_path / "chess-yolo")
    assert_same_boxes({"a": found["val", "valid0"]}, {"a": [("rare", 128, 64, 192, 128)]}, 0.01)
    assert {pixels(file).shape for file in (tmp_path / "chess-yolo").rglob("*.png")} == {(160, 320, 3)}
    assert sum(stem.startswith("train0_") for _, stem in found) in (8, 9)  # 3 * sqrt(0.6 * 14)
    assert sum(stem.startswith("train1_") for _, stem in found) == 3


def test_a_csv_file_as_balanced_class_folders(program, tmp_path):
    lines = ["filename, glass, paper"]
    for number in range(15):
        put(tmp_path / f"waste/{number}_png.rf.0.png", (8, 8))
        lines.append(f"{number}_png.rf.0.png, {'1, 0' if number < 5 else '0, 1'}")
    put(tmp_path / "waste/_classes.csv", "\n".join(lines))
    run_section(program, tmp_path, "A CSV file")
    expected = {"train/glass": 16, "train/paper": 16, "val/glass": 1, "val/paper": 2}
    assert sizes_of_folders(tmp_path / "waste-folders") == expected


def test_aerial_images_in_tiles(program, tmp_path):
    put(tmp_path / "dota/images/a.png", (600, 40))
    put(tmp_path / "dota/labelTxt/a.txt", "290 10 310 10 310 20 290 20 ship 0\n")
    run_section(program, tmp_path, "Aerial images")
    expected = {("train", f"a_x{x}_y0"): [("ship", 290 - x, 10, 310 - x, 20)] for x in (0, 256, 280)}
    assert_same_boxes(read_dataset("yolo-obb", tmp_path / "dota-tiles"), expected, 0.01)
    assert len(read_dataset("yolo-obb", tmp_path / "dota-train")) == 4


@pytest.mark.parametrize(("kind", "folder"), [("coco", "coco"), ("yolo-seg", "yolo"), ("masks", "masks")])
def test_labelme_polygons_in_other_formats(program, tmp_path, kind, folder):
    corner = [[10, 10], [30, 10], [30, 15], [15, 15], [15, 40], [10, 40]]
    for name in "abc":
        put(tmp_path / f"labelme/{name}.png", (96, 64))
        put(tmp_path / f"labelme/{name}.json", labelme_file([shape("sofa", "polygon", corner)]))
    run_section(program, tmp_path, "LabelMe polygons")
    found = {stem: boxes for (_, stem), boxes in read_dataset(kind, tmp_path / f"labelme-{folder}").items()}
    assert_same_boxes(found, {name: [("sofa", 10, 10, 30, 40)] for name in "abc"}, 0.01)
    assert yaml.safe_load((tmp_path / "labelme-yolo/data.yaml").read_text())["val"] == "images/val"


def test_the_readme_makes_training_sets_of_the_samples(program, tmp_path):
    readme = (ROOT / "README.md").read_text()
    put(tmp_path / "recipe.json", re.search(r"```json\n(.*?)```", readme, re.DOTALL)[1])
    (tmp_path / "samples").symlink_to(ROOT / "samples")
    (tmp_path / "build").symlink_to(program.parent)
    script = "\n".join(re.findall(r"^build/augmill .*", readme, re.MULTILINE))
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, check=True, timeout=300)
    assert len(list((tmp_path / "out/labels/val").iterdir())) == 2
    assert json.loads((tmp_path / "out-coco/annotations/instances_val.json").read_text())["annotations"]
