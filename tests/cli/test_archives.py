"""An archive gives the same OUTPUT as the folder that it unpacks to, or an error that names the cause."""

import gzip
import io
import os
import random
import resource
import stat
import struct
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
from label_tools import summary, tree
from miniatures import area, box_of, coco_file, encoded, photo, printed_command, read_back, write, yolo_row
from test_rearranged import Dataset

FLIP = {"pipeline": [{"op": "flip"}]}
KINDS = ["yolo", "darknet", "voc", "labelme", "dota", "masks", "coco", "csv", "folders"]
PHOTOS = {"cat/1.jpg": photo(1), "cat/2.jpg": photo(2), "dog/3.jpg": photo(3)}


def dataset(kind="yolo", stems=lambda number: f"photo{number}"):
    return Dataset(kind, stems).files()


def under(folder, files):
    return {folder + name: content for name, content in files.items()}


def make_zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def link(name, target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, target
    return member


def make_tar(path, files, *links, form=tarfile.PAX_FORMAT):
    with tarfile.open(path, "w:gz" if path.name.lower().endswith("gz") else "w", format=form) as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            member, data = tarfile.TarInfo(name), content.encode() if isinstance(content, str) else content
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
        for member in links:
            archive.addfile(member)
    return path


def pack(path, files):
    return (make_zip if path.suffix.lower() == ".zip" else make_tar)(path, files)


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))
    return path


def patch_zip(path, name, field, form, value):
    """Set a field of a member's record in the central directory, by its offset there."""
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, data.rindex(name.encode()) - 46 + field, value)
    path.write_bytes(data)
    return path


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.fixture
def output_of(augmill, tmp_path):
    """Every file that a run writes, with its manifest."""
    outputs = (tmp_path / f"out{number}" for number in range(1000))

    def run(source, *flags, **options):
        augmill("run", FLIP, source, out := next(outputs), "-j1", *flags, **options)
        return tree(out)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_each_format_is_read_as_from_its_folder(output_of, tmp_path, kind):
    files = dataset(kind)
    wanted = output_of(write(tmp_path / "set", files))
    assert output_of(make_zip(tmp_path / "a.zip", files)) == wanted
    assert output_of(make_tar(tmp_path / "a.tar", under("set/", files))) == wanted


@pytest.mark.parametrize("flags", ["", "-fz", "-D", "-0", "-fd", "-n .jpg"])
def test_zips_of_info_zip(output_of, tmp_path, flags):
    """Zip64, no folder entries, stored, streamed and mixed. It writes UTF-8 names without saying so."""
    folder = write(tmp_path / "set", dataset(stems=lambda number: f"Größe 猫{number}"))
    subprocess.run(["zip", "-qr", *flags.split(), "a.zip", "set"], cwd=tmp_path, check=True)
    assert output_of(tmp_path / "a.zip") == output_of(folder)


@pytest.mark.parametrize("form", ["gnu", "pax", "ustar"])
def test_long_names_in_tars(output_of, tmp_path, form):
    folder = write(tmp_path / ("s" * 90), dataset(stems=lambda number: f"é{'x' * 80}{number}"))
    subprocess.run(["tar", f"--format={form}", "-cf", "a.tar", folder.name], cwd=tmp_path, check=True)
    assert output_of(tmp_path / "a.tar") == output_of(folder)


def finder_extras(files):
    resource_forks = {
        "__MACOSX/set/{}/._{}".format(*name.rsplit("/", 1)): b"\0\5\26\7" for name in files if "/" in name
    }
    return under("set/", files | {".DS_Store": b"\0"}) | resource_forks | {"__MACOSX/": b"", "._set": b"\0"}


def in_two_streams(data):
    tar = gzip.decompress(data)
    return gzip.compress(tar[:3000]) + gzip.compress(tar[3000:]) + bytes(100)


