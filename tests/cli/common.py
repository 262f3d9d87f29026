"""What the command line's tests share. $CLEAT is the program; NumPy gives the right answers."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

CLEAT = os.environ["CLEAT"]


class CliTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)

    def cleat(self, *args, status=0, env=None, **options):
        done = subprocess.run(
            [CLEAT, *args],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def write(self, name, contents):
        (self.folder / name).write_bytes(
            contents.encode() if isinstance(contents, str) else contents
        )
        return name

    def save(self, name, array):
        np.save(self.folder / name, array)
        return name

    def result(self, *args):
        self.cleat(*args, "-o", "result.npy")
        return np.load(self.folder / "result.npy")

    def assert_same(self, got, expected):
        self.assertEqual((got.dtype, got.shape), (expected.dtype, expected.shape))
        np.testing.assert_array_equal(got, expected)

    def refused(self, args, *parts, status=1, **options):
        """One message, with each of the parts, and nothing on stdout."""
        done = self.cleat(*args, status=status, **options)
        self.assertEqual(done.stdout, "")
        self.assertEqual(done.stderr.count("cleat: "), 1, done.stderr)
        for part in parts:
            self.assertIn(part, done.stderr)
