"""Random kernels: a planted fault is found on its line, and a correct kernel computes what it does
unchecked. $SEED and $ROUNDS choose others than the usual ones."""

import os
import subprocess
import unittest

from checking import RIG, CheckTest
from generator import FAULTS, HELPERS, MARK, Kernel

SEED, ROUNDS = int(os.environ.get("SEED", "1")), int(os.environ.get("ROUNDS", "1"))


class Generated(CheckTest):
    def write(self, faults):
        faults = list(faults) * ROUNDS
        kernels = [Kernel(f"k{i}", f"{SEED} {i} {fault}", fault) for i, fault in enumerate(faults)]
        path = self.folder / "generated.cl"
        path.write_text(HELPERS + "".join(map(str, kernels)))
        return path, kernels

    def test_correct_kernels_compute_the_same(self):
        path, kernels = self.write([None] * 8)
        plain = subprocess.run([RIG, path, ""], capture_output=True, text=True, check=True)
        done = self.check(RIG, path, "")
        self.assert_clean(done)
        self.assertEqual(done.summary["checked"], len(kernels), done.stderr)
        self.assertEqual(done.stdout.splitlines(), plain.stdout.splitlines())

    def test_each_planted_fault_is_found(self):
        path, kernels = self.write(FAULTS)
        lines = [n for n, line in enumerate(path.read_text().splitlines(), 1) if MARK in line]
        done = self.check(RIG, path, "")
        self.assertEqual(len(lines), len(kernels))
        for kernel, line in zip(kernels, lines):
            with self.subTest(kernel=kernel.name, fault=kernel.fault):
                own = [f for f in done.findings if f["kernel"]["name"] == kernel.name]
                self.assertEqual({f["rule"] for f in own}, {FAULTS[kernel.fault]}, done.summary)
                self.assertIn(line, [f["kernel"]["line"] for f in own])


if __name__ == "__main__":
    unittest.main()
