"""A Recipe, called on arrays."""

import contextlib
import multiprocessing
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import augmill
import numpy as np
import pytest
from made_data import FLIP, SHAKE, command, label_rows, noise, records, save, v2

LEFT_HALF = {"op": "crop", "width": 30, "height": 40, "x": 0, "y": 0}


def test_a_call_gives_the_pixels_and_boxes_of_a_run(tmp_path):
    recipe = augmill.Recipe(v2(SHAKE, {"op": "hsv", "hue": [-9, 9]}, seed=5, copies=4, output={"format": "npy"}))
    save(tmp_path / "in/cats/tom.png", noise())
    save(tmp_path / "in/cats/tom.txt", "3 0.5 0.5 0.4 0.25\n")
    with pytest.warns(augmill.DataWarning, match="Ultralytics does not read"):
        assert augmill.run(recipe, tmp_path / "in", tmp_path / "out")["written"] == 4
    for record in records(tmp_path / "out"):
        out = recipe(noise(), boxes=[[18, 15, 42, 25]], labels=[3], key="cats/tom.png", copy=record["copy"])
        assert np.array_equal(out.image, np.load(tmp_path / "out" / record["output"]))
        ((label, (centre, size)),) = label_rows(tmp_path / "out", record)
        assert out.labels.tolist() == [label]
        assert np.allclose(out.boxes, [[*centre - size / 2, *centre + size / 2]], atol=1e-3)


def test_every_kind_of_label_is_mirrored():
    mask = np.arange(2400).reshape(40, 60)
    out = augmill.Recipe(v2(FLIP))(
        noise(),
        polygons=[[[5, 5], [20, 5], [10, 30]]],
        keypoints=[[[6, 7, 2], [8, 9, 1]]],
        mask=mask,
        flip_idx=[1, 0],
    )
    assert np.array_equal(out.image, noise()[:, ::-1])
    assert np.array_equal(out.mask, mask[:, ::-1]) and out.mask.dtype == mask.dtype
    assert out.boxes.tolist() == [[40, 5, 55, 30]]
    assert sorted(out.polygons[0][0].tolist()) == [[40, 5], [50, 30], [55, 5]]
    assert out.keypoints.tolist() == [[[52, 9, 1], [54, 7, 2]]]


def test_kept_indexes_the_objects_that_remain():
    boxes = [[40, 5, 50, 9], [20, 5, 36, 9], [1, 2, 3, 4]]
    out = augmill.Recipe(v2(LEFT_HALF))(noise(), boxes=boxes, labels=[7, 8, 9], keypoints=[[3, 4], [45, 4]])
    assert (out.kept.tolist(), out.labels.tolist()) == ([1, 2], [8, 9])
    assert out.boxes.tolist() == [[20, 5, 30, 9], [1, 2, 3, 4]]
    assert np.array_equal(out.keypoints, [[3, 4], [np.nan, np.nan]], equal_nan=True)


def test_no_objects_give_empty_arrays():
    out = augmill.Recipe(v2(FLIP))(noise(), boxes=[], labels=[], keypoints=np.zeros((0, 17, 3)))
    assert (out.boxes.shape, out.labels.shape, out.keypoints.shape) == ((0, 4), (0,), (0, 17, 3))


def test_doubtful_labels_are_reported():
    with pytest.raises(augmill.InputError, match="flip_idx"):
        augmill.Recipe(v2(FLIP))(noise(), keypoints=[[3, 4], [45, 4]])
    with pytest.warns(augmill.DataWarning, match="no area"):
        augmill.Recipe(v2(FLIP))(noise(), boxes=[[100, 100, 120, 120]])


def test_steps_and_mirror_pairs_know_the_classes():
    recipe = augmill.Recipe(v2(FLIP | {"if_class": ["left"]}, labels={"mirror_pairs": [["left", "right"]]}))
    names = ["left", "right", "other"]
    assert [recipe(noise(), labels=label, classes=names).labels for label in range(3)] == [1, 1, 2]
    with pytest.raises(augmill.UsageError, match="the classes argument"):
        recipe(noise(), labels=0)


def test_without_a_key_the_draws_come_from_random():
    recipe, made = augmill.Recipe(v2(SHAKE)), []
    for seed in 1, 1, 2:
        random.seed(seed)
        made.append(recipe(noise()).image.tobytes())
    assert made[0] == made[1] != made[2]


@pytest.mark.parametrize("dtype", ["uint8", "uint16", ">u2", "int16", "float32"])
@pytest.mark.parametrize("shape", [(9, 8), (9, 8, 1), (9, 8, 3), (9, 8, 5)])
def test_any_stride_and_type_keeps_its_samples(dtype, shape):
    image = np.random.default_rng(0).integers(0, 200, shape).astype(dtype)
    for view in image, image[::-1, ::2], np.asfortranarray(image), np.broadcast_to(image[:1], shape):
        out = augmill.Recipe(v2(FLIP))(view).image
        assert out.dtype.name == view.dtype.name and np.array_equal(out, view[:, ::-1])


def test_the_output_settings_lay_out_the_array():
    output = {"layout": "channels_first", "dtype": "float32", "mean": [0.1, 0.2, 0.3], "std": [0.5]}
    expected = ((noise() / 255 - [0.1, 0.2, 0.3]) / 0.5).transpose(2, 0, 1)
    assert np.allclose(augmill.Recipe(v2(output=output))(noise()).image, expected, atol=1e-6)


