"""Which format an output gets, and what becomes of alpha: GIF, HEIC, AVIF, lossless WebP and the presets."""

import json

import numpy as np
import pillow_heif
import pytest
import tifffile
from deep_tools import FLIP, assert_same, load, made_of, recipe, refusal, samples, save
from label_tools import coco_document, put
from operator_tools import ROOT
from PIL import Image, ImageOps

pillow_heif.register_heif_opener()
PRESETS = [file.stem for file in sorted((ROOT / "configs").glob("*.json")) if "." not in file.stem]


def ramps(channels=3):
    """Smooth enough for a lossy format, and without any symmetry."""
    y, x = np.mgrid[:64, :80]
    return np.dstack([3 * x, 4 * y, 250 - x - 2 * y, 255 - 3 * x][:channels]).astype(np.uint8)


@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_heic_and_avif_become_upright_jpegs(augmill, tmp_path, extension):
    (tmp_path / "in").mkdir()
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        Image.fromarray(ramps()).save(tmp_path / f"in/{orientation}.{extension}", exif=exif.tobytes(), quality=95)
    augmill("run", recipe(), tmp_path / "in", tmp_path / "out", "--strict")
    for file in (tmp_path / "in").iterdir():
        result = Image.open(tmp_path / f"out/{file.stem}.jpg")
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)), int)
        assert result.format == "JPEG" and np.abs(np.asarray(result) - expected).mean() < 3, file.name


@pytest.mark.parametrize("extension", ["heic", "avif"])
def test_heic_and_avif_with_alpha_become_pngs(augmill, tmp_path, extension):
    Image.fromarray(ramps(4)).save(tmp_path / f"a.{extension}", quality=95)
    assert np.abs(made_of(augmill, tmp_path / f"a.{extension}", FLIP).astype(int) - ramps(4)[:, ::-1]).mean() < 3


def test_a_heic_of_10_bits_becomes_a_png_of_16(augmill, tmp_path):
    deep = ramps().astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (80, 64), deep.tobytes()).save(tmp_path / "a.heic", quality=95)
    result = made_of(augmill, tmp_path / "a.heic")
    assert result.dtype == np.uint16 and np.abs(result.astype(int) - deep).mean() < 2 * 257


@pytest.mark.parametrize("options", [{}, {"interlace": False}, {"transparency": 3}])
def test_the_first_frame_of_a_gif_becomes_a_png(augmill, tmp_path, options):
    frame = Image.fromarray(ramps()).quantize(16)
    frame.save(tmp_path / "a.gif", save_all=True, append_images=[frame.rotate(180)], **options)
    augmill("run", recipe(), tmp_path / "a.gif", tmp_path / "out", "--strict")
    result = Image.open(tmp_path / "out/a.png")
    assert (result.format, result.mode) == ("PNG", "RGBA" if "transparency" in options else "RGB")
    assert np.array_equal(result, Image.open(tmp_path / "a.gif").convert(result.mode))


@pytest.mark.parametrize("channels", [3, 4])
def test_a_lossless_webp_stays_lossless(augmill, tmp_path, channels):
    image = samples("uint8", channels)
    Image.fromarray(image).save(tmp_path / "a.webp", lossless=True, exact=True)
    assert_same(made_of(augmill, tmp_path / "a.webp", FLIP), image[:, ::-1])


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_alpha_is_kept_only_where_it_is_used(augmill, tmp_path, dtype):
    image = samples(dtype, 4)
    assert_same(made_of(augmill, save(tmp_path / "a.png", image), FLIP), image[:, ::-1])
    image[..., 3] = np.iinfo(dtype).max
    assert_same(made_of(augmill, save(tmp_path / "a.png", image), FLIP), image[:, ::-1, :3])


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize(("shape", "alpha", "ground"), [(1, "auto", 0), (0, "auto", 1), (1, "white", 1)])
def test_a_cut_out_without_alpha_stands_out_from_its_ground(augmill, tmp_path, dtype, shape, alpha, ground):
    white = np.iinfo(dtype).max
    image = np.zeros((20, 40, 4), dtype)
    image[5:15, 4:12] = np.array([shape, shape, shape, 1]) * white
    expected = np.where(image[..., 3:] > 0, image[..., :3], ground * white).astype(dtype)
    assert_same(
        made_of(augmill, save(tmp_path / "a.png", image), FLIP, input={"mode": "rgb", "alpha": alpha}),
        expected[:, ::-1],
    )


