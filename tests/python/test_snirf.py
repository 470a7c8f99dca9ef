"""Probes from SNIRF files that others wrote."""

import datetime
import json

import h5py
import numpy as np
import pytest

from program import box, changed, refusal, run

SOURCES = np.array([[10.0, 10, 0], [30, 22, 0]])
DETECTORS = np.array([[25.0, 10, 0], [12, 24, 0], [20, 30, 0], [35, 35, 0]])
PAIRS = [[2, 3], [1, 1], [1, 2]] + [[2, detector] for detector in (1, 2, 4)]
MEDIUM = {"mua": [0.02, 0.03], "mus": 1, "g": 0, "n": 1.4}
SCENE = changed(box([20, 20, 8], [MEDIUM], {}), Domain={"LengthUnit": 2}) | {"Optode": {"Probe": "cap.snirf"}}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """It has a file by the snirf package, in cm. That package writes a log where it is imported."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(np, "string_", np.bytes_, raising=False)  # which it needs, and NumPy 2 lacks
    import snirf

    with snirf.Snirf(str(tmp_path / "cap.snirf"), "w") as file:
        file.formatVersion = "1.1"
        file.nirs.appendGroup()
        nirs = file.nirs[0]
        nirs.metaDataTags.LengthUnit = "cm"
        nirs.probe.wavelengths = [690, 830]
        nirs.probe.sourcePos3D, nirs.probe.detectorPos3D = SOURCES / 10, DETECTORS / 10
        nirs.probe.detectorLabels = ["a", "b", "<c>", "d"]
        nirs.data.appendGroup()
        for wavelength in (1, 2):
            for source, detector in PAIRS:
                nirs.data[0].measurementList.appendGroup()
                one = nirs.data[0].measurementList[-1]
                one.sourceIndex, one.detectorIndex, one.wavelengthIndex = source, detector, wavelength
        file.save()
    return tmp_path


def loaded(folder, scene=SCENE):
    return json.loads(run(folder, "-f", scene, "--dumpjson").stdout)


def assert_is_the_probe(scene, pairs=PAIRS):
    optode = scene["Optode"]
    assert optode["Channels"] == pairs
    assert scene["Domain"]["Wavelengths"] == [690, 830]
    assert 2 * np.array(optode["Source"]["Pos"])[:, :3] == pytest.approx(SOURCES, abs=0.01)
    assert 2 * np.array([one["Pos"] for one in optode["Detector"]]) == pytest.approx(DETECTORS, abs=0.01)


def edit(folder, changes):
    with h5py.File(folder / "cap.snirf", "r+") as file:
        for path, value in changes.items():
            file["nirs"].pop(path, None)
            if value is not None:
                file["nirs"][path] = value


def test_a_file_by_the_snirf_package(folder):
    scene = loaded(folder)
    assert_is_the_probe(scene)
    assert [one["Name"] for one in scene["Optode"]["Detector"]] == ["a", "b", "<c>", "d"]
    assert "6: detector 4 d, source 2, 830 nm" in run(folder, "-f", SCENE, "-n", 1000).stdout


def test_a_file_by_mne(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for the snirf package's log
    import mne
    from mne_nirs.io import write_raw_snirf

    names = [f"S{source}_D{detector} {nm}" for source, detector in PAIRS for nm in (690, 830)]
    info = mne.create_info(names, 10.0, "fnirs_cw_amplitude")
    for channel, (source, detector) in zip(info["chs"], np.repeat(PAIRS, 2, 0), strict=True):
        channel["loc"][3:10] = (
            *SOURCES[source - 1] / 1000,
            *DETECTORS[detector - 1] / 1000,
            int(channel["ch_name"][-3:]),
        )
    info["subject_info"] = {"first_name": "phantom"}
    raw = mne.io.RawArray(np.ones((len(names), 4)), info)
    raw.set_meas_date(datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc))
    write_raw_snirf(raw, tmp_path / "cap.snirf")
    assert_is_the_probe(loaded(tmp_path))


@pytest.mark.parametrize(
    "changes",
    [
        {"metaDataTags/LengthUnit": np.array([b"cm"], "S8")},
        {"probe/sourcePos3D": SOURCES.T / 10, "probe/detectorPos3D": np.float32(DETECTORS.T / 10)},
        {
            "metaDataTags/LengthUnit": "mm",
            "probe/sourcePos3D": np.int32(SOURCES),
            "probe/detectorPos3D": DETECTORS,
        },
        {"data1/measurementList1/sourceIndex": [[2.0]], "probe/sourcePos2D": SOURCES[:, :2]},
        {"data1": None}
        | {
            f"data2/measurementLists/{name}Index": column
            for name, column in zip(("source", "detector"), np.transpose(PAIRS), strict=True)
        },
    ],
)
def test_other_ways_to_write_it(folder, changes):
    edit(folder, changes)
    assert_is_the_probe(loaded(folder))


def test_the_input_may_move_it_and_choose_its_channels(folder):
    edit(
        folder,
        {"probe/sourcePos3D": SOURCES[:, ::-1] / 10 - 1, "probe/detectorPos3D": DETECTORS[:, ::-1] / 10 - 1},
    )
    probe = {"File": "cap.snirf", "R": 3, "Frame": [[0, 0, 1, 10], [0, 1, 0, 10], [1, 0, 0, 10]]}
    source = {"Type": "disk", "Param1": [1], "Pos": [1, 1, 1], "Dir": [1, 0, 0, "-_Inf_"]}
    scene = loaded(folder, SCENE | {"Optode": {"Probe": probe, "Channels": [1, 2], "Source": source}})
    assert_is_the_probe(scene, [[1, 2]])
    assert scene["Optode"]["Source"]["Dir"] == [[0, 0, 1, "-_Inf_"]] * 2
    assert (scene["Optode"]["Detector"][0]["R"], scene["Optode"]["Source"]["Param1"][1][0]) == (1.5, 0.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"probe/sourcePos3D": None, "probe/sourcePos2D": SOURCES[:, :2]}, "only a flat layout"),
        ({"probe/sourcePos3D": 0 * SOURCES, "probe/sourcePos2D": SOURCES[:, :2]}, "only a flat layout"),
        ({"probe/detectorPos3D": DETECTORS[:, :2]}, "detectorPos3D must have a row of x, y and z"),
        ({"probe/detectorPos3D": DETECTORS * np.nan}, "not finite"),
        ({"probe/detectorPos3D": "here"}, "must hold numbers"),
        ({"probe": None}, "/nirs/probe/sourcePos3D is missing"),
        ({"probe/wavelengths": [830, 690]}, "order of the media's lists is in doubt"),
        ({"metaDataTags/LengthUnit": "unknown"}, 'is "unknown", but must be m, cm, mm or um'),
        ({"metaDataTags/LengthUnit": None}, "LengthUnit is missing"),
        ({"data1/measurementList3/detectorIndex": 0}, "measurementList3/detectorIndex holds 0"),
        ({"metaDataTags/LengthUnit": "um"}, "check the file's LengthUnit"),
        ({"probe/wavelengths": [0.69, 0.83]}, "wavelengths must be in nm"),
        ({"data1": None}, "lists no measurements"),
    ],
)
def test_a_bad_file_gets_a_clear_error(folder, changes, message):
    edit(folder, changes)
    assert message in refusal(folder, "check", "-f", SCENE)


@pytest.mark.parametrize("length", [0, 100, 5000])
def test_so_does_one_that_is_cut_short(folder, length):
    (folder / "cap.snirf").write_bytes((folder / "cap.snirf").read_bytes()[:length])
    assert 'cap.snirf": it is damaged, or is no SNIRF file' in refusal(folder, "check", "-f", SCENE)
