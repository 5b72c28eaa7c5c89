"""Kills, signals, full disks and rival runs. tests/faults/ puts each fault at an exact system call."""

import ctypes
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from dataset_jobs import deep_job, labelled_job
from runs import ROTATE, counts, images, make_images, manifest, save_noise, start, tree, wait_until


@pytest.fixture
def photos(tmp_path):
    return make_images(tmp_path / "photos", 3)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def call(photos, out, tmp_path):
    (tmp_path / "recipe.json").write_text(json.dumps(ROTATE))
    return ["run", tmp_path / "recipe.json", photos, out, "--json", "-j", 1]


@pytest.fixture
def fault(program):
    library = program.parent / "tests/libaugmill_faults.so"
    assert library.exists()
    return lambda kind, at: (
        os.environ | {"LD_PRELOAD": str(library), "AUGMILL_FAULT": kind, "AUGMILL_FAULT_AT": str(at)}
    )


@pytest.fixture
def paused(program, fault):
    """Start a run, and hold it still just after its first image."""
    started = []

    def begin(*arguments):
        started.append(start(program, *arguments, env=fault("pause", 9)))
        assert os.WIFSTOPPED(os.waitpid(started[-1].pid, os.WUNTRACED)[1])
        return started[-1]

    yield begin
    for process in started:
        process.kill()
        process.communicate()


def resume(process):
    process.send_signal(signal.SIGCONT)
    summary, messages = process.communicate()
    return process.returncode, json.loads(summary), messages


def assert_whole(out, *versions):
    """Every output is one of its complete versions."""
    for name, data in tree(out).items():
        if data is not None and not name.startswith((".augmill-", "manifest.")):
            assert any(version.get(name) == data for version in versions), name


def recover_from_each_fault(augmill, fault, kind, call, out, warnings=()):
    """Strike at one system call after another, always from the present state of `out`."""
    before = tree(out)
    saved = shutil.copytree(out, out.with_name("saved")) if out.exists() else None
    augmill(*call)
    after = tree(out)
    for at in itertools.count():
        shutil.rmtree(out)
        if saved:
            shutil.copytree(saved, out)
        done = augmill(*call, env=fault(kind, at), code=None)
        if done.returncode == 0:
            return at
        assert done.returncode == (3 if kind == "full" else -signal.SIGKILL), done.stderr
        assert kind != "full" or "No space left" in done.stderr
        assert_whole(out, before, after)
        assert counts(augmill(*call), "warnings") == (list(warnings),)
        assert tree(out) == after, at


@pytest.mark.parametrize("kind", ["kill", "full"])
def test_a_first_run_recovers_from_a_fault_at_any_call(augmill, fault, call, out, kind):
    assert recover_from_each_fault(augmill, fault, kind, call, out) > 15


def test_an_update_of_tars_recovers_from_a_kill_at_any_call(augmill, fault, call, photos, out):
    """The sample whose input is gone exists only in a tar that is replaced."""
    call += ["--to", "webdataset", "--tar-size", 2, "--no-prune"]
    augmill(*call)
    (photos / "a/0.jpg").rename(photos / "a/3.jpg")
    warnings = counts(augmill(*call, "--dry-run"), "warnings")[0]
    assert recover_from_each_fault(augmill, fault, "kill", call, out, warnings) > 15


def test_an_update_with_labels_recovers_from_a_kill_at_any_call(augmill, fault, call, photos, out):
    save_noise(photos / "b/deep/3.jpg")
    for name in "a/0", "b/1", "b/deep/3", "c/2":
        (photos / f"{name}.txt").write_text("0 0.5 0.5 0.4 0.4\n")
    call += ["--labels", "yolo"]
    augmill(*call)
    (photos / "a/0.txt").write_text("1 0.5 0.5 0.4 0.4\n")
    shutil.rmtree(photos / "b")
    assert recover_from_each_fault(augmill, fault, "kill", call, out) > 15


