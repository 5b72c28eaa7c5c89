"""Running again: what is skipped, made again, refused and pruned, and what is never touched."""

import os
import shutil
from pathlib import Path

import pytest
from runs import ROTATE, counts, images, make_images, manifest, save_manifest, save_noise, tree


@pytest.fixture
def photos(tmp_path):
    return make_images(tmp_path / "photos")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(augmill, photos, out):
    return lambda *flags, code=0: augmill("run", ROTATE, photos, out, "--json", *flags, code=code)


@pytest.fixture
def fresh(augmill, photos, tmp_path):
    """What a first run leaves, for the inputs as they are now."""

    def make(*flags, code=0):
        augmill("run", ROTATE, photos, tmp_path / "fresh", *flags, code=code)
        return tree(tmp_path / "fresh")

    return make


def test_time_stamps_and_places_do_not_matter(augmill, run, photos, out, tmp_path):
    run()
    before = tree(out)
    for folder in photos, out:
        shutil.copytree(folder, tmp_path / "moved" / folder.name, copy_function=shutil.copyfile)
    done = augmill("run", ROTATE, tmp_path / "moved/photos", tmp_path / "moved/out", "--json")
    assert counts(done, "written", "skipped") == (0, 6)
    assert tree(tmp_path / "moved/out") == before


def test_a_change_is_found_though_size_and_time_stay(run, fresh, photos, out):
    changed = save_noise(photos / "d.png", 1, compress_level=0)
    run()
    before = changed.stat()
    save_noise(changed, 2, compress_level=0)
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changed.stat().st_size == before.st_size
    save_noise(photos / "new.jpg")
    assert counts(run(), "written", "skipped") == (2, 6)
    assert tree(out) == fresh()


def test_missing_shortened_and_zeroed_outputs_are_made_again(run, out):
    run()
    before = tree(out)
    (out / "a/0.jpg").unlink()
    os.truncate(out / "b/1.jpg", 100)
    (out / "c/2.jpg").write_bytes(bytes(len(before["c/2.jpg"])))
    assert counts(run(), "written", "skipped") == (3, 3)
    assert tree(out) == before


