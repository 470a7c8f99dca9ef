#!/usr/bin/env python3
"""How much sooner --guide reaches an error, as variance x time, on the first device.

A guided run's time is its transport, with all later passes, and its map.

    benchmarks/guide.py --peer path/to/mcxcl --data FOLDER_WITH_colin27.json_AND_digimouse.json
"""

import base64
import json
import zlib
from pathlib import Path
from statistics import geometric_mean, median

import h5py
import numpy as np
from guide_scenes import FAR, MISJUDGED, MOUSE
from numpy.typing import NDArray
from timing import ROOT, Bench, Run, print_header, print_row, run_study

HEADS = json.loads((ROOT / "tests/reference/far-detectors.json").read_text())["cases"]
REFERENCE_PHOTONS = 2e9
AT_30_MM = 2
GREY_MATTER = 4  # its label in both heads


class Study:
    def __init__(self, bench: Bench, data: Path, scale: float) -> None:
        self.bench, self.data, self.scale = bench, data.resolve(), scale

    def head(self, name: str) -> list[str]:
        scene = ["--bench", "head"] if name == "head" else ["-f", str(self.data / "colin27.json")]
        return [*scene, "-j", json.dumps(HEADS[name]["changes"])]

    def run(self, scene: list[str], photons: float, *flags: str) -> Run:
        count = str(round(photons * self.scale))
        return self.bench.run(
            *scene, "-n", count, "-F", "h5", "-s", "run", "-G", "1", "--keep-state", "0", *flags
        )

    def read(self, name: str) -> NDArray[np.float64]:
        with h5py.File(self.bench.folder / "run.h5") as file:
            return np.asarray(file[name], float)


def seconds(run: Run) -> float:
    return run.transport + float(run.summary.get("guide", {}).get("seconds", 0))


def variances(run: Run) -> list[float]:
    """Each detector's relative variance for one launched photon."""
    return [run.summary["photons"] / max(d["effective_photons"], 1) - 1 for d in run.summary["detectors"]]


def seconds_to(error: float, run: Run) -> float:
    """From a run of about the right length: only its transport grows with the photons."""
    return seconds(run) + run.transport * (max(variances(run)) / error**2 / float(run.summary["photons"]) - 1)


def heads(study: Study) -> None:
    print_header(
        "Scene",
        "Error",
        "MCX-CL s",
        "Plain s",
        "Guided s",
        "Of it, the map",
        "Gain on MCX-CL",
        "Process s",
        "Worst deviation",
    )
    for name, case in HEADS.items():
        scene = study.head(name)
        variance = max(one["variance"] for one in case["expected"])
        plain_rate = study.run(scene, 1e8).rate
        peer_rate = float("nan")
        if study.bench.peer:
            dump = study.bench.folder / "peer.json"
            study.bench.execute(*scene, "--dumpjson", dump)
            photons = str(round(1e8 * study.scale))
            peer_rate, _ = study.bench.run_peer("-f", dump, "-n", photons, "-F", "mc2")
        needed = max(variances(study.run(scene, 2e6, "--guide")))
        for error, repeats in ((0.01, 3), (0.001, 1)):
            runs = [
                study.run(scene, needed / error**2, "--guide", "-E", str(seed + 1)) for seed in range(repeats)
            ]
            guided = median(seconds_to(error, run) for run in runs)
            peer = variance / error**2 / peer_rate / 1000
            whole = median(until(study, scene, error, seed + 1) for seed in range(repeats))
            deviation = max(
                abs(got[key] - want[key]) / np.hypot(got[f"{key}_error"], want[f"{key}_error"])
                for got, want in zip(runs[0].summary["detectors"], case["expected"], strict=True)
                for key in ("signal", "mean_path")
            )
            plain = variance / error**2 / plain_rate / 1000
            print_row(
                [
                    name,
                    f"{error:.1%}",
                    f"{peer:,.0f}",
                    f"{plain:,.1f}",
                    f"{guided:.3f}",
                    f"{runs[-1].summary['guide']['seconds']:.3f}",
                    f"{peer / guided:,.0f}",
                    f"{whole:.2f}",
                    f"{deviation:.1f} sigma",
                ]
            )


def until(study: Study, scene: list[str], error: float, seed: int) -> float:
    flags = [
        "--guide",
        "--until-error",
        str(error / study.scale**0.5),
        "-E",
        str(seed),
        "-F",
        "h5",
        "-G",
        "1",
    ]
    return study.bench.run(*scene, *flags).seconds


def curves(study: Study) -> None:
    print_header(
        "Scene", "Worst bin at 30 mm: gain on a plain run", "The map, s", "Worst deviation of 40 bins"
    )
    for name, case in HEADS.items():
        plain = study.run(study.head(name), 2e7)
        guided = study.run(study.head(name), 3e7, "--guide", "curves")
        curve, error = study.read("detectors/curve"), study.read("detectors/curve_error")
        right, its_error = (
            np.array([one[key] for one in case["expected"]]) for key in ("curve", "curve_error")
        )
        plain_cost = ((its_error / right)[AT_30_MM] ** 2).max() * REFERENCE_PHOTONS / plain.rate / 1000
        cost = ((error / curve)[AT_30_MM] ** 2).max() * guided.transport
        gain = plain_cost / 1e-4 / (cost / 1e-4 + guided.summary["guide"]["seconds"])
        deviation = (abs(curve - right) / np.hypot(error, its_error)).max()
        print_row(
            [name, f"{gain:,.0f}", f"{guided.summary['guide']['seconds']:.2f}", f"{deviation:.1f} sigma"]
        )


