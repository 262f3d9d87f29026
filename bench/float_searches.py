"""The exact search among floats on a GPU, beside PyTorch and flashlib, which are not exact."""

from __future__ import annotations

import importlib
import importlib.util
import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from measuring import Build, Cost, Row, median_seconds
from searches import K, images, torch_search_seconds

QUERIES, ROWS = 10_000, 1_000_000
VERIFIED = 8  # queries


class Race:
    """The rows are PyTorch's tensors. The first of them are the queries, and the rest the base."""

    def __init__(self, build: Build) -> None:
        self.cleat, self.torch = build.module(), importlib.import_module("torch")

    def uniform(self, count: int, width: int, dtype: str = "float32") -> Any:
        rows = self.torch.rand(count, width, device="cuda")
        return rows.mul_(2).sub_(1).to(getattr(self.torch, dtype))

    def verify(self, rows: Any, queries: int, ids: Any, distances: Any) -> None:
        for query in range(0, queries, -(-queries // VERIFIED)):
            parts = (part.double() - rows[query] for part in rows[queries:].split(100_000))
            exact = self.torch.cat([(part * part).sum(1) for part in parts]).float()
            for expected in (exact.topk(K, largest=False).values, exact[ids[query].tolist()]):
                np.testing.assert_allclose(distances[query], expected.cpu(), rtol=2**-23)

    def ours(self, rows: Any, queries: int) -> float:
        base, asked = (self.cleat.upload(x.cpu().numpy()) for x in (rows[queries:], rows[:queries]))
        self.verify(rows, queries, *map(np.asarray, self.cleat.nearest(base, asked, K)))
        return median_seconds(lambda: self.cleat.nearest(base, asked, K), base.device.wait)

    def peers(self, rows: Any, queries: int) -> dict[str, float]:
        base, asked = rows[queries:], rows[:queries]
        seconds = {"PyTorch": torch_search_seconds(self.torch, base, asked)}
        if importlib.util.find_spec("flashlib"):
            search = importlib.import_module("flashlib").flash_knn
            wait = self.torch.cuda.synchronize
            seconds["flashlib"] = median_seconds(lambda: search(asked[None], base[None], K), wait)
        return seconds

    def row(self, name: str, rows: Any, queries: int, target: float) -> Row:
        ours, peers = self.ours(rows, queries), self.peers(rows, queries)
        work = f"{name}, {queries:,} x {len(rows) - queries:,} x {rows.shape[1]}"
        label = ", ".join(f"{seconds * 1e3:.1f} {peer}" for peer, seconds in peers.items())
        return Row(work, f"{ours * 1e3:.2f} ms", label, min(peers.values()) / ours, target)


def uniform_rows(build: Build, race: Race) -> Iterator[Row]:
    for dtype, width, target in (
        ("float32", 128, 3),
        ("float32", 768, 4),
        ("float16", 128, 2.5),
        ("float16", 768, 2.5),
    ):
        yield race.row(dtype, race.uniform(QUERIES + ROWS, width, dtype), QUERIES, target)
    ours = 4 * ROWS * 768 / race.ours(race.uniform(1 + ROWS, 768), 1) / 1e9
    peer = build.bench("copy", "250000x1000")["gb_per_second"]
    yield Row("float32, 1 x 1M x 768", f"{ours:.0f} GB/s", f"{peer:.0f} copy", ours / peer, 0.85)


def real_rows(race: Race) -> Iterator[Row]:
    pixels = np.concatenate([images("t10k"), images("train")]) / np.float32(255)
    yield race.row("Fashion-MNIST", race.torch.from_numpy(pixels).cuda(), QUERIES, 1)
    if path := os.environ.get("EMBEDDINGS"):
        rows = race.torch.from_numpy(np.load(path)).cuda().float()
        yield race.row("embeddings", rows, min(QUERIES, len(rows) // 6), 1)


def difficult_rows(race: Race) -> Iterator[Row]:
    """Beside a search in plain float32, whose time does not depend on the data."""
    torch, x = race.torch, race.uniform(QUERIES + ROWS, 128)
    peer = torch_search_seconds(torch, x[QUERIES:], x[:QUERIES], tf32=False)
    few = x[torch.randint(0, 5, (len(x),), device="cuda")]
    kinds: dict[str, Callable[[], Any]] = {
        "far from zero": lambda: 1000 + x / 100,
        "past float16's range": lambda: x * 1e12,
        "1% of outliers": lambda: x * torch.where(torch.rand_like(x[:, :1]) < 0.01, 1e4, 1),
        "five tight clusters": lambda: few + x / 1e4,
        "five distinct rows": lambda: few,
    }
    for name, make in kinds.items():
        ours = race.ours(make(), QUERIES)
        yield Cost(name, f"{ours * 1e3:.1f} ms", f"{peer * 1e3:.0f} float32", ours / peer, 3)


def float_rows(build: Build) -> Iterator[Row]:
    race = Race(build)
    yield from uniform_rows(build, race)
    yield from real_rows(race)
    yield from difficult_rows(race)
