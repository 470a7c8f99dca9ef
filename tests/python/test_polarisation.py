"""Polarised light, and the phase functions of single media."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mcsim
from program import AIR, SIGMAS, Result, assert_same_bits, box, changed, refusal, result_of, run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")

ROOT = Path(__file__).parents[2]
REFERENCE = json.loads((ROOT / "tests/reference/polarised.json").read_text())
WATER_SLAB = REFERENCE["mcx_scenes"]["cases"]["water_slab"]
SLAB = changed(WATER_SLAB["input"], Session={"Photons": 50_000})


def test_every_reference_case():
    subprocess.run([sys.executable, ROOT / "benchmarks/polarised.py", "check", "2e5"], check=True)


def test_spheres_rewrite_their_medium_as_in_mcx():
    def rewritten(row):
        return mcsim.simulate(SLAB, {"Domain": {"Media": [AIR, row]}}, photons=10).summary["properties"][1]

    g = WATER_SLAB["g"]
    assert rewritten([0, 0, 1, 1]) == pytest.approx([0.1, WATER_SLAB["mus"], g, 1.33], rel=1e-6)
    assert rewritten([9, 3, 1, 1]) == pytest.approx([0.1, 3, g, 1.33], rel=1e-6)
    assert rewritten([9, 3, 0.5, 1]) == pytest.approx([0.1, 1.5 / (1 - g), g, 1.33], rel=1e-5)


def test_detectors_sum_the_stokes_vectors_of_their_records():
    source = {"IQUV": [2, 1.2, 0, 1.6], "Dir": [0, 0, -1], "Pos": [2.3, 2.4, 1.999999]}
    result = mcsim.simulate(SLAB, {"Optode": {"Source": source}})
    records = result.detected
    i, q, u, v = records["stokes"].T * records["weight"].astype(float) / 50_000
    x, y, z = records["direction"].T
    angle = -2 * np.sign(z) * np.arctan2(y, x)
    about_x = q * np.cos(angle) + u * np.sin(angle), u * np.cos(angle) - q * np.sin(angle)
    assert result["detectors/stokes"][0] == pytest.approx(np.sum([i, q, u, v], 1), abs=1e-5)
    assert result["detectors/stokes_xy"][0] == pytest.approx(np.sum([i, *about_x, v], 1), abs=1e-5)
    # A launch along -z keeps its polarisation as one along +z does.
    expected = WATER_SLAB["expected"]["transmitted"]
    kept = expected["linear"]["Q_cos2"] - expected["linear"]["U_sin2"] + expected["unscattered"]
    assert about_x[0][z < 0].sum() == pytest.approx(0.6 * kept, abs=SIGMAS / np.sqrt(50_000))


def clear_glass(stokes, direction, position, **session):
    scene = box([40, 4, 2], [AIR], {"Pos": position, "Dir": direction, "WaveLength": 633, "IQUV": stokes})
    scene["Domain"]["MieScatter"] = [[0, 0, 0, 1, 1.51]]
    keys = {"DoMismatch": True, "DoSaveVolume": False, "BCFlags": "______001001"} | session
    return mcsim.simulate(changed(scene, Session=keys))


def test_a_stokes_vector_that_may_mislead_draws_a_warning(tmp_path):
    scene = box([4, 4, 2], [AIR], {"Pos": [2, 2, 0], "WaveLength": 633, "IQUV": [1, 1, 0, 0], "NA": 0.1})
    assert "polarised only with" in run(tmp_path, "check", "-f", scene).stderr
    scene["Domain"]["MieScatter"] = [[0, 0, 0, 1, 1.51]]
    assert "radial polarisation" in run(tmp_path, "check", "-f", scene).stderr
    del scene["Optode"]["Source"]["NA"]
    assert "IQUV" not in run(tmp_path, "check", "-f", scene).stderr


def test_a_surface_at_brewsters_angle_reflects_only_s_light():
    angle = np.arctan(1.51)
    direction = [np.sin(angle), 0, np.cos(angle)]
    p, s = (clear_glass([1, q, 0, 0], direction, [1, 2, -1], DoSpecular=True).energy for q in (1, -1))
    assert (p["specular"], p["faces"]["z+"]) == pytest.approx((0, 1), abs=1e-6)
    assert s["specular"] == pytest.approx(((1.51**2 - 1) / (1.51**2 + 1)) ** 2, rel=1e-5)


def test_two_total_reflections_make_circular_light_as_in_fresnels_rhomb():
    angle = np.radians(54.6)  # each delays s by 45 degrees against p
    result = clear_glass([1, 0, 1, 0], [np.sin(angle), 0, np.cos(angle)], [34, 2, 1], BCFlags="___a__000100")
    assert abs(result.detected["stokes"]) == pytest.approx(np.tile([1, 0, 0, 1], (20_000, 1)), abs=3e-3)


def test_a_mirror_face_is_a_plane_of_symmetry():
    polarised = {"IQUV": [1, 1, 0, 0], "Pos": [2, 2, 0]}
    whole, mirrored = (
        mcsim.simulate(SLAB, {"Session.BCFlags": faces, "Optode.Source": polarised})
        for faces in ("cc_cc_001001", "mm_mm_001001")
    )
    errors = np.hypot(whole["detectors/stokes_xy_error"], mirrored["detectors/stokes_xy_error"])
    assert np.all(abs(whole["detectors/stokes_xy"] - mirrored["detectors/stokes_xy"]) <= SIGMAS * errors)
    assert whole["detectors/stokes_xy"][0, 1] > 0.4


def test_a_camera_sees_what_the_detector_does():
    camera = {"Dir": [0, 0, -1], "NA": 1.33, "Size": 9, "Pixels": 3}
    changes = {
        "Optode": {"Camera": camera, "Source": {"IQUV": [1, 0, 0.6, 0.8]}},
        "Session.BCFlags": "cc_cc_000001",
    }
    result = mcsim.simulate(SLAB, changes)
    i, _, u, v = (result[f"camera/{name}"].sum() * 1.5**2 for name in ("image", "q", "u", "v"))
    assert (i, v) == pytest.approx(result["detectors/stokes"][0, [0, 3]], rel=1e-5)
    assert u == pytest.approx(result["detectors/stokes_xy"][0, 2], rel=0.1)


def rayleigh_cube(axes, **source):
    """The same cube about the origin in any frame, lit along z and seen from the source's side."""
    scene = box([8] * 3, [AIR], {"Pos": [0, 0, -5], "WaveLength": 633} | source, photons=100_000)
    frame = np.c_[axes, -np.dot(axes, [3.5] * 3)].tolist()
    camera = {"Dir": [0, 0, 1], "NA": 0.5, "Size": 4, "Pixels": 2, "Pos": [0, 0, 0]}
    return changed(
        scene,
        Domain={"MieScatter": [[0.1, 0.05, 20, 1.59, 1.33]], "Frame": frame},
        Optode={"Unit": "mm", "Camera": camera},
    )


