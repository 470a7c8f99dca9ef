"""The Windows package under Wine, beside the Linux program. `tools/test-packages windows` runs these."""

import json
import os
import pty
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import nibabel
import numpy as np
import pytest

from program import ONE_DEVICE, TWO_DEVICES, Result, assert_same_bits, changed, run, started, wait_for_save
from small_runs import SIZE, two_layers

PACKAGE = Path(os.environ["MCSIM_WINDOWS"])
WINDOWS = ("wine", PACKAGE / "bin/mcsim.exe")
SCENE = changed(two_layers(), Session={"OutputType": "J", "SaveDataMask": "DSPMXVW"})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    path = tmp_path / "Zoë's données 光"
    path.mkdir()
    (path / "scène 1.json").write_text(json.dumps(SCENE))
    return path


def check_like_linux(folder, *flags, **options):
    flags = (*flags, "--math", "portable")
    run(folder, *flags, "-s", "sur Windows é", program=WINDOWS, **options)
    run(folder, *flags, "-s", "linux", **options)
    assert_same_bits(Result(folder / "sur Windows é.h5"), Result(folder / "linux.h5"))


def test_two_devices_give_the_bits_of_linux(folder):
    check_like_linux(folder, "--bench", "cube60", "-n", 1e5, "-G", 11, env=TWO_DEVICES)


@pytest.mark.parametrize("surfaces", ["voxels", "smooth"])
def test_a_guided_head_gives_the_bits_of_linux(folder, surfaces):
    check_like_linux(folder, "--bench", "head", "--guide", "--surfaces", surfaces, "-n", 5000)


@pytest.mark.parametrize("example", ["cap", "diffusers", "mouse", "oximeter", "polarised", "skin"])
def test_an_example_gives_the_bits_of_linux(folder, example):
    check_like_linux(folder, "-f", PACKAGE / f"share/mcsim/examples/{example}.json", "-n", 1000)


def test_every_pin_holds(folder):
    assert "PASSED all" in run(folder, "selftest", "--all", program=WINDOWS).stdout


def test_a_batch_runs_and_is_not_repeated(folder):
    (folder / "scène 2.json").write_text(json.dumps(changed(SCENE, Session={"RNGSeed": 8})))
    batch = ("batch", "scène 1.json", "scène 2.json", "--out", "résultats\\été")
    run(folder, *batch, program=WINDOWS)
    results = sorted((folder / "résultats/été").glob("*.h5"))
    assert [file.name for file in results] == ["scène 1.h5", "scène 2.h5"]
    written = [file.stat().st_mtime_ns for file in results]
    run(folder, *batch, program=WINDOWS)
    assert [file.stat().st_mtime_ns for file in results] == written
    run(folder, "-f", "scène 1.json")
    assert_same_bits(Result(results[0]), Result(folder / "run.h5"))


@pytest.mark.parametrize("resumer", [{"program": WINDOWS}, {}], ids=["Windows", "Linux"])
def test_ctrl_c_saves_a_run_that_either_system_finishes(folder, resumer):
    # Wine crashes if the signal reaches a thread that PoCL made, and this device has none.
    flags = ("-f", "scène 1.json", "--checkpoint", 0.01)
    with started(folder, *flags, "-n", 1e12, program=WINDOWS, env=ONE_DEVICE) as process:
        wait_for_save(process, folder / "run.h5")
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130, errors
    photons = Result(folder / "run.h5").summary["photons"] + 1001
    run(folder, "resume", "run.h5", "-n", photons, **resumer)
    run(folder, *flags[:2], "-n", photons, "-s", "whole")
    assert_same_bits(Result(folder / "run.h5"), Result(folder / "whole.h5"))


def test_shards_are_merged_by_a_wildcard(folder):
    for shard in (1, 2):
        run(folder, "-f", "scène 1.json", "--shard", f"{shard}/2", "-s", f"part{shard}", program=WINDOWS)
    run(folder, "merge", "part*.h5", "-s", "whole", program=WINDOWS)
    run(folder, "-f", "scène 1.json")
    assert_same_bits(Result(folder / "whole.h5"), Result(folder / "run.h5"))


def test_a_result_is_replaced_and_nothing_is_left_beside_it(folder):
    for photons in (1000, 2000):
        run(folder, "-f", "scène 1.json", "-n", photons, "--plot", program=WINDOWS)
    run(folder, "report", "run.h5", program=WINDOWS)
    assert Result(folder / "run.h5").summary["photons"] == 2000
    assert sorted(file.name for file in folder.iterdir()) == ["run.h5", "run.html", "run.png", "scène 1.json"]
    (folder / "run.h5").chmod(0o444)
    assert "write-protected" in run(folder, "-f", "scène 1.json", status=2, program=WINDOWS).stderr


def test_a_volume_is_read_from_beside_its_input(folder):
    scene = two_layers()
    del scene["Shapes"]
    nibabel.Nifti1Image(np.ones(SIZE, np.uint8), np.diag([0.5, 0.5, 0.5, 1])).to_filename(
        folder / "tête.nii.gz"
    )
    (folder / "volume.json").write_text(json.dumps(changed(scene, Domain={"VolumeFile": "tête.nii.gz"})))
    check_like_linux(folder.parent, "-f", f"{folder.name}/volume.json")


def test_an_error_names_its_file(folder):
    assert "absent é.json" in run(folder, "-f", "absent é.json", status=2, program=WINDOWS).stderr


def test_kernels_are_kept_in_the_cache(folder):
    env = {"MCSIM_CACHE_DIR": "caché", "POCL_WORK_GROUP_SPECIALIZATION": "0"}
    kept = []
    for _ in range(2):
        run(folder, "-f", "scène 1.json", program=WINDOWS, env=env)
        kept.append({file: file.stat().st_mtime_ns for file in (folder / "caché").iterdir()})
    assert kept[0]
    assert kept[1] == kept[0]


def test_a_console_shows_the_progress_bar(folder):
    screen, console = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), console)
    with started(folder, "--bench", "cube60", "-n", 2e6, program=WINDOWS, **streams):
        os.close(console)
        shown = b""
        with suppress(OSError):  # once the program has ended
            while b"left" not in shown:
                shown = re.sub(rb"\x1b\[\??\d*[a-zA-Z]", b"", shown + os.read(screen, 4096))
    assert re.search(rb"\[[#-]{24}\] \d+% .* photon/ms .* left", shown)


def test_matlab_s_line_gives_the_program_its_words(folder):
    name = "50% & more^ (!)"
    overlay = json.dumps({"Session": {"ID": name}, "Optode": {"Source": {"Name": 'a "b" <c|d> e\\'}}})
    words = [WINDOWS[1], "-f", "scene.json", "-j", overlay]
    (folder / "scene.json").write_text(json.dumps(SCENE))
    listed = ", ".join(f"'{word}'" for word in words)
    line = subprocess.check_output(
        ["octave", "--no-gui", "--quiet", "--eval", f"disp(windows_line({{{listed}}}))"],
        cwd=PACKAGE / "share/mcsim/matlab/private",
        text=True,
    )
    # A batch file would read the percent signs in its own way, so the line is typed.
    subprocess.run(["wine", "cmd"], input=line, cwd=folder, text=True, check=True)
    assert Result(folder / f"{name}.h5").input["Optode"]["Source"]["Name"] == 'a "b" <c|d> e\\'
