#!/usr/bin/env python3
"""Recovers mua and mus' of two layers from one time curve, by Gauss and Newton's method.

    examples/fit_two_layers.py [PHOTONS]

The curve that stands for a measurement has another seed. Each step runs the present guess, and `reweight`
gives the curve's derivatives from that run's records.
"""

import sys
import time
import warnings

import numpy as np
from numpy.typing import NDArray

import mcsim

Values = NDArray[np.float64]
NAMES = ("upper mua", "lower mua", "upper mus'", "lower mus'")
TRUTH = np.array([0.012, 0.02, 1.2, 0.8])  # 1/mm
START = TRUTH * [1.3, 0.7, 0.7, 1.3]
STEPS = (0.1, 0.1, 0.1, 0.3, 0.3, 1, 1, 1)  # shares of the photons: a rough curve will do while the guess is


def run(properties: Values, photons: float, seed: int, records: float) -> mcsim.Result:
    """5 mm over a half space, seen at 15 mm. Scattering is isotropic, so mus is mus'."""
    layers = [[mua, mus, 0, 1.4] for mua, mus in properties.reshape(2, 2).T]
    scene = {
        "Session": {"DoSaveVolume": False, "SaveDataMask": "DSP", "CurveBins": 50, "MaxDetPhoton": records},
        "Forward": {"T0": 0, "T1": 2.5e-9, "Dt": 2.5e-9},
        "Domain": {"OriginType": 1, "LengthUnit": 2.5, "Media": [[0, 0, 1, 1], *layers]},
        "Shapes": [{"Grid": {"Tag": 2, "Size": [48, 48, 24]}}, {"ZLayers": [1, 2, 1]}],
        "Optode": {
            "Unit": "mm",
            "Source": {"Pos": [60, 60, 0], "Dir": [0, 0, 1]},
            "Detector": [{"Pos": [60, 60, 0], "InnerR": 14, "R": 16}],
            "Response": {"FWHM": 5e-11},
        },
    }
    return mcsim.simulate(scene, photons=round(photons), seed=seed, guide="curves")


def curve_of(result: mcsim.Result) -> tuple[Values, Values]:
    return result["detectors/convolved_curve"][0], result["detectors/convolved_curve_error"][0]


def step(guess: Values, measured: Values, noise: Values, photons: float, seed: int) -> tuple[Values, Values]:
    """The next guess and its relative errors. All is in logarithms, in which the curve is nearly linear."""
    result = run(guess, photons, seed, records=4e6)
    curve, error = curve_of(result)
    slopes = result.reweight()
    used = (measured > 10 * noise) & (curve > 5 * error) & (slopes.curve[0] > 0)
    sigma = np.hypot(noise[used] / measured[used], error[used] / curve[used])
    derivatives = np.hstack([slopes.curve_by_mua[0], slopes.curve_by_mus[0]])
    # The derivatives by mus are noisy, which would stall the fit, and smooth in the logarithm of time.
    times = np.log(result["curve_time"][used])
    columns = (derivatives[used] * guess / slopes.curve[0, used, None]).T
    design = np.transpose(
        [np.polynomial.Legendre.fit(times, one, 6, w=1 / sigma)(times) / sigma for one in columns]
    )
    change = np.linalg.lstsq(design, np.log(measured[used] / curve[used]) / sigma, rcond=None)[0]
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)))
    return guess * np.exp(change / max(1, abs(change).max() / 0.3)), errors


def main() -> None:
    photons = float(sys.argv[1]) if len(sys.argv) > 1 else 5e7
    warnings.filterwarnings("ignore", ".*(have no record|share transmitted)")
    start = time.perf_counter()
    measured, noise = curve_of(run(TRUTH, photons, seed=1000, records=0))
    guess = START
    for seed, share in enumerate(STEPS, 1):
        guess, errors = step(guess, measured, noise, share * photons, seed)
        print(f"step {seed}:", guess.round(5))
    for name, value, true, error in zip(NAMES, guess, TRUTH, errors, strict=True):
        print(f"{name}: {value:.4g} /mm, off by {value / true - 1:+.2%}, error {error:.2%}")
    print(f"{time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