QUARTER_TURN = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
SLIGHT_TILT = [[1, 0, 0], [0, np.cos(0.01), -np.sin(0.01)], [0, np.sin(0.01), np.cos(0.01)]]


@pytest.mark.parametrize(
    "axes",
    [QUARTER_TURN, SLIGHT_TILT, np.diag([-1, 1, 1]), np.diag([1, 1, -1]), [[0, 1, 0], [0, 0, 1], [1, 0, 0]]],
)
def test_polarisation_follows_the_volumes_frame(axes):
    stokes = [1, 0.48, 0.64, 0.6]
    plain, turned = (mcsim.simulate(rayleigh_cube(one, IQUV=stokes)) for one in (np.eye(3), axes))
    for name in ("camera/image", "camera/q", "camera/u", "camera/v"):
        errors = np.hypot(plain[f"{name}_error"], turned[f"{name}_error"])
        assert np.all(abs(plain[name] - turned[name]) <= SIGMAS * errors), name
        assert np.all(abs(plain[name]) > SIGMAS * errors), name
    assert mcsim.simulate(turned.input).summary["tally_hash"] == turned.summary["tally_hash"]


def test_what_cannot_follow_the_frame_is_named(tmp_path):
    two = {"Pos": [[0, 0, -5], [-5, 0, 0]], "Dir": [[0, 0, 1], [1, 0, 0]]}
    scene = rayleigh_cube(QUARTER_TURN, IQUV=[1, 1, 0, 0], **two)
    assert "IQUV: is one for all sources" in refusal(tmp_path, "check", "-f", scene)
    scene = rayleigh_cube(QUARTER_TURN, IQUV=[1, 0, 0, 1], **two)
    assert "grid's own axes" not in run(tmp_path, "check", "-f", scene).stderr
    scene["Optode"]["Detector"] = [{"Pos": [0, 0, -4], "R": 2}]
    assert "grid's own axes" in run(tmp_path, "check", "-f", scene).stderr


