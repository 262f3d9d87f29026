"""The search for nearest neighbours beside PyTorch, the card's ceilings, and Faiss."""

from __future__ import annotations

import functools
import gzip
import importlib
import os
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from measuring import Build, Cost, Row, median_seconds

FASHION = Path("/usr/share/datasets/fashion-mnist")
K = 10


def torch_search_seconds(torch: Any, base: Any, asked: Any, k: int = K, tf32: bool = True) -> float:
    """The faster of two sizes of batch, since the whole matrix of distances would take 40 GB."""
    torch.backends.cuda.matmul.allow_tf32 = tf32
    norms = (base * base).sum(1)

    def seconds(batch: int) -> float:
        def search() -> None:
            for part in asked.split(batch):
                torch.addmm(norms, part, base.T, alpha=-2).topk(k, largest=False)

        return median_seconds(search, torch.cuda.synchronize)

    return min(seconds(batch) for batch in (500, 2000))


def torch_seconds(torch: Any, queries: int, rows: int, width: int, k: int = K) -> float:
    base, asked = (torch.randint(0, 256, (n, width), device="cuda") for n in (rows, queries))
    return torch_search_seconds(torch, base.float(), asked.float(), k)


def data_rows(build: Build) -> Iterator[Row]:
    """Ordered data beside random data."""
    times = build.timings("search_data")
    for name in ("rising", "falling", "constant"):
        ours, peer = times[name] * 1e3, times["random"] * 1e3
        yield Cost(f"{name} rows", f"{ours:.2f} ms", f"{peer:.2f} random", ours / peer, 1.5)


def bit_row(build: Build) -> Row:
    ours = build.bench("nearest", "10000x1000000x32", "--metric=hamming")["seconds"] * 1e3
    peer = build.bench("nearest", "10000x1000000x256")["seconds"] * 1e3
    label = f"{peer:.2f} a byte a bit"
    return Row("Hamming, 10,000 x 1M x 256 bits", f"{ours:.2f} ms", label, peer / ours, 1)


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
    yield bit_row(build)
    for shape, k, target in (
        ("10000x1000000x768", K, 8.8),  # twice the speed of `mma`
        ("10000x1000000x128", 100, 1),
        ("10000x1000000x128", 1024, 1),
        ("10000x60000x784", K, 1),
    ):
        ours = build.bench("nearest", shape, f"-k{k}")["seconds"] * 1e3
        queries, rows, width = map(int, shape.split("x"))
        peer = torch_seconds(torch, queries, rows, width, k) * 1e3
        work = f"SSD, {shape}, k = {k}"
        yield Row(work, f"{ours:.2f} ms", f"{peer:.1f} PyTorch", peer / ours, target)


def images(name: str) -> Any:
    data = gzip.decompress((FASHION / f"{name}-images-idx3-ubyte.gz").read_bytes())
    return np.frombuffer(data, np.uint8, offset=16).reshape(-1, 784)


@functools.cache
def load_faiss() -> Any:
    """Its wheel has an old OpenBLAS, which takes some newer processors for a Pentium 4, and is then
    five times slower. So this names the best kernels that the processor can run."""
    flags = Path("/proc/cpuinfo").read_text().split()
    for flag, core in (("avx512vl", "SkylakeX"), ("avx2", "Haswell")):
        if flag in flags:
            os.environ.setdefault("OPENBLAS_CORETYPE", core)
    return importlib.import_module("faiss")


def race(build: Build, base: Any, queries: Any, metric: str) -> list[float]:
    """The times of cleat's search from host arrays, of its whole command, and of Faiss's search."""
    faiss = load_faiss()
    index = (faiss.IndexFlatL2 if metric == "ssd" else faiss.IndexFlatIP)(base.shape[1])
    known, asked = base.astype(np.float32), queries.astype(np.float32)
    if metric == "cosine":
        faiss.normalize_L2(known)
        faiss.normalize_L2(asked)
    index.add(known)
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, f"{name}.npy") for name in ("base", "queries", "ids")]
        np.save(paths[0], base)
        np.save(paths[1], queries)
        command = ["bin/cleat", "nearest", paths[0], paths[1], "--metric", metric, "-o", paths[2]]
        build.run(*command, "--verify")
        works = (
            functools.partial(build.module().nearest, base, queries, K, metric),
            functools.partial(build.run, *command),
            functools.partial(index.search, asked, K),
        )
        assert (works[0]()[0] == np.load(paths[2])).all()
        samples = [[timeit.timeit(work, number=1) for work in works] for _ in range(3)]
    return list(np.median(samples, axis=0))


def hamming_row(build: Build, width: int) -> Row:
    rows = np.random.default_rng(1).integers(0, 256, (62_000, width), np.uint8)
    index = load_faiss().IndexBinaryFlat(8 * width)
    index.add(rows[2000:])
    ours = build.bench("nearest", f"2000x60000x{width}", "--metric=hamming")["seconds"] * 1e3
    peer = median_seconds(lambda: index.search(rows[:2000], K)) * 1e3
    work = f"Hamming, 2,000 x 60,000 x {8 * width} bits"
    return Row(work, f"{ours:.0f} ms", f"{peer:.0f} Faiss", peer / ours, 1)


def faiss_rows(build: Build) -> Iterator[Row]:
    base, queries = images("train"), images("t10k")
    floats = base.astype(np.float32), queries.astype(np.float32)
    normal = np.random.default_rng(1).standard_normal((62_000, 384), np.float32)
    same = np.tile(normal[0], (62_000, 1))
    for work, metric, known, asked, target in (
        ("uint8, Fashion-MNIST", "ssd", base, queries, 1.0),
        ("float32, Fashion-MNIST", "ssd", floats[0], floats[1], 1.0),
        ("float32, Fashion-MNIST", "ssd", floats[0], floats[1][:2000], 1.0),
        ("float32, normal", "ip", normal[2000:], normal[:2000], 1.0),
        ("float32, normal", "cosine", normal[2000:], normal[:2000], 1.0),
        ("float32, all rows equal", "ssd", same[2000:], same[:2000], 0.33),
    ):
        ours, whole, peer = race(build, known, asked, metric)
        sizes = f"{len(asked):,} x {len(known):,} x {known.shape[1]}"
        name = f"{metric}, {work}, {sizes}"
        label = f"{ours:.2f} s, {whole:.2f} as a command"
        yield Row(name, label, f"{peer:.2f} Faiss", peer / ours, target)
    yield hamming_row(build, 32)
    yield hamming_row(build, 128)
