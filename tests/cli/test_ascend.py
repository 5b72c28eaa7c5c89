"""--device ascend, through the test double of CANN. Nothing here runs on a real device."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from deep_tools import assert_same, load, samples, save
from label_tools import coco_document, put
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "samples" / "photos"
COLOUR = {"op": "hsv", "hue": [-20, 20], "saturation": [0.6, 1.4], "value": [0.6, 1.4]}
HEADLINE = [
    {"op": "resize", "width": 96, "height": 64},
    COLOUR,
    {"op": "affine", "rotate": [-20, 20], "scale": [0.8, 1.2], "fill_mode": "reflect"},
    {"op": "gaussian_blur", "sigma": [0.5, 2]},
    {"op": "elastic"},
]
DETECTION = [
    {"op": "resize", "width": 96, "height": 96, "fit": "pad", "fill_value": 114},
    {"op": "affine", "rotate": [-10, 10], "translate_x": [-0.1, 0.1], "fill_value": 114},
    {"op": "flip", "p": 0.5},
    COLOUR,
]
OTHERS = [
    {"op": "random_resized_crop", "width": 64, "height": 64, "interpolation": "lanczos3"},
    {"op": "perspective", "distortion": 0.3, "fill_mode": "wrap"},
    {"op": "channel_shuffle"},
    {"op": "grayscale"},
]
DVPP_STEPS = ["crop", "pad", "flip", "resize", "affine", "blur", "hue", "value", "grayscale"]


@pytest.fixture
def double(program, tmp_path):
    """The environment in which the program finds the double; tests/cann_double/control.hpp lists the settings."""

    def environment(settings="", layout="classic"):
        return os.environ | {
            "ASCEND_HOME_PATH": str(program.parent / "cann_double" / layout),
            "CANN_DOUBLE": f"report={tmp_path / 'counts.json'} {settings}",
        }

    return environment


@pytest.fixture
def run(augmill, double, tmp_path):
    """Run a pipeline on the double, and return the summary."""

    def call(pipeline, source, *flags, settings="", device="ascend", output="out", code=0, **recipe):
        arguments = ({"pipeline": pipeline, **recipe}, source, tmp_path / output, "--json", "--device", device)
        return json.loads(augmill("run", *arguments, *flags, env=double(settings), code=code).stdout)

    return call


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def noise(seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (48, 64, 3), dtype=np.uint8))


def images(root):
    files = (file for file in root.rglob("*") if file.suffix in (".jpg", ".png"))
    return {file.relative_to(root): np.asarray(Image.open(file), dtype=int) for file in files}


def largest_difference(first, second):
    first, second = images(first), images(second)
    assert first
    assert first.keys() == second.keys()
    return max(np.abs(first[name] - second[name]).max() for name in first)


def counts(tmp_path):
    return json.loads((tmp_path / "counts.json").read_text())


def without(program, tmp_path, library):
    """An installation that lacks one library."""
    (tmp_path / "partial" / "lib64").mkdir(parents=True)
    for file in (program.parent / "cann_double" / "split" / "lib64").iterdir():
        if file.name != library:
            (tmp_path / "partial" / "lib64" / file.name).symlink_to(file)
    return tmp_path / "partial"


@pytest.mark.parametrize("pipeline", [HEADLINE, DETECTION, OTHERS], ids=["headline", "detection", "others"])
def test_a_recipe_means_the_same_on_the_device(run, tmp_path, pipeline):
    recipe = {"copies": 2, "input": {"mode": "rgb"}}
    for device in ("cpu", "ascend"):
        summary = run(
            pipeline, SAMPLES, "--exact", "--set", "/output/format=png", device=device, output=device, **recipe
        )
    assert summary["on_cpu"] == {"encode: not a JPEG": 12}
    assert largest_difference(tmp_path / "cpu", tmp_path / "ascend") <= 4
    drawn = [
        [json.loads(line)["steps"] for line in (tmp_path / device / "manifest.jsonl").read_text().splitlines()[1:]]
        for device in ("cpu", "ascend")
    ]
    assert drawn[0] == drawn[1]


@pytest.mark.parametrize("kind", ["yolo", "coco", "masks"])
def test_labels_are_the_same_files_on_the_device(run, folder, tmp_path, kind):
    shapes = SAMPLES.parent / "shapes"
    noise().save(folder / "a.jpg")
    polygond = {"bbox": [10, 8, 40, 30], "segmentation": [[10, 8, 50, 12, 30, 38]], "area": 560, "iscrowd": 0}
    coco = put(tmp_path / "coco.json", json.dumps(coco_document([polygond], (64, 48), names=["a.jpg"])))
    source, pattern, count, warped = {
        "yolo": ([shapes / "data.yaml"], "labels/train/*.txt", 8, 8),
        "coco": ([folder, "--annotations", coco], "annotations.json", 1, 2),
        "masks": ([shapes / "images" / "val", "--masks", shapes / "masks" / "val"], "masks/*.png", 4, 4),
    }[kind]
    pipeline = [*DETECTION, {"op": "perspective", "distortion": 0.2}, {"op": "elastic"}]
    labels = {}
    for device in ("cpu", "ascend"):
        summary = run(pipeline, *source, device=device, output=device, copies=2)
        output = tmp_path / device
        labels[device] = {file.relative_to(output): file.read_bytes() for file in output.glob(pattern)}
    assert summary["on_device"]["warp"] == 3 * warped
    assert len(labels["cpu"]) == count
    assert len(set(labels["cpu"].values())) == count  # No two copies are alike, so the labels did move.
    assert labels["ascend"] == labels["cpu"]


def test_jpegs_stay_on_the_devices_from_decode_to_encode(run, folder, tmp_path):
    run([], SAMPLES / "animals", "--dry-run", device="ascend:0,1")
    start_up = counts(tmp_path)
    for index in range(8):
        noise(index).save(folder / f"{index}.jpg")
    summary = run(HEADLINE, folder, "-j", 4, device="ascend:0,1")
    assert (summary["on_cpu"], summary["warnings"]) == ({}, [])
    assert summary["on_device"] == {"decode": 8, "resample": 8, "recolor": 8, "warp": 16, "filter": 8, "encode": 8}
    used = {name: count - start_up.get(name, 0) for name, count in counts(tmp_path).items()}
    assert (used["acldvppDecodeJpeg"], used["acldvppEncodeJpeg"], used["downloads"]) == (8, 8, 8)
    assert used["aclnnGridSampler2D"] == 16
    assert counts(tmp_path)["aclInit"] == 1


def test_every_orientation_and_awkward_file_reads_as_on_the_cpu(run, folder, tmp_path):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        noise().save(folder / f"turned{orientation}.jpg", exif=exif, comment="a comment")
    noise().convert("L").save(folder / "gray.jpg")
    noise().save(folder / "restarts.jpg", restart_marker_blocks=1)
    restarts = (folder / "restarts.jpg").read_bytes()
    (folder / "trailer.jpg").write_bytes(restarts + b"a trailer")
    (folder / "misnumbered.jpg").write_bytes(restarts.replace(b"\xff\xd3", b"\xff\xd5"))
    (folder / "unended.jpg").write_bytes(restarts[:-2])
    noise().save(folder / "progressive.jpg", progressive=True)
    noise().convert("CMYK").save(folder / "cmyk.jpg")
    noise().resize((31, 40)).save(folder / "small.jpg")
    noise().save(folder / "lossless.png")
    for device in ("cpu", "ascend"):
        summary = run(
            [{"op": "crop", "width": 30, "height": 30}],
            folder,
            "--set",
            "/output/format=png",
            device=device,
            output=device,
        )
    assert largest_difference(tmp_path / "cpu", tmp_path / "ascend") == 0
    assert summary["on_device"]["decode"] == 11
    assert summary["on_cpu"] == {
        "decode: CMYK or RGB JPEG": 1,
        "decode: a side is outside 32 to 16384 pixels": 1,
        "decode: not a JPEG": 1,
        "decode: not a plain baseline JPEG": 2,
        "decode: progressive JPEG": 1,
        "encode: not a JPEG": 17,
    }


@pytest.mark.parametrize(
    ("quirk", "routes", "step"),
    [
        ("reversed_warp", ["DVPP affine"], {"op": "affine", "rotate": 20}),
        ("half_pixel_warp", ["DVPP affine"], {"op": "affine", "scale": 1.5}),
        ("coarse_warp", ["DVPP affine"], {"op": "affine", "rotate": 20}),
        ("dvpp_overtakes", [f"DVPP {name}" for name in ("encode", *DVPP_STEPS)], {"op": "flip"}),
        ("resize_from_corner", ["DVPP resize"], {"op": "resize", "width": 90}),
        (
            "soft_bicubic",
            ["DVPP resize"],
            {"op": "resize", "width": 90, "interpolation": "bicubic", "antialias": False},
        ),
        ("swapped_reflections", ["DVPP pad"], {"op": "pad", "left": 4, "fill_mode": "mirror"}),
        ("reversed_hue", ["DVPP hue"], {"op": "hsv", "hue": 40}),
        ("grid_corners", ["warp, device grid", "warp, host grid"], {"op": "elastic"}),
        ("large_grid_corners", ["warp, device grid", "warp, host grid"], {"op": "elastic"}),
        ("bgr_decode", ["DVPP decode"], {"op": "flip"}),
        ("even_decode", ["DVPP decode"], {"op": "flip"}),
        ("encode_444", ["DVPP encode"], {"op": "flip"}),
        ("fixed_quality", ["DVPP encode"], {"op": "flip"}),
        ("no_encoded_length", ["DVPP encode"], {"op": "flip"}),
    ],
)
def test_the_start_up_test_turns_off_a_route_that_misbehaves(run, folder, tmp_path, quirk, routes, step):
    noise().save(folder / "a.jpg")
    output = {"format": "jpeg", "quality": 90} if "encode" in routes[0] else {"format": "png"}
    flags = ("--set", f"/output={json.dumps(output)}")
    summary = run([step], folder, *flags, settings=f"quirk={quirk}")
    assert re.findall('the route "(.*?)" is disabled', "\n".join(summary["warnings"])) == routes
    run([step], folder, *flags, "--exact", device="cpu", output="cpu")
    assert largest_difference(tmp_path / "cpu", tmp_path / "out") <= 1


def test_a_broken_library_of_operators_costs_only_its_routes(augmill, double, program, folder, tmp_path):
    noise().save(folder / "a.jpg")
    environment = double(layout=without(program, tmp_path, "libopapi_cv.so"))
    (tmp_path / "partial" / "lib64" / "libopapi_cv.so").write_text("damaged")
    done = augmill("run", {"pipeline": HEADLINE[:3]}, folder, tmp_path / "out", "--device", "ascend", env=environment)
    assert "CANN has no aclnnGridSampler2D" in done.stderr
    assert "libopapi_cv.so: file too short" in done.stderr
    assert "libopapi_legacy.so" not in done.stderr
    assert "1 warp: its route failed the start-up test" in done.stderr
    assert "1 recolor" in done.stderr


@pytest.mark.parametrize(
    ("settings", "device", "words"),
    [
        ("devices=0", "ascend", "CANN finds no device"),
        ("", "ascend:0,2", "there is no ascend:2: CANN finds 2"),
        ("chip=Ascend310P3", "ascend", "ascend:0 is Ascend310P3, which is not supported"),
        ("chip=Ascend910B", "ascend", "ascend:0 is Ascend910B, which is not supported"),
        ("fail=aclInit", "ascend", "aclInit returned 507899: an injected fault"),
        ("fail=aclrtSetDevice at=2", "ascend:all", "ascend:1 cannot be opened"),
        ("fail=acldvppCrop lost=1", "ascend", "ascend:0 does not work"),
        ("fail=aclCreateTensor times=9999", "ascend", "no route works"),
    ],
)
def test_a_device_that_cannot_be_used_is_exit_3(augmill, double, tmp_path, settings, device, words):
    done = augmill("run", {"pipeline": []}, SAMPLES, tmp_path / "out", "--device", device, env=double(settings), code=3)
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(Path("/usr/local/Ascend").exists() or "ASCEND_HOME_PATH" in os.environ, reason="CANN is installed")
def test_without_cann_it_says_what_it_looked_for(augmill, double, program, tmp_path):
    command = ("run", {"pipeline": []}, SAMPLES, tmp_path / "out", "--device", "ascend")
    for message in (
        augmill(*command, code=3).stderr,
        augmill("devices").stdout,
        augmill("devices", "--test", code=3).stderr,
    ):
        assert all(word in message for word in ("libascendcl.so", "/usr/local/Ascend/cann/lib64", "set_env.sh"))
    environment = double(layout=without(program, tmp_path, "libnnopbase.so"))
    assert "libnnopbase.so" in augmill(*command, env=environment, code=3).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "name", ["gpu", "ascend:", "ascend:0,", "ascend:0,0", "ascend:-1", "ascend:1x", "ascend:99999999999"]
)
def test_a_wrong_device_name_is_exit_2(augmill, tmp_path, name):
    assert (
        "is not a device"
        in augmill("run", {"pipeline": []}, SAMPLES, tmp_path / "out", "--device", name, code=2).stderr
    )


def test_a_lost_device_leaves_whole_outputs_and_a_run_that_resumes(run, augmill, double, folder, tmp_path):
    for index in range(10):
        noise(index).save(folder / f"{index}.jpg")
    run(HEADLINE, folder, output="unbroken")
    fifth = counts(tmp_path)["acldvppEncodeJpeg"] - 5
    environment = double(f"fail=acldvppEncodeJpeg at={fifth} lost=1")
    done = augmill(
        "run", {"pipeline": HEADLINE}, folder, tmp_path / "out", "--device", "ascend", "-j", 1, env=environment, code=3
    )
    assert "ascend:0 was lost: acldvppEncodeJpeg returned 507899" in done.stderr
    assert len(images(tmp_path / "out")) == 4
    summary = run(HEADLINE, folder)
    assert (summary["skipped"], summary["written"]) == (4, 6)
    assert largest_difference(tmp_path / "unbroken", tmp_path / "out") == 0


def test_an_installation_with_two_families_of_operators_works(augmill, double):
    augmill("devices", "--test", "--device", "ascend", env=double(layout="mixed"))


def test_dvpp_that_does_not_start_says_why_and_costs_only_its_routes(run):
    summary = run([{"op": "flip"}], SAMPLES, settings="fail=acldvppInit status=106100")
    assert len(summary["warnings"]) == 11
    assert all("DVPP did not start (acldvppInit returned 106100: an injected" in line for line in summary["warnings"])
    assert summary["written"] == 6


def test_an_inner_error_of_an_operator_is_not_taken_for_a_refusal(run, folder, tmp_path):
    noise().save(folder / "a.jpg")
    run([{"op": "elastic"}], folder, output="unbroken")
    last = counts(tmp_path)["aclnnGridSampler2DGetWorkspaceSize"]
    settings = f"fail=aclnnGridSampler2DGetWorkspaceSize at={last} status=561103"
    assert "warp: the device failed on this picture" in run([{"op": "elastic"}], folder, settings=settings)["on_cpu"]


def test_a_stalled_card_is_exit_3_and_the_run_resumes(run, augmill, double, folder, tmp_path):
    for index in range(4):
        noise(index).save(folder / f"{index}.jpg")
    run(HEADLINE, folder, "-j", 1, output="unbroken")
    wait = "aclrtSynchronizeStreamWithTimeout"
    environment = double(f"fail={wait} at={counts(tmp_path)[wait] - 2} times=99 status=507046")
    call = ("run", {"pipeline": HEADLINE}, folder, tmp_path / "out", "--device", "ascend", "-j", 1)
    assert "ascend:0 has not answered for 120 seconds" in augmill(*call, env=environment, code=3).stderr
    assert 0 < run(HEADLINE, folder)["skipped"] < 4
    assert largest_difference(tmp_path / "unbroken", tmp_path / "out") == 0


def test_devices_lists_the_cards(augmill, double):
    lines = augmill("devices", env=double("devices=3 chip=Ascend910_9381", "split")).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["cpu", "ascend:0", "ascend:1", "ascend:2"]
    assert "Ascend910_9381, 4096 of 4096 MiB free" in lines[1]


def test_devices_test_gives_a_verdict_on_every_documented_route(augmill, double):
    done = augmill("devices", "--test", "--device", "ascend:1", env=double("quirk=half_pixel_warp", "split"), code=1)
    rows = [re.split(r"\s{2,}", line.strip()) for line in done.stdout.splitlines()[3:]]
    assert [row[0] for row in rows if row[-1] != "ok"] == ["DVPP affine"]
    page = (SAMPLES.parents[1] / "docs" / "ascend.md").read_text()
    documented = re.findall(r"^\| `([^`]+)` \|.*\| (\d) \|$", page, re.MULTILINE)
    assert sorted(documented) == sorted((row[0], row[4]) for row in rows)


def test_deep_images_and_pairs_run_on_the_cpu_and_are_counted(run, tmp_path):
    save(tmp_path / "deep/a.tif", samples("uint16", 5))
    summary = run([{"op": "flip"}], tmp_path / "deep", "--pair", f"same={tmp_path / 'deep'}")
    assert (summary["on_cpu"], summary["on_device"]) == ({"deep image": 3, "paired image": 1}, {})
    assert_same(load(tmp_path / "out/images/a.tif"), samples("uint16", 5)[:, ::-1])
