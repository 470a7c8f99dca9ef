"""Runs the program named by the environment variable MCSIM on a small scene."""

import json
import os
import subprocess
from pathlib import Path

PROGRAM = Path(os.environ["MCSIM"]).resolve()
SIZE = (20, 16, 12)
VOXEL_MM = 0.5
GATES = 4
GATE_SECONDS = 2.5e-11
PHOTONS = 20_000
MUA = (0.05, 0.2)


def two_layers():
    """No two axes have the same length, so a reader that swaps them is caught."""
    return {
        "Session": {"ID": "run", "Photons": PHOTONS, "RNGSeed": 7, "DoMismatch": False},
        "Forward": {"T0": 0, "T1": GATES * GATE_SECONDS, "Dt": GATE_SECONDS},
        "Domain": {
            "OriginType": 1,
            "LengthUnit": VOXEL_MM,
            "Media": [{"mua": 0, "mus": 0, "g": 1, "n": 1}]
            + [{"mua": mua, "mus": 2, "g": 0.5, "n": 1.4} for mua in MUA],
        },
        "Optode": {
            "Source": {"Pos": [6.5, 9.5, 0], "Dir": [0, 0, 1]},
            "Detector": [{"Pos": [10, 9, 0], "R": 2}, {"Pos": [6, 4, 0], "R": 2}],
        },
        "Shapes": [
            {"Grid": {"Tag": 1, "Size": SIZE}},
            {"Box": {"Tag": 2, "O": [0, 0, 4], "Size": [SIZE[0], SIZE[1], SIZE[2] - 4]}},
        ],
    }


def mcsim(folder, *arguments):
    done = subprocess.run([PROGRAM, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def simulate(folder, *flags, scene=None):
    """Leaves the files of a run called "run" in `folder`, and gives that folder."""
    (folder / "scene.json").write_text(json.dumps(scene or two_layers()))
    mcsim(folder, "-f", "scene.json", *flags)
    return folder
