"""Several inputs are joined by class name. The oracle is each input's own content, and each input converted alone."""

import io
import json
import random
import shlex
import tarfile

import numpy as np
import pytest
import yaml
from label_tools import pixels, summary
from miniatures import (
    area,
    box_of,
    coco_file,
    dota_row,
    labelme_file,
    number_of,
    photo,
    printed_command,
    read_back,
    voc_file,
    write,
    yolo_row,
)
from photo_tools import COPIES, photographs
from runs import ROTATE, manifest, tree

FORMATS = ["yolo", "coco", "voc", "labelme", "dota", "csv", "masks"]


def files_of(kind, names, entries):
    """`entries` are (photograph, split, class). Every dataset calls its images 0.jpg, 1.jpg and so on."""
    files, splits = {}, sorted({split for _, split, _ in entries})
    for stem, (number, split, name) in enumerate(entries):
        files[f"{split}/images/{stem}.jpg"] = photo(number)
        x, y, width, height = box_of(number)
        if kind == "csv":
            table = files.get(f"{split}.csv", "filename,class,xmin,ymin,xmax,ymax\n")
            files[f"{split}.csv"] = f"{table}{split}/images/{stem}.jpg,{name},{x},{y},{x + width},{y + height}\n"
        elif kind != "coco":
            path, content = {
                "yolo": ("labels/{}.txt", yolo_row(number, names.index(name))),
                "voc": ("annotations/{}.xml", voc_file(number, name)),
                "labelme": ("images/{}.json", labelme_file(number, name)),
                "dota": ("labelTxt/{}.txt", dota_row(number, name)),
                "masks": ("masks/{}.png", area(number, 1 + names.index(name))),
            }[kind]
            files[f"{split}/{path.format(stem)}"] = content
    for split in splits if kind == "coco" else []:
        own = [(number, f"images/{stem}.jpg", name) for stem, (number, at, name) in enumerate(entries) if at == split]
        files[f"{split}/_annotations.coco.json"] = coco_file(own, names)
    if kind == "yolo":
        files["data.yaml"] = yaml.safe_dump({split: f"{split}/images" for split in splits} | {"names": names})
    if kind == "masks":
        files["classes.txt"] = "\n".join(["background", *names])
    return files


PETS = ["dog", "cat"], [(1, "train", "dog"), (2, "train", "cat"), (3, "val", "cat")]
FARM = ["cow", "dog"], [(4, "train", "cow"), (5, "train", "dog"), (6, "test", "dog")]
WILD = ["fox"], [(7, "train", "fox")]


def wanted(*datasets):
    return {number: (split, [(name, box_of(number))]) for _, entries in datasets for number, split, name in entries}


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def make(here):
    return lambda path, kind, dataset, **more: write(here / path, files_of(kind, *dataset) | more)


@pytest.fixture
def objects_in(augmill, here):
    """What augmill reads back from a folder."""

    def read(folder):
        augmill("convert", folder, here / f"{folder}-again", "--to", "coco")
        return read_back(here / f"{folder}-again")

    return read


def yolo_names(folder):
    return list(yaml.safe_load((folder / "data.yaml").read_text())["names"].values())


def refusal(augmill, here, *arguments):
    done = augmill(*arguments, code=2)
    assert not (here / "out").exists()
    return done


@pytest.mark.parametrize("seed", range(len(FORMATS)))
def test_a_join_holds_what_each_input_converts_to_alone(augmill, here, make, objects_in, seed):
    draw, to = random.Random(seed), FORMATS[seed]
    numbers, datasets, alone = draw.sample(range(24), 9), [], {}
    for place, kind in enumerate([to, *draw.sample(FORMATS, 2)]):
        names = draw.sample(["ant", "bee", "cow", "dog", "elk"], 3)
        splits = ["train", draw.choice(["train", "val"]), draw.choice(["train", "test"])]
        datasets.append((names, list(zip(numbers[3 * place :], splits, names, strict=False))))
        alone |= objects_in(make(f"in{place}", kind, datasets[-1]).name)
    done = augmill("convert", "in0", "in1", "in2", "out", "--to", to, "--json")
    assert objects_in("out") == alone == wanted(*datasets)
    origins = {one["name"]: one["inputs"] for one in summary(done)["joined"]["classes"]}
    assert origins == {
        name: [f"in{place}" for place, (own, _) in enumerate(datasets) if name in own]
        for names, _ in datasets
        for name in names
    }


