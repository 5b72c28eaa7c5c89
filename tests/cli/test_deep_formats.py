"""TIFF, BMP, .npy, and PNG and WebP at their full depth, against tifffile, Pillow, OpenCV and NumPy."""

import json
import struct

import numpy as np
import pytest
import tifffile
from deep_tools import FLIP, TYPES, assert_same, load, made_of, recipe, refusal, samples, save, through
from PIL import Image, ImageOps
from runs import manifest, save_noise

KEEP_ALPHA = {"alpha": "keep"}
TIFF_KINDS = {
    "strips": {"rowsperstrip": 5},
    "tiles": {"tile": (16, 16)},
    "one-large-tile": {"tile": (256, 256)},
    "deflate": {"compression": "zlib", "rowsperstrip": 7},
    "lzma": {"compression": "lzma"},
    "big": {"bigtiff": True},
    "big-endian": {"byteorder": ">"},
    "big-endian-big-tiles": {"byteorder": ">", "bigtiff": True, "tile": (16, 32), "compression": "zlib"},
}


def flip_folder(augmill, tmp_path, **keys):
    augmill("run", recipe(FLIP, **keys), tmp_path / "in", tmp_path / "out")
    return {record["input"]: tmp_path / "out" / record["output"] for record in manifest(tmp_path / "out")[1]}


@pytest.mark.parametrize("dtype", TYPES)
def test_a_flip_changes_no_sample_of_any_tiff(augmill, tmp_path, dtype):
    arrays = {}
    for channels in (1, 2, 3, 4, 64):
        array = samples(dtype, channels)
        for kind, options in TIFF_KINDS.items():
            arrays[save(tmp_path / "in" / f"{channels}-{kind}.tif", array, **options).name] = array
            if channels > 1:
                file = tmp_path / "in" / f"{channels}-{kind}-planar.tif"
                tifffile.imwrite(
                    file, array.transpose(2, 0, 1), photometric="minisblack", planarconfig="separate", **options
                )
                arrays[file.name] = array
        if dtype != "float32":
            arrays[save(tmp_path / "in" / f"{channels}-p.tif", array, compression="zlib", predictor=True).name] = array
    outputs = flip_folder(augmill, tmp_path)
    assert outputs.keys() == arrays.keys()
    for name, file in outputs.items():
        assert_same(load(file), arrays[name][:, ::-1])


@pytest.mark.parametrize("suffix", [".tif", ".npy"])
def test_a_flip_keeps_the_bits_of_odd_floats(augmill, tmp_path, suffix):
    array = np.array([[np.nan, -0.0, np.inf, -3.4e38, 1e-42] * 5] * 3, dtype="float32")
    assert_same(made_of(augmill, save(tmp_path / f"a{suffix}", array), FLIP), array[:, ::-1])


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "LA", "I;16", "F", "CMYK"])
def test_tiffs_go_to_and_from_pillow(augmill, tmp_path, mode):
    deep = {"I;16": ("uint16", 1), "F": ("float32", 1), "RGBA": ("uint8", 4), "LA": ("uint8", 2)}
    image = Image.fromarray(samples(*deep.get(mode, ("uint8", 3)))).convert(mode)
    (tmp_path / "in").mkdir()
    for compression in ["raw", "tiff_lzw", "packbits", "tiff_adobe_deflate", *["group4"] * (mode == "1")]:
        image.save(tmp_path / "in" / f"{compression}.tiff", compression=compression)
    expected = ImageOps.mirror(image.convert({"1": "L", "P": "RGB", "CMYK": "RGB"}.get(mode, mode)))
    for file in flip_folder(augmill, tmp_path, input=KEEP_ALPHA).values():
        with Image.open(file) as output:
            assert output.mode == expected.mode
            np.testing.assert_allclose(np.array(output, float), np.array(expected, float), atol=int(mode == "CMYK"))


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
def test_a_tiff_may_hold_a_jpeg(augmill, tmp_path, mode):
    Image.fromarray(samples("uint8", 3)).convert(mode).save(tmp_path / "a.tif", compression="jpeg")
    with Image.open(tmp_path / "a.tif") as image:
        expected = np.array(image.convert("L" if mode == "L" else "RGB"), int)
    assert np.abs(made_of(augmill, tmp_path / "a.tif", FLIP) - expected[:, ::-1]).max() <= 2


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_orientation_of_a_tiff_is_applied(augmill, tmp_path, dtype, orientation):
    array = samples(dtype)
    file = save(tmp_path / "a.tif", array, extratags=[(274, "H", 1, orientation, False)])
    image = Image.fromarray(array)
    image.getexif()[274] = orientation
    assert_same(made_of(augmill, file, FLIP), np.array(ImageOps.exif_transpose(image))[:, ::-1])


