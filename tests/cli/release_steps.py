"""The parameters that each operator of release 1.0.0 is pinned with. Changing one means recording its digests again."""

FOUR = [{"op": "flip"}, {"op": "invert"}, {"op": "affine", "rotate": [-20, 20]}, {"op": "box_blur", "p": 0.5}]
FILLS = ["nearest", "wrap", "mirror", "reflect"]

STEPS = {
    "resize": [
        {"width": [20, 90], "height": [20, 90]},
        *({"width": 40, "height": 36, "fit": fit, "fill_value": 114} for fit in ["crop", "pad", "inside", "outside"]),
        {"shorter": [20, 70], "interpolation": "bicubic"},
        {"longer": [30, 90], "interpolation": "lanczos3"},
        {"scale": [0.3, 1.6], "interpolation": "lanczos5"},
        {"width": [20, 90], "interpolation": "nearest"},
        {"height": 17, "antialias": False},
    ],
    "crop": [
        {"width": [20, 40], "height": [20, 40], "position": "random"},
        {"height": 30, "aspect": [0.8, 1.3]},
        {"x": 9, "y": [0, 9], "width": 30, "height": 31},
    ],
    "pad": [
        {"left": [1, 9], "bottom": 4, "fill_value": [200, 30, 90]},
        *({"top": 5, "right": 7, "fill_mode": mode} for mode in FILLS),
        {"width": 80, "height_multiple": 32, "position": "random"},
    ],
    "crop_and_pad": [
        {"left": [-0.3, -0.1], "top": [0.1, 0.2], "unit": "fraction", "keep_size": True},
        {"right": [-9, 9], "bottom": [-9, 9], "fill_mode": "mirror"},
    ],
    "random_resized_crop": [{"width": 32, "height": 24}, {"width": 48, "height": 48, "area": 1, "aspect": [2, 3]}],
    "flip": [{"p": 0.7}, {"direction": "vertical"}, {"direction": "both"}],
    "rotate90": [{}, {"turns": 1}, {"turns": 2}, {"turns": 3}],
    "transpose": [{}],
    "affine": [
        {"rotate": [-40, 40], "scale": [0.7, 1.3], "shear_x": [-9, 9], "translate_x": [-0.2, 0.2], "fill_value": 114},
        {"scale_x": [0.7, 1.3], "shear_y": [-9, 9], "shift_y": [-6, 6], "interpolation": "nearest"},
        *({"rotate": [5, 40], "fill_mode": mode} for mode in FILLS),
        *({"rotate": [5, 40], frame: True} for frame in ["expand", "trim", "contain"]),
        {"matrix": [0.9, 0.2, -3, -0.1, 1.1, 2, 0.001, -0.002]},
    ],
    "perspective": [
        {"distortion": 0.5},
        {"distortion": [0.1, 0.4], "zoom": True},
        {"start_points": [[0, 0], [40, 0], [40, 40], [0, 40]], "end_points": [[3, 1], [38, 4], [41, 37], [-2, 42]]},
    ],
    "elastic": [{"alpha": [4, 9], "sigma": [4, 6]}, {"alpha": 12, "sigma": 2, "interpolation": "nearest"}],
    "grid_distortion": [{"distortion": 0.6}, {"cells": [2, 6], "keep_edges": False, "fill_mode": "reflect"}],
    "lens_distortion": [{"distortion": [-0.3, 0.4]}, {"distortion": [-0.3, 0.4], "model": "camera"}],
    "hsv": [
        {"hue": [-90, 90], "saturation": [0.5, 1.5], "value": [0.5, 1.5]},
        {"saturation_shift": [-0.3, 0.3], "value_shift": [-0.3, 0.3]},
    ],
    "brightness_contrast": [{"brightness": [-40, 40], "contrast": [0.5, 1.6], "pivot": [90, 150]}],
    "color_jitter": [
        {"brightness": [0.6, 1.4], "contrast": [0.6, 1.4], "saturation": [0.4, 1.6], "hue": [-36, 36]},
        {"brightness": 1.2, "contrast": 0.8, "saturation": 1.3, "hue": 20, "random_order": False},
    ],
    "gamma": [{"gamma": [0.4, 2.5]}],
    "rgb_shift": [{"red": [-40, 40], "green": [-40, 40], "blue": [-40, 40]}],
    "grayscale": [{}, {"channels": 3}],
    "channel_shuffle": [{}, {"order": [2, 0, 1]}],
    "channel_mix": [{"matrix": [0.39, 0.77, 0.19, 0.35, 0.69, 0.17, -0.27, 0.53, 0.13]}],
    "posterize": [{"bits": [1, 7]}],
    "solarize": [{"threshold": [60, 200]}],
    "invert": [{}],
    "equalize": [{}],
    "autocontrast": [{}, {"cutoff": [0.01, 0.2]}],
    "clahe": [{}, {"clip_limit": [1, 6], "tiles_x": 3, "tiles_y": 2}],
    "gaussian_blur": [
        {"sigma": [0.4, 3]},
        {"sigma_x": [1, 2], "sigma_y": 0.6, "kernel_width": 5, "kernel_height": [3, 7], "fill_mode": "constant"},
    ],
    "box_blur": [{"kernel_size": [3, 9]}, {"kernel_size": 5, "fill_mode": "wrap"}],
    "motion_blur": [{"length": [3, 13]}],
    "median_blur": [{}, {"kernel_size": [5, 9]}],
    "sharpen": [{"amount": [0.5, 3]}, {"sigma": [0.6, 1.5], "darken": [0, 0.3]}],
    "emboss": [{"amount": [0.2, 1], "spread": [0.2, 0.8]}],
    "gaussian_noise": [{"sigma": [5, 25]}, {"mean": [-9, 9], "per_channel": False}],
    "salt_and_pepper": [{"amount": [0.03, 0.2], "salt": [0.2, 0.8]}],
    "cutout": [
        {"count": [1, 4], "fill_value": [200, 30, 90]},
        {"count": 3, "width": [3, 12], "height": [3, 12], "random_color": True},
        {"area": [0.02, 0.3], "aspect": [0.3, 3]},
    ],
    "jpeg_compression": [{"quality": [5, 95]}],
    "one_of": [{"steps": FOUR}, {"steps": FOUR, "weights": [1, 0, 5, 2]}],
    "some_of": [{"steps": FOUR, "count": [1, 3]}, {"steps": FOUR, "count": 3, "random_order": True}],
    "sequence": [{"steps": FOUR, "p": 0.8}],
}