@pytest.mark.parametrize("kind", FORMATS)
def test_inputs_of_one_format_need_no_flag(augmill, make, objects_in, kind):
    augmill("run", {}, make("pets", kind, PETS), make("farm", kind, FARM), "out")
    assert objects_in("out") == wanted(PETS, FARM)


def test_ids_follow_first_appearance_and_the_summary_says_where_from(augmill, here, make):
    make("pets", "yolo", PETS), make("farm", "voc", FARM)
    assert "--to" in refusal(augmill, here, "run", {}, "pets", "farm", "out").stderr
    done = augmill("convert", "pets/data.yaml", "farm", "out", "--to", "yolo")
    assert yolo_names(here / "out") == ["dog", "cat", "cow"]
    assert "classes from pets and farm: dog\n" in done.stderr and "classes from farm: cow\n" in done.stderr
    augmill("convert", "farm", "pets", "out", "--to", "yolo")
    augmill("convert", "farm", "pets", "fresh", "--to", "yolo")
    assert yolo_names(here / "out") == ["cow", "dog", "cat"] and tree(here / "out") == tree(here / "fresh")


@pytest.mark.parametrize(("kind", "spelling"), [("yolo", "Sea Lion"), ("voc", "sea_lion"), ("masks", "sealion")])
def test_names_that_differ_in_case_or_spacing_need_a_rename(augmill, here, make, objects_in, kind, spelling):
    one, other = (["sea lion"], [(1, "train", "sea lion")]), ([spelling], [(2, "train", spelling)])
    command = "run", {}, make("one", kind, one), make("other", kind, other), "out"
    message = refusal(augmill, here, *command).stderr
    assert "classes.rename" in message
    augmill(*command, *shlex.split(message[message.index("--set") :].splitlines()[0]))
    assert objects_in("out") == {number: ("train", [("sea lion", box_of(number))]) for number in (1, 2)}


def test_an_input_that_has_both_spellings_means_two_classes(augmill, here, make):
    letters = make("letters", "yolo", (["a", "A"], [(1, "train", "a")]))
    augmill("run", {}, letters, make("capitals", "yolo", (["A"], [(2, "train", "A")])), "out")
    assert yolo_names(here / "out") == ["a", "A"]


def test_numbers_are_never_joined_but_can_be_named(augmill, here, make, objects_in):
    make("pets", "yolo", PETS), (make("farm", "yolo", FARM) / "data.yaml").unlink()
    assert "farm:0" in refusal(augmill, here, "run", {}, "pets", "farm", "out").stderr
    half = augmill("run", {"classes": {"rename": {"farm:0": "cow"}}}, "pets", "farm", "half", code=1)
    assert "farm:1" in half.stderr
    augmill("run", {"classes": {"rename": {"farm:0": "cow", "farm:1": "dog"}}}, "pets", "farm", "out")
    assert objects_in("out") == wanted(PETS, FARM)


@pytest.mark.parametrize("kind", ["masks", "yolo"])
def test_masks_get_new_values_by_name_and_keep_their_void(augmill, here, make, kind):
    make("pets", "masks", PETS, **{"train/masks/1.png": area(2, 2, ground=255)}), make("farm", kind, FARM)
    augmill("convert", "pets", "farm", "out", "--to", "masks")
    lines = (here / "out/classes.txt").read_text().splitlines()
    assert lines[:4] == ["background", "dog", "cat", "cow"]
    classes = {number: name for number, _, name in PETS[1] + FARM[1]}
    for image in (here / "out/images").glob("*/*"):
        number = number_of(image)
        expected = pixels(io.BytesIO(area(number, lines.index(classes.pop(number)), ground=255 * (number == 2))))
        assert np.array_equal(pixels(here / "out/masks" / image.parent.name / f"{image.stem}.png"), expected)
    assert not classes


