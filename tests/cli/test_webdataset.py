"""WebDataset, out and in. Python's tarfile is the oracle; tests/consumers/ has the real readers."""

import json
import resource
import shutil

import numpy as np
import pytest
from PIL import Image
from runs import ROTATE, counts, make_images, manifest, save_manifest, save_noise, tree
from tar_tools import decoded, encoded, noise, read_split, read_tar, records, write_tar

FLIP = {"pipeline": [{"op": "flip"}]}
TO_TARS = ("--to", "webdataset", "--tar-size", 4, "--json")
MASK = np.repeat(np.uint8([[0, 1, 2]]), 8, axis=1).repeat(16, axis=0)


@pytest.fixture
def photos(tmp_path):
    return make_images(tmp_path / "photos", 10)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(augmill, photos, out):
    return lambda *flags, to=out, **options: augmill("run", ROTATE, photos, to, *TO_TARS, *flags, **options)


@pytest.fixture
def fresh(run, tmp_path):
    """What a first run makes of the photographs as they are now."""

    def make(*flags):
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        run(*flags, to=tmp_path / "fresh", code=None)
        return tree(tmp_path / "fresh")

    return make


def tar_times(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.glob("*.tar")}


def test_tars_hold_the_images_and_classes_of_a_run_to_files_in_shuffled_order(augmill, photos, out, tmp_path):
    recipe = ROTATE | {"copies": 5}
    augmill("run", recipe, photos, tmp_path / "files")
    augmill("run", recipe, photos, out, "--to", "webdataset", "--tar-size", 12)
    samples = read_split(out)
    assert {("abc"[int(one["cls"])], one["key"], one["jpg"]) for one in samples} == {
        (path.parent.name, path.stem, path.read_bytes()) for path in (tmp_path / "files").rglob("*.jpg")
    }
    tars = [read_tar(path) for path in sorted(out.glob("*.tar"))]
    assert [len(tar) for tar in tars] == [12, 12, 12, 12, 2]
    assert all(len({one["cls"] for one in tar}) > 1 for tar in tars[:4])
    for record in manifest(out)[1]:
        place = record["tar"]
        assert (
            (out / place["path"])
            .read_bytes()[place["offset"] :]
            .startswith(record["output"].split("/")[1][:-3].encode())
        )


def test_any_names_get_keys_of_their_own_and_come_back(augmill, out, tmp_path):
    names = ["cat/x_jpg.rf.aa.jpg", "cat/x_jpg.rf.bb.jpg", "cat/a.b.jpg", "cat/a_b.jpg", "cat/1.jpg", "dog/1.jpg"]
    names += ["dog/sub/1.jpg", "dog/__x__.jpg", "dog/été 猫.jpg", *(f"dog/{'n' * size}.jpg" for size in (95, 96, 200))]
    for seed, name in enumerate(names):
        save_noise(tmp_path / "in/train" / name, seed)
    save_noise(tmp_path / "in/val/cat/1.jpg", 99)
    save_noise(tmp_path / "in/val/dog/2.jpg", 98)
    augmill("convert", tmp_path / "in", out, *TO_TARS)
    assert sorted(one["source"] for one in records(out).values()) == sorted(f"train/{name}" for name in names)
    assert set(records(out, "val")) == {"1", "2"}
    augmill("convert", out, tmp_path / "back", "--to", "folders")
    assert tree(tmp_path / "back").items() >= tree(tmp_path / "in").items()


@pytest.mark.parametrize(
    ("others", "field"), [(["1.JPEG", "2.png", "3.bmp"], "jpg"), (["1.png", "2.png", "3.png", "4.png"], "png")]
)
def test_all_images_have_one_format(augmill, out, tmp_path, others, field):
    for seed, name in enumerate(["a.jpg", "b.jpeg", *others]):
        save_noise(tmp_path / "in" / name, seed)
    augmill("convert", tmp_path / "in", out, *TO_TARS)
    for sample in read_split(out):
        assert set(sample) == {"key", "json", field}
        assert sample[field].startswith(b"\xff\xd8" if field == "jpg" else b"\x89PNG")
        augmill(
            "replay", out, f"{sample['key']}.{field}", "--input", tmp_path / "in", "-o", tmp_path / f"again.{field}"
        )
        assert (tmp_path / f"again.{field}").read_bytes() == sample[field]
    assert counts(augmill("convert", tmp_path / "in", out, *TO_TARS), "written") == (0,)


