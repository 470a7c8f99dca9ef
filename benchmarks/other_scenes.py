#!/usr/bin/env python3
"""Writes inputs that the kernel was not tuned on, for compare.py.

benchmarks/other_scenes.py FOLDER [colin27.json]
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np


def scene(name: str, size: int, source: dict[str, Any]) -> dict[str, Any]:
    return {
        "Session": {"ID": name, "Photons": 1_000_000, "RNGSeed": 1},
        "Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-9},
        "Domain": {
            "OriginType": 1,
            "Dim": [size] * 3,
            "Media": [{"mua": 0, "mus": 0, "g": 1, "n": 1}, {"mua": 0.005, "mus": 1, "g": 0.8, "n": 1.37}],
        },
        "Optode": {"Source": {"Dir": [0, 0, 1], **source}},
    }


def per_voxel(folder: Path) -> dict[str, Any]:
    """Tissue whose mua and mus differ in every voxel, by up to a half."""
    random = np.random.default_rng(1)
    values = np.array([0.02, 8], np.float32) * (0.5 + random.random((256, 256, 256, 2), np.float32))
    values.tofile(folder / "per_voxel.bin")
    result = scene("per_voxel", 256, {"Type": "disk", "Pos": [128, 128, 0], "Param1": [40, 0, 0, 0]})
    result["Domain"] |= {
        "LengthUnit": 0.25,
        "MediaFormat": "muamus_float",
        "VolumeFile": str(folder / "per_voxel.bin"),
    }
    return result


def patterns() -> dict[str, Any]:
    """Three stripes of different widths."""
    data = [int(x // width % 2 == 0) for _ in range(12) for x in range(12) for width in (1, 2, 3)]
    source = {
        "Type": "pattern",
        "Pos": [0, 0, 0],
        "Param1": [60, 0, 0, 12],
        "Param2": [0, 60, 0, 12],
        "SrcNum": 3,
    }
    result = scene("patterns", 60, source | {"Pattern": {"Nx": 12, "Ny": 12, "Data": data}})
    return result | {"Shapes": [{"Grid": {"Tag": 1, "Size": [60, 60, 60]}}]}


def gated(atlas: Path) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(atlas.read_text(), strict=False)
    return result | {"Forward": {"T0": 0, "T1": 5e-9, "Dt": 5e-10}}


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    scenes = {"per_voxel": per_voxel(folder), "patterns": patterns()}
    scenes |= {f"{Path(atlas).stem}_10_gates": gated(Path(atlas)) for atlas in sys.argv[2:]}
    for name, content in scenes.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


if __name__ == "__main__":
    main()