def test_rounding_does_not_choose_the_meridian(tmp_path):
    result = clear_glass([1, 1, 0, 0], [-2e-9, 1e-9, 1], [2, 2, 0], DoMismatch=False)
    assert result["detectors/stokes_xy"][0] == pytest.approx([1, 1, 0, 0], abs=1e-5)
    for direction, warns in (([0, 0.02, 1], True), ([0.02, 0, 1], False), ([0, 1e-9, 1], False)):
        scene = rayleigh_cube(np.eye(3), IQUV=[1, 1, 0, 0], Dir=direction)
        assert ("90 degrees from x" in run(tmp_path, "check", "-f", scene).stderr) == warns


def test_records_keep_their_stokes_vectors_in_every_format(tmp_path):
    scene = changed(SLAB, Session={"Photons": 3000, "MaxDetPhoton": 2000})
    whole = result_of(tmp_path, scene, name="whole")
    run(tmp_path, "-f", scene, "-s", "longer", "-n", 1000, "--keep-state")
    run(tmp_path, "resume", "longer.h5", "-n", 3000)
    assert_same_bits(Result(tmp_path / "longer.h5"), whole)
    assert_same_bits(result_of(tmp_path, "whole.h5", name="again"), whole)
    run(tmp_path, "-f", scene, "-s", "mcx", "-F", "mc2")
    table = np.fromfile(tmp_path / "mcx.mch", np.float32, offset=64).reshape(2000, -1)
    assert np.array_equal(table[:, -4:], whole["detected/stokes"])


def slab_cfg():
    return {
        "nphoton": 2000,
        "vol": np.ones((4, 4, 2), np.uint8),
        "prop": [[0, 0, 1, 1], [0, 0, 1, 1]],
        "polprop": [[0.1, 0.25, 0.03, 1.59, 1.33]],
        "lambda": 632.8,
        "srciquv": [1, 0, 0, 1],
        "srcpos": [2, 2, 0],
        "srcdir": [0, 0, 1],
        "issrcfrom0": 1,
        "detpos": [[2, 2, 0, 2]],
        "tstart": 0,
        "tend": 5e-9,
        "tstep": 5e-9,
    }


def test_pmcx_gets_its_fields():
    result = mcsim.mcxlab(slab_cfg() | {"debuglevel": "M", "istrajstokes": 1})
    assert result["prop"][:, 1] == pytest.approx([0.1, WATER_SLAB["mus"], WATER_SLAB["g"], 1.33], rel=1e-6)
    detp = result["detp"]
    assert detp.keys() >= {"ppath", "v", "w0", "s"}
    assert mcsim.detweight(detp).sum() / 2000 == pytest.approx(result["detectors"][0]["signal"], rel=1e-5)
    stokes = result["traj"]["iquv"]
    assert stokes[0] == pytest.approx([1, 0, 0, 1])
    # Spheres turn fully polarised light into fully polarised light, but for the width of their table's bins.
    assert np.linalg.norm(stokes[:, 1:], axis=1) == pytest.approx(1, abs=0.01)


def reflected(medium, **domain):
    scene = box(
        [2, 2, 2], [{"mua": 0.05, "mus": 2, "n": 1} | medium], {"Pos": [1, 1, 0], "WaveLength": 632.8}
    )
    scene = changed(scene, Session={"BCFlags": "cc_cc_", "Photons": 200_000}, Domain=domain)
    result = mcsim.simulate(scene)
    assert mcsim.simulate(result.input).summary["tally_hash"] == result.summary["tally_hash"]
    return result.energy["reflected"], result.summary["energy_error"]["reflected"]


