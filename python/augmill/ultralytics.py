"""Trains Ultralytics' models on augmill's batches. It imports nothing of Ultralytics: the caller brings the class."""

import copy
from collections.abc import Generator
from functools import cached_property
from typing import Any

from ._loader import Loader
from ._native import UsageError
from ._recipe import Recipe, RecipeSource
from ._yolo_labels import SourceImages, format_batch
from ._yolo_recipe import check_settings, training_recipe, without_mixing

__all__ = ["trainer"]


def trainer(
    base: type, recipe: RecipeSource | None = None, *, cache: str | int | bool = "auto", skip_damaged: bool = False
) -> type:
    """Returns a subclass of an Ultralytics trainer, such as DetectionTrainer, to pass as `train(trainer=...)`.

    Ultralytics still lists the images, reads their labels, and validates. augmill decodes and augments the training
    images: by `recipe`, or else by the trainer's own hyperparameters. `cache` and `skip_damaged` are as for a Loader.
    """
    if not isinstance(base, type) or not hasattr(base, "get_dataloader"):
        raise TypeError(f"base must be a trainer class of Ultralytics, such as DetectionTrainer, but is {base!r}")
    # For DDP the class is pickled, with what it refers to. So it holds the recipe, and no Loader.
    given = None if recipe is None else Recipe(recipe)

    class AugmillTrainer(base):  # type: ignore[misc]
        args: Any

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            check_settings(vars(self.args), given)

        def get_dataloader(self, dataset_path: Any, batch_size: int = 16, rank: int = 0, mode: str = "train") -> Any:
            if mode != "train":
                return super().get_dataloader(dataset_path, batch_size, rank, mode)
            # Only the labels of Ultralytics' own loader are used, so it must start no workers and cache no images.
            args, self.args = self.args, copy.copy(self.args)
            self.args.workers, self.args.cache = 0, False
            try:
                dataset = super().get_dataloader(dataset_path, batch_size, rank, mode).dataset
            finally:
                self.args = args
            if type(dataset).__name__ != "YOLODataset":
                raise UsageError(
                    f"{base.__name__} makes its batches with {type(dataset).__name__}, which augmill cannot replace\n"
                    "  Use DetectionTrainer, SegmentationTrainer, PoseTrainer or OBBTrainer."
                )
            options = {"batch_size": batch_size, "cache": cache, "skip_damaged": skip_damaged}
            if rank == -1:
                options.update(rank=0, world_size=1)
            return _TrainLoader(self, dataset.labels, given, options)

    return AugmillTrainer


class _TrainLoader:
    """What an Ultralytics trainer uses of a DataLoader."""

    def __init__(
        self, trainer: Any, labels: list[dict[str, Any]], recipe: Recipe | None, options: dict[str, Any]
    ) -> None:
        args, data = trainer.args, trainer.data
        self.batch_size: int = options["batch_size"]
        self.drop_last = bool(args.compile) and len(labels) >= self.batch_size * max(trainer.world_size, 1)
        self.num_workers: int = args.workers
        self._trainer = trainer
        drops_alpha = recipe is None or recipe.to_dict()["input"].get("alpha", "auto") == "auto"
        self._images = SourceImages(labels, args.task, drops_alpha)
        self._recipe = training_recipe(vars(args), data, recipe, self._images.has_polygons)
        self._options: dict[str, Any] = dict(options, drop_last=self.drop_last, jobs=args.workers or None)
        self._options["classes"] = [name for _, name in sorted(data["names"].items())]
        if args.task == "segment":
            self._options.update(object_masks="index" if args.overlap_mask else "binary", mask_stride=args.mask_ratio)
        if args.task == "pose":
            self._options.update(flip_idx=data.get("flip_idx") or ())
        self.dataset = _Dataset(self, labels, self._loader.total_images)
        self.sampler = _Sampler(self._loader.num_images)
        self._batches = len(self._loader)

    @cached_property
    def _loader(self) -> Loader:
        return Loader(self._recipe, self._images, **self._options)

    def __len__(self) -> int:
        return self._batches

    def __iter__(self) -> Generator[dict[str, Any], None, None]:
        # The trainer calls iter() before it closes mosaic, so the Loader and the epoch are chosen at the first next().
        # It has no epoch yet when it calibrates a quantized model.
        for batch in self._loader.epoch(getattr(self._trainer, "epoch", 0)):
            yield format_batch(batch, self._images)

    def close_mosaic(self) -> None:
        # A step's `epochs` cannot do this: with `time`, the trainer decides as it goes which epochs are the last.
        closed = {**self._recipe, "pipeline": without_mixing(self._recipe["pipeline"])}
        if closed != self._recipe:
            self._recipe = closed
            self.close()

    def close(self) -> None:
        """Frees the cache, which the model would keep through its trainer."""
        vars(self).pop("_loader", None)

    def reset(self) -> None:
        """No batch is made between epochs, so there is none to discard."""


class _Dataset:
    def __init__(self, loader: _TrainLoader, labels: list[dict[str, Any]], length: int) -> None:
        self.labels = labels
        self._loader, self._length = loader, length

    def __len__(self) -> int:
        return self._length

    def close_mosaic(self, hyp: Any) -> None:
        self._loader.close_mosaic()


class _Sampler:
    def __init__(self, length: int) -> None:
        self._length = length

    def __len__(self) -> int:
        return self._length

    def set_epoch(self, epoch: int) -> None:
        """The trainer calls this only under DDP, so the loader reads the epoch from the trainer instead."""
