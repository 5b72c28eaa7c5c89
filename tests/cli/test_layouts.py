"""Datasets as they are published need no flag."""

import json

import pytest
from label_tools import summary, tree
from miniatures import (
    ALL_TRAIN,
    SPLITS,
    area,
    box_of,
    coco_file,
    convert,
    dota_row,
    each,
    objects,
    photo,
    read_back,
    voc_file,
    write,
    yolo_row,
)

FLIP = {"pipeline": [{"op": "flip"}]}
WITH_TEST = {1: "train", 2: "train", 3: "test"}
PUBLISHED = {
    "ADE20K": (
        each(
            lambda n, split: {
                f"ADEChallengeData2016/images/{split}/ADE_{n:08}.jpg": photo(n),
                f"ADEChallengeData2016/annotations/{split}/ADE_{n:08}.png": area(n),
            },
            train="training",
            val="validation",
        ),
        objects("1"),
    ),
    "Cityscapes": (
        each(
            lambda n, split: {
                f"leftImg8bit_trainvaltest/leftImg8bit/{split}/ulm/ulm_{n:06}_000019_leftImg8bit.png": photo(n, "PNG"),
                f"gtFine_trainvaltest/gtFine/{split}/ulm/ulm_{n:06}_000019_gtFine_labelIds.png": area(n, 26),
                f"gtFine_trainvaltest/gtFine/{split}/ulm/ulm_{n:06}_000019_gtFine_color.png": area(n, 142),
                f"gtFine_trainvaltest/gtFine/{split}/ulm/ulm_{n:06}_000019_gtFine_polygons.json": '{"imgHeight": 32}',
            }
        ),
        objects("26"),
    ),
    "CamVid": (
        each(lambda n, split: {f"{split}/00{n}TP.png": photo(n, "PNG"), f"{split}_labels/00{n}TP_L.png": area(n)}),
        objects("1"),
    ),
    "CamVid for SegNet": (
        each(lambda n, split: {f"{split}/{n % 2}.png": photo(n, "PNG"), f"{split}annot/{n % 2}.png": area(n)}),
        objects("1"),
    ),
    "DRIVE": (
        each(
            lambda n, split: {
                f"{split}/images/2{n}_{split}.tif": photo(n, "TIFF"),
                f"{split}/1st_manual/2{n}_manual1.gif": area(n, 1, "GIF"),
                f"{split}/mask/2{n}_{split}_mask.gif": area(0, 1, "GIF"),
            },
            WITH_TEST,
            train="training",
        ),
        objects("1", WITH_TEST),
    ),
    "ISIC": (
        each(
            lambda n, split: {
                f"ISIC2018_Task1-2_{split}_Input/ISIC_000000{n}.jpg": photo(n),
                f"ISIC2018_Task1-2_{split}_Input/LICENSE.txt": "CC0",
                f"ISIC2018_Task1_{split}_GroundTruth/ISIC_000000{n}_segmentation.png": area(n),
            },
            train="Training",
            val="Validation",
        ),
        objects("1"),
    ),
    "nnU-Net": (
        {"imagesTs/case_003_0000.png": photo(3, "PNG")}
        | {f"imagesTr/case_00{n}_0000.png": photo(n, "PNG") for n in (1, 2)}
        | {f"labelsTr/case_00{n}.png": area(n) for n in (1, 2)},
        objects("1", WITH_TEST, unlabelled=[3]),
    ),
    "Oxford Pets": (
        each(lambda n, _: {f"images/pug_{n}.jpg": photo(n), f"annotations/trimaps/pug_{n}.png": area(n)})
        | {"annotations/trainval.txt": "pug_1 9 2 4\npug_2 9 2 4\n", "annotations/test.txt": "pug_3 9 2 4\n"}
        | {"annotations/list.txt": "#Image CLASS-ID\npug_1 9 2 4\n", "images/pug_1.mat": b"MATLAB\0"},
        objects("1", WITH_TEST),
    ),
    "MVTec AD": (
        {"bottle/train/good/000.png": photo(1, "PNG"), "bottle/test/good/000.png": photo(2, "PNG")}
        | {"bottle/test/crack/000.png": photo(3, "PNG"), "bottle/ground_truth/crack/000_mask.png": area(3)},
        objects("1", {1: "train", 2: "test", 3: "test"}, unlabelled=[1, 2]),
    ),
    "Data Science Bowl": (
        each(lambda n, _: {f"{n}ab/images/{n}ab.png": photo(n, "PNG"), f"{n}ab/masks/f{n}.png": area(n, 255)})
        | {"1ab/masks/0e.png": area(2, 255)},
        objects("object", ALL_TRAIN) | {1: ("train", sorted([("object", box_of(1)), ("object", box_of(2))]))},
    ),
    "DeepGlobe": (
        each(lambda n, split: {f"{split}/{n}0_sat.jpg": photo(n), f"{split}/{n}0_mask.png": area(n)}, val="valid"),
        objects("1"),
    ),
    "a folder for each sample": (
        each(lambda n, split: {f"{split}/s{n}/rgb.png": photo(n, "PNG"), f"{split}/s{n}/gt.png": area(n)}),
        objects("1"),
    ),
    "BDD100K, whose masks are there in colour too": (
        each(
            lambda n, split: {
                f"images/10k/{split}/b{n}-6f.jpg": photo(n),
                f"labels/sem_seg/masks/{split}/b{n}-6f.png": area(n),
                f"labels/sem_seg/colormaps/{split}/b{n}-6f.png": area(n, 120),
            }
        ),
        objects("1"),
    ),
    "DAVIS, whose lists name videos": (
        each(lambda n, _: {f"JPEGImages/480p/v{n}/0.jpg": photo(n), f"Annotations/480p/v{n}/0.png": area(n)})
        | {"ImageSets/2017/train.txt": "v1\nv2\n", "ImageSets/2017/val.txt": "v3\n"},
        objects("1"),
    ),
    "DUTS": (
        each(
            lambda n, split: {f"DUTS-{split}/Image/{n}.jpg": photo(n), f"DUTS-{split}/Mask/{n}.png": area(n)},
            WITH_TEST,
            train="TR",
            test="TE",
        ),
        objects("1", WITH_TEST),
    ),
    "a test set that counts as train does": (
        {"images/1.jpg": photo(1), "masks/1.png": area(1), "test_images/1.jpg": photo(3)},
        objects("1", {1: "train", 3: "test"}, unlabelled=[3]),
    ),
    "splits in a JSON file": (
        each(lambda n, _: {f"images/{n}.jpg": photo(n), f"masks/{n}.png": area(n)})
        | {"splits.json": '{"train": [1, "2"], "val": ["3.jpg"]}'},
        objects("1"),
    ),
    "labels without the images' leading zeros": (
        each(lambda n, _: {f"images/00{n}.jpg": photo(n), f"labels/{n}.txt": yolo_row(n)})
        | {"classes.txt": "cat\n", "trainlist.txt": "001\n002\n", "vallist.txt": "003\n"},
        objects("cat"),
    ),
    "DOTA 1.5": (
        each(
            lambda n, split: {
                f"{split}/images/P{n}.png": photo(n, "PNG"),
                f"{split}/labelTxt-v1.5/P{n}.txt": dota_row(n, "ship"),
            }
        ),
        objects("ship"),
    ),
    "COCO, of which only val was downloaded": (
        {"val2017/3.jpg": photo(3), "annotations/instances_val2017.json": coco_file([(3, "3.jpg", "cat")], ["cat"])}
        | {"annotations/instances_train2017.json": coco_file([(1, "1.jpg", "cat")], ["cat"])},
        objects("cat", {3: "val"}),
    ),
    "COCO with the same names in each split": (
        {"train/1.jpg": photo(1), "val/1.jpg": photo(2), "test/1.jpg": photo(3)}
        | {"annotations/train.json": coco_file([(1, "1.jpg", "cat")], ["cat"])}
        | {"annotations/val.json": coco_file([(2, "1.jpg", "cat")], ["cat"])},
        objects("cat", {1: "train", 2: "val", 3: "test"}, unlabelled=[3]),
    ),
    "one folder of labels for folders of classes": (
        {"cats/a.jpg": photo(1), "dogs/b.jpg": photo(2), "xml/a.xml": voc_file(1, "x"), "xml/b.xml": voc_file(2, "x")},
        objects("x", {1: "train", 2: "train"}),
    ),
    "YOLO whose data.yaml is stale": (
        each(lambda n, split: {f"{split}/imgs/{n}.jpg": photo(n), f"{split}/ann/gt_{n}.txt": yolo_row(n)})
        | {"data.yaml": "train: /content/images/train2\nval: /content/images/val2\nnames: [cat]\n"},
        objects("cat"),
    ),
    "Intel's scenes": (
        {"seg_train/seg_train/sea/1.jpg": photo(1), "seg_train/seg_train/forest/1.jpg": photo(2)}
        | {"seg_test/seg_test/sea/1.jpg": photo(3), "seg_pred/seg_pred/1.jpg": photo(4)},
        {1: ("train", "sea"), 2: ("train", "forest"), 3: ("test", "sea"), 4: ("test", None)},
    ),
    "Tiny ImageNet": (
        {f"train/n0{n}/images/n0{n}_0.JPEG": photo(n) for n in (1, 2)}
        | {f"train/n0{n}/n0{n}_boxes.txt": f"n0{n}_0.JPEG\t0\t1\t20\t21\n" for n in (1, 2)}
        | {"val/images/val_0.JPEG": photo(3), "val/val_annotations.txt": "val_0.JPEG\tn02\t0\t1\t20\t21\n"}
        | {"test/images/test_0.JPEG": photo(4), "wnids.txt": "n01\nn02\n", "words.txt": "n01\tcat\nn02\tdog\n"},
        {1: ("train", "n01"), 2: ("train", "n02"), 3: ("val", "n02"), 4: ("test", None)},
    ),
    "Food-101": (
        {"images/pho/1.jpg": photo(1), "images/taco/2.jpg": photo(2), "images/taco/3.jpg": photo(3)}
        | {"meta/train.txt": "pho/1\ntaco/2\n", "meta/test.txt": "taco/3\n", "meta/classes.txt": "pho\ntaco\n"},
        {1: ("train", "pho"), 2: ("train", "taco"), 3: ("test", "taco")},
    ),
    "Kaggle": (
        {"train/a.jpg": photo(1), "train/b.jpg": photo(2), "test/c.jpg": photo(3)}
        | {"train.csv": "id,label\na,cat\nb,dog\n", "sample_submission.csv": "id,label\nc,cat\n"},
        {1: ("train", "cat"), 2: ("train", "dog"), 3: ("test", None)},
    ),
    "Caffe's lists": (
        {f"jpg/{n}.jpg": photo(n) for n in SPLITS}
        | {"train.txt": "jpg/1.jpg 0\njpg/2.jpg 1\n", "val.txt": "jpg/3.jpg 1"},
        {1: ("train", "0"), 2: ("train", "1"), 3: ("val", "1")},
    ),
    "FGVC-Aircraft": (
        {f"images/100{n}.jpg": photo(n) for n in SPLITS}
        | {"images_variant_train.txt": "1001 Cessna 172\n1002 A300\n", "images_variant_val.txt": "1003 A300\n"},
        {1: ("train", "Cessna 172"), 2: ("train", "A300"), 3: ("val", "A300")},
    ),
    "CelebA's partition": (
        {f"{'cat' if n % 2 else 'dog'}/{n}.jpg": photo(n) for n in SPLITS}
        | {"list_eval_partition.txt": "1.jpg 0\n2.jpg 1\n3.jpg 2\n"},
        {1: ("train", "cat"), 2: ("val", "dog"), 3: ("test", "cat")},
    ),
    "train_val beside test": (
        {"train_val/cat/1.jpg": photo(1), "train_val/dog/1.jpg": photo(2), "test/cat/1.jpg": photo(3)},
        {1: ("train", "cat"), 2: ("train", "dog"), 3: ("test", "cat")},
    ),
    "splits in the names, and a stray": (
        {"cat/train_1.jpg": photo(1), "dog/IMG.jpg": photo(2), "cat/val_1.jpg": photo(3)},
        {1: ("train", "cat"), 2: ("train", "dog"), 3: ("val", "cat")},
    ),
    "classes called docs and figures": (
        {f"{name}/p{n}.jpg": photo(n) for n, name in enumerate(["docs", "figures", "photos", "memes"])},
        {n: ("train", name) for n, name in enumerate(["docs", "figures", "photos", "memes"])},
    ),
    "classes above the splits": (
        {"cat/train/1.jpg": photo(1), "dog/train/1.jpg": photo(2), "dog/val/1.jpg": photo(3)},
        {1: ("train", "cat"), 2: ("train", "dog"), 3: ("val", "dog")},
    ),
    "classes that have a word for a split": (
        {f"{name}/1.jpg": photo(n) for n, name in enumerate(["bullet train", "test tube", "cat", "dog", "owl"])},
        {n: ("train", name) for n, name in enumerate(["bullet train", "test tube", "cat", "dog", "owl"])},
    ),
    "classes with folders of their own": (
        {f"pets/{name}/{n}.jpg": photo(n) for n, name in enumerate(["cat/tabby", "cat/manx", "dog/pug", "dog"])},
        {n: ("train", name) for n, name in enumerate(["cat", "cat", "dog", "dog"])},
    ),
    "classes called a and b, or left and right": (
        {f"{name}/1.jpg": photo(n) for n, name in enumerate(["a", "b", "left", "right"])},
        {n: ("train", name) for n, name in enumerate(["a", "b", "left", "right"])},
    ),
    "valid and invalid": (
        {"valid/1.jpg": photo(1), "invalid/1.jpg": photo(2)},
        {1: ("train", "valid"), 2: ("train", "invalid")},
    ),
    "a dataset called test_data": (
        {"test_data/cat/1.jpg": photo(1), "test_data/dog/1.jpg": photo(2)},
        {1: ("train", "cat"), 2: ("train", "dog")},
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_layout_needs_no_flag(augmill, tmp_path, name):
    files, wanted = PUBLISHED[name]
    assert convert(augmill, tmp_path, files, wanted) == wanted


@pytest.mark.parametrize("name", PUBLISHED)
def test_what_a_run_wrote_reads_back_as_its_input_did(augmill, tmp_path, name):
    files, wanted = PUBLISHED[name]
    augmill("run", {}, write(tmp_path / "first", files), tmp_path / "in")
    assert convert(augmill, tmp_path, {}, wanted) == wanted


@pytest.mark.parametrize(("images", "labels"), [("img", "labels"), ("imgs", "txt"), ("images", "ann")])
def test_the_labels_beside_a_folder_of_images_are_found(augmill, tmp_path, images, labels):
    files = {f"{images}/a.jpg": photo(1), f"{labels}/a.txt": yolo_row(1), "classes.txt": "cat\n"}
    augmill("convert", write(tmp_path / "in", files) / images, tmp_path / "out", "--to", "coco")
    assert read_back(tmp_path / "out") == objects("cat", {1: "train"})


def test_a_second_name_for_a_folder_adds_no_images(augmill, tmp_path):
    source = write(tmp_path / "in", {"train/cat/1.jpg": photo(1), "valid/cat/1.jpg": photo(2)})
    (source / "val").symlink_to("valid")
    assert summary(augmill("run", FLIP, source, tmp_path / "out", "--json"))["inputs"] == 2


def test_each_output_gets_the_caption_of_its_image(augmill, tmp_path):
    captions = {"10_cat/a.txt": "a cat, 2 years old, on a mat\n", "10_cat/b.caption": "ein Kätzchen"}
    source = write(tmp_path / "in", {f"10_cat/{stem}.jpg": photo(n) for n, stem in enumerate("abc")} | captions)
    augmill("run", FLIP, source, tmp_path / "out", "--copies", 2, "--strict")
    written = {
        name: text.decode() for name, text in tree(tmp_path / "out").items() if name.endswith(("txt", "caption"))
    }
    assert written == {name.replace(".", f"_aug{copy}."): text for name, text in captions.items() for copy in (0, 1)}


def test_a_folder_of_photographs_with_notes_and_scripts_just_runs(augmill, tmp_path):
    files = {"IMG_1.jpg": photo(1), "IMG_2.jpg": photo(2), "2024/IMG_1.jpg": photo(3), "IMG_1.xmp": "<x/>"}
    files |= {"README.md": "IMG_1.jpg", "notes.txt": "IMG_2.jpg is blurry", "resize.py": "open('IMG_1.jpg')"}
    files |= {"Thumbs.db": b"\0", ".DS_Store": b"\0", "__MACOSX/x.jpg": b"", "settings.json": json.dumps({"size": 1})}
    done = augmill("run", FLIP, write(tmp_path / "in", files), tmp_path / "out", "--strict", "--json")
    assert summary(done)["inputs"] == 3


def test_an_earlier_output_inside_input_is_left_out(augmill, tmp_path):
    source = write(tmp_path / "in", {"cat/a.jpg": photo(1), "dog/b.jpg": photo(2)})
    augmill("run", FLIP, source, source / "first")
    wanted = {1: ("train", "cat"), 2: ("train", "dog")}
    assert convert(augmill, tmp_path, {}, wanted) == wanted


def test_an_image_in_no_list_is_left_out_and_counted(augmill, tmp_path):
    files = each(lambda n, _: {f"JPEGImages/{n}.jpg": photo(n), f"Annotations/{n}.xml": voc_file(n, "cat")})
    source = write(tmp_path / "in", files | {"ImageSets/Main/train.txt": "1\n", "ImageSets/Main/val.txt": "3\n"})
    done = augmill("convert", source, tmp_path / "out", "--to", "coco", "--json")
    assert read_back(tmp_path / "out") == objects("cat", {1: "train", 3: "val"})
    assert summary(done)["left_out"] == {"unlisted": 1}


@pytest.mark.parametrize(("header", "is_read"), [("Foto", True), ("epoch", False)])
def test_a_table_may_number_its_images_under_any_header(augmill, tmp_path, header, is_read):
    table = f"{header};Befund\n" + "".join(f"{n};{'ab'[n % 2]}\n" for n in range(8))
    files = {f"scans/{n}.jpg": photo(n) for n in range(8)} | {"table.csv": table.encode()}
    augmill("run", FLIP, write(tmp_path / "in", files), tmp_path / "out")
    assert (tmp_path / "out/table.csv").exists() == is_read
