"""The search for nearest neighbours beside PyTorch, the card's ceilings, and Faiss."""

from __future__ import annotations

import gzip
import importlib
import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Build, Cost, Row, median_seconds

FASHION = Path("/usr/share/datasets/fashion-mnist")
K = 10


def torch_seconds(torch: Any, queries: int, rows: int, width: int, k: int = K) -> float:
    """The faster of two sizes of batch, since the whole matrix of distances would take 40 GB."""
    torch.backends.cuda.matmul.allow_tf32 = True
    base, asked = (
        torch.randint(0, 256, (n, width), device="cuda").float() for n in (rows, queries)
    )
    norms = (base * base).sum(1)

    def seconds(batch: int) -> float:
        def search() -> None:
            for part in asked.split(batch):
                torch.addmm(norms, part, base.T, alpha=-2).topk(k, largest=False)

        return median_seconds(search, torch.cuda.synchronize)

    return min(seconds(batch) for batch in (500, 2000))


def data_rows(build: Build) -> Iterator[Row]:
    """Ordered data beside random data."""
    times = build.timings("search_data")
    for name in ("rising", "falling", "constant"):
        ours, peer = times[name] * 1e3, times["random"] * 1e3
        yield Cost(f"{name} rows", f"{ours:.2f} ms", f"{peer:.2f} random", ours / peer, 1.5)


def search_rows(build: Build) -> Iterator[Row]:
    torch = importlib.import_module("torch")
    ours = build.bench("nearest", "10000x1000000x128")["seconds"] * 1e3
    peer = torch_seconds(torch, 10_000, 1_000_000, 128) * 1e3
    yield Row("SSD, 10,000 x 1M x 128", f"{ours:.2f} ms", f"{peer:.0f} PyTorch", peer / ours, 15)
    tenfold = build.bench("nearest", "10000x10000000x128")["seconds"] * 1e3
    yield Cost("ten times the base", f"{tenfold:.1f} ms", "", tenfold / ours, 11)

    ceilings = build.timings("ceilings")
    ours = build.bench("nearest", "1000x150000x128", "--metric=sad")["gpairs_per_second"] / 1e3
    peer = 1e-12 / ceilings["vabsdiff4"]
    label = f"{peer:.1f} `vabsdiff4`"
    yield Row("SAD, 1,000 x 150,000 x 128", f"{ours:.1f} T pairs/s", label, ours / peer, 0.4)

    ours = build.bench("nearest", "1x8000000x128")["gpairs_per_second"]
    peer = build.bench("copy", "250000x1000")["gb_per_second"]
    yield Row("SSD, 1 x 8M x 128", f"{ours:.0f} GB/s", f"{peer:.0f} copy", ours / peer, 0.7)
    yield from data_rows(build)
    for shape, k in (
        ("10000x1000000x128", 100),
        ("10000x1000000x128", 1024),
        ("10000x60000x784", K),
    ):
        ours = build.bench("nearest", shape, f"-k{k}")["seconds"] * 1e3
        queries, rows, width = map(int, shape.split("x"))
        peer = torch_seconds(torch, queries, rows, width, k) * 1e3
        yield Row(f"SSD, {shape}, k = {k}", f"{ours:.2f} ms", f"{peer:.0f} PyTorch", peer / ours, 1)


def images(name: str) -> Any:
    data = gzip.decompress((FASHION / f"{name}-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(data, np.uint8, offset=16).reshape(-1, 784)


def faiss_rows(build: Build) -> Iterator[Row]:
    """cleat's time is its whole command's, reading and writing too. Faiss's is its search alone."""
    faiss = importlib.import_module("faiss")
    base, queries = images("train"), images("t10k")
    index = faiss.IndexFlatL2(base.shape[1])
    index.add(base.astype(np.float32))
    floats = queries.astype(np.float32)
    ours, peer = [], []
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, f"{name}.npy") for name in ("base", "queries", "ids")]
        np.save(paths[0], base)
        np.save(paths[1], queries)
        command = ["bin/cleat", "nearest", paths[0], paths[1], "-o", paths[2]]
        build.run(*command, "--verify")
        for _ in range(3):
            start = time.perf_counter()
            build.run(*command)
            middle = time.perf_counter()
            index.search(floats, K)
            ours.append(middle - start)
            peer.append(time.perf_counter() - middle)
    a, b = float(np.median(ours)), float(np.median(peer))
    yield Row("SSD, Fashion-MNIST 10,000 x 60,000", f"{a:.2f} s", f"{b:.2f} Faiss", b / a, 1)
