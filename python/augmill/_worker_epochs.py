"""How the workers of a DataLoader agree on the epoch."""

from typing import Any

import torch

from ._native import UsageError

MOST_RANKS, MOST_WORKERS = 16, 254
NOT_BEGUN = -1
EPOCH_BITS = 31


class WorkerEpochs:
    """A DataLoader iterates over copies of a loader, so each loop would repeat the first epoch. This table is in shared
    memory, and outlives the copies.

    Each rank of a machine has a row: the epoch and the batch that its main process chose, and then for each worker the
    last loop that it began. A loop and its epoch are one integer, so that a worker needs no lock to write them.
    """

    def __init__(self) -> None:
        table = torch.full((MOST_RANKS, 2 + MOST_WORKERS), NOT_BEGUN, dtype=torch.int64, device="cpu")
        table[:, :2] = 0
        self._table = table.share_memory_()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A spawned worker gets the same memory. Any other copy gets a table for its own workers.
        self._table = state["_table"].share_memory_()

    def _row(self, rank: int) -> Any:
        return self._table.numpy()[rank % MOST_RANKS]

    def _begun(self, rank: int) -> dict[int, tuple[int, int]]:
        """The loop and the epoch, by worker."""
        entries = enumerate(self._row(rank)[2:].tolist())
        return {worker: divmod(entry, 2**EPOCH_BITS) for worker, entry in entries if entry != NOT_BEGUN}

    def restart(self, rank: int, epoch: int, batch: int) -> None:
        """Chooses where the next loop begins."""
        row = self._row(rank)
        row[:2], row[2:] = (epoch, batch), NOT_BEGUN

    def latest(self, rank: int) -> int | None:
        """The last epoch that a worker has begun since `restart`."""
        return max((epoch for _, epoch in self._begun(rank).values()), default=None)

    def begin(self, rank: int, worker: int, loop: int) -> tuple[int, int]:
        """Returns the epoch of a loop, and its first batch. All workers of the loop give the same `loop`."""
        begun, (first_epoch, first_batch) = self._begun(rank), self._row(rank)[:2].tolist()
        same_loop = {other: epoch for other, (key, epoch) in begun.items() if key == loop % 2**32}
        if worker in same_loop:  # The workers are persistent, or the caller has set the same seed again.
            epoch = same_loop[worker] + 1
        elif same_loop:
            epoch = max(same_loop.values())
        else:
            epoch = max((epoch + 1 for _, epoch in begun.values()), default=first_epoch)
        self.record(rank, worker, loop, epoch)
        return epoch, first_batch if epoch == first_epoch else 0

    def record(self, rank: int, worker: int, loop: int, epoch: int) -> None:
        if worker >= MOST_WORKERS:
            raise UsageError(f"a loader takes at most {MOST_WORKERS} DataLoader workers\n  Lower num_workers.")
        self._row(rank)[2 + worker] = loop % 2**32 << EPOCH_BITS | epoch
