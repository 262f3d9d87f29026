import signal
import sys
import unittest
from importlib.util import find_spec

from checking import SANITIZED, CheckTest

# The layer writes a finding with its lock held, so a limit on file sizes raises a signal just then.
# A launch is still outstanding, which the layer would wait for at exit.
PROGRAM = """
import ctypes, resource, signal
import pyopencl as cl

libc, opencl = ctypes.CDLL(None), ctypes.CDLL("libOpenCL.so.1")
context = cl.create_some_context(interactive=False)
queue, buffer = cl.CommandQueue(context), cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
kernel = cl.Program(context, "kernel void k(global int *out) { *out = 1; }").build().k
kernel(queue, (1,), None, buffer).wait()
kernel(queue, (1,), None, buffer)
libc.alarm(60)
libc.signal(signal.SIGXFSZ, libc.exit)
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
opencl.clCreateBuffer(ctypes.c_void_p(context.int_ptr), None, None, None, None)
"""


class Exit(CheckTest):
    @unittest.skipIf(SANITIZED, "the sanitized layer does not load into Python")
    @unittest.skipUnless(find_spec("pyopencl"), "PyOpenCL is not installed")
    def test_exit_from_a_signal_handler(self):
        done = self.check(sys.executable, "-c", PROGRAM)
        self.assertEqual(done.returncode, signal.SIGXFSZ, done.stderr)
        self.assertIn("ended without waiting", str(done.summary["skipped"]))


if __name__ == "__main__":
    unittest.main()
