"""What must hold for any scene, checked on scenes in which every pair of features occurs together."""

import numpy as np
import pytest

from covering import covering_rows, pairs_of, possible_pairs
from features import CLASHES, FACTORS, MEDIA, PATTERNS, Trial
from program import ONE_DEVICE, SIGMAS, TWO_DEVICES, Result, assert_same_bits, result_of, run

ROWS = covering_rows(FACTORS, CLASHES)
SHARES = ("specular", "missed", "absorbed", "escaped", "expired", "roulette")


class Case:
    """One row's run. Indexing gives a dataset at the first wavelength, with an axis for its sources."""

    def __init__(self, row, folder):
        self.choices = set(row.values())
        self.choices |= {"sweep"} if self.has("fluorescence") else set()
        self.folder = folder
        self.trial = Trial(row)
        self.result = self.simulate()
        self.voxel_mm = self.trial.scene["Domain"].get("LengthUnit", 1)
        self.has_volume = "fluence" in self.result

    def simulate(self, *flags, name="run", env=ONE_DEVICE, **changes):
        return result_of(self.folder, self.trial.write(self.folder, **changes), *flags, name=name, env=env)

    def has(self, *choices):
        return bool(self.choices & set(choices))

    def of(self, result, name):
        values = result[name][0] if self.has("sweep") else result[name]
        return (values if self.has("sources apart", "patterns") else values[None]).astype(float)

    def __getitem__(self, name):
        return self.of(self.result, name)

    def tissue_volumes(self):
        """In mm^3, of each value of the fluence."""
        z, y, x = (self.result.get(f"step/{axis}", np.array([self.voxel_mm])) for axis in "zyx")
        return z[:, None, None] * y[:, None] * x * self.result.get("tissue_fraction", 1)

    def total(self, name, axes=1):
        """The sum over all but the first `axes` axes."""
        return self[name].reshape(*self[name].shape[:axes], -1).sum(-1)


def shares_add_to_one(case):
    for entry in case.result.summary.get("wavelengths", [case.result.summary]):
        whole = entry["energy"].get("emitted") or 1
        assert sum(entry["energy"][share] for share in SHARES) == pytest.approx(whole, abs=2e-5)


def volume_and_media_add_to_the_absorbed_share(case):
    by_medium = case["media/absorbed"]
    if case.has_volume and not case.has("mixed labels", "smooth surfaces", "bins"):
        by_voxel = case["fluence"].sum(1) * case.trial.mua() * case.tissue_volumes()
        assert by_voxel.sum((1, 2, 3)) == pytest.approx(by_medium.sum(1), rel=1e-5)
    if not case.has("properties by voxel"):
        assert np.array_equal(by_medium[:, :3] > 0, [[m["mua"] > 0 for m in MEDIA]] * len(by_medium))
    summary = case.result.summary
    in_window = sum(medium["absorbed"] for medium in summary["media"])
    if case.has("late start"):
        assert 0 < in_window < summary["energy"]["absorbed"]
    elif not case.has("patterns"):  # those have a share each, and the summary is of packets of weight 1
        assert in_window == pytest.approx(summary["energy"]["absorbed"], rel=1e-5)


def doses_add_to_the_summary(case):
    if case.has_volume and case.has("power", "exposure"):
        key = "absorbed_mw" if case.has("power") else "absorbed_mj"
        absorbed = sum(medium[key] for medium in case.result.summary["media"])
        assert (case["dose/absorbed"] * case.tissue_volumes()).sum() == pytest.approx(absorbed, rel=1e-5)
        # A voxel or a bin has the mean of its labels' doses.
        assert case["dose/covering"][..., 0].max() >= case["dose/fluence"].max() * (1 - 1e-6)
        doses = [entry for entry in case.result.summary["doses"] if entry.get("wavelength", 700) == 700]
        by_label = sum(entry["mean"] * entry["volume"] for entry in doses)
        assert (case["dose/fluence"] * case.tissue_volumes()).sum() == pytest.approx(by_label, rel=1e-4)


def light_is_emitted_as_the_dye_absorbs(case):
    if case.has("fluorescence") and not case.has("late start", "patterns", "sources apart"):
        absorbed = case["media/absorbed"][0, [0, *range(3, 3 + case.trial.spare_rows)]].sum()
        expected = absorbed * 0.03 / MEDIA[0]["mua"] * 0.5 * 700 / 800
        emitted, error = (case.result[f"energy/emitted{end}"][1] for end in ("", "_error"))
        # The emission is a sample of what was absorbed, so its error bounds that of both sides.
        assert emitted == pytest.approx(expected, abs=SIGMAS * np.sqrt(2) * error)


