"""Launches, transfers and operations beside plain OpenCL, cuBLAS, OpenBLAS, CLBlast and NumPy."""

from __future__ import annotations

import importlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Build, Cost, Row, median_seconds

GB = 10**9


def launch_row(plain: dict[str, float]) -> Row:
    ours, peer = plain["cleat_launch"] * 1e6, plain["plain_launch"] * 1e6
    return Cost("a launch", f"{ours:.2f} us", f"{peer:.2f} us plain", ours - peer, 2, " us")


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


def cublas_rows(build: Build, torch: Any, n: int, target: float) -> Iterator[Row]:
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
    yield Cost(f"`matmul` {n}, error", f"{ours:.1e}", f"{peer:.1e} cuBLAS", ours / peer, 1)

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
            target,
        )


def gpu_rows(build: Build) -> Iterator[Row]:
    plain = build.timings("plain_opencl")
    yield launch_row(plain)
    ours, peer = 1 / plain["cleat_upload"], 1 / plain["plain_upload"]
    yield Row("upload 1 GB", f"{ours:.1f} GB/s", f"{peer:.1f} GB/s plain", ours / peer, 2)
    torch = importlib.import_module("torch")
    yield from bandwidth_rows(build, torch, plain["plain_copy"])
    for n, target in ((2048, 3), (4096, 3.5), (8192, 4)):
        yield from cublas_rows(build, torch, n, target)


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
