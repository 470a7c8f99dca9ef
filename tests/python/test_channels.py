"""Channels, and their sensitivity matrix."""

import json
import shutil

import numpy as np
import pytest
import scipy.io
import xarray

import mcsim
from program import SIGMAS, TWO_DEVICES, Result, assert_same_bits, box, changed, refusal, result_of, run
from test_resume import MPIRUN

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.SimulationWarning")
SIZE = (30, 24, 14)  # voxels of 2 mm
MEDIA = [
    {"mua": [0.015, 0.02], "mus": 1.0, "g": 0, "n": 1.4},
    {"mua": 0.002, "mus": 0.05, "g": 0, "n": 1.33},
    {"mua": [0.02, 0.03], "mus": 1.2, "g": 0, "n": 1.4},
]
LABELS = np.broadcast_to(np.array([1] * 3 + [2] + [3] * 10, np.uint8), SIZE)
PAIRS = [[3, 2], [1, 1], [3, 1], [1, 2]]  # source 2 and detector 3 are in none


def head(photons=20_000, **matrix):
    detectors = [{"Pos": position, "R": 2} for position in ([32, 24, 0], [30, 36, 0], [30, 30, 14])]
    source = {"Pos": [[12, 24, 0], [2, 2, 0], [48, 27, 0]], "Dir": [[0, 0, 1]] * 3}
    scene = changed(
        box(list(SIZE), MEDIA, source, detectors, photons),
        Session={"DoMismatch": True, "OutputType": "J", "Sensitivity": matrix},
        Forward={"T1": 5e-9, "Dt": 5e-9},
        Domain={"LengthUnit": 2, "Wavelengths": [690, 830]},
        Optode={"Unit": "mm", "Channels": PAIRS},
    )
    scene["Shapes"].append({"ZLayers": [[4, 4, 2], [5, 14, 3]]})
    return scene


def maps_of(result, name="mua"):
    """As [wavelength, channel, x, y, z]."""
    return result.sensitivity(name).toarray().reshape(2, len(PAIRS), *SIZE[::-1]).transpose(0, 1, 4, 3, 2)


@pytest.fixture(scope="module")
def product():
    return mcsim.simulate(head(200_000))


@pytest.fixture(scope="module")
def exact():
    return mcsim.simulate(head(200_000, Mus=True))


def test_only_the_listed_pairs_are_computed_and_in_their_order(product):
    assert np.transpose([product["channels/source"], product["channels/detector"]]).tolist() == PAIRS
    assert product["channels/distance"] == pytest.approx(np.hypot([18, 20, 16, 18], [9, 0, 3, 12]))
    assert product["channels/partial_path"].shape == (2, 4, 3)
    assert [entry["signal"] for entry in product.detectors] == list(product["channels/signal"].ravel())
    assert not [path for path in product if path.startswith(("fluence", "detectors/", "detected/"))]
    summary = product.summary
    assert (summary["photons"], summary["guide"]["goal"], summary["warnings"]) == (800_000, "detectors", [])


def test_signals_are_those_of_plain_runs(product):
    scene = head(400_000)
    scene["Optode"]["Detector"].pop()
    plain = mcsim.simulate(scene, {"Optode.Channels": None, "Optode.Source.ID": 3, "Session.OutputType": "F"})
    for name in ("signal", "mean_path", "mean_time", "partial_path"):
        (a, a_error), (b, b_error) = (
            (result[f"{group}/{name}"][:, places], result[f"{group}/{name}_error"][:, places])
            for result, group, places in ((product, "channels", [2, 0]), (plain, "detectors", [0, 1]))
        )
        assert np.all(abs(a - b) < SIGMAS * np.hypot(a_error, b_error)), name


@pytest.mark.parametrize("method", ["product", "exact"])
def test_rows_add_up_to_the_paths(method, request):
    result = request.getfixturevalue(method)
    assert result.summary["sensitivity"]["method"] == method
    maps, paths = maps_of(result), result["channels/mean_path"]
    assert maps.sum((2, 3, 4), float) + result["sensitivity/cut"] == pytest.approx(paths, rel=1e-5)
    assert np.all((result["sensitivity/cut"] > 0) & (result["sensitivity/cut"] <= 1e-3 * paths))
    by_medium = np.stack([maps[..., label == LABELS].sum(-1) for label in (1, 2, 3)], -1)
    assert by_medium == pytest.approx(result["channels/partial_path"], rel=0.02)
    assert result["sensitivity/total"] == pytest.approx(maps.sum(1).mean(0).T, rel=1e-4)
    assert result.sensitivity().has_canonical_format


def test_products_are_near_the_exact_maps(product, exact):
    """In blocks of 12 x 12 x 4 mm, which have little noise."""
    a, b = (maps_of(one).reshape(8, 5, 6, 4, 6, 7, 2).sum((2, 4, 6)) for one in (product, exact))
    for depths in (slice(2), slice(2, None)):
        assert np.linalg.norm((a - b)[..., depths]) < 0.06 * np.linalg.norm(b[..., depths])


