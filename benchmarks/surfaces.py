#!/usr/bin/env python3
"""How right and how fast smooth surfaces and uneven voxels are, on the first device.

benchmarks/surfaces.py --data FOLDER_WITH_colin27.json_AND_digimouse.json
"""

import base64
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import surface_scenes as scenes
from surface_scenes import Check, Figure
from timing import ROOT, Bench, Run, print_header, print_row, run_study


class Study:
    def __init__(self, bench: Bench, data: Path, scale: float) -> None:
        self.bench, self.data, self.scale = bench, data.resolve(), scale

    def run(self, photons: float, *flags: str | Path) -> Run:
        count = str(round(photons * self.scale))
        return self.bench.run(*flags, "-n", count, "-F", "h5", "-s", "run", "-G", "1", "--keep-state", "0")

    def run_scene(self, scene: dict[str, Any], photons: float, *flags: str) -> Run:
        (self.bench.folder / "scene.json").write_text(json.dumps(scene))
        return self.run(photons, "-f", "scene.json", *flags)

    def figures(self, check: Check, photons: float = 2e7) -> list[Figure]:
        """Only the head has detectors far enough to need guiding."""
        flags = ["--guide"] if len(check.scene["Optode"].get("Detector", ())) == 4 else []
        found = check.figures(self.run_scene(check.scene, photons, "-S", "0").summary)
        guided = (
            check.figures(self.run_scene(check.scene, photons / 2, "-S", "0", *flags).summary)
            if flags
            else found
        )
        return [one for one in found if "detector" not in one.name] + [
            one for one in guided if "detector" in one.name
        ]


def print_figures(name: str, figures: Iterable[Figure]) -> None:
    print_row(
        [
            name,
            ", ".join(f"{one.name} {one.deviation:+.2%}{'' if one.holds else ' FAILS'}" for one in figures),
        ]
    )


def shapes(study: Study) -> None:
    print_header("From shapes, 1 mm", "Deviations")
    for name in scenes.CURVED:
        print_figures(name, study.figures(scenes.curved(name)))


def labels(study: Study) -> None:
    for voxel in (1, 0.5):
        print_header(f"From labels, {voxel} mm", "Deviations")
        for name in scenes.CURVED:
            print_figures(name, study.figures(scenes.curved(name, voxel, from_labels=True)))


def exact(study: Study) -> None:
    print_header("Scenes", "Figures", "The largest deviation", "Beyond their allowance")
    families = {
        "tilted slabs": [
            scenes.tilted_slab(name, tilt) for name in scenes.TILTED_SLABS for tilt in scenes.TILTS.values()
        ],
        "slabs in uneven voxels": [
            scenes.uneven_slab(name, graded) for name in scenes.SLABS for graded in (False, True)
        ],
        "svmc": [scenes.split_voxels(name) for name in scenes.SVMC],
        "4 n^2 V / S": [
            scenes.evenly_lit(name, step) for name in scenes.BODIES for step in ((1, 1, 1), (0.5, 1, 2))
        ],
    }
    for family, checks in families.items():
        figures = [(i, one) for i, check in enumerate(checks) for one in study.figures(check, 4e6)]
        worst = max(
            (one for _, one in figures if one.error < 1e-3 * one.expected), key=lambda one: abs(one.deviation)
        )
        failed = [f"{i}: {one.name} {one.deviation:+.2%}" for i, one in figures if not one.holds]
        print_row([family, len(figures), f"{worst.deviation:+.2%}", ", ".join(failed) or "none"])


def speed(study: Study) -> None:
    print_header("Photons per ms", "Voxels", "Smooth", "Share")
    cases = {name: ["-f", str(study.data / f"{name}.json")] for name in ("colin27", "digimouse")}
    for name, case in (cases | {"cubesph60b": ["--bench", "cubesph60b"]}).items():
        kinds = [[*case, "--surfaces", kind] for kind in ("voxels", "smooth")]
        rates = [median(study.run(1e8, *kind).rate for _ in range(3)) for kind in kinds]
        print_row([name, *(f"{rate:,.0f}" for rate in rates), f"{rates[1] / rates[0]:.0%}"])


