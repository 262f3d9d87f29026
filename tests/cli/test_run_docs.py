"""Runs the commands of the pages about `cleat run`. Each line that a page shows under one must be
in its output, with ... standing for anything, as it does for the decimals after the third.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

from common import CLEAT, CliTest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = re.compile(r"^    \$ ((?:.*\\\n)*.*)\n((?:    .*\n)*)", re.MULTILINE)


class Pages(CliTest):
    def follow(self, page):
        (self.folder / "build").mkdir()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build/examples").symlink_to(Path(os.environ["BUILD"], "examples"))
        env = {**os.environ, "PATH": f"{Path(CLEAT).parent}:{os.environ['PATH']}"}
        env["ASAN_OPTIONS"] = "detect_leaks=0"
        examples = EXAMPLE.findall((ROOT / "docs" / page).read_text())
        self.assertTrue(examples)
        for command, shown in examples:
            done = subprocess.run(
                command, shell=True, cwd=self.folder, env=env, capture_output=True, check=False
            )
            said = (done.stdout + done.stderr).decode()
            if "stale-host-ptr" in shown and "watchpoints" in said:
                continue  # this system allows none
            for line in shown.splitlines():
                parts = re.split(r"\.\.\.|(?<=\.\d{3})\d+", line.strip())
                self.assertRegex(said, ".*".join(map(re.escape, parts)), command)

    def test_run(self):
        self.follow("run.md")

    def test_troubleshooting(self):
        self.follow("troubleshooting.md")


if __name__ == "__main__":
    unittest.main()
