"""scripts/slurm.sh, with stand-ins for Slurm's commands. scripts/test_slurm.sh tries it on a real cluster."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from runs import ROTATE, make_images, tree

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/slurm.sh"


@pytest.fixture
def slurm(program, tmp_path):
    """Call the script. Each call of sbatch or scontrol becomes a line of a file of that name."""
    (tmp_path / "bin").mkdir()
    for name in "sbatch", "scontrol":
        (tmp_path / "bin" / name).write_text(f'#!/bin/sh\necho "$@" >>{name}\nwc -l <{name}\n')
        (tmp_path / "bin" / name).chmod(0o755)
    usual = {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "AUGMILL": str(program), "SLURM_CPUS_PER_TASK": "1"}

    def call(*arguments, **variables):
        environment = os.environ | usual | {"SLURM_ARRAY_JOB_ID": "2"} | variables
        return subprocess.run([SCRIPT, *arguments], cwd=tmp_path, env=environment, capture_output=True, check=False)

    return call


def test_the_scan_the_shards_and_the_merge_follow_each_other_and_equal_one_run(augmill, slurm, tmp_path):
    make_images(tmp_path / "photos")
    (tmp_path / "recipe.json").write_text(json.dumps(ROTATE | {"split": {"val": 0.5}}))
    assert slurm("2", "recipe.json", "photos", "out").stdout == b"2 3\n"
    scan, array, merge = (line.split(f" {SCRIPT} ") for line in (tmp_path / "sbatch").read_text().splitlines())
    assert "afterany:1" in array[0]
    assert "afterany:2" in merge[0]
    assert slurm(*scan[1].split()).returncode == 0
    assert (tmp_path / "out/.augmill-work/scan").exists()
    assert [slurm(*array[1].split(), SLURM_ARRAY_TASK_ID=task).returncode for task in "01"] == [0, 0]
    assert slurm(*merge[1].split()).returncode == 0
    augmill("run", "recipe.json", "photos", "single", cwd=tmp_path)
    assert tree(tmp_path / "out") == tree(tmp_path / "single")


def test_a_task_may_crash_three_times_however_often_it_met_the_time_limit(slurm, tmp_path):
    crashing = tmp_path / "bin/crashing"
    crashing.write_text("#!/bin/sh\nexit 3\n")
    crashing.chmod(0o755)
    for restarts in range(5, 10):
        slurm("--as-shard", "2", AUGMILL=str(crashing), SLURM_ARRAY_TASK_ID="0", SLURM_RESTART_COUNT=str(restarts))
    assert (tmp_path / "scontrol").read_text().splitlines() == ["requeue 2_0"] * 3
