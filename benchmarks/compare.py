#!/usr/bin/env python3
"""mcsim and MCX-CL side by side on the first device.

Both run each input in turn, with the same photon count, their default output, the volume tallied and the
input's detectors on. mcsim also computes its error bars. Figures are medians.

    benchmarks/compare.py --peer path/to/mcxcl colin27.json digimouse.json
"""

from pathlib import Path
from statistics import geometric_mean, median

from timing import Bench, input_flags, option_parser, print_header, print_row

BUILT_IN = "cube60,cube60b,cubesph60b,skinvessel"


def compare(bench: Bench, case: str, photons: str, repeats: int) -> float:
    flags = [*input_flags(case), "-E", "1648335518"]
    bench.run(*flags, "-n", "1000", "-F", "h5")  # fills the program cache, as any earlier run would
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(bench.run(*flags, "-n", photons, "-F", "h5", "-G", "1"))
        theirs.append(bench.run_peer(*flags, "-n", photons, "-F", "jnii"))
    rate, peer_rate = median(run.rate for run in ours), median(rate for rate, _ in theirs)
    seconds, peer_seconds = median(run.seconds for run in ours), median(seconds for _, seconds in theirs)
    print_row(
        [
            Path(case).stem,
            f"{peer_rate:,.1f}",
            f"{rate:,.1f}",
            f"{rate / peer_rate:.2f}",
            f"{peer_seconds:.2f}",
            f"{seconds:.2f}",
            f"{peer_seconds / seconds:.2f}",
        ]
    )
    return rate / peer_rate


def main() -> None:
    parser = option_parser(__doc__)
    parser.add_argument("inputs", nargs="*", help="input files, besides the built-in cases")
    parser.add_argument("--cases", default=BUILT_IN, help=f"built-in cases (default {BUILT_IN})")
    parser.add_argument("-n", "--photons", default="1e8")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    bench = Bench(options)
    print_header("Case", "MCX-CL photons/ms", "mcsim photons/ms", "Ratio", "MCX-CL s", "mcsim s", "Ratio")
    cases = [*filter(None, options.cases.split(",")), *options.inputs]
    ratios = [compare(bench, case, options.photons, options.repeats) for case in cases]
    print(f"\ntransport speed: geometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main()