def unnamed_masks(folder, value, *numbers):
    files = {f"images/{n}.jpg": photo(n) for n in numbers} | {f"masks/{n}.png": area(n, value) for n in numbers}
    return write(folder, files)


def test_masks_without_names(augmill, here, make):
    one, other = unnamed_masks(here / "one", 3, 8, 9), unnamed_masks(here / "other", 3, 10, 11)
    assert "classes.txt" in refusal(augmill, here, "run", {}, one, other, "out").stderr
    assert "one:3" in refusal(augmill, here, "convert", one, other, "out", "--to", "coco").stderr
    augmill("convert", one, make("pets", "yolo", PETS), "boxes", "--to", "coco")
    assert read_back(here / "boxes") == wanted(PETS, ([], [(8, "train", "3"), (9, "train", "3")]))
    augmill("run", {}, unnamed_masks(here / "a", 255, 1, 2), unnamed_masks(here / "b", 255, 3, 4), "out")
    assert [(here / f"out/masks/train/{n}.png").read_bytes() for n in (1, 3)] == [area(1, 255), area(3, 255)]


def test_unnamed_masks_of_voc_are_joined_only_if_its_classes_are_those_of_pascal(augmill, here):
    for number, name in enumerate(["dog", "cat", "weed"]):
        files = {"JPEGImages/a.jpg": photo(number), "Annotations/a.xml": voc_file(number, name)}
        write(here / name, files | {"SegmentationClass/a.png": area(number, 8)})
    assert "classes.txt" in refusal(augmill, here, "run", {}, "dog", "weed", "out").stderr
    augmill("run", {}, "dog", "cat", "out")
    assert [file.read_bytes() for file in sorted(here.glob("out/SegmentationClass/*"))] == [area(1, 8), area(0, 8)]


def test_white_is_not_taken_for_a_class_of_its_own_beside_named_masks(augmill, here, make):
    inputs = make("pets", "masks", PETS), unnamed_masks(here / "more", 255, 8, 9)
    assert "masks of more" in refusal(augmill, here, "convert", *inputs, "out", "--to=masks").stderr
    augmill("run", {"classes": {"rename": {"more:255": "dog"}}}, *inputs, "out")
    assert (here / "out/classes.txt").read_text().split() == ["background", "dog", "cat"]


def test_masks_that_come_with_objects_are_kept_or_refuse_the_run(augmill, here, make):
    files = {
        "JPEGImages/a.jpg": photo(1),
        "Annotations/a.xml": voc_file(1, "dog"),
        "SegmentationClass/a.png": area(1, 12),
    }
    inputs = write(here / "voc", files), make("farm", "yolo", FARM)
    assert "--ignore" in refusal(augmill, here, "convert", *inputs, "out", "--to=webdataset").stderr
    augmill("convert", *inputs, "out", "--to=yolo")
    assert [file.read_bytes() for file in (here / "out").rglob("*.png")] == [area(1, 12)]
    augmill("convert", "out", "again", "--to=coco")
    assert read_back(here / "again") == wanted(FARM, ([], [(1, "train", "dog")]))


@pytest.mark.parametrize("first", [["a/cat", "a/dog"], ["a/train/cat", "a/train/hen", "a/val/cat"]])
def test_a_dataset_of_class_folders_is_not_taken_for_a_class(augmill, here, first):
    folders = [*first, "b/ant", "b/dog"]
    write(here / "all", {f"{folder}/{n}.jpg": photo(n) for n, folder in enumerate(folders)})
    augmill(*printed_command(refusal(augmill, here, "convert", "all", "out", "--to=folders")))
    found = {number_of(file): file.parent.name for file in (here / "out").glob("*/*/*.jpg")}
    assert found == {n: folder.rpartition("/")[2] for n, folder in enumerate(folders)}


