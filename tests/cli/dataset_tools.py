"""Writes and reads a dataset of boxes in each format's standard layout, sharing no code with the program.

A dataset is {(split, stem): [(class, x0, y0, x1, y1), ...]}, in pixels, and its images are noise of SIZE.
"""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import yaml
from label_tools import pixels, put
from scipy import ndimage

SIZE = WIDTH, HEIGHT = 96, 64
NAMES = ["bus", "car", "van"]
YOLO_FORMATS = ["yolo", "yolo-seg", "yolo-obb", "yolo-pose"]
OBJECT_FORMATS = [*YOLO_FORMATS, "coco", "voc", "labelme", "dota", "csv", "masks"]


def v2(*steps, **settings):
    return {"version": 2, "pipeline": list(steps), **settings}


def random_boxes(seed, splits=("train", "train", "train", "val", "test"), whole=False):
    """No two boxes touch, so that a mask can tell them apart. The first image has every class, and the second none."""
    random = np.random.default_rng(seed)
    dataset = {}
    for number, split in enumerate(splits):
        cells = random.permutation(6)[: (3, 0)[number] if number < 2 else random.integers(1, 5)]
        dataset[split, f"image{number}"] = boxes = []
        for place, cell in enumerate(cells):
            corner = np.array([cell % 3, cell // 3]) * 32
            edges = np.concatenate([corner + random.uniform(1, 12, 2), corner + random.uniform(18, 30, 2)])
            boxes.append((NAMES[(number + place) % 3], *edges.round(0 if whole else 3).tolist()))
    return dataset


def corners(x0, y0, x1, y1):
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]


def bounds(points):
    points = np.reshape(np.array(points, float), (-1, 2))
    return (*points.min(0).tolist(), *points.max(0).tolist())


def splits_of(dataset):
    return sorted({split for split, _ in dataset})


def yolo_row(kind, name, x0, y0, x1, y1):
    centre = [(x0 + x1) / 2, (y0 + y1) / 2]
    points = corners(x0, y0, x1, y1) if kind in ("yolo-seg", "yolo-obb") else [centre, [x1 - x0, y1 - y0]]
    fields = (np.array(points + [centre] * (kind == "yolo-pose")) / SIZE).ravel()
    return f"{NAMES.index(name)} {' '.join(f'{field:.6f}' for field in fields)}{' 2' * (kind == 'yolo-pose')}\n"


def write_yolo(kind, folder, dataset):
    extra = {"yolo-obb": {"task": "obb"}, "yolo-pose": {"kpt_shape": [1, 3], "flip_idx": [0]}}.get(kind, {})
    splits = {split: f"images/{split}" for split in splits_of(dataset)}
    put(folder / "data.yaml", yaml.safe_dump({**splits, "names": NAMES, **extra}))
    for (split, stem), boxes in dataset.items():
        put(folder / f"labels/{split}/{stem}.txt", "".join(yolo_row(kind, *box) for box in boxes))


def write_coco(folder, dataset):
    for wanted in splits_of(dataset):
        images, annotations = [], []
        for (split, stem), boxes in dataset.items():
            if split != wanted:
                continue
            images.append({"id": len(images), "file_name": f"{stem}.png", "width": WIDTH, "height": HEIGHT})
            for name, x0, y0, x1, y1 in boxes:
                ids = {"id": len(annotations), "image_id": len(images) - 1, "category_id": 10 + 2 * NAMES.index(name)}
                annotations.append({**ids, "bbox": [x0, y0, x1 - x0, y1 - y0]})
        categories = [{"id": 10 + 2 * number, "name": name} for number, name in enumerate(NAMES)]
        document = {"images": images, "annotations": annotations, "categories": categories}
        put(folder / f"annotations/instances_{wanted}.json", json.dumps(document))


def write_voc(folder, dataset):
    for wanted in splits_of(dataset):
        put(folder / f"ImageSets/Main/{wanted}.txt", "".join(f"{stem}\n" for at, stem in dataset if at == wanted))
    for (_, stem), boxes in dataset.items():
        objects = "".join(
            f"<object><name>{name}</name><bndbox><xmin>{x0 + 1:g}</xmin><ymin>{y0 + 1:g}</ymin>"
            f"<xmax>{x1:g}</xmax><ymax>{y1:g}</ymax></bndbox></object>"
            for name, x0, y0, x1, y1 in boxes
        )
        size = f"<size><width>{WIDTH}</width><height>{HEIGHT}</height><depth>3</depth></size>"
        put(folder / f"Annotations/{stem}.xml", f"<annotation>{size}{objects}</annotation>")


def labelme_file(shapes, size=SIZE, **fields):
    head = {"version": "5.4.1", "flags": {}, "shapes": shapes, "imagePath": "a.png", "imageData": None}
    return json.dumps({**head, "imageHeight": size[1], "imageWidth": size[0], **fields}, indent=2)


def shape(label, kind, points, **fields):
    return {"label": label, "points": points, "group_id": None, "shape_type": kind, "flags": {}, **fields}


def write_labelme(folder, dataset):
    for (split, stem), boxes in dataset.items():
        shapes = [shape(name, "rectangle", [[x0, y0], [x1, y1]]) for name, x0, y0, x1, y1 in boxes]
        put(folder / f"{split}/{stem}.json", labelme_file(shapes, imagePath=f"{stem}.png"))


def write_dota(folder, dataset):
    for (split, stem), boxes in dataset.items():
        lines = [f"{' '.join(map(str, np.ravel(corners(*box))))} {name} 0\n" for name, *box in boxes]
        put(folder / f"{split}/labelTxt/{stem}.txt", "".join(lines))


def write_csv(folder, dataset):
    for wanted in splits_of(dataset):
        lines = [
            f"images/{split}/{stem}.png,{','.join(map(str, box))}\n"
            for (split, stem), boxes in dataset.items()
            for box in boxes or [[""] * 5]
            if split == wanted
        ]
        put(folder / f"{wanted}.csv", "filename,class,xmin,ymin,xmax,ymax\n" + "".join(lines))


def write_masks(folder, dataset):
    put(folder / "classes.txt", "\n".join(["background", *NAMES]) + "\n")
    for (split, stem), boxes in dataset.items():
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        for name, *box in boxes:
            x0, y0, x1, y1 = map(round, box)
            mask[y0:y1, x0:x1] = NAMES.index(name) + 1
        put(folder / f"masks/{split}/{stem}.png", mask)


def image_folder(kind, split):
    return {"voc": "JPEGImages", "labelme": split, "dota": f"{split}/images"}.get(kind, f"images/{split}")


def write_dataset(kind, folder, dataset):
    for split, stem in dataset:
        put(folder / image_folder(kind, split) / f"{stem}.png", SIZE)
    if kind in YOLO_FORMATS:
        write_yolo(kind, folder, dataset)
    else:
        WRITERS[kind](folder, dataset)
    return folder


def read_yolo(kind, folder, split, stem, size):
    config = yaml.safe_load((folder / "data.yaml").read_text())
    assert config[split] == f"images/{split}"
    for line in (folder / f"labels/{split}/{stem}.txt").read_text().splitlines():
        number, *fields = line.split()
        assert len(fields) == {"yolo": 4, "yolo-obb": 8, "yolo-pose": 7}.get(kind, max(6, len(fields)))
        points = np.array(fields[:4] if kind == "yolo-pose" else fields, float).reshape(-1, 2) * size
        if len(points) == 2:
            points = [points[0] - points[1] / 2, points[0] + points[1] / 2]
        yield (config["names"][int(number)], *bounds(points))


def read_coco(folder, split, stem, size):
    document = json.loads((folder / f"annotations/instances_{split}.json").read_text())
    names = {category["id"]: category["name"] for category in document["categories"]}
    (image,) = [image for image in document["images"] if image["file_name"] == f"{stem}.png"]
    assert (image["width"], image["height"]) == size
    for record in document["annotations"]:
        x, y, width, height = record["bbox"]
        if record["image_id"] == image["id"]:
            yield names[record["category_id"]], x, y, x + width, y + height


def read_voc(folder, _split, stem, _size):
    for element in ElementTree.parse(folder / f"Annotations/{stem}.xml").findall("object"):
        x0, y0, x1, y1 = (float(element.findtext(f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax"))
        yield element.findtext("name"), x0 - 1, y0 - 1, x1, y1


def read_labelme(folder, split, stem, size):
    document = json.loads((folder / f"{split}/{stem}.json").read_text())
    assert (document["imagePath"], document["imageWidth"], document["imageHeight"]) == (f"{stem}.png", *size)
    for one in document["shapes"]:
        x0, y0, x1, y1 = bounds(one["points"])
        last_pixel = one["shape_type"] == "mask"
        yield one["label"], x0, y0, x1 + last_pixel, y1 + last_pixel


def read_dota(folder, split, stem, _size):
    for line in (folder / f"{split}/labelTxt/{stem}.txt").read_text().splitlines():
        yield (line.split()[8], *bounds(line.split()[:8]))


def table(file):
    with file.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def read_csv(folder, split, stem, _size):
    own = [row for row in table(folder / f"{split}.csv") if row["filename"] == f"images/{split}/{stem}.png"]
    assert own
    for row in own:
        if row["class"]:
            yield (row["class"], *(float(row[edge]) for edge in ("xmin", "ymin", "xmax", "ymax")))


def read_masks(folder, split, stem, _size):
    mask = pixels(folder / f"masks/{split}/{stem}.png")
    for value, name in list(enumerate((folder / "classes.txt").read_text().splitlines()))[1:]:
        for down, across in ndimage.find_objects(ndimage.label(mask == value)[0]):
            yield name, across.start, down.start, across.stop, down.stop


def read_dataset(kind, folder):
    dataset = {}
    for split in ("train", "val", "test"):
        stems = [file.stem for file in (folder / image_folder(kind, split)).glob("*.png")]
        if kind == "voc":
            listed = folder / f"ImageSets/Main/{split}.txt"
            stems = listed.read_text().split() if listed.exists() else []
        for stem in stems:
            size = pixels(folder / image_folder(kind, split) / f"{stem}.png").shape[1::-1]
            place = folder, split, stem, size
            dataset[split, stem] = list(read_yolo(kind, *place) if kind in YOLO_FORMATS else READERS[kind](*place))
    return dataset


def assert_same_boxes(found, expected, tolerance):
    assert sorted(found) == sorted(expected)
    for key, boxes in expected.items():
        assert len(found[key]) == len(boxes), key
        for name, *box in boxes:
            errors = [np.abs(np.subtract(other, box)).max() for label, *other in found[key] if label == name]
            assert errors, (key, name)
            assert min(errors) <= tolerance, (key, name, box, found[key])


def class_folders(folder, counts, split=""):
    """Different images, as SPLIT/CLASS/CLASS0.png."""
    for name, count in counts.items():
        for number in range(count):
            put(folder / split / name / f"{split}{name}{number}.png", (8, 6))
    return folder


def files_by_folder(folder):
    found = {}
    for file in sorted(folder.rglob("*.png")):
        found.setdefault(str(file.parent.relative_to(folder)), []).append(file.stem)
    return found


def sizes_of_folders(folder):
    return {name: len(files) for name, files in files_by_folder(folder).items()}


WRITERS = {
    "coco": write_coco,
    "voc": write_voc,
    "labelme": write_labelme,
    "dota": write_dota,
    "csv": write_csv,
    "masks": write_masks,
}
READERS = {
    "coco": read_coco,
    "voc": read_voc,
    "labelme": read_labelme,
    "dota": read_dota,
    "csv": read_csv,
    "masks": read_masks,
}
