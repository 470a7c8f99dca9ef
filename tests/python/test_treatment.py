"""Sources inside tissue, their doses, and the camera."""

import numpy as np
import pytest
from scipy.integrate import quad

import mcsim
from program import AIR, SIGMAS, box, changed, refusal, result_of, run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")

TISSUE = {"mua": 0.05, "mus": 2, "g": 0.5, "n": 1}
OPAQUE = AIR | {"mua": 1000}


def lit(size, media, source, photons=40_000, **optode):
    scene = box(size, media, {}, photons=photons)
    scene["Optode"] = {"Source": source, **optode}
    return scene


def test_a_diffuser_in_an_absorber_gives_the_sievert_integral():
    mua, half_length = 0.2, 5
    places = [(4, 0), (7, 3), (5, 8)]  # mm from its axis, and along it
    probes = [{"Pos": [12.25 + r, 12.25, 12.25 + z], "R": 0.25} for r, z in places]
    source = {"Type": "diffuser", "Pos": [12.25, 12.25, 7.25], "End": [12.25, 12.25, 17.25], "Power": 200}
    scene = lit([48] * 3, [AIR | {"mua": mua}], source, 2_000_000, IsotropicProbes=probes, Unit="mm")
    result = mcsim.simulate(changed(scene, Domain={"LengthUnit": 0.5}))
    for (r, z), dose, error in zip(places, result["probes/dose"], result["probes/dose_error"], strict=True):
        angles = np.arctan((np.array([-half_length, half_length]) - z) / r)
        sievert, _ = quad(lambda angle, r=r: np.exp(-mua * r / np.cos(angle)), *angles)
        expected = 100 * 200 / (2 * half_length) * sievert / (4 * np.pi * r)
        assert dose == pytest.approx(expected, abs=SIGMAS * error + 0.003 * expected)
        assert error < 0.06 * dose
    assert result.units["probes/dose"] == "mW/cm^2"


def test_a_thick_diffuser_shines_outward_from_its_surface():
    source = {"Type": "diffuser", "Pos": [10, 10, 4], "Param1": [0, 0, 12], "Param2": [3]}
    result = mcsim.simulate(lit([20] * 3, [AIR], source))
    radii = np.hypot(*np.meshgrid(result["x"] - 10, result["y"] - 10))
    assert not result.fluence[0][:, radii < 2.2].any()
    assert np.all(result.fluence[0, 5:15][:, (radii > 3.5) & (radii < 5)] > 0)


def test_a_diffuser_meets_the_wall_of_a_lumen_of_its_own_radius():
    """The wall reflects Fresnel's share, weighted by Lambert's law."""

    def reflected(angle):
        inside = np.arcsin(np.sin(angle) / 1.4)
        s, p = (
            np.sin(angle - inside) / np.sin(angle + inside),
            np.tan(angle - inside) / np.tan(angle + inside),
        )
        return (s**2 + p**2) / 2 * np.sin(2 * angle)

    source = {"Type": "diffuser", "Pos": [5, 5, 4], "End": [5, 5, 6], "Param2": [1]}
    scene = lit([10] * 3, [OPAQUE | {"n": 1.4}], source)
    scene["Shapes"].append({"Cylinder": {"Tag": 0, "C0": [5, 5, 1], "C1": [5, 5, 9], "R": 1}})
    scene = changed(scene, Domain={"Surfaces": "smooth"}, Session={"DoSpecular": True, "DoMismatch": True})
    summary = mcsim.simulate(scene).summary
    expected, _ = quad(reflected, 0, np.pi / 2)
    # It starts a thousandth of its radius inside, which spares 0.2 % of the light its grazing incidence.
    allowed = SIGMAS * summary["energy_error"]["specular"] + 2e-3
    assert summary["energy"]["specular"] == pytest.approx(expected, abs=allowed)


def test_a_diffuser_exactly_on_the_surface_draws_a_warning(tmp_path):
    for depth, warns in ((0, True), (-0.001, False), (0.5, False)):
        source = {"Type": "diffuser", "Pos": [3, 5, depth], "End": [7, 5, depth]}
        scene = changed(lit([10] * 3, [TISSUE | {"n": 1.4}], source), Session={"DoMismatch": True})
        log = run(tmp_path, "check", "-f", scene).stderr
        assert ("lies exactly on the surface" in log) == warns


