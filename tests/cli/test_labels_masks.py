"""PNG masks: the stored sample is the label."""

import io
import json
import struct
import zlib

import numpy as np
import pytest
from label_tools import FLIP, coco_document, crop, pixels, put, recipe, rows, summary, tree
from PIL import Image, ImageFilter

TURN = {"op": "affine", "rotate": 30, "fill_value": 99}
BLOCKS = np.kron(np.random.default_rng(0).integers(0, 2, (6, 8)), np.ones((8, 8))).astype(np.uint8)


def png(samples, depth, color_type, **chunks):
    """A PNG of exactly this kind, which Pillow cannot always write."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    bits = (samples.reshape(len(samples), -1, 1).astype(int) >> np.arange(depth)[::-1]) & 1
    lines = b"".join(b"\0" + np.packbits(line.ravel()).tobytes() for line in bits)
    header = struct.pack(">IIBBBBB", samples.shape[1], samples.shape[0], depth, color_type, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(lines), "IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(name.encode(), data) for name, data in parts.items())


def stored(file):
    """The chunks of a PNG but for its pixels, and its rows as they are stored."""
    data, chunks, at = file.read_bytes() if hasattr(file, "read_bytes") else file, {}, 8
    while at < len(data):
        (size,) = struct.unpack_from(">I", data, at)
        name = data[at + 4 : at + 8].decode()
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + size]
        at += size + 12
    (height,) = struct.unpack_from(">I", chunks["IHDR"], 4)
    lines = np.frombuffer(zlib.decompress(chunks.pop("IDAT")), np.uint8).reshape(height, -1).copy()
    assert set(lines[:, 0]) <= {0, 2}  # No filter, or differences from the row above.
    for y in range(1, height):
        lines[y, 1:] += lines[y - 1, 1:] * (lines[y, 0] == 2)
    return chunks, lines[:, 1:].tolist()


@pytest.fixture
def masks(augmill, tmp_path):
    """Run a recipe on one image with this mask. Returns the mask's new file, and the finished process."""

    def run(mask, steps, name="a.png", image=(64, 48), code=0):
        put(tmp_path / "images/sub/a.webp" if isinstance(image, tuple) else tmp_path / "images/sub/a.png", image)
        put(tmp_path / "masks/sub" / name, mask)
        folders = (tmp_path / "images", tmp_path / "out", "--masks", tmp_path / "masks")
        return tmp_path / "out/masks/sub/a.png", augmill("run", steps, *folders, "--json", "--overwrite", code=code)

    return run


@pytest.mark.parametrize(
    ("depth", "color_type", "channels", "chunks"),
    [
        (1, 0, 1, {}),
        (4, 0, 1, {"tRNS": b"\0\3"}),
        (16, 0, 1, {}),
        (2, 3, 1, {"PLTE": bytes(range(12))}),
        (8, 3, 1, {"PLTE": bytes(range(30)), "tRNS": b"\0\x80"}),
        (8, 4, 2, {}),
        (8, 2, 3, {"tRNS": b"\0\1\0\2\0\3"}),
        (16, 6, 4, {}),
    ],
)
def test_every_kind_of_png_keeps_its_samples_and_its_chunks(masks, depth, color_type, channels, chunks):
    samples = np.random.default_rng(depth).integers(0, 1 << depth, (48, 64, channels))
    file, _ = masks(
        png(samples, depth, color_type, gAMA=b"\0\1\0\0", **chunks), recipe(FLIP, labels={"mask_fill": 255})
    )
    assert stored(file) == stored(png(samples[:, ::-1], depth, color_type, **chunks))


def test_a_warp_invents_no_class(masks):
    file, done = masks(BLOCKS * 10, recipe({"op": "affine", "rotate": 17, "scale": 1.3}, labels={"mask_fill": 3}))
    assert set(np.unique(pixels(file))) - {3} == {0, 10}
    assert summary(done)["warnings"] == []


def test_colour_steps_leave_the_mask_alone(masks, tmp_path):
    steps = [
        {"op": "brightness_contrast", "brightness": 30, "contrast": 1.2},
        {"op": "hsv", "value": 0.5},
        {"op": "gaussian_blur"},
    ]
    file, _ = masks(BLOCKS, recipe(*steps))
    assert file.read_bytes() == (tmp_path / "masks/sub/a.png").read_bytes()