def test_pages_are_channels_only_when_asked(augmill, tmp_path):
    array = samples("uint16", 5)
    tifffile.imwrite(tmp_path / "a.tif", array.transpose(2, 0, 1), photometric="minisblack")
    assert "input.pages" in refusal(augmill, tmp_path / "a.tif", FLIP)
    assert_same(
        made_of(augmill, tmp_path / "a.tif", FLIP, input={"pages": "channels"}), array[:, ::-1].transpose(2, 0, 1)
    )
    tifffile.imwrite(tmp_path / "a.tif", array[1:, :, 0], append=True)
    assert "differ in size" in refusal(augmill, tmp_path / "a.tif", FLIP, input={"pages": "channels"})


@pytest.mark.parametrize("side", [48, 128])
def test_rows_that_were_saved_as_pages_are_no_channels(augmill, tmp_path, side):
    array = np.random.default_rng(side).integers(0, 65536, (side, side, 5), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", array)
    assert 'planarconfig="contig"' in refusal(augmill, tmp_path / "a.tif", FLIP, input={"pages": "channels"})
    tifffile.imwrite(tmp_path / "a.tif", array, planarconfig="contig")
    assert_same(made_of(augmill, tmp_path / "a.tif", FLIP), array[:, ::-1])


def test_an_overview_is_no_page(augmill, tmp_path):
    array = samples("uint16")
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(array)
        file.write(array[::2, ::2], subfiletype=1)
    assert_same(made_of(augmill, tmp_path / "a.tif", FLIP), array[:, ::-1])


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("a.tif", np.zeros((4, 5), "float64"), "64-bit samples"),
        ("a.tif", np.zeros((4, 5), "float16"), "16-bit float"),
        ("a.tif", np.zeros((4, 5), "complex64"), "complex"),
        ("a.tif", np.zeros((4, 5), "uint32"), "32-bit integer"),
        ("a.tif", np.zeros((4, 5, 65), "uint8"), "64 channels"),
        ("a.npy", np.zeros((4, 5), "float64"), "64-bit samples"),
        ("a.npy", np.zeros(4, "uint8"), "shape (4)"),
        ("a.npy", np.zeros((70, 70, 70), "uint8"), "input.layout"),
    ],
)
def test_what_is_not_read_is_refused_by_name(augmill, tmp_path, name, array, cause):
    assert cause in refusal(augmill, save(tmp_path / name, array), FLIP)


@pytest.mark.parametrize("name", ["a.tif", "a.npy", "a.png", "a.bmp"])
def test_a_truncated_file_fails(augmill, tmp_path, name):
    file = save(tmp_path / name, samples("uint8" if name == "a.bmp" else "uint16", 3))
    file.write_bytes(file.read_bytes()[:-100])
    assert "truncated" in refusal(augmill, file, FLIP)


def test_channels_count_towards_the_limit_on_pixels(augmill, tmp_path):
    file = save(tmp_path / "a.tif", samples("uint8", 64, (20, 20)))
    assert "20x20x64" in refusal(augmill, file, FLIP, flags=["--max-pixels", 6399])
    assert "21x21x64" in refusal(
        augmill, file, {"op": "resize", "width": 21, "height": 21}, flags=["--max-pixels", 6400]
    )


