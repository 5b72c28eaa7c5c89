"""Light, weather and loss of detail, against their formulas."""

import colorsys

import cv2
import numpy as np
import pytest
from operator_tools import apply, drawn, error, noise, outputs, photo
from scipy import interpolate, ndimage, stats

BOTH = pytest.mark.parametrize("channels", [1, 3])
BLACK = np.zeros((120, 200), np.uint8)


def centres(image):
    """x and y, shaped to multiply the image."""
    y, x = np.indices(image.shape[:2]) + 0.5
    return (x, y) if image.ndim == 2 else (x[..., None], y[..., None])


def coordinates(width=256, height=200):
    y, x = np.indices((height, width))
    return np.uint8(np.dstack([x, y, x]))


def relit(image, change):
    def pixel(rgb):
        hue, lightness, saturation = colorsys.rgb_to_hls(*rgb / 255)
        return 255 * np.array(colorsys.hls_to_rgb(hue, min(1, change(lightness)), saturation))

    return np.apply_along_axis(pixel, 2, image)


def test_zoom_out_places_the_image_on_a_larger_canvas(augmill):
    image = noise(40, 30)
    for pixels, values in drawn(augmill, image, "zoom_out", 8, fill_value=[1, 2, 3]):
        expected = np.full((round(30 * values["scale"]), round(40 * values["scale"]), 3), (1, 2, 3))
        expected[values["top"] :, values["left"] :][:30, :40] = image
        assert error(pixels, expected) == 0


def test_spline_warp_moves_pixels_along_a_cubic_spline_of_bounded_shifts(augmill):
    ramp, radius, fitted = coordinates(), 0.1 * 199, []

    def basis(length, nodes):
        knots = (np.arange(nodes + 4) - 3) * (length - 1) / (nodes - 3)
        return interpolate.BSpline.design_matrix(np.arange(length), knots, 3, extrapolate=True).toarray()[20:-20]

    across, down = basis(256, 7), basis(200, 5)
    for pixels, _ in drawn(augmill, ramp, "spline_warp", 40, displacement=0.1, columns=7, rows=5):
        for shift in (pixels - 1.0 * ramp)[20:-20, 20:-20, :2].transpose(2, 0, 1):
            nodes = np.linalg.pinv(down) @ shift @ np.linalg.pinv(across).T
            assert (down @ nodes @ across.T - shift).std() < 0.3  # Rounding to whole levels alone gives 0.29.
            fitted.append(nodes[1:-1, 1:-1])
    lengths = np.hypot(fitted[::2], fitted[1::2]).ravel() / radius
    assert stats.kstest(lengths**2, "uniform").pvalue > 0.001


@BOTH
def test_tone_curve(augmill, channels):
    image = noise(channels=channels)
    t, deviations = image / 255, []
    for pixels, values in drawn(augmill, image, "tone_curve", 150, sigma=0.05, per_channel=True):
        low, high = np.reshape(values["points"], (channels, 2)).T
        assert error(pixels, 255 * (3 * (1 - t) ** 2 * t * low + 3 * (1 - t) * t**2 * high + t**3)) <= 0.501
        deviations += [*low - 0.25, *high - 0.75]
    assert stats.kstest(deviations, stats.norm(0, 0.05).cdf).pvalue > 0.001


