"""The recipe of an Ultralytics training: from the trainer's settings, or the user's, fitted to those settings."""

import json
from collections.abc import Mapping
from typing import Any

from . import _native
from ._native import UsageError
from ._options import warn
from ._recipe import Recipe

Step = dict[str, Any]

TASKS = ("detect", "segment", "pose", "obb")
# The settings that a recipe replaces, with Ultralytics' defaults.
AUGMENTATION_DEFAULTS = {
    **dict(hsv_h=0.015, hsv_s=0.7, hsv_v=0.4, translate=0.1, scale=0.5, fliplr=0.5, mosaic=1),
    **dict.fromkeys(["degrees", "shear", "perspective", "flipud", "bgr", "mixup", "cutmix", "copy_paste"], 0),
}
LETTERBOX_GRAY = 114


def check_settings(settings: Mapping[str, Any], recipe: Recipe | None) -> None:
    """Refuses every setting of the trainer, and every key of the recipe, that would have no effect."""
    if settings["task"] not in TASKS:
        raise UsageError(f'augmill.ultralytics trains the tasks {", ".join(TASKS)}, but not "{settings["task"]}"')
    if settings["rect"]:
        raise UsageError("rect=True gives each batch its own shape, which augmill cannot do\n  Remove rect=True.")
    if settings.get("augmentations"):
        raise UsageError(
            "augmill cannot run the Albumentations transforms of augmentations=\n"
            "  Convert them to steps with `augmill import`, and pass a recipe to trainer()."
        )
    if recipe is None:
        return
    changed = [
        f"{key}={settings[key]}"
        for key, usual in AUGMENTATION_DEFAULTS.items()
        if settings.get(key, 0) not in (0, usual)
    ]
    if changed:
        raise UsageError(
            f"the recipe replaces the trainer's augmentation, so {', '.join(changed)} would have no effect\n"
            "  Put that in the recipe, or call trainer() without a recipe."
        )
    keys = recipe.to_dict()
    for key in ("classes", "split"):
        if keys.get(key):
            raise UsageError(
                f"Ultralytics takes its classes and splits from data.yaml, so the recipe cannot have {key}\n"
                "  Apply that key with `augmill run`, and train on the result."
            )
    if keys["output"].get("mean") or keys["output"].get("std"):
        raise UsageError("Ultralytics scales the pixels itself\n  Remove output.mean and output.std from the recipe.")


def training_recipe(
    settings: Mapping[str, Any], data: Mapping[str, Any], given: Recipe | None, has_polygons: bool
) -> dict[str, Any]:
    """A recipe whose results are as the trainer expects them. `data` is what it read from data.yaml."""
    side, channels = settings["imgsz"], data.get("channels", 3)
    if channels not in (1, 3):
        raise UsageError(f"data.yaml has channels: {channels}, but augmill.ultralytics takes only 1 or 3 channels")
    if settings["task"] == "segment" and side % settings["mask_ratio"]:
        raise UsageError(f"mask_ratio={settings['mask_ratio']} does not divide imgsz={side}\n  Use 1, 2, 4 or 8.")

    if given is None:
        recipe = import_settings(settings, data, has_polygons)
    else:
        recipe = given.to_dict()
        recipe["seed"] = (recipe["seed"] + settings["seed"]) % 2**64
        recipe["pipeline"].append(letterbox(side, side, LETTERBOX_GRAY))
    recipe["input"].update(mode="rgb" if channels == 3 else "gray", depth=8)
    recipe["output"] = {"layout": "channels_first"}
    return recipe


def import_settings(settings: Mapping[str, Any], data: Mapping[str, Any], has_polygons: bool) -> dict[str, Any]:
    # Ultralytics' thresholds and copy_paste depend on whether the labels have outlines, not on the task.
    changes = {"task": "segment" if has_polygons else "detect", "close_mosaic": 0}
    if settings["task"] == "pose" and not data.get("flip_idx") and (settings["fliplr"] or settings["flipud"]):
        warn(["data.yaml has no flip_idx, so no image is flipped"])
        changes.update(fliplr=0, flipud=0)
    # A later Ultralytics may have settings that are unknown here. Each gives a warning.
    text, notices = _native.import_pipeline(
        json.dumps({**settings, **changes}, default=str), "the trainer's settings", skip_unknown=True
    )
    warn(notices)
    recipe: dict[str, Any] = json.loads(text)
    return recipe


def letterbox(width: Any, height: Any, fill_value: Any) -> Step:
    return {"op": "resize", "width": width, "height": height, "fit": "pad", "fill_value": fill_value}


def without_mixing(steps: list[Step]) -> list[Step]:
    return [unmixed(step) for step in steps]


def unmixed(step: Step) -> Step:
    """A mosaic becomes its first image alone, on a canvas of the same size, so that the later steps still fit."""
    if step["op"] in ("mixup", "cutmix", "copy_paste"):
        return {"op": "sequence", "steps": []}
    if step["op"] == "mosaic":
        canvas = {
            "width": step["width"],
            "height": step["height"],
            "fill_value": step.get("fill_value", LETTERBOX_GRAY),
        }
        conditions = {key: step[key] for key in ("p", "epochs", "if_class", "unless_class") if key in step}
        return ({"op": "pad", **canvas} if step.get("fit") == "none" else letterbox(**canvas)) | conditions
    return {**step, "steps": without_mixing(step["steps"])} if "steps" in step else step
