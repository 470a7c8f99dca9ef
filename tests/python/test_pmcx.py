"""pmcx's interface: its keys, its mistakes, and its own functions on our output."""

import numpy as np
import pmcx
import pytest

import mcsim
from test_pmcx_peer import SEEDS, pattern_source, two_layers, with_detectors

pytestmark = pytest.mark.filterwarnings("ignore:detector.*effective photons")


@pytest.fixture(scope="module")
def detected():
    cfg = with_detectors(1) | {"savedetflag": "dspmxvw"}
    return cfg, mcsim.mcxlab(cfg)


def test_pmcx_splits_our_table_as_we_do(detected):
    cfg, result = detected
    fields = pmcx.detphoton(mcsim.run(cfg)["detp"], 3, cfg["savedetflag"])
    assert fields.keys() == result["detp"].keys() - {"prop", "unitinmm", "data"}
    for name, values in fields.items():
        np.testing.assert_array_equal(result["detp"][name], values, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda module, detp, cfg: module.detweight(detp),
        lambda module, detp, cfg: module.detweight(detp, np.array(cfg["prop"]) * 2, 0.25),
        lambda module, detp, cfg: module.dettime(detp),
        lambda module, detp, cfg: module.meanpath(detp),
        lambda module, detp, cfg: module.meanscat(detp, detp["prop"]),
        lambda module, detp, cfg: module.cwdref(detp, cfg),
        lambda module, detp, cfg: module.dettpsf(detp, 2, detp["prop"], np.array([2e-11, 1e-10, 1e-11])),
        lambda module, detp, cfg: module.getdistance(
            np.array([cfg["srcpos"]]), np.array(cfg["detpos"])[:, :3]
        ),
    ],
)
def test_pmcx_functions_take_our_output_and_agree_with_ours(detected, call):
    cfg, result = detected
    ours, theirs = (call(module, result["detp"], cfg) for module in (mcsim, pmcx))
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def test_the_further_keys_agree_with_the_records(detected):
    cfg, result = detected
    sums = np.bincount(result["detp"]["detid"], pmcx.detweight(result["detp"]))[1:] / cfg["nphoton"]
    assert [entry["signal"] for entry in result["detectors"]] == pytest.approx(sums, rel=1e-4)
    assert result["energy"]["absorbed"] == pytest.approx(result["stat"]["energyabs"] / cfg["nphoton"])
    assert 0 < result["energy_error"]["absorbed"] < 0.01


def test_flux_error_is_the_spread_between_seeds():
    results = [mcsim.run(two_layers(seed), issaveerror=1) for seed in SEEDS]
    fluxes, errors = (np.array([result[key] for result in results], float) for key in ("flux", "flux_error"))
    bright = fluxes.mean(0) > 1e-3 * fluxes.max()
    ratios = fluxes.var(0, ddof=1)[bright] / (errors**2).mean(0)[bright]
    assert ratios.mean() == pytest.approx(1, abs=0.15)


def test_mcxlab_moves_shared_patterns_and_their_errors_to_the_last_axis():
    cfg = pattern_source(1, [[[1, 1], [0, 0], [0, 0]], [[0, 0], [0, 0], [1, 1]]]) | {"srcnum": 2}
    result = mcsim.mcxlab(cfg | {"issaveerror": 1})
    for name in ("flux", "flux_error"):
        assert result[name].shape == (20, 16, 12, 4, 2)
        peaks = result[name].sum((1, 2, 3)).argmax(0)
        assert 2 <= peaks[0] < 7 and 12 <= peaks[1] < 17


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda volume: volume.astype(float),
        lambda volume: volume.astype(">i2"),
        lambda volume: volume[::-1].copy()[::-1],
        lambda volume: volume[None],
    ],
)
def test_labels_may_have_any_type_and_order(convert):
    cfg = two_layers(1) | {"nphoton": 500}
    cfg["vol"][:5] = 2
    assert np.array_equal(mcsim.run(cfg, vol=convert(cfg["vol"]))["flux"], mcsim.run(cfg)["flux"])


def test_packed_volumes_blend_between_two_rows():
    cfg = two_layers(1) | {"nphoton": 2000, "prop": [[0, 0, 1, 1], [0.1, 1, 0.5, 1.4], [0.3, 3, 0.5, 1.4]]}
    expected = mcsim.run(cfg, vol=np.full((20, 16, 12), 2))["energy"]["absorbed"]
    for volume in (np.full((2, 20, 16, 12), -1, np.int16), np.full((4, 20, 16, 12), 255, np.uint8)):
        volume[3:] = 0
        assert mcsim.run(cfg, vol=volume)["energy"]["absorbed"] == pytest.approx(expected, rel=0.05)


