"""`augmill run` on a plain folder: names, repeatability, failures and what it says."""

import json
import os
import pty
import subprocess

import numpy as np
import pytest
from PIL import Image
from runs import ROTATE, counts, images, make_images, manifest, save_noise, tree


@pytest.fixture
def photos(tmp_path):
    return make_images(tmp_path / "photos")


def test_workers_share_no_random_stream(augmill, tmp_path):
    photos = make_images(tmp_path / "photos", 20)
    for jobs in 1, 2, 4, 5:
        augmill("run", ROTATE, photos, tmp_path / f"out{jobs}", "--copies", 3, "-j", jobs)
        assert tree(tmp_path / f"out{jobs}") == tree(tmp_path / "out1")
    assert len({record["steps"][0]["rotate"] for record in manifest(tmp_path / "out1")[1]}) == 60


# clahe, because OpenCV builds tables at its first use, which the jobs then reach together.
@pytest.mark.parametrize("recipe", [ROTATE, {"pipeline": [{"op": "clahe", "clip_limit": [1, 4]}]}])
def test_many_copies_of_one_image_use_every_job_and_change_nothing(augmill, tmp_path, recipe):
    photo = save_noise(tmp_path / "one.png")
    for jobs in 1, 5:
        done = augmill("run", recipe, photo, tmp_path / f"out{jobs}", "--copies", 150, "-j", jobs, "--json")
        assert counts(done, "jobs", "written") == (jobs, 150)
    assert tree(tmp_path / "out1") == tree(tmp_path / "out5")
    assert set(images(tmp_path / "out1")) == {f"one_aug{copy}.png" for copy in range(150)}


def test_other_inputs_and_the_number_of_copies_change_no_image(augmill, photos, tmp_path):
    augmill("run", ROTATE, photos, tmp_path / "all", "--copies", 4)
    (photos / "a/0.jpg").unlink()
    augmill("run", ROTATE, photos, tmp_path / "fewer", "--copies", 2)
    augmill("run", ROTATE, photos, tmp_path / "one")
    everything = images(tmp_path / "all")
    assert len(images(tmp_path / "fewer")) == 10
    assert images(tmp_path / "fewer").items() < everything.items()
    assert (tmp_path / "one/b/1.jpg").read_bytes() == everything["b/1_aug0.jpg"]


def test_the_tree_is_mirrored_and_only_the_last_extension_is_replaced(augmill, tmp_path):
    for name in "a/1.jpg", "b/1.jpg", "x.v2.jpg", "dot.ted/UP.JPEG":
        save_noise(tmp_path / "in" / name)
    augmill("run", {"output": {"format": "png"}, "pipeline": []}, tmp_path / "in", tmp_path / "out")
    assert set(images(tmp_path / "out")) == {"a/1.png", "b/1.png", "x.v2.png", "dot.ted/UP.png"}


def test_with_format_same_the_extension_picks_the_encoder(augmill, tmp_path):
    names = {"a.JPG": "JPEG", "b.jfif": "JPEG", "c.jpe": "JPEG", "d.mpo": "JPEG", "e.Png": "PNG", "f.webp": "WEBP"}
    for name in names:
        save_noise(tmp_path / "in" / name, format="PNG")
    augmill("run", ROTATE, tmp_path / "in", tmp_path / "out")
    assert {name: Image.open(tmp_path / "out" / name).format for name in names} == names


def test_keep_original_adds_the_unaugmented_image(augmill, tmp_path):
    photo = save_noise(tmp_path / "in/a.png")
    augmill("run", ROTATE | {"keep_original": True}, photo.parent, tmp_path / "out")
    assert [(r["output"], r["copy"]) for r in manifest(tmp_path / "out")[1]] == [("a.png", -1), ("a_aug0.png", 0)]
    assert np.array_equal(Image.open(tmp_path / "out/a.png"), Image.open(photo))


