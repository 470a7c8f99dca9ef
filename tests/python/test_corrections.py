"""Files that hold sums which a later release corrected. They open and finish, and never mix with new sums."""

import shutil
from pathlib import Path

import pytest

from program import Result, assert_same_bits, refusal, result_of, run

DATA = Path(__file__).parents[1] / "data"
SCENE = DATA / "version1_corrected.json"


@pytest.fixture
def folder(tmp_path):
    for shard in (1, 2):
        shutil.copy(DATA / f"version1_corrected_{shard}.h5", tmp_path / f"old{shard}.h5")
    return tmp_path


def test_old_shards_merge_and_keep_saying_what_is_wrong(folder):
    run(folder, "merge", "old1.h5", "old2.h5", "-s", "whole")
    run(folder, "merge", "whole.h5", "-s", "again")
    summary = Result(folder / "again.h5").summary
    assert (summary["photons"], summary["tally_revision"]) == (4000, 0)
    for fault in ("--gscatter", "mixed labels", "before T0", "time of flight"):
        assert fault in "".join(summary["warnings"])
    run(folder, "report", "old1.h5")


def test_old_and_corrected_sums_are_not_pooled(folder):
    run(folder, "-f", SCENE, "--shard", "2/2", "-s", "new2")
    for files in (["old1.h5", "new2.h5"], ["new2.h5", "old1.h5"]):
        assert "old1.h5 is from an earlier release" in refusal(folder, "merge", *files, "-s", "whole")


def test_an_old_unfinished_file_starts_again_and_is_kept(folder):
    run(folder, "merge", "old1.h5", "--partial", "-s", "half")
    before = (folder / "half.h5").read_bytes()
    assert "all its photons run again" in run(folder, "resume", "half.h5").stderr
    assert (folder / "half.earlier1.h5").read_bytes() == before
    finished = Result(folder / "half.h5")
    assert finished.summary["tally_revision"] == 1
    assert_same_bits(finished, result_of(folder, SCENE))


def test_old_seeds_still_replay(folder):
    run(folder, "-f", SCENE, "-E", "old1.h5", "-s", "replay")
    replay = Result(folder / "replay.h5")
    assert replay.summary["detected"] > 0
    assert replay["jacobian/mua"].sum() == pytest.approx(replay["detectors/mean_path"][0], rel=1e-4)


def test_a_large_modulated_run_goes_on_with_the_sums_that_it_had(tmp_path):
    scene = DATA / "version1_large.json"
    shutil.copy(DATA / "version1_large_1.h5", tmp_path / "old.h5")
    expected = result_of(tmp_path, scene, "--no-errors", "-j", {"Session.DoSaveComplex": False})
    run(tmp_path, "merge", "old.h5", "--partial", "-s", "resumed")
    run(tmp_path, "resume", "resumed.h5")
    assert_same_bits(Result(tmp_path / "resumed.h5"), expected)

    new = result_of(tmp_path, scene, "--shard", "2/2", "-j", {"Session.DoSaveComplex": False}, name="new")
    assert new["fluence_error"].shape == expected["fluence"].shape
    run(tmp_path, "merge", "new.h5", "old.h5", "-s", "merged")
    assert_same_bits(Result(tmp_path / "merged.h5"), expected)