@pytest.mark.parametrize("method", ["product", "exact"])
def test_rows_predict_an_absorber_in_the_cortex(method, request):
    """A plain run's paths do not depend on mua, so two runs of one seed differ by the absorber alone."""
    more, region = 0.002, np.s_[9:13, 10:14, 4:7]
    signals = []
    for added in (0, more):
        scene = changed(
            head(600_000), Session={"OutputType": "F", "Guide": "off"}, Optode={"Channels": [[1, 1]]}
        )
        scene["Domain"]["Media"].append(MEDIA[2] | {"mua": [0.02 + added, 0.03 + added]})
        scene["Shapes"].append({"Box": {"Tag": 4, "O": [9, 10, 4], "Size": [4, 4, 3]}})
        result = mcsim.simulate(scene)
        signals.append(result["channels/signal"][:, 0])
    predicted = more * maps_of(request.getfixturevalue(method))[(slice(None), 1, *region)].sum((1, 2, 3))
    noise = more * result["channels/partial_path_error"][:, 0, 3]
    assert np.all(abs(np.log(signals[0] / signals[1]) - predicted) < SIGMAS * noise + 0.04 * predicted)


def test_exact_rows_are_the_dense_jacobians():
    """The first source has the seed's own stream."""
    scene = changed(head(Mus=True, Cut=0), Optode={"Channels": [[1, 1], [1, 2]]})
    scene["Optode"]["Detector"].pop()
    scene["Forward"]["Dt"] = 2.5e-9
    sparse = mcsim.simulate(scene, {"Session.DoSaveSourceVolumes": True}, guide=False)
    dense = mcsim.simulate(scene, {"Optode.Channels": None, "Optode.Source.ID": 1})
    assert np.array_equal(sparse.fluence, dense.fluence)
    for name in ("mua", "mus"):
        expected = dense[f"jacobian/{name}"].sum(2).reshape(4, -1)
        assert sparse.sensitivity(name).toarray() == pytest.approx(expected, rel=1e-4, abs=1e-6)


def test_labels_bins_and_vertices_choose_the_columns(tmp_path):
    whole = maps_of(mcsim.simulate(head(Cut=0)))
    deep = maps_of(mcsim.simulate(head(Cut=0, Labels=3)))
    assert deep == pytest.approx(whole * (LABELS == 3), rel=1e-6)

    vertices = np.random.default_rng(1).uniform([0, 0, 6], [60, 48, 10], (200, 3))
    np.save(tmp_path / "cortex.npy", np.asfortranarray(vertices))
    result = mcsim.simulate(head(Cut=0, Labels=[3], Vertices=tmp_path / "cortex.npy"))
    centres = 2 * np.indices(SIZE).reshape(3, -1).T + 1
    nearest = np.linalg.norm(centres[:, None] - vertices, axis=2).argmin(1)
    expected = [np.bincount(nearest, row, len(vertices)) for row in deep.reshape(8, -1)]
    assert result.sensitivity().toarray() == pytest.approx(np.array(expected), rel=1e-4)
    assert (mcsim.simulate(result.input).sensitivity() != result.sensitivity()).nnz == 0

    fine = maps_of(mcsim.simulate(head(Cut=0, Method="exact")))
    binned = mcsim.simulate(head(Cut=0), {"Session.Tally.Bin": 2}).sensitivity().toarray()
    expected = fine.reshape(8, 15, 2, 12, 2, 7, 2).sum((2, 4, 6)).transpose(0, 3, 2, 1)
    assert binned == pytest.approx(expected.reshape(8, -1), rel=1e-4)


def test_each_source_stops_when_its_channels_are_done():
    scene = changed(head(), Optode={"Channels": {"MaxDistance": 21, "MinDistance": 17}})
    scene["Optode"]["Detector"].pop()
    result = mcsim.simulate(scene, until_error="2%")
    assert result["channels/distance"].round().tolist() == [20, 20]
    errors = result["channels/signal_error"] / result["channels/signal"]
    assert np.all((errors > 0.01) & (errors <= 0.02))
    assert result.summary["until_error"]["reached"]


def test_sources_have_streams_of_their_own():
    scene = changed(head(), Session={"OutputType": "F", "BCFlags": "cc_cc_"})
    scene["Optode"]["Source"]["Pos"][2] = [10, 36, 0]
    signals = mcsim.simulate(scene, {"Optode.Channels": [[1, 1], [3, 2]]}, guide=False)["channels/signal"]
    assert np.all(abs(signals[:, 0] / signals[:, 1] - 1) > 1e-3)