@pytest.mark.parametrize(
    ("names", "settings"),
    [
        (["a.jpg", "a.png"], {"output": {"format": "jpeg"}}),
        (["a.jpg", "a_aug0.jpg"], {"keep_original": True}),
        (["a.jpg", "a.png/b.jpg"], {"output": {"format": "png"}}),
        (["manifest.jsonl/a.jpg"], {}),
    ],
)
def test_a_name_clash_stops_the_run_before_it_writes(augmill, tmp_path, names, settings):
    for name in names:
        save_noise(tmp_path / "in" / name)
    assert names[0] in augmill("run", ROTATE | settings, tmp_path / "in", tmp_path / "out", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_damaged_files_are_named_and_the_rest_are_done(augmill, tmp_path):
    photos = make_images(tmp_path / "photos", 10)
    (photos / "empty.jpg").touch()
    whole = save_noise(tmp_path / "big.jpg", size=(200, 200)).read_bytes()
    (photos / "half.jpg").write_bytes(whole[: len(whole) // 2])
    done = augmill("run", ROTATE, photos, tmp_path / "out", "--copies", 2, "--json", code=1)
    assert len(images(tmp_path / "out")) == 20
    assert done.stderr.count("empty.jpg: ") == done.stderr.count("half.jpg: ") == 1
    assert counts(done, "inputs", "failed_inputs", "outputs", "written", "failed") == (12, 2, 24, 20, 4)
    failures = [(failure["input"], failure["error"]) for failure in counts(done, "failures")[0]]
    failed = [(r["input"], r["error"]) for r in manifest(tmp_path / "out")[1] if r["status"] == "failed"]
    assert failed == sorted(2 * failures)


def test_fail_fast_stops_at_the_first_failure(augmill, photos, tmp_path):
    (photos / "b/0.jpg").touch()
    done = augmill("run", ROTATE, photos, tmp_path / "out", "--fail-fast", "-j", 1, "--json", code=1)
    assert set(images(tmp_path / "out")) == {"a/0.jpg", "a/3.jpg"}
    assert counts(done, "finished", "failed") == (False, 1)


def test_the_manifest_is_sorted_and_tells_the_truth(augmill, photos, tmp_path):
    recipe = {"pipeline": [{"op": "resize", "width": [8, 40]}]}
    augmill("run", recipe, photos, tmp_path / "out", "--copies", 11)
    header, records = manifest(tmp_path / "out")
    assert (header["version"], header["finished"], header["records"]) == (1, True, 66)
    assert header["recipe"] == json.loads(augmill("check", recipe | {"copies": 11}).stdout)
    assert [(r["input"], r["copy"]) for r in records] == [(n, k) for n in sorted(images(photos)) for k in range(11)]
    for record in records:
        assert Image.open(tmp_path / "out" / record["output"]).size == (record["width"], record["height"])
        assert record["steps"][0]["width"] == record["width"]
    assert str(tmp_path) not in (tmp_path / "out/manifest.jsonl").read_text()


def test_flags_win_over_set_which_applies_in_order(augmill, photos, tmp_path):
    overrides = ["--seed", 5, "--set", "/seed=9", "--set", "/copies=3", "--set", "/copies=2", "--exact"]
    augmill("run", *overrides, "-", photos, tmp_path / "out", input=json.dumps(ROTATE))
    recipe = manifest(tmp_path / "out")[0]["recipe"]
    assert (recipe["seed"], recipe["copies"], recipe["exact"]) == (5, 2, True)


def test_a_preset_is_found_by_name(augmill, photos, tmp_path):
    augmill("run", "resize", photos, tmp_path / "out", cwd=tmp_path)
    assert manifest(tmp_path / "out")[0]["recipe"]["preprocess"][0]["op"] == "resize"
    assert "classification" in augmill("run", "resise", photos, tmp_path / "other", code=2).stderr


@pytest.mark.parametrize(
    "flags",
    ["-j 0", "--copies 0", "--seed x", "--shard 2/2", "--shard=-1/2", "--shard 1", "--shard 0/0", "--device gpu"]
    + ["--labels xml", "--max-pixels 2000000001", "-q -v", "--prune --no-prune", "--unheard-of", "extra"]
    + [f"--max-memory={size}" for size in ("much", "4", "1e9", "0GB", "-1GB", "GB", "4GBs", "nanGB", "9999999TB")],
)
def test_a_wrong_call_writes_nothing(augmill, photos, tmp_path, flags):
    assert augmill("run", ROTATE, photos, tmp_path / "out", *flags.split(), code=2).stderr.startswith("augmill: ")
    assert not (tmp_path / "out").exists()


def test_an_empty_path_is_not_taken_for_the_current_folder(augmill, photos, tmp_path):
    assert "empty" in augmill("run", ROTATE, photos, "", code=2, cwd=tmp_path).stderr


def test_help_has_examples_and_a_wrong_command_is_named(augmill):
    for command in [], ["run"], ["replay"], ["merge"]:
        assert "Example" in augmill(*command, "--help").stdout
        assert augmill("help", *command).stdout == augmill(*command, "--help").stdout
    assert augmill("--version").stdout.startswith("augmill 2.")
    for words in ["rnu"], ["help", "rnu"]:
        assert '"rnu" is not a command' in augmill(*words, code=2).stderr


@pytest.mark.parametrize("folder", ["photos", "./photos"])
def test_a_folder_in_place_of_the_recipe_is_explained(augmill, photos, folder):
    assert "Give RECIPE first" in augmill("run", folder, "full", "out", code=2, cwd=photos.parent).stderr


@pytest.mark.parametrize("flag", ["--copies=0", "--seed=x"])
def test_a_wrong_value_is_blamed_on_its_flag(augmill, flag):
    assert augmill("check", ROTATE, flag, code=2).stderr.startswith(f"augmill: {flag.partition('=')[0]}: ")


def test_a_log_is_plain_or_empty_or_has_every_plan(augmill, photos, tmp_path):
    plain = augmill("run", ROTATE, photos, tmp_path / "plain")
    assert plain.stdout == ""
    assert plain.stderr.splitlines()[-1].startswith("6 written, 0 failed in ")
    assert "\x1b" not in plain.stderr
    assert augmill("run", ROTATE, photos, tmp_path / "quiet", "-q").stderr == ""
    verbose = augmill("run", ROTATE, photos, tmp_path / "verbose", "-v").stderr
    assert verbose.count("drawn: 24x16x3 > affine") == verbose.count("ran: ") == 6
    assert all(f"\n  {stage} " in verbose for stage in ("read", "decode", "encode", "write"))


def test_a_terminal_gets_a_bar_which_the_summary_replaces(program, photos, tmp_path):
    screen, terminal = pty.openpty()
    command = [program, "run", "resize", photos, tmp_path / "out"]
    subprocess.run(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen)
    os.close(terminal)
    bar, summary = shown.split("\r\x1b[K")
    assert "=] 100%  6/6" in bar
    assert "6 written" in summary


def test_the_default_jobs_follow_the_affinity(augmill, photos, tmp_path):
    one = {min(os.sched_getaffinity(0))}
    done = augmill("run", ROTATE, photos, tmp_path / "out", "--json", preexec_fn=lambda: os.sched_setaffinity(0, one))
    assert counts(done, "jobs") == (1,)