def rebuilding(study: Study) -> None:
    """What smooth surfaces add to `mcsim check`, for copies of colin27 side by side."""
    print_header("Copies of colin27", "Seconds to rebuild", "For each copy")
    scene = json.loads((study.data / "colin27.json").read_text())
    stored = scene.pop("Shapes")
    voxels = zlib.decompress(base64.b64decode(stored["_ArrayZipData_"]))
    volume = np.frombuffer(voxels, stored["_ArrayType_"]).reshape(stored["_ArraySize_"])
    scene["Domain"] |= {"VolumeFile": "copies.npy", "Dim": []}
    (study.bench.folder / "scene.json").write_text(json.dumps(scene))
    for copies in ((1, 1, 1), (1, 2, 1), (2, 2, 1), (2, 2, 2)):
        np.save(study.bench.folder / "copies.npy", np.tile(volume, copies))
        plain, smooth = (
            min(
                study.bench.execute("check", "-f", "scene.json", "--surfaces", kind).seconds for _ in range(3)
            )
            for kind in ("voxels", "smooth")
        )
        print_row([np.prod(copies), f"{smooth - plain:.2f}", f"{(smooth - plain) / np.prod(copies):.2f}"])


def head(study: Study) -> None:
    """The optodes are snapped to each kind of surface."""
    print_header("colin27, mm from the source", "Signal, smooth over voxels", "Mean path")
    changes = json.loads((ROOT / "tests/reference/far-detectors.json").read_text())["cases"]["colin27"][
        "changes"
    ]
    changes["Optode"]["Source"] = changes["Optode"].get("Source", {}) | {"Snap": True}
    changes["Optode"]["Detector"] = [one | {"Snap": True} for one in changes["Optode"]["Detector"]]
    flags = [
        "-f",
        str(study.data / "colin27.json"),
        "-j",
        json.dumps(changes),
        "--guide",
        "-S",
        "0",
        "-H",
        "0",
    ]
    runs = [study.run(2e7, *flags, "--surfaces", kind).summary["detectors"] for kind in ("voxels", "smooth")]
    for voxels, smooth in zip(*runs, strict=True):
        print_row(
            [
                f"{voxels['distance']:.0f}",
                *(f"{smooth[key] / voxels[key] - 1:+.1%}" for key in ("signal", "mean_path")),
            ]
        )


def skin(study: Study) -> None:
    print_header(
        "Skin at 51 wavelengths", "Peak MB", "Seconds", "The vessel's absorption: largest change", "Its error"
    )
    scene = json.loads((ROOT / "examples/skin.json").read_text())
    runs = [study.run_scene(scene, 1e7)]
    size = scene["Shapes"][0]["Grid"]["Size"]
    steps = [np.broadcast_to(step, count) for step, count in zip(scene["Domain"]["Step"], size, strict=True)]
    scene["Domain"]["Step"] = [np.repeat(step / 2, 2).tolist() for step in steps]
    scene["Shapes"][0]["Grid"]["Size"] = [2 * count for count in size]
    runs.append(study.run_scene(scene, 1e7))
    value, error = (
        np.array([[one["media"][-1][key] for one in run.summary["wavelengths"]] for run in runs])
        for key in ("absorbed", "absorbed_error")
    )
    for name, run, own, its_error in zip(("the example", "voxels halved"), runs, value, error, strict=True):
        change = abs(own / value[0] - 1).max()
        print_row(
            [
                name,
                f"{run.peak_mb:.0f}",
                f"{run.seconds:.1f}",
                f"{change:.2%}",
                f"{(its_error / own).max():.2%}",
            ]
        )


if __name__ == "__main__":
    run_study(__doc__, Study, shapes, labels, exact, speed, rebuilding, head, skin)
