#!/usr/bin/env python3
"""How well several devices and MPI ranks share one job, on cube60.

benchmarks/scaling.py partitions gpu-and-cpu host-load mpi
"""

from concurrent.futures import ThreadPoolExecutor

from timing import Bench, option_parser, print_header, print_row

CUBE = ["--bench", "cube60"]


def side_by_side(bench: Bench, commands: list[list[str]]) -> float:
    """The summed rate of independent processes."""
    with ThreadPoolExecutor(len(commands)) as pool:
        runs = [pool.submit(bench.run, *CUBE, *flags, "-s", f"alone{i}") for i, flags in enumerate(commands)]
    return sum(run.result().rate for run in runs)


def partitions(bench: Bench) -> None:
    print_header("CPU partitions", "Together, photons/ms", "Independent processes", "Share")
    photons = int(4000 * bench.run(*CUBE, "--split-cpu", "1", "-n", "1e6").rate)
    for count in (2, 4, 8):
        split = ["--split-cpu", str(count)]
        together = bench.run(*CUBE, *split, "-n", str(photons)).rate
        alone = side_by_side(
            bench, [[*split, "-G", str(i + 1), "-n", str(photons // count)] for i in range(count)]
        )
        print_row([count, f"{together:,.0f}", f"{alone:,.0f}", f"{together / alone:.1%}"])


def gpu_and_cpu(bench: Bench) -> None:
    print_header("Devices", "Together, photons/ms", "Independent processes", "Share", "GPU alone")
    rates = [
        bench.run(*CUBE, "-G", device, "-n", count).rate for device, count in (("1", "1e9"), ("2", "1e6"))
    ]
    counts = [str(int(4000 * rate)) for rate in rates]
    together = bench.run(*CUBE, "-G", "11", "-n", counts[0]).rate
    alone = side_by_side(bench, [["-G", "1", "-n", counts[0]], ["-G", "2", "-n", counts[1]]])
    print_row(
        ["GPU and CPU", f"{together:,.0f}", f"{alone:,.0f}", f"{together / alone:.1%}", f"{rates[0]:,.0f}"]
    )


def host_load(bench: Bench) -> None:
    """The difference between two runs leaves out start-up and the output."""
    print_header("Flags", "Host CPU while the GPU works, in cores")
    for flags in (["-d", "0"], ["-H", "1000"]):
        short, long = (bench.run(*CUBE, *flags, "--no-errors", "-n", count) for count in ("2e8", "4e9"))
        load = (long.cpu_seconds - short.cpu_seconds) / (long.transport - short.transport)
        print_row([" ".join(flags), f"{load:.1%}"])


def mpi(bench: Bench) -> None:
    print_header("CPU ranks of one core", "Photons/ms", "Efficiency", "Merge s")
    one_core = {"POCL_MAX_PTHREAD_COUNT": "1", "CUDA_VISIBLE_DEVICES": ""}
    single = 0.0
    for ranks in (1, 2, 4, 8):
        launcher = ["mpirun", "--allow-run-as-root", "-n", str(ranks)]
        run = bench.run(*CUBE, "-n", str(1_000_000 * ranks), launcher=launcher, environment=one_core)
        single = single or run.rate
        merge = run.summary["seconds"]["merge"]
        print_row([ranks, f"{run.rate:,.0f}", f"{run.rate / single / ranks:.1%}", f"{merge:.2f}"])


def main() -> None:
    parts = {"partitions": partitions, "gpu-and-cpu": gpu_and_cpu, "host-load": host_load, "mpi": mpi}
    parser = option_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](Bench(options))


if __name__ == "__main__":
    main()