@pytest.mark.parametrize("name", ["images/train/a/0.jpg", "labels/train/a/0.txt", "data.yaml"])
def test_an_edited_output_needs_overwrite(run, fresh, photos, out, name):
    for image in photos.rglob("*.jpg"):
        image.with_suffix(".txt").write_text("0 0.5 0.5 0.4 0.4\n")
    (photos / "classes.txt").write_text("cat\n")
    run("--to=yolo")
    assert (out / name).exists()
    if name.endswith(".jpg"):
        save_noise(out / name, 99)
    else:
        (out / name).write_text("" if name.endswith(".txt") else "names: [dog]\n")
    (photos / "a/0.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    before = tree(out)
    assert f"{name}: the file was edited" in run("--to=yolo", code=2).stderr
    assert tree(out) == before
    run("--to=yolo", "--overwrite")
    assert tree(out) == fresh("--to=yolo")


def test_a_label_file_that_a_power_loss_emptied_is_made_again(run, photos, out):
    for image in photos.rglob("*.jpg"):
        image.with_suffix(".txt").write_text("0 0.5 0.5 0.4 0.4\n")
    run("--labels=yolo")
    before = (out / "a/0.txt").read_text()
    header, records = manifest(out)
    save_manifest(out, header | {"finished": False, "records": None}, records)
    (out / "a/0.txt").write_text("")
    assert counts(run("--labels=yolo"), "written") == (1,)
    assert (out / "a/0.txt").read_text() == before


def test_a_split_that_is_gone_needs_a_flag_however_small(augmill, tmp_path, out):
    for seed, name in enumerate(["train/a.jpg", "val/b.jpg", "test/c.jpg"]):
        save_noise(tmp_path / "in" / name, seed)
    command = "run", ROTATE, tmp_path / "in", out
    augmill(*command)
    (tmp_path / "in/test/c.jpg").rename(tmp_path / "in/train/c.jpg")
    augmill(*command)
    shutil.rmtree(tmp_path / "in/val")
    for flag in "--no-prune", "--prune":
        assert "the split val is gone" in augmill(*command, code=2).stderr
        assert (out / "val/b.jpg").exists()
        augmill(*command, flag)
    assert sorted(images(out)) == ["train/a.jpg", "train/c.jpg"]


@pytest.mark.parametrize("name", ["out.zip", "out.TAR", "out.tar.gz", "out.7z"])
def test_an_output_is_not_named_like_an_archive(augmill, photos, tmp_path, name):
    assert "must be a folder" in augmill("run", ROTATE, photos, tmp_path / name, code=2).stderr
    (tmp_path / name).mkdir()
    augmill("run", ROTATE, photos, tmp_path / name)


@pytest.mark.parametrize("change", ["--seed=1", "--exact", "--set=/output/quality=90", "--set=/pipeline/0/rotate=3"])
def test_another_recipe_needs_overwrite(run, fresh, out, change):
    run()
    before = tree(out)
    assert "--overwrite" in run(change, code=2).stderr
    assert tree(out) == before
    assert counts(run(change, "--overwrite"), "written") == (6,)
    assert tree(out) == fresh(change)


def test_more_copies_keep_those_that_are_made(run, fresh, out):
    run("--copies", 2)
    assert counts(run("--copies", 3, "--overwrite"), "written", "skipped") == (6, 12)
    assert tree(out) == fresh("--copies", 3)


@pytest.mark.parametrize("name", ["c/5.jpg", "manifest.jsonl"])
def test_a_file_of_someone_else_needs_overwrite(run, fresh, out, name):
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text("mine\n")
    before = tree(out)
    assert name in run(code=2).stderr
    assert tree(out) == before
    run("--overwrite")
    assert tree(out) == fresh()


def test_stale_outputs_are_deleted_unless_that_is_turned_off(run, fresh, photos, out):
    run()
    shutil.rmtree(photos / "b")
    mine = save_noise(out / "a/mine.jpg")
    for _ in range(2):
        done = run("--no-prune")
        assert counts(done, "stale", "pruned") == (2, 0)
        assert "b/1.jpg" in done.stderr
    assert counts(run(), "stale", "pruned") == (0, 2)
    mine.unlink()
    assert tree(out) == fresh()


@pytest.mark.parametrize("flags", [[], ["--prune"], ["--overwrite"]])
def test_an_edited_stale_file_stays_and_is_named_until_it_is_gone(run, fresh, photos, out, flags):
    run()
    shutil.rmtree(photos / "b")
    run("--no-prune")
    edited = save_noise(out / "b/1.jpg", 99).read_bytes()
    for pruned in 1, 0:
        done = run(*flags, code=1)
        assert counts(done, "edited", "pruned", "failed_inputs") == (1, pruned, 0)
        assert "b/1.jpg: the file is no longer made, but was edited" in done.stderr
    assert (out / "b/1.jpg").read_bytes() == edited
    (out / "b/1.jpg").unlink()
    run(*flags)
    assert tree(out) == fresh()


def test_a_stale_index_is_deleted_unless_it_was_edited(run, out):
    to_csv = "--to=csv", "--overwrite"
    run(*to_csv, "--set", '/split={"val": 0.3, "test": 0.3}')
    (out / "test.csv").write_text("mine")
    assert "test.csv" in run(*to_csv, code=1).stderr
    assert sorted(file.name for file in out.glob("*.csv")) == ["test.csv", "train.csv"]


@pytest.mark.parametrize("flags", [[], ["--prune"]])
def test_a_run_with_a_failure_deletes_nothing_that_cannot_be_made_again(run, photos, out, flags):
    run("--copies", 2)
    (photos / "a/0.jpg").write_bytes(b"")
    (photos / "b/1.jpg").unlink()
    assert counts(run("--overwrite", *flags, code=1), "stale", "pruned") == (4, 8)
    assert {name[:3] for name in images(out) if "_aug" in name} == {"a/0", "b/1"}


@pytest.mark.parametrize(
    ("count", "gone", "refused"), [(12, 10, False), (12, 11, True), (120, 12, False), (120, 13, True)]
)
def test_when_many_inputs_are_gone_a_flag_must_say_what_is_meant(run, photos, out, count, gone, refused):
    files = sorted(make_images(photos, count, (8, 8)).rglob("*.jpg"))
    run("--labels=none")
    before = tree(out)
    for file in files[:gone]:
        file.unlink()
    if refused:
        assert "--no-prune" in run("--labels=none", "--overwrite", code=2).stderr
        assert tree(out) == before
        assert counts(run("--labels=none", "--no-prune"), "stale") == (gone,)
        run("--labels=none", code=2)
    assert counts(run("--labels=none", *["--prune"] * refused), "pruned") == (gone,)


@pytest.mark.parametrize("ignores_case", [False, True])
def test_an_output_is_not_deleted_under_its_old_name_where_case_is_ignored(run, photos, out, ignores_case):
    run()
    if ignores_case:
        (out / "MANIFEST.jsonl").symlink_to("manifest.jsonl")  # As such a file system seems to have.
    (photos / "a/0.jpg").rename(photos / "a/0.JPG")
    run()
    assert (out / "a/0.jpg").exists() == ignores_case


def test_inputs_that_moved_to_another_folder_are_not_gone(run, fresh, photos, out):
    make_images(photos, 36, (8, 8))
    run()
    (photos / "a").rename(photos / "d")
    assert counts(run(), "pruned") == (12,)
    assert tree(out) == fresh()


@pytest.mark.parametrize("flags", [[], ["--prune"], ["--no-prune"], ["--shard=1/3"]])
def test_the_output_of_another_dataset_needs_overwrite(augmill, run, out, tmp_path, flags):
    run()
    before = tree(out)
    other = save_noise(tmp_path / "other/x.jpg").parent
    assert "another dataset" in augmill("run", ROTATE, other, out, *flags, code=2).stderr
    assert tree(out) == before
    augmill("run", ROTATE, other, out, "--overwrite")
    assert list(images(out)) == ["x.jpg"]


def test_the_output_of_an_input_that_now_fails_is_stale_and_still_ours(run, photos, out):
    run()
    before = tree(out)
    good = (photos / "a/0.jpg").read_bytes()
    (photos / "a/0.jpg").write_bytes(b"")
    assert counts(run(code=1), "failed", "stale") == (1, 1)
    (photos / "a/0.jpg").write_bytes(good)
    run()
    assert tree(out) == before


def test_an_output_that_passes_to_another_input_is_not_pruned(run, fresh, photos, out):
    as_png = "--set=/output/format=png"
    run(as_png)
    (photos / "a/0.jpg").rename(photos / "a/0.jpeg")
    assert counts(run(as_png, "--prune"), "written", "pruned") == (1, 0)
    assert tree(out) == fresh(as_png)


def test_a_dry_run_counts_and_changes_nothing(run, photos, out):
    assert counts(run("--dry-run"), "dry_run", "written") == (True, 6)
    assert not out.exists()
    run()
    (photos / "a/0.jpg").rename(photos / "a/9.jpg")
    before = tree(out)
    assert counts(run("--dry-run", "--prune"), "written", "skipped", "pruned") == (1, 5, 1)
    run("--dry-run", "--seed", 1, code=2)
    assert tree(out) == before


def test_a_manifest_cannot_lead_prune_outside(run, out, tmp_path):
    run()
    victim = save_noise(tmp_path / "elsewhere/victim.jpg")
    (out / "link").symlink_to(victim.parent)
    (out / "file_link.jpg").symlink_to(victim)
    header, records = manifest(out)
    paths = [str(victim), "../elsewhere/victim.jpg", "a/../../elsewhere/victim.jpg", "link/victim.jpg", "file_link.jpg"]
    paths += ["", ".", "a", "manifest.jsonl", "..\0/elsewhere/victim.jpg", "\udc2e\udc2e/elsewhere/victim.jpg"]
    for path in paths:
        records.append(records[0] | {"input": "gone.jpg", "output": path})
        records.append(records[0] | {"label_files": [{"path": path, "hash": 16 * "0"}], "objects": {}})
    save_manifest(out, header, records)
    done = run("--prune", code=1)
    assert "not a valid output path" in done.stderr
    assert counts(done, "skipped", "pruned", "edited") == (6, 0, 1)  # The link to the file.
    assert victim.exists()


def test_links_in_the_output_are_replaced_or_refused_but_never_followed(run, out, tmp_path):
    victim = save_noise(tmp_path / "elsewhere/0.jpg", 99)
    before = tree(victim.parent)
    (out / "b").mkdir(parents=True)
    (out / "b/1.jpg").symlink_to(victim)
    (out / "b/4.jpg").hardlink_to(victim)
    (out / "manifest.jsonl").symlink_to(victim)
    for name, code in ("a", 2), (".augmill-work", 3):
        (out / name).symlink_to(victim.parent)
        run("--overwrite", code=code)
        (out / name).unlink()
    run("--overwrite")
    assert tree(victim.parent) == before
    assert not (out / "b/1.jpg").is_symlink()


def test_an_input_is_never_written_to(augmill, photos, tmp_path):
    save_noise(photos / "photos/a/0.jpg", 99)
    (tmp_path / "alias").symlink_to(photos)
    (tmp_path / "links/a").mkdir(parents=True)
    (tmp_path / "links/a/0.jpg").symlink_to(photos / "a/0.jpg")
    before = tree(photos)
    for source, output in [
        (photos, photos),
        (photos, tmp_path / "alias"),
        (photos, photos / "a/.."),
        (photos, photos / "not-there/.."),
        (photos, tmp_path),
        (photos / "a/0.jpg", photos / "a"),
        (tmp_path / "links", photos),
    ]:
        assert "never writes to" in augmill("run", ROTATE, source, output, "--overwrite", code=2).stderr
        assert tree(photos) == before


def test_prune_spares_earlier_outputs_that_are_now_inputs(augmill, run, out):
    run()
    augmill("run", ROTATE, out / "a", out, "--overwrite")
    assert set(images(out)) == {"a/0.jpg", "a/3.jpg", "0.jpg", "3.jpg"}


def test_label_files_are_checked_refused_and_pruned_as_images_are(run, fresh, photos, out):
    for image in photos.rglob("*.jpg"):
        image.with_suffix(".txt").write_text("0 0.5 0.5 0.4 0.4\n")
    (out / "a").mkdir(parents=True)
    (out / "a/0.txt").write_text("mine")
    assert "a/0.txt" in run("--labels=yolo", code=2).stderr
    first = counts(run("--labels=yolo", "--overwrite"), "objects")

    (out / "a/0.txt").write_bytes(bytes(20))
    (photos / "b/1.txt").write_text("1 0.5 0.5 0.4 0.4\n")
    assert counts(run("--labels=yolo"), "written", "skipped", "objects") == (2, 4, *first)
    (photos / "c/2.txt").write_text("not a label\n")
    run("--labels=yolo", code=1)
    assert str(photos) not in (out / "manifest.jsonl").read_text()
    run("--labels=none", "--prune")
    assert tree(out) == fresh("--labels=none")


def test_a_label_file_that_is_an_input_is_never_written_to(run, photos, out):
    (out / "a").mkdir(parents=True)
    (out / "a/0.txt").write_text("0 0.5 0.5 0.4 0.4\n")
    for image in photos.rglob("*.jpg"):
        image.with_suffix(".txt").symlink_to(out / "a/0.txt")
    assert "never writes to" in run("--labels=yolo", "--overwrite", code=2).stderr


def test_a_manifest_of_a_later_release_is_refused(run, out):
    run()
    header, records = manifest(out)
    save_manifest(out, header | {"version": 2}, records)
    assert "newer augmill" in run(code=2).stderr


def test_fields_that_later_releases_add_are_ignored(run, out):
    run()
    header, records = manifest(out)
    save_manifest(out, header | {"new": 1}, [record | {"new": [1]} for record in records])
    assert counts(run(), "skipped") == (6,)


def test_the_stored_manifest_of_version_1_still_opens(augmill, tmp_path):
    """Never change the stored file: it stands for the folders that users have."""
    out = tmp_path / "out"
    out.mkdir()
    shutil.copy(Path(__file__).parent / "stored/manifest-v1.jsonl", out / "manifest.jsonl")
    header, records = manifest(out)
    listed = [record["output"] for record in records if record["status"] != "failed"]
    listed += [file["path"] for record in records for file in record.get("label_files", [])] + header["indexes"]
    for name in listed:
        save_noise(out / name, format="PNG")
    save_noise(tmp_path / "in" / records[0]["output"])

    recipe = {"seed": 7, "keep_original": True, "pipeline": [{"op": "affine", "rotate": [-30, 30]}]}
    assert "was edited" in augmill("run", recipe, tmp_path / "in", out, "--prune", code=2).stderr  # By their hashes.
    done = augmill("run", recipe, tmp_path / "in", out, "--json", "--prune", "--overwrite", code=1)
    assert counts(done, "written", "edited", "pruned", "warnings") == (2, len(listed) - 2, 0, [])
    assert "data.yaml: the file is no longer made, but an earlier release recorded no hash" in done.stderr
    assert "different recipe" in augmill("run", recipe | {"seed": 8}, tmp_path / "in", out, code=2).stderr


@pytest.mark.parametrize("labels", ["labels.csv", "a.txt"])
def test_labels_that_are_gone_from_input_stay_in_output(augmill, tmp_path, labels):
    source, out = tmp_path / "source", tmp_path / "made"
    save_noise(source / "a.jpg")
    (source / labels).write_text("file,label\na.jpg,cat\n" if labels == "labels.csv" else "a cat on a mat")
    augmill("run", ROTATE, source, out)
    before = tree(out)
    (source / labels).unlink()
    assert labels in augmill("run", ROTATE, source, out, code=2).stderr and tree(out) == before
    augmill("run", ROTATE, source, out, "--labels", "none")
    assert not (out / labels).exists()