@pytest.mark.parametrize("dtype", TYPES)
def test_arrays_keep_their_type_and_axes(augmill, tmp_path, dtype):
    arrays = {
        "flat": samples(dtype),
        "one": samples(dtype)[..., None],
        "rgb": samples(dtype, 3),
        "seven": samples(dtype, 7),
    }
    for name, array in arrays.items():
        save(tmp_path / "in" / f"{name}.npy", array)
        save(tmp_path / "in" / f"{name}-fortran.npy", np.asfortranarray(array))
        save(tmp_path / "in" / f"{name}-swapped.npy", array.astype(array.dtype.newbyteorder(">")))
    outputs = flip_folder(augmill, tmp_path)
    assert len(outputs) == 12
    for name, file in outputs.items():
        assert_same(load(file), arrays[name.removesuffix(".npy").partition("-")[0]][:, ::-1])


def test_arrays_may_have_their_channels_first(augmill, tmp_path):
    array = samples("uint16", 5)
    file = save(tmp_path / "a.npy", array.transpose(2, 0, 1).copy())
    first = {"layout": "channels_first"}
    assert_same(made_of(augmill, file, FLIP, input=first), array[:, ::-1].transpose(2, 0, 1))
    scaled = made_of(augmill, file, FLIP, input=first, output={"format": "npy", "dtype": "float32"})
    assert_same(scaled, array[:, ::-1].astype("float32") / 65535)
    normal = {"format": "npy", "dtype": "float32", "mean": [0.1, 0.2, 0.3, 0.4, 0.5], "std": [0.5]}
    assert np.abs(made_of(augmill, file, FLIP, input=first, output=normal) - (scaled - normal["mean"]) * 2).max() < 1e-6


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_flip_changes_no_sample_of_a_png(augmill, tmp_path, dtype, channels):
    array = samples(dtype, channels)

    array[5:9, :, ...].reshape(-1, channels)[:, -1] = 0  # Colour under transparent pixels stays too.
    assert_same(made_of(augmill, save(tmp_path / "a.png", array), FLIP, input=KEEP_ALPHA), array[:, ::-1])


def test_webp_and_bmp_keep_alpha(augmill, tmp_path):
    array = samples("uint8", 4)
    Image.fromarray(array).save(tmp_path / "a.webp", lossless=True, exact=True)
    assert_same(made_of(augmill, tmp_path / "a.webp", FLIP, input=KEEP_ALPHA)[..., 3], array[:, ::-1, 3])
    augmill("run", recipe(FLIP, input=KEEP_ALPHA, output={"format": "bmp"}), tmp_path / "a.webp", tmp_path / "out")
    (bmp,) = (tmp_path / "out").glob("*.bmp")
    assert_same(np.array(Image.open(bmp)), array[:, ::-1])
    assert_same(made_of(augmill, bmp, FLIP, input=KEEP_ALPHA, output={"format": "png"}), array)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_bmps_go_to_and_from_pillow(augmill, tmp_path, mode):
    image = Image.fromarray(samples("uint8", 3)).convert(mode)
    (tmp_path / "in").mkdir()
    image.save(tmp_path / "in" / "a.bmp")
    output = Image.open(flip_folder(augmill, tmp_path)["a.bmp"])
    assert_same(np.array(output), np.array(image.convert("L" if mode in "1L" else "RGB"))[:, ::-1])


def test_a_bmp_may_run_downwards_in_16_bits(augmill, tmp_path):
    header = b"BM" + struct.pack("<IIIIiiHHI20x3I", 74, 0, 66, 40, 2, -2, 1, 16, 3, 0xF800, 0x7E0, 0x1F)
    (tmp_path / "a.bmp").write_bytes(header + struct.pack("<4H", 0xF800, 0x7E0, 0x1F, 0xFFFF))
    assert made_of(augmill, tmp_path / "a.bmp", FLIP).tolist() == [[[0, 255, 0], [255, 0, 0]], [[255] * 3, [0, 0, 255]]]


