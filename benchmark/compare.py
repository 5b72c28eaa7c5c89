"""Runs augmill, the codec floor and the peers in turn, and prints a table. scripts/benchmark.sh sets it all up."""

import argparse
import importlib.metadata
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from workloads import WORKLOADS, Workload, workload_and_folder

HERE = Path(__file__).resolve().parent
PACKAGES = ("albumentations", "opencv-python-headless", "nvidia-dali-cuda120", "torchvision", "keras", "pyvips-binary")
# These take a minute over a whole run, so they get the first fifth of its inputs.
SLOW_PEERS = ("torchvision", "keras")
ONE_JOB, FLOOR = "augmill, one job", "codec floor"


@dataclass(frozen=True)
class Timing:
    rate: float  # Outputs a second.
    megabytes: float  # The peak of the largest process.


@dataclass(frozen=True)
class Contestant:
    command: list[str | Path]
    outputs: int
    times_itself: bool = True

    def run(self, output: Path) -> Timing:
        # GNU time measures a child of its own, whose peak does not start from this interpreter's.
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.monotonic()
            command = ["time", "--format=%M", f"--output={peak.name}", *self.command]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            seconds = time.monotonic() - start
            if done.returncode != 0:
                sys.exit(f"{self.command[0]} failed:\n{done.stderr}")
            megabytes = int(peak.read()) / 1024
        written = sum(1 for _ in output.rglob("*.jpg"))
        if written != self.outputs:
            sys.exit(f"{self.command} wrote {written} images, not {self.outputs}")
        shutil.rmtree(output)
        return Timing(self.outputs / (float(done.stdout.split()[-1]) if self.times_itself else seconds), megabytes)


def stage_inputs(source: Path, count: int, target: Path) -> Path:
    """Copies `count` JPEGs into one folder, going round the source again if it has fewer."""
    files = sorted(file for file in source.rglob("*") if file.suffix.lower() in (".jpg", ".jpeg"))
    if not files:
        sys.exit(f"there are no JPEGs in {source}")
    target.mkdir()
    for number, file in zip(range(count), itertools.cycle(files)):
        shutil.copyfile(file, target / f"{number:06}.jpg")
    return target


def contestants(name: str, source: Path, scratch: Path, options: argparse.Namespace) -> dict[str, Contestant]:
    work: Workload = WORKLOADS[name]
    count, jobs = work.outputs // work.copies, str(options.jobs)
    inputs, some_inputs = (
        stage_inputs(source, count, scratch / "all"),
        stage_inputs(source, count // 5, scratch / "some"),
    )
    recipe, output = scratch / "recipe.json", scratch / "out"
    recipe.write_text(json.dumps(work.recipe()))
    augmill = [options.build / "augmill", "run", recipe, inputs, output, "--quiet", "--jobs"]
    floor = [options.build / "benchmark" / "codec_floor", inputs, output, str(work.side), str(work.copies), jobs]
    field = {
        "augmill": Contestant([*augmill, jobs], work.outputs, times_itself=False),
        ONE_JOB: Contestant([*augmill, "1"], work.outputs, times_itself=False),
        FLOOR: Contestant(floor, work.outputs),
    }
    for peer in work.peers:
        if options.peers is None or peer in options.peers:
            folder, outputs = (some_inputs, work.outputs // 5) if peer in SLOW_PEERS else (inputs, work.outputs)
            field[peer] = Contestant([sys.executable, HERE / "peers.py", peer, name, folder, output, jobs], outputs)
    return field


def print_rows(name: str, timings: dict[str, list[Timing]]) -> None:
    for who, runs in timings.items():
        ratios = [ours.rate / theirs.rate for ours, theirs in zip(timings["augmill"], runs, strict=True)]
        ratio = f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})" if who != "augmill" else ""
        rate, peak = statistics.median(run.rate for run in runs), max(run.megabytes for run in runs)
        print(f"| `{name}` | {who} | {rate:.{0 if rate >= 100 else 1}f} | {ratio} | {peak:.0f} |", flush=True)


def print_setting(options: argparse.Namespace) -> None:
    version, starts = "", []
    for _ in range(21):
        start = time.monotonic()
        version = subprocess.check_output([options.build / "augmill", "--version"], text=True).strip()
        starts.append(time.monotonic() - start)
    cpu = next(line for line in subprocess.check_output(["lscpu"], text=True).splitlines() if "Model name" in line)
    installed = {package.name: package.version for package in importlib.metadata.distributions()}
    print(f"\n{cpu.partition(':')[2].strip()}, {options.jobs} jobs, {options.rounds} rounds.")
    print(f"{version} starts in {1000 * statistics.median(starts):.1f} ms.")
    print(", ".join(f"{name} {installed[name]}" for name in PACKAGES if name in installed) + ".")


def peer_names(text: str) -> list[str]:
    known = sorted({peer for work in WORKLOADS.values() for peer in work.peers})
    names = text.split(",") if text else []
    if not set(names) <= set(known):
        raise argparse.ArgumentTypeError(f"expected some of {','.join(known)}")
    return names


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh", description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="WORKLOAD=FOLDER", type=workload_and_folder)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", type=peer_names, help="only these, separated by commas")
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for inputs and outputs (%(default)s)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the folder that holds augmill")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.check_arguments:
        return

    print("| workload | tool | outputs a second | augmill's speed over it (range) | peak MB |\n" + "| --- " * 5 + "|")
    for name, source in options.runs:
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            field = contestants(name, source, Path(scratch), options)
            timings: dict[str, list[Timing]] = {who: [] for who in field}
            for _ in range(options.rounds):
                for who, contestant in field.items():
                    timings[who].append(contestant.run(Path(scratch) / "out"))
            print_rows(name, timings)
    print_setting(options)
    print(flush=True)
    image = HERE.parent / "samples" / "photos" / "food" / "coffee.jpg"
    subprocess.run([options.build / "benchmark" / "kernel_times", image], check=True)


if __name__ == "__main__":
    main()
