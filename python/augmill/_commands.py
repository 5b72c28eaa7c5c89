"""The program's commands as functions."""

import json
from typing import TYPE_CHECKING, Any

from . import _native
from ._options import Inputs, Reading, StrPath, checked_path, described_input, filled, warn
from ._recipe import Recipe, RecipeSource

if TYPE_CHECKING:
    from typing_extensions import Unpack


def run(
    recipe: RecipeSource,
    input: Inputs,
    output: StrPath,
    *,
    to: str | None = None,
    tar_size: int | None = None,
    jobs: int | None = None,
    shard: tuple[int, int] | None = None,
    device: str = "cpu",
    overwrite: bool = False,
    prune: bool | None = None,
    dry_run: bool = False,
    fail_fast: bool = False,
    max_pixels: int | None = None,
    max_memory: int | None = None,
    **reading: "Unpack[Reading]",
) -> dict[str, Any]:
    """Does what `augmill run` does, and returns what `--json` prints.

    The arguments have the names of its flags. `max_memory` is in bytes, and `reading` is as for a Loader. To override
    the seed or the copies, pass a `Recipe`. An image that fails does not stop the others: it is listed under
    "failures", and gives a DataWarning. So does an edited file that is no longer made. `prune=False` is `--no-prune`.
    A list of inputs is joined by class name.
    """
    options = filled(
        _native.RunOptions(),
        to=to,
        tar_size=tar_size,
        jobs=jobs,
        shard=shard,
        overwrite=overwrite,
        prune=prune,
        dry_run=dry_run,
        fail_fast=fail_fast,
        max_pixels=max_pixels,
        max_memory=max_memory,
    )
    source = described_input(input, **reading)
    summary: dict[str, Any] = json.loads(
        _native.run(Recipe(recipe)._native, source, checked_path(output), options, device)
    )
    warn(summary["warnings"])
    if failures := summary["failures"]:
        warn([f"{len(failures)} of the files failed, such as {failures[0]['input']}: {failures[0]['error']}"])
    return summary


def convert(input: Inputs, output: StrPath, to: str, **options: Any) -> dict[str, Any]:
    """Does what `augmill convert` does: it is `run` with a recipe that has no steps, and has the same arguments."""
    return run({}, input, output, to=to, **options)


def inspect(
    input: Inputs, *, jobs: int = 0, max_pixels: int = _native.max_pixels, **reading: "Unpack[Reading]"
) -> dict[str, Any]:
    """Decodes every image and reads every label, and returns what `augmill inspect --json` prints."""
    report: dict[str, Any] = json.loads(_native.inspect(described_input(input, **reading), jobs, max_pixels))
    return report
