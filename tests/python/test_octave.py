"""mcsimlab.m in Octave gives the same bits as mcsim.mcxlab, whose layout the pmcx tests check."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import mcsim
from small_runs import PROGRAM
from test_pmcx_peer import adjoint_keys, pattern_source, two_layers, with_detectors

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")


def octave(folder, cfg, code):
    """Gives the variables that the code leaves. The temporary files get a name that a shell would misread."""
    temporary = folder / "it's $(touch hacked)"
    temporary.mkdir()
    scipy.io.savemat(folder / "in.mat", {"cfg": {key: as_matlab(value) for key, value in cfg.items()}})
    script = f"load in.mat\n{code}\nsave -v6 out.mat"
    subprocess.run(
        ["octave-cli", "--no-init-file", "--path", ROOT / "src/matlab", "--eval", script],
        cwd=folder,
        env=os.environ | {"MCSIM": str(PROGRAM), "TMPDIR": str(temporary)},
        check=True,
    )
    assert not list(temporary.iterdir())
    assert not (folder / "hacked").exists()
    return scipy.io.loadmat(folder / "out.mat", simplify_cells=True)


def as_matlab(value):
    return value if isinstance(value, str | np.ndarray) else np.array(value, float)


def assert_equal(matlab, python):
    np.testing.assert_array_equal(matlab, np.squeeze(python))


def test_all_five_outputs(tmp_path):
    cfg = with_detectors(1) | {"nphoton": 2000, "savedetflag": "dspmxvw", "issaveref": 1, "gpuid": 1}
    cfg["vol"][-1] = 0
    got = octave(tmp_path, cfg, "[fluence, detected, volume, seeds, paths] = mcsimlab(cfg);")
    expected = mcsim.mcxlab(cfg | {"dumpmask": 1, "debuglevel": "M"})
    assert_equal(got["fluence"]["data"], expected["flux"])
    assert_equal(got["fluence"]["dref"], expected["dref"])
    assert got["fluence"]["stat"]["energyabs"] == pytest.approx(expected["stat"]["energyabs"])
    assert_equal(got["volume"]["data"], expected["vol"])
    assert_equal(got["seeds"]["data"], expected["seeds"])
    for name, key in (("detected", "detp"), ("paths", "traj")):
        assert got[name].keys() == expected[key].keys()
        for field, values in expected[key].items():
            assert_equal(got[name][field], values)


def test_a_guided_run_gives_the_weights_of_its_records(tmp_path):
    cfg = with_detectors(1) | {"nphoton": 2000, "guide": 1, "savedetflag": "dp", "issaveseed": 0}
    got = octave(tmp_path, cfg, "[fluence, detected] = mcsimlab(cfg);")
    expected = mcsim.mcxlab(cfg)
    assert got["fluence"]["summary"]["guide"]["goal"] == "detectors"
    assert_equal(got["fluence"]["data"], expected["flux"])
    assert_equal(got["detected"]["data"], expected["detp"]["data"])
    assert_equal(got["detected"]["w0"], expected["detp"]["w0"])
    assert len(set(got["detected"]["w0"])) > 10


@pytest.mark.parametrize(
    "cfg",
    [
        two_layers(1) | {"vol": np.linspace(0.1, 2, 2 * 20 * 16 * 12, dtype="f4").reshape(2, 20, 16, 12)},
        two_layers(1) | {"vol": np.full((2, 20, 16, 12), -2, np.int16), "outputtype": "energy"},
        two_layers(1) | {"vol": np.ones((1, 20, 16, 12), np.uint8)},
        two_layers(1) | {"srcdir": [0, 0, 1, -np.inf], "tend": 1e-11, "tstep": 1e-11 / 3},
        two_layers(1) | {"srcpos": [[5, 5, 1], [15, 11, 1]], "srcdir": [[0, 0, 1]] * 2, "srcid": -1},
        two_layers(1)
        | {"shapes": '{"Shapes": [{"Name": "\'; `x`"}, {"XLayers": [[1, 9, 2]]}]}', "respin": 2},
        pattern_source(1, np.arange(12).reshape(2, 3, 2)) | {"srcnum": 2},
    ],
)
def test_volumes_and_sources(cfg, tmp_path):
    cfg = cfg | {"nphoton": 1000}
    got = octave(tmp_path, cfg, "fluence = mcsimlab(cfg); extents = size(fluence.data);")
    expected = mcsim.mcxlab(cfg)["flux"]
    assert tuple(got["extents"]) == expected.shape
    assert_equal(got["fluence"]["data"], expected)


def test_fields_that_pmcx_scripts_use_are_known(tmp_path):
    shapes = '{"Shapes": [{"Grid": {"Tag": 1, "Size": [20, 16, 12]}}]}'
    cfg = two_layers(1) | {"nphoton": 1000, "shapes": shapes, "session": "a", "issaveerror": 0}
    del cfg["vol"]
    got = octave(tmp_path, cfg, "warning('error', 'mcsim:input'); fluence = mcsimlab(cfg);")
    assert_equal(got["fluence"]["data"], mcsim.mcxlab(cfg)["flux"])


@pytest.mark.parametrize("keys", [{}, {"minenergy": 0.9}, {"minenergy": 0.9, "savedetflag": 5}])
def test_launch_weights_come_unasked_after_roulette(keys, tmp_path):
    cfg = with_detectors(1) | {"nphoton": 2000, "isnormalize": 1} | keys
    got = octave(tmp_path, cfg, "[~, detected] = mcsimlab(cfg);")["detected"]
    assert ("w0" in got) == ("minenergy" in cfg)
    for field, values in mcsim.mcxlab(cfg)["detp"].items():
        assert_equal(got[field], values)


def test_a_replay_and_an_array_of_cfgs(tmp_path):
    code = """
