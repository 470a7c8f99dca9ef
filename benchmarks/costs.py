#!/usr/bin/env python3
"""What error bars, Jacobians, sweeps, batches, start-up and growth cost, on the default devices.

benchmarks/costs.py errors jacobians memory --atlas colin27.json --atlas digimouse.json
benchmarks/costs.py sweep start growth batch --peer path/to/mcxcl
"""

import argparse
import json
import re
from pathlib import Path
from statistics import median

from timing import ROOT, Bench, Run, execute, input_flags, option_parser, print_header, print_row


def warm_run(bench: Bench, *flags: str | Path, photons: str) -> Run:
    bench.run(*flags, "-F", "h5", "-n", "1000")
    return bench.run(*flags, "-F", "h5", "-n", photons)


def errors(bench: Bench, options: argparse.Namespace) -> None:
    print_header("Case", "Transport speed lost", "Device memory with", "without", "Host MB with", "without")
    for case in ["cube60", "cube60b", "cubesph60b", "skinvessel", *options.atlas]:
        variants = [input_flags(case), [*input_flags(case), "--no-errors"]]
        runs = [warm_run(bench, *flags, photons="1e8") for flags in variants]
        checks = [execute([bench.program, "check", *flags], bench.folder).output for flags in variants]
        memory = [re.findall(r"(?i)memory\D*([\d.]+ \w+)", check)[0] for check in checks]
        loss = 1 - runs[0].rate / runs[1].rate
        print_row([Path(case).stem, f"{loss:.1%}", *memory, *(f"{run.peak_mb:.0f}" for run in runs)])