def volume(study: Study) -> None:
    depths = (2, 5, 6, 7, 8, 9)
    print_header("Gain at a share of the peak", *(f"1e-{depth}" for depth in depths))
    for name in HEADS:
        guided = study.run(study.head(name), 3e7, "--guide", "volume")
        fluence, guided_error = study.read("fluence"), study.read("fluence_error")
        plain = study.run(study.head(name), 2e8)
        plain_error = study.read("fluence_error")
        gains = []
        for depth in depths:
            band = (fluence > fluence.max() * 10.0**-depth / 2) & (fluence < fluence.max() * 10.0**-depth * 2)
            gains.append(
                (plain_error[band] ** 2).sum()
                * seconds(plain)
                / (guided_error[band] ** 2).sum()
                / seconds(guided)
            )
        print_row([name, *(f"{gain:,.1f}" for gain in gains)])


def jacobian(study: Study) -> None:
    print_header("Scene", "-O J at 30 mm, noise in grey matter: gain on a plain run")
    for name in HEADS:
        scene = [*study.head(name), "-O", "J", "--no-errors"]
        costs = []
        for photons, flags in ((1e8, ()), (2e6, ("--guide", f"detectors:{AT_30_MM + 1}"))):
            maps, times = [], []
            for seed in ("1", "2"):
                times.append(seconds(study.run(scene, photons, "-E", seed, *flags)))
                maps.append(study.read("jacobian/mua")[AT_30_MM, 0][grey_matter(study, name)])
            costs.append(((maps[0] - maps[1]) ** 2).sum() * sum(times))
        print_row([name, f"{costs[0] / costs[1]:,.0f}"])


def grey_matter(study: Study, name: str) -> NDArray[np.bool_]:
    """As [z, y, x], from the mask that -M writes with z fastest."""
    mask = study.bench.folder / f"{name}_vol.jnii"
    if not mask.exists():
        study.bench.execute(*study.head(name), "-M", "-s", name)
    array = json.loads(mask.read_text())["NIFTIData"]
    labels = np.frombuffer(zlib.decompress(base64.b64decode(array["_ArrayZipData_"])), np.uint32)
    return np.asarray(labels.reshape(array["_ArraySize_"]).T == GREY_MATTER)


def gain_of(study: Study, name: str, scene: list[str], photons: float) -> float:
    """A plain run's variance comes from the guided one's records unless it detects enough photons itself."""
    plain = study.run(scene, photons)
    guided = study.run(scene, photons, "--guide", "-H", "3e5")
    plain_variances = variances(plain)
    if min(d["effective_photons"] for d in plain.summary["detectors"]) < 1000:
        weight, factor, detector = (
            study.read(f"detected/{key}") for key in ("weight", "launch_weight", "detector")
        )
        plain_variances = [
            (weight**2 / factor)[detector == d["detector"]].sum()
            / weight[detector == d["detector"]].sum()
            / d["signal"]
            for d in guided.summary["detectors"]
        ]
    plain_variance, variance = max(plain_variances), max(variances(guided))
    gain = plain_variance * seconds(plain) / (variance * seconds(guided))
    print_row(
        [
            name,
            f"{plain_variance:.3g}",
            f"{variance:.3g}",
            f"{guided.transport / plain.transport:.2f}",
            f"{guided.summary['guide']['seconds']:.3f}",
            f"{gain:,.2f}",
            len(guided.summary["warnings"]),
        ]
    )
    return float(gain)


def others(study: Study) -> None:
    print_header(
        "Scene",
        "Plain variance",
        "Guided variance",
        "Time a photon, over plain",
        "The map, s",
        "Gain on a plain run",
        "Warnings",
    )
    far = {name: ["-f", json.dumps(scene)] for name, scene in FAR.items()}
    far["mouse"] = ["-f", str(study.data / "digimouse.json"), "-j", json.dumps(MOUSE)]
    mean = geometric_mean([gain_of(study, name, scene, 5e7) for name, scene in far.items()])
    for name, scene in MISJUDGED.items():
        gain_of(study, name, ["-f", json.dumps(scene)], 5e7)
    print(f"\nfar detectors: geometric mean {mean:,.0f}")


def honesty(study: Study) -> None:
    """Each run stops at an error of 5 %, so the test includes what stopping does to the errors."""
    print_header("Scene", "Spread over reported error, 200 seeds", "Runs that warned", "Median photons")
    scenes = {"head": study.head("head"), "clear channel": ["-f", json.dumps(MISJUDGED["clear channel"])]}
    folder = study.bench.folder
    for name, scene in scenes.items():
        base = json.loads(study.bench.execute(*scene, "--guide", "-S", "0", "-H", "0", "--dumpjson").output)
        jobs = [{"Session": {"RNGSeed": seed + 1}} for seed in range(200)]
        (folder / "seeds.json").write_text(json.dumps({"Base": base, "Jobs": jobs}))
        study.bench.execute("batch", "seeds.json", "--out", name, "--until-error", "5%", "-G", "1")
        summaries = []
        for path in (folder / name).glob("*.h5"):
            with h5py.File(path) as file:
                summaries.append(json.loads(file["summary"][()]))
        signal, its_error = (
            np.array([[d[key] for d in summary["detectors"]] for summary in summaries])
            for key in ("signal", "signal_error")
        )
        ratios = signal.std(0, ddof=1) / np.sqrt((its_error**2).mean(0))
        warned = sum(any("famil" in line for line in summary["warnings"]) for summary in summaries)
        photons = median(summary["photons"] for summary in summaries)
        print_row([name, ", ".join(f"{ratio:.2f}" for ratio in ratios), warned, f"{photons:.2g}"])


if __name__ == "__main__":
    run_study(__doc__, Study, heads, curves, volume, jacobian, others, honesty)
