"""Pack the photographs and their boxes as export.zip, in the layout of a labelling tool's COCO export. Needs Pillow."""

import io
import json
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from PIL import Image

HERE = Path(__file__).parent
CLASSES = ["cat", "cup", "helmet", "person", "rocket", "spoon"]
SHRINK = 2

# For each split and photograph: the class, left, top, width and height of each box, in the photograph's pixels.
BOXES: dict[str, dict[str, list[tuple[str, int, int, int, int]]]] = {
    "train": {
        "animals/cat.jpg": [("cat", 0, 0, 396, 300)],
        "food/coffee.jpg": [("cup", 172, 16, 238, 290), ("spoon", 324, 66, 102, 260)],
        "people/astronaut.jpg": [
            ("person", 20, 14, 346, 498),
            ("helmet", 276, 344, 236, 168),
            ("rocket", 354, 0, 112, 290),
        ],
    },
    "valid": {
        "people/cameraman.jpg": [("person", 0, 64, 330, 448)],
        "space/rocket.jpg": [("rocket", 306, 126, 32, 282)],
    },
}


def main() -> None:
    with ZipFile(HERE / "export.zip", "w") as archive:
        for split, photographs in BOXES.items():
            images: list[dict[str, Any]] = []
            annotations: list[dict[str, Any]] = []
            for number, (path, boxes) in enumerate(photographs.items(), 1):
                image, name, jpeg = Image.open(HERE / "photos" / path).reduce(SHRINK), Path(path).name, io.BytesIO()
                image.save(jpeg, "JPEG", quality=85)
                archive.writestr(ZipInfo(f"{split}/{name}"), jpeg.getvalue())  # A ZipInfo has a fixed date.
                images.append({"id": number, "file_name": name, "width": image.width, "height": image.height})
                for kind, *box in boxes:
                    ids = {"id": len(annotations) + 1, "image_id": number, "category_id": CLASSES.index(kind) + 1}
                    annotations.append(ids | {"bbox": [side // SHRINK for side in box]})
            categories = [{"id": number, "name": name} for number, name in enumerate(CLASSES, 1)]
            document = json.dumps({"images": images, "annotations": annotations, "categories": categories})
            archive.writestr(ZipInfo(f"{split}/_annotations.coco.json"), document, ZIP_DEFLATED)


if __name__ == "__main__":
    main()
