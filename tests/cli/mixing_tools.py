"""A painted dataset in which each object has a class and a colour of its own, so pixels tell where it went."""

import itertools
import json

import numpy as np
from label_tools import pixels, put
from PIL import Image
from pycocotools import mask as coco_mask

COLOURS = np.array([colour for colour in itertools.product((0, 128, 255), repeat=3) if len(set(colour)) > 1])
GROUND = 0


def paint(folder, seed=0, count=6, rle=False):
    """Two convex objects on each image, as COCO. Class k is called "ck", has the id k + 1, and is COLOURS[k]."""
    rng = np.random.default_rng(seed)
    images, annotations = [], []
    for number in range(count):
        width, height = map(int, rng.integers(150, 200, 2))
        image = np.full((height, width, 3), GROUND, np.uint8)
        for half in range(2):
            centre = np.array([width * (0.25 + half / 2), height * rng.uniform(0.35, 0.65)])
            angles = rng.uniform(0, 1) + np.linspace(0, 2 * np.pi, 7, endpoint=False)
            ring = centre + np.stack([np.cos(angles) * width * 0.22, np.sin(angles) * height * 0.3], 1)
            (encoded,) = coco_mask.frPyObjects([ring.ravel().tolist()], height, width)
            index = len(annotations)
            image[coco_mask.decode(encoded) > 0] = COLOURS[index]
            shape = {**encoded, "counts": encoded["counts"].decode()} if rle else [ring.ravel().tolist()]
            box = [*ring.min(0), *np.ptp(ring, axis=0)]
            annotations.append(
                {"id": index, "image_id": number, "category_id": index + 1, "bbox": box, "segmentation": shape}
            )
        put(folder / f"{number}.png", image)
        images.append({"id": number, "file_name": f"{number}.png", "width": width, "height": height})
    categories = [{"id": index + 1, "name": f"c{index}"} for index in range(len(annotations))]
    put(folder / "labels.json", json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return folder


def classes_of_pixels(image):
    """The class whose colour is nearest, or -1 for the ground."""
    palette = np.vstack([COLOURS, [GROUND] * 3])
    colours, places = np.unique(image.astype(np.int32) @ [1 << 16, 1 << 8, 1], return_inverse=True)
    distinct = colours[:, None] >> [16, 8, 0] & 255
    nearest = np.abs(distinct[:, None] - palette).sum(2).argmin(1)[places].reshape(image.shape[:2])
    return np.where(nearest == len(COLOURS), -1, nearest)


def mask_of(annotation, shape):
    segmentation = annotation["segmentation"]
    if isinstance(segmentation, list):
        segmentation = coco_mask.merge(coco_mask.frPyObjects(segmentation, *shape))
    elif isinstance(segmentation["counts"], list):
        segmentation = coco_mask.frPyObjects(segmentation, *shape)
    return coco_mask.decode(segmentation) > 0


def coco_outputs(folder):
    """Each output's pixels and annotations."""
    (file,) = folder.rglob("*.json")
    result = json.loads(file.read_text())
    for image in result["images"]:
        (path,) = folder.rglob(image["file_name"])
        yield pixels(path), [one for one in result["annotations"] if one["image_id"] == image["id"]]


def plain(folder, names, size=(32, 24)):
    """Images of one colour each: the k-th is COLOURS[k]."""
    for name, colour in zip(names, COLOURS, strict=False):
        put(folder / name, Image.new("RGB", size, tuple(map(int, colour))))
    return folder
