#!/usr/bin/env python3
"""Drop each barrier in turn from other projects' kernels, and count those that cleat then misses.

usage: bench/dropped_barriers.py [BUILD_FOLDER [PATTERN]]

A barrier counts as needed if its program fails without it, unchecked. Run it on a CPU device, where
work-items take turns and so such a failure is all but certain. The exit status is 1 for a miss,
and if no barrier was needed, since nothing is shown then.
"""

from __future__ import annotations

import fnmatch
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from third_party import ENVIRONMENT, PYTHON, Program, judge, programs

SCAN = """import numpy as np, pyopencl as cl, pyopencl.array as a
x = np.arange(20000, dtype=np.int32) % 7
d = a.to_device(cl.CommandQueue(cl.create_some_context()), x)
assert a.sum(d).get() == x.sum() and (a.cumsum(d).get() == x.cumsum()).all()"""


def subjects() -> Iterator[Program]:
    yield Program("pyopencl/scan", [PYTHON, "-c", SCAN])
    yield from (p for p in programs() if p.name in ("clblast/xdot", "clfft/1024", "clfft/64x64"))


def mutants(build: Path, program: Program) -> Iterator[Program]:
    """The checker preloads a library too, which must stay."""
    library = (build / "bench/libdrop_barrier.so").resolve()
    for number in itertools.count(1):
        script = f'LD_PRELOAD="$LD_PRELOAD {library}" DROP_BARRIER={number} exec timeout 600 "$@"'
        command = ["sh", "-c", f"export PYOPENCL_NO_CACHE=1; {script}", "sh", *program.command]
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, **ENVIRONMENT}
            done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        if b"dropped a barrier" not in done.stderr:
            return
        yield replace(program, command=command)


def main(args: list[str]) -> int:
    build = Path(args[0]) if args else Path(__file__).parent / "../build"

    def try_mutant(mutant: Program) -> tuple[bool, bool]:
        findings = judge((build / "bin/cleat").resolve(), mutant).findings
        is_caught = any(f["rule"] == "data-race" and f["severity"] == "error" for f in findings)
        return not mutant.passes(), is_caught

    print("| program | barriers | needed | of those, reported | others reported |")
    print("| --- | --- | --- | --- | --- |")
    reported = missed = 0
    for program in subjects():
        if not fnmatch.fnmatch(program.name, args[1] if args[1:] else "*"):
            continue
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(try_mutant, mutants(build, program)))
        caught, misses = results.count((True, True)), results.count((True, False))
        others = results.count((False, True))
        print(f"| {program.name} | {len(results)} | {caught + misses} | {caught} | {others} |")
        reported, missed = reported + caught, missed + misses
    return int(missed > 0 or not reported)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