@pytest.mark.parametrize(
    ("dtype", "channels", "target"),
    [("uint16", 1, "jpeg"), ("float32", 1, "png"), ("int16", 3, "bmp"), ("uint8", 5, "png")],
)
def test_a_format_that_cannot_hold_the_samples_fails(augmill, tmp_path, dtype, channels, target):
    file = save(tmp_path / "a.tif", samples(dtype, channels))
    assert "input.window" in refusal(augmill, file, FLIP, output={"format": target})


@pytest.mark.parametrize("dtype", TYPES)
def test_a_window_stretches_to_8_bits(augmill, dtype):
    array = samples(dtype, 3)
    for key, ends, (low, high) in [
        ("percentile", [1, 90.5], np.percentile(array.astype(float), [1, 90.5])),
        ("range", [-1, 90], (-1, 90)),
    ]:
        result = through(augmill, array, input={"window": {key: ends}})
        assert result.dtype == "uint8"
        assert np.abs(result - np.clip((array.astype(float) - low) * 255 / (high - low), 0, 255)).max() <= 0.5001


def test_a_window_reaches_a_jpeg_that_shrinks(augmill, tmp_path):
    file = save(tmp_path / "a.jpg", np.full((128, 128), 50, "uint8"))
    shrink = {"op": "resize", "width": 8, "height": 8}
    assert (made_of(augmill, file, shrink, input={"window": {"range": [0, 85]}}, output={"format": "png"}) == 150).all()


def test_a_window_must_rise(augmill):
    assert "rising" in augmill("check", recipe(input={"window": {"range": [9, 1]}}), code=2).stderr


def test_modes_keep_the_depth(augmill, tmp_path):
    rgb, gray = samples("uint16", 3), samples("uint16")
    assert np.abs(through(augmill, rgb, input={"mode": "gray"}) - rgb @ [0.299, 0.587, 0.114]).max() <= 0.51
    assert_same(through(augmill, gray, input={"mode": "rgb"}), np.dstack([gray] * 3))
    assert "input.mode" in refusal(augmill, save(tmp_path / "a.tif", samples("uint8", 5)), input={"mode": "rgb"})


def test_dropped_geotiff_tags_earn_a_warning(augmill, tmp_path):
    plain = save(tmp_path / "plain.tif", samples("uint16"))
    placed = save(tmp_path / "placed.tif", samples("uint16"), extratags=[(33550, "d", 3, (10, 10, 0), False)])
    assert "GeoTIFF" not in augmill("run", recipe(FLIP), plain, tmp_path / "a").stderr
    assert "GeoTIFF" in augmill("run", recipe(FLIP), placed, tmp_path / "b").stderr


def test_bmp_and_tiff_in_a_yolo_dataset(augmill, tmp_path):
    for seed, name in enumerate(["train/a.jpg", "train/b.bmp", "train/c.tif", "val/v.jpg", "val/w.bmp"]):
        save_noise(tmp_path / "in/images" / name, seed)
        label = (tmp_path / "in/labels" / name).with_suffix(".txt")
        label.parent.mkdir(parents=True, exist_ok=True)
        label.write_text("0 0.2 0.5 0.2 0.5\n")
    save(tmp_path / "in/images/train/a.npy", samples("uint8", 3))  # As Ultralytics caches an image.
    (tmp_path / "in/data.yaml").write_text("train: images/train\nval: images/val\nnames: [cat]\n")
    assert "a.npy" in augmill("run", {"pipeline": [FLIP]}, tmp_path / "in/data.yaml", tmp_path / "out").stderr
    assert sorted(file.suffix for file in (tmp_path / "out/images/train").iterdir()) == [".bmp", ".jpg", ".tif"]
    rows = [file.read_text() for file in (tmp_path / "out/labels/train").iterdir()]
    assert rows == ["0 0.800000 0.500000 0.200000 0.500000\n"] * 3
    assert (tmp_path / "out/images/val/w.bmp").read_bytes() == (tmp_path / "in/images/val/w.bmp").read_bytes()


