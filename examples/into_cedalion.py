#!/usr/bin/env python3
"""Takes a sensitivity matrix into Cedalion, and recovers an absorber in the cortex with it.

    examples/into_cedalion.py [PHOTONS]

The head is that of cap.json, under a denser patch. The change in optical density comes from the detected
photons of another run, reweighted for the absorber. With a head model of Cedalion's, give its
`brain.vertices` instead.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

import mcsim

HEAD = Path(__file__).with_name("cap.json")
CENTRE = np.array([80, 80, -20])  # of the head's spheres, mm
BRAIN = [4, 5]  # labels


def on_sphere(radius: float, steps: NDArray[np.float64]) -> NDArray[np.float64]:
    """Points above a square lattice about the top of the head."""
    x, y = (axis.ravel() for axis in np.meshgrid(steps, steps))
    return np.asarray(np.stack([x, y, np.sqrt(radius**2 - x**2 - y**2)], 1) + CENTRE)


def cedalion_sensitivity(result: mcsim.Result) -> xr.DataArray:
    """What Cedalion calls Adot."""
    sources = [f"S{number}" for number in result["channels/source"]]
    detectors = [f"D{number}" for number in result["channels/detector"]]
    rows = result.sensitivity().toarray().reshape(len(result["wavelength"]), len(sources), -1)
    coordinates = {
        "channel": [source + detector for source, detector in zip(sources, detectors, strict=True)],
        "source": ("channel", sources),
        "detector": ("channel", detectors),
        "wavelength": result["wavelength"],
        "is_brain": ("vertex", np.ones(rows.shape[-1], bool)),
    }
    return xr.DataArray(
        rows.transpose(1, 2, 0), coordinates, ("channel", "vertex", "wavelength"), attrs={"units": "mm"}
    )


def main() -> None:
    from cedalion.imagereco.forward_model import ForwardModel, apply_inv_sensitivity
    from cedalion.imagereco.solver import pseudo_inverse_stacked

    photons = float(sys.argv[1]) if len(sys.argv) > 1 else 2e6
    optodes = on_sphere(85, np.arange(-30.0, 31, 15))
    cortex = on_sphere(71, np.arange(-36.0, 37, 3))
    absorber = cortex[np.argmin(np.linalg.norm(cortex[:, :2] - [86, 74], axis=1))]
    patch: dict[str, Any] = {
        "Optode.Source.Pos": optodes[::2],
        "Optode.Detector": [{"Pos": position, "R": 2, "Snap": True} for position in optodes[1::2]],
    }
    matrix = {"Session.Sensitivity": {"Labels": BRAIN, "Vertices": cortex}}
    result = mcsim.simulate(HEAD, patch | matrix, photons=photons, seed=1)

    media = result.input["Domain"]["Media"]
    ball = {
        "Domain.Paint": [{"Sphere": {"Tag": len(media), "O": absorber - [0, 0, 5], "R": 5}}],
        "Domain.Media": [*media, media[4]],
        "Session": {"OutputType": "F", "MaxDetPhoton": 1e6},
    }
    rest = mcsim.simulate(HEAD, patch | ball, photons=photons, seed=2)
    active = rest.reweight(mua={len(media): np.add(media[4]["mua"], 0.02)})

    sensitivity = cedalion_sensitivity(result)
    density = sensitivity.isel(vertex=0, drop=True).copy(
        data=np.log(rest["channels/signal"] / active.signal).T
    )
    inverse = pseudo_inverse_stacked(ForwardModel.compute_stacked_sensitivity(sensitivity), alpha=0.01)
    brain, _ = apply_inv_sensitivity(density.drop_attrs(), inverse)
    found = cortex[np.argmax(brain.sum("chromo").values)]
    print(f"the absorber is under {absorber.round(1)} mm, and haemoglobin peaks at {found.round(1)} mm")


if __name__ == "__main__":
    main()