ORDINARY = {
    "finder": lambda to, files: make_zip(to / "a.zip", finder_extras(files)),
    "backslashes": lambda to, files: make_zip(to / "a.zip", {n.replace("/", "\\"): f for n, f in files.items()}),
    "dot in zip": lambda to, files: make_zip(to / "a.zip", under("./set//", files)),
    "dot in tar": lambda to, files: make_tar(to / "a.tar", under("./", files), link("./", "", tarfile.DIRTYPE)),
    "upper case": lambda to, files: make_zip(to / "A.ZIP", files),
    "tar.gz": lambda to, files: make_tar(to / "a.Tar.GZ", files),
    "two gzip streams": lambda to, files: edit(make_tar(to / "a.tgz", files), in_two_streams),
    "unpacked by a browser": lambda to, files: edit(make_tar(to / "a.tar.gz", files), gzip.decompress),
    "appended": lambda to, files: make_tar(to / "a.tar", [*dict.fromkeys(files, "old").items(), *files.items()]),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_archives(output_of, tmp_path, name):
    assert output_of(ORDINARY[name](tmp_path, dataset())) == output_of(write(tmp_path / "set", dataset()))


def test_names_in_code_page_437(output_of, tmp_path):
    archive = edit(make_zip(tmp_path / "a.zip", {"caf#.jpg": photo(1)}), lambda zip: zip.replace(b"caf#", b"caf\x82"))
    assert output_of(archive) == output_of(write(tmp_path / "set", {"café.jpg": photo(1)}))


@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "小狗"), ("cp932", "表示"), ("cp932", "カメラ"), ("cp866", "кот")]
)
def test_names_in_other_code_pages_keep_their_bytes_and_name_no_class(augmill, output_of, tmp_path, encoding, name):
    raw = name.encode(encoding)
    files = {f"{'#' * len(raw)}/1.jpg": photo(1), "dog/2.jpg": photo(2)}
    archive = edit(make_zip(tmp_path / "a.zip", files), lambda zip: zip.replace(b"#" * len(raw) + b"/", raw + b"/"))
    folder = write(tmp_path / "set", {f"{os.fsdecode(raw)}/1.jpg": photo(1), "dog/2.jpg": photo(2)})
    assert output_of(archive) == output_of(folder)
    assert "UTF-8" in augmill("convert", archive, tmp_path / "out", "--to=csv", code=2).stderr


@pytest.mark.parametrize("extension", ["zip", "tar.gz"])
def test_an_archive_beside_the_images_is_harmless_only_if_it_was_unpacked(augmill, output_of, tmp_path, extension):
    folder = write(tmp_path / "set", under("train/", PHOTOS))
    expected = output_of(folder)
    pack(folder / f"train.{extension}", PHOTOS), pack(folder / f"code.{extension}", {"a.py": "", "README.md": ""})
    assert output_of(folder) == expected
    pack(folder / f"val.{extension}", {name: photo(number) + b"." * 999 for number, name in enumerate(PHOTOS, 4)})
    done = augmill("run", FLIP, folder, tmp_path / "out", code=2)
    assert f"val.{extension}: the archive" in done.stderr
    augmill(*printed_command(done))


@pytest.mark.parametrize("typed", [["all"], ["all/train2017.zip", "all/val2017.zip", "all/annotations.zip"]])
def test_the_three_zips_of_coco(augmill, tmp_path, monkeypatch, typed):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all").mkdir()
    labels = {}
    for split, number in (("train", 1), ("val", 2)):
        make_zip(tmp_path / f"all/{split}2017.zip", {f"{split}2017/{number}.jpg": photo(number)})
        labels[f"annotations/instances_{split}2017.json"] = coco_file([(number, f"{number}.jpg", "cat")], ["cat"])
    make_zip(tmp_path / "all/annotations.zip", labels)
    augmill(*printed_command(augmill("convert", *typed, "out", "--to=coco", code=2)))
    assert read_back(tmp_path / "out") == {1: ("train", [("cat", box_of(1))]), 2: ("val", [("cat", box_of(2))])}


