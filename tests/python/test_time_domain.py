"""Annuli, the instrument's response, moments, errors, correlation, and reweighting."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mcsim
from program import SIGMAS, Result, box, changed, refusal, run

pytestmark = pytest.mark.filterwarnings("ignore:.*(carry the share|have no record):mcsim.SimulationWarning")
WINDOW, BINS = 1.2e-9, 30
LAYERS = [
    {"mua": 0.02, "mus": 1.0, "g": 0, "n": 1.4, "Db": 1e-6},
    {"mua": 0.03, "mus": 0.8, "g": 0, "n": 1.3, "Db": 5e-6},
]


def layers(photons=30_000, media=LAYERS):
    annuli = [{"Pos": [30, 30, 0], "InnerR": inner, "R": inner + 2} for inner in (4, 9)]
    source = {"Pos": [30, 30, 0], "WaveLength": 785, "Frequency": [0, 4e8]}
    scene = changed(
        box([30, 30, 12], media, source, annuli, photons),
        Session={"DoSaveVolume": False, "DoMoments": True, "SaveDataMask": "DSPMX", "CurveBins": BINS},
        Forward={"T1": WINDOW, "Dt": WINDOW},
        Domain={"LengthUnit": 2},
        Optode={"Unit": "mm", "Correlation": {"Delays": [1e-5, 1e-4]}},
    )
    scene["Shapes"].append({"ZLayers": [3, 12, 2]})
    return scene


def test_sums_are_those_of_the_records():
    result = mcsim.simulate(layers())
    records = result.detected
    radii = np.linalg.norm(records["position"] - [30, 30, 0], axis=1)
    rates = 2 * records["momentum"] @ [(2 * np.pi * m["n"] / 785e-6) ** 2 * m["Db"] for m in LAYERS]
    for i, inner in enumerate((4, 9)):
        own = records["detector"] == i + 1
        weights, times = records["weight"][own].astype(float), records["time"][own].astype(float)
        assert (radii[own].min(), radii[own].max()) == pytest.approx((inner, inner + 2), abs=0.02)
        assert result.detectors[i]["distance"] == inner + 1
        assert result["detectors/mean_time"][i] == pytest.approx(np.average(times, weights=weights), 1e-5, 0)
        assert result["detectors/time_variance"][i] == pytest.approx(
            np.cov(times, aweights=weights, ddof=0), 1e-4, 0
        )
        g1 = np.average(np.exp(-np.outer(rates[own], result["delay"])), 0, weights)
        assert result["detectors/g1"][i] == pytest.approx(g1, rel=1e-5)


def test_a_sweep_has_each_wavelengths_own_correlation():
    sweep = mcsim.simulate(
        layers(3000), {"Domain.Wavelengths": [785, 1570], "Optode.Correlation.Delays": [1e-5, 4e-5]}
    )
    assert sweep["detectors/g1"][0, :, 0] == pytest.approx(sweep["detectors/g1"][1, :, 1], rel=1e-5)


def test_g1_follows_correlation_diffusion():
    """Two images in a half space that reflects nothing; at 20 mm diffusion is right to about 1 % in g1."""
    mua, reduced, n, flow, distance = 0.01, 1.0, 1.4, 1e-6, 20
    delays = np.array([2e-6, 1e-5, 3e-5, 1e-4])
    medium = {"mua": mua, "musp": reduced, "g": 0.5, "n": n, "Db": flow}
    annulus = {"Pos": [60, 60, 0], "InnerR": distance - 0.5, "R": distance + 0.5}
    scene = changed(
        box([30, 30, 15], [medium], {"Pos": [60, 60, 0], "WaveLength": 785}, [annulus], 100_000),
        Session={"DoSaveVolume": False, "Guide": True},
        Domain={"LengthUnit": 4},
        Optode={"Unit": "mm", "Correlation": {"Delays": delays}},
    )
    result = mcsim.simulate(scene)

    def field(delay):
        decay = np.sqrt(3 * reduced * (mua + 2 * reduced * (2 * np.pi * n / 785e-6) ** 2 * flow * delay))
        near, far = (np.hypot(distance, depth / reduced) for depth in (1, 1 + 4 / 3))
        return np.exp(-decay * near) / near - np.exp(-decay * far) / far

    allowed = SIGMAS * result["detectors/g1_error"][0] + 0.01
    assert np.all(abs(result["detectors/g1"][0] - field(delays) / field(0)) < allowed)


def test_the_errors_are_the_spread_over_seeds():
    scene = changed(layers(8000), Optode={"Response": {"FWHM": 2e-10}})
    runs = [mcsim.simulate(scene, seed=seed) for seed in range(1, 61)]
    for name in (
        "mean_path",
        "mean_time",
        "time_variance",
        "partial_path",
        "g1",
        "amplitude",
        "phase",
        "convolved_curve",
    ):
        values, errors = (
            np.array([run[f"detectors/{name}{end}"][0] for run in runs]) for end in ("", "_error")
        )
        if values.ndim > 1:
            values, errors = values[:, 1], errors[:, 1]
        assert values.std(ddof=1) / np.sqrt((errors**2).mean()) == pytest.approx(
            1, abs=SIGMAS / np.sqrt(2 * 59)
        ), name


@pytest.mark.parametrize(
    "response", [{"FWHM": 1.5e-10}, {"Time": [-3e-11, 1e-10, 1.1e-10, 4e-10], "Value": [0, 5, 4, 0]}]
)
def test_the_response_is_convolved(response):
    result = mcsim.simulate(layers(), {"Optode.Response": response})
    fine = 200  # steps in a bin
    lags = np.arange(-BINS * fine, BINS * fine + 1) * WINDOW / BINS / fine
    kernel = (
        np.exp2(-4 * (lags / 1.5e-10) ** 2) if "FWHM" in response else np.interp(lags, *response.values())
    )
    expected = np.convolve(np.repeat(result["detectors/curve"][1], fine), kernel / kernel.sum())
    expected = expected[BINS * fine : 2 * BINS * fine].reshape(BINS, fine).mean(1)
    assert result["detectors/convolved_curve"][1] == pytest.approx(
        expected, rel=1e-3, abs=1e-5 * expected.max()
    )
    assert result.reweight().curve == pytest.approx(result["detectors/convolved_curve"], rel=1e-3, abs=1e-8)


def with_properties(mua, mus):
    return [medium | {"mua": a, "mus": s} for medium, a, s in zip(LAYERS, mua, mus, strict=True)]


def test_another_mua_gives_what_a_run_of_that_seed_gives():
    other = mcsim.simulate(layers(media=with_properties([0.03, 0.01], [1, 0.8])))
    reweighted = mcsim.simulate(layers()).reweight(mua=[0.03, 0.01])
    assert reweighted.signal == pytest.approx(other["detectors/signal"], rel=1e-4)
    assert reweighted.curve == pytest.approx(other["detectors/curve"], rel=1e-4, abs=1e-9)
    assert reweighted.signal_by_mua / -reweighted.signal[:, None] == pytest.approx(
        other["detectors/partial_path"], rel=1e-4
    )


@pytest.mark.parametrize("keys", [{}, {"Session.MaxDetPhoton": 1500, "Session.Guide": True}])
def test_another_mus_is_right_within_honest_errors(keys):
    mua, mus = [0.015, 0.03], [1.08, 0.75]
    other = mcsim.simulate(layers(600_000, with_properties(mua, mus)))
    runs = [
        mcsim.simulate(layers(20_000), keys, seed=seed).reweight({1: mua[0]}, mus) for seed in range(1, 41)
    ]
    for name, place in (("signal", 1), ("curve", (1, 3))):
        values, errors = (
            np.array([getattr(run, name + end)[place] for run in runs]) for end in ("", "_error")
        )
        noise = np.hypot(values.std() / np.sqrt(len(runs)), other[f"detectors/{name}_error"][place])
        assert abs(values.mean() - other[f"detectors/{name}"][place]) < SIGMAS * noise
        assert values.std(ddof=1) / errors.mean() == pytest.approx(1, abs=SIGMAS / np.sqrt(2 * 39))


def test_derivatives_are_the_slopes_of_reweighted_curves():
    result = mcsim.simulate(layers())
    at = {"mua": np.array([0.02, 0.025]), "mus": np.array([1.02, 0.8])}
    for key, medium in (("mua", 1), ("mus", 0), ("mus", 1)):
        up, down = (
            result.reweight(**at | {key: at[key] + np.eye(2)[medium] * step}).curve for step in (1e-6, -1e-6)
        )
        slope = getattr(result.reweight(**at), f"curve_by_{key}")[..., medium]
        assert slope == pytest.approx((up - down) / 2e-6, rel=1e-4, abs=1e-9)


def test_reweighting_follows_wavelengths_sources_and_channels():
    scene = layers(5000)
    scene["Optode"]["Source"] |= {"Pos": [[30, 30, 0], [28, 31, 0]], "Dir": [[0, 0, 1]] * 2, "ID": -1}
    for group, keys in (
        ("detectors", {}),
        ("channels", {"Optode.Channels": [[2, 1], [1, 1]], "Session.Guide": "off"}),
    ):
        keys |= {"Domain.Wavelengths": [700.1, 800], "Session.MaxDetPhoton": 1e5, "Session.Photons": 20_000}
        other = mcsim.simulate(
            scene, keys | {"Domain.Media": [[0, 0, 1, 1], *with_properties([[0.03, 0.04], 0.03], [1, 0.8])]}
        )
        reweighted = mcsim.simulate(scene, keys).reweight({1: [0.03, 0.04]})
        assert reweighted.signal == pytest.approx(other[f"{group}/signal"], rel=1e-4)


def test_reweighting_says_when_it_cannot_be_trusted():
    result = mcsim.simulate(layers())
    with pytest.warns(mcsim.SimulationWarning, match="fewer than 100 effective"):
        result.reweight(mus=[2.5, 2])
    for keys, message in (
        ({"mua": [0, 0.1, 0.1]}, "each of the 2 media"),
        ({"mus": {2: 0}}, "stops scattering"),
        ({"mua": {3: 1}}, "no medium 3"),
        ({"mua": [-1, 0]}, "0 or more"),
    ):
        with pytest.raises(ValueError, match=message):
            result.reweight(**keys)
    with pytest.raises(ValueError, match="lack their scatterings"):
        mcsim.simulate(layers(), {"Session.SaveDataMask": "DP"}).reweight(mus=[1.1, 0.8])


def test_the_example_fit_closes_in_on_the_truth():
    example = Path(__file__).parents[2] / "examples/fit_two_layers.py"
    lines = subprocess.run(
        [sys.executable, example, "5e5"], capture_output=True, text=True, check=True
    ).stdout
    misses = [
        abs(float(line.split("off by ")[1].split("%")[0])) for line in lines.splitlines() if "off by" in line
    ]
    assert np.all(np.array(misses[:3]) < [10, 4, 4])


def test_an_hdf5_file_joins_mcxs_for_what_those_cannot_hold(tmp_path):
    run(tmp_path, "-f", layers(2000), "-F", "jnii")
    assert Result(tmp_path / "run.h5")["detectors/g1"].shape == (2, 2)
    assert (tmp_path / "run_detp.jdat").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Optode.Detector": [{"Pos": [9, 9, 0], "R": 2, "InnerR": 3}]}, "InnerR: must be from 0 to below R"),
        ({"Optode.Response": {"FWHM": 150}}, "times are in seconds"),
        ({"Optode.Response": {"Time": [0, 1e-10], "Value": [1]}}, "as many in Value"),
        ({"Optode.Response": {"Time": [0, 1e-12, 2e-12, 1e-9], "Value": [0, 1, 0, -0.01]}}, "mostly above 0"),
        ({"Optode.Response": {"FWHM": 1e-10, "Value": [1, 2]}}, "either FWHM"),
        ({"Optode.Source.WaveLength": 7.85e-7}, "wavelength in nm"),
        ({"Optode.Correlation.Delays": [-1]}, "Delays: takes up to"),
        ({"Optode.Correlation.Db": 0}, "needs a flow"),
        ({"Optode.Correlation.Db": [1, 2, 3]}, "each of the 2 media"),
    ],
)
def test_mistakes_are_named(tmp_path, changes, message):
    assert message in refusal(tmp_path, "check", "-f", layers(), "-j", changes)
