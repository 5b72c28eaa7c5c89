"""Batches as tensors: for PyTorch, Lightning and the transformers Trainer. Only this module imports torch."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, SupportsIndex

import torch
from torch.utils.data import IterableDataset, get_worker_info

from . import _loader
from ._batch import Batch, slices_of
from ._native import UsageError
from ._recipe import Recipe, RecipeSource
from ._worker_epochs import WorkerEpochs

__all__ = ["Loader", "Samples"]

Tensors = dict[str, Any]


class Loader(_loader.Loader, IterableDataset[Tensors]):
    """An augmill.Loader whose batches are dicts of tensors, by the names that a Batch has.

    A dict has no key for labels that the dataset lacks. Give the loader to a loop or to Lightning as it is. In a
    `DataLoader(loader, batch_size=None)` the workers share out the batches, and each loop is still the next epoch.
    """

    batch_sampler = None  # Lightning reads this of whatever has a `sampler`.
    _worker_epochs: WorkerEpochs
    _worker_resumes = False

    if not TYPE_CHECKING:  # Type checkers then check a call against the arguments of augmill.Loader.

        def __init__(self, *arguments: Any, **keywords: Any) -> None:
            super().__init__(*arguments, **keywords)
            self._worker_epochs = WorkerEpochs()

    @property
    def sampler(self) -> "Loader":
        """Lightning calls `loader.sampler.set_epoch`."""
        return self

    def __iter__(self) -> Iterator[Tensors]:  # type: ignore[override]
        worker = get_worker_info()
        return self._loop() if worker is None else self._begin_in_worker(worker, worker.num_workers)

    def epoch(self, number: int, start: int = 0, step: int = 1) -> Iterator[Tensors]:  # type: ignore[override]
        return (self._to_tensors(batch) for batch in super().epoch(number, start, step))

    def batch(self, indexes: Iterable[SupportsIndex], epoch: int = 0) -> Tensors:  # type: ignore[override]
        return self._to_tensors(super().batch(indexes, epoch))

    def set_epoch(self, epoch: int) -> None:
        self._follow_workers()
        super().set_epoch(epoch)
        self._direct_workers()

    def state_dict(self) -> dict[str, Any]:
        self._follow_workers()
        return super().state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        super().load_state_dict(state)
        self._direct_workers()
        # A StatefulDataLoader saves and loads a state in each worker.
        self._worker_resumes = get_worker_info() is not None

    def _next_position(self) -> tuple[int, int]:
        epoch, start = self._chosen or (self._position[0] + 1, 0)
        return (epoch + 1, 0) if self._skips_finished_epoch and 0 < len(self) <= start else (epoch, start)

    def _follow_workers(self) -> None:
        if get_worker_info() is None and (latest := self._worker_epochs.latest(self.rank)) is not None:
            super().set_epoch(latest + 1)
            self._direct_workers()

    def _direct_workers(self) -> None:
        if get_worker_info() is None:
            self._worker_epochs.restart(self.rank, *self._next_position())

    def _loop(self) -> Generator[Tensors, None, None]:
        self._follow_workers()
        self._worker_epochs.restart(self.rank, self._next_position()[0] + 1, 0)
        for batch in super().__iter__():
            yield self._to_tensors(batch)

    def _begin_in_worker(self, worker: Any, workers: int) -> Iterator[Tensors]:
        """Chooses the epoch now, not at the first next(): a StatefulDataLoader takes its first state in between."""
        loop = worker.seed - worker.id  # A DataLoader draws one seed for all the workers that it starts.
        if self._worker_resumes:
            self._worker_epochs.record(self.rank, worker.id, loop, self._position[0])
        else:
            epoch, start = self._worker_epochs.begin(self.rank, worker.id, loop)
            self._position = epoch, start + worker.id
        self._worker_resumes = False
        return self._loop_in_worker(workers)

    def _loop_in_worker(self, workers: int) -> Generator[Tensors, None, None]:
        for batch in self.epoch(*self._position, workers):
            self._position = batch["epoch"], batch["index"] + workers
            yield batch

    def _to_tensors(self, batch: Batch) -> Tensors:
        """It copies no array. The tensors of a list share one storage, which a worker sends as one."""
        tensors = {
            "images": torch.from_numpy(batch.images),
            "names": batch.names,
            "copies": batch.copies,
            "sizes": batch.sizes,
            "epoch": batch.epoch,
            "index": batch.index,
        }
        if self.task == "objects":
            tensors.update(object_tensors(batch))
        elif self.task in ("one_class", "several_classes"):
            tensors["labels"] = as_tensors(batch.labels)
        for name in ("weights", "masks", "object_masks"):
            if (arrays := getattr(batch, name)) is not None:
                tensors[name] = as_tensors(arrays)
        if batch.pairs:
            tensors["pairs"] = {name: torch.from_numpy(images) for name, images in batch.pairs.items()}
        if batch.tiles[0]:
            tensors["tiles"] = batch.tiles
        return tensors


def as_tensors(arrays: Any) -> Any:
    return list(map(torch.from_numpy, arrays)) if isinstance(arrays, list) else torch.from_numpy(arrays)


def object_tensors(batch: Batch) -> Tensors:
    objects, counts = batch.objects, batch.object_counts
    names = ["labels", "boxes", "crowd"] + ["keypoints"] * (objects.keypoints.shape[1] > 0)
    tensors: Tensors = {name: list(torch.from_numpy(getattr(objects, name)).split(counts)) for name in names}
    parts = list(torch.from_numpy(objects.points).split(objects.part_sizes.tolist())) if len(objects.points) else []
    polygons = [parts[of_object] for of_object in slices_of(objects.part_counts.tolist())]
    tensors["polygons"] = [polygons[of_image] for of_image in slices_of(counts)]
    return tensors


class Samples(IterableDataset[Tensors]):
    """Single images with their labels, as the transformers Trainer takes them. Other arguments are as for a Loader.

    `pixel_values` is float32 with its channels first. `labels` is the class index, a 0 or 1 for each class, the mask,
    or a dict of `class_labels` and `boxes` for DETR and its relatives. Those also need `data_collator=Samples.collate`.
    """

    # It is iterable, because with several processes the Trainer does not tell an indexed dataset the epoch.

    def __init__(self, recipe: RecipeSource, source: Any, split: str = "train", **options: Any) -> None:
        keys = Recipe(recipe).to_dict()
        keys["output"].update(layout="channels_first", dtype="float32")
        # The Trainer shares the samples out among its processes.
        self._loader = Loader(keys, source, split, rank=0, world_size=1, **{"crowds": False, **options})
        self.classes = self._loader.classes
        """The names, by index."""

    def __len__(self) -> int:
        return self._loader.num_images

    def set_epoch(self, epoch: int) -> None:
        self._loader.set_epoch(epoch)

    def __iter__(self) -> Iterator[Tensors]:
        # Each worker would end on a short batch of its own, so the threads of the first worker make all samples.
        worker = get_worker_info()
        if worker is not None and worker.id > 0:
            return
        for batch in self._loader if worker is None else self._loader._begin_in_worker(worker, 1):
            if self._loader.task == "none":
                yield from ({"pixel_values": image} for image in batch["images"])
                continue
            for image, labels in zip(batch["images"], self._labels(batch), strict=True):
                yield {"pixel_values": image, "labels": labels}

    def _labels(self, batch: Tensors) -> Any:
        if "weights" in batch:
            raise UsageError(
                "the recipe mixes images of different classes, but transformers' models take no soft targets\n"
                '  Remove the mixing steps, or train on batch["weights"] of an augmill.torch.Loader.'
            )
        if self._loader.task == "masks":
            return batch["masks"].long()
        if self._loader.task == "several_classes":
            return [torch.zeros(len(self.classes)).index_fill_(0, classes, 1) for classes in batch["labels"]]
        if self._loader.task == "objects":
            height, width = batch["images"].shape[2:]
            corners = torch.cat(batch["boxes"]) / torch.tensor([width, height, width, height])
            starts, ends = corners[:, :2], corners[:, 2:]
            boxes = torch.cat([(starts + ends) / 2, ends - starts], 1).split(list(map(len, batch["boxes"])))
            return [{"class_labels": own, "boxes": rows} for own, rows in zip(batch["labels"], boxes, strict=True)]
        return batch["labels"]

    @staticmethod
    def collate(samples: list[Tensors]) -> Tensors:
        """Stacks the images, and keeps the objects of each image in a list."""
        images = torch.stack([sample["pixel_values"] for sample in samples])
        return {"pixel_values": images, "labels": [sample["labels"] for sample in samples]}