def test_masks_in_a_zip_of_their_own_are_no_second_dataset(augmill, tmp_path):
    images = make_zip(tmp_path / "train.zip", {f"train/{n}.jpg": photo(n) for n in (1, 2)})
    masks = make_zip(tmp_path / "train_masks.zip", {f"train_masks/{n}_mask.png": area(n, 255) for n in (1, 2)})
    augmill(*printed_command(augmill("run", {}, images, masks, tmp_path / "out", code=2)))
    written = sorted(file.read_bytes() for file in (tmp_path / "out").glob("masks/**/*.png"))
    assert written == sorted([area(1, 255), area(2, 255)])


def test_a_folder_of_archives_is_joined(augmill, output_of, tmp_path):
    folder = write(tmp_path / "all", {"README.md": "Two parts."})
    parts = (
        make_zip(folder / "a.zip", PHOTOS),
        make_tar(folder / "b.tar", {"ant/1.jpg": photo(4), "cat/1.jpg": photo(5)}),
    )
    augmill("run", FLIP, *parts, tmp_path / "apart")
    assert output_of(folder) == tree(tmp_path / "apart")
    made = next((tmp_path / "out0").rglob("ant/*.jpg"))
    augmill("replay", tmp_path / "out0", made, "--input", folder, "-o", tmp_path / "again.jpg")
    assert (tmp_path / "again.jpg").read_bytes() == made.read_bytes()


@pytest.mark.parametrize("top", ["val2017", "images", "train"])
def test_a_lone_folder_that_is_part_of_the_layout_stays(output_of, tmp_path, top):
    files = under(f"{top}/", PHOTOS)
    assert output_of(make_zip(tmp_path / "a.zip", files)) == output_of(write(tmp_path / "set", files))


