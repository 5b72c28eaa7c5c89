"""A dataset that is rearranged harmlessly is read as before, or is refused. It is never read wrongly."""

import os
import random
from pathlib import PurePosixPath

import pytest
from miniatures import (
    area,
    box_of,
    coco_file,
    dota_row,
    labelme_file,
    photo,
    printed_command,
    read_back,
    voc_file,
    write,
    yolo_row,
)

NAMES = ["cat", "dog"]
SPLITS = {1: "train", 2: "train", 3: "train", 4: "train", 5: "val", 6: "val"}
ROUNDS = int(os.environ.get("AUGMILL_REARRANGEMENTS", "16"))


def class_of(number):
    return NAMES[number % 2]


class Dataset:
    """A path is a list of folders and a name. Files that name images are written last, so they stay true."""

    def __init__(self, kind, stems):
        self.kind, self.top, self.strays = kind, [], {}
        self.images, self.labels = {}, {}
        folder, extension = {
            "yolo": ("labels", ".txt"),
            "darknet": ("labels", ".txt"),
            "voc": ("annotations", ".xml"),
            "labelme": ("images", ".json"),
            "dota": ("labelTxt", ".txt"),
            "masks": ("masks", ".png"),
        }.get(kind, (None, None))
        for number, split in SPLITS.items():
            stem = stems(number)
            self.images[number] = [split, class_of(number) if kind == "folders" else "images", f"{stem}.jpg"]
            if folder:
                self.labels[number] = [split, folder, stem + extension]

    def paths(self):
        return [*self.images.values(), *self.labels.values()]

    def label_of(self, number):
        name = class_of(number)
        makers = {"voc": voc_file, "labelme": labelme_file, "dota": dota_row}
        if self.kind in makers:
            return makers[self.kind](number, name)
        return area(number, 1 + number % 2) if self.kind == "masks" else yolo_row(number, number % 2)

    def indexes(self):
        members = {split: [n for n in SPLITS if SPLITS[n] == split] for split in ("train", "val")}
        if self.kind == "coco":
            return {
                f"annotations/instances_{split}.json": coco_file(
                    [(n, self.images[n][-1], class_of(n)) for n in own], NAMES
                )
                for split, own in members.items()
            }
        if self.kind == "csv":
            row = "{},{},{},{},{},{}\n".format
            corners = lambda x, y, width, height: (x, y, x + width, y + height)  # noqa: E731
            return {
                f"{split}.csv": "filename,class,xmin,ymin,xmax,ymax\n"
                + "".join(row(self.images[n][-1], class_of(n), *corners(*box_of(n))) for n in own)
                for split, own in members.items()
            }
        # The data.yaml is left as it was, and so may be stale.
        return {
            "yolo": {"data.yaml": "train: train/images\nval: val/images\nnames: [cat, dog]\n"},
            "darknet": {"classes.txt": "cat\ndog\n"},
            "masks": {"classes.txt": "background\ncat\ndog\n"},
        }.get(self.kind, {})

    def files(self):
        files = {"/".join(path): photo(number) for number, path in self.images.items()}
        files |= {"/".join(path): self.label_of(number) for number, path in self.labels.items()}
        return {"/".join([*self.top, name]): file for name, file in (files | self.indexes() | self.strays).items()}

    def wanted(self):
        if self.kind == "folders":
            return {n: (split, class_of(n)) for n, split in SPLITS.items()}
        return {n: (split, [(class_of(n), box_of(n))]) for n, split in SPLITS.items()}


def replace_folders(paths, change):
    for path in paths:
        path[:-1] = [folder if folder in NAMES else change(folder) for folder in path[:-1]]