@pytest.mark.parametrize("seed", range(int(os.environ.get("AUGMILL_SEEDS", "1"))))
@pytest.mark.parametrize("kind", ["kill", "full"])
@pytest.mark.parametrize("make_job", [labelled_job, deep_job])
def test_a_dataset_job_recovers_from_a_fault_at_any_call(augmill, fault, out, tmp_path, make_job, kind, seed):
    recipe, source, *flags = make_job(seed, tmp_path / "in", images=2)
    recipe |= {"copies": 1, "split": {"val": 0.5, "resplit": True}, "tile": {"width": 48, "height": 64}}
    assert (
        recover_from_each_fault(augmill, fault, kind, ["run", recipe, source, out, *flags, "--json", "-j", 1], out) > 15
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("AUGMILL_SEEDS", "1"))))
def test_kills_during_runs_that_delete_stale_files_lose_nothing(augmill, fault, tmp_path, seed):
    """Each killed run has another split, and starts from what the last one left."""
    photos, out, chance = make_images(tmp_path / "photos", 9, (8, 8)), tmp_path / "out", random.Random(seed)

    def run(folder, split_seed, **options):
        recipe = ROTATE | {
            "seed": split_seed,
            "copies": 1 + split_seed % 2,
            "split": {"val": 0.3, "test": split_seed % 3 / 8},
        }
        return augmill("run", recipe, photos, folder, "--to=csv", "--overwrite", "-j", 1, **options)

    run(out, 0)
    (photos / "a/0.jpg").unlink()
    [edited] = out.rglob("0.jpg")
    mine = {file: save_noise(file, 99).read_bytes() for file in (edited, edited.with_name("mine.jpg"))}
    kills = 0
    while kills < 10:
        code = run(out, chance.randrange(100), env=fault("kill", chance.randrange(110)), code=None).returncode
        assert code in (1, -signal.SIGKILL)
        kills += code != 1
        assert {file: file.read_bytes() for file in mine} == mine
    assert run(out, 7, code=1).stderr.count("was edited") == 1
    for file in mine:
        file.unlink()
    run(out, 7)
    run(tmp_path / "fresh", 7)
    assert tree(out) == tree(tmp_path / "fresh")


def test_a_file_system_that_writes_a_file_only_once_is_named_before_any_work(augmill, fault, call, out):
    second_write = 3
    assert "--vfs-cache-mode writes" in augmill(*call, env=fault("closed", second_write), code=3).stderr
    assert not tree(out)


@pytest.mark.parametrize("flags", [[], ["--to", "webdataset"]], ids=["files", "tars"])
def test_a_killed_merge_can_be_repeated(augmill, fault, call, out, tmp_path, flags):
    for shard in "0/2", "1/2":
        augmill(*call, *flags, "--shard", shard)
    saved = shutil.copytree(out, tmp_path / "saved")
    augmill("merge", out)
    after = tree(out)
    for at in itertools.count():
        shutil.rmtree(out)
        shutil.copytree(saved, out)
        code = augmill("merge", out, env=fault("kill", at), code=None).returncode
        assert code in (0, -signal.SIGKILL)
        augmill("merge", out)
        assert tree(out) == after
        if code == 0:
            break
    assert at > 5


def test_kills_at_random_instants_lose_nothing(augmill, program, call, out):
    call += ["--copies", 300]
    call[call.index("-j") + 1] = 3
    augmill(*call)
    after = tree(out)
    shutil.rmtree(out)
    chance = random.Random(1)
    for copy in 5, 70, 140:
        with start(program, *call) as process:
            wait_until((out / f"a/0_aug{copy}.jpg").exists, process)
            time.sleep(chance.uniform(0, 0.003))
            process.kill()
        assert_whole(out, after)
    assert counts(augmill(*call), "skipped") >= (3,)
    assert tree(out) == after


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_cleanly(augmill, paused, call, out, number, code):
    process = paused(*call, "--copies", 2000)
    process.send_signal(number)
    returned, summary, messages = resume(process)
    assert (returned, summary["finished"], manifest(out)[0]["finished"]) == (code, False, False)
    assert "Run the same command to finish it" in messages
    assert not (out / ".augmill-work").exists()
    assert 0 < summary["written"] == len(images(out)) < 6000
    assert counts(augmill(*call, "--copies", 2000, "--dry-run"), "skipped") == (summary["written"],)


def test_a_signal_stops_cleanly_though_it_reaches_a_thread_of_some_library(paused, call, monkeypatch):
    monkeypatch.setenv("AUGMILL_FAULT_THREAD", "1")
    process = paused(*call, "--copies", 2000)
    [idler] = (task for task in Path(f"/proc/{process.pid}/task").iterdir() if "idler" in (task / "comm").read_text())
    assert ctypes.CDLL(None).tgkill(process.pid, int(idler.name), signal.SIGTERM) == 0
    returned, summary, _ = resume(process)
    assert (returned, summary["finished"]) == (143, False)


