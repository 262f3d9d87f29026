#!/usr/bin/env python3
"""Run five workloads at full size on the default device, and print a table of their times.
Then run a faulty program under the checker.

usage: bench/demo.py BUILD_FOLDER
"""

import json
import subprocess
import sys
from pathlib import Path

# What it is, the operation, its shape, and how many times it runs.
WORKLOADS = [
    ("SAD of 75M rows of 5 bytes", "sad", "75000000x5", 5),
    ("SSD of 150,000 rows of 128, 1,000 times", "ssd", "150000x128", 1000),
    ("int32 add of 16,384", "add", "16384", 100),
    ("index fill of 10000x1000", "iota", "10000x1000", 20),
    ("matrix product, 3x3", "matmul", "3x3x3", 100),
    ("matrix product, 2048x2048", "matmul", "2048x2048x2048", 5),
]


def output_of(program: Path, *args: str) -> str:
    done = subprocess.run([program, *args], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"{program} {' '.join(args)} failed")
    return done.stdout


def print_row(what: str, variant: str, seconds: float, rate: str) -> None:
    print(f"{what:42}{variant:10}{seconds * 1e3:10.3f} ms{rate:>18}  verified", flush=True)


def main(build: Path) -> None:
    cleat = build / "bin/cleat"
    devices = map(json.loads, output_of(cleat, "devices", "--json").splitlines())
    print(f"\nOn {next(d['name'] for d in devices if d['default'])}\n")
    print(f"{'workload':42}{'variant':10}{'one run':>13}{'rate':>18}")
    for what, op, shape, runs in WORKLOADS:
        line = json.loads(
            output_of(cleat, "bench", op, "--shape", shape, f"--repeat={runs}", "--json")
        )
        key, unit = ("gflop_per_second", "GFLOP/s") if op == "matmul" else ("gb_per_second", "GB/s")
        print_row(what, line["variant"], line["seconds"], f"{line[key]:.1f} {unit}")
    seconds = float(output_of(build / "bench/wrapped_copy").split()[1])
    print_row(
        "copy of 40 MB, wrapped host pointers", "portable", seconds, f"{0.08 / seconds:.1f} GB/s"
    )


def show_check(build: Path) -> None:
    print("\n`cleat check` on examples/faulty.c, whose every call succeeds:\n", flush=True)
    command = [f"{build}/bin/cleat", "check", "--", f"{build}/examples/faulty"]
    done = subprocess.run(command, stderr=subprocess.PIPE, text=True, check=False)
    print(done.stderr, end="")
    if "stale-host-ptr" not in done.stderr:
        sys.exit("the checker missed the fault")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    show_check(Path(sys.argv[1]))