def test_empty_corners_hold_the_fill(masks, tmp_path):
    file, _ = masks(png(BLOCKS, 1, 3, PLTE=b"\0\0\0\1\2\3"), recipe(TURN, labels={"mask_fill": 255}))
    assert (pixels(file)[0, 0], set(np.unique(pixels(file)))) == (255, {0, 1, 255})
    assert Image.open(file).getpalette()[3:6] + Image.open(file).getpalette()[-3:] == [1, 2, 3, 224, 224, 192]
    assert pixels(tmp_path / "out/images/sub/a.png")[0, 0].tolist() == [99] * 3
    assert pixels(masks(png(BLOCKS, 16, 0), recipe(TURN, labels={"mask_fill": 258}))[0])[0, 0] == 258
    assert "mask_fill" in masks(BLOCKS, recipe(TURN, labels={"mask_fill": 258}), code=1)[1].stderr


@pytest.mark.parametrize("fill_mode", ["constant", "nearest", "wrap", "mirror", "reflect"])
def test_a_mask_is_sampled_as_a_image_is_with_nearest(masks, tmp_path, fill_mode):
    noise = np.random.default_rng(2).integers(0, 256, (48, 64), np.uint8)
    warp = {"interpolation": "nearest", "fill_mode": fill_mode}
    steps = [
        FLIP,
        {"op": "resize", "width": 32, "height": 60, "interpolation": "nearest"},
        {"op": "pad", "left": 40, "top": 3, "fill_mode": fill_mode},
        {"op": "affine", "rotate": 20, "scale": 0.6, **warp},
        {"op": "elastic", **warp},
        crop(3, 2, 60, 50),
        {"op": "perspective", "distortion": 0.3, **warp},
    ]
    file, _ = masks(noise, recipe(*steps, exact=True), image=noise)
    assert np.mean(pixels(file) == pixels(tmp_path / "out/images/sub/a.png")) > 0.99


def test_a_mask_is_rounded_once(masks):
    file, _ = masks(
        BLOCKS, recipe({"op": "resize", "width": 23, "height": 17}, {"op": "resize", "width": 64, "height": 48})
    )
    assert np.array_equal(pixels(file), BLOCKS)


def test_a_mask_that_is_missing_damaged_or_of_another_size_fails_its_image(masks):
    assert "sub/other.png" in masks(BLOCKS, recipe(), name="other.png", code=2)[1].stderr
    assert "the mask is 64x40, but its image is 64x48" in masks(BLOCKS[:40], recipe(), code=1)[1].stderr
    assert "sub/a.png" in masks(png(BLOCKS, 8, 0)[:-40], recipe(), code=1)[1].stderr


def test_jpeg_noise_and_soft_edges_are_cut_half_way(masks, tmp_path):
    file, done = masks(BLOCKS * 255, recipe(FLIP), name="a.jpg")
    assert np.array_equal(pixels(file), BLOCKS[:, ::-1] * 255) and summary(done)["warnings"] == []
    (tmp_path / "masks/sub/a.jpg").unlink()
    soft = Image.fromarray(BLOCKS.repeat(2, 0).repeat(2, 1)[:48, :64] * 255).rotate(10, Image.Resampling.BILINEAR)
    soft = soft.filter(ImageFilter.BoxBlur(0.3))
    file, _ = masks(soft, recipe(FLIP))
    assert np.array_equal(pixels(file), (np.asarray(soft)[:, ::-1] > 127) * 255)


def test_faint_noise_in_a_png_that_was_a_jpeg_is_removed(masks, tmp_path):
    disc = (np.hypot(*(np.mgrid[:48, :64] - 24)) < 15).astype(np.uint8) * 255
    Image.fromarray(disc).save(tmp_path / "disc.jpg", quality=100)
    assert len(np.unique(pixels(tmp_path / "disc.jpg"))) > 2
    assert np.array_equal(pixels(masks(pixels(tmp_path / "disc.jpg"), recipe(FLIP))[0]), disc[:, ::-1])


