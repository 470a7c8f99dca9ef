"""The command line: help, exit statuses, `check`, `scale`, traces and the progress bar."""

import json
import os
import pty
import re
import resource

import pytest

from program import ONE_DEVICE, TWO_DEVICES, Result, box, changed, refusal, run, started
from small_runs import PHOTONS, two_layers

SCENE = two_layers()
ENDLESS = ("-f", SCENE, "-n", 1e15)


@pytest.mark.parametrize("command", ["", "check", "scale", "batch", "resume", "merge", "report", "selftest"])
def test_help_starts_with_an_example(tmp_path, command):
    text = run(tmp_path, *command.split(), "--help").stdout
    assert text.index(f"  mcsim {command}") < text.index("Usage")
    assert max(map(len, text[text.index("Usage") :].splitlines())) <= 100


def test_the_listings_that_mcxs_scripts_ask_for(tmp_path):
    assert len(set(re.findall(r"--[a-z]+", run(tmp_path).stdout))) >= 50
    assert run(tmp_path, "--version").stdout.startswith("mcsim ")
    assert "cube60" in run(tmp_path, "--bench").stdout.split()
    assert "Global memory" in run(tmp_path, "-L").stdout


def test_the_selftest_checks_each_device_and_then_both(tmp_path):
    lines = run(tmp_path, "selftest", "-G", 11, env=TWO_DEVICES).stdout.splitlines()
    assert lines[0].startswith(run(tmp_path, "--version").stdout.strip())
    headings = [line.split(":")[0] for line in lines[1:] if not line.startswith(" ")]
    assert headings == ["device 1", "device 2", "all 2 devices", "PASSED all 13 checks."]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("--photons", 5), "--photons"),
        (("-n", "10k"), "10k"),
        (("-n", -5), "-n"),
        (("-n", 0), "-n"),
        (("-G", 11), "--split-cpu"),
        (("-W", "1,2"), "-W"),
        (("--math", "exact"), "portable"),
        (("-f", "absent.json"), "absent.json"),
    ],
)
def test_bad_usage_exits_with_2_and_writes_nothing(tmp_path, arguments, named):
    done = run(tmp_path, "-f", SCENE, *arguments, status=2, env=ONE_DEVICE)
    assert named in done.stderr
    assert done.stdout == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("flag", ["--root", "--summary", "--trace"])
@pytest.mark.parametrize("command", [(), ("check",)])
def test_a_place_that_cannot_be_written_is_found_before_the_run(tmp_path, command, flag):
    (tmp_path / "file").touch()
    assert "cannot write" in refusal(tmp_path, *command, *ENDLESS, flag, "file/folder")


@pytest.mark.parametrize("command", [(), ("check",)])
def test_a_file_without_its_flag_is_pointed_to_it(tmp_path, command):
    assert "-f scene.json" in refusal(tmp_path, *command, "scene.json")
    assert "-f stray" not in refusal(tmp_path, *command, "-f", SCENE, "stray")


def test_an_input_without_a_session_writes_to_the_working_directory(tmp_path):
    (tmp_path / "inputs").mkdir()
    (tmp_path / "inputs/bare.json").write_text(json.dumps({k: v for k, v in SCENE.items() if k != "Session"}))
    run(tmp_path, "-f", "inputs/bare.json", "-n", 100)
    assert list(tmp_path.rglob("*.h5")) == [tmp_path / "bare.json.h5"]


def test_a_name_that_is_a_folder_gets_the_inputs_own_name(tmp_path):
    run(tmp_path, "-f", SCENE, "-s", "out/")
    run(tmp_path, "-f", SCENE, "-s", ".")
    run(tmp_path, "-f", SCENE, "-j", {"Session": {"ID": "unnamed/"}})
    run(tmp_path, "merge", "run.h5", "-s", "out/")
    written = sorted(str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*.*"))
    assert written == ["out/merged.h5", "out/run.h5", "run.h5", "unnamed/default.h5"]


def test_a_run_does_not_replace_its_input(tmp_path):
    run(tmp_path, "-f", SCENE)
    before = (tmp_path / "run.h5").read_bytes()
    for flags in [(), ("-F", "mc2")]:
        message = refusal(tmp_path, "-f", "./run.h5", "-n", 100, *flags)
        assert "name a new result with -s" in message
        assert "mcsim resume" in message
    for flags in [("-s", "other", "--summary", "run.h5"), ("--dumpjson", "run.h5")]:
        message = refusal(tmp_path, "-f", "./run.h5", "-n", 100, *flags)
        assert "run.h5 is an input, and would be replaced; give the output another name" in message
    run(tmp_path, "check", "-f", "run.h5")
    run(tmp_path, "-f", "run.h5", "-n", 100, "-s", "other")
    assert (tmp_path / "run.h5").read_bytes() == before


def test_tallies_that_may_outgrow_a_limit_of_memory_are_refused(tmp_path):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))

    gates = {"Forward": {"Dt": 5e-12}}
    assert run(tmp_path, "check", "--bench", "cube60", preexec_fn=limit_memory).stderr == ""
    message = refusal(tmp_path, "check", "--bench", "cube60", "-j", gates, preexec_fn=limit_memory)
    assert "1000 gates" in message
    assert "use one time gate" in message


