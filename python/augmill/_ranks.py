"""Which part of each epoch is this process's."""

import os
import sys
from typing import NamedTuple

from . import _native


class Ranks(NamedTuple):
    rank: int = 0
    world_size: int = 1
    local_world_size: int = 0
    """The ranks on this machine, or 0 if that is not known."""
    is_rank_known: bool = True
    """Otherwise `rank` is 0, which serves to count batches but not to make them."""


def number_in_environment(name: str) -> int | None:
    text = os.environ.get(name, "").strip()
    try:
        return int(text) if text else None
    except ValueError:
        raise _native.UsageError(f"the environment variable {name} must be a whole number, but is {text!r}") from None


def find_ranks(rank: int | None, world_size: int | None, inherited: Ranks) -> Ranks:
    """Fills in what is None. `inherited` is from the process that pickled the loader, as for a DataLoader's worker."""
    distributed = sys.modules.get("torch.distributed")
    found: tuple[int | None, int] = inherited.rank if inherited.is_rank_known else None, inherited.world_size
    if distributed and distributed.is_available() and distributed.is_initialized():
        found = distributed.get_rank(), distributed.get_world_size()
    elif None in (rank, world_size):
        own, count = number_in_environment("RANK"), number_in_environment("WORLD_SIZE") or world_size
        # Launchers set WORLD_SIZE before RANK, and some mark a lone process with a RANK of -1.
        if count is not None and (rank is not None or (own is not None and own >= 0)):
            found = own, count
    world_size = found[1] if world_size is None else world_size
    if rank is None:
        rank = 0 if world_size == 1 else found[0] if found[1] == world_size else None
    local_world_size = number_in_environment("LOCAL_WORLD_SIZE") or inherited.local_world_size
    return Ranks(rank or 0, world_size, local_world_size, rank is not None)
