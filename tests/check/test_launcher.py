"""Getting into programs, passing things through, and the reports."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import unittest
from importlib.util import find_spec
from pathlib import Path

from checking import BUILD, CLEAT, HERE, SANITIZED, SCENARIOS, CheckTest

ERROR = (SCENARIOS, "unset_argument", "faulty")
WARNING = (SCENARIOS, "int_for_float", "faulty")
needs_plain_layer = unittest.skipIf(SANITIZED, "a sanitized layer needs a sanitized program")


class Hosts(CheckTest):
    def never_mapped(self, *program, source=None):
        self.assert_clean(self.check(*program, "correct"))
        finding = self.only_finding(self.check(*program))
        self.assertEqual(finding["rule"], "stale-host-ptr")
        if source:
            self.assertEqual(finding["host"]["file"], str(source))
            self.assertIn("HERE", source.read_text().splitlines()[finding["host"]["line"] - 1])
        return finding

    def test_cpp(self):
        self.never_mapped(BUILD / "tests/never_mapped", source=HERE / "never_mapped.cpp")

    @needs_plain_layer
    @unittest.skipUnless(find_spec("pyopencl"), "PyOpenCL is not installed")
    def test_python(self):
        script = HERE / "never_mapped.py"
        self.never_mapped(sys.executable, "-B", script, source=script)

    @needs_plain_layer
    @unittest.skipUnless(shutil.which("mcs"), "Mono is not installed")
    def test_csharp(self):
        subprocess.run(["mcs", f"-out:{self.folder}/a.exe", HERE / "NeverMapped.cs"], check=True)
        self.assertGreater(self.never_mapped("mono", "a.exe")["host"]["call"], 0)

    @needs_plain_layer
    @unittest.skipUnless(find_spec("pyopencl"), "PyOpenCL is not installed")
    def test_a_loader_without_layers(self):
        """Does what such a loader does first. A second way in would double the count of calls."""
        script = str(HERE / "never_mapped.py")
        prelude = (
            "import ctypes as c, os, runpy, sys\n"
            "first = c.CDLL(os.environ['OCL_ICD_FILENAMES'].split(':')[0])\n"
            "find = first.clGetExtensionFunctionAddress\n"
            "find.restype = c.CFUNCTYPE(c.c_int, c.c_uint, c.c_void_p, c.c_void_p)\n"
            "find(b'clIcdGetPlatformIDsKHR')(0, None, None)\n"
            "if sys.argv.pop() == 'alone': del os.environ['OPENCL_LAYERS']\n"
            f"runpy.run_path({script!r})"
        )
        for way in ("alone", "with a layer"):
            done = self.check(sys.executable, "-c", prelude, way)
            self.assertEqual(self.only_finding(done)["rule"], "stale-host-ptr")
            self.assertEqual(done.summary["launches"], 1)

    @needs_plain_layer
    def test_a_program_with_address_sanitizer(self):
        flags = ["-g", "-w", "-fsanitize=address", "-DCL_TARGET_OPENCL_VERSION=300", "-pthread"]
        subprocess.run(
            ["cc", *flags, HERE / "rig.c", *HERE.glob("*_scenarios.c"), "-lOpenCL"],
            cwd=self.folder,
            check=True,
        )
        self.assert_clean(self.check("./a.out", "short_host_array", "correct"))
        finding = self.only_finding(self.check("./a.out", "short_host_array", "faulty"))
        self.assertIn("512 left", finding["message"])

    @needs_plain_layer
    def test_a_program_with_the_static_library(self):
        source = self.folder / "main.c"
        source.write_text(
            """#include <cleat/cleat.h>
            int main(void) {
                cleat_device *device = cleat_open(NULL);
                int32_t values[] = {1, 2};
                cleat_array *a = cleat_upload_i32(device, values, 2);
                cleat_kernel *k = cleat_load(device, "k.cl", "k");
                CLEAT_LAUNCH(k, cleat_over(a), a);
                cleat_close(device);
            }"""
        )
        (self.folder / "k.cl").write_text("kernel void k(global int *a) { a[2] = 1; }")
        libraries = [BUILD / "lib/libcleat.a", "-lOpenCL", "-lm", "-ldl", "-pthread"]
        command = ["cc", "-g", "-I", HERE.parent.parent / "include", source, *libraries]
        subprocess.run(command, cwd=self.folder, check=True)
        finding = self.only_finding(self.check("./a.out"))
        places = [finding["host"], finding["related"][0]["host"]]
        self.assertEqual(
            [(Path(place["file"]).name, place["line"]) for place in places],
            [("main.c", 7), ("main.c", 5)],
        )

    def test_child_processes(self):
        done = self.check("sh", "-c", '"$@" & "$@"; wait', "sh", *ERROR)
        self.assertEqual(self.only_finding(done)["count"], 2)
        self.assertEqual(done.summary["calls"], 2 * self.check(*ERROR).summary["calls"])

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is not installed")
    def test_mpirun(self):
        done = self.check("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3", *ERROR)
        self.assertEqual(self.only_finding(done)["count"], 3)

    def test_the_library_runs_clean(self):
        for name in (
            "vector_add",
            "byte_distances",
            "neighbours",
            "index_fill",
            "tiled_product",
            "host_copy",
            "stream",
            "saxpy",
        ):
            with self.subTest(name):
                self.assert_clean(
                    self.check(BUILD / "examples" / name, cwd=HERE.parent.parent / "examples")
                )
        for name in ("marks", "launch", "memory", "elementwise", "distance"):
            with self.subTest(name):
                flags = ["--checks=none"] if SANITIZED else []  # twins are the same in both builds
                self.assert_clean(self.check(BUILD / f"tests/{name}_test", flags=flags))

    @unittest.skipUnless(Path("/etc/OpenCL/vendors/pocl.icd").exists(), "PoCL is not installed")
    def test_unusable_cache_folder(self):
        env = {
            "POCL_CACHE_DIR": "/dev/null/cache",
            "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd",
        }
        done = self.check(SCENARIOS, "int_for_float", "correct", env=env)
        self.assertIn('"/dev/null/cache" is unusable', done.stderr)
        self.assertNotEqual(done.returncode, 0)


class Launcher(CheckTest):
    def test_streams_and_status_pass_through(self):
        done = self.check("sh", "-c", '"$@"; cat; exit 5', "sh", *ERROR, input="text")
        self.assertEqual((done.stdout, done.returncode), ("text", 5))

    def test_signals_pass_through(self):
        script = "trap 'exit 9' TERM; echo ready; for i in $(seq 600); do sleep 0.1; done"
        command = [CLEAT, "check", "sh", "-c", script]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as running:
            running.stdout.readline()
            running.send_signal(signal.SIGTERM)
            self.assertEqual(running.wait(), 9)

    def test_findings_survive_a_crash(self):
        done = self.check(SCENARIOS, "crash", "faulty")
        self.assertEqual(done.returncode, 128 + signal.SIGKILL)
        self.assertIn("the size is 0", self.only_finding(done)["message"])
        self.assertRegex(
            done.stderr, r"signal 9 .* after clEnqueueReadBuffer at .*call_scenarios.c:\d+"
        )

    def test_checking_nothing_fails(self):
        done = self.check("true", flags=["--fail-on", "never"])
        self.assertEqual(done.returncode, 1)
        self.assertIn("no process made an OpenCL call", done.stderr)
        self.assertEqual(self.check("./absent").returncode, 127)

    def test_a_repeat_is_counted(self):
        done = self.check(SCENARIOS, "work_group_remainder", "faulty")
        self.assertEqual(self.only_finding(done)["count"], 1000)

    def test_fail_on(self):
        for program, level, status in (
            (WARNING, "error", 0),
            (ERROR, "error", 1),
            (ERROR, "never", 0),
        ):
            self.assertEqual(self.check(*program, flags=["--fail-on", level]).returncode, status)

    def test_wrong_usage(self):
        for flag, said in (
            ("--disable=leaks", "Did you mean `leak`"),
            ("--limit=allocation=4X", "K, M or G"),
            ("--limit=threads=4", "work-group-size"),
            ("--fail-on=note", "never"),
            ("--suppressions=absent", "absent"),
        ):
            done = self.check("true", flags=[flag])
            self.assertEqual(done.returncode, 2)
            self.assertIn(said, done.stderr)

    def test_suppressions(self):
        self.assert_clean(self.check(*ERROR, flags=["--disable", "leak,api-error"]))
        path = self.folder / "known.txt"
        for line, hides in (
            ("api-error kernel=sc*  # why", True),
            ('* file = "check/call_scenarios.c"', True),
            ("api-error library=scenarios", True),
            ("api-error kernel=scale file=other.c", False),
            ("leak kernel=scale", False),
        ):
            path.write_bytes(f"# known\r\n\r\n{line}\r\n".encode("utf-16"))
            done = self.check(*ERROR, flags=["--suppressions", path])
            self.assertEqual(
                (done.summary["suppressed"], len(done.findings)), (hides, not hides), line
            )
        path.write_text("leak\nleak kernal=x\n")
        self.assertIn(
            "known.txt:2: expected kernel=",
            self.check(*ERROR, flags=["--suppressions", path]).stderr,
        )

    def test_sarif(self):
        done = self.check(*ERROR, flags=["--sarif", self.folder / "out.sarif"], cwd=HERE.parent)
        (run,) = json.loads((self.folder / "out.sarif").read_text())["runs"]
        result = run["results"][0]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((result["ruleId"], result["level"]), ("api-error", "error"))
        self.assertEqual(place["artifactLocation"]["uri"], "check/call_scenarios.c")
        self.assertEqual(place["region"]["startLine"], done.findings[0]["host"]["line"])
        self.assertIn("api-error", [rule["id"] for rule in run["tool"]["driver"]["rules"]])

    def test_colour_only_on_a_terminal(self):
        for no_colour in ("", "1"):
            ours, theirs = pty.openpty()
            env = {
                **os.environ,
                "NO_COLOR": no_colour,
                "TERM": "xterm",
                "ASAN_OPTIONS": "detect_leaks=0",
            }
            subprocess.run([CLEAT, "check", *ERROR], stderr=theirs, env=env, check=False)
            self.assertEqual(b"\033[1;31merror" in os.read(ours, 65536), not no_colour)
            os.close(ours), os.close(theirs)


if __name__ == "__main__":
    unittest.main()