@BOTH
def test_pca_color(augmill, channels):
    image = photo(channels=channels)
    colors = np.broadcast_to(image.reshape(-1, channels), (image.size // channels, 3)) / 255
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(np.cov(colors.T, bias=True)))
    for pixels, values in drawn(augmill, image, "pca_color", 5, sigma=20):
        expected = colors + (colors - colors.mean(0)) @ axes @ np.diag(values["weights"] * variances) @ axes.T
        assert error(pixels, 255 * expected[:, :channels].reshape(image.shape)) <= 0.51


def test_glass_blur_scatters_uniformly_between_two_blurs(augmill):
    ramp = coordinates()
    moved = apply(augmill, ramp, "glass_blur", sigma=0, distance=3, iterations=1) - 1.0 * ramp
    x, y = moved[3:-3, 3:-3, :2].reshape(-1, 2).T
    odds = np.outer(*[[1, 2, 2, 2, 2, 2, 1]] * 2).ravel() / 144
    assert stats.chisquare(np.bincount(np.int64(7 * (y + 3) + x + 3)), odds * x.size).pvalue > 0.001
    thrice = apply(augmill, ramp, "glass_blur", sigma=0, distance=3, iterations=3) - 1.0 * ramp
    assert thrice[9:-9, 9:-9].var() == pytest.approx(3 * x.var(), rel=0.05)
    twice = ndimage.gaussian_filter(1.0 * noise(), 2**0.5, mode="mirror", axes=(0, 1))
    assert error(apply(augmill, noise(), "glass_blur", sigma=1, distance=0), twice) <= 1.5


def test_iso_noise_raises_lightness_by_poisson_steps(augmill):
    image = np.full((120, 200, 3), (60, 30, 10), np.uint8)
    image[60:] = 255
    pixels = apply(augmill, image, "iso_noise", intensity=0.45)
    steps = np.array([relit(image[:1, :1], lambda v, k=k: v + 0.45 * k * (1 - v))[0, 0] for k in range(4)])
    misses = np.abs(pixels[:60].reshape(-1, 1, 3) - steps).max(axis=2)
    assert misses.min(axis=1).max() <= 0.51 and (pixels[60:] == 255).all()
    odds = stats.poisson(0.45 * (255 - 35) / 255 / 2).pmf([0, 1, 2])
    assert stats.chisquare(np.bincount(misses.argmin(axis=1)), 12000 * np.append(odds, 1 - odds.sum())).pvalue > 0.001
    assert apply(augmill, BLACK + 99, "iso_noise", color_noise=7).std() == pytest.approx(7, rel=0.03)


@pytest.mark.parametrize(("kernel", "flag"), [("nearest", cv2.INTER_NEAREST_EXACT), ("bilinear", cv2.INTER_LINEAR)])
def test_downscale(augmill, kernel, flag):
    image = noise(45, 33)
    expected = cv2.resize(cv2.resize(image, (15, 11), interpolation=flag), (45, 33), interpolation=flag)
    assert error(apply(augmill, image, "downscale", scale=1 / 3, down=kernel, up=kernel), expected) <= 1


def test_grid_dropout_has_one_hole_in_each_cell(augmill):
    x, y = centres(BLACK)
    fixed = apply(augmill, BLACK, "grid_dropout", columns=5, rows=4, ratio=0.4, random_offset=False, fill_value=9)
    assert error(fixed, 9 * ((x % 40 < 16) & (y % 30 < 12))) == 0
    cells = apply(augmill, BLACK, "grid_dropout", cell_size=20, fill_value=1).reshape(6, 20, 10, 20)
    assert (cells.sum(axis=(1, 3)) == 100).all() and set(cells.any(axis=1).argmax(axis=2).ravel()) == set(range(11))


@BOTH
@pytest.mark.parametrize("size", [(150, 101), (3, 2)])
def test_illumination(augmill, channels, size):
    image, (w, h) = noise(*size, channels), size
    x, y = centres(image)

    def ramp(values):
        cos, sin = np.cos(np.radians(values["angle"])), np.sin(np.radians(values["angle"]))
        return ((2 * x / w - 1) * cos - (2 * y / h - 1) * sin) / (abs(cos) + abs(sin))

    def corner(values):
        return -np.hypot(x - values["corner"] % 2 * w, y - values["corner"] // 2 * h) / np.hypot(w, h)

    def spot(values):
        return np.exp(-((x - values["x"] * w) ** 2 + (y - values["y"] * h) ** 2) / 2 / (values["sigma"] * w) ** 2)

    for mode, pattern, levels in [("linear", ramp, 0.51), ("corner", corner, 1.5), ("spot", spot, 1)]:
        for pixels, values in drawn(augmill, image, "illumination", 6, mode=mode, strength=[-0.8, 0.8]):
            assert error(pixels, image * (1 + values["strength"] * pattern(values))) <= levels


def test_a_shadow_darkens_a_triangle_of_uniform_corners(augmill):
    """Three uniform points of a rectangle enclose 11/144 of it on average."""
    made = np.array([one for one, _ in drawn(augmill, BLACK + 200, "shadow", 400, count=1, corners=3, darkness=0.4)])
    assert (made[:, :60] == 200).all() and made.min() == 120
    assert ((200 - made[:, 60:]) / 80).mean() == pytest.approx(11 / 144, rel=0.12)


def test_fog_has_a_log_normal_depth(augmill):
    image = noise()
    haze = apply(augmill, image, "fog", density=0.7, patchiness=0, color=[200, 210, 220])
    assert error(haze, image + (1 - np.exp(-0.7)) * (np.array([200, 210, 220]) - image)) <= 0.51
    made = np.array([one for one, _ in drawn(augmill, BLACK, "fog", 100, density=0.5, patchiness=0.4, color=255)])
    depth = -np.log(1 - made / 255)
    assert depth.mean() == pytest.approx(0.5, rel=0.08) and np.log(depth).std() == pytest.approx(0.4, rel=0.1)
    blurred = ndimage.gaussian_filter(1.0 * noise(120, 100), 1, mode="mirror", axes=(0, 1))
    assert error(apply(augmill, noise(120, 100), "fog", density=0, blur=0.01), blurred) <= 1


def test_a_streak_of_rain_has_its_length_width_and_angle(augmill):
    keys = {"density": 1 / 200, "length": 0.25, "width": 2.5, "angle": 30, "opacity": 0.8, "color": 250}
    made = [one for one, _ in drawn(augmill, BLACK, "rain", 12, brightness=0.5, **keys)]
    whole = [one for one in made if one[1:-1, 1:-1].sum() == one.sum()]
    assert len(whole) > 4
    for pixels in whole:
        rows = pixels[pixels.any(axis=1)]
        assert len(rows) == 30 and rows.sum(axis=1) == pytest.approx(2.5 * 0.8 * 250 * 0.5, abs=2)
        assert np.diff(rows @ np.arange(200) / rows.sum(axis=1)).mean() == pytest.approx(np.tan(np.pi / 6), abs=0.01)


def test_snow_bleaches_and_paints_flakes(augmill):
    image = noise()
    expected = relit(image, lambda v: v * 2.5 if v * 255 < 120.2 else v)
    assert error(apply(augmill, image, "snow", flakes=0, threshold=120.2, gain=2.5), expected) <= 0.51
    flakes = [one for one, _ in drawn(augmill, BLACK, "snow", 30, flakes=3, flake_size=0.1)]
    assert np.median([ndimage.label(one, np.ones((3, 3)))[1] for one in flakes]) == 3
    octagon = 2 * 2**0.5 * 6**2 * (0.25**2 + 2 * 0.25 * 0.75 / 3 + 0.75**2 / 5)
    assert np.sum(flakes) / 90 / 255 == pytest.approx(0.725 * octagon, rel=0.25)


def test_sun_flare(augmill):
    image, color = noise(200, 120), np.array([255, 240, 200])
    x, y = centres(image)
    nearness = np.maximum(0, 1 - np.hypot(x - 40, y - 30) / 150)
    glare = color + np.exp(-3 * nearness**4) * (image - color)
    for radius in ({"radius": 0.75}, {"radius_pixels": 150}):
        keys = {"x": 0.2, "y": 0.25, "strength": 3, "ghosts": 0, "color": color.tolist(), **radius}
        assert error(apply(augmill, image, "sun_flare", **keys), glare) <= 1
    for pixels, _ in drawn(augmill, BLACK, "sun_flare", 6, x=0.2, y=0.25, strength=0, ghosts=1):
        down, across = np.add(ndimage.center_of_mass(pixels), 0.5)
        assert down - 30 == pytest.approx((across - 40) / 2, abs=0.6)


@pytest.mark.parametrize("op", ["downscale", "glass_blur", "iso_noise", "shadow", "fog", "rain", "snow", "sun_flare"])
def test_the_planner_moves_nothing_across_them(augmill, op):
    steps = [{"op": op}, {"op": "crop", "width": 30, "height": 20, "position": "random"}, {"op": "flip"}]
    [exact], [fast] = (outputs(augmill, steps, photo(), exact=exact) for exact in (True, False))
    assert error(fast.pixels, exact.pixels) <= 1