[~, ~, ~, seeds] = mcsimlab(cfg);
cfg.seed = seeds.data;
cfg.outputtype = 'jacobian';
cfg(2) = cfg(1);
cfg(2).replaydet = -1;
fluence = mcsimlab(cfg);"""
    cfg = with_detectors(1)
    got = octave(tmp_path, cfg, code)["fluence"]
    cfg |= {"seed": mcsim.run(cfg)["seeds"], "outputtype": "jacobian"}
    assert_equal(got[0]["data"], mcsim.run(cfg)["flux"])
    assert_equal(got[1]["data"], mcsim.run(cfg, replaydet=-1)["flux"])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"isreflct": 0}, "did you mean isreflect"),
        ({"srctype": "'; touch hacked; '"}, "cfg: Optode.Source.Type"),
        ({"gpuid": "1'; touch hacked; '"}, "touch hacked"),
        ({"vol": np.ones((20, 16, 12, 2))}, "components first"),
    ],
)
def test_a_mistake_is_an_error(keys, message, tmp_path):
    code = "try, mcsimlab(cfg); catch e, said = [e.identifier, ' ', e.message]; clear e; end"
    said = octave(tmp_path, two_layers(1) | keys, code)["said"]
    assert said.startswith("mcsim:input")
    assert message in said


def test_a_script_s_own_fields_stay_warnings_when_mcsim_gains_similar_ones(tmp_path):
    cfg = two_layers(1) | {"wavelength": 830, "dt": 1e-9, "lambda": [690, 830], "nphoton": 100}
    assert octave(tmp_path, cfg, "fluence = mcsimlab(cfg);")["fluence"]["data"].any()


def test_the_manuals_examples_run(tmp_path):
    examples = re.findall(r"```matlab\n(.*?)```", (ROOT / "docs/matlab.md").read_text(), re.DOTALL)
    got = octave(tmp_path, {"nphoton": 0}, "clear cfg\n" + "".join(examples) + "text = mcsimlab('version');")
    assert got["jacobian"]["data"].shape == (60, 60, 60)
    assert got["emitted"].shape == (60, 60)
    assert got["emitted"].sum() > 0
    assert got["text"].startswith("mcsim " + mcsim.version())


def test_smooth_surfaces_uneven_voxels_bins_and_split_voxels(tmp_path):
    x, _, z = np.indices((8, 6, 7))
    cfg = {"vol": (2 * z > x).astype(np.uint8), "prop": [[0, 0, 1, 1], [0.1, 2, 0.5, 1.4]], "nphoton": 500}
    cfg |= {
        "srcpos": [2, 3, 0],
        "srcdir": [0, 0, 1],
        "tend": 1e-9,
        "tstep": 1e-9,
        "seed": 4,
        "optodeunit": "mm",
    }
    split = np.zeros((8, 8, 6, 7), np.uint8)
    split[0], split[:, :, :, 2] = z > 2, np.reshape([0, 1, 128, 128, 100, 140, 128, 255], (8, 1, 1))
    code = """cfg.steps = {0.5, 1, [0.5 0.5 1 1 1 2 2]}; cfg.surfaces = 'smooth'; cfg.tallybin = [2 3 1];
              smooth = mcsimlab(rmfield(cfg, 'split'));
              cfg = rmfield(cfg, {'steps', 'surfaces', 'tallybin'}); cfg.vol = cfg.split;
              planes = mcsimlab(rmfield(cfg, 'split'));"""
    got = octave(tmp_path, cfg | {"split": split}, code)
    keys = {"steps": [0.5, 1, [0.5, 0.5, 1, 1, 1, 2, 2]], "surfaces": "smooth", "tallybin": [2, 3, 1]}
    assert got["smooth"]["data"].shape == (4, 2, 7)
    assert_equal(got["smooth"]["data"], mcsim.mcxlab(cfg | keys)["flux"])
    assert_equal(got["planes"]["data"], mcsim.mcxlab(cfg | {"vol": split})["flux"])


@pytest.mark.parametrize(
    "keys",
    [
        {"omega": 1e10},
        {"outputtype": "adjoint_mua_musp", "omega": 1e10},
        {"outputtype": "adjoint_dcoeff"},
        {"srcid": -2},
    ],
)
def test_complex_and_adjoint_outputs(keys, tmp_path):
    cfg = adjoint_keys(1) | {"nphoton": 1000} | keys
    got = octave(tmp_path, cfg, "fluence = mcsimlab(cfg); extents = size(fluence.data);")
    expected = mcsim.mcxlab(cfg)
    assert tuple(got["extents"]) == expected["flux"].shape
    assert_equal(got["fluence"]["data"], expected["flux"])
    for name in {"jmua", "jd", "jmusp"} & {*expected, *got["fluence"]}:
        assert_equal(got["fluence"][name], expected[name])


def test_channels_and_correlation(tmp_path):
    cfg = with_detectors(1) | {
        "nphoton": 1000,
        "issaveseed": 0,
        "delays": [1e-5, 1e-4],
        "db": 1e-6,
        "lambda": 785,
    }
    code = """
