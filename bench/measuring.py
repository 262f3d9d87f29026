"""What the tables of compare.py share: a row, the built programs, and the method of timing."""

from __future__ import annotations

import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Row:
    """A figure that must reach its target."""

    work: str
    ours: str
    peer: str
    figure: float
    target: float
    unit: str = "x"
    bound = "at least"

    def holds(self) -> bool:
        return self.figure >= self.target

    def __str__(self) -> str:
        return (
            f"| {self.work} | {self.ours} | {self.peer} | {self.figure:.2f}{self.unit} "
            f"| {self.bound} {self.target:g}{self.unit}{'' if self.holds() else ': missed'} |"
        )


class Cost(Row):
    """A figure that must stay within its target."""

    bound = "at most"

    def holds(self) -> bool:
        return self.figure <= self.target


class Build:
    """The programs in a build folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, program: str, *args: object, variant: str = "") -> str:
        command = [str(self.folder / program), *map(str, args)]
        env = {**os.environ, "CLEAT_VARIANT": variant} if variant else None
        return subprocess.check_output(command, text=True, env=env)

    def bench(self, op: str, shape: str, *more: str, variant: str = "") -> Any:
        args = ["bench", op, "--shape", shape, "--json", *more]
        return json.loads(self.run("bin/cleat", *args, variant=variant))

    def module(self) -> Any:
        sys.path.insert(0, str(self.folder / "python"))
        return importlib.import_module("cleat")

    def timings(self, program: str, *args: object) -> dict[str, float]:
        return figures(self.run(f"bench/{program}", *args))


def figures(output: str) -> dict[str, float]:
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def median_seconds(
    work: Callable[[], object], wait: Callable[[], object] = lambda: None, total: int = 0
) -> float:
    """The method of `cleat bench`: samples of at least 5 ms, for `total` runs or half a second."""

    def sample(runs: int) -> float:
        start = time.perf_counter()
        for _ in range(runs):
            work()
        wait()
        return (time.perf_counter() - start) / runs

    sample(1)
    once = sample(1)
    runs = int(0.005 / once) + 1
    count = -(-total // runs) if total else max(5, int(0.5 / (runs * once)))
    return statistics.median(sample(runs) for _ in range(count))
