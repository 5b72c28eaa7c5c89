#!/usr/bin/env python3
"""Follow pages of the manual as a reader would, and update the pictures that their commands draw."""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def follow(page: Path, augmill: Path, folder: Path) -> None:
    """Save each `json` block as recipe.json, and run each `sh` block, except for the lines that build augmill."""
    (folder / "samples").symlink_to(ROOT / "samples")
    environment = {**os.environ, "PATH": f"{augmill.parent}:{os.environ['PATH']}"}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        if language == "json":
            (folder / "recipe.json").write_text(block)
        elif language == "sh":
            script = re.sub(r"^scripts/.*", "", block, flags=re.MULTILINE)
            subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True)


def publish(picture: Path, augmill: Path) -> None:
    """Copy the picture to docs/images. A JPEG is compressed further, to keep the repository small."""
    if picture.suffix == ".jpg":
        recipe = b'{"output": {"quality": 70, "subsampling": "4:4:4", "keep_unchanged": false}}'
        smaller = picture.with_suffix(".smaller")
        subprocess.run([augmill, "run", "-", picture, smaller, "--quiet"], input=recipe, check=True)
        picture = smaller / picture.name
    shutil.copyfile(picture, ROOT / "docs/images" / picture.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--augmill", type=Path, default=ROOT / "build/augmill", help="the built program")
    parser.add_argument("--folder", type=Path, help="work in this empty folder, and update no picture")
    arguments = parser.parse_args()

    for page in arguments.pages:
        with tempfile.TemporaryDirectory() as scratch:
            follow(page, arguments.augmill.resolve(), arguments.folder or Path(scratch))
            for picture in sorted(Path(scratch).iterdir()):
                if f"images/{picture.name})" in page.read_text():
                    publish(picture, arguments.augmill)


if __name__ == "__main__":
    main()
