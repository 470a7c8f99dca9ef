#!/usr/bin/env python3
"""Polarised transport against tests/reference/polarised.json, and its speed beside pmcxcl's.

    benchmarks/polarised.py check [PHOTONS]    every case; fails if a value is off
    benchmarks/polarised.py speed [PHOTONS]    needs pmcxcl, with the same device as its first

It needs the Python module, as with PYTHONPATH=build/python.
"""

import copy
import json
import statistics
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import mcsim

Json = dict[str, Any]
Reals = NDArray[np.float64]

REFERENCE = json.loads((Path(__file__).parents[1] / "tests/reference/polarised.json").read_text())
SLABS = REFERENCE["ramella_roman"]["cases"] | REFERENCE["mcx_scenes"]["cases"]
LAUNCHES = {"any": [1, 0, 0, 0], "linear": [1, 1, 0, 0], "circular": [1, 0, 0, 1]}
SIGMAS = 4.5
PHOTONS_AT_ONCE = 2_000_000

warnings.simplefilter("ignore", mcsim.SimulationWarning)


class Exits:
    """The photons that left a slab."""

    def __init__(self, result: mcsim.Result, launched: list[float]) -> None:
        records = result.detected
        direction = records["direction"].astype(float)
        self.light = dict(zip("IQUV", records["stokes"].T.astype(float) * records["weight"], strict=True))
        self.mu = abs(direction[:, 2])
        self.phi = np.arctan2(direction[:, 1], direction[:, 0])
        self.faces = {"reflected": direction[:, 2] < 0, "transmitted": direction[:, 2] > 0}
        self.scattered = records["scatterings"].sum(1) > 0
        assert np.allclose(self.mu[~self.scattered], launched[2], atol=1e-6)


class Check(NamedTuple):
    """A mean over the photons launched. `allowance` is for what the estimate itself neglects."""

    name: str
    expected: float
    terms: Callable[[Exits], Reals]
    allowance: float = 1e-5


def moment(face: str, key: str) -> Callable[[Exits], Reals]:
    def terms(exits: Exits) -> Reals:
        if key == "unscattered":
            return np.asarray(exits.light["I"][exits.faces[face] & ~exits.scattered])
        chosen = exits.faces[face] & exits.scattered
        wave = getattr(np, key[2:5])(int(key[5]) * exits.phi[chosen]) if "_" in key else 1
        return np.asarray(exits.light[key[0]][chosen] * wave)

    return terms


def radiance(face: str, number: str, mu: float, degrees: float) -> Callable[[Exits], Reals]:
    """Rayleigh light has three Fourier terms in the azimuth, so every photon of a band of mu counts."""
    band = 0.01

    def terms(exits: Exits) -> Reals:
        chosen = exits.faces[face] & exits.scattered & (abs(exits.mu - mu) < band / 2)
        turn = exits.phi[chosen] - np.radians(degrees)
        kernel = (1 + 2 * np.cos(turn) + 2 * np.cos(2 * turn)) / (2 * np.pi)
        return np.asarray(0.2 * np.pi * exits.light[number][chosen] * kernel / (exits.mu[chosen] * band))

    return terms


def limb(mu: float, of: str, expected: float) -> Callable[[Exits], Reals]:
    """Terms whose mean is 0 if the ratio at mu is the expected one."""

    def near(exits: Exits, centre: float) -> Reals:
        # Within 0.02, or on one side with the weights of a straight line's end.
        offset = abs(exits.mu - centre) / 0.02
        weights = (4 - 6 * offset) if centre == 1 else 0.5
        return np.asarray(exits.faces["transmitted"] * (offset < 1) * weights / (0.02 * exits.mu))

    def terms(exits: Exits) -> Reals:
        intensity = exits.light["I"]
        if of == "polarisation":
            return np.asarray(near(exits, mu) * (-exits.light["Q"] - expected * intensity))
        return np.asarray((near(exits, mu) - expected * near(exits, 1)) * intensity)

    return terms