def test_one_deep_image_makes_all_images_png(augmill, photos, out):
    deep = np.arange(384, dtype=np.uint16).reshape(16, 24) * 100
    Image.fromarray(deep).save(photos / "a/deep.png")
    augmill("convert", photos, out, *TO_TARS)
    images = {sample["key"]: sample["png"] for sample in read_split(out)}
    assert np.array_equal(decoded(images["deep"]), deep)


def test_boxes_are_floats_and_a_sample_with_objects_comes_first(augmill, out, tmp_path):
    for number in range(12):
        save_noise(tmp_path / f"in/images/{number}.jpg", number)
    (tmp_path / "in/labels").mkdir()
    (tmp_path / "in/labels/7.txt").write_text("1 0.25 0.5 0.25 0.5\n0 0.5 0.5 0.1 0.1\n")
    (tmp_path / "in/classes.txt").write_text("cat\ndog\nunused\n")
    augmill("run", FLIP, tmp_path / "in", out, *TO_TARS)
    first = read_split(out)[0]
    assert b"[15.0,4.0,6.0,8.0]" in first["json"]
    objects = json.loads(first["json"])["objects"]
    assert (objects["category"], objects["bbox"][1]) == (["dog", "cat"], [10.8, 7.2, 2.4, 1.6])
    augmill("run", FLIP, out, tmp_path / "back", "--to", "yolo")
    rows = np.loadtxt(tmp_path / "back/labels/train/7.txt")
    assert np.allclose(rows, np.loadtxt(tmp_path / "in/labels/7.txt"), atol=1e-4)
    assert "unused" in (tmp_path / "back/data.yaml").read_text()


def test_masks_and_pairs_follow_their_images_out_and_in(augmill, out, tmp_path):
    depth = np.arange(384, dtype=np.uint16).reshape(16, 24) * 100
    for number in range(3):
        save_noise(tmp_path / f"in/images/{number}.jpg", number)
        for folder, pixels in ("masks", MASK), ("depth", depth):
            (tmp_path / "in" / folder).mkdir(exist_ok=True)
            Image.fromarray(pixels).save(tmp_path / f"in/{folder}/{number}.png")
    (tmp_path / "in/classes.txt").write_text("background\nroad\ncar\n")
    augmill("run", FLIP, tmp_path / "in", out, *TO_TARS)
    augmill("run", FLIP, out, tmp_path / "twice")
    for folder, step in (out, -1), (tmp_path / "twice", 1):
        for sample in read_split(folder):
            assert np.array_equal(decoded(sample["mask.png"]), MASK[:, ::step])
            assert np.array_equal(decoded(sample["depth.png"]), depth[:, ::step])
        assert (folder / "masks/classes.txt").read_text().split() == ["background", "road", "car"]


def test_captions_go_out_and_in(augmill, out, tmp_path):
    for number in range(3):
        save_noise(tmp_path / f"in/p.{number}.jpg", number).with_suffix(".txt").write_text(f'A "cat" on mat {number}.')
    augmill("convert", tmp_path / "in", out, *TO_TARS)
    assert {one["key"]: one["txt"] for one in read_split(out)}["p_1"] == b'A "cat" on mat 1.'
    augmill("convert", out, tmp_path / "back", "--to", "captions")
    assert tree(tmp_path / "back/train") == tree(tmp_path / "in")


def test_the_weights_of_mixed_classes_are_parallel_lists(augmill, photos, out, tmp_path):
    augmill("run", {"pipeline": [{"op": "mixup"}]}, photos, out, *TO_TARS)
    weights = {key: one["weights"] for key, one in records(out).items()}
    assert all(sum(one["weight"]) == pytest.approx(1, abs=1e-5) for one in weights.values())
    assert any(len(one["label"]) == 2 for one in weights.values())
    augmill("run", FLIP, out, tmp_path / "again")
    assert {key: one["weights"] for key, one in records(tmp_path / "again").items()} == weights