def test_a_file_that_vanishes_during_the_run_fails_alone(paused, call, photos, out):
    process = paused(*call)
    (photos / "c/2.jpg").unlink()
    returned, _, messages = resume(process)
    assert returned == 1
    assert "c/2.jpg: the file cannot be read: No such file" in messages
    assert set(images(out)) == {"a/0.jpg", "b/1.jpg"}


def test_a_folder_that_turns_into_a_link_during_the_run_is_not_followed(paused, call, out, tmp_path):
    process = paused(*call)
    (tmp_path / "elsewhere").mkdir()
    (out / "c").symlink_to(tmp_path / "elsewhere")
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 3
    assert not tree(tmp_path / "elsewhere")


def test_a_second_run_is_refused_just_when_it_would_write_the_same_outputs(augmill, paused, call, out):
    call += ["--copies", 3]
    process = paused(*call, "--shard", "0/2")
    for rival in [*call, "--shard", "0/2"], [*call, "--shard", "1/4"], call, ["merge", out]:
        assert "another run" in augmill(*rival, code=2).stderr
    augmill(*call, "--shard", "1/2")
    assert resume(process)[0] == 0
    augmill("merge", out)
    assert len(images(out)) == 9


def test_shards_that_cannot_see_each_others_locks_leave_each_other_alone(augmill, paused, call, out):
    """As on two nodes under Lustre's localflock: with the first lock file gone, the second shard locks another."""
    call += ["--copies", 3]
    process = paused(*call, "--shard", "0/2")
    (out / ".augmill-work/lock").unlink()
    augmill(*call, "--shard", "1/2")
    assert resume(process)[0] == 0
    assert not (out / ".augmill-work").exists()
    augmill("merge", out)
    assert len(images(out)) == 9


def test_a_limit_on_file_size_is_exit_3(augmill, call, photos, out):
    save_noise(photos / "b/big.png", size=(200, 200))
    done = augmill(*call, code=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000)))
    assert "big.png: the file cannot be written: File too large" in done.stderr
    assert set(images(out)) == {"a/0.jpg", "b/1.jpg"}


def test_a_really_full_disk_is_exit_3_and_the_run_resumes(augmill, program, call, out, tmp_path):
    out.mkdir()
    isolated = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*isolated, "mount", "-t", "tmpfs", "none", out], capture_output=True, check=False).returncode:
        pytest.skip("cannot mount a file system here")
    call += ["--copies", 20]
    script = """mount -t tmpfs -o size=128k none out; "$@"; echo $? >codes
                mount -o remount,size=8m out; "$@"; echo $? >>codes; cp -r out resumed"""
    command = [*isolated, "sh", "-c", script, "sh", program, *map(str, call)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (tmp_path / "codes").read_text().split() == ["3", "0"]
    assert "No space left on device" in done.stderr
    assert counts(done, "skipped") > (0,)
    augmill(*call)
    assert tree(tmp_path / "resumed") == tree(out)


def obey_permissions():
    """Root too: prctl(PR_CAPBSET_DROP) of CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH."""
    for capability in 1, 2:
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)


def test_a_read_only_output_is_exit_3(augmill, call, out):
    out.mkdir(mode=0o555)
    assert "cannot be written: Permission denied" in augmill(*call, code=3, preexec_fn=obey_permissions).stderr


def test_an_unreadable_file_or_folder_is_named_and_loses_no_output(augmill, call, photos, out):
    augmill(*call)
    before = images(out)
    (photos / "a/0.jpg").chmod(0)
    done = augmill(*call, "--prune", code=1, preexec_fn=obey_permissions)
    assert counts(done, "failures")[0] == [{"input": "a/0.jpg", "error": "the file cannot be read: Permission denied"}]
    (photos / "b").chmod(0)
    done = augmill(*call, "--prune", code=2, preexec_fn=obey_permissions)
    (photos / "b").chmod(0o755)
    assert "augmill: b: " in done.stderr
    assert images(out) == before


def test_a_reader_of_the_log_who_leaves_does_not_end_the_run(program, call, out):
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([program, *map(str, call), "-v"], stdout=subprocess.DEVNULL, stderr=writer, check=True)
    os.close(writer)
    assert manifest(out)[0]["finished"]
