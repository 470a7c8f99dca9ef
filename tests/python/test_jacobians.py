"""`-O J` without a seed file."""

import numpy as np
import pytest

from program import AIR, SIGMAS, box, changed, result_of

TOP = {"mua": 0.01, "mus": 1, "g": 0, "n": 1}
DETECTORS = [{"Pos": [10, 10, 0], "R": 2}, {"Pos": [15, 10, 0], "R": 2}]
CUBE = changed(box([20, 20, 20], [TOP], {"Pos": [5, 10, 0]}, DETECTORS), Session={"OutputType": "J"})


@pytest.mark.parametrize(("voxel", "mua"), [(1, 0), (1, 0.01), (0.5, 0.01)])
def test_the_absorption_map_sums_to_the_mean_path_and_predicts_a_step(tmp_path, voxel, mua):
    scene = changed(
        CUBE,
        Domain={
            "LengthUnit": voxel,
            "Wavelengths": [1, 2],
            "Media": [AIR, TOP | {"mua": [mua, mua + 1e-4]}],
        },
        Optode={"Unit": "mm"},
        Shapes=[{"Grid": {"Tag": 1, "Size": [round(20 / voxel)] * 3}}],
    )
    result = result_of(tmp_path, scene)
    sums = result["jacobian/mua"].sum(axis=(2, 3, 4, 5), dtype=float)
    assert result.units["jacobian/mua"] == "mm"
    assert sums == pytest.approx(result["detectors/mean_path"], rel=1e-4)
    # Absorption changes no path, so both wavelengths have the same photons, and no noise between them.
    slope = -np.diff(np.log(result["detectors/signal"]), axis=0)[0] / 1e-4
    print(f"{voxel} mm, mua {mua}: {sums[0]} {result['detectors/mean_path'][0]} {slope} {sums.mean(axis=0)}")
    assert sums.mean(axis=0) == pytest.approx(slope, rel=1e-3)


def test_each_map_equals_that_of_its_detector_alone(tmp_path):
    both = result_of(tmp_path, CUBE)
    for index, detector in enumerate(DETECTORS):
        alone = result_of(tmp_path, changed(CUBE, Optode={"Detector": [detector]}))
        for name in ("jacobian/mua", "jacobian/mus"):
            assert alone[name].any()
            assert np.array_equal(both[name][index], alone[name][0])


def two_layers(lower, **domain):
    """Light crosses two layers of 1 mm to a wide detector."""
    scene = box([12, 12, 4], [TOP, lower], {"Pos": [6, 6, 0]}, [{"Pos": [6, 6, 4], "R": 2}], 200_000)
    scene["Shapes"].append({"ZLayers": [[3, 4, 2]]})
    return changed(scene, Session={"OutputType": "J"}, Domain={"LengthUnit": 0.5} | domain)


@pytest.mark.parametrize(("key", "middle", "step", "sign"), [("mua", 0.2, 0.02, -1), ("mus", 3, 0.6, 1)])
def test_a_map_predicts_the_change_in_signal_from_one_layer(tmp_path, key, middle, step, sign):
    values = [middle - step, middle, middle + step]
    result = result_of(tmp_path, two_layers(TOP | {key: values}, Wavelengths=[1, 2, 3]))
    signal = result["detectors/signal"][:, 0]
    slopes = sign * result[f"jacobian/{key}"][:, 0, 0, 2:].sum(axis=(1, 2, 3), dtype=float)
    predicted = step / 3 * (slopes @ [1, 4, 1])  # Simpson's rule
    measured = np.log(signal[2] / signal[0])
    # The prediction's own noise is about that of the signals.
    noise = 2 * np.max(result["detectors/signal_error"][:, 0] / signal) if key == "mus" else 1e-5
    print(f"{key}: ln S changes by {measured:.5f}, predicted {predicted:.5f}, noise {noise:.5f}")
    assert abs(measured) > 10 * noise
    assert predicted == pytest.approx(measured, abs=SIGMAS * noise)


def test_clear_voxels_are_flagged_in_the_scattering_map(tmp_path):
    result = result_of(tmp_path, two_layers(TOP | {"mus": 0}), "-n", 5000)
    assert np.array_equal(result["jacobian/mus_undefined"].any(axis=(1, 2)), [0, 0, 1, 1])
    assert np.isfinite(result["jacobian/mus"]).all()
    assert not result["jacobian/mus"][0, 0, 2:].any()
    assert result["jacobian/mua"][0, 0, 2:].any()


def test_swapping_source_and_detector_changes_nothing(tmp_path):
    """A Lambertian disk is the reverse of a disk that takes all angles. The sphere breaks the symmetry."""
    places = [[4, 6, 0], [9, 6, 0]]
    source = {
        "Type": "disk",
        "Pos": places,
        "Dir": [[0, 0, 1, "-_Inf_"]] * 2,
        "Param1": [[2, 0, 0, 0]] * 2,
        "ID": -1,
    }
    detectors = [{"Pos": place, "R": 2} for place in places]
    sphere = {"mua": 0.1, "mus": 4, "g": 0.3, "n": 1}
    scene = box([14, 12, 8], [TOP, sphere], source, detectors, 600_000)
    scene["Shapes"].append({"Sphere": {"Tag": 2, "O": [4, 6, 2], "R": 2.5}})
    result = result_of(tmp_path, scene, "-O", "J")
    there, back = result.summary["detectors"][1:3]
    assert (there["source"], there["detector"], back["source"], back["detector"]) == (1, 2, 2, 1)
    for key in ("signal", "mean_path"):
        error = np.hypot(there[f"{key}_error"], back[f"{key}_error"])
        print(f"{key}: {there[key]:.5g} and {back[key]:.5g} +- {error:.2g}")
        assert there[key] == pytest.approx(back[key], abs=SIGMAS * error)
    # A slice's path scatters from photon to photon by no more than about twice its mean.
    noise = 2 * np.sqrt(2 / there["effective_photons"])
    along_x = result["jacobian/mua"].sum(axis=(2, 3, 4))[..., 3:11]
    assert along_x[0, 1] == pytest.approx(along_x[1, 0], rel=SIGMAS * noise)
