#!/usr/bin/env python3
"""Print what cleat and Oclgrind each find in a folder of cases, as a Markdown table.

usage: bench/beside_oclgrind.py [BUILD_FOLDER [CASES]]

The cases are in the form of tests/check/kernels. A tool finds one if it says anything about that
kernel with BUG=1, and gives a false alarm if it does with BUG=0.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--check-api", "--max-errors", "100000"]
CORRECT = "correct kernels: false alarms"


def cases(path: Path) -> Iterator[tuple[str, str, str | None]]:
    """Each kernel's name, the prefix that runs it, and the rule of its first fault."""
    for block in path.read_text().split("// RUN ")[1:]:
        name, line = block.split()[0], block.splitlines()[0]
        fault = re.search(r"FINDS (\S+):", block)
        yield name, "" if "last:" in line else f"{name} ", fault[1] if fault else None


def cleat_names(build: Path, rig: list[str]) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as report:
        checker = [str(build / "bin/cleat"), "check", "--json", report.name, "--"]
        subprocess.run(checker + rig, capture_output=True, check=False)
        findings = map(json.loads, Path(report.name).read_text().splitlines()[:-1])
    return {f["kernel"]["name"] for f in findings if f["severity"] != "note"}


def oclgrind_says(rig: list[str], name: str) -> bool | None:
    """None if it cannot run the kernel."""
    done = subprocess.run(OCLGRIND + rig, capture_output=True, errors="replace", check=False)
    if re.search(rf"Kernel: +{name}\b", done.stderr) and "FATAL" not in done.stderr:
        return True
    return False if done.returncode == 0 and "FATAL" not in done.stderr else None


def main(args: list[str]) -> None:
    build = Path(args[0]) if args else ROOT / "build"
    counts: dict[str, Counter[str]] = {}
    for path in sorted((Path(args[1]) if args[1:] else ROOT / "tests/check/kernels").glob("*.cl")):
        for bug in (1, 0):
            rig = [str(build / "tests/kernel_rig"), str(path), f"-DBUG={bug}"]
            ours = cleat_names(build, rig)
            for name, prefix, rule in cases(path):
                if bug and not rule:
                    continue
                theirs = oclgrind_says([*rig, prefix], name)
                row = counts.setdefault(f"`{rule}`" if bug else CORRECT, Counter())
                row.update(cases=1, ours=name in ours, theirs=bool(theirs), cannot=theirs is None)
    print("| fault | cases | cleat reports | Oclgrind reports | Oclgrind cannot run |")
    print("| --- | --- | --- | --- | --- |")
    for label, row in sorted(counts.items()):
        figures = " | ".join(str(int(row[key])) for key in ("cases", "ours", "theirs", "cannot"))
        print(f"| {label} | {figures} |")


if __name__ == "__main__":
    main(sys.argv[1:])
