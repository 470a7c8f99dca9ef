#!/usr/bin/env python3
"""Checks that are too large for the tests. They need a GPU, 100 GB of host memory and about three minutes.

benchmarks/large_runs.py counts exits gates long
"""

import json
import math
from functools import partial
from typing import Any

import h5py
import numpy as np
from timing import Bench, Run, option_parser

SHARES = ("specular", "missed", "absorbed", "escaped", "expired", "roulette")


def report(name: str, passed: bool, detail: object) -> bool:
    print(f"{'ok' if passed else 'FAILED'}: {name}: {detail}", flush=True)
    return passed


def run_box(
    bench: Bench, size: list[int], medium: list[float], *flags: str, gates: int = 1, seconds: float = 5e-9
) -> Run:
    scene = {
        "Session": {"ID": "box", "RNGSeed": 1, "DoMismatch": False},
        "Forward": {"T0": 0, "T1": seconds, "Dt": seconds / gates},
        "Domain": {"OriginType": 1, "Media": [[0, 0, 1, 1], medium]},
        "Optode": {"Source": {"Pos": [size[0] / 2, size[1] / 2, 0], "Dir": [0, 0, 1]}},
        "Shapes": [{"Grid": {"Tag": 1, "Size": size}}],
    }
    return bench.run("-f", json.dumps(scene), *flags)


def read(bench: Bench, path: str, index: Any = ()) -> Any:
    with h5py.File(bench.folder / "box.h5") as file:
        return file[path][index]


def counts(bench: Bench) -> bool:
    run_box(bench, [1, 1, 10], [0.1, 0, 0, 1], "-n", "1e9", "-O", "E")
    first = read(bench, "absorbed_energy", (0, 0, 0, 0))
    results = [report("Beer's law at 1e9 photons", abs(first / 0.0951626 - 1) < 1e-4, first)]
    for repeat in ("1", "-7"):
        photons = run_box(bench, [1, 1, 1], [0, 0, 0, 1], "-n", "4294967301", "-r", repeat).summary["photons"]
        exact = photons == 4_294_967_301 and read(bench, "fluence").item() == 1
        results.append(report(f"a count past 2^32, with -r {repeat}", exact, photons))
    sums = []
    for count in (1e5, 1e6, 1e7):
        run_box(bench, [60] * 3, [0.025, 1, 0, 1], "-n", str(int(count)), "-F", "mc2", "-U", "0")
        sums.append(np.fromfile(bench.folder / "box.mc2", np.float32).sum(dtype=float) / count)
    results.append(report("raw sums grow with the count", max(sums) / min(sums) < 1.015, sums))
    run_box(bench, [1, 1, 1], [0, 0, 0, 1], "-n", "4e6", "-B", "mmmmmm", "--no-errors")
    path = read(bench, "fluence").item()
    results.append(report("6e9 deposits in one cell", abs(path / (5e-9 * 299_792_458_000) - 1) < 1e-6, path))
    return all(results)


def exits(bench: Bench) -> bool:
    flags = ["-n", "1.2e7", "-b", "1", "-B", "______001000", "-H", "1e7", "-w", "DV"]
    run_box(bench, [60] * 3, [0.005, 1, 0, 1.37], *flags)
    directions = read(bench, "detected/direction")
    stray = np.abs(np.linalg.norm(directions, axis=1) - 1).max()
    sane = len(directions) == 10_000_000 and stray < 1e-6 and (directions[:, 2] < 0).all()
    return report("1e7 exit directions are of unit length and outward", sane, stray)


def gates(bench: Bench) -> bool:
    run_cube = partial(run_box, bench, [128] * 3, [0.001, 1, 0, 1.37], "-n", "1e6", seconds=5.125e-9)
    run_cube()
    whole = read(bench, "fluence").sum(dtype=float)
    run_cube("-j", '{"Forward": {"T0": 5.115e-9, "Dt": 5e-12}}')
    late = read(bench, "fluence", 1).sum(dtype=float)
    run = run_cube(gates=1025)
    with h5py.File(bench.folder / "box.h5") as file:
        sums = [gate.sum(dtype=float) for gate in file["fluence"]]
    right = (
        late > 0
        and math.isclose(sums[-1], late, rel_tol=1e-3)
        and math.isclose(sum(sums), whole, rel_tol=1e-6)
    )
    detail = f"last gate {sums[-1]:.6g} against {late:.6g}, sum {sum(sums):.8g} against {whole:.8g}"
    return report(
        "128^3 voxels in 1025 gates", right, f"{detail}, {run.summary['devices'][0]['passes']} passes"
    )


def long(bench: Bench) -> bool:
    cube = ["--bench", "cube60"]
    plain = bench.run(*cube, "-n", "1e10", "--checkpoint", "0")
    saved = bench.run(*cube, "-n", "1e10", "--checkpoint", "10")
    balance = abs(sum(plain.summary["energy"][share] for share in SHARES) - 1)
    same = plain.summary["tally_hash"] == saved.summary["tally_hash"]
    cost = f"{saved.seconds / plain.seconds - 1:.1%} of {plain.seconds:.1f} s"
    photons = int(62_000 * plain.rate)
    minute = bench.run(*cube, "-n", str(photons), "--trace", "trace.json")
    events = json.loads((bench.folder / "trace.json").read_text())["traceEvents"]
    longest = max(event["dur"] for event in events if event.get("cat") == "kernel") / 1e6
    results = [
        report("energy balance at 1e10 photons", balance < 1e-6, balance),
        report("a checkpoint every 10 s keeps the bits, and costs", same, cost),
        report(f"the longest launch in {minute.transport:.0f} s", longest < 1, f"{longest:.3f} s"),
    ]
    return all(results)


def main() -> None:
    parts = {part.__name__: part for part in (counts, exits, gates, long)}
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    results = [parts[part](Bench(options)) for part in options.parts]
    raise SystemExit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
