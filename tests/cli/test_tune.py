"""`cleat tune`, and the library's use of what it stores."""

import json
import unittest

from common import CliTest


class Tune(CliTest):
    def test_tuning_is_stored_and_used(self):
        env = {"CLEAT_CACHE": str(self.folder / "cache")}

        def bench(shape):
            done = self.cleat("bench", "matmul", "--shape", shape, "--repeat=1", "--json", env=env)
            return json.loads(done.stdout)["variant"], done.stderr

        tune = ["tune", "--shape=200x200x200", "--repeat=1"]
        tried = [line.split() for line in self.cleat(*tune, env=env).stdout.splitlines()]
        (file,) = (self.folder / "cache/tuning").iterdir()
        heading, best, *_ = file.read_text().splitlines()
        self.assertIn("cleat tuning 1", heading)
        times = {"matmul " + " ".join(line[:3]): float(line[3]) for line in tried}
        self.assertEqual(times[best], min(times.values()))
        self.assertEqual(bench("200x200x200"), (best.split()[2], ""))

        # As a person may leave it: a mark, CRLF, a comment, a mistake and a later version's line.
        by_rule = bench("900x200x900")[0]
        own = "matmul 1000x200x1000 portable 32x32x8/4x4 # mine"
        kept = [own, "matmul 8x8x8 portable 7x7x7/7x7", "conv 3x3 portable 1"]
        file.write_bytes(("\ufeff" + "\r\n".join([heading + "\0", *kept, best])).encode())
        variant, said = bench("900x200x900")
        self.assertEqual((variant, by_rule != variant), ("portable", True))
        self.assertRegex(
            said, r"not all of .* is used:\n  line 3 does not suit .*\n  line 4 is not"
        )
        self.assertNotEqual(bench("900x800x900")[0], "portable")  # too unlike it
        self.cleat(*tune, env=env)
        lines = file.read_text().splitlines()
        self.assertEqual(lines[:4], [heading + " ", *kept])
        self.assertEqual(len({tuple(line.split()[:3]) for line in lines}), len(lines))

    def test_mistakes(self):
        self.refused(["tune"], "cache folder", env={"CLEAT_CACHE": "off"})
        self.refused(["tune", "--shape=4x0x4"], "MxKxN", status=2)
        self.refused(["tune", "--shape=4x90x90"], "nothing to tune", status=2)


if __name__ == "__main__":
    unittest.main()