def test_a_tiff_beside_its_jpeg_is_an_image_of_its_own(augmill, tmp_path):
    for name in ["a.jpg", "a.tif", "b.bmp", "b.tif"]:
        save_noise(tmp_path / "in" / name)
    assert json.loads(augmill("run", recipe(FLIP), tmp_path / "in", tmp_path / "out", "--json").stdout)["written"] == 4


def test_masks_in_other_formats_keep_their_values(augmill, tmp_path):
    ids = samples("uint8", size=(40, 20)) % 5
    indexed = Image.fromarray(ids)
    indexed.putpalette([0, 0, 0, 255, 255, 255, 9, 0, 0, 0, 9, 0, 0, 0, 9])
    masks = tmp_path / "masks"
    masks.mkdir()
    indexed.save(masks / "gif_mask.gif", optimize=False)
    indexed.save(masks / "indexed.bmp")
    indexed.save(masks / "palette.tif")
    Image.fromarray(ids).save(masks / "gray.bmp")
    expected = dict.fromkeys(["gif", "indexed", "palette", "gray", "turned"], ids)
    save(masks / "turned.tif", ids[::-1, ::-1], extratags=[(274, "H", 1, 3, False)])
    for dtype in ["uint16", "int32", "uint32", "float32", "int64", "uint64", "float64"]:
        expected[dtype] = ids.astype(int) * 16000
        save(masks / f"{dtype}.tif", expected[dtype].astype(dtype))
    expected["array"] = ids
    save(masks / "array.npy", ids.astype(">i8"))
    expected["bool"] = ids > 2
    tifffile.imwrite(masks / "bool.tif", ids > 2)
    for name in expected:
        save_noise(tmp_path / "in" / f"{name}.jpg", size=(40, 20))
    augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", "--masks", masks)
    for name, values in expected.items():
        assert (np.array(Image.open(next((tmp_path / "out/masks").glob(f"{name}*.png")))) == values[:, ::-1]).all(), (
            name
        )
    assert np.array(Image.open(next((tmp_path / "out/masks").glob("gif*"))).convert("L")).max() == 255

    save(masks / "int32.tif", np.full((20, 40), 70000, "int32"))
    message = augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", "--masks", masks, code=1).stderr
    assert "int32.tif" in message and "65535" in message


@pytest.mark.parametrize("imagej", [True, False])
def test_a_stack_under_one_directory_is_not_taken_for_its_first_plane(augmill, tmp_path, imagej):
    stack = np.ones((5, 30, 40), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=imagej, truncate=True)
    assert "one directory" in refusal(augmill, tmp_path / "a.tif")
    tifffile.imwrite(tmp_path / "b.tif", stack[0], description="ImageJ=1.53\nimages=5\n", metadata=None)
    assert_same(made_of(augmill, tmp_path / "b.tif"), stack[0])


def test_an_array_that_is_a_mask_is_not_called_left_out(augmill, tmp_path):
    save(tmp_path / "in/a.png", np.zeros((8, 8), np.uint8))
    (tmp_path / "in/masks").mkdir()
    np.save(tmp_path / "in/masks/a.npy", np.ones((8, 8), np.int32))
    flags = "--masks", tmp_path / "in/masks", "--strict"
    augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", *flags)
    assert (load(tmp_path / "out/masks/a.png") == 1).all()


def test_a_cut_array_among_images_fails(augmill, tmp_path):
    save(tmp_path / "in/a.png", np.zeros((8, 8), np.uint8))
    for name, length in ("data", 5000), ("header", 40):
        file = save(tmp_path / f"in/{name}.npy", np.zeros((100, 100), np.uint8))
        file.write_bytes(file.read_bytes()[:length])
    done = augmill("run", {"pipeline": [FLIP]}, tmp_path / "in", tmp_path / "out", code=1)
    assert "data.npy: truncated" in done.stderr and "header.npy: truncated" in done.stderr


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((3, 32, 20), 2), ((1, 28, 28), 2), ((13, 16, 16), 2), ((9, 7, 70), 2), ((32, 20, 3), 1), ((9, 9, 30), 1)],
)
def test_the_layout_of_an_array_is_detected_and_kept(augmill, tmp_path, shape, axis):
    array = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    file = save(tmp_path / "a.npy", array)
    assert_same(made_of(augmill, file, FLIP), np.flip(array, axis))
    assert_same(made_of(augmill, file, FLIP, input={"layout": "channels_first"}), np.flip(array, 2))


