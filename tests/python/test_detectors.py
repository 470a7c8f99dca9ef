"""Detectors as built, and escaping light, against a list of every photon that left and against theory."""

import numpy as np
import pytest

from program import LIGHT_MM_PER_S, SIGMAS, box, changed, result_of

PHOTONS = 40_000
VOXEL_MM = 0.5
CENTRE = np.array([4, 3, 0])
SCENE = changed(
    box([16, 12, 8], [{"mua": 0.1, "mus": 3, "g": 0.5, "n": 1.4}], {"Pos": CENTRE.tolist()}, photons=PHOTONS),
    Session={"DoMismatch": True, "SaveDataMask": "DPXV"},
    Forward={"T1": 4e-10, "Dt": 1e-10},
    Domain={"LengthUnit": VOXEL_MM},
    Optode={"Unit": "mm"},
)
RINGS = {"Count": 6, "Width": 0.4, "NA": 0.8}
DETECTORS = [
    {"Pos": [5.5, 3, 0], "R": 0.7},
    {"Pos": [2.5, 3, 0], "Size": [1, 2], "Dir": [0, 0, 1]},
    {"Pos": [4, 4, -3], "R": 0.6, "NA": 0.5, "Snap": True},
    {"Pos": [4, 2, 0], "R": 0.6, "NA": 0.6, "Dir": [0, 0.6, 0.8]},
]
FREQUENCIES = [1e8, 2e9]
# One photon on the very edge of a bin may fall on either side.
ONE_PHOTON = 1 / PHOTONS


@pytest.fixture(scope="module")
def exits(tmp_path_factory):
    """Every photon that left by the lit face. Detectors change no path, so `built` has the same ones."""
    result = result_of(tmp_path_factory.mktemp("exits"), SCENE, "-B", "______001000")
    names = ("position", "direction", "weight", "time", "path")
    return {name: result[f"detected/{name}"].astype(float) for name in names}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    source = SCENE["Optode"]["Source"] | {"Frequency": FREQUENCIES}
    scene = changed(SCENE, Optode={"Source": source, "Detector": DETECTORS, "Rings": RINGS})
    return result_of(tmp_path_factory.mktemp("built"), scene, "-H", 10)


def within_aperture(exits, axis, aperture):
    return -exits["direction"] @ axis >= np.sqrt(1 - aperture**2)


def taken_by(exits, index):
    def near(centre, radius):
        return np.linalg.norm(exits["position"] - centre, axis=1) < radius

    return [
        near([5.5, 3, 0], 0.7),
        (abs(exits["position"] - [2.5, 3, 0]) < [0.5, 1, 1]).all(axis=1),
        near([4, 4, 0], 0.6) & within_aperture(exits, [0, 0, 1], 0.5),
        near([4, 2, 0], 0.6) & within_aperture(exits, [0, 0.6, 0.8], 0.6),
    ][index]


@pytest.mark.parametrize("index", range(4), ids=["disk", "rectangle", "snapped fibre", "tilted fibre"])
def test_a_detector_sums_all_its_photons_though_few_are_recorded(exits, built, index):
    weight, time, path = (exits[name][taken_by(exits, index)] for name in ("weight", "time", "path"))
    entry = built.summary["detectors"][index]
    assert len(built["detected/weight"]) == 10
    assert entry["photons"] == len(weight) > 50
    assert entry["signal"] == pytest.approx(weight.sum() / PHOTONS, rel=1e-5)
    assert entry["mean_path"] == pytest.approx(np.average(path[:, 0], weights=weight), rel=1e-5)
    assert entry["mean_time"] == pytest.approx(np.average(time, weights=weight), rel=1e-5, abs=0)
    assert entry["dpf"] == pytest.approx(entry["mean_path"] / [1.5, 1.5, 1, 1][index])
    curve = np.histogram(time, 4, (0, 4e-10), weights=weight)[0] / PHOTONS
    assert built["detectors/curve"][index] == pytest.approx(curve, abs=ONE_PHOTON)
    modulated = np.exp(2j * np.pi * np.outer(FREQUENCIES, time)) @ weight / PHOTONS
    assert built["detectors/amplitude"][index] == pytest.approx(abs(modulated), rel=1e-4)
    assert built["detectors/phase"][index] == pytest.approx(np.angle(modulated), abs=1e-4)


