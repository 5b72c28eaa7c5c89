"""A Python sequence as the source of a Loader."""

import contextlib
import os
import random
import threading
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from . import _native
from ._datasets import access_to
from ._items import ONE_HOT_HINT, Item, ItemFormat
from ._labels import as_indexes
from ._recipe import Recipe


def names_files(source: Any) -> bool:
    """Whether the source is a path or a list of paths, and so no sequence of samples."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(first, str | os.PathLike)


def describe_error(error: BaseException) -> str:
    text = str(error) if isinstance(error, _native.Error) else f"{type(error).__name__}: {error}"
    return text.encode(errors="backslashreplace").decode()


class SequenceServer:
    """Gets the items that the loader's threads ask for. One thread does so, as a dataset need not be thread-safe."""

    def __init__(
        self,
        source: Any,
        recipe: Recipe,
        split: str,
        is_cached: bool,
        *,
        classes: Sequence[str] | None = None,
        flip_idx: Sequence[int] = (),
        label_column: str | None = None,
        ignore_columns: Sequence[str] = (),
        box_format: str | None = None,
        **others: Any,
    ) -> None:
        for name in others:
            raise TypeError(f"there is no argument {name} for a sequence")
        if box_format not in (None, "xyxy", "xywh", "cxcywh"):
            raise _native.UsageError(f'box_format must be "xyxy", "xywh" or "cxcywh", but is {box_format!r}')
        if classes is not None and (isinstance(classes, str) or not all(isinstance(name, str) for name in classes)):
            raise TypeError(f"classes must be a list of names, but is {classes!r:.80}")
        ignored = {ignore_columns} if isinstance(ignore_columns, str) else set(ignore_columns)
        self._access = access = access_to(source, split, label_column, ignored)
        names = list(access.classes if classes is None else classes)
        indexes = {name: index for index, name in enumerate(names)}
        channels_first = recipe._input_layout == "channels_first"
        self._format = ItemFormat(
            access.keys, ignored, label_column, indexes, box_format, channels_first, access.has_pixel_boxes
        )
        self._requests = _native.Requests()
        self._last_error: BaseException | None = None

        settings = recipe.to_dict()
        if access.is_rgb and settings["input"]["mode"] == "unchanged":
            recipe = Recipe(settings | {"input": settings["input"] | {"mode": "rgb"}})
        self.recipe = recipe
        self._first = first = self._first_item()
        if first.may_be_one_hot:
            self._refuse_one_hot()
        self._keypoints = first.keypoints or len(flip_idx)
        image = os.fsencode(os.path.basename(first.image)) if isinstance(first.image, str) else first.image
        self.checksum = zlib.crc32(image) if access.is_constant else 0
        """It tells apart sequences of one length."""
        self.native = _native.SampleSequence(
            self._requests,
            access.size,
            first.task,
            bool(first.mask),
            self._keypoints,
            names,
            as_indexes("flip_idx", flip_idx),
            access.is_constant or is_cached,
        )

    def _first_item(self) -> Item:
        """It says which labels all items have. A few damaged ones may come before it."""
        errors = []
        for index in range(min(self._access.size, 8)):
            try:
                return self._format.read(self._access.get(index))
            except Exception as error:
                errors.append(error)
        if not errors:
            raise _native.UsageError("the sequence is empty")
        raise _native.UsageError(f"item 0: {describe_error(errors[0])}") from errors[0]

    def _refuse_one_hot(self) -> None:
        """Only an item with other labels, such as [1], shows that [0, 1] is a list of classes."""
        size = self._access.size
        for index in random.Random(0).sample(range(size), min(size, 100)):
            with contextlib.suppress(Exception):  # It fails by name in its batch.
                if not self._format.read(self._access.get(index)).may_be_one_hot:
                    return
        raise _native.UsageError(
            f"the labels, such as {self._first.classes}, may be one-hot vectors or lists of classes\n  {ONE_HOT_HINT}"
        )

    def _read(self, index: int) -> Item:
        item, first = self._format.read(self._access.get(index)), self._first
        if (item.task, bool(item.mask)) != (first.task, bool(first.mask)):
            own, usual = (one.task.name.replace("_", " ") + " with a mask" * bool(one.mask) for one in (item, first))
            raise _native.InputError(
                f"its labels ({own}) differ from those of the first item ({usual})\n  Give all items the same keys."
            )
        if item.objects and self._keypoints and item.keypoints != self._keypoints:
            raise _native.InputError(f"its objects have {item.keypoints} keypoints, but must have {self._keypoints}")
        return item

    def _serve(self) -> None:
        while (index := self._requests.next()) is not None:
            try:
                item = self._read(index)
                self._requests.answer(item.image, item.mask, item.objects, item.classes)
            except BaseException as error:  # A request without an answer would block its batch for ever.
                self._last_error = error
                self._requests.fail(describe_error(error))

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        """The loader's threads get answers while any such block runs."""
        process = os.getpid()
        try:
            if self._requests.enter():
                threading.Thread(target=self._serve, name="augmill sequence", daemon=True).start()
            yield
        except _native.InputError as error:
            cause = self._last_error
            if cause and not isinstance(cause, _native.Error) and describe_error(cause) in str(error):
                error.__cause__ = cause
            raise
        finally:
            if os.getpid() == process:
                self._requests.leave()
