#!/usr/bin/env python3
"""Time cleat beside its peers on one device, and print each ratio against its target.

usage: bench/compare.py gpu|shapes|nearest|cpu|faiss|check|kernels [BUILD_FOLDER]

`gpu`, `shapes` (of matrix products) and `nearest` need an NVIDIA card and PyTorch.
`cpu` needs CLBlast, and NumPy on OpenBLAS. `faiss` needs faiss-cpu and Fashion-MNIST.
`check` measures what `cleat check` adds on the first device, also under clpeak if it is there.
`kernels` measures what its checks inside kernels cost there, and on a CPU also Oclgrind's.
The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import importlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Build, Row, figures, median_seconds
from products import shape_rows
from searches import faiss_rows, search_rows

GB = 10**9
HERE = Path(__file__).resolve().parent
MEMORY_RULES = "out-of-bounds,access-flags,uninit-read,misaligned,overflow,div-by-zero"


def launch_row(plain: dict[str, float]) -> Row:
    ours, peer = plain["cleat_launch"] * 1e6, plain["plain_launch"] * 1e6
    return Row("a launch", f"{ours:.2f} us", f"{peer:.2f} us plain", ours - peer, 2, " us", True)


def bandwidth_rows(build: Build, torch: Any, plain_copy: float) -> Iterator[Row]:
    source = torch.randint(0, 256, (GB,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    cuda_copy = median_seconds(lambda: target.copy_(source), torch.cuda.synchronize)
    ceiling = 2 / min(cuda_copy, plain_copy)
    work = [(op, f"{GB // 2 // width}x{width}") for op in ("sad", "ssd") for width in (5, 128, 784)]
    work += [("add", "100000x1000"), ("copy", "125000x1000"), ("iota", "250000x1000")]
    for op, shape in work:
        rate = build.bench(op, shape)["gb_per_second"]
        peer = f"{ceiling:.0f} GB/s copy"
        yield Row(f"`{op}` {shape}", f"{rate:.0f} GB/s", peer, rate / ceiling, 0.85)


def cublas_rows(build: Build, torch: Any, n: int) -> Iterator[Row]:
    torch.backends.cuda.matmul.allow_tf32 = False
    a, b = (torch.rand(n, n, device="cuda") * 2 - 1 for _ in range(2))
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{name}.npy" for name in "abc"]
        np.save(paths[0], a.cpu().numpy())
        np.save(paths[1], b.cpu().numpy())
        build.run("bin/cleat", "matmul", paths[0], paths[1], "-o", paths[2])
        product = torch.from_numpy(np.load(paths[2])).cuda()
    exact = a.double() @ b.double()
    ours, peer = (float((c.double() - exact).norm() / exact.norm()) for c in (product, a @ b))
    yield Row(
        f"`matmul` {n}, error", f"{ours:.1e}", f"{peer:.1e} cuBLAS", ours / peer, 1, "x", True
    )

    # Tensor cores at full load make the card lower its clock within a tenth of a second.
    for label, runs in (("8 runs", 8), ("sustained", 0)):
        peer = 2 * n**3 / median_seconds(lambda: a @ b, torch.cuda.synchronize, runs) / 1e12
        repeat = [f"--repeat={runs}"] if runs else []
        ours = build.bench("matmul", f"{n}x{n}x{n}", *repeat)["gflop_per_second"] / 1e3
        yield Row(
            f"`matmul` {n}, {label}",
            f"{ours:.1f} TFLOP/s",
            f"{peer:.1f} cuBLAS FP32",
            ours / peer,
            2.3,
        )


def gpu_rows(build: Build) -> Iterator[Row]:
    plain = build.timings("plain_opencl")
    yield launch_row(plain)
    ours, peer = 1 / plain["cleat_upload"], 1 / plain["plain_upload"]
    yield Row("upload 1 GB", f"{ours:.1f} GB/s", f"{peer:.1f} GB/s plain", ours / peer, 2)
    torch = importlib.import_module("torch")
    yield from bandwidth_rows(build, torch, plain["plain_copy"])
    for n in (4096, 8192):
        yield from cublas_rows(build, torch, n)


def cpu_rows(build: Build) -> Iterator[Row]:
    yield launch_row(build.timings("plain_opencl"))

    n = 2048
    random = np.random.default_rng(1)
    a, b = random.random((2, n, n), dtype=np.float32)
    ours = build.bench("matmul", f"{n}x{n}x{n}")["gflop_per_second"]
    for name, seconds, target in (
        ("OpenBLAS", median_seconds(lambda: a @ b), 0.6),
        ("CLBlast", build.timings("clblast_gemm", n)["clblast"], 4),
    ):
        peer = 2 * n**3 / seconds / GB
        yield Row(f"`matmul` {n}", f"{ours:.0f} GFLOP/s", f"{peer:.1f} {name}", ours / peer, target)
    if "openblas" not in Path("/proc/self/maps").read_text():
        sys.exit("this NumPy does not run on OpenBLAS")

    rows = 150_000
    x, y = random.integers(0, 256, (2, rows, 128), dtype=np.uint8)

    def numpy_ssd() -> object:
        difference = np.subtract(x, y, dtype=np.int32)
        return np.einsum("ij,ij->i", difference, difference)

    ours, peer = build.bench("ssd", f"{rows}x128")["seconds"], median_seconds(numpy_ssd)
    yield Row(
        f"`ssd` {rows}x128", f"{ours * 1e3:.2f} ms", f"{peer * 1e3:.1f} NumPy", peer / ours, 5
    )


def clpeak_latency(*prefix: object) -> float:
    command = [*map(str, prefix), "clpeak", "--platform", "0", "--device", "0", "--kernel-latency"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"latency : ([\d.]+) us", output)[0])


def check_rows(build: Build) -> Iterator[Row]:
    checker = (build.folder / "bin/cleat", "check", "--checks=none", "--fail-on=never", "--")
    plain = build.timings("launch_loop")
    checked = figures(build.run("bin/cleat", *checker[1:], build.folder / "bench/launch_loop"))
    ours, peer = checked["launch"] * 1e6, plain["launch"] * 1e6
    yield Row(
        "three calls of a launch", f"{ours:.1f} us", f"{peer:.1f} us", ours - peer, 10, " us", True
    )
    early, late = checked["kib_at_a_tenth"] / 1024, checked["kib_at_the_end"] / 1024
    yield Row(
        "memory at 1M launches",
        f"{late:.1f} MiB",
        f"{early:.1f} at 100,000",
        late / early,
        1.01,
        "x",
        True,
    )
    if shutil.which("clpeak"):
        ours, peer = (
            statistics.median(clpeak_latency(*p) for _ in range(5)) for p in (checker, ())
        )
        yield Row(
            "`clpeak --kernel-latency`",
            f"{ours:.1f} us",
            f"{peer:.1f} us",
            ours - peer,
            10,
            " us",
            True,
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
            yield Row(f"{name}, {label} rules", ours, peer, ratio, 40, "x", True)
        mean = statistics.geometric_mean(ratios.values())
        yield Row(f"geometric mean, {label} rules", "", "", mean, most, "x", True)
        if not simulator:
            continue
        flags = ["--uninitialized", *(["--data-races"] if rules == "all" else [])]
        for name, slow in seconds(simulator, *flags, side=64).items():
            ours, peer = f"{checked[name] * 1e9:.3g} ns", f"{slow * 1e9:.0f} Oclgrind"
            yield Row(f"{name}, {label} rules", ours, peer, slow / checked[name], 300)


def main(args: list[str]) -> int:
    tables = {
        "gpu": (gpu_rows, "gpu"),
        "shapes": (shape_rows, "gpu"),
        "nearest": (search_rows, "gpu"),
        "cpu": (cpu_rows, "cpu"),
        "faiss": (faiss_rows, "cpu"),
        "check": (check_rows, "0"),
        "kernels": (kernel_rows, "0"),
    }
    if len(args) not in (1, 2) or args[0] not in tables:
        print(__doc__, file=sys.stderr)
        return 2
    rows, device = tables[args[0]]
    os.environ.setdefault("CLEAT_DEVICE", device)
    build = Build(Path(args[1]) if len(args) > 1 else HERE.parent / "build")
    print(build.bench("copy", "1x1")["device"], end="\n\n")
    print("| work | cleat | peer | against the peer | target |\n| --- | --- | --- | --- | --- |")
    missed = False
    for row in rows(build):
        print(row, flush=True)
        missed |= not row.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
