"""What `cleat check` costs, on the host and inside kernels."""

from __future__ import annotations

import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measuring import Build, Cost, Row, figures

HERE = Path(__file__).resolve().parent
MEMORY_RULES = "out-of-bounds,access-flags,uninit-read,misaligned,overflow,div-by-zero"


def clpeak_latency(*prefix: object) -> float:
    command = [*map(str, prefix), "clpeak", "--platform", "0", "--device", "0", "--kernel-latency"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"latency : ([\d.]+) us", output)[0])


def check_rows(build: Build) -> Iterator[Row]:
    checker = (build.folder / "bin/cleat", "check", "--checks=none", "--fail-on=never", "--")
    plain = build.timings("launch_loop")
    checked = figures(build.run("bin/cleat", *checker[1:], build.folder / "bench/launch_loop"))
    ours, peer = checked["launch"] * 1e6, plain["launch"] * 1e6
    yield Cost(
        "three calls of a launch", f"{ours:.1f} us", f"{peer:.1f} us", ours - peer, 10, " us"
    )
    early, late = checked["kib_at_a_tenth"] / 1024, checked["kib_at_the_end"] / 1024
    yield Cost(
        "memory at 1M launches", f"{late:.1f} MiB", f"{early:.1f} at 100,000", late / early, 1.01
    )
    if shutil.which("clpeak"):
        ours, peer = (
            statistics.median(clpeak_latency(*p) for _ in range(5)) for p in (checker, ())
        )
        yield Cost(
            "`clpeak --kernel-latency`", f"{ours:.1f} us", f"{peer:.1f} us", ours - peer, 10, " us"
        )


def kernel_rows(build: Build) -> Iterator[Row]:
    is_gpu = "NVIDIA" in build.bench("copy", "1x1")["device"]
    program = [str(build.folder / "bench/kernel_cost"), str(HERE / "kernel_cost.cl")]

    def seconds(*prefix: str, side: int = 2048 if is_gpu else 512) -> dict[str, float]:
        command = [*prefix, *program, str(side)]
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        return figures(done.stdout)

    plain = seconds()
    simulator = not is_gpu and shutil.which("oclgrind")
    for label, rules, most in (("memory", MEMORY_RULES, 4), ("all", "all", 10)):
        checked = seconds(str(build.folder / "bin/cleat"), "check", "--checks", rules, "--")
        ratios = {name: checked[name] / plain[name] for name in plain}
        for name, ratio in ratios.items():
            ours, peer = f"{checked[name] * 1e12:.3g} ps", f"{plain[name] * 1e12:.3g} plain"
            yield Cost(f"{name}, {label} rules", ours, peer, ratio, 40)
        mean = statistics.geometric_mean(ratios.values())
        yield Cost(f"geometric mean, {label} rules", "", "", mean, most)
        if not simulator:
            continue
        flags = ["--uninitialized", *(["--data-races"] if rules == "all" else [])]
        for name, slow in seconds(simulator, *flags, side=64).items():
            ours, peer = f"{checked[name] * 1e9:.3g} ns", f"{slow * 1e9:.0f} Oclgrind"
            yield Row(f"{name}, {label} rules", ours, peer, slow / checked[name], 300)