def test_rings_give_reflectance_against_distance(exits, built):
    edges = RINGS["Width"] * np.arange(RINGS["Count"] + 1)
    distance = np.linalg.norm(exits["position"] - CENTRE, axis=1)
    weight = exits["weight"] * within_aperture(exits, [0, 0, 1], RINGS["NA"]) / PHOTONS
    assert built["distance"] == pytest.approx(edges[1:] - RINGS["Width"] / 2)
    in_rings = built["reflectance"] * np.pi * np.diff(edges**2)
    assert in_rings == pytest.approx(np.histogram(distance, edges, weights=weight)[0], abs=ONE_PHOTON)


def test_escape_maps_show_where_light_left(exits, built):
    x, y, _ = exits["position"].T
    expected = np.histogram2d(y, x, (12, 16), [(0, 6), (0, 8)], weights=exits["weight"])[0] / PHOTONS
    assert built["escape/z-"].sum(axis=0) * VOXEL_MM**2 == pytest.approx(expected, abs=ONE_PHOTON)
    for face, share in built.summary["energy"]["faces"].items():
        assert built[f"escape/{face}"].sum(dtype=float) * VOXEL_MM**2 == pytest.approx(share, rel=1e-5)


class DiffusingSlab:
    """Diffusion theory for the light that crosses a matched slab of isotropic scatterers."""

    THICKNESS, MUA, MUS = 20, 0.002, 1
    DIFFUSION = 1 / (3 * MUS)
    BEYOND = 0.7104 / MUS  # where the fluence extrapolates to zero, from Milne's problem
    WIDTH = THICKNESS + 2 * BEYOND
    SOURCE = 1.679 / MUS  # a normal beam's depth from there: Chandrasekhar's H(1) / sqrt(3)
    ACCURACY = 0.03

    def at_frequency(self, hertz):
        """Its argument is the lag."""
        k = np.sqrt((self.MUA - 2j * np.pi * hertz / LIGHT_MM_PER_S) / self.DIFFUSION)
        return np.sinh(k * self.SOURCE) / np.sinh(k * self.WIDTH)

    def between(self, seconds):
        modes = np.arange(1, 100)[:, None]
        k = modes * np.pi / self.WIDTH
        decay = self.DIFFUSION * k**2 + self.MUA
        size = 2 * self.DIFFUSION / self.WIDTH * k * np.sin(k * self.SOURCE) * (-1) ** (modes + 1)
        return -np.diff((size / decay * np.exp(-decay * seconds * LIGHT_MM_PER_S)).sum(axis=0))


def test_time_curve_and_phase_agree_with_diffusion_theory(tmp_path):
    slab = DiffusingSlab()
    frequencies = np.array([1e8, 3e8])
    medium = {"mua": slab.MUA, "mus": slab.MUS, "g": 0, "n": 1}
    source = {"Pos": [1, 1, 0], "Frequency": frequencies.tolist()}
    scene = changed(
        box([2, 2, 2], [medium], source, photons=300_000),
        Session={"BCFlags": "cc_cc_000001", "CurveBins": 50},
        Forward={"T1": 1e-8, "Dt": 1e-8},
        Domain={"LengthUnit": slab.THICKNESS / 2},
    )
    result = result_of(tmp_path, scene)
    # Diffusion does not hold for the earliest light.
    curve, error = result["detectors/curve"][0, 2:10], result["detectors/curve_error"][0, 2:10]
    expected = slab.between(2e-10 * np.arange(2, 11))
    theory = slab.at_frequency(frequencies)
    print(curve / expected, error / expected, result["detectors/phase"][0], np.angle(theory))
    print(result["detectors/amplitude"][0] / abs(theory))
    assert (abs(curve - expected) < SIGMAS * error + slab.ACCURACY * expected).all()
    tolerance = slab.ACCURACY + SIGMAS / np.sqrt(result.summary["detectors"][0]["effective_photons"])
    assert result["detectors/phase"][0] == pytest.approx(np.angle(theory), rel=tolerance)
    assert result["detectors/amplitude"][0] == pytest.approx(abs(theory), rel=tolerance)