plain = mcsimlab(cfg);
cfg.channels = [1 2; 1 1];
cfg.outputtype = 'jacobian';
cap = mcsimlab(cfg);"""
    got = octave(tmp_path, cfg, code)
    assert_equal(got["plain"]["detectors"]["g1"].T, mcsim.run(cfg)["result"]["detectors/g1"])
    expected = mcsim.run(cfg, channels=[[1, 2], [1, 1]], outputtype="jacobian")["result"]
    assert_equal(got["cap"]["channels"]["g1"].T, expected["channels/g1"])
    assert_equal(got["cap"]["sensitivity"]["mua"].toarray(), expected.sensitivity().toarray())


def test_polarised_light(tmp_path):
    cfg = with_detectors(1) | {"nphoton": 1000, "issaveseed": 0, "savedetflag": "dpwi", "istrajstokes": 1}
    cfg |= {"polprop": [[0.01, 0.1, 1, 1.59, 1.33]] * 3, "lambda": 632.8, "srciquv": [1, 0, 1, 0]}
    got = octave(tmp_path, cfg, "[fluence, detected, ~, ~, paths] = mcsimlab(cfg);")
    expected = mcsim.mcxlab(cfg | {"debuglevel": "M"})
    assert_equal(got["fluence"]["data"], expected["flux"])
    assert_equal(got["paths"]["iquv"], expected["traj"]["iquv"])
    for field in ("s", "prop"):
        assert_equal(got["detected"][field], expected["detp"][field])


def test_glowing_tissue_a_diffuser_and_their_doses(tmp_path):
    cfg = two_layers(1) | {"nphoton": 1000, "srcpower": 50, "exposure": 2, "doselevels": [1, 10]}
    cfg |= {"isoprobes": [[8, 8, 5, 1], [9, 8, 5, 1]]}
    glow = {"srctype": "glow", "brightness": np.random.default_rng(1).random(cfg["vol"].shape)}
    diffuser = {"srctype": "diffuser", "srcpos": [5, 5, 5], "srcend": [12, 9, 6]}
    for name, source in (("glow", glow), ("diffuser", diffuser)):
        keys = {key: value for key, value in cfg.items() if key not in ("srcpos", "srcdir")} | source
        (tmp_path / name).mkdir()
        got = octave(tmp_path / name, keys, "fluence = mcsimlab(cfg);")["fluence"]
        expected = mcsim.mcxlab(keys)["result"]
        for path in ("dose/covering", "dose/share_above", "probes/dose"):
            group, field = path.split("/")
            assert_equal(got[group][field].T, expected[path])
