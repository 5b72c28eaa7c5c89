"""Patterns describe any layout."""

import pytest
from label_tools import summary
from miniatures import ALL_TRAIN, area, box_of, convert, each, objects, photo, write, yolo_row

FLIP = {"pipeline": [{"op": "flip"}]}
PATTERNS = {
    "masks": (
        each(lambda n, split: {f"{split}/pic {n}.JPG": photo(n), f"truth/{split}/{n}_gt.png": area(n)}),
        ["--images", "{split}/pic {id}.jpg", "--masks", "truth/{split}/{id}_gt.png"],
        objects("1"),
    ),
    "the same ids in several folders": (
        {f"a/{n}/1.jpg": photo(n) for n in ALL_TRAIN} | {f"b/{n}/1.png": area(n) for n in ALL_TRAIN},
        ["--images", "a/**/{id}.*", "--masks", "b/**/{id}.png"],
        objects("1", ALL_TRAIN),
    ),
    "a mask for each class": (
        {"img/a_1.jpg": photo(1), "gt/a_1_disc.png": area(1, 255), "gt/a_1_cup.png": area(2, 255)},
        ["--masks", "gt/{id}_{class}.png"],
        {1: ("train", [("cup", box_of(2)), ("disc", box_of(1))])},
    ),
    "labels": (
        {"pics/a.jpg": photo(1), "boxes/gt_a.txt": yolo_row(1), "old/gt_a.txt": yolo_row(2), "classes.txt": "cat"},
        ["--images", "pics/{id}.*", "--annotations", "boxes/gt_{id}.txt", "--labels", "yolo"],
        objects("cat", {1: "train"}),
    ),
    "the class and the split in the name": (
        {"cat.train.1.jpg": photo(1), "train.train.1.jpg": photo(2), "cat.dev.1.jpg": photo(3), "x.jpg": photo(4)},
        ["--images", "{class}.{split}.{id}.jpg"],
        {1: ("train", "cat"), 2: ("train", "train"), 3: ("val", "cat")},
    ),
    "ignored files": (
        {"cat/1.jpg": photo(1), "dog/1.jpg": photo(2), "dog/old/2.jpg": photo(3), "cat/1.pts": "n_points: 1"},
        ["--ignore", "old", "--ignore", "*.pts"],
        {1: ("train", "cat"), 2: ("train", "dog")},
    ),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_patterns_say_where_things_are(augmill, tmp_path, name):
    files, flags, wanted = PATTERNS[name]
    assert convert(augmill, tmp_path, files, wanted, *flags) == wanted


def test_images_that_the_pattern_does_not_match_are_counted(augmill, tmp_path):
    source = write(tmp_path / "in", {"a/1.jpg": photo(1), "b/2.jpg": photo(2), "b/3.jpg": photo(3)})
    done = augmill("run", FLIP, source, tmp_path / "out", "--images", "a/{id}.jpg", "--json")
    assert (summary(done)["inputs"], summary(done)["left_out"]) == (1, {"unmatched": 2})


def test_a_group_stays_in_one_split(augmill, tmp_path):
    source = write(tmp_path / "in", {f"cat/p{n // 4}_{n}.jpg": photo(n) for n in range(24)})
    augmill("run", {"split": {"val": 0.5}}, source, tmp_path / "out", "--images", "{class}/{group}_{id}.jpg")
    train, val = ({path.name[:2] for path in (tmp_path / "out" / split).rglob("*.jpg")} for split in ("train", "val"))
    assert len(train) == len(val) == 3 and not train & val


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("{clas}/{id}.jpg", "unknown field, {clas}"), ("nowhere/{id}.jpg", "No image matches"), ("*" * 30, "wildcards")],
)
def test_a_wrong_pattern_is_refused(augmill, tmp_path, pattern, words):
    source = write(tmp_path / "in", {"a/1.jpg": photo(1)})
    assert words in augmill("run", FLIP, source, tmp_path / "out", "--images", pattern, code=2).stderr