def assert_alike(first, second):
    assert first[0] == pytest.approx(second[0], abs=SIGMAS * np.hypot(first[1], second[1]))


def test_other_phase_functions_agree_with_their_equals(tmp_path):
    degrees = np.linspace(0, 180, 721)
    cosines = np.cos(np.radians(degrees))

    def henyey_greenstein(g):
        return (1 - g * g) / (1 + g * g - 2 * g * cosines) ** 1.5

    assert_alike(reflected({"Phase": {"g1": 0.8, "g2": -0.5, "Share": 1}}), reflected({"g": 0.8}))
    values = 0.9 * henyey_greenstein(0.85) + 0.1 * henyey_greenstein(-0.4)
    np.savetxt(tmp_path / "phase.txt", np.transpose([degrees, 7 * values]), header="degrees value")
    two_terms = reflected({"Phase": {"g1": 0.85, "g2": -0.4, "Share": 0.9}})
    assert_alike(reflected({"Phase": {"File": str(tmp_path / "phase.txt")}}), two_terms)
    # Tiny spheres give 1 + cos^2, whose distribution is (c^3 + 3 c + 4) / 8.
    nodes = np.interp(np.arange(1, 400) / 400, (cosines**3 + 3 * cosines + 4)[::-1] / 8, cosines[::-1])
    assert_alike(reflected({"Phase": {"Radius": 0.002, "Index": 1.5}}), reflected({"g": 0}, InverseCDF=nodes))


def test_each_medium_scatters_by_its_own_function():
    phases = [{"g1": 0.9, "g2": -0.6, "Share": 0.8}, {"Radius": 0.25, "Index": 1.59}]
    media = [
        {"mua": 0, "musp": 1, "n": 1.33} | keys for keys in ({"g": 0.3}, *({"Phase": p} for p in phases))
    ]
    scene = box([6, 6, 6], media, {"Pos": [3, 3, 3], "WaveLength": 632.8})
    scene["Shapes"].append({"ZLayers": [[3, 4, 2], [5, 6, 3]]})
    result = mcsim.simulate(changed(scene, Session={"BCFlags": "______111111", "SaveDataMask": "DSM"}))
    events = result.detected["scatterings"].sum(0)
    g = np.array([0.3, 0.6, WATER_SLAB["g"]])
    assert np.all(abs(1 - result.detected["momentum"].sum(0) / events - g) < SIGMAS * 0.7 / np.sqrt(events))
    assert np.array(result.summary["properties"])[1:, 1] == pytest.approx(1 / (1 - g), rel=1e-5)


def with_phase(**phase):
    return {"Domain": {"MieScatter": [], "Media": [AIR, {"mua": 0, "mus": 1, "n": 1.33, "Phase": phase}]}}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Optode.Source.WaveLength": 0.6328}, "needs the light's wavelength in nm"),
        ({"Optode.Source.IQUV": [1, 1, 1, 0]}, "more than fully polarised"),
        ({"Optode.Source.IQUV": [0, 0, 0, 0]}, "an intensity above 0"),
        ({"Domain.MieScatter": [[0, 250, 1, 1.59, 1.33]]}, "radius 250 micrometres"),
        ({"Domain.MieScatter": [[0, 0.25, 1, 1.33, 1.33]]}, "the two must differ"),
        (
            {"Domain.MieScatter": [[0, 0.25, 1, 1.59, 1.33]] * 2},
            "has 2 rows, but needs one for each of the 1 media",
        ),
        ({"Session.GScatter": 5}, "polarised light cannot be used with --gscatter"),
        ({"Shapes": [{"Grid": {"Tag": 1, "Size": [4, 1, 4]}}]}, "a run in two dimensions"),
        (with_phase(g1=0.9, Radius=1), "Media[1].Phase: must be one of"),
        (with_phase(g1=1, g2=0, Share=1), "needs g1 and g2 from -0.999 to 0.999"),
        (with_phase(Degrees=[0, 3.14], Value=[1, 1]), "from 0 to 180, in degrees"),
        (with_phase(Degrees=[0, 180], Value=[0, 0]), "not only zeros"),
    ],
)
def test_bad_input_is_refused(tmp_path, changes, message):
    assert message in refusal(tmp_path, "check", "-f", SLAB, "-j", changes)
