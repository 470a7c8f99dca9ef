"""Runs mcsim and the peer as whole processes, for the benchmarks."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Words = Sequence[str | Path]


@dataclass
class Process:
    output: str
    seconds: float
    cpu_seconds: float
    peak_mb: float


@dataclass
class Run(Process):
    summary: dict[str, Any]

    @property
    def transport(self) -> float:
        return float(self.summary["seconds"]["transport"])

    @property
    def rate(self) -> float:
        """Photons per ms."""
        return float(self.summary["photons"]) / self.transport / 1000


def execute(command: Words, folder: Path, environment: Mapping[str, str] | None = None) -> Process:
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))} ended with {child.returncode}:\n{output[-2000:]}")
    return Process(
        output, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
    )


class Bench:
    """The two programs, and a scratch folder for what they write."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.program: Path = options.mcsim.resolve()
        self.peer: Path | None = options.peer.resolve() if options.peer else None
        self.peer_environment = dict(setting.split("=", 1) for setting in options.peer_env)
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def run(
        self, *flags: str | Path, launcher: Words = (), environment: Mapping[str, str] | None = None
    ) -> Run:
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".json") as file:
            process = execute(
                [*launcher, self.program, *flags, "--summary", file.name], self.folder, environment
            )
            return Run(**vars(process), summary=json.loads(Path(file.name).read_text()))

    def execute(self, *flags: str | Path) -> Process:
        """For a command that runs no photons."""
        return execute([self.program, *flags], self.folder)

    def run_peer(self, *flags: str | Path) -> tuple[float, float]:
        """Its photons per ms, and the seconds of the whole process."""
        if self.peer is None:
            raise SystemExit("this benchmark needs --peer")
        process = execute([self.peer, *flags, "-D", "0"], self.folder, self.peer_environment)
        return float(re.findall(r"([\d.]+) photon/ms", process.output)[-1]), process.seconds


def option_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--mcsim", type=Path, default=ROOT / "build" / "mcsim")
    parser.add_argument("--peer", type=Path, help="the MCX-CL program")
    parser.add_argument(
        "--peer-env",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="such as OCL_ICD_FILENAMES=libnvidia-opencl.so.1, to keep the peer on the GPU",
    )
    return parser


def run_study(
    description: str | None, study_type: Callable[[Bench, Path, float], Any], *parts: Callable[[Any], object]
) -> None:
    """Runs the parts that the command line names, or all, on one study of the atlases in `--data`."""
    named = {part.__name__: part for part in parts}
    parser = option_parser(description)
    parser.add_argument("parts", nargs="*", default=list(named), help=", ".join(named))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scale", type=float, default=1, help="of all photon counts, such as 0.01 on a CPU")
    options = parser.parse_args()
    study = study_type(Bench(options), options.data, options.scale)
    for part in options.parts:
        named[part](study)


def input_flags(case: str) -> list[str]:
    """A file, or else a built-in case."""
    return ["-f", str(Path(case).resolve())] if Path(case).is_file() else ["--bench", case]


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print("|" + "---|" * len(titles))
