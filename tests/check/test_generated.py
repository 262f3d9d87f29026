"""Random kernels: a planted fault is found on its line, and a correct kernel computes what it does
unchecked. Each run has a new seed, unless $SEED gives one. $ROUNDS tries more."""

import os
import random
import shutil
import unittest

from checking import RIG, CheckTest, crowded
from generator import FAULTS, HELPERS, MARK, Kernel

SEED = int(os.environ.get("SEED") or random.randrange(10**9))
ROUNDS = int(os.environ.get("ROUNDS", "1"))


# PoCL miscompiles about half of these with no checker. The method `cbs` is right, but 3.1 lacks it.
# Oclgrind cannot run all that its optimiser makes, such as `llvm.abs`.
SIMULATOR = ["oclgrind", "--build-options", "-cl-opt-disable"] if shutil.which("oclgrind") else []


class Generated(CheckTest):
    def write(self, faults, crowds=True):
        print(f"SEED={SEED}", flush=True)
        faults = list(faults) * ROUNDS
        kernels = [Kernel(f"k{i}", f"{SEED} {i} {fault}", fault) for i, fault in enumerate(faults)]
        path = self.folder / "generated.cl"
        texts = [str(kernel) for kernel in kernels]
        if crowds:  # so that a third of them have journals
            texts[SEED % 3 :: 3] = map(crowded, texts[SEED % 3 :: 3])
        path.write_text("#pragma OPENCL FP_CONTRACT OFF\n" + HELPERS + "".join(texts))
        return path, kernels

    def test_correct_kernels_compute_the_same(self):
        path, kernels = self.write([None] * 6)
        done = self.check(RIG, path, "")
        self.assert_clean(done)
        self.assertEqual(done.summary["checked"], len(kernels), done.stderr)
        self.write([None] * 6, crowds=False)  # the simulator has less local memory
        reference = self.output_of(*SIMULATOR, RIG, path, "", env={"POCL_WORK_GROUP_METHOD": "cbs"})
        self.assertEqual(done.stdout.splitlines(), reference.splitlines())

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