def test_links_are_followed_as_in_a_folder(output_of, tmp_path):
    folder = write(tmp_path / "set", PHOTOS | {".blobs/x": photo(4), ".blobs/birds/5.jpg": photo(5)})
    links = {"dog/4.jpg": "../.blobs/x", "bird": ".blobs/birds", "kitten": "cat", "cat/up": "..", "dog/6.jpg": "4.jpg"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    os.link(folder / "cat/1.jpg", folder / "cat/7.jpg")
    subprocess.run("tar -cf a.tar set && zip -qry a.zip set", shell=True, cwd=tmp_path, check=True)
    wanted = output_of(folder)
    assert len(wanted) == 8
    assert output_of(tmp_path / "a.tar") == output_of(tmp_path / "a.zip") == wanted


@pytest.mark.parametrize(
    "start",
    [
        "train: ../train/images\nval: ../val/images",
        "path: ../datasets/set\ntrain: train/images\nval: val/images",
        "path: ../set\ntrain: train/images\nval: val/images",
        "path: {disk}\ntrain: train/images\nval: val/images",
        "train: {disk}/train/images\nval: {disk}/val/images",
    ],
)
def test_a_data_yaml_resolves_inside_its_archive(augmill, tmp_path, start):
    """Other datasets lie wherever it might lead on the disk."""
    other = {f"{split}/images/other.jpg": photo(9) for split in ("train", "val")}
    for folder in "zips", "zips/set", "zips/datasets/set":
        write(tmp_path / folder, other)
    files = dataset() | {"data.yaml": start.format(disk=tmp_path / "zips/set") + "\nnames: [cat, dog]\n"}
    augmill("convert", make_zip(tmp_path / "zips/a.zip", under("set/", files)), tmp_path / "out", "--to=coco")
    assert read_back(tmp_path / "out") == Dataset("yolo", str).wanted()


def test_a_list_in_an_archive_does_not_reach_the_disk(augmill, tmp_path):
    write(tmp_path, {"secret.jpg": photo(9), "private.jpg": photo(10)})
    files = {"data.yaml": "train: train.txt\nnames: [cat]\n", "images/1.jpg": photo(1), "labels/1.txt": yolo_row(1)}
    files["train.txt"] = f"./images/1.jpg\n../secret.jpg\n{tmp_path}/private.jpg\n"
    done = augmill("convert", make_zip(tmp_path / "a.zip", files), tmp_path / "out", "--to=coco", code=1)
    assert "secret.jpg" in done.stderr
    assert "private.jpg" in done.stderr
    assert list(read_back(tmp_path / "out")) == [1]


@pytest.mark.parametrize("typed", ["mine.json", "inner/x.json", "set/inner/x.json", "a.zip/set/inner/x.json"])
def test_a_flag_names_a_file_outside_or_inside(augmill, tmp_path, typed):
    def labels(name):
        return coco_file([(n, f"{n}.jpg", name) for n in (1, 2)], [name])

    write(tmp_path, {"mine.json": labels("outside")})
    files = {"1.jpg": photo(1), "2.jpg": photo(2), "inner/x.json": labels("inside")}
    make_zip(tmp_path / "a.zip", under("set/", files))
    flags = "--annotations", typed, "--ignore=nothing" if "inner" in typed else "--ignore=inner"
    augmill("convert", "a.zip", "out", "--to=coco", *flags, cwd=tmp_path)
    assert read_back(tmp_path / "out")[1][1][0][0] == ("inside" if "inner" in typed else "outside")

    # This recipe reads the labels, so replay has to find them again.
    augmill("run", {"pipeline": [{"op": "copy_paste", "boxes": True}]}, "a.zip", "mixed", *flags, cwd=tmp_path)
    made = next((tmp_path / "mixed").rglob("1*.jpg"))
    augmill("replay", tmp_path / "mixed", made, "--input", tmp_path / "a.zip", "-o", tmp_path / "again.jpg")
    assert (tmp_path / "again.jpg").read_bytes() == made.read_bytes()


def test_input_may_lie_inside_an_archive(output_of, tmp_path):
    files = under("one/", dataset()) | under("two/", dataset("voc"))
    folder, archive = write(tmp_path / "set", files), make_zip(tmp_path / "a.zip", under("set/", files))
    for inner in "one/data.yaml", "two", "one/train/images", "two/val/images/photo5.jpg":
        assert output_of(archive / inner) == output_of(archive / "set" / inner) == output_of(folder / inner)


def test_the_command_of_a_refusal_runs(augmill, tmp_path):
    archive = make_zip(tmp_path / "a.zip", under("set/", dataset() | {"extra.ppm": b"P6"}))
    augmill(*printed_command(augmill("run", FLIP, archive, tmp_path / "out", code=2)))


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz"])
def test_every_command(augmill, output_of, tmp_path, name):
    files = under("set/", dataset())
    folder, archive, out = write(tmp_path, files) / "set", pack(tmp_path / name, files), tmp_path / "out"
    assert summary(augmill("inspect", archive, "--json")) == summary(augmill("inspect", folder, "--json"))
    for source in folder, archive:
        augmill("preview", FLIP, source, "-o", tmp_path / f"{source.name}.png")
    assert (tmp_path / f"{name}.png").read_bytes() == (tmp_path / "set.png").read_bytes()
    augmill("run", FLIP, archive, out, "--dry-run")
    assert not out.exists()

    for shard in range(2):
        augmill("run", FLIP, archive, out, f"--shard={shard}/2")
    augmill("merge", out)
    assert tree(out) == output_of(folder)
    made = next(out.rglob("photo1*.jpg"))
    augmill("replay", out, made, "--input", archive, "-o", tmp_path / "again.jpg")
    assert (tmp_path / "again.jpg").read_bytes() == made.read_bytes()
    augmill("replay", out, made, "--input", archive, "-o", archive, code=2)

    assert summary(augmill("run", FLIP, archive, out, "--json"))["written"] == 0
    pack(archive, files | {"set/train/images/photo1.jpg": photo(11)})
    assert summary(augmill("run", FLIP, archive, out, "--json"))["written"] == 1


def test_headers_and_tiles_of_large_deflated_members(augmill, tmp_path):
    noise = np.random.default_rng(0).integers(0, 64, (400, 400, 3), np.uint8)
    files = {f"{kind}.{kind.lower()}": encoded(noise, kind) for kind in ("PNG", "TIFF", "BMP")}
    tiles = {"tile": {"width": 256, "height": 256}, "output": {"format": "jpeg"}, "pipeline": []}
    for source in write(tmp_path / "set", files), make_zip(tmp_path / "a.zip", files):
        augmill("run", tiles, source, tmp_path / f"from {source.stem}")
    assert tree(tmp_path / "from a") == tree(tmp_path / "from set")


def zip_link(path, name, target):
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    with zipfile.ZipFile(make_zip(path, PHOTOS), "a") as archive:
        archive.writestr(member, target)
    return path


def info_zip(folder, *flags):
    write(folder / "set", PHOTOS | {"notes.md": random.Random(0).randbytes(100_000)})
    subprocess.run(["zip", "-qr", *flags, "a.zip", "set"], cwd=folder, check=True)
    return folder / "a.zip"


def tar_of_zeros(path, size):
    """Cut short, because the refusal has to come before the zeros are read."""
    member = tarfile.TarInfo("zeros.jpg")
    member.size = size
    path.write_bytes(gzip.compress(member.tobuf(tarfile.GNU_FORMAT) + bytes(1 << 20)))
    return path


def links_that_multiply(path):
    links = [link(f".{level}/more/{name}", f"../../.{level + 1}/more") for level in range(30) for name in "ab"]
    return make_tar(path, PHOTOS, link("start", ".0/more"), *links)


REFUSED = {
    "truncated zip": (lambda to: edit(pack(to / "a.zip", PHOTOS), lambda data: data[:-30]), "truncated"),
    "truncated tar": (lambda to: edit(pack(to / "a.tar", PHOTOS), lambda data: data[:1000]), "truncated"),
    "tar cut between members": (
        lambda to: edit(pack(to / "a.tar", PHOTOS), lambda data: data[: data.index(b"dog/3.jpg")]),
        "truncated",
    ),
    "tar with a hole": (
        lambda to: edit(pack(to / "a.tar", PHOTOS), lambda data: bytes(1024).join(data.split(b"dog/3.jpg"))),
        "end marker",
    ),
    "tar header": (lambda to: edit(pack(to / "a.tar", PHOTOS), lambda data: data.replace(b"dog/", b"cow/")), "header"),
    "truncated gzip": (lambda to: edit(pack(to / "a.tgz", PHOTOS), lambda data: data[:-4]), "truncated"),
    "gzip checksum": (lambda to: edit(pack(to / "a.tgz", PHOTOS), lambda data: data[:-8] + bytes(8)), "damaged"),
    "empty": (lambda to: write(to, {"a.zip": b""}) / "a.zip", "is empty"),
    "web page": (lambda to: write(to, {"a.zip": "<html>Sign in</html>"}) / "a.zip", "not a zip"),
    "encrypted": (lambda to: info_zip(to, "-P", "secret"), "is encrypted"),
    "split": (lambda to: info_zip(to, "-s", "64k"), "several parts"),
    "Deflate64": (lambda to: patch_zip(pack(to / "a.zip", PHOTOS), "dog/3.jpg", 10, "<H", 9), "Deflate64"),
    "false size": (lambda to: patch_zip(pack(to / "a.zip", PHOTOS), "dog/3.jpg", 24, "<I", 2_000_000_000), "dog/3.jpg"),
    "parent": (lambda to: pack(to / "a.zip", PHOTOS | {"cat/../../x.jpg": b""}), "cat/../../x.jpg leads outside"),
    "parent by backslash": (lambda to: pack(to / "a.zip", PHOTOS | {"..\\x.jpg": b""}), "x.jpg leads outside"),
    "absolute": (lambda to: pack(to / "a.tar", PHOTOS | {"/x.jpg": b""}), "/x.jpg leads outside"),
    "link in zip": (lambda to: zip_link(to / "a.zip", "x.jpg", "../x.jpg"), "link x.jpg leads outside"),
    "link in tar": (lambda to: make_tar(to / "a.tar", PHOTOS, link("x", str(to))), "link x leads outside"),
    "link through a link": (
        lambda to: make_tar(to / "a.tar", PHOTOS, link("cat/up", ".."), link("x", "cat/up/..")),
        "link x leads outside",
    ),
    "hard link": (lambda to: make_tar(to / "a.tar", PHOTOS, link("x", "../y", tarfile.LNKTYPE)), "x leads outside"),
    "links that multiply": (lambda to: links_that_multiply(to / "a.tar"), "too many times"),
    "large member": (lambda to: tar_of_zeros(to / "a.tgz", 9 << 30), "zeros.jpg is too large"),
    "bomb": (lambda to: tar_of_zeros(to / "a.tgz", 1 << 30), "expands"),
    "7z": (lambda to: write(to, {"a.7z": b"7z"}) / "a.7z", "Unpack it"),
    "xz": (lambda to: write(to, {"a.tar.xz": b"\xfd7zXZ"}) / "a.tar.xz", "Unpack it"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(augmill, tmp_path, name):
    make, cause = REFUSED[name]
    done = augmill("run", FLIP, archive := make(tmp_path), tmp_path / "out", code=2)
    assert f"{archive}: " in done.stderr
    assert cause in done.stderr.replace(str(tmp_path), "")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("size", "cause"), [(3 << 30, "too large"), (2 << 20, "stated size")])
def test_a_member_that_expands_too_far_fails_alone(augmill, tmp_path, size, cause):
    archive = make_zip(tmp_path / "a.zip", PHOTOS | {"dog/big.jpg": random.Random(0).randbytes(7 << 19)})
    patch_zip(archive, "dog/big.jpg", 24, "<I", size)
    done = augmill("run", FLIP, archive, tmp_path / "out", "-j1", code=1, preexec_fn=limit_memory)
    assert "dog/big.jpg" in done.stderr
    assert cause in done.stderr
    assert len(list(tmp_path.glob("out/*/*.jpg"))) == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_member_with_a_wrong_checksum_is_named(augmill, tmp_path, kind):
    files = dataset(kind)
    for number, name in enumerate(name for name in files if "photo" not in name or "photo1" in name):
        archive = patch_zip(make_zip(tmp_path / "a.zip", files, 8 * (number % 2)), name, 16, "<I", 1)
        done = augmill("run", FLIP, archive, tmp_path / f"out{number}", code=None)
        assert done.returncode in (1, 2), name
        assert name in done.stderr
        assert "checksum" in done.stderr


def test_a_full_temporary_folder_is_named(augmill, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    done = augmill(
        *("run", FLIP, pack(tmp_path / "a.tgz", PHOTOS), tmp_path / "out"),
        code=3,
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert str(scratch) in done.stderr
    assert "TMPDIR" in done.stderr
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("extension", ["tar", "tar.gz"])
def test_more_shards_than_descriptors_in_a_folder_or_an_archive(output_of, tmp_path, extension):
    def limit_descriptors():
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # Each thread has a shard open while it lists it.
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    def run(source):
        return output_of(source, "--to=folders", preexec_fn=limit_descriptors)

    (folder := tmp_path / "set").mkdir()
    for number in range(40):
        sample = {f"{number}.jpg": photo(number), f"{number}.cls": str(number % 2)}
        make_tar(folder / f"train-{number:06}.{extension}", sample)
    wanted = run(folder)
    assert sum(name.endswith(".jpg") for name in wanted) == 40
    for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
        assert run(make_zip(tmp_path / "a.zip", tree(folder), method)) == wanted
    assert run(make_tar(tmp_path / "a.tgz", tree(folder))) == wanted
