"""Wavelength sweeps against exact slabs, and doses against Beer's law."""

import json
from pathlib import Path

import numpy as np
import pytest

from program import AIR, SIGMAS, box, changed, refusal, result_of

SLABS = json.loads((Path(__file__).parents[1] / "reference/slabs.json").read_text())["cases"]


def test_a_sweep_gives_the_exact_reflectance_and_transmittance_of_slabs(tmp_path):
    """Each wavelength is one of the reference slabs, scaled to a thickness of 2 mm."""
    slabs = [slab for slab in SLABS if len(slab["layers"]) == 1]
    layers = [slab["layers"][0] for slab in slabs]
    inside = {key: [layer[key] * layer["thickness_mm"] / 2 for layer in layers] for key in ("mua", "mus")}
    inside |= {"g": [layer["g"] for layer in layers], "n": [slab["n_inside"] for slab in slabs]}
    scene = changed(
        box([2, 2, 2], [], {"Pos": [1, 1, -1]}, photons=40_000),
        Session={"DoMismatch": True, "DoSpecular": True, "BCFlags": "cc_cc_"},
        Domain={
            "Wavelengths": {"From": 500, "To": 900, "Count": len(slabs)},
            "Media": [AIR | {"n": [slab["n_outside"] for slab in slabs]}, inside],
        },
    )
    result = result_of(tmp_path, scene)
    measured = {
        "reflectance": (result["energy/reflected"] + result["energy/specular"], "reflected"),
        "transmittance": (result["energy/transmitted"], "transmitted"),
        "absorbed": (result["energy/absorbed"], "absorbed"),
    }
    for key, (values, share) in measured.items():
        miss = abs(values - [slab["expected"][key] for slab in slabs])
        error = np.hypot(result[f"energy/{share}_error"], result["energy/specular_error"])
        print(f"{key}: at most {np.max(miss / (error + 1e-6)):.1f} standard errors off")
        assert (miss < SIGMAS * error + 1e-4).all(), key


def test_each_wavelength_equals_a_run_of_its_own(tmp_path):
    medium = {"mua": 0.02, "mus": 2, "g": 0.5, "n": 1}
    scene = box([6, 5, 4], [medium], {"Pos": [2, 2, 0]}, [{"Pos": [4, 2, 0], "R": 1}])
    spectral = {
        "mua": {"nm": [400, 1200], "Value": [0.05, 0.01]},
        "musp": {"Value": 4, "At": 500, "Exponent": 2},
        "g": 0.5,
        "n": 1,
    }
    sweep = result_of(tmp_path, changed(scene, Domain={"Wavelengths": [500, 1000], "Media": [AIR, spectral]}))
    alone = result_of(tmp_path, scene)
    assert sweep["wavelength"].tolist() == [500, 1000]
    assert sweep.summary["wavelengths"][1]["tally_hash"] == alone.summary["tally_hash"]
    for name in ("fluence", "fluence_error", "detectors/curve", "escape/z-"):
        assert np.array_equal(sweep[name][1], alone[name]), name
    assert sweep["media/absorbed"][1] == pytest.approx(alone["media/absorbed"])
    assert np.array_equal(sweep["detected/time"][sweep["detected/nm"] == 1000], alone["detected/time"])


def test_a_sweep_is_refused_in_a_format_that_cannot_hold_it(tmp_path):
    sweep = {"Domain": {"Wavelengths": [500, 600]}}
    assert "-F h5" in refusal(tmp_path, "--bench", "cube60", "-j", sweep, "-F", "mc2")


@pytest.mark.parametrize(
    ("key", "units", "taken"),
    [("Power", ("mW/cm^2", "W/cm^3"), "absorbed_mw"), ("PulseEnergy", ("mJ/cm^2", "J/cm^3"), "absorbed_mj")],
)
def test_doses_follow_beers_law(tmp_path, key, units, taken):
    voxel_cm = 0.05
    mua_per_cm = np.repeat([2.0, 8.0], [4, 6])
    media = [{"mua": mua, "mus": 0, "g": 0, "n": 1.5} for mua in (0.2, 0.8)]
    scene = changed(
        box([3, 3, 10], media, {"Pos": [1.5, 1.5, -1], key: 200}, photons=1000),
        Session={"DoMismatch": True, "DoSpecular": True, "BCFlags": "_____a"},
        Domain={"LengthUnit": 10 * voxel_cm},
    )
    scene["Shapes"].append({"ZLayers": [[5, 10, 2]]})
    result = result_of(tmp_path, scene)

    entering = 200 * (1 - 0.04)
    absorbed = -np.diff(entering * np.exp(-np.cumsum([0, *mua_per_cm]) * voxel_cm))
    density = absorbed / voxel_cm**3
    assert (result.units["dose/fluence"], result.units["dose/absorbed"]) == units
    assert result["depth"] == pytest.approx(0.25 + 0.5 * np.arange(10))
    for name, expected in (("fluence", density / mua_per_cm), ("absorbed", density / 1000)):
        print(name, np.max(abs(result[f"dose/{name}_by_depth"] / expected - 1)))
        assert result[f"dose/{name}_by_depth"] == pytest.approx(expected, rel=1e-4)
        assert result[f"dose/{name}"][:, 1, 1] == pytest.approx(expected, rel=1e-4)
    by_medium = [medium[taken] for medium in result.summary["media"]]
    assert by_medium == pytest.approx([absorbed[:4].sum(), absorbed[4:].sum()], rel=1e-4)


@pytest.mark.parametrize(
    "source",
    [
        {
            "Type": "planar",
            "Pos": [[0, 0, -1, 1], [-12, 0, -1, 3]],
            "Param1": [[4, 0, 0, 0], [16, 0, 0, 0]],
            "Param2": [[0, 4, 0, 0]] * 2,
            "Dir": [[0, 0, 1]] * 2,
            "ID": -1,
        },
        {
            "Type": "pattern",
            "Pos": [-4, 0, -1],
            "Param1": [8, 0, 0, 2],
            "Param2": [0, 4, 0, 1],
            "SrcNum": 2,
            "Pattern": {"Data": [0, 3, 5, 1]},
        },
    ],
)
def test_each_source_kept_apart_loses_only_its_own_misses(tmp_path, source):
    photons = 100_000
    scene = box([4, 4, 2], [{"mua": 50, "mus": 0, "g": 0, "n": 1}], source | {"Power": 100}, photons=photons)
    absorbed = result_of(tmp_path, scene)["dose/absorbed"].sum(axis=(1, 2, 3))
    assert absorbed == pytest.approx([100, 25], rel=SIGMAS * np.sqrt(5 / photons))


@pytest.mark.parametrize(("end", "warns"), [(1e-11, True), (1e-9, False)])
def test_a_steady_dose_needs_a_long_window(tmp_path, end, warns):
    medium = {"mua": 0.01, "mus": 0, "g": 0, "n": 1}
    scene = box([3, 3, 10], [medium], {"Pos": [1.5, 1.5, 0], "Power": 1}, photons=10)
    warnings = result_of(tmp_path, changed(scene, Forward={"T1": end, "Dt": end})).summary["warnings"]
    assert any("doses are too low" in warning for warning in warnings) == warns
