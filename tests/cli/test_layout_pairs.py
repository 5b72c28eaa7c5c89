"""Images that belong together are found as pairs, with no flag."""

import numpy as np
import pytest
from label_tools import pixels, summary
from miniatures import HEIGHT, WIDTH, convert, each, encoded, objects, photo, scene, write, yolo_row

FLIP = {"pipeline": [{"op": "flip"}]}
DEPTH = np.add.outer(np.arange(HEIGHT), np.arange(WIDTH)).astype(np.uint16) * 300


@pytest.mark.parametrize(
    ("image", "twin", "name"),
    [
        ("DIV2K_train_LR_bicubic/X2/000{}x2.png", "DIV2K_train_HR/000{}.png", "hr"),
        ("img_{}_LR.png", "img_{}_HR.png", "hr"),
        ("color/{}.png", "depth/{}.png", "depth"),
    ],
)
def test_twins_become_pairs(augmill, tmp_path, image, twin, name):
    twins = {n: DEPTH + n if name == "depth" else scene(n, 2) for n in (1, 2, 3)}
    files = {image.format(n): photo(n, "PNG") for n in twins} | {
        twin.format(n): encoded(twins[n], "PNG") for n in twins
    }
    augmill("run", FLIP, write(tmp_path / "in", files), tmp_path / "out")
    for n, wanted in twins.items():
        own = image.format(n).rpartition("/")[2]
        assert np.array_equal(pixels(tmp_path / "out/images" / own), scene(n)[:, ::-1])
        assert np.array_equal(pixels(tmp_path / "out" / name / own), wanted[:, ::-1])


def test_names_that_share_only_a_letter_are_no_twins(augmill, tmp_path):
    source = write(tmp_path / "in", {"cat/n01_ostrich.png": photo(1, "PNG"), "dog/n02_owl.png": encoded(DEPTH, "PNG")})
    assert summary(augmill("run", FLIP, source, tmp_path / "out", "--json"))["inputs"] == 2


@pytest.mark.parametrize("stem", ["{n}_{k}_0.{n}{k}", "{n}_{k}_0.{k}"], ids=["own suffixes", "same suffixes"])
def test_several_inputs_may_share_a_target(augmill, tmp_path, stem):
    files = {f"clear/{n}.png": photo(n, "PNG") for n in (1, 2, 3, 4)}
    hazy = {stem.format(n=n, k=k) + ".png": n for n in (1, 2, 3, 4) for k in (1, 2)}
    files |= {f"hazy/{name}": encoded(scene(n) // 2 + int(name[2]), "PNG") for name, n in hazy.items()}
    augmill("run", FLIP, write(tmp_path / "in", files), tmp_path / "out")
    for name, n in hazy.items():
        assert np.array_equal(pixels(tmp_path / "out/clear" / name), scene(n)[:, ::-1])


@pytest.mark.parametrize("to", [[], ["--to", "labelme"], ["--to", "dota"], ["--to", "coco"], ["--to", "voc"]])
def test_a_pair_that_augmill_wrote_reads_back_as_a_pair(augmill, tmp_path, to):
    files = each(lambda n, split: {f"images/{split}/{n}.jpg": photo(n), f"labels/{split}/{n}.txt": yolo_row(n)})
    source = write(tmp_path / "first", files | {"classes.txt": "cat\n"})
    others = write(tmp_path / "others", each(lambda n, split: {f"{split}/{n}.png": photo(10 + n, "PNG")}))
    augmill("run", {}, source, tmp_path / "in", "--pair", f"sonar={others}", *to)
    assert convert(augmill, tmp_path, {}, objects("cat"), "--strict") == objects("cat")
    assert np.array_equal(pixels(tmp_path / "out/sonar/val/3.png"), scene(13))


def test_a_folder_for_each_sample_may_hold_a_mask_and_a_depth_map(augmill, tmp_path):
    cover = np.pad(np.ones((HEIGHT - 8, WIDTH - 8), np.uint8), 4)
    files = {}
    for n in (1, 2, 3):
        files[f"s{n}/rgb.png"] = photo(n, "PNG")
        files[f"s{n}/dem.png"] = encoded(DEPTH + n, "PNG")
        files[f"s{n}/landcover.png"] = encoded(cover * n, "PNG")
    augmill("run", FLIP, write(tmp_path / "in", files), tmp_path / "out")
    for n in (1, 2, 3):
        assert np.array_equal(pixels(tmp_path / f"out/dem/s{n}/rgb.png"), (DEPTH + n)[:, ::-1])
        assert np.array_equal(pixels(tmp_path / f"out/masks/s{n}/rgb.png"), cover * n)