def an_image_adds_to_its_signal(case):
    if case.has("camera"):
        area = abs(np.diff(case.result["camera_x"])[0] * np.diff(case.result["camera_y"])[0])
        signals = [
            entry["signal"] for entry in case.result.summary["camera"] if entry.get("wavelength", 700) == 700
        ]
        assert case.total("camera/image") * area == pytest.approx(signals, rel=1e-5)
        assert min(signals) > 0


def a_probe_reads_its_voxel(case):
    if case.has("isotropic probe") and not case.has("graded voxels"):
        assert case["probes/fluence"][:, 0] == pytest.approx(case["fluence"][..., 4, 0, 7], rel=1e-5)


def light_is_at_most_fully_polarised(case):
    if case.has("polarised"):
        stokes = case["detectors/stokes"]
        assert stokes[..., 0] == pytest.approx(case["detectors/signal"], rel=1e-6)
        degree = np.linalg.norm(stokes[..., 1:], axis=-1) / stokes[..., 0]
        assert np.all((degree > 0) & (degree < 1))


def rings_add_to_the_light_that_came_back(case):
    if case.has_volume and case.has("rings") and not case.has("zero voxels", "bins"):
        edges = np.arange(13) * 1.5 * case.voxel_mm
        areas = np.diff(2 * edges * case.voxel_mm if case.has("two dimensions") else np.pi * edges**2)
        faces = case.result.get("step/x", case.voxel_mm) * case.voxel_mm
        assert case["reflectance"] @ areas == pytest.approx(
            (case["escape/z-"] * faces).sum((1, 2, 3)), rel=1e-5
        )


def detectors_agree_with_themselves(case):
    signal = case["detectors/signal"]
    assert np.all(signal > 0)
    assert case.total("detectors/curve", 2) == pytest.approx(signal, rel=1e-6)
    assert case.total("detectors/partial_path", 2) == pytest.approx(case["detectors/mean_path"], rel=1e-6)
    if case.has("frequencies"):
        assert case["detectors/amplitude"][..., 0] == pytest.approx(signal, rel=1e-5)


def records_give_the_signal(case):
    if case.has("few records"):
        return
    result = case.result
    weights = result["detected/weight"] * (result["detected/nm"] == 700 if case.has("sweep") else 1)
    if case.has("patterns"):
        weights = weights * np.reshape(PATTERNS["Data"], (-1, 2))[result["detected/pixel"]].T
    elif case.has("sources apart"):
        weights = weights * (result["detected/source"] == [[1], [2]])
    weights = np.atleast_2d(weights).astype(float)
    takes = result["detected/detector"][:, None] == result["detector"]
    received = weights @ takes
    paths = np.einsum("cr,rd,rm->cdm", weights, takes, result["detected/path"], optimize=True)
    assert paths / received[..., None] == pytest.approx(case["detectors/partial_path"], rel=1e-4)
    entered = received / case["detectors/signal"]
    assert entered / entered[:, :1] == pytest.approx(1, rel=1e-4)
    if not case.has("patterns"):
        assert entered[:, 0].sum() == pytest.approx(result.summary["entered_weight"], rel=1e-4)


def jacobians_add_to_the_mean_path(case):
    if case.has("jacobian"):
        assert case.total("jacobian/mua", 2) == pytest.approx(case["detectors/mean_path"], rel=1e-4)


def jacobians_predict_a_finite_difference(case):
    if not case.has("jacobian"):
        return
    more_mua, more_mus = 0.02, 0.4
    up = case.simulate(name="up", more_mua=more_mua, more_mus=more_mus)
    down = case.simulate(name="down", more_mus=-more_mus)
    signals = [case.of(result, "detectors/signal") for result in (up, down)]
    errors = [case.of(result, "detectors/signal_error") for result in (up, down)]
    predicted = 2 * more_mus * case.total("jacobian/mus", 2) - more_mua * case.total("jacobian/mua", 2)
    # The variance of one photon's N / mus - L is L / mus.
    photons = np.reshape(
        [d["effective_photons"] for d in case.result.summary["detectors"]], (-1, *predicted.shape)
    )[0]
    variance = (2 * more_mus) ** 2 * case["detectors/mean_path"] / min(m["mus"] for m in MEDIA) / photons
    variance += sum((error / signal) ** 2 for error, signal in zip(errors, signals, strict=True))
    assert np.all(abs(np.log(signals[0] / signals[1]) - predicted) < SIGMAS * np.sqrt(variance))


def timings_agree_with_the_records(case):
    if not case.has("annulus, response, moments and correlation"):
        return
    assert case["detectors/g1"][..., 0] == pytest.approx(1, rel=1e-5)
    assert np.all(case["detectors/g1"][..., 1] < 1)
    assert np.all(case.total("detectors/convolved_curve", 2) <= case["detectors/signal"] * (1 + 1e-6))
    if not case.has("few records", "patterns", "sources apart", "sweep"):
        first = case.result["detected/detector"] == 1
        times, weights = (case.result[f"detected/{name}"][first].astype(float) for name in ("time", "weight"))
        variance = np.cov(times, aweights=weights, ddof=0)
        assert case["detectors/time_variance"][0, 0] == pytest.approx(variance, rel=2e-3, abs=0)


