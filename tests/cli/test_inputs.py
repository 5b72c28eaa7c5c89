"""Finding inputs: hidden files, links, odd names, and images that are too large."""

import json
import os
import resource
import struct
import subprocess
import sys

import pytest
from runs import ROTATE, counts, images, make_images, manifest, save_noise, tree

plain_build = pytest.mark.skipif("AUGMILL_SANITIZER" in os.environ, reason="sanitizers reserve memory of their own")


def address_cap(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


def test_clutter_is_ignored(augmill, tmp_path):
    for name in "a.jpg", ".dotted.jpg", "._a.jpg", ".cache/b.jpg", "Thumbs.db", "notes.txt":
        save_noise(tmp_path / "in" / name, format="JPEG")
    augmill("run", ROTATE, tmp_path / "in", tmp_path / "out", "--strict")
    assert set(images(tmp_path / "out")) == {"a.jpg"}


def test_finding_nothing_is_explained(augmill, tmp_path):
    assert "No such file" in augmill("run", ROTATE, tmp_path / "in", tmp_path / "out", code=2).stderr
    (tmp_path / "in").mkdir()
    assert "no images were found" in augmill("run", ROTATE, tmp_path / "in", tmp_path / "out", code=2).stderr
    save_noise(tmp_path / "in/a.CR2", format="JPEG")
    assert "a.CR2" in augmill("run", ROTATE, tmp_path / "in", tmp_path / "out", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_links_are_followed_but_not_round_a_loop(augmill, tmp_path):
    photos = save_noise(tmp_path / "in/sub/a.jpg").parents[1]
    other = save_noise(tmp_path / "other/b.jpg")
    for link, target in {"sub/up": photos, "self": ".", "more": other.parent, "c.jpg": other, "lost": "x"}.items():
        (photos / link).symlink_to(target)
    assert "lost: this is a broken link" in augmill("run", ROTATE, photos, tmp_path / "out", code=2).stderr
    augmill("run", ROTATE, photos, tmp_path / "out", "--ignore", "lost")
    assert set(images(tmp_path / "out")) == {"sub/a.jpg", "more/b.jpg", "c.jpg"}


def test_what_is_no_file_is_reported_and_never_hangs(augmill, tmp_path):
    photos = save_noise(tmp_path / "in/good.jpg").parent
    os.mkfifo(photos / "fifo.jpg")
    for link, target in {"dangling.jpg": "nothing", "loop.jpg": "loop.jpg", "device.jpg": "/dev/zero"}.items():
        (photos / link).symlink_to(target)
    with open(photos / "huge.jpg", "wb") as sparse:
        sparse.truncate(3 << 30)
    done = augmill("run", ROTATE, photos, tmp_path / "out", "--json", code=1)
    failed = [failure["input"] for failure in counts(done, "failures")[0]]
    assert failed == ["dangling.jpg", "device.jpg", "fifo.jpg", "huge.jpg", "loop.jpg"]
    assert set(images(tmp_path / "out")) == {"good.jpg"}


def test_the_output_is_never_searched(augmill, tmp_path):
    photos = make_images(tmp_path / "in", 3)
    augmill("run", ROTATE, photos, photos / "out")
    (photos / "shortcut").symlink_to("out/a")
    assert counts(augmill("run", ROTATE, photos, photos / "out", "--json"), "inputs", "skipped") == (3, 3)


ODD_NAMES = [b"a b", b"new\nline", b"line\n  indented", b"\x1b[31mred", b'q"uo\\te', b"\\udc80", b'x,"steps":[', b"-v"]
ODD_NAMES += [b"caf\xe9", b"\xff\xfe", b"\xed\xa0\x80", b"\xc0\xaf", b"\xe2\x82"]  # Not UTF-8.
ODD_NAMES += [name.encode() for name in ("猫", "🐈", "\u009b31m", "\u2028", "{}%s")]


def test_any_name_survives_the_manifest(augmill, tmp_path):
    names = sorted(name + b"/" + name + b".jpg" for name in ODD_NAMES)
    for name in names:
        save_noise(tmp_path / "in" / os.fsdecode(name))
    call = ["run", ROTATE, tmp_path / "in", tmp_path / "out", "--json"]
    augmill(*call)
    assert [os.fsencode(record["output"]) for record in manifest(tmp_path / "out")[1]] == names
    assert sorted(map(os.fsencode, images(tmp_path / "out"))) == names
    assert counts(augmill(*call), "written", "skipped", "stale") == (0, len(names), 0)

    for name in names[1:]:
        (tmp_path / "in" / os.fsdecode(name)).unlink()
    assert counts(augmill(*call, "--prune"), "pruned") == (len(names) - 1,)


def test_control_characters_never_reach_the_terminal(augmill, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ODD_NAMES:
        (tmp_path / "in" / os.fsdecode(name + b".jpg")).touch()
    done = augmill("run", ROTATE, tmp_path / "in", tmp_path / "out", "--json", code=1)
    lines = done.stderr.removesuffix("\n").split("\n")
    assert sum(line.startswith("augmill: ") for line in lines) == len(ODD_NAMES) == len(lines) - 2
    assert all(line.isprintable() and "\ufffd" not in line for line in lines)
    failed = {os.fsencode(failure["input"]) for failure in counts(done, "failures")[0]}
    assert failed == {name + b".jpg" for name in ODD_NAMES}


def test_a_name_that_would_grow_too_long_fails_alone(augmill, tmp_path):
    photos = make_images(tmp_path / "in", 1)
    save_noise(photos / ("x" * 251 + ".jpg"))
    assert "255 bytes" in augmill("run", ROTATE, photos, tmp_path / "out", "--copies", 2, code=1).stderr
    assert len(images(tmp_path / "out")) == 2


def test_max_pixels_holds_for_what_is_read_and_what_is_made(augmill, tmp_path):
    photo = save_noise(tmp_path / "a.jpg", size=(20, 10))
    augmill("run", ROTATE, photo, tmp_path / "at", "--max-pixels", 200)
    assert "--max-pixels" in augmill("run", ROTATE, photo, tmp_path / "in", "--max-pixels", 199, code=1).stderr
    enlarge = {"pipeline": [{"op": "resize", "width": 40}]}
    assert "40x20" in augmill("run", enlarge, photo, tmp_path / "made", "--max-pixels", 799, code=1).stderr


@pytest.mark.parametrize(("extension", "most"), [("jpg", 65500), ("png", 1_000_000), ("webp", 16383)])
def test_a_side_too_long_for_the_format_is_refused_before_any_pixel(augmill, tmp_path, extension, most):
    photo = save_noise(tmp_path / f"a.{extension}")
    recipe = {"pipeline": [{"op": "pad", "right": most - 24}]}
    augmill("run", recipe, photo, tmp_path / "out", "--dry-run")
    done = augmill("run", recipe, photo, tmp_path / "out", "--dry-run", "--set", "/pipeline/0/left=1", code=1)
    assert f"sides may be at most {most}" in done.stderr


@plain_build
def test_more_outputs_than_memory_can_list_are_refused(augmill, tmp_path):
    photos = make_images(tmp_path / "in", 60)
    done = augmill("run", ROTATE, photos, tmp_path / "out", "--copies", 10**6, code=3, preexec_fn=address_cap(2048))
    assert "60000000 outputs" in done.stderr
    assert not (tmp_path / "out").exists()


def test_an_output_named_as_a_image_is_taken_for_a_slip(augmill, tmp_path):
    photo = save_noise(tmp_path / "a.jpg")
    assert "OUTPUT must be a folder" in augmill("run", ROTATE, photo, tmp_path / "b.jpg", code=2).stderr
    assert not (tmp_path / "b.jpg").exists()
    for name in "b.jpg/", "b.jpg":
        augmill("run", ROTATE, photo, name, cwd=tmp_path)
    assert set(images(tmp_path / "b.jpg")) == {"a.jpg"}


@plain_build
def test_a_giant_header_fails_one_file_under_an_address_cap(augmill, tmp_path):
    photos = make_images(tmp_path / "in", 3)
    data = (photos / "a/0.jpg").read_bytes()
    sides = data.index(b"\xff\xc0") + 5
    (photos / "giant.jpg").write_bytes(data[:sides] + struct.pack(">HH", 65000, 65000) + data[sides + 4 :])
    done = augmill("run", ROTATE, photos, tmp_path / "out", "-j", 2, code=1, preexec_fn=address_cap(2048))
    assert "65000x65000" in done.stderr
    assert len(images(tmp_path / "out")) == 3


@plain_build
def test_running_out_of_memory_fails_one_image(augmill, tmp_path):
    photos = make_images(tmp_path / "in", 3)
    save_noise(photos / "a/thin.jpg", size=(1, 60000))
    recipe = {"pipeline": [{"op": "pad", "right": 8000}]}
    call = ["run", recipe, photos, tmp_path / "out", "-j", 1, "--max-pixels", 10**9]
    done = augmill(*call, code=1, preexec_fn=address_cap(1024))
    assert "a/thin.jpg: " in done.stderr
    assert "not enough memory" in done.stderr
    assert len(images(tmp_path / "out")) == 3


@plain_build
def test_large_images_queue_for_memory(program, tmp_path):
    photos = make_images(tmp_path / "in", 6)
    recipe = tmp_path / "recipe.json"
    recipe.write_text(json.dumps({"pipeline": [{"op": "pad", "width": 5000, "height": 5000}]}))

    def peak_megabytes(output, memory):
        # A child's peak starts from its parent's size, so a small interpreter stands between it and pytest.
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [program, "run", recipe, photos, output, "-j", "6", "--max-memory", memory]
        return int(subprocess.check_output([sys.executable, "-c", measure, *command])) >> 10

    queued, at_once = peak_megabytes(tmp_path / "queued", "0.1GiB"), peak_megabytes(tmp_path / "at_once", "8g")
    assert queued + 150 < at_once  # Each image in progress takes 100 MB.
    assert tree(tmp_path / "queued") == tree(tmp_path / "at_once")
