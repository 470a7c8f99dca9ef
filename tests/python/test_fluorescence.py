"""Fluorescence against closed forms, reciprocity and plain runs."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expn

import mcsim
from program import AIR, LIGHT_MM_PER_S, SIGMAS, box, changed, refusal, result_of, run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")

NM = [700, 800]
RATIO = NM[0] / NM[1]
TISSUE = {"mua": [0.03, 0.02], "mus": [2.0, 1.5], "g": [0.6, 0.5], "n": 1.4}
DYE = {"mua": [0.05, 0.01], "Yield": [0, 0.2]}


def dyed(size, media, source, detectors=(), photons=40_000, wavelengths=NM):
    scene = box(size, media, {"WaveLength": NM[0]} | source, detectors, photons)
    return changed(scene, Domain={"Wavelengths": wavelengths})


def with_insert(dye=DYE, **options):
    """A body of dye under the surface, and a detector beside the beam."""
    media = [TISSUE, TISSUE | {"Fluorophore": dye}]
    scene = dyed([20, 20, 12], media, {"Pos": [8.5, 10.5, -1]}, [{"Pos": [13, 10, 0], "R": 2}], **options)
    scene["Shapes"].append({"Box": {"Tag": 2, "O": [9, 8, 3], "Size": [4, 4, 3]}})
    return scene


def agree(first, first_error, second, second_error=0):
    return np.all(abs(first - second) <= SIGMAS * np.hypot(first_error, second_error))


def test_roulette_draws_a_warning(tmp_path):
    assert "also ends emitted light" in run(tmp_path, "check", "-f", with_insert(), "-e", 1e-3).stderr


def test_emitted_photons_are_the_yield_times_those_absorbed():
    wavelengths = [650, 700, 800, 900]
    dye = {"mua": [0.2, 0.05, 0.01, 0], "Yield": [0.05, 0, 0.2, 0]}
    tissue = {"mua": 0.03, "mus": 2, "g": 0.6, "n": 1.4}
    scene = with_insert(wavelengths=wavelengths)
    scene["Domain"]["Media"] = [AIR, tissue, tissue | {"Fluorophore": dye}]
    result = mcsim.simulate(changed(scene, Session={"DoMismatch": True, "DoSpecular": True}))
    absorbed = result["media/absorbed"][1, 1] * 0.05 / 0.08
    photons = result["energy/emitted"] * wavelengths / 700
    assert photons == pytest.approx(absorbed * np.array(dye["Yield"]), rel=1e-4)
    for entry, emitted in zip(result.summary["wavelengths"], result["energy/emitted"], strict=True):
        shares = sum(entry["energy"][key] for key in ("specular", "absorbed", "escaped", "expired"))
        assert shares == pytest.approx(1 if entry["wavelength"] == 700 else emitted, rel=1e-5)
    assert "not emitted again" in result.summary["fluorescence"]["note"]


@pytest.mark.parametrize("dye_mua", [0.4, 1e-6])
def test_a_clear_slab_gives_the_closed_form(dye_mua):
    """Its two voxels are thick, so the point of emission within one counts."""
    thickness, exciting, emitted = 4.0, 0.3 + dye_mua, 0.5
    medium = AIR | {"mua": [0.3, emitted], "Fluorophore": {"mua": [dye_mua, 0], "Yield": [0, 0.5]}}
    scene = dyed([2, 2, 2], [medium], {"Pos": [1, 1, 0]}, photons=200_000)
    result = mcsim.simulate(changed(scene, Session={"BCFlags": "cc_cc_"}, Domain={"LengthUnit": 2}))
    for share, under in (("reflected", lambda z: z), ("transmitted", lambda z: thickness - z)):
        leaving, _ = quad(
            lambda z, t=under: np.exp(-exciting * z) * expn(2, emitted * t(z)) / 2, 0, thickness
        )
        value, error = (result[f"energy/{share}{end}"][1] for end in ("", "_error"))
        assert agree(value, error, dye_mua * 0.5 * RATIO * leaving)
        assert error < 0.01 * value


def test_a_signal_is_the_product_of_forward_and_adjoint_fluences():
    """By reciprocity, a detector of area A takes A / 4 of its fluence as a Lambertian source."""
    scene = with_insert(photons=500_000)
    result = mcsim.simulate(scene)
    adjoint = changed(scene, Session={"RNGSeed": 8}, Domain={"Wavelengths": [800]})
    adjoint["Domain"]["Media"] = [
        AIR,
        *({"mua": mua, "mus": 1.5, "g": 0.5, "n": 1.4} for mua in (0.02, 0.03)),
    ]
    adjoint["Optode"]["Source"] = {
        "Type": "disk",
        "Pos": [13, 10, 0],
        "Dir": [0, 0, 1, "-_Inf_"],
        "Param1": [2],
    }
    product = result.fluence[0, 0] * mcsim.simulate(adjoint).fluence[0]
    expected = 0.05 * 0.2 * RATIO * product[3:6, 8:12, 9:13].sum() * np.pi * 2**2 / 4
    signal, error = (result[f"detectors/signal{end}"][1, 0] for end in ("", "_error"))
    # The product of two means over a voxel is within 1.5 % of the mean of the product here.
    assert signal == pytest.approx(expected, abs=SIGMAS * error + 0.015 * expected)
    assert error < 0.02 * signal


def test_the_decay_has_the_lifetime():
    lifetime = 4e-10
    window = {"Forward": {"T1": 8e-9, "Dt": 8e-9}, "Session": {"CurveBins": 40}}
    prompt, delayed = (
        mcsim.simulate(with_insert(DYE | {"Lifetime": time}, photons=200_000), window)
        for time in (0, lifetime)
    )
    times, errors = (
        [one[f"detectors/mean_time{end}"][1, 0] for one in (prompt, delayed)] for end in ("", "_error")
    )
    assert agree(times[1] - times[0], np.hypot(*errors), lifetime)
    assert times[0] > 6 * 1.4 / LIGHT_MM_PER_S  # down to the dye and back
    curve, error = (delayed[f"detectors/curve{end}"][1, 0, 2:9] for end in ("", "_error"))
    (slope, _), covariance = np.polyfit(
        delayed["curve_time"][2:9], np.log(curve), 1, w=curve / error, cov="unscaled"
    )
    assert agree(-slope, np.sqrt(covariance[0, 0]), 1 / lifetime)


def test_light_that_is_emitted_after_the_window_has_expired():
    medium = AIR | {"Fluorophore": {"mua": [5, 0], "Yield": [0, 1], "Lifetime": 1e-7}}
    with pytest.warns(mcsim.SimulationWarning, match="36.8% of the light is emitted after the time window"):
        result = mcsim.simulate(dyed([4, 4, 4], [medium], {"Pos": [2, 2, 0]}))
    energy, error = (result.summary["wavelengths"][1][key] for key in ("energy", "energy_error"))
    assert agree(energy["expired"], error["expired"], RATIO / np.e)


def test_a_volume_of_concentrations_acts_as_media_do(tmp_path):
    by_media = with_insert()
    by_media["Domain"]["Media"].append(TISSUE | {"Fluorophore": DYE | {"mua": [0.15, 0.03]}})
    by_media["Shapes"].append({"Box": {"Tag": 3, "O": [9, 8, 3], "Size": [1, 4, 2]}})
    concentration = np.zeros((20, 20, 12), np.float32)
    concentration[9:13, 8:12, 3:6] = 1
    concentration[9, 8:12, 3:5] = 3
    by_voxel = with_insert()
    by_voxel["Domain"]["Media"][1] = by_voxel["Domain"]["Media"][2]
    np.save(tmp_path / "dye.npy", concentration)
    expected = mcsim.simulate(by_media)
    result = mcsim.simulate(by_voxel, {"Domain": {"Concentration": concentration}})
    for name in ("energy/emitted", "energy/absorbed", "detectors/signal"):
        assert agree(result[name], result[f"{name}_error"], expected[name], expected[f"{name}_error"])
    assert result["media/absorbed"].sum(1) == pytest.approx(result["energy/absorbed"], rel=1e-5)
    from_file = result_of(tmp_path, changed(by_voxel, Domain={"Concentration": "dye.npy"}))
    assert from_file.summary["tally_hash"] == result.summary["tally_hash"]
    assert mcsim.simulate(result.input).summary["tally_hash"] == result.summary["tally_hash"]


def deep_dye():
    tissue = {"mua": 0.04, "mus": 2, "g": 0.5, "n": 1.4}
    media = [tissue, tissue | {"Fluorophore": DYE | {"Lifetime": 3e-10}}]
    scene = dyed([30, 30, 20], media, {"Pos": [10.5, 15.5, 0]}, [{"Pos": [20, 15, 0], "R": 2}])
    scene["Shapes"].append({"Sphere": {"Tag": 2, "O": [15, 15, 9], "R": 2}})
    return changed(scene, Session={"DoSaveVolume": False})


def test_a_guided_run_has_the_same_mean_and_honest_errors():
    def signal(**options):
        result = mcsim.simulate(deep_dye(), **options)
        return result["detectors/signal"][1, 0], result["detectors/signal_error"][1, 0]

    plain, plain_error = signal(photons=1e6)
    values, errors = np.transpose([signal(photons=3000, guide=True, seed=seed) for seed in range(1, 25)])
    error = np.sqrt(np.mean(errors**2))
    assert agree(values.mean(), error / np.sqrt(24), plain, plain_error)
    assert 0.55 < values.std(ddof=1) / error < 1.5
    assert error**2 * 3000 < plain_error**2 * 1e6 / 30


def test_a_precision_is_met_though_some_wavelength_is_dark():
    scene = with_insert({"mua": 0.05, "Yield": [0, 0.2, 0]}, wavelengths=[700, 800, 900])
    for medium in scene["Domain"]["Media"][1:]:
        medium = medium | {"mua": 0.03, "mus": 2, "g": 0.6}
        scene["Domain"]["Media"][2 if "Fluorophore" in medium else 1] = medium
    result = mcsim.simulate(scene, until_error="5%", photons=1e7)
    assert result.summary["until_error"]["reached"]
    assert not any("detector" in warning for warning in result.summary["warnings"])
    with pytest.raises(ValueError, match="does not serve fluorescence"):
        result.reweight(mua=[0.1, 0.1])


@pytest.mark.parametrize(
    ("dye", "changes", "message"),
    [
        ({"Yield": 0.1}, {}, "Media[2].Fluorophore.Yield: must be 0 at the exciting wavelength"),
        ({"Yield": [0, 10]}, {}, "quantum yield, which is at most 1"),
        ({"Yield": [0, 0.1, 0]}, {}, "one for each of the 2 wavelengths"),
        ({"mua": [-0.01, 0]}, {}, "must be 0 or more"),
        ({"Lifetime": -1}, {}, "Fluorophore.Lifetime: must be from 0"),
        ({"Lifetme": 1e-9}, {}, 'did you mean "Lifetime"'),
        ({}, {"Optode.Source.WaveLength": 710}, "must be the one of Domain.Wavelengths that excites"),
        ({}, {"Session.DoSaveSeed": True}, "cannot be used with a Fluorophore"),
        ({}, {"Optode.Correlation": {"Delays": [1e-6], "Db": 1e-6}}, "not coherent"),
        ({}, {"Domain.Concentration": "small.npy"}, "is 3 x 3 x 3, but must have one number for each"),
        ({}, {"Domain.Concentration": "negative.npy"}, "is -1 in voxel (0, 0, 0)"),
    ],
)
def test_bad_input_is_refused(tmp_path, dye, changes, message):
    np.save(tmp_path / "small.npy", np.ones((3, 3, 3)))
    np.save(tmp_path / "negative.npy", -np.ones((20, 20, 12)))
    assert message in refusal(tmp_path, "check", "-f", with_insert(DYE | dye), "-j", changes)


def test_check_says_what_is_neglected(tmp_path):
    assert "emitted light is not emitted again" in run(tmp_path, "check", "-f", with_insert()).stdout