def rename(dataset, draw):
    choices = {
        "images": ["imgs", "JPEGImages", "pictures", "raw data", "x"],
        "train": ["training", "train2017", "Train_Data", "set_train", "trainset"],
        "val": ["valid", "validation", "dev", "val2017", "eval_set"],
    }
    labels = ["gt", "ann", "ground truth", "targets v2", "y"]
    folder = draw.choice(sorted({folder for path in dataset.paths() for folder in path[:-1]} - set(NAMES)))
    if folder in choices or folder in ("labels", "annotations", "labelTxt", "masks"):
        new = draw.choice(choices.get(folder, labels))
        replace_folders(dataset.paths(), lambda own: new if own == folder else own)


def nest(dataset, draw):
    if draw.random() < 0.7:
        dataset.top.insert(0, draw.choice(["data", "archive (1)", "v2.1", "my_test_set", "export-2024", "images"]))
    elif dataset.kind != "folders":
        for path in dataset.paths():
            path.insert(-1, "batch1")


def change_case(dataset, draw):
    change, paths = draw.choice([str.upper, str.title]), draw.choice([dataset.images, dataset.labels]).values()
    if draw.random() < 0.5:
        replace_folders(dataset.paths() if dataset.kind == "labelme" else paths, change)
    else:
        for path in paths:
            path[-1] = path[-1].upper()


def add_affix(dataset, draw):
    paths, affixes = draw.choice(
        [(dataset.images, ["img_{}", "{}_rgb", "{}-raw"]), (dataset.labels, ["gt_{}", "{}_gt", "{}.label"])]
    )
    affix = draw.choice(affixes)
    for path in paths.values():
        name = PurePosixPath(path[-1])
        path[-1] = affix.format(name.stem) + name.suffix


def move_labels(dataset, draw):
    move = draw.choice(
        [
            lambda label, image: [*image[:-1], label[-1]],
            lambda label, image: ["all labels", image[0], label[-1]],
            lambda label, image: [*image[:-1], "extra", label[-1]],
            lambda label, image: [f"{image[0]}_labels", label[-1]],
        ]
    )
    for number, label in dataset.labels.items():
        label[:] = move(label, dataset.images[number])


def add_strays(dataset, draw):
    strays = {
        "README.md": "See train/images/1.jpg",
        "LICENSE": "MIT",
        "notes.txt": "Collected in 2024.",
        "split.py": "import os",
        "train/.DS_Store": b"\0",
        "train/labels.cache": b"\0",
        "config.yaml": "lr: 0.1\n",
        "results.csv": "epoch,loss\n1,0.5\n",
        "info.json": '{"version": 3}',
        "preview.jpg": photo(20),
        "unsorted.jpg": photo(21),
        "backup.zip": b"PK\0",
    }
    dataset.strays |= dict(draw.sample(sorted(strays.items()), 3))


@pytest.mark.parametrize("kind", ["yolo", "darknet", "voc", "labelme", "dota", "masks", "coco", "csv", "folders"])
def test_a_rearranged_dataset_is_read_as_before_or_refused(augmill, tmp_path, kind):
    read = 0
    for seed in range(ROUNDS):
        draw = random.Random(f"{kind} {seed}")
        # The same names in each split are the hardest case.
        dataset = Dataset(
            kind, draw.choice([lambda n: f"{n % 4:03}", lambda n: f"IMG_{n}", lambda n: "abcdefg"[n] * 3])
        )
        for change in draw.sample([rename, nest, change_case, add_affix, move_labels, add_strays], draw.randint(1, 3)):
            change(dataset, draw)
        files, out = dataset.files(), tmp_path / f"out{seed}"
        source = write(tmp_path / f"in{seed}", files)
        done = augmill("convert", source, out, "--to", "folders" if kind == "folders" else "coco", code=None)
        assert done.returncode in (0, 2), (seed, sorted(files), done.stderr)
        read += done.returncode == 0
        if done.returncode == 2:
            assert not out.exists()
            if not printed_command(done):
                continue
            done = augmill(*printed_command(done), code=None)
            assert done.returncode == 0, (seed, sorted(files), done.stderr)
        assert read_back(out) == dataset.wanted(), (seed, sorted(files), done.stderr)
    assert read >= 0.75 * ROUNDS
