"""The complex fluence, and MCX's adjoint outputs."""

import jdata
import numpy as np
import pytest

import mcsim
from program import LIGHT_MM_PER_S, box, changed, refusal, result_of, run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")
MEDIA = [{"mua": 0.02, "mus": 2, "g": 0.5, "n": 1.4}, {"mua": 0.5, "mus": 0, "g": 1, "n": 1.3}]


def complex_fluence(result):
    return result["fluence_real"] + 1j * result["fluence_imaginary"]


@pytest.mark.parametrize(("mua", "hertz"), [(0, 1e8), (0.1, 5e9), (2, 1e11)])
def test_a_straight_ray_has_the_closed_form(mua, hertz):
    source = {"Pos": [1.5, 1.5, 0], "Frequency": hertz}
    result = mcsim.simulate(box([3, 3, 6], [{"mua": mua, "mus": 0, "g": 1, "n": 1.4}], source, photons=64))
    rate = mua + 2j * np.pi * hertz * 1.4 / LIGHT_MM_PER_S
    expected = -np.diff(np.exp(-rate * np.arange(7))) / rate
    assert complex_fluence(result)[0, :, 1, 1] == pytest.approx(expected, rel=1e-4)


def test_it_is_the_fourier_transform_of_a_gated_run():
    """The same photons. A gate takes a path as it leaves its voxel, some 2 ps late, which is 0.006 rad."""
    hertz = 5e8
    scene = box([16, 16, 12], MEDIA[:1], {"Pos": [8, 8, 0]})
    gated = mcsim.simulate(changed(scene, Forward={"T1": 1e-9, "Dt": 5e-12}))
    modulated = mcsim.simulate(
        changed(scene, Forward={"T1": 1e-9, "Dt": 5e-10}), {"Optode.Source.Frequency": hertz}
    )
    expected = np.tensordot(np.exp(-2j * np.pi * hertz * gated["time"]), gated.fluence, 1).sum((1, 2))
    assert complex_fluence(modulated).sum((0, 2, 3)) == pytest.approx(expected, rel=0.012)
    assert np.angle(expected[-1]) < -0.3
    assert modulated.fluence.sum(0) == pytest.approx(gated.fluence.sum(0), rel=1e-4)
    assert np.all(modulated["fluence_real_error"][0, 0, 7:9, 7:9] > 0)


def adjoint_scene(kind, hertz=0):
    detectors = [{"Pos": [x, 4, 0], "R": 1.5, "Dir": [0, 0, 1]} for x in (7, 9)]
    source = {"Pos": [[3, 4, 0], [3, 2, 0]], "Dir": [[0, 0, 1]] * 2, "Frequency": hertz}
    scene = changed(
        box([12, 8, 6], MEDIA, source, detectors, 8000),
        Session={"OutputType": kind},
        Forward={"T1": 2e-10, "Dt": 1e-10},
        Domain={"LengthUnit": 0.5},
    )
    scene["Shapes"].append({"Box": {"Tag": 2, "O": [5, 3, 2], "Size": [1, 1, 1]}})
    return scene


@pytest.mark.parametrize("hertz", [0, 2e9])
def test_the_adjoint_outputs_are_products_of_the_fluences(hertz):
    results = {kind: mcsim.simulate(adjoint_scene(kind, hertz)) for kind in ("W", "adjoint_mus", "v")}
    fields = (complex_fluence(results["W"]) if hertz else results["W"].fluence).sum(1)
    slopes = np.array(np.gradient(fields, 0.5, axis=(1, 2, 3), edge_order=2))
    by_diffusion = -np.einsum("as...,ad...->sd...", slopes[:, :2], slopes[:, 2:]).reshape(4, 6, 8, 12) / 8
    scatters = np.ones((6, 8, 12))
    scatters[2, 3, 5] = 0
    for kind, name, expected in (
        ("W", "mua", -(fields[:2, None] * fields[2:]).reshape(4, 6, 8, 12) / 8),
        ("W", "dcoeff", by_diffusion),
        ("v", "musp", -by_diffusion / 3 * scatters),
        ("adjoint_mus", "mus", -by_diffusion / 6 * scatters),
    ):
        found = results[kind][f"adjoint/{name}"] + 1j * results[kind].get(f"adjoint/{name}_imaginary", 0)
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-6), name


def test_mcxs_files_hold_both_parts_and_the_derivatives(tmp_path):
    result = result_of(tmp_path, adjoint_scene("Q", 2e9))
    run(tmp_path, "-f", adjoint_scene("Q", 2e9), "-F", "jnii")
    maps, fluences = (
        jdata.load(str(tmp_path / f"{name}.jnii"))["NIFTIData"].T for name in ("run", "run_fluence")
    )
    assert maps.shape == (2, 2, 4, 6, 8, 12)
    assert maps[1, 1] == pytest.approx(result["adjoint/musp_imaginary"], rel=1e-4, abs=1e-7)
    assert fluences[4:, 0] == pytest.approx(result["fluence_imaginary"], rel=1e-5)

    alone = changed(adjoint_scene("R", 2e9), Optode={"Detector": []})
    run(tmp_path, "-f", alone, "-F", "mc2")
    parts = np.fromfile(tmp_path / "run.mc2", np.float32).reshape(2, 2, 6, 8, 12)
    assert (parts[0] + 1j * parts[1]) * 1e-10 == pytest.approx(
        complex_fluence(result_of(tmp_path, alone)), rel=1e-5
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Optode.Detector": [[7, 4, 0, 1]]}, "with a direction into the tissue"),
        ({"Optode.DetectorDir": [[0, 0, 1]]}, "a row for each of the 2 detectors"),
        ({"Optode.DetectorDir": [[0, 0, 1], [0, 0, -1]]}, "detector 2, as a source"),
        ({"Session.Tally.Bin": 2}, "needs every voxel"),
        ({"Session.OutputType": "adjoint_mau"}, "adjoint_mua"),
    ],
)
def test_mistakes_are_named(tmp_path, changes, message):
    assert message in refusal(tmp_path, "check", "-f", adjoint_scene("A"), "-j", changes)
