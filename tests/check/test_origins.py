"""Finding the file and the line that a kernel's text came from."""

import subprocess
import sys
import unittest

from checking import BUILD, HERE, RIG, CheckTest, needs_plain_layer, needs_pyopencl

KERNEL = "// RUN k 1 1 zero:4\nkernel void k(global int *a) {\n    a[4] = 0;\n}\n"


class OriginTest(CheckTest):
    def write(self, path, contents):
        path = self.folder / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode())
        return str(path.resolve())

    def places(self, done):
        kernels = [finding["kernel"] for finding in done.findings]
        return [(k.get("file"), k["line"], k.get("column")) for k in kernels]

    def marked(self, path):
        """The place of `a[4` in each marked line."""
        lines = enumerate(path.read_text().splitlines(), 1)
        return [(str(path), n, line.index("a[4") + 1) for n, line in lines if " HERE" in line]


class Files(OriginTest):
    def piped(self, source, *flags):
        """The program gets its source without opening a file."""
        return self.places(self.check(RIG, "/dev/stdin", "", flags=flags, input=source))

    def test_the_file_that_was_opened_and_no_copy_of_it(self):
        self.write("k.cl", KERNEL)
        deep = self.write("a/b/c/d/kernel.txt", KERNEL.replace("\n", "\r\n"))
        self.assertEqual(self.places(self.check(RIG, "a/b/c/d/kernel.txt", "")), [(deep, 3, 5)])

    def test_a_file_nearby_with_a_prefix(self):
        near = self.write("a/k.cl", KERNEL)
        self.write("a/b/k.cl", KERNEL)
        self.write("captured/launch.txt", "")
        self.write("captured/k.cl", KERNEL)
        self.write("old.cl", KERNEL.replace("= 0", "= 1"))
        self.assertEqual(self.piped("#define A 1\n" + KERNEL), [(near, 3, 5)])

    def test_two_that_are_equally_likely(self):
        self.write("a/k.cl", KERNEL)
        self.write("b/k.cl", KERNEL)
        self.assertEqual(self.piped("\n" + KERNEL), [(None, 4, 5)])

    def test_line_directives(self):
        near = self.write("k.cl", "#line 2\n" + KERNEL)
        self.assertEqual(self.piped("#line 2\n" + KERNEL), [(near, 4, 5)])
        self.assertEqual(self.piped('#line 1 "<source>"\n' + KERNEL), [(near, 4, 5)])
        self.assertEqual(self.piped('#line 10 "made.in"\n' + KERNEL), [("made.in", 12, 5)])

    def test_a_relative_name_in_another_working_folder(self):
        path = self.write("src/k.cl", '#line 2 "../src/k.cl"\n' + KERNEL)
        program = ("sh", "-c", 'cd "my kernels"; exec "$0" ../src/k.cl ""', RIG)
        self.assertEqual(self.places(self.check(*program)), [(path, 4, 5)])
        self.write("known", "* file=../src/k.cl")
        self.assert_clean(self.check(*program, flags=["--suppressions=known"]))

    def test_source_path(self):
        original = self.write("src/a/b/c/k.cl", "/* Licence */\n\n" + KERNEL.replace("    ", "\t"))
        copy = self.write("build/k.cl", KERNEL)
        for folder, place in (("src", (original, 5, 2)), (".", (copy, 3, 5))):
            done = self.check(RIG, "build/k.cl", "", flags=["--source-path", folder])
            self.assertEqual(self.places(done), [place])
        self.assertEqual(self.check("true", flags=["--source-path=absent"]).returncode, 2)

    def test_a_failed_build(self):
        path = self.write("a/b/c/k.cl", KERNEL.replace("= 0", "= nothing"))
        finding = self.check(RIG, path, "").findings[0]
        self.assertEqual((finding["kernel"]["file"], finding["kernel"]["line"]), (path, 3))
        self.assertRegex(finding["log"], r"k.cl:3:12.*\n +a\[4\] = nothing;\n {11}\^")


class Strings(OriginTest):
    @needs_plain_layer
    def test_in_c(self):
        source = HERE / "embedded.c"
        subprocess.run(
            ["cc", "-g", "-DCL_TARGET_OPENCL_VERSION=120", source, "-lOpenCL"],
            cwd=self.folder,
            check=True,
        )
        self.assertEqual(self.places(self.check("./a.out")), self.marked(source))

    @needs_plain_layer
    @needs_pyopencl
    def test_in_python(self):
        script = HERE / "strings.py"
        places = self.places(self.check(sys.executable, "-B", script))
        self.assertEqual(places[:-2], self.marked(script))
        self.assertEqual([place[:2] for place in places[-2:]], [(None, 3), (None, 1)])

    @needs_plain_layer
    @unittest.skipUnless((BUILD / "python/cleat").exists(), "the Python module is not built")
    def test_with_cleats_module(self):
        lines = ["kernel void k(global int *a) {", "    a[4] = 0;", "    *a  =  a[5];", "}"]
        script = self.write(
            "script.py",
            'import cleat, numpy\nprogram = cleat.build("""\n' + "\n".join(lines) + '""")\n'
            "program.k(cleat.inout(numpy.zeros(4, 'i4')), over=1)\n",
        )
        done = self.check(sys.executable, "-B", script, env={"PYTHONPATH": str(BUILD / "python")})
        self.assertEqual(self.places(done), [(script, 4, 5), (script, 5, 12)])
        self.assertEqual([f["host"]["line"] for f in done.findings], [7, 7])

    @needs_plain_layer
    @needs_pyopencl
    def test_files_and_a_module_that_are_joined(self):
        first = self.write("a/b/c/first.cl", "void first(global int *a) {\n  a[4] = 1;\n}")
        module = self.write(
            "module.py",
            'KERNEL = """\nvoid second(global int *a) {\n\n' '  a[5] = 2; a[0] = 1000;\n}"""\n',
        )
        script = """if True:
            import os, module, pyopencl as cl
            os.chdir("a/b/c")
            source = open("first.cl").read() + module.KERNEL
            os.chdir("/")
            source += "kernel void k(global int *a) { first(a); second(a); }"
            context = cl.create_some_context(interactive=False)
            a = cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)
            cl.Program(context, source).build().k(cl.CommandQueue(context), (1,), None, a).wait()
            """
        self.output_of(sys.executable, "-m", "compileall", module)
        done = self.check(sys.executable, "-c", script)
        self.assertEqual(self.places(done), [(first, 2, 3), (module, 4, 3)])


if __name__ == "__main__":
    unittest.main()