def test_a_changed_mask_changes_its_objects_in_the_next_run(augmill, here, make):
    command = "convert", make("pets", "masks", PETS), make("farm", "yolo", FARM), "out", "--to", "yolo"
    augmill(*command)
    write(here / "pets", {"val/masks/2.png": area(3, 1)})
    assert summary(augmill(*command, "--json"))["written"] == 1
    assert (here / "out/labels/val/2.txt").read_text().startswith("0 ")


def pose(folder, number, points, **more):
    config = {"train": "images", "names": ["person"], "kpt_shape": [points, 3]} | more
    row = yolo_row(number).strip() + " 0.5 0.5 2" * points
    return write(folder, {"data.yaml": yaml.safe_dump(config), "images/a.jpg": photo(number), "labels/a.txt": row})


def test_keypoints(augmill, here, make):
    two, three = pose(here / "two", 1, 2, flip_idx=[1, 0]), pose(here / "three", 2, 3)
    assert "three:person" in refusal(augmill, here, "convert", two, three, "out", "--to", "coco").stderr
    boxes = make("boxes", "coco", (["person"], [(3, "train", "person")]))
    augmill("run", {"classes": {"rename": {"three:person": "child"}}}, boxes, two, three, "out", "--to", "coco")
    document = json.loads((here / "out/annotations/instances_train.json").read_text())
    assert [(one["name"], len(one["keypoints"])) for one in document["categories"]] == [("person", 2), ("child", 3)]
    found = sorted((one["category_id"], len(one["keypoints"]), one["num_keypoints"]) for one in document["annotations"])
    assert found == [(1, 6, 0), (1, 6, 2), (2, 9, 3)]
    augmill("run", {}, pose(here / "also two", 4, 2), two, "poses")
    config = yaml.safe_load((here / "poses/data.yaml").read_text())
    assert (config["kpt_shape"], config["flip_idx"]) == ([2, 3], [1, 0])


def test_boxes_beside_polygons_are_two_formats(augmill, here, make):
    make("pets", "yolo", PETS), make("wild", "yolo", WILD, **{"train/labels/0.txt": "0 .1 .1 .9 .1 .5 .9\n"})
    assert "yolo-seg" in refusal(augmill, here, "run", {}, "pets", "wild", "out").stderr
    augmill("convert", "pets", "wild", "out", "--to", "yolo")
    assert {len(file.read_text().split()) for file in (here / "out/labels").glob("*/*")} == {5}


def test_coco_inputs_keep_their_own_fields(augmill, here):
    for number, name in enumerate(["cat", "dog"]):
        document = json.loads(coco_file([(number, "a.jpg", name)], [name]))
        for key in ("images", "annotations", "categories"):
            document[key][0]["note"] = name
        write(here / name, {"a.jpg": photo(number), "labels.json": json.dumps(document)})
    augmill("run", {}, "cat", "dog", "out")
    document = json.loads((here / "out/annotations/instances_train.json").read_text())
    for key in ("images", "annotations", "categories"):
        assert [(one["id"], one["note"]) for one in document[key]] == [(1, "cat"), (2, "dog")]
    assert [one["category_id"] for one in document["annotations"]] == [1, 2]


def test_classes_of_whole_images(augmill, here, make):
    write(here / "one", {"cat/a.jpg": photo(1), "dog/b.jpg": photo(2)})
    write(here / "two", {"a.jpg": photo(3), "b.jpg": photo(4), "labels.csv": "filename,label\na.jpg,cat\nb.jpg,ant\n"})
    assert "objects" in refusal(augmill, here, "convert", "one", make("pets", "yolo", PETS), "out", "--to=csv").stderr
    write(here / "three", {"c.jpg": photo(5), "labels.csv": "filename,label,weight\nc.jpg,cat,3.5\n"})
    assert "weight" in refusal(augmill, here, "run", {}, "two", "three", "out").stderr
    augmill("convert", "one", "two", "out", "--to", "folders")
    assert read_back(here / "out") == {n: ("train", name) for n, name in enumerate(["cat", "dog", "cat", "ant"], 1)}


