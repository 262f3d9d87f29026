"""Whole commands that share a cache, or are stopped while they write. See also cache_test.c."""

import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from common import CLEAT, CliTest, limit_files


class Durability(CliTest):
    def test_sixteen_processes_share_one_cache(self):
        self.write("k.cl", "kernel void k(global int *out, int n) { *out = SIGN n; }")
        cache = self.folder / "new" / "cache"

        def run(n, folder=cache):
            line = f"run k.cl -DSIGN={'+-'[n % 2]} --global 1 out=out:1 n={n}".split()
            return int(self.cleat(*line, env={"CLEAT_CACHE": str(folder)}).stdout)

        run(0, self.folder), run(1, self.folder)  # so that the driver's own cache saves time
        with ThreadPoolExecutor(16) as pool:
            self.assertEqual(list(pool.map(run, range(16))), [n * (-1) ** n for n in range(16)])
        entries = {path: path.stat().st_ino for path in cache.iterdir()}
        self.assertEqual([path.suffix for path in entries], [".cleat-entry"] * 2)
        # A miss would put a new file in its entry's place.
        self.assertEqual((run(2), run(3)), (2, -3))
        self.assertEqual({path: path.stat().st_ino for path in cache.iterdir()}, entries)

    def stop_while_writing(self, which):
        """Returns the other files that are left."""
        old = self.folder / self.write("out.csv.gz", "old")
        with subprocess.Popen([CLEAT, "iota", "30000x1000", "-o", old]) as writing:
            while not any(path != old and path.stat().st_size for path in self.folder.iterdir()):
                self.assertIsNone(writing.poll())
                time.sleep(0.005)
            writing.send_signal(which)
        self.assertEqual((writing.returncode, old.read_bytes()), (-which, b"old"))
        return [path.suffix for path in self.folder.iterdir() if path != old]

    def test_a_kill_leaves_the_old_file(self):
        self.assertEqual(self.stop_while_writing(signal.SIGTERM), [])
        self.assertEqual(self.stop_while_writing(signal.SIGKILL), [".part"])

    def test_a_full_disk_leaves_the_old_file(self):
        for name in ("out.npy", "out.ibin.gz"):
            line = ["iota", "3500x1000", "-o", self.write(name, "old")]
            self.refused(line, name, "too large", preexec_fn=limit_files)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["old", "old"])


if __name__ == "__main__":
    unittest.main()
