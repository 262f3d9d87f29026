"""Runs the commands that the manual shows. Each line that a page shows under one must be
in its output, with ... standing for anything, as it does for the decimals after the third.
"""

import os
import re
import subprocess
import textwrap
import unittest
from pathlib import Path

from common import BUILD, CLEAT, ROOT, CliTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^    \$ ((?:.*\\\n)*.*)\n((?:    (?!\$ ).*\n)*)", re.MULTILINE)


class Pages(CliTest):
    def setUp(self):
        super().setUp()
        (self.folder / "build").mkdir()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build/examples").symlink_to(BUILD / "examples")

    def follow(self, page):
        env = {**os.environ, "PATH": f"{Path(CLEAT).parent}:{os.environ['PATH']}"}
        env["ASAN_OPTIONS"] = "detect_leaks=0"
        env["CLEAT_CACHE"] = str(self.folder / "cache")
        examples = EXAMPLE.findall(page.read_text())
        for command, shown in examples:
            done = subprocess.run(
                command, shell=True, cwd=self.folder, env=env, capture_output=True, check=False
            )
            said = (done.stdout + done.stderr).decode()
            if "stale-host-ptr" in shown and "watchpoints" in said:
                continue  # this system allows none
            self.assertIn(done.returncode, (0, 1, 2) if shown else (0,), said)
            for line in shown.splitlines():
                parts = re.split(r"\.\.\.|(?<=\.\d{3})\d+", line.strip())
                self.assertRegex(said, ".*".join(map(re.escape, parts)), command)
        return len(examples)

    def test_commands(self):
        self.assertGreater(sum(map(self.follow, PAGES)), 10)

    def test_links(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                    anchors = [
                        re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                    ]
                    self.assertIn(anchor, anchors, f"{page.name}: {name}")

    def test_the_readme_shows_what_is_built_and_measured(self):
        (code,) = re.findall(r"```c\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
        self.assertIn(textwrap.indent(code, "    "), (ROOT / "examples/vector_add.c").read_text())
        chart = subprocess.check_output([ROOT / "bench/chart.py"], text=True)
        self.assertEqual(chart, (ROOT / "docs/speed.svg").read_text())


if __name__ == "__main__":
    unittest.main()
