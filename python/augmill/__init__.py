"""Fast, repeatable augmentation of images and their labels: in a training loop, or from folder to folder."""

from ._batch import Batch, ImageLabels, Objects
from ._commands import convert, inspect, run
from ._loader import Loader
from ._native import Error, InputError, MachineError, UsageError
from ._native import version as __version__
from ._options import DataWarning, Input
from ._recipe import Augmented, Recipe

__all__ = [
    "Augmented",
    "Batch",
    "DataWarning",
    "Error",
    "ImageLabels",
    "Input",
    "InputError",
    "Loader",
    "MachineError",
    "Objects",
    "Recipe",
    "UsageError",
    "__version__",
    "convert",
    "inspect",
    "run",
]