def test_a_split_of_tars_keeps_the_copies_of_an_image_together(augmill, out, tmp_path):
    for number in range(16):
        save_noise(tmp_path / f"in/{number}.jpg", number)
    augmill("run", {"pipeline": [{"op": "mixup", "p": 0.3}]}, tmp_path / "in", out, *TO_TARS)
    augmill("convert", out, tmp_path / "split", "--set", "/split/val=0.4", *TO_TARS)
    held_out = {f"{key}.jpg" for key in records(tmp_path / "split", "val")}
    for record in manifest(out)[1]:
        assert len({one["input"] in held_out for one in [record, *record.get("sources", [])]}) == 1


def test_jobs_and_a_dry_run_change_nothing(run, fresh, out):
    assert counts(run("--dry-run"), "written") == (10,)
    assert not out.exists()
    run("-j", 5, "--copies", 3)
    assert tree(out) == fresh("-j", 1, "--copies", 3)
    times = tar_times(out)
    assert counts(run("--copies", 3), "written", "skipped") == (0, 30)
    assert tar_times(out) == times


def test_other_tars_get_another_key_in_the_cache_of_datasets(run, out):
    run()
    before = (out / ".huggingface.yaml").read_text()
    run("--seed=9", "--overwrite")
    assert (out / ".huggingface.yaml").read_text() != before


