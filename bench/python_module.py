"""The Python module: what it adds to a call, and its search from host arrays beside the peers."""

from __future__ import annotations

import importlib
import statistics
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from measuring import Build, Cost, Row
from searches import K, images, load_faiss

SHIFT = """kernel void shift(global const int *values, global int *result, int by) {
    result[get_global_id(0)] = values[get_global_id(0)] + by;
}"""
CALLS, SAMPLES, ROUNDS = 1000, 7, 5  # the first two as in library_calls.c


def call_rows(cleat: Any, build: Build) -> Iterator[Row]:
    """The two languages take turns, and each gets its best round."""
    program, values, result = cleat.build(SHIFT), np.zeros(100, np.int32), np.zeros(100, np.int32)
    x, y = cleat.upload(values), cleat.upload(result)
    base, query = np.zeros((64, 16), np.uint8), np.zeros(16, np.uint8)
    calls = {
        "launch_on_device": lambda: program.shift(x, cleat.out(y), 1, over=100),
        "launch_on_host": lambda: program.shift(values, cleat.out(result), 1, over=100),
        "sad": lambda: cleat.sad(base, query),
        "nearest": lambda: cleat.nearest(base, query, K),
    }

    def repeat(call: Callable[[], object]) -> None:
        for _ in range(CALLS):
            call()
        x.device.wait()

    ours, peer = dict.fromkeys(calls, np.inf), dict.fromkeys(calls, np.inf)
    for _ in range(ROUNDS):
        for name, seconds in build.timings("library_calls", SHIFT).items():
            samples = timeit.repeat(partial(repeat, calls[name]), number=1, repeat=SAMPLES)
            ours[name] = min(ours[name], statistics.median(samples) / CALLS * 1e6)
            peer[name] = min(peer[name], seconds * 1e6)
    for name in calls:
        a, b = ours[name], peer[name]
        yield Cost(f"a small call: {name}", f"{a:.1f} us", f"{b:.1f} from C", a - b, 20, " us")


def with_faiss(base: Any, queries: Any) -> Any:
    index = load_faiss().IndexFlatL2(base.shape[1])
    index.add(base.astype(np.float32, copy=False))
    return index.search(queries.astype(np.float32, copy=False), K)[1]


def with_torch(base: Any, queries: Any) -> Any:
    torch = importlib.import_module("torch")
    torch.backends.cuda.matmul.allow_tf32 = True
    rows, asked = (torch.from_numpy(array).cuda().float() for array in (base, queries))
    norms = (rows * rows).sum(1)
    scores = (torch.addmm(norms, part, rows.T, alpha=-2) for part in asked.split(2000))
    return torch.cat([part.topk(K, largest=False).indices for part in scores]).cpu().numpy()


def host_search_rows(cleat: Any) -> Iterator[Row]:
    """From NumPy arrays to NumPy arrays, on both sides. The peers are not exact, but nearly so."""
    on_gpu = cleat.default_device().info.kind == "gpu"
    name, search = ("PyTorch", with_torch) if on_gpu else ("Faiss", with_faiss)
    for dtype in ("uint8", "float32"):
        base, queries = images("train").astype(dtype), images("t10k").astype(dtype)
        ids, distances = cleat.nearest(base, queries, K)
        for row in range(0, len(queries), 1000):
            exact = ((base - queries[row].astype(float)) ** 2).sum(1).astype(distances.dtype)
            assert (ids[row] == np.argsort(exact, kind="stable")[:K]).all()
        assert (search(base, queries)[:, 0] == ids[:, 0]).mean() > 0.9
        works = partial(cleat.nearest, base, queries, K), partial(search, base, queries)
        ours, peer = np.median([[timeit.timeit(w, number=1) for w in works] for _ in range(3)], 0)
        work = f"`nearest`, Fashion-MNIST 10,000 x 60,000 x 784, {dtype}"
        yield Row(work, f"{ours:.3f} s", f"{peer:.3f} {name}", peer / ours, 1)


def python_rows(build: Build) -> Iterator[Row]:
    cleat = build.module()
    yield from call_rows(cleat, build)
    yield from host_search_rows(cleat)