@pytest.mark.parametrize("to", [None, "imagefolder", "webdataset"])
def test_keys_that_are_only_copied_stay_with_their_images(augmill, here, to):
    def make(name, number, **keys):
        row = {"file_name": f"{name}.jpg", "label": "cat", **keys}
        write(here / name, {f"{name}.jpg": photo(number), "metadata.jsonl": json.dumps(row)})

    make("a", 1, url="first", rating=2), make("b", 2, url="second")
    write(here / "c", {"c.jpg": photo(3), "labels.csv": "filename,label,url\nc.jpg,dog,third\n"})
    augmill("run", {}, "a", "b", *(["c", "made", "--to", to] if to else ["made"]))
    if to == "webdataset":
        with tarfile.open(here / "made/train-000000.tar") as tar:
            rows = [json.load(tar.extractfile(one)) for one in tar if one.name.endswith(".json")]
    else:
        rows = map(json.loads, (here / "made/train/metadata.jsonl").read_text().splitlines())
    found = {row["file_name"]: (row["label"], row["url"], row["rating"]) for row in rows}
    third = {"c.jpg": ("dog", "third", None)} if to else {}
    assert found == {"a.jpg": ("cat", "first", 2), "b.jpg": ("cat", "second", None)} | third
    assert '"url"' in refusal(augmill, here, "convert", "a", "c", "out", "--to=csv").stderr
    assert '"url"' in augmill("convert", "b", "c", "folders", "--to=folders").stderr
    make("val", 5, url="fifth")
    assert "--ignore-column rating" in refusal(augmill, here, "run", {}, "a", "val", "out").stderr
    augmill("run", {}, "a", "val", "fewer", "--ignore-column=rating")
    make("d", 4, url=4)
    assert "--ignore-column url" in refusal(augmill, here, "run", {}, "a", "d", "out").stderr
    assert len(summary(augmill("inspect", "a", "d", "--json"))["joined"]["inputs"]) == 2


def test_keys_of_objects_stay_with_their_objects(augmill, here, make):
    objects = {"bbox": [[1, 2, 30, 20]], "category": ["dog"], "breed": ["pug"]}
    write(here / "a", {"a.jpg": photo(1), "metadata.jsonl": json.dumps({"file_name": "a.jpg", "objects": objects})})
    done = augmill("convert", "a", make("wild", "coco", WILD), "out", "--to=imagefolder", "--box-format=xywh", "--json")
    assert "lost_attributes" not in summary(done)["objects"]
    rows = [json.loads(line)["objects"] for line in (here / "out/train/metadata.jsonl").read_text().splitlines()]
    assert [(row["category"], row["breed"]) for row in rows] == [(["dog"], ["pug"]), (["fox"], [None])]


def test_images_without_labels_are_backgrounds_only_if_the_user_says_so(augmill, here, make):
    command = "convert", make("pets", "coco", PETS), write(here / "sky", {"0.jpg": photo(9)}), "out", "--to", "coco"
    assert "--labels none" in refusal(augmill, here, *command).stderr
    augmill(*command, "--for", "sky", "--labels", "none")
    assert read_back(here / "out") == wanted(PETS) | {9: ("train", [])}


def test_plain_folders_and_single_images_keep_their_names(augmill, here):
    write(here, {"day/a.jpg": photo(1), "night/a.jpg": photo(2), "b.jpg": photo(3)})
    assert "all/day/" in refusal(augmill, here, "convert", "day", "night", "out", "--to=folders").stderr
    augmill("run", {}, "day", "night", "b.jpg", "out")
    assert {name: number_of(here / "out" / name) for name in ("day/a.jpg", "night/a.jpg", "b.jpg")} == {
        "day/a.jpg": 1,
        "night/a.jpg": 2,
        "b.jpg": 3,
    }


