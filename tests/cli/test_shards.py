"""`--shard`, `augmill merge` and `augmill replay`."""

import json
import os
import resource
import shutil
import subprocess

import pytest
from PIL import Image
from runs import ROTATE, counts, images, make_images, manifest, save_manifest, save_noise, share_read, start, tree


@pytest.fixture
def photos(tmp_path):
    return make_images(tmp_path / "photos", 12)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(augmill, photos, out):
    return lambda *flags, to=out, code=0: augmill("run", ROTATE, photos, to, "--json", *flags, code=code)


@pytest.mark.parametrize("count", [1, 3, 16])
def test_shards_at_once_and_a_merge_equal_one_run(augmill, program, photos, out, tmp_path, count):
    recipe = tmp_path / "shared.json"
    recipe.write_text(json.dumps(ROTATE | {"copies": 2}))
    shards = [start(program, "run", recipe, photos, out, "--json", "--shard", f"{k}/{count}") for k in range(count)]
    results = [shard.communicate() for shard in shards]
    assert [shard.returncode for shard in shards] == [0] * count, results
    assert sum(json.loads(summary)["written"] for summary, _ in results) == 24
    augmill("run", recipe, photos, tmp_path / "single")
    for _ in range(2):
        augmill("merge", out)
        assert tree(out) == tree(tmp_path / "single")


def test_the_split_is_frozen(run, out):
    """These are the names whose XXH3 hash is below 2**63."""
    run("--shard", "0/2")
    assert sorted(images(out)) == ["a/0.jpg", "a/9.jpg", "b/1.jpg", "b/4.jpg", "b/7.jpg", "c/8.jpg"]


def test_merge_names_the_inputs_that_failed(augmill, run, photos, out, tmp_path):
    (photos / "bad.jpg").touch()
    assert sorted(run("--shard", shard, code=None).returncode for shard in ("0/2", "1/2")) == [0, 1]
    assert "bad.jpg: " in augmill("merge", out, code=1).stderr
    run(to=tmp_path / "single", code=1)
    assert tree(out) == tree(tmp_path / "single")


@pytest.mark.parametrize("fault", ["missing", "unfinished", "recipe", "inputs", "damaged", "lost", "shards from"])
def test_merge_refuses_shards_that_are_not_one_whole_run(augmill, run, photos, out, fault):
    run("--shard", "0/2")
    if fault == "inputs":
        save_noise(photos / "late.jpg")
    if fault == "unfinished":
        for photo in list(photos.rglob("*.jpg")):
            photo.write_bytes(b"")
        run("--shard", "1/2", "--fail-fast", code=1)
    elif fault != "missing":
        run("--shard", "1/2", "--seed", int(fault == "recipe"))
    if fault == "damaged":
        os.truncate(out / "manifest.1-of-2.jsonl", (out / "manifest.1-of-2.jsonl").stat().st_size - 9)
    if fault == "lost":
        (out / "a/0.jpg").unlink()
    if fault == "shards from":
        run("--shard", "0/3")
    before = tree(out)
    assert fault in augmill("merge", out, code=2).stderr.replace(str(out), "")
    assert tree(out) == before


def test_work_carries_over_however_the_run_is_split(augmill, run, photos, out, tmp_path):
    first = counts(run("--shard", "0/3"), "written")[0]
    assert counts(run(), "written", "skipped") == (12 - first, first)
    shutil.rmtree(photos / "c")
    done = [counts(run("--shard", shard, "--no-prune"), "written", "stale") for shard in ("0/2", "1/2")]
    assert list(map(sum, zip(*done, strict=True))) == [0, 4]
    augmill("merge", out)
    merged = tree(out)
    run("--no-prune")
    assert tree(out) == merged

    for shard in "0/2", "1/2":
        run("--shard", shard)
    augmill("merge", out)
    run(to=tmp_path / "single")
    assert tree(out) == tree(tmp_path / "single")


def test_merge_takes_more_shards_than_it_may_open_files(augmill, photos, out, tmp_path):
    for image in photos.rglob("*.jpg"):
        image.with_suffix(".txt").write_text("0 0.5 0.5 0.4 0.4\n")
    for shard in range(20):
        augmill("convert", photos, out, "--to=coco", f"--shard={shard}/20")
    augmill("merge", out, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (18, 18)))
    augmill("convert", photos, tmp_path / "single", "--to=coco")
    assert tree(out) == tree(tmp_path / "single")


