"""One script, run with pmcxcl and with mcsim, gives the same keys, shapes, types and values.

Run as `test_pmcx_peer.py CASE FILE`, it leaves what it compares of pmcxcl's result in a file.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

SEEDS = range(1, 17)
SIGMAS = 6  # the spread is itself estimated, from len(SEEDS) runs
pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")


def two_layers(seed):
    """No two axes have the same length, and the light is off centre, so swapped axes are caught."""
    volume = np.ones((20, 16, 12), np.uint8)
    volume[:, :, 4:] = 3  # in pmcxcl, light that a face reflects into label 2 goes on as if in label 3
    return {
        "nphoton": 20_000,
        "seed": seed,
        "vol": volume,
        "prop": [[0, 0, 1, 1], [0.05, 2, 0.5, 1.4], [0.1, 1, 0, 1.4], [0.2, 3, 0.8, 1.3]],
        "srcpos": [7.5, 10.5, 1],
        "srcdir": [0, 0, 1],
        "unitinmm": 0.5,
        "tstart": 0,
        "tend": 2e-10,
        "tstep": 5e-11,
    }


def with_detectors(seed):
    return two_layers(seed) | {"detpos": [[11, 10, 1, 2], [7, 5, 1, 2]], "issaveseed": 1}


def labels(pmcx, seed):
    return pmcx.run(two_layers(seed))


def per_voxel_properties(pmcx, seed):
    volume = np.empty((2, 20, 16, 12), np.float32)
    volume[0] = np.linspace(0.02, 0.3, 20)[:, None, None]
    volume[1] = np.linspace(1, 4, 12)
    return pmcx.run(**two_layers(seed) | {"vol": volume, "outputtype": "energy"})


def detected_photons(pmcx, seed):
    return pmcx.mcxlab(with_detectors(seed) | {"savedetflag": "dspmxvw"})


def reflectance(pmcx, seed):
    cfg = two_layers(seed) | {"issaveref": 1, "srcpos": [7.5, 10.5, 2], "outputtype": "fluence"}
    cfg["vol"][:, :, 0] = 0
    return pmcx.run(cfg)


def pattern_source(seed, pattern):
    edges = {"srcpos": [3, 3, 1], "srcparam1": [15, 0, 0, 3], "srcparam2": [0, 10, 0, 2]}
    return two_layers(seed) | edges | {"srctype": "pattern", "srcpattern": np.array(pattern, np.float32)}


def pattern(pmcx, seed):
    return pmcx.run(pattern_source(seed, [[1, 0.1], [0, 0.5], [0.2, 0]]))


def shared_patterns(pmcx, seed):
    patterns = [[[1, 0.1], [0, 0.5], [0.2, 0]], [[0, 0], [0.3, 0], [0, 1]]]
    return pmcx.run(pattern_source(seed, patterns) | {"srcnum": 2})


def sources_apart(pmcx, seed):
    sources = {"srcpos": [[5, 5, 1], [15, 11, 1]], "srcdir": [[0, 0, 1]] * 2, "srcid": -1}
    return pmcx.run(two_layers(seed) | sources)


def modulated(pmcx, seed):
    return pmcx.run(two_layers(seed) | {"omega": 1e10, "outputtype": "energy"})


def adjoint_keys(seed):
    return two_layers(seed) | {
        "detpos": [[11, 10, 1, 2], [7, 5, 1, 2]],
        "detdir": [[0, 0, 1, 0]] * 2,
        "issavedet": 0,
    }


def detectors_as_sources(pmcx, seed):
    return pmcx.run(adjoint_keys(seed) | {"srcid": -2})


def adjoint(pmcx, seed):
    return pmcx.run(adjoint_keys(seed) | {"outputtype": "adjoint_mua_d"})


def modulated_adjoint(pmcx, seed):
    result = pmcx.run(adjoint_keys(seed) | {"outputtype": "adjoint_mua_d", "omega": 1e10})
    del result["flux"]  # pmcxcl mixes up its sources and parts
    return result


def replay(pmcx, seed):
    first = pmcx.run(with_detectors(seed))
    again = {"seed": first["seeds"], "detphotons": first["detp"], "outputtype": "jacobian"}
    result = pmcx.run(with_detectors(seed) | again)
    result["stat"]["normalizer"] = 1.0  # the raw sums that it scales are in voxels there, and in mm here
    return result


CASES = [
    labels,
    per_voxel_properties,
    detected_photons,
    reflectance,
    pattern,
    shared_patterns,
    sources_apart,
    modulated,
    detectors_as_sources,
    adjoint,
    modulated_adjoint,
    replay,
]


def layout(value, name=""):
    """Types and shapes, apart from the number of detected photons."""
    if isinstance(value, dict):
        return {key: layout(item, key) for key, item in value.items()}
    if not isinstance(value, np.ndarray):
        return type(value).__name__
    if name in ("flux", "dref", "prop", "jmua", "jd"):
        return str((value.dtype.name, value.shape, value.flags.f_contiguous))
    return str((value.dtype.name, value.shape[:-1] if name in ("detp", "seeds", "data") else value.shape[1:]))


def measures(result):
    """Numbers whose noise is near normal: sums over thick slabs along each axis, and means over photons."""
    found = {key: [result["stat"][key]] for key in ("nphoton", "energytot", "energyabs", "normalizer")}
    for name in result.keys() & {"flux", "dref", "jmua", "jd"}:
        volume = result[name].real.astype(float) + 2 * result[name].imag
        for axis, length in enumerate(volume.shape):
            profile = np.moveaxis(volume, axis, 0).reshape(length, -1).sum(1)
            found[f"{name} along axis {axis}"] = [part.sum() for part in np.array_split(profile, 4)]
        found[f"{name} at even x"] = [volume[::2].sum()]
    if isinstance(photons := result.get("detp"), dict):
        found["detected"] = np.bincount(photons["detid"])
        found |= {name: photons[name].mean(0) for name in ("nscat", "ppath", "mom", "p", "v", "w0")}
    return found


def from_pmcxcl(case, folder):
    if case is replay:  # pmcxcl's replay does not end on PoCL, so this is its answer on an NVIDIA GPU
        return json.loads((Path(__file__).parents[1] / "reference" / "pmcxcl-replay.json").read_text())
    # Its wheel has a C++ library of its own, which breaks PoCL's compiler unless the system's comes first.
    environment = os.environ | {"LD_PRELOAD": "libstdc++.so.6"}
    command = [sys.executable, __file__, case.__name__, folder / "answer.json"]
    subprocess.run(command, env=environment, check=True)
    return json.loads((folder / "answer.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_the_script_gives_what_it_gives_with_pmcxcl(case, tmp_path):
    import mcsim  # not at the top, so that pmcxcl's process is without it

    theirs = from_pmcxcl(case, tmp_path)
    ours = [case(mcsim, seed) for seed in SEEDS]
    assert ours[0].keys() - theirs["layout"].keys() == {"energy", "energy_error", "detectors", "summary"}
    assert layout({key: ours[0][key] for key in theirs["layout"]}) == theirs["layout"]
    samples = [measures(result) for result in ours]
    for name, values in theirs["measures"].items():
        own = np.array([sample[name] for sample in samples], float)
        allowed = SIGMAS * own.std(0, ddof=1) + 1e-4 * np.abs(own).max()
        assert (np.abs(values - own.mean(0)) <= allowed).all(), (name, values, own.mean(0), allowed)


if __name__ == "__main__":
    import pmcxcl

    peer = globals()[sys.argv[1]](pmcxcl, 1)
    figures = {name: np.asarray(values, float).tolist() for name, values in sorted(measures(peer).items())}
    answer = {"pmcxcl": pmcxcl.__version__, "layout": layout(peer), "measures": figures}
    Path(sys.argv[2]).write_text(json.dumps(answer, indent=1) + "\n")
