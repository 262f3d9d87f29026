#!/usr/bin/env python3
"""Set the model of `cleat profile --lines` against measured times, on the chosen device.

usage: bench/model.py [--small] [BUILD_FOLDER]

It ranks two families of kernels by sectors or passes, and by time. Then it times a transpose and a
sum that follow the advice, beside tuned ones. The figures mean something only on a GPU; --small
tries the script anywhere. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import Cost, Row

HERE = Path(__file__).resolve().parent
KERNELS, TRANSPOSES = HERE / "model.cl", HERE.parent / "examples/transpose"
ELEMENTS = {"float": 4, "float2": 8, "float4": 16}
STRIDES = (1, 2, 4, 8, 16, 32)
NOISE = 1.1  # times within this ratio count as equal


@dataclass
class Point:
    name: str
    cost: float  # the busiest access's sectors or passes, in the whole launch
    seconds: float


def profile(cleat: Path, name: str, *run: object) -> Point:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "profile.json"
        command = [cleat, "profile", "--lines", "--json", report, "--", cleat, "run", "--repeat=9"]
        subprocess.run([*map(str, command), *map(str, run)], capture_output=True, check=True)
        records = [json.loads(line) for line in report.read_text().splitlines()]
    (kernel,) = (each["kernel"] for each in records if "kernel" in each)
    accesses = (each["access"] for each in records if "access" in each)
    cost = max(a["requests"] * (a["sectors"] + a["ways"]) for a in accesses)
    return Point(name, cost, kernel["median_seconds"])


def family(cleat: Path, kernel: str, items: int) -> Iterator[Point]:
    for (element, size), stride in itertools.product(ELEMENTS.items(), STRIDES):
        floats = max(items, 1024) * size // 4
        options = [f"--kernel={kernel}", f"-DT={element}", f"-DSTRIDE={stride}", "--local=256"]
        out = f"out=zeros:{1 if kernel == 'strided' else floats}"
        values = [f"--global={items}", f"in=zeros:{floats}", out, "--ignore=out"]
        point = profile(cleat, f"{element}, stride {stride}", KERNELS, *options, *values)
        print(f"{kernel}: {point.name}: {point.cost:.0f}, {point.seconds * 1e6:.1f} us", flush=True)
        yield point


def agreement(work: str, points: list[Point]) -> Row:
    """Over the pairs that the model tells apart. The times must differ too, and in that order."""
    pairs = [(a, b) for a, b in itertools.permutations(points, 2) if a.cost * NOISE < b.cost]
    agreeing = sum(a.seconds * NOISE < b.seconds for a, b in pairs)
    reversed_pairs = [(a, b) for a, b in pairs if a.seconds > b.seconds * NOISE]
    for cheap, dear in reversed_pairs:
        print(f"{work}: the model puts `{cheap.name}` before `{dear.name}`, but it is slower")
    alike = [(a, b) for a, b in itertools.permutations(points, 2) if a.cost == b.cost]
    fast, slow = max(alike, key=lambda pair: pair[1].seconds / pair[0].seconds)
    ratio = slow.seconds / fast.seconds
    print(f"{work}: the model puts `{slow.name}` with `{fast.name}`, but it takes {ratio:.2f}x")
    ours = f"{agreeing} of {len(pairs)} pairs in order"
    share = 100 * agreeing / len(pairs)
    return Row(work, ours, f"{len(reversed_pairs)} reversed", share, 90, "%")


Launch = tuple[Path, str, str, str]  # the file, the kernel, the global size and the local size


def progress(cleat: Path, work: str, launches: list[Launch], values: list[str]) -> Row:
    """The launches are the naive one, the advised one and the tuned one."""
    seconds = []
    for file, kernel, size, group in launches:
        own = [str(file), f"--kernel={kernel}", f"--global={size}", f"--local={group}", *values]
        names = ("against", "against-kernel", "against-global", "against-local")
        against = [f"--{name}={value}" for name, value in zip(names, launches[0])]
        subprocess.run([cleat, "run", *own, *against], capture_output=True, check=True)
        seconds.append(profile(cleat, kernel, *own, f"--ignore={values[0].split('=')[0]}").seconds)
    naive, advised, tuned = (f"{each * 1e6:.1f} us" for each in seconds)
    return Cost(work, f"{advised}, from {naive}", f"tuned, {tuned}", seconds[1] / seconds[2], 1.2)


def rows(cleat: Path, side: int) -> Iterator[Row]:
    count = side * side
    yield agreement("global strides", list(family(cleat, "strided", count // 2)))
    yield agreement("bank conflicts", list(family(cleat, "conflicting", count // 64)))
    transposes = [
        (TRANSPOSES / "naive.cl", "transpose", f"{side}x{side}", "32x8"),
        (TRANSPOSES / "tuned.cl", "transpose", f"{side}x{side // 4}", "32x8"),
        (KERNELS, "tuned_transpose", f"{side // 4}x{side // 4}", "16x16"),
    ]
    values = [f"out=out:{count}", f"in=random:{count}", f"rows={side}", f"columns={side}"]
    yield progress(cleat, "transpose, as advised", transposes, values)
    sums = [
        (KERNELS, f"{name}_sum", str(count // each), "256")
        for name, each in (("naive", 1), ("advised", 64), ("tuned", 64))
    ]
    values = ["total=zeros:1", f"in=random:{count}", f"count={count}"]
    yield progress(cleat, "sum, as advised", sums, values)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=HERE.parent / "build")
    parser.add_argument("--small", action="store_true")
    args = parser.parse_args()
    table = list(rows(args.build / "bin/cleat", 256 if args.small else 8192))
    print("\n| work | cleat | peer | figure | target |\n| --- | --- | --- | --- | --- |")
    print("\n".join(map(str, table)))
    return int(not all(row.holds() for row in table))


if __name__ == "__main__":
    sys.exit(main())
