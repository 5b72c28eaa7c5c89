"""Prints how far the fast path is from --exact on each workload, as PSNR before encoding."""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from workloads import WORKLOADS, workload_and_folder


def decibels(fast: Path, exact: Path) -> float:
    squared_error = float(np.mean((np.load(fast).astype(float) - np.load(exact)) ** 2))
    return 10 * math.log10(255**2 / squared_error) if squared_error > 0 else math.inf


def compare(augmill: Path, name: str, source: Path) -> list[float]:
    recipe = json.dumps(WORKLOADS[name].recipe() | {"output": {"format": "npy"}})
    with tempfile.TemporaryDirectory() as scratch:
        fast, exact = Path(scratch, "fast"), Path(scratch, "exact")
        for output, flags in (fast, []), (exact, ["--exact"]):
            command = [str(augmill), "run", "-", str(source), str(output), "--quiet", "--labels=none", *flags]
            subprocess.run(command, input=recipe, text=True, check=True)
        return [decibels(file, exact / file.relative_to(fast)) for file in fast.rglob("*.npy")]


def words(value: float) -> str:
    return "identical" if math.isinf(value) else f"{value:.0f} dB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="WORKLOAD=FOLDER", type=workload_and_folder)
    parser.add_argument("--augmill", type=Path, default=Path(__file__).resolve().parents[1] / "build/augmill")
    options = parser.parse_args()

    print("| workload | worst image | median |\n| --- | --- | --- |")
    for name, source in options.runs:
        values = compare(options.augmill, name, source)
        print(f"| `{name}` | {words(min(values))} | {words(statistics.median(values))} |", flush=True)


if __name__ == "__main__":
    main()