def test_no_argument_crashes_the_interpreter():
    odd = [None, -1, 2**70, "x", b"\xff", [], [[]], [None], [[1, 2], [3]], {}, object(), np.nan, [[np.inf] * 4]]
    odd += [[[0, 0, 1e300, 5]], [[5, 5, 1, 1]], [[1, 2, 9, 9]], [0], [[1, 1, 9, 1, 5, 8]], [[[np.nan] * 3]]]
    shapes = [(), (0,), (0, 0), (3, 0, 3), (1, 1), (40, 60), (2, 2, 600), (2, 2, 2, 2), (1, 4), (1, 3, 2)]
    odd += [np.ones(shape, dtype) for shape in shapes for dtype in ("uint8", "float32", "int64", "complex64", "O")]
    names = ["image", "boxes", "labels", "polygons", "keypoints", "mask", "key", "copy", "classes", "flip_idx"]
    recipe, rng, passed = augmill.Recipe(v2(SHAKE, FLIP)), random.Random(0), 0
    with pytest.warns(augmill.DataWarning):
        for _ in range(4000):
            arguments = {"image": noise()} | {name: rng.choice(odd) for name in rng.sample(names, rng.randint(1, 2))}
            with contextlib.suppress(TypeError, ValueError, IndexError, KeyError):
                passed += recipe(**arguments).image.size > 0
    assert 20 < passed < 2000


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (v2({"op": "flop"}), 'Did you mean "flip"'),
        ("detektion", "The presets are"),
        ("no/such.json", "no/such.json"),
    ],
)
def test_a_wrong_recipe_raises_with_the_message_of_the_program(source, words):
    with pytest.raises(augmill.UsageError, match=words):
        augmill.Recipe(source)


def made_by(recipe, copy):
    return recipe(noise(), key="a.png", copy=copy).image.tobytes()


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_recipe_works_in_other_processes_and_threads(start):
    recipe = augmill.Recipe("classification", seed=3)
    expected = [made_by(recipe, copy) for copy in range(4)]
    assert len(set(expected)) == 4 and pickle.loads(pickle.dumps(recipe)).to_dict() == recipe.to_dict()
    with multiprocessing.get_context(start).Pool(2) as pool:
        assert pool.starmap(made_by, [(recipe, copy) for copy in range(4)]) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(made_by, [recipe] * 4, range(4))) == expected


def test_the_command_has_the_version_of_the_module():
    assert command("--version") == f"augmill {augmill.__version__}\n"


def test_an_opencv_contour_is_a_polygon():
    ring = np.array([[4, 5], [20, 5], [20, 15]])
    out = augmill.Recipe(v2(FLIP))(np.zeros((20, 40), np.uint8), polygons=[ring[:, None], [ring[:, None]]])
    assert out.boxes.tolist() == [[20, 5, 36, 15]] * 2


@pytest.mark.parametrize("arguments", [{"polygons": [[]]}, {"copy": -1}])
def test_what_can_mean_nothing_is_refused(arguments):
    with pytest.raises(augmill.UsageError):
        augmill.Recipe(v2(FLIP))(noise(), **arguments)


def test_boxes_in_fractions_are_refused():
    with pytest.raises(augmill.UsageError, match="fractions"):
        augmill.Recipe(v2(FLIP))(noise(), boxes=[[0.1, 0.1, 0.6, 0.9]])


def test_python_ends_cleanly_while_a_daemon_thread_augments():
    script = """
import threading, time, augmill, numpy
recipe, image = augmill.Recipe({"pipeline": [{"op": "flip"}]}), numpy.zeros((200, 200, 3), "uint8")
def work():
    while True:
        recipe(image)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""
    folder = augmill.__path__[0] + "/.."
    assert subprocess.run([sys.executable, "-c", script], cwd=folder, timeout=60, check=False).returncode == 0


@pytest.mark.parametrize(("dtype", "odd"), [("int64", [-100, 2**40]), ("int8", [-1, -128]), ("uint64", [70000, 2**63])])
def test_a_mask_of_any_integers_keeps_its_values(dtype, odd):
    mask = np.random.default_rng(0).choice(np.array([0, 3, 100, *odd], dtype), (40, 60))
    steps = v2(FLIP, {"op": "pad", "left": 2}, labels={"mask_fill": 7})
    moved = augmill.Recipe(steps)(noise(), mask=mask).mask
    assert moved.dtype == dtype and np.array_equal(moved, np.pad(mask[:, ::-1], [(0, 0), (2, 0)], constant_values=7))


@pytest.mark.parametrize("dtype", ["int8", "bool"])
def test_a_fill_that_the_mask_cannot_hold_is_refused(dtype):
    with pytest.raises(augmill.UsageError, match="mask_fill"):
        augmill.Recipe(v2({"op": "pad", "left": 2}, labels={"mask_fill": 255}))(noise(), mask=np.ones((40, 60), dtype))


@pytest.mark.parametrize("shape", [(3, 32, 32), (1, 20, 100), (13, 40, 40)])
def test_channels_come_first_only_where_the_recipe_says_so(shape):
    image = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    with pytest.raises(augmill.UsageError, match="channels_first"):
        augmill.Recipe(v2(FLIP))(image)
    for output in {}, {"layout": "channels_first"}:
        recipe = augmill.Recipe(v2(FLIP, input={"layout": "channels_first"}, output=output))
        assert np.array_equal(recipe(image).image, image[..., ::-1])