def test_shapes_are_painted_over_the_volume_or_make_it():
    cfg = two_layers(1) | {"nphoton": 10, "dumpmask": 1}
    layers = '{"ZLayers": [[5, 12, 3]]}'
    painted = mcsim.run(cfg, vol=np.ones((20, 16, 12)), shapes=f'{{"Shapes": [{layers}]}}')["vol"]
    assert np.array_equal(painted, cfg.pop("vol"))
    grid = '{"Grid": {"Tag": 1, "Size": [20, 16, 12]}}'
    assert np.array_equal(mcsim.run(cfg, shapes=f'{{"Shapes": [{grid}, {layers}]}}')["vol"], painted)


def test_a_replay_gives_each_detectors_mean_path():
    cfg = with_detectors(1)
    first = mcsim.run(cfg)
    jacobians = mcsim.run(cfg, seed=first["seeds"], outputtype="jacobian", replaydet=-1)["flux"]
    assert jacobians.shape == (20, 16, 12, 4, 2)
    expected = [entry["mean_path"] for entry in first["detectors"]]
    assert jacobians.sum((0, 1, 2, 3)) == pytest.approx(expected, rel=1e-3)


def test_trajectories_start_at_the_source():
    paths = mcsim.mcxlab(two_layers(1) | {"nphoton": 20, "debuglevel": "M"})["traj"]
    numbers, starts = np.unique(paths["id"], return_index=True)
    assert numbers.tolist() == list(range(1, 21))
    assert np.allclose(paths["pos"][starts], [6.5, 9.5, 0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"isreflct": 0}, r"cfg\['isreflct'\]: is not a known key; did you mean 'isreflect'"),
        ({"nphoton": -5}, r"cfg\['nphoton'\]: must be a whole number"),
        ({"prop": [[0, 0, 1, 1], [-1, 1, 0, 1], [1, 1, 0, 1]]}, r"cfg\['prop'\]\[1\]"),
        ({"srctype": "pensil"}, r"cfg\['srctype'\].*pencil"),
        ({"vol": np.ones((20, 16, 12, 2), np.float32)}, "components first"),
        ({"vol": np.full((4, 4, 4), 1j)}, "real numbers"),
        ({"polprop": [[0, 1, 1, 1, 1]]}, r"cfg\['polprop'\]: has 1 rows"),
        ({"omega": 1e9, "issaveerror": 1}, "cannot be used with omega"),
        ({"gpuid": 40}, "device"),
        ({"workload": [-1]}, "workload"),
    ],
)
def test_a_mistake_is_named_by_its_key(keys, message):
    with pytest.raises(ValueError, match=message):
        mcsim.run(two_layers(1), **keys)


def test_missing_keys_are_listed_together():
    with pytest.raises(ValueError, match=r"(?s)'prop'.*'srcpos'.*'vol'"):
        mcsim.run(nphoton=10, vol=None)


def test_a_foreign_key_is_a_warning_at_the_callers_line():
    with pytest.warns(mcsim.SimulationWarning, match="'patient'") as caught:
        mcsim.run(two_layers(1), nphoton=10, patient=3)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("own", [{"wavelength": 830}, {"label": "a"}, {"power": 5}, {"lambda": [690, 830]}])
def test_a_script_s_own_keys_stay_warnings_when_mcsim_gains_similar_ones(own):
    with pytest.warns(mcsim.SimulationWarning, match="ignored"):
        assert "flux" in mcsim.run(two_layers(1) | own, nphoton=10)


def test_devices_and_version():
    assert mcsim.mcxlab("gpuinfo")[0]["id"] == 1
    assert mcsim.mcxlab("version") == mcsim.__version__


def test_empty_values_and_slips_that_change_nothing_run():
    cfg = two_layers(1) | {"nphoton": 100}
    unset = {"srcpattern": [], "polprop": np.zeros((0, 5)), "shapes": "", "outputtype": "", "gpuid": []}
    with pytest.warns(mcsim.SimulationWarning, match="'isnormalized'.*would change nothing"):
        result = mcsim.run(cfg | unset, isnormalize=1, autopilots=0, unitinmm=np.array([[0.5]]))
    assert np.array_equal(result["flux"], mcsim.run(cfg)["flux"])
