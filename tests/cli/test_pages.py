"""The HTML files of `inspect` and `preview`, and the colours of classes."""

import base64
import hashlib
import io
import itertools
import json
from html.parser import HTMLParser

import numpy as np
import pytest
from label_tools import FLIP, pixels, put, recipe
from photo_tools import COPIES, SAMPLES, photographs
from PIL import Image

NAMES = ['<script>alert("x")</script>', "裂纹 & 'שלום'"]


class Page(HTMLParser):
    """Each element as its tag, its attributes and the id of the nearest element around it that has one."""

    def __init__(self, file):
        super().__init__()
        self.elements, self.texts, self.place = [], [], None
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.place = dict(attrs).get("id", self.place)
        self.elements.append((tag, dict(attrs), self.place))

    def handle_data(self, data):
        self.texts.append((self.lasttag, data))

    def images(self, place):
        return [
            (attributes["alt"], Image.open(io.BytesIO(base64.b64decode(attributes["src"].partition(",")[2]))))
            for tag, attributes, where in self.elements
            if tag == "img" and where == place
        ]


@pytest.fixture
def dataset(tmp_path):
    red = np.array(photographs()[0])
    red[30:60, 100:130] = 255, 0, 0
    images = {'train/"><img src=x>': red, "train/b": photographs()[1], "val/c": COPIES["gray"](photographs()[1])}
    for number, (name, image) in enumerate(images.items()):
        put(tmp_path / f"in/images/{name}.png", image)
        put(tmp_path / f"in/labels/{name}.txt", f"{min(number, 1)} {115 / 160} {45 / 120} {30 / 160} {30 / 120}\n")
    put(tmp_path / "in/data.yaml", f"train: images/train\nval: images/val\nnames: {json.dumps(NAMES)}\n")
    return tmp_path / "in"


@pytest.mark.parametrize("command", [["inspect"], ["preview", recipe(FLIP)]])
def test_a_page_keeps_names_as_text_and_can_load_nothing(augmill, dataset, tmp_path, command):
    augmill(*command, dataset, "-o", tmp_path / "page.html", code=int(command == ["inspect"]))
    page = Page(tmp_path / "page.html")
    assert {*NAMES, 'images/train/"><img src=x>.png'} <= {text for _, text in page.texts}
    for _, attributes, _ in page.elements:
        assert attributes.get("src", attributes.get("href", "#")).startswith(("data:", "#"))
    (script,) = (text for tag, text in page.texts if tag == "script" and text.strip())
    (policy,) = (attributes["content"] for _, attributes, _ in page.elements if "http-equiv" in attributes)
    assert policy.startswith("default-src 'none'")
    assert f"script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}';" in policy


def test_the_report_shows_duplicates_side_by_side_and_crops_by_class(augmill, dataset, tmp_path):
    put(dataset / "images/train/broken.png", b"no image")
    for jobs in 1, 3:
        augmill("inspect", dataset, "-o", tmp_path / f"{jobs}.html", "-j", jobs, code=1)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "3.html").read_bytes()
    page = Page(tmp_path / "1.html")
    assert [name for name, _ in page.images("problem-near_duplicate")] == ["images/train/b.png", "images/val/c.png"]
    assert ("bdi", "images/train/broken.png") in page.texts
    *others, (name, crop) = page.images("gallery")
    assert len(others) == 2 and "img src" in name
    side = crop.width
    assert np.abs(np.asarray(crop, int)[side // 5 : -side // 5, side // 5 : -side // 5] - (255, 0, 0)).max() < 12


@pytest.mark.parametrize("folder", ["photos", "photos/space", "shapes/images"])
def test_a_report_has_each_image_where_there_are_no_objects(augmill, tmp_path, folder):
    flags = ["--labels=masks", "--masks", SAMPLES / "shapes/masks"] if "shapes" in folder else []
    augmill("inspect", SAMPLES / folder, "-o", tmp_path / "report.html", *flags)
    shown = {name.split("/")[-1] for name, _ in Page(tmp_path / "report.html").images("gallery")}
    assert shown == {file.name for file in (SAMPLES / folder).rglob("*.jpg")}


def test_a_page_of_large_noisy_images_stays_under_20_mb(augmill, tmp_path):
    put(tmp_path / "in/a.png", (1024, 1024))
    flags = "--size", 1024, "--copies", 24, "-o", tmp_path / "page.html"
    augmill("preview", {"output": {"format": "npy"}}, tmp_path / "in", *flags)
    assert len(Page(tmp_path / "page.html").images(None)) == 25
    assert (tmp_path / "page.html").stat().st_size < 20e6


@pytest.mark.parametrize("values", [(1, 12, 23), (3, 10, 6), (1, 9, 4)])
def test_classes_that_touch_get_colours_that_are_far_apart(augmill, tmp_path, values):
    put(tmp_path / "in/a.png", np.zeros((90, 90, 3), np.uint8))
    put(tmp_path / "masks/a.png", np.tile(np.repeat(np.uint8(values), 30), (90, 1)))
    flags = "--masks", tmp_path / "masks", "--size", 90, "--copies", 1
    augmill("preview", recipe(FLIP), tmp_path / "in", "-o", tmp_path / "sheet.png", *flags)
    row = pixels(tmp_path / "sheet.png")[90].astype(int)
    original, mirrored = (row[start + np.array([15, 45, 75])] for start in (20, 120))
    assert np.array_equal(original, mirrored[::-1])
    assert all(np.abs(one - other).sum() >= 60 for one, other in itertools.pairwise(original))
