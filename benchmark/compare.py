"""Runs augmill, the codec floor and the peers in turn, and prints a table. scripts/benchmark.sh sets it all up."""

import argparse
import importlib.metadata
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

from chart import bar_chart
from inputs import stage_inputs
from workloads import ALBUMENTATIONS, WORKLOADS, Workload, masks_beside, workload_and_folder

HERE = Path(__file__).resolve().parent
PACKAGES = (
    "albumentations",
    "albumentationsx",
    "opencv-python-headless",
    "nvidia-dali-cuda120",
    "torchvision",
    "keras",
    "pyvips-binary",
    "ultralytics",
)
# These take a minute over a whole run, so they get the first fifth of its inputs.
SLOW_PEERS = ("torchvision", "keras")
ONE_JOB, NARROW, FLOOR = "augmill, one job", "augmill, AVX2 only", "codec floor"


@dataclass(frozen=True)
class Timing:
    rate: float  # Outputs a second.
    megabytes: float  # The peak of the largest process.


@dataclass(frozen=True)
class Contestant:
    command: list[str | Path]
    outputs: int
    times_itself: bool = True
    writes: bool = True

    def run(self, output: Path, suffix: str) -> Timing:
        # GNU time measures a child of its own, whose peak does not start from this interpreter's.
        with tempfile.NamedTemporaryFile("r") as peak:
            start = time.monotonic()
            command = ["time", "--format=%M", f"--output={peak.name}", *self.command]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            seconds = time.monotonic() - start
            if done.returncode != 0:
                sys.exit(f"{self.command[0]} failed:\n{done.stderr}")
            megabytes = int(peak.read()) / 1024
        written = sum(1 for _ in output.rglob(f"*{suffix}"))
        if self.writes and written != self.outputs:
            sys.exit(f"{self.command} wrote {written} images, not {self.outputs}")
        shutil.rmtree(output)
        return Timing(self.outputs / (float(done.stdout.split()[-1]) if self.times_itself else seconds), megabytes)


def earlier_program(commit: str) -> Path:
    """Builds a commit of this repository in build-earlier/, once. A path to a program is taken as it is."""
    if Path(commit).is_file():
        return Path(commit).resolve()
    git = ["git", "-C", str(HERE.parent)]
    name = subprocess.check_output([*git, "rev-parse", "--verify", f"{commit}^{{commit}}"], text=True).strip()
    folder = HERE.parent / "build-earlier" / name
    if not (folder / "build" / "augmill").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["tar", "-x"], input=subprocess.check_output([*git, "archive", name]), cwd=folder, check=True)
        for arguments in ["--preset", "release"], ["--build", "build", "--target", "augmill_app"]:
            subprocess.run(["cmake", *arguments], cwd=folder, stdout=sys.stderr, check=True)
    return folder / "build" / "augmill"


def contestants(name: str, source: Path, scratch: Path, options: argparse.Namespace) -> dict[str, Contestant]:
    work: Workload = WORKLOADS[name]
    count, jobs = work.outputs // work.copies, str(options.jobs)
    inputs, recipe, output = (
        stage_inputs(work, source, count, scratch / "all"),
        scratch / "recipe.json",
        scratch / "out",
    )
    recipe.write_text(json.dumps(work.recipe()))

    def augmill(*program: str | Path, jobs: str = jobs) -> Contestant:
        labels = [f"--masks={masks_beside(inputs)}"] if work.masks else ["--labels=yolo"] if work.boxes else []
        labels += [f"--annotations={inputs / 'coco.json'}"] if work.coco else []
        command = [
            *program,
            "run",
            recipe,
            inputs / "images" if work.coco else inputs,
            output,
            "--quiet",
            f"--jobs={jobs}",
            *labels,
        ]
        return Contestant(command, work.outputs, times_itself=False)

    ours, tools = options.build / "augmill", options.build / "benchmark"
    field = {"augmill": augmill(ours)}
    if options.against and not work.boxes:
        field[f"augmill {options.against}"] = augmill(earlier_program(options.against))
    if not options.brief and "avx512_vbmi2" in Path("/proc/cpuinfo").read_text():
        field[NARROW] = augmill("env", f"LD_PRELOAD={tools / 'libwithout_avx512.so'}", ours)
    if not options.brief and options.jobs > 1:
        field[ONE_JOB] = augmill(ours, jobs="1")
    if work.reads == ".jpg" and not (options.brief or work.masks or work.boxes or work.coco):
        floor = [tools / "codec_floor", inputs, output, str(work.side), str(work.copies), jobs]
        field[FLOOR] = Contestant(floor, work.outputs)

    peers = [peer for peer in work.peers if options.peers is None or peer in options.peers]
    some_inputs = stage_inputs(work, source, count // 5, scratch / "some") if set(peers) & set(SLOW_PEERS) else inputs
    for peer in peers:
        python = options.peers_x / "bin" / "python" if peer == "albumentationsx" else sys.executable
        folder, outputs = (some_inputs, work.outputs // 5) if peer in SLOW_PEERS else (inputs, work.outputs)
        command = [python, HERE / "peers.py", peer, name, folder, output, jobs]
        field[peer] = Contestant(command, outputs, writes=peer != "ultralytics")
    return field


def speedups(timings: dict[str, list[Timing]], who: str) -> list[float]:
    """Augmill's speed over another's, round by round."""
    return [ours.rate / theirs.rate for ours, theirs in zip(timings["augmill"], timings[who], strict=True)]


def print_rows(name: str, timings: dict[str, list[Timing]]) -> None:
    for who, runs in timings.items():
        ratios = speedups(timings, who)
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
    paths = [*map(str, options.peers_x.glob("lib/*/site-packages")), *sys.path]
    installed = {package.name: package.version for package in importlib.metadata.distributions(path=paths)}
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
    parser.add_argument(
        "--against", metavar="COMMIT", help="also time augmill as it was at this commit, or this program"
    )
    parser.add_argument("--brief", action="store_true", help="skip one job, AVX2, the codec floor and the kernels")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the speed over the faster Albumentations")
    parser.add_argument("--peers-x", type=Path, default=HERE.parent / "build-peers-x", help=argparse.SUPPRESS)
    parser.add_argument("--scratch", type=Path, default=Path("/dev/shm"), help="for inputs and outputs (%(default)s)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="the folder that holds augmill")
    parser.add_argument("--check-arguments", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.chart and options.peers is not None and not set(ALBUMENTATIONS) <= set(options.peers):
        parser.error(f"--chart needs the peers {' and '.join(ALBUMENTATIONS)}")
    if options.check_arguments:
        return

    print("| workload | tool | outputs a second | augmill's speed over it (range) | peak MB |\n" + "| --- " * 5 + "|")
    bars = {}
    for name, source in options.runs:
        with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
            field = contestants(name, source, Path(scratch), options)
            timings: dict[str, list[Timing]] = {who: [] for who in field}
            for _ in range(options.rounds):
                for who, contestant in field.items():
                    timings[who].append(contestant.run(Path(scratch) / "out", WORKLOADS[name].suffix))
            print_rows(name, timings)
        if set(ALBUMENTATIONS) <= set(timings):
            bars[WORKLOADS[name].title] = min(statistics.median(speedups(timings, peer)) for peer in ALBUMENTATIONS)
    if options.chart and bars:
        options.chart.write_text(bar_chart(bars))
    print_setting(options)
    print(flush=True)
    if options.brief:
        return
    image = HERE.parent / "samples" / "photos" / "food" / "coffee.jpg"
    subprocess.run([options.build / "benchmark" / "kernel_times", image], check=True)


if __name__ == "__main__":
    main()
