"""The benchmark's workloads: what each does, as an augmill recipe, and who else can do it."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

QUALITY = 90
HUE_DEGREES = 18
LETTERBOX_GRAY = 114
ELASTIC_ALPHA, ELASTIC_SIGMA = 8, 5

Step = dict[str, Any]

HSV: Step = {"op": "hsv", "hue": [-HUE_DEGREES, HUE_DEGREES], "saturation": [0.7, 1.3], "value": [0.7, 1.3]}
FLIP: Step = {"op": "flip", "p": 0.5}


@dataclass(frozen=True)
class Workload:
    title: str
    kind: str  # Workloads of one kind have the same steps.
    side: int
    copies: int
    outputs: int  # About how many a run makes.
    peers: tuple[str, ...]
    reads: str = ".jpg"  # The extension of the inputs.
    suffix: str = ".jpg"  # That of the outputs.
    masks: bool = False
    boxes: bool = False  # Then the inputs are in images/, beside labels/.
    coco: bool = False  # Then the inputs are of `side` pixels and in images/, beside coco.json.

    @property
    def png(self) -> bool:
        return self.suffix == ".png"

    def steps(self) -> list[Step]:
        square = {"width": self.side, "height": self.side}
        if self.kind == "resize":
            return [{"op": "resize", **square, "interpolation": "lanczos3"}]  # The filter of libvips' thumbnail.
        if self.kind == "classify":
            return [{"op": "random_resized_crop", **square}, FLIP, HSV]
        if self.kind == "turn":
            return [FLIP, {"op": "affine", "rotate": [-15, 15]}]
        if self.kind == "mosaic":
            shift = {"translate_x": [-0.05, 0.05], "translate_y": [-0.05, 0.05]}
            return [
                {"op": "mosaic", "width": 2 * self.side, "height": 2 * self.side, "fit": "none"},
                {"op": "affine", "scale": [0.5, 1.5], **shift, "fill_value": LETTERBOX_GRAY},
                {"op": "crop", **square},
                {"op": "hsv", "hue": [-5.4, 5.4], "saturation": [0.3, 1.7], "value": [0.6, 1.4]},
                FLIP,
            ]
        if self.kind == "detect":
            fill = {"fill_value": LETTERBOX_GRAY}
            shift = {"translate_x": [-0.1, 0.1], "translate_y": [-0.1, 0.1]}
            jitter = {"op": "affine", "rotate": [-10, 10], "scale": [0.5, 1.5], **shift, **fill}
            return [{"op": "resize", **square, "fit": "pad", **fill}, jitter, FLIP, HSV]
        return [
            {"op": "resize", **square},
            HSV,
            {"op": "affine", "rotate": [-15, 15], "scale": [0.9, 1.1], "fill_mode": "reflect"},
            {"op": "gaussian_blur", "sigma": [0.5, 1.5], "kernel_size": 5},
            {"op": "elastic", "alpha": ELASTIC_ALPHA, "sigma": ELASTIC_SIGMA},
        ]

    def recipe(self) -> dict[str, Any]:
        output = {"format": "png"} if self.png else {"format": "jpeg", "quality": QUALITY}
        recipe = {"version": 2, "seed": 1, "copies": self.copies, "input": {"mode": "rgb"}, "output": output}
        if self.kind == "mosaic":
            recipe |= {"preprocess": [{"op": "resize", "longer": self.side}]}
        return recipe | {"pipeline": self.steps()}


ALBUMENTATIONS = ("albumentations", "albumentationsx")
USUAL_PEERS = (*ALBUMENTATIONS, "dali", "torchvision")
WORKLOADS = {
    "full": Workload("Five operators", "five", 224, 1, 1000, (*USUAL_PEERS, "keras")),
    "classify": Workload("ImageNet-style crops", "classify", 224, 1, 1000, USUAL_PEERS),
    "detect": Workload("YOLO-style detection", "detect", 640, 4, 1000, USUAL_PEERS),
    "camera": Workload("Camera photographs", "five", 512, 1, 40, (*USUAL_PEERS, "albumentations-quarter", "keras")),
    "detect-png": Workload("Detection, PNG to PNG", "detect", 640, 4, 200, ALBUMENTATIONS, ".png", ".png"),
    "detect-masks": Workload("Detection, with masks", "detect", 640, 4, 400, ALBUMENTATIONS, masks=True),
    "mosaic": Workload("Mosaics, with boxes", "mosaic", 640, 4, 1000, ("ultralytics",), boxes=True),
    "classify-bmp": Workload("Crops, from BMP", "classify", 224, 1, 1000, ALBUMENTATIONS, ".bmp"),
    "classify-npy": Workload("Crops, from .npy", "classify", 224, 1, 1000, (), ".npy"),
    "coco": Workload("A COCO file of 20 MB", "turn", 80, 1, 5200, (), coco=True),
    "resize": Workload("Resize", "resize", 224, 1, 1000, ("libvips",)),
    "camera-resize": Workload("Resize of camera photographs", "resize", 512, 1, 40, ("libvips",)),
}


def masks_beside(images: Path) -> Path:
    return images.with_name(f"{images.name}-masks")


def workload_and_folder(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if name not in WORKLOADS or not folder or not Path(folder).is_dir():
        raise argparse.ArgumentTypeError(f"expected one of {', '.join(WORKLOADS)}, then = and a folder of JPEGs")
    return name, Path(folder)
