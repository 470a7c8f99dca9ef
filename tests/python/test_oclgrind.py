"""Every kernel under Oclgrind, which reports bad accesses, misuse of the API and data races."""

import json
import os
import subprocess

import pytest

from small_runs import PROGRAM

SCENE = {
    "Session": {"ID": "run", "Photons": 150, "RNGSeed": 3, "BCFlags": "cm_cm_000001", "DoSpecular": True},
    "Forward": {"T0": 0, "T1": 6e-11, "Dt": 3e-11},
    "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], [0.1, 1, 0.5, 1.3], [2, 3, 0, 1.5]]},
    "Optode": {
        "Source": {"Type": "disk", "Pos": [2, 2, -3], "Dir": [0.1, 0, 1], "Param1": [3, 0, 0, 0]},
        "Detector": [{"Pos": [2, 2, 0], "R": 2}],
    },
    "Shapes": [
        {"Grid": {"Tag": 1, "Size": [4, 5, 3]}},
        {"Box": {"Tag": 2, "O": [1, 1, 1], "Size": [2, 2, 1]}},
    ],
}


SMOOTH = {
    "Domain": {"Surfaces": "smooth", "Step": [1, 0.8, [0.5, 1, 1.5]]},
    "Domain.Paint": [{"Unit": "mm"}, {"Sphere": {"Tag": 0, "O": [3, 2, 0], "R": 1}}],
    "Optode.Unit": "mm",
    "Session.Tally": {"Box": [1, 0, 0, 4, 5, 3], "Bin": 2},
}


DYED = {"mua": 0.1, "mus": 1, "g": 1, "n": 1.3, "Fluorophore": {"mua": 0.2, "Yield": [0, 0.5]}}
OPTICS = {
    "Domain": {
        "Wavelengths": [700, 800],
        "Media": [[0, 0, 1, 1], DYED, DYED],
        "MieScatter": [[0.2, 0.3, 0, 1.6, 1.3]] * 2,
    },
    "Optode": {
        "Source": {"Type": "glow", "Label": 2, "WaveLength": 700},
        "Camera": {"Dir": [0, 0, 1], "NA": 0.9},
    },
}


@pytest.mark.parametrize(
    "flags",
    [
        ["-O", "J", "-j", json.dumps(SMOOTH)],
        ["-O", "J", "-D", "M"],
        ["-O", "L", "-e", "0.05", "-d", "0"],
        ["-O", "J", "--guide", "curves"],
        ["-j", json.dumps(OPTICS), "--guide", "camera"],
    ],
)
def test_kernels_are_clean(tmp_path, flags):
    checks = ["--data-races", "--check-api", "--compute-units", "2", "--log", "oclgrind.log"]
    command = ["oclgrind", *checks, PROGRAM, "-f", json.dumps(SCENE), "--no-errors", "--summary", "run.json"]
    subprocess.run([*command, *flags], cwd=tmp_path, env=os.environ | {"MCSIM_CACHE_DIR": "."}, check=True)
    summary = json.loads((tmp_path / "run.json").read_text())
    assert "Oclgrind" in summary["devices"][0]["name"]
    assert summary.get("wavelengths", [summary])[0]["photons"] == 150
    assert summary["energy"]["absorbed"] > 0.2
    assert (tmp_path / "oclgrind.log").read_text() == ""
