#!/usr/bin/env python3
"""How fast a cap runs, and how right and how smooth its sensitivity matrix is, on the first device.

benchmarks/instruments.py --data FOLDER_WITH_colin27.json_AND_colin27-cap.json
"""

import base64
import json
import zlib
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from timing import Bench, Run, print_header, print_row, run_study

Values = NDArray[np.float64]
MEDIA = {"scalp": 1, "skull": 2, "CSF": 3, "grey matter": 4}
MIDDLE_SOURCE = 22


class Study:
    def __init__(self, bench: Bench, data: Path, scale: float) -> None:
        self.bench, self.data, self.scale = bench, data.resolve(), scale
        optode = json.loads((data / "colin27-cap.json").read_text())["Optode"]
        self.sources = np.array(optode["Source"]["Pos"])
        self.detectors = np.array([detector["Pos"] for detector in optode["Detector"]])
        self.distances = np.linalg.norm(self.sources[:, None] - self.detectors, axis=2)
        stored = json.loads((data / "colin27.json").read_text())["Shapes"]
        voxels = np.frombuffer(zlib.decompress(base64.b64decode(stored["_ArrayZipData_"])), np.uint8)
        self.labels = voxels.reshape(stored["_ArraySize_"]).T.ravel()

    def run(self, changes: dict[str, Any], *flags: str) -> Run:
        scene: list[str | Path] = ["-f", self.data / "colin27.json", "-j", self.data / "colin27-cap.json"]
        return self.bench.run(*scene, "-j", json.dumps(changes), *flags, "-s", "run", "-G", "1")

    def run_pairs(self, wanted: NDArray[np.bool_], *flags: str, method: str = "auto") -> Run:
        pairs = np.argwhere(wanted & (self.distances < 45)) + 1
        changes = {"Optode.Channels": pairs.tolist(), "Session.Sensitivity.Method": method}
        return self.run(changes, "-O", "J", *flags)

    def until(self) -> list[str]:
        return ["--until-error", str(0.01 / self.scale**0.5)]

    def rows(self, pairs: list[tuple[int, int]]) -> Values:
        """Of the last run, at its second wavelength."""
        with h5py.File(self.bench.folder / "run.h5") as file:
            known = list(zip(file["channels/source"][:] - 1, file["channels/detector"][:] - 1, strict=True))
            matrix = file["sensitivity/mua"]
            rows = np.zeros((len(pairs), len(self.labels)))
            for row, pair in zip(rows, pairs, strict=True):
                first, end = matrix["indptr"][len(known) + known.index(pair) :][:2]
                row[matrix["indices"][first:end]] = matrix["data"][first:end]
        return rows

    def plain_fluence(self, position: Values, seed: int) -> Values:
        changes: dict[str, Any] = {
            "Optode.Source.Pos": position.tolist(),
            "Optode.Channels": None,
            "Optode.Detector": [],
        }
        self.run(
            changes, "-n", str(round(1e7 * self.scale)), "-E", str(seed), "--no-errors", "--keep-state", "0"
        )
        with h5py.File(self.bench.folder / "run.h5") as file:
            return np.asarray(file["fluence"][1], float).ravel()


def noise(first: Values, second: Values) -> float:
    return float(np.linalg.norm(first - second) / np.linalg.norm(first + second) * 2**0.5)


def cap(study: Study) -> None:
    print_header("Optodes", "Channels", "Seconds", "Peak GB", "Worst signal", "Worst row sum", "Matrix, MB")
    middle = study.sources[MIDDLE_SOURCE]
    ranks = [
        np.argsort(np.argsort(np.linalg.norm(one - middle, axis=1)))
        for one in (study.sources, study.detectors)
    ]
    study.run_pairs((ranks[0] < 1)[:, None] & (ranks[1] < 1), "-n", "1000")  # compiles the kernels
    for count in (5, 50):
        run = study.run_pairs((ranks[0] < count)[:, None] & (ranks[1] < count), *study.until())
        with h5py.File(study.bench.folder / "run.h5") as file:
            values, starts = file["sensitivity/mua/data"][:], file["sensitivity/mua/indptr"][:-1]
            sums = np.add.reduceat(values, starts, dtype=float) / file["channels/mean_path"][:].ravel()
        print_row(
            [
                2 * count,
                run.summary["channels"]["count"],
                f"{run.seconds:.1f}",
                f"{run.peak_mb / 1000:.2f}",
                f"{run.summary['until_error']['error']:.2%}",
                f"{abs(sums - 1).max():.2%}",
                f"{8e-6 * len(values):.0f}",
            ]
        )


def maps(study: Study) -> None:
    """Of the middle source's shortest and longest channel, among all the channels of their optodes."""
    near = np.flatnonzero(study.distances[MIDDLE_SOURCE] < 45)
    ends = near[np.argsort(study.distances[MIDDLE_SOURCE, near])[[0, -1]]]
    pairs = [(MIDDLE_SOURCE, int(detector)) for detector in ends]
    own, around = np.zeros((2, *study.distances.shape), bool)
    own[MIDDLE_SOURCE] = True
    around[(study.distances[:, ends] < 45).any(1)] = True
    found: dict[str, list[Values]] = {"product": [], "exact": [], "long": [], "plain": []}
    for seed in (1, 2):
        for name, wanted, method, flags in (
            ("product", around, "product", study.until()),
            ("exact", own, "exact", study.until()),
            (
                "long",
                own & np.isin(np.arange(len(own.T)), ends),
                "exact",
                ["-n", str(round(4e7 * study.scale))],
            ),
        ):
            study.run_pairs(wanted, *flags, "-E", str(seed + 2 * len(name)), method=method)
            found[name].append(study.rows(pairs))
        lit = study.plain_fluence(study.sources[MIDDLE_SOURCE], seed)
        found["plain"].append(
            np.array([lit * study.plain_fluence(study.detectors[end], seed + 2) for end in ends])
        )

    print_header(
        "mm", "Medium", "Noise: product", "exact", "plain product", "Product less exact: sum", "voxels"
    )
    for i, pair in enumerate(pairs):
        for medium, label in MEDIA.items():
            maps = {name: [rows[i, study.labels == label] for rows in runs] for name, runs in found.items()}
            gaps = [product - exact for product, exact in zip(maps["product"], maps["long"], strict=True)]
            # The two seeds' gaps share nothing but the bias.
            bias = max(gaps[0] @ gaps[1] / (maps["long"][0] @ maps["long"][1]), 0) ** 0.5
            print_row(
                [
                    f"{study.distances[pair]:.0f}",
                    medium,
                    *(f"{noise(*maps[name]):.1%}" for name in ("product", "exact", "plain")),
                    f"{np.sum(gaps) / np.sum(maps['long']):+.1%}",
                    f"{bias:.1%}",
                ]
            )


if __name__ == "__main__":
    run_study(__doc__, Study, cap, maps)