def test_an_input_that_is_named_for_a_split_is_that_split(augmill, here, make):
    make("pets", "voc", PETS)
    augmill("convert", "pets/train", "pets/val", "out", "--to", "coco")
    assert read_back(here / "out") == wanted(PETS)


def test_inputs_of_one_name_stay_apart_and_one_dataset_is_given_once(augmill, here, make):
    make("2023/data", "yolo", PETS), make("2024/data", "yolo", FARM)
    for twice in ("./2023/data/", "2023", "2023/data/data.yaml"):
        assert "once" in refusal(augmill, here, "run", {}, "2023/data", twice, "out").stderr
    done = augmill("convert", "2023/data", "2024/data", "out", "--to", "coco", "--json")
    assert [one["name"] for one in summary(done)["joined"]["inputs"]] == ["2023_data", "2024_data"]
    assert read_back(here / "out") == wanted(PETS, FARM)


def test_a_forgotten_output_is_refused(augmill, here, make):
    make("pets", "yolo", PETS), make("farm", "yolo", FARM), make("wild", "yolo", WILD)
    before = tree(here / "wild")
    assert "OUTPUT" in augmill("run", {}, "pets", "farm", "wild", "--overwrite", code=2).stderr
    assert tree(here / "wild") == before


@pytest.mark.parametrize("kinds", [("yolo", "yolo"), ("masks", "masks"), ("voc", "labelme"), ("coco", "coco")])
def test_datasets_under_one_folder_are_joined_the_same_way(augmill, here, make, kinds):
    make("all/a", kinds[0], PETS), make("all/b", kinds[1], FARM), write(here / "all", {"README.md": "Two sets."})
    augmill("run", ROTATE, "all", "out", "--to", "yolo")
    augmill("run", ROTATE, "all/a", "all/b", "apart", "--to", "yolo")
    assert tree(here / "out") == tree(here / "apart")


@pytest.mark.parametrize("inputs", [["all/a", "all/b", "all/c"], ["all"]])
def test_a_refusal_prints_one_command_for_all_inputs(augmill, here, make, inputs):
    stray = {"train/images/0.pts": "n_points: 1"}
    make("all/a", "yolo", PETS, **stray), make("all/b", "yolo", FARM), make("all/c", "voc", WILD, **stray)
    done = refusal(augmill, here, "convert", "--to", "coco", *inputs, "out", "-j", 1)
    assert "a/train/images/0.pts" in done.stderr and "c/train/images/0.pts" in done.stderr
    augmill(*printed_command(done))
    assert read_back(here / "out") == wanted(PETS, FARM, WILD)
    augmill("convert", *inputs, "named", "--to=coco", "--ignore", "a/**/*.pts", "--ignore", "c/train/images/0.pts")


def test_a_place_in_one_input_is_not_used_for_another(augmill, here):
    for name, number in (("a", 1), ("b", 2)):
        write(here / name, {"images/0.jpg": photo(number), "gt/0.png": area(number, 255)})
    assert "--for" in refusal(augmill, here, "run", {}, "a", "b", "out", "--masks", "a/gt").stderr
    assert "no such input" in refusal(augmill, here, "run", {}, "a", "b", "out", "--for", "c").stderr
    augmill("run", {}, "a", "b", "out", "--masks", "gt")
    assert sorted(file.read_bytes() for file in here.glob("out/masks/*/*")) == sorted([area(1, 255), area(2, 255)])


