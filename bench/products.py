"""Matrix products of many shapes beside cuBLAS, and the portable variant beside CLBlast."""

from __future__ import annotations

import importlib
import statistics
from collections.abc import Iterator
from typing import Any

from measuring import Build, Row, median_seconds

CALLS = 10

# MxKxN. The mean is that of the first list.
SHAPES = [
    "1000x1000x1000",
    "4097x4097x4097",
    "65536x128x128",
    "1x4096x4096",
    "256x256x256",
    "8192x8192x256",
    "256x256x65536",
]
FURTHER_SHAPES = ["8192x256x8192", "256x65536x256"]


def matrices(torch: Any, shape: str) -> list[Any]:
    m, k, n = map(int, shape.split("x"))
    return [torch.rand(size, device="cuda") * 2 - 1 for size in ((m, k), (k, n), (m, n))]


def call_row(build: Build, torch: Any, shape: str) -> Row:
    """Both sides pay for their launches."""
    a, b, c = matrices(torch, shape)
    peer = median_seconds(lambda: torch.mm(a, b, out=c), torch.cuda.synchronize) * 1e6
    ours = build.bench("matmul", shape)["seconds"] * 1e6
    return Row(f"{shape}, call by call", f"{ours:.1f} us", f"{peer:.1f}", peer / ours, 0.7)


def cublas_row(build: Build, torch: Any, shape: str) -> Row:
    a, b, c = matrices(torch, shape)
    torch.mm(a, b, out=c)
    graph = torch.cuda.CUDAGraph()  # so that PyTorch's own time for a call is left out
    with torch.cuda.graph(graph):
        for _ in range(CALLS):
            torch.mm(a, b, out=c)
    peer = median_seconds(graph.replay, torch.cuda.synchronize) / CALLS
    ours = build.bench("matmul", shape)
    ours_label = f"{ours['seconds'] * 1e6:.1f} us, `{ours['variant']}`"
    return Row(f"`matmul` {shape}", ours_label, f"{peer * 1e6:.1f}", peer / ours["seconds"], 0.7)


def shape_rows(build: Build) -> Iterator[Row]:
    torch = importlib.import_module("torch")
    torch.backends.cuda.matmul.allow_tf32 = False
    rows = [cublas_row(build, torch, shape) for shape in SHAPES]
    yield from rows
    mean = statistics.geometric_mean(row.figure for row in rows)
    yield Row("geometric mean of those seven", "", "", mean, 1.3)
    yield from (cublas_row(build, torch, shape) for shape in FURTHER_SHAPES)

    yield call_row(build, torch, "256x256x256")
    yield call_row(build, torch, "1x4096x4096")

    n = 4096
    ours = build.bench("matmul", f"{n}x{n}x{n}", variant="portable")["gflop_per_second"] / 1e3
    peer = 2 * n**3 / build.timings("clblast_gemm", n, "nvidia")["clblast"] / 1e12
    yield Row(f"`portable` {n}", f"{ours:.1f} TFLOP/s", f"{peer:.1f} CLBlast", ours / peer, 1.1)
