#!/usr/bin/env python3
"""Time cleat beside its peers on one device, and print each ratio against its target.

usage: bench/compare.py gpu|shapes|nearest|floats|cpu|faiss|check|kernels|builds|profile|python
                        [BUILD]

`gpu`, `shapes` (of matrix products), `nearest` and `floats` need an NVIDIA card and PyTorch.
`floats` also needs Fashion-MNIST. It uses flashlib, and the .npy file $EMBEDDINGS, if they exist.
`cpu` needs CLBlast, and NumPy on OpenBLAS. `faiss` needs faiss-cpu and Fashion-MNIST.
`check` measures what `cleat check` adds on the first device, also under clpeak if it is there.
`kernels` measures what its checks inside kernels cost there, and on a CPU also Oclgrind's.
`builds` measures a first run of large kernels, checked and plain.
`profile` measures what `cleat profile` adds, also to FFmpeg's filters if it is there.
`python` needs Fashion-MNIST, and PyTorch on a GPU or else faiss-cpu.
The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

from checker import build_rows, check_rows, kernel_rows
from float_searches import float_rows
from measuring import Build
from operations import cpu_rows, gpu_rows
from products import shape_rows
from profiler import profile_rows
from python_module import python_rows
from searches import faiss_rows, search_rows


def main(args: list[str]) -> int:
    tables = {
        "gpu": (gpu_rows, "gpu"),
        "shapes": (shape_rows, "gpu"),
        "nearest": (search_rows, "gpu"),
        "floats": (float_rows, "gpu"),
        "cpu": (cpu_rows, "cpu"),
        "faiss": (faiss_rows, "cpu"),
        "check": (check_rows, "0"),
        "kernels": (kernel_rows, "0"),
        "builds": (build_rows, "0"),
        "profile": (profile_rows, "0"),
        "python": (python_rows, ""),
    }
    if len(args) not in (1, 2) or args[0] not in tables:
        print(__doc__, file=sys.stderr)
        return 2
    rows, device = tables[args[0]]
    os.environ.setdefault("CLEAT_DEVICE", device)
    build = Build(Path(args[1]) if len(args) > 1 else Path(__file__).resolve().parents[1] / "build")
    print(build.bench("copy", "1x1")["device"], end="\n\n")
    print("| work | cleat | peer | against the peer | target |\n| --- | --- | --- | --- | --- |")
    missed = False
    for row in rows(build):
        print(row, flush=True)
        missed |= not row.holds()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