def test_tars_need_few_descriptors(run, fresh, out):
    flags = ("--copies=12", "-j2")
    run(*flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert tree(out) == fresh(*flags)


def test_running_again_renders_only_what_changed(run, fresh, photos, out):
    run()
    for change, written, pruned in [
        (lambda: save_noise(photos / "a/0.jpg", 50), 1, 0),
        (lambda: save_noise(photos / "b/new.jpg", 51), 1, 0),
        (lambda: [path.unlink() for path in sorted(photos.rglob("*.jpg"))[::3]], 0, 4),
        (lambda: (out / "train-000001.tar").unlink(), 3, 0),
        (lambda: (out / "train-000000.tar").write_bytes((out / "train-000000.tar").read_bytes() + b"more"), 0, 0),
    ]:
        change()
        assert counts(run("--dry-run"), "written", "pruned") == (written, pruned)
        assert counts(run(), "written", "pruned") == (written, pruned)
        assert tree(out) == fresh()


def test_another_tar_size_only_repacks(augmill, run, photos, out):
    run()
    save_manifest(out, *manifest(out))
    done = augmill("run", ROTATE, photos, out, "--to", "webdataset", "--json", "--no-prune")
    assert counts(done, "written", "stale") == (0, 0)
    assert (len(read_split(out)), list(tar_times(out))) == (10, ["train-000000.tar"])


def test_a_failed_image_is_not_counted_and_its_earlier_sample_stays(run, fresh, photos, out, tmp_path):
    run()
    before = read_split(out)
    (photos / "a/0.jpg").write_bytes(b"damaged")
    (photos / "b/1.jpg").unlink()
    for _ in range(2):
        assert counts(run(code=1), "stale") == (2,)
        assert read_split(out) == before
    run(to=tmp_path / "first", code=1)
    assert len(read_split(tmp_path / "first")) == 8
    (photos / "a/0.jpg").unlink()
    assert counts(run("--no-prune"), "stale") == (2,)
    assert read_split(out) == before
    assert counts(run(), "pruned") == (2,)
    assert tree(out) == fresh()


def test_tars_and_files_replace_each_other(augmill, run, fresh, photos, out, tmp_path):
    augmill("run", ROTATE, photos, out)
    files = tree(out)
    run()
    assert tree(out) == fresh()
    augmill("run", ROTATE, photos, out)
    assert tree(out) == files


def test_tars_that_augmill_did_not_write_stay(augmill, run, photos, out):
    write_tar(out / "train-000002.tar", {"mine.txt": "mine"})
    assert "train-000002.tar" in run(code=2).stderr
    run("--overwrite")
    write_tar(out / "train-000002.tar", {"mine.txt": "mine"})
    assert "train-000002.tar" in augmill("run", ROTATE, photos, out, "--to", "webdataset", code=1).stderr
    assert read_tar(out / "train-000002.tar") == [{"key": "mine", "txt": b"mine"}]
    assert "--to webdataset" in augmill("run", ROTATE, photos, out, "--tar-size", 3, code=2).stderr


def test_merged_shards_are_a_whole_run(augmill, run, fresh, photos, out):
    def run_shards():
        return sum(counts(run("--shard", f"{index}/3"), "written")[0] for index in range(3))

    assert run_shards() == 10
    assert sum(len(read_tar(path)) for path in out.glob("*-of-3.tar")) == 10
    augmill("merge", out)
    assert tree(out) == fresh()
    for path in sorted(photos.rglob("*.jpg"))[::3]:
        path.unlink()
    assert run_shards() == 0
    augmill("merge", out)
    assert tree(out) == fresh()
    shutil.rmtree(out)
    (written,) = counts(run("--shard", "0/2"), "written")
    assert counts(run(), "skipped") == (written,)
    assert tree(out) == fresh()


def test_replay_takes_a_member_by_any_of_its_names(augmill, run, photos, out, tmp_path):
    run()
    augmill("run", ROTATE, out, tmp_path / "second")
    for source, folder in (photos, out), (out, tmp_path / "second"):
        sample = read_split(folder)[0]
        for start in "train-*.tar/", "train-000000.tar/", f"{folder}/train-000000.tar/":
            augmill("replay", folder, f"{start}{sample['key']}.jpg", "--input", source, "-o", tmp_path / "again.jpg")
            assert (tmp_path / "again.jpg").read_bytes() == sample["jpg"]


def labelled(numbers, **fields):
    """Members for samples s0, s1 and so on, each of the class that is its number."""
    members = {}
    for number in numbers:
        members |= {f"s{number}.cls": number, f"s{number}.jpg": noise(number)}
        members |= {f"s{number}.{field}": content for field, content in fields.items()}
    return members


def classes(folder, split="train"):
    return {sample["key"]: int(sample["cls"]) for sample in read_split(folder, split)}


@pytest.mark.parametrize(
    ("train", "val"),
    [
        ("imagenet1k-train-0000.tar", "imagenet1k-validation-00.tar"),
        ("train/0.tar", "val/0.tar"),
        ("train.tar", "valid.tar"),
        ("a.tar", "b.tar"),
    ],
)
def test_splits_and_bare_class_numbers_of_other_tars_are_kept(augmill, out, tmp_path, train, val):
    write_tar(tmp_path / "in" / train, labelled([10, 2, 999]))
    write_tar(tmp_path / "in" / val, labelled([7]))
    if train == "a.tar":
        info = {"splits": {"train": {"filenames": [train]}, "validation": {"filenames": [val]}}}
        (tmp_path / "in/_info.json").write_text(json.dumps(info))
    assert counts(augmill("run", FLIP, tmp_path / "in", out, "--json"), "warnings") == ([],)
    assert (classes(out), classes(out, "val")) == ({"s10": 10, "s2": 2, "s999": 999}, {"s7": 7})
    assert read_split(out, "val")[0]["jpg"] == noise(7)


def test_one_tar_is_read_with_the_records_of_timm(augmill, out, tmp_path):
    members = labelled([3, 5])
    for number in 3, 5:
        members[f"s{number}.json"] = {"label": number, "width": 24, "height": 16, "filename": f"s{number}.JPEG"}
    tar = write_tar(tmp_path / "imagenet1k-train-0007.tar", members)
    augmill("run", "classification", tar, out, "--to", "webdataset", "--copies", 1)
    assert classes(out) == {"s3": 3, "s5": 5}
    assert records(out)["s3"].items() >= {"label": 3, "width": 224, "height": 224, "filename": "s3.JPEG"}.items()


def test_a_list_names_the_class_numbers(augmill, out, tmp_path):
    write_tar(tmp_path / "in/train/0.tar", labelled([0, 2]))
    (tmp_path / "in/classnames.txt").write_text("zebra\nant\nbig cat\n")
    augmill("convert", tmp_path / "in", out, "--to", "folders")
    assert (out / "train/big cat/s2.jpg").read_bytes() == noise(2)
    augmill("run", {"classes": {"drop": ["zebra"]}}, tmp_path / "in", tmp_path / "fewer")
    assert (classes(tmp_path / "fewer"), records(tmp_path / "fewer")["s2"]["label"]) == ({"s2": 1}, "big cat")


def test_the_output_of_img2dataset_keeps_its_records(augmill, out, tmp_path):
    record = {"caption": "1 2 3 4", "url": "a.jpg", "key": "000000000", "error_message": None, "original_width": 48}
    members = {"000000000.jpg": noise(0), "000000000.json": record | {"width": 24, "height": 16}}
    write_tar(tmp_path / "in/00000.tar", members | {"000000000.txt": record["caption"]})
    (tmp_path / "in/00000.parquet").write_bytes(b"PAR1\0")
    (tmp_path / "in/00000_stats.json").write_text('{"count": 1}')
    augmill("run", {"pipeline": [{"op": "resize", "width": 8, "height": 6}]}, tmp_path / "in", out, "--strict")
    assert read_split(out)[0]["txt"] == b"1 2 3 4"
    assert records(out)["000000000"].items() >= (record | {"width": 8, "height": 6}).items()


@pytest.mark.parametrize("field", ["png", "seg.png", "label.png"])
def test_masks_are_found_by_their_field_or_their_pixels(augmill, out, tmp_path, field):
    write_tar(tmp_path / "in/train-000.tar", {"a.b.jpg": noise(0), f"a.b.{field}": encoded(MASK, "png")})
    augmill("run", FLIP, tmp_path / "in", out)
    assert np.array_equal(decoded(read_split(out)[0]["mask.png"]), MASK[:, ::-1])


def test_tars_of_another_format_are_read_as_that_format(augmill, out, tmp_path):
    write_tar(tmp_path / "in/train-000.tar", {"a.jpg": noise(0), "a.txt": "0 0.25 0.5 0.25 0.5\n"})
    (tmp_path / "in/classes.txt").write_text("cat\n")
    augmill("run", FLIP, tmp_path / "in", out, "--to", "webdataset")
    assert records(out)["a"]["objects"]["bbox"] == [[15, 4, 6, 8]]


@pytest.mark.parametrize(
    ("members", "named"),
    [
        (labelled([0, 1], npy=b"\x93NUMPY"), "s0.npy"),
        (labelled([0, 1], mp3=b"ID3"), "s0.mp3"),
        (labelled([0, 1], json={"face_box": [1, 2, 3, 4]}), "face_box"),
        ([*labelled([0]).items(), *labelled([0]).items()], "s0.cls"),
        ({"a.left.jpg": noise(0), "a.right.jpg": noise(1)}, "a.left.jpg"),
        ({"cat/a.jpg": noise(0), "dog/b.jpg": noise(1)}, "{class}"),
    ],
    ids=["array", "sound", "coordinates", "twice", "no image", "folders"],
)
def test_a_field_that_cannot_be_used_refuses_the_run(augmill, out, tmp_path, members, named):
    write_tar(tmp_path / "in/train-000.tar", members)
    assert named in augmill("run", FLIP, tmp_path / "in", out, code=2).stderr
    assert not out.exists()


def test_the_tars_that_a_folder_was_unpacked_from_are_no_webdataset(augmill, photos, out):
    write_tar(photos / "images_001.tar", {"a/0.jpg": (photos / "a/0.jpg").read_bytes()})
    augmill("run", FLIP, photos, out)
    assert len(list(out.rglob("*.jpg"))) == 10


def test_other_files_beside_the_tars_are_accounted_for(augmill, out, tmp_path):
    source = write_tar(tmp_path / "in/train-000.tar", labelled([0, 1], npy=b"\x93NUMPY")).parent
    save_noise(source / "assets/teaser.png")
    augmill("run", FLIP, source, source / "earlier", "--ignore", "*.npy")
    augmill("run", FLIP, source, out, "--ignore", "*.npy")
    assert classes(out) == {"s0": 0, "s1": 1}
    for stray in save_noise(source / "more/a.jpg"), write_tar(source / "extra-000.tar", labelled([2])):
        assert stray.name in augmill("run", FLIP, source, out, "--ignore", "*.npy", code=2).stderr


@pytest.mark.parametrize(
    "bad",
    [{"s1.cls": "cat"}, {"s1.json": "{"}, {"s1.json": {"label": 5}}, {"s9.jpg": noise(9)}],
    ids=["class", "json", "two classes", "no class"],
)
def test_a_malformed_member_fails_only_its_sample(augmill, out, tmp_path, bad):
    write_tar(tmp_path / "in/train-000.tar", labelled([0, 1]) | bad)
    assert next(iter(bad))[:3] in augmill("run", FLIP, tmp_path / "in", out, code=1).stderr
    assert set(classes(out)) == {"s0", "s1"} - {next(iter(bad))[:2]}
