"""Each format that augmill reads and writes, against Pillow and NumPy. JPEG's markers have unit tests."""

import csv
import io
import json
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps


def noise(channels, height=21, width=34):
    return np.random.default_rng(channels).integers(0, 256, (height, width, channels), np.uint8).squeeze()


def saved(image, kind, **options):
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return file.getvalue()


def pillow(data, mode="RGB"):
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert(mode))


def on_white(rgba):
    alpha = rgba[..., 3:] / 255
    return np.rint(rgba[..., :3] * alpha + 255 * (1 - alpha))


def chunk(name, data, crc=None):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", crc or zlib.crc32(name + data))


def png(rows, size, depth=8, color_type=2, before=b"", after=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *size, depth, color_type, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows)))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + chunk(b"IEND", b"")


def tiff(orientation, order="<", field=(3, "H"), directory=8, entries=1):
    entry = struct.pack(order + "HHI" + field[1], 0x112, field[0], 1, orientation).ljust(16, b"\0")
    return (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, directory, entries) + entry


@pytest.fixture
def read(augmill, tmp_path):
    """Decode files, all named .jpg since content decides. Gives each one's array, or the cause of its failure."""

    def call(files, **options):
        folder, out = tmp_path / "in", tmp_path / "out"
        folder.mkdir()
        for name, data in files.items():
            (folder / f"{name}.jpg").write_bytes(data)
        done = augmill("run", {"input": options, "output": {"format": "npy"}, "pipeline": []}, folder, out, code=None)
        records = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()[1:]]
        assert done.returncode == any(record["status"] != "ok" for record in records), done.stderr
        results = {r["input"][:-4]: np.load(out / r["output"]) if r["status"] == "ok" else r["error"] for r in records}
        assert results.keys() == files.keys()
        return results

    return call


@pytest.fixture
def expect_pixels(read):
    """Each case is a file and its right image."""

    def call(cases, tolerance=0, **options):
        for name, got in read({name: data for name, (data, _) in cases.items()}, **options).items():
            assert not isinstance(got, str), f"{name}: {got}"
            expected = np.atleast_3d(cases[name][1])
            assert got.shape == expected.shape, name
            assert np.abs(got.astype(int) - expected).max() <= tolerance, name

    return call


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_every_orientation_in_either_byte_order(expect_pixels, kind):
    files = {
        f"{turn}_{name}": saved(noise(3, width=width), kind, exif=b"Exif\0\0" + tiff(turn, order))
        for turn in range(1, 9)
        for name, order, width in (("little", "<", 34), ("big", ">", 40))  # Equal images would look like pairs.
    }
    expect_pixels({name: (data, pillow(data)) for name, data in files.items()})


def test_odd_exif_turns_the_image_only_if_it_can_be_read(expect_pixels):
    jpeg = saved(noise(3), "JPEG")
    stored, turned = pillow(jpeg), np.rot90(pillow(jpeg), -1)

    def tagged(*payloads):
        return jpeg[:2] + b"".join(b"\xff\xe1" + struct.pack(">H", len(p) + 2) + p for p in payloads) + jpeg[2:]

    exif = b"Exif\0\0"
    expect_pixels(
        {
            "long": (tagged(exif + tiff(6, ">", (4, "I"))), turned),
            "two_prefixes": (tagged(exif + exif + tiff(6)), turned),
            "after_xmp": (tagged(b"http://ns.adobe.com/xap/1.0/\0<x/>", exif + tiff(6)), turned),
            "first_of_two": (tagged(exif + tiff(6), exif + tiff(3)), turned),
            "too_many_entries": (tagged(exif + tiff(6, entries=65535)), turned),
            "offset_outside": (tagged(exif + tiff(6, directory=0xFFFFFFFE)), stored),
            "out_of_range": (tagged(exif + tiff(9)), stored),
            "cut": (tagged(exif + tiff(6)[:19]), stored),
            "png_after_pixels": (png(stored, (34, 21), after=chunk(b"eXIf", tiff(6))), turned),
        }
    )


def test_kinds_of_jpeg(expect_pixels):
    photo = Image.fromarray(noise(3))
    files = {
        "cmyk": saved(Image.frombytes("CMYK", photo.size, noise(4).tobytes()), "JPEG"),
        "rgb_coded": saved(photo, "JPEG", keep_rgb=True),
        "mpo": saved(photo, "MPO", save_all=True, append_images=[photo.rotate(180)]),
        "one_pixel": saved(photo.crop((0, 0, 1, 1)), "JPEG"),
    }
    expect_pixels({name: (data, pillow(data)) for name, data in files.items()})