def jacobians(bench: Bench, options: argparse.Namespace) -> None:
    print_header("Jacobians of " + Path(options.atlas[0]).stem, "Plain s", "-O J s", "Ratio")
    plain, both = (
        warm_run(bench, *input_flags(options.atlas[0]), "-O", kind, photons="1e8") for kind in "FJ"
    )
    for name, a, b in (
        ("transport", plain.transport, both.transport),
        ("process", plain.seconds, both.seconds),
    ):
        print_row([name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.2f}"])


def memory(bench: Bench, options: argparse.Namespace) -> None:
    print_header("Host memory", "Photons", "MB beyond a one-voxel run")
    driver = warm_run(bench, "--bench", "onecube", "-d", "0", photons="1000").peak_mb
    for photons in ("1e7", "5e8"):
        run = warm_run(bench, *input_flags(options.atlas[0]), "--no-errors", "-d", "0", photons=photons)
        print_row([Path(options.atlas[0]).stem, photons, f"{run.peak_mb - driver:.0f}"])


def sweep(bench: Bench, _: argparse.Namespace) -> None:
    print_header("Photons at each of 50 wavelengths", "Transport s", "Start-up s", "Process s", "Ratio")
    flags = ["-f", str(ROOT / "examples" / "spectroscopy.json")]
    start_up = warm_run(bench, "--bench", "onecube", photons="1000").seconds
    for photons in ("1e6", "1e7", "5e7"):
        run = warm_run(bench, *flags, photons=photons)
        ratio = (run.seconds - start_up) / run.transport
        print_row([photons, f"{run.transport:.2f}", f"{start_up:.2f}", f"{run.seconds:.2f}", f"{ratio:.2f}"])


def spectrum(bench: Bench, options: argparse.Namespace) -> None:
    """Without error bars, which the longer sweep is too large to have."""
    print_header("Wavelengths, with the volume", "Host MB", "Transport s", "Process s")
    for count in (2, 100):
        overlay = json.dumps({"Domain": {"Wavelengths": {"From": 600, "To": 900, "Count": count}}})
        run = bench.run(
            *input_flags(options.atlas[0]), "--json", overlay, "--no-errors", "-F", "h5", "-n", "1e7"
        )
        print_row([count, f"{run.peak_mb:.0f}", f"{run.transport:.2f}", f"{run.seconds:.2f}"])


def start(bench: Bench, _: argparse.Namespace) -> None:
    print_header("Whole process", "Seconds")
    empty = [bench.program.with_name("mcsim_empty_opencl")]
    cube: list[str | Path] = [bench.program, "--bench", "cube60", "-n", "1e7"]
    times = [[execute(command, bench.folder).seconds for command in (empty, cube)] for _ in range(7)]
    print_row(["an empty OpenCL program", f"{median(pair[0] for pair in times):.3f}"])
    print_row(["cube60 at 1e7", f"{median(pair[1] for pair in times):.3f}"])


def detected(bench: Bench, _: argparse.Namespace) -> None:
    print_header("cube60b at 4e6 photons", "Transport s", "Process s")
    variants = {"no detector": ["-d", "0"], "every face detects": ["--bc", "______111111"]}
    rounds = [
        [warm_run(bench, "--bench", "cube60b", *flags, photons="4e6") for flags in variants.values()]
        for _ in range(3)
    ]
    for name, runs in zip(variants, zip(*rounds, strict=True), strict=True):
        transport, process = median(run.transport for run in runs), median(run.seconds for run in runs)
        print_row([name, f"{transport:.2f}", f"{process:.2f}"])


def setup(bench: Bench, options: argparse.Namespace) -> None:
    print_header("Set-up", "Seconds")
    runs = [warm_run(bench, *input_flags(options.atlas[0]), photons="1e4") for _ in range(3)]
    print_row([Path(options.atlas[0]).stem, f"{median(run.summary['seconds']['setup'] for run in runs):.2f}"])


def first_run(bench: Bench, _: argparse.Namespace) -> None:
    print_header("cube60 at 1e5 photons", "CPU seconds")
    seconds = []
    for attempt in range(3):
        cache = str(bench.folder / f"cache{attempt}")
        empty = dict.fromkeys(("MCSIM_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"), cache)
        seconds.append(
            [bench.run("--bench", "cube60", "-n", "1e5", environment=empty).cpu_seconds for _ in range(2)]
        )
    for name, times in zip(("with an empty cache", "again"), zip(*seconds, strict=True), strict=True):
        print_row([name, f"{median(times):.2f}"])


def growth(bench: Bench, _: argparse.Namespace) -> None:
    print_header("cube60 at half the voxel size", "Seconds outside transport", "Host MB")
    for name, side, gates, photons in (
        ("as it is", 120, 1, "1e7"),
        ("10 x voxels", 258, 1, "1e7"),
        ("10 x gates", 120, 10, "1e7"),
        ("10 x photons", 120, 1, "1e8"),
    ):
        overlay = {
            "Domain": {"LengthUnit": 60 / side},
            "Forward": {"Dt": 5e-9 / gates},
            "Optode": {"Source": {"Pos": [side / 2, side / 2, 0]}},
            "Shapes": [{"Grid": {"Tag": 1, "Size": [side] * 3}}],
        }
        run = warm_run(bench, "--bench", "cube60", "-j", json.dumps(overlay), photons=photons)
        print_row([name, f"{run.seconds - run.transport:.2f}", f"{run.peak_mb:.0f}"])


def batch(bench: Bench, options: argparse.Namespace) -> None:
    print_header("cube60 inputs of 1e6 photons", "Seconds", "Host MB")
    text = execute([bench.program, "--bench", "cube60", "--dumpjson", "-F", "jnii"], bench.folder).output
    files = [bench.folder / f"job{seed}.json" for seed in range(1, 201)]
    for seed, file in enumerate(files, 1):
        scene = json.loads(text)
        del scene["Session"]["OutputFormat"]
        scene["Session"] |= {"ID": file.stem, "RNGSeed": seed}
        file.write_text(json.dumps(scene))
    for count in (1, 20, 200):
        ours = execute([bench.program, "batch", *files[:count], "--out", f"out{count}"], bench.folder)
        print_row([f"{count} by mcsim batch", f"{ours.seconds:.2f}", f"{ours.peak_mb:.0f}"])
    loop = sum(bench.run_peer("-f", file)[1] for file in files[: options.peer_runs])
    print_row([f"{options.peer_runs} by a loop over MCX-CL", f"{loop:.2f}", ""])
    print(
        f"\nfor each input, the batch is {loop / options.peer_runs / (ours.seconds / 200):.1f} times faster"
    )


def main() -> None:
    of_runs = (errors, jacobians, detected, memory, sweep, spectrum, growth, batch)
    parts = {part.__name__: part for part in (*of_runs, start, setup, first_run)}
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--atlas", action="append", default=[], help="an input file; the first has detectors")
    parser.add_argument(
        "--peer-runs", type=int, default=200, help="how many of the batch's inputs the peer runs"
    )
    options = parser.parse_args()
    for part in options.parts:
        parts[part](Bench(options), options)


if __name__ == "__main__":
    main()