def test_an_infrared_band_that_is_tagged_as_alpha_weighs_no_colours(augmill, tmp_path):
    bands = samples("uint8", 4)
    tagged = save(tmp_path / "a.tif", bands, photometric="rgb", extrasamples=["unassalpha"])
    plain = save(tmp_path / "b.tif", bands, photometric="rgb", extrasamples=["unspecified"])
    shrink = {"op": "resize", "scale": 0.5}
    assert_same(made_of(augmill, tagged, shrink), made_of(augmill, plain, shrink))
    assert_same(made_of(augmill, tagged, FLIP, input={"mode": "rgb"}), bands[:, ::-1, :3])
    assert "input.alpha" in refusal(augmill, tagged, FLIP, output={"format": "jpeg"})


def test_auto_is_the_first_format_that_holds_each_image(augmill, tmp_path):
    kinds = {"a.jpg": ("uint8", 3), "b.png": ("uint16", 1), "c.tif": ("float32", 1), "d.tif": ("uint8", 5)}
    for name, (dtype, channels) in kinds.items():
        save(tmp_path / "in" / f"{name[0]}.tif", samples(dtype, channels))
    augmill("run", recipe(FLIP, output={"format": "auto"}), tmp_path / "in", tmp_path / "out")
    assert sorted(file.name for file in (tmp_path / "out").glob("?.*")) == list(kinds)
    assert Image.open(tmp_path / "out/a.jpg").format == "JPEG"
    for name in list(kinds)[1:]:
        assert_same(load(tmp_path / "out" / name), samples(*kinds[name])[:, ::-1])


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_keeps_a_faint_16_bit_image_visible(augmill, tmp_path, preset):
    y, x = np.mgrid[:96, :96]
    (tmp_path / "in").mkdir()
    tifffile.imwrite(tmp_path / "in/a.tif", (100 + 300 * ((x // 8 + y // 8) % 2) + x % 5).astype(np.uint16))
    done = augmill("run", preset, tmp_path / "in", tmp_path / "out", "--copies", 3, "--json")
    outputs = [load(file) for file in (tmp_path / "out").glob("a*")]
    assert len(outputs) == json.loads(done.stdout)["written"] > 0
    assert all(image.dtype == np.uint16 and image.std() > 20 and image.max() < 1000 for image in outputs)


@pytest.mark.parametrize(
    ("size", "bucket"), [((90, 60), (48, 32)), ((61, 60), (40, 40)), ((20, 21), (16, 16)), ((30, 90), (32, 48))]
)
def test_resize_covers_the_bucket_of_the_nearest_aspect(augmill, tmp_path, size, bucket):
    file = save(tmp_path / "a.png", samples("uint8", 3, size))
    result = made_of(augmill, file, {"op": "resize", "buckets": [[16, 16], [48, 32], [40, 40], [32, 48]]})
    assert_same(
        result, made_of(augmill, file, {"op": "resize", "width": bucket[0], "height": bucket[1], "fit": "crop"})
    )


@pytest.mark.parametrize(
    ("count", "name", "options"),
    [(10, "a.tif", {}), (4, "a.tif", {"photometric": "rgb", "extrasamples": ["unassalpha"]}), (4, "a.png", {})],
)
def test_channels_in_a_data_yaml_says_that_every_band_is_data(augmill, tmp_path, count, name, options):
    bands = samples("uint8", count, size=(36, 28)) // 128 * 255  # Like real alpha, they are only clear or opaque.
    file = save(tmp_path / "in/images" / name, bands, **options)
    if count == 10:
        tifffile.imwrite(file, bands.transpose(2, 0, 1), photometric="minisblack")
    put(tmp_path / "in/labels/a.txt", "0 0.5 0.5 0.5 0.5\n")
    put(tmp_path / "in/data.yaml", f"train: images\nchannels: {count}\nnames: [part]\n")
    augmill("run", recipe({"op": "resize", "scale": 0.5, "antialias": False}), tmp_path / "in", tmp_path / "out")
    result = load(tmp_path / "out/images" / name)
    means = bands.reshape(14, 2, 18, 2, count).mean((1, 3))
    assert np.abs((result.transpose(1, 2, 0) if count == 10 else result) - means).max() <= 0.5


def test_labels_name_the_files_that_gif_and_heic_become(augmill, tmp_path):
    (tmp_path / "in").mkdir()
    for name in "a.gif", "b.HEIC":
        Image.fromarray(ramps()).save(tmp_path / "in" / name)
    put(
        tmp_path / "in/set.json",
        json.dumps(coco_document([{"bbox": [4, 5, 8, 10]}], (80, 64), None, ["a.gif", "b.HEIC"])),
    )
    augmill("run", recipe(FLIP), tmp_path / "in", tmp_path / "out")
    names = [image["file_name"] for image in json.loads((tmp_path / "out/annotations.json").read_text())["images"]]
    assert {name: Image.open(tmp_path / "out/images" / name).format for name in names} == {
        "a.png": "PNG",
        "b.jpg": "JPEG",
    }