def test_a_missed_target_keeps_even_a_large_state(tmp_path):
    everywhere = {"Type": "planar", "Pos": [0, 0, 0], "Param1": [180, 0, 0], "Param2": [0, 180, 0]}
    large = box([180, 180, 180], [{"mua": 0.005, "mus": 0.01, "g": 0, "n": 1}], everywhere)
    for target, kept in [("0.001%", True), ("90%", False)]:
        run(tmp_path, "-f", large, "--until-error", target)
        assert ("-n extends it" in run(tmp_path, "resume", "run.h5").stdout) == kept


def test_the_log_of_a_sweep_counts_the_photons_of_all_wavelengths(tmp_path):
    log = run(tmp_path, "-f", changed(SCENE, Domain={"Wavelengths": [700, 800]})).stdout
    detected = sum(entry["detected"] for entry in Result(tmp_path / "run.h5").summary["wavelengths"])
    assert f"at all wavelengths together:\ndetected {detected} photons" in log


def test_a_log_that_cannot_be_written_is_a_failure(tmp_path):
    with open("/dev/full", "w") as full:
        assert "standard output" in run(tmp_path, "-f", SCENE, status=1, stdout=full).stderr


def test_check_describes_the_scene_and_reports_every_problem(tmp_path):
    text = run(tmp_path, "check", *ENDLESS, "--root", "results").stdout
    assert "10 x 8 x 6 mm" in text
    assert "memory" in text
    assert not list(tmp_path.iterdir())
    slips = changed(SCENE, Domain={"LenghtUnit": 1}, Session={"Photons": "many"})
    errors = refusal(tmp_path, "check", "-f", slips)
    assert "LengthUnit" in errors
    assert "Photons" in errors


def test_the_summary_and_the_trace_account_for_every_photon(tmp_path):
    flags = ("-G", 11, "-W", "1,3", "--summary", "summary.json", "--trace", "trace.json")
    run(tmp_path, "-f", SCENE, *flags, env=TWO_DEVICES)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary == Result(tmp_path / "run.h5").summary
    assert [device["photons"] for device in summary["devices"]] == [PHOTONS / 4, PHOTONS * 3 / 4]
    shares = ("specular", "missed", "absorbed", "escaped", "expired", "roulette")
    assert sum(summary["energy"][share] for share in shares) == pytest.approx(1, abs=1e-6)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    assert {span["cat"] for span in spans} == {"setup", "kernel", "transfer"}
    for track, device in enumerate(summary["devices"], 1):
        kernels = [span for span in spans if span["tid"] == track and span["cat"] == "kernel"]
        assert sum(span["dur"] for span in kernels) == pytest.approx(1e6 * device["busy_seconds"])
        assert sum(span["args"]["photons"] for span in kernels) >= device["photons"]


def test_scale_compares_each_device_with_both(tmp_path):
    done = run(tmp_path, "scale", "-f", SCENE, "-E", 0, "-G", 11, "--summary", "scale.json", env=TWO_DEVICES)
    summary = json.loads((tmp_path / "scale.json").read_text())
    assert [row["devices"] for row in summary["runs"]] == [[1], [2], [1, 2]]
    *alone, both = (row["photons_per_ms"] for row in summary["runs"])
    assert summary["identical"]
    assert summary["speedup"] == pytest.approx(both / max(alone))
    assert summary["efficiency"] == pytest.approx(both / sum(alone))
    assert summary["verdict"] in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["scale.json"]


def test_a_progress_bar_shows_on_a_terminal(tmp_path):
    screen, terminal = pty.openpty()
    with started(tmp_path, *ENDLESS, stderr=terminal):
        os.close(terminal)
        shown = ""
        while " left" not in shown:
            shown += os.read(screen, 4096).decode()
    os.close(screen)
    assert re.search(r"\[[#-]+\] \d+% +[\d.]+ photon/ms +[\d.]+ \w+ left", shown)


def test_a_pipe_gets_no_progress_bar(tmp_path):
    errors = run(tmp_path, *ENDLESS, "--time-limit", 0.3, "-D", "P").stderr
    assert all(line.startswith("mcsim: ") for line in errors.splitlines())
