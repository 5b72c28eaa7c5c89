"""The manual: its links lead somewhere, and the commands of the README and the guides do what the pages say."""

import json
import re
import subprocess
import sys
from collections import Counter
from zipfile import ZipFile

import numpy as np
import pytest
import yaml
from label_tools import pixels
from operator_tools import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "samples/README.md"])
SOURCES = ["app", "benchmark", "configs", "lib", "packaging", "python", "scripts"]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_between_pages_resolves():
    found = [(page, link) for page in PAGES for link in links(page)]
    assert len(found) > 200
    assert [f"{page.name}: {link}" for page, link in found if not resolves(link, page)] == []


def test_every_page_that_the_code_names_exists():
    files = [file for folder in SOURCES for file in (ROOT / folder).rglob("*") if file.is_file()]
    texts = {file: file.read_text(errors="replace") for file in files if file.suffix != ".pyc"}
    found = [(file, link) for file, text in texts.items() for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", text)]
    assert found
    assert [f"{file.name}: {link}" for file, link in found if not resolves(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page_and_every_picture_is_shown():
    listed = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - listed == set()
    assert set(ROOT.glob("docs/images/*")) - {page.parent / link for page in PAGES for link in links(page)} == set()


@pytest.fixture
def follow(program, tmp_path):
    """Run a page's commands in tmp_path, and return what they print."""

    def run(name):
        command = [sys.executable, ROOT / "scripts/follow_page.py", ROOT / name, "--augmill", program]
        done = subprocess.run([*command, "--folder", tmp_path], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        text, printed = (ROOT / name).read_text(), done.stdout + done.stderr
        assert any((tmp_path / picture).is_file() for picture in re.findall(r"images/([\w.-]+)\)", text))
        # A text block lists files that exist, or lines that were printed.
        for line in "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL)).splitlines():
            assert line in printed.splitlines() or (tmp_path / line).exists()
        return printed

    return run


def images_by_folder(folder):
    return Counter(str(file.parent.relative_to(folder)) for file in folder.rglob("*.jpg"))


def test_the_readme(follow, tmp_path):
    follow("README.md")
    assert images_by_folder(tmp_path / "training-set") == {"images/train": 12, "images/val": 2}
    assert images_by_folder(tmp_path / "out") == {"images/train": 16, "images/val": 2}
    assert len(list(tmp_path.glob("out-voc/Annotations/*.xml"))) == 6


def test_detection(follow, tmp_path):
    follow("docs/detection.md")
    assert images_by_folder(tmp_path / "yolo-set") == {"images/train": 12, "images/val": 2}
    assert {max(pixels(file).shape) for file in tmp_path.glob("yolo-set/images/*/*")} == {320}

    source = json.loads(ZipFile(ROOT / "samples/export.zip").read("valid/_annotations.coco.json"))
    (x, y, width, height), image = source["annotations"][-1]["bbox"], source["images"][-1]
    index, *box = (tmp_path / "yolo-set/labels/val/rocket.txt").read_text().split()
    assert yaml.safe_load((tmp_path / "yolo-set/data.yaml").read_text())["names"][int(index)] == "rocket"
    in_pixels = np.array(box, float) * np.tile([image["width"], image["height"]], 2)
    assert in_pixels == pytest.approx([x + width / 2, y + height / 2, width, height], abs=0.01)

    assert 15 <= images_by_folder(tmp_path / "balanced")["images/train"] <= 18  # Each 4 * sqrt(0.6 * 3) = 5.4 times.
    documents = "".join(file.read_text() for file in tmp_path.glob("two-classes/Annotations/*"))
    assert set(re.findall(r"<name>(\w+)", documents)) == {"person", "rocket"}
    assert images_by_folder(tmp_path / "tiles") == {"images/train": 16, "images/val": 8}


def test_classification(follow, tmp_path):
    follow("docs/classification.md")
    assert images_by_folder(tmp_path / "class-set") == {
        "train/earth": 12,
        "train/space": 12,
        "val/earth": 1,
        "val/space": 1,
    }
    assert images_by_folder(tmp_path / "from-table") == {"train/indoors": 12, "train/outdoors": 12}


def test_segmentation(follow, tmp_path):
    follow("docs/segmentation.md")
    drawn, original = (pixels(top / "masks/val/val0.png") for top in (tmp_path / "with-masks", ROOT / "samples/shapes"))
    assert (drawn == original).mean() > 0.99
    masks = [pixels(file) for file in tmp_path.glob("mask-set/masks/train/*")]
    assert len(masks) == 16 and set(np.unique(masks)) == {0, 1, 2, 3, 4}
    assert len(list(tmp_path.glob("polygon-set/labels/train/*"))) == 16
    assert len(json.loads((tmp_path / "instance-set/annotations/instances_val.json").read_text())["annotations"]) == 8


def test_your_own_layout(follow, tmp_path):
    assert "exit code 2" in follow("docs/own-layout.md")
    first, second = sorted((tmp_path / "cell-set/masks/val").rglob("*.png"))
    assert first.stem[:-1] == second.stem[:-1]  # The same patient.
    nuclei = pixels(ROOT / f"samples/slides/outlines/{first.stem}_nucleus.png") > 0
    assert (tmp_path / "cell-set/classes.txt").read_text().split() == ["background", "cell", "nucleus"]
    assert ((pixels(first) == 2) == nuclei).mean() > 0.995


def test_cleaning_and_splitting(follow, tmp_path):
    printed = follow("docs/cleaning.md")
    assert all(text in printed for text in ("exit code 1", "unreadable_image", "doubled_object", "near_duplicate"))
    assert {file.stem for file in tmp_path.glob("clean/images/*/*")} == {"train0", "train2", "train3", "val0", "val1"}
    splits = {file.stem: file.parent.name for file in tmp_path.glob("divided/images/*/*")}
    assert splits["leak"] == splits["val0"] and set(splits.values()) == {"train", "val"}


def test_a_cluster(follow, augmill, tmp_path):
    follow("docs/cluster.md")
    augmill("run", "detection", ROOT / "samples/shapes", tmp_path / "single", "--to", "coco")
    subprocess.run(["diff", "--recursive", "--brief", tmp_path / "coco-set", tmp_path / "single"], check=True)


def test_preview(follow):
    follow("docs/preview.md")
