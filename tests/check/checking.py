"""What the checker's tests share. $CLEAT is the command, and $BUILD the build folder."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

CLEAT, BUILD = os.environ["CLEAT"], Path(os.environ["BUILD"])
HERE = Path(__file__).resolve().parent
SCENARIOS, RIG = str(BUILD / "tests/scenarios"), str(BUILD / "tests/kernel_rig")
SANITIZED = bool(os.environ.get("SANITIZED"))
ERROR = (SCENARIOS, "unset_argument", "faulty")
needs_plain_layer = unittest.skipIf(SANITIZED, "a sanitized layer needs a sanitized program")
needs_pyopencl = unittest.skipUnless(find_spec("pyopencl"), "PyOpenCL is not installed")

# As the checker does, so that PoCL 7's unchecked results are fit to compare with.
os.environ["POCL_PREGION_VALUE_REMAT"] = "0"


def rig_device():
    """The facts of the first device, which kernel_rig.c uses."""
    devices = subprocess.check_output([CLEAT, "devices", "--json"], text=True).splitlines()
    return json.loads(devices[0])


def crowded(source):
    """With an array in each kernel whose race shadow cannot fit in local memory. No line moves."""
    words = rig_device()["local_memory"] // 12
    use = "ballast[get_work_dim()] = ballast[0];"
    ballast = f"local int ballast[{words}]; if (get_work_dim() > 3) {use}"
    return in_each_kernel(source, ballast)


def in_each_kernel(source, statements):
    source, count = re.subn(r"(kernel void \w+\([^{;]*\{)", lambda m: m[1] + statements, source)
    assert count
    return source


class CheckTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "my kernels").mkdir()

    def check(self, *program, flags=(), env=None, cwd=None, **options):
        """The finished process, with `findings` (errors and warnings) and `summary` added."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        done = subprocess.run(
            [CLEAT, "check", "--json", report, *flags, "--", *program],
            cwd=cwd or self.folder,
            env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=False,
            **options,
        )
        lines = report.read_text().splitlines() if report.exists() else ["{}"]
        *all_findings, last = map(json.loads, lines)
        done.notes = [f for f in all_findings if f["severity"] == "note"]
        done.findings = [f for f in all_findings if f["severity"] != "note"]
        done.summary = last.get("summary")
        return done

    def run_source(self, source, *flags, options="", **more):
        """Checks kernel_rig.c on these kernels."""
        (self.folder / "k.cl").write_bytes(source.encode())
        return self.check(RIG, "k.cl", options, flags=flags, **more)

    def unchecked(self, *program, env=None):
        env = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0", **(env or {})}
        return subprocess.run(
            program, cwd=self.folder, env=env, capture_output=True, text=True, timeout=120
        )

    def output_of(self, *program, env=None):
        """Of a run without the checker, which must succeed."""
        done = self.unchecked(*program, env=env)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def rules(self, done):
        return [finding["rule"] for finding in done.findings]

    def assert_clean(self, done):
        self.assertEqual((done.findings, done.returncode), ([], 0), done.stderr)

    def only_finding(self, done):
        self.assertEqual(len(done.findings), 1, done.stderr)
        return done.findings[0]