def test_the_rings_of_a_tally_go_around_a_diffuser():
    source = {"Type": "diffuser", "Pos": [6, 6, 2], "End": [6, 6, 10]}
    scene = lit([12] * 3, [TISSUE], source, 5000)
    voxels = mcsim.simulate(scene)
    rings = mcsim.simulate(changed(scene, Session={"Tally": {"RingWidth": 2}}))
    radii = np.hypot(*np.meshgrid(voxels["x"] - 6, voxels["y"] - 6))
    expected = [voxels.fluence[0][:, radii // 2 == ring].mean(1) for ring in range(3)]
    assert rings.fluence[0] == pytest.approx(np.transpose(expected), rel=1e-5)


def test_voxels_glow_in_proportion_to_their_brightness():
    brightness = np.random.default_rng(1).lognormal(0, 2, (5, 4, 3))
    brightness[2] = 0
    scene = lit([5, 4, 3], [OPAQUE], {"Type": "glow", "Brightness": brightness}, 200_000)
    result = mcsim.simulate(changed(scene, Domain={"Step": [1, 2, [1, 3, 2]]}, Session={"OutputType": "E"}))
    shares = brightness * [1, 3, 2] / (brightness * [1, 3, 2]).sum()
    # Under a thousandth of a voxel's light is absorbed in a neighbour.
    allowed = SIGMAS * np.sqrt(shares / 200_000) + 1e-3 * shares.max()
    assert np.all(abs(result["absorbed_energy"][0].T - shares) <= allowed)
    assert result.summary["entered_weight"] == 200_000  # every photon has the full weight
    assert mcsim.simulate(result.input).summary["tally_hash"] == result.summary["tally_hash"]


def test_raw_brightness_of_doubles_is_refused_with_advice_of_its_own(tmp_path):
    np.ones(27).tofile(tmp_path / "glow.bin")
    scene = lit([3] * 3, [OPAQUE], {"Type": "glow", "Brightness": "glow.bin"})
    assert "save it as float32" in refusal(tmp_path, "check", "-f", scene)


def ball(media, source, **optode):
    scene = lit([12] * 3, media, source, **optode)
    scene["Shapes"].append({"Sphere": {"Tag": 2, "O": [6.2, 6, 5.9], "R": 2.4}})
    return changed(scene, Domain={"Surfaces": "smooth"})


def test_a_label_glows_within_its_true_surface():
    """Light from within a ball has a mean path of 3 R / 4 in it."""
    result = mcsim.simulate(ball([AIR, AIR | {"mua": 1e-5}], {"Type": "glow", "Label": 2}))
    value, error = result["media/absorbed"][1], result["media/absorbed_error"][1]
    assert value == pytest.approx(1e-5 * 0.75 * 2.4, abs=SIGMAS * error)


def test_sources_of_several_types_have_their_own_powers_and_times():
    source = {
        "Type": ["glow", "fourier", "diffuser", "pattern"],
        "Pos": [[0, 0, 0], [1, 1, 0], [2, 2, 11.5], [9.2, 1, 10.5]],
        "Dir": [[0, 0, 1]] * 4,
        "Param1": [[], [3, 0, 0, 0.2], [3, 0, 0], [2, 0, 0, 2]],
        "Param2": [[], [0, 3, 0, 0], [], [0, 1, 0, 1]],
        "Pattern": {"Data": [1, 0.1]},
        "Label": 2,
        "Power": [10, 20, 30, 40],
        "Exposure": [4, 3, 1, 0.5],
    }
    scene = ball([OPAQUE] * 2, source, photons=200_000)
    for selection in (0, -1):
        result = mcsim.simulate(scene, {"Optode.Source.ID": selection})
        by_layer = result["dose/absorbed"].reshape(-1, 12, 144).sum((0, 2))
        energies = [by_layer[3:9].sum(), by_layer[0], by_layer[11], by_layer[10]]
        assert energies == pytest.approx([40, 60, 30, 20], rel=SIGMAS * np.sqrt(8 / 200_000))
        assert result.units["dose/fluence"] == "mJ/cm^2"
        assert mcsim.simulate(result.input).summary["tally_hash"] == result.summary["tally_hash"]


@pytest.mark.parametrize("size", [12, 30])
def test_histograms_agree_with_numpy(size):
    labels = np.ones((size,) * 3, np.uint8)
    labels[2:7, 3:8, 1:6] = 2
    labels[-2:, :, -2:] = 3
    levels = [0.5, 20, 300]
    scene = lit([1] * 3, [TISSUE | {"mua": 0.3}] * 3, {"Pos": [4.5, 4.5, 0], "Dir": [0, 0, 1], "Power": 100})
    result = mcsim.simulate(
        changed(scene, Shapes=labels, Session={"DoseLevels": levels}, Domain={"LengthUnit": 0.5})
    )
    for row, entry in enumerate(result.summary["doses"]):
        doses = result["dose/fluence"].T[labels == entry["label"]]
        # Just under each share, so that rounding cannot move a tie to the next voxel.
        shares = np.clip(np.arange(101) / 100 - 1e-12, 0, 1)
        assert np.array_equal(
            result["dose/covering"][row], -np.quantile(-doses, shares, method="inverted_cdf")
        )
        counts, _ = np.histogram(doses, [*levels, np.inf])
        assert result["dose/share_above"][row] == pytest.approx(np.cumsum(counts[::-1])[::-1] / doses.size)
        assert entry["d90"] == result["dose/covering"][row, 90]
        assert (entry["mean"], entry["volume"]) == pytest.approx((doses.mean(), doses.size / 8), rel=1e-5)
    assert result.summary["doses"][1]["d90_noise"] < 0.3 < result.summary["doses"][2]["d90_noise"]


def test_a_histogram_weighs_voxels_by_what_they_have_of_a_medium():
    result = mcsim.simulate(ball([TISSUE] * 2, {"Type": "glow", "Label": 2, "PulseEnergy": 1}))
    assert result["dose/volume"][1] == pytest.approx(4 / 3 * np.pi * 2.4**3, rel=2e-3)
    assert result["dose/volume"].sum() == pytest.approx(12**3)


@pytest.mark.parametrize("tally", [{}, {"Bin": 4}, {"RingWidth": 3}])
def test_a_label_s_mean_dose_is_its_own_and_not_its_neighbours(tally):
    source = {"Pos": [6, 6, 0], "Dir": [0, 0, 1], "Power": 100}
    scene = changed(ball([TISSUE, TISSUE | {"mua": 3}], source), Session={"Tally": tally})
    result = mcsim.simulate(scene)
    entry = result.summary["doses"][1]
    absorbed_mw = 100 * result["media/absorbed"][1]
    assert entry["mean"] == pytest.approx(100 * absorbed_mw / (3 * entry["volume"]), rel=2e-3)


@pytest.mark.parametrize(("keys", "share"), [({}, 0.5), ({"Brightness": np.ones((12,) * 3)}, 0.0335)])
def test_glowing_labels_share_one_power(keys, share):
    """Equally, or by their light, which is here their volume. The ball's draws are often rejected."""
    source = {"Type": "glow", "Label": [2, 1], "Power": 100} | keys
    result = mcsim.simulate(ball([OPAQUE] * 2, source))
    assert result["media/absorbed"][1] == pytest.approx(share, rel=SIGMAS * np.sqrt(1 / 10_000))


def test_a_table_of_angles_does_not_aim_glowing_tissue():
    source = {"Type": "glow", "Label": 2}
    with pytest.warns(mcsim.SimulationWarning, match="shines every way"):
        aimed = mcsim.simulate(ball([AIR] * 2, source | {"AngleInverseCDF": [0, 0.01]}))
    assert np.array_equal(aimed.fluence, mcsim.simulate(ball([AIR] * 2, source)).fluence)


@pytest.mark.parametrize("outside", [0, np.nan, 1e20])
def test_values_outside_a_smooth_body_change_nothing(outside):
    scene = ball([TISSUE] * 2, {"Type": "glow", "Brightness": np.ones((12,) * 3)}, photons=2000)
    scene["Shapes"][0]["Grid"]["Tag"] = 0
    whole = mcsim.simulate(scene)
    offsets = np.indices((12,) * 3).T + 0.5 - [6.2, 6, 5.9]
    scene["Optode"]["Source"]["Brightness"] = np.where(np.linalg.norm(offsets, axis=3).T < 2.4, 1, outside)
    assert mcsim.simulate(scene).summary["tally_hash"] == whole.summary["tally_hash"]


@pytest.mark.parametrize("radius", [2.4, 12, 20])
def test_a_probe_weighs_its_voxels_by_their_volume_in_it(radius):
    """A pencil beam lights one column of voxels, whose share of the ball is an integral of chords."""
    shifts = [0, 0.1, 0.3]
    probes = [{"Pos": [21.5 + shift, 21.5 + shift, 21], "R": radius} for shift in shifts]
    source = {"Pos": [21.5, 21.5, 0], "Dir": [0, 0, 1]}
    result = mcsim.simulate(lit([43] * 3, [AIR], source, 100, IsotropicProbes=probes))
    across = (np.arange(50) + 0.5) / 50 - 0.5
    for shift, (reading,) in zip(shifts, result["probes/fluence"], strict=True):
        chords = 2 * np.sqrt(radius**2 - (across - shift) ** 2 - (across[:, None] - shift) ** 2)
        assert reading == pytest.approx(chords.mean() / (4 / 3 * np.pi * radius**3), rel=5e-3)


@pytest.mark.parametrize("guide", ["off", "probes"])
def test_a_run_goes_on_until_its_probes_are_precise(guide):
    source = {"Type": "isotropic", "Pos": [8, 8, 8], "Dir": [0, 0, 1], "Power": 10}
    probes = [{"Pos": [8, 8, 10], "R": 1}, {"Pos": [8, 14.5, 8.5]}]
    scene = lit([16] * 3, [AIR | {"mua": 0.2}], source, 10_000_000, IsotropicProbes=probes)
    summary = mcsim.simulate(scene, guide=guide, until_error="4%").summary
    assert summary["until_error"]["of"] == "probes"
    near, far = summary["probes"]
    assert near["dose_error"] / near["dose"] < far["dose_error"] / far["dose"] < 0.04
    distance = np.sqrt(0.5**2 + 6.5**2)
    expected = 1000 * np.exp(-0.2 * distance) / (4 * np.pi * distance**2)
    assert far["dose"] == pytest.approx(expected, abs=SIGMAS * far["dose_error"] + 0.02 * expected)


def test_a_detector_reads_its_share_of_the_power_that_entered(tmp_path):
    source = {"Pos": [2, 2, -1], "Dir": [0, 0, 1], "Power": 5}
    scene = lit([4] * 3, [AIR | {"n": 1.5, "mua": 0.25}], source, Detector=[{"Pos": [2, 2, 4], "R": 1}])
    scene = changed(scene, Session={"DoSpecular": True})
    (detector,) = mcsim.simulate(scene).summary["detectors"]
    assert detector["received_mw"] == pytest.approx(5 * 0.96 * np.exp(-1), rel=1e-4)
    assert "DPF  mW" in run(tmp_path, "-f", scene).stdout


@pytest.mark.parametrize(
    ("keys", "warns"), [({}, True), ({"Snap": True}, False), ({"Dir": [0, 0, 1]}, False)]
)
def test_a_gap_under_a_wide_angle_source_draws_a_warning(tmp_path, keys, warns):
    source = {"Type": "disk", "Pos": [5, 10, -0.05], "Dir": [0, 0, 1, "-_Inf_"], "Param1": [1]} | keys
    scene = lit([20] * 3, [TISSUE], source, Detector=[{"Pos": [15, 10, 0], "R": 1}])
    assert ("fly along the surface" in run(tmp_path, "check", "-f", scene).stderr) == warns


def test_a_probe_much_smaller_than_its_voxel_draws_a_warning(tmp_path):
    scene = lit([4] * 3, [TISSUE], {"Pos": [2, 2, 0], "Dir": [0, 0, 1]}, IsotropicProbes=[[2, 2, 2, 0.1]])
    assert "voxels that are 1 mm long" in run(tmp_path, "check", "-f", scene).stderr


def lambertian_patch(**camera):
    source = {"Type": "planar", "Pos": [1, 5, 0.001], "Dir": [0, 0, -1, "-_Inf_"], "Param1": [3, 0, 0]}
    source["Param2"] = [0, 2, 0]
    return lit([10, 8, 4], [AIR], source, 100_000, Camera={"Dir": [0, 0, 1]} | camera)


@pytest.mark.parametrize(("aperture", "outside_n", "tilt"), [(0.3, 1, 0), (0.9, 1.33, 0), (0.4, 1, 0.7)])
def test_a_lambertian_surface_gives_the_camera_its_aperture_squared(aperture, outside_n, tilt):
    scene = lambertian_patch(NA=aperture, Dir=[np.sin(tilt), 0, np.cos(tilt)])
    scene["Domain"]["Media"] = [AIR | {"n": outside_n}] * 2
    (taken,) = mcsim.simulate(scene).summary["camera"]
    expected = (aperture / outside_n) ** 2 * np.cos(tilt)
    assert taken["signal"] == pytest.approx(expected, abs=SIGMAS * taken["signal_error"])


def test_an_image_is_as_someone_at_the_camera_sees_it():
    result = mcsim.simulate(lambertian_patch(NA=0.5))
    image, error = result["camera/image"][0], result["camera/image_error"][0]
    expected = np.zeros((8, 10))
    expected[5:7, 1:4] = 0.25 / 6
    assert np.all(abs(image - expected) <= SIGMAS * error + 1e-4)
    assert error[5:7, 1:4].mean() == pytest.approx(np.sqrt(0.25 / 6 / 100_000), rel=0.25)
    turned = mcsim.simulate(lambertian_patch(NA=0.5, Up=[1, 0, 0]))["camera/image"][0]
    assert turned == pytest.approx(np.rot90(image), abs=2e-5)


def test_the_sides_of_a_box_that_fills_the_view_are_not_in_it():
    source = {"Type": "isotropic", "Pos": [2, 2, 19], "Dir": [0, 0, 1]}
    scene = lit([4, 4, 20], [AIR], source, 400_000, Camera={"Dir": [0, 0, 1], "NA": 0.9})
    (taken,) = mcsim.simulate(scene).summary["camera"]
    top = np.arcsin(2**2 / (2**2 + 19**2)) / np.pi  # the face's share of the sphere
    assert taken["signal"] == pytest.approx(top, abs=SIGMAS * taken["signal_error"])


def test_a_face_on_a_border_of_pixels_shows_in_the_one_that_has_its_tissue():
    scene = lit([6] * 3, [AIR], {"Type": "glow", "Label": 1}, Camera={"Dir": [0, 0, -1], "NA": 0.7})
    scene["Shapes"] = [
        {"Grid": {"Tag": 0, "Size": [6] * 3}},
        {"Box": {"Tag": 1, "O": [1] * 3, "Size": [4] * 3}},
    ]
    result = mcsim.simulate(scene)
    image, error = result["camera/image"][0], result["camera/image_error"][0]
    expected = (1 - np.sqrt(1 - 0.7**2)) / 2  # the aperture's share of the sphere
    noise = result.summary["camera"][0]["signal_error"]
    assert image[1:5, 1:5].sum() == pytest.approx(expected, abs=SIGMAS * noise)
    assert np.all(abs(image - image[::-1, ::-1]) <= SIGMAS * np.hypot(error, error[::-1, ::-1]))


@pytest.mark.parametrize(
    ("keys", "plate"),
    [
        ({}, 2),
        ({"Session": {"MaxVoidStep": 0.5}}, 2),
        ({"Domain": {"Step": [1, 1, [1] * 11 + [10]]}, "Optode": {"Unit": "mm"}}, 2),
        ({"Domain": {"Surfaces": "smooth"}}, 7.3),
    ],
)
def test_tissue_hides_what_is_behind_it(keys, plate):
    scene = changed(lambertian_patch(NA=0.1), **keys)
    scene["Optode"]["Source"]["Pos"][2] = 9.001
    scene["Shapes"] = [{"Grid": {"Tag": 0, "Size": [10, 8, 12]}}, {"ZLayers": [10, 12, 1]}]
    whole = mcsim.simulate(scene).summary["camera"][0]["signal"]
    scene["Shapes"].append({"Box": {"Tag": 1, "O": [0, 0, plate], "Size": [6, 8, 1], "Unit": "mm"}})
    assert (whole, mcsim.simulate(scene).summary["camera"][0]["signal"]) == pytest.approx(
        (0.01, 0), abs=0.0015
    )


@pytest.mark.parametrize("size", [24, 30])  # the box's sides are on the border of the view, or within it
def test_light_is_guided_to_a_camera(size):
    source = {"Type": "glow", "Label": 2}
    camera = {"Dir": [0, 0, 1], "NA": 0.7, "Pixels": 4, "Size": size}
    scene = lit([24, 24, 24], [TISSUE | {"mua": 0.1}] * 2, source, Camera=camera)
    scene["Shapes"].append({"Sphere": {"Tag": 2, "O": [12, 12, 14], "R": 2}})
    (plain,) = mcsim.simulate(scene, photons=1e6).summary["camera"]
    result = mcsim.simulate(scene, guide="camera", until_error="4%")
    (guided,) = result.summary["camera"]
    error = np.hypot(plain["signal_error"], guided["signal_error"])
    assert guided["signal"] == pytest.approx(plain["signal"], abs=SIGMAS * error)
    assert result.summary["until_error"]["reached"]
    assert result.summary["photons"] * guided["signal_error"] ** 2 < 1e6 * plain["signal_error"] ** 2 / 5


def test_an_hdf5_file_joins_mcx_files_for_what_they_cannot_hold(tmp_path):
    scene = lambertian_patch(NA=0.5)
    assert "camera/image" in result_of(tmp_path, scene, "-F", "mc2", "-n", 100)
    assert (tmp_path / "run.mc2").exists()
    assert "10 x 8 pixels over 10 x 8 mm" in run(tmp_path, "check", "-f", scene).stdout


TWO = {"Pos": [[3, 3, 3], [6, 6, 6]], "Dir": [[0, 0, 1]] * 2}


@pytest.mark.parametrize(
    ("source", "optode", "message"),
    [
        ({"Type": "glow"}, {}, 'needs the "Label" of the tissue that glows'),
        ({"Type": "glow", "Label": 5}, {}, "no tissue of label 5 glows"),
        ({"Type": "diffuser", "Pos": [3, 3, 3]}, {}, "End: must be the other end"),
        (TWO | {"End": [[1, 1, 1]] * 2}, {}, "End: is for sources of Type diffuser"),
        (TWO | {"Type": ["pencil"] * 3}, {}, "one for each of the 2 sources"),
        (TWO | {"Power": [1, 2, 3]}, {}, "one for each of the 2 sources"),
        (TWO | {"Power": [1, 0]}, {}, "leave out a source that is off"),
        (TWO | {"Power": 5, "Exposure": [1, 2]}, {}, "Power must be a list"),
        (TWO | {"PulseEnergy": 5, "Exposure": 1}, {}, "Exposure: needs a Power"),
        (TWO | {"Power": [1, 2], "Weight": 3}, {}, "cannot have launch weights"),
        (TWO, {"IsotropicProbes": [[30, 3, 3]]}, "IsotropicProbes[0]: is not in the tissue"),
        (TWO, {"Camera": {"Dir": [0, 0, 1]}}, "Camera.NA: is missing"),
        (TWO, {"Camera": {"Dir": [0, 0, 1], "NA": 1.2}}, "Camera.NA: is 1.2"),
        (TWO, {"Camera": {"Dir": [0, 0, 0], "NA": 0.2}}, "needs a Dir in which it looks"),
        (TWO, {"Camera": {"Dir": [0, 0, 1], "NA": 0.2, "Pixels": 5000}}, "Camera.Pixels: must be"),
        (TWO, {"Camera": {"Dir": [0, 0, 1], "NA": 0.2, "Pos": [99, 0, 0]}}, "leaves the volume out of view"),
    ],
)
def test_bad_input_is_refused(tmp_path, source, optode, message):
    assert message in refusal(tmp_path, "check", "-f", ball([TISSUE] * 2, source, **optode))
