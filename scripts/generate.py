#!/usr/bin/env python3
"""Make the files that come from the operators' declarations: the schema, the reference page and its images."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PHOTO = ROOT / "samples/photos/food/coffee.jpg"
THUMBNAIL = {"op": "resize", "width": 144}
# Operators that need other images: the dataset, and which of its images to show.
PHOTOS, SHAPES = (PHOTO.parents[1], PHOTO.name), (ROOT / "samples/shapes/data.yaml", "train0.jpg")
DATASETS = {"mosaic": PHOTOS, "mixup": PHOTOS, "cutmix": PHOTOS, "copy_paste": SHAPES}


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def draw(augmill: Path, steps: list[dict[str, Any]], image: Path) -> None:
    recipe = {"exact": True, "output": {"quality": 80}, "pipeline": [THUMBNAIL, *steps]}
    if image.stem in DATASETS:
        recipe |= {"preprocess": [THUMBNAIL], "pipeline": steps}
    source, shown = DATASETS.get(image.stem, (PHOTO, PHOTO.name))
    with tempfile.TemporaryDirectory() as folder:
        output_of(augmill, "run", "-", source, folder, "--quiet", text=json.dumps(recipe))
        shutil.copyfile(next(Path(folder).rglob(shown)), image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("augmill", nargs="?", type=Path, default=ROOT / "build/augmill", help="the built program")
    augmill = parser.parse_args().augmill.resolve()

    schema = output_of(augmill, "schema")
    (ROOT / "configs/recipe.schema.json").write_text(schema)
    (ROOT / "docs/operators.md").write_text(output_of(augmill, "ops", "--markdown"))

    images = ROOT / "docs/operators"
    for old in images.glob("*.jpg"):
        old.unlink()
    draw(augmill, [], images / "original.jpg")
    for name, definition in json.loads(schema)["definitions"].items():
        if "examples" in definition:
            draw(augmill, definition["examples"], images / f"{name}.jpg")


if __name__ == "__main__":
    main()
