"""Whole programs that are correct: the library's own, and those of other projects."""

import shutil
import subprocess
import unittest

from checking import BUILD, CLEAT, HERE, SANITIZED, CheckTest, needs_plain_layer


class Library(CheckTest):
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


class Operations(CheckTest):
    def test_operations_are_clean(self):
        shapes = {
            "add": ["1001x3"],
            "copy": ["77x5"],
            "iota": ["100x30"],
            "matmul": ["70x45x133", "1x300x70", "70x300x2", "20x2000x20"],
            "sad": ["300x5", "300x784"],
            "ssd": ["300x5", "300x784"],
            "nearest": ["9x700x20"],
            "nearest --metric sad": ["2x700x20"],
        }
        script = "; ".join(
            f'"$0" bench {op} --shape {shape} --repeat 1' for op in shapes for shape in shapes[op]
        )
        for variant in ("portable", "cpu"):
            done = self.check("sh", "-ec", script, CLEAT, env={"CLEAT_VARIANT": variant})
            self.assert_clean(done)
            self.assertEqual(done.summary["checked"], done.summary["launches"], done.stderr)
            for op in ("matmul", "ssd", "nearest"):
                self.assertRegex(done.stdout, f"{op} .* {variant} ")


class OtherProjects(CheckTest):
    @needs_plain_layer
    @unittest.skipUnless(shutil.which("clblast_test_xdot"), "the programs are not installed")
    def test_programs_of_other_projects(self):
        script = HERE.parent.parent / "bench/third_party.py"
        done = subprocess.run(
            [script, "--quick", "--jobs=1", BUILD], capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @needs_plain_layer
    @unittest.skipUnless(shutil.which("clinfo"), "clinfo is not installed")
    def test_clinfo_asks_for_everything(self):
        done = self.check("clinfo")
        self.assert_clean(done)
        self.assertEqual(done.stdout.count("\n"), self.output_of("clinfo").count("\n"))


if __name__ == "__main__":
    unittest.main()