def a_complex_fluence_is_within_the_steady_one(case):
    assert ("fluence_real" in case.result) == (case.has("one frequency") and case.has("fluence"))
    if "fluence_real" in case.result:
        size = np.hypot(case["fluence_real"], case["fluence_imaginary"])
        assert np.all(size <= case["fluence"] * 1.0001 + 1e-9)
        assert case["fluence_imaginary"].sum() < 0 < size.sum() / case["fluence"].sum() - 0.5


def agree(first, second, name):
    (a, a_error), (b, b_error) = ((one(name), one(f"{name}_error")) for one in (first, second))
    return np.all(abs(a - b) <= SIGMAS * np.hypot(a_error, b_error))


def channels_give_the_signals_and_their_paths(case):
    if not case.has("channels"):
        return
    sources = len(np.atleast_2d(case.trial.source["Pos"]))
    pairs = [[source + 1, detector] for source in range(sources) for detector in (1, 2)]
    apart = case.simulate("-j", {"Optode.Source.ID": -1}, name="apart") if sources > 1 else case.result
    result = case.simulate("-j", {"Optode.Channels": pairs, "Session.DoSaveSourceVolumes": True}, name="cap")
    for name in ("signal", "mean_path"):
        assert agree(
            lambda n: result[f"channels/{n}"].ravel(), lambda n: apart[f"detectors/{n}"].ravel(), name
        )
    assert np.shape(result.get("fluence")) == np.shape(apart.get("fluence"))
    if case.has("jacobian"):
        sums = np.add.reduceat(result["sensitivity/mua/data"], result["sensitivity/mua/indptr"][:-1])
        assert sums + result["sensitivity/cut"].ravel() == pytest.approx(
            result["channels/mean_path"].ravel(), rel=1e-4
        )


def detectors_shine_beside_the_sources(case):
    if not case.has("detectors shine"):
        return
    changes = {"Optode.Source.ID": -2, "Optode.DetectorDir": [[0, 0, 1]] * 2}
    result = case.simulate("-j", changes, name="shining")
    sources = len(np.atleast_2d(case.trial.source["Pos"]))
    assert len(result["source"]) == sources + 2
    if not case.has("sources summed"):
        own = (0, slice(sources)) if case.has("sweep") else slice(sources)
        assert agree(lambda name: result[name][own], case.__getitem__, "detectors/signal")


def devices_and_shards_give_the_same_bits(case):
    scene = case.trial.write(case.folder)
    run(case.folder, "-f", scene, "-s", "a", "--shard", "1/2", "-G", 11, "-W", "1,2", env=TWO_DEVICES)
    run(case.folder, "-f", scene, "-s", "b", "--shard", "2/2", env=ONE_DEVICE)
    run(case.folder, "merge", "b.h5", "a.h5", "-s", "merged")
    merged = Result(case.folder / "merged.h5")
    merged |= {
        name: values
        for name, values in case.result.items()
        if name.startswith(("trajectories/", "point", "xyz"))
    }
    assert_same_bits(merged, case.result)


INVARIANTS = [
    shares_add_to_one,
    volume_and_media_add_to_the_absorbed_share,
    doses_add_to_the_summary,
    light_is_emitted_as_the_dye_absorbs,
    an_image_adds_to_its_signal,
    a_probe_reads_its_voxel,
    light_is_at_most_fully_polarised,
    rings_add_to_the_light_that_came_back,
    detectors_agree_with_themselves,
    records_give_the_signal,
    jacobians_add_to_the_mean_path,
    jacobians_predict_a_finite_difference,
    timings_agree_with_the_records,
    a_complex_fluence_is_within_the_steady_one,
    channels_give_the_signals_and_their_paths,
    detectors_shine_beside_the_sources,
    devices_and_shards_give_the_same_bits,
]


def test_every_pair_of_features_is_in_a_scene():
    assert set().union(*map(pairs_of, ROWS)) == possible_pairs(FACTORS, CLASHES)


@pytest.mark.parametrize("number", range(len(ROWS)))
def test_the_invariants_hold(number, tmp_path):
    case = Case(ROWS[number], tmp_path)
    broken = []
    for invariant in INVARIANTS:
        try:
            invariant(case)
        except AssertionError as error:
            broken.append(f"{invariant.__name__}: {error}")
    features = sorted(choice for choice in case.choices if not choice.startswith("no "))
    assert not broken, "\n".join([f"with {', '.join(features)}:", *broken])