@pytest.mark.parametrize("copy", ["same", "halved", "mirrored", "augmented"])
def test_a_train_image_that_another_input_holds_out_is_left_out(augmill, here, copy):
    for place, image in enumerate(photographs()[:5]):
        path = here / ["a/val/cat", "a/train/cat", "a/train/dog", "b/cat", "b/dog"][place] / f"{place}.jpg"
        path.parent.mkdir(parents=True), image.save(path)
    COPIES.get(copy, COPIES["resaved"])(photographs()[0]).save(here / "b/cat/leak.jpg")
    if copy == "augmented":
        augmill("run", {"pipeline": [{"op": "affine", "rotate": 40}]}, "b", "c")
    inputs = "a", "c" if copy == "augmented" else "b"
    assert summary(augmill("run", {}, *inputs, "out", "--json"))["left_out"] == {"duplicate": 1}
    assert sorted(file.stem for file in here.glob("out/*/*/*.jpg")) == list("01234")
    problems = summary(augmill("inspect", *inputs, "--json", code=1))["problems"]
    assert [{one["input"], one["other"]} for one in problems] == [{"a/val/cat/0.jpg", f"{inputs[1]}/cat/leak.jpg"}]


def test_adding_an_input_later_keeps_the_outputs_that_are_there(augmill, here, make):
    make("pets", "yolo", PETS), make("farm", "yolo", FARM), make("wild", "yolo", (["fox"], [(7, "val", "fox")]))
    (here / "wild/data.yaml").write_text("names: [fox]\n")
    augmill("run", ROTATE, "pets", "out")
    augmill("run", ROTATE, "pets", "farm", "out")
    dry = summary(augmill("run", ROTATE, "pets", "farm", "wild", "out", "--json", "--dry-run"))
    done = summary(augmill("run", ROTATE, "pets", "farm", "wild", "out", "--json"))
    assert (done["written"], done["skipped"]) == (dry["written"], dry["skipped"]) == (1, 6)
    augmill("run", ROTATE, "pets", "farm", "wild", "fresh")
    assert tree(here / "out") == tree(here / "fresh")


@pytest.mark.parametrize(
    "step", [ROTATE["pipeline"][0], {"op": "mosaic", "width": 64, "height": 64}], ids=["one", "mixed"]
)
def test_order_shards_replay_and_preview(augmill, here, make, step):
    make("pets", "yolo", PETS), make("farm", "voc", FARM)
    recipe, flags = {"pipeline": [step], "copies": 2}, ["--to", "coco", "--for", "farm", "--voc-zero-based"]
    augmill("run", recipe, "pets", "farm", "out", *flags)
    augmill("run", recipe, "farm", "pets", "turned", *flags)
    assert tree(here / "turned/images") == tree(here / "out/images")
    for shard in ("0/2", "1/2"):
        augmill("run", recipe, "pets", "farm", "shards", "--shard", shard, *flags)
    augmill("merge", "shards")
    assert tree(here / "shards") == tree(here / "out")
    for record in manifest(here / "out")[1][::5]:
        augmill("replay", "out", record["output"], "--input", "farm", "--input", "pets", "-o", "again.jpg")
        assert (here / "again.jpg").read_bytes() == (here / "out" / record["output"]).read_bytes()
    augmill("preview", recipe, "pets", "farm", "-o", "sheet.png", "--picture", "farm/train/images/0.jpg")


def test_shards_that_were_given_another_order_do_not_merge(augmill, make):
    augmill("run", {}, make("pets", "yolo", PETS), make("farm", "yolo", FARM), "out", "--shard", "0/2")
    augmill("run", {}, "farm", "pets", "out", "--shard", "1/2")
    augmill("merge", "out", code=2)


def test_inspect_counts_by_name(augmill, make):
    found = summary(augmill("inspect", make("pets", "masks", PETS), make("farm", "voc", FARM), "--json"))
    assert (found["format"], found["splits"]["train"]["classes"]) == ("mixed", {"cat": 1, "cow": 1, "dog": 2})
    assert found["joined"]["classes"][0] == {"name": "dog", "inputs": ["pets", "farm"]}