def test_the_colours_of_a_jpeg_become_those_of_the_legend(augmill, tmp_path):
    y, x = np.mgrid[:96, :128]
    ids = np.maximum(2 * (np.hypot(x - 40, y - 48) < 25), np.hypot(x - 85, y - 48) < 22)
    mask = np.array([(0, 0, 0), (128, 64, 128), (64, 0, 128)], np.uint8)[ids]
    put(tmp_path / "in/images/a.png", (128, 96))
    put(tmp_path / "in/masks/a.jpg", mask)
    # A blend of Road and Void is nearest to Arch.
    put(tmp_path / "in/class_dict.csv", "name,r,g,b\nCar,64,0,128\nRoad,128,64,128\nArch,64,0,64\nVoid,0,0,0")
    augmill("convert", tmp_path / "in", tmp_path / "out", "--to", "masks")
    result = pixels(tmp_path / "out/masks/train/a.png")
    assert np.array_equal(np.unique(result.reshape(-1, 3), axis=0), np.unique(mask.reshape(-1, 3), axis=0))
    assert (result == mask).all(axis=2).mean() > 0.99


@pytest.mark.parametrize("levels", [(0, 1, 2), (0, 128, 255)])
def test_a_jpeg_mask_of_more_levels_fails_without_a_legend(masks, levels):
    mask = np.tile(np.repeat(np.array(levels, np.uint8), [21, 21, 22]), (48, 1))
    assert "a.jpg: the mask has JPEG noise" in masks(mask, recipe(FLIP), name="a.jpg", code=1)[1].stderr


def test_a_mask_is_turned_by_its_own_exif_orientation(masks):
    exif, file = Image.Exif(), io.BytesIO()
    exif[274] = 3
    Image.fromarray(BLOCKS).save(file, "PNG", exif=exif)
    assert np.array_equal(pixels(masks(file.getvalue(), recipe(FLIP))[0]), BLOCKS[::-1])


@pytest.mark.parametrize("folder", ["in", "in/masks"])
def test_masks_inside_the_input_are_not_taken_for_images(augmill, tmp_path, folder):
    put(tmp_path / "in/a.jpg", (64, 48))
    put(tmp_path / folder / "a.png", BLOCKS)
    augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", "--masks", tmp_path / folder)
    assert sorted(tree(tmp_path / "out")) == ["images/a.jpg", "manifest.jsonl", "masks/a.png"]


def test_masks_go_beside_other_formats(augmill, tmp_path):
    put(tmp_path / "in/images/train/a.png", (64, 48))
    put(tmp_path / "in/labels/train/a.txt", "0 0.25 0.5 0.2 0.4")
    put(tmp_path / "masks/train/a.png", BLOCKS)
    document = json.dumps(coco_document([{"bbox": [1, 2, 3, 4]}], (64, 48), names=["train/a.png"]))
    flags = ("--masks", tmp_path / "masks")
    augmill("run", recipe(FLIP), put(tmp_path / "in/data.yaml", "train: images/train"), tmp_path / "yolo", *flags)
    augmill(
        "run",
        recipe(FLIP),
        tmp_path / "in/images",
        tmp_path / "coco",
        *flags,
        "--annotations",
        put(tmp_path / "a.json", document),
    )
    assert rows(tmp_path / "yolo/labels/train/a.txt")[0][1] == 0.75
    assert json.loads((tmp_path / "coco/annotations.json").read_text())["annotations"][0]["bbox"][0] == 60
    for out in ("yolo", "coco"):
        assert np.array_equal(pixels(tmp_path / out / "masks/train/a.png"), BLOCKS[:, ::-1])


def test_a_png_beside_the_masks_is_a_image_unless_it_is_named_for_one(augmill, tmp_path):
    for name in ("a.jpg", "b.png", "alone.png"):
        put(tmp_path / "in" / name, (64, 48))
    for name in ("a_mask.png", "b_mask.png"):
        put(tmp_path / "in" / name, BLOCKS)
    done = augmill("run", recipe(FLIP), tmp_path / "in", tmp_path / "out", "--masks", tmp_path / "in", "--json", code=1)
    assert [failure["input"] for failure in summary(done)["failures"]] == ["alone.png"]
    assert sorted(tree(tmp_path / "out/images")) == ["a.png", "b.png"]
    for name in ("a.png", "b.png"):
        assert np.array_equal(pixels(tmp_path / "out/masks" / name), BLOCKS[:, ::-1])
