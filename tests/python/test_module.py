"""`simulate`, `load` and the result object."""

import gc
import json
import pickle
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mcsim
import small_runs
from small_runs import PROGRAM, SIZE, two_layers

pytestmark = pytest.mark.filterwarnings("ignore:detector.*effective photons")


def assert_same(result, expected):
    assert result.keys() == expected.keys()
    for path, values in expected.items():
        np.testing.assert_array_equal(result[path], values, strict=True, err_msg=path)
    assert (result.units, result.axes) == (expected.units, expected.axes)
    assert (result.energy, result.detectors) == (expected.energy, expected.detectors)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_runs.simulate(tmp_path_factory.mktemp("program"))


def test_a_file_gives_what_the_program_wrote(folder):
    result, stored = mcsim.simulate(folder / "scene.json"), mcsim.load(folder / "run.h5")
    assert_same(result, stored)
    assert result.input == stored.input
    assert result.axes["fluence"] == ("time", "z", "y", "x")
    assert len(result.detected["weight"]) == result.summary["detected"] > 0
    assert "20000 photons" in repr(stored)


def test_a_dict_may_hold_numpy_values(folder):
    scene = two_layers()
    scene["Shapes"] = np.ones(SIZE, int, order="F")
    scene["Shapes"][:, :, 4:] = 2
    scene["Optode"]["Source"]["Pos"] = np.array([6.5, 9.5, 0], np.float32)
    scene["Session"]["Photons"] = np.int64(small_runs.PHOTONS)
    assert_same(mcsim.simulate(scene), mcsim.load(folder / "run.h5"))


def test_changes_and_keywords_beat_the_input():
    changes = {"Shapes": np.ones((40, 40, 8), bool), "Session.Photons": 5, "Forward": {"Dt": 2.5e-9}}
    result = mcsim.simulate("cube60", changes, photons=1e3, seed=3, devices=[1])
    assert result.fluence.shape == result.fluence_error.shape == (2, 8, 40, 40)
    assert (result.summary["photons"], result.summary["seed"]) == (1000, 3)


def test_a_saved_result_loads_and_runs_again(tmp_path):
    result = mcsim.simulate(two_layers(), {"Session.OutputType": "E"}, seed=0)
    result.save(tmp_path / "first.h5")
    mcsim.load(tmp_path / "first.h5").save(tmp_path / "second.h5")
    assert_same(mcsim.load(tmp_path / "second.h5"), result)
    assert_same(mcsim.simulate(tmp_path / "second.h5"), result)
    assert_same(mcsim.simulate(result.input), result)
    assert_same(pickle.loads(pickle.dumps(result)), result)


def test_until_error_ends_the_run_early():
    summary = mcsim.simulate(two_layers(), photons=1e9, until_error=0.02, error_of="absorbed").summary
    assert summary["stopped_by"] == "error"
    assert summary["until_error"]["error"] <= 0.02


def test_arrays_are_lent_and_outlive_their_result():
    result = mcsim.simulate(two_layers(), photons=1000)
    fluence, copy = result.fluence, result.fluence.copy()
    assert not fluence.flags.owndata
    del result
    gc.collect()
    mcsim.simulate(two_layers(), photons=1000, seed=2)
    assert np.array_equal(fluence, copy)


def test_bad_input_has_the_command_lines_message(tmp_path):
    scene = two_layers()
    scene["Domain"]["Media"][1]["g"] = 2
    scene["Session"]["Fotons"] = 1
    file = tmp_path / "bad.json"
    file.write_text(json.dumps(scene))
    printed = subprocess.run([PROGRAM, "-f", file], capture_output=True, text=True, check=False).stderr
    with pytest.raises(ValueError, match="did you mean") as caught:
        mcsim.simulate(file)
    assert str(caught.value) == printed.replace("mcsim: error: ", "").strip()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"photons": 0}, "photons: must be"),
        ({"devices": 0}, "numbers from 1"),
        ({"workload": [1, 2, 3]}, "3 shares"),
        ({"time_limit": -1}, "time_limit"),
        ({"math": "exact"}, "portable"),
        ({"until_error": "soon"}, "soon"),
        ({"changes": {"Session": {"ID": {1}}}}, "Session.ID"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        mcsim.simulate(two_layers(), **options)


def test_a_foreign_file_is_refused(folder):
    with pytest.raises(ValueError, match=r"scene\.json"):
        mcsim.load(folder / "scene.json")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert names["jacobian"].shape == (60, 60, 60, 1)
