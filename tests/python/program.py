"""Uses the program as a user would, and reads what it wrote."""

import copy
import json
import os
import subprocess
import time
from contextlib import contextmanager

import h5py
import numpy as np

from small_runs import PROGRAM

LIGHT_MM_PER_S = 299_792_458_000.0
SIGMAS = 4.5
# PoCL's "basic" device has one thread, so a run lasts about as long on any machine.
ONE_DEVICE = {"POCL_DEVICES": "basic"}
TWO_DEVICES = {"POCL_DEVICES": "basic basic"}
AIR = {"mua": 0, "mus": 0, "g": 1, "n": 1}
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def words(arguments):
    return [json.dumps(word) if isinstance(word, dict) else str(word) for word in arguments]


def run(folder, *arguments, status=0, env=None, program=(PROGRAM,), **options):
    """Runs to the end. A dict among the arguments is passed as JSON."""
    environment = os.environ | (env or {})
    done = subprocess.run(
        words([*program, *arguments]), cwd=folder, env=environment, check=False, **PIPES | options
    )
    assert done.returncode == status, done.stderr
    return done


def refusal(folder, *arguments, **options):
    """The message with which bad input is refused."""
    return run(folder, *arguments, status=2, **options).stderr


@contextmanager
def started(folder, *arguments, env=None, program=(PROGRAM,), **options):
    """A process that does not outlive the block."""
    environment = os.environ | (env or {})
    with subprocess.Popen(
        words([*program, *arguments]), cwd=folder, env=environment, **PIPES | options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_save(process, file):
    """Returns once the process has put a new `file` in place."""

    def version():
        return file.stat().st_mtime_ns if file.exists() else None

    before = version()
    while version() == before:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


class Result(dict):
    """A result file's arrays by path, without /state."""

    def __init__(self, path):
        with h5py.File(path) as file:
            names = []
            file.visit(names.append)
            names = [name for name in names if isinstance(file[name], h5py.Dataset)]
            super().__init__({name: file[name][()] for name in names if not name.startswith("state/")})
            self.units = {name: file[name].attrs["units"] for name in self}
            self.attributes = dict(file.attrs)
            self.has_state = "state" in file
        self.summary = json.loads(self.pop("summary"))
        self.input = json.loads(self.pop("input"))


def result_of(folder, scene, *flags, name="run", **options):
    run(folder, "-f", scene, "-s", name, *flags, **options)
    return Result(folder / f"{name}.h5")


def assert_same_bits(result, expected):
    for key in ("tally_hash", "photons", "energy", "energy_error", "detected", "detectors", "partial"):
        assert result.summary[key] == expected.summary[key], key
    assert result.keys() == expected.keys()
    for name, values in expected.items():
        assert np.array_equal(result[name], values), name


def changed(scene, **sections):
    """A copy of the scene with some keys of its sections replaced."""
    scene = copy.deepcopy(scene)
    for name, keys in sections.items():
        scene[name] = scene[name] | keys if isinstance(keys, dict) else keys
    return scene


def box(size, media, source, detectors=(), photons=20_000):
    """A box of label 1 with no reflections, in one gate that is long enough for all light."""
    return {
        "Session": {"ID": "run", "Photons": photons, "RNGSeed": 7, "DoMismatch": False},
        "Forward": {"T0": 0, "T1": 1e-7, "Dt": 1e-7},
        "Domain": {"OriginType": 1, "Media": [AIR, *media]},
        "Optode": {"Source": {"Dir": [0, 0, 1]} | source, "Detector": list(detectors)},
        "Shapes": [{"Grid": {"Tag": 1, "Size": size}}],
    }
