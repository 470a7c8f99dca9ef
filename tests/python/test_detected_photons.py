"""The functions of detected photons give the run's own totals, or refuse."""

import pickle

import numpy as np
import pytest

import mcsim
from mcsim.utils import cwdref, detphoton, dettime, dettpsf, detweight, meanpath
from small_runs import two_layers
from test_pmcx_peer import with_detectors

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")
AREA_MM2 = np.pi  # of each detector: a radius of 2 voxels of 0.5 mm


def assert_own_totals(detp, cfg, detectors):
    signals, paths = (np.array([entry[key] for entry in detectors]) for key in ("signal", "mean_path"))
    assert cwdref(detp, cfg) * AREA_MM2 == pytest.approx(signals, rel=1e-4)
    assert meanpath(detp).sum() == pytest.approx(np.average(paths, weights=signals), rel=1e-4)


@pytest.mark.parametrize(
    "keys",
    [
        {"minenergy": 0.9},
        {"minenergy": 0.9, "savedetflag": 5},
        {"maxdetphoton": 200},
        {"maxdetphoton": 200, "minenergy": 0.9},
        {"respin": 2},
    ],
)
def test_mcxlabs_photons_give_the_runs_own_totals(keys):
    cfg = with_detectors(1) | keys
    result = pickle.loads(pickle.dumps(mcsim.mcxlab(cfg)))
    assert_own_totals(result["detp"], cfg, result["detectors"])
    assert np.array_equal(result["detp"]["data"], mcsim.run(cfg)["detp"])


def test_some_of_the_records_predict_the_signal_for_other_absorption():
    cfg = with_detectors(1)
    darker = cfg | {"prop": np.array(cfg["prop"]) * [2, 1, 1, 1]}
    expected = [entry["signal"] for entry in mcsim.run(darker)["detectors"]]
    some = mcsim.mcxlab(cfg | {"maxdetphoton": 500})["detp"]
    assert cwdref(some, darker) * AREA_MM2 == pytest.approx(expected, rel=0.03)
    with pytest.warns(mcsim.SimulationWarning, match="raise maxdetphoton"):
        assert dettpsf(some, 1, None, [0, 2e-10, 5e-11]).sum() > 0


def test_a_bare_table_that_cannot_give_the_signal_is_refused():
    cfg = with_detectors(1) | {"minenergy": 0.9}
    with pytest.warns(mcsim.SimulationWarning, match="gained in roulette"):
        table = mcsim.run(cfg)["detp"]
    with pytest.raises(ValueError, match="add 'w'"):
        cwdref(detphoton(table, 3, "dp"), cfg)
    cfg = with_detectors(1) | {"maxdetphoton": 200}
    with pytest.raises(ValueError, match="raise maxdetphoton"):
        cwdref(detphoton(mcsim.run(cfg)["detp"], 3, "dp"), cfg)


def test_a_results_detected_photons_serve_as_detp():
    scene = two_layers()
    result = mcsim.simulate(scene)
    detected = result.detected
    prop = [[row[key] for key in ("mua", "mus", "g", "n")] for row in scene["Domain"]["Media"]]
    for given in (prop, None):
        assert detweight(detected, given) == pytest.approx(detected["weight"], rel=1e-4)
        assert dettime(detected, given)[0] == pytest.approx(detected["time"], rel=1e-4, abs=0)
    cfg = {"prop": prop, "unitinmm": 0.5, "nphoton": 20_000, "detpos": [[10, 9, 0, 2], [6, 4, 0, 2]]}
    assert_own_totals(detected, cfg, result.detectors)