def test_shards_delete_the_indexes_of_an_earlier_run_and_merge_names_an_edited_one(augmill, run, out, tmp_path):
    run("--to=csv", "--set", '/split={"val": 0.3, "test": 0.3}')
    (out / "test.csv").write_text("mine")
    assert sorted(run("--to=csv", "--overwrite", f"--shard={k}/2", code=None).returncode for k in range(2)) == [0, 1]
    assert "test.csv" in augmill("merge", out, code=1).stderr
    assert sorted(file.name for file in out.glob("*.csv")) == ["test.csv", "train.csv"]


@pytest.mark.parametrize("extension", ["jpg", "png", "bmp"])
def test_a_shard_reads_only_the_headers_of_other_images(augmill, out, tmp_path, extension):
    for number in range(12):
        save_noise(tmp_path / f"in/{['train', 'val'][number % 2]}/{number}.{extension}", number, (700, 500))
    call = "run", {"tile": {"width": 400, "height": 400}}, tmp_path / "in", out, "--shard=0/1000"
    assert share_read(tmp_path / "in", lambda: augmill(*call)) < 0.25


def test_an_orientation_after_the_pixels_of_a_png_decides_its_tiles(augmill, out, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    data = save_noise(tmp_path / "in/a.png", size=(200, 100), exif=exif).read_bytes()
    at = data.index(b"eXIf") - 4
    end = at + 12 + int.from_bytes(data[at : at + 4], "big")
    (tmp_path / "in/a.png").write_bytes(data[:at] + data[end:-12] + data[at:end] + data[-12:])
    augmill("run", {"tile": {"width": 100, "height": 100}}, tmp_path / "in", out)
    assert sorted(images(out)) == ["a_x0_y0.png", "a_x0_y100.png"]


SPLIT = "--set", '/split={"val": 0.5}'


def test_shards_share_the_scan_that_a_split_needs(augmill, run, photos, out, tmp_path):
    make_images(photos, 12, (700, 500))
    run(*SPLIT, "--scan-only")
    assert not images(out)
    assert share_read(photos, lambda: [run(*SPLIT, f"--shard={shard}/6") for shard in range(6)]) < 3
    augmill("merge", out)
    run(*SPLIT, to=tmp_path / "single")
    assert tree(out) == tree(tmp_path / "single")


@pytest.mark.parametrize("change", ["input", "scan"])
def test_a_stored_scan_that_is_out_of_date_or_damaged_is_made_again(augmill, run, photos, out, tmp_path, change):
    run(*SPLIT, "--scan-only")
    if change == "scan":
        os.truncate(out / ".augmill-work/scan", 100)
    else:
        for number, file in enumerate(sorted(photos.rglob("*.jpg"))):
            save_noise(file, 100 + number)
    for shard in "0/2", "1/2":
        run(*SPLIT, "--shard", shard)
    augmill("merge", out)
    run(*SPLIT, to=tmp_path / "single")
    assert tree(out) == tree(tmp_path / "single")


def test_shards_that_are_run_again_before_a_merge_see_a_change(augmill, run, photos, out, tmp_path):
    for seed in 50, 51:
        save_noise(photos / "c/2.jpg", seed)  # It falls to the second shard.
        for shard in "0/2", "1/2":
            run(*SPLIT, "--shard", shard)
    augmill("merge", out)
    run(*SPLIT, to=tmp_path / "single")
    assert tree(out) == tree(tmp_path / "single")


@pytest.mark.parametrize("settings", [{}, {"exact": True}, {"output": {"format": "npy"}}, {"keep_original": True}])
def test_replay_gives_the_same_bytes(augmill, out, tmp_path, settings):
    photos = make_images(tmp_path / "photos", 2, size=(160, 120))
    steps = [{"op": "random_resized_crop", "width": 24, "height": 24}, {"op": "elastic", "p": 0.5}, *ROTATE["pipeline"]]
    augmill("run", {"seed": 2**63 + 1, "copies": 2, "pipeline": steps} | settings, photos, out)
    for record in manifest(out)[1]:
        made = (out / record["output"]).read_bytes()
        (out / record["output"]).unlink()
        augmill("replay", out, record["output"], "--input", photos, "-o", tmp_path / "again")
        assert (tmp_path / "again").read_bytes() == made


def test_replay_takes_a_shard_one_image_and_a_completed_name(augmill, run, photos, out, tmp_path):
    run("--shard", "0/2")
    name = manifest(out, "manifest.0-of-2.jsonl")[1][0]["output"]
    augmill("replay", "out", f"out/{name}", "--input", photos / name, "-o", "again.jpg", cwd=tmp_path)
    assert (tmp_path / "again.jpg").read_bytes() == (out / name).read_bytes()


def test_replay_shows_the_values_drawn(augmill, run, photos, out, tmp_path):
    run()
    record = manifest(out)[1][0]
    done = augmill("replay", out, record["output"], "--input", photos, "-o", tmp_path / "steps.png", "--steps")
    assert f"rotate={record['steps'][0]['rotate']}" in done.stdout
    assert Image.open(tmp_path / "steps.png").width > 2 * record["width"]


def test_replay_finds_the_images_of_a_data_yaml(augmill, out, tmp_path):
    for split in "train", "val":
        save_noise(tmp_path / f"data/images/{split}/a.jpg", len(split))
        (tmp_path / f"data/labels/{split}").mkdir(parents=True)
        (tmp_path / f"data/labels/{split}/a.txt").write_text("0 0.5 0.5 0.4 0.4\n")
    data = tmp_path / "data/data.yaml"
    data.write_text("train: images/train\nval: images/val\nnames: [thing]\n")
    augmill("run", ROTATE, data, out)
    for name in "images/train/a.jpg", "images/val/a.jpg":
        augmill("replay", out, name, "--input", data, "-o", tmp_path / "again.jpg")
        assert (tmp_path / "again.jpg").read_bytes() == (out / name).read_bytes()


def test_replay_refuses_what_it_cannot_make_again(augmill, run, photos, out, tmp_path):
    run()

    def refusal(name, code, file=tmp_path / "again.jpg"):
        return augmill("replay", out, name, "--input", photos, "-o", file, code=code).stderr

    assert "not listed" in refusal("a/7.jpg", 2)
    assert "never writes to" in refusal("a/0.jpg", 2, photos / "a/0.jpg")
    save_noise(photos / "a/0.jpg", 99)
    assert "has changed" in refusal("a/0.jpg", 1)
    text = (out / "manifest.jsonl").read_text()
    (out / "manifest.jsonl").write_text(text.replace('"seed":0', '"seed":1'))
    assert "differs from the one" in refusal("b/1.jpg", 3)
    assert not (tmp_path / "again.jpg").exists()


def test_replay_of_an_earlier_release_gives_its_draws_and_says_that_the_bytes_differ(augmill, run, photos, out):
    run()
    header, records = manifest(out)
    header["recipe"] |= {"version": 1, "output": {"quality": 75}}
    save_manifest(out, header | {"augmill": "1.0.0"}, records)
    done = augmill("replay", out, "a/0.jpg", "--input", photos, "-o", out / "again.jpg")
    assert "made by augmill 1.0.0" in done.stderr
    run("--set=/output/quality=75", to=out / "75")
    assert (out / "again.jpg").read_bytes() == (out / "75/a/0.jpg").read_bytes()


def test_replay_replaces_no_input_and_no_manifest(augmill, run, photos, out):
    run()
    first, *_, last = manifest(out)[1]
    before = tree(photos), tree(out)
    for file, why in (photos / last["input"], "among the inputs"), (out / "manifest.jsonl", "is the manifest"):
        assert why in augmill("replay", out, first["output"], "--input", photos, "-o", file, code=2).stderr
    assert (tree(photos), tree(out)) == before
    for _ in range(2):
        augmill("replay", out, first["output"], "--input", photos, "-o", photos / "0.jpg")


def test_replay_writes_to_stdout_and_warns_of_a_misleading_extension(augmill, program, run, photos, out, tmp_path):
    run()
    name = manifest(out)[1][0]["output"]
    call = ["replay", out, name, "--input", photos, "-o"]
    piped = subprocess.run([program, *call, "-"], capture_output=True, check=True, cwd=tmp_path)
    assert piped.stdout == (out / name).read_bytes()
    assert augmill(*call, tmp_path / "again.JPEG").stderr == ""
    assert "names another format" in augmill(*call, tmp_path / "again.png").stderr
    assert (tmp_path / "again.png").read_bytes() == piped.stdout