def test_devices_shards_and_resuming_give_the_same_bits(tmp_path):
    scene = changed(head(6000), Session={"MaxDetPhoton": 50, "DoSaveSourceVolumes": True})
    whole = result_of(tmp_path, scene, name="whole")
    assert (whole["fluence"].shape[:2], list(whole["source"])) == ((2, 2), [1, 3])
    assert set(zip(whole["detected/source"], whole["detected/detector"], strict=True)) == {*map(tuple, PAIRS)}
    run(tmp_path, "-f", scene, "-s", "a", "--shard", "1/2", "-G", 11, env=TWO_DEVICES)
    run(tmp_path, "-f", scene, "-s", "b", "--shard", "2/2")
    run(tmp_path, "merge", "b.h5", "a.h5", "-s", "merged")
    assert_same_bits(Result(tmp_path / "merged.h5"), whole)
    run(tmp_path, "resume", "a.h5")
    run(tmp_path, "-f", scene, "-s", "part", "-n", 2500)
    run(tmp_path, "resume", "part.h5", "-n", 6000)
    assert_same_bits(Result(tmp_path / "part.h5"), whole)


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="Open MPI is not installed")
def test_ranks_give_the_same_bits(tmp_path):
    whole = result_of(tmp_path, head(4000), name="whole")
    assert_same_bits(result_of(tmp_path, head(4000), program=MPIRUN), whole)


def test_a_run_that_is_stopped_ends_as_one_that_is_not(tmp_path):
    whole = result_of(tmp_path, head(), "--until-error", "4%", name="whole")
    assert result_of(tmp_path, head(), "--until-error", "4%", "--time-limit", 1e-3).summary["partial"]
    run(tmp_path, "resume", "run.h5")
    assert_same_bits(Result(tmp_path / "run.h5"), whole)


def test_other_programs_open_the_matrix(tmp_path):
    result = result_of(tmp_path, head(Cut=0), "--plot")
    expected = mcsim.load(tmp_path / "run.h5").sensitivity()
    assert (expected != mcsim.simulate(head(Cut=0)).sensitivity()).nnz == 0
    for engine in ("h5netcdf", "netcdf4"):
        with xarray.open_dataset(tmp_path / "run.h5", engine=engine, group="sensitivity/mua") as group:
            assert np.array_equal(group["data"], expected.data)
    run(tmp_path, "convert", "run.h5")
    converted = scipy.io.loadmat(tmp_path / "run.mat")
    for path in ("channels/partial_path", "channels/source", "sensitivity/mua/indptr", "sensitivity/total"):
        assert np.array_equal(converted[path.replace("/", "_")].T.squeeze(), result[path])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Optode.Channels": [[0, 1]]}, "Channels[0]: there is no source 0"),
        ({"Optode.Channels": [[1, 4]]}, "there is no detector 4"),
        ({"Optode.Channels": [[1, 1], [1, 1]]}, "Channels[1]: is listed twice"),
        ({"Optode.Channels": [[1, 1, 690]]}, "pairs [source, detector]"),
        ({"Optode.Channels": [[1, 3]]}, "Detector[2]: touches no surface"),
        ({"Optode.Channels": {"MaxDistance": 4.5}}, "the nearest are 16.3 mm apart"),
        ({"Optode.Source.ID": 2}, "has none of source 2"),
        ({"Session.OutputFormat": "jnii"}, "-F h5"),
        ({"Session.OutputType": "P"}, "other than -O J"),
        ({"Session.Guide": "detectors:1"}, "list only their channels"),
        ({"Session.Guide": "volume"}, "needs Session.DoSaveSourceVolumes"),
        ({"Session.Sensitivity": {"Method": "product", "Mus": True}}, "do not serve the matrix of mus"),
        ({"Session.Sensitivity.Labels": [7]}, "Labels[0]"),
        ({"Session.Sensitivity.Cut": 5}, "from 0 to 0.1"),
        ({"Session.Sensitivity.Vertices": [[1, 2]]}, "Vertices[0]"),
        ({"Session.Sensitivity.Vertices": "none.npy"}, "none.npy"),
    ],
)
def test_mistakes_are_named(tmp_path, changes, message):
    assert message in refusal(tmp_path, "check", "-f", head(), "-j", changes)


def test_a_dump_is_its_own_dump(tmp_path):
    dump = run(tmp_path, "-f", head(Vertices=[[1, 2, 3]]), "--guide", "off", "-H", 10**6, "--dumpjson").stdout
    assert json.loads(dump)["Session"]["Guide"] == "off"
    assert run(tmp_path, "-f", dump, "--dumpjson").stdout == dump


def test_shares_are_of_the_sources_that_have_run(tmp_path):
    def stop(done, _):
        if done > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mcsim.simulate(head(1e8), progress=stop, output=tmp_path / "run.h5")
    summary = Result(tmp_path / "run.h5").summary
    assert sum(
        summary["energy"][share] for share in ("absorbed", "escaped", "expired", "roulette")
    ) == pytest.approx(1, abs=1e-4)
    assert "their detectors' light has not run yet" in "".join(summary["warnings"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Optode.Detector": [[32, 24, 0, 2], [34, 26, 0, 2]]}, "detectors 1 and 2 of source 1 overlap"),
        ({"Optode.Source.Power": 1}, "need Session.DoSaveSourceVolumes"),
        ({"Session.Sensitivity.Vertices": [[0.01, 0.02, 0.01], [0.03, 0.02, 0.01]]}, "in metres"),
    ],
)
def test_likely_slips_draw_a_warning(tmp_path, changes, message):
    assert message in run(tmp_path, "check", "-f", head(), "-j", changes).stderr