def test_kinds_of_png(expect_pixels):
    rgb, rgba, size = noise(3), noise(4), (34, 21)
    deep = np.random.default_rng(0).integers(0, 65536, (21, 34, 3)).astype(">u2")
    indexed = Image.fromarray(rgb).quantize(16)
    see_through = saved(indexed, "PNG", transparency=bytes(range(0, 256, 16)))
    keyed = saved(rgb, "PNG", transparency=tuple(rgb[0, 0].tolist()))
    damaged = chunk(b"tEXt", b"a\0b", crc=1) + chunk(b"iCCP", b"junk") + chunk(b"gAMA", struct.pack(">I", 100000))
    expect_pixels(
        {
            "gray": (saved(noise(1), "PNG"), noise(1)),
            "bilevel": (saved(noise(1) > 99, "PNG"), 255 * (noise(1) > 99)),
            "gray_alpha": (saved(noise(2), "PNG"), on_white(noise(2)[..., [0, 0, 0, 1]])[..., 0]),
            "rgba": (saved(rgba, "PNG"), on_white(rgba)),
            "palette": (saved(indexed, "PNG"), np.asarray(indexed.convert("RGB"))),
            "palette_alpha": (see_through, on_white(pillow(see_through, "RGBA"))),
            "color_key": (keyed, on_white(pillow(keyed, "RGBA"))),
            "rgb_16": (png(deep, size, 16), np.rint(deep / 257)),
            "gray_16": (png(deep[..., 0], size, 16, 0), np.rint(deep[..., 0] / 257)),
            "animated": (saved(rgb, "PNG", save_all=True, append_images=[Image.fromarray(255 - rgb)]), rgb),
            "damaged_metadata": (png(rgb, size, before=damaged), rgb),
            "no_iend": (png(rgb, size)[:-12], rgb),
            "trailer": (png(rgb, size) + b"trailer", rgb),
        },
        depth=8,
    )


def test_kinds_of_webp(expect_pixels):
    island = np.pad(noise(4), ((4, 3), (6, 5), (0, 0)))  # An animation stores only the part that is not clear.
    files = {
        "lossy": saved(noise(3), "WEBP"),
        "lossy_alpha": saved(noise(4), "WEBP"),
        "lossless_alpha": saved(noise(4), "WEBP", lossless=True),
        "animated": saved(island, "WEBP", lossless=True, save_all=True, append_images=[Image.fromarray(255 - island)]),
    }
    expect_pixels({name: (data, on_white(pillow(data, "RGBA"))) for name, data in files.items()})


def test_gray_mode_is_luma_in_every_format(expect_pixels):
    files = {kind: saved(noise(3), kind) for kind in ("PNG", "WEBP")}
    files["rgb_coded"] = saved(noise(3), "JPEG", keep_rgb=True)
    expect_pixels({name: (data, pillow(data, "L")) for name, data in files.items()}, mode="gray")


def test_a_failure_gives_its_cause(read):
    jpeg, whole_png, webp = (saved(noise(3), kind) for kind in ("JPEG", "PNG", "WEBP"))
    frame = jpeg.index(b"\xff\xc0")
    cases = {
        "nothing": (b"", "empty"),
        "page": (b"<html>404</html>", "not an image"),
        "pointer": (b"version https://git-lfs.github.com/spec/v1\n", "not an image: the file is a Git LFS pointer"),
        "heic": (b"\0\0\0\x18ftypheic\0\0\0\0", "corrupt or truncated HEIC"),
        "twelve_bit": (jpeg[: frame + 4] + b"\x0c" + jpeg[frame + 5 :], "unsupported: 12-bit"),
        "lossless": (jpeg[: frame + 1] + b"\xc3" + jpeg[frame + 2 :], "unsupported: lossless"),
        "huge_jpeg": (jpeg[: frame + 5] + struct.pack(">HH", 65000, 65000) + jpeg[frame + 9 :], "too large"),
        "huge_png": (png(noise(3), (65000, 65000)), "too large"),
        "too_few_rows": (png(noise(3), (34, 22)), "truncated"),
        "flipped_bit": (whole_png[:999] + bytes([whole_png[999] ^ 1]) + whole_png[1000:], "corrupt PNG"),
    }
    cases["GIF"] = (saved(noise(3), "GIF")[:-99], "corrupt or truncated GIF")
    cases["AVIF"] = (saved(noise(3), "AVIF")[:-99], "corrupt or truncated HEIC or AVIF")
    cases |= {f"png_{n}": (whole_png[:n], "truncated") for n in (*range(1, 60, 3), 999, -17)}
    cases |= {f"webp_{n}": (webp[:n], "truncated") for n in (*range(12, 60, 3), 300, -2)}
    for name, cause in read({name: data for name, (data, _) in cases.items()}).items():
        assert isinstance(cause, str) and cause.startswith(cases[name][1]), f"{name}: {cause}"