def nodata_tag(value):
    return [(42113, "s", 0, str(value))]


@pytest.mark.parametrize(
    ("dtype", "nodata", "channels"), [("int16", -9999, 1), ("float32", -3.4028235e38, 1), ("uint8", 0, 3)]
)
def test_no_data_is_never_blended_or_recoloured(augmill, tmp_path, dtype, nodata, channels):
    image = np.full((20, 40, channels), 100, dtype).squeeze()
    image[:, :13] = nodata
    steps = [{"op": "resize", "scale": 0.5}, {"op": "pad", "right": 3}, {"op": "brightness_contrast", "brightness": 0}]
    steps += [{"op": "cutout", "area": 0.3, "fill_value": 100}] if dtype == "uint8" else []
    augmill(
        "run",
        recipe(*steps),
        save(tmp_path / "a.tif", image, extratags=nodata_tag(nodata)),
        tmp_path / "out",
        "--strict",
    )
    with tifffile.TiffFile(tmp_path / "out/a.tif") as file:
        result, tag = file.asarray(), file.pages[0].tags[42113].value
    assert np.dtype(dtype).type(float(tag)) == image.flat[0]
    assert (result[:, :7] == nodata).all() and (result[:, 20:] == nodata).all()
    assert np.allclose(result[:, 8:20], 100)


def test_a_measurement_never_becomes_no_data(augmill, tmp_path):
    file = save(tmp_path / "a.tif", np.array([[0, 5, 200]], "uint8"), extratags=nodata_tag(0))
    assert made_of(augmill, file, {"op": "brightness_contrast", "brightness": -20}).tolist() == [[0, 1, 180]]


@pytest.mark.parametrize("nodata", [None, -5])
def test_the_missing_blocks_of_a_sparse_tiff_are_no_data_or_zero(augmill, tmp_path, nodata):
    tile = samples("int16", size=(16, 16))
    options = {"shape": (16, 32), "dtype": "int16", "tile": (16, 16), "extratags": nodata_tag(nodata) if nodata else []}
    tifffile.imwrite(tmp_path / "a.tif", iter([tile, None]), **options)
    assert_same(made_of(augmill, tmp_path / "a.tif", FLIP), np.hstack([np.full_like(tile, nodata or 0), tile[:, ::-1]]))


@pytest.mark.parametrize("kind", TIFF_KINDS)
def test_a_crop_of_a_tiff_decodes_the_right_blocks(augmill, tmp_path, kind):
    array = samples("uint8", 3, size=(70, 50))
    file = save(tmp_path / "a.tif", array, **TIFF_KINDS[kind])
    assert_same(
        made_of(augmill, file, {"op": "crop", "x": 19, "y": 16, "width": 45, "height": 33}), array[16:49, 19:64]
    )


def test_tiles_of_a_large_tiff_are_decoded_alone(augmill, tmp_path):
    def block(index):
        return np.add.outer(np.arange(1024), np.arange(1024) + index).astype(np.uint8)

    options = {"shape": (1024, 33 * 1024), "dtype": "uint8", "tile": (1024, 1024), "compression": "zlib"}
    tifffile.imwrite(tmp_path / "a.tif", map(block, range(33)), **options)
    corner = {"op": "crop", "x": 900, "y": 7, "width": 100, "height": 9}
    augmill("run", recipe(corner, tile={"width": 1000, "height": 1024}), tmp_path / "a.tif", tmp_path / "out")
    row = np.hstack([block(index)[7:16] for index in range(33)])
    for x in range(0, 33000, 1000):
        assert_same(load(tmp_path / f"out/a_x{x}_y0.tif"), row[:, x + 900 : x + 1000])