def runs() -> Iterator[tuple[str, Json, list[Check]]]:
    for name, case in SLABS.items():
        for launch, stokes in LAUNCHES.items():
            scene = copy.deepcopy(case["input"])
            scene["Optode"]["Source"]["IQUV"] = stokes
            checks = [
                Check(f"{face} {key}", value, moment(face, key))
                for face, values in case["expected"].items()
                for key, value in (
                    {"unscattered": values["unscattered"]} | values["any"] | values[launch]
                ).items()
            ]
            yield f"{name}, {launch}", scene, checks

    layer = REFERENCE["rayleigh_layer"]
    checks = [
        Check(f"{face} {key}", value, moment(face, key), 5e-5)
        for face, values in layer["moments"].items()
        for key, value in values.items()
    ]
    checks += [
        Check(f"{face} {number} at {row['mu']}, {phi}", value, radiance(face, number, row["mu"], phi), 5e-5)
        for face, rows in layer["radiance"].items()
        for row in rows
        for number in "IQU"
        for phi, value in zip(layer["phi_degrees"], row[number], strict=True)
    ]
    yield "rayleigh_layer", layer["input"], checks

    # Through twelve optical depths only diffuse light is left. At mu = 0 no light leaves to be counted.
    table = REFERENCE["chandrasekhar_limb"]
    scene = copy.deepcopy(layer["input"])
    scene["Domain"]["Media"][1][1] = 12
    scene["Optode"]["Source"]["Dir"] = [0, 0, 1]
    checks = [
        Check(f"{of} at {mu}", 0, limb(mu, of, value), 5e-5)
        for of, values in table["published"].items()
        for mu, value in list(zip(table["mu"], values, strict=True))[1:]
    ]
    ratio = table["computed"]["total_Q_over_I"]
    total = Check("Q over I", 0, lambda e: (e.light["Q"] - ratio * e.light["I"])[e.faces["transmitted"]])
    yield "chandrasekhar_limb", scene, [*checks, total]


def sums_of(number: int, seed: int, photons: int) -> Reals:
    """For each check of one run: the sum of its terms, and of their squares."""
    _, scene, checks = list(runs())[number]
    changes = {"Session": {"MaxDetPhoton": photons, "SaveDataMask": "DS"}}
    result = mcsim.simulate(scene, changes, photons=photons, seed=seed, progress=False)
    exits = Exits(result, scene["Optode"]["Source"]["Dir"])
    return np.array([(terms.sum(), np.square(terms).sum()) for terms in (one.terms(exits) for one in checks)])


def check(photons: int) -> bool:
    """Reading the records takes longer than a GPU takes to make them, so every core has a process."""
    print("| Case | Checks | Largest difference | Worst, as a share of what is allowed |\n|---|---|---|---|")
    counts = [min(PHOTONS_AT_ONCE, photons - first) for first in range(0, photons, PHOTONS_AT_ONCE)]
    pool = ProcessPoolExecutor(mp_context=get_context("spawn"))
    parts = [
        [pool.submit(sums_of, number, seed, count) for seed, count in enumerate(counts, 1)]
        for number, _ in enumerate(runs())
    ]
    passed = True
    for (name, _, checks), futures in zip(runs(), parts, strict=True):
        sums = np.sum([future.result() for future in futures], axis=0)
        means = sums[:, 0] / photons
        # One photon's worth more, for a value that few of them carry.
        errors = np.sqrt(np.maximum(sums[:, 1] - photons * means**2, 0) + 1) / photons
        differences = abs(means - [one.expected for one in checks])
        shares = differences / (SIGMAS * errors + [one.allowance for one in checks])
        worst = checks[shares.argmax()].name
        print(
            f"| {name} | {len(checks)} | {differences.max():.1e} | {shares.max():.2f} ({worst}) |", flush=True
        )
        passed &= bool(shares.max() <= 1)
    return passed


def cfg_of(scene: Json, photons: int) -> Json:
    domain, source = scene["Domain"], scene["Optode"]["Source"]
    return {
        "nphoton": photons,
        "vol": np.ones(domain["Dim"], np.uint8),
        "unitinmm": domain["LengthUnit"],
        "prop": domain["Media"],
        "polprop": [list(row.values()) for row in domain["MieScatter"]],
        "lambda": source["WaveLength"],
        "srciquv": [1, 1, 0, 0],
        "srcpos": source["Pos"],
        "srcdir": source["Dir"],
        "issrcfrom0": 1,
        "isreflect": int(scene["Session"]["DoMismatch"]),
        "bc": scene["Session"]["BCFlags"],
        "savedetflag": "dpxvwi",
        "tstart": 0,
        "tend": 5e-9,
        "tstep": 5e-9,
    }


def milliseconds(program: str, cfg: Json) -> float:
    return float(statistics.median(import_module(program).run(cfg)["stat"]["runtime"] for _ in range(3)))


def speed(photons: int) -> bool:
    """Both programs tally the volume, detect at both faces and keep a million records."""
    # Each has a process of its own, since PoCL aborts if they share one.
    pools = {name: ProcessPoolExecutor(1, get_context("spawn")) for name in ("mcsim", "pmcxcl")}
    rows = []
    for name, case in SLABS.items():
        cfg = cfg_of(case["input"], photons)
        own, peer = (pool.submit(milliseconds, program, cfg).result() for program, pool in pools.items())
        rows.append(f"| {name} | {own:.0f} | {peer:.0f} | {peer / own:.1f} |")
    print("| Case | mcsim, ms | pmcxcl, ms | Ratio |\n|---|---|---|---|", *rows, sep="\n")
    return True


if __name__ == "__main__":
    work = {"check": check, "speed": speed}[sys.argv[1]]
    sys.exit(0 if work(int(float(sys.argv[2])) if len(sys.argv) > 2 else 100_000_000) else 1)