@pytest.fixture
def write(augmill, tmp_path):
    def call(image, code=0, **output):
        Image.fromarray(image).save(tmp_path / "a.png")
        done = augmill("run", {"output": output, "pipeline": []}, tmp_path / "a.png", tmp_path / "out", code=code)
        return done.stderr if code else next((tmp_path / "out").glob("a.*"))

    return call


@pytest.mark.parametrize("channels", [1, 3])
def test_png_output_is_lossless(write, channels):
    assert np.array_equal(Image.open(write(noise(channels), format="png")), noise(channels))


@pytest.mark.parametrize("quality", [30, 95])
def test_webp_output_is_as_good_and_as_small_as_pillows(write, quality):
    photo = np.asarray(Image.open(Path(__file__).parents[2] / "samples/photos/animals/cat.jpg"))
    ours, theirs = write(photo, format="webp", quality=quality).read_bytes(), saved(photo, "WEBP", quality=quality)
    our_error, their_error = (np.abs(pillow(data) - photo.astype(int)).mean() for data in (ours, theirs))
    assert our_error == pytest.approx(their_error, rel=0.05)
    assert len(ours) == pytest.approx(len(theirs), rel=0.05)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("layout", ["channels_last", "channels_first"])
@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_npy_output_is_what_numpy_saves(write, channels, layout, dtype):
    array = np.atleast_3d(noise(channels)).transpose((0, 1, 2) if layout == "channels_last" else (2, 0, 1))
    expected = io.BytesIO()
    np.save(expected, np.ascontiguousarray(array if dtype == "uint8" else array / np.float32(255)))
    assert write(noise(channels), format="npy", layout=layout, dtype=dtype).read_bytes() == expected.getvalue()


@pytest.mark.parametrize(("kind", "limit"), [("jpeg", 65500), ("webp", 16383)])
def test_a_side_too_long_for_the_output_format_fails_that_image(write, kind, limit):
    assert f"at most {limit}" in write(np.zeros((1, limit + 1), np.uint8), code=1, format=kind)


@pytest.mark.skipif("AUGMILL_ODD_FILES" not in os.environ, reason="AUGMILL_ODD_FILES names no collection")
def test_a_collection_of_odd_files(read):
    """The folder has images/, their thumbnails in expected/, and a verdict for each in cases.tsv."""
    folder = Path(os.environ["AUGMILL_ODD_FILES"])
    rows = csv.DictReader((folder / "cases.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    cases = {row["file"]: row for row in rows if row["verdict"] != "ignore"}
    files = {name: (folder / "images" / name).read_bytes() for name in cases}
    for name, got in read(files, mode="rgb", depth=8).items():
        case = cases[name]
        if case["kind"].startswith("unsupported: GIF"):  # The collection has no thumbnail of it.
            assert np.array_equal(got, Image.open(folder / "images" / name).convert("RGB")), name
            continue
        if case["verdict"] == "refuse":
            assert isinstance(got, str) and got.startswith(case["kind"].split(":")[0]), name
            continue
        assert np.shape(got) == (int(case["upright height"]), int(case["upright width"]), 3), f"{name}: {got}"
        expected = Image.open(folder / "expected" / Path(name).with_suffix(".png")).convert("RGB")
        thumbnail = Image.fromarray(got).resize(expected.size, Image.Resampling.BOX)
        assert np.abs(np.asarray(thumbnail, int) - np.asarray(expected)).mean() <= 3, name


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 5}], ids=["plain", "restarts"])
def test_a_crop_hides_no_damage_that_reaches_its_pixels(augmill, tmp_path, options):
    random = np.random.default_rng(0)
    data = saved(random.integers(0, 256, (160, 160, 3), np.uint8), "JPEG", **options)
    (tmp_path / "in").mkdir()
    for at in random.integers(700, len(data) // 5, 30):
        (tmp_path / f"in/{at}.jpg").write_bytes(data[:at] + data[at + 300 :])
    crop = {"pipeline": [{"op": "crop", "x": 0, "y": 0, "width": 160, "height": 40}]}

    def failures(name, *flags):
        done = augmill("run", crop, tmp_path / "in", tmp_path / name, "--json", *flags, code=1)
        return sorted(failure["input"] for failure in json.loads(done.stdout)["failures"])

    assert failures("fast") == failures("exact", "--exact")
