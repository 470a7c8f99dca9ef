"""The module among threads, signals, forks and the interpreter's exit."""

import functools
import os
import pty
import signal
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mcsim
import small_runs
from small_runs import two_layers

ENDLESS = 1e15
pytestmark = pytest.mark.filterwarnings("ignore:detector.*effective photons")


class Enough(Exception):
    pass


def python(code, **options):
    """Starts an interpreter that has `mcsim` and `scene`."""
    environment = os.environ | {"PYTHONPATH": str(Path(mcsim.__file__).parents[1])}
    start = f"import mcsim, os, threading\nscene = {two_layers()}\n"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-c", start + code], env=environment, text=True, **pipes | options
    )


def hash_of(seed):
    return mcsim.simulate(two_layers(), photons=2000, seed=seed).summary["tally_hash"]


def test_threads_get_their_own_results():
    seeds = range(1, 13)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(hash_of, seeds))
    mcsim.close_devices()
    assert together == [hash_of(seed) for seed in seeds]
    assert len(set(together)) == len(seeds)


def test_other_threads_run_meanwhile_and_progress_may_stop_the_run(request):
    # With no forced switches, the other thread can answer only while the library has released the GIL.
    request.addfinalizer(functools.partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1000)
    running, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: running.wait() and answered.set(), daemon=True).start()

    def progress(done, total):
        assert 0 <= done < total == ENDLESS
        if answered.is_set():
            raise Enough
        running.set()

    before = hash_of(1)
    with pytest.raises(Enough):
        mcsim.simulate(two_layers(), photons=ENDLESS, progress=progress)
    assert hash_of(1) == before


def test_ctrl_c_saves_the_work_for_resume(tmp_path):
    code = f"""
tell = lambda done, total: done and print(done, flush=True)
mcsim.simulate(scene, photons={ENDLESS}, output="run.h5", progress=tell)
"""
    with python(code, cwd=tmp_path) as process:
        seen = int(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].endswith("KeyboardInterrupt\n")
    summary = mcsim.load(tmp_path / "run.h5").summary
    assert summary["stopped_by"] == "interrupt"
    assert summary["photons"] >= seen
    small_runs.mcsim(tmp_path, "resume", "run.h5", "--time-limit", "0.1")
    assert mcsim.load(tmp_path / "run.h5").summary["photons"] > summary["photons"]


def test_the_interpreter_exits_while_daemon_threads_simulate():
    code = f"""
running = threading.Event()
options = dict(photons={ENDLESS}, progress=lambda done, total: running.set())
for _ in range(3):
    threading.Thread(target=mcsim.simulate, args=[scene], kwargs=options, daemon=True).start()
running.wait()
"""
    with python(code) as process:
        assert (process.communicate()[1], process.returncode) == ("", 0)


def test_a_forked_child_is_told_to_spawn():
    code = """
mcsim.simulate(scene)
if os.fork() == 0:
    mcsim.simulate(scene)
os.wait()
"""
    with python(code) as process:
        assert 'get_context("spawn")' in process.communicate()[1]


def test_progress_shows_on_a_terminal():
    screen, terminal = pty.openpty()
    with python(f"mcsim.simulate(scene, photons={ENDLESS})", stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"photon/ms" not in shown:
                shown += os.read(screen, 1000)
        finally:
            process.kill()
    os.close(screen)
    assert shown.startswith(b"\r[---")


@pytest.mark.parametrize("in_notebook", [False, True])
def test_progress_shows_in_a_notebook_but_not_in_a_pipe(in_notebook, capsys, monkeypatch):
    if in_notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", types.ModuleType("ipykernel"))
    monkeypatch.setattr(time, "monotonic", iter(range(10**9)).__next__)
    mcsim.simulate(two_layers(), photons=ENDLESS, time_limit=0.2)
    printed = capsys.readouterr()
    assert ("\r[---" in printed.out, printed.err) == (in_notebook, "")
